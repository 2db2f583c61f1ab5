"""The commands and their options. Only opening the window imports Qt."""

import atexit
import functools
import gc
import inspect
import json
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from workbench import api
from workbench.arguments import request_for
from workbench.data.notes import Note, printable
from workbench.data.options import (
    BoxFormat,
    ClassIds,
    Missing,
    Protocol,
    Role,
    ScoreKind,
    Task,
)
from workbench.data.progress import unwatched
from workbench.evaluation.document import document
from workbench.evaluation.gate import Requirement
from workbench.evaluation.study import Study
from workbench.export.folders import export_all, export_photo, export_photos
from workbench.export.report.files import check_report_name, write_report
from workbench.export.style import Background, Size, Style
from workbench.figures.catalogue import FIGURES
from workbench.figures.view import Shares
from workbench.metrics.choosing import FORMS
from workbench.readers.samples import SAMPLES
from workbench.request import Request


class RequirementsFailedError(Exception):
    def __init__(self, failures: Sequence[str]) -> None:
        super().__init__(*failures)
        self.failures = failures


_app = typer.Typer(
    help="See where a model fails. With no command, `workbench [FILE]...` opens the window.",
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _option(help: str, metavar: str | None = None, panel: str = "Reading the files") -> Any:
    return typer.Option(
        help=help,
        metavar=metavar,
        case_sensitive=False,
        show_default=False,
        rich_help_panel=panel,
    )


_drawing = functools.partial(_option, panel="How it looks")
_showing = functools.partial(_option, panel="What it shows")
_judging = functools.partial(_option, panel="Judging them")


def _input(
    files: Annotated[list[Path] | None, typer.Argument(help="Predictions and truth, or a workspace.")] = None,
    sample: Annotated[str | None, _option(f"One of: {', '.join(s.name for s in SAMPLES)}.", "NAME")] = None,
    truth: Annotated[Path | None, _option("The truth, for files that hold none.")] = None,
    task: Annotated[Task | None, _option("Default: as the values show.", "TASK")] = None,
    column: Annotated[list[str] | None, _option(f"Roles: {', '.join(Role)} (a glob).", "[FILE:]ROLE=NAME")] = None,
    positive: Annotated[str | None, _option("Default: 1, true or yes, else the rarer class.", "LABEL")] = None,
    exact_labels: Annotated[bool, _option("Keep labels apart that differ in case or spaces.")] = False,
    scores: Annotated[list[str] | None, _option(f"One of: {', '.join(ScoreKind)}.", "[FILE:]KIND")] = None,
    encoding: Annotated[list[str] | None, _option("Of text files. Default: UTF-8.", "[FILE:]NAME")] = None,
    sheet: Annotated[list[str] | None, _option("Default: the first with a table.", "[FILE:]NAME")] = None,
    missing: Annotated[Missing | None, _option("Rows with no predicted class: skip or wrong.", "RULE")] = None,
    split: Annotated[list[str] | None, _option("Adds a file as that split.", "[MODEL:]NAME=FILE")] = None,
    images: Annotated[Path | None, _option("The photos. Default: beside the truth.", "DIR")] = None,
    names: Annotated[Path | None, _option("Class names, for boxes that have only indices.", "FILE")] = None,
    box_format: Annotated[list[str] | None, _option(f"One of: {', '.join(BoxFormat)}.", "[FILE:]LAYOUT")] = None,
    class_ids: Annotated[list[str] | None, _option(f"One of: {', '.join(ClassIds)}.", "[FILE:]RULE")] = None,
    threshold: Annotated[float | None, _judging("A score at or above this is positive.", "X")] = None,
    iou: Annotated[float | None, _judging("The overlap that makes a box a hit. Default: 0.5.", "X")] = None,
    protocol: Annotated[Protocol | None, _judging("coco (the default), voc or voc07.", "RULES")] = None,
    max_detections: Annotated[int | None, _judging("COCO's cap for an image and class. Default: 100.", "N")] = None,
    k: Annotated[int | None, _judging("The rank cut-off. Default: 10.", "N")] = None,
    choose: Annotated[str | None, _judging(f"Chooses the threshold: {FORMS}.", "RULE")] = None,
    per_class: Annotated[bool, _judging("Apply --choose to each label or detection class.")] = False,
    where: Annotated[str | None, _judging("Keeps the rows that pass, such as 'age >= 40'.", "FILTER")] = None,
    by: Annotated[str | None, _judging("Slices by this column.", "COLUMN")] = None,
    intervals: Annotated[bool, _judging("Adds 95% intervals and tests.")] = False,
    bins: Annotated[int | None, _judging("Of the calibration. Default: 10.", "N")] = None,
) -> Request:
    """The arguments that every command takes."""
    given = {name: value for name, value in locals().items() if name != "files" and value is not False}
    return request_for(files or (), given)


def _command(name: str) -> Callable[[Callable[..., None]], None]:
    """Registers a command whose first parameter stands for all the parameters of `_input`."""

    def register(function: Callable[..., None]) -> None:
        shared = inspect.signature(_input).parameters
        own = list(inspect.signature(function).parameters.values())[1:]

        @functools.wraps(function)
        def run(**arguments: Any) -> None:
            function(_input(**{key: arguments.pop(key) for key in shared}), **arguments)

        parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*shared.values(), *own)]
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        _app.command(name)(run)

    return register


