"""The corrected truth as YOLO labels: a text file for each image, and a data.yaml with the names."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from pathlib import Path

import numpy as np
import yaml

from workbench.core.geometry import Shape
from workbench.core.keypoints import Keypoints
from workbench.core.options import BoxFormat
from workbench.export.truth.box_changes import BoxChanges, TruthObject, by_image, laid_out, own_format
from workbench.export.truth.writing import encoded
from workbench.readers.detection.class_names import YAML_SUFFIXES
from workbench.readers.detection.documents import read_yaml
from workbench.readers.detection.text import box_lines
from workbench.readers.files import read_verbatim, with_progress
from workbench.utils.arrays import Floats
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

_NAMES_FILE = Path("data.yaml")


def patched(changes: BoxChanges, encoding: str, progress: Progress) -> tuple[dict[Path, bytes], list[str]]:
    """Returns the truth's own files by name, with only the corrected lines changed, and what they cannot hold."""
    source, ids, added = changes.source, changes.class_ids(first=0), by_image(changes.added)
    files, places = dict[Path, bytes](), count()
    for image, file in zip(source.images, with_progress(source.files, "Writing the labels", progress), strict=False):
        text = read_verbatim(file, encoding)
        end = "\r\n" if "\r\n" in text else "\r" if "\r" in text else "\n"
        lines = re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
        for number, words in box_lines("\n".join(line.rstrip("\r\n") for line in lines)):
            place = next(places)
            if place in changes.removed or (place in changes.changed and changes.changed[place][1].crowd):
                lines[number - 1] = ""
            elif place in changes.changed:
                lines[number - 1] = " ".join(_corrected(words, *changes.changed[place], ids, changes)) + end
        text, new = "".join(lines), _new_lines(added.pop(image, []), ids, changes, end)
        if new and text and not text.endswith(("\n", "\r")):
            text += end
        if image not in changes.excluded:
            files[changes.name_of(file)] = encoded(text + new, encoding)
    for image, name in changes.file_names(added, ".txt").items():
        files[name] = files.get(name, b"") + encoded(_new_lines(added[image], ids, changes, "\n"), encoding)
    names = {key: name for name, key in ids.items()}
    if any(name != f"class {key}" for key, name in names.items()):
        files[_NAMES_FILE] = _names_file(names, _keypoint_shape(source.names_file, encoding))
    return files, [*_losses(changes), *_stale_shapes(changes)]


def converted(changes: BoxChanges) -> tuple[dict[Path, bytes], list[str]]:
    """The classes are numbered from 0, in the truth's order."""
    ids = {name: index for index, name in enumerate(changes.classes)}
    objects, files = by_image(each for each in changes.objects if not each.crowd), {}
    for image, name in changes.file_names(changes.kept_images, ".txt").items():
        rows = (f"{ids[each.label]} {' '.join(_shape_words(each, changes))}\n" for each in objects[image])
        files[name] = "".join(rows).encode()
    geometry, settings = changes.dataset.truths.geometry, {}
    if isinstance(geometry, Keypoints):
        skeleton = geometry.skeleton
        settings = {"kpt_shape": [len(skeleton.names), 3], "flip_idx": list(skeleton.mirror)}
    names = _names_file(dict(enumerate(changes.classes)), settings)
    return files | {_NAMES_FILE: names}, [*_losses(changes), *_traced_masks(changes.objects)]


