"""What only some results offer. Code outside `tasks/` asks for a capability, and never for a task."""

from abc import abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from workbench.core.corrections import Correction
from workbench.core.errors import InputError
from workbench.core.geometry import Box, Shape
from workbench.core.images import Images
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import Run
from workbench.evaluation.results.class_data import BinaryScores, ClassTable, Confusion, MicroAverage
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Numbered, Reviewable
from workbench.evaluation.selection import Bin, Cell, OfClass, Selection
from workbench.metrics.calibration import CalibrationData, Reliability
from workbench.metrics.class_scores import OneVsRest
from workbench.metrics.costs import CostCurve, Costs, FixedCostCurve, near_best_range
from workbench.metrics.detection.protocols import Protocol
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores
from workbench.metrics.support import THIN
from workbench.utils.arrays import Bools, Counts, Floats, Ints
from workbench.utils.caching import cached_property, stage
from workbench.utils.numbers import format_amount, format_shortest
from workbench.utils.text import plural


class HasClasses(Result):
    """It has a confusion matrix, and metrics for each class."""

    @property
    def class_key(self) -> str:
        """The metric that classes are compared by."""
        return "f1"

    @property
    @abstractmethod
    def classes(self) -> Sequence[str]: ...

    @cached_property
    def confusion(self) -> Confusion:
        return self._confusion()

    @abstractmethod
    def _confusion(self) -> Confusion: ...

    @property
    @abstractmethod
    def class_table(self) -> ClassTable: ...

    @property
    def class_support(self) -> Counts:
        """Each class's number of true rows or objects; with weights, the effective one."""
        return self.class_table.columns["support"]

    @property
    @abstractmethod
    def class_support_noun(self) -> str:
        """What `class_support` counts, in the plural."""

    @property
    def thin_classes(self) -> Bools:
        """Whether each class has too few true rows or objects to go by."""
        return np.round(self.class_support) < THIN

    def class_listing(self) -> Listing:
        """Returns the `class_table` with its thin classes marked."""
        meaning = f"A class with under {THIN} {self.class_support_noun} has too few to go by."
        return replace(self.class_table.listing(), faint=self.thin_classes, faint_meaning=meaning)

    @property
    def positive_choices(self) -> Sequence[str]:
        """The classes that can be made the positive one, with the present one first."""
        return ()

    @property
    def focus_choices(self) -> Sequence[str]:
        """The classes that can be looked at one at a time."""
        return () if self.positive_choices else self.classes

    @cached_property
    def focus(self) -> int | None:
        """The index of the class in view, or None if there is none or this run lacks it."""
        name = self.settings.focus
        return self.focus_choices.index(name) if name in self.focus_choices else None

    @property
    def focus_class(self) -> str | None:
        """The name of the class in view, or None if there is none or this run lacks it."""
        return None if self.focus is None else self.settings.focus

    def focused(self, name: str | None) -> Self:
        return self.at(replace(self.settings, focus=name))

    @property
    @abstractmethod
    def operating_point(self) -> Values:
        """Precision, recall, F1 and the counts of the class in view."""

    def accepts(self, selection: Selection) -> bool:
        if isinstance(selection, Cell):
            return {selection.truth, selection.predicted} <= set(self.confusion.sides)
        return selection.name in self.classes if isinstance(selection, OfClass) else super().accepts(selection)


