"""A study as tidy text, from its JSON."""

import io
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from workbench.evaluation.results.causes import Causes
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.objects import Objects
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Outcome
from workbench.evaluation.statistics.common_ground import on_shared_units
from workbench.evaluation.statistics.comparison import cut_warning
from workbench.evaluation.study import Study
from workbench.export.json_output import Json
from workbench.figures.builders.tags import untagged_words
from workbench.figures.wording import coverage_words, metric_name, metric_text
from workbench.metrics.detection.error_types import ErrorType
from workbench.metrics.registry import METRICS
from workbench.metrics.support import THIN
from workbench.utils.numbers import format_p_value
from workbench.utils.text import counted, printable

_DIGITS = 4
_CLASSES_SHOWN = 100
_RUNS_ACROSS = 4


def document_text(study: Study, content: Json) -> str:
    file = io.StringIO()
    print_document(study, content, Console(file=file, width=110, color_system=None, force_jupyter=False))
    return file.getvalue()


def print_document(study: Study, content: Json, console: Console | None = None) -> None:
    console = console or Console(highlight=False)
    runs = list(zip(study.results, content["runs"], strict=True))
    for result in study.results:
        console.print(_plain(f"{result.run.name}: {result.task} · {result.items.extent}", "bold"), soft_wrap=True)
    for reading in dict.fromkeys(result.run.reading for result in study.results):
        console.print(_plain(f"Read as: {reading}", "dim"), soft_wrap=True)
    if study.where:
        console.print(_plain(f"Filter: {study.where}"), soft_wrap=True)
    if study.result.forecast and study.others:
        console.print(_forecasts_table(study))
    across = _RUNS_ACROSS // (2 if "intervals" in runs[0][1] else 1)
    for start in range(0, len(runs), across):
        console.print(_metrics_table(study.result, runs[start : start + across]))
    for result, run in runs:
        if run.get("original_metrics"):
            console.print(_corrections_table(result, run))
        for table in _tables_of(result, run, is_in_view=result.run is study.result.run):
            table.title, table.title_justify = _plain(run["name"]) if len(runs) > 1 else None, "left"
            console.print(table)
    for pair, comparison in zip(study.comparisons(), content["comparisons"], strict=True):
        console.print(_comparison_table(pair[1], comparison))
        if warning := cut_warning(*pair):
            console.print(_plain(f"Warning: {warning}"), soft_wrap=True)
    for note in content["notes"]:
        console.print(_plain(f"{'Finding' if note.get('finding') else 'Note'}: {note['message']}"), soft_wrap=True)


def _table(first: str, *numbers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, collapse_padding=len(numbers) > 4)
    table.add_column(_plain(first), overflow="fold")
    for title in numbers:
        table.add_column(_plain(title), justify="right", overflow="fold")
    return table


def _value(key: str, value: float | None, interval: list[float] | None = None) -> str:
    return _with_interval(METRICS[key].format(value, _DIGITS), key, interval)


def _with_interval(text: str, key: str, interval: list[float] | None) -> str:
    return f"{text} ({METRICS[key].format_interval(interval)})" if interval else text


def _metrics_table(result: Result, runs: list[tuple[Result, Json]]) -> Table:
    table = _table("Metric", *(run["name"] if len(runs) > 1 or result.baseline else "Value" for _, run in runs))
    # One model may have what another lacks, such as a prediction interval.
    for key in dict.fromkeys(key for own in (result, *(own for own, _ in runs)) for key in own.metrics):
        values = (_metric_cell(own, key, run.get("intervals", {}).get(key)) for own, run in runs)
        table.add_row(metric_name(result, key), *values, style="bold" if key in result.headline else None)
    return table


def _metric_cell(result: Result, key: str, interval: list[float] | None) -> str:
    text = _with_interval(metric_text(result, key, _DIGITS), key, interval)
    says_coverage = key in (*result.headline, *result.score_keys) and result.metrics.get(key) is not None
    return f"{text} {coverage_words(result, key)}".strip() if says_coverage else text


def _corrections_table(result: Result, run: Json) -> Table:
    table = _table(run["name"], "Original", "Corrected")
    for key in result.headline:
        table.add_row(
            metric_name(result, key), _value(key, run["original_metrics"][key]), _value(key, run["metrics"][key])
        )
    return table


def _tables_of(result: Result, run: Json, *, is_in_view: bool) -> Iterator[Table]:
    if is_in_view and result.classes:
        yield _classes_table(result.classes, run["per_class"])
    if "errors" in run and result.objects:
        yield _errors_table(result.objects, run["errors"])
    if "tags" in run:
        yield _tags_table(result.causes, run["tags"])
    if "slices" in run:
        yield _slices_table(result, run)
    if any("gap" in part for part in run.get("slices", {}).values()):
        yield _gaps_table(result.headline[0], run["slices"])
    if "weak_slices" in run:
        yield _weak_slices_table(run["weak_slices"])
    if "gap" in run:
        yield _differences_table(result, "Gap from train", run["gap"])


def _classes_table(classes: Classes, per_class: Json) -> Table:
    keys = [key for key in classes.table.columns if key not in classes.table.hidden]
    table = _table("Class", *map(classes.table.title_of, keys))
    thin = classes.are_thin[:_CLASSES_SHOWN]
    for (name, values), is_thin in zip(per_class.items(), thin, strict=False):
        cells = (_value(key, values[METRICS[key].public_key]) for key in keys)
        table.add_row(_plain(f"{name} *" if is_thin else name), *cells, style="dim" if is_thin else None)
    remarks = [f"* Under {THIN} {classes.support_noun}: too few to go by."] if thin.any() else []
    if len(classes.names) > _CLASSES_SHOWN:
        remarks.append(f"The first {_CLASSES_SHOWN} of {len(classes.names):,} classes; --json has them all.")
    table.caption = " ".join(remarks) or None
    return table


