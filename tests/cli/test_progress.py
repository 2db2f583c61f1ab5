import io
import time

import pytest

from workbench.cli import progress
from workbench.cli.progress import terminal_progress


class Terminal(io.StringIO):
    def isatty(self):
        return True


def test_a_terminal_shows_the_step_as_plain_text_and_then_erases_it(monkeypatch):
    monkeypatch.setattr("sys.stderr", screen := Terminal())
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    with terminal_progress() as report:
        report("Reading [red]a.csv", 0.25)
        for _ in range(1000):
            if "Reading" in screen.getvalue():
                break
            time.sleep(0.01)
    assert "Reading [red]a.csv: 25%" in screen.getvalue()
    assert screen.getvalue().endswith("\x1b[2K")


@pytest.mark.parametrize(("stream", "quiet_seconds"), [(io.StringIO, 0), (Terminal, 1000)])
def test_a_pipe_and_a_quick_command_get_nothing(stream, quiet_seconds, monkeypatch):
    monkeypatch.setattr("sys.stderr", screen := stream())
    monkeypatch.setattr(progress, "_QUIET_SECONDS", quiet_seconds)
    with terminal_progress() as report:
        report("Reading a.csv", 0.25)
        time.sleep(0.05)
    assert screen.getvalue() == ""
