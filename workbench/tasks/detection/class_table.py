"""The table of a detector's classes: their AP, their counts and their main errors."""

from collections.abc import Collection, Sequence
from functools import partial

import numpy as np

from workbench.evaluation.results.class_data import ClassTable
from workbench.evaluation.results.listing import label_field
from workbench.evaluation.selection import Outcome
from workbench.metrics.detection.error_types import ErrorType
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.tasks.detection.stages import IouScores
from workbench.utils.arrays import Floats, Ints

_MAIN_ERROR = "The error type that costs the class most AP. Without scores, it is the commonest type."


def box_class_table(
    classes: Sequence[str],
    operating: OperatingCounts,
    scores: IouScores,
    error_counts: Ints,
    *,
    ap_columns: dict[str, Floats] | None,
    thresholds: Floats | None,
    undefined: Collection[str],
) -> ClassTable:
    """Returns a row for each class. `ap_columns` is None without scores, and the `undefined` columns are hidden."""
    blank = np.full(len(classes), np.nan)
    columns: dict[str, Floats | Ints] = {
        **(ap_columns or dict.fromkeys(("ap", "ap50"), blank)),
        **ClassTable.of(classes, operating.counts).columns,
    }
    columns |= {key: blank for key in undefined if key in columns}
    if thresholds is not None:
        columns["threshold"] = thresholds
    names = [*(Outcome(kind).words for kind in ErrorType), ""]
    main_errors = partial(_main_errors, scores, error_counts, ap_columns is not None)
    if ap_columns is None:
        hidden = ("ap", "ap50", *undefined)
    else:
        hidden = ("f1", *undefined) if thresholds is None else ("f1", "ap50", *undefined)
    return ClassTable(
        classes, columns, hidden=hidden, extra=(label_field("Main error", main_errors, names, _MAIN_ERROR),)
    )


def _main_errors(scores: IouScores, counts: Ints, has_scores: bool, classes: Ints) -> Ints:
    """Returns each class's main error type, or the number after the last type if it has no error that costs any."""
    costs = np.nan_to_num(scores.gains[:, classes]) if has_scores else counts[:, classes]
    return np.where((costs > 1e-12).any(axis=0), costs.argmax(axis=0), len(ErrorType))
