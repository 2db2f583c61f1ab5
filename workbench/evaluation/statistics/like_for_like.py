"""Two binary models held to the same number of alerts, or to the same recall."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, cast

import numpy as np

from workbench.evaluation.classifiers.thresholding import ClassifierThresholding
from workbench.evaluation.results.result import Result, positive_choices, slider_scores
from workbench.evaluation.results.sampling import SamplingDesign
from workbench.evaluation.statistics.comparison import Difference, bootstrapped
from workbench.metrics.bootstrap import FEW_REPLICATES, MANY_REPLICATES, Resampler
from workbench.metrics.registry import METRICS
from workbench.metrics.scores import SortedScores, reweighting
from workbench.metrics.support import THIN
from workbench.metrics.threshold_rules import Constraint, ThresholdRule, choose_threshold
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.progress import Progress


class Equal(StrEnum):
    VOLUME = "volume"
    RECALL = "recall"


_FREE = {Equal.VOLUME: ("tp", "recall", "precision", "cost"), Equal.RECALL: ("flagged", "precision", "cost")}
_DRAWS, _ROWS_ALL_KEPT = 5_000_000, 20_000


@dataclass(frozen=True, eq=False)
class LikeForLike:
    """Both results are on the rows that pair. The counts are of rows that only one of them flags, with weights."""

    first: Result
    second: Result  # at the threshold that matches the first
    positives_gained: float
    positives_lost: float
    false_alarms_added: float
    false_alarms_dropped: float

    @property
    def threshold(self) -> float:
        """That of the second model."""
        assert self.second.settings.threshold is not None
        return self.second.settings.threshold

    @property
    def changes(self) -> dict[str, float]:
        return {name: count for name, count in vars(self).items() if name not in ("first", "second")}


def like_for_like(first: Result, second: Result, equal: Equal) -> LikeForLike | None:
    """Returns the second model matched to the first, which keeps its operating point.

    It is None unless both have the same positive class, their rows pair, and the second has scores on those.
    Where tied scores allow no exact match, the second makes fewer alerts, or reaches a higher recall.
    """
    positive = positive_choices(first)[:1]
    if not positive or positive != positive_choices(second)[:1] or not (pairing := second.pairing(first)):
        return None
    # In the first's order, so that the bootstrap's draws do not depend on how the second's file is sorted.
    order = np.argsort(pairing.other, kind="stable")
    first, second = first.on_units(pairing.other[order]), second.on_units(pairing.own[order])
    if (ranked := slider_scores(second)) is None:
        return None
    target = first.metrics["flagged" if equal is Equal.VOLUME else "recall"] or 0
    second = second.at(replace(second.settings, threshold=_matching_threshold(ranked.scores, equal, target)))
    assert first.thresholding
    assert second.thresholding
    before, after = first.thresholding.flagged_units(), second.thresholding.flagged_units()
    is_positive, weight = second.thresholding.positive_units(), second.uncertainty.design.weight

    def count(rows: Bools) -> float:
        return int(np.count_nonzero(rows)) if weight is None else float(weight[rows].sum())

    added, dropped = after & ~before, before & ~after
    return LikeForLike(
        first,
        second,
        positives_gained=count(is_positive & added),
        positives_lost=count(is_positive & dropped),
        false_alarms_added=count(~is_positive & added),
        false_alarms_dropped=count(~is_positive & dropped),
    )


def matched_differences(matched: LikeForLike, equal: Equal, progress: Progress) -> dict[str, Difference]:
    """Returns the differences in what is not held equal, with the intervals and tests of a paired bootstrap.

    Every replicate matches the threshold afresh, since that too was taken from these rows.
    """
    first, second = matched.first, matched.second
    keys = [key for key in _FREE[equal] if first.metrics.get(key) is not None and second.metrics.get(key) is not None]
    rows = _rows_that_matter(matched)
    whole = second.uncertainty.design
    design = SamplingDesign(len(rows), groups=None if whole.groups is None else whole.groups[rows])
    if design.units < 2:
        return {}
    count = int(np.clip(_DRAWS // design.units, FEW_REPLICATES, MANY_REPLICATES))
    resample = _resampler(matched, equal, rows)
    replicates, on_all_rows, found = design.bootstrap(resample, count, progress), resample(np.ones(len(rows))), {}
    for key in keys:
        support = second.uncertainty.support("precision" if key in ("flagged", "precision") else "recall")
        plain = Difference(first.metrics[key] or 0, second.metrics[key] or 0, support)
        # An unanswered negative is a false positive in the metrics, though no alert here.
        offset = plain.size - on_all_rows[key] if first.items.unanswered or second.items.unanswered else 0
        found[key] = bootstrapped(plain, METRICS[key], replicates[key] + offset, is_sampled=False)
    return found


def _rows_that_matter(matched: LikeForLike) -> Ints:
    """Returns the positives, the first model's alerts, and the rows that any replicate of the second could flag."""
    first, second = _thresholding(matched.first), _thresholding(matched.second)
    score, is_positive = second.deciding_scores(), second.positive_units()
    if len(score) <= _ROWS_ALL_KEPT or matched.second.items.is_weighted:
        return np.arange(len(score))
    lowest_positive = score.min(where=is_positive, initial=np.inf)
    depth = min(3 * int(np.count_nonzero(second.flagged_units())) + _ROWS_ALL_KEPT, len(score))
    reach = np.partition(score, -depth)[-depth]
    if np.count_nonzero(is_positive & (score >= reach) & ~second.flagged_units()) < THIN:
        reach = min(reach, lowest_positive)  # the next positives may lie far down
    return np.flatnonzero(is_positive | first.flagged_units() | (score >= reach))