class Thresholded(HasClasses):
    """Its predictions can be cut from scores at a threshold, if the files hold scores."""

    threshold_name: ClassVar[str] = "Threshold"
    has_true_negatives: ClassVar[bool] = True
    threshold_belongs_to_class: ClassVar[bool] = False  # then it is dropped when another class comes into view

    @property
    @abstractmethod
    def binary_scores(self) -> BinaryScores | None:
        """The scores that the threshold cuts, or None if there are none."""

    @property
    def slider_scores(self) -> BinaryScores | None:
        """The scores that a slider runs along. A filter may leave none of `binary_scores`, and yet a threshold."""
        return self.binary_scores

    @abstractmethod
    def why_no_scores(self, figure: str) -> str:
        """Says why that figure cannot be drawn without `binary_scores`, and what would give them."""

    @property
    @abstractmethod
    def threshold(self) -> float:
        """The threshold of the class in view. Only a result with `binary_scores` has one."""

    @property
    @abstractmethod
    def threshold_applies(self) -> bool:
        """False while the predictions do not come from that one threshold, such as a file's own labels."""

    @property
    @abstractmethod
    def scores_are_probabilities(self) -> bool: ...

    @cached_property
    def threshold_text(self) -> str:
        """The threshold with as few digits as give the same counts."""
        is_of_one_class = self.threshold_belongs_to_class or self.settings.class_thresholds
        binary_scores = (self if is_of_one_class else self.focused(None)).binary_scores
        if binary_scores is None:
            # A filter may leave no curve, although the threshold still cuts the predictions.
            return self._parent.at(self.settings).threshold_text if self._parent else format_amount(self.threshold)
        counts = binary_scores.scores.counts
        wanted = counts(self.threshold)
        return format_shortest(float(self.threshold), lambda near: counts(near) == wanted)

    def metric_text(self, key: str, digits: int = 3) -> str:
        is_threshold = key == "threshold" and self.metrics[key] is not None
        return self.threshold_text if is_threshold else super().metric_text(key, digits)

    @cached_property
    def metrics(self) -> Values:
        values = self._metrics()
        return values | {"cost": self._total_cost(self.settings.costs, values)} if self.settings.costs else values

    @abstractmethod
    def _total_cost(self, costs: Costs, values: Values) -> float | None:
        """Returns the cost of all the decisions, given the other metrics."""

    def check_costs(self, costs: Costs) -> None:
        """Raises `InputError` unless the run has the outcomes and the columns that the costs name."""
        if costs.columns:
            raise InputError(f"Costs from a column need a binary or multiclass run, and this is {self.task}.")
        if costs.tn and not self.has_true_negatives:
            raise InputError(f"True negatives cannot have a cost, since {self.task} does not have any.")

    def cost_curve(self, costs: Costs) -> CostCurve:
        """Returns the cost of the class in view at every threshold. Only a result with `binary_scores` has one."""
        assert self.binary_scores is not None
        return FixedCostCurve(self.binary_scores.scores, costs)

    def near_best_costs(self, costs: Costs) -> tuple[float, float, float]:
        """Returns the lowest cost, and the lowest and the highest threshold that come near it."""
        assert self.binary_scores is not None
        return self._near_best_costs(costs, self.binary_scores)

    @stage(entries=2)
    def _near_best_costs(self, costs: Costs, scores: BinaryScores) -> tuple[float, float, float]:
        return near_best_range(self.cost_curve(costs))

    @property
    def starts_at_best_f1(self) -> bool:
        """Whether no threshold has been set, and the one in use was taken from the very data that it is scored on."""
        return False

    @property
    def threshold_origin(self) -> str:
        """Such as "best F1 on these images" for a threshold that `starts_at_best_f1`. Otherwise it is empty."""
        return f"best F1 on these {plural(self.unit_noun)}" if self.starts_at_best_f1 else ""

    def starting_threshold_notes(self) -> Iterator[Note]:
        if self.starts_at_best_f1:
            message = (
                f"The {self.threshold_name.lower()} starts at {self.threshold_text}, which gives the "
                f"{self.threshold_origin}. That flatters F1 a little."
            )
            advice = remedy("Set your own with ", OptionValue("threshold"), ".")
            yield Note("threshold-guessed", message, remedies=(advice,))

    @property
    def saved_above(self) -> float | None:
        """The lowest score, if it is so high that lower ones must have been dropped before the file was saved."""
        return None

    @property
    def conditions(self) -> str:
        if self.settings.class_thresholds and self.focus is None:
            return "Each class at its own threshold"
        return f"Threshold {self.threshold_text}" if self.binary_scores and self.threshold_applies else ""


class HasClassThresholds(Thresholded):
    """Each class can have a threshold of its own."""

    @property
    @abstractmethod
    def has_scores(self) -> bool: ...

    @abstractmethod
    def class_scores(self, index: int) -> SortedScores: ...

    @property
    @abstractmethod
    def shared_threshold(self) -> float:
        """The threshold of every class that has none of its own."""

    @cached_property
    def class_thresholds(self) -> Floats | None:
        """A threshold for each class, or None if all share one."""
        if not (own := dict(self.settings.class_thresholds)):
            return None
        return np.array([own.get(name, self.shared_threshold) for name in self.classes])


