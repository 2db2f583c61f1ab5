"""The Reading of a truth that says yes or no to each label: in a column each, as a vector, or as a set in a cell."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import OUTPUT_ROLES, Role, ScoreKind, Task
from workbench.core.reading import ModelColumns, Reading
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.decide import Proposal
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.lists import label_sets, labels_in
from workbench.readers.tables.cells.names import (
    names_a_model,
    names_an_aside,
    names_logits,
    names_output,
    names_scores,
    role_of,
    stem,
    subject_of,
)
from workbench.readers.tables.cells.spelling import is_whole_number, label_key
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.class_labels import named_positive, rarer_class
from workbench.readers.tables.propose.truths import COMPOUND, HINTED, VAGUE, name_points
from workbench.utils.text import listed, shared_words

Family = list[Column]  # an output with a column for each label, in their order, or with one column of sets


def wide_proposal(candidates: Candidates) -> Proposal[Reading] | None:
    """Returns None unless the truth has such a form."""
    options = candidates.options
    if options.task == Task.REGRESSION or any(role is Role.TRUTH for _, role, _ in options.model_columns):
        return None
    stated = [column for role in OUTPUT_ROLES for column in candidates.stated(role)]
    truths = _truth_columns(candidates, stated or candidates.free_outputs)
    outputs = stated or [column for column in candidates.free_outputs if column not in truths]
    if len(truths) > 1:
        return _of_columns(candidates, truths, outputs, are_stated=bool(stated))
    if truths and options.task in (None, Task.MULTILABEL) and label_sets(truths[0], surely=options.task is not None):
        return _of_sets(candidates, truths[0], outputs)
    return None


def _truth_columns(candidates: Candidates, outputs: Sequence[Column]) -> list[Column]:
    """Returns the columns that mark the labels, or else the one column that may hold sets of them."""
    free = candidates.free_truths
    named = candidates.stated(Role.TRUTH)
    if not named:
        named = _best_named(free)
        if len(named) > 1 and not all(column.element for column in named):
            return []
    named = named or _whole_truth_file(candidates)
    if len(named) > 1 and not _are_marks(named):
        if named[0].element:
            finding = "the truth has several values a row, and not only 0 and 1."
            raise candidates.table.ask(finding, "Give each row one truth.")
        return []
    if named:
        return named
    if candidates.is_joined and _are_marks(free):
        return free
    return _named_like_outputs(candidates, outputs)


def _are_marks(columns: Sequence[Column]) -> bool:
    return all(column.is_indicator for column in columns)


def _best_named(columns: Sequence[Column]) -> list[Column]:
    """Returns those whose names say most plainly that they are the truth, without naming a label."""

    def is_plain_truth(column: Column) -> bool:
        if column.element:
            return name_points(column.hint) >= HINTED
        return name_points(column.hint) >= VAGUE and not subject_of(column.hint)

    plain = list(filter(is_plain_truth, columns))
    most = max((name_points(column.hint) for column in plain), default=0)
    return [column for column in plain if name_points(column.hint) == most]


def _whole_truth_file(candidates: Candidates) -> list[Column]:
    """Returns the columns of a truth's own file, if they are one column or one vector."""
    free = candidates.free_truths
    if not candidates.is_joined:
        return []
    is_vector = candidates.vectors(free) == [free] and (free[0].element or _are_marks(free))
    return free if len(free) == 1 or is_vector else []


def _named_like_outputs(candidates: Candidates, outputs: Sequence[Column]) -> list[Column]:
    """Returns the columns that share a label's name with an output, as true_cat does with prob_cat."""
    free, predicted = candidates.free_truths, _predicted_stems(candidates, outputs)
    paired = [column for column in free if stem(column.hint) in predicted and not _is_output(column)]
    marks = [column for column in paired if column.is_indicator]
    compound = [column for column in free if name_points(column.hint) == COMPOUND]
    if marks and set(marks) <= set(compound):
        # Beside true_cat and true_dog, true_eel is a label too, and must not vanish for lack of a prediction.
        return [column for column in compound if column.is_indicator]
    if len({stem(column.hint) for column in marks}) > 1:
        return marks
    return next((columns for columns in (paired, compound) if len(columns) == 1), [])


def _predicted_stems(candidates: Candidates, outputs: Sequence[Column]) -> set[str]:
    """Returns the labels that the outputs' names hold."""
    true_stems, stems = {stem(column.hint) for column in candidates.free_truths}, set()
    for column in outputs:
        if _is_output(column) or candidates.is_joined:
            stems.add(stem(column.hint))
        if names_a_model(column.hint) and column.sampled.is_shares:
            stems.add(_stem_among(column, true_stems))
    return stems - {""}


def _is_output(column: Column) -> bool:
    return names_output(column.hint) or names_scores(column.hint)


