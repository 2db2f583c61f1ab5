"""The largest errors of a model on a table. Every model has some, so they follow whatever the checks have found."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import Result, movable_threshold, positive_choices
from workbench.evaluation.selection import Cell, OfClass
from workbench.evaluation.truth_words import positives_words
from workbench.figures.wording import count_text, metric_text
from workbench.metrics.intervals import wilson
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_amount, format_count, format_share
from workbench.utils.text import plural, quoted

_WORST_SHARE = 0.1
_LEAST_ROWS = 20
_NOTABLE_F1, _ROWS_FOR_A_THRESHOLD = 0.05, 200
MAIN_ERROR = "main-error"


def main_row_errors(result: Result) -> list[Finding]:
    """Returns them from the costliest down, after any advice on the threshold."""
    if positive_choices(result):
        found = [*_misses_and_false_alarms(result)]
    elif result.classes:
        found = [*_commonest_confusions(result), *_weakest_class(result), *_label_errors(result)]
    else:
        found = [*_large_errors(result)]
    return [*_better_threshold(result), *sorted(found, key=lambda finding: -finding.cost)]


def _better_threshold(result: Result) -> Iterator[Finding]:
    """It costs nothing to mend, and so leads. A threshold that the user has set is taken as meant."""
    thresholding = movable_threshold(result)
    if thresholding is None or thresholding.binary_scores is None or not thresholding.applies:
        return
    if result.settings.threshold is not None or result.settings.class_thresholds or result.settings.costs:
        return
    scores = thresholding.binary_scores.scores
    rates, now = scores.rates(scores.curve.threshold), float(scores.rates(thresholding.threshold).f1[0])
    at = int(np.argmax(np.nan_to_num(rates.f1)))
    best, cut = float(rates.f1[at]), float(rates.threshold[at])
    if best - now >= _NOTABLE_F1 and result.units >= _ROWS_FOR_A_THRESHOLD:
        yield Finding(
            MAIN_ERROR,
            title=f"The threshold may be too {'high' if cut < thresholding.threshold else 'low'}",
            message=f"Near {format_amount(cut, 2)}, F1 would be {best:.2f} on these rows, and not {now:.2f}.",
            cost=(best - now) / (1 - now),
            figure="threshold",
        )


def _misses_and_false_alarms(result: Result) -> Iterator[Finding]:
    positive, negative = positive_choices(result)
    tp, fp, fn = (result.metrics[key] or 0 for key in ("tp", "fp", "fn"))
    if fn:
        title = f"It misses {format_share(fn / (tp + fn))} of the {positives_words(result.run, positive)}"
        message = f"That is {format_count(fn)} of {count_text(result, tp + fn)}."
        yield Finding(
            MAIN_ERROR, message, title=title, cost=fn / (fp + fn), figure="rows", selection=Cell(positive, negative)
        )
    if fp:
        title = f"{format_share(fp / (tp + fp))} of what it flags is a false alarm"
        message = f"That is {format_count(fp)} of {count_text(result, tp + fp)}."
        yield Finding(
            MAIN_ERROR, message, title=title, cost=fp / (fp + fn), figure="rows", selection=Cell(negative, positive)
        )


def _label_errors(result: Result) -> Iterator[Finding]:
    """Yields the missed and the false labels of a model that gives a row several."""
    assert result.classes
    confusion = result.classes.confusion
    if set(result.classes.names) <= set(confusion.names):
        return
    (_, fp), (fn, tp) = confusion.counts.tolist()
    if fn:
        title = f"It misses {format_share(fn / (tp + fn))} of the true labels"
        message = f"That is {format_count(fn)} of {count_text(result, tp + fn)}."
        yield Finding(
            MAIN_ERROR, message, title=title, cost=fn / (fp + fn), figure="rows", selection=confusion.cell(1, 0)
        )
    if fp:
        title = f"{format_share(fp / (tp + fp))} of the labels that it gives are wrong"
        message = f"That is {format_count(fp)} of {count_text(result, tp + fp)}."
        yield Finding(
            MAIN_ERROR, message, title=title, cost=fp / (fp + fn), figure="rows", selection=confusion.cell(0, 1)
        )


def _weakest_class(result: Result) -> Iterator[Finding]:
    assert result.classes
    table, metric = result.classes.table, METRICS[result.classes.key]
    values, support = table.columns[metric.key], np.maximum(result.classes.support, 1)
    if np.count_nonzero(~np.isnan(values)) < 3 or np.nanmin(values) == np.nanmax(values):
        return
    # By the most that each might truly reach, so that a class of three rows is not named for bad luck.
    at = int(np.nanargmin(wilson(values * support, support)[1]))
    if values[at] >= np.nanmedian(values):
        return
    missed = table.columns["support"] * (1 - np.nan_to_num(table.columns["recall"]))
    which = "One of its weakest classes" if np.nanmin(values) < values[at] else "Its weakest class"
    yield Finding(
        MAIN_ERROR,
        title=f"{which} is {quoted(table.names[at])}",
        message=f"Its {metric.name} is {metric.format(values[at])} on {format_count(result.classes.support[at])} "
        f"{result.classes.support_noun}, against {metric.format(float(np.nanmedian(values)))} for the median class.",
        cost=float(missed[at] / (missed.sum() or 1)),
        figure="classes",
        selection=OfClass(table.names[at]),
    )


def _commonest_confusions(result: Result) -> Iterator[Finding]:
    assert result.classes
    confusion = result.classes.confusion
    if not set(result.classes.names) <= set(confusion.names):
        return
    worst = confusion.confusions
    for row, column, count in zip(worst.truth[:2], worst.predicted[:2], worst.count[:2].tolist(), strict=True):
        total, cost = confusion.row_totals[row], count / worst.count.sum()
        yield Finding(
            MAIN_ERROR,
            title=f"{quoted(confusion.names[row])} is taken for {quoted(confusion.names[column])}",
            message=f"That happens to {format_count(count)} of its {count_text(result, total)} rows, "
            f"and makes {format_share(cost)} of the wrong answers.",
            cost=float(cost),
            selection=confusion.cell(row, column),
        )


def _large_errors(result: Result) -> Iterator[Finding]:
    [measure] = result.error_measures()
    errors, noun = measure.error.astype(float), plural(result.items.noun)
    if (within := result.metrics.get("within_tolerance")) is not None and within < 1:
        title = f"{format_share(1 - within)} of the predictions are off by more than {result.settings.tolerance}"
        message = f"Half are off by more than {metric_text(result, 'median_ae')}."
        yield Finding(MAIN_ERROR, message, title=title, cost=0, figure="histogram")
    if result.items.longest and (failed := int(np.count_nonzero(errors == 1))):
        title = f"Some {noun} get nothing relevant"
        message = f"{failed:,} of the {len(errors):,} have no relevant item in the top {result.settings.k}."
        yield Finding(MAIN_ERROR, message, title=title, cost=failed / errors.sum(), figure="rows")
    if result.items.longest and (recall := result.metrics[f"recall@{result.settings.k}"]) is not None and recall < 1:
        title = f"Relevant items lie outside the top {result.settings.k}"
        message = (
            f"The top {result.settings.k} hold only {format_share(recall)} of a query's relevant items, on average."
        )
        yield Finding(MAIN_ERROR, message, title=title, cost=1 - recall, figure="cut-off")
    if measure.weight is None and len(errors) >= _LEAST_ROWS and errors.any():
        count = round(_WORST_SHARE * len(errors))
        worst = np.partition(errors, -count)[-count:]
        share = float(worst.sum() / errors.sum())
        title = f"The worst {_WORST_SHARE:.0%} of the {noun} hold {format_share(share)} of the error"
        metric = METRICS[measure.key]
        own, overall = (metric.format(measure.metric_of(float(each.mean()))) for each in (worst, errors))
        message = f"{metric.name} is {own} on those {count:,}, against {overall} on all."
        yield Finding(MAIN_ERROR, message, title=title, cost=share, figure="rows")
