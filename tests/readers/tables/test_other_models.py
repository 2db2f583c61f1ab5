"""A table's other models are scored, or named in a note. Its other columns are not."""

import re

import numpy as np
import pandas as pd
import pytest

from tests.files import evaluate_text, study_of
from workbench.core.options import Role

_RANDOM = np.random.default_rng(0)
TRUTH = _RANDOM.normal(50, 10, 30).round(2)
POOR = _RANDOM.normal(50, 4, 30).round(2)


def text_of(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


def unused(result):
    return {re.search('"(.*?)"', note.message)[1] for note in result.input_notes if note.code == "unused-input"}


@pytest.mark.parametrize("name", ["Model_Type", "algo", "classifier name", "baseModel"])
def test_stacked_models_are_parted_under_any_usual_name(name, tmp_path):
    text = text_of(y_true=np.tile(TRUTH, 2), y_pred=np.r_[POOR, TRUTH + 1], **{name: np.repeat(["cnn", "forest"], 30)})
    assert [each.run.model for each in study_of(tmp_path, text).results] == ["cnn", "forest"]


def test_poor_models_beside_the_chosen_one_are_named(tmp_path):
    others = {"ridge": POOR + 0.2, "boosting": POOR[::-1], "rounded": POOR.round(), "income": 1000.5 * POOR}
    result = evaluate_text(tmp_path, text_of(y_true=TRUTH, ols=POOR, **others), columns=((Role.PREDICTED, "ols"),))
    assert unused(result) == {"ridge", "boosting"}


def test_a_feature_on_the_scale_of_the_truth_is_no_model_beside_a_named_prediction(tmp_path):
    assert not unused(evaluate_text(tmp_path, text_of(y_true=TRUTH, y_pred=TRUTH + 1, humidity=POOR)))


def test_the_indexes_that_a_merge_leaves_are_no_forecasts(tmp_path):
    text = text_of(unique_id="a", ds=range(30), y=TRUTH, index_x=range(30), Naive=POOR, NHITS=TRUTH + 1)
    assert [each.run.model for each in study_of(tmp_path, text).results] == ["Naive", "NHITS"]


def test_of_two_vague_names_the_truth_is_the_one_of_the_prediction_s_kind(tmp_path):
    assert (
        evaluate_text(tmp_path, text_of(target=["sales", "costs"] * 15, y=TRUTH, yhat=TRUTH + 0.25)).metrics["mae"]
        == 0.25
    )


def test_a_stated_score_that_is_named_after_the_negative_class_is_its_score(tmp_path):
    text = "y_true,score_ham\nham,0.9\nham,0.8\nham,0.6\nspam,0.1\n"
    assert evaluate_text(tmp_path, text, columns=((Role.SCORE, "score_ham"),)).metrics["roc_auc"] == 1


def test_numbered_scores_are_models_even_if_they_know_nothing(tmp_path):
    text = text_of(y_true=[0, 1] * 15, **{f"score_m{number}": _RANDOM.random(30) for number in range(12)})
    assert [each.task for each in study_of(tmp_path, text).results] == ["binary"] * 12
