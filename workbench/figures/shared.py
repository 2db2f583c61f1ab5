"""The figures that several tasks have."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

from workbench.evaluation.results.result import Result, movable_threshold, needs_threshold
from workbench.evaluation.selection import Changed, Suspects, is_whole_list
from workbench.evaluation.shift import reference_of
from workbench.evaluation.statistics.intervals import intervals, quality_keys
from workbench.evaluation.statistics.like_for_like import Equal
from workbench.evaluation.study import Study
from workbench.figures.builders.calibration import calibration_chart, shows_threshold
from workbench.figures.builders.classes import classes_chart
from workbench.figures.builders.cost import cost_chart
from workbench.figures.builders.curves import pr_chart, roc_chart
from workbench.figures.builders.details import row_details
from workbench.figures.builders.differences import comparison_table, shift_table, splits_table
from workbench.figures.builders.gain_lift import gain_chart, lift_chart
from workbench.figures.builders.gallery import has_pictures, row_gallery, with_causes
from workbench.figures.builders.like_for_like import like_for_like_table
from workbench.figures.builders.lists import metrics_listing, metrics_table, selected_records
from workbench.figures.builders.matrix import confused_pairs, confusion_heatmap
from workbench.figures.builders.review import correction_records, effect_table, suspect_records
from workbench.figures.builders.risk_coverage import risk_coverage_chart
from workbench.figures.builders.runs import checkpoints, run_metric, runs_table, trend_chart
from workbench.figures.builders.slice_grid import grid_columns, slice_grid
from workbench.figures.builders.slices import column_choices, sliced, sliced_metrics, slices_table
from workbench.figures.builders.tags import tags_table
from workbench.figures.builders.threshold import threshold_chart
from workbench.figures.builders.weak_slices import explanation_table, weak_slices_table
from workbench.figures.descriptions.chart import Chart, Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.records import Records
from workbench.figures.scope import Context, ignoring
from workbench.figures.spec import Description, FigureSpec, Offer, ViewChoice, of_class, of_result, overlaid
from workbench.figures.view import View
from workbench.metrics.registry import METRICS
from workbench.utils.progress import Progress

_FEW_POSITIVES = 0.1


def _slicing_columns(study: Study, view: View) -> Offer:
    return {name: name for name in column_choices(study.result)}, sliced(study.result, view)[0]


def _sliced_metrics(study: Study, view: View) -> Offer:
    column, key = sliced(_as_sliced(study), view)
    return {each: METRICS[each].tile_name for each in sliced_metrics(_as_sliced(study), column)}, key


def _second_columns(study: Study, view: View) -> Offer:
    return {name: name for name in column_choices(study.result)}, grid_columns(study.result, view)[1]


def _run_metrics(study: Study, view: View) -> Offer:
    names = {key: METRICS[key].tile_name for key in quality_keys(_as_sliced(study))}
    return names, run_metric(study.of_class_in_view or study, view)


def _as_sliced(study: Study) -> Result:
    return (study.of_class_in_view or study).result


def _comparison(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Description | Empty:
    describe = partial(comparison_table, with_intervals=with_intervals)
    return describe(study, view, progress) if view.comparison.by_class else of_class(describe)(study, view, progress)


def _ignored_by_comparison(study: Study, view: View) -> Collection[Context]:
    return [Context.CLASS] if view.comparison.by_class else []


def _ignored_by_slices(study: Study, view: View) -> Collection[Context]:
    keys = (sliced(_as_sliced(study), view)[1], *view.slicing.more_metrics)
    return [] if any(key and needs_threshold(_as_sliced(study), key) for key in keys) else [Context.THRESHOLD]


def _ignored_by_grid(study: Study, view: View) -> Collection[Context]:
    return [Context.BASELINE, *_ignored_by_slices(study, view.with_values(more_metrics=()))]


def _ignored_by_trend(study: Study, view: View) -> Collection[Context]:
    key = run_metric(study.of_class_in_view or study, view)
    return [Context.RUN, *([] if needs_threshold(_as_sliced(study), key) else [Context.THRESHOLD])]


def _ignored_by_matrix(study: Study, view: View) -> Collection[Context]:
    classes = study.result.classes
    is_of_one_label = classes is not None and not set(classes.names) <= set(classes.confusion.names)
    return [Context.BASELINE] if is_of_one_label else [Context.BASELINE, Context.CLASS]


def _ignored_by_classes(study: Study, view: View) -> Collection[Context]:
    """The other models are drawn whichever is the baseline."""
    return [Context.CLASS, Context.RUN] if study.others else [Context.CLASS]


def _ignored_by_calibration(study: Study, view: View) -> Collection[Context]:
    result, ignored = study.result, []
    if not (result.calibration and result.calibration.is_of_one_class):
        ignored.append(Context.CLASS)
    if not shows_threshold(result, view):
        ignored.append(Context.THRESHOLD)
    return ignored


def ignored_by_items(study: Study, view: View) -> Collection[Context]:
    """Returns what a list, a gallery or a plot of the selected items does not follow."""
    ignored = [] if isinstance(view.selection, Changed | Suspects) else [Context.BASELINE]
    return [*ignored, Context.CLASS] if is_whole_list(view.selection) else ignored


def ignored_by_image(study: Study, view: View) -> Collection[Context]:
    """An image shows its other classes too, however faintly, and its counts take them in."""
    has_baseline = view.viewer.side_by_side or view.viewer.shows_baseline
    return [Context.CLASS] if has_baseline else [Context.BASELINE, Context.CLASS]


def has_inputs(study: Study) -> bool:
    return bool(study.result.columns.inputs)


def _has_few_positives(study: Study) -> bool:
    """Then a ROC curve flatters a model, and the PR and gain curves say more."""
    share = study.result.classes.positive_share if study.result.classes else None
    return share is not None and share < _FEW_POSITIVES


def _has_text(study: Study) -> bool:
    return study.result.columns.text_column is not None


SUMMARY = FigureSpec(
    "summary",
    "Summary",
    Estimates,
    of_class(metrics_table),
    slow_key=lambda view: None,
    ignores=ignoring(Context.BASELINE),
)
ROWS = FigureSpec("rows", "Rows", Records, of_result(selected_records), is_long=True, ignores=ignored_by_items)
SLICES = FigureSpec(
    "slices",
    "Slices",
    Estimates,
    of_class(slices_table),
    preview=of_class(partial(slices_table, with_intervals=False)),
    slow_key=lambda view: (view.slicing.by, view.slicing.metric, view.slicing.binning, view.slicing.more_metrics),
    choices=(
        ViewChoice("metric", "The metric", _sliced_metrics),
        ViewChoice("by", "The column to slice by", _slicing_columns, "by"),
    ),
    ignores=_ignored_by_slices,
)
COMPARE = FigureSpec(
    "compare",
    "Compare",
    Estimates,
    _comparison,
    lambda study: study.result.baseline,
    lambda view: view.comparison.by_class,
    partial(_comparison, with_intervals=False),
    ignores=_ignored_by_comparison,
)
SPLITS = FigureSpec(
    "splits",
    "Splits",
    Estimates,
    of_class(splits_table),
    lambda study: study.splits(study.result)[1:],
    lambda view: None,
    of_class(partial(splits_table, with_intervals=False)),
    ignores=ignoring(Context.BASELINE),
)
SHIFT = FigureSpec(
    "shift",
    "Shift",
    Estimates,
    shift_table,
    lambda study: reference_of(study, study.result),
    lambda view: None,
    ignores=ignoring(Context.BASELINE, Context.CLASS, Context.THRESHOLD),
)
ROW_GALLERY = FigureSpec(
    "gallery",
    "Gallery",
    Gallery,
    with_causes(row_gallery),
    lambda study: has_pictures(study.result),
    is_long=True,
    ignores=ignored_by_items,
)
CONFUSION = FigureSpec(
    "confusion", "Confusion matrix", Heatmap, of_result(confusion_heatmap), ignores=_ignored_by_matrix
)
TOP_CONFUSIONS = FigureSpec(
    "pairs", "Top confusions", Estimates, of_result(confused_pairs), ignores=ignoring(Context.BASELINE)
)
ROC = FigureSpec(
    "roc", "ROC curve", Chart, overlaid(roc_chart), is_reported=lambda study: not _has_few_positives(study)
)
PR = FigureSpec("pr", "PR curve", Chart, overlaid(pr_chart))
THRESHOLD = FigureSpec("threshold", "Threshold", Chart, of_result(threshold_chart), ignores=ignoring(Context.BASELINE))
COST = FigureSpec("cost", "Cost", Chart, overlaid(cost_chart), is_reported=lambda study: study.costs)
CALIBRATION = FigureSpec(
    "calibration", "Calibration", Chart, overlaid(calibration_chart), ignores=_ignored_by_calibration
)
GAIN = FigureSpec("gain", "Gain", Chart, overlaid(gain_chart), is_reported=_has_few_positives)
LIFT = FigureSpec("lift", "Lift", Chart, overlaid(lift_chart), is_reported=lambda study: False)


_RUN_METRIC = ViewChoice("metric", "The metric", _run_metrics)
RUNS = FigureSpec(
    "runs",
    "All runs",
    Estimates,
    of_class(runs_table),
    lambda study: study.others,
    lambda view: view.slicing.metric,
    of_class(partial(runs_table, with_intervals=False)),
    ignores=ignoring(Context.RUN),
    choices=(_RUN_METRIC,),
)
TREND = FigureSpec(
    "trend",
    "Trend",
    Chart,
    of_class(trend_chart),
    checkpoints,
    choices=(_RUN_METRIC,),
    is_long=True,
    ignores=_ignored_by_trend,
)
SLICE_FIGURES = (
    FigureSpec("weak-slices", "Weak slices", Estimates, of_class(weak_slices_table), has_inputs, lambda view: None),
    FigureSpec(
        "slice-grid",
        "Heatmap",
        Chart,
        of_class(slice_grid),
        has_inputs,
        lambda view: (view.slicing.by, view.slicing.by_second, view.slicing.metric, view.slicing.binning),
        choices=(*SLICES.choices, ViewChoice("by_second", "The second column", _second_columns, "and")),
        is_on_request=True,
        ignores=_ignored_by_grid,
    ),
    FigureSpec(
        "explanation",
        "Explanation",
        Estimates,
        explanation_table,
        has_inputs,
        lambda view: view.selection,
        is_on_request=True,
        ignores=ignoring(Context.BASELINE),
    ),
)
METRIC_LIST = FigureSpec(
    "metrics",
    "All metrics",
    Records,
    lambda study, view, progress: Records(
        "All metrics", metrics_listing(study.result, intervals(study.result, progress))
    ),
    slow_key=lambda view: None,
    is_exported=False,
    ignores=ignoring(Context.BASELINE, Context.CLASS),
)
CLASSES = FigureSpec(
    "classes", "Classes", Estimates, classes_chart, slow_key=lambda view: None, ignores=_ignored_by_classes
)
ROW_INSPECTOR = FigureSpec(
    "inspector", "Inspector", Details, overlaid(row_details), is_exported=False, is_long=True, follows_current=True
)
ROW_ITEM = replace(
    ROW_INSPECTOR, name="item", title="Example", applies=lambda study: has_pictures(study.result) or _has_text(study)
)


REVIEW_FIGURES = (
    FigureSpec(
        "suspects",
        "Suspects",
        Records,
        of_result(suspect_records),
        is_long=True,
        is_on_request=True,
        ignores=ignoring(Context.RUN, Context.CLASS, Context.THRESHOLD),
    ),
    FigureSpec(
        "corrections",
        "Corrections",
        Records,
        overlaid(correction_records),
        is_long=True,
        is_on_request=True,
        ignores=ignoring(Context.RUN, Context.CLASS, Context.FILTER, Context.THRESHOLD),
    ),
    FigureSpec(
        "corrected-metrics",
        "Original and corrected",
        Estimates,
        effect_table,
        slow_key=lambda view: None,
        is_on_request=True,
        ignores=ignoring(Context.RUN),
    ),
    FigureSpec(
        "tags",
        "Cost of causes",
        Estimates,
        tags_table,
        slow_key=lambda view: None,
        is_on_request=True,
        is_asked_for=lambda study: study.result.tags.names,
        ignores=ignoring(Context.CLASS),
    ),
    FigureSpec(
        "tagging",
        "Why did it fail?",
        Details,
        lambda *_: Empty(""),
        is_exported=False,
        is_long=True,
        follows_current=True,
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
    slow_key=lambda view: view.charts.abstain,
    is_reported=lambda study: study.settings.target_accuracy,
    ignores=ignoring(Context.CLASS),
)
LIKE_FOR_LIKE = FigureSpec(
    "like-for-like",
    "Like for like",
    Estimates,
    like_for_like_table,
    lambda study: study.result.baseline and any(map(movable_threshold, study.results)),
    lambda view: view.comparison.equal,
    partial(like_for_like_table, with_intervals=False),
    choices=(
        ViewChoice(
            "equal",
            "What is held equal",
            lambda _, view: ({each: f"Equal {each}" for each in Equal}, view.comparison.equal),
        ),
    ),
    ignores=ignoring(Context.THRESHOLD),
)