class Calibrated(HasClasses):
    """It can hold its probabilities against what came true."""

    @property
    @abstractmethod
    def calibration_data(self) -> CalibrationData | None:
        """None if the scores are not probabilities."""

    def reliability(self, *, quantiles: bool = False, log_from: float = 0) -> Reliability | None:
        """Returns the bins of the reliability diagram: of equal width, equal count, or equal ratio from `log_from`."""
        return self._reliability(self.settings.bins, quantiles, log_from, self.focus)

    @stage(entries=4)
    def _reliability(self, bins: int, quantiles: bool, log_from: float, focus: int | None) -> Reliability | None:
        data = self.calibration_data
        return data.reliability(bins, quantiles=quantiles, log_from=log_from) if data else None

    def accepts(self, selection: Selection) -> bool:
        return self.calibration_data is not None if isinstance(selection, Bin) else super().accepts(selection)


class HasClassCurves(HasClasses):
    """Each class has a ROC and a PR curve against the rest, if the files hold a score for each."""

    @property
    @abstractmethod
    def areas(self) -> OneVsRest | None: ...

    @property
    def micro(self) -> MicroAverage | None:
        """The curves of all classes pooled, where those are not the `binary_scores` already."""
        return None


class HasImages(Reviewable):
    """Its items are images, or lie on them."""

    @property
    @abstractmethod
    def images(self) -> Images: ...

    @property
    @abstractmethod
    def needs_image_sizes(self) -> bool:
        """Whether the files must be read again once the images are found, since those give the sizes in pixels."""

    @abstractmethod
    def image_of(self, items: Ints) -> Ints:
        """Returns the index of each item's image."""

    def item_of(self, image: int) -> int | None:
        """Returns the item that is the whole image, or None if the items only lie on it."""
        return None

    @abstractmethod
    def images_worst_first(self, selection: Selection | None) -> Ints:
        """Returns the images that hold the selection, by how many of its errors they hold."""


class HasObjects(HasImages):
    """Its items are detections and objects, which are matched by their shapes under a protocol."""

    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @property
    @abstractmethod
    def shape_choices(self) -> Sequence[Shape]:
        """The shapes that both the truth and the predictions hold."""

    @property
    @abstractmethod
    def other_shape(self) -> Shape | None:
        """The shape whose AP belongs beside this one's."""

    @property
    def similarity_name(self) -> str:
        return self.shape.similarity_name

    @property
    @abstractmethod
    def protocol(self) -> Protocol:
        """The protocol in use, as it applies to this run."""

    @property
    @abstractmethod
    def protocol_choices(self) -> Sequence[str]:
        """The names of the protocols that the truth has the fields for."""

    @abstractmethod
    def corrected_on(self, corrections: Numbered, images: Collection[int]) -> Run:
        """Returns this uncorrected run with the corrections applied, cut down to those images. It is quick."""

    @abstractmethod
    def redrawn(self, item: int, box: Box) -> Correction:
        """Returns the correction that gives the object that box."""


def is_drawable(result: Result | None) -> bool:
    """Returns whether a reviewer can draw the result's objects, as only upright boxes can be."""
    return isinstance(result, HasObjects) and result.shape is Shape.BOX


class HasPrevalence(Result):
    """It has one positive class, whose share of the rows can be stated."""

    @property
    @abstractmethod
    def positive_share(self) -> float: ...

    @abstractmethod
    def at_prevalence(self, prevalence: float) -> Run:
        """Returns the run with its negatives reweighted to give that share. Raises `InputError` without both."""


class HasCutOff(Result):
    """Its metrics count the top K of ranked lists."""

    @property
    @abstractmethod
    def longest(self) -> int:
        """The length of the longest list."""


def movable_threshold(result: Result | None) -> Thresholded | None:
    """Returns the result if it has a threshold to move, and otherwise None."""
    return result if isinstance(result, Thresholded) and result.binary_scores else None


def slider_scores(result: Result | None) -> BinaryScores | None:
    """Returns the scores along which the result's threshold can be set by hand, or None if it has no threshold."""
    return result.slider_scores if isinstance(result, Thresholded) else None


def focus_choices(result: Result | None) -> Sequence[str]:
    return result.focus_choices if isinstance(result, HasClasses) else ()


def positive_choices(result: Result | None) -> Sequence[str]:
    return result.positive_choices if isinstance(result, HasClasses) else ()
