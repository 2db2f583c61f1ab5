"""The corrected truth as a data set that Ultralytics trains on: images/, labels/ and a data.yaml."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PIL import Image

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.core.remedies import OptionValue, remedy
from workbench.export.truth.box_changes import BoxChanges
from workbench.export.truth.writing import FileContent
from workbench.export.truth.yolo_check import Row
from workbench.export.truth.yolo_labels import YoloLabels
from workbench.export.truth.yolo_settings import data_yaml, pose_settings, settings_file_of
from workbench.readers.detection.documents import read_yaml
from workbench.readers.detection.formats.text_rows import box_lines, is_companion
from workbench.readers.detection.formats.yolo import SPLITS, settings_in, split_files
from workbench.readers.files import read_text
from workbench.readers.photos import load_photo, photo_path, upright_size
from workbench.utils.atomic_write import real_path
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed, quoted

_UNREAD_SUFFIXES = (".gif", ".ppm", ".pgm", ".jfif")  # which Ultralytics passes over
_TRAIN_OR_TEST = re.compile(r"(?<![a-z])(train|test)(?![a-z])")


@dataclass(frozen=True)
class _Member:
    """One image of a split."""

    name: Path  # from the split's folder, without a suffix
    photo: Path | None
    label_file: Path | None = None
    image: int | None = None  # its index in the dataset, if it was among those reviewed


_Splits = dict[str, list[_Member]]


def data_set_files(changes: BoxChanges, encoding: str, progress: Progress) -> tuple[dict[Path, FileContent], list[str]]:
    """Returns the data set's files by name, and what they cannot hold. Splits that were not reviewed are copied."""
    labels = YoloLabels(changes)
    rows = labels.rows_by_image(encoding, progress)
    original = settings_file_of(changes.source, encoding) if labels.is_own else None
    splits, losses = _splits_of(original, encoding) if original else ({}, [])
    splits = _with_reviewed(splits, _reviewed_members(changes, is_own=labels.is_own), changes)
    folders = _folders_of(splits)
    files: dict[Path, FileContent] = {}
    unfound = []
    for split in dict.fromkeys(folders.values()):
        for done, member in enumerate(splits[split]):
            progress(f"Checking the labels of {split}", done / len(splits[split]))
            own_rows = _rows_in(member.label_file, encoding) if member.image is None else rows[member.image]
            _add(files, Path("labels", split), member, ".txt", _text_of(labels.check.passed(own_rows)))
            photo = _photo_content(member, changes)
            if photo is None:
                unfound.append(member.name.name)
            else:
                _add(files, Path("images", split), member, photo.suffix if isinstance(photo, Path) else ".png", photo)
    places = {split: f"images/{folder}" for split, folder in folders.items()}
    pose = pose_settings(labels.check, changes.dataset.truths.geometry)
    files[Path("data.yaml")] = data_yaml(places, labels.class_ids, pose, original, encoding)
    return files, [*losses, *_split_words(splits, folders), *_unfound_words(unfound, changes), *labels.losses()]


def _splits_of(file: Path, encoding: str) -> tuple[_Splits, list[str]]:
    """Returns the splits that a data.yaml names, under Ultralytics' keys, and words on those that are not found."""
    settings, splits, losses = settings_in(read_yaml(file, encoding)), _Splits(), []
    for key in filter(settings.get, SPLITS):
        try:
            photos, label_files = split_files(file, settings, key, encoding)
        except InputError as error:
            losses.append(f"The split {quoted(key)} is left out. {error.cause}")
            continue
        labelled = (stem for stem, labels in label_files.items() if not is_companion(labels, encoding))
        stems = sorted({*photos, *labelled})
        if stems:
            home = os.path.commonpath({stem.parent for stem in stems})
            members = [_Member(stem.relative_to(home), photos.get(stem), label_files.get(stem)) for stem in stems]
            splits.setdefault("val" if key.startswith("val") else key, members)
    return splits, losses


def _reviewed_members(changes: BoxChanges, *, is_own: bool) -> list[_Member]:
    """Returns all the dataset's images, the excluded ones too."""
    source, images = changes.source, changes.images
    label_files = dict(zip(source.images, source.files, strict=False)) if is_own else {}
    names = {image: changes.name_of(file).with_suffix("") for image, file in label_files.items()}
    names |= changes.file_names((image for image in range(len(images)) if image not in names), "")
    return [
        _Member(name, photo_path(images.folder, images.names[image]), label_files.get(image), image)
        for image, name in names.items()
    ]


