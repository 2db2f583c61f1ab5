"""Joining one file of predictions to the truth: images, then units and layouts, then classes."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.box_import import Joining
from workbench.core.detection import DetectionDataset, DetectionPredictions, DetectionRun, Detections, Truths
from workbench.core.errors import InputError
from workbench.core.geometry import Rectangles
from workbench.core.inventory import InputItem
from workbench.core.options import FileOptions, ImportOptions, Role
from workbench.core.remedies import remedy
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.class_join import ClassJoin, join_classes
from workbench.readers.detection.fields import KEYPOINTS, MASKS, MAY_BE_SCORE, MODELS, REPEATED_BOXES
from workbench.readers.detection.findings import box_notes, image_notes
from workbench.readers.detection.image_join import join_images
from workbench.readers.detection.layouts import settle_layouts
from workbench.readers.detection.pairing import Half, Pairing
from workbench.readers.files import plain_path
from workbench.utils.arrays import Bools
from workbench.utils.progress import Progress
from workbench.utils.text import counted


def join(
    truth: BoxFile, found: BoxFile, photos: Path | None, options: ImportOptions, progress: Progress
) -> DetectionRun:
    """Neither file is changed, so a truth that was read once serves any number of predictions."""
    if not truth.images:
        raise InputError(f"{truth.path.name} lists no images, so there is nothing to score against.")
    progress("Joining the images", 0)
    pairing = join_images(truth, found, photos, progress)
    progress("Checking the boxes", 0)
    pairing, open_half = settle_layouts(pairing, options)
    progress("Joining the classes", 0)
    options = options.for_file(found.path)
    classes = join_classes(pairing, options)

    truth, found = pairing.truth.file, pairing.found.file
    truths = _truths(pairing.truth, classes)
    score = np.ones(len(found.numbers)) if found.score is None else found.score
    detections = Detections(pairing.found.image, classes.found_label, Rectangles(pairing.found.xywh()), score)
    if skipped := int((detections.image < 0).sum()):
        detections = detections.take(np.flatnonzero(detections.image >= 0))
    return DetectionRun(
        name=_run_name(found.path),
        paths=(found.path, truth.path),
        reading=_reading(pairing, classes),
        inventory=tuple(dict.fromkeys(_inventory(pairing, classes, options))),
        notes=(
            *dict.fromkeys((*truth.notes, *found.notes)),
            *pairing.notes,
            *image_notes(pairing),
            *classes.notes,
            *box_notes("The truth", truths, pairing.images),
            *box_notes(found.path.name, detections, pairing.images),
        ),
        dataset=DetectionDataset(
            images=pairing.images, classes=classes.names, truths=truths, in_pixels=pairing.in_pixels
        ),
        predictions=DetectionPredictions(
            detections=detections, has_scores=found.score is not None or not len(found.numbers), skipped=skipped
        ),
        joining=_joining(pairing, open_half, classes, options),
    )


def _joining(pairing: Pairing, open_half: Half | None, classes: ClassJoin, options: ImportOptions) -> Joining:
    truth, found = pairing.truth, pairing.found
    stated = (
        FileOptions(truth.file.path, box_format=truth.stated_layout),
        FileOptions(found.file.path, box_format=found.stated_layout, class_ids=classes.rule and options.class_ids),
    )
    suggested = (
        FileOptions(truth.file.path, box_format=truth.better_layout),
        FileOptions(found.file.path, box_format=found.better_layout, class_ids=classes.better_rule),
    )
    return Joining(
        pairing.joined_images,
        classes.counts,
        box_format=open_half.file.layout if open_half else None,
        class_ids=classes.rule,
        predictions=found.file.path,
        layout_file=(open_half or found).file.path,
        stated=tuple(each for each in stated if each.stated),
        suggested=tuple(each for each in suggested if each.stated),
    )


def _inventory(pairing: Pairing, classes: ClassJoin, options: ImportOptions) -> Iterator[InputItem]:
    truth, found = pairing.truth.file, pairing.found.file
    yield from _file_items(truth, "truth")
    # The truth's masks and keypoints could change the result only beside predicted ones.
    harmless = ({MASKS, KEYPOINTS} - {item.warning for item in found.inventory}) | {MAY_BE_SCORE}
    for item in truth.inventory:
        if item.role == "model" and truth.models:
            yield replace(item, role="", warning=MODELS)
        elif item.warning in harmless or (item.role == "score" and truth.path != found.path):
            yield replace(item, role="", warning="")
        elif item.warning == REPEATED_BOXES:
            yield replace(item, remedies=(remedy("Keep one box for each object."),))
        else:
            yield item
    yield from _file_items(found, "predictions")
    for item in found.inventory:
        is_of_truths = item.role in ("area", "crowd", "difficult")
        yield replace(item, role="") if is_of_truths else item

    for path in dict.fromkeys((*classes.names_files, *filter(None, [options.names]))):
        if path != truth.path:
            yield InputItem("file", path.name, role="class names" if path in classes.names_files else "")
    if pairing.images.folder:
        yield InputItem("folder", plain_path(pairing.images.folder).name, role="photos")
    columns = {item.name.casefold() for item in (*truth.inventory, *found.inventory) if item.kind == "column"}
    used = {item.name.casefold() for item in (*truth.inventory, *found.inventory) if item.is_used}
    for role, name in options.columns:
        if name and name.casefold() not in (columns if role is Role.IGNORE else used):
            warning = f"Neither file has a column of that name that can be the {role} of a box."
            yield InputItem("option", f"column {role}={name}", warning=warning)
    if options.box_format:
        name = f"box-format {options.box_format}"
        if options.box_format in (pairing.truth.stated_layout, pairing.found.stated_layout):
            yield InputItem("option", name, role="box layout")
        elif options.box_format is found.layout:
            yield InputItem("option", name)
        else:
            warning = (
                f"The format of {found.path.name} fixes its layout. To overrule that, write FILE: before the value."
            )
            yield InputItem("option", name, warning=warning)
    if options.class_ids:
        warning = "" if classes.rule else f"The classes of {found.path.name} join the truth's by name."
        yield InputItem("option", f"class-ids {options.class_ids}", "", "class ids" if classes.rule else "", warning)


def _file_items(file: BoxFile, role: str) -> Iterator[InputItem]:
    """The files of a folder that were read are too many to name."""
    name = plain_path(file.path).name
    yield InputItem("folder" if file.path.is_dir() else "file", name, role=role)
    if file.files and file.files != (file.path,):
        yield InputItem("file", f"*{file.files[0].suffix} ({counted(len(file.files), 'file')})", name, role)


def _truths(half: Half, classes: ClassJoin) -> Truths:
    def flags(given: Bools | None) -> Bools:
        return np.zeros(len(geometry), dtype=bool) if given is None else given

    geometry, file = Rectangles(half.xywh()), half.file
    area = geometry.area
    if file.area is not None:
        area = np.where(np.isnan(file.area), area, abs(file.area))
    return Truths(half.image, classes.truth_label, geometry, area, flags(file.crowd), flags(file.difficult))


def _run_name(path: Path) -> str:
    """Ultralytics calls every run's folder of boxes "labels"."""
    path = plain_path(path)
    if not path.is_dir():
        return path.stem
    return (path.parent.name if path.name.lower() == "labels" else "") or path.name


def _reading(pairing: Pairing, classes: ClassJoin) -> str:
    def described(role: str, file: BoxFile) -> str:
        facts = [file.format, *([] if file.layout_is_certain else [str(file.layout)])]
        facts += ["fractions"] if file.in_fractions and not file.layout_is_certain else []
        return f'{role} "{file.path.name}" ({", ".join(facts)})'

    parts = [described("truth", pairing.truth.file), described("predictions", pairing.found.file)]
    parts += [f'names "{path.name}"' for path in classes.names_files if path != pairing.truth.file.path]
    parts += [f"class ids {classes.rule}"] if classes.rule not in (None, "as-is") else []
    return " · ".join(parts)
