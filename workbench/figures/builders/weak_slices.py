"""The weak slices, and what sets a selection apart."""

from collections.abc import Sequence

from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Skipped, Where
from workbench.evaluation.slicing.distinctions import distinctions
from workbench.evaluation.slicing.slice_words import SAID_IN_PERCENT, slice_evidence, slice_title
from workbench.evaluation.slicing.weak_slices import WeakSlice, weak_slices, worse_slices
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink, with_baseline
from workbench.figures.builders.slices import under_filter
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import OUTLINES, Estimate, Estimates, interval_columns, marks_key
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import threshold_words
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_p_value
from workbench.utils.progress import Progress
from workbench.utils.text import joined

_ERRORS = {"recall": "misses", "precision": "false alarms", "specificity": "false alarms"}


def weak_slices_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    result, changed = study.result, study.compared
    worse = [(changed, each) for each in worse_slices(changed, progress)] if changed else []
    found = [*worse, *((result, each) for each in weak_slices(result, progress))]
    if not found:
        if result.columns.text_column is None and not any(each.columns for each in result.error_measures()):
            return Empty("No column describes the rows, so there is nothing to search. Add some, or add metadata.")
        return Empty("No slice is clearly weaker than the rest, once the number of slices tried is allowed for.")
    others = with_baseline(result, study.others, len(OUTLINES))
    rows = [_row(study, own, weak, others) for own, weak in found]
    names = {
        "filter": "filter",
        "rows": "rows",
        "metric": "key",
        "value": "value",
        "rest": "rest",
        "baseline": "baseline",
        "share_of_error": "share",
        "p_value": "p_value",
        "test": "test",
    }
    table: Columns = {"run": [own.run.name for own, _ in found]}
    table |= {title: [getattr(each, name) for _, each in found] for title, name in names.items()}
    metrics = [METRICS[key] for key in dict.fromkeys(weak.key for _, weak in found)]
    return Estimates(
        "Weak slices",
        joined(
            threshold_words(result),
            f"No slice stands out as a loss against {changed.baseline.run.model}"
            if changed and changed.baseline and not worse
            else "",
        ),
        ("Slice", "A fix would save"),
        tuple(rows),
        " or ".join([metrics[0].tile_name, *(metric.tile_name.lower() for metric in metrics[1:])]),
        table | interval_columns("value", [each.interval for _, each in found]),
        key=marks_key(result.run.model, [other.run.model for other in others])
        or marks_key("In the slice", ["Elsewhere"]),
        is_in_percent=all(metric.key in SAID_IN_PERCENT for metric in metrics),
    )


def _row(study: Study, own: Result, weak: WeakSlice, others: Sequence[Result]) -> Estimate:
    """`own` is the run that the slice was found in. A lone model is held against its own value elsewhere."""

    def value_of(model: Result) -> float | None:
        if model.run is own.run:
            return weak.value
        part = under_filter(model, weak.filter)
        return part.metrics.get(weak.key) if part else None

    rings = tuple((value_of(other), model_ink(study, other)) for other in others)
    interval = METRICS[weak.key].format_interval(weak.interval)
    return Estimate(
        slice_title(own, weak),
        ((f"{weak.share:.0%} of {_ERRORS.get(weak.key, 'errors')}", weak.share),),
        value_of(study.result),
        weak.interval if own.run is study.result.run else None,
        model_ink(study, study.result),
        Where(weak.filter),
        meaning=f"{weak.filter}\n95% interval {interval} · p {format_p_value(weak.p_value)} ({weak.test}, Bonferroni)",
        others=rings or ((weak.rest, Ink.MUTED),),
        sentence=slice_evidence(own, weak),
    )


def explanation_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    result, selection = study.result, view.selection
    if selection is None or isinstance(selection, Skipped):
        return Empty("Select a cell, a region or an error type to see which columns set it apart.")
    if not (found := distinctions(result, selection, progress)):
        which = "other column" if isinstance(selection, Where) else "column"
        return Empty(f"No {which} clearly sets this selection apart: {result.items.name_of(selection)}.")
    rows = tuple(
        Estimate(
            each.filter,
            ((f"{each.share:.0%}", each.share), (f"{each.rest:.0%}", each.rest)),
            each.share,
            ink=Ink.MARKED,
            meaning=f"p {format_p_value(each.p_value)} (G-test, Bonferroni)",
            others=((each.rest, Ink.MUTED),),
        )
        for each in found
    )
    table = {name: [getattr(each, name) for each in found] for name in ("filter", "share", "rest", "p_value")}
    headings = ("Condition", "Selected", "Others")
    return Estimates(
        "What sets the selection apart",
        result.items.name_of(selection),
        headings,
        rows,
        "Share",
        table,
        key=marks_key("Selected", ["Others"]),
        is_in_percent=True,
    )
