"""The truth's own columns under the corrections, so that a filter or a slice by one follows the verdicts."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from workbench.core.corrections import Action, Correction
from workbench.core.datasets import ClassDataset, MultilabelDataset
from workbench.core.options import Role
from workbench.core.runs import TableRun
from workbench.core.source_table import Feature
from workbench.utils.arrays import Bools


def corrected_feature(run: TableRun, column: int) -> Feature:
    """Returns the column for every row of the source. Merges do not change it, so it keeps the file's classes.

    A relabelled row takes the value of a row that had its new label, which is how the file spells that label.
    """
    source, names = run.dataset.source, [name for role, name in run.roles if role is Role.TRUTH]
    feature, name = source.feature(column), source.headers[column]
    if run.original is None or name not in names:
        return feature
    relabelled = defaultdict[str, list[int]](list)
    for source_row, correction in run.verdicts.items():
        if correction.action is Action.RELABEL:
            relabelled[correction.new_label].append(source_row)
    values, labels = feature.values.astype(float), list(feature.labels or ())
    for rows in relabelled.values():
        is_alike, text = _new_cell(run.original, run.verdicts[rows[0]], names.index(name) if len(names) > 1 else None)
        if is_alike.any():
            values[rows] = feature.values[run.original.dataset.source_rows[is_alike.argmax()]]
        elif feature.labels is None:
            values[rows] = _number(text)
        else:
            labels += [] if text in labels else [text]
            values[rows] = labels.index(text)
    return replace(feature, values=values, labels=None if feature.labels is None else labels)


def _new_cell(run: TableRun, correction: Correction, mark: int | None) -> tuple[Bools, str]:
    """Returns which rows have the new cell already, and its text. `mark` is its place if each label has a column."""
    dataset = run.dataset
    new = dataset.read_label(correction)
    if isinstance(dataset, ClassDataset):
        text = (run.class_numbers or dataset.classes)[new]
        return dataset.truth == new, text if mark is None else str(int(run.truth_labels[mark] == text))
    if not isinstance(dataset, MultilabelDataset):
        return np.zeros(0, dtype=bool), repr(new)
    if mark is None:
        return np.asarray((dataset.truth == new[:, None]).all(axis=0)), correction.new_label
    return dataset.truth[mark] == new[mark], str(int(new[mark]))


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
