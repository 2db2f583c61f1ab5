"""A line of progress in the terminal, for commands that take a while."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from workbench.utils.progress import Progress, no_progress
from workbench.utils.text import printable

_QUIET_SECONDS = 1.5  # a command that ends sooner shows nothing
_REFRESH_SECONDS = 0.1


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    """Shows the current step on standard error if that is a terminal, and erases it at the end."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield no_progress
        return
    line = _ProgressLine()
    line.start()
    try:
        yield line.report
    finally:
        line.done.set()
        line.join()


class _ProgressLine(threading.Thread):
    """It draws from a thread of its own, so the spinner turns even through a step that reports nothing."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.done, self._latest = threading.Event(), ("Starting", 0.0)

    def report(self, step: str, share: float) -> None:
        self._latest = step, share

    def run(self) -> None:
        if self.done.wait(_QUIET_SECONDS):
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner = Spinner("line")
        with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False) as live:
            while not self.done.is_set():
                step, share = self._latest
                spinner.update(text=Text(printable(step) + (f": {share:.0%}" if 0 < share < 1 else "")))
                live.refresh()
                self.done.wait(_REFRESH_SECONDS)
