"""Rows with a true class but no predicted one, whether they are skipped or counted wrong."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import precision_recall_fscore_support

from tests.evaluation.studies import open_frames
from workbench.core.options import Missing
from workbench.tasks.findings import all_notes

# Four are right, one is wrong, three lack a prediction, and the last lacks its truth.
ANSWERS = pd.DataFrame(
    {
        "y_true": [*"abcabcab", None],
        "y_pred": [*"abcac", None, None, None, "a"],
        "site": list("xxyyxxyyx"),
    }
)


def said(study):
    return [note.message for note in all_notes(study) if note.code == "missing-predictions"]


def test_a_missing_prediction_is_no_class_in_the_macro_means(tmp_path):
    result = open_frames(tmp_path, ANSWERS, missing=Missing.WRONG).result
    rows = ANSWERS[:-1].fillna("none")
    expected = precision_recall_fscore_support(rows.y_true, rows.y_pred, labels=list("abc"), average="macro")[:3]
    for values in (result.metrics, result.uncertainty.resampler()(np.ones(8))):
        assert [values[f"{rate}_macro"] for rate in ("precision", "recall", "f1")] == pytest.approx(expected)
    assert not any("No row is truly" in note.message for note in result.notes)


@pytest.mark.parametrize(
    ("frame", "options", "skipped", "rows", "wrong"),
    [
        (ANSWERS, {}, "80.0%", "3 rows", "50.0%"),
        (ANSWERS.replace("c", "b"), {}, "100.0%", "3 rows", "62.5%"),
        (ANSWERS.assign(sample_weight=[1, 1, 1, 1, 1, 5, 10, 0, 7]), {}, "80.0%", "2 rows", "20.0%"),
        (ANSWERS, {"where": "site = x"}, "66.7%", "1 row", "50.0%"),
    ],
    ids=["multiclass", "binary", "weighted", "filtered"],
)
def test_skipped_rows_are_also_counted_wrong(frame, options, skipped, rows, wrong, tmp_path):
    (message,) = said(open_frames(tmp_path, frame, **options))
    assert message.startswith(f"Accuracy is {skipped} without the {rows} lacking a prediction, and {wrong} if")
    counted_wrong = open_frames(tmp_path, frame, missing=Missing.WRONG, **options)
    assert f"{counted_wrong.result.metrics['accuracy']:.1%}" == wrong
    assert not said(counted_wrong)


def test_each_model_of_a_table_answers_for_its_own_rows(tmp_path):
    stacked = pd.concat([ANSWERS.assign(model="shy"), ANSWERS.fillna({"y_pred": "a"}).assign(model="bold")])
    (message,) = said(open_frames(tmp_path, stacked))
    assert message.startswith("shy: Accuracy is 80.0% without the 3 rows")


def test_nothing_is_said_if_the_filter_leaves_those_rows_out(tmp_path):
    assert not said(open_frames(tmp_path, ANSWERS.assign(site=list("xxxxxyyyy")), where="site = x"))
