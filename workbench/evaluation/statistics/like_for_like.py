"""Two binary models held to the same number of alerts, or to the same recall."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from workbench.evaluation.results.result import Result, positive_choices, slider_scores
from workbench.metrics.scores import SortedScores
from workbench.metrics.threshold_rules import Constraint, ThresholdRule, choose_threshold
from workbench.utils.arrays import Bools


class Equal(StrEnum):
    VOLUME = "volume"
    RECALL = "recall"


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
    first, second = first.on_units(pairing.other), second.on_units(pairing.own)
    if (ranked := slider_scores(second)) is None:
        return None
    second = second.at(replace(second.settings, threshold=_matching_threshold(first, ranked.scores, equal)))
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


def _matching_threshold(first: Result, scores: SortedScores, equal: Equal) -> float:
    target = first.metrics["flagged" if equal is Equal.VOLUME else "recall"] or 0
    nothing = float(np.nextafter(scores.span[1], np.inf))
    if equal is Equal.RECALL:
        return float(scores.positives_at(target * (1 - 1e-12))) if target and len(scores.positives) else nothing
    choice = choose_threshold(scores, ThresholdRule(None, (Constraint("top", target),)))
    return nothing if choice.shortfall else choice.threshold
