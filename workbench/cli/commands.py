"""The commands. Each imports only what it needs, so only opening the window imports Qt."""

import atexit
import gc
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import click

from workbench.cli.options import GroupedCommand, input_parameters, request_of
from workbench.cli.progress import terminal_progress
from workbench.core.reading_errors import Question
from workbench.core.remedies import as_arguments

_NAMES = ("evaluate", "export", "open", "report")


class RequirementsFailedError(Exception):
    def __init__(self, failures: Sequence[str]) -> None:
        super().__init__(*failures)
        self.failures = failures


def _open(**given: Any) -> None:
    """Open the window (the default)."""
    from workbench.ui.first_import import import_qt

    import_qt()
    from workbench.ui.window.application import show_window

    show_window(request_of(given))


def _evaluate(as_json: bool, require: Sequence[str], **given: Any) -> None:
    """Print the metrics."""
    from workbench.evaluation.gate import Requirement
    from workbench.export.json_output import study_json
    from workbench.workspace.opening import open_request

    atexit.register(gc.freeze)  # spares the last collection, which takes a tenth of a large run
    requirements, request = list(map(Requirement.parse, require)), request_of(given)
    slicing = request.state.view.slicing  # as asked for here: what a workspace has in view adds nothing to the printout
    with terminal_progress() as progress, _question_as_json() if as_json else nullcontext():
        opened = open_request(request, progress)
        study, missing = opened.study, opened.state.imports.missing
        failures = [failure for requirement in requirements for failure in requirement.failures(study, missing)]
        is_tested = opened.state.settings.intervals
        content = study_json(study, by=slicing.by, binning=slicing.binning, tested=is_tested, progress=progress)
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


@contextmanager
def _question_as_json() -> Iterator[None]:
    try:
        yield
    except Question as question:
        if question.readings:
            readings = [{"summary": each.summary, "options": as_arguments(each.options)} for each in question.readings]
            print(json.dumps({"error": question.question, "readings": readings}, indent=2))
        raise


class _Commands(click.Group):
    """Makes a command only when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_NAMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _NAMES:
            return None
        run, own = _callback_and_options(cmd_name)
        return GroupedCommand(cmd_name, callback=run, params=[*own, *input_parameters()], help=run.__doc__)


def _callback_and_options(name: str) -> tuple[Callable[..., None], list[click.Parameter]]:
    if name == "open":
        return _open, []
    if name == "evaluate":
        return _evaluate, [
            click.Option(["--json", "as_json"], is_flag=True, help="Print JSON."),
            click.Option(["--require"], multiple=True, help="Exits 1 unless it holds.", metavar="METRIC>=X"),
        ]
    from workbench.cli.exporting import export, export_options, report, report_options

    if name == "export":
        return export, export_options()
    return report, report_options()


def run_command(arguments: Sequence[str]) -> None:
    """Runs what the arguments ask for. With no command among them, that is to open the window."""
    group = _Commands(
        help="See where a model fails. With no command, `workbench [FILES]...` opens the window.",
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    if not arguments or arguments[0] not in (*_NAMES, "-h", "--help"):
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
