import pytest
from PySide6.QtCore import QCoreApplication

from workbench.model.workspace import Workspace


class ManualPool:
    """Stands in for the worker threads, so that a test decides when each job runs and when its reply arrives."""

    def __init__(self):
        self._waiting = []

    def submit(self, run, job, work):
        self._waiting.append((run, job, work))

    def shutdown(self):
        self._waiting.clear()

    def work(self, lane):
        """Runs the lane's waiting jobs. Their replies stay in the event queue."""
        own = [each for each in self._waiting if each[1].lane == lane]
        assert own, f"No job waits in {lane}."
        for run, job, work in own:
            self._waiting.remove((run, job, work))
            run(job, work)

    def finish(self, *lanes):
        """Runs the jobs of those lanes in that order, and delivers each reply before the next job runs."""
        for lane in lanes:
            self.work(lane)
            QCoreApplication.sendPostedEvents()

    def finish_all(self):
        QCoreApplication.sendPostedEvents()
        while self._waiting:
            self.finish(self._waiting[0][1].lane)


@pytest.fixture
def pool(monkeypatch):
    pool = ManualPool()
    monkeypatch.setattr("workbench.model.jobs.ThreadPoolExecutor", lambda *_: pool)
    return pool


@pytest.fixture
def failures():
    """The errors that the workspace has reported. A test that expects one takes it out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def workspace(qapp, pool, failures):
    workspace = Workspace()
    workspace.failed.connect(lambda error, request: failures.append(error))
    yield workspace
    workspace.close_run()
    workspace.jobs.close()
