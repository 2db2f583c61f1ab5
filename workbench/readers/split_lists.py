"""The splits of a folder of labels that lists of image names give, as VOC's and KITTI's ImageSets do."""

from collections.abc import Sequence
from pathlib import Path

from workbench.readers.files import plain_path, read_text

_SPLITS = ("val", "test", "trainval", "train")
_LEAST_LABELLED = 0.9  # of a list's images. The labels of a test split are often withheld


def listed_splits(labels: Path, files: Sequence[Path], kind: str, encoding: str) -> dict[str, tuple[Path, ...]]:
    """Returns the files of each split that is only a part of the folder. VOC has lists for each `kind` of label."""
    homes = (above / "ImageSets" / name for above in plain_path(labels).parents[:2] for name in (kind, ""))
    home = next(filter(Path.is_dir, homes), None)
    splits = {}
    for split in _SPLITS:
        if home and (path := home / f"{split}.txt").is_file():
            names = {Path(line.strip()).name for line in read_text(path, encoding).splitlines() if line.strip()}
            listed = tuple(file for file in files if file.stem in names)
            if 0 < _LEAST_LABELLED * len(names) <= len(listed) < len(files):
                splits[split] = listed
    return splits
