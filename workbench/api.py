"""What Python users call."""

import copy
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.errors import InputError
from workbench.core.remedies import as_keywords
from workbench.export.figures import describe_figure
from workbench.export.json_output import study_json
from workbench.export.report.html import notebook_page
from workbench.export.report.numbers import metrics_block
from workbench.export.style import Style
from workbench.figures.provenance import provenance
from workbench.readers.in_memory import as_file, as_files, refuse_crossed_indexes
from workbench.utils.caching import cached_property
from workbench.workspace.arguments import request_for
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request
from workbench.workspace.state import OPTIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Evaluation", "InputError", "evaluate", "show"]

_Path: TypeAlias = str | os.PathLike[str]
_Table: TypeAlias = _Path | pd.DataFrame | ArrayLike
_Data: TypeAlias = _Table | Sequence[_Path | pd.DataFrame] | Mapping[str, _Table] | None


class Evaluation:
    """What `evaluate` returns. It prints, and shows in a notebook, as a table."""

    def __init__(self, request: Request) -> None:
        opened = open_request(request)
        self._study, self._view = opened.study, opened.state.view
        self._by, self._has_intervals = request.state.view.by, request.state.settings.intervals
        if self._by is not None:
            self._study.result.feature(self._by)

    def to_dict(self) -> dict[str, Any]:
        """What `workbench evaluate --json` prints."""
        return copy.deepcopy(self._document)

    def figure(self, name: str) -> "Figure":
        """By a name that `workbench export --figure` takes, such as "roc"."""
        from workbench.export.render import as_figure

        description = describe_figure(self._study, name, self._view)
        return as_figure(description, Style(), provenance(self._study, in_full=False))

    def __repr__(self) -> str:
        from workbench.cli.terminal import document_text

        return document_text(self._study, self._document)

    def _repr_html_(self) -> str:
        return notebook_page(metrics_block(self._study, self._document["runs"]), self._document["notes"])

    @cached_property
    def _document(self) -> dict[str, Any]:
        return study_json(self._study, by=self._by, binning=self._view.binning, tested=self._has_intervals)


def evaluate(frame_or_path: _Data = None, truth: _Table | None = None, **options: Any) -> Evaluation:
    """Judges a DataFrame, an array, a file or a workspace. A list, or a dict by name, holds several models.

    The options are the command line's, with underscores. Bad input raises `InputError`.
    """
    with TemporaryDirectory(prefix="workbench-") as folder, _worded_for_python():
        return Evaluation(_request(frame_or_path, truth, options, Path(folder)))


def show(frame_or_path: _Data = None, truth: _Table | None = None, **options: Any) -> None:
    """Opens the window on what `evaluate` takes, and returns when it is closed.

    Where a Qt application exists already, as after `%gui qt`, it returns at once and leaves the window open.
    """
    from workbench.ui.window.application import show_window

    folder = TemporaryDirectory(prefix="workbench-")
    try:
        with _worded_for_python():
            show_window(_request(frame_or_path, truth, options, Path(folder.name)), folder)
    except BaseException:
        folder.cleanup()
        raise


def _request(data: _Data, truth: _Table | None, options: Mapping[str, Any], folder: Path) -> Request:
    known = ["sample", *OPTIONS]
    if unknown := options.keys() - known:
        raise TypeError(f"There is no option {min(unknown)!r}. Choose from: {', '.join(known)}.")
    refuse_crossed_indexes(data, truth)
    given: dict[str, Any] = {**options, "truth": None if truth is None else as_file(truth, "truth", folder, "y_true")}
    if isinstance(splits := options.get("split"), Mapping):
        given["split"] = {name: as_file(each, f"model_{name}", folder) for name, each in splits.items()}
    if (metadata := options.get("metadata")) is not None:
        given["metadata"] = as_file(metadata, "metadata", folder)
    return request_for(as_files(data, folder), given)


@contextmanager
def _worded_for_python() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.wording = as_keywords
        raise
