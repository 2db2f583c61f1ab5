"""Finding, unasked, the column that says who or what each row comes from, where the errors cluster by it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role, ScoreKind
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import BinaryRun, MulticlassRun, MultilabelRun, RankingRun, RegressionRun, Run, TableRun
from workbench.metrics.clustering import design_effect
from workbench.metrics.probability import top_class
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import as_feature
from workbench.readers.tables.cells.ids import NO_ID, id_keys
from workbench.readers.tables.cells.names import words
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Floats, Ints, ratio
from workbench.utils.text import counted, quoted

_SUBJECTS = {"patient", "subject", "participant", "customer", "client", "user", "speaker", "session", "series"}
_IDENTIFIERS = {"id", "uid", "uuid", "no", "number", "name", "code", "key"}
# An id of these says what a row is or how it was scored, and not where it comes from.
_NOT_SOURCES = {"class", "label", "category", "target", "true", "pred", "predicted", "fold", "split", "model", "run"}
_ROWS_SEEN = 200_000
_FEWEST_OF_A_VAGUE_NAME = 5
_LEAST_EFFECT = 1.2  # on the variance, which makes an interval a tenth wider


def group_numbers(column: Column, rows: Ints) -> tuple[Ints, int]:
    """Returns the group of each of those rows, and how many of them name none. Each of those is a group of its own."""
    keys = id_keys(column)[0][rows]
    groups, lone = np.unique(keys, return_inverse=True)[1], np.flatnonzero(keys == NO_ID)
    groups[lone] = groups.max() + 1 + np.arange(len(lone))
    return groups, len(lone)


def with_groups_found(runs: Sequence[Run], options: ImportOptions) -> list[Run]:
    """Returns the runs grouped by the column by which the errors of any of them cluster most, if there is one.

    All take the same column, since a comparison draws the same groups for both of its runs.
    """
    open_runs = [
        run
        for run in runs
        if isinstance(run, TableRun)
        and not isinstance(run, RankingRun)
        and not options.for_file(run.paths[0]).states(Role.GROUP)
        and run.dataset.groups is None
    ]
    effects: dict[str, float] = {}
    groups: dict[tuple[TableRun, str], Ints] = {}
    for run in open_runs:
        for column in _candidates(run, options):
            own = groups[run, column.name] = group_numbers(column, run.dataset.source_rows)[0]
            if not _gives_the_class(own, run):
                effect = max(design_effect(errors, own) for errors in _errors(run))
                effects[column.name] = max(effect, effects.get(column.name, 1))
    name = max(effects, key=effects.__getitem__, default=None)
    if name is None or effects[name] < _LEAST_EFFECT:
        return list(runs)
    return [
        _grouped(run, name, groups[run, name]) if isinstance(run, TableRun) and (run, name) in groups else run
        for run in runs
    ]


def _grouped(run: TableRun, name: str, groups: Ints) -> TableRun:
    count = counted(int(groups.max()) + 1, "group")
    message = f"The errors cluster by {quoted(name)}, so the intervals rest on its {count}, and not on single rows."
    advice = remedy("If the rows are independent after all, use ", OptionValue("column", "group="), ".")
    return replace(
        run,
        dataset=replace(run.dataset, groups=groups),
        reading=f"{run.reading} · group {quoted(name)}",
        notes=(*run.notes, Note("groups-found", message, remedies=(advice,))),
    )


def _candidates(run: TableRun, options: ImportOptions) -> Iterator[Column]:
    """Yields the columns that are named for a subject or as an id, and whose values repeat."""
    source = run.dataset.source
    assert isinstance(source, Table)
    taken = run.used_columns | {name for role, name in run.roles if role is not Role.ID}
    ignored = {name.casefold() for name in options.for_file(run.paths[0]).names_of(Role.IGNORE)}
    for column in source.columns:
        is_free = column.name not in taken and column.name.casefold() not in ignored and not column.is_list
        fewest = _fewest_groups(column) if is_free else None
        if fewest is not None:
            cells = column.cells.take(run.dataset.source_rows[:_ROWS_SEEN]).drop_null()
            if len(cells.unique()) < len(cells) and len(column.cells.drop_null().unique()) >= fewest:
                yield column


def _fewest_groups(column: Column) -> int | None:
    """Returns how many values the column needs to be taken for sources, or None if its name says that it is none.

    The name may be a feature's, as gender_id, new_user and years_as_customer are, unless it is plainly a subject's.
    """
    parts = words(column.written_name)
    if not parts or _NOT_SOURCES.intersection(parts):
        return None
    if parts == ["cutoff"] and as_feature(column.sampled).is_date:
        return _FEWEST_OF_A_VAGUE_NAME  # the forecasts from one cutoff are wrong together
    *before, last = parts
    if before and last in _IDENTIFIERS:
        if before[-1] in _SUBJECTS:
            return 2
        return _FEWEST_OF_A_VAGUE_NAME if last.endswith("id") else None
    if last.removesuffix("id") not in _SUBJECTS:
        return None
    if not before:
        return 2
    return _FEWEST_OF_A_VAGUE_NAME if len(before) == 1 and as_feature(column.sampled).labels is not None else None


def _gives_the_class(groups: Ints, run: TableRun) -> bool:
    """Returns whether the groups are the classes under another name, such as a species_id beside the species."""
    if not isinstance(run, BinaryRun | MulticlassRun):
        return False
    truth = run.dataset.truth
    if groups.max() + 1 != np.count_nonzero(np.bincount(truth)):
        return False
    return bool((truth[np.unique(groups, return_index=True)[1]][groups] == truth).all())


def _errors(run: TableRun) -> Iterator[Floats]:
    """Yields each way of saying how far off each row is. A row without a prediction is NaN, or else plainly wrong."""
    if isinstance(run, RegressionRun):
        residual = run.dataset.truth - run.predictions.predicted
        yield from (residual, np.abs(residual))
    elif isinstance(run, BinaryRun):
        truth, predictions = run.dataset.truth, run.predictions
        if predictions.predicted is not None:
            yield (predictions.predicted != truth).astype(float)
        if predictions.score is not None:
            # Within its class, a score shifts the metrics at every threshold.
            is_known = ~np.isnan(predictions.score)
            sums, counts = (np.bincount(truth[is_known], own, 2) for own in (predictions.score[is_known], None))
            shift = predictions.score - ratio(sums, counts)[truth]
            yield from (shift, np.where(truth == 1, -shift, shift))
            if predictions.score_kind is ScoreKind.PROBABILITY:
                yield ((predictions.score >= 0.5) != truth).astype(float)
    elif isinstance(run, MulticlassRun):
        predicted, scores = run.predictions.predicted, run.predictions.scores
        if predicted is None and scores is not None:
            predicted = top_class(np.nan_to_num(scores))[0]
        yield np.asarray(predicted != run.dataset.truth, dtype=float)
    elif isinstance(run, MultilabelRun):
        answers = run.predictions.scores if run.predictions.predicted is None else run.predictions.predicted
        assert answers is not None
        yield np.abs(answers.astype(np.float32) - run.dataset.truth).sum(axis=0)
