"""Pascal VOC XML: a file an image."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.detection.box_file import BoxFile, ImageEntry
from workbench.readers.detection.documents import read_xml, xml_root_tag
from workbench.readers.detection.fields import Fields, with_role
from workbench.readers.detection.formats.drawings import ATTRIBUTE_ROLES, Drawings, number, optional_number, turned
from workbench.readers.files import with_progress
from workbench.utils.progress import Progress

_ROLES = {
    "filename": "image",
    **with_role("image size", "size.width size.height"),
    "object.name": "class",
    **with_role("box", "xmin ymin xmax ymax", "object.bndbox."),
    **with_role("score", "object.score object.confidence"),
    **{f"object.{name}": role for name, role in ATTRIBUTE_ROLES.items()},
    "object.attributes.attribute": "attributes",
    "object.rotation": "rotation",
}


def is_voc(head: str) -> bool:
    return xml_root_tag(head) == "annotation"


def read_voc(path: Path, files: Sequence[Path], options: ImportOptions, progress: Progress) -> BoxFile:
    drawings = Drawings(path, "VOC XML", Fields(_ROLES))
    for file in with_progress(files, f"Reading {path.name}", progress):
        root = read_xml(file, options.encoding)
        if root.tag != "annotation":
            drawings.strays.append(file)
            continue
        drawings.fields.add_element(root)
        size = root.find("size")
        width, height = (
            0 if size is None else optional_number(size.findtext(side), file.name, side) or 0
            for side in ("width", "height")
        )
        drawings.add_image_of(file, ImageEntry(None, root.findtext("filename"), width, height))
        for index, thing in enumerate(root.iter("object"), 1):
            _add_object(drawings, thing, f"{file.name}, object {index}")
    return drawings.box_file()


def _add_object(drawings: Drawings, thing: Element, place: str) -> None:
    """Only its own children are read: a <part> has a name and a box too."""
    if (box := thing.find("bndbox")) is None:
        raise InputError(f"{place}: <bndbox> is missing. Add it, with <xmin>, <ymin>, <xmax> and <ymax>.")
    left, top, right, bottom = (number(box.findtext(tag), place, tag) for tag in ("xmin", "ymin", "xmax", "ymax"))
    score = optional_number(thing.findtext("score") or thing.findtext("confidence"), place, "score")
    # CVAT adds its own attributes, a rotation among them.
    added = {
        each.findtext("name", "").lower(): each.findtext("value") for each in thing.iterfind("attributes/attribute")
    }
    drawings.fields.add_record(added, "object.")
    attributes = {child.tag: child.text for child in thing} | added
    degrees = optional_number(attributes.get("rotation"), place, "rotation") or 0
    if degrees % 360:
        drawings.add_turned_box(
            place, thing.findtext("name"), turned((left, top, right, bottom), degrees), score, attributes
        )
    else:
        drawings.add_box(place, thing.findtext("name"), (left, top, right, bottom), score, attributes)
    own = {child.tag: child.text for child in thing if not len(child) and child.tag != "name"}
    drawings.of_objects.add_record(drawings.last_box, own | added, "object.")
