"""Writing a report."""

from pathlib import Path

from workbench.core.errors import InputError, writing
from workbench.core.notes import Note
from workbench.evaluation.study import Study
from workbench.export.inputs import refuse_inputs
from workbench.export.report.content import compose
from workbench.figures.view import View
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import Progress


def check_report_name(path: Path) -> None:
    if path.suffix.lower() not in (".html", ".htm", ".pdf"):
        raise InputError(f"{path.name}: a report's name must end in .html or .pdf.")


def write_report(study: Study, view: View, path: Path, title: str | None, progress: Progress) -> list[Note]:
    from workbench.export.report.html import as_html
    from workbench.export.report.pdf import as_pdf

    check_report_name(path)
    refuse_inputs(study, view, path)
    with writing(path), atomic_write(path) as draft:
        report = compose(study, view, title, progress)
        content, notes = (as_pdf if path.suffix.lower() == ".pdf" else as_html)(report, progress)
        draft.write_bytes(content)
    return list(dict.fromkeys(notes))
