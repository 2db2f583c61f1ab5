"""Writing a report."""

from pathlib import Path

from workbench.core.errors import InputError, writing
from workbench.core.notes import Note
from workbench.export.inputs import refuse_inputs
from workbench.export.report.content import ReportDraft
from workbench.export.report.options import ReportOptions
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import Progress


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise InputError(f"{path.name}: a report's name must end in .html or .pdf.")


def write_report(draft: ReportDraft, options: ReportOptions, path: Path, progress: Progress) -> list[Note]:
    """Returns what the user should know of the file. Raises `InputError`, and then writes nothing."""
    from workbench.export.report.html import as_html
    from workbench.export.report.pdf import as_pdf

    check_report_name(path)
    refuse_inputs(draft.study, path)
    with writing(path), atomic_write(path) as file:
        content, notes = (as_pdf if path.suffix.lower() == ".pdf" else as_html)(
            draft.report(options, progress), progress
        )
        file.write_bytes(content)
    return list(dict.fromkeys(notes))
