"""Which inputs, and whether the truth, are distributed differently in two runs."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from workbench.core.options import Split
from workbench.core.runs import Run
from workbench.core.source_table import Feature, is_outcome_name
from workbench.evaluation.results.result import Result
from workbench.evaluation.slicing.slices import is_fold
from workbench.evaluation.study import Study, split_of
from workbench.metrics.bootstrap import subsample
from workbench.metrics.shift import Distance, label_distance, numeric_distance
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage
from workbench.utils.numbers import format_amount
from workbench.utils.text import shortened

NOTABLE = 0.1
_CHANCE = 0.001  # that any column of a pair of runs is called shifted by luck
_ROWS_SEEN = 50_000
_MOST_LABELS = 200


@dataclass(frozen=True)
class ColumnShift:
    name: str
    size: float
    is_shifted: bool
    change: str  # in words
    is_truth: bool


def reference_of(study: Study, result: Result) -> Result | None:
    """What the run's data is held against: its training split, or another model's run on other rows."""
    others = [each for each in study.splits(result) if each.run is not result.run]
    if others:
        trained = [each for each in others if split_of(each) is Split.TRAIN]
        return trained[0] if trained else others[-1] if split_of(result) is Split.TRAIN else others[0]
    peers = (
        peer for peer in study.peers(result) if peer.run is not result.run and not _are_targets(peer.run, result.run)
    )
    return next((peer for peer in peers if not result.pairing(peer)), None)


def _are_targets(first: Run, second: Run) -> bool:
    """Returns whether they are runs of one table with several targets, whose truths differ on the same rows."""
    reading = first.table_reading
    return reading is not None and not reading.has_one_truth and first.paths == second.paths


def column_shifts(reference: Result, result: Result) -> list[ColumnShift]:
    """Returns how far each input column and the truth have moved from the reference, the largest first."""
    return _shifts(result, reference.run, reference=reference)


@stage(entries=2)
def _shifts(result: Result, reference_run: Run, *, reference: Result) -> list[ColumnShift]:
    measured = [(_widest(before, after), is_truth) for before, after, is_truth in _columns(reference, result)]
    level = _CHANCE / max(2 * len(measured), 1)
    shifts = [
        ColumnShift(a.name, far.size, far.size >= NOTABLE and far.p_value < level, _change(a, b), is_truth)
        for (a, b, far), is_truth in measured
    ]
    return sorted(shifts, key=lambda shift: -shift.size)


def _columns(first: Result, second: Result) -> Iterator[tuple[Feature, Feature, bool]]:
    if first.images:
        return
    first, second = _one_row_of_each_group(first), _one_row_of_each_group(second)
    known = {truth.name: truth for truth in first.columns.truths}
    yield from ((known[truth.name], truth, True) for truth in second.columns.truths if truth.name in known)
    for name in second.columns.inputs:
        if name in first.columns.names and not is_fold(second, name) and not is_outcome_name(name):
            before, after = first.columns.feature(name), second.columns.feature(name)
            if (before.labels is None) == (after.labels is None) and _describes_rows(before) and _describes_rows(after):
                yield before, after, False


def _one_row_of_each_group(result: Result) -> Result:
    """The tests take their rows for independent ones. The row is a random one, since a group's first may be special."""
    if (groups := result.uncertainty.design.groups) is None:
        return result
    order = np.random.default_rng(0).permutation(len(groups))
    return result.on_units(np.sort(order[np.unique(groups[order], return_index=True)[1]]))


def _describes_rows(feature: Feature) -> bool:
    """Dates, row numbers and names differ between splits by design."""
    if feature.labels is not None:
        return len(np.unique(feature.values[:_ROWS_SEEN])) <= min(_MOST_LABELS, len(feature.values) / 2)
    head = feature.values[:1000]
    return not feature.is_date and not ((np.diff(head) > 0).all() and (head == head.round()).all())


def _alike(before: Feature, after: Feature) -> tuple[Feature, Feature]:
    """A sample of each one's known values, with labels under the same numbers."""
    labels = None if before.labels is None else list(dict.fromkeys([*before.labels, *(after.labels or ())]))
    place = {label: index for index, label in enumerate(labels or ())}

    def sampled(feature: Feature) -> Feature:
        values: Floats = feature.values[~np.isnan(feature.values)]
        if len(values) > _ROWS_SEEN:
            values = values[subsample(len(values), _ROWS_SEEN)]
        if feature.labels is not None:
            values = np.array([place[label] for label in feature.labels], dtype=float)[values.astype(int)]
        return Feature(feature.name, values, labels)

    return sampled(before), sampled(after)


def _widest(before: Feature, after: Feature) -> tuple[Feature, Feature, Distance]:
    """The known values, or whether the value is missing if that has moved further."""
    gaps = (Feature(each.name, np.isnan(each.values).astype(float), ("known", "missing")) for each in (before, after))
    measured = [
        (a, b, (numeric_distance if a.labels is None else label_distance)(a.values, b.values))
        for a, b in (_alike(before, after), _alike(*gaps))
        if len(a.values) and len(b.values)
    ]
    return max(measured, key=lambda each: each[2].size)


def _change(before: Feature, after: Feature) -> str:
    if before.labels is None:
        return "median " + " → ".join(format_amount(float(np.median(each.values)), 3) for each in (before, after))
    first, second = (
        np.bincount(f.values.astype(int), minlength=len(before.labels)) / len(f.values) for f in (before, after)
    )
    most = len(first) - 1 - int(np.argmax(np.abs(second - first).round(9)[::-1]))
    return f"{shortened(before.labels[most], 16)}: {first[most]:.0%} → {second[most]:.0%}"
