"""The truth and the predictions on common images, in common units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.images import Images
from workbench.core.notes import Note
from workbench.core.reading_errors import ImageReadingError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile, ImageEntry, as_xywh, plain_id
from workbench.readers.detection.joining.image_join import ImageJoin, names_of
from workbench.readers.files import folder_contents
from workbench.readers.photo_folders import Photos, Sizes
from workbench.readers.photos import image_stem, is_photo, photo_path, upright_size
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

_SAMPLED_TRUTHS = 2_000
_SAMPLED_DETECTIONS = 20_000
_SAMPLED_PAIRS = 1_000_000
_SIZE_SLACK = 0.02
_IMAGES_TO_TELL_A_LAYOUT = 50


@dataclass(frozen=True, eq=False)
class PlacedBoxes:
    """A file's boxes on the run's images."""

    file: BoxFile
    image: Ints  # each box's index into the run's images, or -1
    sizes: Floats  # of the run's images

    def xywh(self, rows: Ints | slice = slice(None)) -> Floats:
        boxes = as_xywh(self.file.numbers[rows], self.file.layout or BoxFormat.XYWH)
        return boxes * np.tile(self.sizes[self.image[rows]], 2) if self.file.in_fractions else boxes

    def read_as(self, layout: BoxFormat | None) -> "PlacedBoxes":
        return replace(self, file=replace(self.file, layout=layout or self.file.layout))


@dataclass(frozen=True, eq=False)
class Pairing:
    truth: PlacedBoxes
    predictions: PlacedBoxes
    images: Images
    in_pixels: bool
    joined_images: tuple[int, int]
    notes: tuple[Note, ...]
    file_images: Ints  # each image's place among the truth's, or -1
    truth_images: Ints  # the index among `images` of each that the truth lists

    @cached_property
    def sample(self) -> tuple[Ints, Ints]:
        """The rows of truths and of detections, on a spread of the images that have both."""
        truths, predictions = (
            np.bincount(boxes.image + 1, minlength=len(self.images) + 1)[1:] for boxes in (self.truth, self.predictions)
        )
        both = np.flatnonzero((truths > 0) & (predictions > 0))
        step = int(max(truths[both].sum() / _SAMPLED_TRUTHS, predictions[both].sum() / _SAMPLED_DETECTIONS)) + 1
        chosen = np.zeros(len(self.images) + 1, dtype=bool)  # the last stands for -1
        chosen[both[::step]] = True
        truth_rows = np.flatnonzero(chosen[self.truth.image])[:_SAMPLED_TRUTHS]
        predicted_rows = np.flatnonzero(chosen[self.predictions.image])[:_SAMPLED_DETECTIONS]
        # On crowded images it is the objects that are thinned, so that each still finds its detection.
        by_image = np.bincount(self.predictions.image[predicted_rows], minlength=len(self.images))
        pairs = int(by_image[self.truth.image[truth_rows]].sum())
        return truth_rows[:: pairs // _SAMPLED_PAIRS + 1], predicted_rows


def pair(truth: BoxFile, predictions: BoxFile, join: ImageJoin, photos: Photos, progress: Progress) -> Pairing:
    truth, predictions = replace(truth, images=join.truth), replace(predictions, images=join.predicted)
    folder = (
        truth.photos if truth.photos and not photos.given else photos.folder_for(truth.path, names_of(truth.images))
    )
    entries, positions, notes = _with_empty_images(truth, predictions, join.positions, folder)
    # Ties between equal scores go by image: by id in COCO, by name elsewhere.
    keys = [plain_id(image_stem(entry.title) if entry.id is None else entry.id) for entry in entries]
    order = sorted(
        range(len(entries)), key=lambda index: (isinstance(keys[index], str), keys[index], entries[index].title)
    )
    entries = [entries[index] for index in order]
    rank = np.append(np.argsort(order), -1).astype(np.int32)
    positions = rank[positions]
    truth_image, predicted_image = rank[truth.image], positions[predictions.image]

    images = Images(
        tuple(entry.title for entry in entries),
        _sizes(entries),
        folder,
        {index: entry.embedded_in for index, entry in enumerate(entries) if entry.embedded_in},
    )
    notes += _borrow_sizes(images, predictions, positions)
    scaled = [
        image[image >= 0] for file, image in ((truth, truth_image), (predictions, predicted_image)) if file.in_fractions
    ]
    unmeasured = measure_photos(images, np.unique(np.concatenate([np.empty(0, int), *scaled])), progress, photos.sizes)
    if unmeasured:
        _refuse_mixed_units(truth, predictions, unmeasured)
        if images.sizes.any():
            message = f"The size of {counted(len(unmeasured), 'image')} is unknown ({listed(unmeasured, 3)})"
            advice = remedy(OptionValue("images"), " names the folder of images.")
            notes.append(Note("sizes-unknown", f"{message}, so all boxes stay fractions.", remedies=(advice,)))
        images.sizes[:] = 1
    elif truth.layout is None:
        # Under a wrong layout, boxes leave their images.
        measure_photos(images, np.unique(truth_image)[:_IMAGES_TO_TELL_A_LAYOUT], progress, photos.sizes)
    return Pairing(
        PlacedBoxes(truth, truth_image, images.sizes),
        PlacedBoxes(predictions, predicted_image, images.sizes),
        images,
        in_pixels=not unmeasured,
        joined_images=(int((positions >= 0).sum()), len(positions)),
        notes=tuple(notes),
        file_images=np.where(np.array(order) < len(truth.images), order, -1),
        truth_images=rank[: len(truth.images)],
    )


def _with_empty_images(
    truth: BoxFile, predictions: BoxFile, positions: Ints, folder: Path | None
) -> tuple[list[ImageEntry], Ints, list[Note]]:
    """Where the truth is silent on images without objects, the other predicted images are such images."""
    entries, positions = truth.images, positions.copy()
    strays = [] if truth.lists_empty_images else np.flatnonzero(positions < 0).tolist()
    names = {index: predictions.images[index].title for index in strays}
    if strays and folder and all(photo_path(folder, entry.title) for entry in entries):
        # The image files show which images belong to this data set.
        names = _with_image_files(names, folder)
    if not names:
        return entries, positions, []
    positions[list(names)] = len(entries) + np.arange(len(names))
    added = [replace(predictions.images[index], id=None, name=name) for index, name in names.items()]
    message = (
        f"{truth.path.name} has nothing on {counted(len(added), 'predicted image')}, taken to hold no objects: "
        f"{listed(entry.title for entry in added)}."
    )
    return [*entries, *added], positions, [Note("images-unlabelled", message)]


def _with_image_files(names: dict[int, str], folder: Path) -> dict[int, str]:
    """Returns the names that have a file. Tools drop a number's leading zeros, so those get the file's own name."""
    by_number = {plain_id(file.stem): file.name for file in folder_contents(folder)[0] if is_photo(file)}
    found = {
        index: name if photo_path(folder, name) else by_number.get(plain_id(name)) for index, name in names.items()
    }
    return {index: name for index, name in found.items() if name}


def _sizes(entries: Sequence[ImageEntry]) -> Floats:
    sizes = np.array([(entry.width, entry.height) for entry in entries], dtype=float).reshape(-1, 2)
    sizes[~((sizes > 0) & (sizes < 2**31)).all(axis=1)] = 0
    return sizes


def _borrow_sizes(images: Images, predictions: BoxFile, positions: Ints) -> Iterator[Note]:
    """Fills in the sizes that only the predictions know."""
    theirs = _sizes(predictions.images)
    known = (positions >= 0) & (theirs[:, 0] > 0)
    positions, theirs = positions[known], theirs[known]
    ours = images.sizes[positions]
    images.sizes[positions] = ours = np.where(ours > 0, ours, theirs)
    if (
        not predictions.in_fractions
        and (differing := positions[(abs(ours - theirs) > _SIZE_SLACK * ours).any(axis=1)]).size
    ):
        yield Note(
            "sizes-differ",
            f"{predictions.path.name} gives {counted(len(differing), 'image')} another size than the truth does: "
            f"{listed((images.names[index] for index in differing), 3)}. Its boxes are not rescaled.",
        )


def measure_photos(images: Images, needed: Ints, progress: Progress, known: Sizes) -> list[str]:
    """Fills in the needed sizes from the image files, and returns the names of the images that still lack one."""
    lacking = needed[images.sizes[needed, 0] == 0].tolist()
    unmeasured = []
    for count, index in enumerate(lacking):
        if count % 100 == 0:
            progress("Reading the images' sizes", count / len(lacking))
        source = images.photo(index)
        if source not in known:
            known[source] = upright_size(source)
        if size := known[source]:
            images.sizes[index] = size
        else:
            unmeasured.append(source.name)
    return unmeasured


def _refuse_mixed_units(truth: BoxFile, predictions: BoxFile, unmeasured: list[str]) -> None:
    fractions, pixels = (truth, predictions) if truth.in_fractions else (predictions, truth)
    if not pixels.in_fractions and len(pixels.numbers):
        raise ImageReadingError(
            f"{fractions.path.name} holds fractions of each image and {pixels.path.name} holds pixels, so the "
            f"images' sizes are needed, but no readable image file was found for {listed(unmeasured, 3)}.",
            remedy("Name the folder of images with ", OptionValue("images"), "."),
        )
