"""A segmentation run, whose every number is a sum over its images' sparse matrices."""

from collections.abc import Iterator, Sequence
from types import MappingProxyType
from typing import Any, Self

import numpy as np

from workbench.core.corrections import Action, Correction
from workbench.core.images import Images
from workbench.core.merges import Merges
from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.runs import Run
from workbench.core.segmentation import PixelCounts, SegmentationRun
from workbench.core.source_table import Feature
from workbench.evaluation.results.capabilities import HasClasses, HasImages
from workbench.evaluation.results.class_data import ClassTable, Confusion
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Listing, label_field, number_field
from workbench.evaluation.results.pairing import Pairing, unpaired
from workbench.evaluation.results.result import undefined
from workbench.evaluation.results.review import Corrected, Numbered, SuspectList, Verdict
from workbench.evaluation.selection import FIXED_NAMES, Cell, Changed, OfClass, Selection, Skipped, Unanswered, Where
from workbench.metrics.confusion import ClassCounts, confusion_matrix
from workbench.metrics.registry import METRICS, Values
from workbench.metrics.segmentation import class_iou, image_scores, pixel_class_counts, segmentation_metrics
from workbench.tasks.image_columns import PIXEL_COLUMNS, image_feature
from workbench.tasks.segmentation.corrections import correct_images, merge_pixels
from workbench.tasks.segmentation.uncertainty import SegmentationUncertainty
from workbench.utils.arrays import Bools, Counts, Floats, Ints, run_starts, stable_order
from workbench.utils.caching import cached_property, stage, stage_property
from workbench.utils.text import counted, listed

_NOTABLE_CHANGE = 0.01  # in an image's mIoU
_NO_CLASS = "no class"


