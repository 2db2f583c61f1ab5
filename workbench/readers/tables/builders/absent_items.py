"""The rows and queries that a run's file does not list, although its truth or another model has them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core.datasets import ClassDataset, MultilabelDataset
from workbench.core.errors import InputError
from workbench.core.options import Missing, Role, Split
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RankingRun, RegressionRun, TableRun
from workbench.readers.split_names import with_splits_from_names
from workbench.readers.tables.builders.added_rows import AddedRows, with_added_rows
from workbench.readers.tables.builders.source import Source
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.ids import NO_ID, are_unique, id_keys, id_title
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.unanswered import absent_items_that_count, are_compared
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import cached_property

Additions = Mapping[Path, Sequence[AddedRows]]  # by the file that gains the rows


@dataclass(frozen=True, eq=False)
class _Listed:
    """The items that one run lists. The runs of one truth number their items alike, from 0 to `count`."""

    run: TableRun
    split: str | None
    keys: Ints  # the item in each row of the run's source, or NO_ID
    count: int

    @cached_property
    def has(self) -> Bools:
        """Whether the run lists each item, with a prediction or without."""
        run = self.run
        # A ranking skips single results, which may be those of any run in its file.
        others = run.left_out if isinstance(run, RankingRun) else run.skipped
        return _marked(self.keys[np.r_[run.dataset.source_rows, others]], self.count)


@dataclass(frozen=True, eq=False)
class _Holder:
    """A table that holds the truth of some of the items."""

    columns: Mapping[str, Column]  # by the names that the run's table has for them
    rows: Ints
    keys: Ints  # the item in each of those rows


@dataclass(frozen=True, eq=False)
class _Absent:
    counted: list[AddedRows]
    left_out: list[AddedRows]
    splits_not_run: tuple[str, ...] = ()


def with_absent_items(
    runs: Sequence[TableRun],
    missing: Missing | None,
    read_again: Callable[[Additions], list[TableRun]],
) -> list[TableRun]:
    """Returns the runs with their absent items, each of which is counted as unanswered or listed as left out.

    The runs are built again if any counts, since its truth may be a class that no listed row has.
    """
    absent = dict(_absent_by_run(runs, missing))
    if not absent:
        return list(runs)
    # The models in the columns of one table share its rows, which are added only once.
    keys = {run: _rows_key(run) for run in absent}
    by_rows = {key: absent[run] for run, key in keys.items()}
    additions = defaultdict[Path, list[AddedRows]](list)
    for (path, *_), own in by_rows.items():
        additions[path] += own.counted
    again = read_again(additions) if any(additions.values()) else list(runs)
    if [(run.model, run.split) for run in again] != [(run.model, run.split) for run in runs]:
        advice = remedy("To score only the rows that it has, add ", OptionValue("missing", "skip"), ".")
        raise InputError(f"{runs[0].paths[0].name} lacks rows of the truth, and they cannot be added to it.", advice)

    # What is left out joins the table only now, to be listed, and so has no say in how the table is read.
    sources = {run.paths[0]: _source(run) for run in again}
    left_out = {}
    for key, own in by_rows.items():
        shorter = sources[key[0]]
        sources[key[0]] = with_added_rows(shorter, own.left_out)
        left_out[key] = np.arange(shorter.rows, sources[key[0]].rows)
    settled = []
    for old, run in zip(runs, again, strict=True):
        settled.append(replace(run, dataset=replace(run.dataset, source=sources[run.paths[0]])))
        if old in absent:
            rows, not_run = left_out[keys[old]], (*run.splits_not_run, *absent[old].splits_not_run)
            settled[-1] = replace(settled[-1], left_out=np.r_[run.left_out, rows], splits_not_run=not_run)
    return settled


def _rows_key(run: TableRun) -> tuple[Path, str | None, int]:
    """Returns what is equal for the runs that are read from the same rows of one file."""
    is_stacked = run.column_of(Role.MODEL) is not None
    first_row = run.dataset.source_rows[0]
    model = distinct_texts(_column(run, Role.MODEL))[1][first_row] if is_stacked else 0
    return run.paths[0], run.split, int(model)


def _absent_by_run(runs: Sequence[TableRun], missing: Missing | None) -> Iterator[tuple[TableRun, _Absent]]:
    """Yields each run that lacks any item."""
    named = with_splits_from_names(runs)
    splits = {run: Split.named(own.split) or own.split for run, own in zip(runs, named, strict=True)}
    beside_truth = _listed_of_the_truth([run for run in runs if _source(run).separate_truth], splits)
    for own in beside_truth:
        if absent := _absent_from_the_truth(own, beside_truth, missing):
            yield own.run, absent
    for split in dict.fromkeys(splits.values()):
        models = _listed_by_id([run for run in runs if splits[run] == split and not _source(run).separate_truth])
        for own in models:
            if absent := _absent_beside_peers(own, models, missing):
                yield own.run, absent


# Runs with a separate truth


def _listed_of_the_truth(runs: Sequence[TableRun], splits: Mapping[TableRun, str | None]) -> list[_Listed]:
    listed = []
    for run in runs:
        truth = _source(run).separate_truth
        assert truth is not None
        listed.append(_Listed(run, splits[run], truth.partners, len(truth.rows)))
    return listed


def _absent_from_the_truth(own: _Listed, everyone: Sequence[_Listed], missing: Missing | None) -> _Absent | None:
    run, truth = own.run, _source(own.run).separate_truth
    assert truth is not None
    if own.has.all():
        return None
    # Other splits have their own items. So has a split of this file that was not run.
    is_absent = ~own.has & ~_listed_in_no_run(own, everyone)
    for other in everyone:
        if other.split != own.split:
            is_absent &= ~other.has
    is_absent[is_absent] = _have_truth(run, truth.columns, truth.rows[is_absent])

    not_run: tuple[str, ...] = ()
    split_column = next(map(truth.columns.get, _names(run, Role.SPLIT)), None)
    if split_column is not None:
        names, codes = distinct_texts(split_column)
        keys = np.array([label_key(name) for name in names.to_pylist()])
        split_of = keys[codes[truth.rows]]
        were_run = {label_key(other.run.split or "") for other in everyone}
        not_run = tuple(sorted(set(split_of[is_absent].tolist()) - were_run - MISSING))
        is_absent &= split_of == split_of[own.has][0]
    if not is_absent.any() and not not_run:
        return None

    peers = [other for other in everyone if other.split == own.split and are_compared(own.has, other.has)]
    counts = _that_count(own, is_absent, peers, missing)
    if missing is None and split_column is None and len({other.split for other in everyone}) > 1:
        # Nothing says to which of the splits an item belongs that no model has.
        counts = counts & np.logical_or.reduce([peer.has for peer in peers])
    outputs = run.used_columns.difference(_truths(run))
    columns = {name: column for name, column in truth.columns.items() if name not in outputs}
    holder = _Holder(columns, truth.rows, np.arange(own.count))
    return _Absent(_added(own, [holder], counts), _added(own, [holder], is_absent & ~counts), not_run)


def _listed_in_no_run(own: _Listed, everyone: Sequence[_Listed]) -> Bools:
    in_file = _marked(own.keys, own.count)
    for other in everyone:
        if other.run.paths[0] == own.run.paths[0]:
            in_file &= ~other.has
    return in_file


def _have_truth(run: TableRun, columns: Mapping[str, Column], rows: Ints) -> Bools:
    """Returns whether each of those rows of the truth's file has a value in every column of the truth."""
    dataset, has_truth = run.dataset, np.ones(len(rows), dtype=bool)
    classes = dataset.classes if isinstance(dataset, ClassDataset) else ()
    truths = [columns[name] for name in _names(run, Role.TRUTH) if name in columns]
    if isinstance(dataset, MultilabelDataset) and len(truths) == 1:
        return has_truth  # an empty list of labels is a truth too
    for column in truths:
        if not column.is_list:
            texts, codes = column.derived(column.name, column.cells.take(rows).combine_chunks()).spellings
            is_filled = [text in classes or label_key(text) not in MISSING for text in texts]
            has_truth &= np.array(is_filled, dtype=bool)[codes]
    return has_truth


