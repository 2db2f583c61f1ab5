import io
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import workbench as library
from tests.files import PET_DETECTIONS, SCORED, THREE_CLASSES, python, write, write_pets
from workbench.cli.options import input_parameters

FRAME = pd.read_csv(io.StringIO(SCORED))
# Users' scripts name these, so none may be renamed or dropped.
RELEASED_OPTIONS = {
    *("sample", "truth", "task", "column", "positive", "exact_labels", "scores", "encoding", "sheet", "missing"),
    *("split", "images", "names", "box_format", "class_ids", "threshold", "iou", "protocol", "max_detections", "k"),
    *("choose", "per_class", "where", "by", "intervals", "bins"),
}


def metrics(*given, **options):
    return library.evaluate(*given, **options).to_dict()["runs"][0]["metrics"]


def test_a_frame_gives_what_the_command_prints(workbench, tmp_path):
    path = write(tmp_path, "predictions.csv", THREE_CLASSES)
    printed = json.loads(workbench("evaluate", path, "--json", "--positive", "a", "--choose", "f1")[1])
    for given in (path, str(path)):
        assert library.evaluate(given, positive="a", choose="f1").to_dict() == printed
    of_frame = library.evaluate(pd.read_csv(path), positive="a", choose="f1").to_dict()
    # Only the name of the file that was read differs.
    assert json.loads(json.dumps(of_frame).replace(".feather", ".csv")) == printed


def test_it_takes_every_option_of_the_commands():
    with pytest.raises(TypeError, match="treshold") as refusal:
        library.evaluate(FRAME, treshold=0.3)
    offered = set(str(refusal.value).partition("Choose from: ")[2].rstrip(".").split(", "))
    assert offered == {each.name for each in input_parameters()} - {"files"}
    assert offered >= RELEASED_OPTIONS


def test_an_unknown_task_is_refused():
    with pytest.raises(library.InputError, match="not one of binary"):
        library.evaluate(FRAME, task="boxes")


@pytest.mark.parametrize(
    ("predictions", "truth"),
    [
        (FRAME.y_score, FRAME.y_true),
        (FRAME.y_score.to_numpy(), FRAME.y_true.to_numpy()),
        (FRAME.y_score.tolist(), FRAME.y_true.map({0: "no", 1: "yes"}).tolist()),
        (np.c_[1 - FRAME.y_score, FRAME.y_score], FRAME.y_true.set_axis(range(70, 0, -10))),
        (FRAME[["y_score"]].rename_axis("id"), FRAME[["y_true"]].rename_axis("id")[::-1]),
        (
            FRAME.astype({"y_true": "category", "y_score": "Float64"}).assign(odd=[1, "a", None, [2], {}, 2.5, b""]),
            None,
        ),
    ],
)
def test_tables_in_memory(predictions, truth):
    assert metrics(predictions, truth)["roc_auc"] == pytest.approx(10 / 12)


def test_columns_models_and_splits():
    odd = FRAME.set_axis([0, "s"], axis=1)
    assert (
        metrics(odd, column={"truth": 0, "score": "s"}) == metrics(odd, column=["truth=0", "score=s"]) == metrics(FRAME)
    )
    assert library.evaluate({"old": FRAME, "new": FRAME}).to_dict()["comparisons"][0]["b"] == "new"
    runs = library.evaluate(split={"train": FRAME, "test": FRAME}).to_dict()["runs"]
    assert [run["name"] for run in runs] == ["model (train)", "model (test)"]


def test_a_frame_of_boxes(tmp_path):
    found, truth = write_pets(tmp_path)
    rows = [(f"{image}.png", label, *box, score) for image, label, box, score in PET_DETECTIONS]
    frame = pd.DataFrame(rows, columns=["filename", "class_id", "x", "y", "w", "h", "score"])
    assert metrics(frame, truth, box_format="xywh") == metrics(found, truth)


def test_an_index_in_another_order_is_refused():
    with pytest.raises(library.InputError, match="another order"):
        library.evaluate(FRAME.y_score, FRAME.y_true[::-1])


def test_a_result_outlives_its_temporary_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = library.evaluate(
        {"m": FRAME.assign(shop=list("aabbaab"), y_true=FRAME.y_true.map({0: "a", 1: "<b>"}))}, by="shop"
    )
    assert list(tmp_path.iterdir()) == []
    assert result.to_dict()["runs"][0]["slices"]["b"]["rows"] == 3
    assert result.figure("roc").axes[0].get_xlabel() == "False-positive rate"
    assert result.figure("confusion")._repr_png_().startswith(b"\x89PNG")
    assert "ROC AUC" in repr(result)
    assert ">0.833<" in result._repr_html_()
    assert '<b>"' not in result._repr_html_()


def test_evaluating_imports_no_qt(tmp_path):
    script = (
        "import sys, workbench; workbench.evaluate(sample='regression').figure('qq'); print('PySide6' in sys.modules)"
    )
    assert python(script, tmp_path) == "False\n"
    assert Path(library.__file__).with_name("py.typed").exists()


_SHOWING = """
import gc, sys, pandas, workbench
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from workbench.ui.window.main_window import MainWindow

def report(window):
    print(window.workspace.result.metrics["accuracy"])
    QTimer.singleShot(0, window.close)

take = MainWindow._take_layout
MainWindow._take_layout = lambda window, request: (take(window, request), report(window))
frame = pandas.DataFrame({"y_true": list("abab"), "y_pred": list("abaa")})
"""


def test_show_waits_for_its_window_each_time(tmp_path):
    script = "for _ in range(2): workbench.show(frame); print('closed', gc.isenabled())"
    assert python(_SHOWING + script, tmp_path) == "0.75\nclosed True\n" * 2


def test_show_joins_a_running_application_and_leaves_it_as_it_was(tmp_path):
    script = """
host = QApplication([])
before = host.palette(), sys.excepthook, True
QTimer.singleShot(0, lambda: (workbench.show(frame), print("returned")))
host.exec()
print((host.palette(), sys.excepthook, gc.isenabled()) == before)
"""
    assert python(_SHOWING + script, tmp_path) == "returned\n0.75\nTrue\n"
