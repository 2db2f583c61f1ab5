"""The items of a detector: its detections by rank, and then the objects."""

from typing import Any

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.core.source_table import Feature
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import BoxSelection, Changed, Selection, Where
from workbench.metrics.detection.coco import SIZE_BANDS
from workbench.tasks.detection.classes import DetectionClasses
from workbench.tasks.detection.columns import DetectionColumns
from workbench.tasks.detection.extent import extent_in_words, images_with_boxes
from workbench.tasks.detection.listings import box_listing, corners_and_sizes, name_of_boxes
from workbench.tasks.detection.objects import DetectionObjects
from workbench.tasks.detection.outcomes import BoxOutcomes
from workbench.tasks.detection.slicing import box_errors
from workbench.tasks.detection.thresholding import DetectionThresholding
from workbench.tasks.image_columns import features_at_hand
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import stage_property
from workbench.utils.text import counted


class DetectionItems(Items):
    run: DetectionRun
    result: Result

    change_words = ("Lost", "Gained")
    objects = Sibling[DetectionObjects]()
    columns = Sibling[DetectionColumns]()
    thresholding = Sibling[DetectionThresholding]()
    classes = Sibling[DetectionClasses]()

    @kept_property
    def boxes(self) -> BoxOutcomes:
        baseline = self.baseline.boxes if self.baseline and self.pairing(self.baseline) else None
        # A sibling selects, so that this result and its boxes do not keep each other alive.
        sibling = self.result.as_run(self.run, self.settings)
        sibling.others = self.result.others
        diagnosis = self.objects.iou_scores.diagnosis
        return BoxOutcomes(
            self.run, self.thresholding.operating, diagnosis, self.thresholding.threshold, sibling, baseline
        )

    def error_measures(self) -> list[ErrorMeasure]:
        baseline = self.baseline.thresholding.operating if self.baseline and self.pairing(self.baseline) else None
        return box_errors(self.thresholding.operating, baseline, self.columns.scopes)[
            : 1 if self.objects.lacks_precision else 2
        ]

    def selected_mask(self, selection: Selection) -> tuple[Bools, Bools]:
        """Objects are held against the other objects, and detections against the other detections that count."""
        mask, operating = np.zeros(len(self.ids), dtype=bool), self.thresholding.operating
        mask[self.boxes.selected(selection)] = True
        count, among = len(self.run.predictions.detections), np.zeros_like(mask)
        if mask[count:].sum() > mask[:count].sum():
            among[count:] = ~operating.candidates.ignore
        else:
            among[: operating.shown] = operating.tp | operating.fp
        return mask & among, among

    @property
    def ids(self) -> Ints:
        """A detection's is its own id. An object's is negative, and the same in every run on that dataset."""
        return self._ids

    @stage_property
    def _ids(self) -> Ints:
        places, given = self.objects.candidates.detection_ids, self.run.predictions.given_ids
        return np.concatenate([places if given is None else given[places], -1 - self.run.dataset.truths.ids])

    def accepts(self, selection: Selection) -> bool:
        if isinstance(selection, BoxSelection):
            has_columns = selection.where is None or super().accepts(Where(selection.where))
            return (
                has_columns and selection.label in (None, *self.classes.names) and selection.size in (None, *SIZE_BANDS)
            )
        return super().accepts(selection)

    def are_errors(self, items: Ints) -> Bools | None:
        return None if self.run.is_labels_alone else self.boxes.is_error(items)

    def extent_of(self, mask: Bools) -> int:
        return int(np.count_nonzero(mask[len(self.run.predictions.detections) :] & ~self.objects.candidates.ignore))

    @property
    def change_counts(self) -> tuple[int, int]:
        return len(self.boxes.matching(Changed(False))), len(self.boxes.matching(Changed(True)))

    @property
    def size(self) -> tuple[int, int]:
        return int(np.count_nonzero(~self.objects.candidates.detections_left_out)), self.run.predictions.skipped

    @property
    def extent(self) -> str:
        detections = None if self.objects.lacks_precision else self.size[0]
        return extent_in_words(self.objects.candidates, self._images_in_words, detections, self.objects.shape)

    @stage_property
    def _images_in_words(self) -> str:
        everything = counted(self.units - self.run.dataset.excluded_images, "image")
        if self.parent is None:
            return everything
        return f"{images_with_boxes(self.objects.candidates, self.units):,} of {everything}"

    def listing(self, selection: Selection | None) -> Listing:
        return box_listing(self.boxes, self.boxes.selected(selection), with_image=True)

    def name_of(self, selection: Selection) -> str:
        return name_of_boxes(selection, self.baseline.run.name if self.baseline else "none", self.objects.shape)

    @property
    def noun(self) -> str:
        return self.run.dataset.shape.noun.removeprefix("rotated ")

    def known_features(self) -> list[Feature]:
        return features_at_hand(self.run.dataset, self.columns)

    def more_columns(self, items: Ints) -> dict[str, Any]:
        return corners_and_sizes(self.boxes, items)
