"""The items of a segmentation, which are its images."""

import numpy as np

from workbench.core.segmentation import SegmentationRun
from workbench.core.source_table import Feature
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.listing import Listing, label_field, number_field
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import (
    Cell,
    Changed,
    OfClass,
    Selection,
    Skipped,
    Where,
    WrongPixels,
    selection_name,
)
from workbench.metrics.registry import METRICS
from workbench.tasks.image_columns import features_at_hand
from workbench.tasks.segmentation.classes import NO_CLASS_NAME, SegmentationClasses
from workbench.tasks.segmentation.columns import SegmentationColumns
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import counted

NOTABLE_CHANGE = 0.01  # in an image's mIoU


class SegmentationItems(Items):
    run: SegmentationRun
    result: Result

    change_words = ("Worse", "Better")
    images = Sibling[ImageItems]()
    columns = Sibling[SegmentationColumns]()
    classes = Sibling[SegmentationClasses]()

    @property
    def size(self) -> tuple[int, int]:
        return self.units, self.run.skipped

    @property
    def extent(self) -> str:
        classes, pixels = (
            counted(len(self.classes.names), "class"),
            counted(int(self.classes.counts.support.sum()), "pixel"),
        )
        return f"{self.in_words} · {classes} · {pixels}"

    @property
    def unanswered(self) -> int:
        return int(np.count_nonzero(self.run.unanswered))

    @property
    def left_out(self) -> int:
        return len(self.run.left_out)

    @property
    def ids(self) -> Ints:
        return self.run.dataset.ids

    def selected_cells(self, selection: Selection | None) -> Bools | None:
        """Returns the cells that a selection of pixels is about, or None for a selection of whole images."""
        cells = self.run.predictions
        if isinstance(selection, Cell):
            truth, predicted = self.classes.confusion.place(selection)
            return np.asarray((cells.truth == truth) & (cells.predicted == predicted))
        if isinstance(selection, OfClass):
            index = self.classes.names.index(selection.name)
            return np.asarray((cells.truth == index) | (cells.predicted == index))
        return None

    def pixels_by_image(self, cells: Bools) -> Ints:
        counts = self.run.predictions
        return np.bincount(counts.image[cells], counts.pixels[cells], self.units).astype(np.int64)

    def wrong_pixels(self, selection: WrongPixels) -> Ints:
        """Returns how many of them each image has."""
        cells, near = self.run.predictions, self.classes.boundaries.wrong_near
        return near if selection.near_edge else self.pixels_by_image(cells.truth != cells.predicted) - near

    def selected_pixels(self, selection: Selection | None) -> Ints | None:
        """Returns how many of each image's pixels are selected, or None for a selection of whole images."""
        if isinstance(selection, WrongPixels):
            return self.wrong_pixels(selection)
        cells = self.selected_cells(selection)
        return None if cells is None else self.pixels_by_image(cells)

    def accepts(self, selection: Selection) -> bool:
        return not self.run.is_labels_alone if isinstance(selection, WrongPixels) else super().accepts(selection)

    def listing(self, selection: Selection | None) -> Listing:
        if isinstance(selection, Skipped):
            return Listing(np.arange(self.left_out), (label_field("Image", lambda places: places, self.run.left_out),))
        fields = [label_field("Image", lambda images: images, self.images.all.names)]
        if (pixels := self.selected_pixels(selection)) is not None:
            fields.append(number_field("Selected pixels", pixels.astype(float), 0))
        fields += [number_field(METRICS[key].name, values, 3) for key, values in self.columns.image_scores.items()]
        return Listing(self.images.worst_first(selection), tuple(fields))

    def name_of(self, selection: Selection) -> str:
        match selection:
            case Where(text):
                return text
            case Changed(for_the_better) if self.baseline:
                return f"{'Better' if for_the_better else 'Worse'} than {self.baseline.run.name}"
            case Cell(truth, predicted):
                return f'"{truth}" predicted as ' + (NO_CLASS_NAME if predicted is None else f'"{predicted}"')
            case OfClass(name):
                return f'Class "{name}"'
        return selection_name(selection)

    def error_measures(self) -> list[ErrorMeasure]:
        counted = self.pixels_by_image(np.ones(len(self.run.predictions.image), dtype=bool))
        images = np.flatnonzero(counted)
        errors, theirs = (
            1 - each[images]
            for each in (self.columns.image_scores["pixel_accuracy"], self._of_baseline("pixel_accuracy"))
        )
        weight = counted[images].astype(float)
        baseline = theirs if self.baseline else None
        return [
            ErrorMeasure(
                "pixel_accuracy", images, errors, "images", self.columns.inputs, weight, baseline_error=baseline
            )
        ]

    def _of_baseline(self, key: str) -> Floats:
        """Returns the baseline's score on each image, or NaN where it has none."""
        theirs = np.full(self.units, np.nan)
        if self.baseline and (pairing := self.pairing(self.baseline)):
            theirs[pairing.own] = self.baseline.columns.image_scores[key][pairing.other]
        return theirs

    @property
    def miou_changes(self) -> Floats:
        return self.columns.image_scores["miou"] - self._of_baseline("miou")

    @property
    def change_counts(self) -> tuple[int, int]:
        changes = self.miou_changes
        return int(np.count_nonzero(-changes >= NOTABLE_CHANGE)), int(np.count_nonzero(changes >= NOTABLE_CHANGE))

    def known_features(self) -> list[Feature]:
        return features_at_hand(self.run.dataset, self.columns)
