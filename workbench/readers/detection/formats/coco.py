"""COCO JSON: a data set, or a list of results."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from workbench.core import limits
from workbench.core.box_fields import BoxFormat
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.readers.detection.box_file import (
    BoxFile,
    ClassEntry,
    Id,
    ImageEntry,
    WrittenFederation,
    are_fractions,
    exact_id,
    index_ids,
    plain_id,
)
from workbench.readers.detection.documents import decode_json, has_key, wrong_json
from workbench.readers.detection.extra_fields import ExtraFields, names_in, on_demand
from workbench.readers.detection.fields import Fields, with_role
from workbench.readers.detection.formats.coco_annotations import COCO_BOX, Annotations, read_annotations
from workbench.readers.detection.formats.coco_plain import read_plain_results
from workbench.readers.detection.formats.coco_shapes import CocoShapes
from workbench.readers.detection.formats.json_list import MalformedListError, is_list
from workbench.readers.detection.image_names import base_name
from workbench.readers.detection.written_shapes import SHAPE_FIELDS, outlines_note
from workbench.readers.files import read_text
from workbench.readers.photos import image_stem
from workbench.utils.arrays import Floats, Ints
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

_SHAPE = 'COCO is a list of results, or has "annotations".'
_LEAST_REAL_AREA = 4
_RESULT_ROLES = {
    "image_id": "image",
    "category_id": "class",
    "bbox": "box",
    "score": "score",
    "attributes.rotation": "rotation",
}
_DATA_SET_ROLES = {
    **{f"annotations.{name}": role for name, role in _RESULT_ROLES.items()},
    "annotations.area": "area",
    "annotations.iscrowd": "crowd",
    **with_role("image", "images.id images.file_name"),
    **with_role("image size", "images.width images.height"),
    **with_role("class", "categories.id categories.name"),
}


class _Image(msgspec.Struct):
    id: Id
    file_name: str | None = None
    width: float | None = None
    height: float | None = None
    coco_url: Any = None  # LVIS names an image by this alone
    neg_category_ids: list[Id] | None = None
    not_exhaustive_category_ids: list[Id] | None = None

    @property
    def name(self) -> str | None:
        return self.file_name or (base_name(self.coco_url) if isinstance(self.coco_url, str) else None)


class _Category(msgspec.Struct):
    id: Id
    name: str | int | None = None
    supercategory: Any = None
    frequency: Any = None
    keypoints: Any = None
    skeleton: Any = None


class _DataSet(msgspec.Struct):
    """All but the annotations."""

    images: list[_Image] = []
    categories: list[_Category] = []


_DECODER = msgspec.json.Decoder(dict[str, msgspec.Raw] | list[msgspec.Raw])


def is_coco(head: str) -> bool:
    if head.startswith("["):
        is_result = has_key(head, "image_id") and has_key(head, "bbox", "category_id")
        return is_result or not head[1:].strip().removeprefix("]")
    return head.startswith("{") and bool(re.search(r'"(annotations|images|categories|licenses)"\s*:\s*\[', head))


def read_coco(path: Path, options: ImportOptions, progress: Progress) -> BoxFile:
    plain = read_plain_results(path, progress)
    text = "[]" if plain else read_text(path, options.encoding)
    is_data_set = not is_list(text)
    roles = dict(_DATA_SET_ROLES if is_data_set else _RESULT_ROLES)
    fields = Fields(roles)
    of_images = ExtraFields("image")
    data, annotations = _data_set(path, text, fields, of_images) if is_data_set else (_DataSet(), text)
    if plain:
        boxes, names = plain
        fields.add_record(dict.fromkeys(names))
    else:
        try:
            boxes = read_annotations(path, annotations, fields, progress, is_data_set=is_data_set)
        except MalformedListError:
            decode_json(path, text, _DECODER, "COCO", _SHAPE)  # it raises the error that says where
            raise
    if _has_own_names(data, boxes):
        roles |= with_role("image", "file_name annotations.file_name")
    images, image = _images(path, data, boxes)
    classes, label = _classes(path, data, boxes)
    score, prefix = np.asarray(boxes.score), "annotations." if is_data_set else ""
    angle_notes = _checked_angles(path, boxes)
    filled = [name for name in SHAPE_FIELDS if fields.matters(prefix + name)]
    reader = CocoShapes(path, annotations, boxes, filled, list(map(msgspec.structs.asdict, data.categories)))
    with np.errstate(all="ignore"):
        shapes, xywh = reader.read(), reader.xywh
    roles |= {prefix + name: SHAPE_FIELDS[name].noun for name in reader.boxed_fields}
    unscored = np.isnan(score)
    if not (is_small := np.abs(xywh) < limits.MAGNITUDE).all() or np.isinf(score).any():
        sane = is_small.all(axis=1) & ~np.isinf(score)
        raise InputError(f"{path.name}, box {np.argmin(sane) + 1}: a number is not finite. Correct it.")
    is_predictions = not is_data_set or not unscored.all()
    if unscored.any() and not unscored.all():
        raise InputError(f'{path.name}, box {np.argmax(unscored) + 1}: "score" is missing, though others have it.')

    notes = [] if is_predictions else list(_id_notes(boxes))
    for kind, count, entries in (("images", len(data.images), images), ("categories", len(data.categories), classes)):
        if count and (unlisted := [entry.id for entry in entries[count:]]):
            message = f'{path.name} has boxes for ids that its "{kind}" do not list: {listed(unlisted)}.'
            notes.append(Note("ids-unlisted", f"{message} They are counted."))
    notes += (*outlines_note(path, reader.boxed_count), *angle_notes)
    in_fractions = are_fractions(xywh)
    area = np.asarray(boxes.area) if is_data_set and not in_fractions else None
    if area is not None and _is_placeholder(area, xywh):
        area = None
        message = (
            f'Every "area" in {path.name} is at most 1, as a placeholder is, so the shapes give the sizes instead.'
        )
        notes += [] if is_predictions else [Note("area-placeholder", message)]
    return BoxFile(
        path=path,
        format="COCO",
        images=images,
        classes=classes,
        image=image,
        label=label,
        numbers=xywh,
        layout=BoxFormat.XYWH,
        # Tools write data sets, but results often come from a script of the user's own.
        layout_is_certain=not is_predictions or reader.boxed_count == len(xywh) > 0,
        in_fractions=in_fractions,
        is_predictions=is_predictions,
        lists_empty_images=bool(data.images),
        counts_from_one=not is_data_set and all(map(_is_named_as_by_ultralytics, images)),
        score=None if unscored.any() else score,
        area=area,
        crowd=np.array(boxes.iscrowd, dtype=bool) if is_data_set else None,
        shapes=shapes,
        federated=_federation(data),
        extra_columns=on_demand(of_images, len(images), boxes.extra, len(image)),
        inventory=fields.inventory(path.name),
        notes=tuple(notes),
    )


def _is_placeholder(area: Floats, xywh: Floats) -> bool:
    written = area[~np.isnan(area)]
    return bool(len(written) and abs(written).max() <= 1 and np.median(xywh[:, 2] * xywh[:, 3]) > _LEAST_REAL_AREA)


def _data_set(path: Path, text: str, fields: Fields, of_images: ExtraFields) -> tuple[_DataSet, str]:
    """Returns the images and categories, and the text of the annotations' list."""
    members = decode_json(path, text, _DECODER, "COCO", _SHAPE)
    if not isinstance(members, dict) or "annotations" not in members:
        raise wrong_json(path, "COCO", '"annotations" is missing', _SHAPE)
    if not is_list(annotations := str(members["annotations"], "utf-8")):
        raise wrong_json(path, "COCO", '"annotations" is not a list', _SHAPE)
    try:
        others = {name: msgspec.json.decode(member) for name, member in members.items() if name != "annotations"}
        data = msgspec.convert(others, _DataSet, strict=False)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise wrong_json(path, "COCO", error, _SHAPE) from None
    fields.add_record(others)
    images = others.get("images", [])
    for name in names_in(images):
        if name not in _Image.__struct_fields__:
            of_images.add_values(0, (name,), [image.get(name) for image in images], "images.")
    return data, annotations


