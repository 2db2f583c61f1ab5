"""The one runner of heavy work."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from workbench.utils.progress import CancelledError, Progress, job_progress

_T = TypeVar("_T")
_WORKERS = 8


@dataclass(eq=False)
class _Job:
    lane: Hashable
    cancelled: threading.Event = field(default_factory=threading.Event)


class JobRunner(QObject):
    """A lane holds one job: a new one cancels the last, whose reply is dropped. Replies come on the GUI thread."""

    progressed = Signal(object, str, float)  # lane, step, share
    ended = Signal(object)  # lane
    cancelled = Signal(object)  # lane; not sent when a new job takes the lane over
    _reported = Signal(object, str, float)
    _replied = Signal(object, object, object)  # the job, and its answer or its error

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._pool = ThreadPoolExecutor(_WORKERS, "workbench-job")
        self._jobs: dict[Hashable, _Job] = {}
        # By lane. A worker must not hold these: it might be the last to let go of a closed dialog, which crashes.
        self._receivers: dict[Hashable, tuple[Callable[[Any], None], Callable[[Exception], None]]] = {}
        self._reported.connect(self._relay_progress, Qt.ConnectionType.QueuedConnection)
        self._replied.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def lanes(self) -> list[Hashable]:
        """Those with a job under way."""
        return list(self._jobs)

    def start(
        self,
        lane: Hashable,
        work: Callable[[Progress], _T],
        done: Callable[[_T], None],
        failed: Callable[[Exception], None],
    ) -> None:
        self._stop(lane)
        self._jobs[lane] = job = _Job(lane)
        self._receivers[lane] = done, failed
        self._pool.submit(self._run, job, work)

    def cancel(self, lane: Hashable) -> None:
        if self._stop(lane):
            self.cancelled.emit(lane)

    def _stop(self, lane: Hashable) -> bool:
        if job := self._jobs.pop(lane, None):
            del self._receivers[lane]
            job.cancelled.set()
            self.ended.emit(lane)
        return job is not None

    def close(self) -> None:
        """Waits for the workers, since one that outlives Qt crashes the exit."""
        for lane in self.lanes:
            self._stop(lane)
        self._pool.shutdown()

    def _run(self, job: _Job, work: Callable[[Progress], object]) -> None:
        def progress(step: str, share: float) -> None:
            if job.cancelled.is_set():
                raise CancelledError
            self._reported.emit(job, step, float(share))

        token = job_progress.set(progress)
        try:
            if not job.cancelled.is_set():
                self._replied.emit(job, work(progress), None)
        except Exception as error:
            self._replied.emit(job, None, error)
        finally:
            job_progress.reset(token)  # or the idle worker would keep the job's run in memory

    def _relay_progress(self, job: _Job, step: str, share: float) -> None:
        if self._jobs.get(job.lane) is job:
            self.progressed.emit(job.lane, step, share)

    def _deliver(self, job: _Job, answer: object, error: Exception | None) -> None:
        if self._jobs.get(job.lane) is job:
            del self._jobs[job.lane]
            done, failed = self._receivers.pop(job.lane)
            self.ended.emit(job.lane)
            if error is None:
                done(answer)
            else:
                failed(error)
