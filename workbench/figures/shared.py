"""The figures that several tasks have."""

from dataclasses import replace
from functools import partial

from workbench.evaluation.results.result import movable_threshold
from workbench.evaluation.shift import reference_of
from workbench.evaluation.statistics.intervals import quality_keys
from workbench.evaluation.statistics.like_for_like import Equal
from workbench.evaluation.study import Study
from workbench.figures.builders.calibration import calibration_chart
from workbench.figures.builders.cost import cost_chart
from workbench.figures.builders.curves import pr_chart, roc_chart
from workbench.figures.builders.details import row_details
from workbench.figures.builders.differences import comparison_table, shift_table, splits_table
from workbench.figures.builders.gain_lift import gain_chart, lift_chart
from workbench.figures.builders.gallery import has_pictures, row_gallery
from workbench.figures.builders.like_for_like import like_for_like_table
from workbench.figures.builders.lists import metrics_listing, metrics_table, selected_records
from workbench.figures.builders.matrix import confused_pairs, confusion_heatmap
from workbench.figures.builders.review import correction_records, effect_table, suspect_records
from workbench.figures.builders.risk_coverage import risk_coverage_chart
from workbench.figures.builders.runs import checkpoints, run_metric, runs_table, trend_chart
from workbench.figures.builders.slice_grid import grid_columns, slice_grid
from workbench.figures.builders.slices import column_choices, sliced, sliced_metrics, slices_table
from workbench.figures.builders.threshold import threshold_chart
from workbench.figures.builders.weak_slices import explanation_table, weak_slices_table
from workbench.figures.descriptions.chart import Chart, Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.records import Records
from workbench.figures.spec import FigureSpec, Offer, ViewChoice, of_result, overlaid
from workbench.figures.view import View
from workbench.metrics.registry import METRICS

_FEW_POSITIVES = 0.1


def _slicing_columns(study: Study, view: View) -> Offer:
    return {name: name for name in column_choices(study.result)}, sliced(study.result, view)[0]


def _sliced_metrics(study: Study, view: View) -> Offer:
    column, key = sliced(study.result, view)
    return {each: METRICS[each].tile_name for each in sliced_metrics(study.result, column)}, key


def _second_columns(study: Study, view: View) -> Offer:
    return {name: name for name in column_choices(study.result)}, grid_columns(study.result, view)[1]


def _run_metrics(study: Study, view: View) -> Offer:
    return {key: METRICS[key].tile_name for key in quality_keys(study.result)}, run_metric(study, view)


def has_inputs(study: Study) -> bool:
    return bool(study.result.columns.inputs)


def _has_few_positives(study: Study) -> bool:
    """Then a ROC curve flatters a model, and the PR and gain curves say more."""
    share = study.result.classes.positive_share if study.result.classes else None
    return share is not None and share < _FEW_POSITIVES


def _has_text(study: Study) -> bool:
    return study.result.columns.text_column is not None


SUMMARY = FigureSpec("summary", "Summary", Estimates, metrics_table, slow_key=lambda view: None)
ROWS = FigureSpec("rows", "Rows", Records, of_result(selected_records), is_long=True)
SLICES = FigureSpec(
    "slices",
    "Slices",
    Estimates,
    slices_table,
    preview=partial(slices_table, with_intervals=False),
    slow_key=lambda view: (view.by, view.metric, view.binning, view.more_metrics),
    choices=(
        ViewChoice("metric", "The metric", _sliced_metrics),
        ViewChoice("by", "The column to slice by", _slicing_columns, "by"),
    ),
)
COMPARE = FigureSpec(
    "compare",
    "Compare",
    Estimates,
    comparison_table,
    lambda study: study.result.baseline,
    lambda view: view.by_class,
    partial(comparison_table, with_intervals=False),
)
SPLITS = FigureSpec(
    "splits",
    "Splits",
    Estimates,
    splits_table,
    lambda study: study.splits(study.result)[1:],
    lambda view: None,
    partial(splits_table, with_intervals=False),
)
SHIFT = FigureSpec(
    "shift", "Shift", Estimates, shift_table, lambda study: reference_of(study, study.result), lambda view: None
)
ROW_GALLERY = FigureSpec(
    "gallery", "Gallery", Gallery, of_result(row_gallery), lambda study: has_pictures(study.result), is_long=True
)
CONFUSION = FigureSpec("confusion", "Confusion matrix", Heatmap, of_result(confusion_heatmap))
TOP_CONFUSIONS = FigureSpec("pairs", "Top confusions", Estimates, of_result(confused_pairs))
ROC = FigureSpec(
    "roc", "ROC curve", Chart, overlaid(roc_chart), is_reported=lambda study: not _has_few_positives(study)
)
PR = FigureSpec("pr", "PR curve", Chart, overlaid(pr_chart))
THRESHOLD = FigureSpec("threshold", "Threshold", Chart, of_result(threshold_chart))
COST = FigureSpec("cost", "Cost", Chart, overlaid(cost_chart), is_reported=lambda study: study.costs)
CALIBRATION = FigureSpec("calibration", "Calibration", Chart, overlaid(calibration_chart))
GAIN = FigureSpec("gain", "Gain", Chart, overlaid(gain_chart), is_reported=_has_few_positives)
LIFT = FigureSpec("lift", "Lift", Chart, overlaid(lift_chart), is_reported=lambda study: False)


