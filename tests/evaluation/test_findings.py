import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import ks_2samp

from tests.evaluation.studies import open_boxes, open_frames, open_splits
from tests.files import study_of
from tests.strategies import calibrated_table, multilabel_table, regression_table, street
from workbench.core.detection import Detections
from workbench.export.json_output import study_json
from workbench.tasks.findings import checked
from workbench.utils.progress import no_progress


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def said(study):
    return {note.code: note.worded() for note in checked(study, no_progress)}


def four_classes(rng, change=lambda chances: chances, rows=400):
    chances = softmax(rng.normal(0, 3, (rows, 4)), axis=1)
    truth = (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    frame = pd.DataFrame(change(chances), columns=[f"prob_{name}" for name in "abcd"])
    return frame.assign(y_true=np.array(list("abcd"))[truth])


def three_labels(rng):
    labels = [calibrated_table(rng) for _ in range(3)]
    roles = {"true": "y_true", "prob": "y_score"}
    return pd.DataFrame({f"{role}_k{c}": each[name] for role, name in roles.items() for c, each in enumerate(labels)})


def rescored(change, **shape):
    return lambda rng: calibrated_table(rng, **shape).assign(y_score=lambda frame: change(frame.y_score))


def repredicted(change):
    return lambda rng: regression_table(rng, 200).assign(y_pred=change)


def unevenly_weighted(rng):
    return calibrated_table(rng).assign(sample_weight=rng.lognormal(0, 1.5, 400))


@pytest.mark.parametrize(
    "make",
    [
        calibrated_table,
        lambda rng: calibrated_table(rng, 60),
        lambda rng: calibrated_table(rng, 3000, strength=0.28),
        unevenly_weighted,
        four_classes,
        three_labels,
        lambda rng: regression_table(rng, 200),
    ],
    ids=["binary", "few rows", "modest", "weighted", "multiclass", "multilabel", "regression"],
)
def test_a_healthy_model_gets_none(make, rng, tmp_path):
    assert [said(open_frames(tmp_path, make(rng))) for _ in range(8)] == [{}] * 8


@pytest.mark.parametrize(
    ("make", "codes"),
    [
        (lambda rng: calibrated_table(rng, 3000, strength=4, offset=-8.5), ["rare-positives"]),
        (rescored(lambda p: 1 - p), ["worse-than-chance", "accuracy-trap", "badly-calibrated"]),
        (rescored(lambda p: p**3), ["badly-calibrated"]),
        (rescored(lambda p: 1 / (1 + np.exp(1 - 2 * p))), ["softmax-twice"]),
        (lambda rng: four_classes(rng, lambda p: softmax(p, axis=1)), ["softmax-twice"]),
        (lambda rng: pd.DataFrame({"y_true": list("abc" * 9), "y_pred": list("abb" * 9)}), ["never-predicted"]),
        (lambda rng: three_labels(rng).assign(prob_k2=0.49), ["never-predicted"]),
        (repredicted(lambda frame: frame.y_pred + 20), ["worse-than-mean", "biased"]),
        (repredicted(lambda frame: frame.y_pred + 80 * (frame.index == 7)), ["outliers"]),
        (lambda rng: regression_table(rng, 200) - 50, ["mape-unsafe"]),
    ],
)
def test_each_fault_gets_its_findings_the_gravest_first(make, codes, rng, tmp_path):
    assert list(said(open_frames(tmp_path, make(rng)))) == codes


def test_the_accuracy_trap_gives_its_numbers(tmp_path):
    frame = pd.DataFrame({"y_true": [1] * 10 + [0] * 990, "y_pred": 0})
    trap = said(open_frames(tmp_path, frame))["accuracy-trap"]
    assert trap == (
        "It misses 100% of the positives. It finds 0 of 10. "
        'It gets 99.0% of the rows right, and always answering "0" would get 99.0%.'
    )


@pytest.mark.parametrize("options", [{"choose": "recall>=0.99"}, {"choose": "cost:fp=1,fn=99"}, {"threshold": 0.005}])
def test_a_threshold_set_for_recall_is_no_accuracy_trap(options, rng, tmp_path):
    study = open_frames(tmp_path, calibrated_table(rng, 1000, offset=-4), **options)
    assert study.result.metrics["accuracy"] < study.result.metrics["baseline_accuracy"]
    assert "accuracy-trap" not in said(study)


def test_a_threshold_set_too_high_is_still_a_trap(rng, tmp_path):
    assert "accuracy-trap" in said(open_frames(tmp_path, calibrated_table(rng, 1000, offset=-4), threshold=0.9999))


def test_an_auc_that_rounds_to_a_half_is_not_called_under_it(tmp_path):
    frame = pd.DataFrame({"y_true": [1] * 2000 + [0] * 2000, "y_score": [0.2] + [0.4] * 3999})
    assert said(open_frames(tmp_path, frame))["worse-than-chance"].startswith(
        "It is no better than guessing. ROC AUC is 0.500"
    )


@pytest.mark.parametrize(
    ("rule", "scores", "words"),
    [
        ("recall>=1", [0.9, 0.8, 0.3, 0.2, 0.1], "on test. Recall is 0.666, under the 1 that"),
        ("precision>=0.9", [0.9, 0.8, 0.7, 0.75, 0.1], "on test. Precision is 0.750, under the 0.9 that"),
        ("top:3", [0.9, 0.8, 0.7, 0.75, 0.1], "on test. There are 4 alerts, over the budget of 3."),
    ],
)
def test_a_test_split_that_misses_the_target_is_named(rule, scores, words, tmp_path):
    validation = pd.DataFrame({"y_true": [1, 1, 1, 0, 0], "y_score": [0.9, 0.8, 0.7, 0.2, 0.1]})
    splits = {"val": validation, "test": validation.assign(y_score=scores)}
    assert words in said(open_splits(tmp_path, splits, choose=rule))["target-missed"]
    assert "target-missed" not in said(open_splits(tmp_path, splits | {"test": validation}, choose=rule))


def test_each_label_is_held_to_the_target(rng, tmp_path):
    validation = multilabel_table(rng)
    splits = {"val": validation, "test": validation.assign(prob_k2=validation.prob_k2 / 2)}
    found = said(open_splits(tmp_path, splits, choose="recall>=0.9", per_class=True))
    assert 'on test. For "k2", recall is' in found["target-missed"]
    assert "also" not in found["target-missed"]


def test_a_rule_that_cannot_be_met_is_said_once(tmp_path):
    frame = pd.DataFrame({"y_true": [0, 1, 1, 0], "y_score": [0.9, 0.8, 0.7, 0.1]})
    assert said(open_frames(tmp_path, frame, choose="precision>=0.9")).keys() & {"rule-unmet", "target-missed"} == {
        "rule-unmet"
    }


def test_rows_of_no_weight_raise_no_finding(rng, tmp_path):
    frame = regression_table(rng, 200).assign(sample_weight=1.0)
    frame.loc[:1] = [[0, 900, 0], [1e-3, 900, 0]]
    assert said(open_frames(tmp_path, frame)) == {}


def test_a_detector_s_findings(rng, tmp_path):
    truths, tight, loose = street(rng, 30, (1, 9))

    def of(found):
        return said(open_boxes(tmp_path, truths, found, images=30))

    perfect = Detections(truths.image, truths.label, truths.geometry, rng.random(len(truths)))
    assert of(perfect) == {}
    assert "Boxes are placed loosely" in of(loose)["costliest-error"]
    assert "already-cut" not in of(tight)
    assert "already-cut" in of(tight.take(np.flatnonzero(tight.score > 0.5)))


def memorised(frame):
    return frame.assign(y_score=0.01 + 0.98 * frame.y_true)


def moved(frame):
    return frame.assign(signal=frame.signal + 1)


def on_splits(folder, train, test):
    found = said(open_splits(folder, {"train": train, "test": test}))
    return {code: found[code] for code in found.keys() & {"overfitting", "underfitting", "distribution-shift"}}


@pytest.mark.parametrize(
    ("train", "test", "codes"),
    [
        (calibrated_table, calibrated_table, set()),
        (lambda rng: memorised(calibrated_table(rng)), calibrated_table, {"overfitting"}),
        (lambda rng: calibrated_table(rng, 2000, 0.02), lambda rng: calibrated_table(rng, 400, 0.02), {"underfitting"}),
        (calibrated_table, lambda rng: moved(calibrated_table(rng, strength=0.8)), {"distribution-shift"}),
        (calibrated_table, lambda rng: calibrated_table(rng, offset=-2), {"distribution-shift"}),
        (repredicted(lambda frame: frame.y_true + 0.1), lambda rng: regression_table(rng, 400), {"overfitting"}),
        (
            repredicted(lambda frame: 57 + frame.y_pred / 99),
            repredicted(lambda frame: 57 + frame.y_pred / 99),
            {"underfitting"},
        ),
    ],
    ids=["healthy", "overfit", "underfit", "inputs moved", "labels moved", "overfit quantity", "underfit quantity"],
)
def test_overfitting_underfitting_and_shift_are_told_apart(train, test, codes, rng, tmp_path):
    assert set(on_splits(tmp_path, train(rng), test(rng))) == codes


def test_what_differs_by_design_or_follows_from_the_scores_is_no_shift(rng, tmp_path):
    def dressed(frame, first):
        rows, error = frame.index + first, (frame.y_true - frame.y_score).abs()
        more = {"serial": rows, "day": pd.to_datetime(rows, unit="D"), "who": [f"p{row}" for row in rows]}
        return frame.assign(**more, abs_error=error, loss=-np.log(1 - error), is_correct=error < 0.5)

    train, test = dressed(memorised(calibrated_table(rng)), 0), dressed(calibrated_table(rng), 400)
    assert set(on_splits(tmp_path, train, test)) == {"overfitting"}


def test_shift_names_the_columns_by_effect_size(rng, tmp_path):
    def table(shops, lost):
        income = np.where(rng.random(400) < lost, np.nan, rng.normal(size=400))
        return calibrated_table(rng).assign(shop=rng.choice(shops, 400), income=income, age=rng.normal(size=400))

    train, test = table(["x", "y"], 0), moved(table(["y", "z"], 0.8))
    study = open_splits(tmp_path, {"train": train, "test": test})
    columns = study_json(study)["runs"][1]["shift"]["columns"]
    sizes = {name: each["size"] for name, each in columns.items() if each["shifted"]}
    assert list(sizes) == ["income", "shop", "signal"]
    assert list(sizes.values()) == pytest.approx(
        [
            test.income.isna().mean(),
            train.shop.value_counts().sub(test.shop.value_counts(), fill_value=0).abs().sum() / 800,
            ks_2samp(train.signal, test.signal).statistic,
        ]
    )


def test_labels_in_another_order_are_no_shift(rng, tmp_path):
    frame = multilabel_table(rng, 400)
    assert on_splits(tmp_path, frame, frame[frame.columns[::-1]]) == {}


def test_the_gap_is_held_out_minus_train(rng, tmp_path):
    study = open_splits(tmp_path, {"train": memorised(calibrated_table(rng, 80)), "test": calibrated_table(rng, 80)})
    train, test = study_json(study, tested=True)["runs"]
    gap = test["gap"]["roc_auc"]
    assert gap["difference"] == pytest.approx(test["metrics"]["roc_auc"] - 1)
    (train_low, _), (low, high) = (run["intervals"]["roc_auc"] for run in (train, test))
    above = np.hypot(high - test["metrics"]["roc_auc"], 1 - train_low)
    assert gap["interval"] == pytest.approx([low - 1, gap["difference"] + above])


def test_training_splits_are_judged_if_there_is_nothing_else(rng, tmp_path):
    frame = rescored(lambda p: p**3)(rng).assign(split="train")
    assert list(said(open_frames(tmp_path, frame, frame))) == ["badly-calibrated"]


def test_a_filter_on_the_truth_is_not_taken_for_bad_calibration(tmp_path, rng):
    text = calibrated_table(rng).assign(y_score=lambda frame: frame.y_score**4).to_csv(index=False)
    found = [said(study_of(tmp_path, text, where=where)) for where in ("", "y_true = 1")]
    assert ["badly-calibrated" in codes for codes in found] == [True, False]
