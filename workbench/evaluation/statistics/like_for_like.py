"""Two binary models held to the same number of alerts, or to the same recall."""

from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from workbench.evaluation.results.result import Result
from workbench.evaluation.tables.classifier import ClassifierResult
from workbench.metrics.threshold_rules import Constraint, ThresholdRule, choose_threshold


class Equal(StrEnum):
    VOLUME = "volume"
    RECALL = "recall"


@dataclass(frozen=True, eq=False)
class LikeForLike:
    """Both results are on the rows that pair. The counts are of rows that only one of them flags, with weights."""

    first: ClassifierResult
    second: ClassifierResult  # at the threshold that matches the first
    positives_gained: float
    positives_lost: float
    false_alarms_added: float
    false_alarms_dropped: float

    @property
    def changes(self) -> dict[str, float]:
        return {name: count for name, count in vars(self).items() if name not in ("first", "second")}


def can_be_matched(first: Result, second: Result) -> bool:
    """Returns whether both are binary, on rows that pair, and the second has a threshold to move."""
    if not (isinstance(first, ClassifierResult) and isinstance(second, ClassifierResult) and second.binary_scores):
        return False
    has_one_positive = first.positive_choices and first.positive_choices[0] in second.positive_choices[:1]
    return bool(has_one_positive and second.pairing(first))


def like_for_like(first: Result, second: Result, equal: Equal) -> LikeForLike | None:
    """The first keeps its operating point. It is None unless the two `can_be_matched`, on rows that have scores.

    Where tied scores allow no exact match, the second makes fewer alerts, or reaches a higher recall.
    """
    if not can_be_matched(first, second):
        return None
    assert isinstance(first, ClassifierResult)
    assert isinstance(second, ClassifierResult)
    pairing = second.pairing(first)
    first, second = first.on_units(pairing.other), second.on_units(pairing.own)
    if second.binary_scores is None:
        return None
    second = second.at(replace(second.settings, threshold=_matching_threshold(first, second, equal)))
    before, after = (each.predicted(slice(None)) == 1 for each in (first, second))
    dataset = second.run.dataset
    is_positive, weight = (
        dataset.truth == 1,
        np.ones(len(dataset), dtype=int) if dataset.weight is None else dataset.weight,
    )
    return LikeForLike(
        first,
        second,
        *(
            weight[side & change].sum().item()
            for side in (is_positive, ~is_positive)
            for change in (after & ~before, before & ~after)
        ),
    )


def _matching_threshold(first: ClassifierResult, second: ClassifierResult, equal: Equal) -> float:
    assert second.binary_scores is not None
    scores, target = second.binary_scores.scores, first.metrics["flagged" if equal is Equal.VOLUME else "recall"] or 0
    nothing = float(np.nextafter(scores.span[1], np.inf))
    if equal is Equal.RECALL:
        return float(scores.positives_at(target * (1 - 1e-12))) if target and len(scores.positives) else nothing
    choice = choose_threshold(scores, ThresholdRule(None, (Constraint("top", target),)))
    return nothing if choice.shortfall else choice.threshold
