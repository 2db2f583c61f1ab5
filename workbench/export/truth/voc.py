"""The corrected truth as Pascal VOC XML, a file for each image."""

import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from workbench.core.box_fields import BoxFormat
from workbench.export.truth.box_changes import BoxChanges, TruthObject, by_image, laid_out, tidy
from workbench.readers.detection.image_names import base_name
from workbench.readers.files import read_verbatim, reading, with_progress
from workbench.utils.progress import Progress
from workbench.utils.text import counted

_SIDES = ("xmin", "ymin", "xmax", "ymax")
_ROUNDING_PIXELS = 0.02


def patched(changes: BoxChanges, encoding: str, progress: Progress) -> tuple[dict[Path, bytes], list[str]]:
    """Returns the truth's own files by name, and what they cannot hold. One without corrections is only copied."""
    files, added, stale = dict[Path, bytes](), by_image(changes.added), 0
    images, places = iter(changes.source.images), count()
    for file in with_progress(changes.source.files, "Writing the labels", progress):
        text = read_verbatim(file, encoding)
        parser = ElementTree.XMLParser(target=ElementTree.TreeBuilder(insert_comments=True, insert_pis=True))
        root = ElementTree.fromstring(text.lstrip("\ufeff").lstrip(), parser)
        if _tag(root) != "annotation":
            continue
        image = next(images)
        things = {next(places): each for each in root.iter() if _tag(each) == "object"}
        if image in changes.excluded:
            continue
        if not added[image] and not any(place in changes.removed or place in changes.changed for place in things):
            with reading(file):
                files[changes.name_of(file)] = file.read_bytes()
            continue
        parents = {child: parent for parent in root.iter() for child in parent}
        for place, thing in things.items():
            if place in changes.removed:
                parents[thing].remove(thing)
            elif place in changes.changed:
                old, new = changes.changed[place]
                _correct(thing, old, new, changes)
                stale += old.box != new.box and any(_tag(child) in ("part", "polygon") for child in thing)
        for each in added[image]:
            _add(root, each, _class_name(each, changes), changes.as_written(each))
        files[changes.name_of(file)] = _content(root, text, encoding)
    parts = [f"The parts are unchanged for {counted(stale, 'moved box')}, and may no longer fit."] if stale else []
    ignored = sum(each.crowd for each in changes.added) + sum(
        new.crowd > old.crowd for old, new in changes.changed.values()
    )
    if any(thing.given for thing in (*changes.added, *(new for _, new in changes.changed.values()))):
        parts.append("VOC holds upright boxes, so an added or moved object is written as the box around it.")
    return files, [*parts, *_ignored_words(ignored)]


def converted(changes: BoxChanges) -> tuple[dict[Path, bytes], list[str]]:
    objects, files = by_image(map(changes.in_pixels, changes.objects)), {}
    for image, name in changes.file_names(changes.kept_images, ".xml").items():
        root = Element("annotation")
        _set(root, "filename", base_name(changes.file_name(image)))
        for side, length in zip(("width", "height"), changes.size(image) or (), strict=False):
            _set(_child(root, "size"), side, tidy(length))
        for each in objects[image]:
            corners = laid_out(each.box, BoxFormat.XYXY)
            _add(root, each, each.label, _whole_again(corners) if changes.source.in_fractions else corners)
        ElementTree.indent(root)
        files[name] = _content(root, "", "utf-8")
    return files, list(_ignored_words(int(changes.dataset.truths.crowd.sum())))


def _whole_again(corners: list[float]) -> list[float]:
    """Returns whole corners if they were whole before they were written as fractions with a few decimals."""
    whole = [float(round(corner)) for corner in corners]
    is_near = all(abs(corner - rounded) < _ROUNDING_PIXELS for corner, rounded in zip(corners, whole, strict=True))
    return whole if is_near else corners


def _correct(thing: Element, old: TruthObject, new: TruthObject, changes: BoxChanges) -> None:
    if new.label != old.label:
        _set(thing, "name", _class_name(new, changes))
    if new.box != old.box:
        _set_box(thing, changes.as_written(new))
        _overrule(thing, "rotation", 0)  # the new box is upright
    if new.crowd != old.crowd:
        for flag in ("difficult", "iscrowd"):
            _set(thing, flag, 1)
            _overrule(thing, flag, 1)


def _add(root: Element, each: TruthObject, name: str, corners: list[float]) -> None:
    thing = _child(root, "object", is_new=True)
    fields = {"name": name, "pose": "Unspecified", "truncated": 0, "difficult": int(each.difficult or each.crowd)}
    for tag, value in (fields | ({"iscrowd": 1} if each.crowd else {})).items():
        _set(thing, tag, value)
    _set_box(thing, corners)
    if root.text and "\n" in root.text:
        step = root.text.rpartition("\n")[2]
        ElementTree.indent(thing, step, level=1)
        thing.tail = "\n"
        if len(root) > 1:
            root[-2].tail = f"\n{step}"


def _class_name(each: TruthObject, changes: BoxChanges) -> str:
    """Some files have numbers for names."""
    is_numbered = any(key is not None for key in changes.source.class_ids)
    return str(changes.class_ids(first=0)[each.label]) if is_numbered else each.label


def _set_box(thing: Element, corners: list[float]) -> None:
    for side, number in zip(_SIDES, corners, strict=True):
        _set(_child(thing, "bndbox"), side, tidy(number))


def _overrule(thing: Element, name: str, value: int) -> None:
    """Sets a field where the object has it: as an element, or among CVAT's attributes."""
    for each in thing:
        if _tag(each) == name:
            each.text = str(value)
        for attribute in each if _tag(each) == "attributes" else ():
            if any(_tag(child) == "name" and (child.text or "").lower() == name for child in attribute):
                _set(attribute, "value", value)


def _set(parent: Element, tag: str, value: object) -> None:
    _child(parent, tag).text = str(value)


def _child(parent: Element, tag: str, *, is_new: bool = False) -> Element:
    """Returns the first child of that tag, which is made if there is none."""
    found = None if is_new else next((each for each in parent if _tag(each) == tag), None)
    return SubElement(parent, "".join(parent.tag.rpartition("}")[:2]) + tag) if found is None else found


def _tag(element: Element) -> str:
    """As the reader sees it. A comment has none."""
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def _content(root: Element, original: str, encoding: str) -> bytes:
    """Keeps what stood before the root, such as the declaration, and the kind of line end."""
    head = re.match(r"\ufeff?(?:\s*(?:<\?.*?\?>|<!--.*?-->))*\s*", original, re.DOTALL)
    body = ElementTree.tostring(root, encoding="unicode") + "\n"
    text = (head[0] if head else "") + (body.replace("\n", "\r\n") if "\r\n" in original else body)
    return text.encode(encoding, errors="xmlcharrefreplace")


def _ignored_words(ignored: int) -> Iterator[str]:
    if ignored:
        yield (
            f"VOC has no crowd regions, so <difficult> marks {counted(ignored, 'ignored object')}. "
            "Each also has <iscrowd>, which other tools may not read."
        )
