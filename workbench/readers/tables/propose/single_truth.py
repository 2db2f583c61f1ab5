"""The Readings of a table in which each model's truth is one column, of classes or of quantities."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.options import Role, Task
from workbench.core.reading import ModelColumns, Reading
from workbench.core.reading_errors import NAME_THE_COLUMNS
from workbench.readers.advice import TRUTH_ELSEWHERE
from workbench.readers.decide import Proposal
from workbench.readers.tables.cells.labels import LabelRules, read_labels
from workbench.readers.tables.cells.names import names_output
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.propose import truths
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.class_labels import with_classes_settled
from workbench.readers.tables.propose.doubts import with_doubts, with_rivals_weighed
from workbench.readers.tables.propose.draft import MOST_DRAFTS, Draft, likeliest_first
from workbench.readers.tables.propose.evidence import are_copies, skill
from workbench.readers.tables.propose.models import (
    as_stated,
    class_models,
    forecast_models,
    grouped,
    named_models,
    stated_outputs,
)
from workbench.readers.tables.propose.outputs import Output, Standing, class_outputs, forecasts, is_telling
from workbench.readers.tables.propose.targets import one_for_each_truth, several_targets
from workbench.readers.tables.propose.tasks import possible_tasks
from workbench.utils.text import listed

_MOST_ALTERNATIVES = 3
_MOST_COLUMNS_FOR_BARE_PAIRS = 40


def single_truth_proposals(candidates: Candidates) -> list[Proposal[Reading]]:
    """Returns the likeliest Readings. Raises `InputError` if there is none."""
    possible = truths.possible_truths(candidates)
    if candidates.options.model_columns and candidates.stated(Role.TRUTH):
        possible = possible[:1]
    drafts = _drafts_of_all(candidates, possible, with_bare=False)
    if not drafts and len(candidates.free) <= _MOST_COLUMNS_FOR_BARE_PAIRS:
        drafts = _drafts_of_all(candidates, possible, with_bare=True)
    if not drafts:
        raise _nothing_fits(candidates, possible)
    drafts = one_for_each_truth(likeliest_first(drafts))
    drafts = likeliest_first([*several_targets(candidates, drafts), *drafts])[:MOST_DRAFTS]
    drafts[0] = with_rivals_weighed(candidates, drafts[0], drafts[1:])

    proposals: list[Proposal[Reading]] = []
    for draft in drafts:
        is_lone = len(draft.models) == 1 and not candidates.options.model_columns
        reading = candidates.reading(draft.task, [replace(draft.models[0], name="")] if is_lone else draft.models)
        reading = replace(reading, not_classes=("0.5", "0,5") if draft.has_draws else ())
        proposal = Proposal(reading, draft.evidence, draft.skill, draft.doubt, draft.notes)
        try:
            proposals += [proposal] if draft.task is Task.REGRESSION else with_classes_settled(candidates, proposal)
        except InputError:
            if draft is drafts[0]:
                raise
    return proposals


def _is_named(candidates: Candidates, truth: Profile) -> bool:
    return candidates.options.states(Role.TRUTH) or truths.name_points(truth.hint) >= truths.VAGUE


def _drafts_of_all(candidates: Candidates, possible: Sequence[Profile], *, with_bare: bool) -> list[Draft]:
    """Returns the drafts of each truth. `with_bare` tries pairs of columns of which neither has a telling name."""
    drafts: list[Draft] = []
    for truth in possible:
        try:
            own = list(_drafts(candidates, truth, with_bare=with_bare))
            # What speaks for a truth does so whichever task it has.
            drafts += [replace(draft, evidence=max(other.evidence for other in own)) for draft in own]
        except InputError:
            outputs = (column.hint for column in candidates.free_outputs if names_output(column.hint))
            is_pointed_to = any(truths.is_named_in(truth, name) for name in outputs)
            if (is_pointed_to or _is_named(candidates, truth)) and not drafts:
                raise
    return drafts


def _drafts(candidates: Candidates, truth: Profile, *, with_bare: bool) -> Iterator[Draft]:
    options = candidates.options
    decided = None if options.task == Task.REGRESSION else truths.without_draws(truth)
    truth = decided or truth
    is_named = _is_named(candidates, truth)
    is_hinted = is_named or truths.name_points(truth.hint) >= truths.HINTED or len(candidates.free_truths) == 1
    if not is_hinted and (len(truth.labels) < 2 or (truth.numbers is None and not truth.repeats)):
        return
    with_bare = with_bare or is_hinted
    tasks, task_doubt = possible_tasks(candidates, truth, with_bare=with_bare)
    for task in tasks:
        classes = None
        if task is not Task.REGRESSION:
            classes = read_labels(candidates.table, [truth.column], LabelRules()).names if is_hinted else truth.labels
        for outputs, models, doubt in _models(candidates, truth, classes, with_bare=with_bare):
            if len(models) > limits.RUNS:
                raise candidates.table.ask(
                    f"{len(models):,} columns look like models, and the limit is {limits.RUNS} runs."
                )
            points = truths.partner_points(candidates, truth, outputs, is_quantity=classes is None)
            if not is_hinted and not any(output.fits for output in outputs):
                continue
            evidence = points + (0 if options.states(Role.TRUTH) else truths.name_points(truth.hint))
            best_skill = max(skill(truth, output.values) for output in outputs[:5])
            draft = Draft(
                truth, task, outputs, models, evidence, best_skill, doubt or task_doubt, has_draws=bool(decided)
            )
            yield draft if options.states(Role.TRUTH) else with_doubts(candidates, draft)


def _models(
    candidates: Candidates, truth: Profile, classes: Sequence[str] | None, *, with_bare: bool
) -> Iterator[tuple[Sequence[Output], list[ModelColumns], str]]:
    """Yields each set of outputs that may be meant, its models, and any doubt. A quantity has no `classes`."""
    options = candidates.options
    if options.model_columns:
        first = stated_outputs(candidates, truth, classes, options.model_columns[0][0])
        models = named_models(candidates, truth, classes)
        yield first, models, ""
        return
    if classes is None:
        found = forecasts(candidates, truth, with_bare=with_bare)
    else:
        found = class_outputs(candidates, truth, classes, with_bare=with_bare)
    stated = stated_outputs(candidates, truth, classes)
    choices = [(stated, "")] if stated else _choices(truth, [o for o in found if not options.denies(o.role)])
    for outputs, doubt in choices:
        if classes is None:
            yield outputs, forecast_models(candidates, truth, outputs), doubt
        else:
            groups = as_stated(candidates, stated, found) if stated else grouped(outputs, is_binary=len(classes) <= 2)
            used = [output for group in groups for output in group]
            yield used, class_models(candidates, truth, groups), doubt


def _choices(truth: Profile, found: Sequence[Output]) -> list[tuple[list[Output], str]]:
    """Returns the sets of outputs that may be meant, the likeliest first, each with any doubt about it."""
    named = [output for output in found if output.standing]
    fitting = [output for output in named if output.fits]
    named = [output for output in named if output.fits or not fitting or _completes(output, fitting, truth)]
    bare = [output for output in found if not output.standing and output.fits]
    if any(output.standing is Standing.NAMED for output in named):
        return [(named, "")]
    if named:
        return _beside_likely_models(truth, named, bare)
    telling = [output for output in bare if is_telling(truth, output)]
    if len(telling) == len(bare):
        return [(bare, "")] if bare else []
    singles = sorted(bare, key=lambda output: -skill(truth, output.values))[:_MOST_ALTERNATIVES]
    sets = [telling, *([output] for output in singles), bare]
    return [(outputs, "no column is named like a prediction.") for outputs in sets if outputs]


def _completes(misfit: Output, fitting: Sequence[Output], truth: Profile) -> bool:
    """Returns whether it may hold what the others lack: their labels in other codes, or their confidence."""
    has_labels = [output.role is Role.PREDICTED for output in fitting]
    if misfit.role is Role.PREDICTED:
        return not any(has_labels) and 1 < len(misfit.values.labels) <= len(truth.labels)
    return any(has_labels) and (all(has_labels) or not truth.is_binary)


def _beside_likely_models(truth: Profile, likely: list[Output], bare: list[Output]) -> list[tuple[list[Output], str]]:
    """Where the models go by their bare names, any column of their kind, or a telling one, may be one too."""
    kinds = {(output.values.has_fractions, output.values.is_shares) for output in likely}
    alike = [own for own in bare if (own.values.has_fractions, own.values.is_shares) in kinds or is_telling(truth, own)]
    if not alike:
        return [(likely, "")]
    least = max(min(skill(truth, output.values) for output in likely) / 2, 0.1)
    as_good = [output for output in alike if skill(truth, output.values) > least]
    doubt = f"it is unclear whether to score {listed(output.name for output in alike)}, which may be features."
    return [([*likely, *more], doubt) for more in (as_good, [], alike)]


def _nothing_fits(candidates: Candidates, possible: Sequence[Profile]) -> InputError:
    table = candidates.table
    truth = next((own for own in possible if _is_named(candidates, own)), None)
    if truth is None:
        return table.ask(
            "no column is named like the truth.", NAME_THE_COLUMNS, *([] if candidates.is_joined else [TRUTH_ELSEWHERE])
        )
    named = [column.name for column in candidates.free_outputs if names_output(column.hint)]
    lack = f"there are no plain values in {listed(named)}" if named else "no column is named like a prediction"
    others = candidates.profiles(column for column in candidates.free_outputs if column.name != truth.name)
    if copies := [values.name for values in others if are_copies(values, truth)]:
        lack += f", and {listed(copies)} equals the truth on every row"
    return table.ask(f'the truth is "{truth.name}", but {lack}.')
