"""What a report says, and in which order. Its first sections stand alone, for one who reads no further."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from workbench.core.about import NAME, VERSION
from workbench.core.notes import Note
from workbench.evaluation.capabilities import HasClasses, HasImages, movable_threshold, positive_choices
from workbench.evaluation.comparison import Differences, cut_warning, differences
from workbench.evaluation.intervals import intervals, quality_keys
from workbench.evaluation.option_labels import as_labels
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study
from workbench.export.report.blocks import Block, Bullets, Paragraph, Pictures, Report, Section, Table, Tile, Tiles
from workbench.export.report.numbers import class_blocks, metrics_block, worst_rows
from workbench.figures.chart import Chart, Empty
from workbench.figures.differences import compared
from workbench.figures.estimates import Estimates
from workbench.figures.gallery import Gallery
from workbench.figures.matrix import Heatmap
from workbench.figures.spec import Description
from workbench.figures.threshold import flagged_words
from workbench.figures.view import Order, View
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.readers.fingerprints import OF_PHOTOS, fingerprints_of
from workbench.tasks.findings import all_notes
from workbench.tasks.registry import figures_of, task_of
from workbench.utils.numbers import format_count
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

_TOLD_OTHERWISE = ("summary", "compare", "runs")
_RUNS_ACROSS, _FILES_LISTED, _ESTIMATES, _CROP_ROWS = 4, 40, 20, 3


def compose(study: Study, view: View, title: str | None, progress: Progress) -> Report:
    result, notes = study.result, all_notes(study, progress)
    known = {each.run.name: intervals(each, progress) for each in study.results}
    figures = dict(_figures(study, view, progress))
    narrow = [name for name in task_of(study).report_figures if name in figures and _is_narrow(figures[name])]
    leading = [figures.pop(name) for name in (*narrow[:2], "errors") if name in figures]
    worst = [figures.pop(name) for name in ("image", "gallery") if name in figures]
    in_view = study.peers(result)
    pairs = [(a, b, differences(a, b, progress, tested=True)) for a, b in study.comparisons() if a in in_view]
    runs = [{"name": r.run.name, "metrics": r.metrics, "intervals": known[r.run.name]} for r in study.results]
    sections: dict[str, Sequence[Block]] = {
        "In short": [
            Tiles(tuple(_tile(result, key, known[result.run.name]) for key in result.headline)),
            Paragraph("Beside each value is its 95% interval: how far it could move on other data like this.", True),
            *map(Paragraph, _decision(study)),
            *(Paragraph(f"{_verdict(a, b, found)} {cut_warning(a, b)}".strip()) for a, b, found in pairs),
        ],
        "Findings": [_findings(notes), *_arranged(leading)],
        "Comparison": _arranged([each for pair in pairs for each in _comparison(*pair)]),
        "Metrics": [metrics_block(study, runs[at : at + _RUNS_ACROSS]) for at in range(0, len(runs), _RUNS_ACROSS)],
        "Classes": class_blocks(result),
        "Figures": _arranged(list(figures.values())),
        "Where it fails worst": [*([] if isinstance(result, HasImages) else worst_rows(result)), *_arranged(worst)],
        "Notes": [Bullets(rest)]
        if (rest := tuple(note.worded(as_labels) for note in notes if not note.severity))
        else [],
        "What was evaluated, and how": list(_method(study, progress)),
    }
    return Report(
        title or f"Evaluation of {result.run.name}",
        " · ".join(([result.run.name] if title else []) + _circumstances(study)),
        tuple(Section(name, tuple(blocks)) for name, blocks in sections.items() if blocks),
    )


def _circumstances(study: Study) -> list[str]:
    result = study.result
    parts = (
        study.task.capitalize(),
        result.extent,
        result.conditions,
        f'Positive: "{positives[0]}"' if (positives := positive_choices(result)) else "",
        study.rule_words,
        study.truth_words,
        study.where and f"Filter: {study.where}",
    )
    return list(filter(None, parts))


def _decision(study: Study) -> Iterator[str]:
    """Says what the threshold does, or how the model stands against the trivial baseline."""
    if (result := movable_threshold(study.result)) and result.threshold_applies and result.positive_choices:
        counts = {key: format_count(result.metrics[key] or 0) for key in ("tp", "fp", "fn")}
        cost = f" That costs {result.metric_text('cost')}, at {study.costs.words}." if study.costs else ""
        yield (
            f"At a score of {result.threshold_text} or more: {flagged_words(result)}. Of those, {counts['tp']} are "
            f"right and {counts['fp']} are false alarms, and {counts['fn']} of the positives are missed.{cost}"
        )
    if study.result.trivial_baseline:
        yield f"{study.result.trivial_baseline}."


def _tile(result: Result, key: str, known: Mapping[str, Interval]) -> Tile:
    metric = METRICS[key]
    value, interval = result.metric_text(key), metric.format_interval(known.get(key))
    return Tile(result.metric_name(key), value, interval, f"{metric.meaning} {metric.better.value}")


def _findings(notes: Sequence[Note]) -> Block:
    found = tuple(note.worded(as_labels) for note in notes if note.severity)
    if found:
        return Bullets(found, are_warnings=True)
    return Paragraph("None of the checks raised a warning.")


def _verdict(first: Result, second: Result, found: Differences) -> str:
    a, b = first.run.name, second.run.name
    if (key := next((key for key in second.headline if key in found.metrics), None)) is None:
        return f"{a} and {b} share no headline metric."
    metric, each = METRICS[key], found.metrics[key]
    runs, sign = [(b, each.second), (a, each.first)], 1 if each.size >= 0 else -1
    (ahead, best), (behind, other) = runs if metric.improves(each.first, each.second) else runs[::-1]
    numbers = f"{metric.name} is {metric.format(best)} for {ahead} and {metric.format(other)} for {behind}"
    if each.interval is None:
        return f"{numbers}. There is too little data to say whether that is chance."
    ends = metric.format_interval(sorted(sign * end for end in each.interval))
    numbers += f", a lead of {metric.format(abs(each.size))} ({ends})"
    thinness = f" {each.support.words}" if each.support.is_thin else ""
    if each.is_clear:
        return f"{ahead} is better than {behind}: {numbers}.{thinness}"
    return f"Neither model is clearly better: {numbers}, which could be chance.{thinness}"


def _comparison(first: Result, second: Result, found: Differences) -> Iterator[Description]:
    for by_class in (False, True) if len(found.classes) > 2 else (False,):
        if not isinstance(table := compared(first, second, found, by_class=by_class), Empty):
            yield _fitted(table)


def _figures(study: Study, view: View, progress: Progress) -> Iterator[tuple[str, Description]]:
    """Of everything, whatever is selected."""
    view = replace(
        view,
        selection=None,
        image=None,
        item=None,
        frozen=None,
        hides_reviewed=False,
        order=Order.ERRORS_FIRST,
        side_by_side=True,
    )
    kinds = [
        kind for kind in figures_of(study) if kind.is_exported and kind.has_picture and kind.name not in _TOLD_OTHERWISE
    ]
    kinds = [kind for kind in kinds if not kind.is_on_request or kind.name == "corrected-metrics"]
    kinds = [kind for kind in kinds if kind.is_reported(study)]
    for done, kind in enumerate(kinds):
        progress(f"Working out {kind.title}", done / len(kinds))
        if not isinstance(figure := kind.describe(study, view, progress), Empty):
            yield kind.name, _fitted(figure)


def _fitted(figure: Description) -> Description:
    if isinstance(figure, Gallery):
        return replace(figure, title="The worst, one by one", rows_on_a_sheet=_CROP_ROWS)
    return figure.cut_to(_ESTIMATES) if isinstance(figure, Estimates) else figure


def _is_narrow(figure: Description) -> bool:
    return isinstance(figure, Chart) or (isinstance(figure, Heatmap) and len("  ".join(figure.names)) < 45)


def _arranged(figures: Sequence[Description]) -> list[Block]:
    narrow = list(filter(_is_narrow, figures))
    pairs = [Pictures(tuple(narrow[at : at + 2]), is_wide=False) for at in range(0, len(narrow), 2)]
    return [*pairs, *(Pictures((each,), is_wide=True) for each in figures if each not in narrow)]


def _method(study: Study, progress: Progress) -> Iterator[Block]:
    def files(result: Result) -> str:
        return listed(path.absolute().name for path in result.run.paths)

    yield Paragraph(f"The figures are of {study.result.run.name}. {'. '.join(_circumstances(study))}.")
    methods = _methods(study)
    yield Paragraph(f"{methods} Made with {NAME} {VERSION}.")
    runs = [(each.run.name, files(each), each.extent, each.run.reading) for each in study.results]
    yield Table((("Run", "Files", "Size", "Read as"), *runs), (False,) * 4)
    hashes = fingerprints_of((whole.run for whole in study.unfiltered), progress)
    rows = [
        (_name(path), digest or "none: it has changed since it was read")
        for path, digest in hashes.items()
        if digest != OF_PHOTOS
    ]
    yield Table((("Input", "SHA-256"), *rows[:_FILES_LISTED]), (False, False))
    if more := rows[_FILES_LISTED:]:
        yield Paragraph(f"And {counted(len(more), 'more file')}.", is_muted=True)


def _methods(study: Study) -> str:
    """Names only the intervals and the tests that these runs use."""
    result, uncertainty = study.result, study.result.uncertainty
    design, keys = uncertainty.design, quality_keys(result)
    has_rates, has_auc = bool(uncertainty.rates()), any(key.startswith("roc_auc") for key in keys)
    formulas = ["Wilson's for rates"] * has_rates + ["DeLong's for ROC AUC"] * has_auc if design.is_independent else []
    unit = f"by {result.unit_noun}" if design.is_independent else "that resamples whole groups"
    text = (
        f"Intervals are 95%: {', '.join([*formulas, 'and otherwise ']) if formulas else ''}a seeded bootstrap {unit}."
    )
    if not study.others:
        return text
    tests = ["DeLong's test"] * (has_auc and design.is_independent)
    tests += ["McNemar's test"] * (design.allows_mcnemar and isinstance(result, HasClasses) and has_rates)
    holm = (
        "Holm's correction for the number of classes, and none" if isinstance(result, HasClasses) else "no correction"
    )
    return (
        f"{text} Models are compared on what both were tested on, by {', '.join(tests)}{' or ' * bool(tests)}a paired "
        f"bootstrap, with {holm} for the number of metrics."
    )


def _name(path: Path) -> str:
    return path.absolute().name + ("/ (its tables and labels)" if path.is_dir() else "")
