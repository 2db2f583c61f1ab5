"""The binary task's figures, layout and checks."""

from collections.abc import Iterator

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import BinaryRun
from workbench.evaluation.findings.data_checks import data_findings
from workbench.evaluation.results.class_data import OUTCOMES
from workbench.evaluation.results.result import movable_threshold
from workbench.evaluation.study import Study
from workbench.figures.builders.features import PointGroup, by_class, features_figure
from workbench.figures.choices import Grouping
from workbench.figures.descriptions.chart import Chart
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.palette import Ink
from workbench.figures.scope import Context, ignoring
from workbench.figures.shared import (
    CALIBRATION,
    CLASSES,
    CONFUSION,
    COST,
    GAIN,
    LIFT,
    LIKE_FOR_LIKE,
    PR,
    RISK_COVERAGE,
    ROC,
    SUMMARY,
    TABLE_FIGURES,
    THRESHOLD,
)
from workbench.figures.spec import FigureSpec, overlaid
from workbench.figures.view import View, ViewName
from workbench.tasks.binary.decision_curve import decision_curve, has_probabilities
from workbench.tasks.binary.findings import binary_findings
from workbench.tasks.binary.markers import are_markers, markers_table
from workbench.tasks.binary.result import RARE, BinaryResult
from workbench.tasks.layouts import Views, across, compare_view, down, examples, overview, table_views, threshold_view
from workbench.tasks.spec import TaskSpec
from workbench.utils.arrays import Ints


def _check(run: BinaryRun, positive: str | None, threshold: float | None) -> None:
    if run.predictions.score is None and threshold is not None:
        advice = remedy(
            "To use ", OptionValue("threshold"), ", name them with ", OptionValue("column", "score=NAME"), "."
        )
        raise InputError(f"{run.name} has no scores.", advice)


def _views(study: Study) -> Views:
    """With rare positives the PR curve says more than the ROC curve."""
    first = study.unfiltered[0]
    assert isinstance(first, BinaryResult)
    curves = "pr roc" if first.classes.positive_share < RARE else "roc pr"
    if first.thresholding.binary_scores:
        main, side = (curves, 60), down(("confusion", 45), ("threshold metrics classes", 55))
    else:
        main, side = ("confusion", 60), down(("metrics", 70), ("classes", 30))
    compare = compare_view(
        study, down((curves, 55), ("rows markers", 45)) if first.thresholding.binary_scores else "rows", "like-for-like"
    )
    if are_markers(study):
        below = across((f"{curves} rows", 50), ("compare like-for-like runs trend", 50))
        compare = {ViewName.COMPARE: down(("markers", 35), (below, 65))}
    return {
        ViewName.OVERVIEW: overview(down(main, (examples(study), 40)), side),
        **table_views(study, "confusion"),
        **threshold_view(study, curves, "calibration", "risk-coverage decision-curve gain lift"),
        **compare,
    }


def _point_groups(result: BinaryResult, view: View, drawn: Ints) -> Iterator[PointGroup]:
    if view.charts.grouping is not Grouping.OUTCOME:
        yield from by_class(result, view, drawn)
        return
    outcome = 2 * result.run.dataset.truth[drawn] + result.thresholding.predicted(drawn)
    for code, ink in ((0, Ink.NEUTRAL), (3, Ink.GOOD), (1, Ink.BAD), (2, Ink.GOLD)):
        yield PointGroup(OUTCOMES[code].capitalize(), ink, outcome == code, are_errors=code in (1, 2))


_DECISION_CURVE = FigureSpec(
    "decision-curve",
    "Decision curve",
    Chart,
    overlaid(decision_curve),
    lambda study: any(map(has_probabilities, study.results)),
    is_reported=lambda study: False,
)
_MARKERS = FigureSpec(
    "markers",
    "Diagnostic accuracy",
    Estimates,
    markers_table,
    lambda study: study.others and any(map(movable_threshold, study.results)),
    slow_key=lambda view: None,
    is_reported=are_markers,
    ignores=ignoring(Context.RUN),
)
BINARY = TaskSpec(
    BinaryResult,
    BinaryRun,
    figures=(
        *(SUMMARY, CLASSES, CONFUSION, ROC, PR, THRESHOLD, COST, CALIBRATION, GAIN, LIFT),
        *(RISK_COVERAGE, _DECISION_CURVE, LIKE_FOR_LIKE, _MARKERS),
        *(features_figure(_point_groups, list(Grouping)), *TABLE_FIGURES),
    ),
    views=_views,
    findings=binary_findings,
    study_findings=data_findings,
    report_figures=("confusion", "roc", "pr", "calibration"),
    options=frozenset({"costs"}),
    check=_check,
)
