"""The settings that wait while files are read in another way, and return if they still hold."""

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.core.runs import Run
from workbench.evaluation.settings import StudySettings

OF_DECISIONS = ("threshold", "thresholds", "set_aside", "choose", "per_class", "costs", "prevalence", "recalibrate")
OF_SCOPE = ("run", "baseline", "focus", "where")


@dataclass(frozen=True)
class Shelved:
    settings: StudySettings
    meanings: frozenset[object]  # of the scores that the thresholds were set on


def score_meanings(runs: Iterable[Run]) -> frozenset[object]:
    return frozenset((run.name, run.score_meaning) for run in runs)
