"""The regression task's figures, layout and checks."""

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RegressionRun
from workbench.figures.chart import Chart
from workbench.figures.features import features_figure
from workbench.figures.shared import COMPARE, ROW_GALLERY, ROWS, SHIFT, SLICES, SPLITS, SUMMARY
from workbench.figures.spec import FigureSpec, of_result
from workbench.tasks.regression.figures import (
    error_groups,
    histogram_chart,
    predicted_actual_chart,
    qq_chart,
    residuals_chart,
)
from workbench.tasks.regression.findings import regression_findings
from workbench.tasks.regression.result import RegressionResult
from workbench.tasks.spec import Layout, Stack, TaskSpec

_LAYOUT = Layout(
    "residuals",
    (
        Stack(26, {("summary",): 100}),
        Stack(44, {("residuals", "slices", "features", "compare", "splits", "shift"): 60, ("rows", "gallery"): 40}),
        Stack(30, {("predicted-actual",): 55, ("histogram", "qq"): 45}),
    ),
)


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
        FigureSpec("residuals", "Residuals", Chart, of_result(residuals_chart)),
        FigureSpec("predicted-actual", "Predicted vs actual", Chart, of_result(predicted_actual_chart)),
        FigureSpec("histogram", "Histogram", Chart, of_result(histogram_chart)),
        FigureSpec("qq", "Q-Q plot", Chart, of_result(qq_chart)),
        *(features_figure(error_groups), SLICES, COMPARE, SPLITS, SHIFT, ROW_GALLERY, ROWS),
    ),
    layout=lambda result: _LAYOUT,
    findings=regression_findings,
    report_figures=("predicted-actual", "residuals"),
    check=_check,
)