class SegmentationResult(HasClasses, HasImages):
    """Its items and its units are the images."""

    task = Task.SEGMENTATION.value
    item_noun, unit_noun = "image", "image"
    change_words = ("Worse", "Better")
    verdict_words = MappingProxyType({Verdict.CONFIRM: "Labels are right", Verdict.EXCLUDE: "Exclude the image"})
    run: SegmentationRun

    # The numbers

    @stage_property
    def counts(self) -> ClassCounts:
        cells = self.run.predictions
        counts = pixel_class_counts(cells.truth, cells.predicted, cells.pixels, len(self.classes))
        return ClassCounts(*(each.astype(np.int64) for each in (counts.tp, counts.predicted, counts.support)))

    @stage_property
    def image_scores(self) -> dict[str, Floats]:
        return image_scores(self.run.predictions, self.units, len(self.classes))

    def _metrics(self) -> Values:
        return segmentation_metrics(self.counts, self.run.dataset.background)

    @property
    def headline(self) -> tuple[str, ...]:
        foreground = () if self.run.dataset.background is None else ("miou_foreground",)
        return ("miou", *foreground, "dice_macro", "pixel_accuracy", "recall_macro")

    def _own_notes(self) -> Iterator[Note]:
        if self.metrics["pixel_accuracy"] is None:
            yield undefined(list(self.metrics), "every pixel of these images has the ignore label")
        elif self.metrics["miou_foreground"] is None:
            has_background = self.run.dataset.background is not None
            reason = "there is only the background" if has_background else 'no class is called "background"'
            yield undefined(["miou_foreground"], reason)
        if len(absent := np.flatnonzero(self.counts.support + self.counts.predicted == 0)):
            names = listed((self.classes[index] for index in absent.tolist()), 3)
            yield Note("undefined-metric", f"Neither side has {names}. The means leave such a class out.")

    @property
    def size(self) -> tuple[int, int]:
        return self.units, self.run.skipped

    @property
    def extent(self) -> str:
        classes, pixels = counted(len(self.classes), "class"), counted(int(self.counts.support.sum()), "pixel")
        return f"{self.units_in_words} · {classes} · {pixels}"

    @property
    def unanswered(self) -> int:
        return int(np.count_nonzero(self.run.unanswered))

    @property
    def left_out(self) -> int:
        return len(self.run.left_out)

    # The classes

    @property
    def classes(self) -> Sequence[str]:
        return self.run.dataset.classes

    def _confusion(self) -> Confusion:
        return self._matrix

    @stage_property
    def _matrix(self) -> Confusion:
        cells = self.run.predictions
        has_no_class = bool((cells.predicted == len(self.classes)).any())
        names = (*self.classes, _NO_CLASS) if has_no_class else self.classes
        counts = confusion_matrix(cells.truth, cells.predicted, len(names), cells.pixels.astype(float))
        return Confusion.of(counts.astype(np.int64), names, has_background=has_no_class)

    @cached_property
    def class_table(self) -> ClassTable:
        counts = self.counts
        rates = {"class_iou": class_iou(counts), "dice": counts.f1, "recall": counts.recall}
        rates["precision"] = np.where(counts.predicted + counts.support > 0, counts.precision, np.nan)
        return ClassTable(self.classes, {**rates, "images": self.class_support, "support": counts.support})

    @property
    def class_support(self) -> Counts:
        """Pixels of one image are far from independent, so a class rests on the images that hold it."""
        cells = self.run.predictions
        return np.bincount(cells.truth[run_starts(cells.image) | run_starts(cells.truth)], minlength=len(self.classes))

    @property
    def class_key(self) -> str:
        return "class_iou"

    @property
    def class_support_noun(self) -> str:
        return "images"

    @property
    def operating_point(self) -> Values:
        return self.counts.pooled().values(0) if self.focus is None else self.counts.values(self.focus)

    # The images

    @property
    def images(self) -> Images:
        return self.run.dataset.images

    @property
    def needs_image_sizes(self) -> bool:
        return False

    @property
    def item_ids(self) -> Ints:
        return self.run.dataset.ids

    def image_of(self, items: Ints) -> Ints:
        return items

    def item_of(self, image: int) -> int:
        return image

    def selected_cells(self, selection: Selection | None) -> Bools | None:
        """Returns the cells that a selection of pixels is about, or None for a selection of whole images."""
        cells = self.run.predictions
        if isinstance(selection, Cell):
            truth, predicted = self.confusion.place(selection)
            return np.asarray((cells.truth == truth) & (cells.predicted == predicted))
        if isinstance(selection, OfClass):
            index = self.classes.index(selection.name)
            return np.asarray((cells.truth == index) | (cells.predicted == index))
        return None

    def pixels_by_image(self, cells: Bools) -> Ints:
        counts = self.run.predictions
        return np.bincount(counts.image[cells], counts.pixels[cells], self.units).astype(np.int64)

    def images_worst_first(self, selection: Selection | None) -> Ints:
        """A cell's images go by its pixels, a class's by its wrong ones, and any others by their own mIoU."""
        if (in_order := self.review_items(selection)) is not None:
            return in_order
        counts, order = self.run.predictions, stable_order(self.image_scores["miou"])
        if (cells := self.selected_cells(selection)) is not None:
            ranked = cells if isinstance(selection, Cell) else cells & (counts.truth != counts.predicted)
            order = stable_order(-self.pixels_by_image(ranked).astype(float))
            return order[self.pixels_by_image(cells)[order] > 0]
        if isinstance(selection, Changed):
            gain = self.miou_changes * (1 if selection.for_the_better else -1)
            return stable_order(-gain)[: np.count_nonzero(gain >= _NOTABLE_CHANGE)]
        if isinstance(selection, Unanswered):
            return order[self.run.unanswered[order]]
        return order[self.passing(selection.text)[order]] if isinstance(selection, Where) else order

    def listing(self, selection: Selection | None) -> Listing:
        if isinstance(selection, Skipped):
            return Listing(np.arange(self.left_out), (label_field("Image", lambda places: places, self.run.left_out),))
        fields = [label_field("Image", lambda images: images, self.images.names)]
        if (cells := self.selected_cells(selection)) is not None:
            fields.append(number_field("Selected pixels", self.pixels_by_image(cells).astype(float), 0))
        fields += [number_field(METRICS[key].name, values, 3) for key, values in self.image_scores.items()]
        return Listing(self.images_worst_first(selection), tuple(fields))

    def name_of(self, selection: Selection) -> str:
        match selection:
            case Where(text):
                return text
            case Changed(for_the_better) if self.baseline:
                return f"{'Better' if for_the_better else 'Worse'} than {self.baseline.run.name}"
            case Cell(truth, predicted):
                return f'"{truth}" predicted as ' + (_NO_CLASS if predicted is None else f'"{predicted}"')
            case OfClass(name):
                return f'Class "{name}"'
        return FIXED_NAMES.get(selection, "All images")

    # Filtering

    @property
    def columns(self) -> Sequence[str]:
        measured = PIXEL_COLUMNS if self.images.folder else ()
        return [*self.input_columns, "image", "miou", "pixel_accuracy", *measured]

    @property
    def input_columns(self) -> list[str]:
        if self._parent is not None:
            return self._parent.input_columns
        folder = ["folder"] if any("/" in name for name in self.images.names) else []
        return [*(each.name for each in self.run.dataset.image_columns), *folder, "classes"]

    @stage(entries=8)
    def _feature(self, column: int) -> Feature:
        if self._parent is not None:
            return self._parent._feature(column).take(self._parent.item_indices(self.item_ids))
        name, cells = self.columns[column], self.run.predictions
        if name == "classes":
            firsts = run_starts(cells.image) | run_starts(cells.truth)
            return Feature(name, np.bincount(cells.image[firsts], minlength=self.units).astype(float))
        return (
            Feature(name, self.image_scores[name])
            if name in self.image_scores
            else image_feature(self.run.dataset, name)
        )

    def subset(self, mask: Bools) -> Self | None:
        return self.on_units(np.flatnonzero(mask)) if mask.any() else None

    def on_units(self, units: Ints) -> Self:
        if np.array_equal(units, np.arange(self.units)):
            return self
        return type(self)(self.run.take(units), self.settings, parent=self)

    def error_measures(self) -> list[ErrorMeasure]:
        counted = self.pixels_by_image(np.ones(len(self.run.predictions.image), dtype=bool))
        images = np.flatnonzero(counted)
        errors, theirs = (
            1 - each[images] for each in (self.image_scores["pixel_accuracy"], self._of_baseline("pixel_accuracy"))
        )
        weight = counted[images].astype(float)
        baseline = theirs if self.baseline else None
        return [
            ErrorMeasure(
                "pixel_accuracy", images, errors, "images", self.input_columns, weight, baseline_error=baseline
            )
        ]

    # Comparing

    @property
    def units(self) -> int:
        return len(self.images)

    @cached_property
    def uncertainty(self) -> SegmentationUncertainty:
        return SegmentationUncertainty(self.run, self.class_support)

    def _pair_with(self, other: SegmentationRun) -> Pairing:
        _, own, theirs = np.intersect1d(self.images.ids, other.dataset.images.ids, return_indices=True)
        if not len(own):
            return unpaired("they share no image")
        order = np.argsort(own)
        if _true_pixels(self.run.take(own)) != _true_pixels(other.take(theirs)):
            return unpaired("they are not scored against the same truth")
        return Pairing(own[order], theirs[order], "by image")

    def _of_baseline(self, key: str) -> Floats:
        """Returns the baseline's score on each image, or NaN where it has none."""
        theirs = np.full(self.units, np.nan)
        if self.baseline and (pairing := self.pairing(self.baseline)):
            theirs[pairing.own] = self.baseline.image_scores[key][pairing.other]
        return theirs

    @property
    def miou_changes(self) -> Floats:
        return self.image_scores["miou"] - self._of_baseline("miou")

    @property
    def change_counts(self) -> tuple[int, int]:
        return len(self.images_worst_first(Changed(False))), len(self.images_worst_first(Changed(True)))

    # Reviewing

    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        return correct_images(self.run, corrections)

    def merged(self, run: SegmentationRun, merges: Merges) -> Run:
        return merge_pixels(run, merges)

    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        action = {Verdict.CONFIRM: Action.CONFIRM, Verdict.EXCLUDE: Action.EXCLUDE}.get(verdict)
        return None if action is None else Correction(action, image=self.images.ids[item])

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """Label images have no confidence by which a model could contradict them."""
        return SuspectList(np.empty(0, dtype=int), np.empty(0), [], np.empty(0, dtype=int))

    @property
    def labelled_items(self) -> Ints:
        return np.arange(self.units)


def _true_pixels(run: SegmentationRun) -> set[tuple[int, str, int]]:
    cells = run.predictions
    sums = PixelCounts.summed(cells.image, cells.truth, cells.truth, cells.pixels)
    names = map(run.dataset.classes.__getitem__, sums.truth.tolist())
    return set(zip(sums.image.tolist(), names, sums.pixels.tolist(), strict=True))
