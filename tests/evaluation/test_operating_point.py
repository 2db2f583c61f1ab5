import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import open_boxes, open_frames, open_splits
from tests.files import QUANTITIES, SCORED, THREE_CLASSES, note_codes, study_of
from tests.strategies import calibrated_table, multilabel_table, street
from workbench.core.errors import InputError
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.settings import Settings
from workbench.evaluation.study_notes import study_notes


def best_f1(truth, score):
    return max(np.unique(score)[::-1], key=lambda cut: truth[score >= cut].sum() / (truth.sum() + (score >= cut).sum()))


@pytest.mark.parametrize(("names", "source"), [(("test", "train", "val"), "val"), (("test", "train"), "train")])
def test_it_is_chosen_away_from_the_test_split_and_reported_there(names, source, tmp_path):
    rng = np.random.default_rng(0)
    splits = {name: calibrated_table(rng, 60) for name in names}
    study, test = open_splits(tmp_path, splits, choose="f1"), splits["test"]
    cut = best_f1(splits[source].y_true, splits[source].y_score)
    assert [each.metrics["threshold"] for each in study.results] == [cut] * len(names)
    assert (study.result.run.split, study.result.metrics["tp"]) == ("test", test.y_true[test.y_score >= cut].sum())
    assert f"on {source}, and applied" in study_notes(study)[0].message


def test_each_model_has_its_own_and_a_filter_comes_first(tmp_path):
    first = calibrated_table(np.random.default_rng(0), 60)
    frames = first, first.assign(y_score=first.y_score**3)
    study = open_frames(tmp_path, *frames, choose="f1", where="signal > 0.5")
    kept = (frame[frame.signal > 0.5] for frame in frames)
    assert [each.thresholding.threshold for each in study.results] == [
        best_f1(frame.y_true, frame.y_score) for frame in kept
    ]


def test_each_label_has_its_own_from_validation(tmp_path):
    rng = np.random.default_rng(0)
    validation, test = multilabel_table(rng), multilabel_table(rng)
    table = open_splits(tmp_path, {"val": validation, "test": test}, choose="f1", per_class=True).result.classes.table
    for index, name in enumerate(table.names):
        cut = best_f1(validation[f"true_{name}"], validation[f"prob_{name}"])
        found = test[f"true_{name}"][test[f"prob_{name}"] >= cut].sum()
        assert (table.value(index, "threshold"), table.value(index, "tp")) == (cut, found)


def test_a_label_without_positives_borrows_the_overall_one_but_keeps_to_a_budget(tmp_path):
    frame = multilabel_table(np.random.default_rng(0)).assign(true_k3=0, prob_k3=np.linspace(0, 1, 40))
    study = open_frames(tmp_path, frame, choose="f1", per_class=True)
    assert (
        study.result.thresholding.class_thresholds[3]
        == open_frames(tmp_path, frame, choose="f1").result.thresholding.threshold
    )
    assert "threshold-borrowed" in note_codes(study)
    assert open_frames(tmp_path, frame, choose="top:9", per_class=True).result.classes.counts.predicted[3] == 9


def test_a_detector_s_classes_each_reach_their_best_f1(tmp_path):
    truths, found = street(np.random.default_rng(0), 6)
    result = open_boxes(tmp_path, truths, found, images=6, choose="f1", per_class=True).result
    tried = [result.at(Settings(threshold=cut)).classes.table.columns["f1"] for cut in found.score]
    assert result.classes.table.columns["f1"] == pytest.approx(np.max(tried, axis=0))


def test_an_unmet_floor_is_a_finding(tmp_path):
    frame = pd.DataFrame({"y_true": [0, 1, 1, 0], "y_score": [0.9, 0.8, 0.7, 0.1]})
    study = open_frames(tmp_path, frame, choose="precision>=0.9")
    assert (
        study.result.thresholding.threshold,
        [note.code for note in study_notes(study) if isinstance(note, Finding)],
    ) == (
        0.7,
        ["rule-unmet"],
    )
    assert "rule-unmet" not in note_codes(open_frames(tmp_path, frame, choose="precision>=0.6"))


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        (QUANTITIES, {}, "needs scores"),
        (THREE_CLASSES, {}, "--positive"),
        (SCORED, {"per_class": True}, "multilabel and detection"),
    ],
)
def test_where_there_is_nothing_to_choose(text, options, said, tmp_path):
    with pytest.raises(InputError, match=said):
        study_of(tmp_path, text, choose="f1", **options)
