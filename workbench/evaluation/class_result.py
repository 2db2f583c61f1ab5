"""The class in view as a result of its own, so that slices and comparisons can be of that class alone."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np

from workbench.core.runs import Run
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.pairing import Pairing
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Review
from workbench.evaluation.results.sampling import SamplingDesign, Uncertainty
from workbench.evaluation.results.scored_run import AREAS_OF_A_CLASS
from workbench.evaluation.results.thresholding import Thresholding
from workbench.evaluation.settings import Settings
from workbench.evaluation.statistics.intervals import class_supports
from workbench.metrics.bootstrap import FEW_REPLICATES, MANY_REPLICATES
from workbench.metrics.detection.protocols import Protocol
from workbench.metrics.registry import Values
from workbench.metrics.support import Support
from workbench.metrics.unit_statistics import UnitStatistic, resampler_of
from workbench.utils.arrays import Bools, Counts, Floats, Ints, ratio
from workbench.utils.caching import cached_property, stage
from workbench.utils.progress import Progress
from workbench.utils.text import plural

_DRAWS = 5_000_000


def in_class(result: Result) -> Result | None:
    """Returns the result on the class in view, or None if the run has nothing of that class."""
    if result.classes is None or result.classes.focus_class is None:
        return None
    if result.objects is None:
        return ClassResult(result)
    boxes = _boxes_of_class(result, result.classes.focus_class, result.objects.protocol)
    return boxes and boxes.at(result.settings)


@stage(entries=2)
def _boxes_of_class(result: Result, name: str, protocol: Protocol) -> Result | None:
    """No detection competes with one of another class, so a filter gives the class's own numbers."""
    labels = result.columns.feature("class")
    return result.subset(labels.values == list(labels.labels or ()).index(name))


class ClassResult(Result):
    """It has all the rows or images of the `whole`, and the metrics that its table of classes has for this one."""

    items = PartOf(lambda result: cast(Items, result.whole.items))
    columns = PartOf(lambda result: cast(ItemColumns, result.whole.columns))
    review = PartOf(lambda result: cast(Review, result.whole.review))
    thresholding = PartOf(lambda result: cast(Thresholding | None, result.whole.thresholding))

    def __init__(self, whole: Result, keys: Sequence[str] = ()) -> None:
        """A subset is given the `keys` of its parent, for its own table lacks the columns that are undefined."""
        super().__init__(whole.run, whole.settings)
        assert whole.classes
        assert whole.classes.focus is not None
        self.whole, self._classes, self._index = whole, whole.classes, whole.classes.focus
        self._keys = keys
        self.task, self.unit_noun, self.score_keys = whole.task, whole.unit_noun, AREAS_OF_A_CLASS

    def as_run(self, run: Run, settings: Settings) -> Self:
        result = type(self)(self.whole.at(settings), self._keys)
        result.cache = self.cache
        return result

    @cached_property
    def metrics(self) -> Values:
        return self._metrics()

    def _metrics(self) -> Values:
        table, keys = self._classes.table, self._keys or self._classes.keys_of_a_class
        return {key: table.value(self._index, key) if key in table.columns else None for key in keys}

    @property
    def headline(self) -> tuple[str, ...]:
        return tuple(self.metrics)

    @property
    def units(self) -> int:
        return self.whole.units

    @cached_property
    def scored(self) -> Self:
        return self._of(self.whole.scored)

    @cached_property
    def uncertainty(self) -> Uncertainty:
        return _ClassUncertainty(self.whole, self._classes, self._index)

    def subset(self, mask: Bools) -> Self | None:
        part = self.whole.subset(mask)
        return None if part is None else self._of(part)

    def on_units(self, units: Ints) -> Self:
        return self._of(self.whole.on_units(units))

    def _of(self, whole: Result) -> Self:
        return self if whole is self.whole else type(self)(whole, self.headline)

    def pairing(self, other: Self) -> Pairing:
        return self.whole.pairing(other.whole)

    def _pair_with(self, other: Any) -> Pairing:
        raise NotImplementedError

    def error_measures(self) -> list[ErrorMeasure]:
        """Returns how much of the class each row or image misses, among those that truly have it."""
        [of_all] = self.whole.error_measures()
        missed, true = self._missed()
        measure = of_all.at(np.flatnonzero(true[of_all.items] > 0))
        theirs = None
        if self.baseline and (pairing := self.pairing(self.baseline)):
            theirs = np.full(self.units, np.nan)
            theirs[pairing.own] = self.baseline._missed()[0][pairing.other]
        items, is_of_rows = measure.items, true.dtype == bool
        return [
            replace(
                measure,
                key="recall",
                error=missed[items] > 0 if is_of_rows else missed[items],
                weight=measure.weight if is_of_rows else true[items].astype(float),
                baseline_error=None if theirs is None else theirs[items],
                outputs=(),
            )
        ]

    def _missed(self) -> tuple[Floats, Counts]:
        """Returns the share of the class that each unit misses, and how much of it the unit has."""
        found, _, true = self._classes.counts_by_unit(self._index)
        return 1 - ratio(found.astype(float), true.astype(float)), true


class _ClassUncertainty(Uncertainty):
    def __init__(self, whole: Result, classes: Classes, index: int) -> None:
        self._whole, self._classes, self._index = whole, classes, index

    @property
    def design(self) -> SamplingDesign:
        return self._whole.uncertainty.design

    @cached_property
    def _counts(self) -> tuple[Counts, Counts, Counts]:
        counts, weight = self._classes.counts_by_unit(self._index), self.design.weight
        return counts if weight is None else (counts[0] * weight, counts[1] * weight, counts[2] * weight)

    def support(self, key: str) -> Support:
        if key != "precision":
            return class_supports(self._whole)[self._classes.names[self._index]]
        noun = plural(self._whole.unit_noun)
        return Support.of(int(np.count_nonzero(self._counts[1])), f"{noun} with that prediction")

    def rates(self) -> dict[str, tuple[float, float]]:
        found, predicted, true = self._counts
        if found.dtype != bool:
            return {}
        return {"precision": (found.sum(), predicted.sum()), "recall": (found.sum(), true.sum())}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        found, predicted, true = self._counts
        hits, both = found.astype(float), predicted.astype(float) + true
        f1 = UnitStatistic(2 * hits, both, if_empty=0.0)
        statistics = {
            "precision": UnitStatistic(found, predicted, if_empty=0.0),
            "recall": UnitStatistic(found, true),
            "f1": f1,
            "dice": f1,
            "class_iou": UnitStatistic(hits, both - hits),
        }
        return {key: statistics[key] for key in self._classes.keys_of_a_class if key in statistics}

    def replicates(self, progress: Progress, *, only: str | None = None) -> dict[str, Floats]:
        count = FEW_REPLICATES if only else int(np.clip(_DRAWS // self.design.units, FEW_REPLICATES, MANY_REPLICATES))
        return self.design.bootstrap(resampler_of(self.unit_statistics()), count, progress)
