"""The context that drives every figure, and what a caption says of any part of it that its figure does not follow."""

from collections.abc import Callable, Collection
from enum import Enum, auto

from workbench.evaluation.study import Study
from workbench.figures.view import View
from workbench.utils.text import joined

ALL_MODELS = "All models"
_LONGEST_NAME = 16


class Context(Enum):
    RUN = auto()
    BASELINE = auto()
    CLASS = auto()
    FILTER = auto()
    THRESHOLD = auto()


Ignored = Callable[[Study, View], Collection[Context]]


def ignoring(*contexts: Context) -> Ignored:
    return lambda study, view: contexts


def unfollowed_words(study: Study, *contexts: Context) -> str:
    """Returns what a figure says if it does not follow those parts of the context, as far as they are set."""
    return joined(*(_words(study, context) for context in contexts))


def _words(study: Study, context: Context) -> str:
    result = study.result
    match context:
        case Context.RUN if len(study.unfiltered) > 1:
            return ALL_MODELS
        case Context.BASELINE if result.baseline:
            return f"{result.run.model if len(result.run.model) <= _LONGEST_NAME else 'This model'} alone"
        case Context.CLASS if result.classes and result.classes.focus is not None:
            return "All classes"
        case Context.FILTER if study.where:
            return "Without the filter"
        case Context.THRESHOLD if result.thresholding and result.thresholding.slider_scores:
            # Like for like still follows the baseline's.
            return f"Independent of the {result.thresholding.name.lower()}{' in view' if result.baseline else ''}"
    return ""
