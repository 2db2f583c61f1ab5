"""Rules that choose a threshold. It is always a score in the data; of equally good ones, the highest."""

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from typing import Literal, cast

import numpy as np
from numpy.typing import ArrayLike

from workbench.core.errors import OptionError
from workbench.metrics.costs import CostCurve, Costs, FixedCostCurve
from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Bools, Floats
from workbench.utils.number_parsing import NUMBER, read_number
from workbench.utils.numbers import format_amount, format_rounded_down
from workbench.utils.text import counted

FORMS = (
    "f1, youden, recall>=0.95, precision>=0.9, fpr<=0.01, top:500, top:50/day or cost:fp=1,fn=20, which `and` can join"
)
_ROUNDING = 1e-12  # sums of weights and of costs must neither break a tie nor miss a floor by it

Goal = Literal["f1", "youden", "cost"]
Limited = Literal["top", "fpr", "precision", "recall"]
# Where constraints conflict, the earlier holds.
_PRECEDENCE: tuple[Limited, ...] = ("top", "fpr", "precision", "recall")
_AND = re.compile(
    r"(?:\s+and\s+|&+)\s*(?=f1|youden|cost|recall|precision|fpr|top|sensitivity|specificity)", re.IGNORECASE
)


@dataclass(frozen=True)
class Constraint:
    """A floor on recall or precision, or a ceiling on the false-positive rate or the number of alerts."""

    kind: Limited
    amount: float
    days: int = 0  # if not 0, the alerts are limited for each day, and the scores are those of so many days

    @property
    def is_floor(self) -> bool:
        return self.kind in ("recall", "precision")

    @property
    def text(self) -> str:
        if self.kind == "top":
            return f"top:{self.amount:.15g}/day" if self.days else f"top:{int(self.amount)}"
        return f"{self.kind}{'>=' if self.is_floor else '<='}{self.amount!r}"

    @property
    def words(self) -> str:
        bound = "" if self.kind == "top" else f" or {'more' if self.is_floor else 'less'}"
        return f"{'at most ' if self.kind == 'top' else ''}{self.words_for(self.amount, exact=True)}{bound}"

    def words_for(self, value: float, *, exact: bool = False) -> str:
        """Returns such as "a recall of 0.61". A value is rounded away from the constraint that it misses."""
        if self.days:
            number = f"{value:,.15g}" if value == self.amount else format_amount(value, 4)
            return f"{number} {'alert' if value == 1 else 'alerts'} a day"
        if self.kind == "top":
            return counted(max(round(value), int(self.amount) + (value > self.amount * (1 + _ROUNDING))), "alert")
        name = "false-positive rate" if self.kind == "fpr" else self.kind
        number = format_rounded_down(value) if self.is_floor else format_amount(value, 3)
        return f"a {name} of {f'{value:g}' if exact else number}"

    def values(self, scores: SortedScores, threshold: ArrayLike) -> Floats:
        """Returns what it limits at each threshold. With weights, a row makes as many alerts as it weighs."""
        if self.kind == "top":
            tp, fp = scores.counts(threshold)
            return np.atleast_1d(np.divide(tp + fp - scores.fixed.silent_fp, self.days or 1, dtype=float))
        rates = scores.rates(threshold)
        return {"recall": rates.recall, "precision": rates.precision, "fpr": rates.false_positive_rate}[self.kind]

    def holds(self, values: Floats) -> Bools:
        return values >= self.amount - _ROUNDING if self.is_floor else values <= self.amount * (1 + _ROUNDING)

    def nearest(self, values: Floats) -> float:
        """Returns the one of the values that comes nearest to keeping it, or keeps it best."""
        return float(values.max() if self.is_floor else values.min())


