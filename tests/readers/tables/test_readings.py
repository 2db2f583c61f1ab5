"""Tables with several targets or models under any names, and files whose names say which is the truth."""

import numpy as np
import pandas as pd
import pytest

from tests.readers.tables.tables import offered, opened
from workbench.core.errors import InputError
from workbench.evaluation.shift import reference_of

RANDOM = np.random.default_rng(0)
FLAG = RANDOM.integers(0, 2, 200)
SHARE, OTHER_SHARE = (0.3 * FLAG + 0.7 * RANDOM.random(200) for _ in range(2))


def values(study, key):
    return {result.run.name: result.metrics[key] for result in study.results}


def test_several_targets_give_a_run_each(tmp_path):
    study = opened(tmp_path, {"p.csv": "age,size,pred_size,pred_age 30.5,1.5,2,31.5 40.5,2.5,3,41.5 20.5,4.5,5,21.5"})
    assert values(study, "mae") == {"pred_age": 1, "pred_size": 0.5}


def test_a_plainly_named_truth_is_one_of_several_targets(tmp_path):
    study = opened(tmp_path, {"p.csv": "gold,gold_mood,pred,pred_mood a,x,a,x b,y,b,x c,x,c,x a,y,b,z"})
    assert values(study, "accuracy") == {"pred": 3 / 4, "pred_mood": 1 / 2}


def test_a_faultless_model_is_not_left_out_as_a_copy_of_its_target(tmp_path):
    rows = "dns,low,dns,low,dns,low disk,high,disk,low,dns,high dns,mid,dns,mid,dns,mid cpu,low,cpu,low,cpu,mid " * 4
    study = opened(tmp_path, {"p.csv": f"cause,severity,our_cause,our_severity,rule_cause,rule_severity {rows}"})
    assert values(study, "accuracy") == {
        "our_cause": 1,
        "rule_cause": 0.75,
        "our_severity": 0.75,
        "rule_severity": 0.75,
    }


def test_a_code_beside_its_word_is_one_run(tmp_path):
    rows = "0,cat,0,cat 1,dog,1,dog 2,eel,1,dog 0,cat,2,eel " * 3
    study = opened(tmp_path, {"p.csv": f"true_id,true_name,pred_id,pred_name {rows}"})
    assert (values(study, "accuracy"), list(study.result.run.dataset.classes)) == ({"p": 0.5}, ["cat", "dog", "eel"])


def test_the_steps_of_a_forecast_are_no_model(tmp_path):
    study = opened(tmp_path, {"p.csv": "unique_id,ds,y,Mine s,1,1.5,2 s,2,2.5,3 t,1,3.5,4"})
    assert values(study, "mae") == {"p": 0.5}


def test_a_model_states_its_own_columns(workbench, tmp_path):
    (tmp_path / "p.csv").write_text("t,a,b,c\nx,x,y,0.9\ny,y,y,0.6\nz,x,z,0.8\nz,z,x,0.5\n")
    columns = ["truth=t", "first.predicted=a", "second.predicted=b", "second.confidence=c"]
    code, printed, _ = workbench("evaluate", tmp_path / "p.csv", *(f"--column={own}" for own in columns))
    assert (code, "first" in printed, "second" in printed) == (0, True, True)


def test_a_score_that_is_low_for_the_rarer_class_is_asked_about(tmp_path):
    files = {"p.csv": "y_true,y_score " + "kept,0.9 kept,0.8 kept,0.6 left,0.2 " * 10}
    assert [options.split()[-1] for options in offered(tmp_path, files)] == ["kept", "left"]


@pytest.mark.parametrize("names", [("y.txt", "y_pred.txt"), ("test_predictions.txt", "test.txt")])
def test_the_one_file_that_is_not_named_like_predictions_is_the_truth(tmp_path, names):
    files = {name: "a a a b c" if "pred" in name else "a a b b c" for name in names}
    assert opened(tmp_path, files).result.metrics["recall_macro"] == pytest.approx(5 / 6)


def test_a_training_table_is_the_truth_of_a_lone_column_of_predictions(tmp_path):
    files = {"train.csv": "weight,sales 9.5,30.5 4.5,10.5 7.5,20.5", "oof_predictions.csv": "sales_oof 31.5 11.5 21.5"}
    assert opened(tmp_path, files).result.metrics["mae"] == 1


def test_a_word_above_dates_is_a_header_beside_a_numbered_column(tmp_path):
    def series(labels):
        return "Date,0\n" + "".join(f'"Jan {day:02}, 2017",{label}\n' for day, label in enumerate(labels, 1))

    result = opened(tmp_path, {"p.csv": series([0, 1, 1] * 4), "truth.csv": series([0, 1, 0] * 4)}).result
    assert (result.units, result.metrics["accuracy"]) == (12, 2 / 3)


def test_rows_that_are_full_of_true_are_no_header(tmp_path):
    study = opened(tmp_path, {"p.csv": "a,b,label,guess True,True,True,True False,True,False,True"}, "predicted=guess")
    assert study.result.metrics["accuracy"] == 0.5


def test_mostly_empty_lists_of_words_are_no_scores(tmp_path):
    text = "y_true,y_pred,other_labels\n" + "a,a,[]\nb,a,[]\n" * 5 + "b,b,['odd']\n"
    assert opened(tmp_path, {"p.csv": text}).result.metrics["accuracy"] == 6 / 11


