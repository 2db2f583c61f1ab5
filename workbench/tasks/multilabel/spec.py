"""The multilabel task's figures, layout and checks."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import MultilabelRun
from workbench.evaluation.findings.data_checks import data_findings
from workbench.evaluation.results.result import movable_threshold
from workbench.evaluation.study import Study
from workbench.figures.builders.features import features_figure, right_and_wrong
from workbench.figures.shared import (
    CALIBRATION,
    CLASSES,
    CONFUSION,
    COST,
    GAIN,
    LIFT,
    PR,
    ROC,
    SUMMARY,
    TABLE_FIGURES,
    THRESHOLD,
)
from workbench.figures.view import ViewName
from workbench.tasks.classifier_findings import badly_calibrated, never_predicted
from workbench.tasks.layouts import Views, compare_view, down, examples, overview, table_views, threshold_view
from workbench.tasks.multilabel.result import MultilabelResult
from workbench.tasks.spec import TaskSpec, check_class


def _check(run: MultilabelRun, positive: str | None, threshold: float | None) -> None:
    check_class(positive, run.dataset.classes, run)
    if run.predictions.scores is None and threshold is not None:
        raise InputError(
            f"{run.name} has no scores.", remedy("To use ", OptionValue("threshold"), ", add a score for each label.")
        )


def _findings(result: MultilabelResult) -> Iterator[Note]:
    yield from never_predicted(result, result.classes.counts, result.classes.names, "summary")
    yield from badly_calibrated(result.at(replace(result.settings, focus=None)))


def _views(study: Study) -> Views:
    curves = "pr roc threshold" if movable_threshold(study.result) else ""
    return {
        ViewName.OVERVIEW: overview(
            down(("classes metrics", 50), (examples(study), 50)), down((curves, 55), ("confusion", 45))
        ),
        **table_views(study, down(("classes", 55), ("confusion", 45))),
        **threshold_view(study, "pr roc", "calibration gain lift"),
        **compare_view(study, examples(study), curves),
    }


MULTILABEL = TaskSpec(
    MultilabelResult,
    MultilabelRun,
    figures=(
        *(SUMMARY, CLASSES, CONFUSION, ROC, PR, THRESHOLD, COST, CALIBRATION, GAIN, LIFT),
        *(features_figure(right_and_wrong), *TABLE_FIGURES),
    ),
    views=_views,
    findings=_findings,
    study_findings=data_findings,
    report_figures=("pr", "threshold"),
    options=frozenset({"costs"}),
    check=_check,
)
