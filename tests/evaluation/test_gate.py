import pytest

from tests.files import SCORED, study_of, write
from workbench.core.errors import InputError
from workbench.evaluation.gate import Requirement
from workbench.workspace.opening import open_study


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
