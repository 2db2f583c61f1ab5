"""The columns of images. Brightness, contrast and sharpness are measured only when a filter or a slice asks."""

import math
from functools import partial
from pathlib import PureWindowsPath
from weakref import WeakKeyDictionary

import numpy as np

from workbench.core.datasets import ImageDataset
from workbench.core.errors import InputError
from workbench.core.images import Images
from workbench.core.source_table import Feature
from workbench.evaluation.results.columns import ItemColumns
from workbench.readers.photos import load_photo
from workbench.utils.arrays import Floats
from workbench.utils.parallel import in_parallel
from workbench.utils.progress import Progress, job_progress

PIXEL_COLUMNS = ("brightness", "contrast", "sharpness")
_SIDE = 256  # every image is measured at this size, so that large and small ones compare
_measured: WeakKeyDictionary[Images, Floats] = WeakKeyDictionary()


def image_feature(dataset: ImageDataset, name: str) -> Feature:
    """Returns "image", "folder", one of the `PIXEL_COLUMNS` or one of the dataset's own, for each image."""
    images = dataset.images
    if name == "image":
        return Feature(name, np.arange(len(images), dtype=float), images.names)
    if name == "folder":
        folders, index = np.unique(
            [PureWindowsPath(each).parent.name or "." for each in images.names], return_inverse=True
        )
        return Feature(name, index.astype(float), folders.tolist())
    if name in PIXEL_COLUMNS:
        return Feature(name, pixel_column(images, name))
    return next(each for each in dataset.image_columns if each.name == name)


def pixel_column(images: Images, name: str) -> Floats:
    """Returns a value for each image, which is NaN if it cannot be read. Raises `InputError` if none can."""
    if images not in _measured:
        measure = partial(_measure, images, job_progress.get())
        _measured[images] = np.array(in_parallel(measure, range(len(images)), len(images) * _SIDE**2))
    if np.isnan(_measured[images]).all():
        raise InputError(f"No image could be read, so there is no {name}. Locate the images, and reload.")
    return _measured[images][:, PIXEL_COLUMNS.index(name)]


def _measure(images: Images, progress: Progress, image: int) -> tuple[float, float, float]:
    """Returns the mean and the standard deviation of the luma, and the root mean square of its Laplacian."""
    progress("Measuring the images", image / len(images))
    try:
        pixels, _ = load_photo(images.photo(image), _SIDE)
    except InputError:
        return math.nan, math.nan, math.nan
    luma = pixels @ np.array([0.299, 0.587, 0.114], dtype=np.float32) / 255
    edges = np.diff(luma, 2, axis=0)[:, 1:-1] + np.diff(luma, 2, axis=1)[1:-1]
    return float(luma.mean()), float(luma.std()), float(np.sqrt(np.mean(edges**2))) if edges.size else math.nan


def features_at_hand(dataset: ImageDataset, columns: ItemColumns) -> list[Feature]:
    """Returns the columns that have labels, and take no work."""
    derived = [name for name in ("class", "size", "at_edge", "folder") if name in columns.names]
    return [*dataset.image_columns, *dataset.object_columns, *map(columns.feature, derived)]
