"""The ranking task's figures, layout and checks."""

from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RankingRun
from workbench.evaluation.findings.data_checks import data_findings
from workbench.evaluation.study import Study
from workbench.figures.descriptions.chart import Chart
from workbench.figures.descriptions.records import Records
from workbench.figures.scope import Context, ignoring
from workbench.figures.shared import (
    COMPARE,
    METRIC_LIST,
    REVIEW_FIGURES,
    ROW_INSPECTOR,
    ROWS,
    RUNS,
    SLICE_FIGURES,
    SLICES,
    SPLITS,
    SUMMARY,
    TREND,
    has_inputs,
)
from workbench.figures.spec import FigureSpec, of_result, overlaid
from workbench.figures.view import ViewName
from workbench.tasks.layouts import (
    AFTER_VERDICTS,
    Views,
    across,
    compare_view,
    down,
    overview,
    slices_view,
    with_verdicts,
)
from workbench.tasks.ranking.figures import cut_off_chart, ranked_records
from workbench.tasks.ranking.result import RankingResult
from workbench.tasks.spec import TaskSpec


def _views(study: Study) -> Views:
    query = across(("rows", 50), ("ranked-list", 50))
    views = {
        ViewName.OVERVIEW: overview(down(("cut-off", 55), ("rows metrics", 45)), "ranked-list"),
        ViewName.INSPECT: with_verdicts(query),
        ViewName.REVIEW: with_verdicts(query, AFTER_VERDICTS),
        **compare_view(study, "rows", "cut-off"),
    }
    if has_inputs(study) or len(study.splits(study.result)) > 1:
        views[ViewName.SLICES] = slices_view("splits", "rows explanation")
    return views


def _check(run: RankingRun, positive: str | None, threshold: float | None) -> None:
    if threshold is not None or positive is not None:
        advice = remedy(
            "It has ", OptionValue("k"), ", but no ", OptionValue("threshold"), " or ", OptionValue("positive"), "."
        )
        raise InputError(f"{run.name} was read as ranking.", advice)


RANKING = TaskSpec(
    RankingResult,
    RankingRun,
    figures=(
        SUMMARY,
        FigureSpec("cut-off", "Cut-off", Chart, overlaid(cut_off_chart)),
        *(
            replace(SLICES, applies=has_inputs),
            *SLICE_FIGURES,
            RUNS,
            TREND,
            COMPARE,
            SPLITS,
            ROWS,
            METRIC_LIST,
            ROW_INSPECTOR,
            *REVIEW_FIGURES[1:],
        ),
        FigureSpec(
            "ranked-list",
            "Ranked list",
            Records,
            of_result(ranked_records),
            follows_current=True,
            ignores=ignoring(Context.BASELINE),
        ),
    ),
    views=_views,
    study_findings=data_findings,
    report_figures=("cut-off",),
    options=frozenset({"k"}),
    check=_check,
)
