"""The dataset and the predictions of a semantic segmentation run. Each image is one sparse matrix, never its pixels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Self

import numpy as np

from workbench.core.datasets import Dataset, ImageDataset
from workbench.core.options import Task
from workbench.core.runs import ImageRun
from workbench.utils.arrays import Bools, Ints, run_starts, stable_order


@dataclass(frozen=True, eq=False)
class PixelCounts:
    """The filled cells of every image's confusion matrix, in order of image. Ignored pixels are in none."""

    image: Ints
    truth: Ints  # indices into the dataset's classes
    predicted: Ints  # the same, or their number where the ignore label or nothing is predicted
    pixels: Ints

    @classmethod
    def summed(cls, image: Ints, truth: Ints, predicted: Ints, pixels: Ints) -> "PixelCounts":
        """Returns the counts in order, with those of the same image and classes added up."""
        order = stable_order(image, truth, predicted)
        keys = [each[order] for each in (image, truth, predicted)]
        starts = np.flatnonzero(reduce(np.logical_or, map(run_starts, keys)))
        sums = np.add.reduceat(pixels[order], starts) if len(starts) else pixels
        return cls(keys[0][starts], keys[1][starts], keys[2][starts], sums)

    def on_image(self, image: int) -> slice:
        return slice(*np.searchsorted(self.image, (image, image + 1)).tolist())


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentationDataset(ImageDataset):
    ids: Ints  # each image's place among those that were read, which no filter changes
    background: int | None  # the class that the foreground's mean leaves out
    colours: Mapping[str, str] = field(default_factory=dict)  # by class, such as "#804080", if the files give any

    def equals(self, other: Dataset) -> bool:
        """Its images name one model's label files, so no two runs share it."""
        return other is self


@dataclass(frozen=True, eq=False, kw_only=True)
class SegmentationRun(ImageRun):
    task = Task.SEGMENTATION
    dataset: SegmentationDataset
    predictions: PixelCounts
    skipped: int = 0  # label images without a partner, which take no part
    left_out: tuple[str, ...] = ()  # the names of those among them that are of the truth
    true_values: tuple[str, ...] = ()  # the numbers or colours that the files have, before any map
    predicted_values: Mapping[str, int] = field(default_factory=dict)  # the same, each with its pixels
    original: "SegmentationRun | None" = None

    @property
    def unanswered(self) -> Bools:
        """Whether each image lacks its prediction, so that all its pixels are missed."""
        return np.array([len(files) == 1 for files in self.dataset.images.label_files])

    def take(self, rows: Ints) -> Self:
        """Returns the run on those images, in that order."""
        dataset, counts, places = self.dataset, self.predictions, rows.tolist()
        images = replace(
            dataset.images,
            names=tuple(dataset.images.names[row] for row in places),
            sizes=dataset.images.sizes[rows],
            label_files=[dataset.images.label_files[row] for row in places],
        )
        new_place = np.full(len(dataset.images), -1)
        new_place[rows] = np.arange(len(rows))
        kept = np.flatnonzero(new_place[counts.image] >= 0)
        kept = kept[stable_order(new_place[counts.image[kept]])]
        counts = PixelCounts(
            new_place[counts.image[kept]], counts.truth[kept], counts.predicted[kept], counts.pixels[kept]
        )
        columns = tuple(each.take(rows) for each in dataset.image_columns)
        dataset = replace(dataset, images=images, image_columns=columns, ids=dataset.ids[rows])
        return replace(self, dataset=dataset, predictions=counts)
