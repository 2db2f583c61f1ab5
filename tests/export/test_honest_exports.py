"""Whatever leaves the program says that corrections apply."""

import pytest

import workbench as library
from tests.evaluation.reviews import corrections_file, evaluated
from tests.files import SCORED, svg_texts, write, write_pets

WORDS = "With 1 correction to the truth"


@pytest.fixture(params=["table", "boxes"])
def inputs(request, tmp_path):
    if request.param == "table":
        return [
            write(tmp_path, "p.csv", SCORED),
            "--corrections",
            corrections_file(tmp_path, {"action": "exclude", "row": 3}),
        ]
    entry = {"action": "remove", "image": "2.png", "box": [60, 50, 20, 20]}
    return [*write_pets(tmp_path), "--corrections", corrections_file(tmp_path, entry)]


def test_the_numbers_say_so(workbench, inputs):
    (run,) = evaluated(workbench, *inputs)["runs"]
    assert run["original_metrics"] == evaluated(workbench, *inputs[:-2])["runs"][0]["metrics"] != run["metrics"]
    assert "flatters that model" in " ".join(workbench("evaluate", *inputs)[1].split())
    assert "1 correction" in library.evaluate(inputs[:-2], corrections=inputs[-1])._repr_html_()


def test_every_file_of_data_says_so(workbench, tmp_path, inputs):
    _, _, error = workbench("export", *inputs, "--figure", "all", "--format", "csv", "--out", tmp_path / "all")
    texts = {each.name: each.read_text(encoding="utf-8") for each in (tmp_path / "all").glob("*.csv")}
    assert (len(texts) > 5, "flatters" in error) == (True, True)
    assert [name for name, text in texts.items() if WORDS not in text and text.count("\n") > 1] == []


def test_a_picture_says_so_without_a_caption(workbench, tmp_path, inputs):
    workbench("export", *inputs, "--figure", "confusion", "--no-caption", "--out", tmp_path / "m.svg")
    assert WORDS in " ".join(svg_texts(tmp_path / "m.svg"))


def test_the_report_says_so(workbench, tmp_path):
    file = corrections_file(tmp_path, {"action": "exclude", "row": 3})
    workbench("report", write(tmp_path, "p.csv", SCORED), "--corrections", file, "--out", tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert ("flatters that model" in page, "Original" in page) == (True, True)
