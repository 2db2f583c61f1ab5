"""The classes of a segmentation: its matrix, and the metrics of each."""

from collections.abc import Sequence

import numpy as np

from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.class_data import ClassTable, Confusion
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import kept_property
from workbench.evaluation.results.result import Result
from workbench.metrics.boundaries import Boundaries
from workbench.metrics.confusion import ClassCounts, confusion_matrix
from workbench.metrics.registry import Values
from workbench.metrics.segmentation import class_iou, pixel_class_counts
from workbench.tasks.segmentation.edges import boundaries_of
from workbench.utils.arrays import Bools, Counts, run_starts
from workbench.utils.caching import stage_property
from workbench.utils.progress import job_progress

NO_CLASS_NAME = "no class"


class SegmentationClasses(Classes):
    run: SegmentationRun
    result: Result

    @stage_property
    def counts(self) -> ClassCounts:
        cells = self.run.predictions
        counts = pixel_class_counts(cells.truth, cells.predicted, cells.pixels, len(self.names))
        return ClassCounts(*(each.astype(np.int64) for each in (counts.tp, counts.predicted, counts.support)))

    @stage_property
    def boundaries(self) -> Boundaries:
        return boundaries_of(self.run, job_progress.get())

    @property
    def names(self) -> Sequence[str]:
        return self.run.dataset.classes

    def _confusion(self) -> Confusion:
        return self._matrix

    @stage_property
    def _matrix(self) -> Confusion:
        cells = self.run.predictions
        has_no_class = bool((cells.predicted == len(self.names)).any())
        names = (*self.names, NO_CLASS_NAME) if has_no_class else self.names
        counts = confusion_matrix(cells.truth, cells.predicted, len(names), cells.pixels.astype(float))
        return Confusion.of(counts.astype(np.int64), names, has_background=has_no_class)

    @kept_property
    def table(self) -> ClassTable:
        counts = self.counts
        rates = {"class_iou": class_iou(counts), "boundary_iou": self.boundaries.class_iou(), "dice": counts.f1}
        rates["recall"] = counts.recall
        rates["precision"] = np.where(counts.predicted + counts.support > 0, counts.precision, np.nan)
        return ClassTable(self.names, {**rates, "images": self.support, "support": counts.support})

    @property
    def support(self) -> Counts:
        """Pixels of one image are far from independent, so a class rests on the images that hold it."""
        cells = self.run.predictions
        return np.bincount(cells.truth[run_starts(cells.image) | run_starts(cells.truth)], minlength=len(self.names))

    @property
    def key(self) -> str:
        return "class_iou"

    @property
    def support_noun(self) -> str:
        return "images"

    @property
    def operating_point(self) -> Values:
        return self.counts.pooled().values(0) if self.focus is None else self.counts.values(self.focus)

    def counts_by_unit(self, index: int) -> tuple[Counts, Counts, Counts]:
        cells = self.run.predictions

        def pixels(wanted: Bools) -> Counts:
            return np.bincount(cells.image[wanted], cells.pixels[wanted], self.units)

        predicted, true = cells.predicted == index, cells.truth == index
        return pixels(predicted & true), pixels(predicted), pixels(true)
