"""What Python users call."""

import copy
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict, Unpack

import pandas as pd
from numpy.typing import ArrayLike

from workbench import api
from workbench.arguments import request_for
from workbench.data.caching import cached_property
from workbench.data.errors import InputError
from workbench.data.options import Options
from workbench.evaluation.document import document
from workbench.evaluation.study import Study
from workbench.export.report.html import notebook_page
from workbench.export.report.numbers import metrics_block
from workbench.export.style import Style
from workbench.figures.provenance import provenance
from workbench.figures.view import View
from workbench.frames import as_file, as_files, refuse_crossed_indexes
from workbench.request import Request

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Evaluation", "InputError", "evaluate", "show"]

_Path: TypeAlias = str | os.PathLike[str]
_Table: TypeAlias = _Path | pd.DataFrame | ArrayLike
_Data: TypeAlias = _Table | Sequence[_Path | pd.DataFrame] | Mapping[str, _Table] | None


class _Options(TypedDict, total=False):
    sample: str
    task: str
    column: Mapping[str, str | Sequence[str]] | Sequence[str]
    positive: str | int | bool
    exact_labels: bool
    scores: str | Sequence[str]
    encoding: str | Sequence[str]
    sheet: str | Sequence[str]
    missing: str
    split: Mapping[str, _Table] | Sequence[str]
    images: _Path
    names: _Path
    box_format: str | Sequence[str]
    class_ids: str | Sequence[str]
    threshold: float
    iou: float
    protocol: str
    max_detections: int
    k: int
    choose: str
    per_class: bool
    where: str
    by: str
    intervals: bool
    bins: int


class Evaluation:
    """What `evaluate` returns. It prints, and shows in a notebook, as a table."""

    def __init__(self, study: Study, view: View, options: Options) -> None:
        self._study, self._view, self._options = study, view, options
        if options.by is not None:
            study.result.feature(options.by)

    def to_dict(self) -> dict[str, Any]:
        """What `workbench evaluate --json` prints."""
        return copy.deepcopy(self._document)

    def figure(self, name: str) -> "Figure":
        """By a name that `workbench export --figure` takes, such as "roc"."""
        from workbench.export.render import as_figure

        description = api.describe_figure(self._study, name, self._view)
        return as_figure(description, Style(), provenance(self._study, in_full=False))

    def __repr__(self) -> str:
        from workbench.terminal import document_text

        return document_text(self._study, self._document)

    def _repr_html_(self) -> str:
        return notebook_page(metrics_block(self._study, self._document["runs"]), self._document["notes"])

    @cached_property
    def _document(self) -> dict[str, Any]:
        return document(self._study, by=self._options.by, tested=self._options.intervals)


def evaluate(frame_or_path: _Data = None, truth: _Table | None = None, **options: Unpack[_Options]) -> Evaluation:
    """Judges a DataFrame, an array, a file or a workspace. A list, or a dict by name, holds several models.

    The options are the command line's, with underscores. Bad input raises `InputError`.
    """
    with TemporaryDirectory(prefix="workbench-") as folder:
        request = _request(frame_or_path, truth, options, Path(folder))
        return Evaluation(*request.open(), request.options)


def show(frame_or_path: _Data = None, truth: _Table | None = None, **options: Unpack[_Options]) -> None:
    """Opens the window on what `evaluate` takes, and returns when it is closed.

    Where a Qt application exists already, as after `%gui qt`, it returns at once and leaves the window open.
    """
    from workbench.ui.application import show_window

    folder = TemporaryDirectory(prefix="workbench-")
    try:
        show_window(_request(frame_or_path, truth, options, Path(folder.name)), folder)
    except BaseException:
        folder.cleanup()
        raise


def _request(data: _Data, truth: _Table | None, options: _Options, folder: Path) -> Request:
    if unknown := options.keys() - _Options.__annotations__.keys():
        raise TypeError(f"There is no option {min(unknown)!r}. Choose from: {', '.join(_Options.__annotations__)}.")
    refuse_crossed_indexes(data, truth)
    given: dict[str, Any] = {**options, "truth": None if truth is None else as_file(truth, "truth", folder, "y_true")}
    if isinstance(splits := options.get("split"), Mapping):
        given["split"] = {name: as_file(each, f"model_{name}", folder) for name, each in splits.items()}
    return request_for(as_files(data, folder), given)
