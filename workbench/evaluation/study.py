"""All the runs that are open together, under one set of settings."""

import copy
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar, cast

from workbench.core.corrections import Corrections, without_tags
from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.evaluation.class_result import in_class
from workbench.evaluation.recalibrating import before_recalibration
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.tags import StudyTags
from workbench.evaluation.run_set import RunSet
from workbench.evaluation.settings import RunThresholds, Settings, StudySettings
from workbench.evaluation.threshold_choice import ChosenThresholds, choose
from workbench.evaluation.threshold_origin import ThresholdOrigin
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.utils.caching import StageCache, cached_property
from workbench.utils.numbers import format_percent
from workbench.utils.progress import Progress
from workbench.utils.text import counted, quoted

_VIEW_FIRST = {Split.TEST: 0, None: 1, Split.VALIDATION: 2, Split.TRAIN: 3}
_CHOOSE_ON_FIRST = {Split.VALIDATION: 0, Split.TRAIN: 1, None: 2, Split.TEST: 3}


_R = TypeVar("_R", bound=Result)


def split_of(result: Result) -> Split | None:
    return Split.named(result.run.split)


class Study:
    """It follows from the runs and the settings alone, and never changes. The runs' caches make a new one quick.

    Making one raises `InputError` if the filter or the threshold rule does not fit the runs.
    """

    def __init__(
        self, runs: RunSet, settings: StudySettings, changes: Sequence[Note] = (), tags: StudyTags | None = None
    ) -> None:
        """The `changes` say what is no longer as it was when a workspace was saved.

        The `tags` stand in for those of the settings.
        """
        self.runs, self.settings, self.changes = runs, settings, tuple(changes)
        self.cache = StageCache()
        self.where = settings.where
        self.corrected_runs = runs.corrected(settings.corrections, settings.merges)
        self.tags = tags or runs.tags(settings.corrections, settings.merges)
        self._original_runs = runs.corrected((), settings.merges)
        # Thresholds always come from the corrected truth, so that the original numbers are at the same ones.
        self._deciding = self.corrected_runs.reweighted(settings.prevalence)
        deciding = self._deciding.unfiltered(settings)
        stated = [settings.thresholds_of(result.run.name) for result in deciding]
        rules = (ThresholdRule.parse(own.rule) for own in stated if own.rule)
        self.costs = settings.costs or next((rule.costs for rule in rules if rule.costs), None)
        settings = replace(settings, costs=self.costs)
        for result, own in zip(deciding, stated, strict=True):
            if result.thresholding and self.costs:
                result.thresholding.at(settings.for_run(own)).check_costs(self.costs)

        self.rule_notes: list[Note] = []
        self._origins: dict[str, ThresholdOrigin] = {}  # by model
        chosen = {own.run: own for own in self._with_rules_applied(deciding, stated)}
        self.thresholds = tuple(chosen.get(own.run, own) for own in stated)  # as they are in use
        by_run = [settings.for_run(own) for own in self.thresholds]
        shown = self._deciding
        if settings.shows_original:
            shown = self._original_runs.reweighted(settings.prevalence)
            by_run = [_with_threshold_fixed(result.at(own)) for result, own in zip(deciding, by_run, strict=True)]
        self.unfiltered = tuple(
            result.at(own).with_tags(self.tags) for result, own in zip(shown.unfiltered(settings), by_run, strict=True)
        )
        # None stands for a run of which the filter leaves nothing.
        self.filtered: tuple[Result | None, ...] = self.unfiltered
        if self.where:
            parts = shown.filtered(settings, self.where, self.tags)
            self.filtered = tuple(
                part and part.at(own).with_tags(self.tags) for part, own in zip(parts, by_run, strict=True)
            )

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
        """The run in view, with its baseline.

        By default it is the first model that is no naive forecast, on its test split if it has one.
        """
        results = self.results
        own = next((each for each in results if each.run.name == self.settings.run), None)
        if own is None:
            first = min(results, key=lambda result: result.is_naive)
            own = min(self.splits(first), key=lambda each: _VIEW_FIRST[split_of(each)])
        others = [peer for peer in self.peers(own) if peer is not own]
        chosen = next((peer for peer in others if peer.run.model == self.settings.baseline), None)
        baseline = chosen or self.natural_baseline(own) or next(iter(others), None)
        return own.against(baseline, others) if baseline else own

    def natural_baseline(self, result: Result) -> Result | None:
        """Returns the run that a recalibrated one was made from, or the naive forecast that is hardest to beat."""
        peers = [peer for peer in self.peers(result) if peer.run is not result.run]
        naive = [peer for peer in peers if peer.is_naive]
        best = min(naive, key=lambda peer: self.unfiltered[self.place_of(peer)].metrics["mae"] or 0, default=None)
        return before_recalibration(result, peers) or best

    @cached_property
    def of_class_in_view(self) -> "Study | None":
        """The same study with each run's numbers for the class in view. It is None if the run in view has none."""
        if self.result.classes is None or self.result.classes.focus is None:
            return self
        study = copy.copy(self)
        for name in ("result", "of_class_in_view"):
            vars(study).pop(name, None)
        study.filtered = tuple(result and in_class(result) for result in self.filtered)
        return study if study.filtered[self.place_of(self.result)] else None

    @property
    def compared(self) -> Result | None:
        """The run whose change is stated, with the baseline that it is measured from, or None without a baseline.

        It is the run in view. Where nobody has chosen one, as in a plain command, it is the later model of the two,
        unless that is a naive forecast.
        """
        result, baseline = self.result, self.result.baseline
        if baseline is None:
            return None
        is_chosen = self.settings.run is not None or self.settings.baseline is not None
        if not is_chosen and not baseline.is_naive and self.place_of(baseline) > self.place_of(result):
            return baseline.against(result)
        return result

    @property
    def others(self) -> list[Result]:
        """The other models on the split in view."""
        return [peer for peer in self.peers(self.result) if peer.run is not self.result.run]

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(each.run.model for each in self.unfiltered))

    @cached_property
    def metrics_key(self) -> Hashable:
        """It is equal for studies whose metrics are, whichever class is in view."""
        result = self.result
        focus_matters = result.thresholding and result.thresholding.belongs_to_class
        if focus_matters and result.settings.threshold is not None:
            return self.runs, self.settings
        return self.runs, replace(self.settings, focus=None)

    def origin_of(self, result: Result) -> ThresholdOrigin:
        return self._origins[result.run.model]

    @property
    def origin(self) -> ThresholdOrigin:
        """That of the threshold in view."""
        return self.origin_of(self.result)

    def chose_the_threshold(self, result: Result) -> bool:
        """Returns whether the threshold of that run's model was chosen, or tuned by hand, on the run's own rows."""
        origin = self.origin_of(result)
        if origin.rule is None:
            return origin.tuned_on is not None and split_of(result) is origin.tuned_on
        return result.run.name == origin.chooser

    @property
    def is_threshold_locked(self) -> bool:
        """Whether moving the threshold now would tune on the test split one that was chosen on validation."""
        return split_of(self.result) is Split.TEST and self.origin.tuned_on is Split.VALIDATION

    @property
    def rule_words(self) -> str:
        """Says how the threshold in view was chosen, or is empty if there is nothing to say."""
        thresholding = self.result.thresholding
        if thresholding and thresholding.starts_at_best_f1:
            return f"{thresholding.name} set for the {thresholding.origin}"
        is_unmet = any(note.code == "rule-unmet" and note.run == self.origin.chooser for note in self.rule_notes)
        return f"Target not met. {self.origin.words}" if is_unmet else self.origin.words

    @property
    def original(self) -> "Study":
        """The same study without its corrections."""
        return self.with_settings(replace(self.settings, shows_original=True))

    @property
    def corrected(self) -> "Study":
        return self.with_settings(replace(self.settings, shows_original=False))

    @cached_property
    def corrections(self) -> Corrections:
        """Those of its settings, without the tags."""
        return without_tags(self.settings.corrections)

    @cached_property
    def changes_applied(self) -> int:
        """How many of the corrections change the truth, whether or not the original is shown."""
        unfit = self.corrected_runs.unfit
        return sum(each.changes_truth and place not in unfit for place, each in enumerate(self.corrections))

    @property
    def applies_corrections(self) -> bool:
        return bool(self.corrections) and not self.settings.shows_original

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
        """Each later model, after the first on the same split. A recalibrated run follows its own source."""
        for result in self.results:
            if (first := before_recalibration(result, self.results) or self.peers(result)[0]) is not result:
                yield first, result

    def concerns_view(self, note: Note) -> bool:
        """Whether it is about the model in view, or about none."""
        return note.run in ("", *(each.run.name for each in self.splits(self.result)))

    def place_of(self, result: Result) -> int:
        return [whole.run.name for whole in self.unfiltered].index(result.run.name)

    def _with_rules_applied(
        self, results: Sequence[Result], stated: Sequence[RunThresholds]
    ) -> Iterator[RunThresholds]:
        """Yields the thresholds of each run whose model has a rule in force, and notes every model's origin."""
        for model in dict.fromkeys(result.run.model for result in results):
            places = [place for place, result in enumerate(results) if result.run.model == model]
            own = next((stated[place] for place in places if stated[place].rule), stated[places[0]])
            if own.rule is None:
                self._origins[model] = ThresholdOrigin(tuned_on=own.tuned_on)
                continue
            rule, where = ThresholdRule.parse(own.rule), self.where if own.chosen_under is None else own.chosen_under
            parts = results if own.is_held else self._deciding.filtered(self.settings, where, self.tags)
            place = min(places, key=lambda at: (_CHOOSE_ON_FIRST[split_of(results[at])], parts[at] is None))
            chooser = results[place]
            tuned_on = Split.VALIDATION if split_of(chooser) is Split.VALIDATION else None
            self._origins[model] = ThresholdOrigin(
                rule, tuned_on, chooser.run.name, where, is_filtered_otherwise=where != self.where, is_held=own.is_held
            )
            left = [part for part in (parts[at] for at in places) if part]
            if left and not own.is_held:
                chosen = self._choose(own, rule, chooser, parts[place], left[0], has_splits=len(places) > 1)
                for at in places:
                    yield replace(own, run=stated[at].run, threshold=chosen.threshold, by_class=chosen.by_class)

    def _choose(
        self,
        own: RunThresholds,
        rule: ThresholdRule,
        whole: Result,
        part: Result | None,
        left: Result,
        *,
        has_splits: bool,
    ) -> ChosenThresholds:
        """Returns the rule's choice on the `part` of a run that passes the filter.

        If that is nothing, the `whole` run chooses, since the next split in line may be the test split. The notes then
        go to a run that the filter has `left`.
        """
        source = (part or whole).at(replace(self.settings.for_run(own), costs=None))
        chosen = choose(source, rule, per_class=own.per_class, has_splits=has_splits)
        notes = list(chosen.notes)
        if part is None:
            message = f"The filter leaves nothing of {quoted(whole.run.name)}, so all of it chose the threshold."
            notes.append(Note("threshold-unfiltered", message))
        self.rule_notes += [replace(note, run=(part or left).run.name) for note in notes]
        return chosen


def _with_threshold_fixed(result: Result) -> Settings:
    """Returns the result's settings, with the threshold stated if it is one that the truth has decided."""
    if result.thresholding and result.thresholding.starts_at_best_f1:
        return replace(result.settings, threshold=result.thresholding.shared_threshold)
    return result.settings
