"""The decision rule in use, at full precision, for the program that is to apply it."""

from typing import Any

from workbench.evaluation.results.result import Result, movable_threshold
from workbench.evaluation.study import Study


def decision_json(study: Study, result: Result) -> dict[str, Any] | None:
    """Returns the run's threshold with what it applies to and how it came about, or None if none is in force."""
    movable = movable_threshold(result)
    by_class = dict(result.settings.class_thresholds)
    if movable is None or not (movable.applies or by_class):
        return None
    decision: dict[str, Any] = {"model": result.run.model}
    in_view = movable.classes.focus_class if movable.belongs_to_class else None
    if positive := next(iter(movable.classes.positive_choices), in_view):
        decision["positive"] = positive
    if binary_scores := movable.binary_scores:
        decision["score"] = binary_scores.score_name if positive else movable.name
    threshold = movable.shared_threshold
    decision |= {"operator": ">=", "threshold": float(threshold)}
    origin = study.origin_of(result)
    optional = {
        "class_thresholds": by_class,
        "rule": "f1" if movable.starts_at_best_f1 else origin.rule and origin.rule.text,
        "tuned_on": origin.tuned_on and str(origin.tuned_on),
        "filter": origin.rule and origin.chosen_under,
        "costs": study.costs and study.costs.stated,
        "prevalence": study.settings.prevalence,
    }
    return decision | {key: value for key, value in optional.items() if value}
