"""The run that a Reading of boxes gives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.box_import import Joining, TruthSource
from workbench.core.detection import (
    DetectionDataset,
    DetectionPredictions,
    DetectionRun,
    Detections,
    FederatedLabels,
    Truths,
)
from workbench.core.geometry import Shape
from workbench.core.image_reading import ImageReading
from workbench.core.inventory import InputItem, Unused
from workbench.core.options import ClassIds, ImportOptions, Role
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile, Id, plain_id
from workbench.readers.detection.joining.candidates import BoxCandidates
from workbench.readers.detection.joining.class_join import ClassJoin, join_classes, known_classes
from workbench.readers.detection.joining.findings import box_notes, image_notes
from workbench.readers.detection.joining.pairing import Pairing, PlacedBoxes
from workbench.readers.detection.joining.pose_reading import point_count
from workbench.readers.detection.joining.shape_join import ShapeJoin, join_shapes
from workbench.readers.detection.joining.truth_columns import truth_columns, with_columns_used
from workbench.readers.detection.sources import Source, is_data_set
from workbench.readers.files import plain_path
from workbench.readers.image_words import name_in_project, pairing_facts, split_words
from workbench.readers.path_words import run_name
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import counted


def join(candidates: BoxCandidates, reading: ImageReading) -> DetectionRun:
    """Returns the run, for a Reading that leaves nothing open."""
    pairing, options, progress = (
        candidates.pairing(reading),
        candidates.options.for_file(reading.path),
        candidates.progress,
    )
    progress("Joining the classes", 0)
    known = known_classes(pairing, options, candidates.found_names, reading)
    classes = join_classes(pairing.predictions.file, known, reading)
    truth, predictions = pairing.truth.file, pairing.predictions.file
    shapes = join_shapes(pairing, options, progress)
    truths, detections = _truths(pairing.truth, classes, shapes), _detections(pairing.predictions, classes, shapes)
    inventory = tuple(dict.fromkeys(_inventory(pairing, classes, shapes, options)))
    inventory += tuple(_option_items(pairing, reading, options))
    image_columns, object_columns = truth_columns(truth, pairing.file_images)
    return DetectionRun(
        name=predictions.model or run_name(predictions.path, candidates.model.source.root),
        read_as=reading,
        paths=(predictions.path, truth.path),
        reading=_in_words(candidates, reading, classes, shapes.shape),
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
            gives_boxes=predictions.shapes.gives_boxes,
            skipped=len(predictions.numbers) - len(detections),
        ),
        joining=_joining(pairing, classes),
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


def _joining(pairing: Pairing, classes: ClassJoin) -> Joining:
    images = pairing.truth.file.images
    ids = tuple(images[place].id if place >= 0 else None for place in pairing.file_images.tolist())
    return Joining(pairing.joined_images, classes.counts, classes.boxes_by_class, ids)


def _truth_items(truth: BoxFile, predictions: BoxFile) -> Iterator[InputItem]:
    # The truth's masks and keypoints could change the result only beside predicted ones.
    harmless = ({Unused.MASKS, Unused.KEYPOINTS} - {item.warning for item in predictions.inventory}) | {
        Unused.MAY_BE_SCORE
    }
    for item in truth.inventory:
        if item.warning is Unused.LVIS_FIELDS and truth.federated:
            yield replace(item, remedies=(remedy("To apply them, choose ", OptionValue("protocol", "lvis"), "."),))
        elif item.warning in harmless or (item.role == "score" and truth.path != predictions.path):
            yield replace(item, role="", warning="")
        elif item.warning is Unused.REPEATED_BOXES:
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


def _option_items(pairing: Pairing, reading: ImageReading, options: ImportOptions) -> Iterator[InputItem]:
    name = pairing.predictions.file.path.name
    if options.box_format:
        is_used = options.box_format in (reading.truth_layout, reading.layout)
        is_used &= options.box_format is reading.layout or not pairing.truth.file.layout_is_certain
        warning = f"The format of {name} fixes its layout. To overrule that, write FILE: before the value."
        yield _option_item(f"box-format {options.box_format}", "box layout" if is_used else "", warning)
    if options.class_ids:
        warning = f"The classes of {name} join the truth's by name."
        if options.class_ids is ClassIds.CITYSCAPES:
            warning = "It applies only to label images."
        is_used = reading.class_ids is options.class_ids
        yield _option_item(f"class-ids {options.class_ids}", "class ids" if is_used else "", warning)
    if options.fields:
        role = "fields" if reading.fields or reading.truth_fields else ""
        yield _option_item("fields", role, "It applies only to text without a header.")


def _option_item(name: str, role: str, warning_if_unused: str) -> InputItem:
    return InputItem("option", name, role=role, warning="" if role else warning_if_unused)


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


def _in_words(candidates: BoxCandidates, reading: ImageReading, classes: ClassJoin, shape: Shape) -> str:
    pairing = candidates.pairing(reading)

    def described(role: str, file: BoxFile, source: Source) -> str:
        facts = [file.format, *([] if file.layout_is_certain else [str(file.layout)])]
        facts += ["fractions"] if file.in_fractions and not file.layout_is_certain else []
        facts += [split_words(source.split_key)] if source.split_key and not is_data_set(source) else []
        return f'{role} "{name_in_project(file.path, source.root)}" ({", ".join(facts)})'

    parts = [described("truth", pairing.truth.file, candidates.truth(reading).source)]
    if pairing.predictions.file.format:
        parts.append(described("predictions", pairing.predictions.file, candidates.model.source))
    parts += [f'names "{path.name}"' for path in classes.names_files if path != pairing.truth.file.path]
    parts += pairing_facts(reading)
    parts += [f"class ids {reading.class_ids}"] if reading.class_ids not in (None, ClassIds.AS_IS) else []
    parts += [] if shape is Shape.BOX else [shape.words]
    return " · ".join(parts)
