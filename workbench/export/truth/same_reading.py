"""What a corrected table needs so that it is read as its original was: its mark for a gap, and its positive class."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from workbench.core.options import Role
from workbench.core.runs import BinaryRun, ClassificationRun, TableRun
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.class_labels import named_positive

_GAP_MARKS = ("NA", "NaN", "N/A", "null", "<NA>", "#N/A")  # pandas reads them all as missing


def gap_mark(runs: Sequence[TableRun]) -> str:
    """Returns a text for a missing label. It is none that the predictions use, since that would make it a class."""
    taken: set[str] = set()
    for run in runs:
        table = run.dataset.source
        if not isinstance(run, ClassificationRun) or not isinstance(table, Table):
            continue
        taken.update(run.dataset.classes)
        taken.update(re.split(r"[_ .=]", header)[-1] for header in table.headers)
        for column in table.columns:
            if (Role.PREDICTED, column.name) in run.roles:
                taken.update(column.spellings[0])
    keys = set(map(label_key, taken))
    if any(
        name.isupper() and len(name) > 1
        for run in runs
        if isinstance(run, ClassificationRun)
        for name in run.dataset.classes
    ):
        keys.add("na")  # which might pass for a code like them
    return next((mark for mark in _GAP_MARKS if label_key(mark) not in keys), "?")


def positive_to_state(runs: Sequence[TableRun]) -> str | None:
    """Returns the positive class if it is so as the rarer one, and the corrections have put an end to that."""
    by_model: defaultdict[str, list[BinaryRun]] = defaultdict(list)
    for run in runs:
        if isinstance(run, BinaryRun):
            by_model[run.model].append(run)
    for splits in by_model.values():
        negative, positive = splits[0].class_numbers or splits[0].dataset.classes
        if named_positive([negative, positive]):
            continue
        lead_before = sum(_lead_of_positives(run.original or run) for run in splits)
        lead_after = sum(map(_lead_of_positives, splits))
        if lead_before <= 0 <= lead_after and lead_before != lead_after:
            return positive
    return None


def _lead_of_positives(run: TableRun) -> int:
    assert isinstance(run, BinaryRun)
    return 2 * int(np.count_nonzero(run.dataset.truth == 1)) - len(run.dataset)
