"""What a figure was made from, in words."""

from collections.abc import Sequence

from workbench.core.options import Split
from workbench.core.runs import input_names
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study


def provenance(study: Study, *, in_full: bool, names_run: bool = True) -> str:
    """The filter, corrections and merges are always stated. If it `names_run`, it does so where there are several."""
    result = study.result
    parts = [f"Run: {result.run.name}"] if names_run and len(study.unfiltered) > 1 else []
    if in_full:
        names = input_names(path for each in (result, *study.others) for path in each.run.paths)
        parts += [f"Files: {', '.join(names)}", result.extent]
        parts += [conditions_of((result, *study.others)), study.rule_words]
    elif study.tuned_on is Split.TEST:
        parts.append(study.rule_words)
    return " · ".join(filter(None, (*parts, study.truth_words, study.where and f"Filter: {study.where}")))


def conditions_of(results: Sequence[Result]) -> str:
    """Returns the thresholds that the runs are scored at. Where those differ, each stands after its run's name."""
    if len({each.conditions for each in results}) == 1:
        return results[0].conditions
    return "; ".join(f"{each.run.name}: {each.conditions}" for each in results if each.conditions)


def scope_of(study: Study) -> dict[str, str]:
    """Returns what a file of data must state beside its numbers, by the title of its column."""
    return {title: text for title, text in (("filter", study.where), ("truth_changes", study.truth_words)) if text}
