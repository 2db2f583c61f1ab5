"""Which unused columns point to another Reading that the user may have meant. A mere feature does not."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem, Unused
from workbench.core.options import OUTPUT_ROLES, Role, Split, Task
from workbench.core.reading import Reading
from workbench.core.remedies import OptionValue, Remedy, remedy
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.names import names_an_aside, names_output, role_of, stem, words
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.propose.bounds import find_bounds
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.evidence import are_copies, forecast_skill, shared_labels
from workbench.readers.tables.propose.outputs import Standing, class_outputs, forecasts, is_telling, output_of, repeats
from workbench.readers.tables.propose.truths import is_one_truth
from workbench.utils.arrays import Ints

_ROWS_BEYOND_CHANCE = 6
_WEIGHT_NAMES = {
    *("weight", "weights", "wt", "wts", "w", "wgt", "caseweight", "caseweights", "rowweight", "instanceweight"),
    *("sampleweight", "count", "counts", "freq", "frequency", "n"),
}
_REPEAT_NAMES = {"epoch", "seed", "checkpoint", "trial", "repeat", "repetition", "iteration", "modelversion"}
_IGNORE_NAMES = {"ignore", "ignored", "exclude", "excluded", "skip", "isignored", "isexcluded"}
_SPLIT_FLAGS = {"istrain", "istest", "isvalid", "isval", "isvalidation", "intrain", "train", "test", "holdout"}


def unused_warnings(candidates: Candidates, reading: Reading) -> list[InputItem]:
    """Returns an item for each unused column that could change the result."""
    used = reading.columns
    unused = candidates.profiles(column for column in candidates.table.columns if column.name not in {"", *used})
    found = [_about_rows(candidates, reading, values) for values in unused]
    if reading.labels:
        found += _about_labels(candidates, reading, unused)
    elif reading.task is Task.RANKING:
        scores = [own for own in unused if own.has_fractions and (names_output(own.hint) or "score" in words(own.hint))]
        found += [_as_output(own.column, Role.SCORE) for own in scores if not names_an_aside(own.hint)]
    else:
        (truth,) = candidates.named(reading.models[0].truth)
        found += _about_stacked_models(candidates, reading, truth, unused)
        found += _about_truths(candidates, reading, truth, unused)
        with suppress(InputError):
            found += _about_outputs(candidates, reading, truth, unused)
    return list(filter(None, reversed(found)))


def _item(column: Column, warning: str | Unused, *remedies: Remedy) -> InputItem:
    return InputItem("column", column.written_name, column.origin.path.name, warning=warning, remedies=remedies)


def _with_role(column: Column, warning: str | Unused, condition: str, role: Role) -> InputItem:
    return _item(column, warning, remedy(f"{condition}, add ", OptionValue("column", f"{role}={column.written_name}")))


def _as_output(column: Column, role: Role) -> InputItem:
    return _with_role(column, "It looks like a model's output.", "To score it", role)


def _is_settled(candidates: Candidates, reading: Reading, role: Role) -> bool:
    return role in dict(reading.side) or candidates.options.states(role)


def _about_rows(candidates: Candidates, reading: Reading, values: Profile) -> InputItem | None:
    """Returns the warning for a column that is named as if it weighed, parted or cut the rows."""
    column, key = values.column, "".join(words(values.column.written_name))
    role = role_of(column.written_name)
    if key in ("threshold", "cutoff") and reading.task is Task.BINARY and not reading.models[0].predicted:
        advice = remedy("To cut them there, give ", OptionValue("threshold"), ".")
        return _item(column, Unused.THRESHOLD_COLUMN, advice) if values.has_fractions else None
    if not (role or key in _WEIGHT_NAMES | _REPEAT_NAMES | _SPLIT_FLAGS | _IGNORE_NAMES) or len(values.labels) < 2:
        return None
    is_weight = key in _WEIGHT_NAMES and len(values.filled) > 0 and values.filled.min() >= 0
    if is_weight and not _is_settled(candidates, reading, Role.WEIGHT):
        if reading.task is Task.RANKING:
            return _item(column, "All queries of a ranking count alike.")
        return _with_role(column, "Every row counts once.", "If it holds the rows' weights", Role.WEIGHT)
    if (role is Role.MODEL or key in _REPEAT_NAMES) and len(values.labels) <= min(limits.RUNS, values.rows - 1):
        return _as_pooled_models(candidates, reading, column)
    is_split = (role is Role.SPLIT and any(map(Split.named, values.labels))) or (
        key in _SPLIT_FLAGS and values.is_binary
    )
    if is_split and not _is_settled(candidates, reading, Role.SPLIT):
        return _with_role(column, "Its rows are pooled in one run.", "If they are splits", Role.SPLIT)
    if key in _IGNORE_NAMES and values.is_binary:
        return _item(column, "The rows that it marks are scored like the others. A filter can leave them out.")
    if role is Role.SCORE and values.numbers is None and not candidates.options.denies(role):
        return _item(column, "It is named like a score, but does not hold numbers.")
    return None


def _as_pooled_models(candidates: Candidates, reading: Reading, column: Column) -> InputItem | None:
    if candidates.options.denies(Role.MODEL):
        return None
    if Role.MODEL in dict(reading.side):
        return _item(column, "Its rows are pooled in each run. Filter by it to part them.")
    return _with_role(column, "Its rows are pooled in one run.", "If they are models", Role.MODEL)


def _about_stacked_models(
    candidates: Candidates, reading: Reading, truth: Profile, unused: Sequence[Profile]
) -> Iterator[InputItem | None]:
    """Yields a warning for each column whose values each mark the same items again, as caret's mtry does."""
    parting = [own.column for own in unused if not own.has_fractions and 1 < len(own.labels) <= limits.RUNS]
    parting = [column for column in parting if not names_output(column.hint) and role_of(column.hint) is not Role.TRUTH]
    if not parting or _is_settled(candidates, reading, Role.MODEL):
        return
    ids = _repeated_ids(candidates, reading, truth)
    if ids is None and not _may_repeat(truth):
        return
    for column in parting:
        group = column.spellings[1]
        if ids is None:
            marks_repeats = _repeats_the_truths(group, truth)
        else:
            is_few = group.max() < 2 * np.bincount(ids).max()
            marks_repeats = is_few and len(np.unique(ids * (int(group.max()) + 1) + group)) == len(ids)
        if marks_repeats:
            yield _as_pooled_models(candidates, reading, column)