def _of_columns(
    candidates: Candidates, truths: list[Column], outputs: list[Column], *, are_stated: bool
) -> Proposal[Reading]:
    """Returns the Reading of a truth with a column for each label. It is one of classes if each row has one label."""
    is_vector = bool(candidates.vectors(truths))
    if is_vector:
        labels = keys = _labels_of_vector(candidates, len(truths), outputs)
    else:
        keys = [column.hint for column in truths]
        labels = _without_affixes(keys)
    found = _outputs_by_label(labels, keys, outputs, bare_counts=are_stated or candidates.is_joined)
    by_position = are_stated and not any(found) and len(outputs) == len(labels) and not candidates.vectors(outputs)
    if by_position:
        found = [[column] for column in outputs]
    is_scored = list(map(bool, found))
    is_partial = 1 < sum(is_scored) < len(labels) and not is_vector
    if is_partial:
        labels, truths = list(compress(labels, is_scored)), list(compress(truths, is_scored))
        found = list(compress(found, is_scored))
    families = _families(candidates, labels, found, outputs)
    proposal = _proposal(candidates, truths, labels, families, by_position=by_position)

    task = candidates.options.task
    if task is None and (is_partial or not _has_one_label_a_row(candidates, truths, proposal.reading)):
        task = Task.MULTILABEL
    return proposal if task == Task.MULTILABEL else _as_classes(candidates, proposal, truths, labels)


def _has_one_label_a_row(candidates: Candidates, truths: list[Column], reading: Reading) -> bool:
    marks = [list(map(candidates.table.column, model.predicted)) for model in reading.models if model.predicted]
    return all(map(_is_one_hot, [truths, *marks]))


def _as_classes(
    candidates: Candidates, proposal: Proposal[Reading], truths: list[Column], labels: list[str]
) -> Proposal[Reading]:
    reading, task = proposal.reading, candidates.options.task
    advice = remedy("If a row may have more, give ", OptionValue("task", "multilabel"), ".")
    notes = (*proposal.notes, Note("one-hot", "Each row has exactly one label.", remedies=(advice,)))
    if task == Task.MULTICLASS or len(labels) > 2:
        return replace(proposal, reading=replace(reading, task=Task(task or Task.MULTICLASS)), notes=notes)
    counts = {label: int(np.nansum(column.indicator)) for label, column in zip(labels, truths, strict=True)}
    positive = candidates.options.positive or named_positive(labels) or rarer_class(labels, counts)
    return replace(proposal, reading=replace(reading, task=Task.BINARY, positive=positive), notes=notes)


def _is_one_hot(columns: Sequence[Column]) -> bool:
    marks = np.sum([column.indicator for column in columns], axis=0)
    return bool((marks[~np.isnan(marks)] == 1).all())


def _labels_of_vector(candidates: Candidates, count: int, outputs: Sequence[Column]) -> list[str]:
    if len(candidates.table.class_names) == count:
        return list(candidates.table.class_names)
    named = [column.name for column in outputs if column.is_numeric]
    if len(named) == count and not candidates.vectors(outputs):
        return _without_affixes(named)
    return list(map(str, range(count)))


def _without_affixes(names: list[str]) -> list[str]:
    """Returns the labels that the names hold, as cat and dog of true_cat and true_dog."""
    parts = [re.split(r"([_ .=:-]+)", name) for name in names]
    for end, rest in ((0, slice(2, None)), (-1, slice(None, -2))):
        while all(len(own) > 2 and own[end] == parts[0][end] for own in parts) and not stem(parts[0][end]):
            parts = [own[rest] for own in parts]
    bare = list(map("".join, parts))
    return bare if all(bare) and len(set(bare)) == len(bare) else names


def _of_sets(candidates: Candidates, truth: Column, outputs: list[Column]) -> Proposal[Reading]:
    table, fold = candidates.table, str if candidates.options.exact_labels else label_key
    singles = [column for column in candidates.stated(Role.PREDICTED) if not column.element]
    if not singles:
        is_alone = candidates.is_joined and len(outputs) == 1
        named = [c for c in outputs if not c.element and (is_alone or role_of(c.hint) is Role.PREDICTED)]
        singles = [c for c in named if is_alone or not stem(c.hint) or not (c.is_numeric or c.is_indicator)]
    outputs = [column for column in outputs if column not in singles]
    labels = labels_in([truth, *singles], fold)
    if vectors := candidates.vectors(outputs):
        width, present = len(vectors[0]), labels
        labels = list(map(str, range(width))) if all(map(is_whole_number, labels)) else list(table.class_names)
        if not set(map(fold, present)) <= set(map(fold, labels)):
            advice = remedy(
                "Add ", OptionValue("names", "FILE"), ", with the labels in the order of the scores, one a line."
            )
            raise table.ask(f"the list of {width} scores does not name the labels {listed(present)}.", advice)
    found = _outputs_by_label(labels, labels, outputs, bare_counts=candidates.is_joined)
    families = [*([column] for column in singles), *_families(candidates, labels, found, outputs)]
    return _proposal(candidates, [truth], labels, families)


