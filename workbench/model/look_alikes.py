"""Comparing the pictures of a run's items in the background, with answers that improve as the work goes on."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.evaluation.results.result import Result
from workbench.figures.view import FrozenOrder
from workbench.metrics.look_alikes import directions, groups_of, most_alike_first
from workbench.readers.appearance.embedding import Embedder
from workbench.utils.arrays import Floats, Ints, first_place, scrambled, stable_order
from workbench.utils.progress import Progress

MOST_SEARCHED, MOST_GROUPED = 10_000, 5_000
_SHORTEST_PAUSE_SECONDS = 1.0  # between two answers
_PAUSE_SHARE = 0.3  # of the time so far, since each answer takes longer to make, and moves the tiles


@dataclass(frozen=True, eq=False)
class Compared:
    """The items whose pictures have been turned into vectors so far."""

    ids: Ints
    directions: Floats
    photos: Ints  # a number for each one's image
    labels: Ints

    def nearest_to(self, item_id: int, count: int) -> tuple[int, ...]:
        """Returns the item's id, and then those of its look-alikes. It is empty if the item is not among these."""
        if (place := first_place(self.ids, item_id)) is None:
            return ()
        order = most_alike_first(self.directions, place)
        # Other things in its own photo share its light and its background, and seem alike for that alone.
        order = order[(self.photos[order] != self.photos[place]) | (self.labels[order] == self.labels[place])]
        return tuple(self.ids[order[:count]].tolist())

    def in_groups(self, order: FrozenOrder) -> FrozenOrder:
        """Returns those items in groups, followed by any that have not been compared."""
        groups = groups_of(self.directions, self.photos)
        rest = order.ids[np.isin(order.ids, self.ids, invert=True)]
        numbers = np.repeat([*range(len(groups)), -1], [*map(len, groups), len(rest)])
        return replace(order, ids=np.r_[self.ids[np.concatenate(groups)], rest], groups=numbers)


def search_order(result: Result, item: int) -> Ints:
    """Returns the item, and then the others that are searched: those of its class first, image by image."""
    items = result.causes.judged
    items = items[items != item]
    # Scrambled, so that a part of a large run is a fair sample of it.
    photos = scrambled(result.images.of_items(items) if result.images else items)
    labels = result.causes.labels
    order = np.lexsort((photos, labels[items] != labels[item]))
    return np.concatenate([[item], items[order[: MOST_SEARCHED - 1]]])


def by_image(result: Result, items: Ints) -> Ints:
    return items[stable_order(result.images.of_items(items))] if result.images else items


def comparisons(result: Result, items: Ints, embedder: Embedder, progress: Progress) -> Iterator[Compared]:
    """Yields what has been compared now and then, and at the end. Raises `InputError` if no picture can be read."""
    looks, vectors = result.causes.looks(items), dict[int, Floats]()
    numbers: dict[PhotoSource, int] = {}
    photos = np.array([numbers.setdefault(look.source, len(numbers)) for look in looks])

    ids, labels = result.items.ids[items], result.causes.labels[items]

    def so_far() -> Compared:
        places = sorted(vectors)
        stacked = np.stack([vectors[place] for place in places])
        return Compared(ids[places], directions(stacked), photos[places], labels[places])

    start = time.monotonic()
    due = start
    for batch in embedder.vectors(looks):
        vectors |= batch
        progress(f"Comparing pictures: {len(vectors):,} of {len(looks):,}", len(vectors) / len(looks))
        if vectors and len(vectors) < len(looks) and time.monotonic() >= due:
            yield so_far()
            due = time.monotonic() + max(_SHORTEST_PAUSE_SECONDS, _PAUSE_SHARE * (time.monotonic() - start))
    if not vectors:
        raise InputError("None of these pictures can be read. Locate the images, and try again.")
    yield so_far()
