"""What a figure was made from, in words."""

from workbench.evaluation.study import Study


def provenance(study: Study, *, in_full: bool) -> str:
    """The filter is always stated, and so is the run where there are several."""
    result = study.result
    parts = [f"Run: {result.run.name}"] if len(study.unfiltered) > 1 else []
    if in_full:
        paths = dict.fromkeys(path for each in (result, *study.others) for path in each.run.paths)
        parts += [f"Files: {', '.join(path.absolute().name for path in paths)}", result.extent]
        parts += [result.conditions, study.rule_words]
    return " · ".join(filter(None, (*parts, study.where and f"Filter: {study.where}")))
