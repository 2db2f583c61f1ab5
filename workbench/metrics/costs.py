"""What the four outcomes of a decision cost, and the total at every threshold."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from workbench.metrics.scores import SortedScores
from workbench.utils.arrays import Floats, run_starts
from workbench.utils.number_parsing import NUMBER, read_number

COST_FORM = "fp=1,fn=20 or fp=4,tp=4,fn=amount"
NEAR_BEST = 0.05  # of the lowest cost
_LARGEST = 1e100
_BEFORE_AN_OUTCOME = re.compile(r"[,;]\s*(?=(?:fp|fn|tp|tn)\s*=)", re.IGNORECASE)

Cost = float | str  # an amount, or the name of the column that has one for each row


@dataclass(frozen=True)
class Costs:
    """A right decision may have a negative cost, which is a gain."""

    fp: Cost = 1.0
    fn: Cost = 1.0
    tp: Cost = 0.0
    tn: Cost = 0.0

    @classmethod
    def parse(cls, text: str) -> "Costs":
        """Reads such as "fp=4,fn=amount". Raises `ValueError`, with the reason, if it is not written so."""
        pairs = [part.partition("=") for part in _BEFORE_AN_OUTCOME.split(str(text))]
        given = {outcome.strip().lower(): read_cost(value) for outcome, _, value in pairs}
        if len(given) < len(pairs) or not {"fp", "fn"} <= given.keys() <= {"fp", "fn", "tp", "tn"}:
            raise ValueError(f"give fp and fn once each, and tp and tn if you like, as in {COST_FORM}")
        if problem := (costs := cls(**given)).problem:
            raise ValueError(problem)
        return costs

    @property
    def problem(self) -> str | None:
        """Says why these costs cannot be used, or is None if they can."""
        amounts = {outcome: cost for outcome, cost in vars(self).items() if not isinstance(cost, str)}
        if not all(abs(amount) < _LARGEST for amount in amounts.values()):
            return f"a cost must be under {_LARGEST:g}"
        if min(amounts.get("fp", 0), amounts.get("fn", 0)) < 0:
            return "an error cannot have a negative cost"
        return "some outcome must cost something" if not any(vars(self).values()) else None

    @property
    def columns(self) -> list[str]:
        return [cost for cost in vars(self).values() if isinstance(cost, str)]

    @property
    def stated(self) -> dict[str, Cost]:
        """The costs of both errors, and of those right decisions that have one."""
        return {outcome: cost for outcome, cost in vars(self).items() if cost or outcome in ("fp", "fn")}

    def total(self, counts: Mapping[str, Any]) -> Any:
        """Returns the cost of so many of each outcome, by its name. No cost may be a column."""
        return sum(float(cost) * counts[outcome] for outcome, cost in self.stated.items())

    @property
    def text(self) -> str:
        """As `parse` reads it."""
        return ",".join(f"{outcome}={cost}" for outcome, cost in self.stated.items())

    @property
    def words(self) -> str:
        names = {"fp": "false positive", "fn": "false negative", "tp": "true positive", "tn": "true negative"}
        parts = [
            f"{f'its {cost}' if isinstance(cost, str) else f'{cost:g}'} for a {names[outcome]}"
            for outcome, cost in self.stated.items()
        ]
        return f"{', '.join(parts[:-1])} and {parts[-1]}"


def cost_text(cost: Cost) -> str:
    """Returns the cost as `read_cost` reads it."""
    return cost if isinstance(cost, str) else f"{cost:.15g}"


def read_cost(text: str) -> Cost:
    """Returns the number that the text is, or else the column that it names. Raises `ValueError` if it is neither."""
    name = text.strip()
    if found := re.fullmatch(f"([+-]?)({NUMBER})", "".join(name.lower().split()).replace("−", "-")):
        return -read_number(found[2]) if found[1] == "-" else read_number(found[2])
    if "=" in name or not any(map(str.isalpha, name)):
        raise ValueError(f'"{name}" is neither a number nor the name of a column')
    return name.strip("\"'`")


class CostCurve(ABC):
    @abstractmethod
    def at(self, threshold: ArrayLike) -> Floats:
        """Returns the total cost at each threshold. An infinite one flags nothing."""

    @property
    @abstractmethod
    def candidates(self) -> Floats:
        """The scores that could be the cheapest threshold, falling."""


@dataclass(frozen=True, eq=False)
class FixedCostCurve(CostCurve):
    """Every row costs the same, so the counts are enough."""

    scores: SortedScores
    costs: Costs

    def at(self, threshold: ArrayLike) -> Floats:
        tp, fp = self.scores.counts(threshold)
        counts = {"tp": tp, "fp": fp, "fn": self.scores.total_positives - tp, "tn": self.scores.total_negatives - fp}
        return np.asarray(self.costs.total(counts))

    @property
    def candidates(self) -> Floats:
        return self.scores.turning_points if float(self.costs.fp) >= float(self.costs.tn) else self.scores.distinct


@dataclass(frozen=True, eq=False)
class RowCostCurve(CostCurve):
    scores: Floats  # rising
    totals: Floats  # the cost of flagging from each place up, and last that of flagging nothing

    @classmethod
    def of(cls, score: Floats, if_flagged: Floats, if_not: Floats) -> "RowCostCurve":
        """A row that no threshold moves has an infinite score, which is positive if the row is flagged."""
        order = np.argsort(score)
        flagged, left = np.cumsum(if_flagged[order][::-1])[::-1], np.cumsum(if_not[order])
        return cls(score[order].astype(float), np.r_[flagged, 0] + np.r_[0, left])

    def at(self, threshold: ArrayLike) -> Floats:
        return np.asarray(self.totals[np.searchsorted(self.scores, np.asarray(threshold, dtype=float))])

    @property
    def candidates(self) -> Floats:
        return self.scores[run_starts(self.scores) & np.isfinite(self.scores)][::-1]


def near_best_range(curve: CostCurve) -> tuple[float, float, float]:
    """Returns the lowest cost, and the ends of the unbroken range of thresholds that cost nearly as little."""
    thresholds = curve.candidates
    totals = curve.at(thresholds)
    best = int(np.argmin(totals))
    most = totals[best] + NEAR_BEST * abs(totals[best])
    # Just above a candidate, its own rows are no longer flagged but all those up to the one before still are.
    is_dear = (totals > most) | (curve.at(np.nextafter(thresholds, np.inf)) > most)
    above, below = np.flatnonzero(is_dear[: best + 1]), np.flatnonzero(is_dear[best + 1 :])
    top = above[-1] + (totals[above[-1]] > most) if len(above) else 0
    bottom = best + below[0] if len(below) else len(thresholds) - 1
    return float(totals[best]), float(thresholds[bottom]), float(thresholds[top])
