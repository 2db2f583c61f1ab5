"""Predicted labels that are written otherwise than the true ones."""

import json

import pytest

from tests.files import note_codes, write
from tests.readers.tables.tables import offered, opened
from workbench.core.errors import InputError
from workbench.readers.tables.propose.label_maps import proposed_map

ANSWERS = 'gold,prediction\nrefund,Refund.\nrefund,"""refund"""\nlate order,late  order\nlate order,refund\n'
LOOSE = "gold,prediction\n" + "refund,refund request\nlate,late\nlate,no idea\nother,other\n" * 3


def test_case_punctuation_quotes_and_spacing_are_matched_unasked(tmp_path):
    assert opened(tmp_path, {"p.csv": ANSWERS}).result.metrics["accuracy"] == 3 / 4


def test_exact_labels_match_nothing(tmp_path):
    assert opened(tmp_path, {"p.csv": ANSWERS}, exact_labels=True).result.metrics["accuracy"] == 0


def test_a_label_that_may_be_either_of_two_is_matched_to_neither(tmp_path):
    study = opened(tmp_path, {"p.csv": "gold,prediction a.b,a.b a-b,a-b a.b,a_b c,c"})
    assert study.result.metrics["accuracy"] == 3 / 4


def test_signs_are_no_punctuation(tmp_path):
    study = opened(tmp_path, {"p.csv": "gold,prediction A,A A,A+ B,B B,B 1,-1 1,1 A,A B,B A,A B,B A,A"})
    assert study.result.metrics["accuracy"] == 9 / 11


def test_a_looser_match_is_proposed_and_not_made(tmp_path):
    assert offered(tmp_path, {"p.csv": LOOSE})[0].endswith("refund request=refund")


def test_a_negated_label_is_not_proposed(tmp_path):
    study = opened(tmp_path, {"p.csv": LOOSE.replace("refund request", "not a refund")})
    assert (study.result.metrics["accuracy"], "labels-unmatched" in note_codes(study.result)) == (1 / 2, True)


@pytest.mark.parametrize(("stray", "true"), [("B-", "B+"), ("C#", "C"), ("1.5", "5"), ("It isn't spam", "spam")])
def test_another_meaning_is_not_proposed(stray, true):
    assert proposed_map([stray, f"It is {true}."], [true, "other"]) == ((f"It is {true}.", true),)


def test_a_map_to_a_misspelt_label_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"refnud.*refund"):
        opened(tmp_path, {"p.csv": LOOSE}, label_map=(("refund request", "refnud"),))


def test_what_a_map_leaves_is_still_noted(tmp_path):
    study = opened(tmp_path, {"p.csv": LOOSE}, label_map=(("no idea", ""),))
    assert "labels-unmatched" in note_codes(study.result)


def test_what_is_mapped_to_nothing_is_unanswered_and_still_counts(workbench, tmp_path):
    maps = ["--map", "refund request=refund", "--map", "no idea="]
    (run,) = json.loads(workbench("evaluate", write(tmp_path, "p.csv", LOOSE), "--json", *maps)[1])["runs"]
    assert (run["metrics"]["accuracy"], run["unanswered"]) == (3 / 4, 3)


def test_two_codes_against_two_words_are_asked_about_both_ways(tmp_path):
    first, second = offered(tmp_path, {"p.csv": "y_true,y_pred ham,0 spam,1 ham,0 spam,0"})
    assert first.endswith("0=ham 1=spam")
    assert second.endswith("0=spam 1=ham")


@pytest.mark.parametrize(("meaning", "accuracy"), [("NA", 2 / 3), ("", 1)])
def test_na_among_other_codes_is_asked_about(tmp_path, meaning, accuracy):
    files = {"p.csv": "y_true,y_pred EU,EU AS,AS NA,EU"}
    assert any(options.endswith(f"NA={meaning}") for options in offered(tmp_path, files))
    assert opened(tmp_path, files, label_map=(("NA", meaning),)).result.metrics["accuracy"] == accuracy
