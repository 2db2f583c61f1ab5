import threading
import weakref

import pytest
from PySide6.QtCore import QObject

from workbench.model.jobs import JobRunner


@pytest.fixture
def jobs(qtbot):
    parent = QObject()
    runner = JobRunner(parent)
    yield runner
    runner.close()


def test_work_runs_off_the_gui_thread_and_replies_on_it(jobs, qtbot):
    seen = []
    jobs.start(
        "a",
        lambda _: threading.current_thread(),
        lambda t: seen.extend([t, threading.current_thread()]),
        None,
    )
    qtbot.waitUntil(lambda: bool(seen))
    assert seen[0] is not seen[1] is threading.main_thread()


def test_a_stale_reply_is_dropped(jobs, qtbot):
    replies, started, release = [], threading.Event(), threading.Event()
    jobs.start("a", lambda _: (started.set(), release.wait()), replies.append, replies.append)
    started.wait()
    jobs.start("a", lambda _: "new", replies.append, replies.append)
    release.set()
    qtbot.waitUntil(lambda: bool(replies))
    jobs.close()
    qtbot.wait(10)
    assert replies == ["new"]


def test_cancelling_stops_the_work_at_its_next_report(jobs, qtbot):
    steps, release = [], threading.Event()

    def work(progress):
        progress("first", 0.5)
        release.wait()
        progress("second", 1)
        steps.append("went on")

    with qtbot.waitSignal(jobs.progressed) as report:
        jobs.start("a", work, steps.append, steps.append)
    jobs.cancel("a")
    release.set()
    jobs.close()
    assert (report.args, steps) == (["a", "first", 0.5], [])


def test_a_cancelled_job_lets_go_of_its_receiver_at_once(jobs):
    """Otherwise the worker would free the closed dialog that waited for it."""
    started, release, dialog = threading.Event(), threading.Event(), QObject()
    jobs.start("a", lambda _: (started.set(), release.wait()), dialog.setParent, dialog.setParent)
    started.wait()
    jobs.cancel("a")
    reference = weakref.ref(dialog)
    del dialog
    is_freed = reference() is None
    release.set()
    assert is_freed
