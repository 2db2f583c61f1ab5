"""Two models against each other, and one model across its splits."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.options import Split
from workbench.evaluation.results.result import Result, needs_threshold
from workbench.evaluation.selection import Changed, OfClass, Selection
from workbench.evaluation.shift import NOTABLE, column_shifts, reference_of
from workbench.evaluation.statistics.common_ground import shared_score_words
from workbench.evaluation.statistics.comparison import (
    Difference,
    Differences,
    cut_warning,
    differences,
    plain_differences,
    unpaired_differences,
)
from workbench.evaluation.study import Study, split_of
from workbench.figures.builders.change_cells import change_cells, change_ink, p_cell, p_heading
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates, interval_columns, support_heading, thin_key
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import change_words, threshold_words, thresholds_words, tile_name
from workbench.metrics.registry import METRICS, Metric
from workbench.utils.progress import Progress
from workbench.utils.text import counted, headings_of, joined

_NO_SPLITS = Empty("There is one split. Add a split column, or add files and mark them in the Runs menu.")
_ONLY_P_ADJUSTED = "p allows for the number of classes, and the intervals do not"
_FEW_CLASSES = 10
_KEY = "green is better, red is worse"


@dataclass(frozen=True)
class _Row:
    name: str
    metric: Metric
    difference: Difference
    values: Sequence[float | None]
    selection: Selection | None = None
    is_minor: bool = False


def changes(study: Study) -> dict[Selection, str]:
    """Returns what the run in view has broken and fixed of its baseline's, as selections with their names."""
    result = study.result
    if result.baseline is None or not result.pairing(result.baseline):
        return {}
    counts = result.items.change_counts
    if result.classes and result.classes.focus is not None:
        counts = len(result.items.listing(Changed(False))), len(result.items.listing(Changed(True)))
    # Beside weighted counts, a plain one names what it counts.
    texts = [counted(count, result.items.noun) if result.items.is_weighted else f"{count:,}" for count in counts]
    return {Changed(better): f"{result.items.change_words[better]}: {texts[better]}" for better in (False, True)}


