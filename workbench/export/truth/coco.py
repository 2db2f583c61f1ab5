"""The corrected truth as COCO JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import msgspec
import numpy as np

from workbench.core.geometry import Box, Geometry, Shape, ShapeFields, corners_of
from workbench.core.keypoints import Keypoints
from workbench.export.truth.box_changes import BoxChanges, TruthObject, tidy
from workbench.readers.detection.box_file import exact_id, plain_id
from workbench.readers.detection.image_names import base_name
from workbench.readers.files import read_text
from workbench.readers.photos import image_stem
from workbench.utils.text import counted

_Json = dict[str, Any]


def patched(changes: BoxChanges, encoding: str) -> tuple[bytes, list[str]]:
    """Returns the truth's own file with only the corrected fields changed, and what it cannot hold."""
    text = read_text(changes.source.path, encoding)
    document = json.loads(text)
    annotations: list[_Json] = document if isinstance(document, list) else document["annotations"]
    lists: _Json = document if isinstance(document, dict) else {}
    class_ids = _class_ids(changes, lists.get("categories"))
    image_ids = dict(zip(changes.original.truths.image.tolist(), (a["image_id"] for a in annotations), strict=True))
    listed_images = dict(zip(changes.source.images, lists.get("images", ()), strict=False))
    image_ids |= {image: entry["id"] for image, entry in listed_images.items()}

    blanks = _blank_fields(annotations)
    stale = 0
    for place, (old, new) in changes.changed.items():
        annotation = annotations[place]
        if new.label != old.label:
            annotation["category_id"] = class_ids[new.label]
        if new.crowd != old.crowd:
            annotation["iscrowd"] = 1
        if new.given is not None:
            stale += _keeps_a_shape(annotation, new.given)
            _move(annotation, new, changes)
    added = []
    for key, thing in zip(_free_ids(annotations), changes.added, strict=False):
        image_id = image_ids.get(thing.image, exact_id(changes.images.names[thing.image]))
        annotation = _annotation(thing, key, image_id, class_ids) | blanks
        if annotations and not changes.source.states_areas:
            del annotation["area"]
        _move(annotation, thing, changes)
        added.append(annotation)

    losses = list(_losses(changes, stale, annotations, lists_images=bool(listed_images)))
    annotations[:] = [each for place, each in enumerate(annotations) if place not in changes.removed] + added
    if listed_images:
        lists["images"] = [entry for image, entry in listed_images.items() if image not in changes.excluded]
    indent = re.match(r"\s*[\[{]\r?\n([ \t]+)", text)
    return json.dumps(document, indent=indent[1] if indent else None).encode() + b"\n", losses


def converted(changes: BoxChanges) -> tuple[bytes, list[str]]:
    """Returns the file, and what it cannot hold. An image whose name is a number takes it as its id, as in results."""
    names, class_ids = changes.images.names, changes.class_ids(first=1)
    ids = [plain_id(image_stem(base_name(name))) for name in names]
    if len(set(ids)) < len(ids) or not all(isinstance(key, int) for key in ids):
        ids = list(range(1, len(names) + 1))
    images = []
    for image in changes.kept_images:
        size = dict(zip(("width", "height"), map(tidy, changes.size(image) or ()), strict=False))
        images.append({"id": ids[image], "file_name": changes.file_name(image), **size})
    geometry = changes.dataset.truths.geometry
    skeleton = _skeleton_fields(geometry)
    annotations = []
    for key, thing in enumerate(map(changes.in_pixels, changes.objects), 1):
        shape = _shape_fields(thing.shape) or _stand_in(geometry, thing.box)
        annotations.append(_annotation(thing, key, ids[thing.image], class_ids) | shape)
    document = {
        "info": {"description": "Corrected truth"},
        "images": images,
        "categories": [{"id": key, "name": name, **skeleton} for name, key in class_ids.items()],
        "annotations": annotations,
    }
    unmasked = int(geometry.unlabelled.sum()) if geometry.shape is Shape.MASK else 0
    return json.dumps(document).encode() + b"\n", list(_rectangle_words(unmasked))


def _stand_in(geometry: Geometry, box: Box) -> _Json:
    """Returns the shape of an object that has only a box, since pycocotools needs one for every object."""
    if isinstance(geometry, Keypoints):
        return {"keypoints": [0] * 3 * len(geometry.skeleton.names), "num_keypoints": 0}
    return {"segmentation": _rectangle(box)} if geometry.shape is Shape.MASK else {}


