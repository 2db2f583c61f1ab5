"""Selections. Each is a rule, not a list of rows, so it stays true when the threshold moves."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from workbench.metrics.detection.error_types import ErrorType
from workbench.utils.text import quoted

Quantity = Literal["actual", "predicted", "residual", "residual %"]


@dataclass(frozen=True)
class Cell:
    """A cell of the confusion matrix, by the names of its classes. None is the background."""

    truth: str | None
    predicted: str | None


@dataclass(frozen=True)
class OfClass:
    """Whatever is of the class, or is predicted as it."""

    name: str


@dataclass(frozen=True)
class Between:
    quantity: str  # a regression's Quantity, or the name of a column
    low: float
    high: float
    is_column: bool = False


@dataclass(frozen=True)
class Region:
    bounds: tuple[Between, ...]


class Outcome(IntEnum):
    """What became of a detection or an object. The first six are the error types, under the same numbers."""

    CLASSIFICATION = ErrorType.CLS
    LOCALIZATION = ErrorType.LOC
    BOTH = ErrorType.BOTH
    DUPLICATE = ErrorType.DUPE
    BACKGROUND = ErrorType.BKG
    MISSED = ErrorType.MISS
    FALSE_NEGATIVE = 6  # an object whose detection is itself a classification or localization error
    TRUE_POSITIVE = 7
    FOUND = 8  # the object of a true positive
    IGNORED = 9  # a detection that counts neither way
    CROWD = 10  # a crowd, or a difficult object under a protocol that ignores those
    LABELLED = 11  # an object, while there are no predictions
    BELOW_THRESHOLD = 12
    FILTERED_OUT = 13

    @property
    def words(self) -> str:
        return _OUTCOME_WORDS[self]

    @property
    def title(self) -> str:
        """Its name where it stands alone, such as "Localization error"."""
        if self is Outcome.MISSED:
            return "Missed object"
        return f"{self.words} error" if self < Outcome.MISSED else self.words


_OUTCOME_WORDS = {
    Outcome.CLASSIFICATION: "Classification",
    Outcome.LOCALIZATION: "Localization",
    Outcome.BOTH: "Classification + localization",
    Outcome.DUPLICATE: "Duplicate",
    Outcome.BACKGROUND: "Background",
    Outcome.MISSED: "Missed",
    Outcome.FALSE_NEGATIVE: "Found, but wrongly",
    Outcome.TRUE_POSITIVE: "True positive",
    Outcome.FOUND: "Matched object",
    Outcome.IGNORED: "Ignored",
    Outcome.CROWD: "Ignored object",
    Outcome.LABELLED: "Labelled object",
    Outcome.BELOW_THRESHOLD: "Below threshold",
    Outcome.FILTERED_OUT: "Outside the filter",
}


FALSE_POSITIVES = frozenset(outcome for outcome in Outcome if outcome < Outcome.MISSED)
FALSE_NEGATIVES = frozenset({Outcome.MISSED, Outcome.FALSE_NEGATIVE})
TRUE_POSITIVES = frozenset({Outcome.TRUE_POSITIVE})
ERRORS = FALSE_POSITIVES | FALSE_NEGATIVES


@dataclass(frozen=True)
class BoxSelection:
    """The boxes with one of the outcomes, narrowed by whichever other fields are set."""

    outcomes: frozenset[Outcome]
    label: str | None = None
    size: str | None = None  # a size band
    iou: tuple[float, float] | None = None  # from the first, to just under the second
    where: str | None = None  # a filter


@dataclass(frozen=True)
class Skipped:
    """The items that take no part in any metric."""

    unanswered: bool = False  # then they are those that have a truth and no prediction


@dataclass(frozen=True)
class Unanswered:
    """The items that have a truth and no prediction, and count as wrong."""


@dataclass(frozen=True)
class Where:
    """Whatever passes a filter."""

    text: str


@dataclass(frozen=True)
class Bin:
    """The rows whose stated probability lies in a bin of the reliability diagram."""

    low: float
    high: float


@dataclass(frozen=True)
class LeastConfident:
    """At most that share of the rows: those that a classifier is least sure of."""

    share: float


@dataclass(frozen=True)
class Changed:
    """The rows or objects on which this run does better, or worse, than its baseline."""

    for_the_better: bool


@dataclass(frozen=True)
class Suspects:
    """The likely label errors, likeliest first."""


@dataclass(frozen=True)
class RandomSample:
    """A fixed random sample of the labels, in random order."""


@dataclass(frozen=True)
class Tagged:
    name: str


@dataclass(frozen=True)
class Untagged:
    """The errors that have no tag."""


@dataclass(frozen=True)
class ErrorSample:
    """A random sample of the errors, in random order."""


@dataclass(frozen=True)
class Similar:
    """An item, and then those that look most like it. It lists their ids, since no rule finds them quickly."""

    ids: tuple[int, ...]


@dataclass(frozen=True)
class WrongPixels:
    """The wrong pixels of label images that lie near an edge between true classes, or else the other wrong ones."""

    near_edge: bool


_FIXED_NAMES: dict[object, str] = {
    Untagged(): "Errors without a tag",
    ErrorSample(): "Random sample of errors",
    WrongPixels(near_edge=True): "Wrong pixels near an edge",
    WrongPixels(near_edge=False): "Wrong pixels away from edges",
    Suspects(): "Suspected label errors",
    RandomSample(): "Random sample of labels",
    Unanswered(): "Unanswered, and counted as wrong",
    Skipped(): "Skipped rows",
    Skipped(unanswered=True): "Unanswered, and left out",
}

Selection = (
    Cell
    | OfClass
    | Region
    | BoxSelection
    | Skipped
    | Where
    | Bin
    | Changed
    | Suspects
    | RandomSample
    | LeastConfident
    | Unanswered
    | Tagged
    | Untagged
    | ErrorSample
    | Similar
    | WrongPixels
)


def selection_name(selection: Selection) -> str:
    """Returns the name of a selection that is called the same in every task."""
    if isinstance(selection, Tagged):
        return f"Tagged {quoted(selection.name)}"
    return "Look-alikes" if isinstance(selection, Similar) else _FIXED_NAMES[selection]


def has_own_order(selection: Selection | None) -> bool:
    return isinstance(selection, Suspects | RandomSample | ErrorSample | Similar)


def is_whole_list(selection: Selection | None) -> bool:
    """Returns whether the selection holds items of every class, whichever is in view."""
    return has_own_order(selection) or isinstance(selection, Skipped | Tagged | Untagged | WrongPixels)


def is_within_class(selection: Selection | None) -> bool:
    """Returns whether a class in view narrows the selection. The others name their own class, or are whole lists."""
    if isinstance(selection, BoxSelection):
        return selection.label is None
    return not (isinstance(selection, Cell | OfClass) or is_whole_list(selection))
