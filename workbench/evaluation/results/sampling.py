"""How a run's data was sampled, which decides the methods that its intervals and tests may use."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from workbench.metrics.bootstrap import Resampler, bootstrap
from workbench.metrics.support import Support, effective_sources
from workbench.metrics.unit_statistics import UnitStatistic
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress

Replicates = dict[str, Floats]  # by metric key, and under "classes" those of each class


@dataclass(frozen=True, eq=False)
class SamplingDesign:
    """The units are rows, queries or images. Arrays have a value for each."""

    units: int
    weight: Floats | None = None
    groups: Ints | None = None  # units with the same number were sampled together

    @property
    def is_independent(self) -> bool:
        """Whether Wilson's and DeLong's formulas hold. Otherwise only the bootstrap does."""
        return self.groups is None

    @property
    def allows_mcnemar(self) -> bool:
        return self.is_independent and self.weight is None

    def bootstrap(self, resample: Resampler, replicates: int, progress: Progress, size: int = 0) -> dict[str, Floats]:
        """Returns the replicates of a resampler over the units. The units of a group are drawn together."""
        if self.groups is None:
            return bootstrap(resample, self.units, replicates, progress, size)
        group = self.group_numbers
        return bootstrap(lambda times: resample(times[group]), int(group.max()) + 1, replicates, progress, self.units)

    @cached_property
    def group_numbers(self) -> Ints:
        """Each unit's group, counted in order of first appearance, so that paired runs number theirs alike."""
        assert self.groups is not None
        _, first, group = np.unique(self.groups, return_index=True, return_inverse=True)
        return np.argsort(np.argsort(first))[group]

    @cached_property
    def effective_groups(self) -> float | None:
        """Kish's number of groups, in which large ones count for more. It is None if the units are independent."""
        return None if self.groups is None else self.effective_groups_among(slice(None))

    def effective_groups_among(self, units: Bools | slice) -> float:
        """Returns Kish's number of the groups that those units come from."""
        weight = None if self.weight is None else self.weight[units] / self.weight.max()
        sizes = np.bincount(self.group_numbers[units], weight).astype(float)
        return float(sizes.sum() ** 2 / (sizes @ sizes)) if sizes.any() else 0.0

    def effective_groups_by_class(self, labels: Ints, classes: int, units: Ints | slice = slice(None)) -> Floats | None:
        """Returns Kish's number of groups for each class, from the `labels` of those units, or None without groups."""
        if self.groups is None:
            return None
        weight = None if self.weight is None else self.weight[units] / self.weight.max()
        return effective_sources(labels, self.group_numbers[units], classes, weight)

    @cached_property
    def relative_weight(self) -> Floats | None:
        """The weights as shares of the largest, so that their squares neither overflow nor vanish."""
        return None if self.weight is None else self.weight / self.weight.max()

    def effective(self, noun: str) -> str:
        """Returns what a support is called. With weights it is no plain count."""
        return noun if self.weight is None else f"effective {noun}"


class Uncertainty(ABC):
    """What the intervals and tests need of one result. All but the bootstrap is optional."""

    @property
    @abstractmethod
    def design(self) -> SamplingDesign: ...

    @abstractmethod
    def support(self, key: str) -> Support:
        """Returns how many observations the metric of that key rests on."""

    @abstractmethod
    def replicates(self, progress: Progress, *, only: str | None = None) -> dict[str, Floats]:
        """Returns each metric's bootstrap replicates by key, and under "classes" those of each class.

        Asking for `only` one key may take fewer replicates, and may leave the other keys out.
        """

    def class_trials(self) -> Floats | None:
        """Returns the effective number of images or groups behind each class, or None if its rows are independent."""
        return None

    def gap_stretches(self, progress: Progress, *, only: str | None = None) -> dict[str, Floats]:
        """Returns how many times further from 1 each metric that runs high on a sample would lie on unlimited data.

        The keys are those of the `replicates`. A metric without such a bias is left out.
        """
        return {}

    def rates(self) -> dict[str, tuple[float, float]]:
        """Returns the successes and trials of each metric that is a proportion; with weights, the effective ones."""
        return {}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        """Returns what each unit adds to each metric that is a ratio of sums."""
        return {}

    def auc_influences(self) -> dict[str, Floats]:
        """Returns each unit's influence on each AUC, as DeLong's method takes it."""
        return {}

    def replicates_beside(self, other: Self, progress: Progress) -> tuple[Replicates, Replicates] | None:
        """Returns the replicates of two paired runs that are too long to resample whole, and otherwise None."""
        return None

    def units_that_differ(self, other: Self) -> Ints:
        """Returns the units that a paired run answers differently. It is needed only beside `auc_influences`."""
        raise NotImplementedError
