"""The regression task's figures, layout and checks."""

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RegressionRun
from workbench.evaluation.findings.data_checks import data_findings
from workbench.evaluation.study import Study
from workbench.figures.builders.features import features_figure
from workbench.figures.descriptions.chart import Chart
from workbench.figures.scope import Context, ignoring
from workbench.figures.shared import SUMMARY, TABLE_FIGURES
from workbench.figures.spec import FigureSpec, ViewChoice, of_result
from workbench.figures.view import ViewName
from workbench.tasks.layouts import Views, compare_view, down, overview, table_views
from workbench.tasks.regression.figures import (
    error_groups,
    histogram_chart,
    predicted_actual_chart,
    qq_chart,
    residuals_chart,
)
from workbench.tasks.regression.findings import regression_findings
from workbench.tasks.regression.over_time import over_time_chart, series_offer
from workbench.tasks.regression.result import RegressionResult
from workbench.tasks.spec import TaskSpec


def _views(study: Study) -> Views:
    main = down(("predicted-actual over-time", 62), ("rows metrics", 38))
    return {
        ViewName.OVERVIEW: overview(main, down(("residuals", 52), ("histogram qq", 48))),
        **table_views(study, "residuals"),
        **compare_view(study, "rows", "residuals"),
    }


def _check(run: RegressionRun, positive: str | None, threshold: float | None) -> None:
    if threshold is not None or positive is not None:
        advice = remedy(
            "For ",
            OptionValue("threshold"),
            " or ",
            OptionValue("positive"),
            ", try ",
            OptionValue("task", "binary"),
            ".",
        )
        raise InputError(f"{run.name} was read as regression, which has no classes.", advice)


REGRESSION = TaskSpec(
    RegressionResult,
    RegressionRun,
    figures=(
        SUMMARY,
        FigureSpec("residuals", "Residuals", Chart, of_result(residuals_chart), ignores=ignoring(Context.BASELINE)),
        FigureSpec(
            "predicted-actual",
            "Predicted vs actual",
            Chart,
            of_result(predicted_actual_chart),
            ignores=ignoring(Context.BASELINE),
        ),
        FigureSpec("histogram", "Histogram", Chart, of_result(histogram_chart), ignores=ignoring(Context.BASELINE)),
        FigureSpec(
            "qq",
            "Q-Q plot",
            Chart,
            of_result(qq_chart),
            is_reported=lambda study: False,
            ignores=ignoring(Context.BASELINE),
        ),
        FigureSpec(
            "over-time",
            "Over time",
            Chart,
            of_result(over_time_chart),
            lambda study: isinstance(study.result, RegressionResult) and study.result.columns.date_column is not None,
            lambda view: (view.charts.series, view.selection),
            choices=(ViewChoice("series", "The series", series_offer),),
            ignores=ignoring(Context.BASELINE),
        ),
        *(features_figure(error_groups), *TABLE_FIGURES),
    ),
    views=_views,
    findings=regression_findings,
    study_findings=data_findings,
    report_figures=("predicted-actual", "residuals"),
    options=frozenset({"tolerance"}),
    check=_check,
)