def _outputs_by_label(labels: list[str], keys: list[str], outputs: list[Column], *, bare_counts: bool) -> list[Family]:
    """Returns for each label the columns that are named after it."""
    by_label: dict[str, list[Column]] = {}
    stems = set(map(stem, keys))
    stems = stems if stems.isdisjoint(stem(column.name) for column in outputs) else set()
    for column in outputs:
        if not column.element and (bare_counts or _is_output(column) or column.sampled.is_shares):
            for key in {column.name.casefold(), stem(column.name), _stem_among(column, stems)} - {""}:
                by_label.setdefault(key, []).append(column)
    found = [
        next(filter(None, map(by_label.get, (stem(key), key.casefold(), label.casefold(), stem(label)))), [])
        for label, key in zip(labels, keys, strict=True)
    ]
    if len({id(own[0]) for own in found if own}) < sum(map(bool, found)):
        # Labels such as "P wave" and "wave" have one stem, so only their whole names tell them apart.
        found = [[column for column in outputs if column.name.casefold() == key.casefold()] for key in keys]
    is_output = [[column for column in own if column.is_numeric or column.is_indicator] for own in found]
    return [sorted(own, key=lambda column: (role_of(column.hint) or "", column.name)) for own in is_output]


def _stem_among(column: Column, stems: Collection[str]) -> str:
    """Returns the longest of the stems that begins or ends its name, as toxic does bert_toxic, if any does."""
    parts = stem(column.name).split("_") if column.origin.has_header and not names_an_aside(column.name) else []
    ends = ("_".join(end) for cut in range(1, len(parts)) for end in (parts[cut:], parts[:-cut]))
    return next((end for end in ends if end in stems), "")


def _families(candidates: Candidates, labels: list[str], found: list[Family], outputs: list[Column]) -> list[Family]:
    table = candidates.table
    vectors = [own for own in candidates.vectors(outputs) if not any(found) or own[0].element]
    if any(found) and not all(found):
        lacking = [label for label, own in zip(labels, found, strict=True) if not own]
        raise table.ask(f"no column predicts the label {listed(lacking)}.", "Name each column after its label.")
    if len(set(map(len, found))) > 1:
        advice = remedy("Say which are meant, as in ", OptionValue("column", "probabilities=prob_*"))
        raise table.ask("some labels have more columns than others.", advice)
    for vector in vectors:
        if len(vector) != len(labels):
            name = vector[0].written_name
            finding = f'"{name}" holds {len(vector):,} values a row, but the truth has {len(labels):,} labels.'
            raise table.ask(finding, "Give both the same labels.")
    return [*map(list, zip(*found, strict=True)), *vectors]


def _proposal(
    candidates: Candidates,
    truths: list[Column],
    labels: list[str],
    families: list[Family],
    *,
    by_position: bool = False,
) -> Proposal[Reading]:
    """Returns the multilabel Reading."""
    if not families:
        finding = f"the truth has the labels {listed(labels)}, but no columns predict them."
        raise candidates.table.ask(finding, "Give each label a column, such as prob_LABEL.")
    pairs = _marks_and_scores(candidates, families, len(labels))
    stated = candidates.options.model_columns
    stated_names = {column: model for model, role, name in stated for column in candidates.matching([name], role)}
    models = []
    for marks, scores in pairs:
        own = marks or scores
        name = stem(shared_words([column.written_name for column in own])) or own[0].written_name
        kind = ScoreKind.LOGIT if scores and names_logits(scores[0].hint) else None
        model = ModelColumns(
            truth=tuple(column.name for column in truths),
            predicted=tuple(column.name for column in marks),
            class_scores=tuple(zip(labels, (column.name for column in scores), strict=False)),
            score_kind=candidates.options.scores or kind,
            name=stated_names.get(own[0], name if len(pairs) > 1 else ""),
        )
        models.append(model)
    notes = []
    are_unnamed = any(candidates.vectors(own) for own in families) and not all(map(is_whole_number, labels))
    if are_unnamed or by_position:
        notes.append(Note("labels-by-position", f"Values without names were taken in the order {listed(labels)}."))
    return Proposal(replace(candidates.reading(Task.MULTILABEL, models), labels=tuple(labels)), 0, notes=tuple(notes))


def _marks_and_scores(candidates: Candidates, families: list[Family], label_count: int) -> list[tuple[Family, Family]]:
    """Returns each model's marks and scores, of which either may be empty. They pair in order, if there are as many."""
    # With both roles stated, scores stay scores even if each is 0 or 1.
    stated_scores = candidates.stated(Role.PROBABILITIES) if candidates.options.states(Role.PREDICTED) else []
    marked, scored = [], []
    for family in families:
        is_of_sets = len(family) < label_count
        if family[0] not in stated_scores and (is_of_sets or _are_marks(family)):
            marked.append(family)
        else:
            scored.append(family)
    scored = [family for family in scored if any(column.sampled.is_shares for column in family)] or scored
    if len(marked) == len(scored):
        return list(zip(marked, scored, strict=True))
    return [*((marks, []) for marks in marked), *(([], scores) for scores in scored)]
