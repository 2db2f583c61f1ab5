"""Whole words in filters, and the search for words that mark errors."""

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import open_frames
from workbench.core.errors import InputError
from workbench.evaluation.slicing.slice_words import slice_evidence
from workbench.evaluation.slicing.weak_slices import weak_slices, worse_slices
from workbench.utils.progress import no_progress
from workbench.utils.words import have_phrase, words_and_pairs

VOCABULARY = np.array([f"word{number}" for number in range(400)])
FREQUENCIES = 1 / np.arange(3, 403) / (1 / np.arange(3, 403)).sum()


def texts_frame(seed, planted="", *, in_class=None, classes=3, rows=2000, is_confounded=False):
    """With `is_confounded`, long texts and one class are hard, and that class has a word of its own."""
    random = np.random.default_rng(seed)
    truth, lengths = random.integers(classes, size=rows), random.integers(4, 40, rows)
    texts = [
        " ".join(own)
        for own in np.split(random.choice(VOCABULARY, lengths.sum(), p=FREQUENCIES), np.cumsum(lengths)[:-1])
    ]
    has_it = (random.random(rows) < 0.08) & bool(planted)
    texts = [f"{text}, {planted}!" if is_planted else text for text, is_planted in zip(texts, has_it, strict=True)]
    chance = np.where(has_it & ((truth == in_class) | (in_class is None)), 0.9, 0.15)
    if is_confounded:
        chance = lengths / 100 + 0.3 * (truth == 0)
        texts = [
            f"{text} topic" if label == 0 and random.random() < 0.4 else text
            for text, label in zip(texts, truth, strict=True)
        ]
    predicted = np.where(random.random(rows) < chance, (truth + 1) % classes, truth)
    return pd.DataFrame({"id": range(rows), "text": texts, "y_true": truth, "y_pred": predicted})


def word_slices(folder, frame):
    return [weak for weak in weak_slices(open_frames(folder, frame).result, no_progress) if " has " in weak.filter]


@pytest.mark.parametrize(
    ("text", "phrase", "has_it"),
    [
        ("A REFUND, please", "refund", True),
        ("refunded", "refund", False),
        ("no\n refund", "no refund", True),
        ("no, refund", "no refund", False),
        ("so good #not", "#not", True),
        ("so not good #nothing", "#not", False),
        ("I don’t", "don't", True),
        ("cafe\u0301 noir", "café", True),
        ("c++ and a.b", "c++", True),
        ("我要退款了", "退款", True),
        ("किताब", "क", False),
        ("anything", " ", False),
    ],
)
def test_has_finds_whole_words(text, phrase, has_it):
    assert have_phrase([text], phrase) == [has_it]


@pytest.mark.parametrize("text", ["So #Good, isn't it: late  parcel @Bob", "我要退款 ok", "यह किताब है"])
def test_a_filter_finds_every_phrase_that_the_search_tries(text):
    phrases = words_and_pairs(text, {"so", "it"})
    assert len(phrases) > 3
    assert [phrase for phrase in phrases if have_phrase([text], phrase) != [True]] == []


def test_a_bare_word_searches_the_text_unless_it_names_a_column(tmp_path):
    frame = texts_frame(0, "Refund", rows=200)
    assert open_frames(tmp_path, frame, where="refund").result.units == frame.text.str.contains("Refund").sum()
    with pytest.raises(InputError, match="is a column"):
        open_frames(tmp_path, frame, where="y_true")
    with pytest.raises(InputError, match="could mean two things"):
        open_frames(tmp_path, frame, where="not happy")
    with pytest.raises(InputError, match="no free text"):
        open_frames(tmp_path, frame.drop(columns="text"), where="refund")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("options", "found"),
    [
        ({"planted": "#Irony"}, {'text has "#irony"'}),
        ({"planted": "sure", "in_class": 1}, {"text has sure and y_true = 1"}),
        ({"planted": "word0 word1"}, {'text has "word0 word1"'}),
        ({"planted": "sure", "classes": 2}, {"text has sure"}),
        ({"planted": "because"}, set()),
    ],
)
def test_a_planted_word_is_recovered_and_nothing_else(options, found, seed, tmp_path):
    assert {weak.filter for weak in word_slices(tmp_path, texts_frame(seed, **options))} == found


def test_a_word_within_a_class_is_held_against_that_class(tmp_path):
    frame = texts_frame(0, "sure", in_class=1)
    [weak] = word_slices(tmp_path, frame)
    rest = frame[(frame.y_true == 1) & ~frame.text.str.contains("sure")]
    assert weak.rest == pytest.approx((rest.y_true == rest.y_pred).mean())
    assert slice_evidence(open_frames(tmp_path, frame).result, weak).endswith("in the rest of that class.")


def test_a_word_on_which_the_new_model_loses_is_found(tmp_path):
    new = texts_frame(0, "sure")
    old = new.assign(y_pred=np.where(new.text.str.contains("sure"), new.y_true, new.y_pred))
    study = open_frames(tmp_path, old, new)
    assert [weak.filter for weak in worse_slices(study.compared, no_progress)] == ["text has sure"]


def test_copies_of_one_text_are_no_evidence(tmp_path):
    copies = pd.DataFrame({"id": range(5000, 5060), "text": "retweet this giveaway", "y_true": 0, "y_pred": 1})
    assert word_slices(tmp_path, pd.concat([texts_frame(0), copies])) == []


@pytest.mark.parametrize("is_confounded", [False, True])
def test_no_word_is_invented(is_confounded, tmp_path):
    frames = (texts_frame(seed, classes=2 + seed % 2, is_confounded=is_confounded) for seed in range(8))
    assert [weak.filter for frame in frames for weak in word_slices(tmp_path, frame)] == []


@pytest.mark.slow
def test_false_discoveries_stay_under_one_in_twenty(tmp_path):
    frames = (texts_frame(seed, classes=2 + seed % 2, is_confounded=seed % 4 > 1) for seed in range(100, 300))
    assert sum(bool(word_slices(tmp_path, frame)) for frame in frames) <= 10
