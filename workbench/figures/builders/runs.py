"""All the models in one table, and their trend where they are checkpoints of one training."""

import re
from collections.abc import Iterable, Sequence
from functools import reduce

import numpy as np

from workbench.evaluation.results.result import Result, needs_threshold
from workbench.evaluation.statistics.common_ground import on_shared_units, shared_values
from workbench.evaluation.statistics.intervals import intervals, quality_keys
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Axis, Chart, Columns, Empty, Line, Mark, Points, Readout, padded
from workbench.figures.descriptions.estimates import Estimate, Estimates, interval_columns
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import coverage_words, operating_words, threshold_words, thresholds_words, tile_name
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.metrics.regression import value_span
from workbench.utils.progress import Progress
from workbench.utils.text import joined

_INTERVALS_FOR = 12  # models; with more, only the run in view and its baseline get one


def runs_table(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Estimates | Empty:
    """Returns the headline metrics of every model on the split in view. The first, or the chosen one, is drawn."""
    if study.compared is None or (baseline := study.compared.baseline) is None:
        return Empty("There is no other model on this split. Add one in the Runs menu.")
    results, lead = study.peers(study.result), METRICS[run_metric(study, view)]
    keys = list(dict.fromkeys((lead.key, *study.result.headline)))
    values = {key: shared_values(results, key) for key in keys}
    cells = [_starred(key, values[key], results) for key in keys]
    leading = on_shared_units(results, lead.key)
    known = _known_intervals(study, leading, lead.key, progress) if with_intervals else {}
    base = [result.run.name for result in results].index(baseline.run.name)
    reference = values[lead.key][base]

    rows = []
    for at, result in enumerate(results):
        own, interval = values[lead.key][at], known.get(result.run.name)
        change = None if own is None or reference is None else own - reference
        change_text = "" if change is None else lead.format_change(change, values[lead.key])
        row = (
            cells[0][at],
            (lead.format_interval(interval), interval and interval[0]),
            ("baseline" if at == base else change_text, change),
            *(column[at] for column in cells[1:]),
        )
        name, ink = result.run.name, model_ink(study, result)
        rows.append(Estimate(name, row, own, interval, ink, meaning=operating_words(result), run=name))

    names = [tile_name(study.result, key) for key in keys]
    table: Columns = {"run": [result.run.name for result in results]}
    table |= {key: [result.metrics.get(key) for result in results] for key in study.result.metrics} | values
    table |= interval_columns(lead.key, [known.get(result.run.name) for result in results])
    has_gaps = leading != results or any(coverage_words(result, key) for result in results for key in keys)
    caption = joined(
        f"Change is each run − {baseline.run.model}",
        _thresholds_words(results),
        "★ marks the best value",
        "each metric compares the runs on the same items" if has_gaps else "",
    )
    headings = ("Run", names[0], "95% interval", "Change", *names[1:])
    return Estimates(
        "All runs", caption, headings, tuple(rows), names[0], table, reference, is_in_percent=lead.is_in_percent
    )


def _starred(key: str, values: Sequence[float | None], results: Sequence[Result]) -> list[tuple[str, float | None]]:
    write, best = METRICS[key].column_format(values), _best(key, values, results)
    return [(f"★ {write(value)}" if best is not None and value == best else write(value), value) for value in values]


def _known_intervals(
    study: Study, results: Sequence[Result], key: str, progress: Progress
) -> dict[str, Interval | None]:
    if len(results) > _INTERVALS_FOR:
        names = [result.run.name for result in (study.result, study.result.baseline) if result]
        results = [result for result in results if result.run.name in names]
    return {result.run.name: intervals(result, progress).get(key) for result in results}


def _thresholds_words(results: Sequence[Result]) -> str:
    if len(results) > 2 and len(set(map(threshold_words, results))) > 1:
        return "Each at its own threshold"
    return thresholds_words(results)


def run_metric(study: Study, view: View) -> str:
    keys = quality_keys(study.result)
    return view.slicing.metric if view.slicing.metric in keys else next(iter(keys), study.result.headline[0])


def _best(key: str, values: Iterable[float | None], results: Sequence[Result]) -> float | None:
    """Returns None if no value is the best, as among the coverages of intervals that promise different ones."""
    promises = {result.promised(key) for result in results if result.metrics.get(key) is not None}
    known = [each for each in values if each is not None]
    if not METRICS[key].measures_quality or len(set(known)) < 2 or len(promises) != 1:
        return None
    [promised] = promises
    return reduce(lambda best, value: value if METRICS[key].improves(best, value, promised) else best, known)


def checkpoints(study: Study) -> tuple[str, list[tuple[float, Result]]] | None:
    """Returns the word before the number and the runs in its order, if three or more names differ only in a number."""
    results = study.peers(study.result)
    parts = [re.split(r"(\d+)", each.run.model) for each in results]
    if len(results) < 3 or len(set(map(len, parts))) > 1:
        return None
    differing = [at for at, own in enumerate(zip(*parts, strict=True)) if len(set(own)) > 1]
    if len(differing) != 1 or not differing[0] % 2:
        return None
    word = re.findall(r"[^\W\d_]+", parts[0][differing[0] - 1])
    steps = sorted(
        zip((float(each[differing[0]][:15]) for each in parts), results, strict=True), key=lambda each: each[0]
    )
    return word[-1].capitalize() if word else "Checkpoint", steps


def trend_chart(study: Study, view: View, progress: Progress) -> Chart | Empty:
    if (found := checkpoints(study)) is None:
        return Empty("A trend needs three or more models whose names differ only in a number, such as epoch_10.")
    (word, steps), metric = found, METRICS[run_metric(study, view)]
    results = on_shared_units([result for _, result in steps], metric.key)
    steps = [
        (step, result)
        for (step, _), result in zip(steps, results, strict=True)
        if result.metrics.get(metric.key) is not None
    ]
    if len(steps) < 2:
        return Empty(f"{metric.name} is defined for fewer than two of the runs.")
    x, y = (
        np.array([step for step, _ in steps]),
        np.array([result.metrics[metric.key] for _, result in steps], dtype=float),
    )
    marks: list[Mark] = [Line("trend", x, y, Ink.NEUTRAL), Points("runs", x, y, Ink.NEUTRAL, size=7)]
    if (best := _best(metric.key, y.tolist(), results)) is not None:
        at = int(np.argmax(y == best))
        marks.append(Points("best", x[at : at + 1], y[at : at + 1], Ink.GOOD, f"Best: {steps[at][1].run.name}", 11))

    def read(across: float, _: float) -> Readout:
        at = int(np.argmin(np.abs(x - across)))
        return Readout(x[at], y[at], f"{steps[at][1].run.name}\n{metric.name} {metric.format(y[at])}")

    axes = Axis(word, padded(value_span(x))), Axis(metric.name, padded(value_span(y), 0.1))
    return Chart(
        f"{metric.name} by {word.lower()}",
        *axes,
        tuple(marks),
        caption=_thresholds_words(results) if needs_threshold(study.result, metric.key) else "",
        read=read,
        table=lambda: {word.lower(): x, metric.key: y},
    )
