import pytest

from tests.evaluation.reviews import corrections_file, evaluated
from tests.files import PET_DETECTIONS, QUANTITIES, SCORED, write, write_pets
from tests.workspace.test_workspace_files import save

PETS = "id,age,y_true,p_cat,p_dog,p_eel\na,1,cat,.3,.3,.4\nb,2,dog,.7,.2,.1\nc,3,eel,.1,.1,.8\nd,4,eel,.3,.3,.4\n"
JOINED = "id,age,y_true,p_pet,p_eel\na,1,pet,.6,.4\nb,2,pet,.9,.1\nc,3,eel,.2,.8\nd,4,eel,.6,.4\n"
MERGE = ("--merge", "pet=cat,dog")


def metrics(document):
    return document["runs"][0]["metrics"]


@pytest.mark.parametrize("options", [(), ("--positive", "pet"), ("--where", "age > 1")])
def test_probabilities_add_up_before_the_top_class_is_taken(workbench, tmp_path, options):
    merged = evaluated(workbench, write(tmp_path, "p.csv", PETS), *MERGE, *options)
    expected = evaluated(workbench, write(tmp_path, "j.csv", JOINED), "--task", "multiclass", *options)
    assert metrics(merged) == pytest.approx(metrics(expected))


def test_a_filter_names_the_corrected_classes_as_they_are_before_the_merge(workbench, tmp_path):
    file = corrections_file(tmp_path, {"action": "relabel", "id": "d", "label": "dog"})
    options = (*MERGE, "--corrections", file, "--where", "y_true == dog")
    assert evaluated(workbench, write(tmp_path, "p.csv", PETS), *options)["runs"][0]["rows"] == 2


def test_a_positive_member_stands_for_its_merged_class(workbench, tmp_path):
    arguments = (write(tmp_path, "p.csv", PETS), *MERGE, "--threshold", 0.7, "--positive")
    assert evaluated(workbench, *arguments, "cat")["runs"] == evaluated(workbench, *arguments, "pet")["runs"]


def test_predicted_labels_are_mapped(workbench, tmp_path):
    table = write(tmp_path, "p.csv", "y_true,y_pred\ncat,dog\ndog,dog\neel,cat\neel,eel\n")
    assert metrics(evaluated(workbench, table, *MERGE))["accuracy"] == 0.75


def test_a_row_has_a_merged_label_if_it_has_any_member(workbench, tmp_path):
    merged = write(tmp_path, "p.csv", "y_true,y_pred\ncat|eel,dog\ncat|dog,eel\neel,eel|cat\ndog,dog\n")
    joined = write(tmp_path, "j.csv", "y_true,y_pred\npet|eel,pet\npet,eel\neel,eel|pet\npet,pet\n")
    assert metrics(evaluated(workbench, merged, *MERGE)) == metrics(evaluated(workbench, joined))


def test_boxes_are_mapped_and_the_duplicates_are_counted(workbench, tmp_path):
    paths = write_pets(tmp_path, detections=[*PET_DETECTIONS, (1, 2, [10, 10, 40, 40], 0.85)])
    document = evaluated(workbench, *paths, *MERGE, "--threshold", 0.5, "--positive", "pet")
    assert [metrics(document)[key] for key in ("tp", "fp", "fn")] == [3, 1, 1]
    assert "Merging makes 1 duplicate" in str(document)


def test_corrections_come_first_and_both_are_kept_in_a_workspace(workbench, tmp_path):
    table = write(tmp_path, "p.csv", PETS)
    _, workspace = save(tmp_path, [table], merges=(("pet", ("cat", "dog")),), positive="pet")
    file = corrections_file(tmp_path, {"action": "relabel", "id": "d", "label": "dog"})
    (run,) = evaluated(workbench, workspace, "--corrections", file)["runs"]
    assert (run["metrics"]["accuracy"], run["original_metrics"]["accuracy"]) == (1, 0.75)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (PETS, ["--merge", "pet=cat,yak"], 'no class "yak"'),
        (PETS, ["--merge", "all=cat,dog,eel"], "only one class"),
        (SCORED, ["--merge", "all=0,1"], "two classes"),
        (QUANTITIES, MERGE, "no classes"),
    ],
    ids=["unknown", "all", "binary", "regression"],
)
def test_a_merge_that_cannot_be_made_says_why(workbench, tmp_path, text, options, words):
    code, _, error = workbench("evaluate", write(tmp_path, "p.csv", text), *options)
    assert (code, words in error) == (2, True), error


def test_the_note_names_a_class_that_a_merge_takes_in_by_its_name(workbench, tmp_path):
    document = evaluated(workbench, write(tmp_path, "p.csv", PETS), "--merge", "cat=dog")
    assert '"cat", "dog" are scored as one class, "cat".' in str(document)
