"""What the errors of each tag cost."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from workbench.evaluation.results.causes import FEWEST_SAMPLED, Causes, Cost, SampleShares
from workbench.evaluation.selection import Selection, Tagged, Untagged
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink, with_baseline
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import OUTLINES, Estimate, Estimates, interval_columns, marks_key
from workbench.figures.view import View
from workbench.figures.wording import threshold_words
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS, Metric
from workbench.utils.numbers import format_fixed
from workbench.utils.progress import Progress
from workbench.utils.text import counted, headings_of, joined

_NO_TAG = "No tag yet"
_LARGE_GAIN = 0.05


def untagged_words(causes: Causes) -> str:
    """Returns such as "880 of 995 errors have no tag yet"."""
    left, errors = len(causes.untagged_errors), int(np.count_nonzero(causes.error_sizes))
    if not left:
        return "Every error has a tag" if errors else "There are no errors"
    return f"{left:,} of {counted(errors, 'error')} {'has' if left == 1 else 'have'} no tag yet"


def sample_progress(causes: Causes) -> str:
    """Returns how far the random sample has been tagged without a gap."""
    size = causes.sample_shares.size
    if size and not len(causes.untagged_errors):
        return "All done"
    return f"{size} of {FEWEST_SAMPLED}" if size < FEWEST_SAMPLED else f"{size:,} done"


def tags_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    result, causes = study.result, study.result.causes
    if not result.tags.names:
        return Empty("There are no tags yet. Tag some errors with their causes, and this says what each one costs.")
    others = with_baseline(result, study.others, len(OUTLINES))  # the plot has no marks for more
    models, sample, metric = [result, *study.others], causes.sample_shares, METRICS[causes.gain_key]
    costs = {model.run.name: _costs(model.causes, list(causes.costs)) for model in models}
    write = _gain_format(metric, [cost.gain for own in costs.values() for cost in own[:-1]])

    def row(place: int, name: str, selection: Selection) -> Estimate:
        own, *theirs = (costs[model.run.name][place] for model in models)
        is_tag = isinstance(selection, Tagged)
        shares = [_share_cell(sample.shares[name]) if is_tag else ("", None)] if sample.shares else []
        return Estimate(
            name,
            ((f"{own.errors:,}", own.errors), *shares, *((write(cost.gain), cost.gain) for cost in (own, *theirs))),
            # The errors without a tag would dwarf every cause.
            own.gain if is_tag else None,
            ink=model_ink(study, result),
            selection=selection,
            is_faint=not is_tag,
            meaning=f"{counted(own.errors, 'error')} among {counted(own.count, result.items.noun)}",
            others=tuple((costs[other.run.name][place].gain, model_ink(study, other)) for other in others if is_tag),
        )

    rows = [row(place, name, Tagged(name)) for place, name in enumerate(causes.costs)]
    if len(causes.untagged_errors):
        rows.append(row(-1, _NO_TAG, Untagged()))
    headings = [f"Gain for {name}" for name in headings_of([model.run.model for model in models])]
    return Estimates(
        f"What each cause costs in {causes.gain_name}",
        joined(untagged_words(causes), _sample_words(causes, sample), threshold_words(result)),
        (
            "Tag",
            "Errors",
            *(["Share of all errors"] if sample.shares else []),
            *(headings if others else ["Gain if fixed"]),
        ),
        tuple(rows),
        f"Gain in {causes.gain_name} if fixed",
        _data(costs, list(causes.costs), causes.gain_key, sample),
        reference=0,
        as_bars=not others,
        key=marks_key(result.run.model, [other.run.model for other in others]),
        table_rows=[*range(len(causes.costs)), len(causes.costs) if len(causes.untagged_errors) else -1] * len(costs),
    )


def _costs(causes: Causes, names: Sequence[str]) -> list[Cost]:
    """Returns the cost of each of those tags, and then that of the errors without one."""
    return [*(causes.costs[name] for name in names), causes.cost_of(causes.untagged_errors)]


def _gain_format(metric: Metric, gains: Sequence[float | None]) -> Callable[[float | None], str]:
    """Returns what writes a gain, with the same decimals for all."""
    if metric.style != "rate":
        return metric.column_format(gains)
    decimals = 3 if max(filter(None, gains), default=0) >= _LARGE_GAIN else 4
    return lambda gain: "n/a" if gain is None else format_fixed(gain, decimals)


def _share_cell(estimate: tuple[float, Interval]) -> tuple[str, float]:
    share, (low, high) = estimate
    text = "under 1%" if 0 < share < 0.01 else f"{share:.0%}"
    return text if math.isclose(low, high) else f"{text} ({low:.0%} to {high:.0%})", share


def _sample_words(causes: Causes, sample: SampleShares) -> str:
    if not len(causes.untagged_errors):
        return ""
    if sample.shares:
        return f"Shares and 95% intervals are from a random sample of {sample.size:,}"
    needed = min(FEWEST_SAMPLED, len(causes.sample))
    return f"The order may only show where you looked, until the first {needed} of a random sample have a tag"


def _data(costs: Mapping[str, Sequence[Cost]], names: Sequence[str], key: str, sample: SampleShares) -> Columns:
    """Returns a row for each run and tag. Errors without a tag have an empty one. Only the first run has shares."""
    rows = [(run, name, cost) for run, own in costs.items() for name, cost in zip((*names, ""), own, strict=True)]
    shares = [sample.shares.get(name) if run == rows[0][0] else None for run, name, _ in rows]
    return {
        "run": [run for run, _, _ in rows],
        "tag": [name for _, name, _ in rows],
        "count": [cost.count for _, _, cost in rows],
        "errors": [cost.errors for _, _, cost in rows],
        "metric": [key] * len(rows),
        "gain": [cost.gain for _, _, cost in rows],
        "share": [share and share[0] for share in shares],
        **interval_columns("share", [share and share[1] for share in shares]),
    }
