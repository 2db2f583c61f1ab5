"""A YOLO data set: data.yaml names the classes and the images, whose labels lie in a folder beside them."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from workbench.core import limits
from workbench.core.box_fields import BOX, Field
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile, ImageEntry, whole_number
from workbench.readers.detection.class_names import has_only_indices, names_in, with_names
from workbench.readers.detection.documents import has_yaml_key, read_yaml
from workbench.readers.detection.fields import Fields
from workbench.readers.detection.formats.dota import is_dota, read_dota
from workbench.readers.detection.formats.field_orders import field_orders
from workbench.readers.detection.formats.text import text_boxes
from workbench.readers.detection.formats.text_rows import is_companion, read_rows
from workbench.readers.detection.formats.yolo_skeleton import keypoint_numbers_in
from workbench.readers.files import files_below, plain_path, read_text
from workbench.readers.photos import is_photo, swap_folder
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

SPLITS = ("val", "valid", "validation", "test", "train")


def is_data_yaml(head: str) -> bool:
    has_classes = has_yaml_key(head, "names") or (has_yaml_key(head, "nc") and names_a_split(head))
    return has_classes and not head.startswith(("{", "[", "<"))


def names_a_split(head: str) -> bool:
    return has_yaml_key(head, *SPLITS)


def splits_in(path: Path, encoding: str) -> list[str]:
    """Returns the keys of the splits that a data.yaml names, the validation split first. Equal splits are one."""
    settings = settings_in(read_yaml(path, encoding))
    by_place: dict[str, str] = {}
    for split in filter(settings.get, SPLITS):
        by_place.setdefault(settings[split] if isinstance(settings[split], str) else split, split)
    return list(by_place.values())


def label_folders_of(path: Path, split: str, encoding: str) -> list[Path]:
    """Returns the folders that hold a split's labels and no others, as far as they are found."""
    settings = settings_in(read_yaml(path, encoding))
    try:
        places = [_locate(path, settings.get("path"), entry, split) for entry in _entries(settings, split)]
    except InputError:
        return []
    return [_label_folder(place) for place in places if not place.is_file()]


def read_data_yaml(split: str, path: Path, options: ImportOptions, progress: Progress) -> list[BoxFile]:
    """Returns the boxes of one split."""
    document = read_yaml(path, options.encoding)
    settings = settings_in(document)
    is_named = "names" in settings or "nc" not in settings
    names = names_in(document, path) if is_named else _unnamed_classes(path, settings["nc"])
    if not settings.get(split):
        raise InputError(
            f'{path.name} has no "{split}" split.',
            remedy("Give the folder of labels as the truth, and this file with ", OptionValue("names"), "."),
        )
    photo_of, labels = split_files(path, settings, split, options.encoding)
    if not labels:
        raise InputError(
            f'{path.name}: the "{split}" split has no labels. They belong in a folder "labels" beside "images".'
        )

    home = _common_folder([*labels, *photo_of])
    files = [file for file in sorted(labels.values()) if not is_companion(file, options.encoding)]
    file = _read_labels(home, files, settings, options, progress)
    photos = _common_folder(list(photo_of.values())) if photo_of else None
    stems = dict.fromkeys([*(home / entry.title for entry in file.images), *photo_of])
    images = [
        ImageEntry(
            name=(
                photo_of[stem].relative_to(photos) if photos and stem in photo_of else stem.relative_to(home)
            ).as_posix()
        )
        for stem in stems
    ]
    roles = {"names" if is_named else "nc": "class names", "path": "split", split: "split", "kpt_shape": "row layout"}
    fields = Fields(roles)
    fields.add_record(settings)
    file = replace(
        file,
        path=path,
        format=f'YOLO "{split}" split',
        images=images,
        is_predictions=False,
        lists_empty_images=bool(photos),
        photos=photos,
        fields=(),
        keypoint_numbers=file.keypoint_numbers or keypoint_numbers_in(settings),
        inventory=(*fields.inventory(path.name), InputItem("folder", home.name, role="labels"), *file.inventory),
    )
    return [with_names(file, names, path if is_named else None) if has_only_indices(file) else file]


