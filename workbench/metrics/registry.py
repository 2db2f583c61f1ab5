"""The table of metrics. Tooltips, tables and the docs all read it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from enum import Enum
from typing import Literal

# None is an undefined value.
Values = dict[str, float | None]


_SHORT_NAMES = {
    "fp": "FP",
    "fn": "FN",
    "threshold": "Thresh.",
    "precision": "Prec.",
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
}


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
    style: Literal["rate", "count", "amount", "percent", "setting"] = "rate"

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
    def measures_quality(self) -> bool:
        """Whether it says how good a model is, whatever the number of rows."""
        return self.better is not Better.NEITHER and self.style != "count"

    @property
    def bounds(self) -> tuple[float, float]:
        """The lowest and the highest value that the metric can take. Either may be infinite."""
        lowest = {"r2": -math.inf, "bias": -math.inf, "mcc": -1.0, "kappa": -1.0}.get(self.key, 0.0)
        is_open = self.style != "rate" or self.key in ("log_loss", "brier")
        return lowest, math.inf if is_open else 1.0

    def bounded(self, value: float) -> float:
        """Within the values that the metric can take."""
        lowest, highest = self.bounds
        return max(min(value, highest), lowest)

    def improves(self, before: float, after: float) -> bool:
        rose = abs(after) > abs(before) if self.better is Better.NEAR_ZERO else after > before
        return rose == (self.better is Better.HIGHER)

    def format_change(self, change: float) -> str:
        return f"{'−' if change < 0 else '+'}{self.format(abs(change))}"

    def format_interval(self, interval: Sequence[float] | None) -> str:
        """Ends that would look alike get more digits, so that a narrow interval does not read as a point."""
        if not interval:
            return ""
        for digits in range(3, 7):
            low, high = (self.format(end, digits).replace("-", "−") for end in interval)
            if low != high and (low, high) != ("−" + self.format(0, digits), self.format(0, digits)):
                break
        return f"{low} to {high}"

    def format(self, value: float | None, digits: int = 3) -> str:
        if value is None:
            return "n/a"
        match self.style:
            case "count":
                return format_count(value)
            case "percent":
                return f"{value:.{digits - 1}%}" if value < 1e4 else f"{value * 100:.3g}%"
            case "setting":
                return f"{value:.8g}"
            case "amount":
                return format_amount(value, digits + 1)
            case "rate":
                return f"{value:.{digits}f}" if abs(value) < 1e4 else format_amount(value, digits)


def format_p_value(p_value: float | None) -> str:
    return "" if p_value is None else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def format_rounded_down(rate: float) -> str:
    """Returns three decimals, and never rounds up to a bound that the rate is said to be under."""
    return str(Decimal(repr(float(rate))).quantize(Decimal("0.001"), ROUND_FLOOR))


def format_count(value: float) -> str:
    """A sum of weights need not be whole."""
    return f"{value:,.0f}" if value >= 100 or value == round(value) else f"{value:.3g}"


def format_amount(value: float, digits: int = 4) -> str:
    """A quantity in the user's units, whatever their scale."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e9 else f"{value:.{digits}g}"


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
    Metric("iou", "IoU needed", "The overlap with the truth that makes a box a hit.", _NEITHER, "setting"),
    Metric("support", "Count", "How many true rows or objects the class has.", _NEITHER, "count"),
    Metric("tp", "True positives", "Positives that the model found.", style="count"),
    Metric("fp", "False positives", "Predicted positive, but wrong: false alarms.", _LOWER, "count"),
    Metric("fn", "False negatives", "Positives that the model missed.", _LOWER, "count"),
    Metric("tn", "True negatives", "Negatives that the model left alone.", style="count"),
    Metric("accuracy", "Accuracy", "The share of rows with the right class."),
    Metric("baseline_accuracy", "Baseline accuracy", "Accuracy of always saying the commonest class.", _NEITHER),
    Metric("balanced_accuracy", "Balanced accuracy", "The mean of the classes' recalls."),
    Metric("top_5_accuracy", "Top-5 accuracy", "How often the true class is among the five best scored."),
    Metric("precision", "Precision", "Of what was predicted positive, the share that is right."),
    Metric("recall", "Recall", "Of the real positives, the share that was found."),
    Metric("specificity", "Specificity", "Of the real negatives, the share that was left alone."),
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
    Metric("mae", "MAE", "Mean absolute error, in the target's units.", _LOWER, "amount"),
    Metric("mse", "MSE", "Mean squared error.", _LOWER, "amount"),
    Metric("rmse", "RMSE", "Root of the mean squared error: large errors weigh more.", _LOWER, "amount"),
    Metric("median_ae", "Median error", "Half of the absolute errors are under this.", _LOWER, "amount"),
    Metric("mape", "MAPE", "Mean absolute error as a share of the actual value.", _LOWER, "percent"),
    Metric("r2", "R²", "The share of variance explained: 1 is perfect, 0 is as good as the mean."),
    Metric("bias", "Bias", "Mean of predicted minus actual: above 0 is too high.", Better.NEAR_ZERO, "amount"),
    Metric("max_error", "Largest error", "The largest absolute error.", _LOWER, "amount"),
    Metric("ndcg@K", "nDCG@K", "The top K's gain, discounted by rank, as a share of the best possible."),
    Metric("recall@K", "Recall@K", "Of a query's relevant items, the share in the top K."),
    Metric("precision@K", "Precision@K", "Of the top K places, the share that hold a relevant item."),
    Metric("map", "MAP", "The mean over queries of the average precision of the whole list."),
    Metric("mrr", "MRR", "The mean of 1 / the rank of the first relevant item."),
    Metric("ap", "AP", "Interpolated average precision. COCO: over IoU 0.50 to 0.95. VOC: at the IoU in use."),
    Metric("ap50", "AP50", "AP where an IoU of 0.50 makes a hit."),
    Metric("ap75", "AP75", "AP where an IoU of 0.75 makes a hit: boxes must be tight."),
    *(Metric(f"ap_{band}", f"AP {band}", f"AP on objects {size}.") for band, size in _SIZES.items()),
    *(
        Metric(f"ar{cap}", f"AR@{cap}", f"Recall over IoU 0.50 to 0.95, of the top {cap} in an image and class.")
        for cap in (1, 10, 100)
    ),
    *(Metric(f"ar_{band}", f"AR {band}", f"Average recall on objects {size}.") for band, size in _SIZES.items()),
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
