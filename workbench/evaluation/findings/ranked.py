"""The table of findings by task, and their order."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from workbench.data.notes import Note
from workbench.data.options import Split, Task
from workbench.data.progress import Progress
from workbench.evaluation.findings.boxes import detection_findings
from workbench.evaluation.findings.classes import binary_findings, multiclass_findings, multilabel_findings
from workbench.evaluation.findings.quantities import regression_findings
from workbench.evaluation.findings.splits import split_findings
from workbench.evaluation.findings.targets import target_findings
from workbench.evaluation.findings.unanswered import unanswered_findings
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study, split_of

FINDERS: dict[Task, Callable[[Any], Iterator[Note]]] = {
    Task.BINARY: binary_findings,
    Task.MULTICLASS: multiclass_findings,
    Task.MULTILABEL: multilabel_findings,
    Task.REGRESSION: regression_findings,
    Task.DETECTION: detection_findings,
}


def findings(study: Study, progress: Progress, only: Result | None = None) -> list[Note]:
    """The gravest first: of every run, or of one and of its model's splits."""
    found = [note for note in study.notes if note.gravity]
    has_held_out = any(split_of(result) is not Split.TRAIN for result in study.results)
    for result in study.results:
        notes: list[Note] = []
        if only is None or result.run.model == only.run.model or result.run.split == only.run.split:
            notes += split_findings(study, result, progress)
        # A training split flatters the model, so it is judged only when asked for.
        is_wanted = result.run is only.run if only else split_of(result) is not Split.TRAIN or not has_held_out
        if is_wanted and result.task in FINDERS:
            notes += FINDERS[result.task](result)
            notes += target_findings(study, result)
            notes += unanswered_findings(study, result)
        if study.rule:
            # No rule aims at accuracy, so a chosen threshold is not to be judged by it.
            notes = [note for note in notes if note.code != "accuracy-trap"]
        found += [replace(note, run=result.run.name) for note in notes]
    return sorted(found, key=lambda note: -note.gravity)
