"""A detection run at one operating point."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.core.inventory import InputItem, Unused
from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.evaluation.filtering.syntax import Filter, Test
from workbench.evaluation.results.pairing import Pairing, unpaired
from workbench.evaluation.results.part import PartOf
from workbench.metrics.detection.protocols import PROTOCOLS
from workbench.metrics.registry import Values
from workbench.tasks.detection.causes import DetectionCauses
from workbench.tasks.detection.classes import DetectionClasses
from workbench.tasks.detection.columns import DetectionColumns
from workbench.tasks.detection.images import DetectionImages
from workbench.tasks.detection.items import DetectionItems
from workbench.tasks.detection.notes import detection_notes, merge_notes
from workbench.tasks.detection.objects import DetectionObjects, NarrowableResult
from workbench.tasks.detection.review import DetectionReview
from workbench.tasks.detection.slicing import NEEDS_DETECTIONS, BoxFilter, box_filter
from workbench.tasks.detection.thresholding import DetectionThresholding
from workbench.tasks.detection.uncertainty import DetectionUncertainty
from workbench.utils.arrays import Bools
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress


class DetectionResult(NarrowableResult):
    """Its items are the detections by rank, and then the objects. Its units are the images."""

    task = Task.DETECTION.value
    unit_noun = "image"

    run: DetectionRun
    items = PartOf(DetectionItems)
    columns = PartOf(DetectionColumns)
    classes = PartOf(DetectionClasses)
    thresholding = PartOf(DetectionThresholding)
    images = PartOf(DetectionImages)
    objects = PartOf(DetectionObjects)
    review = PartOf(DetectionReview)
    causes = PartOf(DetectionCauses)

    def subset(self, mask: Bools) -> Self | None:
        return self._narrowed(BoxFilter(mask))

    def under(self, condition: Filter, test: Test | None = None) -> Self | None:
        return self._narrowed(
            box_filter(
                condition, test or self.columns.passes, self.columns.scope_of, len(self.run.predictions.detections)
            )
        )

    def prepare(self, progress: Progress) -> None:
        self.objects.scores_under(self.objects.protocol, progress=progress)
        progress("Matching boxes", 0.9)
        _ = self.thresholding.shared_threshold

    @property
    def inventory(self) -> Sequence[InputItem]:
        if not PROTOCOLS[self.settings.protocol].is_federated:
            return self.run.inventory
        return [
            replace(item, role="LVIS protocol", warning="", remedies=())
            if item.warning is Unused.LVIS_FIELDS or item.name == "categories.frequency"
            else item
            for item in self.run.inventory
        ]

    def _metrics(self) -> Values:
        ranked = self.objects.protocol_scores.values(self.settings.iou) if self.thresholding.has_scores else {}
        return self.thresholding.with_the_rest(ranked, self.thresholding.operating.counts.pooled().values(0))

    @property
    def units(self) -> int:
        return len(self.images.all)

    @cached_property
    def uncertainty(self) -> DetectionUncertainty:
        return DetectionUncertainty(
            self.run, self.objects.protocol_scores, self.thresholding.operating, self.classes.key
        )

    def _pair_with(self, other: DetectionRun) -> Pairing:
        if other.dataset is not self.run.dataset and not self.run.dataset.has_same_truth(other.dataset):
            return unpaired("they are not scored on the same images and objects")
        return Pairing(np.arange(self.units), np.arange(self.units), "by image")

    @property
    def headline(self) -> tuple[str, ...]:
        first = ("ap", "ap50", "ap75") if self.run.predictions.has_scores else ("tp", "fp", "fn")
        return (*first, "precision", "recall", "f1")

    def _own_notes(self) -> Iterator[Note]:
        yield from self.box_filter.notes() if self.box_filter else ()
        yield from self.thresholding.starting_notes()
        yield from merge_notes(self.run, self.items.boxes, self.items.ids)
        yield from detection_notes(
            self.run,
            self.objects.iou_scores,
            self.metrics,
            NEEDS_DETECTIONS if self.objects.lacks_precision else (),
        )

    def more_json(self) -> dict[str, Any]:
        errors = {
            kind.key: {"count": count, "delta_ap": gain} for kind, (count, gain) in self.classes.errors(None).items()
        }
        return {"errors": errors, "protocol": self.objects.protocol.name, "shape": str(self.objects.shape)}
