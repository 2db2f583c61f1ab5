"""The bundled samples hold what they promise, and the start page shows them."""

import hashlib
import json
import subprocess
import sys
from itertools import combinations

import pandas as pd
import pytest
from PIL import Image
from PySide6.QtCore import QObject, QPoint, QRect, Signal

from workbench.core.resources import RESOURCES
from workbench.readers.photos import photo_path, photos_of
from workbench.readers.samples import SAMPLES, find_sample
from workbench.ui.window.start_page import StartPage
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request

MULTICLASS = RESOURCES / "samples" / "multiclass"


def image_paths(study):
    folder, names = photos_of(study.result.run)
    return [photo_path(folder, name) for name in names]


def test_the_multiclass_sample_has_an_image_of_a_sign_for_every_row():
    study = open_request(Request.of(find_sample("multiclass").paths)).study
    assert (study.task, len(study.result.classes.names), study.result.run.split) == ("multiclass", 10, "test")
    assert {path.parent.name for path in image_paths(study)} == {"signs"}
    files = list((MULTICLASS / "signs").iterdir())
    assert {file.name for file in files} == set(pd.read_csv(MULTICLASS / "signs.csv").image)
    assert sum(file.stat().st_size for file in [*files, MULTICLASS / "signs.csv"]) < 2_500_000


def test_both_sign_classifiers_leave_errors_and_more_of_them_on_hidden_signs():
    table = pd.read_csv(MULTICLASS / "signs.csv").query("split == 'test'")
    shares = table.filter(like="prob_")
    assert shares.sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-4)
    right = shares.idxmax(axis=1) == "prob_" + table.y_true
    assert right.groupby(table.model).mean().round(3).to_dict() == {"logistic": 0.846, "network": 0.926}
    assert right[table.occlusion > 0.1].mean() < right[table.occlusion == 0].mean() - 0.05


def test_a_workspace_saved_on_the_digits_still_opens_with_its_images(tmp_path):
    file = "sample:multiclass/predictions.csv"
    # The hash is that of the released file, which users' workspaces hold.
    inputs = [{"path": file, "sha256": "d5b3fc87e6440ae0f1cdf761b5da814f35efd9d67915b07517c591f92d23475d"}]
    content = {"format": "evaluation-workbench", "version": 1, "files": [file], "options": {}, "inputs": inputs}
    (path := tmp_path / "digits.workbench").write_text(json.dumps(content))
    study = open_request(Request.of([path])).study
    assert (study.changes, list(study.result.classes.names)) == ((), list("0123456789"))
    assert {path.parent.name for path in image_paths(study)} == {"images"}


def test_the_multilabel_sample_still_shows_the_same_digits():
    study = open_request(Request.of(find_sample("multilabel").paths)).study
    assert {path.parent.name for path in image_paths(study)} == {"images"}
    content = b"".join(path.read_bytes() for path in sorted((MULTICLASS / "images").glob("*.png")))
    assert hashlib.sha256(content).hexdigest() == "1da31b28f5f06c8e4ca69f11eb64be6322e4ff03b8994b86b8a2347859404c7e"


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_every_sample_has_a_small_preview(sample):
    with Image.open(sample.preview) as picture:
        assert picture.size == (576, 240)
    assert sample.preview.stat().st_size < 64_000


class FourRecent(QObject):
    changed = Signal()
    requests = tuple(Request.of([RESOURCES / ("folder " * 20) / f"{'long ' * 40}{each}.csv"]) for each in range(4))


@pytest.mark.parametrize("size", [(1024, 560), (1366, 690), (1920, 1000)], ids=str)
def test_the_start_page_fits_with_four_long_recent_entries(qtbot, size):
    qtbot.addWidget(page := StartPage(FourRecent()))
    page.resize(*size)
    page.show()
    assert page.grab().deviceIndependentSize().toTuple() == size
    buttons = [*page.links, *page.cards.values()]
    places = [QRect(button.mapTo(page, QPoint()), button.size()) for button in buttons]
    assert all(button.isVisible() and button.height() >= button.minimumSizeHint().height() for button in buttons)
    assert all(page.rect().contains(place) for place in places)
    assert not any(first.intersects(second) for first, second in combinations(places, 2))


def test_the_start_page_imports_no_slow_library():
    code = "import sys, workbench.ui.window.start_page; print(*{'pyqtgraph', 'matplotlib', 'pandas'} & {*sys.modules})"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
