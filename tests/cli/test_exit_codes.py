"""The command as a real process: its exit codes and its output streams."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.files import SCORED, write

ROOT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither these signals nor this pipe error")


def start(folder, *arguments, prelude="", stdout=subprocess.PIPE, **environment):
    write(folder, "p.csv", SCORED)
    # A test runner in the background hands down an ignored SIGINT.
    handler = "import signal\nsignal.signal(2, signal.default_int_handler)"
    deadline = "import faulthandler\nfaulthandler.dump_traceback_later(90, exit=True)"
    script = f"{handler}\n{deadline}\n{prelude}\nfrom workbench.cli import main\nmain()"
    return subprocess.Popen(
        [sys.executable, "-c", script, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": ""} | environment,
        stdout=stdout,
        stderr=subprocess.PIPE,
    )


def finish(process):
    try:
        out, error = process.communicate(timeout=120)
    finally:
        process.kill()
    return process.returncode, out, error


def test_a_refusal_exits_2_with_one_line(tmp_path):
    write(tmp_path, "ragged.csv", SCORED + "1,0.5,7\n0,0.5\n")
    code, _, error = finish(start(tmp_path, "evaluate", "ragged.csv"))
    assert (code, error.count(b"\n")) == (2, 1)


@posix_only
@pytest.mark.parametrize(
    ("arguments", "unbuffered", "expected", "lines"),
    [("", "", 141, 0), ("--json", "", 141, 0), ("--json", "1", 141, 0), ("--require f1>=1", "", 1, 1)],
)
def test_a_closed_pipe_neither_fails_the_gate_nor_passes_it(tmp_path, arguments, unbuffered, expected, lines):
    """Without a buffer, as with a long output, the write fails within the command and not at its end."""
    reader, writer = os.pipe()
    os.close(reader)
    process = start(tmp_path, "evaluate", "p.csv", *arguments.split(), stdout=writer, PYTHONUNBUFFERED=unbuffered)
    os.close(writer)
    code, _, error = finish(process)
    assert (code, error.count(b"\n")) == (expected, lines)


@pytest.mark.parametrize(
    ("platform", "file", "expected"), [("win32", (), 141), ("win32", ("a?.csv",), 3), ("linux", (), 3)]
)
def test_windows_reports_a_closed_pipe_as_an_invalid_argument(workbench, monkeypatch, platform, file, expected):
    def write_to_it(arguments):
        monkeypatch.setattr(sys, "platform", platform)
        raise OSError(errno.EINVAL, "Invalid argument", *file)

    monkeypatch.setattr("workbench.cli.commands.run_command", write_to_it)
    assert workbench("evaluate")[0] == expected


def test_a_broken_installation_exits_3(tmp_path):
    code, _, error = finish(start(tmp_path, "evaluate", "p.csv", prelude="import sys; sys.modules['click'] = None"))
    assert (code, b"click" in error) == (3, True)


@pytest.mark.parametrize(("kind", "expected"), [(MemoryError, 3), (EOFError, 3), (KeyboardInterrupt, 130)])
def test_no_error_in_a_command_exits_1(workbench, monkeypatch, tmp_path, kind, expected):
    def fail(*arguments, **options):
        raise kind

    monkeypatch.setattr("workbench.export.json_output.study_json", fail)
    assert workbench("evaluate", write(tmp_path, "p.csv", SCORED))[0] == expected


@pytest.mark.parametrize(
    ("arguments", "expected", "words"),
    [("--help", 0, "Commands:"), ("export -h", 0, "--figure"), ("evaluate --nothing", 2, "No such option")],
)
def test_help_exits_0_and_a_wrong_flag_2(workbench, arguments, expected, words):
    code, out, error = workbench(*arguments.split())
    assert (code, words in (error if expected else out)) == (expected, True)


@pytest.mark.parametrize("encoding", ["cp1252", "cp949"])
def test_minus_signs_survive_the_encoding(tmp_path, encoding):
    write(tmp_path, "right.csv", "y_true,y_pred\n1,1\n1,1\n0,0\n0,0\n")
    write(tmp_path, "worse.csv", "y_true,y_pred\n1,0\n1,0\n0,1\n0,0\n")
    arguments = ("evaluate", "right.csv", "worse.csv", "--require", "mcc>=0")
    code, out, error = finish(start(tmp_path, *arguments, PYTHONIOENCODING=encoding))
    assert (code, b"worse - right" in out, b"-0.750" in out, b"?" in out) == (1, True, True, False)
    assert b"mcc is -0.57735" in error


@posix_only
def test_ctrl_c_during_the_imports_is_quiet(tmp_path):
    prelude = """
import sys
sys.addaudithook(lambda event, given: event == "import" and given[0] == "click" and signal.raise_signal(2))
"""
    assert finish(start(tmp_path, "evaluate", "p.csv", prelude=prelude)) == (130, b"", b"")


@posix_only
def test_ctrl_c_asks_about_unsaved_work_and_a_second_one_closes_the_window(tmp_path):
    prelude = """
from PySide6.QtWidgets import QMessageBox
from workbench.ui.window.main_window import MainWindow

MainWindow._take_layout = lambda own, request: (own.workspace.scoring.set_threshold(0.35), print("open", flush=True))
QMessageBox.open = lambda box, show=QMessageBox.open: (show(box), print("asked", flush=True))
"""
    process = start(tmp_path, "p.csv", prelude=prelude)
    said = []
    for _ in range(2):
        said.append(process.stdout.readline())
        process.send_signal(signal.SIGINT)
    code, _, error = finish(process)
    assert (said, code, b"Traceback" in error) == ([b"open\n", b"asked\n"], 130, False)
