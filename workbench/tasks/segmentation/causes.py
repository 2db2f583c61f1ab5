"""What the errors on a segmentation's images cost."""

import numpy as np

from workbench.core.images import Look
from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.causes import Causes
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.segmentation import class_iou, pixel_class_counts
from workbench.tasks.segmentation.items import SegmentationItems
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage_property


class SegmentationCauses(Causes):
    run: SegmentationRun
    result: Result
    items = Sibling[SegmentationItems]()

    @property
    def gain_key(self) -> str:
        return "miou"

    @stage_property
    def error_sizes(self) -> Floats:
        cells = self.run.predictions
        wrong = self.items.pixels_by_image(cells.truth != cells.predicted).astype(float)
        return np.zeros(self.units) if self.run.is_labels_alone else wrong

    def gain(self, errors: Ints) -> float | None:
        cells, classes = self.run.predictions, len(self.run.dataset.classes)
        fixed = np.where(np.isin(cells.image, errors), cells.truth, cells.predicted)
        before, after = (
            mean_of_defined(class_iou(pixel_class_counts(cells.truth, predicted, cells.pixels, classes)))
            for predicted in (cells.predicted, fixed)
        )
        return None if before is None or after is None else after - before

    def looks(self, items: Ints) -> list[Look]:
        return [Look(self.run.dataset.images.photo(image)) for image in items.tolist()]
