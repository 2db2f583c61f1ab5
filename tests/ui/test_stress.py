"""STRESS_ACTIONS and STRESS_SEED give a longer or another run."""

import gc
import os

import pytest
from PySide6.QtCore import QObject

from tests.evaluation.studies import replicates
from tests.ui.restless import RestlessUser, write_inputs


@pytest.fixture(autouse=True)
def _without_waiting(monkeypatch):
    monkeypatch.setattr("workbench.model.store._SETTLE_MILLISECONDS", 2)
    monkeypatch.setattr("workbench.ui.widgets.listing_table._SORTED_AT_ONCE", 1000)
    monkeypatch.setattr("workbench.model.analysis._PAUSE_SECONDS", 0.002)
    with replicates(4):
        yield


def test_after_any_actions_the_panels_agree_with_a_fresh_evaluation(launch):
    user = RestlessUser(launch, int(os.environ.get("STRESS_SEED", 1)))
    for turn in range(int(os.environ.get("STRESS_ACTIONS", 80))):
        user.act()
        if turn % 50 == 0:
            gc.collect()
    assert user.overlaps


def test_opening_again_and_again_leaves_nothing_behind(app):
    table, *_, boxes, _, _, _, _ = write_inputs(app.folder)
    counts = []
    for _ in range(3):
        app.open(table)
        app.open(boxes)
        app.workspace.thumbnails.clear()  # which of them were asked for depends on when the findings came
        gc.collect()
        # How many points pyqtgraph has cached depends on when it last painted.
        kinds = (type(each) for each in gc.get_objects() if type(each).__name__ != "Point")
        ours = sum(str(kind.__module__).startswith(("workbench", "pyqtgraph")) for kind in kinds)
        counts.append((len(app.window.findChildren(QObject)), ours))
    assert counts[-1] == counts[1]
