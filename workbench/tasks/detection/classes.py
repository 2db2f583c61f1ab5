"""The classes of a detector: its matrix, and the metrics of each."""

from collections.abc import Sequence

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.evaluation.results.class_data import ClassTable, Confusion
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.metrics.detection.error_types import ErrorType, error_counts
from workbench.metrics.registry import Values
from workbench.tasks.detection.class_table import box_class_table
from workbench.tasks.detection.objects import DetectionObjects
from workbench.tasks.detection.slicing import NEEDS_DETECTIONS
from workbench.tasks.detection.stages import IOU_SWEEP, class_or_mean
from workbench.tasks.detection.thresholding import DetectionThresholding
from workbench.utils.arrays import Floats, Ints


class DetectionClasses(Classes):
    run: DetectionRun
    result: Result
    thresholding = Sibling[DetectionThresholding]()
    objects = Sibling[DetectionObjects]()

    @property
    def names(self) -> Sequence[str]:
        return self.run.dataset.classes

    @property
    def key(self) -> str:
        if self.objects.lacks_precision:
            return "recall"
        return "ap" if self.thresholding.has_scores else "f1"

    @property
    def support_noun(self) -> str:
        return "objects"

    @property
    def focus_name(self) -> str:
        focus = self.focus
        return "all classes" if focus is None else f'"{self.run.dataset.classes[focus]}"'

    @property
    def precision(self) -> Floats:
        """Each class's envelope on the recall grid, at the IoU threshold in use."""
        return self.objects.iou_scores.precision

    @property
    def ap_here(self) -> float | None:
        """Of the class in view, at the IoU threshold in use."""
        return class_or_mean(self.objects.iou_scores.class_ap, self.focus)

    @property
    def ap_sweep(self) -> Floats:
        """Of the class in view, at each threshold of IOU_SWEEP."""
        by_iou = map(self.objects.protocol_scores.class_ap_at, IOU_SWEEP.tolist())
        return np.array([class_or_mean(by_class, self.focus) for by_class in by_iou], dtype=float)

    def errors(self, focus: int | None) -> dict[ErrorType, tuple[int, float | None]]:
        """Each type's count at the operating point, and the AP that its fix would gain over all scores."""
        has_ap = self.thresholding.has_scores and not self.objects.lacks_precision
        counts = self._error_counts.sum(axis=1) if focus is None else self._error_counts[:, focus]
        return {
            kind: (int(counts[kind]), class_or_mean(self.objects.iou_scores.gains[kind], focus) if has_ap else None)
            for kind in ErrorType
        }

    @kept_property
    def _error_counts(self) -> Ints:
        return error_counts(self.thresholding.operating, self.objects.iou_scores.diagnosis)

    def _confusion(self) -> Confusion:
        return Confusion.of(
            self.thresholding.operating.matrix, (*self.run.dataset.classes, "background"), has_background=True
        )

    @property
    def operating_point(self) -> Values:
        focus = self.focus
        if focus is None:
            return self.result.metrics
        return self.thresholding.operating.counts.values(focus) | dict.fromkeys(
            ("precision", "f1") if self.objects.lacks_precision else ()
        )

    @kept_property
    def table(self) -> ClassTable:
        scores, ap_columns = self.objects.protocol_scores, None
        if self.thresholding.has_scores:
            ap_columns = {"ap": scores.class_ap(self.settings.iou), "ap50": scores.class_ap_at(0.5)}
        return box_class_table(
            self.names,
            self.thresholding.operating,
            self.objects.iou_scores,
            self._error_counts,
            ap_columns=ap_columns,
            thresholds=self.thresholding.class_thresholds,
            undefined=NEEDS_DETECTIONS if self.objects.lacks_precision else (),
        )
