"""Columns under unusual names are found by their values, and every reading that is offered works."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest

from tests.files import note_codes, write
from tests.readers.tables.tables import opened

RANDOM = np.random.default_rng(1)
ROWS = 120
FLAG = RANDOM.integers(0, 2, ROWS)
SHARE = (1 / (1 + np.exp(-(4 * FLAG - 2 + 1.5 * RANDOM.normal(size=ROWS))))).round(3)
AMOUNT = RANDOM.normal(50, 10, ROWS).round(1)
WORDS = RANDOM.choice(["red", "green", "blue"], ROWS)
NOISE = RANDOM.integers(0, 2, ROWS)


def text(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize(
    ("table", "key", "least"),
    [
        (text(member=NOISE, went=FLAG, xgb=SHARE), "roc_auc", 0.9),
        (text(size=NOISE, sold=AMOUNT, mine=AMOUNT + RANDOM.normal(size=ROWS)), "r2", 0.9),
        (text(mine=WORDS, theirs=np.where(RANDOM.random(ROWS) < 0.9, WORDS, "red")), "accuracy", 0.85),
        (text(y_true=np.where(FLAG | NOISE, "forged", "real"), y_score=SHARE + NOISE), "roc_auc", 0.9),
    ],
    ids=["score", "quantity", "labels", "positive class"],
)
def test_every_reading_gives_a_result_and_the_first_is_the_right_one(workbench, tmp_path, table, key, least):
    path = write(tmp_path, "p.csv", table)
    code, printed, message = workbench("evaluate", path, "--json")
    question = json.loads(printed)
    assert (code, question["error"] in message) == (2, True)
    for reading in question["readings"]:
        assert f"  {reading['summary']}:\n      {shlex.join(reading['options'])}" in message
    answers = [workbench("evaluate", path, "--json", *reading["options"]) for reading in question["readings"]]
    assert [code for code, *_ in answers] == [0] * len(answers)
    assert json.loads(answers[0][1])["runs"][0]["metrics"][key] > least


def test_a_reading_names_its_file_where_the_others_have_other_columns(workbench, tmp_path):
    paths = [
        write(tmp_path, "a.csv", text(y_true=FLAG, y_score=SHARE)),
        write(tmp_path, "b.csv", text(member=NOISE, went=FLAG, p=SHARE)),
    ]
    options = json.loads(workbench("evaluate", *paths, "--json")[1])["readings"][0]["options"]
    first, second = json.loads(workbench("evaluate", *paths, "--json", *options)[1])["runs"]
    assert first["metrics"] == second["metrics"]


@pytest.mark.parametrize("name", ["is_fraud", "churned"])
def test_a_truth_under_a_domain_name_is_found_beside_other_flags(tmp_path, name):
    result = opened(tmp_path, {"p.csv": text(member=NOISE, **{name: FLAG}, age=AMOUNT, probability=SHARE)}).result
    assert result.run.dataset.truth.tolist() == FLAG.tolist()
    assert result.input_notes in ((), [])


@pytest.mark.parametrize("header", ["真实值,预测值", "正解,予測", "実測値,予測値", "真实标签,预测标签"])
def test_chinese_and_japanese_headers(tmp_path, header):
    assert opened(tmp_path, {"p.csv": f"{header} 1.5,2.5 3.5,3.5"}).result.run.dataset.truth.tolist() == [1.5, 3.5]


def test_top_k_columns(tmp_path):
    rows = "y_true,class_1,prob_1,class_2,prob_2 a,a,.6,b,.3 b,c,.5,b,.4 c,c,.8,a,.1"
    assert opened(tmp_path, {"p.csv": rows}).result.metrics["accuracy"] == pytest.approx(2 / 3)


def test_a_path_into_a_list_of_objects(tmp_path):
    rows = [{"label": label, "votes": [{"says": "a"}, {"says": "b"}]} for label in "aaab"]
    files = {"p.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}
    assert opened(tmp_path, files, "predicted=votes.0.says").result.metrics["accuracy"] == 0.75


def test_a_distance_ranks_the_nearest_first(tmp_path):
    files = {"p.csv": "query,item,distance,relevance q,a,.1,1 q,b,.9,0"}
    result = opened(tmp_path, files, "score=distance").result
    assert (result.metrics["mrr"], "order-by-distance" in note_codes(result)) == (1, True)


def test_a_feature_that_both_files_carry_is_no_prediction(tmp_path):
    ids = [f"k{row}" for row in range(ROWS)]
    files = {"p.csv": text(id=ids, site=WORDS, arima=AMOUNT + 1), "truth.csv": text(id=ids, site=WORDS, sold=AMOUNT)}
    assert opened(tmp_path, files).result.metrics["mae"] == pytest.approx(1)