def _checked_angles(path: Path, boxes: Annotations) -> list[Note]:
    """A fifth number is Detectron2's angle. Other tools put the score there, or an angle in radians."""
    fifth, score = np.array(list(boxes.angle.values())), np.asarray(boxes.score)[list(boxes.angle)]
    if not fifth.any():
        return []
    if (fifth == score).all() or (np.isnan(score).all() and ((fifth >= 0) & (fifth <= 1)).all()):
        place = f"{path.name}, box {next(iter(boxes.angle)) + 1}"
        raise InputError(f'{place}: the fifth number of "bbox" looks like a score, and not like an angle. {COCO_BOX}')
    if (abs(fifth) > math.pi + 0.01).any():
        return []
    message = (
        f'The fifth number of each "bbox" in {path.name} is read as degrees anticlockwise, as Detectron2 writes it, '
        'though none is past π. Radians clockwise belong under "rbox".'
    )
    return [Note("angles-doubtful", message)]


def _federation(data: _DataSet) -> WrittenFederation | None:
    if all(each.neg_category_ids is None and each.not_exhaustive_category_ids is None for each in data.images):
        return None
    return WrittenFederation(
        [each.neg_category_ids or () for each in data.images],
        [each.not_exhaustive_category_ids or () for each in data.images],
        {each.id: each.frequency[:1].lower() for each in data.categories if isinstance(each.frequency, str)},
    )


