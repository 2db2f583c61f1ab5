"""A truth in another file meets the right rows, or the files are refused."""

import pytest

from tests.files import note_codes
from tests.readers.tables.tables import opened
from workbench.core.errors import InputError

JOINS = {
    "id": ("id,prediction 3,3.5 1,1.5 2,2.5", "ID,actual 1,1.25 2,2.25 3,3.25"),
    "ids as floats": ("id,prediction 3.0,3.5 1.0,1.5 2.0,2.5", "id,actual 1,1.25 2,2.25 3,3.25"),
    "Kaggle": ("Id,Price c,3.5 a,1.5 b,2.5", "Id,Price,Usage a,1.25,Public b,2.25,Private c,3.25,Public"),
    "key at the end": ("prediction,customer 3.5,9 1.5,7 2.5,8", "actual,customer 1.25,7 2.25,8 3.25,9"),
    "key of two names": ("customer,prediction c,3.5 a,1.5 b,2.5", "client,actual a,1.25 b,2.25 c,3.25"),
    "two keys": ("shop_id,week,sales 2,1,3.5 1,1,1.5 1,2,2.5", "shop_id,week,sales 1,1,1.25 1,2,2.25 2,1,3.25"),
    "index": (",prediction 2,3.5 0,1.5 1,2.5", ",actual 0,1.25 1,2.25 2,3.25"),
    "new index": (",0 0,3.5 1,1.5 2,2.5", ",price 17,3.25 0,1.25 1,2.25"),
    "position": ("prediction 3.5 1.5 2.5", "age,actual 30,3.25 40,1.25 50,2.25"),
    "no headers": ("3.5 1.5 2.5", "3.25 1.25 2.25"),
    "ids without headers": ("c,3.5 a,1.5 b,2.5", "a,1.25 b,2.25 c,3.25"),
}


@pytest.mark.parametrize("join", JOINS)
def test_rows_meet_their_truth(join, tmp_path):
    run = opened(tmp_path, dict(zip(("p.csv", "truth.csv"), JOINS[join], strict=True))).result.run
    assert (run.predictions.predicted.tolist(), run.dataset.truth.tolist()) == ([3.5, 1.5, 2.5], [3.25, 1.25, 2.25])


def test_predicted_classes_are_never_a_key(tmp_path):
    files = {"p.csv": "kind,size cat,1 dog,1 dog,2", "truth.csv": "kind,size cat,1 eel,1 dog,2"}
    result = opened(tmp_path, files, "truth=kind (truth)", "predicted=kind").result
    assert (result.items.size, result.metrics["accuracy"]) == ((3, 0), pytest.approx(2 / 3))


def test_the_name_that_pandas_gives_a_series_is_no_row(tmp_path):
    text = "0 " + " ".join(f"{value}.5" for value in range(12))
    assert opened(tmp_path, {"p.csv": text, "truth.csv": text}).result.items.size == (12, 0)


def test_rows_without_a_partner_are_reported(tmp_path):
    result = opened(tmp_path, {"p.csv": "id,score a,.9 b,.1 c,.5", "truth.csv": "id,label b,0 a,1 d,1"}).result
    unjoined = [note.message for note in result.notes if note.code == "rows-unjoined"]
    assert (result.items.size, result.metrics["roc_auc"]) == ((3, 1), 1)
    assert '"c", p.csv, line 4' in unjoined[0]
    assert '"d", truth.csv, line 4' in unjoined[1]


def test_a_solution_is_known_among_the_files(tmp_path):
    files = {"solution.csv": "Id,Sick 1,1 2,0 3,0", "a.csv": "Id,Sick 3,0 2,0 1,1", "b.csv": "Id,Sick 3,1 2,1 1,0"}
    study = opened(tmp_path, files)
    assert {each.run.name: each.metrics["accuracy"] for each in study.results} == {"a": 1, "b": 0}
    assert "truth-guessed" in note_codes(study.result)


def test_stacked_models_share_the_truth_s_ids(tmp_path):
    files = {"p.csv": "who,id,score a,1,.9 a,2,.1 b,2,.8 b,1,.2", "truth.csv": "id,label 1,1 2,0"}
    assert [each.metrics["roc_auc"] for each in opened(tmp_path, files, "model=who").results] == [1, 0]


@pytest.mark.parametrize(
    ("predictions", "truth", "words"),
    [
        ("id,score a,.9 b,.1", "id,label a,1 a,0 b,0", "truth.csv, line 3.*id of line 2"),
        ("id,score a,.9 a,.1", "id,label a,1 b,0", "p.csv, line 3.*id of line 2"),
        ("id,score a,.9 b,.1", "id,label 1,1 2,0", 'share no "id"'),
        ("score .9 .1", "label 1 0 0", "2 rows.*has 3"),
        ("city,score x,.9 y,.1 x,.2", "city,label x,1 x,0 y,0", "line 3.*another order"),
        ("pred\na\n\nb\nb\n", "label\na\nb\n\nb\n", "empty lines"),
    ],
)
def test_what_cannot_be_joined_is_refused(predictions, truth, words, tmp_path):
    with pytest.raises(InputError, match=words):
        opened(tmp_path, {"p.csv": predictions, "truth.csv": truth})


def test_an_empty_id_joins_by_position(tmp_path):
    result = opened(tmp_path, {"p.csv": "id,score a,.9 b,.1", "truth.csv": "id,label 1,1 2,0"}, "id=").result
    assert (result.metrics["roc_auc"], "joined by position" in result.run.reading) == (1, True)


def test_a_file_that_holds_the_truth_under_its_domain_name_is_not_joined(tmp_path):
    files = {
        "then.csv": "id,churn,y_pred 1,yes,yes 2,no,no",
        "now.csv": "id,y_pred 3,yes 4,yes",
        "truth.csv": "id,churn 4,no 3,yes",
    }
    assert [each.metrics["accuracy"] for each in opened(tmp_path, files).results] == [1, 0.5]
