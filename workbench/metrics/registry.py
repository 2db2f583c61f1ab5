"""The table of metrics. Tooltips, tables and the docs all read it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Literal

import numpy as np

from workbench.utils.numbers import MINUS, column_decimals, format_amount, format_count, format_fixed

# None is an undefined value.
Values = dict[str, float | None]


_SHORT_NAMES = {
    "tp": "TP",
    "fp": "FP",
    "fn": "FN",
    "roc_auc": "AUC",
    "average_precision": "AP",
}
_TILE_NAMES = {
    "average_precision": "Avg. precision",
    "balanced_accuracy": "Balanced acc.",
    "roc_auc_ovr": "AUC (vs rest)",
    "roc_auc_macro": "AUC (macro)",
    "average_precision_macro": "AP (macro)",
    "subset_accuracy": "Subset acc.",
    "miou_foreground": "Foreground mIoU",
    "fpr": "FPR",
}


# With rare positives, three decimals would show these as 0.
_MAY_BE_TINY = ("fpr", "precision", "average_precision", "f1", "aurc", "ece", "net_benefit")


# These are read as percentages, beside errors that are.
_SHARES = ("within_tolerance", "coverage")
_WITHOUT_FLOOR = ("r2", "bias", "cost", "net_benefit")


class Better(Enum):
    HIGHER = "Higher is better."
    LOWER = "Lower is better."
    NEAR_ZERO = "Nearer to 0 is better."
    NEITHER = ""


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    meaning: str
    better: Better = Better.HIGHER
    style: Literal["rate", "count", "amount", "percent", "ratio", "setting"] = "rate"
    alias: str = ""  # its key in the JSON and in requirements, where another metric has that one here

    @property
    def public_key(self) -> str:
        return self.alias or self.key

    @property
    def short_name(self) -> str:
        """For a narrow column."""
        return _SHORT_NAMES.get(self.key, self.name)

    @property
    def tile_name(self) -> str:
        return _TILE_NAMES.get(self.key, self.name)

    @property
    def explanation(self) -> str:
        return f"{self.name}\n{self.meaning} {self.better.value}".strip()

    @property
    def is_in_percent(self) -> bool:
        return self.style == "percent" or self.key in _SHARES

    @property
    def measures_quality(self) -> bool:
        """Whether it says how good a model is, whatever the number of rows."""
        return self.better is not Better.NEITHER and self.style != "count"

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest value that the metric can take. Either may be infinite."""
        lowest = -math.inf if self.key in _WITHOUT_FLOOR else {"mcc": -1.0, "kappa": -1.0}.get(self.key, 0.0)
        is_open = self.style != "rate" or self.key in ("log_loss", "brier")
        return lowest, math.inf if is_open else 1.0

    def bounded(self, value: float) -> float:
        """Within the values that the metric can take."""
        lowest, highest = self.bounds
        return max(min(value, highest), lowest)

    def improves(self, before: float, after: float, promised: float | None = None) -> bool:
        """Returns whether the later value is the better. If a value is `promised`, the nearer to that is."""
        if promised is not None:
            return abs(after - promised) < abs(before - promised)
        rose = abs(after) > abs(before) if self.better is Better.NEAR_ZERO else after > before
        return rose == (self.better is Better.HIGHER)

    def format_change(self, change: float, beside: Sequence[float | None] = ()) -> str:
        """Returns a difference with its sign, and with more digits if it would otherwise read as 0.

        An amount has the decimals of the values that it stands `beside`.
        """
        write = self.column_format(beside)
        if beside and self.style == "amount" and write(abs(change)) != write(0):
            return f"{MINUS if change < 0 else '+'}{write(abs(change))}"
        if (abs(change) < 1e-12 and self.style != "amount") or not change:
            return "0"
        for digits in range(3, 8):
            if (text := self._format_evenly(abs(change), digits)) != self._format_evenly(0, digits):
                return f"{MINUS if change < 0 else '+'}{text}"
        return f"{MINUS if change < 0 else '+'}{format_amount(abs(change), 1)}"

    def _format_evenly(self, value: float, digits: int) -> str:
        """A tiny rate has as many decimals as any other."""
        return format_fixed(value, digits) if self.key in _MAY_BE_TINY else self.format(value, digits)

    def format_interval(self, interval: Sequence[float] | None, beside: Sequence[float | None] = ()) -> str:
        """Returns both ends with the same decimals, and with enough that a narrow interval does not read as a point.

        The interval of a difference has the decimals of the values that it stands `beside`.
        """
        if not interval:
            return ""
        if min(map(abs, interval)) >= 1e9 and len(ends := {f"{end:.2e}": None for end in interval}) == 2:
            return " to ".join(ends).replace("e+0", "e").replace("e+", "e").replace("-", MINUS)
        for digits in range(3, 8):
            low, high = map(self.column_format(beside or interval, digits), interval)
            if low != high:
                break
        return f"{low} to {high}"

    def column_format(self, values: Iterable[float | None], digits: int = 3) -> Callable[[float | None], str]:
        """Returns the function that writes each of a column's values with the same decimals."""
        if self.key in _MAY_BE_TINY:
            # The smallest value keeps two digits, if even the largest is tiny. Otherwise it only must not read as 0.
            known = [abs(value) for value in values if value] or [1]
            wanted = digits - 1 if max(known) < 0.01 else 1
            decimals = min(max(digits, wanted - 1 - math.floor(math.log10(min(known)))), digits + 4)
            return lambda value: "n/a" if value is None else format_fixed(value, decimals)
        if self.style != "amount":
            return partial(self.format, digits=digits)
        decimals = column_decimals(np.array(list(values), dtype=float), digits + 1)
        return lambda value: "n/a" if value is None else format_fixed(value, decimals)

    def format(self, value: float | None, digits: int = 3) -> str:
        if value is None:
            return "n/a"
        if self.is_in_percent:
            return f"{format_fixed(100 * value, digits - 2 if abs(value) < 10 else 0)}%"
        match self.style:
            case "count":
                return format_count(value)
            case "setting":
                return format_amount(value, 8)
            case "amount":
                return format_amount(value, digits + 1)
            case "rate" if self.key in _MAY_BE_TINY and 0 < abs(value) < 0.01:
                return format_amount(value, digits - 1)
        return format_fixed(value, digits if abs(value) < 1e3 else 0)


