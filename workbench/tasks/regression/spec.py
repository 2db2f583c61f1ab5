"""The regression task's figures, layout and checks."""

from functools import partial

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RegressionRun
from workbench.evaluation.findings.data_checks import data_findings
from workbench.evaluation.study import Study
from workbench.figures.builders.features import features_figure
from workbench.figures.descriptions.chart import Chart
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.scope import Context, ignoring
from workbench.figures.shared import SUMMARY, TABLE_FIGURES
from workbench.figures.spec import FigureSpec, ViewChoice, of_result, overlaid
from workbench.figures.view import ViewName
from workbench.tasks.layouts import Views, across, compare_view, down, overview, table_views
from workbench.tasks.regression.figures import (
    error_groups,
    histogram_chart,
    predicted_actual_chart,
    qq_chart,
    residuals_chart,
)
from workbench.tasks.regression.findings import regression_findings
from workbench.tasks.regression.forecast_findings import forecast_findings
from workbench.tasks.regression.horizon import has_bounds_and_horizon, has_horizon, horizon_chart
from workbench.tasks.regression.over_time import over_time_chart, series_offer
from workbench.tasks.regression.result import RegressionResult
from workbench.tasks.regression.series_table import has_series, series_table
from workbench.tasks.spec import TaskSpec


def _views(study: Study) -> Views:
    if study.result.forecast:
        return _forecast_views(study)
    main = down(("predicted-actual over-time", 62), ("rows metrics", 38))
    return {
        ViewName.OVERVIEW: overview(main, down(("residuals", 52), ("histogram qq", 48))),
        **table_views(study, "residuals"),
        **compare_view(study, "rows", "residuals"),
    }


def _forecast_views(study: Study) -> Views:
    if has_horizon(study):
        side = down(("horizon residuals", 50), ("horizon-coverage histogram predicted-actual qq", 50))
    else:
        side = down(("residuals predicted-actual", 52), ("histogram qq", 48))
    views = {
        ViewName.OVERVIEW: overview(down(("over-time", 56), ("series rows metrics", 44)), side),
        **table_views(study, "residuals"),
    }
    if study.others:
        numbers = down(("compare runs", 45), ("horizon horizon-coverage residuals", 55))
        if len(study.others) > 1:
            numbers = down(("runs trend", 27), ("compare", 33), ("horizon horizon-coverage residuals", 40))
        views[ViewName.COMPARE] = across((down(("over-time", 50), ("series rows", 50)), 53), (numbers, 47))
    return views


def _study_findings(study: Study, result: RegressionResult) -> list[Note]:
    return [*data_findings(study, result), *forecast_findings(study, result)]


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
            overlaid(over_time_chart),
            lambda study: isinstance(study.result, RegressionResult) and study.result.columns.time_column is not None,
            lambda view: (view.charts.series, view.selection),
            choices=(ViewChoice("series", "The series", series_offer),),
        ),
        FigureSpec("series", "Series", Estimates, series_table, has_series, lambda view: None),
        FigureSpec(
            "horizon", "By horizon", Chart, overlaid(partial(horizon_chart, key="mae")), has_horizon, lambda view: None
        ),
        FigureSpec(
            "horizon-coverage",
            "Coverage",
            Chart,
            overlaid(partial(horizon_chart, key="coverage")),
            has_bounds_and_horizon,
            lambda view: None,
        ),
        *(features_figure(error_groups), *TABLE_FIGURES),
    ),
    views=_views,
    findings=regression_findings,
    study_findings=_study_findings,
    report_figures=("horizon", "horizon-coverage", "predicted-actual", "residuals"),
    options=frozenset({"tolerance"}),
    check=_check,
)
