"""Noticing a call in scikit-learn's order, with the truth first and the predictions second."""

from pathlib import Path

import numpy as np
import pandas as pd

from workbench.core.notes import Note
from workbench.core.options import Role
from workbench.readers.in_memory.coco import Coco
from workbench.readers.in_memory.sources import Content
from workbench.readers.in_memory.values import Values, as_numbers, distinct_labels, flattened, has_fractions
from workbench.readers.tables.cells.names import names_output, role_of

SWAPPED = "arguments-swapped"
_MOST_CLASSES = 20  # more whole numbers than these, against two labels, are scores


def swap_note(predictions: Content, truth: Content) -> Note | None:
    """Returns a note if what was given as the predictions looks like the truth, and the other way round."""
    if isinstance(truth, Coco):
        is_swapped = truth.has_scores and isinstance(predictions, Coco) and not predictions.has_scores
        return _note("holds annotations and the second detections", "y_pred") if is_swapped else None
    if isinstance(predictions, Path | Coco) or isinstance(truth, Path):
        return None
    first, second = flattened(predictions), flattened(truth)
    if _are_labels_and_scores(first, second):
        return _note("holds labels and the second scores", "y_score")
    if isinstance(first, pd.Series) and isinstance(second, pd.Series):
        first_name, second_name = str(first.name), str(second.name)
        if role_of(first_name) is Role.TRUTH and names_output(second_name):
            keyword = "y_score" if role_of(second_name) is Role.SCORE else "y_pred"
            return _note(f'is named "{first_name}" and the second "{second_name}"', keyword)
    return None


def keyword_swap_note(y_true: Values, y_pred: Values) -> Note | None:
    """Returns a note if a regression's truth looks like scores, and its predictions like labels."""
    if not _are_labels_and_scores(flattened(y_pred), flattened(y_true)):
        return None
    return Note(
        SWAPPED,
        "The arguments look swapped: y_pred holds labels and y_true scores, which was scored as a regression. "
        "Pass the labels as y_true, and the scores as y_score.",
    )


def _note(evidence: str, keyword: str) -> Note:
    return Note(
        SWAPPED,
        f"The arguments look swapped: the first {evidence}, but the predictions come first and the truth second. "
        f"Write y_true=..., {keyword}=... to say which is which.",
    )


def _are_labels_and_scores(first: Values, second: Values) -> bool:
    """A regression's predictions may be rounded or constant, so a few whole numbers alone show nothing."""
    scores = as_numbers(second)
    if scores is None or not scores.size or len(first) != len(second) or has_fractions(first):
        return False
    if scores.ndim > 1:
        # A table of truth has numbers too, such as an id and a price, but they are not all shares.
        are_scores = isinstance(second, np.ndarray) or _are_shares(scores)
        return are_scores and has_fractions(scores) and (first.ndim == 1 or first.shape == scores.shape)
    if not isinstance(first, pd.Series) or not (labels := distinct_labels(first)):
        return False
    if set(labels) in ({0, 1}, {-1, 1}):
        return has_fractions(scores) or len(np.unique(scores[~np.isnan(scores)])) > _MOST_CLASSES
    are_words = bool(pd.to_numeric(pd.Series(labels, dtype=object), errors="coerce").isna().all())
    return has_fractions(scores) and (are_words or (len(labels) == 2 and _are_shares(scores)))


def _are_shares(numbers: Values) -> bool:
    return not np.any((numbers < 0) | (numbers > 1))
