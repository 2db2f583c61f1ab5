"""A run under some settings: what the parts of a result know of the whole."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, Self

from workbench.core.corrections import Correction
from workbench.core.runs import Run
from workbench.evaluation.results.pairing import Pairing
from workbench.evaluation.results.sampling import Uncertainty
from workbench.evaluation.results.tags import NO_TAGS, StudyTags, Tags
from workbench.evaluation.settings import Settings
from workbench.metrics.registry import Values
from workbench.utils.caching import StageCache, stage

AREAS_OF_A_CLASS = ("roc_auc", "average_precision")


class ScoredRun(ABC):
    """It never changes. Its units are what was sampled: rows, queries or images."""

    task: str

    unit_noun: str = "row"

    score_keys: tuple[str, ...] = ()  # the metrics that a unit without scores can take no part in

    run: Run

    def __init__(self, run: Run, settings: Settings, parent: Self | None = None) -> None:
        self.run, self.settings = run, settings
        self.cache = StageCache()  # shared with the results of the same run under other settings
        self.kept: dict[object, Any] = {}  # what its parts have worked out under these settings
        self.baseline: Self | None = None
        self.others: tuple[Self, ...] = ()  # all the models that it is compared with
        self.parent = parent  # the result that this is a subset of, whose default threshold it keeps
        self.tags: Tags = parent.tags if parent else NO_TAGS  # they change no number, so no `stage` may depend on them

    def at(self, settings: Settings) -> Self:
        """Returns the same run under other settings. It computes nothing."""
        return self if settings == self.settings else self.as_run(self.run, settings)

    def against(self, baseline: Self, others: Sequence[Self] = ()) -> Self:
        """Returns the same result, with another model's to be compared with."""
        result = self.as_run(self.run, self.settings)
        result.baseline, result.others = baseline, tuple(others) or (baseline,)
        return result

    def as_run(self, run: Run, settings: Settings) -> Self:
        """Returns a result that shares this one's cache, so the run may differ only in its names."""
        result = type(self)(run, settings, self.parent)
        result.cache, result.tags = self.cache, self.tags
        return result

    def with_tags(self, tags: StudyTags) -> Self:
        """Returns the same result, with its own part of those tags."""
        own = tags.by_run.get(self.run_as_read.name, NO_TAGS)
        if own is self.tags:
            return self
        result = self.as_run(self.run, self.settings)
        result.tags = own
        return result

    @property
    def verdicts(self) -> Mapping[int, Correction]:
        """The last verdict on each reviewed item, by its id. A question to the labelling team counts as one."""
        return {**self.tags.asked, **self.run.verdicts} if self.tags.asked else self.run.verdicts

    @property
    def run_as_read(self) -> Run:
        """The run under its own name, without any filter, correction or merge."""
        return self.parent.run_as_read if self.parent else self.run.original or self.run

    @property
    @abstractmethod
    def metrics(self) -> Values:
        """Each metric's value by its key, or None where it is undefined. The `notes` then say why."""

    @property
    def scored(self) -> Self:
        """The result on the units that have scores. The curves, and the metrics in `score_keys`, are its own."""
        return self

    def behind(self, key: str) -> Self:
        """Returns the result on the units that the metric takes in."""
        return self.scored if key in (*self.score_keys, *AREAS_OF_A_CLASS) else self

    @property
    def units(self) -> int:
        return self.uncertainty.design.units

    @property
    @abstractmethod
    def uncertainty(self) -> Uncertainty: ...

    def pairing(self, other: Self) -> Pairing:
        """Returns which of the units are which of the other's. Runs pair only where their truth is the same."""
        return self._pairing(other.run)

    @stage(entries=4)
    def _pairing(self, other: Run) -> Pairing:
        return self._pair_with(other)

    @abstractmethod
    def _pair_with(self, other: Any) -> Pairing: ...
