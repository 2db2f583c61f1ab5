"""The scores of a detector, and what the threshold makes of them."""

from workbench.core.detection import DetectionRun
from workbench.evaluation.results.class_data import BinaryScores
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.thresholding import Thresholding
from workbench.metrics.costs import Costs
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.metrics.detection.protocol_scores import SIZE_KEYS, ranked_keys
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores
from workbench.tasks.detection.objects import DetectionObjects
from workbench.tasks.detection.slicing import NEEDS_DETECTIONS

_HIGH_CUT = 0.2

_FEWEST_DETECTIONS = 20


class DetectionThresholding(Thresholding):
    run: DetectionRun
    result: Result
    can_differ_by_class = True

    name = "Confidence"
    has_true_negatives = False
    classes = Sibling[Classes]()
    objects = Sibling[DetectionObjects]()

    @kept_property
    def operating(self) -> OperatingCounts:
        scores, by_class = self.objects.iou_scores, self.class_thresholds
        lowest = self.shared_threshold if by_class is None else by_class.min()
        shown = scores.candidates.shown_at(lowest) if self.has_scores else len(scores.candidates.detections)
        return OperatingCounts(scores.candidates, scores.matching, scores.cross_class, shown, by_class)

    @property
    def has_scores(self) -> bool:
        return self.run.predictions.has_scores

    @property
    def saved_above(self) -> float | None:
        scores = self.run.predictions.detections.score
        if not self.has_scores or len(scores) < _FEWEST_DETECTIONS:
            return None
        lowest = float(scores.min())
        return lowest if _HIGH_CUT <= lowest < 1 else None

    def why_no_scores(self, figure: str) -> str:
        if self.objects.lacks_precision:
            return "The filter is on what only objects have, so there is no precision, no curve and no AP."
        return "The predictions have no scores, so there is no curve and no AP. Add each box's confidence."

    @property
    def shared_threshold(self) -> float:
        """By default it is the one that gives the best F1 without a filter."""
        if self.settings.threshold is not None:
            return self.settings.threshold
        if self.parent is not None:
            return self.parent.at(self.settings).shared_threshold
        return self.objects.iou_scores.binary_scores(None).scores.best_f1_threshold

    @property
    def starts_at_best_f1(self) -> bool:
        is_unset = self.settings.threshold is None and not self.settings.class_thresholds
        return is_unset and self.has_scores and len(self.run.predictions.detections) > 0

    @kept_property
    def threshold(self) -> float:
        if (by_class := self.class_thresholds) is None:
            return self.shared_threshold
        return float(by_class.min() if self.classes.focus is None else by_class[self.classes.focus])

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.predictions.has_scores

    def class_scores(self, index: int) -> SortedScores:
        return self.objects.iou_scores.binary_scores(index).scores

    @property
    def binary_scores(self) -> BinaryScores | None:
        return self._binary_scores

    @kept_property
    def _binary_scores(self) -> BinaryScores | None:
        if not self.has_scores or self.objects.lacks_precision:
            return None
        return self.objects.iou_scores.binary_scores(self.classes.focus)

    @property
    def slider_scores(self) -> BinaryScores | None:
        if self.objects.lacks_precision and self.parent is not None:
            return self.parent.at(self.settings).slider_scores
        return self.binary_scores

    @property
    def applies(self) -> bool:
        return not self.settings.class_thresholds or self.classes.focus is not None

    def total_cost(self, costs: Costs, values: Values) -> float | None:
        return None if any(values[outcome] is None for outcome in costs.stated) else float(costs.total(values))

    def with_the_rest(self, ranked: Values, counts: Values) -> Values:
        """Returns all the metrics, given those of the ranking and the counts at the operating point."""
        has_one = self.has_scores and self.class_thresholds is None
        point: Values = {"threshold": self.threshold if has_one else None, "iou": self.settings.iou}
        lacking = () if self.run.dataset.in_pixels else SIZE_KEYS
        if self.objects.lacks_precision:
            lacking += NEEDS_DETECTIONS
        values = dict.fromkeys(ranked_keys(self.objects.candidates)) | ranked | point | counts
        return {key: None if key in lacking else value for key, value in values.items()}
