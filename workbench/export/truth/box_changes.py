"""What the corrections have done to a truth of boxes, in the terms of its files."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.box_import import TruthSource
from workbench.core.corrections import Action, Corrections
from workbench.core.detection import DetectionDataset, DetectionRun
from workbench.core.errors import InputError
from workbench.core.geometry import Box, ShapeFields
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.image_names import base_name
from workbench.readers.photos import image_stem, photo_path, upright_size
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import cached_property
from workbench.utils.text import listed, quoted


@dataclass(frozen=True)
class TruthObject:
    image: int
    label: str
    box: Box
    area: float
    crowd: bool
    difficult: bool
    shape: ShapeFields  # the one that is scored, in the dataset's units
    given: ShapeFields | None  # what corrections have given it beyond its box, if it was added or moved


def own_format(source: TruthSource) -> str | None:
    """Returns "coco", "yolo" or "voc", or None if the truth is in a format that is not written."""
    return {"COCO": "coco", "YOLO": "yolo", "VOC XML": "voc"}.get(
        "YOLO" if source.format.startswith("YOLO") else source.format
    )


class BoxChanges:
    """An object of the files goes by its place among all of theirs, and an image by its index in the dataset."""

    def __init__(self, run: DetectionRun, corrections: Corrections) -> None:
        self.source, self.dataset = run.truth_source, run.dataset
        self.images = run.dataset.images
        self._given = run.given_shapes
        self.original = (run.original or run).dataset
        named = (each.image for each in corrections if each.action is Action.EXCLUDE and each.image is not None)
        self.excluded = {image for name in named if (image := self.images.find(str(name))) is not None}
        old, new = self.original.truths, self.dataset.truths
        kept = new.ids[new.ids < len(old)]  # ids rise, and those of added objects come last
        self.removed: set[int] = set(np.setdiff1d(old.ids, kept).tolist())
        differs = (old.label[kept] != new.label[: len(kept)]) | (old.crowd[kept] != new.crowd[: len(kept)])
        differs |= np.isin(kept, list(self._given))
        before = _objects(self.original, kept[differs], {})
        pairs = zip(before, _objects(self.dataset, np.flatnonzero(differs), self._given), strict=True)
        # Each as it was, and as it is.
        self.changed: dict[int, tuple[TruthObject, TruthObject]] = dict(zip(kept[differs].tolist(), pairs, strict=True))
        self.added = _objects(self.dataset, np.arange(len(kept), len(new)), self._given)

    @cached_property
    def objects(self) -> list[TruthObject]:
        """All those of the corrected truth."""
        return _objects(self.dataset, np.arange(len(self.dataset.truths)), self._given)

    def file_name(self, image: int) -> str:
        """Returns the image's name with its file's suffix, which a folder of labels does not tell."""
        name = self.images.names[image]
        photo = photo_path(self.images.folder, name) if image_stem(name) == name else None
        return name + photo.suffix if photo and photo.name != base_name(name) else name

    @property
    def kept_images(self) -> list[int]:
        return [image for image in range(len(self.images)) if image not in self.excluded]

    @cached_property
    def classes(self) -> list[str]:
        """The truth's own, and then those that the corrections have brought in. The others are only predicted."""
        used, own = set(np.unique(self.dataset.truths.label).tolist()), len(self.source.class_ids)
        return [name for index, name in enumerate(self.dataset.classes) if index < own or index in used]

    def class_ids(self, first: int) -> dict[str, int | str]:
        """Returns each class's id: that in the files, that in a name such as "class 7", or the next from `first`."""
        ids = {name: key for name, key in zip(self.classes, self.source.class_ids, strict=False) if key is not None}
        numbered = {name: int(found[1]) for name in self.dataset.classes if (found := _NUMBERED.fullmatch(name))}
        taken = [key for key in (*ids.values(), *numbered.values()) if isinstance(key, int)]
        free = max(taken, default=first - 1) + 1
        for name in self.classes:
            if name not in ids and name in numbered and numbered[name] not in ids.values():
                ids[name] = numbered[name]
            elif name not in ids:
                ids[name], free = free, free + 1
        return ids

    def size(self, image: int) -> tuple[float, float] | None:
        """Returns the width and height in pixels, from the annotations or else from the image file."""
        photo = self.images.photo(image)
        return photo.size if self.dataset.in_pixels and all(photo.size) else upright_size(photo)

    def in_pixels(self, each: TruthObject) -> TruthObject:
        if self.dataset.in_pixels:
            return each
        size = self._needed_size(each.image)
        shape: ShapeFields = {}
        if "poly" in each.shape:
            shape["poly"] = tuple((np.reshape(each.shape["poly"], (4, 2)) * size).ravel().tolist())
        return replace(each, box=_scaled(each.box, *size), area=each.area * size[0] * size[1], shape=shape)

    def fractions(self, each: TruthObject) -> Box:
        if not self.dataset.in_pixels:
            return each.box
        width, height = self._needed_size(each.image)
        return _scaled(each.box, 1 / width, 1 / height)

    def points_as_fractions(self, each: TruthObject, points: Floats) -> Floats:
        """Returns points of the object's shape, given along the last axis as x and y, as fractions of its image."""
        return points / self._needed_size(each.image) if self.dataset.in_pixels else points

    def as_written(self, each: TruthObject) -> list[float]:
        """Returns the object's four numbers in the unit and the layout of the truth's files."""
        return laid_out(self.fractions(each) if self.source.in_fractions else each.box, self.source.layout)

    def file_names(self, images: Iterable[int], suffix: str) -> dict[int, Path]:
        """Returns a relative path for each image's labels. It has the image's folders only where stems repeat."""
        parts = {image: _plain_parts(image_stem(self.images.names[image])) for image in images}
        stems = Counter(own[-1].casefold() for own in parts.values())
        names = {image: "/".join(own if stems[own[-1].casefold()] > 1 else own[-1:]) for image, own in parts.items()}
        if twice := [name for name, count in Counter(map(str.casefold, names.values())).items() if count > 1]:
            advice = remedy("Give ", OptionValue("format", "coco"), ".")
            raise InputError(f"Several images would share a file of labels: {listed(twice)}.", advice)
        return {image: Path(name + suffix) for image, name in names.items()}

    def name_of(self, file: Path) -> Path:
        """Returns the path of one of the truth's files from their common folder."""
        return Path(os.path.relpath(file, self._home))

    @cached_property
    def _home(self) -> str:
        return os.path.commonpath({file.parent for file in self.source.files})

    def _needed_size(self, image: int) -> tuple[float, float]:
        if size := self.size(image):
            return size
        advice = remedy("Name the folder of images with ", OptionValue("images"), ".")
        raise InputError(f"That format needs the size of the image {quoted(self.images.names[image])}.", advice)