def _is_named_as_by_ultralytics(image: ImageEntry) -> bool:
    """The versions that write a file name beside its stem also count the classes from 1."""
    return image.id is not None and plain_id(image.id) == plain_id(image_stem(image.name or ""))


def _has_own_names(data: _DataSet, boxes: Annotations) -> bool:
    return not data.images and len(boxes.file_name) == len(boxes.image_id) and all(boxes.file_name.distinct)


def _images(path: Path, data: _DataSet, boxes: Annotations) -> tuple[list[ImageEntry], Ints]:
    """The listed images, followed by those that only boxes name, and each box's index among them."""
    if _has_own_names(data, boxes):
        names, image, ids = boxes.file_name.distinct, boxes.file_name.index, boxes.image_id.distinct
        own_ids = boxes.image_id.index[np.unique(image, return_index=True)[1]].tolist()
        return [ImageEntry(exact_id(ids[own]), name) for own, name in zip(own_ids, names, strict=True)], image
    images = [ImageEntry(exact_id(i.id), i.name, i.width or 0, i.height or 0) for i in data.images]
    known = _unique_ids(path, "images", [exact_id(each.id) for each in data.images])
    ids, places = index_ids(boxes.image_id.distinct, known, exact_id)
    return images + [ImageEntry(key) for key in ids[len(images) :]], places[boxes.image_id.index]


def _classes(path: Path, data: _DataSet, boxes: Annotations) -> tuple[list[ClassEntry], Ints]:
    known = _unique_ids(path, "categories", [plain_id(each.id) for each in data.categories])
    ids, places = index_ids(boxes.category_id.distinct, known, plain_id)
    label = places[boxes.category_id.index]
    parents = {each.supercategory for each in data.categories[1:] if isinstance(each.supercategory, str)}
    classes = [ClassEntry(plain_id(c.id), None if c.name is None else str(c.name)) for c in data.categories]
    if classes and classes[0].name in parents and not (label == 0).any():
        classes[0] = replace(classes[0], is_heading=True)
    # A word for an id, which nothing explains, is the class's name.
    return classes + [ClassEntry(key, key if isinstance(key, str) else None) for key in ids[len(classes) :]], label


def _unique_ids(path: Path, kind: str, ids: list[Id]) -> list[Id]:
    if repeated := [key for key, count in Counter(ids).items() if count > 1]:
        raise InputError(f'{path.name}: "{kind}" uses an id twice: {listed(repeated)}. Give each its own.')
    return ids


def _id_notes(boxes: Annotations) -> Iterator[Note]:
    ids = Counter(boxes.id)
    faults = ["an annotation has id 0"] if 0 in ids else []
    if repeats := ids.total() - len(ids):
        faults.append(f"{counted(repeats, 'annotation id')} recur")
    if faults:
        yield Note(
            "annotation-ids",
            f"In the truth, {' and '.join(faults)}. That does no harm here, but pycocotools would miscount.",
        )
