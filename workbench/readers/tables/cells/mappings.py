"""Cells that give each label its score: {'cat': 0.9, 'dog': 0.1}, or a list of records with a label and a score."""

import re
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.table import check_shape
from workbench.utils.arrays import Floats

_LABEL = r"""(?:np\.\w+\()?(?:'([^']*)'|"([^"]*)"|([\w.]+))\)?"""
_NUMBER = r"(?:np\.\w+\()?([-+.\de]+)"
_FORMS = {
    "[{": re.compile(rf"""['"]label['"]: ?{_LABEL}, ?['"](?:score|prob\w*|confidence)['"]: ?{_NUMBER}"""),
    "{": re.compile(rf"[{{,] ?{_LABEL}: ?{_NUMBER}"),
}


def columns_by_label(column: Column) -> list[Column]:
    """Empty unless every filled cell scores the same labels. They are named as nested keys are."""
    start = column.sample[0] if column.sample else ""
    if (form := next((form for opening, form in _FORMS.items() if start.startswith(opening)), None)) is None:
        return []

    def scores_in(text: str) -> dict[str, str]:
        return {"".join(spellings): score for *spellings, score in form.findall(text)}

    if len(labels := scores_in(start).keys()) < 2:
        return []
    check_shape(column.origin.path, len(column.cells), len(labels))
    rows = list(map(scores_in, column.texts.to_pylist()))
    if any(row and row.keys() != labels for row in rows):
        return []
    return [
        column.derived(f"{column.name}.{label}", pa.array([row.get(label, "") for row in rows])) for label in labels
    ]


def ranked_labels(column: Column) -> tuple[NDArray[Any], Floats] | None:
    """Returns the labels and the scores, shaped (k, rows), of lists of k records whose labels differ between rows."""
    form = _FORMS["[{"]
    first = form.findall(column.cell(0))
    if len(first) < 2:
        return None
    rows = [form.findall(column.cell(row)) for row in range(len(column.cells))]
    if any(len(row) not in (0, len(first)) for row in rows):
        return None
    labels = np.array([["".join(each[:-1]) for each in row] or [""] * len(first) for row in rows], dtype=object).T
    if column.is_text and len(set(labels.ravel()) - {""}) == len(first):
        return None  # columns_by_label reads these, which may be a multilabel model's
    texts = pa.array([each[-1] for row in rows for each in row or [("nan",)] * len(first)])
    return labels, column.derived(column.name, texts).numbers.reshape(len(rows), -1).T
