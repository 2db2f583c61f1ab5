"""What every task's result offers to the window, the commands and the figures."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from workbench.data.arrays import Bools, Counts, Floats, Ints
from workbench.data.caching import cached_property
from workbench.data.errors import InputError
from workbench.data.notes import Note, counted, listed, quoted
from workbench.data.options import Task
from workbench.data.progress import Progress
from workbench.data.runs import Feature, Run
from workbench.evaluation.filters import Comparison, parse_filter, passes
from workbench.evaluation.listing import Field, Listing, label_field
from workbench.evaluation.pairing import Pairing
from workbench.evaluation.parts import ClassTable, Confusion, Contrast, Settings
from workbench.evaluation.selection import Selection
from workbench.metrics.calibration import Forecast, Reliability
from workbench.metrics.registry import METRICS, Values
from workbench.metrics.scores import SortedScores
from workbench.metrics.support import THIN, Support

_T = TypeVar("_T")


class shared_property(Generic[_T]):
    """Worked out once for a run, since no setting changes it."""

    def __init__(self, work: Callable[[Any], _T]) -> None:
        self._work = work

    def __get__(self, result: "Result", owner: type) -> _T:
        return result.shared(self._work.__name__, None, lambda: self._work(result))


class Result(ABC):
    """One run at one operating point. It never changes, and works each part out when first asked."""

    task: ClassVar[Task]
    item_noun: ClassVar[str] = "row"
    unit_noun: ClassVar[str] = "row"  # what was sampled, and so what the bootstrap draws
    class_key: ClassVar[str] = "f1"  # the metric that classes are compared by
    change_words: ClassVar[tuple[str, str]] = ("Broken", "Fixed")
    lists_skipped: ClassVar[bool] = True
    allows_class_thresholds: ClassVar[bool] = False
    run: Run

    def __init__(
        self, run: Run, settings: Settings, shared: dict[str, Any] | None = None, rival: Self | None = None
    ) -> None:
        self.run, self.settings, self.rival = run, settings, rival
        self._shared = {} if shared is None else shared

    def at(self, settings: Settings) -> Self:
        """The same run at other settings. The heavy work is shared, so this is quick."""
        return self if settings == self.settings else type(self)(self.run, settings, self._shared)

    def against(self, rival: Self) -> Self:
        """The same, with another model's result to be compared with."""
        return type(self)(self.run, self.settings, self._shared, rival)

    def shared(self, name: str, key: object, work: Callable[[], _T]) -> _T:
        """The work's answer, which the run's results keep until it is asked for under another key."""
        known = self._shared.get(name)
        if known is None or known[0] != key:
            known = self._shared[name] = (key, work())
        return cast(_T, known[1])

    def prepare(self, progress: Progress) -> None:  # noqa: B027
        """Does the longest work now, where it can tell of its steps and be cancelled."""

    @cached_property
    def metrics(self) -> Values:
        return self._metrics()

    @abstractmethod
    def _metrics(self) -> Values: ...

    @property
    @abstractmethod
    def headline(self) -> tuple[str, ...]:
        """The keys of the metrics to read first."""

    @property
    @abstractmethod
    def size(self) -> tuple[int, int]:
        """How many rows or detections were scored, and how many skipped."""

    @property
    @abstractmethod
    def extent(self) -> str:
        """How much was evaluated, in words."""

    @abstractmethod
    def listing(self, selection: Selection | None) -> Listing: ...

    def selected_columns(self, selection: Selection | None) -> dict[str, Any]:
        """The selected rows or boxes in full, for a file."""
        return self.listing(selection).columns()

    @abstractmethod
    def name_of(self, selection: Selection) -> str: ...

    def caption_of(self, selection: Selection | None, count: int) -> str:
        amount = counted(count, self.item_noun)
        return amount if selection is None else f"{amount} · {self.name_of(selection)}"

    @property
    def basis(self) -> str:
        """What the headline rates were counted from."""
        return ""

    def qualifier(self, key: str) -> str:
        """What must be said beside the metric's name, such as the rules behind it."""
        return ""

    def metric_name(self, key: str, name: str = "") -> str:
        name, qualifier = name or METRICS[key].name, self.qualifier(key)
        return f"{name} ({qualifier})" if qualifier else name

    def metrics_listing(self) -> Listing:
        metrics, values = [METRICS[key] for key in self.metrics], list(self.metrics.values())
        names = label_field("Metric", lambda indices: indices, list(map(self.metric_name, self.metrics)))
        numbers = Field(
            "Value",
            lambda index: metrics[index].format(values[index], 4),
            lambda indices: np.array(values, dtype=float)[indices],
            is_number=True,
        )
        return Listing(np.arange(len(metrics)), (names, numbers), [metric.explanation for metric in metrics])

    @abstractmethod
    def _own_notes(self) -> Iterator[Note]: ...

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*self.run.notes, *self._own_notes())

    @property
    def class_table(self) -> ClassTable | None:
        return None

    @property
    def focus_choices(self) -> Sequence[str]:
        """The classes that can be looked at one at a time."""
        return ()

    @property
    def positive_choices(self) -> Sequence[str]:
        """The classes that can be made the positive one, which stands first."""
        return ()

    def focused(self, focus: int | None) -> Self:
        return self.at(replace(self.settings, focus=focus))

    @property
    def contrast(self) -> Contrast | None:
        return None

    @property
    def line(self) -> float:
        """Where the threshold line stands, if there is a contrast."""
        raise NotImplementedError

    @property
    def line_applies(self) -> bool:
        """False while labels that no threshold gave still stand."""
        return True

    @property
    def threshold_to_keep(self) -> float | None:
        """None if a fresh opening at these settings would find the same line."""
        return self.settings.threshold

    def settings_with_threshold(self, threshold: float | None) -> Settings:
        """Where each class has its own, that of the class in view moves."""
        settings, own = self.settings, self.settings.class_thresholds
        if own is None or threshold is None or settings.focus is None:
            return replace(settings, threshold=threshold, class_thresholds=None)
        return replace(settings, class_thresholds=(*own[: settings.focus], threshold, *own[settings.focus + 1 :]))

    @property
    def scores_are_probabilities(self) -> bool:
        return False

    def class_scores(self, index: int) -> SortedScores:
        """Of one class, if it `allows_class_thresholds`."""
        raise NotImplementedError

    @property
    def forecast(self) -> Forecast | None:
        return None

    def reliability(self, *, quantiles: bool = False) -> Reliability | None:
        def work() -> Reliability | None:
            forecast = self.forecast
            return forecast.reliability(self.settings.bins, quantiles=quantiles) if forecast else None

        return self.shared(f"reliability, {quantiles=}", (self.settings.bins, self.settings.focus), work)

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]:
        """The names that the run can be filtered and sliced by."""

    @abstractmethod
    def _feature(self, column: int) -> Feature: ...

    def feature(self, name: str) -> Feature:
        """With a value for each row or box."""
        return self._feature(self._column_index(name))

    def _column_index(self, name: str) -> int:
        for fold in (str, str.casefold):
            if (wanted := fold(" ".join(name.split()))) in (names := list(map(fold, self.columns))):
                return names.index(wanted)
        known = listed(filter(None, self.columns), 40)
        raise InputError(f"{self.run.name} has no column {quoted(name)}. Its columns are {known}.")

    def passes(self, comparison: Comparison) -> Bools:
        return passes(self.feature(comparison.column), comparison)

    def passing(self, where: str) -> Bools:
        """Which rows or boxes pass the filter."""
        return parse_filter(where)(self.passes)

    @abstractmethod
    def narrowed(self, mask: Bools) -> Self | None:
        """On those rows or boxes alone, with the line where it is. None if they are nothing."""

    @abstractmethod
    def _pair_with(self, other: Self) -> Pairing: ...

    def pairing(self, other: Self) -> Pairing:
        return self.shared("pairing", other.run, lambda: self._pair_with(other))

    @property
    @abstractmethod
    def units(self) -> int:
        """How many rows, queries or images there are to draw from."""

    @abstractmethod
    def bootstrap_replicates(self, progress: Progress, *, quick: bool = False) -> dict[str, Floats]:
        """Returns each metric's replicates by key, and under "classes" those of each class's `class_key`."""

    @abstractmethod
    def support(self, key: str) -> Support:
        """Returns how many observations the metric of that key rests on."""

    def optimism(self, key: str) -> float:
        """Returns how far the metric may lie above its value on unlimited data, apart from chance."""
        return 0.0

    @property
    def class_support(self) -> Counts:
        """For each class of the `class_table`, its number of true rows or objects; with weights, the effective one."""
        return self.class_table.columns["support"] if self.class_table else np.empty(0)

    @property
    def class_support_noun(self) -> str:
        """What `class_support` counts, in the plural."""
        return "objects"

    @property
    def thin_classes(self) -> Bools:
        """For each class of the `class_table`, whether it has too few true rows or objects to go by."""
        return np.round(self.class_support) < THIN

    def class_listing(self) -> Listing | None:
        """Returns the `class_table` with its thin classes marked, or None if there are no classes."""
        if self.class_table is None:
            return None
        meaning = f"A class with under {THIN} {self.class_support_noun} has too few to go by."
        return replace(self.class_table.listing(), faint=self.thin_classes, faint_meaning=meaning)

    @property
    @abstractmethod
    def change_counts(self) -> tuple[int, int]:
        """On how many rows or objects it does worse than its rival, and on how many better."""

    def on_units(self, units: Ints) -> Self:
        """On the units of a pairing, in its order."""
        return self

    def extent_of(self, mask: Bools) -> int:
        """How many rows, queries or objects the mask holds."""
        return int(np.count_nonzero(mask))

    @property
    def rates(self) -> dict[str, tuple[float, float]]:
        """The hits and the trials of the metrics that count independent rows; with weights, the effective ones."""
        return {}

    def auc_influences(self) -> dict[str, Floats]:
        return {}

    def more_json(self) -> dict[str, Any]:
        return {}


class ClassResult(Result):
    """A result with classes, and so with a confusion matrix."""

    @cached_property
    def confusion(self) -> Confusion:
        return self._confusion()

    @abstractmethod
    def _confusion(self) -> Confusion: ...

    @property
    def conditions(self) -> str:
        """The operating point, in words."""
        if self.settings.class_thresholds and self.settings.focus is None:
            return "Each class at its own threshold"
        return f"Threshold {self.line:.4g}" if self.contrast and self.line_applies else ""

    @property
    @abstractmethod
    def operating_point(self) -> Values:
        """Precision, recall, F1 and the counts of the class in view."""


def undefined(keys: Sequence[str], reason: str) -> Note:
    names = [METRICS[key].name for key in keys]
    subject = f"{', '.join(names[:-1])} and {names[-1]} are" if len(names) > 1 else f"{names[0]} is"
    return Note("undefined-metric", f"{subject} n/a: {reason}.")
