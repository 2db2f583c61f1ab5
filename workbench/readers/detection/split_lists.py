"""The splits of a folder of labels that lists of image names give, as VOC's and KITTI's ImageSets do."""

from dataclasses import replace
from pathlib import Path

from workbench.core.image_reading import ALL_IMAGES
from workbench.readers.detection.sources import FolderFormat, Source
from workbench.readers.files import plain_path, read_text

_SPLITS = ("val", "test", "trainval", "train")
_LEAST_LABELLED = 0.9  # of a list's images. The labels of a test split are often withheld


def with_listed_splits(source: Source, encoding: str) -> list[Source]:
    """Returns a source for each listed split and one for all the images, or else the source as it is."""
    if not isinstance(source.format, FolderFormat) or (home := _home_of_lists(source.path)) is None:
        return [source]
    splits = []
    for split in _SPLITS:
        if (path := home / f"{split}.txt").is_file():
            names = {Path(line.strip()).name for line in read_text(path, encoding).splitlines() if line.strip()}
            files = tuple(file for file in source.files if file.stem in names)
            if 0 < _LEAST_LABELLED * len(names) <= len(files) < len(source.files):
                splits.append(replace(source, files=files, split_key=split))
    return [*splits, replace(source, split_key=ALL_IMAGES)] if splits else [source]


def _home_of_lists(labels: Path) -> Path | None:
    homes = (above / name for above in plain_path(labels).parents[:2] for name in ("ImageSets/Main", "ImageSets"))
    return next((home for home in homes if home.is_dir()), None)
