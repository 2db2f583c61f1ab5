"""Findings on the data itself: rows that occur twice, and ids or groups that leak from training."""

from collections.abc import Iterator

import numpy as np

from workbench.core.options import Role, Split
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.syntax import Comparison
from workbench.evaluation.findings.finding import FLATTERING, Finding
from workbench.evaluation.selection import Where
from workbench.evaluation.study import Study, split_of
from workbench.evaluation.tables.result import TableResult
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage
from workbench.utils.numbers import format_percent
from workbench.utils.text import counted, quoted

ROWS_TOO_MANY_FOR_LUCK = 100
_ROWS_SEARCHED, _COLUMNS_SEARCHED = 100_000, 40
_FEWEST_DUPLICATES, _FEWEST_DISTINCT = 3, 20
_MOST_COPIES = 5  # more of one output are a saturated score, or one leaf of a tree
_VALUES_SELECTED = 200


def too_perfect(fact: str, figure: str) -> Finding:
    advice = "Check that the truth has not leaked into the model's inputs, and that these are not its training rows."
    return Finding(
        "too-perfect", title="It is too good to believe", message=f"{fact}. {advice}", cost=FLATTERING, figure=figure
    )


def data_findings(study: Study, result: TableResult) -> Iterator[Finding]:
    yield from _duplicate_rows(result)
    if split_of(result) is not Split.TRAIN:
        for train in study.splits(result):
            if split_of(train) is Split.TRAIN:
                yield from _shared_with_training(result, train.run, train=train)


@stage(entries=1)
def _duplicate_rows(result: TableResult) -> list[Finding]:
    """Rows that are equal but for their id count only if some column is too fine for that to be chance."""
    run, rows = result.run, _searched_rows(result)
    source, places, id_column = run.dataset.source, run.dataset.source_rows[rows], run.column_of(Role.ID)
    columns = sorted(range(len(source.headers)), key=lambda column: source.headers[column] not in run.used_columns)
    outputs = {name for role, name in run.roles if role is not Role.TRUTH} & run.used_columns
    features = []
    kind: Ints = np.zeros(len(rows), dtype=np.int64)
    for column in [each for each in columns if each != id_column and source.headers[each]][:_COLUMNS_SEARCHED]:
        features.append(source.feature_of(column, places))
        if (kind := _split_by(kind, features[-1])).max() + 1 > len(rows) - _FEWEST_DUPLICATES:
            return []
    _, first, copies = np.unique(kind, return_index=True, return_counts=True)
    is_copy = first[kind] != np.arange(len(rows))
    few_copies = int((copies - 1)[copies <= _MOST_COPIES].sum())
    is_sure = len(first) >= _FEWEST_DISTINCT and any(
        _is_too_fine(each.take(first), few_copies, is_output=each.name in outputs)
        for each in features
        if id_column is None or result.columns.inputs or each.name not in outputs
    )
    if not is_sure and id_column is not None:
        ids = source.feature_of(id_column, places)
        kind = _split_by(kind, ids)
        first = np.unique(kind, return_index=True)[1]
        is_copy = (first[kind] != np.arange(len(rows))) & ~np.isnan(ids.values)
        # An id with many rows is a subject's, whose rows may agree by chance.
        is_sure = len(np.unique(ids.values)) >= max(0.99 * len(first), _FEWEST_DISTINCT)
    if not is_sure or (count := int(is_copy.sum())) < _FEWEST_DUPLICATES:
        return []
    copy = int(np.argmax(is_copy))
    later, earlier = (f"{source.place_name} {source.place(int(places[each]))}" for each in (copy, first[kind[copy]]))
    amount = f"{count:,} of the {len(rows):,} rows" + ("" if len(rows) == result.units else " that were searched")
    message = f"{amount} repeat an earlier one, as {later} does {earlier}, so the intervals are too narrow."
    return [Finding("duplicate-rows", message, title="Some rows occur twice", cost=count / len(rows), figure="rows")]