def _repeated_ids(candidates: Candidates, reading: Reading, truth: Profile) -> Ints | None:
    """Returns each row's id as a number, if most ids recur, and always with the same true value."""
    name = dict(reading.side).get(Role.ID)
    column = candidates.table.column(name) if name else None
    if column is None or column.is_list or not _recurs(column):
        return None
    _, first, ids = np.unique(distinct_texts(column)[1], return_index=True, return_inverse=True)
    truths = truth.column.spellings[1]
    return ids if (truths == truths[first][ids]).all() and len(ids) >= 1.5 * len(first) >= _ROWS_BEYOND_CHANCE else None


def _recurs(column: Column) -> bool:
    """Glancing at two values spares a large table a full count."""
    return any(column.cells.index(column.cells[row], row + 1).as_py() >= 0 for row in (0, len(column.cells) // 3))


def _may_repeat(truth: Profile) -> bool:
    if truth.has_fractions:
        return _recurs(truth.column)
    return int(np.gcd.reduce(truth.column.spelling_counts)) > 1


def _repeats_the_truths(group: Ints, truth: Profile) -> bool:
    sizes = np.bincount(group)
    if sizes.min() != sizes.max():
        return False
    truths = truth.column.spellings[1][np.argsort(group, kind="stable")].reshape(len(sizes), -1)
    if len(np.unique(truths[0])) >= max(_ROWS_BEYOND_CHANCE, truths.shape[1] / 2):
        truths.sort()
    elif not _is_irregular(truths[0]):
        return False  # a balanced design has the same few classes in each group too
    return bool((truths == truths[0]).all())


def _is_irregular(labels: Ints) -> bool:
    """Returns whether the labels are neither sorted nor in a short cycle, so that a second such list is no accident."""
    changes = np.count_nonzero(np.diff(labels))
    is_cycle = any(np.array_equal(labels[step:], labels[:-step]) for step in range(1, min(len(labels) // 2, 50) + 1))
    return bool(changes >= max(_ROWS_BEYOND_CHANCE, 2 * len(np.unique(labels))) and not is_cycle)


def _about_truths(
    candidates: Candidates, reading: Reading, truth: Profile, unused: Sequence[Profile]
) -> Iterator[InputItem]:
    outputs = candidates.named(reading.models[0].predicted)
    for values in (own for own in unused if role_of(own.column.written_name) is Role.TRUTH):
        is_alike = shared_labels(truth, values) >= 0.5 or forecast_skill(truth, values) > 0
        if is_alike and not is_one_truth(truth, values) and not any(are_copies(values, own) for own in outputs):
            source = f'"{truth.column.written_name}" of {truth.column.origin.path.name}'
            yield _item(values.column, f"It is named like a truth, and differs from {source}, which was used.")


def _about_outputs(
    candidates: Candidates, reading: Reading, truth: Profile, unused: Sequence[Profile]
) -> Iterator[InputItem]:
    if reading.task is Task.REGRESSION:
        others = forecasts(candidates, truth, with_bare=True)
        text = "Of columns that are named like bounds, a regression uses only the first pair around its predictions."
        for pair in [] if candidates.options.denies(Role.LOWER) else find_bounds(candidates.free_outputs, truth.column):
            yield from (
                _item(column, text) for column in (pair.lower, pair.upper) if column.name not in reading.columns
            )
    else:
        others = class_outputs(candidates, truth, truth.labels, with_bare=True)
    stated = [(role, own) for role in OUTPUT_ROLES for own in candidates.profiles(candidates.stated(role)[:8])]
    chosen = [output_of(role, values, Standing.STATED, truth) for role, values in stated]
    has_bare_names = bool(chosen) and not any(names_output(output.name) for output in chosen)
    for output in others:
        if output.values not in unused or candidates.options.denies(output.role) or role_of(output.name) is Role.TRUTH:
            continue
        is_beyond_chance = truth.rows >= _ROWS_BEYOND_CHANCE and is_telling(truth, output)
        is_beyond_chance = is_beyond_chance and not are_copies(truth, output.values)
        is_like_the_chosen = has_bare_names and reading.task is Task.REGRESSION and output.values.has_fractions
        is_alike = output.standing or (output.fits and (is_beyond_chance or is_like_the_chosen))
        if is_alike and not any(repeats(output, other) for other in chosen):
            for column in output.columns:
                is_plain = output.fits and not output.class_columns
                yield (
                    _as_output(column, output.role) if is_plain else _item(column, "It is named like a model's output.")
                )


def _about_labels(candidates: Candidates, reading: Reading, unused: Sequence[Profile]) -> Iterator[InputItem]:
    """Yields a warning for each label that only the truth has, or only the predictions."""
    truths = [candidates.table.column(name) for name in reading.models[0].truth]
    if len(truths) < 2 or truths[0].element or candidates.options.states(Role.TRUTH):
        return
    ending = "so the metrics cover only the labels that both sides have."
    for values in unused:
        is_true_side = values.column.origin.path == truths[0].origin.path
        is_like_a_truth = candidates.is_joined or role_of(values.hint) is role_of(truths[0].hint) is Role.TRUTH
        if is_true_side and is_like_a_truth and stem(values.hint) and values.column.is_indicator:
            yield _item(values.column, f"No column predicts such a label, {ending}")
        elif not is_true_side and values.is_shares:
            yield _item(values.column, f"The truth has no such label, {ending}")