def _corrected(
    words: list[str], old: TruthObject, new: TruthObject, ids: Mapping[str, object], changes: BoxChanges
) -> list[str]:
    label, numbers = words[0] if new.label == old.label else str(ids[new.label]), words[1:]
    if (new.box, new.shape) == (old.box, old.shape):
        return [label, *numbers]
    if new.shape:
        return [label, *_shape_words(new, changes), *(numbers[-1:] if changes.source.has_scores else [])]
    if changes.source.has_polygons and len(numbers) > 5:
        return [label, *_corners(changes, new), *numbers[len(numbers) // 2 * 2 :]]
    return [label, *_words(changes.as_written(new)), *numbers[4:]]


def _new_lines(objects: list[TruthObject], ids: Mapping[str, object], changes: BoxChanges, end: str) -> str:
    """They have the shape of the others, which training requires."""
    source, lines = changes.source, []
    rest = ["0"] * source.keypoint_numbers + (["1"] if source.has_scores else [])
    for each in objects:
        if each.shape and not each.crowd:
            words = [str(ids[each.label]), *_shape_words(each, changes), *(["1"] if source.has_scores else [])]
            lines.append(" ".join(words) + end)
        elif not each.crowd:
            numbers = _corners(changes, each) if source.has_polygons else _words(changes.as_written(each))
            lines.append(" ".join([str(ids[each.label]), *numbers, *rest]) + end)
    return "".join(lines)


def _shape_words(each: TruthObject, changes: BoxChanges) -> list[str]:
    """Returns the numbers of a row in the dataset's shape: a polygon, or a box with any keypoints after it."""
    geometry, box = changes.dataset.truths.geometry, _words(laid_out(changes.fractions(each), BoxFormat.CXCYWH))
    if "segmentation" in each.shape or "poly" in each.shape:
        outline = geometry.adopted(each.box, each.shape, changes.images.photo(each.image).size).outline(0)
        if outline and outline.polygons:
            return _words(changes.points_as_fractions(each, _as_one_polygon(outline.polygons)).ravel())
    if not isinstance(geometry, Keypoints):
        return box if geometry.shape is Shape.BOX else _corners(changes, each)
    count = len(geometry.skeleton.names)
    triples = np.reshape(each.shape.get("keypoints", [0.0] * 3 * count), (count, 3))
    points = changes.points_as_fractions(each, triples[:, :2])
    if changes.source.keypoint_numbers == 2 * count and own_format(changes.source) == "yolo":
        return box + _words(np.where(triples[:, 2:] > 0, points, -1).ravel())
    return box + _words(np.hstack([points, triples[:, 2:]]).ravel())


def _as_one_polygon(polygons: Sequence[Floats]) -> Floats:
    """A row holds one polygon, so further parts and holes hang on it by bridges without width."""
    if len(polygons) == 1:
        return polygons[0]
    return np.vstack([piece for polygon in polygons for piece in (polygon, polygon[:1], polygons[0][:1])])


def _traced_masks(objects: Iterable[TruthObject]) -> Iterator[str]:
    if traced := sum("segmentation" in each.shape for each in objects):
        yield f"YOLO holds polygons, so {counted(traced, 'mask')} may differ by a few pixels along the edge."


def _corners(changes: BoxChanges, each: TruthObject) -> list[str]:
    left, top, right, bottom = laid_out(changes.fractions(each), BoxFormat.XYXY)
    return _words([left, top, right, top, right, bottom, left, bottom])


def _words(numbers: Iterable[float]) -> list[str]:
    return [np.format_float_positional(float(number), precision=10, trim="-") for number in numbers]


def _keypoint_shape(names_file: Path | None, encoding: str) -> dict[str, list[int]]:
    is_yaml = names_file is not None and names_file.suffix.lower() in YAML_SUFFIXES
    document = read_yaml(names_file, encoding) if names_file and is_yaml else None
    lists = {key: document.get(key) for key in ("kpt_shape", "flip_idx")} if isinstance(document, dict) else {}
    return {
        key: list(map(int, values))
        for key, values in lists.items()
        if isinstance(values, list) and all(str(each).isdecimal() for each in values)
    }


def _names_file(names: Mapping[int | str, str] | Mapping[int, str], more: Mapping[str, object]) -> bytes:
    """It names no split, since the images stay where they are."""
    return yaml.safe_dump({"names": dict(names), **more}, allow_unicode=True, sort_keys=False).encode()


def _losses(changes: BoxChanges) -> Iterator[str]:
    if ignored := int(changes.dataset.truths.crowd.sum()):
        yield (
            f"YOLO cannot mark an object as ignored, so the labels leave out {counted(ignored, 'such object')}. "
            "A detection there will count as a false positive."
        )
    if changes.excluded:
        names = listed((changes.images.names[image] for image in sorted(changes.excluded)), 10)
        yield f"YOLO takes an image without labels to be empty, so remove the excluded ones from the images: {names}."


def _stale_shapes(changes: BoxChanges) -> Iterator[str]:
    moved = [new for old, new in changes.changed.values() if (old.box, old.shape) != (new.box, new.shape)]
    yield from _traced_masks((*changes.added, *moved))
    drawn = sum(not each.shape for each in (*changes.added, *moved))
    if drawn and changes.source.has_polygons:
        yield f"The outline is only a rectangle for {counted(drawn, 'moved or added object')}."
    elif drawn and changes.source.keypoint_numbers:
        yield "A moved box keeps its keypoints, which may no longer fit, and an added one has only zeros for them."
