"""What Python users call."""

import copy
import inspect
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.option_fields import Option, options_of
from workbench.core.remedies import as_keywords
from workbench.evaluation.study import Study
from workbench.export.choices import adjusted, read_options
from workbench.export.figures import describe_figure, footer_of, with_model_names
from workbench.export.json_output import study_json
from workbench.export.report.html import notebook_page
from workbench.export.report.numbers import metrics_block
from workbench.export.report.options import ReportOptions
from workbench.export.style import Style
from workbench.figures.view import View
from workbench.tasks.findings import all_notes
from workbench.utils.caching import cached_property
from workbench.utils.progress import no_progress
from workbench.workspace.opening import open_request
from workbench.workspace.python_options import FIGURE_OPTIONS, REPORT_OPTIONS, options_help, python_options, python_path
from workbench.workspace.python_request import read_call
from workbench.workspace.request import Request
from workbench.workspace.state import OPTIONS

if TYPE_CHECKING:
    from matplotlib.figure import Figure

__all__ = ["Evaluation", "InputError", "evaluate", "show"]


class _CocoObject(Protocol):
    dataset: Any


_Path: TypeAlias = str | os.PathLike[str]
_Records: TypeAlias = Sequence[Mapping[str, Any]]
_Table: TypeAlias = _Path | pd.DataFrame | ArrayLike | _Records | Mapping[str, Any] | _CocoObject
_Data: TypeAlias = _Table | Sequence[_Path | pd.DataFrame | _Records] | None


@contextmanager
def _worded_for_python() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.wording = as_keywords
        raise


class Evaluation:
    """What `evaluate` returns. It prints, and shows in a notebook, as a table."""

    def __init__(self, request: Request, notes: Sequence[Note] = ()) -> None:
        opened = open_request(request)
        self._study, self._state, self._view = opened.study, opened.state, opened.state.view
        if notes:
            self._study = Study(self._study.runs, self._study.settings, (*notes, *self._study.changes))
        self._by, self._has_intervals = request.state.view.slicing.by, opened.state.settings.intervals
        for column in (self._by, request.state.view.slicing.by_second):
            if column is not None:
                self._study.result.columns.feature(column)

    @property
    def metrics(self) -> dict[str, Any]:
        """A copy of the metrics of the run in view, by their keys. One that is undefined is None.

        The run in view is the first model, on its test split if it has one, unless a workspace names another.
        """
        with _worded_for_python():
            return dict(self._study.result.metrics)

    @_worded_for_python()
    def to_frame(self) -> pd.DataFrame:
        """Returns a row for each run, indexed by its name, and a column for each metric, which is NaN if undefined.

        Where runs have splits, the columns "model" and "split" come first.
        """
        results = self._study.results
        index = pd.Index([each.run.name for each in results], name="run")
        frame: pd.DataFrame = pd.DataFrame([each.metrics for each in results], index=index).apply(pd.to_numeric)
        if any(each.run.split is not None for each in results):
            frame.insert(0, "model", [each.run.model for each in results])
            frame.insert(1, "split", pd.Series([each.run.split for each in results], index=index))
        return frame

    def to_dict(self) -> dict[str, Any]:
        """Returns what `workbench evaluate --json` prints."""
        return copy.deepcopy(self._document)

    def figure(self, name: str, **options: Any) -> "Figure":
        """Returns a matplotlib figure, by a name that `workbench export --figure` takes.

            result.figure("roc", plain=True, size="3x2").savefig("roc.pdf")

        It raises `InputError` for a figure that the task lacks, and for a wrong option.

        Other Parameters
        ----------------
        """
        from workbench.export.drawing.render import as_figure

        with _worded_for_python():
            given = python_options(options, FIGURE_OPTIONS)
            style = Style(**read_options(options_of(Style), given))
            view = adjusted(self._study, self._view, **read_options(options_of(View), given))
            study = with_model_names(self._study, style)
            return as_figure(describe_figure(study, name, view), style, footer_of(study, style))

    def report(self, path: _Path, **options: Any) -> None:
        """Writes a report to a path that ends in .html or .pdf. It holds the pins, if a workspace was evaluated.

            result.report("review.pdf", comment="Ship it")

        Other Parameters
        ----------------
        """
        from workbench.export.report.files import write_report
        from workbench.workspace.pins import report_draft

        with _worded_for_python():
            chosen = read_options(options_of(ReportOptions), python_options(options, REPORT_OPTIONS))
            draft = report_draft(self._state, self._study)
            notes = write_report(draft, replace(self._state.report, **chosen), python_path(path), no_progress)
        for note in notes:
            warnings.warn(note.worded(as_keywords), stacklevel=2)

    def __repr__(self) -> str:
        from workbench.cli.terminal import document_text

        return document_text(self._study, self._document | {"notes": self._notes})

    def _repr_html_(self) -> str:
        return notebook_page(metrics_block(self._study, self._document["runs"]), self._notes)

    @cached_property
    def _document(self) -> dict[str, Any]:
        with _worded_for_python():
            return study_json(self._study, by=self._by, binning=self._view.slicing.binning, tested=self._has_intervals)

    @cached_property
    def _notes(self) -> list[dict[str, Any]]:
        """The notes of the document, with keywords in place of the command's flags."""
        pairs = zip(self._document["notes"], all_notes(self._study), strict=True)
        return [entry | {"message": note.worded(as_keywords)} for entry, note in pairs]


