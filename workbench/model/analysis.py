"""Slow answers about the study, such as intervals and findings. They are worked out unasked, and never waited for."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar, cast

from PySide6.QtCore import QObject, Signal

from workbench.core.errors import InputError
from workbench.evaluation.option_labels import as_labels
from workbench.figures.descriptions.chart import Empty
from workbench.model.jobs import JobRunner
from workbench.utils.progress import Progress

_T = TypeVar("_T")
_PAUSE_SECONDS = 0.25
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QuietLane:
    """Its progress is not announced."""

    name: str


class Analysis(QObject):
    arrived = Signal(str)

    def __init__(self, jobs: JobRunner, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._known: dict[str, tuple[object, Any]] = {}
        self._under_way: dict[str, object] = {}
        self._resumes_at = 0.0

    def get(self, name: str, key: object, work: Callable[[Progress], _T] | None) -> _T | Empty | None:
        """The answer under this key, or None until it has `arrived`. Without `work`, none is started."""
        if name in self._known and self._known[name][0] == key:
            self._stop(name)
            return cast(_T, self._known[name][1])
        if self._under_way.get(name) != key:
            self._stop(name)
            if work:
                self._under_way[name] = key
                patient = partial(self._giving_way, work)
                self._jobs.start(QuietLane(name), patient, partial(self._keep, name), partial(self._fail, name))
        return None

    def give_way(self) -> None:
        """Pauses the work for a moment. Laying out panels takes several times as long beside busy threads."""
        self._resumes_at = time.monotonic() + _PAUSE_SECONDS

    def _giving_way(self, work: Callable[[Progress], _T], progress: Progress) -> _T:
        def report(step: str, share: float) -> None:
            while (left := self._resumes_at - time.monotonic()) > 0:
                time.sleep(left)
            progress(step, share)

        report("", 0)
        return work(report)

    def clear(self) -> None:
        for name in list(self._under_way):
            self._stop(name)
        self._known.clear()

    def _stop(self, name: str) -> None:
        self._under_way.pop(name, None)
        self._jobs.cancel(QuietLane(name))

    def _keep(self, name: str, answer: object) -> None:
        self._known[name] = self._under_way.pop(name), answer
        self.arrived.emit(name)

    def _fail(self, name: str, error: Exception) -> None:
        self._keep(name, Empty(error_words(error)))


def as_input_error(error: Exception) -> InputError:
    if isinstance(error, InputError):
        return error
    _log.error("A background job failed", exc_info=error)
    return InputError(f"An unexpected error stopped the work: {error!r}")


def error_words(error: Exception) -> str:
    """Returns what the window says of an error."""
    return as_input_error(error).worded(as_labels)