def test_marks_under_a_name_for_labels_are_the_truth(tmp_path):
    np.savez(tmp_path / "p.npz", all_preds=[[1, 1, 0], [0, 1, 0]], all_labels=[[1, 1, 0], [0, 1, 1]])
    study = opened(tmp_path, {"p.npz": (tmp_path / "p.npz").read_bytes()})
    assert study.result.metrics["recall_micro"] == 3 / 4


def test_a_format_that_is_not_read_is_named(tmp_path):
    with pytest.raises(InputError, match="ARFF"):
        opened(tmp_path, {"p.arff": "@relation run\n@attribute prediction {a,b}\n@data\na\n"})


def test_copies_of_the_truth_under_one_name_are_one(tmp_path):
    study = opened(tmp_path, {"p.csv": "Actual,rf_pred,Actual,svr_pred 1.5,2,1.5,1 2.5,3,2.5,4"})
    assert values(study, "mae") == {"rf_pred": 0.5, "svr_pred": 1}


def test_two_files_of_marks_are_no_boxes(tmp_path):
    files = {"y_true.txt": "1,1,0,1,0,1,1 0,1,1,1,0,0,1", "y_pred.txt": "1,1,0,1,0,1,1 0,1,1,1,0,1,1"}
    assert opened(tmp_path, files).result.metrics["subset_accuracy"] == 0.5


def test_targets_have_their_own_names_in_a_file_of_predictions(tmp_path):
    files = {
        "test_set.csv": "id,x1,stress,strain a,0.1,10.5,1.5 b,0.7,20.5,0.5 c,0.3,15.5,3.5",
        "test_set_predictions.csv": "id,stress,strain a,11.5,2 b,21.5,1 c,16.5,4",
    }
    assert values(opened(tmp_path, files), "mae") == {"stress": 1, "strain": 0.5}


def test_a_bad_cell_is_reported_in_a_truth_that_its_prediction_is_named_after(tmp_path):
    with pytest.raises(InputError, match=r"line 2.*about 3"):
        opened(tmp_path, {"p.csv": "price,price_pred\nabout 3,2.5\n" + "1.5,2.5\n4.5,4\n3.5,3\n" * 4})


def outputs_of(folder, **columns):
    study = opened(folder, {"p.csv": pd.DataFrame({"y_true": FLAG, **columns}).to_csv(index=False)})
    return [model.outputs for model in study.result.run.read_as.models]


def test_labels_go_with_another_name_only_if_they_follow_its_scores(tmp_path):
    assert outputs_of(tmp_path, y_pred=(SHARE > 0.6) * 1, xgboost=SHARE) == [["y_pred", "xgboost"]]
    assert outputs_of(tmp_path, y_pred=(OTHER_SHARE > 0.6) * 1, xgboost=SHARE) == [["y_pred"], ["xgboost"]]


@pytest.mark.parametrize(("first", "second"), [("xgboost", "svm"), ("score_a", "score_b")])
def test_a_model_is_a_run_on_whatever_scale_it_scores(tmp_path, first, second):
    assert outputs_of(tmp_path, **{first: SHARE, second: 9 * OTHER_SHARE - 4}) == [[first], [second]]


@pytest.mark.parametrize(
    "column",
    [
        {"prediction_id": np.arange(200)},
        {"prediction_time": OTHER_SHARE},
        {"prediction_year": 2020 + np.arange(200) % 5},
    ],
    ids=lambda column: next(iter(column)),
)
def test_what_is_said_about_a_prediction_is_no_model(tmp_path, column):
    assert outputs_of(tmp_path, y_score=SHARE, **column) == [["y_score"]]


def test_two_models_may_each_score_every_label(tmp_path):
    study = opened(tmp_path, {"p.csv": "rude,spam,bert_rude,bert_spam,lr_rude,lr_spam 1,1,.9,.8,.7,.2 0,1,.1,.7,.4,.6"})
    assert values(study, "subset_accuracy") == {"bert": 1, "lr": 0.5}


def test_stated_scores_under_other_names_go_with_the_labels_in_order(tmp_path):
    columns = ["truth=cat", "truth=dog", "probabilities=s1", "probabilities=s2"]
    result = opened(tmp_path, {"p.csv": "cat,dog,s1,s2 1,1,.9,.8 0,1,.1,.7 1,0,.6,.2"}, *columns).result
    assert (result.metrics["subset_accuracy"], "labels-by-position" in {note.code for note in result.notes}) == (
        1,
        True,
    )


def test_codes_that_mostly_look_like_numbers_are_offered_as_classes(tmp_path):
    files = {"p.csv": "y_true,y_pred " + "401.9,401.9 250.1,V45.81 V45.81,401.9 250.1,250.1 401.9,250.1 " * 3}
    assert offered(tmp_path, files) == ["truth=y_true predicted=y_pred multiclass"]


def test_one_target_is_no_shift_from_another(tmp_path):
    study = opened(tmp_path, {"p.csv": "age,size,pred_size,pred_age 30.5,1.5,2,31.5 40.5,2.5,3,41.5 20.5,4.5,5,21.5"})
    assert [reference_of(study, result) for result in study.results] == [None, None]
