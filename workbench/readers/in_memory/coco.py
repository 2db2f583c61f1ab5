"""COCO data sets and results that are held as dicts and lists."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from workbench.core.errors import ArgumentError, InputError

_LISTS_OF_A_DATA_SET = ("annotations", "images", "categories")
_FIELDS_OF_A_RESULT = {"category_id", "bbox", "segmentation", "keypoints"}


@dataclass(frozen=True, eq=False)
class Coco:
    """What a COCO file would hold: the dict of a data set, or a list of results."""

    document: Any
    argument: str  # the one that it was given as

    @property
    def annotations(self) -> Any:
        """The results, or the annotations of the data set."""
        return self.document.get("annotations", ()) if isinstance(self.document, Mapping) else self.document

    @property
    def has_scores(self) -> bool:
        """Whether it holds a model's detections, going by the first."""
        return _is_records(self.annotations) and bool(self.annotations) and "score" in self.annotations[0]

    def as_json(self) -> str:
        """Returns the text of its file. Raises `InputError` for a value that such a file cannot hold."""
        for place, each in enumerate(self.annotations if _is_records(self.annotations) else (), 1):
            if isinstance(each, Mapping) and _is_bitmap(each.get("segmentation")):
                raise InputError(
                    f'{self.argument}, box {place}: "segmentation" is an array of pixels. '
                    "Encode it with pycocotools.mask.encode."
                )
        try:
            return json.dumps(self.document, default=_plain, separators=(",", ":"))
        except (TypeError, ValueError, RecursionError) as error:
            raise ArgumentError(f"{self.argument} cannot be read as COCO: {error}.") from None


def as_coco(data: Any, argument: str) -> Coco | None:
    """Returns a data set, a list of results or a COCO object of pycocotools as `Coco`, and None for anything else."""
    if hasattr(data, "getAnnIds"):
        data = data.dataset
    return Coco(data, argument) if _is_results(data) or _is_data_set(data) else None


def _is_records(data: Any) -> bool:
    return isinstance(data, list | tuple) and all(isinstance(each, Mapping) for each in data[:1])


def _is_results(data: Any) -> bool:
    return _is_records(data) and bool(data) and "image_id" in data[0] and bool(_FIELDS_OF_A_RESULT & data[0].keys())


def _is_data_set(data: Any) -> bool:
    """A model may be called "images" too, but in a data set only the annotations look like results."""
    if not isinstance(data, Mapping) or not any(_is_records(data.get(key)) for key in _LISTS_OF_A_DATA_SET):
        return False
    return not any(_is_results(each) for key, each in data.items() if key != "annotations")


def _is_bitmap(segmentation: Any) -> bool:
    """Its rows would otherwise be read as polygons."""
    return getattr(segmentation, "ndim", 0) >= 2 and bool(np.isin(np.asarray(segmentation), (0, 1, 255)).all())


def _plain(value: Any) -> Any:
    if isinstance(value, bytes):  # the counts of a run-length encoding
        return value.decode("ascii")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):  # the numbers and arrays of NumPy, and tensors
        return value.tolist()
    raise TypeError(f"it holds a value of the type {type(value).__name__}")
