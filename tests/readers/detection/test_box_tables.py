"""Boxes in a table of any format, and the columns whose names do not tell what they hold."""

import pandas as pd
import pytest

from tests.files import write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, codes, holds, read, read_all, warned_of, with_column
from workbench.core.errors import InputError
from workbench.core.options import Role
from workbench.core.reading_errors import IncompleteError


@pytest.fixture
def truth(tmp_path):
    return scenes.coco(tmp_path, TRUTH)


def saved_as(path, suffix):
    frame, path = pd.read_csv(path), path.with_suffix(suffix)
    (frame.to_excel if suffix == ".xlsx" else frame.to_parquet)(path, index=False)
    return path


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_boxes_in_a_binary_table(suffix, truth, tmp_path):
    predictions, own_truth = (
        saved_as(scenes.table(tmp_path / name, b), suffix) for name, b in (("a", FOUND), ("b", TRUTH))
    )
    assert holds(read(predictions, truth))
    with pytest.raises(IncompleteError) as asked:
        read(predictions)
    assert holds(read(own_truth, held=asked.value.held))
    assert holds(read(predictions, truth=own_truth))


def test_coco_results_as_json_lines_or_parquet(truth, tmp_path):
    frame = pd.read_json(scenes.results(tmp_path, FOUND), precise_float=True)
    frame.to_json(tmp_path / "p.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "p.parquet")
    assert holds(read(tmp_path / "p.jsonl", truth))
    assert holds(read(tmp_path / "p.parquet", truth))


@pytest.mark.parametrize("write_truth", [scenes.coco, scenes.table])
def test_the_user_names_the_columns(write_truth, tmp_path):
    truth, content = write_truth(tmp_path / "b", TRUTH), scenes.table(tmp_path, FOUND).read_text()
    predictions = write(tmp_path, "p.csv", content.replace("score", "certainty").replace("class", "species"))
    species = (Role.PREDICTED, "species")
    assert warned_of(read(predictions, truth=truth, columns=(species,))) == {"certainty"}
    assert warned_of(read(predictions, truth=truth, columns=(species, (Role.SCORE, "typo")))) >= {"column score=typo"}
    run = read(predictions, truth=truth, columns=(species, (Role.SCORE, "certainty")))
    assert (holds(run), codes(run)) == (True, set())


def test_a_column_that_repeats_the_boxes_is_named(truth, tmp_path):
    def stacked(folder, boxes, name):
        return with_column(scenes.table(tmp_path / folder, boxes * 2), name, lambda row: "ab"[row // len(boxes)])

    predictions = stacked("a", FOUND, "attempt")
    assert warned_of(read(predictions, truth)) == {"attempt"}
    assert list(map(holds, read_all(predictions, truth, columns=((Role.MODEL, "attempt"),)))) == [True, True]
    assert warned_of(read(scenes.table(tmp_path, FOUND), stacked("b", TRUTH, "rad_id"))) == {"rad_id"}


@pytest.mark.parametrize("word", ["NaN", "-Infinity"])
def test_a_number_that_json_cannot_hold_is_named(word, truth, tmp_path):
    predictions = write(tmp_path, "p.json", f'[\n{{"image_id": 0, "category_id": 1, "bbox": [1, 2, {word}, 4]}}]')
    with pytest.raises(InputError, match=f"line 2: {word.lstrip('-')} is not a finite number"):
        read(predictions, truth)


@pytest.mark.parametrize(
    "record", ['{"image_id": 0, "category_id": 1, "bbox": [1, 2, 3, 4]}', '{"y_true": "é", "y_pred": "é"}']
)
@pytest.mark.parametrize(
    ("document", "advice"),
    [
        ("[{0},\n]", "Remove the comma"),
        ("[{0},\n// the next\n{0}]", "Remove the comment"),
        ("[{0}]\n```", "Remove the Markdown fence"),
        ("[{0},\n{{'a': 1}}]", "double quotes"),
        ("[{0},\n{0}", "cut off"),
    ],
)
def test_what_makes_a_text_no_json_is_named(record, document, advice, truth, tmp_path):
    with pytest.raises(InputError, match=f"line 2: .*{advice}"):
        read(write(tmp_path, "p.json", document.format(record)), truth)


def test_full_width_letters_name_the_same_class(truth, tmp_path):
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in "cat")
    content = scenes.table(tmp_path, FOUND).read_text()
    assert ",cat," in content
    assert holds(read(write(tmp_path, "p.csv", content.replace(",cat,", f",{wide},")), truth))
