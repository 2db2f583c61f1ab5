"""Saying how a table is read, with the number that each answer gives: the window's form of --column and its kin."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QTextBrowser, QWidget

from workbench.core.options import Answer, FileOptions, Hint, ScoreKind
from workbench.core.reading_errors import ColumnsError
from workbench.core.runs import TableRun
from workbench.model.analysis import error_words
from workbench.model.jobs import JobRunner
from workbench.model.table_preview import ReadingPreview, TablePreview, other_files, preview_reading, preview_table
from workbench.tasks.registry import TASKS
from workbench.ui.dialogs.path_field import PathField
from workbench.ui.dialogs.role_table import RoleTable
from workbench.ui.widgets.basic import choice_box, column, dialog_buttons, plain_label, row
from workbench.utils.text import shortened
from workbench.workspace.request import Request

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp949", "cp1251", "shift_jis", "gb18030", "big5", "latin-1")


class ColumnsDialog(QDialog):
    answered = Signal(object)  # the Request to open
    learned = Signal(object)  # the Answer, for later files with this header

    def __init__(
        self,
        request: Request,
        path: Path,
        truth: Path | None,
        answers: Sequence[Answer],
        parent: QWidget,
        hint: Hint | None = None,
    ) -> None:
        """The dialog opens with the hint filled in. Its answers apply to the files that have this file's header."""
        super().__init__(parent)
        self.setWindowTitle(f"Import options for {path.name}")
        self.resize(1060, 580)
        self._request, self._path, self._joined, self._answers = request, path, truth, answers
        self._header: tuple[str, ...] = ()
        self._hint = hint
        self._alike: tuple[Path, ...] = (path,) if other_files(request, path, truth) else ()
        options, self.jobs = request.state.imports.for_file(path), JobRunner(self)
        self.roles = RoleTable()
        self.task = choice_box(
            [(each.capitalize(), each) for each, task in TASKS.items() if issubclass(task.run_type, TableRun)], None
        )
        self.scores = choice_box([(kind.capitalize(), kind) for kind in ScoreKind], None)
        self.positive, self.sheet = choice_box((), None), choice_box((), None)
        self.exact = QCheckBox("Keep apart labels that differ in case or spaces")
        self.truth = PathField("The file that holds the truth", options.truth, is_folder=False)
        self.metadata = PathField("The table of metadata", options.metadata, is_folder=False)
        self.metadata.field.setPlaceholderText("None")
        self.encoding = QComboBox(editable=True)
        self.encoding.addItems(_ENCODINGS)
        self.encoding.setCurrentText(options.encoding)
        self.headline, self.remarks = plain_label(style="title", scale=1.5), QTextBrowser()
        self.remarks.setAccessibleName("What was understood")

        self._form = form = QFormLayout()
        form.addRow("Task", self.task)
        form.addRow("Positive class", self.positive)
        form.addRow("Scores are", self.scores)
        form.addRow("Truth file", self.truth)
        form.addRow("Metadata", self.metadata)
        form.addRow("Sheet", self.sheet)
        form.addRow("Encoding", self.encoding)
        form.addRow(self.exact)
        form.setRowVisible(self.sheet, False)
        side = QWidget()
        side.setFixedWidth(360)
        side.setLayout(column(form, self.headline, (self.remarks, 1), spacing=10))
        self.open_button, buttons = dialog_buttons(self, "Open")
        self.setLayout(column(row((self.roles, 1), side, spacing=14), buttons, margins=(16, 14, 16, 12), spacing=12))

        for box in (self.task, self.scores, self.positive):
            box.activated.connect(self._try)
        self.roles.edited.connect(self._try)
        self.exact.clicked.connect(self._try)
        for changed in (self.sheet.activated, self.encoding.activated, self.truth.changed, self.metadata.changed):
            changed.connect(self._read_again)
        self.finished.connect(self.jobs.close)
        self._read()

    def _read_again(self) -> None:
        encoding, sheet = self.encoding.currentText().strip(), self.sheet.currentData()
        self._request = self._with_own(encoding=encoding, sheet=sheet).with_options(
            truth=self.truth.path, metadata=self.metadata.path
        )
        self._read()

    def _with_own(self, **stated: Any) -> Request:
        """Returns the request with these import options for this file and those like it, and for no other."""
        options = self._request.state.imports
        if not self._alike:
            unset: dict[str, Any] = dict.fromkeys(stated)
            cleared = (replace(own, **unset) for own in options.file_options)
            return self._request.with_options(file_options=tuple(own for own in cleared if own.stated), **stated)
        for path in self._alike:
            earlier = next((own for own in options.file_options if own.path == path), FileOptions(path))
            options = options.with_file_options(replace(earlier, **stated))
        return self._request.with_imports(options)

    def _read(self) -> None:
        options = self._request.state.imports
        self._wait()
        work = partial(preview_table, self._request, self._path, options.truth or self._joined)
        self.jobs.start("reading", work, self._show_columns, self._show_problem)

    def _show_columns(self, found: TablePreview) -> None:
        self._header, self._alike = found.header, found.alike
        options = self._request.state.imports.for_file(self._path)
        if self._hint:
            options, self._hint = self._hint.applied(options), None
        known = next((each for each in self._answers if each.header == found.header), None)
        said = known if known and not options.columns else options
        self.roles.show_columns(found.first_values, said.columns)
        for box, value in ((self.task, options.task or said.task), (self.scores, options.scores or said.scores)):
            box.setCurrentIndex(max(box.findData(str(value)), 0))
        self.exact.setChecked(options.exact_labels or said.exact_labels)
        _offer(self.positive, (), options.positive or said.positive)
        _offer(self.sheet, found.sheets, options.sheet)
        self._form.setRowVisible(self.sheet, len(found.sheets) > 1)
        self._try()

    def _try(self) -> None:
        task, scores = self.task.currentData(), self.scores.currentData()
        self._request = self._with_own(columns=self.roles.columns, scores=scores and ScoreKind(scores)).with_options(
            task=task,
            positive=self.positive.currentData(),
            exact_labels=self.exact.isChecked(),
        )
        self._wait()
        self.jobs.start(
            "reading", partial(preview_reading, self._request, self._path), self._show_trial, self._show_problem
        )

    def _wait(self) -> None:
        self.headline.setText("Reading…")
        self.open_button.setEnabled(False)

    def _show_trial(self, found: ReadingPreview) -> None:
        self.headline.setText(found.headline)
        self.remarks.setPlainText("\n\n".join(found.remarks))
        self.roles.show_found(found.roles)
        _offer(self.positive, sorted(found.classes), self.positive.currentData())
        for box, guess in ((self.task, found.task), (self.positive, next(iter(found.classes), ""))):
            box.setItemText(0, f"Automatic: {shortened(guess)}" if guess and not box.currentIndex() else "Automatic")
        self.open_button.setEnabled(True)
        self.open_button.setDefault(True)

    def _show_problem(self, error: Exception) -> None:
        self.headline.setText("No result yet")
        self.remarks.setPlainText(error.question if isinstance(error, ColumnsError) else error_words(error))

    def accept(self) -> None:
        options = self._request.state.imports.for_file(self._path)
        super().accept()
        if self._header:
            said = (options.columns, options.task, options.positive, options.scores, options.exact_labels)
            self.learned.emit(Answer(self._header, *said))
        self.answered.emit(self._request)


def _offer(box: QComboBox, names: Sequence[str], current: str | None) -> None:
    box.clear()
    box.addItem("Automatic")
    for name in dict.fromkeys([*names, *filter(None, [current])]):
        box.addItem(shortened(name, 60), name)
    box.setCurrentIndex(max(box.findData(current), 0) if current else 0)
