"""The columns that bound a regression's prediction interval, such as pred_lo80 and pred_hi80."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from workbench.core.options import Role
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.names import names_output, role_of, stem, words
from workbench.readers.tables.cells.table import Table

_SIDES = dict.fromkeys(("lower", "lo", "lwr", "lb", "low", "lcl"), Role.LOWER) | dict.fromkeys(
    ("upper", "hi", "upr", "ub", "high", "ucl"), Role.UPPER
)
_ALSO_FEATURES = ("low", "high")  # as a day's prices are named
_INTERVAL_WORDS = {"ci", "pi", "interval", "bound", "bounds", "limit", "conf", "confidence", "int", "hat", "pct"}
_NUMBER = r"\d+(?:\.\d+)?"
_QUANTILE = re.compile(
    rf"(?<![a-z])(?:quantile|percentile|q|p)[-_ ]?({_NUMBER})(?![\da-z])|(?<![\d.])(0\.\d+)(?![\da-z])", re.IGNORECASE
)


@dataclass(frozen=True)
class Bounds:
    lower: Column
    upper: Column
    level: float | None = None  # the coverage that the names promise
    model: str = ""  # what the names say beside all that


@dataclass(frozen=True)
class _Bound:
    side: Role
    level: float | None
    model: str


def find_bounds(columns: Sequence[Column], truth: Column) -> list[Bounds]:
    """Returns the pairs of columns that are named as the bounds of some model's prediction, in the file's order."""
    named: dict[_Bound, Column] = {}
    for column in columns if truth.is_numeric else ():
        # Beside classes that are numbers, p10 and p90 are their probabilities.
        if (
            (bound := _bound(column.name))
            and column.is_numeric
            and (truth.sampled.has_fractions or not column.sampled.is_shares)
        ):
            named.setdefault(bound, column)
    if not named:
        return []
    others = [column for column in columns if column not in named.values()]
    models = {"", _model(truth.name), *(_model(column.name) for column in others if _may_predict(column, others))}
    pairs = ((bound, named.get(_Bound(Role.UPPER, bound.level, bound.model))) for bound in named)
    return [
        Bounds(named[bound], upper, bound.level, bound.model)
        for bound, upper in pairs
        if bound.side is Role.LOWER and upper and bound.model in models
    ]


def _may_predict(column: Column, columns: Sequence[Column]) -> bool:
    """Beside Prophet's yhat, its trend has bounds too, but is no model."""
    return names_output(column.hint) or not any(names_output(each.hint) for each in columns)


def stated_bounds(table: Table, lower: Sequence[Column], upper: Sequence[Column]) -> list[Bounds]:
    """Returns the bounds that the user has named, in pairs."""
    if len(lower) != len(upper):
        raise table.ask("a prediction interval needs a lower and an upper bound.", "Name both.")
    levels = (bound.level if bound else None for bound in (_bound(column.name) for column in lower))
    return [Bounds(*parts) for parts in zip(lower, upper, levels, strict=True)]


def bounds_for(predicted: Column, truth: Column, found: Sequence[Bounds], *, is_alone: bool) -> Bounds | None:
    """Returns the first of the pairs that belongs to that model. Bounds that name no model go with a lone one."""
    names = {_model(predicted.name), *(("", _model(truth.name)) if is_alone else ())}
    return next((bounds for bounds in found if bounds.model in names and _lie_around(bounds, predicted)), None)


def _lie_around(bounds: Bounds, predicted: Column) -> bool:
    """Features may be named q1 and q99 too, but only bounds have most predictions between them."""
    lower, upper, middle = (each.sampled.numbers_or_infinite for each in (bounds.lower, bounds.upper, predicted))
    is_between = (np.minimum(lower, upper) <= middle) & (middle <= np.maximum(lower, upper))
    return bool(2 * is_between.sum() >= np.count_nonzero(~np.isnan([lower, upper, middle]).any(axis=0)))


@lru_cache(maxsize=1 << 16)  # it is asked of every column for every possible truth
def _bound(name: str) -> _Bound | None:
    if role_of(name) is Role.SCORE:
        return None
    spaced = re.sub(r"(?i)(?<![a-z])(" + "|".join((*_SIDES, "ci", "pi")) + r")(?=\d)", r"\1 ", name)
    if len(sides := [word for word in words(spaced) if word in _SIDES]) == 1:
        number = re.findall(rf"(?<![^\W_])(?<!\.){_NUMBER}(?![^\W_])", spaced)[-1:]
        level = _share(number[0]) if number else None
        level = level if level and 0.5 <= level < 1 else None
        if sides[0] in _ALSO_FEATURES and len(words(spaced)) == 1:
            return None
        rest = " ".join(spaced.rsplit(number[0], 1)) if level else spaced
        return _Bound(_SIDES[sides[0]], level, _model(" ".join(word for word in words(rest) if word != sides[0])))
    if (found := _QUANTILE.search(name)) and 0 < (share := _share(found[1] or found[2])) < 1 and share != 0.5:
        side = Role.LOWER if share < 0.5 else Role.UPPER
        return _Bound(side, round(abs(1 - 2 * share), 9), _model(name))
    return None


def _share(number: str) -> float:
    """Reads 0.9, 90, 05 and 025."""
    if "." not in number and len(number) == 3:
        return int(number) / 1000
    return float(number) if float(number) < 1 else float(number) / 100


def _model(name: str) -> str:
    """Returns what a name says beside its role and its quantile, so that pred_q50 is the model of pred_q05."""
    return "_".join(word for word in stem(_QUANTILE.sub(" ", name)).split("_") if word not in _INTERVAL_WORDS)
