"""Half of the draws have weights, some of which are 0."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from pytest import approx  # noqa: PT013
from sklearn import metrics as reference

from tests.evaluation.studies import open_frames
from tests.strategies import binary_rows, generators, multiclass_rows, multilabel_table
from workbench.metrics.class_scores import (
    MACRO_GRID,
    each_class,
    in_top_k,
    mean_of_defined,
    one_vs_one_auc,
    one_vs_rest,
    pooled_scores,
)
from workbench.metrics.confusion import (
    ClassCounts,
    SparseConfusion,
    binary_metrics,
    confusion_matrix,
    multiclass_metrics,
)
from workbench.metrics.probability import binary_losses, multiclass_losses, weighted_means
from workbench.metrics.regression import regression_metrics
from workbench.metrics.scores import SortedScores

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def assert_agree(ours, theirs):
    assert {key: ours[key] for key in theirs} == approx(theirs, rel=1e-9, abs=1e-9)


def weights(rng, rows):
    """The first rows keep some weight, as they hold the classes that must be there."""
    return (
        None if rng.random() < 0.5 else rng.exponential(size=rows) * ((rng.random(rows) < 0.9) | (np.arange(rows) < 3))
    )


def agreement(truth, predicted, weight):
    return {
        "accuracy": reference.accuracy_score(truth, predicted, sample_weight=weight),
        "balanced_accuracy": reference.balanced_accuracy_score(truth, predicted, sample_weight=weight),
        "mcc": reference.matthews_corrcoef(truth, predicted, sample_weight=weight),
        "kappa": reference.cohen_kappa_score(truth, predicted, sample_weight=weight),
    }


@given(generators)
def test_binary_counts(rng):
    truth, score = binary_rows(rng)
    weight = weights(rng, len(truth))
    threshold = rng.choice(np.r_[score, 2])
    predicted = score >= threshold
    ours = binary_metrics(confusion_matrix(truth, predicted, 2, weight))
    counts = reference.confusion_matrix(truth, predicted, sample_weight=weight).ravel()
    rates = reference.precision_recall_fscore_support(
        truth, predicted, average="binary", zero_division=0, sample_weight=weight
    )
    assert_agree(ours, dict(zip(("tn", "fp", "fn", "tp"), counts, strict=True)))
    assert_agree(ours, dict(zip(("precision", "recall", "f1"), rates, strict=False)))
    assert_agree(ours, agreement(truth, predicted, weight))
    assert ours["specificity"] == approx(
        reference.recall_score(truth, predicted, pos_label=False, sample_weight=weight)
    )
    assert SortedScores.of(truth, score, weight).counts(threshold) == approx((ours["tp"], ours["fp"]))


@given(generators)
def test_binary_scores(rng):
    truth, score = binary_rows(rng)
    weight = weights(rng, len(truth))
    ranked = SortedScores.of(truth, score, weight)
    assert_agree(
        weighted_means(binary_losses(truth, score), weight) | {"auc": ranked.roc_auc, "ap": ranked.average_precision},
        {
            "auc": reference.roc_auc_score(truth, score, sample_weight=weight),
            "ap": reference.average_precision_score(truth, score, sample_weight=weight),
            "log_loss": reference.log_loss(truth, score, sample_weight=weight),
            "brier": reference.brier_score_loss(truth, score, sample_weight=weight),
        },
    )


@given(generators)
def test_curves(rng):
    truth, score = binary_rows(rng)
    weight = weights(rng, len(truth))
    curve = SortedScores.of(truth, score, weight).curve
    false_rate, recall, thresholds = reference.roc_curve(truth, score, drop_intermediate=False, sample_weight=weight)
    assert curve.threshold == approx(thresholds[1:])
    assert curve.false_positive_rate == approx(false_rate[1:])
    assert curve.recall == approx(recall[1:])
    assert curve.precision == approx(reference.precision_recall_curve(truth, score, sample_weight=weight)[0][-2::-1])


@settings(max_examples=20)
@given(generators)
def test_multiclass_counts(rng):
    truth, scores = multiclass_rows(rng)
    weight = weights(rng, len(truth))
    predicted = scores.argmax(axis=0)
    ours = multiclass_metrics(ClassCounts.of(confusion_matrix(truth, predicted, len(scores), weight)))
    if weight is not None:
        # scikit-learn's macro means count a class that only rows of no weight name.
        truth, predicted, weight = (each[weight > 0] for each in (truth, predicted, weight))
    assert_agree(ours, agreement(truth, predicted, weight))
    for average in ("macro", "micro", "weighted"):
        rates = reference.precision_recall_fscore_support(
            truth, predicted, average=average, zero_division=0, sample_weight=weight
        )
        keys = (f"precision_{average}", f"recall_{average}", f"f1_{average}")
        assert_agree(ours, dict(zip(keys, rates, strict=False)))


@settings(max_examples=20)
@given(generators)
def test_multiclass_scores(rng):
    truth, scores = multiclass_rows(rng)
    weight = weights(rng, len(truth))
    labels, present = np.arange(len(scores)), np.flatnonzero(np.bincount(truth, weight))
    one_hot = truth[:, None] == labels
    areas = one_vs_rest(each_class(truth, len(scores)), scores, weight)
    ours = weighted_means(multiclass_losses(truth, scores) | {"top_5_accuracy": in_top_k(truth, scores, 5)}, weight) | {
        "roc_auc_ovr": mean_of_defined(areas.roc_auc),
        "roc_auc_ovo": one_vs_one_auc(truth, scores, weight),
        "average_precision_macro": mean_of_defined(areas.average_precision),
        "micro": pooled_scores(one_hot.T, scores, weight).roc_auc,
    }
    assert_agree(
        ours,
        {
            "top_5_accuracy": reference.top_k_accuracy_score(truth, scores.T, k=5, labels=labels, sample_weight=weight),
            "roc_auc_ovr": reference.roc_auc_score(one_hot[:, present], scores[present].T, sample_weight=weight),
            "roc_auc_ovo": reference.roc_auc_score(truth, scores.T, multi_class="ovo", labels=labels)
            if len(present) == len(labels) and weight is None
            else mean_pair_auc(truth, scores, present, np.ones(len(truth)) if weight is None else weight),
            "average_precision_macro": reference.average_precision_score(
                one_hot[:, present], scores[present].T, sample_weight=weight
            ),
            "log_loss": reference.log_loss(truth, scores.T, labels=labels, sample_weight=weight),
            "brier": reference.brier_score_loss(truth, scores.T, labels=labels, sample_weight=weight),
            "micro": reference.roc_auc_score(one_hot, scores.T, average="micro", sample_weight=weight),
        },
    )


def mean_pair_auc(truth, scores, present, weight):
    """scikit-learn takes neither weights nor absent classes here."""

    def auc(own, other, score):
        wins = (1 + np.sign(score[own, None] - score[other])) / 2
        return np.average(wins, weights=np.outer(weight[own], weight[other]))

    return np.mean([auc(truth == a, truth == b, scores[a]) for a in present for b in present if a != b])


@given(generators)
def test_macro_curves_enclose_the_macro_areas(rng):
    truth, scores = multiclass_rows(rng)
    areas = one_vs_rest(each_class(truth, len(scores)), scores, weights(rng, len(truth)))
    assert np.trapezoid(areas.macro_recall, MACRO_GRID) == approx(np.nanmean(areas.roc_auc), abs=0.003)
    assert areas.macro_precision[1:].mean() == approx(np.nanmean(areas.average_precision), abs=0.005)


@given(generators)
def test_regression(rng):
    truth = rng.normal(rng.choice([0, 1e6]), 10, rng.integers(2, 80))
    predicted = truth + rng.normal(1, 5, len(truth)).round()
    weight = weights(rng, len(truth))
    kept = slice(None) if weight is None else weight > 0
    assert_agree(
        regression_metrics(truth, predicted, weight),
        {
            "mae": reference.mean_absolute_error(truth, predicted, sample_weight=weight),
            "mse": reference.mean_squared_error(truth, predicted, sample_weight=weight),
            "rmse": reference.root_mean_squared_error(truth, predicted, sample_weight=weight),
            "median_ae": reference.median_absolute_error(truth, predicted, sample_weight=weight),
            "mape": reference.mean_absolute_percentage_error(truth, predicted, sample_weight=weight),
            "r2": reference.r2_score(truth, predicted, sample_weight=weight),
            "max_error": reference.max_error(truth[kept], predicted[kept]),
            "bias": np.average(predicted - truth, weights=weight),
        },
    )


@pytest.mark.parametrize("seed", range(12))
def test_multilabel(seed, tmp_path):
    rng = np.random.default_rng(seed)
    frame = multilabel_table(rng)
    truth, scores = (frame.filter(like=role).to_numpy() for role in ("true", "prob"))
    weight, threshold = weights(rng, len(frame)), rng.choice([0.3, 0.5, 0.9])
    frame = frame if weight is None else frame.assign(sample_weight=weight)
    result, predicted = open_frames(tmp_path, frame, threshold=threshold).result, scores >= threshold
    expected = {
        "hamming_loss": reference.hamming_loss(truth, predicted, sample_weight=weight),
        "subset_accuracy": reference.accuracy_score(truth, predicted, sample_weight=weight),
        "roc_auc_macro": reference.roc_auc_score(truth, scores, sample_weight=weight),
        "average_precision_macro": reference.average_precision_score(truth, scores, sample_weight=weight),
        "log_loss": np.mean(
            [reference.log_loss(*pair, sample_weight=weight) for pair in zip(truth.T, scores.T, strict=True)]
        ),
    }
    for average in ("macro", "micro"):
        rates = reference.precision_recall_fscore_support(truth, predicted, average=average, sample_weight=weight)
        expected |= zip((f"precision_{average}", f"recall_{average}", f"f1_{average}"), rates, strict=False)
    assert_agree(result.metrics, expected)
    matrices = reference.multilabel_confusion_matrix(truth, predicted, sample_weight=weight)
    ours = np.array(
        [result.at(replace(result.settings, focus=label)).classes.confusion.counts for label in result.classes.names]
    )
    assert ours == approx(matrices, abs=1e-9)


@pytest.mark.parametrize("rows", [20, 500])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_sparse_matrix_is_the_dense_one(rows, is_weighted):
    random = np.random.default_rng(0)
    truth, predicted = random.integers(9, size=(2, rows))
    weight, order = random.integers(3, size=rows) / 2 if is_weighted else None, random.permutation(9)
    cells = SparseConfusion.of_rows(truth, predicted, 9, weight)
    expected = reference.confusion_matrix(truth, predicted, labels=order, sample_weight=weight)
    assert cells.dense(order).tolist() == expected.tolist()
    assert cells.dense(order[:4]).tolist() == expected[:4, :4].tolist()
    assert cells.class_counts().predicted[order].tolist() == expected.sum(axis=0).tolist()
    assert cells.count.all()
