"""Reviewing the labels of a result from a table."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self, cast

import numpy as np

from workbench.core.corrections import ASK_TAG, Action, Correction
from workbench.core.runs import TableRun
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import ASK_WORDS, Corrected, FoundTags, Numbered, Review, SuspectList, Verdict
from workbench.evaluation.tables.row_corrections import correct_rows, identify_rows, name_row, tagged_rows
from workbench.evaluation.tables.rows import TableRows
from workbench.utils.arrays import Floats, Ints, first_place


class TableReview(Review):
    run: TableRun
    result: Result
    items = Sibling[TableRows]()

    @property
    def verdict_words(self) -> Mapping[Verdict, str]:
        return {
            Verdict.CONFIRM: "Label is right",
            Verdict.PREDICTED_LABEL: "Use the prediction",
            Verdict.RELABEL: "Relabel…",
            Verdict.EXCLUDE: "Exclude",
            **ASK_WORDS,
        }

    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        return correct_rows(self, corrections, peers)

    def find_tags(self, tags: Numbered, peers: Sequence[Self], corrected: Any) -> FoundTags:
        return tagged_rows(self, tags, peers)

    def tag(self, item: int, name: str) -> Correction:
        return Correction(Action.TAG, tag=name, **self._row_names(item))

    def _row_names(self, row: int) -> dict[str, Any]:
        return name_row(cast(TableRun, self.result.run_as_read), int(self.items.ids[row]))

    def line_of(self, correction: Correction) -> str:
        if correction.row is None or correction.run != self.run.name:
            return ""
        row = first_place(self.run.position, correction.row - 1)
        return "" if row is None else str(self.run.dataset.source.place(int(self.items.ids[row])) or "")

    def identified(self, corrections: Numbered, peers: Sequence[Self]) -> Numbered:
        return identify_rows(self, corrections, peers)

    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        if verdict is Verdict.ASK:
            return self.tag(item, ASK_TAG)
        if verdict not in self.verdict_words:
            return None
        if verdict is Verdict.PREDICTED_LABEL and (label := self._predicted_label(item, target)) is None:
            return None
        action = {Verdict.CONFIRM: Action.CONFIRM, Verdict.EXCLUDE: Action.EXCLUDE}.get(verdict, Action.RELABEL)
        names = self._row_names(item)
        if action is Action.RELABEL:
            names = names | {
                {tuple: "labels", float: "value"}.get(type(label), "label"): "" if label is None else label
            }
        return Correction(action, **names)

    def _predicted_label(self, row: int, target: int | None) -> Any:
        """Returns the row's prediction, or a suspect's `target`, as a label. It is None if that is the truth."""
        return None

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        nothing = np.empty(0, dtype=int)
        return SuspectList(nothing, np.empty(0), (), nothing)

    def mean_over_models(
        self, others: Sequence[Self], values: Callable[[Self, Ints, Ints], Floats], rows: Ints
    ) -> Floats:
        """Averages some value of those rows over this model and the others that have them.

        `values` takes a model, its own indices of some of the rows, and their places among the `rows`.
        """
        total, count = values(self, rows, np.arange(len(rows))).astype(float), np.ones(len(rows))
        for other in others:
            pairing, theirs = self.pairing(other), np.full(self.units, -1)
            theirs[pairing.own] = pairing.other
            places = np.flatnonzero(theirs[rows] >= 0)
            total[places] += values(other, theirs[rows[places]], places)
            count[places] += 1
        mean: Floats = total / count
        return mean

    @property
    def labelled_items(self) -> Ints:
        return np.arange(self.units)
