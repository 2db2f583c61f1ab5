"""The columns that objects and detections can be filtered and sliced by."""

import numpy as np

from workbench.core.detection import DetectionDataset
from workbench.core.source_table import Feature
from workbench.metrics.detection.candidates import CandidatePairs

_COLUMNS = ("class", "objects", "image", "size", "area")
_SIZES = ("small", "medium", "large")


def columns_of(dataset: DetectionDataset) -> tuple[str, ...]:
    return _COLUMNS if dataset.in_pixels else _COLUMNS[:3]


def box_feature(dataset: DetectionDataset, candidates: CandidatePairs, name: str) -> Feature:
    """Returns one of the columns, with a value for each detection by rank and then for each object."""
    sides = (candidates.detections, candidates.truths)
    if name == "class":
        return Feature(name, np.concatenate([each.label for each in sides], dtype=float), dataset.classes)
    if name in ("size", "area"):
        area = np.concatenate([each.area for each in sides])
        return Feature(name, area) if name == "area" else Feature(name, np.digitize(area, [32**2, 96**2]) * 1.0, _SIZES)
    image = np.concatenate([each.image for each in sides])
    if name == "image":
        return Feature(name, image.astype(float), dataset.images.names)
    objects = np.bincount(candidates.truths.image[~candidates.crowd], minlength=len(dataset.images))
    return Feature(name, objects[image].astype(float))