def _searched_rows(result: TableResult) -> Ints:
    """Of a long table, rows are sampled by their loss, so that a row and its copies are taken together."""
    if result.units <= _ROWS_SEARCHED:
        return np.arange(result.units)
    mixed = result.items.row_loss.astype(np.float32, copy=False).view(np.uint32) * np.uint32(2_654_435_761)
    rows = np.flatnonzero(mixed < np.uint32(2**32 * _ROWS_SEARCHED // result.units))
    return rows[:_ROWS_SEARCHED] if len(rows) > _ROWS_SEARCHED / 10 else np.arange(_ROWS_SEARCHED)


def _split_by(kind: Ints, feature: Feature) -> Ints:
    """Numbers the rows so that two share a number only if they did before, and have the same value."""
    values, codes = np.unique(feature.values, return_inverse=True)
    return np.unique(kind * len(values) + codes, return_inverse=True)[1]


def _is_too_fine(feature: Feature, duplicates: int, *, is_output: bool) -> bool:
    """Returns whether a column of the distinct rows has so many possible values that chance gives far fewer ties."""
    values = np.unique(feature.values[~np.isnan(feature.values)])
    if len(values) < 0.9 * len(feature.values):
        return False
    # As many values are equal by chance as lie one last digit apart.
    gaps = np.diff(values)
    neighbours = 0 if feature.labels is not None else int(np.count_nonzero(gaps < 1.5 * gaps.min())) - 1
    # One output with two truths shows that the model gives different cases the same answer, as trees do.
    ties = (len(feature.values) - len(values)) * (10 if is_output else 1)
    return duplicates >= _FEWEST_DUPLICATES + 5 * (ties + neighbours)


@stage(entries=2)
def _shared_with_training(result: TableResult, train_run: object, *, train: TableResult) -> list[Finding]:
    notes = []
    for role, noun in ((Role.ID, "id"), (Role.GROUP, "group")):
        columns = [each.run.column_of(role) for each in (result, train)]
        if columns[0] is None or columns[1] is None:
            continue
        own, theirs = (
            each.columns.source_feature(column).take(each.items.ids)
            for each, column in ((result, columns[0]), (train, columns[1]))
        )
        values, their_values = _comparable(own, theirs)
        is_shared = np.isin(values, their_values)
        if not is_shared.any() or (role is Role.ID and not _are_the_same_rows(result, train, values, their_values)):
            continue
        shared = np.unique(own.values[is_shared]).tolist()
        names = [own.labels[int(each)] if own.labels else f"{each:.15g}" for each in shared[: _VALUES_SELECTED + 1]]
        message = (
            f"{counted(len(shared), noun)} in {quoted(own.name)} (first: {quoted(names[0])}) "
            f"{'is' if len(shared) == 1 else 'are'} also in the training split. "
            f"That is {format_percent(float(is_shared.mean()))} of the rows here, which flatter the model."
        )
        rows = Where(Comparison(own.name, "=", tuple(names)).text) if len(shared) <= _VALUES_SELECTED else None
        title = "Training data has leaked into this split"
        notes.append(Finding(f"shared-{noun}s", message, title=title, cost=FLATTERING, figure="rows", selection=rows))
    return notes


def _comparable(own: Feature, other: Feature) -> tuple[Floats, Floats]:
    """Returns both columns as numbers that are equal where the values are, and NaN where one is missing."""
    if own.labels is None and other.labels is None:
        return own.values, other.values
    numbers: dict[str, int] = {}

    def numbered(feature: Feature) -> Floats:
        values, codes = np.unique(feature.values, return_inverse=True)
        texts = (
            None if np.isnan(each) else feature.labels[int(each)] if feature.labels else f"{each:.15g}"
            for each in values.tolist()
        )
        return np.array([np.nan if text is None else numbers.setdefault(text, len(numbers)) for text in texts])[codes]

    return numbered(own), numbered(other)


def _are_the_same_rows(result: TableResult, train: TableResult, ids: Floats, their_ids: Floats) -> bool:
    """Two files may each number their own rows, and a series has one id for all its dates."""
    if any(len(np.unique(each)) < 0.9 * len(each) for each in (ids, their_ids)):
        return False
    _, own, theirs = np.intersect1d(ids, their_ids, return_indices=True)
    are_row_numbers = all(each.min() <= 1 and np.ptp(each) < 1.05 * len(each) for each in (ids, their_ids))
    differs = result.run.dataset.truth_differs(own, train.run.dataset, theirs)
    return bool(differs.mean() <= 0.05 and not (are_row_numbers and differs.any()))