def _resampler(matched: LikeForLike, equal: Equal, rows: Ints) -> Resampler:
    """Returns the function from how often each of those rows counts to the differences between the two models."""
    first, second = _thresholding(matched.first), _thresholding(matched.second)
    is_positive, weight = second.positive_units()[rows], matched.second.uncertainty.design.weight
    before = _answered(first, first.flagged_units(), False)[rows]
    score = _answered(second, second.deciding_scores(), -np.inf)[rows]
    by_score, costs = reweighting(is_positive, score), matched.second.settings.costs
    cost_of_flagging = np.subtract(*second.outcome_costs(costs, 1))[rows] if costs else np.zeros(len(rows))

    def outcomes(times: Floats, is_flagged: Bools) -> dict[str, Any]:
        own = times if weight is None else times * weight[rows]
        flagged, tp, positives = own @ is_flagged, own @ (is_flagged & is_positive), own @ is_positive
        rates: dict[str, Any] = {
            "recall": tp / positives if positives else np.nan,
            "precision": tp / flagged if flagged else 0,
        }
        return rates | {"flagged": flagged, "tp": tp, "cost": times @ (cost_of_flagging * is_flagged)}

    def resample(times: Floats) -> dict[str, float]:
        old, ranked = outcomes(times, before), by_score(times if weight is None else times * weight[rows])
        target = old["flagged" if equal is Equal.VOLUME else "recall"]
        threshold = _matching_threshold(ranked, equal, 0 if np.isnan(target) else target)
        new = outcomes(times, (score >= threshold) & (score > -np.inf))
        return {key: new[key] - old[key] for key in old}

    return resample


def _thresholding(result: Result) -> ClassifierThresholding:
    """Only a binary run has a positive class, and so can be matched."""
    return cast(ClassifierThresholding, result.thresholding)


def _answered(thresholding: ClassifierThresholding, values: Any, otherwise: float) -> Any:
    unanswered = thresholding.run.predictions.unanswered
    return values if unanswered is None else np.where(unanswered, otherwise, values)


def _matching_threshold(scores: SortedScores, equal: Equal, target: float) -> float:
    nothing = float(np.nextafter(scores.span[1], np.inf))
    if equal is Equal.RECALL:
        return float(scores.positives_at(target * (1 - 1e-12))) if target and len(scores.positives) else nothing
    choice = choose_threshold(scores, ThresholdRule(None, (Constraint("top", target),)))
    return nothing if choice.shortfall else choice.threshold
