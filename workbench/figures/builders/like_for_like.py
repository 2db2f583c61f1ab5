"""What a model gains and loses, at its baseline's number of alerts or at its recall."""

from workbench.evaluation.statistics.like_for_like import Equal, LikeForLike, like_for_like
from workbench.evaluation.study import Study
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import count_text, metric_name, metric_text, threshold_words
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


def like_for_like_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    if (matched := matched_in_view(study, view.comparison.equal)) is None:
        return Empty("This needs two binary models on the same rows, and scores for the one in view.")
    results = matched.first, matched.second
    names = [each.run.model for each in results]
    keys = [key for key in _KEYS if key in matched.second.metrics]
    rows = [
        Estimate(
            metric_name(matched.second, key),
            tuple((metric_text(each, key), each.metrics[key]) for each in results),
            None,
        )
        for key in keys
    ]
    unit = " (weighted)" if matched.second.items.is_weighted else ""
    changes = {
        name.replace("_", " ").capitalize() + unit: (count, _CHANGE_INKS[name])
        for name, count in matched.changes.items()
    }
    counts = list(matched.changes.values())
    rows += [
        Estimate(name, (("", None), (format_count(count), count)), count, ink=ink)
        for name, (count, ink) in changes.items()
    ]
    table = {
        "measure": [*keys, *matched.changes],
        "first": [*(matched.first.metrics[key] for key in keys), *[None] * len(counts)],
        "second": [*(matched.second.metrics[key] for key in keys), *counts],
    }
    return Estimates(
        f"{names[1]} against {names[0]} at equal {view.comparison.equal}",
        f"{names[1]} gains {count_text(matched.second, counts[0])} of the positives, and loses "
        f"{format_count(counts[1])} · {names[0]} keeps its {threshold_words(matched.first).lower() or 'answers'}",
        ("Measure", *headings_of(names)),
        tuple(rows),
        "Count",
        table,
        as_bars=True,
    )
