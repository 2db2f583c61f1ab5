"""All the models in one table, and their trend where they are checkpoints of one training."""

import re
from collections.abc import Iterable
from functools import reduce

import numpy as np

from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.common_ground import on_shared_units, shared_values
from workbench.evaluation.statistics.intervals import intervals, quality_keys
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Axis, Chart, Columns, Empty, Line, Mark, Points, Readout, padded
from workbench.figures.descriptions.estimates import Estimate, Estimates, interval_columns
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.figures.wording import coverage_words, operating_words
from workbench.metrics.registry import METRICS
from workbench.metrics.regression import value_span
from workbench.utils.progress import Progress

_INTERVALS_FOR = 12  # models; with more, only the run in view and its baseline get one


def runs_table(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Estimates:
    """Returns the headline metrics of every model on the split in view. The first, or the chosen one, is drawn."""
    results, baseline = study.peers(study.result), runs_baseline(study)
    lead = METRICS[run_metric(study, view)]
    keys = list(dict.fromkeys((lead.key, *study.result.headline)))
    leading = on_shared_units(results, lead.key)
    wanted = results if len(results) <= _INTERVALS_FOR else [study.result, baseline]
    names_wanted = {result.run.name for result in wanted if with_intervals}
    known = {own.run.name: intervals(own, progress).get(lead.key) for own in leading if own.run.name in names_wanted}
    values = {key: shared_values(results, key) for key in keys}
    writers, best = (
        {key: METRICS[key].column_format(values[key]) for key in keys},
        {key: _best(key, values[key]) for key in keys},
    )
    reference, rows = values[lead.key][results.index(baseline)], []
    for at, result in enumerate(results):
        own, interval = values[lead.key][at], known.get(result.run.name)
        cells = [
            (
                ("★ " if values[key][at] == best[key] is not None else "") + writers[key](values[key][at]),
                values[key][at],
            )
            for key in keys
        ]
        change = None if own is None or reference is None else own - reference
        is_baseline = result.run is baseline.run
        cells[1:1] = [
            (lead.format_interval(interval), interval and interval[0]),
            ("baseline" if is_baseline else "" if change is None else lead.format_change(change), change),
        ]
        rows.append(
            Estimate(
                result.run.name,
                tuple(cells),
                own,
                interval,
                model_ink(study, result),
                meaning=operating_words(result),
                run=result.run.name,
            )
        )
    names = [METRICS[key].tile_name for key in keys]
    table: Columns = {"run": [each.run.name for each in results]}
    table |= {key: [each.metrics.get(key) for each in results] for key in study.result.metrics} | values
    table |= interval_columns(lead.key, [known.get(each.run.name) for each in results])
    headings = ("Run", names[0], "95% interval", "Change", *names[1:])
    caption = "★ marks the best value"
    if leading != results or any(coverage_words(result, key) for result in results for key in keys):
        caption += " · each metric compares the runs on the same items"
    return Estimates("All runs", caption, headings, tuple(rows), names[0], table, reference)


def runs_baseline(study: Study) -> Result:
    """Returns the model that was chosen as the baseline, or else the first. It may be the one in view."""
    return min(study.peers(study.result), key=lambda each: each.run.model != study.settings.baseline)


def run_metric(study: Study, view: View) -> str:
    keys = quality_keys(study.result)
    return view.metric if view.metric in keys else next(iter(keys), study.result.headline[0])


def _best(key: str, values: Iterable[float | None]) -> float | None:
    known = [each for each in values if each is not None]
    if not METRICS[key].measures_quality or len(set(known)) < 2:
        return None
    return reduce(lambda best, value: value if METRICS[key].improves(best, value) else best, known)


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
    if (best := _best(metric.key, y.tolist())) is not None:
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
        read=read,
        table=lambda: {word.lower(): x, metric.key: y},
    )
