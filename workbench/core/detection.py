"""The dataset and the predictions of a detection run."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from workbench.core.box_import import Joining, TruthSource
from workbench.core.datasets import Dataset
from workbench.core.geometry import Box, Geometry
from workbench.core.images import Images
from workbench.core.options import Task
from workbench.core.runs import Run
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

    @property
    def area(self) -> Floats:
        return self.geometry.area

    def take(self, index: Ints) -> "Detections":
        return Detections(self.image[index], self.label[index], self.geometry.take(index), self.score[index])


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionDataset(Dataset):
    images: Images
    classes: tuple[str, ...]
    truths: Truths
    image_columns: tuple[Feature, ...] = ()  # metadata and other fields, with a value for each image
    object_columns: tuple[Feature, ...] = ()  # attributes, with a value for each object by its id in the files
    excluded_images: int = 0  # they keep their places, but have lost their objects and detections
    in_pixels: bool = True  # if not, shapes are fractions of images whose size is given as 1 by 1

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
            and np.allclose(own.geometry.bounds, theirs.geometry.bounds)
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
    skipped: int = 0  # those on images that the dataset lacks


@dataclass(frozen=True, eq=False, kw_only=True)
class DetectionRun(Run):
    task = Task.DETECTION

    dataset: DetectionDataset
    predictions: DetectionPredictions
    joining: Joining
    truth_source: TruthSource
    original: "DetectionRun | None" = None
    # What corrections call each added object, by its id: its first box and label, and which of equals it is.
    added_names: Mapping[int, tuple[Box, str, int]] = field(default_factory=dict)