def _errors_table(objects: Objects, errors: Json) -> Table:
    table = _table("Error", "Count", f"AP gain if fixed ({objects.similarity_name} {objects.settings.iou:g})")
    for kind, error in zip(ErrorType, errors.values(), strict=True):
        table.add_row(Outcome(kind).words, f"{error['count']:,}", _value("ap", error["delta_ap"]))
    return table


def _tags_table(causes: Causes, tags: Json) -> Table:
    table = _table("Tag", "Count", "Errors", f"Gain in {causes.gain_name} if fixed")
    for name, cost in tags.items():
        table.add_row(_plain(name), f"{cost['count']:,}", f"{cost['errors']:,}", _value(causes.gain_key, cost["gain"]))
    table.caption = untagged_words(causes)
    return table


def _slices_table(result: Result, run: Json) -> Table:
    keys, parts = result.headline[:3], run["slices"]
    table = _table("Slice", "Count", *(METRICS[key].tile_name for key in keys))
    for name, part in parts.items():
        table.add_row(_plain(part.get("label", name)), f"{part['rows']:,}", *(_slice_cell(part, key) for key in keys))
    if any(_thin_support(part, key) is not None for part in parts.values() for key in keys):
        table.caption = f"n is the support, where it is under {THIN}: too few to go by."
    if folds := run.get("folds"):
        spreads = (" ± ".join(_value(key, value) for value in folds.get(key, {}).values()) for key in keys)
        table.add_row("Mean ± sd", "", *spreads, style="bold")
    return table


def _gaps_table(key: str, slices: Json) -> Table:
    metric, gaps = METRICS[key], {name: part["gap"] for name, part in slices.items() if "gap" in part}
    reference = next(iter(gaps.values()))["from"]
    title = f"{metric.name} − that of {slices[reference].get('label', reference)}"
    table = _table(title, "Gap", "95% interval", "p (Holm)" if len(gaps) > 1 else "p", "Test")
    for name, gap in gaps.items():
        own = gap[key]
        p_value = format_p_value(own.get("adjusted_p_value", own["p_value"]))
        numbers = metric.format_change(own["difference"]), metric.format_interval(own["interval"]), p_value
        table.add_row(_plain(slices[name].get("label", name)), *numbers, own["test"])
    return table


def _forecasts_table(study: Study) -> Table:
    """Returns each forecast on the split in view against the baseline."""
    baseline, results = study.compared and study.compared.baseline, study.peers(study.result)
    table, shared = (
        _table("Forecast", "MAE", "WAPE", "Bias", "Series won", "Relative MAE"),
        on_shared_units(results, "mae"),
    )
    for result, own in zip(results, shared, strict=True):
        cells = [_value(key, own.metrics[key]) for key in ("mae", "wape", "bias")]
        if baseline and result.run.name == baseline.run.name:
            cells.append("baseline")
        elif baseline and result.forecast and baseline.forecast and (wins := result.forecast.wins(baseline.forecast)):
            relative = "n/a" if wins.relative_mae is None else f"{wins.relative_mae:.3f}"
            cells += [f"{wins.won:,} of {wins.series:,}", relative + wins.ratio_coverage]
        table.add_row(_plain(result.run.name), *cells)
    table.caption = None if shared == results else f"On the {counted(shared[0].units, 'row')} that all of them have."
    return table


def _weak_slices_table(weak_slices: list[Json]) -> Table:
    table = _table("Weak slice", "Count", "Metric", "Value", "Elsewhere", "p")
    for weak in weak_slices:
        key = weak["metric"]
        numbers = _value(key, weak["value"]), _value(key, weak["rest"]), format_p_value(weak["p_value"])
        table.add_row(_plain(weak["filter"]), f"{weak['rows']:,}", METRICS[key].name, *numbers)
    tests = " and ".join(dict.fromkeys(weak["test"] for weak in weak_slices))
    table.caption = (
        f"p: {tests}, with Bonferroni's correction." if weak_slices else "No slice is clearly weaker than the rest."
    )
    return table


def _thin_support(part: Json, key: str) -> int | None:
    count: int = part.get("support", {}).get(key, part["rows"])
    return count if count < THIN and METRICS[key].measures_quality else None


def _slice_cell(part: Json, key: str) -> Text:
    text = _value(key, part["metrics"].get(key), part.get("intervals", {}).get(key))
    count = _thin_support(part, key)
    return _plain(text) if count is None else _plain(f"{text} n={count}", "dim")


def _comparison_table(result: Result, comparison: Json) -> Table:
    table = _differences_table(result, f"{comparison['b']} − {comparison['a']}", comparison["metrics"])
    if comparison["paired"]:
        worse, better = result.items.change_words
        table.caption = f"{better} {comparison['fixed']:,} · {worse} {comparison['broken']:,}"
    return table


def _differences_table(result: Result, title: str, differences: Json) -> Table:
    shown = {key: each for key, each in differences.items() if key in result.headline}
    tests = {"interval": "95% interval", "p_value": "p", "test": "Test"}
    tests = {part: name for part, name in tests.items() if any(each.get(part) is not None for each in shown.values())}
    table = _table(title, "Difference", *tests.values())
    for key, each in shown.items():
        metric = METRICS[key]
        cells = {
            "interval": metric.format_interval(each.get("interval")),
            "p_value": format_p_value(each.get("p_value"), is_floor="p_value_is_floor" in each),
            "test": each.get("test", ""),
        }
        table.add_row(
            metric_name(result, key), metric.format_change(each["difference"]), *(cells[part] for part in tests)
        )
    return table


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
