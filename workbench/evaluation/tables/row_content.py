"""Telling rows that have no id apart by what they hold, so that a verdict follows its row when the file changes."""

import hashlib
from collections.abc import Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from workbench.core.corrections import RowContent
from workbench.core.options import Role
from workbench.core.runs import TableRun
from workbench.core.source_table import Feature, is_outcome_name
from workbench.utils.arrays import Ints, run_starts, scrambled
from workbench.utils.caching import StageCache, cached_property, stage

_Hashes = NDArray[np.uint64]

_FEWEST_INPUTS, _INPUTS_TRIED, _OUTPUTS_USED = 3, 200, 8
_FINE_DIGITS = 6  # a score with so many is unlikely to be another model's score of another row

_NOWHERE: Ints = np.empty(0, dtype=int)
_of_runs = WeakKeyDictionary[TableRun, "RowContents"]()


class RowContents:
    """The hashes of the rows that a run's file lists, in the file's order. A place is an index into those rows."""

    def __init__(self, run: TableRun) -> None:
        self.cache, self._source = StageCache(), run.dataset.source
        self.source_rows: Ints = run.dataset.source_rows
        if len(run.skipped):
            self.source_rows = np.union1d(self.source_rows, run.skipped)
        headers, truths = self._source.headers, [name for role, name in run.roles if role is Role.TRUTH]
        used = [column for column, name in enumerate(headers) if name in run.used_columns]
        self._truth = tuple(column for column in used if headers[column].partition("[")[0] in truths)
        self._outputs = tuple(column for column in used if column not in self._truth)[:_OUTPUTS_USED]
        self._not_inputs = run.used_columns | {name for role, name in run.roles if role in (Role.MODEL, Role.SPLIT)}

    @classmethod
    def of(cls, run: TableRun) -> "RowContents":
        """Returns those of an uncorrected run. They are kept, since they take a pass over the whole table."""
        if run not in _of_runs:
            _of_runs[run] = cls(run)
        return _of_runs[run]

    def content_at(self, places: Sequence[int]) -> list[RowContent]:
        """Returns what identifies each of those rows."""
        columns, count = self._telling_columns, len(self.source_rows)
        inputs, whole = self._inputs(columns), self._whole(columns)
        same_inputs = _places_of(inputs, inputs[places].tolist()) if columns else {}
        twins = _places_of(whole, whole[places].tolist())
        contents = []
        for place in places:
            own_twins = twins[int(whole[place])]
            is_told_by_inputs = len(same_inputs.get(int(inputs[place]), ())) == 1
            contents.append(
                RowContent(
                    columns=tuple(self._source.headers[column] for column in columns),
                    inputs=_text(inputs[place]) if is_told_by_inputs else None,
                    cells=_text(whole[place]),
                    copy=int(np.searchsorted(own_twins, place)),
                    is_distinct=len(own_twins) == 1 and self._has_fine_outputs(place),
                    rows=count,
                    table=self._unordered(columns),
                    order=self._orders(count),
                )
            )
        return contents

    def find(self, contents: Mapping[int, RowContent]) -> dict[int, int]:
        """Returns the place of each row that its content shows, by the same key. A row in doubt is left out."""
        found = {}
        for names in {content.columns for content in contents.values()}:
            if not set(names) <= set(self._source.headers):
                continue
            columns = tuple(map(self._source.headers.index, names))
            own = {key: content for key, content in contents.items() if content.columns == names}
            by_cells = _places_of(self._whole(columns), [int(content.cells, 16) for content in own.values()])
            wanted = [int(content.inputs, 16) for content in own.values() if content.inputs]
            by_inputs = _places_of(self._inputs(columns), wanted)
            for key, content in own.items():
                twins = by_cells.get(int(content.cells, 16), _NOWHERE)
                same_inputs = by_inputs.get(int(content.inputs, 16), _NOWHERE) if content.inputs else _NOWHERE
                if content.table == self._unordered(columns) and content.copy < len(twins):
                    found[key] = int(twins[content.copy])  # the same rows, at most in another order
                elif len(same_inputs) == 1:
                    found[key] = int(same_inputs[0])
                elif len(twins) == 1 and (content.inputs or content.is_distinct):
                    found[key] = int(twins[0])
        return found

    def kept_their_order(self, content: RowContent) -> bool:
        """Returns whether the truth or the predictions still run as they did, so that a row's number holds."""
        return content.rows <= len(self.source_rows) and not set(content.order).isdisjoint(self._orders(content.rows))

    @stage(entries=1)
    def rises(self, column: int) -> bool:
        """Returns whether the column's values rise from row to row, as those of an index do that has been reset."""
        return bool((np.diff(self._source.feature(column).values[self.source_rows]) > 0).all())

    @cached_property
    def _telling_columns(self) -> tuple[int, ...]:
        """The first few columns that describe the rows, and any later one that tells more of them apart."""
        source, chosen = self._source, list[int]()
        rows, hashes = self.source_rows, np.zeros(len(self.source_rows), dtype=np.uint64)
        for column, name in enumerate(source.headers[:_INPUTS_TRIED]):
            if len(chosen) >= _FEWEST_INPUTS and not len(rows):
                break
            if name in self._not_inputs or is_outcome_name(name) or source.headers.index(name) != column:
                continue
            if source.numbers_rows(column, self.source_rows):
                continue  # it may be numbered afresh after a sort
            finer = _combined(hashes, _cell_hashes(source.feature_of(column, rows))) if len(rows) else hashes
            if len(chosen) < _FEWEST_INPUTS or len(np.unique(finer)) > len(np.unique(hashes)):
                chosen.append(column)
                _, kind, counts = np.unique(finer, return_inverse=True, return_counts=True)
                rows, hashes = rows[counts[kind] > 1], finer[counts[kind] > 1]
        return tuple(chosen)

    @stage(entries=1)
    def _inputs(self, columns: tuple[int, ...]) -> _Hashes:
        return self._hashes(columns)

    @stage(entries=1)
    def _whole(self, columns: tuple[int, ...]) -> _Hashes:
        return _combined(self._inputs(columns), self._hashes((*self._truth, *self._outputs)))

    @stage(entries=2)
    def _unordered(self, columns: tuple[int, ...]) -> str:
        return _text(self._whole(columns).sum())

    @stage(entries=2)
    def _orders(self, count: int) -> tuple[str, ...]:
        """Returns a hash of the truth and one of the predictions of the first rows, in their order.

        Sorted values give none, since their rows could change places unseen.
        """
        orders = []
        for columns in (self._truth, self._outputs):
            hashes = self._hashes(columns)[:count]
            if _shows_the_order(hashes):
                orders.append(hashlib.blake2b(hashes.astype("<u8").tobytes(), digest_size=8).hexdigest())
        return tuple(orders)

    def _hashes(self, columns: Sequence[int]) -> _Hashes:
        hashes = np.zeros(len(self.source_rows), dtype=np.uint64)
        for column in columns:
            hashes = _combined(hashes, _cell_hashes(self._source.feature(column).take(self.source_rows)))
        return hashes

    def _has_fine_outputs(self, place: int) -> bool:
        cells = (self._source.cell(int(self.source_rows[place]), column) for column in self._outputs)
        return any(sum(map(str.isdigit, cell.strip("-0.,"))) >= _FINE_DIGITS for cell in cells)


