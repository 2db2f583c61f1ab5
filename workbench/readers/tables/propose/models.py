"""Which outputs belong to one model."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from workbench.core.options import OUTPUT_ROLES, Role, ScoreKind
from workbench.core.reading import ModelColumns
from workbench.readers.tables.cells.names import names_a_model, names_logits, stem
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.propose.bounds import Bounds, bounds_for, find_bounds, stated_bounds
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.class_columns import find_class_columns
from workbench.readers.tables.propose.evidence import cut_label, is_in_range, roc_auc, shared_labels
from workbench.readers.tables.propose.outputs import Output, Standing, class_set, is_confidence, output_of
from workbench.utils.text import counted, listed

Model = Sequence[Output]  # its predicted labels, its scores, or both


def stated_outputs(
    candidates: Candidates, truth: Profile, classes: Sequence[str] | None, model: str = ""
) -> list[Output]:
    """Returns the outputs that the user has named, for that model or else for none in particular."""
    options, outputs = candidates.options, []
    roles = [(role, name) for own, role, name in options.model_columns if own == model] if model else options.columns
    for role in OUTPUT_ROLES:
        columns = candidates.matching((name for own, name in roles if own is role and name), role)
        if columns and (role is Role.PROBABILITIES or columns[0].element):
            columns = [column for column in columns if column.name != truth.name]
            sets = find_class_columns(candidates, columns, classes or (), are_stated=True)
            outputs += [class_set(candidates, truth, affix, own, Standing.STATED) for affix, own in sets.items()]
            continue
        for column in columns:
            values = candidates.profile(column)
            if values is None:
                raise column.fault(0, "is neither a number nor a label. Give each value its own column")
            outputs.append(output_of(role, values, Standing.STATED, truth, fits=_suits(truth, role, values, classes)))
    return outputs


def _suits(truth: Profile, role: Role, values: Profile, classes: Sequence[str] | None) -> bool:
    if classes is None:
        return is_in_range(truth, values, slack=4)
    return shared_labels(truth, values) >= 0.5 if role is Role.PREDICTED else len(classes) <= 2


def as_stated(candidates: Candidates, stated: Sequence[Output], others: Sequence[Output]) -> list[Model]:
    """Returns a model for each stated output, but labels and scores that are given equally often pair up in order.

    A lone model takes what it lacks from the `others`, if only one of them can give that.
    """
    labels, scores = _labels_and_scores(stated)
    if len(stated) == 1:
        found_labels, found_scores = _labels_and_scores([o for o in others if o.standing and (o.fits or labels)])
        partners = found_scores if labels else found_labels
        partners = [output for output in partners if not candidates.options.denies(output.role)]
        partners = [output for output in partners if output.subject == stated[0].subject] or partners
        return [[*stated, *partners]] if len(partners) == 1 else [stated]
    if len(labels) == len(scores):
        return list(zip(labels, scores, strict=True))
    if len(labels) == 1 and len({score.role for score in scores}) == len(scores):
        return [stated]
    return [[output] for output in stated]


def grouped(outputs: Sequence[Output], *, is_binary: bool) -> list[Model]:
    """Returns the models: each column of labels with its scores, and each other score that can stand alone."""
    labels, scores = _labels_and_scores(outputs)
    is_lone_pair = len(labels) == 1 and len({score.subject for score in scores if names_a_model(score.name)}) <= 1

    def is_cut(label: Output, score: Output) -> bool:
        return cut_label(label.values, score.values) is not None

    def may_be_one(label: Output, score: Output) -> bool:
        if not is_lone_pair or (names_a_model(label.name) and names_a_model(score.name)):
            return False
        if not label.values.is_binary or score.role is not Role.SCORE or is_confidence(score.values):
            return True
        # A model's labels may stray a little from its scores, as those of a calibrated SVM do.
        return abs(roc_auc(label.values, label.values.labels[1], score.values) - 0.5) > 0.47

    rules: list[Callable[[Output, Output], bool]] = [
        lambda label, score: label.subject == score.subject and (bool(score.class_columns) or is_cut(label, score)),
        lambda label, score: label.subject == score.subject and score.role is not Role.CONFIDENCE,
        is_cut,
        lambda label, score: label.subject == score.subject,
        may_be_one,
    ]
    models = {label: [label] for label in labels}
    for rule in rules:
        for label in labels:
            score = next((score for score in scores if len(models[label]) == 1 and rule(label, score)), None)
            if score is not None:
                models[label].append(score)
                scores.remove(score)
    alone = [s for s in scores if len(s.class_columns) > 1 or (is_binary and s.role is not Role.CONFIDENCE)]
    return [*models.values(), *([score] for score in alone)] or [[score] for score in scores[:1]]


def _labels_and_scores(outputs: Sequence[Output]) -> tuple[list[Output], list[Output]]:
    labels = [output for output in outputs if output.role is Role.PREDICTED]
    return labels, [output for output in outputs if output not in labels]


def class_models(candidates: Candidates, truth: Profile, models: Sequence[Model]) -> list[ModelColumns]:
    """Returns the models' columns. Unless the user has stated them, they are in the table's order."""
    place = {column: index for index, column in enumerate(candidates.table.columns)}
    is_stated = models[0][0].standing is Standing.STATED
    if not is_stated:
        models = sorted(models, key=lambda model: min(place[output.columns[0]] for output in model))
    names = [_name_of(model, truth) for model in models]
    if len(set(names)) < len(names):
        names = [model[-1].name.strip() or model[-1].values.name for model in models]
    return [model_columns(candidates, truth, model, name) for model, name in zip(models, names, strict=True)]


def _name_of(model: Model, truth: Profile) -> str:
    if model[0].standing is Standing.STATED and not model[-1].class_columns:
        return model[-1].name
    of_truth = stem(truth.hint).split("_")
    stems = ("_".join(word for word in stem(output.name).split("_") if word not in of_truth) for output in model)
    return next(filter(None, stems), model[0].name.strip() or model[0].values.name)


def model_columns(candidates: Candidates, truth: Profile, model: Model, name: str) -> ModelColumns:
    by_role = {output.role: output for output in model}
    names = {role: output.values.name for role, output in by_role.items()}
    class_columns = by_role[Role.PROBABILITIES].class_columns if Role.PROBABILITIES in by_role else {}
    score = "" if class_columns else names.get(Role.SCORE, "")
    are_logits = any(names_logits(output.values.hint) for output in model)
    return ModelColumns(
        truth=(truth.name,),
        predicted=(names[Role.PREDICTED],) if Role.PREDICTED in names else (),
        score=score,
        confidence="" if class_columns or score else names.get(Role.CONFIDENCE, ""),
        class_scores=tuple((label, column.name) for label, column in class_columns.items()),
        score_kind=candidates.options.scores or (ScoreKind.LOGIT if are_logits else None),
        name=name,
    )


def forecast_models(candidates: Candidates, truth: Profile, outputs: Sequence[Output]) -> list[ModelColumns]:
    """Returns a model for each of the outputs, with the bounds of its prediction interval."""
    options, table = candidates.options, candidates.table
    columns = [output.values.column for output in outputs]
    if outputs[0].standing is not Standing.STATED:
        columns.sort(key=table.columns.index)
    lower, upper = (candidates.stated(role) for role in (Role.LOWER, Role.UPPER))
    bounds: Sequence[Bounds | None] = stated_bounds(table, lower, upper)
    if bounds and len(bounds) != len(columns):
        question = f"there are {counted(len(columns), 'model')}: {listed(column.name for column in columns)}."
        raise table.ask(question, "Name a lower and an upper bound for each, in that order.")
    if not bounds:
        is_denied = options.denies(Role.LOWER) or options.denies(Role.UPPER)
        found = [] if is_denied else find_bounds([*dict.fromkeys([*candidates.free_outputs, *columns])], truth.column)
        bounds = [bounds_for(column, truth.column, found, is_alone=len(columns) == 1) for column in columns]
    models = [ModelColumns((truth.name,), (column.name,), name=column.name) for column in columns]
    return [with_bounds(model, own) for model, own in zip(models, bounds, strict=True)]


def with_bounds(model: ModelColumns, bounds: Bounds | None) -> ModelColumns:
    return replace(model, bounds=(bounds.lower.name, bounds.upper.name), level=bounds.level) if bounds else model


def named_models(candidates: Candidates, truth: Profile, classes: Sequence[str] | None) -> list[ModelColumns]:
    """Returns the models that the user has stated as MODEL.ROLE=NAME. `classes` are None for a quantity."""
    stated, table, models = candidates.options.model_columns, candidates.table, []
    for name in dict.fromkeys(model for model, _, _ in stated):
        own = {role: table.matching(column, role) for model, role, column in stated if model == name}
        if Role.TRUTH not in own and len(candidates.stated(Role.TRUTH)) > 1:
            raise table.ask(f'the model "{name}" has no truth of its own, and there are several.', "Say which it has.")
        own_truth = next(iter(candidates.profiles(own.get(Role.TRUTH, []))), truth)
        outputs = stated_outputs(candidates, own_truth, classes, name)
        if not outputs or len({output.role for output in outputs}) < len(outputs):
            raise table.ask(f'the model "{name}" needs one column of predictions or of scores.', "Name each once.")
        if classes is None:
            bounds = stated_bounds(table, own.get(Role.LOWER, []), own.get(Role.UPPER, []))
            model = ModelColumns((own_truth.name,), (outputs[0].values.name,), name=name)
            models.append(with_bounds(model, bounds[0] if bounds else None))
        else:
            models.append(model_columns(candidates, own_truth, outputs, name))
    return models
