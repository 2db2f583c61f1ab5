"""Findings on whether a chosen threshold keeps its rule on the data that it was applied to."""

import math
from collections.abc import Iterator

from workbench.data.notes import Note, listed
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study
from workbench.metrics.choosing import Rule, missed_target
from workbench.metrics.intervals import wilson
from workbench.metrics.registry import METRICS, format_rounded_down


def target_findings(study: Study, result: Result) -> Iterator[Note]:
    """Yields a finding if the run misses the rule's floor or passes its budget, unless that has been said already."""
    rule = study.rule
    if rule is None or any(note.code == "rule-unmet" and note.run == result.run.name for note in study.rule_notes):
        return
    has_class_thresholds = result.settings.class_thresholds is not None
    if miss := _missed_by_classes(result, rule) if has_class_thresholds else _missed_overall(result, rule):
        place = f"on {result.run.split}" if result.run.split else "here"
        filtered = " under the filter" if study.where else ""
        yield Note("target-missed", f"The target is missed {place}{filtered}: {miss}.", 95, "threshold")


def _missed_overall(result: Result, rule: Rule) -> str:
    contrast = (result.focused(None) if result.allows_class_thresholds else result).contrast
    if contrast is None or (reached := missed_target(contrast.scores, result.line, rule)) is None:
        return ""
    words = _against_target(reached, rule)
    if rule.kind in result.rates:
        low, high = map(float, wilson(*result.rates[rule.kind]))
        verdict = "which holds the target" if high >= rule.amount else "all of it under the target"
        words += f". Its 95% interval is {METRICS[rule.kind].format_interval((low, high))}, {verdict}"
    return words


def _missed_by_classes(result: Result, rule: Rule) -> str:
    missed = {}
    for index, threshold in enumerate(result.settings.class_thresholds or ()):
        if (reached := missed_target(result.class_scores(index), threshold, rule)) is not None:
            missed[result.focus_choices[index]] = reached
    if not missed:
        return ""
    name, reached = next(iter(missed.items()))
    others = f"; it is also missed for {listed(list(missed)[1:], 3)}" if len(missed) > 1 else ""
    return f'for "{name}", {_against_target(reached, rule)}{others}'


def _against_target(reached: float, rule: Rule) -> str:
    if rule.kind == "top":
        return f"there are {math.ceil(reached):,} alerts, over the budget of {rule.amount:,.0f}"
    return f"{rule.kind} is {format_rounded_down(reached)}, under the {rule.amount:g} that was asked for"