def _read_labels(
    home: Path, files: list[Path], settings: Mapping[str, Any], options: ImportOptions, progress: Progress
) -> BoxFile:
    if is_dota(files, options.encoding):
        return read_dota(home, files, options, progress)
    rows, keypoint_numbers = read_rows(home, files, options.encoding, progress), keypoint_numbers_in(settings)
    orders = [order for order in field_orders(rows, keypoint_numbers) if Field.IMAGE not in order]
    return text_boxes(rows, orders[0] if orders else (Field.CLASS, *BOX), keypoint_numbers, settings)


def settings_in(document: object) -> dict[str, Any]:
    """Returns the keys of a data.yaml in lower case, with their values."""
    return {key.lower(): value for key, value in document.items()} if isinstance(document, dict) else {}


def split_files(
    path: Path, settings: Mapping[str, Any], split: str, encoding: str
) -> tuple[dict[Path, Path], dict[Path, Path]]:
    """Returns a split's images and its files of labels, both by the labels' path without its suffix.

    Raises `InputError` if the split is not found.
    """
    photo_of: dict[Path, Path] = {}
    labels: dict[Path, Path] = {}
    for entry in _entries(settings, split):
        place = _locate(path, settings.get("path"), entry, split)
        for photo in _photos(place, path, encoding):
            photo_of[_label_folder(photo.parent) / photo.stem] = photo
        is_list = place.is_file()
        for folder in {stem.parent for stem in photo_of} if is_list else [_label_folder(place)]:
            found = {f.with_suffix(""): f for f in _files(folder) if f.suffix.lower() == ".txt"}
            labels |= {stem: file for stem, file in found.items() if stem in photo_of or not is_list}
    return photo_of, labels


def _entries(settings: Mapping[str, Any], split: str) -> list[Any]:
    written = settings.get(split)
    return written if isinstance(written, list) else [written]


def _unnamed_classes(path: Path, count: object) -> dict[int, None]:
    number = whole_number(count) if isinstance(count, str) else None
    if number is None or not 0 < number <= limits.MATRIX_CLASSES:
        raise InputError(
            f'{path.name}: "nc" must be a number of classes from 1 to {limits.MATRIX_CLASSES:,}. Correct it.'
        )
    return dict.fromkeys(range(number))


def _locate(path: Path, root: object, entry: object, split: str) -> Path:
    """The split's folder or list of images. Its labels suffice, as data sets are often copied without the images."""
    if isinstance(entry, str):
        home = plain_path(path).parent
        bases = [*(_guesses(home, root) if isinstance(root, str) else ()), home]
        written = entry.replace("\\", "/")
        for place in (*(plain_path(base / written) for base in bases), *_guesses(home, entry)):
            if _exists(place) or _exists(_label_folder(place)):
                return place
    raise InputError(
        f'{path.name}: the "{split}" split, {quoted(entry) if isinstance(entry, str) else "as written"}, is not found. '
        "Correct the path, or give the folder of labels as the truth."
    )


def _guesses(home: Path, written: str) -> Iterator[Path]:
    """The path as written, then ever shorter ends of it: it may be another machine's, or have Roboflow's "../"."""
    parts = PureWindowsPath(written).parts
    yield plain_path(home / written.replace("\\", "/"))
    # A last part alone, such as "images", might be another split's.
    for start in range(1, min(len(parts) - (parts[-1:] == ("images",) and len(parts) > 2), 40)):
        yield plain_path(home.joinpath(*parts[start:]))


def _exists(path: Path) -> bool:
    # Unlike Path.exists, this never raises on a name that the system refuses.
    return os.path.exists(path)  # noqa: PTH110


def _label_folder(photos: Path) -> Path:
    paired = swap_folder(photos, "images", "labels")
    return paired if paired and _exists(paired) else photos


def _files(folder: Path) -> list[Path]:
    return files_below(folder) if _exists(folder) else []


def _photos(place: Path, path: Path, encoding: str) -> Iterator[Path]:
    if not place.is_file():
        yield from filter(is_photo, _files(place))
        return
    for line in filter(None, map(str.strip, read_text(place, encoding).splitlines())):
        guesses = (guess for home in (place.parent, plain_path(path).parent) for guess in _guesses(home, line))
        found = (
            g for g in guesses if is_photo(g) and (_exists(g) or _exists(_label_folder(g.parent) / f"{g.stem}.txt"))
        )
        if not (photo := next(found, None)):
            raise InputError(f"{place.name}: the image {quoted(line)} is not found. Correct the path.")
        yield photo


def _common_folder(files: list[Path]) -> Path:
    return Path(os.path.commonpath({file.parent for file in files}))