def _with_reviewed(splits: _Splits, reviewed: list[_Member], changes: BoxChanges) -> _Splits:
    """Returns the splits with the reviewed images marked wherever they occur, and without the excluded ones.

    Splits that have none of them belong to another data set, which has only lent its names.
    """
    by_labels = {real_path(member.label_file): member for member in reviewed if member.label_file}
    by_photo = {real_path(member.photo): member for member in reviewed if member.photo and not member.label_file}

    def marked(member: _Member) -> _Member:
        file, known = (member.label_file, by_labels) if member.label_file else (member.photo, by_photo)
        same = known.get(real_path(file)) if file else None
        return replace(member, image=same.image, photo=same.photo or member.photo) if same else member

    splits = {split: list(map(marked, members)) for split, members in splits.items()}
    homes = [split for split, members in splits.items() if any(member.image is not None for member in members)]
    if homes:
        placed = {member.image for members in splits.values() for member in members}
        splits[homes[0]] += [member for member in reviewed if member.image not in placed]
    else:
        splits = {_split_named_by(changes.source.path): reviewed}
    return {
        split: [member for member in members if member.image not in changes.excluded]
        for split, members in splits.items()
    }


def _split_named_by(truth: Path) -> str:
    """Returns the split that a name such as instances_train2017.json or test/labels tells, or else "val"."""
    name = truth.absolute().parent.name if truth.name.lower() == "labels" else truth.name
    found = _TRAIN_OR_TEST.search(name.lower())
    return found[1] if found else "val"


def _folders_of(splits: _Splits) -> dict[str, str]:
    """Returns each split's folder. Equal splits share one, and Ultralytics needs both "train" and "val"."""
    folders = {}
    for split, members in splits.items():
        folders[split] = next(other for other in splits if splits[other] == members)
    first = next(iter(folders.values()))
    return {"train": folders.get("train", first), "val": folders.get("val", first)} | folders


def _rows_in(file: Path | None, encoding: str) -> list[Row]:
    return [words for _, words in box_lines(read_text(file, encoding))] if file else []


def _text_of(rows: list[Row]) -> bytes:
    return "".join(" ".join(row) + "\n" for row in rows).encode()


def _add(files: dict[Path, FileContent], folder: Path, member: _Member, suffix: str, content: FileContent) -> None:
    # An image's labels are found by swapping the last "images" in its path, which must be the top one.
    inner = [part for part in member.name.parent.parts if part.lower() not in ("images", "labels")]
    path = folder.joinpath(*inner, member.name.name + suffix)
    if path in files:
        advice = remedy("Give ", OptionValue("format", "coco"), ".")
        raise InputError(f"Several images would share the file {quoted(path.name)}.", advice)
    files[path] = content


def _photo_content(member: _Member, changes: BoxChanges) -> FileContent | None:
    """Returns the file to copy, or what makes a PNG where a copy would not serve. None if there is no image."""
    photo = member.photo
    source = PhotoSource(photo.parent, photo.name, (0, 0)) if photo else None
    if member.image is not None:
        annotated = changes.images.photo(member.image)
        source = replace(source, size=annotated.size) if source else annotated
    upright = upright_size(source) if source else None
    if source is None or upright is None:
        return photo if photo and photo.is_file() else None
    # Ultralytics turns an image as its EXIF says, even if it was annotated as it is stored.
    is_annotated_sideways = upright[::-1] == source.size != upright
    if photo and photo.suffix.lower() not in _UNREAD_SUFFIXES and not is_annotated_sideways:
        return photo
    return partial(_as_png, source)


def _as_png(source: PhotoSource) -> bytes:
    file = io.BytesIO()
    Image.fromarray(load_photo(source, limits.PHOTO_PIXELS)[0]).save(file, "PNG")
    return file.getvalue()


def _split_words(splits: _Splits, folders: Mapping[str, str]) -> Iterator[str]:
    if folders["train"] == folders["val"] and not splits.keys() >= {"train", "val"}:
        yield (
            'Ultralytics needs both "train" and "val", so data.yaml names the same images for both. '
            "Give it other images for one of them before you judge a model that was trained on these."
        )


def _unfound_words(unfound: list[str], changes: BoxChanges) -> Iterator[str]:
    if unfound:
        yield f"There are labels but no image file for {counted(len(unfound), 'image')}: {listed(unfound, 3)}."
    if changes.excluded and not changes.images.folder:
        names = listed((changes.images.names[image] for image in sorted(changes.excluded)), 10)
        yield f"YOLO takes an image without labels to be empty, so do not add the excluded ones: {names}."