# Runs that each hold their own truth


def _listed_by_id(runs: Sequence[TableRun]) -> list[_Listed]:
    """Returns the runs that have an id for each item, unless all of them plainly list the same ones."""
    id_of = _id_columns(runs)
    runs, columns = list(id_of), list(dict.fromkeys(id_of.values()))
    list_whole_files = all(run.listed == _source(run).rows for run in runs)
    if len(runs) < 2 or (list_whole_files and all(column.cells.equals(columns[0].cells) for column in columns)):
        return []
    keys = id_keys(*columns)
    distinct = np.unique(np.concatenate(keys))
    dense = {
        column: np.where(own == NO_ID, NO_ID, np.searchsorted(distinct, own))
        for column, own in zip(columns, keys, strict=True)
    }
    listed = [_Listed(run, run.split, dense[id_of[run]], len(distinct)) for run in runs]
    return [own for own in listed if are_unique(own.keys[own.run.dataset.source_rows])]


def _id_columns(runs: Sequence[TableRun]) -> dict[TableRun, Column]:
    """Returns the runs that have ids, each with its column. Without the role, it is the one that pairs their rows."""
    named = {run: _column(run, *_id_roles(run)) for run in runs if run.column_of(*_id_roles(run)) is not None}
    if named or len({run.listed for run in runs}) < 2:
        return named
    shortest, *_, longest = sorted(runs, key=lambda run: run.listed)
    ids = next(_source(longest).shared_ids(longest.identifiable_rows, shortest.identifiable_rows), None)
    if ids is None or not (ids.are_unique and ids.is_certain) or len(ids.names) > 1:
        return {}
    return {run: column for run in runs for column in _source(run).columns if id_title(column) == ids.names[0]}


