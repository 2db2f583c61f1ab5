"""The findings, each with a link to its evidence, and then the notes."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QTextBrowser

from workbench.core.notes import Note
from workbench.core.remedies import with_remedies
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.option_labels import as_labels, names_import_option, offer_in
from workbench.evaluation.recalibrating import RECALIBRATE
from workbench.evaluation.selection import Skipped
from workbench.figures.descriptions.palette import Palette
from workbench.model.workspace import Workspace

_RECALIBRATE = "recalibrate"  # the one link that names no note


class NotesView(QTextBrowser):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(openLinks=False)
        self._workspace, self._page = workspace, ""
        self._notes: Sequence[Note] = ()
        self.setAccessibleName("Findings and notes")
        self.document().setDocumentMargin(6)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.setMinimumHeight(40)
        self.anchorClicked.connect(self._follow_link)

    def show_notes(self, notes: Sequence[Note], palette: Palette) -> None:
        self._notes = notes
        page = "".join(self._paragraph(place, palette) for place in range(len(notes)))
        if page == self._page:
            return
        self._page, scrolled = page, self.verticalScrollBar().value()
        self.setHtml(page)
        self.verticalScrollBar().setValue(scrolled)

    def _paragraph(self, place: int, palette: Palette) -> str:
        note, result = self._notes[place], self._workspace.result
        assert result is not None
        text, heading, link = with_remedies(note.message, note.remedies, as_labels), "Note", ""
        if isinstance(note, Finding):
            heading, link = note.title, "Show" if note.figure or note.selection else ""
        elif note.code == "rows-skipped" and result.items.lists_skipped:
            link = "List them"
        elif offer_in(note.remedies):
            text, link = (note.message, "No group") if note.code == "groups-found" else (text, "Switch")
        elif names_import_option(note.remedies):
            link = "Change"
        anchor = link and f' <a href="{place}" style="color: {palette.link}">{link}</a>'
        if offer_in(note.remedies) == RECALIBRATE:
            text = note.message
            anchor += f' · <a href="{_RECALIBRATE}" style="color: {palette.link}">Recalibrate</a>'
        body = f'<span style="color: {palette.muted}">{html.escape(text)}</span>'
        return f'<p style="margin: 0 0 10px 0"><b>{html.escape(heading)}</b><br>{body}{anchor}</p>'

    def _follow_link(self, link: QUrl) -> None:
        if link.toString() == _RECALIBRATE:
            self._workspace.recalibrate()
            return
        note = self._notes[int(link.toString())]
        if isinstance(note, Finding):
            self._workspace.show_evidence(note)
        elif offer := offer_in(note.remedies):
            self._workspace.reader.accept_offer(offer)
        elif note.code != "rows-skipped":
            self._workspace.import_options_requested.emit()
        else:
            self._workspace.list_items(Skipped())
