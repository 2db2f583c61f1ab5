"""Which of the shapes that both files hold is scored, and the geometry of each side in that shape."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError, OptionError
from workbench.core.geometry import Geometry, Rectangles, Shape, corners_of
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.core.reading_errors import ImageReadingError
from workbench.core.remedies import OptionValue, Remedy, remedy
from workbench.core.rotated_boxes import RotatedBoxes, untangled
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.joining.mask_reading import read_masks, sizes_from_masks
from workbench.readers.detection.joining.pairing import Pairing, PlacedBoxes, measure_photos
from workbench.readers.detection.joining.pose_reading import read_poses, skeleton_for
from workbench.readers.detection.written_shapes import SHAPE_FIELDS, SHAPES_BOXED, corners_by_box
from workbench.utils.arrays import Floats, Ints, first_place
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

_SKELETON_FIELDS = ("categories.keypoints", "categories.skeleton", "annotations.num_keypoints", "kpt_oks_sigmas")


@dataclass(frozen=True, eq=False)
class ShapeJoin:
    shape: Shape
    shared: tuple[Shape, ...]  # all that could be scored
    truth: Geometry
    predictions: Geometry  # of the detections on the run's images
    truth_area: Floats  # these two decide the size bands
    predicted_area: Floats | None
    notes: tuple[Note, ...]

    def accounted(self, items: Iterable[InputItem], *, is_truth: bool) -> Iterator[InputItem]:
        """Marks the fields of the scored shape as used. Those of another shared shape offer it, once."""
        for item in items:
            shape = SHAPE_FIELDS.get(item.name.rpartition(".")[2]) if item.kind == "field" else None
            is_skeleton = self.shape is Shape.KEYPOINTS and item.name in _SKELETON_FIELDS
            if shape is self.shape or is_skeleton:
                yield replace(item, role=self.shape.noun, warning="")
            elif shape in self.shared and item.warning:
                warning = "" if is_truth else f"The matches and the errors are those of the {self.shape.words}."
                yield replace(item, warning=warning, remedies=() if is_truth else (_offer(shape),))
            else:
                yield item

    def file_notes(self, notes: Iterable[Note], inventory: Sequence[InputItem]) -> Iterator[Note]:
        """Yields the files' notes that still hold, and an offer of each shared shape that no field offers."""
        others = [shape for shape in self.shared if shape not in (self.shape, Shape.BOX)]
        yield from (note for note in notes if note.code != SHAPES_BOXED or (self.shape is Shape.BOX and not others))
        for shape in others:
            is_same = {shape, self.shape} == {Shape.MASK, Shape.ROTATED}
            if not is_same and all(_offer(shape) not in item.remedies for item in inventory):
                message = f"Both sides hold {shape.words}, but the numbers are those of the {self.shape.words}."
                yield Note(SHAPES_BOXED, message, remedies=(_offer(shape),))


def _offer(shape: Shape) -> Remedy:
    return remedy(f"To see those of the {shape.words}, choose ", OptionValue("shape", str(shape)), ".")


def join_shapes(pairing: Pairing, options: ImportOptions, progress: Progress) -> ShapeJoin:
    """Raises `InputError` if the shape that is asked for is one that a side lacks, or if a shape is unsound."""
    truth, predictions = pairing.truth, pairing.predictions
    if options.shape is Shape.ROTATED:
        truth, predictions = _with_polygons_as_corners(truth), _with_polygons_as_corners(predictions)
    # A model that found nothing has found it in every shape.
    held = truth.file.shapes.held & (predictions.file.shapes.held if len(predictions.image) else set(Shape))
    shape = options.shape or _default_shape(held, truth.file, predictions.file)
    if shape not in held:
        lacking = truth.file if shape not in truth.file.shapes.held else predictions.file
        choices = " and ".join(each.words for each in Shape if each in held)
        raise OptionError(
            "shape", f"cannot be used: {lacking.path.name} has no {shape.words}. Both sides hold {choices}.", str(shape)
        )
    if shape in (Shape.MASK, Shape.KEYPOINTS):
        _settle_sizes(pairing, shape, progress)
    progress(f"Reading the {shape.words}", 0)
    notes: list[Note] = []
    skeleton = None
    if shape is Shape.KEYPOINTS:
        skeleton, notes = skeleton_for(truth.file, options.sigmas)

    def geometry(boxes: PlacedBoxes, *, is_truth: bool) -> Geometry:
        rows = np.flatnonzero(boxes.image >= 0)
        if skeleton:
            return read_poses(boxes, rows, skeleton, is_truth=is_truth)
        if shape is Shape.BOX:
            return Rectangles(boxes.xywh() if len(rows) == len(boxes.image) else boxes.xywh(rows))
        shapes, own_notes = (
            read_masks(boxes, rows, pairing.images, is_truth=is_truth) if shape is Shape.MASK else _rotated(boxes, rows)
        )
        notes.extend(own_notes)
        return shapes

    true_shapes, predicted = geometry(truth, is_truth=True), geometry(predictions, is_truth=False)
    area = true_shapes.area
    if truth.file.area is not None and shape is not Shape.ROTATED:
        area = np.where(np.isnan(truth.file.area), area, abs(truth.file.area))
    is_sized_by_boxes = shape is Shape.MASK and predictions.file.shapes.is_sized_by_boxes
    predicted_area = Rectangles(predicted.bounds).area if is_sized_by_boxes else None
    shared = tuple(each for each in Shape if each in held)
    return ShapeJoin(shape, shared, true_shapes, predicted, area, predicted_area, tuple(notes))


