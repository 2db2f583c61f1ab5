"""Findings on how a model generalises: overfitting, underfitting and shift, whose cures differ."""

from collections.abc import Iterator
from dataclasses import dataclass

from workbench.core.options import Split
from workbench.evaluation.findings.finding import NO_SKILL, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.shift import column_shifts, reference_of
from workbench.evaluation.statistics.comparison import unpaired_differences
from workbench.evaluation.study import Study, split_of
from workbench.metrics.registry import METRICS
from workbench.utils.progress import Progress
from workbench.utils.text import headings_of, listed

_WIDE_GAP = 0.1  # of the way from guessing to perfect
_LITTLE_SKILL = 0.1


@dataclass(frozen=True)
class _Skill:
    key: str
    chance: float | None  # what the trivial baseline scores

    def of(self, result: Result) -> float:
        return ((result.metrics[self.key] or 0) - (self.chance or 0)) / (1 - (self.chance or 0))

    def lost(self, before: Result, after: Result) -> float:
        """Returns the share of the later result's error that the earlier one does not have."""
        fall = self.of(before) - self.of(after)
        return fall / (1 - self.of(after)) if fall > 0 else 0

    def words(self, *results: Result) -> str:
        metric = METRICS[self.key]
        named = zip(results, _names(*results), strict=True)
        values = (f"{metric.format(each.metrics[self.key])} on {name}" for each, name in named)
        return f"{metric.name} is {' and '.join(values)}"


def _names(*results: Result) -> list[str]:
    return headings_of([each.run.split or each.run.name for each in results])


def _skill(*results: Result) -> _Skill | None:
    """The first metric that all have; those that no threshold moves come first."""
    chances = {"roc_auc": 0.5, "roc_auc_macro": 0.5, "kappa": 0, "r2": 0, "map": None, "ap": None, "f1_micro": None}
    known = (key for key in chances if all(each.metrics.get(key) is not None for each in results))
    return next((_Skill(key, chances[key]) for key in known), None)


def split_findings(study: Study, result: Result, progress: Progress) -> Iterator[Finding]:
    """Each is told of one run: fit of the training split, and shift of the run that has moved."""
    if split_of(result) is Split.TRAIN:
        yield from _fit(result, [each for each in study.splits(result) if each.run is not result.run], progress)
        return
    reference = reference_of(study, result)
    if reference and (split_of(reference) is Split.TRAIN or study.place_of(reference) < study.place_of(result)):
        yield from _shift(reference, result)


def _fit(train: Result, held_out: list[Result], progress: Progress) -> Iterator[Finding]:
    if (skill := _skill(train, *held_out)) is None:
        return
    # An AUC or a kappa far under chance is a mix-up of classes, but R² has no such reading.
    learnt = skill.of(train) if skill.key == "r2" else abs(skill.of(train))
    if skill.chance is not None and learnt < _LITTLE_SKILL:
        yield Finding(
            "underfitting",
            title="It underfits: it has not learnt even its training data",
            message=f"{skill.words(train)}, where guessing gives {skill.chance:g}. It needs better inputs or capacity.",
            cost=NO_SKILL,
            figure="splits" if held_out else "",
        )
    # A fall on shifted data says nothing of the fit.
    alike = [each for each in held_out if not any(shift.is_shifted for shift in column_shifts(train, each))]
    best = max(alike, key=skill.of, default=None)
    if best and skill.of(train) - skill.of(best) > _WIDE_GAP:
        gap = unpaired_differences(best, train, progress, skill.key).metrics[skill.key]
        if gap.is_clear:
            yield Finding(
                "overfitting",
                title="It overfits its training data",
                message=f"{skill.words(train, best)}, on data of the same kind. Regularise, stop earlier, or add data.",
                cost=skill.lost(train, best),
                figure="splits",
            )


def _shift(reference: Result, result: Result) -> Iterator[Finding]:
    if not (moved := [shift for shift in column_shifts(reference, result) if shift.is_shifted]):
        return
    skill = _skill(reference, result)
    first, second = _names(reference, result)
    effect = f" {skill.words(reference, result)}." if skill else ""
    yield Finding(
        "distribution-shift",
        title=f"The data has shifted from {first} to {second}",
        message=f"They differ in {listed((shift.name for shift in moved), 3)}.{effect}",
        cost=skill.lost(reference, result) if skill else moved[0].size,
        figure="shift",
    )