def _rectangle(box: Box) -> list[list[float]]:
    return [list(map(tidy, corners_of(np.array([box])).ravel().tolist()))]


def _skeleton_fields(geometry: Geometry) -> _Json:
    if not isinstance(geometry, Keypoints):
        return {}
    return {"keypoints": geometry.skeleton.names, "skeleton": [(a + 1, b + 1) for a, b in geometry.skeleton.links]}


def _class_ids(changes: BoxChanges, categories: list[_Json] | None) -> dict[str, Any]:
    """Returns the ids as the file spells them. A new class joins the `categories`."""
    ids: dict[str, Any] = changes.class_ids(first=1)
    if not categories:
        return ids
    ids |= {name: entry["id"] for name, entry in zip(changes.classes, categories, strict=False)}
    categories += [{"id": ids[name], "name": name} for name in changes.classes[len(changes.source.class_ids) :]]
    return ids


def _keeps_a_shape(annotation: _Json, given: ShapeFields) -> bool:
    """Returns whether a move leaves the annotation's mask or keypoints as they were."""
    replaced = _shape_fields(given)
    return any(annotation.get(name) and name not in replaced for name in ("segmentation", "keypoints"))


def _move(annotation: _Json, new: TruthObject, changes: BoxChanges) -> None:
    annotation["bbox"] = list(map(tidy, changes.as_written(new)))
    annotation.pop("rbox", None)
    annotation.pop("poly", None)
    annotation |= _shape_fields(new.given or {})
    if Shape.MASK in changes.source.shapes and not annotation.get("segmentation"):
        annotation["segmentation"] = _rectangle(changes.fractions(new) if changes.source.in_fractions else new.box)
    if "area" in annotation:
        annotation["area"] = tidy(new.area)
    if isinstance(attributes := annotation.get("attributes"), dict) and attributes.get("rotation"):
        attributes["rotation"] = 0  # the new box is upright, or has its corners


def _annotation(each: TruthObject, key: int, image_id: object, class_ids: Mapping[str, object]) -> _Json:
    return {
        "id": key,
        "image_id": image_id,
        "category_id": class_ids[each.label],
        "bbox": list(map(tidy, each.box)),
        "area": tidy(each.area),
        "iscrowd": int(each.crowd),
    }


def _shape_fields(shape: ShapeFields) -> _Json:
    """Corners are a mask's polygon too, which is how MMRotate reads them from COCO files."""
    fields: _Json = msgspec.to_builtins(shape)
    if "keypoints" in fields:
        fields["num_keypoints"] = sum(flag > 0 for flag in fields["keypoints"][2::3])
    if "poly" in fields:
        fields["segmentation"] = [fields["poly"]]
    return fields


def _blank_fields(annotations: list[_Json]) -> _Json:
    """Tools expect every annotation to have these if one does."""
    numbers = max((len(annotation.get("keypoints") or ()) for annotation in annotations), default=0)
    blanks = {"segmentation": [], "keypoints": [0] * numbers, "num_keypoints": 0, "score": 1}
    used = {name for annotation in annotations for name in blanks if annotation.get(name) is not None}
    return {name: value for name, value in blanks.items() if name in used}


def _free_ids(annotations: list[_Json]) -> Iterator[int]:
    ids = (plain_id(each.get("id") or 0) for each in annotations)
    return count(int(max((key for key in ids if isinstance(key, int | float)), default=0)) + 1)


def _rectangle_words(count: int) -> Iterator[str]:
    if count:
        yield f"The mask is only a filled box for {counted(count, 'object')} that had none."


def _losses(changes: BoxChanges, stale: int, annotations: list[_Json], *, lists_images: bool) -> Iterator[str]:
    if stale:
        yield f"The mask or the keypoints are unchanged for {counted(stale, 'moved box')}, and may no longer fit."
    if Shape.MASK in changes.source.shapes:
        yield from _rectangle_words(sum("segmentation" not in _shape_fields(new.given or {}) for new in changes.added))
        kept = (annotation for place, annotation in enumerate(annotations) if place not in changes.removed)
        unmasked = sum(not annotation.get("segmentation") for annotation in kept)
        if unmasked:
            yield f"As in the original, there is no mask for {counted(unmasked, 'object')}. pycocotools needs one."
    if changes.excluded and not lists_images:
        yield "The file lists no images, so an excluded image cannot be told from one without objects."
