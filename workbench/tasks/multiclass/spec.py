"""The multiclass task's figures, layout and checks."""

from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import MulticlassRun
from workbench.evaluation.findings.data_checks import data_findings
from workbench.evaluation.study import Study
from workbench.figures.builders.features import by_class, features_figure
from workbench.figures.builders.threshold import confidence_chart, threshold_chart
from workbench.figures.choices import Grouping
from workbench.figures.descriptions.chart import Chart, Empty
from workbench.figures.shared import (
    CALIBRATION,
    CLASSES,
    CONFUSION,
    COST,
    GAIN,
    LIFT,
    PR,
    RISK_COVERAGE,
    ROC,
    SUMMARY,
    TABLE_FIGURES,
    THRESHOLD,
    TOP_CONFUSIONS,
)
from workbench.figures.spec import of_result
from workbench.figures.view import View, ViewName
from workbench.tasks.classifier_findings import classifier_findings
from workbench.tasks.layouts import Views, compare_view, down, examples, overview, table_views, threshold_view
from workbench.tasks.multiclass.result import MulticlassResult
from workbench.tasks.spec import TaskSpec, check_class


def _check(run: MulticlassRun, positive: str | None, threshold: float | None) -> None:
    check_class(positive, run.dataset.classes, run)
    if threshold is not None and (positive is None or run.predictions.scores is None):
        advice = remedy(
            "So ", OptionValue("threshold"), " needs class scores and ", OptionValue("positive", "CLASS"), "."
        )
        raise InputError(f"{run.name} has {len(run.dataset.classes)} classes.", advice)


def _views(study: Study) -> Views:
    """Without scores there are no curves, and the top confusions take their place."""
    result = study.result
    assert isinstance(result, MulticlassResult)
    if result.classes.areas:
        side = down(("roc pr", 48), ("classes pairs metrics", 52))
    else:
        of_confidence = "threshold calibration risk-coverage" if result.thresholding.right_and_wrong else ""
        side = down(("classes metrics", 52), (f"pairs {of_confidence}", 48))
    return {
        ViewName.OVERVIEW: overview(down(("confusion", 62), (examples(study), 38)), side),
        **table_views(study, down(("confusion", 55), ("pairs classes", 45))),
        **threshold_view(study, "pr roc", "calibration", "risk-coverage gain lift"),
        **compare_view(study, examples(study), "roc pr" if result.classes.areas else ""),
    }


def _threshold_chart(result: MulticlassResult, view: View) -> Chart | Empty:
    if result.thresholding.binary_scores is None and result.thresholding.right_and_wrong:
        return confidence_chart(
            result.thresholding.right_and_wrong,
            is_weighted=result.items.is_weighted,
            can_choose=result.classes.areas is not None,
        )
    return threshold_chart(result, view)


MULTICLASS = TaskSpec(
    MulticlassResult,
    MulticlassRun,
    figures=(
        *(
            SUMMARY,
            CLASSES,
            CONFUSION,
            TOP_CONFUSIONS,
            ROC,
            PR,
            replace(THRESHOLD, describe=of_result(_threshold_chart)),
        ),
        *(
            COST,
            CALIBRATION,
            RISK_COVERAGE,
            GAIN,
            LIFT,
            features_figure(by_class, (Grouping.PREDICTED, Grouping.TRUTH)),
        ),
        *TABLE_FIGURES,
    ),
    views=_views,
    findings=classifier_findings,
    study_findings=data_findings,
    report_figures=("confusion", "calibration", "pr"),
    options=frozenset({"costs"}),
    check=_check,
)
