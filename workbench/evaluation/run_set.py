"""The runs that have been read, with the work that every study of them shares."""

from collections.abc import Sequence
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.filters import passing_in_each
from workbench.evaluation.result import Result
from workbench.evaluation.settings import Settings, StudySettings
from workbench.utils.caching import StageCache, stage
from workbench.utils.text import quoted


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

    def unfiltered(self, settings: StudySettings) -> tuple[Result, ...]:
        """Returns the results of the runs that are wanted, as they are marked. Their own settings mean nothing."""
        return self._marked(settings.marks, settings.removed)

    def filtered(self, settings: StudySettings, where: str) -> tuple[Result | None, ...]:
        """Returns those results under a filter, with None for each of which it leaves nothing.

        Raises `InputError` if the filter does not fit the runs, or leaves nothing of any.
        """
        if not where:
            return self.unfiltered(settings)
        # The protocol decides which objects a filter on their number counts.
        protocol = Settings(protocol=settings.protocol, max_detections=settings.max_detections)
        return self._filtered(settings.marks, settings.removed, protocol, where)

    @stage(entries=4)
    def _marked(self, marks: tuple[tuple[str, str], ...], removed: tuple[str, ...]) -> tuple[Result, ...]:
        """A mark is MODEL:SPLIT, where the split may be empty. Marks without a model share the first such run's."""
        kept = [each for each in self.results if each.run.name not in removed] or list(self.results)
        parts = {name: mark.rpartition(":") for name, mark in marks}
        shared = next((each.run.model for each in kept if each.run.name in parts and not parts[each.run.name][0]), "")

        def marked(result: Result) -> Result:
            model, _, split = parts[result.run.name]
            return result.marked(model or shared, split or None)

        return tuple(marked(each) if each.run.name in parts else each for each in kept)

    @stage(entries=3)
    def _filtered(
        self, marks: tuple[tuple[str, str], ...], removed: tuple[str, ...], settings: Settings, where: str
    ) -> tuple[Result | None, ...]:
        results = [each.at(settings) for each in self._marked(marks, removed)]
        masks = passing_in_each(where, [each.passes for each in results])
        subsets = tuple(each.subset(mask) for each, mask in zip(results, masks, strict=True))
        if not any(subsets):
            raise InputError(f"Nothing passes the filter {quoted(where)}.")
        return subsets
