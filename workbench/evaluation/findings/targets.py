"""Findings on whether a chosen threshold keeps its rule on the data that it was applied to."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.findings.finding import SET_UP_WRONGLY, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.study import Study
from workbench.metrics.registry import METRICS
from workbench.metrics.threshold_rules import Constraint, ThresholdRule, missed_constraints
from workbench.utils.arrays import Floats
from workbench.utils.numbers import format_amount, format_rounded_down
from workbench.utils.progress import no_progress
from workbench.utils.text import capitalised, listed


def target_findings(study: Study, result: Result) -> Iterator[Finding]:
    """Yields a finding if the run misses the rule's floor or passes its budget, unless that has been said already."""
    rule = study.origin_of(result).rule
    if rule is None or any(note.code == "rule-unmet" and note.run == result.run.name for note in study.rule_notes):
        return
    if rule.is_daily and not result.columns.days:
        return
    rule = rule.over(result.columns.days)
    if (
        result.thresholding
        and result.thresholding.can_differ_by_class
        and result.thresholding.class_thresholds is not None
    ):
        miss = _missed_by_classes(result, result.thresholding.class_thresholds, rule)
    else:
        miss = _missed_overall(result, rule) if result.thresholding else ""
    if miss:
        place = f"on {result.run.split}" if result.run.split else "here"
        filtered = " under the filter" if study.where else ""
        yield Finding(
            "target-missed",
            title=f"The target is missed {place}{filtered}",
            message=f"{capitalised(miss)}.",
            cost=SET_UP_WRONGLY,
            figure="threshold",
        )


def _missed_overall(result: Result, rule: ThresholdRule) -> str:
    assert result.thresholding
    thresholding = result.thresholding
    binary_scores = (thresholding if thresholding.belongs_to_class else thresholding.of_all_classes).binary_scores
    parts = []
    for constraint, reached in (
        missed_constraints(binary_scores.scores, result.thresholding.threshold, rule).items() if binary_scores else ()
    ):
        words = _against_target(constraint, reached)
        is_a_rate = constraint.kind in result.uncertainty.rates()
        if is_a_rate and (interval := intervals(result, no_progress, constraint.kind).get(constraint.kind)):
            side = "under" if constraint.is_floor else "over"
            holds = constraint.holds(np.array(interval)).any()
            verdict = "which holds the target" if holds else f"all of it {side} the target"
            words += f". Its 95% interval is {METRICS[constraint.kind].format_interval(interval)}, {verdict}"
        parts.append(words)
    return ". Also, ".join(parts)


def _missed_by_classes(result: Result, thresholds: Floats, rule: ThresholdRule) -> str:
    assert result.classes
    assert result.thresholding
    missed = {}
    for index, threshold in enumerate(thresholds.tolist()):
        if own := missed_constraints(result.thresholding.class_scores(index), threshold, rule):
            missed[result.classes.focus_choices[index]] = " and ".join(_against_target(*each) for each in own.items())
    if not missed:
        return ""
    name, words = next(iter(missed.items()))
    others = f"; it is also missed for {listed(list(missed)[1:], 3)}" if len(missed) > 1 else ""
    return f'for "{name}", {words}{others}'


def _against_target(constraint: Constraint, reached: float) -> str:
    if constraint.kind == "top":
        return f"there are {constraint.words_for(reached)}, over the budget of {constraint.amount:,.15g}"
    if constraint.kind == "fpr":
        return f"the false-positive rate is {format_amount(reached, 3)}, over the {constraint.amount:g} that is allowed"
    return f"{constraint.kind} is {format_rounded_down(reached)}, under the {constraint.amount:g} that was asked for"
