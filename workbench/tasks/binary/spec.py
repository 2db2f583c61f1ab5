"""The binary task's figures, layout and checks."""

from collections.abc import Iterator

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import BinaryRun
from workbench.evaluation.class_data import OUTCOMES
from workbench.figures.features import PointGroup, by_class, features_figure
from workbench.figures.palette import Ink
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
)
from workbench.figures.view import Grouping, View
from workbench.tasks.binary.findings import binary_findings
from workbench.tasks.binary.result import RARE, BinaryResult
from workbench.tasks.classifier_layouts import CURVES, threshold_layout
from workbench.tasks.spec import Layout, TaskSpec
from workbench.utils.arrays import Ints


def _check(run: BinaryRun, positive: str | None, threshold: float | None) -> None:
    if run.predictions.score is None and threshold is not None:
        advice = remedy(
            "To use ", OptionValue("threshold"), ", name them with ", OptionValue("column", "score=NAME"), "."
        )
        raise InputError(f"{run.name} has no scores.", advice)


def _layout(result: BinaryResult) -> Layout:
    """With rare positives the PR curve says more than the ROC curve."""
    return threshold_layout(27, ("pr", "roc", "gain", "lift") if result.positive_share < RARE else CURVES)


def _point_groups(result: BinaryResult, view: View, drawn: Ints) -> Iterator[PointGroup]:
    if view.grouping is not Grouping.OUTCOME:
        yield from by_class(result, view, drawn)
        return
    outcome = 2 * result.run.dataset.truth[drawn] + result.predicted(drawn)
    for code, ink in ((0, Ink.THIRD), (3, Ink.MAIN), (1, Ink.CONTRAST), (2, Ink.FOURTH)):
        yield PointGroup(OUTCOMES[code].capitalize(), ink, outcome == code, are_errors=code in (1, 2))


BINARY = TaskSpec(
    BinaryResult,
    BinaryRun,
    figures=(
        *(SUMMARY, CONFUSION, ROC, PR, THRESHOLD, COST, CALIBRATION, GAIN, LIFT),
        *(features_figure(_point_groups, list(Grouping)), SLICES, COMPARE, SPLITS, SHIFT, ROW_GALLERY, ROWS),
    ),
    layout=_layout,
    findings=binary_findings,
    report_figures=("confusion", "roc"),
    check=_check,
)
