"""Spelling a new label as its table spells the others. Where another row has that label, its cell is copied."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.datasets import ClassDataset, MultilabelDataset, RegressionDataset
from workbench.core.options import Role
from workbench.core.runs import TableRun
from workbench.export.truth.sheet import CannotPatchError, Sheet
from workbench.readers.tables.cells.numbers import marks_that_fit
from workbench.readers.tables.cells.spelling import find_label, label_key
from workbench.readers.tables.cells.table import Table
from workbench.utils.arrays import Bools
from workbench.utils.caching import cached_property

_MARK = re.compile(r"(?<![\w.])(?:true|false|\d[\d.]*(?:e[-+]?\d+)?)", re.IGNORECASE)
_OPPOSITES = {"true": "false", "false": "true", "yes": "no", "no": "yes"}


class LabelCells:
    """The cells that hold the truth of a run as it was read. A row is an index into its dataset."""

    def __init__(self, run: TableRun, headers: Sequence[str], sheet: Sheet) -> None:
        table, dataset = run.dataset.source, run.dataset
        assert isinstance(table, Table)
        assert isinstance(dataset, ClassDataset | MultilabelDataset | RegressionDataset)
        names = {name for role, name in run.roles if role is Role.TRUTH}
        own = [c for c in table.columns_for(Role.TRUTH) if (c.element.of if c.element else c.name) in names]
        written = (c.name.removesuffix(c.suffix) for c in own)
        self.columns = list(
            dict.fromkeys(name if name in headers else c.written_name for name, c in zip(written, own, strict=True))
        )
        if not own or not set(self.columns) <= set(headers):
            raise CannotPatchError
        # A row that only another model's file lists has the place 0, and no cells here.
        self.places = own[0].origin.places[dataset.source_rows]
        self._run, self._dataset, self._sheet, self._first, self._has_marks = run, dataset, sheet, own[0], len(own) > 1

    def spelled(self, row: int, truth: Any) -> dict[str, Any]:
        """Returns the values, by column, that give the row that truth: a class index, a mask of labels or a number."""
        dataset, column = self._dataset, self.columns[0]
        if isinstance(dataset, RegressionDataset):
            return {column: self._number(self._cell(row, column), float(truth))}
        alike = self._first_rows.get(_keys_of(np.asarray(truth)[..., None]).item())
        if alike is not None:
            return {name: self._cell(alike, name) for name in self.columns}
        names = self._run.class_numbers or dataset.classes
        labels = [names[index] for index in (np.flatnonzero(truth) if np.ndim(truth) else [truth])]
        if self._has_marks:
            wanted = {find_label(label, self._run.truth_labels) for label in labels}
            return self._marked(row, np.array([at in wanted for at in range(len(self._run.truth_labels))]))
        if isinstance(dataset, MultilabelDataset):
            return {column: _set_like(self._cell(self._fullest_row, column), labels)}
        return {column: _typed_like(self._cell(row, column), labels[0])}

    @cached_property
    def _first_rows(self) -> dict[Any, int]:
        """The first row with each truth, by its key."""
        in_file = np.flatnonzero(self.places)
        keys, firsts = np.unique(_keys_of(self._dataset.truth[..., in_file]), return_index=True)
        return dict(zip(keys.tolist(), in_file[firsts].tolist(), strict=True))

    @cached_property
    def _fullest_row(self) -> int:
        """The row with the most labels, which shows the most of the style."""
        return int(np.where(self.places > 0, self._dataset.truth.sum(axis=0), -1).argmax())

    @cached_property
    def _has_decimal_comma(self) -> bool:
        fits = [marks_that_fit(cell) for cell in self._first.sample]
        return {","} in fits or (self._first.origin.number_style.mark == "," and {"."} not in fits)

    def _cell(self, row: int, column: str) -> Any:
        return self._sheet.get(int(self.places[row]), column)

    def _marked(self, row: int, marks: Bools) -> dict[str, Any]:
        cells = [self._cell(row, name) for name in self.columns]
        if len(cells) > 1:
            return dict(zip(self.columns, map(_mark_like, cells, marks.tolist()), strict=True))
        if isinstance(cells[0], list):
            return {self.columns[0]: list(map(_mark_like, cells[0], marks.tolist()))}
        if not isinstance(cells[0], str):
            raise CannotPatchError
        wanted = iter(marks.tolist())
        return {self.columns[0]: _MARK.sub(lambda old: _mark_like(old[0], next(wanted)), cells[0], count=len(marks))}

    def _number(self, old: Any, value: float) -> Any:
        number = int(value) if value.is_integer() and abs(value) < 2**53 else value
        if not isinstance(old, str):
            return number if isinstance(old, int) else value
        style, has_comma = self._first.origin.number_style, self._has_decimal_comma
        # With three decimals, the mark could be taken for one that groups thousands.
        is_doubtful = len(marks_that_fit(str(number))) > 1 and "." in str(number)
        text = f"{number}0" if is_doubtful and (has_comma or style.points_may_group) else str(number)
        return text.replace(".", ",") if has_comma else text


def _keys_of(truth: NDArray[Any]) -> NDArray[Any]:
    """Returns a key for each row: its class index, or the packed bits of a truth shaped (labels, rows)."""
    if truth.ndim == 1:
        return truth
    bits = np.ascontiguousarray(np.packbits(truth, axis=0).T)
    return bits.view(f"V{bits.shape[1]}").ravel()


def _mark_like(old: Any, is_set: bool) -> Any:
    if not isinstance(old, str):
        return type(old)(is_set)
    word = old.strip()
    if (label_key(word) in ("1", "yes")) == is_set:
        return old
    if opposite := _OPPOSITES.get(word.lower()):
        return old.replace(
            word, opposite.upper() if word.isupper() else opposite.title() if word.istitle() else opposite
        )
    digit = str(int(is_set))
    return old.replace(word, digit + word[1:] if word[0] in "01" else digit)


def _typed_like(old: Any, label: str) -> Any:
    if isinstance(old, bool):
        return label_key(label) == "1"
    if isinstance(old, int | float):
        with suppress(ValueError):
            return type(old)(label)
    return label


def _set_like(model: Any, labels: list[str]) -> Any:
    """Returns the set in the style of the `model`, which is another row's cell."""
    if isinstance(model, list):
        return [_typed_like(model[0] if model else "", label) for label in labels]
    text = str(model).strip()
    if not (brackets := re.fullmatch(r"(c?[\[({])(.*)([\])}])", text, re.DOTALL)):
        separator = re.search(r" *[|;,] *", text)
        return (separator[0] if separator else " " if " " in text else "|").join(labels)
    if '"' in text:
        labels = [json.dumps(label, ensure_ascii=False) for label in labels]
    elif "'" in text:
        labels = list(map(repr, labels))
    separator = re.search(", *", brackets[2])
    return brackets[1] + (separator[0] if separator else ", ").join(labels) + brackets[3]
