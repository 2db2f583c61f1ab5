"""The commands. Only opening the window imports Qt."""

import atexit
import gc
import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from workbench.cli.options import GroupedCommand, input_parameters, parameters_of, request_of, stated
from workbench.core.errors import OptionError
from workbench.core.notes import Note
from workbench.core.option_fields import options_of
from workbench.evaluation.gate import Requirement
from workbench.evaluation.study import Study
from workbench.export.choices import FigureChoices, adjusted, read_options
from workbench.export.figures import export_figure
from workbench.export.folders import export_all, export_photo, export_photos
from workbench.export.json_output import study_json
from workbench.export.report.options import ReportOptions
from workbench.export.style import Style
from workbench.export.truth.hand_back import CORRECTED_TRUTH, TRUTH_FORMATS, export_truth
from workbench.tasks.registry import figure_names
from workbench.utils.progress import no_progress
from workbench.utils.text import printable
from workbench.workspace.opening import open_request


class RequirementsFailedError(Exception):
    def __init__(self, failures: Sequence[str]) -> None:
        super().__init__(*failures)
        self.failures = failures


def _open(**given: Any) -> None:
    """Open the window (the default)."""
    from workbench.ui.window.application import show_window

    show_window(request_of(given))


def _evaluate(as_json: bool, require: Sequence[str], **given: Any) -> None:
    """Print the metrics."""
    atexit.register(gc.freeze)  # spares the last collection, which takes a tenth of a large run
    requirements, request = list(map(Requirement.parse, require)), request_of(given)
    study = open_request(request).study
    failures = [failure for requirement in requirements for failure in requirement.failures(study)]
    content = study_json(
        study, by=request.state.view.by, binning=request.state.view.binning, tested=request.state.settings.intervals
    )
    try:
        if as_json:
            print(json.dumps(content, indent=2, allow_nan=False))
        else:
            from workbench.cli.terminal import print_document

            print_document(study, content)
    finally:
        # The verdict stands even if nobody reads the numbers to their end.
        if failures:
            raise RequirementsFailedError(failures)


def _export(figure: str, out: Path, format: str | None, **given: Any) -> None:
    """Write a figure to a file."""
    given = stated(given)
    style, shown = Style(**read_options(Style, given)), read_options(FigureChoices, given)
    opened = open_request(request_of(given))
    study, view = opened.study, adjusted(opened.study, opened.state.view, **shown)
    if figure == CORRECTED_TRUTH:
        notes = export_truth(study, view, out, opened.state.imports, format, no_progress)
    elif format in TRUTH_FORMATS:
        raise OptionError("format", f"cannot be used: only {CORRECTED_TRUTH} is written so.", format)
    elif figure == "all":
        notes = export_all(study, view, out, f".{format or 'png'}", style, no_progress)
    elif figure == "photos":
        notes = (export_photos if "image" not in shown else export_photo)(study, view, out, no_progress)
    else:
        notes = export_figure(study, figure, view, out, style)
    _confirm(study, out, notes)


def _report(out: Path, **given: Any) -> None:
    """Write a report."""
    from workbench.export.report.files import check_report_name, write_report
    from workbench.workspace.pins import report_draft

    check_report_name(out)
    options = read_options(ReportOptions, stated(given))
    opened = open_request(request_of(given))
    study, state = opened.study, opened.state
    draft = report_draft(replace(state, view=adjusted(study, state.view)), study)
    _confirm(study, out, write_report(draft, replace(state.report, **options), out, no_progress))


def _confirm(study: Study, out: Path, notes: list[Note]) -> None:
    for note in dict.fromkeys((*study.changes, *study.review_notes, *study.result.input_notes, *notes)):
        print(f"Note: {printable(note.worded())}", file=sys.stderr)
    print(f"Wrote {printable(str(out))}")


def _export_options() -> list[click.Parameter]:
    figures = f"One of: {', '.join(figure_names())}; all; photos; {CORRECTED_TRUTH}."
    out = "A .png, .svg or .pdf; a .csv for its data; a .md, .tex or .tsv for its table; for several files, a folder."
    formats = click.Choice(["png", "svg", "pdf", "csv", *TRUTH_FORMATS])
    return [
        click.Option(["--figure"], required=True, help=figures, metavar="NAME"),
        click.Option(["--out"], required=True, type=Path, help=out, metavar="PATH"),
        click.Option(["--format"], type=formats, help="Of all the figures (png), or of corrected boxes (the truth's)."),
        *parameters_of(options_of(FigureChoices), "What it shows"),
        *parameters_of(options_of(Style), "How it looks"),
    ]


def _commands() -> click.Group:
    own_options: dict[Callable[..., None], list[click.Parameter]] = {
        _open: [],
        _evaluate: [
            click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."),
            click.Option(["--require"], multiple=True, help="Exits 1 unless it holds.", metavar="METRIC>=X"),
        ],
        _export: _export_options(),
        _report: [
            click.Option(["--out"], required=True, type=Path, help="Ends in .html or .pdf.", metavar="PATH"),
            *parameters_of(options_of(ReportOptions), "What it says"),
        ],
    }
    commands = [
        GroupedCommand(run.__name__.lstrip("_"), callback=run, params=[*own, *input_parameters()], help=run.__doc__)
        for run, own in own_options.items()
    ]
    return click.Group(
        commands=commands,
        help="See where a model fails. With no command, `workbench [FILES]...` opens the window.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )


def run_command(arguments: Sequence[str]) -> None:
    """Runs what the arguments ask for. With no command among them, that is to open the window."""
    group = _commands()
    if not arguments or arguments[0] not in (*group.commands, "-h", "--help"):
        arguments = ["open", *arguments]
    # Not through `group.main`, which turns Ctrl-C and a closed pipe into the exit code of a failed requirement.
    try:
        with group.make_context("workbench", list(arguments)) as context:
            group.invoke(context)
    except click.exceptions.Exit as stop:
        sys.exit(stop.exit_code)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