def comparison_table(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Estimates | Empty:
    second = study.compared
    if second is None or second.baseline is None:
        return Empty("There is no other model on this split. Add one in the Runs menu.")
    first = second.baseline
    return compared(
        first, second, differences(first, second, progress, tested=with_intervals), by_class=view.comparison.by_class
    )


def compared(
    first: Result, second: Result, found: Differences, *, by_class: bool, largest_first: bool = False
) -> Estimates | Empty:
    """Classes stand from the worst change to the best, or with the `largest_first` for a page that cuts them."""
    pairing = second.pairing(first)
    if by_class and found.classes and second.classes:
        metric = METRICS[second.classes.key]
        heading = f"Class ({metric.name})"
        # Thin classes swing furthest by chance, and would fill the top.
        by_size = sorted(
            found.classes.items(),
            key=lambda item: (item[1].support.is_thin, -abs(item[1].size) if largest_first else item[1].size),
        )
        can_fold = len(by_size) > _FEW_CLASSES and not by_size[0][1].support.is_thin
        rows = [
            _Row(name, metric, each, (each.first, each.second), OfClass(name), can_fold and each.support.is_thin)
            for name, each in by_size
        ]
    else:
        heading = "Metric"
        leading = [key for key in second.headline if key in found.metrics]
        rows = [
            _Row(
                tile_name(second, key),
                METRICS[key],
                each,
                (each.first, each.second),
                is_minor=bool(leading) and key not in leading,
            )
            for key, each in ({key: found.metrics[key] for key in leading} | found.metrics).items()
        ]
    names = first.run.model, second.run.model
    has_threshold = any(needs_threshold(second, row.metric.key) for row in rows)
    how = joined(
        change_words(second.against(first)),
        thresholds_words((second, first)) if has_threshold else "",
        f"Paired {pairing.how}" if pairing else f"Not paired: {pairing.how}",
        shared_score_words(first, second),
    )
    return _table(
        f"{names[1]} against {names[0]}" + (f" on {second.run.split}" if second.run.split else ""),
        how,
        (heading, *headings_of(names), "Change"),
        rows,
        has_tests=bool(pairing),
        warning=cut_warning(first, second),
    )


def splits_table(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Estimates | Empty:
    splits = study.splits(study.result)
    if len(splits) < 2:
        return _NO_SPLITS
    first, second = _reference_first(study)
    gaps = (
        unpaired_differences(first, second, progress) if with_intervals else plain_differences(first, second)
    ).metrics
    rows = [
        _Row(METRICS[key].tile_name, METRICS[key], gap, [each.metrics.get(key) for each in splits])
        for key, gap in gaps.items()
    ]
    names = [each.run.split or each.run.name for each in (*splits, first, second)]
    how = joined(f"The gap is {names[-1]} − {names[-2]}", threshold_words(study.result))
    return _table(
        f"{first.run.model} by split",
        how,
        ("Metric", *headings_of(names[:-2]), "Gap"),
        rows,
        has_tests=False,
    )


def shift_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    if reference_of(study, study.result) is None:
        return _NO_SPLITS
    first, second = _reference_first(study)
    if not (shifts := column_shifts(first, second)):
        return Empty("The two runs share no columns of inputs to compare.")
    rows = tuple(
        Estimate(
            each.name,
            (
                (each.change, None),
                (f"{each.size:.2f}", each.size),
                ("shifted" if each.is_shifted else "", each.is_shifted),
            ),
            each.size,
            ink=Ink.BAD if each.is_shifted else Ink.MUTED,
        )
        for each in shifts
    )
    before, after = headings_of([each.run.split or each.run.name for each in (first, second)])
    unweighted = " · of the rows, without their weights" if second.items.is_weighted else ""
    moved = sum(each.is_shifted for each in shifts)
    return Estimates(
        f"Shift from {before} to {after}",
        f"{moved} of {len(shifts)} moved from {before} to {after} · 0 is alike, 1 is no overlap{unweighted}",
        ("Column", "Change", "Size", "Verdict"),
        rows,
        "Effect size",
        {key: [vars(each)[key] for each in shifts] for key in ("name", "size", "is_shifted", "change")},
        NOTABLE,
        as_bars=True,
    )


def _reference_first(study: Study) -> tuple[Result, Result]:
    """The training split stands first; of other runs, the earlier."""
    result, reference = study.result, reference_of(study, study.result)
    assert reference is not None
    first, second = sorted(
        (reference, result), key=lambda each: (split_of(each) is not Split.TRAIN, study.place_of(each))
    )
    return first, second


def _table(
    title: str,
    how: str,
    headings: tuple[str, ...],
    rows: Sequence[_Row],
    *,
    has_tests: bool,
    warning: str = "",
) -> Estimates | Empty:
    if not rows:
        return Empty("No metric is defined for both. The notes say why.")
    # Amounts in the target's units, and in their square, share no axis.
    is_relative = any(row.metric.style == "amount" for row in rows)
    is_adjusted = any(row.difference.adjusted_p_value for row in rows)
    supports = [row.difference.support for row in rows]
    shows_support = any(support.is_thin for support in supports)
    titles = [headings[0], *([support_heading(supports)] if shows_support else []), *headings[1:], "95% interval"]
    tested = [row.difference for row in rows] if has_tests else []
    if tested:
        titles.append(p_heading(tested))
    return Estimates(
        title,
        joined(how, thin_key(supports), _ONLY_P_ADJUSTED if is_adjusted else ""),
        tuple(titles),
        tuple(_estimate(row, tested, is_relative=is_relative, shows_support=shows_support) for row in rows),
        "" if is_relative else headings[-1],
        _data(headings[:-1], rows, has_tests=has_tests, is_adjusted=is_adjusted),
        0,
        key=joined(_KEY, "each row has its own scale" if is_relative else ""),
        key_needs_colour=True,
        warning=warning,
    )


def _data(headings: Sequence[str], rows: Sequence[_Row], *, has_tests: bool, is_adjusted: bool) -> Columns:
    changes = [row.difference for row in rows]
    table: Columns = {headings[0]: [row.name for row in rows]}
    table |= {name: [row.values[at] for row in rows] for at, name in enumerate(headings[1:])}
    table["difference"] = [change.size for change in changes]
    table |= interval_columns("difference", [change.interval for change in changes])
    if has_tests:
        table["p_value"] = [change.p_value for change in changes]
        table["test"] = [change.test for change in changes]
    if is_adjusted:
        table["adjusted_p_value"] = [change.adjusted_p_value for change in changes]
    return table | {"support": [change.support.count for change in changes]}


def _estimate(row: _Row, tested: Sequence[Difference], *, is_relative: bool, shows_support: bool) -> Estimate:
    metric, each, interval = row.metric, row.difference, row.difference.interval
    scale = (max(map(abs, (each.first, each.second, *(interval or ())))) or 1) if is_relative else 1
    cells = (
        *([(f"{each.support.count:,}", each.support.count)] if shows_support else []),
        *((metric.column_format(row.values)(value), value) for value in row.values),
        *change_cells(metric, each, row.values),
        *([p_cell(each, tested)] if tested else []),
    )
    return Estimate(
        row.name,
        cells,
        each.size / scale,
        interval and (interval[0] / scale, interval[1] / scale),
        change_ink(metric, each),
        row.selection,
        is_faint=each.support.is_thin,
        is_minor=row.is_minor,
        meaning=f"{metric.meaning} {metric.better.value}\n{each.support.words}",
    )
