"""Every input is used or listed as unused, and whatever could change the result is named in a note."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.files import write
from tests.readers.tables.tables import opened
from workbench.core.reading_errors import ColumnsError


def frame(rows=80):
    random = np.random.default_rng(0)
    truth = random.integers(0, 2, rows)
    score = (1 / (1 + np.exp(-(2 * truth - 1 + random.normal(size=rows))))).round(4)
    other = (1 / (1 + np.exp(-(2 * truth - 1 + random.normal(size=rows))))).round(4)
    features = {"age": random.integers(18, 80, rows), "city": random.choice(["Oslo", "Lima"], rows)}
    return pd.DataFrame({"y_true": truth, "y_score": score, **features}), other, random


def warnings_of(result):
    return " ".join(note.message for note in result.notes if note.code == "unused-input")


def test_a_clean_file_with_features_stays_quiet(tmp_path):
    result = opened(tmp_path, {"p.csv": frame()[0].to_csv(index=False)}).result
    uses = {item.name: item.role for item in result.run.inventory}
    assert uses == {"p.csv": "predictions", "y_true": "truth", "y_score": "score", "age": "", "city": ""}
    assert not warnings_of(result)


@pytest.mark.parametrize("name", ["second", "weight", "epoch", "ignore", "is_train"])
def test_a_column_that_could_change_the_result_is_named(tmp_path, name):
    table, other, random = frame()
    table[name] = other if name in ("second", "weight") else random.integers(0, 2, len(table))
    assert f'"{name}"' in warnings_of(opened(tmp_path, {"p.csv": table.to_csv(index=False)}).result)


def test_a_column_that_the_user_ignores_is_neither_used_nor_mentioned(tmp_path):
    files = {"p.csv": "y_true,y_pred,sample_weight 1,1,9 0,1,1"}
    result = opened(tmp_path, files, "ignore=sample_weight").result
    assert (result.metrics["accuracy"], warnings_of(result)) == (0.5, "")


def test_an_option_without_a_bearing_is_named(tmp_path):
    assert '"iou"' in warnings_of(opened(tmp_path, {"p.csv": "y_true,y_pred 1,1 0,1"}, iou=0.7).result)


def test_a_hidden_sheet_gives_way_to_a_visible_one(tmp_path):
    book = openpyxl.Workbook()
    for sheet, predicted in ((book.active, "b"), (book.create_sheet("shown"), "a")):
        for row in (("y_true", "y_pred"), ("a", predicted), ("b", "b")):
            sheet.append(row)
    book.worksheets[0].sheet_state, book.active = "hidden", 1
    book.save(tmp_path / "made.xlsx")
    result = opened(tmp_path, {"p.xlsx": (tmp_path / "made.xlsx").read_bytes()}).result
    sheets = {item.name: item.is_used for item in result.run.inventory if item.kind == "sheet"}
    assert (result.metrics["accuracy"], sheets) == (1, {"Sheet": False, "shown": True})


def test_the_json_carries_the_account(workbench, tmp_path):
    path = write(tmp_path, "p.csv", "y_true,y_pred,weight,age\n1,1,9,30\n0,1,1,41\n")
    reading = json.loads(workbench("evaluate", path, "--json")[1])["runs"][0]["reading"]
    assert {item["name"]: item["role"] for item in reading["used"]}["y_pred"] == "predicted"
    assert {item["name"]: item["could_change_result"] for item in reading["unused"]} == {"weight": True, "age": False}


def test_one_name_in_both_files_is_two_columns(tmp_path):
    files = {"p.csv": "id,sales a,1.5 b,4.5", "truth.csv": "id,sales a,2.5 b,3.5"}
    assert opened(tmp_path, files, "truth=sales", "predicted=sales").result.metrics["mae"] == 1


def test_no_column_is_compared_with_itself(tmp_path):
    with pytest.raises(ColumnsError):
        opened(tmp_path, {"p.csv": "id,sales a,1.5 b,4.5"}, "truth=sales", "predicted=sales")


def test_the_truth_comes_from_the_truth_file(tmp_path):
    files = {"p.csv": "id,label,y_pred a,x,x b,y,y", "truth.csv": "id,label a,x b,x"}
    assert opened(tmp_path, files).result.metrics["accuracy"] == 0.5


def test_predictions_alone_are_not_scored_against_their_own_labels(tmp_path):
    with pytest.raises(ColumnsError, match="no truth"):
        opened(tmp_path, {"p.csv": "label,score POSITIVE,.9 NEGATIVE,.8 POSITIVE,.6 NEGATIVE,.99"})


@pytest.mark.parametrize(("last", "rows"), [("Total,4.5,1.5", 4), ("Total,7.5,8.5", 3)])
def test_a_row_is_a_total_by_its_numbers_and_not_by_its_label(tmp_path, last, rows):
    text = f"firm,y_true,y_pred Acme,1.5,2.5 Bolt,2.5,2.5 Core,3.5,3.5 {last}"
    assert opened(tmp_path, {"p.csv": text}).result.items.size[0] == rows
