"""The import screen, for any kind of input: the Readings on the left, the data on the right, and the result."""

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QFrame, QLayout, QPushButton, QScrollArea, QWidget

from workbench.figures.descriptions.palette import Palette
from workbench.model.importing.command import command_for
from workbench.model.jobs import JobRunner
from workbench.ui.import_screen.reading_cards import ReadingCards
from workbench.ui.import_screen.result_summary import ResultSummary
from workbench.ui.widgets.basic import column, plain_label, row
from workbench.ui.widgets.labels import LineLabel
from workbench.workspace.request import Request

_SIDE_WIDTH = 340
_COPY = "Copy as a command"
_COPIED_MILLISECONDS = 1500


class ImportScreen(QDialog):
    """Enter opens the files under the Reading in force, as soon as that has been seen to give a result."""

    answered = Signal(object)  # the Request to open

    def __init__(self, colours: Palette, window: QWidget) -> None:
        super().__init__(window)
        self.setMinimumSize(860, 520)
        self.setGeometry(window.geometry())
        self.jobs = JobRunner(self)
        self._has_result = self._opens_when_ready = False

        self.title, self.question = LineLabel("title"), plain_label(style="muted", wraps=True)
        self.title.setFont(plain_label(scale=1.35).font())
        self.readings, self.summary = ReadingCards(), ResultSummary(colours)
        self._hint, self._form = plain_label(style="muted", wraps=True), QFormLayout()
        self.options_button, self.copy_button, self._cancel, self.open_button = (
            QPushButton(text, autoDefault=False) for text in ("File options…", _COPY, "Cancel", "Open")
        )
        self.open_button.setObjectName("primary")
        self._copied = QTimer(self, singleShot=True, interval=_COPIED_MILLISECONDS)

        self.readings.chosen.connect(self._choose)
        self.options_button.clicked.connect(self.edit_file_options)
        self.copy_button.clicked.connect(self._copy_command)
        self._copied.timeout.connect(self._forget_copy)
        self._cancel.clicked.connect(self.reject)
        self.open_button.clicked.connect(self.accept)
        self.finished.connect(self.jobs.close)

    def edit_file_options(self) -> None:
        raise NotImplementedError

    def _choose(self, place: int) -> None:
        """Takes the Reading on that card."""
        raise NotImplementedError

    def _answered_request(self) -> Request:
        """Returns the request under the Reading in force. It is asked for only while that has a result."""
        raise NotImplementedError

    def _lay_out(self, data: QLayout) -> None:
        cards = QScrollArea(widgetResizable=True)
        cards.setFrameShape(QFrame.Shape.NoFrame)
        cards.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        cards.setWidget(_holder(column(self.readings, self._hint, None, spacing=8), "surface"))
        titles = plain_label("Readings", "title"), plain_label("This reading gives", "title")
        parts = (titles[0], (cards, 1), self._form, titles[1], (self.summary, 1))
        side = sheet(column(*parts, margins=(14, 12, 14, 12), spacing=8))
        side.setFixedWidth(_SIDE_WIDTH)
        body = _holder(row(side, (_holder(data), 1), spacing=8))
        buttons = row(self.options_button, self.copy_button, None, self._cancel, self.open_button, spacing=8)
        self.setLayout(column(self.title, self.question, (body, 1), buttons, margins=(16, 12, 16, 12), spacing=6))

    def _wait(self, words: str) -> None:
        self._has_result = False
        self.summary.show_text(words, is_problem=False)
        self.open_button.setEnabled(True)

    def _ask(self, question: str, invitation: str) -> None:
        """Shows the first question that the files raised, or else the invitation."""
        if not self.question.text():
            likeliest = f"{question} The first reading is the likeliest."
            self.question.setText(likeliest if question else invitation)

    def _note_result(self) -> None:
        self._has_result = True
        self.copy_button.setEnabled(True)
        if self._opens_when_ready:
            self.accept()

    def _note_problem(self, words: str) -> None:
        self._opens_when_ready = False
        self.summary.show_text(words, is_problem=True)
        self.readings.mark(None)
        self.open_button.setEnabled(False)
        self.copy_button.setEnabled(False)

    def _copy_command(self) -> None:
        if self._has_result:
            QGuiApplication.clipboard().setText(command_for(self._answered_request().state))
            self.copy_button.setMinimumWidth(self.copy_button.width())
            self.copy_button.setText("Copied")
            self._copied.start()

    def _forget_copy(self) -> None:
        self.copy_button.setText(_COPY)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            super().keyPressEvent(event)
        elif self.open_button.isEnabled():
            self.accept()

    def accept(self) -> None:
        self._opens_when_ready = not self._has_result
        if self._has_result:
            super().accept()
            self.answered.emit(self._answered_request())


def _holder(layout: QLayout, style: str = "") -> QWidget:
    widget = QFrame()
    widget.setObjectName(style)
    widget.setLayout(layout)
    return widget


def sheet(layout: QLayout) -> QWidget:
    return _holder(layout, "sheet")
