"""A study as the JSON that programs read. The terminal prints from it too."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from workbench.core.inventory import InputItem
from workbench.core.options import Split
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.shift import column_shifts, reference_of
from workbench.evaluation.slicing.gaps import subgroup_gaps
from workbench.evaluation.slicing.slices import AUTOMATIC_BINS, Binning, is_fold, mean_and_sd, slices
from workbench.evaluation.slicing.weak_slices import WeakSlice, weak_slices, worse_slices
from workbench.evaluation.statistics.comparison import Difference, differences, plain_differences, unpaired_differences
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.statistics.like_for_like import Equal, like_for_like, matched_differences
from workbench.evaluation.study import Study, split_of
from workbench.export.decision import decision_json
from workbench.metrics.registry import METRICS
from workbench.tasks.findings import all_notes
from workbench.utils.progress import Progress, no_progress

_SCHEMA = 1
Json = dict[str, Any]


def study_json(
    study: Study,
    *,
    by: str | None = None,
    binning: Binning = AUTOMATIC_BINS,
    tested: bool = False,
    progress: Progress = no_progress,
) -> Json:
    """Returns the study as JSON. With `by` it has slices by that column, and if `tested` intervals and tests."""
    return {
        "schema": _SCHEMA,
        "task": study.task,
        **({"filter": study.where} if study.where else {}),
        **({"prevalence": study.settings.prevalence} if study.settings.prevalence else {}),
        "runs": [_run(study, result, by, binning, tested, progress) for result in study.results],
        "comparisons": [
            _comparison(*pair, tested, study.settings.find_slices, progress) for pair in study.comparisons()
        ],
        "notes": [
            {"code": note.code, "message": note.worded(), **({"finding": True} if isinstance(note, Finding) else {})}
            for note in all_notes(study, progress)
        ],
    }


def _run(study: Study, result: Result, by: str | None, binning: Binning, tested: bool, progress: Progress) -> Json:
    rows, skipped = result.items.size
    run: Json = {
        "name": result.run.name,
        "rows": rows,
        "skipped": skipped,
        "unanswered": result.items.unanswered + result.items.left_out,
    }
    if result.run.split is not None:
        run |= {"model": result.run.model, "split": result.run.split}
    run["metrics"] = result.metrics
    if result.run.recalibration:
        run["recalibration"] = result.run.recalibration.parameters
    if decision := decision_json(study, result):
        run["decision"] = decision
    if study.applies_corrections:
        original = next((each for each in study.original.results if each.run.name == result.run.name), None)
        run["original_metrics"] = original and original.metrics
    if result.classes:
        table = result.classes.table
        run["per_class"] = {
            name: {METRICS[key].public_key: table.value(index, key) for key in table.columns}
            for index, name in enumerate(table.names)
        }
    if result.tags.names:
        run["tags"] = {name: asdict(cost) for name, cost in result.causes.costs.items()}
    if tested:
        run["intervals"] = {key: list(interval) for key, interval in intervals(result, progress).items()}
    if by is not None:
        run |= _slices(result, by, binning, tested, progress)
    if study.settings.find_slices:
        run["weak_slices"] = list(map(_weak_slice, weak_slices(result, progress)))
    reference = reference_of(study, result)
    if reference and split_of(result) is not Split.TRAIN:
        run["shift"] = {
            "from": reference.run.name,
            "columns": {s.name: {"size": s.size, "shifted": s.is_shifted} for s in column_shifts(reference, result)},
        }
        if split_of(reference) is Split.TRAIN:
            gaps = unpaired_differences(reference, result, progress) if tested else plain_differences(reference, result)
            run["gap"] = _differences(gaps.metrics.items(), tested)
    return run | result.more_json() | {"reading": _reading(result)}


def _reading(result: Result) -> Json:
    def named(item: InputItem) -> Json:
        return {"kind": item.kind, "name": item.name, "file": item.file}

    return {
        "summary": result.run.reading,
        "used": [named(item) | {"role": item.role} for item in result.inventory if item.is_used],
        "unused": [named(i) | {"could_change_result": bool(i.warning)} for i in result.inventory if not i.is_used],
    }


def _slices(result: Result, by: str, binning: Binning, tested: bool, progress: Progress) -> Json:
    lead = result.headline[0]
    found = slices(result, by, progress, lead if tested else None, binning)
    parts: Json = {"slices": {}}
    for each in found:
        interval = {"intervals": {lead: list(each.interval)}} if each.interval else {}
        support = {key: own.count for key, own in each.supports.items()}
        parts["slices"][each.name] = {"rows": each.size, "metrics": each.metrics, "support": support, **interval}
        if each.label != each.name:
            parts["slices"][each.name]["label"] = each.label
    if gaps := subgroup_gaps(result, by, lead, found, binning):
        for name, gap in gaps.by_slice.items():
            parts["slices"][name]["gap"] = {"from": gaps.reference.name, **_differences([(lead, gap)], tested)}
    if is_fold(result, result.columns.feature(by).name):
        parts["folds"] = {key: {"mean": mean, "sd": sd} for key, (mean, sd) in mean_and_sd(found).items()}
    return parts


def _comparison(first: Result, second: Result, tested: bool, searches: bool, progress: Progress) -> Json:
    found, pairing = differences(first, second, progress, tested=tested), second.pairing(first)
    comparison: Json = {"a": first.run.name, "b": second.run.name, "paired": len(pairing.own)}
    if pairing:
        comparison["broken"], comparison["fixed"] = second.against(first).items.change_counts
    if second.forecast and first.forecast and (wins := second.forecast.wins(first.forecast)):
        comparison["wins"] = {"a": wins.lost, "b": wins.won, "ties": wins.ties}
        comparison["relative_mae"] = wins.relative_mae
        if tested:
            comparison["relative_mae_interval"] = wins.interval and list(wins.interval)
    comparison["metrics"] = _differences(found.metrics.items(), tested)
    if found.classes and second.classes:
        by_class = _differences(found.classes.items(), tested)
        comparison["per_class"] = {
            name: {METRICS[second.classes.key].public_key: each} for name, each in by_class.items()
        }
    for equal in Equal:
        if matched := like_for_like(first, second, equal):
            keys = [key for key in ("threshold", "flagged", "recall", "precision", "cost") if key in second.metrics]
            sides = {
                side: {key: each.metrics[key] for key in keys}
                for side, each in (("a", matched.first), ("b", matched.second))
            }
            comparison[f"equal_{equal}"] = sides | matched.changes
            if tested:
                changes = matched_differences(matched, equal, progress).items()
                comparison[f"equal_{equal}"]["metrics"] = _differences(changes, tested)
    if searches:
        comparison["worse_slices"] = list(map(_weak_slice, worse_slices(second.against(first), progress)))
    return comparison


def _weak_slice(weak: WeakSlice) -> Json:
    other = "baseline" if weak.baseline else "rest"
    numbers: Json = {"value": weak.value, other: weak.rest, "interval": list(weak.interval), "p_value": weak.p_value}
    numbers["test"] = weak.test
    numbers |= {"within": weak.within} if weak.within else {}
    return {"filter": weak.filter, "rows": weak.rows, "metric": weak.key, **numbers, "share_of_error": weak.share}


def _differences(found: Iterable[tuple[str, Difference]], tested: bool) -> Json:
    return {
        key: {"difference": each.size}
        | ({"interval": each.interval and list(each.interval), "p_value": each.p_value} if tested else {})
        | ({"test": each.test} if each.test else {})
        | ({"p_value_is_floor": True} if each.p_is_floor else {})
        | ({} if each.adjusted_p_value is None else {"adjusted_p_value": each.adjusted_p_value})
        for key, each in found
    }
