"""The data.yaml of a corrected data set."""

from collections.abc import Mapping
from pathlib import Path

import yaml

from workbench.core import limits
from workbench.core.box_import import TruthSource
from workbench.core.errors import InputError
from workbench.core.geometry import Geometry
from workbench.core.keypoints import Keypoints
from workbench.core.remedies import OptionValue, remedy
from workbench.export.truth.yolo_check import LabelCheck
from workbench.readers.detection.class_names import YAML_SUFFIXES
from workbench.readers.detection.formats.yolo import SPLITS
from workbench.readers.detection.formats.yolo_skeleton import find_pose_file
from workbench.readers.files import read_text

# These speak of the old folder. `download` would fetch the uncorrected labels again.
_OLD_KEYS = (*SPLITS, "minival", "path", "download", "names", "nc")


def settings_file_of(source: TruthSource, encoding: str) -> Path | None:
    """Returns the data.yaml of a truth in YOLO's format, or None if it has none."""
    for file in (source.path, source.names_file):
        if file and file.suffix.lower() in YAML_SUFFIXES and file.is_file():
            return file
    return find_pose_file(source.path, None, encoding) if source.keypoint_numbers else None


def data_yaml(
    folders: Mapping[str, str],
    class_ids: Mapping[str, int | str],
    pose: Mapping[str, object],
    original: Path | None,
    encoding: str,
) -> bytes:
    """Returns the file, with the original's other keys as they were written. `folders` has each split's images.

    It has no `path`, so that the folder can be moved.
    """
    entries = _entries(original, encoding) if original else {}
    names = _names(class_ids)
    is_named = any(name != f"class {index}" for index, name in names.items())
    settings: dict[str, object] = dict(folders)
    if "nc" in entries or not is_named:
        settings["nc"] = len(names)
    if is_named:
        settings["names"] = names
    settings |= {key: value for key, value in pose.items() if key not in entries}
    text: str = yaml.safe_dump(settings, allow_unicode=True, sort_keys=False)
    others = [entry for key, entry in entries.items() if key not in _OLD_KEYS]
    if others:
        mapping = yaml.MappingNode("tag:yaml.org,2002:map", others, flow_style=False)
        text += yaml.serialize(mapping, Dumper=yaml.SafeDumper, allow_unicode=True).removesuffix("...\n")
    return text.encode()


def pose_settings(check: LabelCheck, geometry: Geometry) -> dict[str, object]:
    """Returns what Ultralytics needs to know of the keypoints, if there are any."""
    settings: dict[str, object] = {"kpt_shape": [check.points, check.point_numbers]} if check.points else {}
    if isinstance(geometry, Keypoints):
        settings["flip_idx"] = list(geometry.skeleton.mirror)
        settings["kpt_oks_sigmas"] = list(map(float, geometry.skeleton.sigmas))
    return settings


def _entries(file: Path, encoding: str) -> dict[str, tuple[yaml.Node, yaml.Node]]:
    """Returns each key and value as nodes, by the key in lower case. No value is built, so none changes its type."""
    try:
        root = yaml.compose(read_text(file, encoding), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"{file.name} is no longer valid YAML. Correct it, and export again.") from None
    if not isinstance(root, yaml.MappingNode):
        return {}
    entries = {str(key.value).lower(): (key, value) for key, value in root.value}
    is_bare_names = not entries.keys() & {"names", "nc", "kpt_shape"}
    return {} if is_bare_names else entries


def _names(class_ids: Mapping[str, int | str]) -> dict[int, str]:
    """Ultralytics needs a name for every index up to the last."""
    names = {key: name for name, key in class_ids.items() if isinstance(key, int) and 0 <= key < limits.CLASSES}
    if len(names) < len(class_ids):
        advice = remedy("Give ", OptionValue("format", "coco"), ".")
        raise InputError(f"The truth has a class index outside 0 to {limits.CLASSES - 1:,}.", advice)
    return {index: names.get(index, f"class {index}") for index in range(max(names, default=0) + 1)}
