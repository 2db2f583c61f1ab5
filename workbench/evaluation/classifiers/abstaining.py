"""The confidence from which a classifier should answer, if its answers are to reach a target of accuracy."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.evaluation.classifiers.result import ClassifierResult
from workbench.evaluation.findings.finding import SET_UP_WRONGLY, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.settings import Settings
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.study import Study, split_of
from workbench.metrics.abstaining import confidence_for_accuracy
from workbench.metrics.intervals import Interval
from workbench.metrics.scores import SortedScores
from workbench.utils.caching import stage
from workbench.utils.numbers import format_amount, format_percent, format_rounded_down
from workbench.utils.progress import Progress, no_progress


@dataclass(frozen=True)
class Abstaining:
    """The confidence is chosen on the validation split. The coverage and the accuracy are those of the judged run."""

    target: float
    is_chosen_on_validation: bool
    is_chosen_here: bool  # on the judged rows, as the model has no validation split or these are that split
    confidence: float | None = None  # None if no confidence reaches the target
    unsure_scores: tuple[float, float] | None = None  # of a binary model: the rows between them go to a person
    coverage: float = 0
    accuracy: float | None = None
    interval: Interval | None = None  # of the accuracy

    @property
    def rule_words(self) -> str:
        """Says which rows are answered, and how that was chosen."""
        place = "these very rows" if self.is_chosen_here else "validation"
        if self.confidence is None:
            return f"No confidence makes its answers {format_percent(self.target)} right on {place}"
        rule = f"answer from a confidence of {format_amount(self.confidence, 6)}"
        if self.unsure_scores:
            rule = "send the scores between {} and {} to a person".format(
                *(format_amount(end, 6) for end in self.unsure_scores)
            )
        caveat = ", which flatters it" if self.is_chosen_here else ""
        return f"For {format_percent(self.target)} right, {rule} (chosen on {place}{caveat})"

    @property
    def outcome_words(self) -> str:
        if self.accuracy is None:
            return "Here it then answers nothing"
        ends = f" (95% interval {self.interval[0]:.1%} to {self.interval[1]:.1%})" if self.interval else ""
        right = format_percent(float(format_rounded_down(self.accuracy)))
        answered = format_percent(round(self.coverage, 3))
        return f"Here it then answers {answered} of the rows, and {right} of those rightly{ends}"


def abstaining(study: Study, result: Result, progress: Progress = no_progress) -> Abstaining | None:
    """Returns how the run fares at the study's target, or None if there is no target or the run has no confidence."""
    target = study.settings.target_accuracy
    if target is None or not isinstance(result, ClassifierResult) or (answers := result.items.answers) is None:
        return None
    splits = (whole for whole in study.unfiltered if whole.run.model == result.run.model)
    validation = next((whole for whole in splits if split_of(whole) is Split.VALIDATION), None)
    chooser = result
    if isinstance(validation, ClassifierResult) and validation.items.answers is not None:
        # A confidence is measured from the threshold, whose default may differ by split.
        threshold = result.thresholding.threshold if result.thresholding.applies else None
        chooser = validation.at(replace(result.settings, threshold=threshold))
    is_chosen_here = chooser.run.name == result.run.name
    found = Abstaining(target, split_of(chooser) is Split.VALIDATION, is_chosen_here)
    assert chooser.items.answers is not None
    if (confidence := _confidence(chooser, chooser.items.answers, target)) is None:
        return found
    wrong, right = map(float, answers.counts(confidence))
    weight = result.run.dataset.weight
    # A row without scores goes to a person too.
    coverage = min((wrong + right) / (result.units if weight is None else float(weight.sum())), 1)
    found = replace(
        found, confidence=confidence, unsure_scores=result.items.unsure_scores(confidence), coverage=coverage
    )
    if not coverage:
        return found
    interval = None if is_chosen_here else _interval(result, result.settings, confidence, progress=progress)
    return replace(found, accuracy=right / (wrong + right), interval=interval)


@stage(entries=1)
def _confidence(result: Result, answers: SortedScores, target: float) -> float | None:
    """It lies midway to the next lower one, so that no rounding in another program moves a row across it."""
    if (lowest := confidence_for_accuracy(answers, target)) is None:
        return None
    below = [
        side[place - 1] for side in (answers.positives, answers.negatives) if (place := np.searchsorted(side, lowest))
    ]
    return (lowest + float(max(below))) / 2 if below else lowest


@stage(entries=1)
def _interval(
    result: ClassifierResult, settings: Settings, confidence: float, *, progress: Progress
) -> Interval | None:
    scored = result.scored
    sureness = scored.items.answer_confidence()
    answered = None if sureness is None else scored.subset(sureness.astype(float) >= confidence)
    return intervals(answered, progress, "accuracy").get("accuracy") if answered else None


def abstaining_notes(study: Study, result: Result) -> Iterator[Note]:
    """Yields what the target asks of the run. It is a finding if the target cannot be met, or is clearly missed."""
    if study.settings.target_accuracy is None:
        return
    if (found := abstaining(study, result)) is None:
        yield Note("no-confidence", "A target accuracy needs a binary or multiclass model with scores.")
        return
    message = f"{found.rule_words}." if found.confidence is None else f"{found.rule_words}. {found.outcome_words}."
    if found.confidence is None or (found.interval and found.interval[1] < found.target):
        title = "Abstaining does not reach the target"
        yield Finding("abstaining-missed", message, title=title, cost=SET_UP_WRONGLY, figure="risk-coverage")
    else:
        yield Note("abstaining", message)
