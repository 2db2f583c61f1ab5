"""Turning a table that cannot be read as it is into advice that works. Each hint is tried on a sample first."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice

from workbench.core.errors import InputError
from workbench.core.options import Hint, ImportOptions, Role, Task
from workbench.core.reading_errors import ColumnsError
from workbench.core.remedies import remedy
from workbench.core.runs import TableRun
from workbench.readers.tables.cells.column import CellError, Column
from workbench.readers.tables.cells.names import (
    names_a_decision,
    names_an_aside,
    names_an_id,
    names_an_outcome,
    names_output,
    role_of,
    words,
)
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.class_columns import pattern_of
from workbench.readers.tables.propose.evidence import (
    Values,
    are_equivalent,
    forecast_skill,
    is_cut_of,
    label_skill,
    probability_skill,
    score_skill,
    shared_labels,
)

Read = Callable[[Table, ImportOptions], Sequence[TableRun]]
_HINTS_TRIED, _HINTS_OFFERED = 24, 3
_COLUMNS_AT_EACH_END = 30
_ROWS_TO_DOUBT_A_CUT = 30
_OUTPUT_ROLES = (Role.PREDICTED, Role.SCORE, Role.CONFIDENCE, Role.PROBABILITIES)


@contextmanager
def tried_hints(table: Table, options: ImportOptions, read: Read, *, by_evidence: bool) -> Iterator[None]:
    """Gives a ColumnsError from the block the hints under which `read` has a result, best first.

    The error's own proposals come first, and then, if wanted, the pairs of columns that predict each other best.
    Those pairs also decide the order of the error's proposals.
    """
    try:
        yield
    except ColumnsError as error:
        sample = table.sampled
        pairs: Iterable[Hint] = _by_evidence(sample, options) if by_evidence else ()
        if any(not advice.options for advice in error.advice):
            # The file itself needs fixing. Another task would read the same columns, and only hide the fault.
            pairs = (hint for hint in pairs if hint.task is None)
        pairs = list(islice(_distinct(pairs), _HINTS_TRIED))
        own = sorted(error.proposals, key=lambda hint: pairs.index(hint) if hint in pairs else len(pairs))
        error.offer(_working(chain(own, pairs), sample, options, read, error.doubted_truth))
        raise
    except CellError as error:
        # One word among numbers is a typing error, unless the numbers are codes for a few classes.
        values = Values.of(error.column.sampled)
        if options.task is None and values and 2 * len(values.labels) <= len(values.codes):
            hints = _working([Hint(task=Task.MULTICLASS)], table.sampled, options, read)
            if hints and error.problem.startswith("is not a number"):
                error.remedies = (remedy("If these are classes, try ", hints[0].option_values()),)
        raise


def _working(
    proposals: Iterable[Hint], sample: Table, options: ImportOptions, read: Read, doubted_truth: str = ""
) -> tuple[Hint, ...]:
    found: dict[object, Hint] = {}
    for hint in islice(_distinct(proposals), _HINTS_TRIED):
        with suppress(InputError):
            runs = read(sample, hint.applied(options))
            if not any((Role.TRUTH, doubted_truth) in run.roles for run in runs):
                found.setdefault(tuple((type(run), run.roles) for run in runs), hint)
        if len(found) == _HINTS_OFFERED:
            break
    return tuple(found.values())


def _distinct(hints: Iterable[Hint]) -> Iterator[Hint]:
    seen = set()
    for hint in hints:
        if hint not in seen:
            seen.add(hint)
            yield hint


def _by_evidence(sample: Table, options: ImportOptions) -> Iterator[Hint]:
    """Yields pairs of a truth and an output, the likeliest first, each in as few words as may do."""
    truths, outputs = (_candidates(sample, role, options) for role in (Role.TRUTH, Role.PREDICTED))
    pairs = [(truth, output) for truth in truths for output in outputs if truth.column is not output.column]
    ranked = sorted(filter(None, (_judged(*pair) for pair in pairs)), key=lambda judged: -judged[0])
    for _, truth, role, output, task in ranked:
        of_truth, of_output = Hint.of(Role.TRUTH, truth.written_name), Hint.of(role, output.written_name)
        if names_output(output.hint) and not any(map(options.states, _OUTPUT_ROLES)):
            yield of_truth
        if role_of(truth.hint) is Role.TRUTH or options.names_of(Role.TRUTH) == [truth.written_name]:
            yield of_output
        yield of_truth | of_output
        yield of_truth | of_output | Hint(task=task)
    for truth_values in truths:
        yield from _with_class_columns(sample, truth_values)


def _candidates(sample: Table, role: Role, options: ImportOptions) -> list[Values]:
    """A column that the user has named is the only candidate."""
    columns = [column for column in sample.columns_for(role) if column.name and not column.element]
    said = {
        name.casefold() for each in ([role] if role is Role.TRUTH else _OUTPUT_ROLES) for name in options.names_of(each)
    }
    named = [column for column in columns if column.written_name.casefold() in said]
    if named and len(set(options.names_of(Role.TRUTH)) & {n for r, n in options.columns if r in _OUTPUT_ROLES}) == 0:
        columns = named
    elif len(columns) > 2 * _COLUMNS_AT_EACH_END:
        columns = [*columns[:_COLUMNS_AT_EACH_END], *columns[-_COLUMNS_AT_EACH_END:]]
    return list(filter(None, (Values.of(c) for c in columns if not names_an_id(c.hint))))


def _judged(truth: Values, output: Values) -> tuple[float, Column, Role, Column, Task | None] | None:
    """Returns how likely the pair is, from its skill and its names; None if the output cannot predict such a truth."""
    role, task = Role.PREDICTED, None
    if truth.is_binary and output.numbers is not None and len(output.labels) > 2:
        role, skill = Role.SCORE, (score_skill(truth, output) + probability_skill(truth, output)) / 2
    elif shared_labels(truth, output) >= 0.3 and label_skill(truth, output) >= forecast_skill(truth, output) / 2:
        skill, task = label_skill(truth, output), None if truth.is_binary else Task.MULTICLASS
    elif truth.numbers is not None and output.numbers is not None and not truth.is_binary:
        skill, task = forecast_skill(truth, output), Task.REGRESSION
    else:
        return None

    true_name, output_name = truth.column.hint, output.column.hint
    is_named_truth, is_named_output = role_of(true_name) is Role.TRUTH, names_output(output_name)
    if names_output(true_name) or role_of(output_name) is Role.TRUTH or (truth.is_shares and output.is_binary):
        return None
    if truth.column.written_name == output.column.written_name and are_equivalent(truth, output):
        return None  # a feature that both files carry
    # A poor model is still a model, but then the names must speak for it.
    if skill < 0.1 and not (is_named_truth and is_named_output) and len(truth.codes) > 10:
        return None
    likelihood = skill + (is_named_truth + is_named_output) / 2
    likelihood += (names_an_outcome(true_name) + ("score" in words(output_name))) / 4
    likelihood -= names_an_aside(true_name) + names_an_aside(output_name) + are_equivalent(truth, output) / 2
    likelihood -= names_a_decision(true_name) / 2
    if len(truth.codes) >= _ROWS_TO_DOUBT_A_CUT and is_cut_of(truth, output):
        likelihood -= 0.5  # a threshold on the score gave these labels
    return likelihood, truth.column, role, output.column, task


def _with_class_columns(sample: Table, truth: Values) -> Iterator[Hint]:
    """Yields the truth with each set of numeric columns whose names end in its classes."""
    if truth.has_fractions or names_output(truth.column.hint) or len(truth.labels) < 2:
        return
    of_truth = Hint.of(Role.TRUTH, truth.column.written_name)
    families: dict[str, list[Column]] = {}
    for column in sample.own_columns:
        if column.is_list or (column.sample and column.sample[0][:1] in "[{"):
            yield of_truth
        elif set(words(column.name)[-1:]) & set(truth.labels) and column.is_numeric:
            families.setdefault(" ".join(words(column.name)[:-1]), []).append(column)
    for columns in (own for own in families.values() if len(own) == len(truth.labels)):
        yield of_truth
        yield of_truth | Hint.of(Role.PROBABILITIES, pattern_of(columns))
