"""Writing figures to files. matplotlib and pandas load only when one is written."""

import io
from collections.abc import Mapping
from pathlib import Path

from workbench.core.errors import InputError, writing
from workbench.core.notes import Note
from workbench.export.style import Style
from workbench.export.text_tables import TableFormat, as_text, table_of
from workbench.figures.spec import Description
from workbench.utils.atomic_write import atomic_write

PICTURE_SUFFIXES = (".png", ".svg", ".pdf", ".tiff", ".tif")
DATA_SUFFIX = ".csv"


def write_figure(
    description: Description, path: Path, style: Style, footer: str, scope: Mapping[str, str]
) -> list[Note]:
    """Returns what the user should know of the file, such as letters that no font has."""
    suffix, suffixes = path.suffix.lower(), (*PICTURE_SUFFIXES, DATA_SUFFIX, *TableFormat)
    if suffix not in suffixes:
        raise InputError(f"{path.name}: a figure's name must end in one of {', '.join(suffixes)}.")
    with writing(path), atomic_write(path) as draft:
        return fill_draft(description, draft, style, footer, scope)


def fill_draft(
    description: Description, draft: Path, style: Style, footer: str, scope: Mapping[str, str]
) -> list[Note]:
    """Writes the figure in the format of the draft's suffix, and returns the notes on it."""
    suffix = draft.suffix.lower()
    if suffix == DATA_SUFFIX:
        from workbench.export.spreadsheet import write_csv

        write_csv(description, draft, scope)
        return []
    if suffix in PICTURE_SUFFIXES:
        content, notes = picture_of(description, suffix[1:], style, footer)
    else:
        table = table_of(description)
        content, notes = as_text(table, TableFormat(suffix), scope).encode(errors="replace"), table.notes
    draft.write_bytes(content)
    return notes


def picture_of(description: Description, format: str, style: Style, footer: str) -> tuple[bytes, list[Note]]:
    from workbench.export.drawing.render import render

    file = io.BytesIO()
    notes = render(description, file, format, style, footer)
    return file.getvalue(), notes
