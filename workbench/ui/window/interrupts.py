"""Closing the window when Ctrl-C is pressed in the terminal that opened it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from workbench.ui.window.main_window import MainWindow

_POLL_MILLISECONDS = 100


class Interrupts(QObject):
    """The first Ctrl-C closes the window, which may ask about unsaved work. Another one overrules that question."""

    def __init__(self) -> None:
        super().__init__()
        self.count = 0
        self._is_pending = False
        self._is_overruling = False
        self._window: MainWindow | None = None
        # Python handles a signal only while Python code runs, and an idle window runs none.
        self._timer = QTimer(self, interval=_POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    def watch(self, window: MainWindow) -> None:
        self._window = window
        window.closed.connect(self._timer.stop)
        self._timer.start()

    def note(self, number: int, frame: FrameType | None) -> None:
        """Only sets flags, since a signal may come in the middle of anything."""
        self._is_pending = True
        self._is_overruling = self.count > 0 and isinstance(QApplication.activeModalWidget(), QMessageBox)
        self.count += 1

    def _poll(self) -> None:
        if not self._is_pending or self._window is None:
            return
        # A dialog may have an event loop of its own, which must end before its window goes.
        if dialog := QApplication.activeModalWidget():
            dialog.close()
            return
        self._is_pending = False
        if self._is_overruling:
            self._window.abandon()
        else:
            self._window.close()


@contextmanager
def closing_on_interrupt() -> Iterator[Interrupts]:
    """Raises `KeyboardInterrupt` after the block if Ctrl-C was pressed in it. A host's own handler is left alone."""
    interrupts = Interrupts()
    is_ours = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    if not is_ours or threading.current_thread() is not threading.main_thread():
        yield interrupts
        return
    signal.signal(signal.SIGINT, interrupts.note)
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if interrupts.count:
        raise KeyboardInterrupt
