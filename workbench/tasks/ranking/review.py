"""Reviewing the labels of a ranking."""

from collections.abc import Mapping

from workbench.core.runs import RankingRun
from workbench.evaluation.results.review import ASK_WORDS, Verdict
from workbench.evaluation.tables.review import TableReview


class RankingReview(TableReview):
    run: RankingRun

    @property
    def verdict_words(self) -> Mapping[Verdict, str]:
        return {
            Verdict.CONFIRM: "Judgements are right",
            Verdict.EXCLUDE: "Exclude",
            **ASK_WORDS,
        }
