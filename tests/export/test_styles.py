"""The options of `workbench export`, and the exports that fill a folder."""

import pandas as pd
import pytest
from PIL import Image

from tests.files import SCORED, svg_texts, write, write_pets


@pytest.fixture
def export(workbench, tmp_path):
    def run(name, *options, text=SCORED, figure="roc"):
        code, _, error = workbench(
            "export", write(tmp_path, "p.csv", text), "--figure", figure, "--out", tmp_path / name, *options
        )
        assert code == 0, error
        return tmp_path / name

    return run


def picture(path):
    with Image.open(path) as opened:
        return opened.copy()


def test_size_and_dpi_give_the_pixels(export):
    assert picture(export("f.png", "--size", "one-column", "--dpi", 300)).width == 1020
    assert picture(export("f.png", "--size", "slide", "--dpi", 144)).size == (1920, 1080)


@pytest.mark.parametrize(
    ("background", "corner"), [("light", (255, 255, 255, 255)), ("dark", (30, 33, 40, 255)), ("transparent", None)]
)
def test_backgrounds(export, background, corner):
    pixel = picture(export("f.png", "--background", background, "--dpi", 50)).getpixel((0, 0))
    assert pixel == corner or (corner is None and pixel[3] == 0)


def test_title_and_caption(export):
    options = ("--title", "<Mine> $x$", "--caption", "--threshold", 0.65, "--where", "y_score > 0.1")
    texts = svg_texts(export("f.svg", *options))
    assert "<Mine> $x$" in texts
    assert "Files: p.csv · 6 rows · 2 classes · Threshold 0.65 · Filter: y_score > 0.1" in " ".join(texts)


@pytest.mark.parametrize("figure", ["confusion", "pairs", "features", "slices"])
def test_long_names_come_out_whole(export, figure):
    name = "a class whose name goes on and on, about nothing much at all"
    text = f'y_true,y_pred,kind\n"{name}",b,"{name}"\nb,c,x\nc,c,x\n'
    assert name in " ".join(
        svg_texts(export("f.svg", "--size", "one-column", "--by", "kind", text=text, figure=figure))
    )


def test_no_cell_is_a_formula(export):
    text = "y_true,y_pred,@note\n=1+1,-2,+cmd\n-2,-2, =A1\nb,b,-3.5\n"
    rows = pd.read_csv(export("rows.csv", text=text, figure="rows"), dtype=str)
    assert (rows["Truth"].tolist(), rows["'@note"].tolist()) == (["'=1+1", "-2", "b"], ["'+cmd", "' =A1", "-3.5"])


def test_all_figures(export):
    names = {each.name for each in export("out", "--format", "csv", figure="all").glob("*.csv")}
    assert {"roc.csv", "confusion.csv", "rows.csv"} <= names
    assert "slices.csv" not in names


def test_photos_keep_their_size_and_a_missing_one_is_reported(workbench, tmp_path):
    paths = write_pets(tmp_path)
    (tmp_path / "images" / "3.png").unlink()
    code, _, said = workbench("export", *paths, "--figure", "photos", "--out", tmp_path / "out")
    assert (code, "Left out 1 image" in said) == (0, True)
    assert sorted(each.name for each in (tmp_path / "out").glob("*.png")) == ["1-2-boxes.png", "2-1-boxes.png"]
    with Image.open(tmp_path / "out" / "2-1-boxes.png") as photo:
        assert (photo.size, photo.getpixel((190, 90))) == ((200, 100), (0, 40, 0))
        assert photo.getpixel((10, 40)) != (0, 40, 0)


@pytest.mark.parametrize(("figure", "out"), [("pr", "images/1.png"), ("photos", "images"), ("rows", "found.csv")])
def test_inputs_are_never_written_to(workbench, tmp_path, figure, out):
    found, truth = write_pets(tmp_path)
    found = found.rename(tmp_path / "found.csv")
    before = {each: each.read_bytes() for each in tmp_path.rglob("*.*")}
    code, _, said = workbench("export", found, truth, "--figure", figure, "--out", tmp_path / out)
    assert (code, "never written to" in said) == (2, True)
    assert {each: each.read_bytes() for each in tmp_path.rglob("*.*")} == before
