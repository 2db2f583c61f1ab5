"""Reviewing the labels of a regression."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from workbench.core.runs import RegressionRun
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.review import ASK_WORDS, SuspectList, Verdict
from workbench.evaluation.tables.review import TableReview
from workbench.tasks.regression.rows import RegressionRows

_FAR = 6  # typical errors; for normal ones that is four standard deviations


class RegressionReview(TableReview):
    run: RegressionRun
    items = Sibling[RegressionRows]()

    @property
    def verdict_words(self) -> Mapping[Verdict, str]:
        return {
            Verdict.CONFIRM: "Value is right",
            Verdict.RELABEL: "Type the value…",
            Verdict.EXCLUDE: "Exclude",
            **ASK_WORDS,
        }

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """A value is suspect if the models, on average, miss it by many times the median error."""
        residual = self.mean_over_models(
            others, lambda model, own, _: model.items.values["residual"][own], np.arange(self.units)
        )
        error = np.abs(residual)
        limit = _FAR * (float(np.median(error)) or float(error.mean()))
        rows = np.flatnonzero(error > limit)
        return SuspectList.ranked(rows, 1 - limit / error[rows], [Verdict.EXCLUDE], np.full(len(rows), -1))
