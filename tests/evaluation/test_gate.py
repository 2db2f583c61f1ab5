import pytest

from tests.files import SCORED, open_study, study_of, write, write_pets
from tests.readers.tables.tables import opened
from workbench.core.errors import InputError
from workbench.core.options import Missing
from workbench.evaluation.gate import Requirement


def failures(folder, table, text):
    return Requirement.parse(text).failures(study_of(folder, table))


@pytest.mark.parametrize(
    ("text", "holds"),
    [
        ("specificity>=0.75", True),
        ("specificity>0.75", False),
        (" Specificity ≥ 75% ", True),
        ("specificity>=0,751", False),
        ("fp<=1", True),
        ("fp<1", False),
        ("tp==2", True),
        ("mcc>-1e-3", True),
    ],
)
def test_signs_and_numbers(text, holds, tmp_path):
    assert (failures(tmp_path, SCORED, text) == []) == holds


def test_an_undefined_value_fails(tmp_path):
    (failure,) = failures(tmp_path, "y_true,y_pred\n1,1\n0,0\n", "roc_auc>=0")
    assert "roc_auc is n/a" in failure


def test_every_split_but_train_must_meet_it(tmp_path):
    table = "y_true,y_pred,split\n1,0,train\n0,1,train\n1,1,val\n0,1,val\n1,1,test\n0,0,test\n"
    (failure,) = failures(tmp_path, table, "accuracy>=0.9")
    assert failure == "p (val): accuracy is 0.500000, and >= 0.9 is required."


SITES = "y_true,y_score,split,site\n" + "".join(
    f"1,0.9,{split},{site}\n0,0.1,{split},{site}\n"
    for split, sites in (("train", "ABC"), ("val", "BC"), ("test", "CD"))
    for site in sites
)


@pytest.mark.parametrize(
    ("options", "holds"),
    [
        ({"where": "site = A"}, False),
        ({"where": "site = B"}, True),
        ({"where": "site = B", "choose": "f1"}, False),
        ({"where": "site = C", "choose": "f1"}, True),
        ({"where": "site = D", "choose": "f1"}, True),
    ],
)
def test_it_fails_if_the_filter_leaves_no_held_out_rows(tmp_path, options, holds):
    found = Requirement.parse("f1>=0.9").failures(study_of(tmp_path, SITES, **options))
    assert ["no held-out rows" in each for each in found] == ([] if holds else [True])


def test_it_fails_on_training_data_alone(tmp_path):
    study = open_study([], splits=(("train", write(tmp_path, "p.csv", SCORED)),))
    (failure,) = Requirement.parse("f1>=0").failures(study)
    assert "only a training split" in failure


@pytest.mark.parametrize("text", ["f1", "f1=>0.9", "f1>=high", "f1>=nan", "tp>=1,000", "auc>=0.9"])
def test_a_wrong_requirement_is_refused(text, tmp_path):
    with pytest.raises(InputError, match="--require"):
        failures(tmp_path, SCORED, text)


GAPS = "y_true,y_score,site 1,.9,a 0,.1,a 1,.8,a 0,.2,a 1,,b"
SUBSET = {"p.csv": "id,y_pred,site 1,a,x 2,b,x", "truth.csv": "id,y_true,site 1,a,x 2,b,x 3,a,y 4,b,y 5,a,y"}
FORECASTS = "unique_id,ds,y_true,y_pred s,1,1.5,1.5 s,2,2.5,2.5 t,1,3.5,3.5"


@pytest.mark.parametrize(
    ("files", "requirement", "where", "fails_unasked"),
    [
        ({"p.csv": GAPS}, "accuracy>=0.8", "", False),
        ({"p.csv": GAPS}, "roc_auc>=0.9", "", True),
        ({"p.csv": GAPS}, "roc_auc>=0.9", "site = a", False),
        (SUBSET, "accuracy>=0.9", "", True),
        (SUBSET, "accuracy>=0.9", "site = x", False),
        ({"p.csv": "y_true,y_pred 1.5,1.5 2.5,2.5 3.5,"}, "mae<=1", "", True),
        ({"a.csv": f"{FORECASTS} t,2,4.5,4.5", "b.csv": FORECASTS}, "change(mae)<=0", "", True),
        ({"p.csv": "split,y_true,y_pred val,a,a val,b,b test,a, test,b,"}, "accuracy>=0.9", "", True),
        ({"p.csv": "split,y_true,y_pred test,a,a test,b,b train,a, train,b,"}, "accuracy>=0.9", "", False),
    ],
)
def test_it_fails_while_an_item_is_left_out_unless_that_is_stated(files, requirement, where, fails_unasked, tmp_path):
    for missing, fails in ((None, fails_unasked), (Missing.SKIP, False)):
        study = opened(tmp_path, files, where=where, missing=missing)
        assert bool(Requirement.parse(requirement).failures(study, missing)) == fails


@pytest.mark.parametrize(
    ("splits", "requirement", "fails"),
    [
        ([""], "recall>=1", True),
        (["validation"], "recall>=1", True),
        (["train", "validation"], "recall>=1", True),
        (["test"], "recall>=1", True),
        (["validation", "test"], "recall>=1", False),
        (["validation"], "roc_auc>=1", False),
    ],
)
def test_it_fails_on_the_rows_that_chose_the_threshold(splits, requirement, fails, tmp_path):
    rows = " ".join(f"{split},1,.9 {split},1,.35 {split},0,.3" for split in splits)
    study = opened(tmp_path, {"p.csv": f"split,y_true,y_score {rows}"}, choose="recall>=1")
    assert bool(Requirement.parse(requirement).failures(study)) == fails


def test_it_fails_on_a_split_that_only_the_other_model_was_run_on(tmp_path):
    validation = "split,y_true,y_pred val,a,a val,b,b"
    study = opened(tmp_path, {"a.csv": f"{validation} test,a,a test,b,a", "b.csv": validation})
    (failure,) = Requirement.parse("change(accuracy)>=0").failures(study)
    assert 'no prediction on the split "test"' in failure
    assert not Requirement.parse("change(accuracy)>=0").failures(study, Missing.SKIP)


@pytest.mark.parametrize(
    ("requirement", "threshold", "fails"), [("f1>0", None, True), ("f1>0", 0.5, False), ("ap[cat]>0", None, False)]
)
def test_it_fails_at_a_confidence_that_started_at_the_best_f1(requirement, threshold, fails, tmp_path):
    study = open_study(write_pets(tmp_path), threshold=threshold)
    assert bool(Requirement.parse(requirement).failures(study)) == fails
