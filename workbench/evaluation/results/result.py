"""A result: a run's numbers under some settings, and the parts that its task has."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Self

from workbench.core.geometry import Shape
from workbench.core.inventory import InputItem, unused_input_notes
from workbench.core.notes import Note
from workbench.evaluation.filtering.syntax import Filter, Test
from workbench.evaluation.results.calibration import Calibration
from workbench.evaluation.results.causes import Causes
from workbench.evaluation.results.class_data import BinaryScores
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.forecast import Forecast
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.objects import Objects
from workbench.evaluation.results.part import ABSENT, PartOf
from workbench.evaluation.results.review import Review
from workbench.evaluation.results.scored_run import AREAS_OF_A_CLASS, ScoredRun
from workbench.evaluation.results.thresholding import Thresholding
from workbench.evaluation.selection import Selection
from workbench.metrics.detection.protocol_scores import ALL_RANKED_KEYS
from workbench.metrics.registry import METRICS, Values
from workbench.utils.arrays import Bools, Ints
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress


class Result(ScoredRun):
    """Code outside `tasks/` asks a result for a part, and never which task it has. A part that it lacks is None."""

    items: PartOf[Items]
    columns: PartOf[ItemColumns]
    review: PartOf[Review]
    causes: PartOf[Causes]
    classes: PartOf[Classes | None] = ABSENT
    thresholding: PartOf[Thresholding | None] = ABSENT
    calibration: PartOf[Calibration | None] = ABSENT
    forecast: PartOf[Forecast | None] = ABSENT
    images: PartOf[ImageItems | None] = ABSENT
    objects: PartOf[Objects | None] = ABSENT

    @cached_property
    def metrics(self) -> Values:
        return self.with_cost(self._metrics())

    def with_cost(self, values: Values) -> Values:
        """Returns those metrics with their total cost, if costs are set."""
        if self.thresholding and self.settings.costs:
            return values | {"cost": self.thresholding.total_cost(self.settings.costs, values)}
        return values

    @abstractmethod
    def _metrics(self) -> Values: ...

    @property
    def is_naive(self) -> bool:
        """Whether it is a naive forecast, which is there for the other models to beat."""
        return False

    def accepts(self, selection: Selection) -> bool:
        """Returns whether the run has the classes and columns that the selection names."""
        parts = (self.items, self.review, self.causes, self.classes, self.calibration)
        return any(part.accepts(selection) for part in parts if part)

    def prepare(self, progress: Progress) -> None:
        """Does the longest work now, where it can report its progress and be cancelled."""

    @property
    @abstractmethod
    def headline(self) -> tuple[str, ...]:
        """The keys of the metrics to read first."""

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

    @abstractmethod
    def subset(self, mask: Bools) -> Self | None:
        """Returns the result on those items alone, at the same threshold, or None if that leaves nothing."""

    def under(self, condition: Filter, test: Test | None = None) -> Self | None:
        """Returns the result under a filter, or None if that leaves nothing. Raises `InputError` if it does not fit."""
        return self.subset(condition.mask(test or self.columns.passes))

    def promised(self, key: str) -> float | None:
        """Returns the value that the model itself states for the metric, as an 80% interval does for its coverage."""
        return self.items.interval_level if key == "coverage" else None

    def incomparable(self, other: Self) -> dict[str, str]:
        """Returns the keys of the metrics that mean something else in the other run, each with the reason."""
        return {}

    def on_units(self, units: Ints) -> Self:
        """Returns the result on the units of a pairing, in its order."""
        return self

    def error_measures(self) -> list[ErrorMeasure]:
        """Returns the errors of single items, among which weak slices are sought."""
        return self.items.error_measures()


def undefined(keys: Sequence[str], reason: str) -> Note:
    """Returns the note that says why those metrics have no value."""
    names = [METRICS[key].name for key in keys]
    subject = f"{', '.join(names[:-1])} and {names[-1]} are" if len(names) > 1 else f"{names[0]} is"
    return Note("undefined-metric", f"{subject} n/a: {reason}.")


def movable_threshold(result: Result | None) -> Thresholding | None:
    """Returns the result's thresholding if there are scores for a threshold to cut, and otherwise None."""
    thresholding = result.thresholding if result else None
    return thresholding if thresholding and thresholding.binary_scores else None


def slider_scores(result: Result | None) -> BinaryScores | None:
    """Returns the scores along which the result's threshold can be set by hand, or None if it has no threshold."""
    return result.thresholding.slider_scores if result and result.thresholding else None


def focus_choices(result: Result | None) -> Sequence[str]:
    return result.classes.focus_choices if result and result.classes else ()


def positive_choices(result: Result | None) -> Sequence[str]:
    return result.classes.positive_choices if result and result.classes else ()


def is_drawable(result: Result | None) -> bool:
    """Returns whether a reviewer can draw the result's objects, as only upright boxes can be."""
    return result is not None and result.objects is not None and result.objects.shape is Shape.BOX


def needs_threshold(result: Result, key: str) -> bool:
    """Returns whether the metric of that key moves with the threshold, as a recall does and an area does not."""
    return key not in (*result.score_keys, *AREAS_OF_A_CLASS, *ALL_RANKED_KEYS)
