"""What every task's result offers. What only some offer is in `capabilities.py`."""

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem, unused_input_notes
from workbench.core.notes import Note
from workbench.core.runs import Run
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import passes
from workbench.evaluation.filtering.syntax import Comparison, Filter, Test, parse_filter
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.pairing import Pairing
from workbench.evaluation.results.sampling import Uncertainty
from workbench.evaluation.selection import Changed, Selection, Skipped, Unanswered, Where
from workbench.evaluation.settings import Settings
from workbench.metrics.registry import METRICS, Values
from workbench.metrics.support import Support
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import StageCache, cached_property, stage, stage_property
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed, quoted

AREAS_OF_A_CLASS = ("roc_auc", "average_precision")


class Result(ABC):
    """One run under some settings. It never changes, and computes each part when that is first asked for.

    Its items are what a listing shows and a filter tests: rows, queries or boxes. Its units are what was sampled:
    rows, queries or images. Results of the same run under other settings share one `cache`.
    """

    task: ClassVar[str]
    item_noun: str = "row"
    unit_noun: ClassVar[str] = "row"
    change_words: ClassVar[tuple[str, str]] = ("Broken", "Fixed")
    can_count_unanswered: ClassVar[bool] = True  # the task has a way to count an item without a prediction as wrong
    score_keys: ClassVar[tuple[str, ...]] = ()  # the metrics that a unit without scores can take no part in

    run: Run

    def __init__(self, run: Run, settings: Settings, parent: Self | None = None) -> None:
        self.run, self.settings = run, settings
        self.cache = StageCache()
        self.baseline: Self | None = None
        self.others: tuple[Self, ...] = ()  # all the models that it is compared with
        self._parent = parent  # the result that this is a subset of, whose default threshold it keeps

    def at(self, settings: Settings) -> Self:
        """Returns the same run under other settings. It computes nothing."""
        return self if settings == self.settings else self._sibling(self.run, settings)

    def against(self, baseline: Self, others: Sequence[Self] = ()) -> Self:
        """Returns the same result, with another model's to be compared with."""
        result = self._sibling(self.run, self.settings)
        result.baseline, result.others = baseline, tuple(others) or (baseline,)
        return result

    def marked(self, model: str, split: str | None) -> Self:
        """Returns the same result as that split of that model."""
        return self._sibling(replace(self.run, model=model, split=split), self.settings)

    def renamed(self, model: str) -> Self:
        """Returns the same result under another name for its model."""
        name = model if self.run.split is None else f"{model} ({self.run.split})"
        return self._sibling(
            replace(self.run, name=name, model=model, original=self.run.original or self.run), self.settings
        )

    @property
    def run_as_read(self) -> Run:
        """The run under its own name, without any filter, correction or merge."""
        return self._parent.run_as_read if self._parent else self.run.original or self.run

    def _sibling(self, run: Run, settings: Settings) -> Self:
        result = type(self)(run, settings, self._parent)
        result.cache = self.cache
        return result

    def prepare(self, progress: Progress) -> None:  # noqa: B027
        """Does the longest work now, where it can report its progress and be cancelled."""

    # The numbers

    @cached_property
    def metrics(self) -> Values:
        """Each metric's value by its key, or None where it is undefined. The `notes` then say why."""
        return self._metrics()

    @abstractmethod
    def _metrics(self) -> Values: ...

    @property
    @abstractmethod
    def headline(self) -> tuple[str, ...]:
        """The keys of the metrics to read first."""

    def metric_name(self, key: str, name: str = "") -> str:
        """Returns the metric's name, or the given one, with anything that must be said beside it."""
        return name or METRICS[key].name

    def tile_name(self, key: str) -> str:
        """Returns the metric's name where there is little room."""
        return METRICS[key].tile_name

    def metric_text(self, key: str, digits: int = 3) -> str:
        """Returns the metric's value as it is shown."""
        return METRICS[key].format(self.metrics[key], digits)

    @cached_property
    def notes(self) -> tuple[Note, ...]:
        return (*self.input_notes, *self._own_notes())

    @property
    def inventory(self) -> Sequence[InputItem]:
        """The account of the run's input, under these settings."""
        return self.run.inventory

    @property
    def input_notes(self) -> tuple[Note, ...]:
        """What is said of the files, with a note for each unused input that could change the result."""
        return (*self.run.notes, *unused_input_notes(self.inventory))

    def _own_notes(self) -> Iterable[Note]:
        return ()

    def more_json(self) -> dict[str, Any]:
        """Returns the keys that only this task adds to a run's JSON."""
        return {}

    @property
    @abstractmethod
    def size(self) -> tuple[int, int]:
        """How many rows or detections were scored, and how many were skipped."""

    @property
    @abstractmethod
    def extent(self) -> str:
        """How much was evaluated, in words."""

    @property
    def unanswered(self) -> int:
        """How many of its units have a truth and no prediction, and count as wrong."""
        return 0

    @property
    def left_out(self) -> int:
        """How many more have a truth and no prediction, and take no part."""
        return 0

    @property
    def scored(self) -> Self:
        """The result on the units that have scores. The curves, and the metrics in `score_keys`, are its own."""
        return self

    def behind(self, key: str) -> Self:
        """Returns the result on the units that the metric takes in."""
        return self.scored if key in (*self.score_keys, *AREAS_OF_A_CLASS) else self

    def coverage_words(self, key: str) -> str:
        """Returns such as "on 4 of 37" if that metric leaves out some units, and otherwise ""."""
        behind, total = self.behind(key).units, self.units + self.left_out
        return f"on {behind:,} of {total:,}" if behind < total else ""

    @property
    def units_in_words(self) -> str:
        """Such as "37 rows", or "on 4 of 37 rows" if the others are left out."""
        total = counted(self.units + self.left_out, self.unit_noun)
        return f"on {self.units:,} of {total}" if self.left_out else total

    @property
    def conditions(self) -> str:
        """The operating point in words, or "" if there is none."""
        return ""

    @property
    def trivial_baseline(self) -> str:
        """How well a model that knows nothing would do, in words, if that is to stand beside the headline."""
        return ""

    # The items
    @property
    @abstractmethod
    def item_ids(self) -> Ints:
        """A number for each item that names it under any filter and any settings."""

    def item_index(self, item_id: int | None) -> int | None:
        """Returns the place of the item with that id, or None if this result lacks it."""
        if item_id is None:
            return None
        lowest, places = self._places_by_id
        return (
            int(places[item_id - lowest])
            if 0 <= item_id - lowest < len(places) and places[item_id - lowest] >= 0
            else None
        )

    def item_indices(self, ids: Ints) -> Ints:
        """Returns the places of the items with those ids, in that order, without any that this result lacks."""
        lowest, places = self._places_by_id
        found = places[np.clip(ids - lowest, -1, len(places) - 1)]
        return found[found >= 0]

    @stage_property
    def _places_by_id(self) -> tuple[int, Ints]:
        """The lowest id, and a table from there on. Its last entry stands for every id outside it."""
        ids = self.item_ids
        lowest = int(ids.min(initial=0))
        places = np.full(int(ids.max(initial=0)) - lowest + 2, -1, dtype=np.int32)
        places[ids - lowest] = np.arange(len(ids))
        return lowest, places

    @abstractmethod
    def listing(self, selection: Selection | None) -> Listing:
        """Returns the selected items, worst first. None selects all."""

    def selected_columns(self, selection: Selection | None) -> dict[str, Any]:
        """Returns the selected items in full, for a file."""
        return self.listing(selection).columns()

    @abstractmethod
    def name_of(self, selection: Selection) -> str: ...

    def accepts(self, selection: Selection) -> bool:
        """Returns whether the run has the classes and columns that the selection names."""
        if isinstance(selection, Where):
            try:
                self.passing(selection.text)
            except InputError:
                return False
            return True
        if isinstance(selection, Unanswered):
            return self.unanswered > 0
        if selection == Skipped(unanswered=True):
            return self.left_out > 0
        return isinstance(selection, Changed) and self.baseline is not None

    # Filtering

    @property
    @abstractmethod
    def columns(self) -> Sequence[str]:
        """The names that the items can be filtered and sliced by."""

    @property
    @abstractmethod
    def input_columns(self) -> list[str]:
        """The columns that describe an item, the best to slice by first. They leave out truth, outputs and ids."""

    def feature(self, name: str) -> Feature:
        """Returns the column of that name, in any letter case, with a value for each item. Raises `InputError`."""
        return self._feature(self._column_index(name))

    @abstractmethod
    def _feature(self, column: int) -> Feature: ...

    def _column_index(self, name: str) -> int:
        for fold in (str, str.casefold):
            if (wanted := fold(" ".join(name.split()))) in (names := list(map(fold, self.columns))):
                return names.index(wanted)
        known = listed(filter(None, self.columns), 40)
        raise InputError(f"{self.run.name} has no column {quoted(name)}. Its columns are {known}.")

    def passes(self, comparison: Comparison) -> Bools:
        """Returns whether each item passes one comparison."""
        return passes(self.feature(comparison.column), comparison)

    def passing(self, where: str) -> Bools:
        """Returns whether each item passes a filter."""
        return parse_filter(where).mask(self.passes)

    @abstractmethod
    def subset(self, mask: Bools) -> Self | None:
        """Returns the result on those items alone, at the same threshold, or None if that leaves nothing."""

    def under(self, condition: Filter, test: Test | None = None) -> Self | None:
        """Returns the result under a filter, or None if that leaves nothing. Raises `InputError` if it does not fit."""
        return self.subset(condition.mask(test or self.passes))

    def metrics_by_label(self, column: str) -> Mapping[str, tuple[int, Values, dict[str, Support]]]:
        """Returns the size, the metrics and their supports for each of the column's labels, if those are at hand."""
        return {}

    def metrics_lacking(self, column: str) -> Container[str]:
        """Returns the keys of the metrics that no slice by that column has."""
        return ()

    def error_measures(self) -> list[ErrorMeasure]:
        """Returns the errors of single items, among which weak slices are sought."""
        return []

    def selected_mask(self, selection: Selection) -> tuple[Bools, Bools]:
        """Returns which items are selected, and which are of their kind, to be held against them."""
        mask = np.zeros(len(self.item_ids), dtype=bool)
        mask[self.listing(selection).items] = True
        return mask, np.ones_like(mask)

    def extent_of(self, mask: Bools) -> int:
        """Returns how many rows, queries or true objects the mask holds."""
        return int(np.count_nonzero(mask))

    # Comparing, and how sure the numbers are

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

    def incomparable(self, other: Self) -> dict[str, str]:
        """Returns the keys of the metrics that mean something else in the other run, each with the reason."""
        return {}

    def on_units(self, units: Ints) -> Self:
        """Returns the result on the units of a pairing, in its order."""
        return self

    @property
    @abstractmethod
    def change_counts(self) -> tuple[int, int]:
        """On how many rows or objects it does worse than its baseline, and on how many better."""


def undefined(keys: Sequence[str], reason: str) -> Note:
    """Returns the note that says why those metrics have no value."""
    names = [METRICS[key].name for key in keys]
    subject = f"{', '.join(names[:-1])} and {names[-1]} are" if len(names) > 1 else f"{names[0]} is"
    return Note("undefined-metric", f"{subject} n/a: {reason}.")
