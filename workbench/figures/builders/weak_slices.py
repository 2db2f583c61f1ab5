"""The weak slices, and what sets a selection apart."""

from workbench.evaluation.selection import Skipped, Where
from workbench.evaluation.slicing.distinctions import distinctions
from workbench.evaluation.slicing.weak_slices import weak_slices, worse_slices
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates, interval_columns
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import threshold_words
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_p_value
from workbench.utils.progress import Progress
from workbench.utils.text import joined


def weak_slices_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    result, changed = study.result, study.compared
    worse = [(changed, each) for each in worse_slices(changed, progress)] if changed else []
    found = [*worse, *((result, each) for each in weak_slices(result, progress))]
    if not found:
        if not any(each.columns for each in result.error_measures()):
            return Empty("No column describes the rows, so there is nothing to search. Add some, or add metadata.")
        return Empty("No slice is clearly weaker than the rest.")
    rows = []
    for own, each in found:
        metric = METRICS[each.key]
        write = metric.column_format((each.value, each.rest))
        name = f"{own.run.model}: {metric.tile_name}" if each.baseline else metric.tile_name
        cells = (
            (each.size_words, each.rows),
            (f"{name} {write(each.value)}", each.value),
            (f"{write(each.rest)} {f'for {each.baseline}' if each.baseline else 'elsewhere'}", each.rest),
            (f"{each.share:.0%}", each.share),
        )
        meaning = f"95% interval {metric.format_interval(each.interval)} · adjusted p {format_p_value(each.p_value)}"
        ring = model_ink(study, own.baseline) if each.baseline and own.baseline else Ink.MUTED
        rows.append(
            Estimate(
                each.filter,
                cells,
                each.value,
                each.interval,
                model_ink(study, own),
                Where(each.filter),
                meaning=meaning,
                other=(each.rest, ring),
            )
        )
    names = {
        "filter": "filter",
        "rows": "rows",
        "metric": "key",
        "value": "value",
        "rest": "rest",
        "baseline": "baseline",
        "share_of_error": "share",
        "p_value": "p_value",
    }
    table: Columns = {"run": [own.run.name for own, _ in found]}
    table |= {title: [getattr(each, name) for _, each in found] for title, name in names.items()}
    caption = "Ranked by the share of the error that each explains"
    if 0 < len(worse) < len(found):
        caption = f"First where {worse[0][0].run.model} falls behind, then where {result.run.model} is weak"
    return Estimates(
        "Weak slices",
        joined(
            caption,
            threshold_words(result),
            f"{changed.run.model} is nowhere clearly behind {changed.baseline.run.model}"
            if changed and changed.baseline and not worse
            else "",
        ),
        ("Slice", "Size", "Value", "Against", "Explains"),
        tuple(rows),
        "Value",
        table | interval_columns("value", [each.interval for _, each in found]),
        key="● Value  ○ Against",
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
            meaning=f"Adjusted p {format_p_value(each.p_value)}",
            other=(each.rest, Ink.MUTED),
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
        key="● Selected  ○ Others",
    )
