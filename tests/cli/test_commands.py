import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.files import SCORED, python, write, write_pets

ROOT = Path(__file__).parents[2]


def test_json(workbench, tmp_path):
    code, out, _ = workbench("evaluate", write(tmp_path, "model.csv", SCORED), "--threshold", 0.65, "--json")
    document = json.loads(out)
    (run,) = document["runs"]
    assert (code, document["schema"], document["task"], run["name"], run["rows"]) == (
        0,
        1,
        "binary",
        "model",
        7,
    )
    assert [run["metrics"][key] for key in ("threshold", "tp", "fp", "fn", "tn")] == [0.65, 2, 0, 1, 4]
    assert run["per_class"]["1"] == {"support": 3, "precision": 1, "recall": pytest.approx(2 / 3), "f1": 0.8}
    assert str(tmp_path) not in out


def test_the_table_shows_labels_as_text(workbench, tmp_path):
    code, out, _ = workbench("evaluate", write(tmp_path, "p.csv", "y_true,y_pred\n[red]a,[red]a\n\x1b[2Jb,[red]a\n"))
    assert code == 0
    assert "[red]a" in out
    assert "\x1b" not in out


def test_export_of_a_named_image(workbench, tmp_path):
    out = tmp_path / "f.svg"
    assert workbench("export", *write_pets(tmp_path), "--figure", "image", "--image", "1", "--out", out)[0] == 0
    assert "1.png" in out.read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("evaluate nowhere.csv", "nowhere.csv does not exist"),
        ("evaluate", "No file"),
        ("evaluate --sample nothing", "Choose from: detection"),
        ("evaluate --sample binary --column wrong", "ROLE=NAME"),
        ("evaluate --sample binary --encoding klingon", "unknown"),
        ("export --sample regression --figure roc --out f.png", "Choose from: summary, residuals"),
        ("export --sample binary --figure roc --out f.bmp", "must end in"),
        ("export --sample binary --figure roc --out no/such/f.png", "cannot be written"),
        ("export --sample binary --figure roc --dpi 0 --out f.png", "--dpi must be from 50"),
        ("export --sample binary --figure slices --metric mae --out f.png", "Choose from: roc_auc"),
        ("export --sample binary --figure features --x height --out f.png", 'no column "height"'),
        ("export --sample binary --figure photos --out photos", "no boxes"),
        ("report --sample binary --out r.docx", ".html or .pdf"),
        ("report --sample binary --out no/such/r.pdf", "cannot be written"),
    ],
)
def test_bad_input_exits_2_with_one_message(workbench, arguments, words):
    code, out, error = workbench(*arguments.split())
    assert (code, out, error.count("\n")) == (2, "", 1)
    assert words in error


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_says_so():
    """In a process of its own, since this one may have an application that needs none."""
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name and name != "QT_QPA_PLATFORM"}
    script = "from workbench.cli import main; main()"
    done = subprocess.run(
        [sys.executable, "-c", script, "--sample", "binary"], env=bare, capture_output=True, text=True
    )
    assert done.returncode == 2
    assert "no display" in done.stderr


def test_evaluating_imports_nothing_heavy(tmp_path):
    write(tmp_path, "p.csv", SCORED)
    script = """
import atexit, sys
from workbench.cli import main
atexit.register(lambda: print({"PySide6", "matplotlib", "scipy"} & set(sys.modules)))
sys.argv[1:] = ["evaluate", "p.csv", "--json"]
main()
"""
    assert python(script, tmp_path, PYTHONPATH=str(ROOT)).endswith("set()\n")


def test_the_wheel_opens_a_sample_and_quits_in_mid_job(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = """
import sys
from PySide6.QtCore import QTimer
from workbench.cli import main
from workbench.ui.window.main_window import MainWindow

def quit_while_opening(window):
    print(window.workspace.result.run.dataset.images.folder)
    window.workspace.open(window.workspace.request.state.paths)
    window.close()

show_run = MainWindow._show_run
MainWindow._show_run = lambda window: (show_run(window), QTimer.singleShot(50, lambda: quit_while_opening(window)))
sys.argv[1:] = ["--sample", "detection"]
main()
"""
    assert python(script, tmp_path, PYTHONPATH=str(tmp_path / "site")).startswith(str(tmp_path / "site"))
