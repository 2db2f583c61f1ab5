"""The `workbench` process: its output streams and its exit codes. `commands.py` has what it does."""

import codecs
import errno
import gc
import io
import os
import sys
import traceback
from contextlib import suppress
from enum import IntEnum

from workbench.core.errors import InputError

# Imports and readers make many objects and next to no garbage. Python's own 700 would take a tenth of a run.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000
_ASCII_SIGNS = str.maketrans(
    {
        "−": "-",
        "–": "-",
        "≥": ">=",
        "≤": "<=",
        "≠": "!=",
        "±": "+/-",
        "×": "x",
        "→": "->",
        "…": "...",
        "·": "|",
        "²": "2",
    }
)


class ExitCode(IntEnum):
    DONE = 0
    REQUIREMENT_FAILED = 1
    BAD_INPUT = 2
    UNEXPECTED_ERROR = 3
    INTERRUPTED = 130  # as a shell reports SIGINT
    CLOSED_PIPE = 141  # as a shell reports SIGPIPE


def main() -> None:
    # The work has no large matrix products, and idle OpenBLAS threads spin on the cores that it needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    codecs.register_error("workbench-ascii", _in_ascii)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="workbench-ascii")
    try:
        code = _run(sys.argv[1:])
    except KeyboardInterrupt:
        code = ExitCode.INTERRUPTED
    except InputError as error:
        code = ExitCode.BAD_INPUT
        _complain(*error.lines())
    except Exception as error:
        if _is_closed_pipe(error):
            code = ExitCode.CLOSED_PIPE
        else:
            code = ExitCode.UNEXPECTED_ERROR
            with suppress(OSError):
                traceback.print_exc()
            _complain("An unexpected error stopped the work. Its details are above.")
    _drop_unwritable_output()
    sys.exit(int(code))


def _run(arguments: list[str]) -> int:
    # Imported here, so that Ctrl-C or a broken installation during the slow imports gets its own code too.
    from workbench.cli.commands import RequirementsFailedError, run_command

    try:
        run_command(arguments)
    except RequirementsFailedError as error:
        for failure in error.failures:
            _complain(failure)
        return ExitCode.REQUIREMENT_FAILED
    except SystemExit as stop:
        if stop.code == ExitCode.REQUIREMENT_FAILED:
            # Rich answers a closed pipe with 1, which means something else here.
            cause = stop.__context__ or RuntimeError("A library ended the program.")
            raise (cause.__cause__ or cause) from None
        if stop.code:
            return stop.code if isinstance(stop.code, int) else ExitCode.UNEXPECTED_ERROR
    if sys.stdout:
        sys.stdout.flush()
    return ExitCode.DONE


def _is_closed_pipe(error: Exception) -> bool:
    """Windows reports one as an invalid argument, as it does a bad file name, but without the name."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.filename is None:
        return error.errno in (errno.EINVAL, errno.EPIPE)
    return isinstance(error, BrokenPipeError)


def _complain(*lines: str) -> None:
    from workbench.utils.text import printable  # it imports NumPy, which must wait for `main`

    with suppress(OSError):
        print("workbench:", "\n".join(map(printable, lines)), file=sys.stderr)


def _drop_unwritable_output() -> None:
    """Python flushes the streams as it exits, and would replace the exit code with 120 if that failed."""
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    """Spells what the output's encoding lacks: a sign in ASCII, so that −0.1 stays negative; a letter by code."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(_ASCII_SIGNS)
    return text.encode("ascii", "backslashreplace").decode(), error.end