@dataclass(frozen=True)
class ThresholdRule:
    """Without a goal, it seeks the best precision if recall has a floor, and otherwise the best recall."""

    goal: Goal | None = None
    constraints: tuple[Constraint, ...] = ()
    costs: Costs | None = None  # of the goal "cost"

    @classmethod
    def parse(cls, text: str) -> "ThresholdRule":
        """Raises `OptionError` if the text is no rule."""
        parts = [_part(each, text) for each in _AND.split(text)]
        goals = [each for each in parts if each.goal]
        constraints = tuple(constraint for each in parts for constraint in each.constraints)
        if len(goals) > 1 or len({each.kind for each in constraints}) < len(constraints):
            raise OptionError("choose", "may have only one of f1, youden and cost, and each constraint once.", text)
        return cls(goals[0].goal, constraints, goals[0].costs) if goals else cls(None, constraints)

    @property
    def text(self) -> str:
        """As `parse` reads it."""
        goal = f"cost:{self.costs.text}" if self.costs else self.goal
        return " and ".join(filter(None, (goal, *(each.text for each in self.constraints))))

    @property
    def is_daily(self) -> bool:
        return any(constraint.days for constraint in self.constraints)

    def over(self, days: int) -> "ThresholdRule":
        """Returns the rule for scores that span so many days."""
        constraints = (replace(own, days=days) if own.days else own for own in self.constraints)
        return replace(self, constraints=tuple(constraints))

    @property
    def is_only_a_budget(self) -> bool:
        return self.goal is None and [each.kind for each in self.constraints] == ["top"]

    @property
    def needs_true_negatives(self) -> bool:
        return self.goal == "youden" or any(each.kind == "fpr" for each in self.constraints)

    @property
    def objective(self) -> str:
        return self.goal or ("precision" if any(each.kind == "recall" for each in self.constraints) else "recall")

    @property
    def words(self) -> str:
        limits = " and ".join(each.words for each in self.constraints)
        if self.is_only_a_budget:
            return limits
        if self.costs:
            return f"the lowest cost, at {self.costs.words}" + (f", with {limits}" if limits else "")
        best = {"f1": "F1", "youden": "recall + specificity (Youden)"}.get(self.objective, self.objective)
        joint = "with" if limits.startswith("at most") else "at"
        return f"the best {best}" + (f" {joint} {limits}" if limits else "")


def _part(text: str, whole: str) -> ThresholdRule:
    plain = "".join(text.lower().split()).replace("≥", ">=").replace("≤", "<=").replace("sensitivity", "recall")
    if plain in ("f1", "youden"):
        return ThresholdRule(cast(Goal, plain))
    found = re.fullmatch(f"(recall|precision)>=({NUMBER})", plain) or re.fullmatch(f"(fpr)<=({NUMBER})", plain)
    if found and read_number(found[2]) <= 1:
        return ThresholdRule(None, (Constraint(cast(Limited, found[1]), read_number(found[2])),))
    if found := re.fullmatch(r"top[:=]([1-9][0-9]{0,14})", plain):
        return ThresholdRule(None, (Constraint("top", int(found[1])),))
    if (found := re.fullmatch(f"specificity>=({NUMBER})", plain)) and read_number(found[1]) <= 1:
        return ThresholdRule(None, (Constraint("fpr", round(1 - read_number(found[1]), 12)),))
    if (found := re.fullmatch(r"top[:=]([0-9]{1,15}(?:\.[0-9]+)?)(?:/|per|a)day", plain)) and float(found[1]):
        return ThresholdRule(None, (Constraint("top", float(found[1]), days=1),))
    if not plain.startswith("cost:"):
        raise OptionError("choose", f"is no rule. Write {FORMS}.", whole)
    try:
        return ThresholdRule("cost", costs=Costs.parse(text.partition(":")[2]))
    except ValueError as error:
        raise OptionError("choose", f"is no rule: {error}.", whole) from None


@dataclass(frozen=True)
class Choice:
    threshold: float
    shortfall: str = ""  # how it fails the rule, if it does


