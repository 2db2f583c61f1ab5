"""Rules that choose a threshold. It is always a score in the data; of equally good ones, the highest."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workbench.core.errors import OptionError
from workbench.metrics.scores import SortedScores
from workbench.utils.number_parsing import NUMBER, read_number
from workbench.utils.numbers import format_rounded_down
from workbench.utils.text import counted

FORMS = "f1, youden, recall>=0.95, precision>=0.9, top:500 or cost:fp=1,fn=20"
_ROUNDING = 1e-12  # sums of weights and of prices must neither break a tie nor miss a floor by it


@dataclass(frozen=True)
class Costs:
    fp: float = 1
    fn: float = 1


@dataclass(frozen=True)
class ThresholdRule:
    kind: Literal["f1", "youden", "recall", "precision", "top", "cost"]
    amount: float = 0  # the floor, or the number of alerts
    costs: Costs = Costs()

    @classmethod
    def parse(cls, text: str) -> "ThresholdRule":
        plain = "".join(text.lower().split()).replace("≥", ">=")
        if plain in ("f1", "youden"):
            return cls("f1" if plain == "f1" else "youden")
        if (found := re.fullmatch(f"(recall|precision)>=({NUMBER})", plain)) and read_number(found[2]) <= 1:
            return cls("recall" if found[1] == "recall" else "precision", read_number(found[2]))
        if (found := re.fullmatch(r"top[:=]([1-9][0-9]{0,14})", plain)) is not None:
            return cls("top", int(found[1]))
        if found := re.fullmatch(f"cost:(fp|fn)=({NUMBER})[,;](fp|fn)=({NUMBER})", plain):
            costs = {found[1]: read_number(found[2]), found[3]: read_number(found[4])}
            if len(costs) == 2 and 0 < sum(costs.values()) < 1e100:
                return cls("cost", costs=Costs(costs["fp"], costs["fn"]))
        raise OptionError("choose", f"is no rule. Write {FORMS}.", text)

    @property
    def text(self) -> str:
        """As `parse` reads it."""
        if self.kind == "cost":
            return f"cost:fp={self.costs.fp!r},fn={self.costs.fn!r}"
        if self.kind in ("recall", "precision"):
            return f"{self.kind}>={self.amount!r}"
        return f"top:{int(self.amount)}" if self.kind == "top" else self.kind

    @property
    def words(self) -> str:
        costs = self.costs
        return {
            "f1": "the best F1",
            "youden": "the best recall + specificity (Youden)",
            "recall": f"the best precision at a recall of {self.amount:g} or more",
            "precision": f"the best recall at a precision of {self.amount:g} or more",
            "top": f"at most {counted(int(self.amount), 'alert')}",
            "cost": f"the lowest cost, at {costs.fp:g} a false positive and {costs.fn:g} a false negative",
        }[self.kind]


@dataclass(frozen=True)
class Choice:
    threshold: float
    shortfall: str = ""  # how it fails the rule, if it does


def choose_threshold(scores: SortedScores, rule: ThresholdRule) -> Choice:
    if rule.kind == "top":
        return _within_budget(scores, int(rule.amount))
    if not len(scores.positives):
        return Choice(scores.span[1], "no threshold finds a positive")
    # Going down past a negative alone never gains anything, so only these can be the best.
    rates = scores.rates(np.union1d(scores.positives, [scores.span[1]])[::-1])
    shortfall = ""
    if rule.kind == "f1":
        objective = rates.f1
    elif rule.kind == "youden":
        objective = rates.recall - rates.false_positive_rate
        shortfall = "" if len(scores.negatives) else "there are no negatives"
    elif rule.kind == "cost":
        (tp, fp), costs = scores.counts(rates.threshold), rule.costs
        objective = (costs.fn * tp - costs.fp * fp) / (costs.fn * tp[-1] or costs.fp * fp[-1] or 1)
        if objective.max() < -_ROUNDING:
            shortfall = "flagging nothing at all would cost less"
    else:
        floored, free = (rates.recall, rates.precision) if rule.kind == "recall" else (rates.precision, rates.recall)
        if (best := floored.max()) < rule.amount - _ROUNDING:
            shortfall = (
                f"no threshold reaches a {rule.kind} of {rule.amount:g}; the most is {format_rounded_down(best)}"
            )
        objective = np.where(floored >= min(rule.amount, best) - _ROUNDING, free, -1)
    return Choice(float(rates.threshold[np.argmax(objective >= objective.max() - _ROUNDING)]), shortfall)


def missed_target(scores: SortedScores, threshold: float, rule: ThresholdRule) -> float | None:
    """Returns the recall, the precision or the number of alerts at the threshold, if that breaks the rule.

    It is None if the rule is kept, if the rule has no target, and if there is nothing to take the rate of.
    """
    tp, fp = (float(count) for count in scores.counts(threshold))
    if rule.kind == "top":
        return None if _fits_budget(scores, threshold, rule.amount) else tp + fp
    trials = {"recall": scores.total_positives, "precision": tp + fp}.get(rule.kind)
    return tp / trials if trials and tp / trials < rule.amount - _ROUNDING else None


def _fits_budget(scores: SortedScores, threshold: float, alerts: float) -> bool:
    """With weights, a row makes as many alerts as it weighs."""
    return bool(sum(scores.counts(threshold)) <= alerts * (1 + _ROUNDING))


def _within_budget(scores: SortedScores, alerts: int) -> Choice:
    allowed = []
    for side in (scores.positives, scores.negatives):
        lowest = bisect_left(side, True, key=lambda score: _fits_budget(scores, score, alerts))
        if lowest < len(side):
            allowed.append(float(side[lowest]))
    if allowed:
        return Choice(min(allowed))
    return Choice(scores.span[1], f"the highest score alone makes more than {counted(alerts, 'alert')}")
