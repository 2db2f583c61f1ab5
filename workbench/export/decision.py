"""The decision rule in use, at full precision, for the program that is to apply it."""

from typing import Any

from workbench.core.options import ScoreKind
from workbench.evaluation.classifiers.abstaining import abstaining
from workbench.evaluation.recalibrating import before_recalibration
from workbench.evaluation.results.result import Result, movable_threshold
from workbench.evaluation.study import Study


def decision_json(study: Study, result: Result) -> dict[str, Any] | None:
    """Returns what is done with the run's scores: any recalibration, threshold and abstaining, or else None."""
    parts = _recalibration(study, result) | _threshold(study, result) | _abstaining(study, result)
    return {"model": result.run.model} | parts if parts else None


def _recalibration(study: Study, result: Result) -> dict[str, Any]:
    fit, source = result.run.recalibration, before_recalibration(result, study.unfiltered)
    if fit is None or source is None:
        return {}
    score = f"{'Score' if fit.score_kind is ScoreKind.RAW else 'Probability'} of each class"
    if (own := movable_threshold(source)) and own.binary_scores and fit.temperature is None:
        score = own.binary_scores.score_name
    recalibration = {"of": source.run.model, "score": score, "formula": fit.formula(), **fit.parameters}
    return {"recalibration": recalibration | {"fitted_on": "validation"}}


def _abstaining(study: Study, result: Result) -> dict[str, Any]:
    if (found := abstaining(study, result)) is None or found.confidence is None:
        return {}
    rule: dict[str, Any] = {"target_accuracy": found.target, "confidence": found.confidence}
    if found.unsure_scores:
        rule["abstain_between"] = list(found.unsure_scores)
    if found.is_chosen_on_validation:
        rule["tuned_on"] = "validation"
    return {"abstaining": rule | {"coverage": found.coverage, "accuracy": found.accuracy}}


def _threshold(study: Study, result: Result) -> dict[str, Any]:
    """Returns the threshold with what it applies to and how it came about, or nothing if none is in force."""
    movable = movable_threshold(result)
    by_class = dict(result.settings.class_thresholds)
    if movable is None or not (movable.applies or by_class):
        return {}
    decision: dict[str, Any] = {}
    in_view = movable.classes.focus_class if movable.belongs_to_class else None
    if positive := next(iter(movable.classes.positive_choices), in_view):
        decision["positive"] = positive
    if binary_scores := movable.binary_scores:
        decision["score"] = binary_scores.score_name if positive else movable.name
    if result.run.recalibration:
        decision["score"] = "The result of the recalibration's formula"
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
