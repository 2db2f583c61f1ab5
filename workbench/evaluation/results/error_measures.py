"""The errors of single items, as the search for weak slices takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from workbench.core.datasets import take_rows
from workbench.metrics.registry import METRICS, Better
from workbench.utils.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class ErrorMeasure:
    """A metric that is a mean over some of a result's items. Every array has a value for each of those."""

    key: str
    items: Ints
    error: Floats | Bools  # 0 is none; the metric is the mean error, or 1 minus that if higher is better
    noun: str  # what the items are
    columns: Sequence[str]  # that can be searched
    weight: Floats | None = None
    clusters: Ints | None = None  # items with the same number are not independent
    outputs: tuple[Floats, ...] = ()  # the truth and the model's outputs; a column that repeats one leaks the outcome
    baseline_error: Floats | Bools | None = None  # the baseline's, on the same items; NaN where it has none

    def metric_of(self, mean_error: float) -> float:
        return 1 - mean_error if METRICS[self.key].better is Better.HIGHER else mean_error

    def at(self, places: Ints) -> Self:
        """Returns the measure of those of its items."""
        return replace(take_rows(self, places), outputs=tuple(output[places] for output in self.outputs))
