"""Which of a detector's boxes have a tag, and what their errors cost."""

from collections.abc import Hashable, Sequence

import numpy as np

from workbench.core.corrections import Correction
from workbench.core.detection import DetectionRun
from workbench.core.images import Look
from workbench.evaluation.results.causes import Causes
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Outcome
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.confusion import ClassCounts
from workbench.metrics.detection.average_precision import ap_if_fixed
from workbench.tasks.detection.items import DetectionItems
from workbench.tasks.detection.objects import DetectionObjects
from workbench.tasks.detection.thresholding import DetectionThresholding
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage

# An object that has a detection, right or wrong, counts as that detection.
_NOT_LISTED = (Outcome.FOUND, Outcome.FALSE_NEGATIVE, Outcome.BELOW_THRESHOLD, Outcome.FILTERED_OUT)


class DetectionCauses(Causes):
    run: DetectionRun
    result: Result
    items = Sibling[DetectionItems]()
    objects = Sibling[DetectionObjects]()
    thresholding = Sibling[DetectionThresholding]()

    @property
    def gain_key(self) -> str:
        if self.objects.lacks_precision:
            return "recall"
        return "ap" if self.run.predictions.has_scores else "f1"

    @property
    def gain_name(self) -> str:
        return f"AP at {self.objects.overlap_words}" if self.gain_key == "ap" else super().gain_name

    @kept_property
    def error_sizes(self) -> Floats:
        outcomes = self.items.boxes.outcome(np.arange(len(self.items.ids)))
        return (outcomes <= Outcome.MISSED).astype(float)

    def listed(self, items: Ints) -> Ints:
        return items[np.isin(self.items.boxes.outcome(items), _NOT_LISTED, invert=True)]

    @property
    def owners(self) -> Ints:
        """For each box, the one whose tags it shares: the object that a detection is about, or else itself."""
        if self.parent is not None:
            return self.parent.at(self.settings).owners
        return self._owners_under(self.settings.matching)

    @stage(entries=1)
    def _owners_under(self, matching: Hashable) -> Ints:
        scores, owners = self.objects.iou_scores, np.arange(len(self.items.ids))
        count, claims, claimed = len(scores.matching.tp), scores.diagnosis.claims, scores.diagnosis.claimed
        hits = np.flatnonzero(scores.matching.tp)
        owners[hits] = count + scores.matching.partner[hits]
        # Where a surer detection has found the object, a wrong one on it is only a false positive.
        is_first = claims < scores.matching.finder[claimed]
        owners[claims[is_first]] = count + claimed[is_first]
        return owners

    def having(self, name: str) -> Ints:
        is_named = np.zeros(len(self.items.ids), dtype=bool)
        is_named[super().having(name)] = True
        # The place of a false positive says nothing of a true one.
        return np.flatnonzero(is_named[self.owners] | (is_named & ~self._is_true_positive))

    def tags_on(self, item: int) -> Sequence[Correction]:
        own = () if self._is_true_positive[item] else super().tags_on(item)
        return list(dict.fromkeys((*own, *super().tags_on(int(self.owners[item])))))

    @kept_property
    def _is_true_positive(self) -> Bools:
        matching = self.objects.iou_scores.matching
        return np.concatenate([matching.tp, np.zeros(len(matching.finder), dtype=bool)])

    def gain(self, errors: Ints) -> float | None:
        """False positives are dropped, and missed objects are found ahead of every other detection."""
        scores, operating = self.objects.iou_scores, self.thresholding.operating
        count = len(scores.matching.tp)
        false, objects = errors[errors < count], np.unique(self.owners[errors]) - count
        objects = objects[objects >= 0]
        missed = objects[operating.missed[objects]]
        if self.gain_key == "ap":
            return mean_of_defined(ap_if_fixed(scores.candidates, scores.matching, false, missed) - scores.class_ap)
        counts = operating.counts.pooled()
        fixed = ClassCounts(counts.tp + len(missed), counts.predicted + len(missed) - len(false), counts.support)
        before, after = (own.values(0)[self.gain_key] for own in (counts, fixed))
        return None if before is None or after is None else after - before

    def looks(self, items: Ints) -> list[Look]:
        images, boxes = self.items.boxes.image(items).tolist(), self.items.boxes.xywh(items).tolist()
        return [
            Look(self.run.dataset.images.photo(image), tuple(box)) for image, box in zip(images, boxes, strict=True)
        ]

    @property
    def judged(self) -> Ints:
        items = self.listed(super().judged)
        return items[np.isin(self.items.boxes.outcome(items), (Outcome.IGNORED, Outcome.CROWD), invert=True)]

    @property
    def labels(self) -> Ints:
        return self.items.boxes.label(self.owners)
