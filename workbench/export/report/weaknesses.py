"""What is most wrong with a model, for a report's first page."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.results.result import Result, positive_choices
from workbench.figures.wording import count_text
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_count, format_percent
from workbench.utils.text import plural, quoted

_WORST_SHARE = 0.1
_LEAST_ROWS = 20


def plain_weaknesses(result: Result) -> Iterator[str]:
    """Yields the largest errors as sentences. They stand in where the checks have found fewer than three things."""
    if result.classes and not positive_choices(result):
        yield from _weakest_class(result)
        yield from _misses(result, "objects")
        yield from _commonest_confusion(result)
    elif result.classes:
        yield from _misses(result, "positives")
    else:
        yield from _large_errors(result)


def _weakest_class(result: Result) -> Iterator[str]:
    assert result.classes
    table, metric = result.classes.table, METRICS[result.classes.key]
    values = np.where(result.classes.are_thin, np.nan, table.columns[metric.key])
    if np.count_nonzero(~np.isnan(values)) > 1 and np.nanmin(values) < np.nanmax(values):
        at = int(np.nanargmin(values))
        among = " with enough examples to judge" if result.classes.are_thin.any() else ""
        yield (
            f"Its weakest class{among} is {quoted(table.names[at])}: {metric.name} {metric.format(values[at])} on "
            f"{format_count(result.classes.support[at])} {result.classes.support_noun}."
        )


def _misses(result: Result, noun: str) -> Iterator[str]:
    tp, fp, fn = (result.metrics.get(key) or 0 for key in ("tp", "fp", "fn"))
    sentences = (
        (fn, "It misses {} of the {} " + noun + " ({})."),
        (fp, "{} of the {} that it flags are false positives ({})."),
    )
    for count, words in sorted(sentences, reverse=True):
        if count:
            yield words.format(
                format_count(count), count_text(result, tp + count), format_percent(count / (tp + count))
            )


def _commonest_confusion(result: Result) -> Iterator[str]:
    assert result.classes
    confusion = result.classes.confusion
    if len(confusion.names) - confusion.has_background > 2 and len((worst := confusion.confusions).count):
        row, column, count = worst.truth[0], worst.predicted[0], worst.count[0]
        total = confusion.row_totals[row]
        yield (
            f"Most often it takes {quoted(confusion.names[row])} for {quoted(confusion.names[column])}: "
            f"{format_count(count)} of {count_text(result, total)} ({format_percent(count / total)})."
        )


def _large_errors(result: Result) -> Iterator[str]:
    noun = plural(result.items.noun)
    if (within := result.metrics.get("within_tolerance")) is not None and within < 1:
        yield f"{format_percent(1 - within)} of the predictions are off by more than {result.settings.tolerance}."
    [measure] = result.error_measures()
    errors = np.sort(measure.error)[::-1]
    if result.uncertainty.design.weight is None and len(errors) >= _LEAST_ROWS and errors.any():
        share = errors[: round(_WORST_SHARE * len(errors))].sum() / errors.sum()
        yield f"The worst {_WORST_SHARE:.0%} of the {noun} hold {share:.0%} of all the error."
