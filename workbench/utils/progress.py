"""How long work tells of its steps."""

from collections.abc import Callable
from contextvars import ContextVar

# Takes the step in words and the share done. It may raise CancelledError.
Progress = Callable[[str, float], None]


def no_progress(step: str, share: float) -> None:
    """The progress report of work that nobody watches."""


class CancelledError(Exception):
    """A progress report raises this, to unwind a job that nobody waits for."""


# The report of the background job that this thread is running, for long work that a cache starts unasked.
job_progress: ContextVar[Progress] = ContextVar("job_progress", default=no_progress)