def _default_shape(held: set[Shape], truth: BoxFile, predictions: BoxFile) -> Shape:
    """Upright numbers for rotated boxes are wrong. Any other shape is scored unasked only where there are no boxes."""
    if Shape.ROTATED in held:
        return Shape.ROTATED
    if truth.shapes.gives_boxes and predictions.shapes.gives_boxes:
        return Shape.BOX
    return next(each for each in (Shape.KEYPOINTS, Shape.MASK, Shape.BOX) if each in held)


def _with_polygons_as_corners(boxes: PlacedBoxes) -> PlacedBoxes:
    """Formats without rotated boxes hold them as polygons of four corners."""
    shapes = boxes.file.shapes
    if shapes.corners or not shapes.masks:
        return boxes
    masks = {index: mask for index, mask in enumerate(shapes.masks()) if mask is not None}
    corners = {at: mask[0] for at, mask in masks.items() if isinstance(mask, list) and list(map(len, mask)) == [8]}
    if len(corners) < len(masks):
        return boxes
    shapes = replace(shapes, corners=partial(corners_by_box, corners, len(boxes.image)))
    return replace(boxes, file=replace(boxes.file, shapes=shapes))


def _settle_sizes(pairing: Pairing, shape: Shape, progress: Progress) -> None:
    """Masks are counted in pixels, and OKS would be distorted in fractions."""
    images, sides = pairing.images, (pairing.truth, pairing.predictions)
    unmeasured = [] if pairing.in_pixels else list(images.names)
    if pairing.in_pixels and shape is Shape.MASK:
        for boxes in sides:
            sizes_from_masks(boxes, images)
        used = np.unique(np.concatenate([boxes.image[boxes.image >= 0] for boxes in sides]))
        unmeasured = measure_photos(images, used, progress, {})
    if unmeasured:
        raise ImageReadingError(
            f"To score {shape.words}, the images' sizes are needed, but no readable image file was found for "
            f"{listed(unmeasured, 3)}.",
            remedy("Name the folder of images with ", OptionValue("images"), "."),
        )


def _rotated(boxes: PlacedBoxes, rows: Ints) -> tuple[RotatedBoxes, list[Note]]:
    file = boxes.file
    corners = file.shapes.corners()[rows] if file.shapes.corners else np.empty((0, 4, 2))
    if file.in_fractions:
        corners = corners * boxes.sizes[boxes.image[rows], None]
    is_upright = np.isnan(corners).all(axis=(1, 2))
    corners[is_upright] = corners_of(boxes.xywh(rows[is_upright]))
    if (faulty := first_place(abs(corners).max(axis=(1, 2)) < limits.MAGNITUDE, False)) is not None:
        raise InputError(f"{file.path.name}, box {rows[faulty] + 1}: a number is not finite. Correct it.")
    corners, crossed = untangled(corners)
    message = f"{file.path.name} has {counted(crossed, 'box')} whose sides cross. The hull of its corners is scored."
    return RotatedBoxes(corners), [Note("boxes-self-crossing", message)] if crossed else []