def evaluate(
    frame_or_path: _Data = None,
    truth: _Table | None = None,
    *,
    y_true: _Table | None = None,
    y_score: _Table | None = None,
    y_pred: _Table | None = None,
    sample_weight: ArrayLike | None = None,
    **options: Any,
) -> Evaluation:
    """Scores a model's predictions, or those of several models, and returns an `Evaluation`.

        evaluate(y_true=y, y_score=model.predict_proba(X)).metrics
        evaluate(frame, y_true="churned", y_score="risk", by="region")
        evaluate("results.json", truth="instances.json")

    Bad input raises `InputError`. Arguments that look swapped give a `UserWarning`.

    Parameters
    ----------
    frame_or_path : DataFrame, array, path or COCO results
        The predictions, or a workspace. A list, or a dict by name, holds several models. Beside `y_score` or
        `y_pred` it is a DataFrame of further columns, and each of the four keywords below may name one of them.
    truth : DataFrame, array, path or COCO data set
        The truth, if the predictions hold none. It comes second, where scikit-learn has it first.
    y_true : array of shape (rows,) or (rows, labels)
        The true labels or quantities, or a matrix of 0 and 1 for several labels a row.
    y_score : array of shape (rows,) or (rows, classes), or a dict of them by model name
        Probabilities or other scores. One score a row is that of `positive`, or else of the label that sorts last.
        The columns of a matrix are the sorted classes, unless a DataFrame or `names` names them.
    y_pred : array of the shape of `y_true`, or a dict of them by model name
        The predicted labels or quantities.
    sample_weight : array of shape (rows,)
        The weight of each row.

    Other Parameters
    ----------------
    """
    keywords = {"y_true": y_true, "y_score": y_score, "y_pred": y_pred, "sample_weight": sample_weight}
    with TemporaryDirectory(prefix="workbench-") as folder, _worded_for_python():
        return Evaluation(*_request(frame_or_path, truth, keywords, options, Path(folder)))


def _list_options(function: Callable[..., Any], declared: Mapping[str, Option]) -> None:
    if function.__doc__:  # python -OO leaves none
        function.__doc__ = f"{inspect.cleandoc(function.__doc__).rstrip()}\n{options_help(declared)}\n"


_list_options(evaluate, OPTIONS)
_list_options(Evaluation.figure, FIGURE_OPTIONS)
_list_options(Evaluation.report, REPORT_OPTIONS)


def show(
    frame_or_path: _Data = None,
    truth: _Table | None = None,
    *,
    y_true: _Table | None = None,
    y_score: _Table | None = None,
    y_pred: _Table | None = None,
    sample_weight: ArrayLike | None = None,
    **options: Any,
) -> None:
    """Opens the window on what `evaluate` takes, and returns when it is closed. See `evaluate` for the arguments.

    Where a Qt application exists already, as after `%gui qt`, it returns at once and leaves the window open.
    """
    from workbench.ui.window.application import show_window

    keywords = {"y_true": y_true, "y_score": y_score, "y_pred": y_pred, "sample_weight": sample_weight}
    folder = TemporaryDirectory(prefix="workbench-")
    try:
        with _worded_for_python():
            request, _ = _request(frame_or_path, truth, keywords, options, Path(folder.name))
            show_window(request, folder)
    except BaseException:
        folder.cleanup()
        raise


def _request(
    data: _Data, truth: _Table | None, keywords: Mapping[str, Any], options: Mapping[str, Any], folder: Path
) -> tuple[Request, tuple[Note, ...]]:
    """Returns the request with the notes on its arguments. A warning points at the caller of this one's caller."""
    call = read_call(data, truth, keywords, options, folder)
    if call.warning is None:
        return call.request, call.notes
    warnings.warn(call.warning.worded(as_keywords), UserWarning, stacklevel=3)
    return call.request, (call.warning, *call.notes)