_NUMBERED = re.compile(r"class (\d+)", re.ASCII)


def by_image(objects: Iterable[TruthObject]) -> defaultdict[int, list[TruthObject]]:
    grouped = defaultdict[int, list[TruthObject]](list)
    for each in objects:
        grouped[each.image].append(each)
    return grouped


def laid_out(box: Box, layout: BoxFormat) -> list[float]:
    x, y, width, height = box
    if layout is BoxFormat.XYXY:
        return [x, y, x + width, y + height]
    return [x + width / 2, y + height / 2, width, height] if layout is BoxFormat.CXCYWH else list(box)


def tidy(number: float) -> float:
    """Returns the number without the noise of arithmetic, and as an integer if it is whole."""
    rounded = round(float(number), 10)
    return int(rounded) if rounded.is_integer() else rounded


def _scaled(box: Box, across: float, down: float) -> Box:
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down


def _plain_parts(name: str) -> list[str]:
    """A name comes from a file of annotations, and must not lead out of the folder."""
    path = PureWindowsPath(name)
    parts = [re.sub(r'[\0-\x1f<>:"|?*]', "_", part) for part in path.parts if part not in (path.anchor, "..")]
    return parts or ["image"]


def _objects(dataset: DetectionDataset, places: Ints, given: Mapping[int, ShapeFields]) -> list[TruthObject]:
    truths = dataset.truths.take(places)
    labels = [dataset.classes[label] for label in truths.label.tolist()]
    boxes = map(tuple, truths.geometry.bounds.tolist())
    flags = truths.crowd.tolist(), truths.difficult.tolist()
    is_boxed = truths.geometry.unlabelled
    shapes: list[ShapeFields] = [
        {} if is_boxed[index] else truths.geometry.fields(index) for index in range(len(truths))
    ]
    new = map(given.get, truths.ids.tolist())
    return list(map(TruthObject, truths.image.tolist(), labels, boxes, truths.area.tolist(), *flags, shapes, new))
