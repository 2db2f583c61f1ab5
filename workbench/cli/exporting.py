"""The commands that write files: `export` and `report`."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from workbench.cli.options import parameters_of, request_of, stated
from workbench.cli.progress import terminal_progress
from workbench.core.errors import OptionError
from workbench.core.notes import Note
from workbench.core.option_fields import options_of
from workbench.evaluation.review_notes import review_notes
from workbench.evaluation.study import Study
from workbench.export.choices import adjusted, read_options
from workbench.export.figures import export_figure
from workbench.export.folders import export_all, export_photo, export_photos
from workbench.export.report.options import ReportOptions
from workbench.export.style import Style
from workbench.export.truth.hand_back import CORRECTED_TRUTH, TRUTH_FORMATS, export_truth
from workbench.figures.view import View
from workbench.tasks.registry import figure_names
from workbench.utils.text import printable
from workbench.workspace.opening import open_request

_OF_ONE_FIGURE = [each for each in options_of(View) if each.is_of_one_figure]


def export(figure: str, out: Path, format: str | None, **given: Any) -> None:
    """Write a figure to a file."""
    given = stated(given)
    style, shown = Style(**read_options(options_of(Style), given)), read_options(_OF_ONE_FIGURE, given)
    with terminal_progress() as progress:
        opened = open_request(request_of(given), progress)
        study, view = opened.study, adjusted(opened.study, opened.state.view, **shown)
        if figure == CORRECTED_TRUTH:
            notes = export_truth(study, out, opened.state.imports, format, progress)
        elif format in TRUTH_FORMATS:
            raise OptionError("format", f"cannot be used: only {CORRECTED_TRUTH} is written so.", format)
        elif figure == "all":
            notes = export_all(study, view, out, f".{format or 'png'}", style, progress)
        elif figure == "photos":
            notes = (export_photos if "image" not in shown else export_photo)(study, view, out, progress)
        else:
            notes = export_figure(study, figure, view, out, style, progress)
    _confirm(study, out, notes)


def export_options() -> list[click.Parameter]:
    figures = f"One of: {', '.join(figure_names())}; all; photos; {CORRECTED_TRUTH}."
    out = "A .png, .svg, .pdf or .tiff; .csv for its data; .html, .md, .tex or .tsv for its table; or else a folder."
    formats = click.Choice(["png", "svg", "pdf", "tiff", "csv", *TRUTH_FORMATS])
    return [
        click.Option(["--figure"], required=True, help=figures, metavar="NAME"),
        click.Option(["--out"], required=True, type=Path, help=out, metavar="PATH"),
        click.Option(["--format"], type=formats, help="Of all the figures (png), or of corrected boxes (the truth's)."),
        *parameters_of(_OF_ONE_FIGURE, "What it shows"),
        *parameters_of(options_of(Style), "How it looks"),
    ]


def report(out: Path, **given: Any) -> None:
    """Write a report."""
    from workbench.export.report.files import check_report_name, write_report
    from workbench.workspace.pins import report_draft

    check_report_name(out)
    options = read_options(options_of(ReportOptions), stated(given))
    with terminal_progress() as progress:
        opened = open_request(request_of(given), progress)
        study, state = opened.study, opened.state
        draft = report_draft(replace(state, view=adjusted(study, state.view)), study)
        notes = write_report(draft, replace(state.report, **options), out, progress)
    _confirm(study, out, notes)


def report_options() -> list[click.Parameter]:
    return [
        click.Option(["--out"], required=True, type=Path, help="Ends in .html or .pdf.", metavar="PATH"),
        *parameters_of(options_of(ReportOptions), "What it says"),
    ]


def _confirm(study: Study, out: Path, notes: list[Note]) -> None:
    for note in dict.fromkeys((*study.changes, *review_notes(study), *study.result.input_notes, *notes)):
        print(f"Note: {printable(note.worded())}", file=sys.stderr)
    print(f"Wrote {printable(str(out))}")