def _absent_beside_peers(own: _Listed, models: Sequence[_Listed], missing: Missing | None) -> _Absent | None:
    holders = []
    is_absent = np.zeros(own.count, dtype=bool)
    for other in models:
        rows = other.run.dataset.source_rows
        has_more = _marked(other.keys[rows], own.count) & ~own.has
        if has_more.any() and are_compared(own.has, other.has) and _have_one_truth(own, other):
            holders.append(_Holder(_columns_for(own.run, other.run), rows, other.keys[rows]))
            is_absent |= has_more
    if not holders:
        return None
    counts = _that_count(own, is_absent, models, missing)
    return _Absent(_added(own, holders, counts), _added(own, holders, is_absent & ~counts))


def _have_one_truth(own: _Listed, other: _Listed) -> bool:
    first, second = own.run.dataset, other.run.dataset
    if type(first) is not type(second):
        return False
    shared, own_rows, other_rows = np.intersect1d(
        own.keys[first.source_rows], other.keys[second.source_rows], return_indices=True
    )
    return not first.truth_differs(own_rows[shared != NO_ID], second, other_rows[shared != NO_ID]).any()


def _columns_for(run: TableRun, other: TableRun) -> dict[str, Column]:
    """Returns the other run's columns by the names that this run has for them, without any model's output."""
    theirs = {column.name: column for column in _source(other).columns}
    outputs = run.used_columns | other.used_columns
    columns = {name: column for name, column in theirs.items() if name not in outputs}
    names = list(zip(_truths(run), _truths(other), strict=False))
    for role in _id_roles(run):
        names += zip(_names(run, role), _names(other, role), strict=False)
    columns |= {own: theirs[name] for own, name in names if name in theirs}
    return columns


def _id_roles(run: TableRun) -> tuple[Role, ...]:
    return (Role.QUERY,) if isinstance(run, RankingRun) else (Role.ID, Role.IMAGE)


# Both kinds


def _that_count(own: _Listed, is_absent: Bools, peers: Sequence[_Listed], missing: Missing | None) -> Bools:
    run = own.run
    if isinstance(run, RegressionRun):
        return np.zeros_like(is_absent)
    peer_has = np.logical_or.reduce([peer.has for peer in peers])
    # With peers, only what none of them lists decides whether they were all run on a subset.
    empty = run.predictions.unanswered_count if np.array_equal(peer_has, own.has) else 0
    return absent_items_that_count(is_absent, peer_has, empty=empty, listed=len(run.dataset), missing=missing)


def _added(own: _Listed, holders: Sequence[_Holder], wanted: Bools) -> list[AddedRows]:
    """Returns a row for each of the wanted items, from the first table that has it."""
    first_row, wanted, additions = int(own.run.dataset.source_rows[0]), wanted.copy(), []
    constants = dict.fromkeys([*_names(own.run, Role.MODEL), *_names(own.run, Role.SPLIT)], first_row)
    for holder in holders:
        is_taken = (holder.keys != NO_ID) & wanted[holder.keys]
        wanted[holder.keys[is_taken]] = False
        if is_taken.any():
            additions.append(AddedRows(holder.columns, holder.rows[is_taken], constants))
    return additions


def _marked(keys: Ints, count: int) -> Bools:
    marks = np.zeros(count, dtype=bool)
    marks[keys[keys != NO_ID]] = True
    return marks


def _source(run: TableRun) -> Source:
    assert isinstance(run.dataset.source, Source)
    return run.dataset.source


def _column(run: TableRun, *roles: Role) -> Column:
    place = run.column_of(*roles)
    assert place is not None
    return _source(run).columns[place]


def _truths(run: TableRun) -> list[str]:
    assert run.read_as is not None
    return list(dict.fromkeys(name for model in run.read_as.models for name in model.truth))


def _names(run: TableRun, role: Role) -> list[str]:
    return [name for own, name in run.roles if own is role]
