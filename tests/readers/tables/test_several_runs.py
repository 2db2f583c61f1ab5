"""Models, splits, folds and weights."""

import pytest

from tests.files import note_codes, write
from tests.readers.tables.tables import opened
from workbench.core.errors import InputError
from workbench.core.options import Answer, Role


@pytest.mark.parametrize(
    ("text", "accuracies"),
    [
        ("y_true,rf_pred,rf_proba,xgb_pred,xgb_proba 1,1,.9,0,.4 0,0,.2,0,.1", {"rf": 1, "xgb": 0.5}),
        ("y_true,rf_p_a,rf_p_b,nn_p_a,nn_p_b a,.9,.1,.4,.6 b,.2,.8,.3,.7", {"rf": 1, "nn": 0.5}),
        ("y_true,pred_0,pred_1 1,.9,.4 0,.2,.1", {"0": 1, "1": 0.5}),
        ("y_true,pred_1,pred_2,pred_3 1,1,1,2 2,2,1,3 3,3,3,1 3,3,2,1", {"1": 1, "2": 0.5, "3": 0}),
        ("y_true,top1_pred,top2_pred a,a,b b,c,b", {"p": 0.5}),
        ("model,y_true,y_pred rf,1,1 xgb,1,0 rf,0,0 xgb,0,0", {"rf": 1, "xgb": 0.5}),
        ("model,id,y_true,y_pred rf,1,1,1 rf,2,0,0 rf,3,0,0 xgb,1,1,0 xgb,2,0,0", {"rf": 1, "xgb": 1 / 3}),
        ("model,y_true,y_pred ,1,1 ,0,1", {"p": 0.5}),
        ("split,y_true,y_pred train,1,1 test,1,0 Train,0,0 test,0,0", {"p (train)": 1, "p (test)": 0.5}),
        ("fold,y_true,y_pred 1,1,1 1,0,0 2,1,0 2,0,0", {"p": 0.75}),
    ],
)
def test_the_runs_in_a_table(text, accuracies, tmp_path):
    results = opened(tmp_path, {"p.csv": text}).results
    assert [(each.run.name, each.metrics["accuracy"]) for each in results] == list(accuracies.items())


def test_a_feature_named_model_divides_nothing(tmp_path):
    study = opened(tmp_path, {"p.csv": "model,y_true,y_pred golf,1.5,1 polo,2.5,2 golf,3.5,3"})
    assert (len(study.results), "unused-input" in note_codes(study.result)) == (1, True)


def test_each_named_column_is_a_run(tmp_path):
    study = opened(tmp_path, {"p.csv": "y_true,a,b 1,5,1 0,2,3"}, "score=a", "score=b")
    assert {each.run.name: each.metrics["roc_auc"] for each in study.results} == {"a": 1, "b": 0}


def test_files_as_splits_share_their_model_and_their_positive_class(tmp_path):
    texts = {"train": "y_true,y_pred\na,a\nb,b\nb,b\n", "test": "y_true,y_pred\na,a\na,b\nb,b\n"}
    splits = tuple((name, write(tmp_path, f"forest_{name}.csv", text)) for name, text in texts.items())
    runs = [each.run for each in opened(tmp_path, {}, splits=splits).results]
    assert [(run.model, run.split, run.dataset.classes[1]) for run in runs] == [("forest", name, "a") for name in texts]


@pytest.mark.parametrize(
    ("name", "columns", "accuracy"),
    [("sample_weight", (), 0.75), ("weight", (), 0.5), ("weight", ("weight=weight",), 0.75)],
)
def test_weights_count_only_when_they_are_plainly_meant(name, columns, accuracy, tmp_path):
    study = opened(tmp_path, {"p.csv": f"y_true,y_pred,{name} 1,1,3 0,1,1"}, *columns)
    assert study.result.metrics["accuracy"] == accuracy


@pytest.mark.parametrize(("weights", "words"), [((1, -1), "line 3.*no weight"), ((0, 0), "every weight")])
def test_weights_that_weigh_nothing(weights, words, tmp_path):
    with pytest.raises(InputError, match=words):
        opened(tmp_path, {"p.csv": "y_true,y_pred,sample_weight 1,1,{} 0,1,{}".format(*weights)})


def test_an_answer_serves_files_with_the_same_header(tmp_path):
    answers = (Answer(("u", "v"), ((Role.TRUTH, "v"), (Role.PREDICTED, "u"))),)
    assert opened(tmp_path, {"p.csv": "u,v 1.5,2.5 2.5,3.5"}, answers=answers).result.run.dataset.truth.tolist() == [
        2.5,
        3.5,
    ]
    with pytest.raises(InputError, match="--column"):
        opened(tmp_path, {"p.csv": "u,v,w 1.5,2.5,1"}, answers=answers)
