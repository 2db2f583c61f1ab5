"""The multilabel task's figures, layout and checks."""

from collections.abc import Iterator

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import MultilabelRun
from workbench.figures.features import features_figure, right_and_wrong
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
from workbench.tasks.classifier_findings import badly_calibrated, never_predicted
from workbench.tasks.classifier_layouts import threshold_layout
from workbench.tasks.multilabel.result import MultilabelResult
from workbench.tasks.spec import TaskSpec, check_class


def _check(run: MultilabelRun, positive: str | None, threshold: float | None) -> None:
    check_class(positive, run.dataset.classes, run)
    if run.predictions.scores is None and threshold is not None:
        raise InputError(
            f"{run.name} has no scores.", remedy("To use ", OptionValue("threshold"), ", add a score for each label.")
        )


def _findings(result: MultilabelResult) -> Iterator[Note]:
    yield from never_predicted(result.counts, result.classes, "summary")
    yield from badly_calibrated(result.focused(None))


MULTILABEL = TaskSpec(
    MultilabelResult,
    MultilabelRun,
    figures=(
        *(SUMMARY, CONFUSION, ROC, PR, THRESHOLD, COST, CALIBRATION, GAIN, LIFT),
        *(features_figure(right_and_wrong), SLICES, COMPARE, SPLITS, SHIFT, ROW_GALLERY, ROWS),
    ),
    layout=lambda result: threshold_layout(30),
    findings=_findings,
    report_figures=("pr", "threshold"),
    check=_check,
)
