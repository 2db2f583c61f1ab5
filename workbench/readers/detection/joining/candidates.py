"""One model's predictions with the truths that they may belong to, placed on each other under any Reading."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from workbench.core.box_fields import Field, Fields
from workbench.core.image_reading import ImageReading
from workbench.core.options import ImportOptions, PairBy
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.box_input import BoxInput
from workbench.readers.detection.joining.image_join import ImageJoin, join_images
from workbench.readers.detection.joining.pairing import Pairing, pair
from workbench.readers.photo_folders import Photos
from workbench.utils.progress import Progress


@dataclass(frozen=True, eq=False)
class BoxCandidates:
    """It follows a Reading and never guesses. What it has worked out once, it keeps."""

    model: BoxInput
    truths: Sequence[BoxInput]
    photos: Photos
    found_names: Sequence[Path]  # the lists of classes in a project
    options: ImportOptions
    progress: Progress
    _joins: dict[object, ImageJoin] = field(default_factory=dict)
    _pairings: dict[object, Pairing] = field(default_factory=dict)

    def truth(self, reading: ImageReading) -> BoxInput:
        at_the_path = [truth for truth in self.truths if truth.is_at(reading.truth_path)]
        return next((truth for truth in at_the_path if truth.source.split_key == reading.split), at_the_path[0])

    def files(self, reading: ImageReading) -> tuple[BoxFile, BoxFile]:
        """Returns the truth and the predictions, of a Reading that has its fields."""
        truth = self.truth(reading).read(reading.truth_fields or ())
        return truth, self.model.read(reading.fields or (), truth.keypoint_numbers)

    def join(self, reading: ImageReading) -> ImageJoin:
        by = reading.pair_by or PairBy.NAME
        key = self.truth(reading), _naming(reading.truth_fields), _naming(reading.fields), by, reading.patterns
        if key not in self._joins:
            self.progress("Joining the images", 0)
            self._joins[key] = join_images(*self.files(reading), by, reading.patterns)
        return self._joins[key]

    def pairing(self, reading: ImageReading) -> Pairing:
        """Returns both sides on common images. A layout that is still open is the file's usual one, or None."""
        join = self.join(reading)
        key = join, reading.truth_fields, reading.fields
        if key not in self._pairings:
            self._pairings[key] = pair(*self.files(reading), join, self.photos, self.progress)
        placed = self._pairings[key]
        if not reading.truth_layout and not reading.layout:
            return placed
        truth, predictions = placed.truth.read_as(reading.truth_layout), placed.predictions.read_as(reading.layout)
        return replace(placed, truth=truth, predictions=predictions)


def _naming(fields: Fields | None) -> Fields:
    """Returns the fields as far as they decide what the images are called."""
    return fields if fields and Field.IMAGE in fields else ()
