"""The dialog that shows a report's pages while its title, conclusion and sections are chosen."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QGridLayout, QLineEdit, QPlainTextEdit, QWidget

from workbench.export.report.content import TITLES, ReportDraft, default_title
from workbench.export.report.options import LONGEST_TITLE, ReportOptions, SectionName
from workbench.model.analysis import QuietLane, error_words
from workbench.model.jobs import JobRunner
from workbench.model.report_preview import Pages, preview_pages
from workbench.ui.canvas.pages import PageView
from workbench.ui.widgets.basic import check_box, column, dialog_buttons, plain_label, row, value_box

REPORT_FORMATS = {".pdf": "PDF", ".html": "Web page"}
_LANE = QuietLane("report preview")
_PREVIEW_DPI = 110


class ReportDialog(QDialog):
    save_asked = Signal()

    def __init__(self, draft: ReportDraft, options: ReportOptions, jobs: JobRunner, parent: QWidget) -> None:
        super().__init__(parent)
        self.draft, self._jobs, self._is_whole = draft, jobs, False
        self.setWindowTitle("Write a report")
        study = draft.study
        self.title = QLineEdit(options.title, placeholderText=default_title(study), maxLength=LONGEST_TITLE)
        self.comment = QPlainTextEdit(options.comment, tabChangesFocus=True)
        self.comment.setPlaceholderText("What should the reader decide, and why? It stands at the top.")
        models = [each.run.model for each in study.peers(study.result)]
        self.models = value_box({"": "The one in view"} | {name: name for name in models}, options.model or "")
        self.models.setSizeAdjustPolicy(self.models.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.formats = value_box(REPORT_FORMATS, "")
        self.sections = {name: check_box(name.capitalize(), name in options.sections) for name in SectionName}
        self.pages, self.remarks = PageView(), plain_label(style="muted", wraps=True)
        self.save, buttons = dialog_buttons(self, "&Save…")
        buttons.accepted.disconnect()
        buttons.accepted.connect(self.save_asked)
        self._lay_out(buttons, has_several_models=len(models) > 1)
        self.save.setDefault(True)
        self.comment.setFocus()
        self.resize(QSize(1120, 940).boundedTo(self.screen().availableSize() - QSize(40, 70)))

        self._soon = QTimer(self, singleShot=True, interval=350)
        self._soon.timeout.connect(self._draw)
        for signal in (
            self.title.textChanged,
            self.comment.textChanged,
            self.models.currentIndexChanged,
            *(box.toggled for box in self.sections.values()),
        ):
            signal.connect(self._draw_soon)
        jobs.progressed.connect(self._show_progress)
        self._draw()

    @property
    def options(self) -> ReportOptions:
        sections = tuple(name for name, box in self.sections.items() if box.isChecked())
        return ReportOptions(
            self.title.text().strip(), self.comment.toPlainText(), sections, self.models.currentData() or None
        )

    @property
    def kinds(self) -> dict[str, str]:
        """The name of each kind of file, by suffix, with the chosen one first."""
        suffix = self.formats.currentData()
        return {suffix: REPORT_FORMATS[suffix]} | REPORT_FORMATS

    def done(self, result: int) -> None:
        self._soon.stop()
        self._jobs.cancel(_LANE)
        super().done(result)

    def _lay_out(self, buttons: QWidget, *, has_several_models: bool) -> None:
        form = QFormLayout()
        form.setRowWrapPolicy(QFormLayout.RowWrapPolicy.WrapAllRows)
        fields = {"&Title": self.title, "Your &conclusion": self.comment, "&Model whose errors it shows": self.models}
        for label, field in (fields | {"&Format": self.formats}).items():
            field.setAccessibleName(label.replace("&", ""))
            form.addRow(label, field)
        form.setRowVisible(self.models, has_several_models)
        sections = QGridLayout()
        for index, box in enumerate(self.sections.values()):
            sections.addWidget(box, index % 5, index // 5)
        side = QWidget()
        side.setLayout(column(form, plain_label("Sections after the summary"), sections, spacing=8))
        side.setFixedWidth(310)
        last = row((self.remarks, 1), buttons, spacing=8)
        self.setLayout(column(row((self.pages, 1), side, spacing=14), last, margins=(14, 14, 14, 12), spacing=12))

    def _draw_soon(self) -> None:
        self._soon.start()

    def _draw(self) -> None:
        """The summary comes first and alone, since the evidence can take a while."""
        self._is_whole = bool(self.pages.pages)
        options = self.options if self._is_whole else replace(self.options, sections=())
        dpi = _PREVIEW_DPI * self.devicePixelRatioF()
        self.remarks.setText("Drawing…")
        self._jobs.start(_LANE, partial(preview_pages, self.draft, options, dpi), self._show, self._show_problem)

    def _show_progress(self, lane: object, step: str, share: float) -> None:
        if lane == _LANE:
            self.remarks.setText(f"{step}…")

    def _show(self, pages: Pages) -> None:
        self.pages.show_pages(pages.pngs)
        self.save.setEnabled(True)
        if not self._is_whole:
            self._draw()
            return
        for name, box in self.sections.items():
            if box.isChecked():
                box.setText(name.capitalize() + ("" if TITLES[name] in pages.titles else " (none)"))
        self.remarks.setText(pages.remarks)

    def _show_problem(self, error: Exception) -> None:
        self.remarks.setText(error_words(error))
        self.save.setEnabled(False)
