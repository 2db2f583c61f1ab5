"""Findings on whether a chosen threshold keeps its rule on the data that it was applied to."""

import math
from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.evaluation.capabilities import HasClassThresholds, Thresholded
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study
from workbench.metrics.intervals import wilson
from workbench.metrics.registry import METRICS
from workbench.metrics.threshold_rules import ThresholdRule, missed_target
from workbench.utils.arrays import Floats
from workbench.utils.numbers import format_rounded_down
from workbench.utils.text import listed


def target_findings(study: Study, result: Result) -> Iterator[Note]:
    """Yields a finding if the run misses the rule's floor or passes its budget, unless that has been said already."""
    rule = study.rule
    if rule is None or any(note.code == "rule-unmet" and note.run == result.run.name for note in study.rule_notes):
        return
    if isinstance(result, HasClassThresholds) and result.class_thresholds is not None:
        miss = _missed_by_classes(result, result.class_thresholds, rule)
    else:
        miss = _missed_overall(result, rule) if isinstance(result, Thresholded) else ""
    if miss:
        place = f"on {result.run.split}" if result.run.split else "here"
        filtered = " under the filter" if study.where else ""
        yield Note("target-missed", f"The target is missed {place}{filtered}: {miss}.", 95, "threshold")


def _missed_overall(result: Thresholded, rule: ThresholdRule) -> str:
    binary_scores = (result if result.threshold_belongs_to_class else result.focused(None)).binary_scores
    if binary_scores is None or (reached := missed_target(binary_scores.scores, result.threshold, rule)) is None:
        return ""
    words = _against_target(reached, rule)
    if rule.kind in (rates := result.uncertainty.rates()):
        low, high = map(float, wilson(*rates[rule.kind]))
        verdict = "which holds the target" if high >= rule.amount else "all of it under the target"
        words += f". Its 95% interval is {METRICS[rule.kind].format_interval((low, high))}, {verdict}"
    return words


def _missed_by_classes(result: HasClassThresholds, thresholds: Floats, rule: ThresholdRule) -> str:
    missed = {}
    for index, threshold in enumerate(thresholds.tolist()):
        if (reached := missed_target(result.class_scores(index), threshold, rule)) is not None:
            missed[result.focus_choices[index]] = reached
    if not missed:
        return ""
    name, reached = next(iter(missed.items()))
    others = f"; it is also missed for {listed(list(missed)[1:], 3)}" if len(missed) > 1 else ""
    return f'for "{name}", {_against_target(reached, rule)}{others}'


def _against_target(reached: float, rule: ThresholdRule) -> str:
    if rule.kind == "top":
        return f"there are {math.ceil(reached):,} alerts, over the budget of {rule.amount:,.0f}"
    return f"{rule.kind} is {format_rounded_down(reached)}, under the {rule.amount:g} that was asked for"
