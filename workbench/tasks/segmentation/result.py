"""A segmentation run, whose every number is a sum over its images' sparse matrices."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.segmentation import PixelCounts, SegmentationRun
from workbench.evaluation.results.pairing import Pairing, unpaired
from workbench.evaluation.results.part import PartOf
from workbench.evaluation.results.result import Result, undefined
from workbench.metrics.registry import Values
from workbench.metrics.segmentation import segmentation_metrics
from workbench.tasks.segmentation.causes import SegmentationCauses
from workbench.tasks.segmentation.classes import SegmentationClasses
from workbench.tasks.segmentation.columns import SegmentationColumns
from workbench.tasks.segmentation.edges import boundaries_of
from workbench.tasks.segmentation.images import SegmentationImages
from workbench.tasks.segmentation.items import SegmentationItems
from workbench.tasks.segmentation.review import SegmentationReview
from workbench.tasks.segmentation.uncertainty import SegmentationUncertainty
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress
from workbench.utils.text import listed


class SegmentationResult(Result):
    """Its items and its units are the images."""

    task = Task.SEGMENTATION.value
    unit_noun = "image"
    run: SegmentationRun
    items = PartOf(SegmentationItems)
    columns = PartOf(SegmentationColumns)
    classes = PartOf(SegmentationClasses)
    images = PartOf(SegmentationImages)
    review = PartOf(SegmentationReview)
    causes = PartOf(SegmentationCauses)

    def _metrics(self) -> Values:
        return segmentation_metrics(
            self.classes.counts, self.run.dataset.background, self.classes.boundaries.class_iou()
        )

    def prepare(self, progress: Progress) -> None:
        if not self.run.is_labels_alone:
            boundaries_of(self.run, progress)

    @property
    def headline(self) -> tuple[str, ...]:
        foreground = () if self.run.dataset.background is None else ("miou_foreground",)
        return ("miou", *foreground, "dice_macro", "pixel_accuracy", "recall_macro")

    def _own_notes(self) -> Iterator[Note]:
        if self.metrics["pixel_accuracy"] is None:
            yield undefined(list(self.metrics), "every pixel of these images has the ignore label")
        elif self.metrics["miou_foreground"] is None:
            has_background = self.run.dataset.background is not None
            reason = "there is only the background" if has_background else 'no class is called "background"'
            yield undefined(["miou_foreground"], reason)
        if len(absent := np.flatnonzero(self.classes.counts.support + self.classes.counts.predicted == 0)):
            names = listed((self.classes.names[index] for index in absent.tolist()), 3)
            yield Note("undefined-metric", f"Neither side has {names}. The means leave such a class out.")

    def subset(self, mask: Bools) -> Self | None:
        return self.on_units(np.flatnonzero(mask)) if mask.any() else None

    def on_units(self, units: Ints) -> Self:
        if np.array_equal(units, np.arange(self.units)):
            return self
        return type(self)(self.run.take(units), self.settings, parent=self)

    @property
    def units(self) -> int:
        return len(self.images.all)

    @cached_property
    def uncertainty(self) -> SegmentationUncertainty:
        return SegmentationUncertainty(self.run, self.classes.support)

    def _pair_with(self, other: SegmentationRun) -> Pairing:
        _, own, theirs = np.intersect1d(self.images.all.ids, other.dataset.images.ids, return_indices=True)
        if not len(own):
            return unpaired("they share no image")
        order = np.argsort(own)
        if _true_pixels(self.run.take(own)) != _true_pixels(other.take(theirs)):
            return unpaired("they are not scored against the same truth")
        return Pairing(own[order], theirs[order], "by image")


def _true_pixels(run: SegmentationRun) -> set[tuple[int, str, int]]:
    cells = run.predictions
    sums = PixelCounts.summed(cells.image, cells.truth, cells.truth, cells.pixels)
    names = map(run.dataset.classes.__getitem__, sums.truth.tolist())
    return set(zip(sums.image.tolist(), names, sums.pixels.tolist(), strict=True))
