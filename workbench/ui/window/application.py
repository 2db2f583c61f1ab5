"""Starting Qt, or joining it where it runs already, and showing a window."""

import gc
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from PySide6.QtCore import QCoreApplication, QEvent, QObject, QSettings, Qt, QThread, QTimer
from PySide6.QtGui import QColor, QFileOpenEvent
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from workbench.core.about import SHORT_NAME
from workbench.core.errors import InputError
from workbench.ui.widgets.icons import icon
from workbench.ui.window.error_reporter import ErrorReporter
from workbench.ui.window.interrupts import closing_on_interrupt
from workbench.ui.window.main_window import MainWindow
from workbench.workspace.request import Request

_FIRST_PAINT_MILLISECONDS = 80
_HANDING_OVER_MILLISECONDS = 100
# The window must win the interpreter back from a worker many times in one frame. Python's default is 5 ms.
SWITCH_SECONDS = 0.0005


class _Application(QApplication):
    """Ours, as against a host program's."""

    def __init__(self) -> None:
        # macOS sends the command's words again as files to open, and Qt drops those that it finds among its arguments.
        # It gets no options, since it would take some for its own.
        super().__init__([word for word in sys.argv if not word.startswith("-")] or [SHORT_NAME])
        self.setApplicationName(SHORT_NAME)
        self.setDesktopFileName(SHORT_NAME)
        # Only Fusion follows our palette on every platform.
        self.setStyle("Fusion")
        sys.setswitchinterval(SWITCH_SECONDS)
        self._handed_over: list[Path] = []
        self._handing_over = QTimer(self, singleShot=True, interval=_HANDING_OVER_MILLISECONDS)
        self._handing_over.timeout.connect(self._open_handed_over)

    def event(self, event: QEvent) -> bool:
        # macOS hands over files in this way, and not as arguments. Files that are opened together come one by one.
        if isinstance(event, QFileOpenEvent) and event.file():
            self._handed_over.append(Path(event.file()))
            self._handing_over.start()
        return super().event(event)

    def _open_handed_over(self) -> None:
        paths, self._handed_over = self._handed_over, []
        if _lifetimes:
            _lifetimes[-1].window.files.open(paths)


class _WindowLifetime(QObject):
    """What lasts as long as one window is open, and is put back when it closes."""

    def __init__(self, window: MainWindow, scratch: TemporaryDirectory[str] | None) -> None:
        super().__init__(window)
        self.window, self._undo = window, ExitStack()
        if scratch:
            window.workspace.saver.scratch = Path(self._undo.enter_context(scratch))
        if gc.isenabled():
            self._undo.callback(gc.enable)
            # Otherwise the garbage that has piled up is freed in the middle of Qt's destructors, which deadlocks.
            self._undo.callback(gc.collect)
        # Collecting on a worker thread would free Qt objects there, and crash.
        gc.disable()
        QTimer.singleShot(_FIRST_PAINT_MILLISECONDS, self, self._finish_starting)
        self._undo.callback(ErrorReporter(window, takes_all=not window.theme.is_guest).close)
        window.closed.connect(self._end)
        _lifetimes.append(self)

    def _finish_starting(self) -> None:
        """The slowest imports wait until the window is on screen."""
        from pyqtgraph.util.garbage_collector import GarbageCollector

        import workbench.ui.window.dock_area  # noqa: F401

        if self in _lifetimes:
            icon("close", QColor())  # loads the icons' font
            self._collector = GarbageCollector()
            self._collector.timer.setParent(self)

    def _end(self) -> None:
        _lifetimes.remove(self)
        # What the first window set aside must wait for the last.
        if _lifetimes:
            _lifetimes[0]._undo.push(self._undo)
        else:
            self._undo.close()


_lifetimes: list[_WindowLifetime] = []
_windows: list[MainWindow] = []  # so that Qt frees them, and not Python


def show_window(request: Request, scratch: TemporaryDirectory[str] | None = None) -> None:
    """Returns when the window closes; or at once, where another has the event loop to run."""
    if (application := QCoreApplication.instance()) is None:
        if not _has_display():
            raise InputError("There is no display to open a window on. Evaluating and exporting need none.")
        application = _Application()
    elif not isinstance(application, QApplication) or not QThread.isMainThread():
        raise InputError("A window needs a QApplication, and its thread.")
    is_guest = not isinstance(application, _Application)
    if is_guest or QThread.currentThread().loopLevel() or _is_in_qt_shell():
        _open_window(request, scratch, is_guest=is_guest)
        return
    with closing_on_interrupt() as interrupts:
        interrupts.watch(_open_window(request, scratch, is_guest=False))
        application.exec()


def _open_window(request: Request, scratch: TemporaryDirectory[str] | None, *, is_guest: bool) -> MainWindow:
    settings = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, SHORT_NAME, "settings")
    window = MainWindow(settings, is_guest=is_guest)
    window.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    _windows[:] = [*filter(isValid, _windows), window]
    _WindowLifetime(window, scratch)
    if not request.state.is_empty:
        window.workspace.submit(request)
    window.show()
    return window


def _is_in_qt_shell() -> bool:
    """After `%gui qt`, IPython runs the event loop between cells, also for an application that we made before."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return str(getattr(shell, "active_eventloop", "")).startswith("qt")


def _has_display() -> bool:
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    return named or sys.platform in ("win32", "darwin")
