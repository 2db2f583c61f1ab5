"""Reviewing the labels of a detector."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from workbench.core.corrections import ASK_TAG, Action, Correction
from workbench.core.detection import DetectionRun
from workbench.core.geometry import Box
from workbench.core.merges import Merges
from workbench.core.runs import Run
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Corrected, FoundTags, Numbered, Review, SuspectList, Verdict
from workbench.tasks.detection.causes import DetectionCauses
from workbench.tasks.detection.classes import DetectionClasses
from workbench.tasks.detection.corrections import correct_boxes, merge_boxes
from workbench.tasks.detection.images import DetectionImages
from workbench.tasks.detection.items import DetectionItems
from workbench.tasks.detection.objects import DetectionObjects
from workbench.tasks.detection.suspects import box_suspects, detections_in_classes
from workbench.tasks.detection.tags import tagged_boxes
from workbench.tasks.detection.verdicts import VERDICT_WORDS, box_correction, name_object
from workbench.utils.arrays import Ints


class DetectionReview(Review):
    run: DetectionRun
    result: Result
    classes = Sibling[DetectionClasses]()
    images = Sibling[DetectionImages]()
    objects = Sibling[DetectionObjects]()
    items = Sibling[DetectionItems]()
    causes = Sibling[DetectionCauses]()

    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        return correct_boxes(self.run, corrections)

    def find_tags(self, tags: Numbered, peers: Sequence[Self], corrected: DetectionRun) -> FoundTags:
        return tagged_boxes(corrected, tags)

    def tag(self, item: int, name: str) -> Correction:
        ids, as_read = self.items.ids, self.run.original or self.run
        names: dict[str, Any] = {}
        if (item_id := int(ids[item])) >= 0:
            detections = as_read.predictions.detections
            names["detection"] = tuple(detections.geometry.bounds[item_id].tolist())
            names["label"] = as_read.dataset.classes[detections.label[item_id]]
        if (owner_id := int(ids[self.causes.owners[item]])) < 0:
            names |= name_object(self.run, owner_id)
        image = self.images.all.ids[self.images.of_items(np.array([item]))[0]]
        return Correction(Action.TAG, image=image, tag=name, **names)

    def merged(self, run: DetectionRun, merges: Merges) -> Run:
        return merge_boxes(run, merges)

    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        if verdict is Verdict.ASK:
            return self.tag(item, ASK_TAG)
        box = self.items.boxes.box(item)
        number = box.partner if target is None else target
        partner = None if number is None or number < 0 else self.items.boxes.box(number)
        return box_correction(self.run, self.items.ids, self.items.boxes.shape_fields, box, partner, verdict, label)

    def redrawn(self, item: int, box: Box) -> Correction:
        image = self.images.all.ids[self.items.boxes.box(item).image]
        return Correction(Action.MOVE, image=image, to=box, **name_object(self.run, int(self.items.ids[item])))

    def label_choices(self, item: int) -> Mapping[str, Any]:
        return {name: name for name in (self.run.original or self.run).dataset.classes}

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        theirs = [detections_in_classes(other.run, self.classes.names) for other in others]
        return box_suspects(self.objects.candidates, theirs, in_pixels=self.run.dataset.in_pixels)

    @property
    def labelled_items(self) -> Ints:
        candidates = self.objects.candidates
        is_original = candidates.truths.ids < len((self.run.original or self.run).dataset.truths)
        return np.flatnonzero(is_original & ~candidates.ignore) + len(candidates.detections)

    @property
    def verdict_words(self) -> Mapping[Verdict, str]:
        return VERDICT_WORDS | {Verdict.PREDICTED_BOX: f"Use predicted {self.items.noun}"}
