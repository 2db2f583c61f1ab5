"""What the names of files and folders say of their part in a project."""

import re
from collections.abc import Sequence
from pathlib import Path

from workbench.core.options import Split
from workbench.readers.files import plain_path

_PREDICTIONS = re.compile(
    r"pred|infer|result|output|submission|(?<![a-z])(dets?|dt|found|out|runs?|detect|detect(ed|ions))(?![a-z])|^detection$"
)
_TRUTH = re.compile(r"truth|annot|manual|segmentationclass|gtfine|(?<![a-z])(gts?|true|gold|targets?)(?![a-z])")
_ONLY_A_TRUTH = re.compile(r"gt(fine|coarse)?|annotations?|(ground.?)?truth")
# Models write folders of these names too.
_LABELS = re.compile(r"label|mask")
_SPLIT = re.compile(r"(?<![a-z])(train|training|val|valid|validation|test|testing)(?![a-z])")
_NUMBER = re.compile(r"([0-9]{1,18})")
_PHOTO_FOLDERS = ("images", "image", "jpegimages", "imgs", "img", "img1", "image_2", "img_dir", "leftimg8bit", "photos")
# What tools call the files of every run alike.
_COMMON_NAME = re.compile(
    r"(best_)?predictions|coco_instances_results|(results?\.)?(bbox|segm|keypoints)|labels|inference|data|masks?|pred(s|icted)?"
)


def leaning(names: Sequence[str]) -> int:
    """Returns above 0 if the parts of a path speak of predictions, and below 0 if of a truth. The last counts most."""
    weak = 0
    for depth, name in enumerate(name.lower() for name in reversed(names)):
        strength = 2 if depth == 0 else 1
        is_predicted, is_true = bool(_PREDICTIONS.search(name)), bool(_TRUTH.search(name))
        if is_predicted != is_true:
            return strength if is_predicted else -strength
        if not weak and _LABELS.search(name):
            weak = -strength
    return weak


def leaning_of(path: Path, root: Path | None = None) -> int:
    """Returns the `leaning` of the names from the folder in which it was found, or else of its own and its folder's."""
    is_in_a_truth = root is not None and bool(_ONLY_A_TRUTH.fullmatch(plain_path(root).name.lower()))
    return leaning(_names(path, root)) or -int(is_in_a_truth)


def trust_as_truth(path: Path, root: Path | None) -> int:
    """Returns 3 for a name such as ground_truth, 2 for masks in a data set, 1 for other masks, and else 0."""
    names = [name.lower() for name in _names(path, root)]
    if leaning(names) >= 0:
        return 0
    return 3 if any(map(_TRUTH.search, names)) else 2 if any("data" in name for name in names) else 1


def split_in(path: Path, root: Path | None = None) -> Split | None:
    """Returns the split that the last of those names to name one does."""
    for name in reversed(_names(path, root)):
        if splits := splits_named(name):
            return splits[-1]
    return None


def splits_named(name: str) -> list[Split]:
    return [split for word in _SPLIT.findall(name.lower()) if (split := Split.named(word))]


def _names(path: Path, root: Path | None) -> list[str]:
    path = plain_path(path)
    # A project's own name, such as object-detection, says nothing of what lies deep inside it.
    folders = path.relative_to(plain_path(root)).parts[:-1] if root else ()
    return [*(folders or [path.parent.name]), path.stem if path.is_file() else path.name]


def is_telling(name: str) -> bool:
    """Returns whether a folder's name gives it a part of its own, unlike that of a city, a camera or a video."""
    return bool(leaning([name]) or _SPLIT.search(name.lower()) or is_photo_folder(name))


def is_photo_folder(name: str) -> bool:
    return name.lower() in _PHOTO_FOLDERS


def run_name(path: Path, root: Path | None) -> str:
    """Returns the name of the run that a file or folder holds. A name that every run has gives way to its folder's."""
    path = plain_path(path)
    own = path.name if path.is_dir() else path.stem
    if root is None:
        return path.parent.name if own.lower() == "labels" and path.is_dir() and path.parent.name else own
    names = [*path.relative_to(plain_path(root)).parts[:-1], own]
    return next((name for name in reversed(names) if not _COMMON_NAME.fullmatch(name.lower())), None) or run_name(
        path, None
    )


def natural_order(name: object) -> list[list[tuple[int, str]]]:
    """Returns a key for a name or a path, by which epoch 2 comes before epoch 10, and val before val2."""
    return [
        [(int(piece), "") if place % 2 else (-1, piece) for place, piece in enumerate(_NUMBER.split(part))]
        for part in str(name).casefold().replace("\\", "/").split("/")
    ]
