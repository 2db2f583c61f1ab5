"""All the runs that are open together, under one set of settings."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.evaluation.results.result import Result
from workbench.evaluation.run_set import RunSet
from workbench.evaluation.settings import RunThresholds, StudySettings
from workbench.evaluation.threshold_choice import choose
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.utils.caching import StageCache, cached_property
from workbench.utils.numbers import format_percent
from workbench.utils.progress import Progress
from workbench.utils.text import counted, quoted

_VIEW_FIRST = {Split.TEST: 0, None: 1, Split.VALIDATION: 2, Split.TRAIN: 3}
_TUNED_WORDS = {None: "", Split.VALIDATION: "Set on validation", Split.TEST: "Tuned on test"}
_CHOOSE_ON_FIRST = {Split.VALIDATION: 0, Split.TRAIN: 1, None: 2, Split.TEST: 3}


_R = TypeVar("_R", bound=Result)


def split_of(result: Result) -> Split | None:
    return Split.named(result.run.split)


class Study:
    """It follows from the runs and the settings alone, and never changes. The runs' caches make a new one quick.

    Making one raises `InputError` if the filter or the threshold rule does not fit the runs.
    """

    def __init__(self, runs: RunSet, settings: StudySettings, changes: Sequence[Note] = ()) -> None:
        """The `changes` say what is no longer as it was when a workspace was saved."""
        self.runs, self.settings, self.changes = runs, settings, tuple(changes)
        self.cache = StageCache()
        self.where = settings.where
        self.rule = ThresholdRule.parse(settings.choose) if settings.choose else None
        self.chosen_under = settings.where if settings.chosen_under is None else settings.chosen_under
        self.rule_notes: list[Note] = []
        self._choosers: list[str] = []  # the runs on which the rule chose
        self.corrected_runs = runs.corrected(settings.corrections, settings.merges)
        self._original_runs = runs.corrected((), settings.merges)
        shown = self._original_runs if settings.shows_original else self.corrected_runs
        self._scored = scored = shown.reweighted(settings.prevalence)
        self.costs = (self.rule and self.rule.costs) or settings.costs
        settings = replace(settings, costs=self.costs)
        unfiltered, filtered = scored.unfiltered(settings), scored.filtered(settings, settings.where)
        for each in unfiltered if self.costs else ():
            if each.thresholding and self.costs:
                each.thresholding.at(settings.for_run(each.run.name)).check_costs(self.costs)
        if self.rule:
            settings = replace(settings, thresholds=tuple(self._chosen_thresholds(self.rule)))
        self.unfiltered = tuple(each.at(settings.for_run(each.run.name)) for each in unfiltered)
        # None stands for a run of which the filter leaves nothing.
        self.filtered: tuple[Result | None, ...] = self.unfiltered
        if self.where:
            self.filtered = tuple(each and each.at(settings.for_run(each.run.name)) for each in filtered)

    def with_settings(self, settings: StudySettings) -> "Study":
        return self if settings == self.settings else Study(self.runs, settings, self.changes)

    def prepare(self, progress: Progress) -> None:
        """Does the longest work of every run now, where it can report its progress and be cancelled."""
        for result in dict.fromkeys((*self.unfiltered, *self.results)):
            progress(f"Scoring {result.run.name}", 0)
            result.prepare(progress)

    @property
    def task(self) -> str:
        return self.unfiltered[0].task

    @property
    def results(self) -> list[Result]:
        """The results under the filter, without the runs of which it leaves nothing."""
        return [each for each in self.filtered if each is not None]

    @cached_property
    def result(self) -> Result:
        """The run in view, with its baseline. By default it is the first model, on its test split if it has one."""
        results = self.results
        own = next((each for each in results if each.run.name == self.settings.run), None)
        if own is None:
            own = min(self.splits(results[0]), key=lambda each: _VIEW_FIRST[split_of(each)])
        others = [peer for peer in self.peers(own) if peer is not own]
        baseline = min(others, key=lambda peer: peer.run.model != self.settings.baseline, default=None)
        return own.against(baseline, others) if baseline else own

    @property
    def others(self) -> list[Result]:
        """The other models on the split in view."""
        return [peer for peer in self.peers(self.result) if peer.run is not self.result.run]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(each.run.model for each in self.unfiltered))

    @property
    def thresholds(self) -> tuple[RunThresholds, ...]:
        """Each run's thresholds as they are in use, whether they were set or chosen by a rule."""
        return tuple(
            RunThresholds(each.run.name, each.settings.threshold, each.settings.class_thresholds)
            for each in self.unfiltered
        )

    @cached_property
    def metrics_key(self) -> Hashable:
        """It is equal for studies whose metrics are, whichever class is in view."""
        result = self.result
        focus_matters = result.thresholding and result.thresholding.belongs_to_class
        if focus_matters and result.settings.threshold is not None:
            return self.runs, self.settings
        return self.runs, replace(self.settings, focus=None)

    @property
    def is_chosen_elsewhere(self) -> bool:
        """Whether the rule chose the thresholds under another filter than the one in force."""
        return self.rule is not None and self.chosen_under != self.where

    @property
    def tuned_on(self) -> Split | None:
        """Validation if the threshold of the model in view was chosen there, and test if it has been moved there."""
        if self.rule is None:
            return self.settings.tuned_on
        own = (each for each in self.unfiltered if each.run.model == self.result.run.model)
        return Split.VALIDATION if Split.VALIDATION in map(split_of, own) else None

    def chose_the_threshold(self, result: Result) -> bool:
        """Returns whether the threshold of that run's model was chosen, or tuned by hand, on the run's own rows."""
        if self.rule is None:
            return self.tuned_on is not None and split_of(result) is self.tuned_on
        return result.run.name in self._choosers

    @property
    def is_threshold_locked(self) -> bool:
        """Whether moving the threshold now would tune on the test split one that was chosen on validation."""
        return split_of(self.result) is Split.TEST and self.tuned_on is Split.VALIDATION

    @property
    def rule_words(self) -> str:
        """Says how the thresholds were chosen, or is empty if there is nothing to say."""
        if self.rule is None:
            if self.result.thresholding and self.result.thresholding.starts_at_best_f1:
                return f"{self.result.thresholding.name} set for the {self.result.thresholding.origin}"
            return _TUNED_WORDS.get(self.tuned_on, "")
        if not self.is_chosen_elsewhere:
            return f"Chosen for {self.rule.words}"
        scope = f"under the filter {quoted(self.chosen_under)}" if self.chosen_under else "without the filter"
        return f"Chosen for {self.rule.words}, {scope}"

    @property
    def original(self) -> "Study":
        """The same study without its corrections."""
        return self.with_settings(replace(self.settings, shows_original=True))

    @property
    def corrected(self) -> "Study":
        return self.with_settings(replace(self.settings, shows_original=False))

    @cached_property
    def changes_applied(self) -> int:
        """How many of the corrections change the truth, whether or not the original is shown."""
        unfit = self.corrected_runs.unfit
        return sum(each.changes_truth and place not in unfit for place, each in enumerate(self.settings.corrections))

    @property
    def applies_corrections(self) -> bool:
        return bool(self.settings.corrections) and not self.settings.shows_original

    @property
    def truth_words(self) -> str:
        """Says how the truth differs from that of the files, or is empty if it does not."""
        parts = [f"Merged: {name} = {' + '.join(members)}" for name, members in self.settings.merges]
        if self.applies_corrections and self.changes_applied:
            parts.insert(0, f"With {counted(self.changes_applied, 'correction')} to the truth")
        if self.settings.prevalence is not None:
            parts.append(f"At a prevalence of {format_percent(self.settings.prevalence)}")
        return " · ".join(parts)

    def peers(self, result: _R) -> list[_R]:
        """Every model on the same split."""
        split = split_of(result) or result.run.split
        return [cast(_R, each) for each in self.results if (split_of(each) or each.run.split) == split]

    def splits(self, result: _R) -> list[_R]:
        """Every split of the same model."""
        return [cast(_R, each) for each in self.results if each.run.model == result.run.model]

    def comparisons(self) -> Iterator[tuple[Result, Result]]:
        """Each later model, after the first on the same split."""
        for result in self.results:
            if (first := self.peers(result)[0]) is not result:
                yield first, result

    def concerns_view(self, note: Note) -> bool:
        """Whether it is about the model in view, or about none."""
        return note.run in ("", *(each.run.name for each in self.splits(self.result)))

    def place_of(self, result: Result) -> int:
        return [whole.run.name for whole in self.unfiltered].index(result.run.name)

    def _chosen_thresholds(self, rule: ThresholdRule) -> Iterator[RunThresholds]:
        """Each model's threshold is chosen on its own validation split, and applied to its other splits.

        A split of which the filter leaves nothing is used whole, since the next in line may be the test split.
        """
        settings = self.settings
        unfiltered, filtered = self._scored.unfiltered(settings), self._scored.filtered(settings, self.chosen_under)
        for model in dict.fromkeys(each.run.model for each in filtered if each):
            splits = [pair for pair in zip(unfiltered, filtered, strict=True) if pair[0].run.model == model]
            whole, subset = min(splits, key=lambda pair: (_CHOOSE_ON_FIRST[split_of(pair[0])], pair[1] is None))
            source = (subset or whole).at(replace(settings.for_run(whole.run.name), costs=None))
            chosen = choose(source, rule, per_class=settings.per_class, has_splits=len(splits) > 1)
            notes, subject = list(chosen.notes), whole.run.name
            if subset is None:
                message = f"The filter leaves nothing of {quoted(subject)}, so all of it chose the threshold."
                notes.append(Note("threshold-unfiltered", message))
                subject = next(each.run.name for _, each in splits if each)
            self._choosers.append(whole.run.name)
            self.rule_notes += [replace(note, run=subject) for note in notes]
            yield from (RunThresholds(each.run.name, chosen.threshold, chosen.by_class) for each, _ in splits)