@_command("open")
def _open(given: Request) -> None:
    """Open the window (the default)."""
    _show(given)


def _show(given: Request) -> None:
    from workbench.ui.application import show_window

    show_window(given)


@_command("evaluate")
def _evaluate(
    given: Request,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    require: Annotated[list[str] | None, typer.Option(help="Exits 1 unless it holds.", metavar="METRIC>=X")] = None,
) -> None:
    """Print the metrics."""
    atexit.register(gc.freeze)  # spares the last collection, which takes a tenth of a large run
    requirements, options = list(map(Requirement.parse, require or ())), given.options
    study, _ = given.open()
    failures = [failure for requirement in requirements for failure in requirement.failures(study)]
    content = document(study, by=options.by, tested=options.intervals)
    try:
        if as_json:
            print(json.dumps(content, indent=2, allow_nan=False))
        else:
            from workbench.terminal import print_document

            print_document(study, content)
    finally:
        # The verdict stands even if nobody reads the numbers to their end.
        if failures:
            raise RequirementsFailedError(failures)


@_command("export")
def _export(
    given: Request,
    figure: Annotated[str, typer.Option(help=f"One of: {', '.join(FIGURES)}; all; photos.", metavar="NAME")],
    out: Annotated[Path, typer.Option(help="A .png, .svg or .pdf; a .csv for its data; for all or photos, a folder.")],
    format: Annotated[Literal["png", "svg", "pdf", "csv"], typer.Option(help="Of all the figures.")] = "png",
    image: Annotated[str | None, _showing("The photo. Default: the worst.", "NAME")] = None,
    shares: Annotated[Shares | None, _showing(f"In the matrix: {', '.join(Shares)}.", "KIND")] = None,
    metric: Annotated[str | None, _showing("Of the slices. Default: MAE, or the first headline one.", "KEY")] = None,
    x: Annotated[str | None, _showing("Of the features plot.", "COLUMN")] = None,
    y: Annotated[str | None, _showing("Of the features plot.", "COLUMN")] = None,
    by_class: Annotated[bool, _showing("Compare each class.")] = False,
    size: Annotated[Size, _drawing(f"One of: {', '.join(Size)}.", "SIZE")] = Size.AUTOMATIC,
    dpi: Annotated[int, _drawing(f"Default: {Style.dpi}.", "N")] = Style.dpi,
    font_size: Annotated[float | None, _drawing("Default: as suits the size.", "POINTS")] = None,
    title: Annotated[str | None, _drawing("Default: the figure's own.", "TEXT")] = None,
    background: Annotated[Background, _drawing(f"One of: {', '.join(Background)}.", "KIND")] = Background.LIGHT,
    caption: Annotated[bool, _drawing("State the files, rows, threshold and rules.")] = False,
) -> None:
    """Write a figure to a file."""
    style = Style(size, dpi, font_size, title, background, caption)
    study, view = given.open()
    view = api.adjusted(study, view, image=image, shares=shares, metric=metric, x=x, y=y, by_class=by_class or None)
    if figure == "all":
        notes = export_all(study, view, out, f".{format}", style, unwatched)
    elif figure == "photos":
        notes = (export_photos if image is None else export_photo)(study, view, out, unwatched)
    else:
        notes = api.export_figure(study, figure, view, out, style)
    _confirm(study, out, notes)


@_command("report")
def _report(
    given: Request,
    out: Annotated[Path, typer.Option(help="Ends in .html or .pdf.")],
    title: Annotated[str | None, typer.Option(help="Default: names the model.", metavar="TEXT")] = None,
) -> None:
    """Write a report of everything."""
    check_report_name(out)
    study, view = given.open()
    _confirm(study, out, write_report(study, api.adjusted(study, view), out, title, unwatched))


def _confirm(study: Study, out: Path, notes: list[Note]) -> None:
    for note in (*study.changes, *study.result.run.notes, *notes):
        print(f"Note: {printable(note.message)}", file=sys.stderr)
    print(f"Wrote {printable(str(out))}")


def run_command(arguments: Sequence[str]) -> None:
    """Runs what the arguments ask for. With no command among them, that is to open the window."""
    known = {command.name for command in _app.registered_commands} | {"-h", "--help"}
    if arguments:
        _app(arguments if arguments[0] in known else ["open", *arguments], prog_name="workbench")
    else:
        _show(_input())  # building the parser would keep the window waiting for a tenth of a second
