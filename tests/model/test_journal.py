"""What a window that was killed leaves behind, and to which truth it is offered."""

import json

import pytest

from tests.files import write
from workbench.core.corrections import FORMAT, Action, Correction
from workbench.evaluation.results.review import Verdict
from workbench.model.journal import Journal
from workbench.model.workspace import Workspace

TABLE = "id,y_true,y_score\na,1,.9\nb,0,.8\nc,0,.2\nd,1,.1\n"


class Window:
    """A workspace with its journal, and the counts that the journal has offered."""

    def __init__(self, pool, folder):
        self.pool, self.workspace, self.offers = pool, Workspace(), []
        self.journal = Journal(self.workspace, folder / "journals")
        self.journal.found.connect(self.offers.append)

    def open(self, *paths, **options):
        self.workspace.open(paths, **options)
        self.pool.finish_all()
        return self

    def exclude_the_worst(self):
        self.workspace.review.give(Verdict.EXCLUDE)
        self.pool.finish_all()

    def kill(self):
        self.journal._lock.unlock()

    def restored(self):
        self.journal.restore()
        self.pool.finish_all()
        return [correction.id for correction in self.workspace.review.corrections]


@pytest.fixture
def window(qapp, pool, tmp_path):
    made = []
    yield lambda: made.append(Window(pool, tmp_path)) or made[-1]
    for own in made:
        own.workspace.jobs.close()


def test_it_is_not_offered_on_another_truth_that_shares_the_metadata(window, tmp_path):
    metadata = write(tmp_path, "m.csv", "id,site\na,x\nb,y\nc,x\nd,y\n")
    first = window().open(write(tmp_path, "p.csv", TABLE), metadata=metadata)
    first.exclude_the_worst()
    first.kill()
    assert window().open(write(tmp_path, "q.csv", TABLE.replace("a,1", "a,0")), metadata=metadata).offers == []
    again = window().open(tmp_path / "p.csv")
    assert (again.offers, again.restored()) == ([1], ["d"])


def test_it_follows_a_folder_that_was_renamed(window, tmp_path):
    first = window().open(write(tmp_path, "old/p.csv", TABLE))
    first.exclude_the_worst()
    first.kill()
    (tmp_path / "old").rename(tmp_path / "new")
    assert window().open(tmp_path / "new" / "p.csv").restored() == ["d"]


def test_it_holds_an_undo_after_a_save(window, pool, tmp_path):
    first = window().open(write(tmp_path, "p.csv", TABLE))
    first.exclude_the_worst()
    first.exclude_the_worst()
    first.workspace.saver.save(tmp_path / "w.workbench", {})
    first.workspace.scoring.set_threshold(0.3)  # so that not all the work is saved when the save ends
    pool.finish_all()
    for _ in ("the threshold", "the second verdict"):
        first.workspace.history.undo()
    first.kill()
    again = window().open(tmp_path / "w.workbench")
    assert (again.offers, again.restored()) == ([1], ["d"])


def test_a_journal_that_lists_every_input_is_offered_on_its_truth_alone(window, tmp_path):
    table, metadata = write(tmp_path, "p.csv", TABLE), write(tmp_path, "m.csv", "id,site\na,x\nb,y\n")
    head = {"format": FORMAT, "version": 1, "inputs": [ascii(str(table)), ascii(str(metadata))]}
    write(tmp_path, "journals/0.json", json.dumps(head | {"corrections": [{"action": "exclude", "id": "b"}]}))
    assert window().open(write(tmp_path, "q.csv", TABLE), metadata=metadata).offers == []
    assert window().open(table).restored() == ["b"]


@pytest.mark.parametrize("is_given_here", [True, False])
def test_a_verdict_stays_with_its_row_through_a_sort_and_a_reload(window, pool, tmp_path, is_given_here):
    rows = ["1,.9", "0,.8", "0,.2", "1,.1", "1,.7"]
    own = window().open(write(tmp_path, "p.csv", "\n".join(["y_true,y_score", *rows])))
    if is_given_here:
        own.exclude_the_worst()
    else:
        own.open(tmp_path / "p.csv", corrections=(Correction(Action.EXCLUDE, row=4),))
    write(tmp_path, "p.csv", "\n".join(["y_true,y_score", *sorted(rows)]))
    own.workspace.reload()
    pool.finish_all()
    assert own.workspace.result.run.predictions.score.tolist() == [0.2, 0.8, 0.7, 0.9]


def test_an_undo_after_a_sort_does_not_jump_to_the_row_s_old_place(window, pool, tmp_path):
    rows = ["1,.9", "0,.8", "0,.2", "1,.1", "1,.7"]
    own = window().open(write(tmp_path, "p.csv", "\n".join(["y_true,y_score", *rows])))
    own.exclude_the_worst()
    own.exclude_the_worst()
    write(tmp_path, "p.csv", "\n".join(["y_true,y_score", *sorted(rows)]))
    own.workspace.reload()
    pool.finish_all()
    before = own.workspace.view.item
    own.workspace.history.undo()
    pool.finish_all()
    assert (own.workspace.result.units, own.workspace.view.item) == (4, before)
