"""Which of a study's models is best, and so which one a report is about."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cmp_to_key

from workbench.core.errors import OptionError
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.common_ground import shared_values
from workbench.evaluation.study import Study
from workbench.metrics.registry import METRICS
from workbench.utils.text import listed, quoted


def lead_key(results: Sequence[Result]) -> str | None:
    """Returns the first headline metric that measures quality and that all the results have.

    One that passes over unanswered items comes later, and so do precision and recall, which each tell half the story.
    """
    first = next((result for result in results if result.run.recalibration), results[0])
    keys = [
        key
        for key in first.headline
        if METRICS[key].measures_quality and all(result.metrics.get(key) is not None for result in results)
    ]

    def is_partial(key: str) -> bool:
        return key in ("precision", "recall") or any(
            own.items.unanswered and own.behind(key) is not own for own in results
        )

    return min(keys, key=is_partial, default=None)


def best_first(study: Study) -> list[Result]:
    """Returns the models on the split in view, ordered by their `lead_key`. Ties keep the order of the files."""
    results = study.peers(study.result)
    if (key := lead_key(results)) is None:
        return results

    values = dict(zip(results, shared_values(results, key), strict=True))

    def compare(first: Result, second: Result) -> int:
        a, b = values[first] or 0, values[second] or 0
        return METRICS[key].improves(a, b) - METRICS[key].improves(b, a)

    # A raw score ranks its rows as its recalibration does, but has no probabilities.
    return sorted(sorted(results, key=lambda result: not result.run.recalibration), key=cmp_to_key(compare))


def about(study: Study, model: str | None) -> Study:
    """Returns the study as its report tells it: with that model in view, or else the user's run, or else the best.

    The baseline is the user's too. Where nobody has chosen one, it is the natural one or the best other model.
    """
    ranked, chosen = best_first(study), study.settings.run and study.result.run.name
    wanted = model or chosen
    subject = next((result for result in ranked if wanted in (None, result.run.model, result.run.name)), None)
    if subject is None:
        models = listed(result.run.model for result in ranked)
        raise OptionError("model", f"cannot be used: no model is {quoted(model)}. There are {models}.")
    in_view = (study.result.baseline, study.result) if chosen else (study.natural_baseline(subject),)
    others = (result.run.model for result in (*in_view, *ranked) if result and result.run.model != subject.run.model)
    return study.with_settings(replace(study.settings, run=subject.run.name, baseline=next(others, None)))
