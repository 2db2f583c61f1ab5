"""The corrected truth as YOLO labels: a text file for each image, and a data.yaml with the names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path

import numpy as np
import yaml

from workbench.core.options import BoxFormat
from workbench.export.truth.box_changes import BoxChanges, TruthObject, by_image, laid_out
from workbench.export.truth.writing import encoded
from workbench.readers.detection.class_names import YAML_SUFFIXES
from workbench.readers.detection.documents import read_yaml
from workbench.readers.detection.text import box_lines
from workbench.readers.files import read_verbatim, with_progress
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
        rows = ((ids[each.label], laid_out(changes.fractions(each), BoxFormat.CXCYWH)) for each in objects[image])
        files[name] = "".join(f"{key} {' '.join(_words(numbers))}\n" for key, numbers in rows).encode()
    return files | {_NAMES_FILE: _names_file(dict(enumerate(changes.classes)), {})}, list(_losses(changes))


def _corrected(
    words: list[str], old: TruthObject, new: TruthObject, ids: Mapping[str, object], changes: BoxChanges
) -> list[str]:
    label, numbers = words[0] if new.label == old.label else str(ids[new.label]), words[1:]
    if new.box == old.box:
        return [label, *numbers]
    if changes.source.has_polygons and len(numbers) > 5:
        return [label, *_corners(changes, new), *numbers[len(numbers) // 2 * 2 :]]
    return [label, *_words(changes.as_written(new)), *numbers[4:]]


def _new_lines(objects: list[TruthObject], ids: Mapping[str, object], changes: BoxChanges, end: str) -> str:
    """They have the shape of the others, which training requires."""
    source, lines = changes.source, []
    rest = ["0"] * source.keypoint_numbers + (["1"] if source.has_scores else [])
    for each in objects:
        if not each.crowd:
            numbers = _corners(changes, each) if source.has_polygons else _words(changes.as_written(each))
            lines.append(" ".join([str(ids[each.label]), *numbers, *rest]) + end)
    return "".join(lines)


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
    drawn = len(changes.added) + sum(old.box != new.box for old, new in changes.changed.values())
    if drawn and changes.source.has_polygons:
        yield f"The outline is only a rectangle for {counted(drawn, 'moved or added object')}."
    elif drawn and changes.source.keypoint_numbers:
        yield "A moved box keeps its keypoints, which may no longer fit, and an added one has only zeros for them."