_LOWER, _NEITHER = Better.LOWER, Better.NEITHER
_AVERAGES = {
    "macro": "averaged over the classes, each counting the same",
    "micro": "from the counts of all classes pooled",
    "weighted": "averaged over the classes, each by its number of rows",
}
_SIZES = {
    "small": "up to 32×32 pixels",
    "medium": "from 32×32 to 96×96 pixels",
    "large": "from 96×96 pixels up",
}

_ALL = (
    Metric("threshold", "Threshold", "A score at or above this counts as positive.", _NEITHER, "setting"),
    Metric("iou", "IoU threshold", "The overlap with the truth that makes a box a true positive.", _NEITHER, "setting"),
    Metric("support", "Support", "How many true rows, objects or pixels the class has.", _NEITHER, "count"),
    Metric("tp", "True positives", "Positives that the model found.", style="count"),
    Metric("fp", "False positives", "Predicted positive, but wrong: false alarms.", _LOWER, "count"),
    Metric("fn", "False negatives", "Positives that the model missed.", _LOWER, "count"),
    Metric("tn", "True negatives", "Negatives that the model left alone.", style="count"),
    Metric("flagged", "Flagged", "How many rows are predicted positive: the alerts.", _NEITHER, "count"),
    Metric("flagged_per_day", "Flagged a day", "The alerts over the days that the dates span.", _NEITHER, "count"),
    Metric("cost", "Cost", "The total cost of all the decisions, at the costs that were given.", _LOWER, "amount"),
    Metric("accuracy", "Accuracy", "The share of rows with the right class."),
    Metric("baseline_accuracy", "Baseline accuracy", "Accuracy of always saying the commonest class.", _NEITHER),
    Metric("balanced_accuracy", "Balanced accuracy", "The mean of the classes' recalls."),
    Metric("top_5_accuracy", "Top-5 accuracy", "How often the true class is among the five best scored."),
    Metric("precision", "Precision", "Of what was predicted positive, the share that is right."),
    Metric("recall", "Recall", "Sensitivity: of the real positives, the share that was found."),
    Metric("specificity", "Specificity", "Of the real negatives, the share that was left alone."),
    Metric("fpr", "False-positive rate", "Of the real negatives, the share that was flagged.", _LOWER),
    Metric("npv", "NPV", "Negative predictive value: of what was left alone, the share that is negative."),
    Metric("lr_positive", "LR+", "Positive likelihood ratio: recall over the false-positive rate.", style="ratio"),
    Metric("lr_negative", "LR−", "Negative likelihood ratio: the share missed, over specificity.", _LOWER, "ratio"),
    Metric("net_benefit", "Net benefit", "True positives a row, less false ones weighed by the threshold's odds."),
    Metric("f1", "F1", "The harmonic mean of precision and recall."),
    *(
        Metric(f"{name.lower()}_{average}", f"{name} ({average})", f"{name} {how}.")
        for name in ("Precision", "Recall", "F1")
        for average, how in _AVERAGES.items()
    ),
    Metric("mcc", "MCC", "Matthews correlation of predictions with the truth: 1 is perfect, 0 is chance."),
    Metric("kappa", "Cohen's kappa", "Agreement with the truth beyond chance: 1 is perfect, 0 is chance."),
    Metric("roc_auc", "ROC AUC", "The chance that a positive scores above a negative; 0.5 is guessing."),
    Metric("roc_auc_ovr", "ROC AUC (vs rest)", "ROC AUC of each class against the rest, averaged."),
    Metric("roc_auc_ovo", "ROC AUC (pairs)", "ROC AUC of each pair of classes, averaged."),
    Metric("average_precision", "Average precision", "The area under the PR curve, as a plain step sum."),
    Metric("average_precision_macro", "Avg. precision (macro)", "Average precision, averaged over classes."),
    Metric("roc_auc_macro", "ROC AUC (macro)", "ROC AUC of each label, averaged."),
    Metric("hamming_loss", "Hamming loss", "The share of all label decisions that are wrong.", _LOWER),
    Metric("subset_accuracy", "Subset accuracy", "The share of rows with every label right."),
    Metric("log_loss", "Log loss", "Mean of −ln(probability given to the truth), in nats.", _LOWER),
    Metric("brier", "Brier score", "The mean squared error of the probabilities.", _LOWER),
    Metric("ece", "Calibration error", "Mean gap between probability and outcome, over bins of equal width.", _LOWER),
    Metric("aurc", "AURC", "The mean error rate of the most confident answers, before any threshold is set.", _LOWER),
    Metric("mae", "MAE", "Mean absolute error, in the target's units.", _LOWER, "amount"),
    Metric("mse", "MSE", "Mean squared error.", _LOWER, "amount"),
    Metric("rmse", "RMSE", "Root of the mean squared error: large errors weigh more.", _LOWER, "amount"),
    Metric("median_ae", "Median absolute error", "Half of the absolute errors are under this.", _LOWER, "amount"),
    Metric("mape", "MAPE", "Mean absolute error as a share of the actual value.", _LOWER, "percent"),
    Metric("median_ape", "Median % error", "Half of the errors are under this share of the truth.", _LOWER, "percent"),
    Metric("wape", "WAPE", "The summed absolute error as a share of the summed truth.", _LOWER, "percent"),
    Metric("within_tolerance", "Within tolerance", "The share of rows whose error is at most the tolerance."),
    Metric("baseline_mae", "MAE of the mean", "The MAE of always answering the mean of the truth.", _NEITHER, "amount"),
    Metric("coverage", "Coverage", "The share of truths that lie within their prediction intervals."),
    Metric("interval_width", "Interval width", "The mean width of the prediction intervals.", _LOWER, "amount"),
    Metric("r2", "R²", "The share of variance explained: 1 is perfect, 0 is as good as the mean."),
    Metric("bias", "Bias (predicted − actual)", "The mean error. Below 0 the model predicts too low.",
           Better.NEAR_ZERO, "amount"),
    Metric("max_error", "Largest error", "The largest absolute error.", _LOWER, "amount"),
    Metric("ndcg@K", "nDCG@K", "The top K's gain, discounted by rank, as a share of the best possible."),
    Metric("recall@K", "Recall@K", "Of a query's relevant items, the share in the top K."),
    Metric("precision@K", "Precision@K", "Of the top K places, the share that hold a relevant item."),
    Metric("map", "MAP", "The mean over queries of the average precision of the whole list."),
    Metric("mrr", "MRR", "The mean of 1 / the rank of the first relevant item."),
    Metric("ap", "AP", "Interpolated average precision. COCO: over IoU 0.50 to 0.95. VOC: at the IoU in use."),
    Metric("ap50", "AP50", "AP where an IoU of 0.50 makes a true positive."),
    Metric("ap75", "AP75", "AP where an IoU of 0.75 makes a true positive: boxes must be tight."),
    *(Metric(f"ap_{band}", f"AP {band}", f"AP on objects {size}.") for band, size in _SIZES.items()),
    *(
        Metric(f"ar{cap}", f"AR@{cap}", f"Recall over IoU 0.50 to 0.95, of the top {cap} in an image and class.")
        for cap in (1, 10, 100)
    ),
    Metric("ar", "AR", "Of keypoints: recall over OKS 0.50 to 0.95."),
    Metric("ar50", "AR50", "Of keypoints: recall where an OKS of 0.50 makes a true positive."),
    Metric("ar75", "AR75", "Of keypoints: recall where an OKS of 0.75 makes a true positive."),
    *(
        Metric(f"ap_{group}", f"AP {group}", f"AP of the classes that LVIS marks as {group}.")
        for group in ("rare", "common", "frequent")
    ),
    *(Metric(f"ar_{band}", f"AR {band}", f"Average recall on objects {size}.") for band, size in _SIZES.items()),
    Metric("miou", "mIoU", "The mean of the classes' IoU, from the pixels of all images together."),
    Metric("miou_foreground", "mIoU (foreground)", "The same mean, without the background."),
    Metric("boundary_miou", "Boundary mIoU", "The mean of the classes' boundary IoU."),
    Metric("dice_macro", "Dice (macro)", "The mean of the classes' Dice scores."),
    Metric("pixel_accuracy", "Pixel accuracy", "The share of the counted pixels with the right class."),
    Metric("class_iou", "IoU", "Of the pixels that are or are called a class, the share that are both.", alias="iou"),
    Metric("boundary_iou", "Boundary IoU", "The IoU of a class's rim, which is 2% of the image's diagonal deep."),
    Metric("dice", "Dice", "The F1 of a class's pixels."),
    Metric("images", "Images", "How many images hold the class in their truth.", _NEITHER, "count"),
)  # fmt: skip


class _Metrics(dict[str, Metric]):
    def __missing__(self, key: str) -> Metric:
        """Such as ndcg@10."""
        stem, at, k = key.partition("@")
        if not at or f"{stem}@K" not in self:
            raise KeyError(key)
        general = self[f"{stem}@K"]
        return replace(general, key=key, name=general.name.replace("@K", f"@{k}"))


METRICS = _Metrics({metric.key: metric for metric in _ALL})
