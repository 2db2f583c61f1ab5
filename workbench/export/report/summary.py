"""A report's first page: which model, by how much and how surely, at what threshold, and what is most wrong with it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from workbench.evaluation.results.result import Result, movable_threshold, positive_choices
from workbench.evaluation.results.thresholding import Thresholding
from workbench.evaluation.statistics.common_ground import on_shared_units, shared_score_words
from workbench.evaluation.statistics.comparison import Differences, cut_warning
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.study import Study
from workbench.evaluation.truth_words import positives_words
from workbench.export.report.blocks import Block, Paragraph, Tile, Tiles
from workbench.export.report.layout import arranged
from workbench.export.report.ranking import best_first, lead_key
from workbench.export.text_tables import Table
from workbench.figures.builders.differences import compared
from workbench.figures.builders.headline import headline_keys, yardstick
from workbench.figures.builders.threshold import flagged_words
from workbench.figures.descriptions.chart import Empty
from workbench.figures.wording import (
    as_said,
    coverage_words,
    metric_name,
    metric_text,
    operating_words,
    tile_name,
    wins_words,
)
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.utils.numbers import format_count
from workbench.utils.progress import Progress
from workbench.utils.text import quoted

_MODELS_RANKED = 6


def of_one_model(study: Study, progress: Progress) -> Iterator[Block]:
    result = (study.of_class_in_view or study).result
    known = intervals(result, progress)
    sentences = []
    if key := lead_key([result]):
        ends = f" (95% interval {METRICS[key].format_interval(known[key])})" if key in known else ""
        support = result.uncertainty.support(key)
        value = f"{metric_text(result, key)} {coverage_words(result, key)}".strip()
        sentences.append(f"{metric_name(result, key)} is {value} for {result.run.name}{ends}.")
        sentences += [support.words] if support.is_thin else []
    if key == result.headline[0] and result is study.result and yardstick(result):
        sentences.append(f"{yardstick(result)}.")
    yield from (Paragraph(text) for text in (" ".join(sentences), _decision(study)) if text)
    yield Paragraph("Beside each value is its 95% interval: how far it could move on other data like this.", True)
    yield Tiles(tuple(_tile(result, key, known) for key in headline_keys(result)))


def of_several_models(study: Study, first: Result, second: Result, found: Differences) -> Iterator[Block]:
    """`second` is the model in view, and `first` its baseline."""
    ranked = best_first(study.of_class_in_view or study)
    key = next((key for key in (lead_key(ranked), *second.headline) if key in found.metrics), None)
    sentences = [verdict(first, second, found, key), cut_warning(first, second)]
    if words := wins_words(second):
        sentences.append(f"{second.run.name} against {first.run.name}: {words.replace(' · ', '. ')}.")
    if fit := second.run.recalibration:
        sentences.append(f"{second.run.model} is {fit.formula(4)}, fitted on the validation split.")
    if words := shared_score_words(first, second):
        sentences.append(f"{words}.")
    if len(ranked) > 2 and key == lead_key(ranked) and key is not None:
        sentences.insert(0, f"Of {len(ranked)} models, {ranked[0].run.name} has the best {METRICS[key].name}.")
    yield Paragraph(" ".join(filter(None, sentences)))
    if text := _decision(study):
        yield Paragraph(text)
    if len(ranked) > 2:
        yield from _ranking(ranked)
    headline = replace(found, metrics={key: found.metrics[key] for key in second.headline if key in found.metrics})
    if not isinstance(table := compared(first, second, headline, by_class=False), Empty):
        yield from arranged([table])


def verdict(first: Result, second: Result, found: Differences, key: str | None) -> str:
    a, b = first.run.name, second.run.name
    if key is None:
        return f"{a} and {b} share no headline metric."
    metric, each = METRICS[key], found.metrics[key]
    runs, sign = [(b, each.second), (a, each.first)], 1 if each.size >= 0 else -1
    (ahead, best), (behind, other) = runs if metric.improves(each.first, each.second) else runs[::-1]
    numbers = f"{metric.name} is {metric.format(best)} for {ahead} and {metric.format(other)} for {behind}"
    if each.interval is None:
        return f"{numbers}. There is too little data to say whether that is chance."
    ends = metric.format_interval(sorted(sign * end for end in each.interval))
    numbers += f", a lead of {metric.format(abs(each.size))} (95% interval {ends})"
    thinness = f" {each.support.words}" if each.support.is_thin else ""
    if each.is_clear:
        return f"{ahead} is better than {behind}: {numbers}.{thinness}"
    return f"Neither {ahead} nor {behind} is clearly better: {numbers}, which could be chance.{thinness}"


def _ranking(ranked: Sequence[Result]) -> Iterator[Block]:
    has_threshold = all((own := movable_threshold(each)) and own.applies for each in ranked)
    keys = [*ranked[0].headline, *(["threshold"] if has_threshold and "threshold" in ranked[0].metrics else [])]
    columns = [
        [metric_text(own, key) if key in own.metrics else "" for own in on_shared_units(ranked, key)] for key in keys
    ]
    rows = list(zip((result.run.name for result in ranked), *columns, strict=True))[:_MODELS_RANKED]
    if len(ranked) > _MODELS_RANKED:
        yield Paragraph(f"The best {_MODELS_RANKED} of {len(ranked)} models.", is_muted=True)
    yield Table((("Model", *(tile_name(ranked[0], key) for key in keys)), *rows), (False, *[True] * len(keys)))


def _decision(study: Study) -> str:
    """Says what the threshold of the model in view does, or is empty if it has none."""
    result, thresholding = study.result, movable_threshold(study.result)
    if thresholding is None or not thresholding.applies:
        return ""
    opening = f"{result.run.name}, at" if study.others else "At"
    outcomes = _alerts if positive_choices(result) else _counts
    sentences = [f"{opening} {outcomes(result, thresholding)}"]
    if result.items.is_weighted:
        sentences.append("These counts are weighted.")
    if thresholding.starts_at_best_f1:
        name = thresholding.name.lower()
        sentences.append(f"That {name} gives the {thresholding.origin}, which flatters it a little.")
    if study.costs and result.metrics.get("cost") is not None:
        sentences.append(f"That costs {metric_text(result, 'cost')}, at {study.costs.words}.")
    return " ".join(sentences)


def _alerts(result: Result, thresholding: Thresholding) -> str:
    flagged, found, missed = (result.metrics[key] or 0 for key in ("flagged", "tp", "fn"))
    positives = positives_words(result.run, positive_choices(result)[0])
    text = (
        f"a score of {thresholding.text} or more: {flagged_words(result)}. Of those, {format_count(found)} are right "
        f"and {format_count(flagged - found)} are false alarms, "
        f"and {format_count(missed)} of the {positives} are missed."
    )
    if result.items.unanswered:
        return f"{text} An unanswered row raises no alert, but the metrics count it as an error."
    return text


def _counts(result: Result, thresholding: Thresholding) -> str:
    classes, words = thresholding.classes, operating_words(result).replace(" · ", " and ")
    tp, fp, fn = (format_count(classes.operating_point.get(key) or 0) for key in ("tp", "fp", "fn"))
    whose = f" of {quoted(classes.focus_class)}" if classes.focus_class else ""
    return f"{words[:1].lower()}{words[1:]}: {tp} true positives, {fp} false positives and {fn} false negatives{whose}."


def _tile(result: Result, key: str, known: Mapping[str, Interval]) -> Tile:
    metric = METRICS[key]
    name, value, interval = as_said(result, key, result.metrics[key], known.get(key))
    name = f"{name if key == 'bias' else metric_name(result, key)} {coverage_words(result, key)}".strip()
    return Tile(name, metric.format(value), metric.format_interval(interval), f"{metric.meaning} {metric.better.value}")
