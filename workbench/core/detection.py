"""The dataset and the predictions of a detection run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from workbench.core.box_import import Joining, TruthSource
from workbench.core.datasets import Dataset, ImageDataset
from workbench.core.geometry import Box, Geometry, Shape, ShapeFields
from workbench.core.options import Task
from workbench.core.runs import ImageRun
from workbench.core.source_table import Feature
from workbench.utils.arrays import Bools, Floats, Ints, stable_order
from workbench.utils.caching import cached_property


@dataclass(frozen=True, eq=False)
class Instances:
    """Objects or detections. Every array has a value for each."""

    image: Ints  # indices into the dataset's images
    label: Ints  # indices into the dataset's classes
    geometry: Geometry

    def __len__(self) -> int:
        return len(self.image)


@dataclass(frozen=True, eq=False)
class Truths(Instances):
    area: Floats  # as annotated, which need not be the geometry's
    crowd: Bools
    difficult: Bools
    given_ids: Ints | None = None

    @cached_property
    def ids(self) -> Ints:
        """A number for each object that stays with it. Unless others are given, it is its place in the files."""
        return np.arange(len(self)) if self.given_ids is None else self.given_ids

    @cached_property
    def repeats(self) -> Bools:
        """The objects that are exactly an earlier one again."""
        rows = np.column_stack([self.image, self.label, self.crowd, self.geometry.numbers])
        is_repeat = np.ones(len(self), dtype=bool)
        is_repeat[np.unique(rows, axis=0, return_index=True)[1]] = False
        return is_repeat

    def take(self, index: Ints) -> "Truths":
        arrays = (self.area[index], self.crowd[index], self.difficult[index], self.ids[index])
        return Truths(self.image[index], self.label[index], self.geometry.take(index), *arrays)

    def on_image(self, image: int) -> Ints:
        """Returns the places of that image's objects, rising."""
        order, images = self._by_image
        return order[np.searchsorted(images, image) : np.searchsorted(images, image, "right")]

    @cached_property
    def _by_image(self) -> tuple[Ints, Ints]:
        order = stable_order(self.image)
        return order, self.image[order].astype(np.int64)


@dataclass(frozen=True, eq=False)
class Detections(Instances):
    score: Floats
    given_area: Floats | None = None  # what decides the size band, if the geometry's area does not

    @property
    def area(self) -> Floats:
        return self.geometry.area if self.given_area is None else self.given_area

    def take(self, index: Ints) -> "Detections":
        area = None if self.given_area is None else self.given_area[index]
        return Detections(self.image[index], self.label[index], self.geometry.take(index), self.score[index], area)


@dataclass(frozen=True, eq=False)
class FederatedLabels:
    """What an LVIS truth says of the classes that each image was checked for. Pairs are shaped (pairs, 2)."""

    negative: Ints  # an image, and a class that is known to be absent from it
    not_exhaustive: Ints  # an image, and a class of which it may hold further objects
    frequency: Mapping[int, str]  # by class: "r", "c" or "f"

    def unchecked(self, truths: Truths, detections: Detections, classes: int) -> Bools:
        """Returns the detections that the truth cannot show to be false."""

        def keys(image: Ints, label: Ints) -> Ints:
            return image.astype(np.int64) * classes + label

        own = keys(detections.image, detections.label)
        checked = np.concatenate([keys(truths.image, truths.label), keys(*self.negative.T)])
        return ~np.isin(own, checked) | np.isin(own, keys(*self.not_exhaustive.T))

    def merged(self, new_index: Ints) -> "FederatedLabels":
        """Returns the labels of merged classes. One is absent if all its members are, and is as frequent as any."""
        negative, not_exhaustive = (
            np.column_stack([pairs[:, 0], new_index[pairs[:, 1]]]) for pairs in (self.negative, self.not_exhaustive)
        )
        negative, times = np.unique(negative, axis=0, return_counts=True)
        rising = sorted(self.frequency.items(), key=lambda each: "rcf".find(each[1]))
        frequency = {int(new_index[label]): letter for label, letter in rising}
        return FederatedLabels(negative[times == np.bincount(new_index)[negative[:, 1]]], not_exhaustive, frequency)


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionDataset(ImageDataset):
    truths: Truths
    federated: FederatedLabels | None = None
    excluded_images: int = 0  # they keep their places, but have lost their objects and detections
    in_pixels: bool = True  # if not, shapes are fractions of images whose size is given as 1 by 1

    @property
    def shape(self) -> Shape:
        return self.truths.geometry.shape

    def has_same_truth(self, other: "DetectionDataset") -> bool:
        """Returns whether both have the same images, and on them the same objects in the same order."""
        own, theirs = self.truths, other.truths
        if self.images.names != other.images.names or not np.array_equal(own.image, theirs.image):
            return False
        own_classes, their_classes = (np.array(each.classes, dtype=object) for each in (self, other))
        return (
            np.array_equal(own_classes[own.label], their_classes[theirs.label])
            and np.array_equal(own.crowd, theirs.crowd)
            and np.array_equal(own.difficult, theirs.difficult)
            and own.geometry.equals(theirs.geometry)
        )

    def equals(self, other: Dataset) -> bool:
        return (
            isinstance(other, DetectionDataset)
            and (self.classes, self.in_pixels) == (other.classes, other.in_pixels)
            and self.images.folder == other.images.folder
            and np.array_equal(self.images.sizes, other.images.sizes)
            and np.array_equal(self.truths.area, other.truths.area)
            and np.array_equal(self.truths.geometry.bounds, other.truths.geometry.bounds)
            and self.has_same_truth(other)
            and _are_equal(self.image_columns, other.image_columns)
            and _are_equal(self.object_columns, other.object_columns)
        )


def _are_equal(own: tuple[Feature, ...], other: tuple[Feature, ...]) -> bool:
    return len(own) == len(other) and all(
        (mine.name, mine.labels, mine.is_date) == (theirs.name, theirs.labels, theirs.is_date)
        and np.array_equal(mine.values, theirs.values, equal_nan=True)
        for mine, theirs in zip(own, other, strict=True)
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionPredictions:
    detections: Detections  # in the files' order
    given_ids: Ints | None = None  # by default a detection's id is its place
    has_scores: bool = True  # if not, every score is 1
    gives_boxes: bool = True  # if not, the file has only other shapes
    skipped: int = 0  # those on images that the dataset lacks


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionRun(ImageRun):
    task = Task.DETECTION

    dataset: DetectionDataset
    predictions: DetectionPredictions
    joining: Joining
    truth_source: TruthSource
    shapes: tuple[Shape, ...] = (Shape.BOX,)  # those that both sides have, and so could be scored
    original: "DetectionRun | None" = None
    # What corrections call each added object, by its id: its first box and label, and which of equals it is.
    added_names: Mapping[int, tuple[Box, str, int]] = field(default_factory=dict)
    # What corrections have given each added or moved object beyond its box, by its id, whichever shape is scored.
    given_shapes: Mapping[int, ShapeFields] = field(default_factory=dict)

    @property
    def image_ids(self) -> Sequence[int | str | None]:
        return self.joining.image_ids
