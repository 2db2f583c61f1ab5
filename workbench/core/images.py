"""The images of a dataset, and where each is found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import cached_property

NO_CLASS = -1  # of a pixel that has the ignore label


@dataclass(frozen=True, eq=False)
class LabelCoding:
    """Which class each pixel value or colour of one folder's label images stands for."""

    codes: Ints  # rising
    classes: Ints  # for each code, an index into the dataset's classes, or `NO_CLASS`


@dataclass(frozen=True)
class LabelFile:
    path: Path
    coding: LabelCoding
    page: int = 0  # of a TIFF


@dataclass(frozen=True)
class PhotoSource:
    folder: Path | None
    name: str
    size: tuple[float, float]  # as annotated; 0 where unknown
    embedded_in: Path | None = None  # an annotation file that holds a copy of the image
    labels: tuple[LabelFile, ...] = ()  # the true label image that lies on it, and the predicted one if there is one


class Look(NamedTuple):
    """Where the picture of an item is."""

    source: PhotoSource
    box: tuple[float, ...] | None = None  # its x, y, width and height; None for the whole image


@dataclass(frozen=True, eq=False)
class Images:
    """In the order that breaks ties between equal scores."""

    names: tuple[str, ...]
    sizes: Floats  # (images, 2): width and height, 0 where unknown
    folder: Path | None = None
    embedded_in: Mapping[int, Path] = field(default_factory=dict)  # by image
    label_files: Sequence[tuple[LabelFile, ...]] = ()  # by image, if they have label images

    def __len__(self) -> int:
        return len(self.names)

    def photo(self, image: int) -> PhotoSource:
        width, height = self.sizes[image].tolist()
        labels = self.label_files[image] if self.label_files else ()
        return PhotoSource(self.folder, self.names[image], (width, height), self.embedded_in.get(image), labels)

    @cached_property
    def ids(self) -> tuple[str, ...]:
        """Each image's name, with a number after any that repeats. An id outlives a new reading of the files."""
        seen: Counter[str] = Counter()
        ids = []
        for name in self.names:
            seen[name] += 1
            ids.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
        return tuple(ids)

    def index_of(self, image_id: str | None) -> int | None:
        """Returns the place of the image with that id, or None if there is none."""
        return self._places.get(image_id)

    def find(self, name: str) -> int | None:
        """Returns the place of the first image of that name, which may lack its folder and its suffix."""
        return self._places[name] if name in self._places else self._places_by_short_name.get(name)

    @cached_property
    def _places_by_short_name(self) -> dict[str, int]:
        paths = list(enumerate(map(PureWindowsPath, self.ids)))[::-1]
        return {path.stem: place for place, path in paths} | {path.name: place for place, path in paths}

    @cached_property
    def _places(self) -> dict[str | None, int]:
        return {image_id: place for place, image_id in enumerate(self.ids)}
