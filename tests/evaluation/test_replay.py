"""Corrections on other models, on other splits, and on a truth that has changed."""

import json

import pytest

from tests.evaluation.reviews import corrections_file, evaluated, with_corrections, with_verdict
from tests.files import PETS, open_study, study_of, write, write_pets
from workbench.core.corrections import FORMAT, Action, Correction, read_corrections
from workbench.core.errors import InputError
from workbench.core.options import Missing
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.study_notes import study_notes

OLD = "id,y_true,y_score\na,1,.9\nb,0,.8\nc,0,.2\nd,1,.1\ne,0,.3\n"
NEW = "id,y_true,y_score\ne,0,.1\nd,1,.7\nb,0,.6\na,1,.5\nc,0,.4\n"


def truths(study):
    return [each.run.dataset.truth.tolist() for each in study.unfiltered]


def reviewed(study):
    return with_verdict(with_verdict(study, 1, Verdict.PREDICTED_LABEL), 3, Verdict.EXCLUDE)


def codes(study):
    return {note.code for note in study_notes(study)}


def test_another_model_with_shuffled_rows_follows_now_and_next_week(tmp_path):
    old, new = write(tmp_path, "old.csv", OLD), write(tmp_path, "new.csv", NEW)
    study = reviewed(open_study([old, new]))
    assert truths(study) == [[1, 1, 0, 0], [0, 1, 1, 0]]
    assert truths(open_study([new], corrections=study.settings.corrections)) == [[0, 1, 1, 0]]


def test_rows_without_ids_go_by_their_number_which_counts_skipped_rows(tmp_path):
    text = "y_true,y_score\n1,\n1,.9\n0,.8\n0,.2\n1,.1\n"
    study = reviewed(study_of(tmp_path, text, missing=Missing.SKIP))
    corrections = study.runs.identified(study.settings.corrections)
    assert [each.row for each in corrections] == [3, 5]
    later = open_study([write(tmp_path, "later.csv", text.replace("1,\n", "1,.6\n"))], corrections=corrections)
    assert (truths(later), "corrections-by-position" in codes(later)) == ([[1, 1, 1, 0]], True)


def test_a_verdict_stays_on_its_split_where_ids_repeat(tmp_path):
    splits = tuple((name, write(tmp_path, f"{name}.csv", OLD)) for name in ("train", "test"))
    study = reviewed(open_study([], splits=splits))
    assert truths(study) == [[1, 0, 0, 1, 0], [1, 1, 0, 0]]
    later = tuple((name, write(tmp_path, f"next_{name}.csv", NEW)) for name in ("train", "test"))
    assert truths(open_study([], splits=later, corrections=study.settings.corrections)) == [
        [0, 1, 0, 1, 0],
        [0, 1, 1, 0],
    ]


def test_verdicts_apply_to_a_run_that_is_marked_as_another_split(tmp_path):
    paths = [write(tmp_path, f"{name}.csv", OLD) for name in ("a", "b")]
    study = open_study([], splits=(("train", paths[0]), ("validation", paths[1])))
    name = study.result.run.name
    study = reviewed(
        open_study([], splits=(("train", paths[0]), ("validation", paths[1])), marks=((name, "model:test"),))
    )
    assert (study.corrected_runs.unfit, truths(study)) == ({}, [[1, 0, 0, 1, 0], [1, 1, 0, 0]])


def test_on_changed_rows_the_unfit_are_listed_and_kept(tmp_path):
    corrections = tuple(
        Correction(Action.RELABEL, id=key, was="cat", label=label)
        for key, label in (("a", "dog"), ("b", "dog"), ("c", "dog"), ("gone", "dog"), ("a", "yak"))
    )
    study = study_of(tmp_path, "id,y_true,y_pred\na,cat,cat\nb,eel,dog\nc,dog,eel\n", corrections=corrections)
    assert study.corrected_runs.unfit == {
        1: 'its label is now "eel", not "cat"',
        3: "no row has that id",
        4: 'there is no class "yak"',
    }
    assert (truths(study), study.settings.corrections, "corrections-unfit" in codes(study)) == (
        [[1, 2, 1]],
        corrections,
        True,
    )


def test_on_changed_boxes_the_unfit_are_named_and_the_rest_apply(workbench, tmp_path):
    file = corrections_file(
        tmp_path,
        {"action": "remove", "image": "2.png", "box": [60.3, 50, 20, 20]},
        {"action": "remove", "image": "1.png", "box": [1, 1, 5, 5]},
        {"action": "add", "image": "1.png", "box": [10, 10, 40, 40], "label": "cat"},
        {"action": "exclude", "image": "9.png"},
    )
    document = evaluated(workbench, *write_pets(tmp_path, truths=PETS[::-1]), "--corrections", file)
    (run,), notes = document["runs"], {note["code"]: note["message"] for note in document["notes"]}
    assert run["metrics"]["fn"] == run["original_metrics"]["fn"] - 1
    assert notes["corrections-unfit"].count("(") == 3


def test_an_object_that_is_added_in_place_of_a_removed_one_takes_verdicts(tmp_path):
    names = {"image": "1.png", "box": (10, 10, 40, 40)}
    corrections = Correction(Action.REMOVE, **names), Correction(Action.ADD, **names, label="CAT")
    study = with_corrections(open_study(write_pets(tmp_path)), corrections)
    study = with_verdict(study, int(study.result.items.ids.argmin()), Verdict.RELABEL, "dog")
    assert (study.corrected_runs.unfit, study.result.run.dataset.truths.label[-1]) == ({}, 1)


def wrapped(*entries):
    return json.dumps({"format": FORMAT, "version": 1, "corrections": entries})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "damaged"),
        (b"\xff\xfe\x00", "damaged"),
        (wrapped({"action": "exclude", "id": "a"})[:-9], "damaged"),
        ("[" * 100_000, "damaged"),
        ("[]", "no corrections file"),
        (wrapped().replace("1", "2"), "has version"),
        (wrapped().replace("[]", "{}"), "no list"),
        (wrapped({"action": "exclude", "id": "a"}, 7), "correction 2"),
        (wrapped({"action": "paint", "id": "a"}), "paint"),
        (wrapped({"action": "exclude", "id": "a", "lable": "x"}), "lable"),
        (wrapped({"action": "relabel", "id": "a"}), 'needs "label"'),
        (wrapped({"action": "exclude"}), "exactly one of"),
        (wrapped({"action": "remove", "image": "a", "box": [1, 2, 3]}), "length 4"),
        (wrapped({"action": "add", "image": "a", "box": [1, 2, 0, 4], "label": "x"}), "positive width"),
        (wrapped({"action": "add", "image": "a", "box": [1, 2, 3, 4], "label": " "}), "blank"),
        (wrapped({"action": "relabel", "id": "a", "value": float("nan")}), "not finite"),
        (wrapped({"action": "exclude", "id": "a", "comment": "\ud800"}), "correction 1"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_damaged_file_says_what_is_wrong(tmp_path, text, words):
    with pytest.raises(InputError, match=f"c.json.*{words}"):
        read_corrections(write(tmp_path, "c.json", text))


@pytest.mark.parametrize(("label", "written"), [("True", "1"), ("1", "true"), ("1", "1.0")])
def test_a_label_is_found_under_the_spellings_that_tables_allow(tmp_path, label, written):
    other = "False" if label == "True" else "0"
    text = f"id,y_true,y_score\na,{label},.9\nb,{other},.8\nc,{other},.1\n"
    study = study_of(tmp_path, text, corrections=(Correction(Action.RELABEL, id="b", label=written),))
    assert truths(study) == [[1, 1, 0]]
