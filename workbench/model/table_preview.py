"""A table as it was written, and what one reading of it would give."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.options import Missing, Role
from workbench.core.reading_errors import ColumnsError, UnansweredError
from workbench.core.runs import TableRun
from workbench.evaluation.capabilities import positive_choices
from workbench.evaluation.option_labels import as_labels
from workbench.evaluation.study import Study
from workbench.metrics.registry import METRICS
from workbench.readers.formats import read_table
from workbench.readers.tables.cells.table import Table
from workbench.utils.progress import Progress
from workbench.utils.text import shortened
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request

_ROWS_SHOWN = 5


@dataclass(frozen=True)
class TablePreview:
    header: tuple[str, ...]  # empty if the file has none
    first_values: dict[str, str]  # by column, those of a separate truth too
    sheets: tuple[str, ...]
    alike: tuple[Path, ...]  # the request's files with this header, this one included; empty if all have it


@dataclass(frozen=True)
class ReadingPreview:
    headline: str
    remarks: tuple[str, ...]
    roles: dict[str, Role]  # by column
    task: str
    classes: tuple[str, ...]  # that could be the positive one, which stands first


def preview_table(request: Request, path: Path, truth: Path | None, progress: Progress) -> TablePreview:
    tables = [read_table(each, request.state.imports, progress) for each in (path, truth) if each]
    values: dict[str, str] = {}
    for table in tables:
        for place, name in enumerate(table.headers):
            cells = (shortened(table.cell(row, place), 24) for row in range(min(table.rows, _ROWS_SHOWN)))
            values.setdefault(name, ",  ".join(cells))
    values.pop("", None)
    header = tuple(tables[0].headers) if tables[0].origin.has_header else ()
    return TablePreview(header, values, tables[0].sheets, _alike(request, tables[0], truth, progress))


def other_files(request: Request, path: Path, truth: Path | None) -> list[Path]:
    """Returns the request's files of predictions, other than this one."""
    given = (*request.state.paths, *(each for _, each in request.state.imports.splits))
    return [each for each in given if each not in (path, truth, request.state.imports.truth) and each.is_file()]


def _alike(request: Request, table: Table, truth: Path | None, progress: Progress) -> tuple[Path, ...]:
    others, alike = other_files(request, table.path, truth), []
    for other in others:
        with suppress(InputError):
            if read_table(other, request.state.imports, progress).headers == table.headers:
                alike.append(other)
    return () if alike == others else (table.path, *alike)


def _study_of(request: Request, progress: Progress) -> Study:
    try:
        return open_request(request, progress).study
    except UnansweredError:
        # The window asks that once the columns are settled.
        return open_request(request.with_options(missing=Missing.SKIP), progress).study


def preview_reading(request: Request, path: Path, progress: Progress) -> ReadingPreview:
    """Returns what the request gives for the runs of one of its files."""
    try:
        study = _study_of(Request(request.state), progress)
    except ColumnsError as error:
        if error.path == path:
            raise
        # Another file is asked about in its turn.
        truth = error.truth or request.state.imports.truth
        alone = Request(request.state).with_files([path]).with_options(truth=truth, splits=(), marks=())
        study = _study_of(alone, progress)
    results = [each for each in study.results if each.run.paths[0] == path] or study.results
    result = study.result if study.result in results else results[0]
    runs = [each.run for each in results]
    key = result.headline[0]
    count = f"{len(runs)} runs; this is {result.run.name}. " if len(runs) > 1 else ""
    return ReadingPreview(
        f"{result.metric_name(key)} {METRICS[key].format(result.metrics[key])}",
        (
            f"{count}{result.extent}. Read as: {result.run.reading}.",
            *(note.worded(as_labels) for note in result.input_notes),
        ),
        {name: role for run in runs if isinstance(run, TableRun) for role, name in run.roles},
        study.task,
        tuple(positive_choices(result)),
    )
