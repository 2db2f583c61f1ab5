"""The notes that concern more than one run."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.findings.finding import FLATTERING, Finding
from workbench.evaluation.recalibrating import recalibration_notes
from workbench.evaluation.results.result import Result
from workbench.evaluation.review_notes import review_notes
from workbench.evaluation.statistics.common_ground import shared_score_words
from workbench.evaluation.study import Study, split_of
from workbench.evaluation.tables.dates import DAY
from workbench.metrics.registry import METRICS
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage
from workbench.utils.text import listed


@stage(entries=1)
def study_notes(study: Study) -> tuple[Note, ...]:
    notes = [*study.changes, *review_notes(study), *study.rule_notes]
    if study.settings.recalibrate:
        notes += recalibration_notes(study.unfiltered)
    for result in study.results:
        notes += (replace(note, run=result.run.name) for note in _threshold_notes(study, result))
    emptied = [whole.run.name for whole, part in zip(study.unfiltered, study.filtered, strict=True) if part is None]
    if emptied:
        notes.append(Note("runs-filtered-out", f"The filter leaves nothing of {listed(emptied)}."))
    for first, second in study.comparisons():
        notes += _pairing_notes(first, second)
    return tuple(notes)


def _pairing_notes(first: Result, second: Result) -> Iterator[Note]:
    pairing, names = second.pairing(first), f"{first.run.name} and {second.run.name}"
    if reasons := second.incomparable(first):
        metrics = " and ".join(METRICS[key].name.lower() for key in reasons)
        yield Note("metrics-incomparable", f"{names} cannot be compared by {metrics}: {next(iter(reasons.values()))}.")
    if not pairing:
        yield Note("runs-unpaired", f"{names} cannot be paired: {pairing.how}.")
    elif len(pairing.own) < max(first.units, second.units):
        message = f"{names} are compared on the {len(pairing.own):,} that pair {pairing.how}"
        yield Note("runs-partly-paired", f"{message}, of {first.units:,} and {second.units:,}.")
    if words := shared_score_words(first, second):
        yield Note("scores-partly-paired", f"In the comparison of {names}, {words}.")
    if pairing and pairing.is_by_position:
        message = f"{names} share no id that is unique in each, so their rows are paired by position."
        advice = remedy("Name an id with ", OptionValue("column", "id=NAME"), ".")
        yield Note("paired-by-position", message, remedies=(advice,))


def _threshold_notes(study: Study, result: Result) -> Iterator[Note]:
    origin = study.origin_of(result)
    if origin.tuned_on is Split.TEST and split_of(result) is Split.TEST:
        yield Finding(
            "tuned-on-test",
            title="The threshold was tuned on the test split",
            message="So the numbers there flatter the model. Choose it on validation again.",
            cost=FLATTERING,
            figure="threshold",
        )
    if origin.rule and origin.rule.is_daily and result.run.name == origin.chooser and _shares_its_days(study, result):
        yield Finding(
            "days-shared",
            title="The budget counts only a part of each day's rows",
            message="The splits share their days, so real use will bring more alerts. Split the data by date.",
            cost=FLATTERING,
            figure="threshold",
        )
    if origin.is_kept:
        yield Note("threshold-kept", f"{origin.words}. The threshold has not been chosen again for the rows in view.")


def _shares_its_days(study: Study, result: Result) -> bool:
    """Returns whether another split of the model has rows on most of the run's days."""
    others = (other for other in study.splits(result) if other.run is not result.run)
    own = _days_of(result)
    return any(2 * len(np.intersect1d(own, _days_of(other))) > len(own) for other in others)


@stage(entries=1)
def _days_of(result: Result) -> Floats:
    dates = result.columns.dates
    return np.empty(0) if dates is None else np.unique(dates.values // DAY)
