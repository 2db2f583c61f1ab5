"""The findings, each with a link to its evidence, and then the notes."""

import html
from collections.abc import Sequence

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QTextBrowser

from workbench.core.notes import Note
from workbench.evaluation.option_labels import as_labels, names_import_option, offer_in
from workbench.evaluation.selection import Skipped
from workbench.figures.descriptions.palette import Palette
from workbench.model.workspace import Workspace


class NotesView(QTextBrowser):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(openLinks=False)
        self._workspace, self._page = workspace, ""
        self._notes: Sequence[Note] = ()
        self.setAccessibleName("Findings and notes")
        self.document().setDocumentMargin(0)
        self.setMinimumHeight(40)
        self.anchorClicked.connect(self._follow_link)

    def show_notes(self, notes: Sequence[Note], palette: Palette, *, is_outdated: bool) -> None:
        self._notes = notes
        page = "".join(self._paragraph(place, palette, is_outdated) for place in range(len(notes)))
        if not notes:
            words = "Checking…" if is_outdated else "None of the checks raised a warning."
            page = f'<p style="color: {palette.muted}">{words}</p>'
        if page == self._page:
            return
        self._page, scrolled = page, self.verticalScrollBar().value()
        self.setHtml(page)
        self.verticalScrollBar().setValue(scrolled)

    def _paragraph(self, place: int, palette: Palette, is_outdated: bool) -> str:
        note, result = self._notes[place], self._workspace.result
        assert result is not None
        text, heading, colour, link = note.worded(as_labels), "<b>Note</b>", palette.text, ""
        if note.severity:
            heading = f'<b style="color: {palette.bad}">Finding</b>'
            colour, link = palette.muted if is_outdated else colour, "Show" if note.evidence else ""
            if note.run not in ("", result.run.name) and (note.evidence != "shift" or result.run.split):
                text = f"{note.run}: {text}"
        elif note.code == "rows-skipped" and result and result.items.lists_skipped:
            link = "List them"
        elif offer_in(note.remedies):
            text, link = (note.message, "No group") if note.code == "groups-found" else (text, "Switch")
        elif names_import_option(note.remedies):
            link = "Change"
        anchor = link and f' <a href="{place}">{link}</a>'
        return f'<p style="margin: 0 0 3px 0; color: {colour}">{heading}&nbsp; {html.escape(text)}{anchor}</p>'

    def _follow_link(self, link: QUrl) -> None:
        if (note := self._notes[int(link.toString())]).severity:
            self._workspace.show_evidence(note)
        elif offer := offer_in(note.remedies):
            self._workspace.reader.accept_offer(offer)
        elif note.code != "rows-skipped":
            self._workspace.import_options_requested.emit()
        else:
            self._workspace.list_items(Skipped())
