"""Several models on one chart, each in its own colour."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar, cast

from workbench.evaluation.results.result import Result, focus_choices
from workbench.evaluation.study import Study
from workbench.figures.descriptions.bars import Bar, BarGroup

_R = TypeVar("_R", bound=Result)
MOST_OVERLAID = 9


MOST_OTHER_BARS = 2


@dataclass(frozen=True, eq=False)
class Overlay(Generic[_R]):
    result: _R
    ink: int
    name: str  # empty for a lone model
    is_in_view: bool

    def key(self, key: str) -> str:
        return key if self.is_in_view else f"{key} of {self.result.run.name}"

    def label(self, text: str, alone: str = "") -> str:
        """`alone` stands in for the model's name where there is no other model."""
        return ": ".join(filter(None, (self.name or alone, text)))

    def scored_label(self, text: str) -> str:
        """Returns the label of a curve, with how many of the rows it is drawn from if some have no scores."""
        scored, units = self.result.scored.units, self.result.units
        return f"{text} (on {scored:,} of {units:,})" if scored < units else text

    @property
    def width(self) -> float:
        return 2 if self.is_in_view else 1.3


def model_ink(study: Study, result: Result) -> int:
    return study.models.index(result.run.model)


def with_baseline(result: Result, others: Sequence[_R], most: int) -> list[_R]:
    """Returns at most so many of the other models in their order: the result's baseline, and the first of the rest."""
    baseline = result.baseline and result.baseline.run
    kept = sorted(others, key=lambda each: each.run is not baseline)[:most]
    return [each for each in others if each in kept]


def overlays(study: Study, result: _R, most: int = MOST_OVERLAID) -> list[Overlay[_R]]:
    """The other models on the same split that have the class in view, and last the run in view, to lie on top."""
    focus = study.settings.focus
    others = [
        cast(_R, each) for each in study.others if (focus in focus_choices(each)) == (focus in focus_choices(result))
    ]

    def name_of(model: Result) -> str:
        is_one_of_several = len(others) > 1 and result.baseline is not None and model.run is result.baseline.run
        return f"{model.run.model} (baseline)" if is_one_of_several else model.run.model if others else ""

    return [
        Overlay(each, model_ink(study, each), name_of(each), each is result)
        for each in (*with_baseline(result, others, most), result)
    ]


def model_groups(
    study: Study,
    result: _R,
    bars: Callable[[_R], Sequence[list[Bar]]],
    kinds: Sequence[BarGroup],
) -> tuple[BarGroup, ...]:
    """Returns each kind of bars for the run in view. The other models' bars lie under them."""
    *others, own = overlays(study, result, MOST_OTHER_BARS)
    theirs = [(each, bars(each.result)) for each in others]
    return tuple(
        replace(
            kind,
            bars=tuple(own_bars),
            ink=own.ink if theirs else kind.ink,
            name=own.name,
            others=tuple(BarGroup(kind.title, tuple(their[at]), each.ink, name=each.name) for each, their in theirs),
        )
        for at, (kind, own_bars) in enumerate(zip(kinds, bars(result), strict=True))
    )
