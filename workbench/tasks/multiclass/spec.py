"""The multiclass task's figures, layout and checks."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import MulticlassRun
from workbench.figures.chart import Chart, Empty
from workbench.figures.features import PointGroup, by_class, features_figure, right_and_wrong
from workbench.figures.shared import (
    CALIBRATION,
    COMPARE,
    CONFUSION,
    COST,
    GAIN,
    LIFT,
    PR,
    ROC,
    ROW_GALLERY,
    ROWS,
    SHIFT,
    SLICES,
    SPLITS,
    SUMMARY,
    THRESHOLD,
    TOP_CONFUSIONS,
)
from workbench.figures.spec import of_result
from workbench.figures.threshold import confidence_chart, threshold_chart
from workbench.figures.view import Grouping, View
from workbench.tasks.classifier_findings import classifier_findings
from workbench.tasks.classifier_layouts import CURVES, QUESTIONS
from workbench.tasks.multiclass.result import MulticlassResult
from workbench.tasks.spec import Layout, Stack, TaskSpec, check_class
from workbench.utils.arrays import Ints


def _check(run: MulticlassRun, positive: str | None, threshold: float | None) -> None:
    check_class(positive, run.dataset.classes, run)
    if threshold is not None and (positive is None or run.predictions.scores is None):
        advice = remedy(
            "So ", OptionValue("threshold"), " needs class scores and ", OptionValue("positive", "CLASS"), "."
        )
        raise InputError(f"{run.name} has {len(run.dataset.classes)} classes.", advice)


def _layout(result: MulticlassResult) -> Layout:
    """Without scores there are no curves, and the top confusions stand in front of them."""
    lists, curves = (
        (("gallery", "rows", "pairs"), CURVES) if result.areas else (("gallery", "rows"), ("pairs", *CURVES))
    )
    return Layout(
        "confusion",
        (
            Stack(29, {("summary",): 100}),
            Stack(41, {("confusion", *QUESTIONS): 64, lists: 36}),
            Stack(30, {curves: 52, ("threshold", "calibration", "cost"): 48}),
        ),
    )


def _threshold_chart(result: MulticlassResult, view: View) -> Chart | Empty:
    if result.binary_scores is None and result.right_and_wrong:
        return confidence_chart(result.right_and_wrong, can_choose=result.areas is not None)
    return threshold_chart(result, view)


def _point_groups(result: MulticlassResult, view: View, drawn: Ints) -> Iterator[PointGroup]:
    return (right_and_wrong if view.grouping is Grouping.OUTCOME else by_class)(result, view, drawn)


MULTICLASS = TaskSpec(
    MulticlassResult,
    MulticlassRun,
    figures=(
        *(SUMMARY, CONFUSION, TOP_CONFUSIONS, ROC, PR, replace(THRESHOLD, describe=of_result(_threshold_chart))),
        *(COST, CALIBRATION, GAIN, LIFT, features_figure(_point_groups, list(Grouping))),
        *(SLICES, COMPARE, SPLITS, SHIFT, ROW_GALLERY, ROWS),
    ),
    layout=_layout,
    findings=classifier_findings,
    report_figures=("confusion", "calibration", "pr"),
    check=_check,
)
