"""Building ranking runs: from one table of graded and scored items, or from a run and its judgements."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from workbench.core.datasets import ItemValues, RankingDataset
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Missing, Role
from workbench.core.predictions import RankingPredictions
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RankingRun
from workbench.readers.tables.builders.rows import Gaps, Rows
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import as_feature, distinct_texts
from workbench.readers.tables.cells.names import words
from workbench.readers.tables.cells.table import SeparateTruth, Table
from workbench.readers.unanswered import check_was_run
from workbench.utils.arrays import Bools, Floats, Ints, any_or_none
from workbench.utils.text import counted, quoted

_KEYS = (Role.QUERY, Role.ITEM)


def ranking_runs(rows: Rows, truth: Table | None) -> Iterator[RankingRun]:
    """Yields a run for each column of scores, model and split. A `truth` holds the judgements."""
    table, reading, options, side = rows.table, rows.reading, rows.options, rows.side
    judged_side = side
    if truth is not None:
        judged_side = {role: truth.column(name) for role, (_, name) in zip(_KEYS, reading.join, strict=True)}
    if names := reading.models[0].truth:
        grades = (truth or table).column(names[0])
    else:
        every = truth or table
        grades = every.columns[0].derived("every listed pair", pa.array(np.ones(every.rows)))
    queries, (query, judged_query) = _shared_codes(side[Role.QUERY], judged_side[Role.QUERY], in_order=True)
    if Role.ITEM in side:
        items, (item, judged_item) = _shared_codes(side[Role.ITEM], judged_side[Role.ITEM], in_order=False)
    else:
        # Of equal scores the earlier row ranks first.
        items = [f"{table.place_name} {place}" for place in table.origin.places[::-1].tolist()]
        item = judged_item = np.arange(table.rows)[::-1]
    judged = _Pairs(
        judged_query,
        judged_item,
        (grades.indicator if grades.is_indicator else grades.numbers).astype(float),
        judged_side.get(Role.ITEM),
    )
    if truth is not None:
        table = replace(table, separate_truth=_judged_queries(side[Role.QUERY], judged_side[Role.QUERY], query, judged))
        rows = replace(rows, table=table)
    facts = [f"truth from {truth.path.name}"] if truth else []
    for model in reading.models:
        column = table.column(model.score)
        values = column.numbers_or_infinite.astype(float)
        results = _Pairs(query, item, -values if model.lowest_first else values, side.get(Role.ITEM))
        fields, notes = rows.rows_in_use(Gaps({}, {column: ~results.known}), can_count=False)
        if not model.lowest_first:
            notes += _overruled_ranks(table, results, rows)
        if truth and not np.isin(item, judged_item).any():
            mine, theirs = (quoted(each[Role.ITEM].cell(0)) for each in (side, judged_side))
            message = f"No retrieved item is judged: the run begins {mine}, the judgements {theirs}. Check the ids."
            notes.append(Note("items-unjoined", message))
        for group in rows.groups():
            retrieved, relevant = results.values_in(group.rows), judged.values_in(None if truth else group.rows)
            sought, graded = (np.bincount(each.query, minlength=len(queries)) > 0 for each in (retrieved, relevant))
            if not (sought & graded).any():
                raise InputError(
                    f"{table.path.name}: none of its queries, such as {quoted(side[Role.QUERY].cell(0))}, is judged in "
                    f"{grades.origin.path.name}. Check the files."
                )
            first_row = _first_rows(query, group.rows, len(queries))
            is_unanswered = (first_row >= 0) & graded & ~sought
            is_listed = graded & (first_row >= 0) & (first_row < table.rows - table.added_rows)
            empty, listed = (int(np.count_nonzero(mask)) for mask in (is_unanswered & is_listed, is_listed))
            check_was_run(rows.name_of(group), empty, listed, "query", options.missing)
            is_left_out = is_unanswered & (options.missing is Missing.SKIP)
            own = np.flatnonzero(graded & (first_row >= 0) & ~is_left_out)
            paths = (*table.paths, *(truth.paths if truth else ()))
            run_fields = fields.run | {"position": own, "paths": paths, "left_out": first_row[is_left_out]}
            groups, _ = rows.sampled_groups(first_row[own])
            dataset_fields = fields.dataset | {"source_rows": first_row[own], "groups": groups}
            yield RankingRun(
                **run_fields,
                **rows.described(model, *facts, truth=grades),
                model=" ".join(filter(None, (group.model, model.name))),
                split=group.split,
                notes=(*notes, *_unjudged_note(queries, sought & ~graded)),
                dataset=RankingDataset(
                    **dataset_fields,
                    queries=[queries[index] for index in own],
                    items=items,
                    judged=relevant.of_queries(own, len(queries)),
                ),
                predictions=RankingPredictions(
                    retrieved=retrieved.of_queries(own, len(queries)), unanswered=any_or_none(is_unanswered[own])
                ),
            )


@dataclass(frozen=True, eq=False)
class _Pairs:
    query: Ints
    item: Ints
    value: Floats
    item_column: Column | None

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.value) & (self.query >= 0) & (self.item >= 0)

    def values_in(self, wanted: Bools | None) -> ItemValues:
        rows = np.flatnonzero(self.known if wanted is None else self.known & wanted)
        keys = self.query[rows].astype(np.int64) * (int(self.item.max()) + 1) + self.item[rows]
        order = np.argsort(keys, kind="stable")
        if self.item_column and (same := np.diff(keys[order]) == 0).any():
            raise self.item_column.fault(int(rows[order[np.argmax(same) + 1]]), "comes twice for its query. Keep one")
        return ItemValues(self.query[rows], self.item[rows], self.value[rows])


def _first_rows(query: Ints, among: Bools, count: int) -> Ints:
    """Returns the first of those rows for each of the `count` queries, or -1 for one that is in none."""
    rows = np.flatnonzero(among & (query >= 0))[::-1]
    first = np.full(count, -1)
    first[query[rows]] = rows
    return first


def _judged_queries(own: Column, theirs: Column, query: Ints, judged: _Pairs) -> SeparateTruth:
    """Returns the judged queries in the order of their own file, which is the same for every run."""
    first_row = _first_rows(judged.query, judged.known, max(query.max(), judged.query.max()) + 1)
    rows = np.sort(first_row[first_row >= 0])
    item_of_query = np.append(np.where(first_row >= 0, np.searchsorted(rows, first_row), -1), -1)
    return SeparateTruth({own.name: theirs}, rows, item_of_query[query])


def _overruled_ranks(table: Table, results: _Pairs, table_rows: Rows) -> Iterator[Note]:
    """As in trec_eval, the order comes from the scores, and ties go by the item's id, whatever the ranks say."""
    column = next((each for each in table.columns if words(each.name) == ["rank"] and each.is_numeric), None)
    if column is None or (ranks := as_feature(column)).labels is not None:
        return
    overruled = 0
    for group in table_rows.groups():
        rows = np.flatnonzero(group.rows & results.known)
        rows = rows[np.lexsort((ranks.values[rows], results.query[rows]))]
        query, item, score = results.query[rows], results.item[rows], results.value[rows]
        is_ahead = (score[1:] > score[:-1]) | ((score[1:] == score[:-1]) & (item[1:] > item[:-1]))
        is_next = (query[1:] == query[:-1]) & (np.diff(ranks.values[rows]) > 0)
        overruled += len(np.unique(query[1:][is_ahead & is_next]))
    if overruled:
        message = f'In {counted(overruled, "query")} the order differs from that of "{column.name}"'
        advice = remedy("To follow the ranks, add ", OptionValue("column", f"score={column.name}"))
        yield Note("ranks-overruled", f"{message}: scores decide, and ties go by the item's id.", remedies=(advice,))


def _shared_codes(first: Column, second: Column, *, in_order: bool) -> tuple[list[str], list[Ints]]:
    """The texts of both columns, in order of appearance or else sorted, and each row's index; -1 for an empty cell."""
    parts = [distinct_texts(column) for column in (first, second)]
    # One gap in a column of ids is enough for pandas to write 7 as 7.0.
    parts = [(pc.replace_substring_regex(distinct, r"^(\d+)\.0$", r"\1"), codes) for distinct, codes in parts]
    texts = pc.unique(pa.concat_arrays([distinct for distinct, _ in parts]))
    texts = texts.filter(pc.not_equal(texts, ""))
    texts = texts if in_order else texts.sort()
    return texts.to_pylist(), [
        np.asarray(pc.index_in(distinct, texts).fill_null(-1))[codes] for distinct, codes in parts
    ]


def _unjudged_note(queries: list[str], is_unjudged: Bools) -> Iterator[Note]:
    if is_unjudged.any():
        count, first = counted(int(is_unjudged.sum()), "query"), quoted(queries[int(np.argmax(is_unjudged))])
        yield Note("queries-skipped", f"Skipped {count}: in the run, but not judged (first: {first}).")
