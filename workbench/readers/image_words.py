"""A Reading of boxes or label images, in words."""

from collections.abc import Collection, Iterator
from pathlib import Path

from workbench.core.box_fields import fields_in_words
from workbench.core.image_reading import ALL_IMAGES, ImageReading
from workbench.core.options import ClassIds, PairBy
from workbench.readers.files import plain_path
from workbench.readers.name_patterns import AS_THEY_ARE

PAIRING_WORDS = {
    PairBy.NAME: "their names",
    PairBy.ID: "their ids",
    PairBy.INNER_NAME: "the names inside the files",
    PairBy.ORIGINAL_NAME: "their names without Roboflow's hash",
    PairBy.ORDER: "their order",
}
CLASS_ID_WORDS = {
    ClassIds.AS_IS: "taken as they are",
    ClassIds.PLUS_ONE: "raised by one",
    ClassIds.MINUS_ONE: "lowered by one",
    ClassIds.COCO80: "mapped between COCO's 80 and 91",
    ClassIds.CITYSCAPES: "Cityscapes' training ids",
}
_WITHOUT_A_CHOICE = ("truth_path", "split", "patterns", "pair_by", "layout", "class_ids")
_MOST_MAPPED = 4


def short_path(path: Path) -> str:
    """Returns the name with its folder's, since many files of a project have the same name."""
    path = plain_path(path)
    return f"{path.parent.name}/{path.name}"


def name_in_project(path: Path, root: Path | None) -> str:
    """Returns the path from the folder in which it was found, or its name if it was given itself."""
    path = plain_path(path)
    return path.relative_to(plain_path(root)).as_posix() if root and path != plain_path(root) else path.name


def split_words(split: str) -> str:
    return "whole set" if split == ALL_IMAGES else f"{split} split"


def pairing_facts(reading: ImageReading) -> list[str]:
    """Returns words on how the images pair, unless that goes without saying."""
    facts = []
    if reading.patterns and reading.patterns != AS_THEY_ARE:
        facts.append("{1} paired with {0}".format(*reading.patterns))
    if reading.pair_by and reading.pair_by not in (PairBy.NAME, PairBy.ID):
        facts.append(f"images paired by {PAIRING_WORDS[reading.pair_by]}")
    return facts


def reading_words(reading: ImageReading, parts: Collection[str]) -> tuple[str, str]:
    """Returns a title and a detail, which say what the Reading makes of those parts."""
    is_one_source = reading.path == reading.truth_path and not reading.patterns
    usual_parts = ("truth_path", "split") if is_one_source else _WITHOUT_A_CHOICE
    title, *others = list(_sentences(reading, parts)) or _sentences(reading, usual_parts)
    return title, ". ".join(others)


def _sentences(reading: ImageReading, parts: Collection[str]) -> Iterator[str]:
    assert reading.truth_path is not None
    if "split" in parts and reading.split:
        yield f"The truth is the {split_words(reading.split)}"
    if "truth_path" in parts:
        yield f"The truth is {short_path(reading.truth_path)}"
    if "patterns" in parts and reading.patterns and reading.patterns != AS_THEY_ARE:
        yield "The files {1} predict the files {0}".format(*reading.patterns)
    if "pair_by" in parts and reading.pair_by:
        yield f"Images pair by {PAIRING_WORDS[reading.pair_by]}"
    if "truth_fields" in parts and reading.truth_fields:
        yield f"A true line is {fields_in_words(reading.truth_fields)}"
    if "fields" in parts and reading.fields:
        yield f"A predicted line is {fields_in_words(reading.fields)}"
    if "truth_layout" in parts and reading.truth_layout:
        yield f"True boxes are {reading.truth_layout.words}"
    if "layout" in parts and reading.layout:
        yield f"Predicted boxes are {reading.layout.words}"
    if "class_ids" in parts and reading.class_ids and not reading.label_map:
        yield f"Predicted ids are {CLASS_ID_WORDS[reading.class_ids]}"
    if "names" in parts and reading.names:
        yield f"They are named by {reading.names.name}"
    if "label_map" in parts and reading.label_map:
        mapped = [f"{value} is {true_value}" for value, true_value in reading.label_map[:_MOST_MAPPED]]
        yield f"The predicted {', '.join(mapped)}{', and so on' if len(reading.label_map) > _MOST_MAPPED else ''}"
    if "ignore_label" in parts:
        is_none = reading.ignore_label is None or reading.ignore_label < 0
        yield "Every true value is a class" if is_none else f"Pixels whose truth is {reading.ignore_label} are left out"