def _shows_the_order(hashes: _Hashes) -> bool:
    """Returns whether the values are all different, or else as mixed as in a file that is not sorted by them."""
    stretches = np.count_nonzero(run_starts(hashes))
    shares = np.unique(hashes, return_counts=True)[1] / len(hashes)
    changes_if_shuffled = len(hashes) * (1 - shares @ shares)
    is_mixed = stretches > len(shares) and stretches - 1 >= changes_if_shuffled / 2
    return bool(stretches == len(hashes) or is_mixed)


def _cell_hashes(feature: Feature) -> _Hashes:
    """Returns a number for each value, which is the same however a spreadsheet spells that value."""
    values, is_known = feature.values, ~np.isnan(feature.values)
    if feature.labels is None:
        # A spreadsheet cuts off the last digits of a fraction.
        with np.errstate(over="ignore"):
            rounded = np.where(values == np.round(values), values, values.astype(np.float32)) + 0.0
        return np.where(is_known, rounded, np.inf).astype(np.float64).view(np.uint64)
    digests = (hashlib.blake2b(label.casefold().encode(errors="replace"), digest_size=8) for label in feature.labels)
    by_label = np.array([*(int(digest.hexdigest(), 16) for digest in digests), 0], dtype=np.uint64)
    return by_label[np.where(is_known, values, -1).astype(np.intp)]


def _combined(first: _Hashes, second: _Hashes) -> _Hashes:
    return scrambled(scrambled(first) ^ second)


def _places_of(hashes: _Hashes, wanted: Sequence[int]) -> dict[int, Ints]:
    """Returns the places that have each of the wanted hashes, rising."""
    places = np.flatnonzero(np.isin(hashes, np.array(wanted, dtype=np.uint64)))
    places = places[np.argsort(hashes[places], kind="stable")]
    starts = np.flatnonzero(run_starts(hashes[places]))
    return dict(zip(hashes[places[starts]].tolist(), np.split(places, starts[1:]), strict=False))


def _text(number: np.uint64) -> str:
    return f"{int(number):016x}"
