"""What a figure was made from, in words."""

from workbench.core.options import Split
from workbench.core.runs import input_names
from workbench.evaluation.study import Study


def provenance(study: Study, *, in_full: bool, names_run: bool = True) -> str:
    """The filter, corrections and merges are always stated. If it `names_run`, it does so where there are several."""
    result = study.result
    parts = [f"Run: {result.run.name}"] if names_run and len(study.unfiltered) > 1 else []
    if in_full:
        names = input_names(path for each in (result, *study.others) for path in each.run.paths)
        parts += [f"Files: {', '.join(names)}", result.extent]
        parts += [result.conditions, study.rule_words]
    elif study.tuned_on is Split.TEST:
        parts.append(study.rule_words)
    return " · ".join(filter(None, (*parts, study.truth_words, study.where and f"Filter: {study.where}")))


def scope_of(study: Study) -> dict[str, str]:
    """Returns what a file of data must state beside its numbers, by the title of its column."""
    return {title: text for title, text in (("filter", study.where), ("truth_changes", study.truth_words)) if text}
