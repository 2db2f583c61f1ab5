"""The bootstrap over images. Pixels are never treated as independent."""

from typing import Any

import numpy as np

from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.sampling import SamplingDesign, Uncertainty
from workbench.metrics.bootstrap import FEW_REPLICATES, MANY_REPLICATES
from workbench.metrics.segmentation import class_iou, pixel_class_counts, segmentation_metrics
from workbench.metrics.support import Support, effective_sources, macro_support
from workbench.tasks.segmentation.edges import boundaries_of
from workbench.utils.arrays import Counts, Floats
from workbench.utils.progress import Progress

_MANY_CELLS = 100_000


class SegmentationUncertainty(Uncertainty):
    def __init__(self, run: SegmentationRun, images_by_class: Counts) -> None:
        self._run, self._images_by_class = run, images_by_class

    @property
    def design(self) -> SamplingDesign:
        return SamplingDesign(len(self._run.dataset.images))

    def support(self, key: str) -> Support:
        images = self.design.units
        if key == "pixel_accuracy":
            return Support(images, "images")
        by_class, background = self._images_by_class, self._run.dataset.background
        if key == "miou_foreground" and background is not None:
            by_class = np.delete(by_class, background)
        return Support(min(macro_support(by_class, "images").count, images), "images")

    def class_trials(self) -> Floats:
        cells = self._run.predictions
        return effective_sources(cells.truth, cells.image, len(self._run.dataset.classes), cells.pixels)

    def replicates(self, progress: Progress, *, only: str | None = None) -> dict[str, Floats]:
        cells, dataset = self._run.predictions, self._run.dataset
        boundaries = boundaries_of(self._run, progress)

        def resample(times: Floats) -> dict[str, Any]:
            pixels = cells.pixels * times[cells.image]
            counts = pixel_class_counts(cells.truth, cells.predicted, pixels, len(dataset.classes))
            metrics = segmentation_metrics(counts, dataset.background, boundaries.class_iou(times))
            return metrics | {"classes": class_iou(counts)}

        count = FEW_REPLICATES if only or len(cells.image) > _MANY_CELLS else MANY_REPLICATES
        return self.design.bootstrap(resample, count, progress, len(cells.image))
