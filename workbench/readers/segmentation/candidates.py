"""One model's label images with the truths that they may belong to, counted under any Reading."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from workbench.core.errors import OptionError
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.options import ClassIds, ImportOptions, PairBy
from workbench.readers.files import plain_path
from workbench.readers.name_patterns import AS_THEY_ARE
from workbench.readers.segmentation import cityscapes
from workbench.readers.segmentation.class_names import find_label_names, listed_colours
from workbench.readers.segmentation.label_images import COLOUR
from workbench.readers.segmentation.label_sets import FilePairs, LabelSet, paired_files
from workbench.readers.segmentation.label_values import Side, as_greys, label_values, value_named
from workbench.readers.segmentation.pixel_counts import NO_CODE, CountedPage, counted_pages, side_of
from workbench.readers.segmentation.sides import LabelModel
from workbench.readers.split_lists import listed_splits
from workbench.utils.arrays import Ints
from workbench.utils.parallel import in_parallel
from workbench.utils.progress import Progress

USUAL_IGNORE_LABEL = 255
_SHIFTS = {ClassIds.PLUS_ONE: 1, ClassIds.MINUS_ONE: -1}

FilePair = tuple[Path, Path | None]


@dataclass(frozen=True, eq=False)
class Cells:
    """The filled cells of the pages' matrices, end to end, with what each side's codes stand for under a Reading."""

    pages: Sequence[CountedPage]
    sides: tuple[Side, Side]
    values: tuple[Ints, Ints]  # of each side's codes
    truth: Ints  # the value of each cell
    predicted: Ints  # the same, or `NO_CODE`
    pixels: Ints
    notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class LabelCandidates:
    """It follows a Reading and never guesses. No image is decoded twice for one partner."""

    model: LabelModel
    given_names: Path | None
    options: ImportOptions
    progress: Progress
    _pairs: dict[object, FilePairs] = field(default_factory=dict)
    _pages: dict[FilePair, list[CountedPage]] = field(default_factory=dict)
    _sides: dict[object, tuple[Side, Side]] = field(default_factory=dict)

    def truth(self, reading: ImageReading) -> LabelSet:
        assert reading.truth_path is not None
        return next(truth for truth in self.model.truths if plain_path(truth.path) == plain_path(reading.truth_path))

    def splits(self, reading: ImageReading) -> dict[str, tuple[Path, ...]]:
        """Returns the true files of each split that a list names."""
        truth = self.truth(reading)
        return listed_splits(truth.path, truth.files, "Segmentation", self.options.encoding)

    def pairs(self, reading: ImageReading) -> FilePairs:
        truth, patterns, by = self.truth(reading), reading.patterns or AS_THEY_ARE, reading.pair_by or PairBy.NAME
        key = truth, patterns, by, reading.split
        if key not in self._pairs:
            listed = self.splits(reading).get(reading.split) if reading.split else None
            self._pairs[key] = paired_files(
                replace(truth, images=listed) if listed else truth, self.model.labels, patterns, by
            )
        return self._pairs[key]

    def names_file(self, reading: ImageReading) -> Path | None:
        return self.given_names or find_label_names(self.truth(reading).path, self.options.encoding)

    def is_cityscapes(self, reading: ImageReading) -> bool:
        return reading.class_ids is ClassIds.CITYSCAPES or cityscapes.is_truth(self.pairs(reading).truths[0].stem)

    def pages(self, pairs: Sequence[FilePair]) -> list[list[CountedPage]]:
        """Returns the pages of each pair of files."""
        new = [pair for pair in pairs if pair not in self._pages]

        def count(place: int) -> list[CountedPage]:
            self.progress(f"Reading {self.model.labels.title}", place / len(new))
            return counted_pages(*new[place])

        self._pages.update(zip(new, in_parallel(count, range(len(new)), 10_000 * len(new)), strict=True))
        return [self._pages[pair] for pair in pairs]

    def cells(self, reading: ImageReading, pairs: Sequence[FilePair] | None = None) -> Cells:
        """Returns the cells of those pairs, or else of all that have a prediction."""
        key = tuple(pairs or self.pairs(reading).answered)
        pages = [page for own in self.pages(key) for page in own]
        if key not in self._sides:
            self._sides[key] = side_of(pages, 0, self.truth(reading).title), side_of(pages, 1, self.model.labels.title)
        sides = self._sides[key]
        notes: tuple[Note, ...] = ()
        if self.is_cityscapes(reading):
            values = self._as_label_ids(sides, reading)
        else:
            found = label_values(*sides, listed_colours(self.names_file(reading), self.options.encoding))
            values, notes = (found.truth, _mapped(found.predicted, reading)), found.notes
        true_codes, codes = (np.concatenate([page.codes[side] for page in pages]) for side in (0, 1))
        truth = values[0][np.searchsorted(sides[0].codes, true_codes)]
        predicted = np.append(NO_CODE, values[1])[np.searchsorted(sides[1].codes, codes, side="right")]
        return Cells(pages, sides, values, truth, predicted, np.concatenate([page.pixels for page in pages]), notes)

    def _as_label_ids(self, sides: tuple[Side, Side], reading: ImageReading) -> tuple[Ints, Ints]:
        stem = self.pairs(reading).truths[0].stem
        truth, predicted = (side.codes if (greys := as_greys(side.codes)) is None else greys for side in sides)
        return (
            cityscapes.label_ids(truth, are_training_ids=cityscapes.has_training_ids(stem)),
            cityscapes.label_ids(
                _mapped(predicted, reading), are_training_ids=reading.class_ids is ClassIds.CITYSCAPES
            ),
        )


def _mapped(values: Ints, reading: ImageReading) -> Ints:
    """Returns the predicted values after the Reading's shift and its map. What is mapped to nothing is a miss."""
    is_shifted = (values < COLOUR) & (values != USUAL_IGNORE_LABEL)
    mapped: Ints = values + _SHIFTS.get(reading.class_ids or ClassIds.AS_IS, 0) * is_shifted
    for name, true_name in reading.label_map or ():
        value, true_value = value_named(name), value_named(true_name) if true_name else NO_CODE
        if value is None or true_value is None:
            problem = "cannot be used: label images have numbers and colours, such as 127=1 or #ff0000=2."
            raise OptionError("map", problem, f"{name}={true_name}")
        mapped[values == value] = true_value
    return mapped
