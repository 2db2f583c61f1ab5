"""The runs that have been read, with the work that every study of them shares."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from workbench.core.corrections import Corrections, without_tags
from workbench.core.errors import InputError
from workbench.core.merges import Merges, check_merges
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import Run
from workbench.evaluation.filtering.filters import sharing_labels
from workbench.evaluation.filtering.syntax import parse_filter
from workbench.evaluation.recalibrating import recalibrated_results
from workbench.evaluation.results.columns import names_tags
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Numbered
from workbench.evaluation.results.tags import NO_STUDY_TAGS, StudyTags, Tags
from workbench.evaluation.settings import Settings, StudySettings
from workbench.utils.caching import StageCache, stage
from workbench.utils.text import quoted

_Pairs = tuple[tuple[str, str], ...]


class RunSet:
    """It holds a result for each run, whose cache outlives any change of settings."""

    def __init__(self, results: Sequence[Result], inputs: Sequence[Path] = ()) -> None:
        """The `inputs` are all the paths that were named, including those that gave no run."""
        first = results[0]
        if other := next((each for each in results if each.task != first.task), None):
            cause = f"{first.run.name} is {first.task}, but {other.run.name} is {other.task}."
            raise InputError(cause, remedy("Open them one at a time, or give ", OptionValue("task"), "."))
        self.results, self.inputs = tuple(results), tuple(inputs)
        self.cache = StageCache()
        self.unfit: Mapping[
            int, str
        ] = {}  # why a correction applies to no run, by its place among those that are no tags
        self.goes_by_position = False  # some corrections found their rows by number alone
        self.renumbered: Numbered = {}  # the corrections whose rows may have moved, as they would be written now
        # Each holds much memory, so it lasts only while a study uses it.
        self._corrected: WeakValueDictionary[tuple[Corrections, Merges], RunSet] = WeakValueDictionary()

    def corrected(self, corrections: Corrections, merges: Merges) -> "RunSet":
        """Returns these runs with the corrections applied, and then the merges. Raises `InputError` for a bad merge.

        Tags are passed over, so that one more of them leaves every cache warm.
        """
        corrections = without_tags(corrections)
        if not corrections and not merges:
            return self
        if (known := self._corrected.get((corrections, merges))) is not None:
            return known
        reviews, numbered = [result.review for result in self.results], dict(enumerate(corrections))
        outcomes = [review.corrected(numbered, reviews) for review in reviews]
        runs = self._scored([outcome.run for outcome in outcomes], merges)
        applied = frozenset().union(*(outcome.applied for outcome in outcomes))
        reasons = {place: reason for outcome in outcomes[::-1] for place, reason in outcome.reasons.items()}
        runs.unfit = {place: reason for place, reason in reasons.items() if place not in applied}
        runs.goes_by_position = any(outcome.goes_by_position for outcome in outcomes)
        runs.renumbered = {place: own for outcome in outcomes for place, own in outcome.renumbered.items()}
        return self._corrected.setdefault((corrections, merges), runs)

    @stage(entries=2)
    def tags(self, corrections: Corrections, merges: Merges) -> StudyTags:
        """Returns the items of each run that the tags among the corrections name."""
        tags = {place: correction for place, correction in enumerate(corrections) if correction.is_tag}
        if not tags:
            return NO_STUDY_TAGS
        reviews = [result.review for result in self.results]
        pairs = zip(reviews, self.corrected(corrections, merges).results, strict=True)
        found = {review.run.name: review.find_tags(tags, reviews, corrected.run) for review, corrected in pairs}
        fitting = {place for own in found.values() for place in own.ids}
        return StudyTags(
            {name: Tags.of(tags, own.ids) for name, own in found.items()},
            {place: reason for own in found.values() for place, reason in own.reasons.items() if place not in fitting},
            {place: tag for own in found.values() for place, tag in own.renumbered.items()},
            any(own.goes_by_position for own in found.values()),
        )

    def identified(self, corrections: Corrections) -> Corrections:
        """Returns the corrections, in which each that names a row by number has gained the content of that row."""
        reviews, numbered = [result.review for result in self.results], dict(enumerate(corrections))
        for review in reviews:
            numbered |= review.identified(numbered, reviews)
        return tuple(numbered.values())

    def reweighted(self, prevalence: float | None) -> "RunSet":
        """Returns these runs with each reweighted to that prevalence. Raises `InputError` unless they are binary."""
        return self if prevalence is None else self._reweighted(prevalence)

    @stage(entries=1)
    def _reweighted(self, prevalence: float) -> "RunSet":
        reweighted = []
        for result in self.results:
            if result.classes is None or not result.classes.positive_choices:
                advice = remedy(OptionValue("prevalence"), " is for two classes. Leave it out.")
                raise InputError(f"{result.run.name} is {result.task}.", advice)
            reweighted.append(type(result)(result.classes.at_prevalence(prevalence), Settings()))
        return RunSet(reweighted, self.inputs)

    def on_images(self, corrections: Corrections, merges: Merges, images: Collection[int]) -> "RunSet":
        """Returns what `corrected` would, cut down to a few images, in a small part of the time."""
        numbered = dict(enumerate(without_tags(corrections)))
        parts = [result.objects for result in self.results if result.objects]
        return self._scored([objects.corrected_on(numbered, images) for objects in parts], merges)

    def _scored(self, runs: Sequence[Run], merges: Merges) -> "RunSet":
        results = self.results
        if merges:
            merged = [result.review.merged(run, merges) for result, run in zip(results, runs, strict=True)]
            classes = (name for run in runs for name in getattr(run.dataset, "classes", ()))
            check_merges(merges, list(dict.fromkeys(classes)))
            runs = merged
        return RunSet([type(result)(run, Settings()) for result, run in zip(results, runs, strict=True)], self.inputs)

    def unfiltered(self, settings: StudySettings) -> tuple[Result, ...]:
        """Returns the results of the runs that are wanted, as they are marked, and then any recalibrated ones.

        Their own settings mean nothing. Raises `InputError` if they are to be recalibrated, and cannot be.
        """
        return self._marked(settings.marks, settings.removed, settings.model_names, settings.recalibrate)

    def counterparts(self, before: StudySettings, after: StudySettings) -> list[tuple[Run, Run]]:
        """Returns each run that both settings have, with the names that the one and the other give it."""
        old, new = (
            {(result.run_as_read.name, bool(result.run.recalibration)): result.run for result in self.unfiltered(own)}
            for own in (before, after)
        )
        return [(run, new[key]) for key, run in old.items() if key in new]

    def filtered(self, settings: StudySettings, where: str, tags: StudyTags) -> tuple[Result | None, ...]:
        """Returns those results under a filter, with None for each of which it leaves nothing.

        Raises `InputError` if the filter does not fit the runs, or leaves nothing of any.
        """
        if not where:
            return self.unfiltered(settings)
        # The protocol decides which objects a filter on their number counts.
        protocol = Settings(protocol=settings.protocol, max_detections=settings.max_detections)
        return self._filtered(self.unfiltered(settings), protocol, where, tags if names_tags(where) else NO_STUDY_TAGS)

    @stage(entries=8)
    def _marked(
        self, marks: _Pairs, removed: tuple[str, ...], model_names: _Pairs, recalibrates: bool
    ) -> tuple[Result, ...]:
        """A mark is MODEL:SPLIT, where the split may be empty. Marks without a model share the first such run's."""
        kept = [result for result in self.results if not result.run.is_among(removed)] or list(self.results)
        parts = {name: mark.rpartition(":") for name, mark in marks}
        unnamed = (result.run.model for result in kept if result.run.name in parts and not parts[result.run.name][0])
        shared, names = next(unnamed, ""), dict(model_names)

        def marked(result: Result) -> Result:
            if result.run.name not in parts:
                return result
            model, _, split = parts[result.run.name]
            return result.as_run(replace(result.run, model=model or shared, split=split or None), result.settings)

        def renamed(result: Result) -> Result:
            run = result.run
            return result.as_run(run.renamed(names[run.model]), result.settings) if run.model in names else result

        results = list(map(marked, kept))
        if recalibrates:
            results += recalibrated_results(results)
        return tuple(map(renamed, results))

    @stage(entries=3)
    def _filtered(
        self, unfiltered: tuple[Result, ...], settings: Settings, where: str, tags: StudyTags
    ) -> tuple[Result | None, ...]:
        results = [each.at(settings).with_tags(tags) for each in unfiltered]
        tests = sharing_labels([each.columns.passes for each in results])
        subsets = tuple(each.under(parse_filter(where), test) for each, test in zip(results, tests, strict=True))
        if not any(subsets):
            raise InputError(f"Nothing passes the filter {quoted(where)}.")
        return subsets
