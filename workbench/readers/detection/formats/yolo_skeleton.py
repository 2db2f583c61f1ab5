"""What a data.yaml says of the keypoints."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Any

from workbench.core.errors import InputError
from workbench.readers.detection.box_file import whole_number
from workbench.readers.detection.class_names import YAML_SUFFIXES, files_nearby
from workbench.readers.detection.documents import has_yaml_key, head_of, read_yaml
from workbench.readers.detection.formats.drawings import number
from workbench.readers.detection.written_shapes import WrittenSkeleton


def find_pose_settings(path: Path, given: Path | None, encoding: str) -> Any:
    """Returns what the `find_pose_file` holds, or None if there is none."""
    file = find_pose_file(path, given, encoding)
    return read_yaml(file, encoding) if file else None


def find_pose_file(path: Path, given: Path | None, encoding: str) -> Path | None:
    """Returns the given YAML if it has `kpt_shape`, or else the nearest to the labels that has. None if none has."""
    for files in ([given] if given else [], *files_nearby(path)):
        for file in files:
            with suppress(InputError):
                if file.suffix.lower() in YAML_SUFFIXES and has_yaml_key(head_of(file, encoding), "kpt_shape"):
                    read_yaml(file, encoding)  # a damaged one is passed over
                    return file
    return None


def keypoint_numbers_in(document: Any) -> int:
    """In a data set of poses, so many numbers follow the box."""
    shape = document.get("kpt_shape") if isinstance(document, dict) else None
    if not isinstance(shape, list) or len(shape) != 2:
        return 0
    return min(abs(math.prod(whole_number(each) or 0 if isinstance(each, str) else 0 for each in shape)), 10**6)


def skeleton_in(document: Any) -> WrittenSkeleton:
    """Returns the points' number, names, twins and sigmas. Raises `InputError` for sigmas that are no numbers."""
    if not keypoint_numbers_in(document):
        return WrittenSkeleton()
    names = document.get("kpt_names")
    names = next(iter(names.values()), None) if isinstance(names, dict) else names
    mirror = [whole_number(str(each)) for each in _listed(document.get("flip_idx"))]
    sigmas = (number(each, "data.yaml", "kpt_oks_sigmas") for each in _listed(document.get("kpt_oks_sigmas")))
    return WrittenSkeleton(
        count=abs(whole_number(document["kpt_shape"][0]) or 0),
        names=tuple(map(str, _listed(names))),
        mirror=tuple(index for index in mirror if index is not None),
        sigmas=tuple(sigmas),
    )


def _listed(value: object) -> list[object]:
    return value if isinstance(value, list) else []
