"""What a figure was made from, in words."""

from collections.abc import Sequence

from workbench.core.options import Split
from workbench.core.runs import input_names
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.figures.wording import operating_words


def provenance(study: Study, *, in_full: bool, names_run: bool = True) -> str:
    """The filter, corrections, merges and any subset are always stated. It `names_run` where there are several."""
    result = study.result
    parts = [f"Run: {result.run.name}"] if names_run and len(study.unfiltered) > 1 else []
    if in_full:
        names = input_names(path for each in (result, *study.others) for path in each.run.paths)
        parts += [f"Files: {', '.join(names)}", result.items.extent]
        parts += [conditions_of((result, *study.others)), study.rule_words]
    elif study.origin.tuned_on is Split.TEST:
        parts.append(study.rule_words)
    if result.items.left_out and not in_full:
        parts.append(_coverage(result))
    if result.items.unanswered:
        parts.append(f"{result.items.unanswered:,} unanswered, counted as wrong")
    return " · ".join(filter(None, (*parts, study.truth_words, study.where and f"Filter: {study.where}")))


def conditions_of(results: Sequence[Result]) -> str:
    """Returns the thresholds that the runs are scored at. Where those differ, each stands after its run's name."""
    if len({operating_words(each) for each in results}) == 1:
        return operating_words(results[0])
    return "; ".join(f"{each.run.name}: {operating_words(each)}" for each in results if operating_words(each))


def scope_of(study: Study) -> dict[str, str]:
    """Returns what a file of data must state beside its numbers, by the title of its column."""
    texts = {"filter": study.where, "truth_changes": study.truth_words, "subset": _coverage(study.result)}
    return {title: text for title, text in texts.items() if text}


def _coverage(result: Result) -> str:
    return f"Scored {result.items.in_words}" if result.items.left_out else ""
