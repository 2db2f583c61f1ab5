"""Which predicted image is which of the truth's, under one way of pairing them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from workbench.core.errors import InputError
from workbench.core.options import PairBy
from workbench.readers.detection.box_file import BoxFile, ImageEntry, match_ids
from workbench.readers.detection.image_names import match_names
from workbench.readers.name_patterns import AS_THEY_ARE, core_of
from workbench.readers.path_words import natural_order
from workbench.readers.photos import image_stem
from workbench.utils.arrays import Ints


@dataclass(frozen=True, eq=False)
class ImageJoin:
    truth: list[ImageEntry]  # under the names that joined
    predicted: list[ImageEntry]
    positions: Ints  # each predicted image's index into the truth's, or -1

    @property
    def count(self) -> int:
        return int((self.positions >= 0).sum())


def join_images(truth: BoxFile, predictions: BoxFile, by: PairBy, patterns: tuple[str, str] | None) -> ImageJoin:
    """Returns the join, in which no image may have a partner. Raises `InputError` if a name could mean two images."""
    place = f"{predictions.path.name} and {truth.path.name}"
    if by is PairBy.INNER_NAME:
        return _by_inner_name(truth.images, predictions.images, place)
    if by is PairBy.ID:
        positions = _by_id(truth.images, predictions.images)
    elif by is PairBy.ORDER:
        positions = positions_by_order(names_of(predictions.images), names_of(truth.images))
    else:
        true_pattern, pattern = patterns or AS_THEY_ARE
        names, among = _cores(predictions.images, pattern), _cores(truth.images, true_pattern)
        positions = match_names(names, among, place, drops_hashes=by is PairBy.ORIGINAL_NAME)
    return ImageJoin(truth.images, predictions.images, np.array(positions, dtype=np.int32))


def names_of(images: Sequence[ImageEntry]) -> list[str]:
    return [image.title for image in images]


def positions_by_order(names: Sequence[str], among: Sequence[str]) -> list[int]:
    """Returns each name's position among the others if both are in natural order, or -1 for those that are left."""
    partners = dict(zip(_in_natural_order(names), _in_natural_order(among), strict=False))
    return [partners.get(place, -1) for place in range(len(names))]


def _in_natural_order(names: Sequence[str]) -> list[int]:
    return sorted(range(len(names)), key=lambda place: natural_order(names[place]))


def _cores(images: Sequence[ImageEntry], pattern: str) -> list[str]:
    if pattern == "*":
        return names_of(images)
    return [core_of(image_stem(name), pattern) or name for name in names_of(images)]


def _by_inner_name(truth: list[ImageEntry], predicted: list[ImageEntry], place: str) -> ImageJoin:
    """The names inside may be stale on one side, so the join is the fullest of those with them on either or both."""

    def renamed(images: list[ImageEntry]) -> list[ImageEntry]:
        return [replace(image, name=image.inner_name or image.name) for image in images]

    joins, faults = [], []
    for own_truth, own in list(product((truth, renamed(truth)), (predicted, renamed(predicted))))[1:]:
        try:
            positions = match_names(names_of(own), names_of(own_truth), place)
        except InputError as fault:
            faults.append(fault)
        else:
            joins.append(ImageJoin(own_truth, own, np.array(positions, dtype=np.int32)))
    if not joins:
        raise faults[0]
    return max(joins, key=lambda join: join.count)


def _by_id(truth: Sequence[ImageEntry], predicted: Sequence[ImageEntry]) -> list[int]:
    """A file that gives both ids and names has ids of its own. One with names alone may have ids for names."""
    has_names = any(image.name for image in truth)
    ids = [image_stem(image.title) if image.id is None else image.id for image in predicted]
    positions = match_ids(ids, [image.id for image in truth])
    return [
        -1 if image.id is not None and image.name and has_names else position
        for image, position in zip(predicted, positions, strict=True)
    ]
