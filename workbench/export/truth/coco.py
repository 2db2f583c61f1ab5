"""The corrected truth as COCO JSON."""

import json
import re
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import msgspec

from workbench.core.geometry import Geometry
from workbench.core.keypoints import Keypoints
from workbench.export.truth.box_changes import BoxChanges, TruthObject, tidy
from workbench.readers.detection.box_file import exact_id, plain_id
from workbench.readers.detection.image_names import base_name, image_stem
from workbench.readers.files import read_text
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

    stale = 0
    for place, (old, new) in changes.changed.items():
        annotation = annotations[place]
        if new.label != old.label:
            annotation["category_id"] = class_ids[new.label]
        if new.crowd != old.crowd:
            annotation["iscrowd"] = 1
        if (new.box, new.area, new.shape) != (old.box, old.area, old.shape):
            _move(annotation, new, changes)
            stale += any(
                annotation.get(name) and name not in _shape_fields(new) for name in ("segmentation", "keypoints")
            )
    added = []
    for key, each in zip(_free_ids(annotations), changes.added, strict=False):
        image_id = image_ids.get(each.image, exact_id(changes.images.names[each.image]))
        own = _annotation(each, key, image_id, class_ids) | {"bbox": list(map(tidy, changes.as_written(each)))}
        added.append(own | _blank_fields(annotations[0] if annotations else {}) | _shape_fields(each))

    losses = list(_losses(changes, stale, annotations, lists_images=bool(listed_images)))
    annotations[:] = [each for place, each in enumerate(annotations) if place not in changes.removed] + added
    if listed_images:
        lists["images"] = [entry for image, entry in listed_images.items() if image not in changes.excluded]
    indent = re.match(r"\s*[\[{]\r?\n([ \t]+)", text)
    return json.dumps(document, indent=indent[1] if indent else None).encode() + b"\n", losses


def converted(changes: BoxChanges) -> bytes:
    """An image whose name is a number takes it as its id, since results name such images so."""
    names, class_ids = changes.images.names, changes.class_ids(first=1)
    ids = [plain_id(image_stem(base_name(name))) for name in names]
    if len(set(ids)) < len(ids) or not all(isinstance(key, int) for key in ids):
        ids = list(range(1, len(names) + 1))
    images = []
    for image in changes.kept_images:
        size = dict(zip(("width", "height"), map(tidy, changes.size(image) or ()), strict=False))
        images.append({"id": ids[image], "file_name": names[image], **size})
    skeleton = _skeleton_fields(changes.dataset.truths.geometry)
    objects = enumerate(map(changes.in_pixels, changes.objects), 1)
    document = {
        "info": {"description": "Corrected truth"},
        "images": images,
        "categories": [{"id": key, "name": name, **skeleton} for name, key in class_ids.items()],
        "annotations": [_annotation(each, key, ids[each.image], class_ids) for key, each in objects],
    }
    return json.dumps(document).encode() + b"\n"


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


def _move(annotation: _Json, new: TruthObject, changes: BoxChanges) -> None:
    annotation["bbox"] = list(map(tidy, changes.as_written(new)))
    annotation.pop("rbox", None)
    annotation.pop("poly", None)
    annotation |= _shape_fields(new)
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
        **_shape_fields(each),
    }


def _shape_fields(each: TruthObject) -> _Json:
    """Corners are a mask's polygon too, which is how MMRotate reads them from COCO files."""
    fields: _Json = msgspec.to_builtins(each.shape)
    if "keypoints" in fields:
        fields["num_keypoints"] = sum(flag > 0 for flag in fields["keypoints"][2::3])
    if "poly" in fields:
        fields["segmentation"] = [fields["poly"]]
    return fields


def _blank_fields(model: _Json) -> _Json:
    """Tools expect every annotation to have these if one does."""
    blanks = {"segmentation": [], "keypoints": [0] * len(model.get("keypoints") or ()), "num_keypoints": 0, "score": 1}
    return {name: value for name, value in blanks.items() if model.get(name) is not None}


def _free_ids(annotations: list[_Json]) -> Iterator[int]:
    ids = (plain_id(each.get("id") or 0) for each in annotations)
    return count(int(max((key for key in ids if isinstance(key, int | float)), default=0)) + 1)


def _losses(changes: BoxChanges, stale: int, annotations: list[_Json], *, lists_images: bool) -> Iterator[str]:
    if stale:
        yield f"The mask or the keypoints are unchanged for {counted(stale, 'moved box')}, and may no longer fit."
    unmasked = sum("segmentation" not in _shape_fields(each) for each in changes.added)
    if unmasked and any(each.get("segmentation") for each in annotations):
        yield f"There is a box but no mask for {counted(unmasked, 'added object')}."
    if changes.excluded and not lists_images:
        yield "The file lists no images, so an excluded image cannot be told from one without objects."
