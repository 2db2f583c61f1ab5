"""Unexpected errors: each goes to the log file and to a dialog, and the window carries on."""

import logging
import platform
import sys
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, QStandardPaths, Qt, Signal
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from workbench.core.about import NAME, SHORT_NAME, VERSION
from workbench.ui.widgets.basic import column, plain_label

_log = logging.getLogger("workbench")
_FORM = logging.Formatter(f"%(asctime)s {NAME} {VERSION} on {platform.system()} {platform.release()}: %(message)s")


def log_path() -> Path:
    home = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(home, SHORT_NAME, "errors.log")


class ErrorDialog(QDialog):
    def __init__(self, details: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unexpected error")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.details = QPlainTextEdit(details, readOnly=True)
        self.details.setAccessibleName("Details")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox()
        buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
        self.copy = buttons.addButton("Copy the details", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy.clicked.connect(self._copy)
        buttons.rejected.connect(self.reject)
        words = f"Something went wrong. Your files are unharmed, and you can carry on.\nThe log is {log_path()}"
        self.setLayout(column(plain_label(words, wraps=True), self.details, buttons, margins=(14,) * 4, spacing=10))
        self.resize(760, 420)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())


class _Relay(logging.Handler):
    def __init__(self, reporter: "ErrorReporter") -> None:
        super().__init__(logging.ERROR)
        self._reporter = reporter

    def emit(self, record: logging.LogRecord) -> None:
        self._reporter.happened.emit(_FORM.format(record))


class ErrorReporter(QObject):
    """In force until it is closed."""

    happened = Signal(str)

    def __init__(self, window: QWidget, *, takes_all: bool) -> None:
        """Unless it `takes_all`, errors outside the background jobs are left to the host program."""
        super().__init__(window)
        self._window, self._earlier_hook = window, sys.excepthook
        self._handlers: list[logging.Handler] = [_Relay(self)]
        self._seen: set[str] = set()
        with suppress(OSError):
            log_path().parent.mkdir(parents=True, exist_ok=True)
            self._handlers.append(RotatingFileHandler(log_path(), "a", 2**20, 1, "utf-8", delay=True))
        for handler in self._handlers:
            handler.setFormatter(_FORM)
            _log.addHandler(handler)
        if takes_all:
            sys.excepthook = _record
        # Queued, since the error may have come in the middle of painting.
        self.happened.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def close(self) -> None:
        if sys.excepthook is _record:
            sys.excepthook = self._earlier_hook
        for handler in self._handlers:
            _log.removeHandler(handler)
            handler.close()

    def _show(self, details: str) -> None:
        """An error that comes again at every frame must not bring its dialog back."""
        if (trace := details.partition("\n")[2]) in self._seen:
            return
        self._seen.add(trace)
        if dialog := self._window.findChild(ErrorDialog):
            dialog.details.appendPlainText(f"\n{details}")
        else:
            ErrorDialog(details, self._window).show()


def _record(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    _log.error("An unexpected error", exc_info=(kind, error, trace))
