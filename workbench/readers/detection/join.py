"""Joining one file of predictions to the truth: images, then units and layouts, then classes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from workbench.core.box_import import Joining, TruthSource
from workbench.core.detection import (
    DetectionDataset,
    DetectionPredictions,
    DetectionRun,
    Detections,
    FederatedLabels,
    Truths,
)
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.inventory import LVIS_FIELDS, InputItem
from workbench.core.options import BoxFormat, FileOptions, ImportOptions, Role
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile, Id, plain_id
from workbench.readers.detection.class_join import ClassJoin, join_classes
from workbench.readers.detection.fields import KEYPOINTS, MASKS, MAY_BE_SCORE, MODELS, REPEATED_BOXES
from workbench.readers.detection.findings import box_notes, image_notes
from workbench.readers.detection.image_join import join_images
from workbench.readers.detection.layouts import settle_layouts
from workbench.readers.detection.pairing import Pairing, PlacedBoxes
from workbench.readers.detection.pose_reading import point_count
from workbench.readers.detection.shape_join import ShapeJoin, join_shapes
from workbench.readers.detection.truth_columns import truth_columns, with_columns_used
from workbench.readers.files import plain_path
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.progress import Progress
from workbench.utils.text import counted


def join(
    truth: BoxFile, predictions: BoxFile, photos: Path | None, options: ImportOptions, progress: Progress
) -> DetectionRun:
    """Neither file is changed, so a truth that was read once serves any number of predictions."""
    if not truth.images:
        raise InputError(f"{truth.path.name} lists no images, so there is nothing to score against.")
    progress("Joining the images", 0)
    pairing = join_images(truth, predictions, photos, progress)
    progress("Checking the boxes", 0)
    pairing, open_boxes = settle_layouts(pairing, options)
    progress("Joining the classes", 0)
    options = options.for_file(predictions.path)
    classes = join_classes(pairing, options)

    truth, predictions = pairing.truth.file, pairing.predictions.file
    shapes = join_shapes(pairing, options, progress)
    truths, detections = _truths(pairing.truth, classes, shapes), _detections(pairing.predictions, classes, shapes)
    inventory = tuple(dict.fromkeys(_inventory(pairing, classes, shapes, options)))
    image_columns, object_columns = truth_columns(truth, pairing.file_images)
    return DetectionRun(
        name=_run_name(predictions.path),
        paths=(predictions.path, truth.path),
        reading=_reading(pairing, classes, shapes.shape),
        inventory=inventory,
        notes=(
            *shapes.file_notes(dict.fromkeys((*truth.notes, *predictions.notes)), inventory),
            *shapes.notes,
            *pairing.notes,
            *image_notes(pairing),
            *classes.notes,
            *box_notes("The truth", truths, pairing.images),
            *box_notes(predictions.path.name, detections, pairing.images),
        ),
        dataset=DetectionDataset(
            images=pairing.images,
            classes=classes.names,
            truths=truths,
            image_columns=image_columns,
            object_columns=object_columns,
            federated=_federated_labels(pairing, classes),
            in_pixels=pairing.in_pixels,
        ),
        predictions=DetectionPredictions(
            detections=detections,
            has_scores=predictions.score is not None or not len(predictions.numbers),
            skipped=len(predictions.numbers) - len(detections),
        ),
        joining=_joining(pairing, open_boxes, classes, options),
        truth_source=_truth_source(pairing, classes),
        shapes=shapes.shared,
    )


def _truth_source(pairing: Pairing, classes: ClassJoin) -> TruthSource:
    file = pairing.truth.file
    # The run keeps these two, so they are only those of text, which hold on to little.
    masks = cache(file.shapes.masks) if file.polygons and file.shapes.masks else None
    poses = file.shapes.poses if file.keypoint_numbers else None

    def polygon_of(place: int) -> Floats | None:
        parts = masks()[place] if masks else None
        return np.reshape(parts[0], (-1, 2)) if isinstance(parts, list) else None

    return TruthSource(
        file.path,
        file.format,
        file.files,
        tuple(pairing.truth_images.tolist()),
        classes.truth_ids,
        next(iter(classes.names_files), None),
        file.layout or BoxFormat.XYWH,
        in_fractions=file.in_fractions,
        has_scores=file.score is not None,
        has_polygons=bool(file.polygons),
        keypoint_numbers=file.keypoint_numbers,
        keypoint_count=lambda: point_count(poses()) if poses else 0,
        polygon_of=polygon_of,
        shapes=frozenset(file.shapes.held),
        states_areas=file.area is not None and not np.isnan(file.area).all(),
    )


def _joining(pairing: Pairing, open_boxes: PlacedBoxes | None, classes: ClassJoin, options: ImportOptions) -> Joining:
    truth, predictions = pairing.truth, pairing.predictions
    stated = (
        FileOptions(truth.file.path, box_format=truth.stated_layout),
        FileOptions(
            predictions.file.path,
            box_format=predictions.stated_layout,
            class_ids=classes.class_ids and options.class_ids,
        ),
    )
    suggested = (
        FileOptions(truth.file.path, box_format=truth.better_layout),
        FileOptions(predictions.file.path, box_format=predictions.better_layout, class_ids=classes.better_class_ids),
    )
    return Joining(
        pairing.joined_images,
        classes.counts,
        box_format=open_boxes.file.layout if open_boxes else None,
        class_ids=classes.class_ids,
        predictions=predictions.file.path,
        layout_file=(open_boxes or predictions).file.path,
        stated=tuple(each for each in stated if each.stated),
        suggested=tuple(each for each in suggested if each.stated),
        image_ids=tuple(truth.file.images[place].id if place >= 0 else None for place in pairing.file_images.tolist()),
    )


def _truth_items(truth: BoxFile, predictions: BoxFile) -> Iterator[InputItem]:
    # The truth's masks and keypoints could change the result only beside predicted ones.
    harmless = ({MASKS, KEYPOINTS} - {item.warning for item in predictions.inventory}) | {MAY_BE_SCORE}
    for item in truth.inventory:
        if item.warning == LVIS_FIELDS and truth.federated:
            yield replace(item, remedies=(remedy("To apply them, choose ", OptionValue("protocol", "lvis"), "."),))
        elif item.role == "model" and truth.models:
            yield replace(item, role="", warning=MODELS)
        elif item.warning in harmless or (item.role == "score" and truth.path != predictions.path):
            yield replace(item, role="", warning="")
        elif item.warning == REPEATED_BOXES:
            yield replace(item, remedies=(remedy("Keep one box for each object."),))
        else:
            yield item


def _inventory(pairing: Pairing, classes: ClassJoin, shapes: ShapeJoin, options: ImportOptions) -> Iterator[InputItem]:
    truth, predictions = pairing.truth.file, pairing.predictions.file
    yield from _file_items(truth, "truth")
    yield from shapes.accounted(with_columns_used(_truth_items(truth, predictions), truth), is_truth=True)
    is_one_file = truth.path == predictions.path
    yield from _file_items(predictions, "predictions")
    predicted = with_columns_used(predictions.inventory, truth) if is_one_file else predictions.inventory
    for item in shapes.accounted(predicted, is_truth=False):
        is_of_truths = item.role in ("area", "crowd", "difficult")
        yield replace(item, role="") if is_of_truths else item

    for path in dict.fromkeys((*classes.names_files, *filter(None, [options.names]))):
        if path != truth.path:
            yield InputItem("file", path.name, role="class names" if path in classes.names_files else "")
    if pairing.images.folder:
        yield InputItem("folder", plain_path(pairing.images.folder).name, role="images")
    columns = {item.name.casefold() for item in (*truth.inventory, *predictions.inventory) if item.kind == "column"}
    used = {item.name.casefold() for item in (*truth.inventory, *predictions.inventory) if item.is_used}
    for role, name in options.columns:
        if name and name.casefold() not in (columns if role is Role.IGNORE else used):
            warning = f"Neither file has a column of that name that can be the {role} of a box."
            yield InputItem("option", f"column {role}={name}", warning=warning)
    if options.box_format:
        name = f"box-format {options.box_format}"
        if options.box_format in (pairing.truth.stated_layout, pairing.predictions.stated_layout):
            yield InputItem("option", name, role="box layout")
        elif options.box_format is predictions.layout:
            yield InputItem("option", name)
        else:
            name_of_file = predictions.path.name
            warning = f"The format of {name_of_file} fixes its layout. To overrule that, write FILE: before the value."
            yield InputItem("option", name, warning=warning)
    if options.class_ids:
        warning = "" if classes.class_ids else f"The classes of {predictions.path.name} join the truth's by name."
        yield InputItem(
            "option", f"class-ids {options.class_ids}", "", "class ids" if classes.class_ids else "", warning
        )


def _file_items(file: BoxFile, role: str) -> Iterator[InputItem]:
    """The files of a folder that were read are too many to name."""
    name = plain_path(file.path).name
    yield InputItem("folder" if file.path.is_dir() else "file", name, role=role)
    if file.files and file.files != (file.path,):
        yield InputItem("file", f"*{file.files[0].suffix} ({counted(len(file.files), 'file')})", name, role)


def _truths(boxes: PlacedBoxes, classes: ClassJoin, shapes: ShapeJoin) -> Truths:
    def flags(given: Bools | None) -> Bools:
        return np.zeros(len(boxes.image), dtype=bool) if given is None else given

    crowd, difficult = flags(boxes.file.crowd), flags(boxes.file.difficult)
    return Truths(boxes.image, classes.truth_label, shapes.truth, shapes.truth_area, crowd, difficult)


def _detections(boxes: PlacedBoxes, classes: ClassJoin, shapes: ShapeJoin) -> Detections:
    """Those on images that the truth lacks are left out."""
    kept = slice(None) if len(shapes.predictions) == len(boxes.image) else boxes.image >= 0
    score = np.ones(len(boxes.image)) if boxes.file.score is None else boxes.file.score
    return Detections(
        boxes.image[kept], classes.predicted_label[kept], shapes.predictions, score[kept], shapes.predicted_area
    )


def _federated_labels(pairing: Pairing, classes: ClassJoin) -> FederatedLabels | None:
    if (written := pairing.truth.file.federated) is None:
        return None
    label_of = {key: label for label, key in enumerate(classes.truth_ids)}

    def pairs(by_image: Sequence[Sequence[Id]]) -> Ints:
        own = zip(pairing.truth_images.tolist(), by_image, strict=False)
        found = {(image, label_of[plain_id(key)]) for image, keys in own for key in keys if plain_id(key) in label_of}
        return np.array(list(found), dtype=np.int64).reshape(-1, 2)

    frequency = {label_of[plain_id(key)]: letter for key, letter in written.frequency.items()}
    return FederatedLabels(pairs(written.negative), pairs(written.not_exhaustive), frequency)


def _run_name(path: Path) -> str:
    """Ultralytics calls every run's folder of boxes "labels"."""
    path = plain_path(path)
    if not path.is_dir():
        return path.stem
    return (path.parent.name if path.name.lower() == "labels" else "") or path.name


def _reading(pairing: Pairing, classes: ClassJoin, shape: Shape) -> str:
    def described(role: str, file: BoxFile) -> str:
        facts = [file.format, *([] if file.layout_is_certain else [str(file.layout)])]
        facts += ["fractions"] if file.in_fractions and not file.layout_is_certain else []
        return f'{role} "{file.path.name}" ({", ".join(facts)})'

    parts = [described("truth", pairing.truth.file), described("predictions", pairing.predictions.file)]
    parts += [f'names "{path.name}"' for path in classes.names_files if path != pairing.truth.file.path]
    parts += [f"class ids {classes.class_ids}"] if classes.class_ids not in (None, "as-is") else []
    parts += [] if shape is Shape.BOX else [shape.words]
    return " · ".join(parts)
