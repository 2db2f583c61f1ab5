"""Every box's outcome at the operating point, and the boxes and images behind a selection.

A box is named by one number: a detection by its rank, and an object by its index after all detections.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.detection import DetectionRun
from workbench.core.geometry import Geometry, Outline, Shape, ShapeFields
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import (
    ERRORS,
    BoxSelection,
    Cell,
    Changed,
    OfClass,
    Outcome,
    Selection,
    Where,
    is_within_class,
)
from workbench.metrics.detection.coco import in_size_band
from workbench.metrics.detection.error_types import Diagnosis, undetected
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import StageCache, cached_property

_RECENT_BOXES = 1000


@dataclass(frozen=True)
class BoxOutcome:
    number: int
    image: int
    label: int
    name: str
    xywh: tuple[float, float, float, float]
    outcome: Outcome
    is_truth: bool
    score: float  # NaN for a truth, and where the predictions have none
    iou: float  # with an object of its own class; NaN for a truth
    partner: int | None  # the box that it took, was taken by, or competed for


class BoxOutcomes:
    """Methods that take `numbers` give one value for each."""

    def __init__(
        self,
        run: DetectionRun,
        operating: OperatingCounts,
        diagnosis: Diagnosis,
        confidence: float,
        result: Result,
        baseline: "BoxOutcomes | None" = None,
    ) -> None:
        self._baseline, self._result = baseline, result
        self._focus = result.classes.focus if result.classes else None
        self.cache = StageCache()
        self._recent: dict[int, BoxOutcome] = {}
        self.run, self.operating, self.diagnosis, self._confidence = run, operating, diagnosis, confidence
        self._detections, self._truths = operating.candidates.detections, operating.candidates.truths

    def confidence(self, label: int) -> float:
        own = self.operating.class_thresholds
        return self._confidence if own is None else float(own[label])

    def image(self, numbers: Ints) -> Ints:
        return self._of_either(numbers, self._detections.image, self._truths.image)

    def label(self, numbers: Ints) -> Ints:
        return self._of_either(numbers, self._detections.label, self._truths.label)

    def score(self, numbers: Ints) -> Floats:
        return self._of_detections(numbers, self._detections.score) * (1 if self.run.predictions.has_scores else np.nan)

    def iou(self, numbers: Ints) -> Floats:
        return self._of_detections(numbers, self.operating.matching.iou)

    def area(self, numbers: Ints) -> Floats:
        return self._of_either(numbers, self._detections.area, self._truths.area)

    def xywh(self, numbers: Ints) -> Floats:
        return self._of_either(numbers, self._detections.geometry.bounds, self._truths.geometry.bounds)

    def outcome(self, numbers: Ints) -> Ints:
        return self._of_either(numbers, *self._outcomes)

    def is_error(self, numbers: Ints) -> Bools:
        return _among(ERRORS)[self.outcome(numbers)]

    def describe(self, numbers: Iterable[int]) -> list[BoxOutcome]:
        wanted = np.fromiter(numbers, np.int64)
        parts = (self.image, self.label, self.outcome, self.score, self.iou, self._partner)
        columns = [wanted.tolist(), self.xywh(wanted).tolist(), *(part(wanted).tolist() for part in parts)]
        boxes = [
            BoxOutcome(
                number=number,
                image=image,
                label=label,
                name=self.run.dataset.classes[label],
                xywh=tuple(box),
                outcome=Outcome(outcome),
                is_truth=number >= len(self._detections),
                score=score,
                iou=iou,
                partner=None if partner < 0 else partner,
            )
            for number, box, image, label, outcome, score, iou, partner in zip(*columns, strict=True)
        ]
        # Several panels ask for the current box and its partner in every frame.
        known = self._recent if len(self._recent) < _RECENT_BOXES else {}
        self._recent = known | {box.number: box for box in boxes[:_RECENT_BOXES]}
        return boxes

    def box(self, number: int) -> BoxOutcome:
        return self._recent.get(number) or self.describe([number])[0]

    @property
    def shape(self) -> Shape:
        return self.run.dataset.shape

    def shape_of(self, number: int) -> tuple[Geometry, int]:
        """Returns the geometry that holds the box's shape, and its place there."""
        count = len(self._detections)
        return (self._detections.geometry, number) if number < count else (self._truths.geometry, number - count)

    def outline(self, number: int) -> Outline | None:
        geometry, index = self.shape_of(number)
        return geometry.outline(index)

    def shape_fields(self, number: int) -> ShapeFields:
        geometry, index = self.shape_of(number)
        return geometry.fields(index)

    def on_image(self, image: int, *, with_below_threshold: bool = False) -> Ints:
        """Its detections by falling confidence, then its truths."""
        shown = None if with_below_threshold else self.operating.shown
        numbers = self._numbers(self._detections.image[:shown] == image, self._truths.image == image)
        return numbers if with_below_threshold else self._in_play(numbers)

    def selected(self, selection: Selection | None) -> Ints:
        """Returns detections by falling confidence, then objects, unless the selection has an order of its own."""
        if (in_order := self._result.review.items_of(selection)) is not None:
            return in_order
        numbers = self.matching(selection)
        if self._focus is not None and is_within_class(selection):
            return numbers[np.flatnonzero(self.label(numbers) == self._focus)]
        return numbers

    def matching(self, selection: Selection | None) -> Ints:
        """Returns the selected boxes of all classes."""
        operating, background = self.operating, len(self.run.dataset.classes)
        label = self._detections.label[: operating.shown]
        match selection:
            case Cell():
                truth, predicted = (self._class_index(name) for name in (selection.truth, selection.predicted))
                missed = operating.unpaired & (self._truths.label == truth) & (predicted == background)
                return self._numbers((label == predicted) & (operating.true_class == truth), missed)
            case OfClass(name):
                index = self._class_index(name)
                return self._in_play(self._numbers(label == index, operating.missed & (self._truths.label == index)))
            case Where(text):
                numbers = self.matching(None)
                return numbers[self._result.columns.passing(text)[numbers]]
            case Changed(for_the_better) if self._baseline is not None:
                finds, loses = (
                    (operating, self._baseline.operating) if for_the_better else (self._baseline.operating, operating)
                )
                return np.flatnonzero(loses.missed & ~finds.missed) + len(self._detections)
            case BoxSelection():
                return self._by_rule(selection)
            case _:
                return self._in_play(self._numbers(np.ones(operating.shown, dtype=bool), operating.missed))

    def errors_by_image(self, selection: Selection | None) -> Ints:
        numbers = self.selected(selection)
        return np.bincount(self.image(numbers[self.is_error(numbers)]), minlength=len(self.run.dataset.images))

    def images_worst_first(self, selection: Selection | None) -> Ints:
        """The images that hold the selection, by how many of its errors they hold."""
        if selection not in self._image_orders:
            held = np.bincount(self.image(self.selected(selection)), minlength=len(self.run.dataset.images))
            is_all = selection is None and self._focus is None and not self._is_filtered
            order = np.lexsort((-held, -self.errors_by_image(selection)))
            self._image_orders[selection] = order if is_all else order[held[order] > 0]
        return self._image_orders[selection]

    @cached_property
    def _image_orders(self) -> dict[Selection | None, Ints]:
        return {}

    @cached_property
    def _is_filtered(self) -> bool:
        return bool(
            self.operating.candidates.truths_left_out.any() or self.operating.candidates.detections_left_out.any()
        )

    def _in_play(self, numbers: Ints) -> Ints:
        if self.operating.class_thresholds is None and not self._is_filtered:
            return numbers
        return numbers[self.outcome(numbers) < Outcome.BELOW_THRESHOLD]

    def _class_index(self, name: str | None) -> int:
        """The background, which is None, comes after the last class."""
        classes = self.run.dataset.classes
        return len(classes) if name is None else classes.index(name)

    def _by_rule(self, rule: BoxSelection) -> Ints:
        wanted, (of_detections, of_truths) = _among(rule.outcomes), self._outcomes
        numbers = self._numbers(wanted[of_detections[: self.operating.shown]], wanted[of_truths])
        if rule.label is not None:
            numbers = numbers[self.label(numbers) == self._class_index(rule.label)]
        if rule.size is not None:
            numbers = numbers[in_size_band(self.area(numbers), rule.size)]
        if rule.where is not None:
            numbers = numbers[self._result.columns.passing(rule.where)[numbers]]
        if rule.iou is not None:
            iou = self.iou(numbers)
            numbers = numbers[(iou >= rule.iou[0]) & (iou < rule.iou[1])]
        return numbers

    def _partner(self, numbers: Ints) -> Ints:
        count, above_threshold = len(self._detections), self.operating.above_threshold
        is_detection, partner = numbers < count, np.empty(len(numbers), dtype=np.int64)
        truth, _ = self.diagnosis.partners(numbers[is_detection])
        partner[is_detection] = np.where(truth < 0, -1, truth + count)
        objects = numbers[~is_detection] - count
        finder, claimant = self.operating.matching.finder[objects], self.diagnosis.claimant[objects]
        # An object's partner is what found it; else what claims it; else what would, at a lower confidence.
        seeker = np.where(above_threshold[finder] | (~above_threshold[claimant] & (finder < count)), finder, claimant)
        partner[~is_detection] = np.where(seeker < count, seeker, -1)
        return partner

    def _numbers(self, detections: Bools, truths: Bools) -> Ints:
        return np.concatenate([np.flatnonzero(detections), np.flatnonzero(truths) + len(self._detections)])

    def _of_either(self, numbers: Ints, of_detections: NDArray[Any], of_truths: NDArray[Any]) -> NDArray[Any]:
        is_detection = numbers < len(self._detections)
        values = np.empty((len(numbers), *of_detections.shape[1:]), dtype=np.result_type(of_detections, of_truths))
        values[is_detection] = of_detections[numbers[is_detection]]
        values[~is_detection] = of_truths[numbers[~is_detection] - len(self._detections)]
        return values

    def _of_detections(self, numbers: Ints, values: Floats) -> Floats:
        is_detection, taken = numbers < len(self._detections), np.full(len(numbers), np.nan)
        taken[is_detection] = values[numbers[is_detection]]
        return taken

    @cached_property
    def _outcomes(self) -> tuple[Ints, Ints]:
        operating, shown = self.operating, self.operating.shown
        of_detections = np.full(len(self._detections), Outcome.BELOW_THRESHOLD, dtype=np.int8)
        of_detections[:shown] = Outcome.IGNORED
        fp = np.flatnonzero(operating.fp)
        of_detections[fp], of_detections[np.flatnonzero(operating.tp)] = self.diagnosis.kind[fp], Outcome.TRUE_POSITIVE
        candidates = operating.candidates
        if self._is_filtered:
            on_outsider = np.r_[candidates.truths_left_out, False][operating.matching.partner]
            of_detections[(candidates.detections_left_out | on_outsider) & ~operating.matching.tp] = (
                Outcome.FILTERED_OUT
            )
        if operating.class_thresholds is not None:
            of_detections[~operating.above_threshold[:-1]] = Outcome.BELOW_THRESHOLD
        kinds = {
            Outcome.FILTERED_OUT: candidates.truths_left_out,
            Outcome.CROWD: candidates.ignore,
            Outcome.LABELLED: np.full(len(self._truths), self.run.is_labels_alone),
            Outcome.MISSED: undetected(operating, self.diagnosis),
            Outcome.FALSE_NEGATIVE: operating.missed,
        }
        return of_detections, np.select(list(kinds.values()), list(kinds), Outcome.FOUND)


def _among(outcomes: frozenset[Outcome]) -> Bools:
    return np.array([outcome in outcomes for outcome in sorted(Outcome)])
