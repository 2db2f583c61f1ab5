"""A table as the import screen first shows it: its columns, and the Readings to choose from."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any

from workbench.core.errors import InputError
from workbench.core.options import Answer, FileOptions, ImportOptions, Role
from workbench.core.reading_errors import Offer
from workbench.readers.decide import MOST_OFFERED, is_clear
from workbench.readers.plan import TablePlan, plan
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.one_table import OneTable
from workbench.readers.tables.several_tables import one_table
from workbench.utils.progress import Progress
from workbench.utils.text import counted, shortened
from workbench.workspace.request import Request

_ROWS_SHOWN = 30
_COLUMNS_DESCRIBED = 400


@dataclass(frozen=True)
class ColumnPreview:
    name: str
    summary: str  # such as "40 values" or "0.08 to 1"
    cells: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class TablePreview:
    path: Path
    planned: TablePlan  # of this file and of those with its header, which get the same answer
    is_all: bool  # there is no other file of predictions
    table: OneTable
    columns: tuple[ColumnPreview, ...]
    offers: tuple[Offer, ...]
    answer: Answer  # what the options, or an earlier answer, say so far

    def answered(self, request: Request, answer: Answer) -> Request:
        """Returns the request with that answer in place of whatever it said about these files."""
        request = self.with_own(
            request, columns=answer.columns, model_columns=answer.model_columns, scores=answer.scores
        )
        general = {name: getattr(answer, name) for name in ("task", "positive", "exact_labels", "label_map")}
        return request.with_options(answers=(), **general)

    def with_own(self, request: Request, **stated: Any) -> Request:
        """Returns the request with these import options for this file and those like it, and for no other."""
        return with_file_options(
            request, [] if self.is_all else [own.table.path for own in self.planned.tables], stated
        )


def with_file_options(request: Request, paths: list[Path], stated: dict[str, Any]) -> Request:
    """Returns the request with these import options for those files, or for every file if none is named."""
    options = request.state.imports
    if not paths:
        unset: dict[str, Any] = dict.fromkeys(stated)
        cleared = (replace(own, **unset) for own in options.file_options)
        return request.with_options(file_options=tuple(own for own in cleared if own.stated), **stated)
    for path in paths:
        earlier = next((own for own in options.file_options if own.path == path), FileOptions(path))
        options = options.with_file_options(replace(earlier, **stated))
    return request.with_imports(options)


def preview_table(request: Request, path: Path, progress: Progress) -> TablePreview:
    """Reads the request's files. Raises `InputError` if one cannot be read, or if they are no tables."""
    imports = request.state.imports
    planned = plan(request.state.paths, imports, progress)
    if not isinstance(planned, TablePlan):
        raise InputError(f"{path.name} is read as boxes, and not as a table of predictions.")
    own = next((own for own in planned.tables if own.table.path == path), planned.tables[0])
    alike = [other for other in planned.tables if other.table.headers == own.table.headers]
    table = one_table(own, planned.tables, imports)
    header = tuple(own.table.headers) if own.table.origin.has_header else ()
    said = table.options
    answer = Answer(
        header,
        said.columns,
        said.task,
        said.positive,
        said.scores,
        said.exact_labels,
        said.model_columns,
        said.label_map,
    )
    unaided = replace(table, options=_without_answer(said))
    return TablePreview(
        own.table.path,
        replace(planned, tables=alike),
        len(alike) == len(planned.tables),
        unaided,
        _columns_of(replace(unaided, options=replace(unaided.options, columns=_for_unpacking(said)))),
        _offers(unaided, header),
        answer,
    )


def _without_answer(options: ImportOptions) -> ImportOptions:
    return replace(options, columns=(), model_columns=(), task=None, positive=None, label_map=(), answers=())


def _for_unpacking(options: ImportOptions) -> tuple[tuple[Role, str], ...]:
    return tuple(pair for pair in options.columns if pair[0] is not Role.IGNORE)


def _offers(table: OneTable, header: tuple[str, ...]) -> tuple[Offer, ...]:
    """Returns the Readings that build. One that is clear needs no option."""
    try:
        readings = table.readings()
        offers = list(islice(table.offers(readings), MOST_OFFERED))
    except InputError:
        return ()
    if offers and is_clear(readings.proposals) and offers[0].reading == readings.proposals[0].reading:
        offers[0] = replace(offers[0], answer=Answer(header, ()))
    return tuple(replace(offer, answer=offer.answer and replace(offer.answer, header=header)) for offer in offers)


def _columns_of(table: OneTable) -> tuple[ColumnPreview, ...]:
    """Returns the columns as they take roles, or else those of both files as they are written."""
    tables = list(filter(None, (table.table, table.truth)))
    with suppress(InputError):
        readings = table.readings()
        tables = list(filter(None, (readings.table, readings.judgements)))
    by_name: dict[str, list[Column]] = {}
    for own in tables:
        taken = set(by_name)
        for column in own.whole.columns:
            name = column.element.of if column.element else column.name
            if name and name not in taken:
                by_name.setdefault(name, []).append(column)
    middle = range(_COLUMNS_DESCRIBED // 2, len(by_name) - _COLUMNS_DESCRIBED // 2)
    return tuple(
        ColumnPreview(name, "" if place in middle else _summary(columns, table.table), _first_cells(columns))
        for place, (name, columns) in enumerate(by_name.items())
    )


def _first_cells(columns: list[Column]) -> tuple[str, ...]:
    rows = range(min(len(columns[0].cells), _ROWS_SHOWN))
    return tuple(shortened(", ".join(" ".join(column.cell(row).split()) for column in columns[:4]), 60) for row in rows)


def _summary(columns: list[Column], table: Table) -> str:
    source = "" if columns[0].origin.path == table.path else f", from {columns[0].origin.path.name}"
    values = Profile.of(columns[0])
    if len(columns) > 1:
        return f"{len(columns):,} values a row{source}"
    if values is None:
        return f"lists{source}"
    if not values.has_strays and (values.has_fractions or (len(values.filled) and len(values.labels) > 100)):
        low, high = (
            f"{number:,.0f}" if abs(number) >= 1000 else f"{number:.3g}"
            for number in (values.filled.min(), values.filled.max())
        )
        return f"{low} to {high}{source}"
    return f"{counted(len(columns[0].spellings[0]), 'value') if values.repeats else 'text'}{source}"
