"""A report's pages as pictures, for its dialog."""

from dataclasses import dataclass

from workbench.export.report.content import ReportDraft
from workbench.export.report.options import ReportOptions
from workbench.utils.progress import Progress
from workbench.utils.text import counted


@dataclass(frozen=True)
class Pages:
    pngs: list[bytes]
    titles: list[str]  # of the sections that it has
    remarks: str


def preview_pages(draft: ReportDraft, options: ReportOptions, dpi: float, progress: Progress) -> Pages:
    from workbench.export.report.pdf import as_page_pictures

    report = draft.report(options, progress)
    pngs, notes = as_page_pictures(report, dpi, progress)
    remarks = " ".join((f"{counted(len(pngs), 'page')} as a PDF.", *dict.fromkeys(note.message for note in notes)))
    return Pages(pngs, [section.title for section in report.sections], remarks)
