"""The part of a result that says which items have a tag, and what their errors cost."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.corrections import Correction, tag_key
from workbench.core.images import Look
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.part import Part, Sibling, kept_property
from workbench.evaluation.selection import ErrorSample, Selection, Similar, Tagged, Untagged
from workbench.metrics.error_sample import share_of_error, turns
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.utils.arrays import Bools, Floats, Ints, first_place, stable_order

ERRORS_SAMPLED = 200
FEWEST_SAMPLED = 10


@dataclass(frozen=True)
class Cost:
    count: int
    errors: int
    gain: float | None  # in the metric of `gain_key`, if those errors were fixed; it is positive for the better


@dataclass(frozen=True)
class SampleShares:
    size: int  # how many errors of the random sample have a tag, up to the first that has none
    shares: Mapping[str, tuple[float, Interval]]  # of all the error, by tag; empty while the sample is too small


class Causes(Part):
    items = Sibling[Items]()

    @property
    @abstractmethod
    def gain_key(self) -> str:
        """The metric in which a tag's cost is told."""

    @property
    def gain_name(self) -> str:
        return METRICS[self.gain_key].name

    @property
    @abstractmethod
    def error_sizes(self) -> Floats:
        """How much of the error each item has, on any scale. It is 0 for one that is right, or is not `listed`."""

    @abstractmethod
    def gain(self, errors: Ints) -> float | None:
        """Returns how much better the metric would be if those items were right, or None if it is undefined."""

    @abstractmethod
    def looks(self, items: Ints) -> list[Look]:
        """Returns where the picture of each of those items is. It is only for a run that has pictures."""

    def listed(self, items: Ints) -> Ints:
        """Returns those of the items that count, so that no error counts twice."""
        return items

    @property
    def judged(self) -> Ints:
        """The listed items that are right or wrong, and not ignored."""
        return np.arange(len(self.items.ids))

    @property
    def labels(self) -> Ints:
        """A number for each item's class. Without classes, all have the same."""
        return np.zeros(len(self.items.ids), dtype=int)

    def having(self, name: str) -> Ints:
        """Returns the items that have the tag, rising."""
        return np.sort(self.items.indices_of(self.result.tags.ids[name]))

    def tags_on(self, item: int) -> Sequence[Correction]:
        """Returns the entries that give the item its tags."""
        return self.result.tags.by_item.get(int(self.items.ids[item]), ())

    def names_on(self, item: int) -> list[str]:
        keys = {tag_key(tag.tag or "") for tag in self.tags_on(item)}
        return [name for name in self.result.tags.names if tag_key(name) in keys]

    @kept_property
    def has_a_tag(self) -> Bools:
        mask = np.zeros(len(self.items.ids), dtype=bool)
        for name in self.result.tags.names:
            mask[self.having(name)] = True
        return mask

    @property
    def untagged_errors(self) -> Ints:
        return np.flatnonzero((self.error_sizes > 0) & ~self.has_a_tag)

    def cost_of(self, items: Ints) -> Cost:
        items = self.listed(items)
        errors = items[self.error_sizes[items] > 0]
        return Cost(len(items), len(errors), self.gain(errors))

    @kept_property
    def costs(self) -> dict[str, Cost]:
        """The cost of each tag, the highest first."""
        costs = {name: self.cost_of(self.having(name)) for name in self.result.tags.names}
        return dict(sorted(costs.items(), key=lambda pair: (-(pair[1].gain or 0), -pair[1].errors)))

    @kept_property
    def _drawn(self) -> tuple[Ints, Floats]:
        """All the errors in the order of the random sample, and the turn of each."""
        errors = np.flatnonzero(self.error_sizes > 0)
        times = turns(self.items.ids[errors], self.error_sizes[errors])
        order = np.argsort(times)
        return errors[order], times[order]

    @property
    def sample(self) -> Ints:
        return self._drawn[0][:ERRORS_SAMPLED]

    @kept_property
    def sample_shares(self) -> SampleShares:
        """Errors after the first one without a tag do not count, since a user who skips about chooses them."""
        errors, times = self._drawn
        size = first_place(self.has_a_tag[errors], False)
        size, next_turn = (len(errors), math.inf) if size is None else (size, float(times[size]))
        if not size or size < min(FEWEST_SAMPLED, len(errors)):
            return SampleShares(size, {})
        sample, sizes, shares = errors[:size], self.error_sizes, {}
        for name in self.result.tags.names:
            own = self.having(name)
            share, (low, high) = share_of_error(sizes[sample], np.isin(sample, own), next_turn)
            # A cause has at least the errors that have been tagged with it, within the sample or not.
            least = float(sizes[own].sum() / sizes.sum())
            shares[name] = max(share, least), (max(low, least), max(high, least))
        return SampleShares(size, shares)

    def items_of(self, selection: Selection | None) -> Ints | None:
        """Returns the items of a selection that is made for finding causes, in their order, and None for any other."""
        match selection:
            case Tagged(name) if name in self.result.tags.names:
                return self._worst_first(self.listed(self.having(name)))
            case Tagged():
                return np.empty(0, dtype=int)
            case Untagged():
                return self._worst_first(self.untagged_errors)
            case ErrorSample():
                return self.sample
            case Similar(ids):
                return self.items.indices_of(np.array(ids, dtype=np.int64))
        return None

    def _worst_first(self, items: Ints) -> Ints:
        return items[stable_order(-self.error_sizes[items])]

    def accepts(self, selection: Selection) -> bool:
        if isinstance(selection, Tagged):
            return selection.name in self.result.tags.names
        return isinstance(selection, Untagged | ErrorSample | Similar)
