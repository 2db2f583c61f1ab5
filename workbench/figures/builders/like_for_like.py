"""What a model gains and loses, at its baseline's number of alerts or at its recall."""

from collections.abc import Iterator

from workbench.evaluation.statistics.comparison import Difference
from workbench.evaluation.statistics.like_for_like import Equal, LikeForLike, like_for_like, matched_differences
from workbench.evaluation.study import Study
from workbench.figures.builders.change_cells import change_cells, change_ink
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import BLANK, Estimate, Estimates, interval_columns
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import count_text, metric_text, threshold_words, tile_name
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_count
from workbench.utils.progress import Progress
from workbench.utils.text import headings_of

_KEYS = ("threshold", "flagged", "tp", "fp", "recall", "precision", "cost")
_CHANGE_INKS = {
    "positives_gained": Ink.GOOD,
    "positives_lost": Ink.BAD,
    "false_alarms_added": Ink.BAD,
    "false_alarms_dropped": Ink.GOOD,
}


def matched_in_view(study: Study, equal: Equal) -> LikeForLike | None:
    """Returns the run in view matched to its baseline, which keeps its threshold."""
    result = study.compared
    return like_for_like(result.baseline, result, equal) if result and result.baseline else None


def like_for_like_table(
    study: Study, view: View, progress: Progress, *, with_intervals: bool = True
) -> Estimates | Empty:
    equal = view.comparison.equal
    if (matched := matched_in_view(study, equal)) is None:
        return Empty("This needs two binary models on the same rows, and scores for the one in view.")
    found = matched_differences(matched, equal, progress) if with_intervals else {}
    names = [result.run.model for result in (matched.first, matched.second)]
    keys = [key for key in _KEYS if key in matched.second.metrics]
    counts, blanks = list(matched.changes.values()), [None] * len(matched.changes)
    tested = [*map(found.get, keys), *blanks]
    table: Columns = {
        "measure": [*keys, *matched.changes],
        "first": [*(matched.first.metrics[key] for key in keys), *blanks],
        "second": [*(matched.second.metrics[key] for key in keys), *counts],
        **interval_columns("difference", [change.interval if change else None for change in tested]),
    }
    has_gaps = matched.first.items.unanswered or matched.second.items.unanswered
    return Estimates(
        f"{names[1]} against {names[0]} at equal {equal}",
        f"{names[1]} gains {count_text(matched.second, counts[0])} of the positives, and loses "
        f"{format_count(counts[1])} · {names[0]} keeps its {threshold_words(matched.first).lower() or 'answers'}"
        + (" · an unanswered negative is no alert, but counts as a false alarm" if has_gaps else ""),
        ("Measure", *headings_of(names), "Change", "95% interval"),
        (*(_metric_row(matched, key, found.get(key)) for key in keys), *_count_rows(matched)),
        "Count",
        table,
        as_bars=True,
    )


def _metric_row(matched: LikeForLike, key: str, change: Difference | None) -> Estimate:
    # At equal recall, more alerts are only more false alarms.
    metric = METRICS["fp" if key == "flagged" else key]
    values = [(metric_text(result, key), result.metrics[key]) for result in (matched.first, matched.second)]
    tested = change_cells(metric, change, [value for _, value in values]) if change else (BLANK, BLANK)
    return Estimate(tile_name(matched.second, key), (*values, *tested), None, ink=change_ink(metric, change))


def _count_rows(matched: LikeForLike) -> Iterator[Estimate]:
    unit = " (weighted)" if matched.second.items.is_weighted else ""
    for name, count in matched.changes.items():
        cells = (BLANK, (format_count(count), count), BLANK, BLANK)
        yield Estimate(name.replace("_", " ").capitalize() + unit, cells, count, ink=_CHANGE_INKS[name])