def choose_threshold(scores: SortedScores, rule: ThresholdRule, costs: CostCurve | None = None) -> Choice:
    """Returns the best threshold that keeps the constraints, or else the one that comes nearest to them.

    A rule whose costs come from a column needs their curve.
    """
    if rule.is_only_a_budget:
        return _within_budget(scores, rule.constraints[0])
    if not len(scores.positives):
        return Choice(scores.span[1], "no threshold finds a positive")
    costs = (costs or FixedCostCurve(scores, rule.costs)) if rule.costs else None
    thresholds = costs.candidates if costs else scores.turning_points
    allowed, shortfalls = _constrained(scores, thresholds, rule)
    if costs:
        totals, idle = costs.at(thresholds), float(costs.at(np.inf))
        objective = (idle - totals) / (abs(idle) or np.abs(totals).max() or 1)
        if objective.max() < -_ROUNDING and not any(each.is_floor for each in rule.constraints):
            shortfalls.append("flagging nothing at all would cost less")
    else:
        rates = scores.rates(thresholds)
        objective = rates.recall - rates.false_positive_rate if rule.goal == "youden" else vars(rates)[rule.objective]
        if rule.goal == "youden" and not len(scores.negatives):
            shortfalls.append("there are no negatives")
    objective = np.where(allowed, objective, -np.inf)
    return Choice(float(thresholds[np.argmax(objective >= objective.max() - _ROUNDING)]), ", and ".join(shortfalls))


def _constrained(scores: SortedScores, thresholds: Floats, rule: ThresholdRule) -> tuple[Bools, list[str]]:
    """Returns the thresholds that keep the constraints as far as any can, and the words for each that is missed."""
    allowed, shortfalls = np.ones(len(thresholds), dtype=bool), []
    earlier: dict[Constraint, Floats] = {}
    for constraint in sorted(rule.constraints, key=lambda each: _PRECEDENCE.index(each.kind)):
        values = constraint.values(scores, thresholds)
        if (allowed & constraint.holds(values)).any():
            allowed &= constraint.holds(values)
        else:
            reached = constraint.nearest(values[allowed])
            shortfalls.append(_conflict(constraint, values, reached, earlier))
            allowed &= Constraint(constraint.kind, reached).holds(values)
        earlier[constraint] = values
    return allowed, shortfalls


def _conflict(constraint: Constraint, values: Floats, reached: float, earlier: dict[Constraint, Floats]) -> str:
    wanted, holds = constraint.words_for(constraint.amount, exact=True), constraint.holds(values)
    if not holds.any():
        best = constraint.words_for(constraint.nearest(values))
        if constraint.kind == "top":
            return f"the highest score alone makes more than {wanted}"
        return f"no threshold reaches {wanted}; the {'most' if constraint.is_floor else 'least'} is {best.split()[-1]}"
    for other, theirs in earlier.items():
        if not other.holds(theirs[holds]).any():
            needed, given = other.words_for(other.nearest(theirs[holds])), other.words_for(other.amount, exact=True)
            verb = "allows at most" if other.is_floor else "needs"
            return f"{wanted} {verb} {needed}; with {given} it is {constraint.words_for(reached).split()[-1]}"
    return f"the other constraints together allow only {constraint.words_for(reached)}"


def missed_constraints(scores: SortedScores, threshold: float, rule: ThresholdRule) -> dict[Constraint, float]:
    """Returns the constraints that the threshold breaks, with their values. An undefined rate breaks none."""
    trials = {"recall": scores.total_positives, "precision": float(np.add(*scores.counts(threshold)))}
    values = {each: each.values(scores, threshold) for each in rule.constraints if trials.get(each.kind, True)}
    return {each: float(value[0]) for each, value in values.items() if not each.holds(value)[0]}


def _within_budget(scores: SortedScores, budget: Constraint) -> Choice:
    allowed = []
    for side in (scores.positives, scores.negatives):
        lowest = bisect_left(side, True, key=lambda score: bool(budget.holds(budget.values(scores, score))[0]))
        if lowest < len(side):
            allowed.append(float(side[lowest]))
    if allowed:
        return Choice(min(allowed))
    return Choice(scores.span[1], f"the highest score alone makes more than {budget.words_for(budget.amount)}")
