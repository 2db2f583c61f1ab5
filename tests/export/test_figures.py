from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from tests.files import SCORED, open_study, study_of, svg_texts, write_pets
from workbench.core.errors import InputError
from workbench.export.drawing import fonts
from workbench.export.figures import export_figure
from workbench.figures.view import View


@pytest.fixture
def pets(tmp_path):
    return open_study(write_pets(tmp_path))


def test_odd_labels_stay_text(tmp_path):
    labels = ["<=50K", "$5_$10", "_background_", "a & b"]
    study = study_of(tmp_path, "y_true,y_pred\n" + "".join(f"{name},{name}\n" for name in [*labels, "x\x07"]))
    export_figure(study, "confusion", View(), tmp_path / "f.svg")
    assert set(labels) <= set(svg_texts(tmp_path / "f.svg"))


def test_a_pdf_holds_vectors_and_fonts(tmp_path):
    export_figure(study_of(tmp_path, SCORED), "roc", View(), tmp_path / "f.PDF")
    content = (tmp_path / "f.PDF").read_bytes()
    assert b"/FontFile2" in content
    assert b"/Subtype /Image" not in content


def test_many_points_make_a_small_file(tmp_path):
    truth, error = np.random.default_rng(0).normal(size=(2, 200_000))
    pd.DataFrame({"y_true": truth, "y_pred": truth + error}).to_parquet(tmp_path / "p.parquet")
    export_figure(open_study([tmp_path / "p.parquet"]), "residuals", View(), tmp_path / "f.pdf")
    assert (tmp_path / "f.pdf").stat().st_size < 500_000


def test_the_worst_photo_lies_under_its_boxes(pets, tmp_path):
    assert export_figure(pets, "image", View(), tmp_path / "f.png") == []
    with Image.open(tmp_path / "f.png") as picture:
        assert max(picture.convert("RGB").getcolors(10**6))[1] == (0, 80, 0)


def test_a_missing_photo_is_reported(pets, tmp_path):
    (tmp_path / "images" / "2.png").unlink()
    notes = export_figure(pets, "image", View(), tmp_path / "f.svg")
    assert [note.code for note in notes] == ["photo-missing"]
    assert "cat 0.80" in svg_texts(tmp_path / "f.svg")


def test_letters_without_a_font_are_reported(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "_FALLBACKS", ())
    study = study_of(tmp_path, "y_true,y_pred\n고양이,개\n개,개\n")
    assert [note.code for note in export_figure(study, "confusion", View(), tmp_path / "f.png")] == ["font-missing"]


def test_a_failed_export_damages_nothing(pets, tmp_path, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    target = tmp_path / "out" / "f.png"
    target.parent.mkdir()
    target.write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        export_figure(pets, "pr", View(), target)
    assert (list(target.parent.iterdir()), target.read_text()) == ([target], "old")