_RUN_METRIC = ViewChoice("metric", "The metric", _run_metrics)
RUNS = FigureSpec(
    "runs",
    "All runs",
    Estimates,
    runs_table,
    lambda study: study.others,
    lambda view: view.metric,
    partial(runs_table, with_intervals=False),
    choices=(_RUN_METRIC,),
)
TREND = FigureSpec("trend", "Trend", Chart, trend_chart, checkpoints, choices=(_RUN_METRIC,), is_long=True)
SLICE_FIGURES = (
    FigureSpec("weak-slices", "Weak slices", Estimates, weak_slices_table, has_inputs, lambda view: None),
    FigureSpec(
        "slice-grid",
        "Heatmap",
        Chart,
        slice_grid,
        has_inputs,
        lambda view: (view.by, view.by_second, view.metric, view.binning),
        choices=(*SLICES.choices, ViewChoice("by_second", "The second column", _second_columns, "and")),
        is_on_request=True,
    ),
    FigureSpec(
        "explanation",
        "Explanation",
        Estimates,
        explanation_table,
        has_inputs,
        lambda view: view.selection,
        is_on_request=True,
    ),
)
METRIC_LIST = FigureSpec(
    "metrics",
    "All metrics",
    Records,
    of_result(lambda result, view: Records("All metrics", metrics_listing(result, {}))),
    is_exported=False,
)
CLASSES = FigureSpec(
    "classes",
    "Classes",
    Records,
    of_result(lambda result, view: Records("Classes", result.classes.listing())),
    is_exported=False,
)
ROW_INSPECTOR = FigureSpec(
    "inspector", "Inspector", Details, overlaid(row_details), is_exported=False, is_long=True, follows_current=True
)
ROW_ITEM = replace(
    ROW_INSPECTOR, name="item", title="Example", applies=lambda study: has_pictures(study.result) or _has_text(study)
)


REVIEW_FIGURES = (
    FigureSpec("suspects", "Suspects", Records, of_result(suspect_records), is_long=True, is_on_request=True),
    FigureSpec("corrections", "Corrections", Records, overlaid(correction_records), is_long=True, is_on_request=True),
    FigureSpec(
        "corrected-metrics",
        "Original and corrected",
        Estimates,
        effect_table,
        slow_key=lambda view: None,
        is_on_request=True,
    ),
    FigureSpec(
        "verdicts", "Verdict", Details, lambda *_: Empty(""), is_exported=False, is_long=True, follows_current=True
    ),
)


def filmstrip_of(gallery: FigureSpec) -> FigureSpec:
    return replace(gallery, name="filmstrip", title="Filmstrip", is_exported=False)


# What every task on a table of rows has.
TABLE_FIGURES = (
    SLICES,
    *SLICE_FIGURES,
    RUNS,
    TREND,
    COMPARE,
    SPLITS,
    SHIFT,
    ROW_GALLERY,
    filmstrip_of(ROW_GALLERY),
    ROWS,
    METRIC_LIST,
    ROW_INSPECTOR,
    ROW_ITEM,
    *REVIEW_FIGURES,
)


RISK_COVERAGE = FigureSpec(
    "risk-coverage",
    "Abstaining",
    Chart,
    overlaid(risk_coverage_chart),
    lambda study: study.result.metrics["aurc"] is not None,
    slow_key=lambda view: view.abstain,
)
LIKE_FOR_LIKE = FigureSpec(
    "like-for-like",
    "Like for like",
    Estimates,
    like_for_like_table,
    lambda study: study.result.baseline and any(map(movable_threshold, study.results)),
    lambda view: view.equal,
    choices=(
        ViewChoice(
            "equal", "What is held equal", lambda _, view: ({each: f"Equal {each}" for each in Equal}, view.equal)
        ),
    ),
)
