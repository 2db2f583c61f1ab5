"""A study's findings and notes, in the order in which they are read."""

from collections import defaultdict
from dataclasses import replace

from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.evaluation.findings.splits import split_findings
from workbench.evaluation.findings.targets import target_findings
from workbench.evaluation.findings.unanswered import unanswered_findings
from workbench.evaluation.findings.weak import weak_slice_findings
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study, split_of
from workbench.evaluation.study_notes import study_notes
from workbench.tasks.registry import task_of
from workbench.utils.progress import Progress, no_progress


def findings(study: Study, progress: Progress, only: Result | None = None, *, searches: bool = False) -> list[Note]:
    """Returns the findings, the most severe first: of every run, or `only` of one and of its model's splits.

    Weak slices are sought only if it `searches`, or the settings ask for that.
    """
    found = [note for note in study_notes(study) if note.severity]
    has_held_out = any(split_of(result) is not Split.TRAIN for result in study.results)
    for result in study.results:
        notes: list[Note] = []
        if only is None or result.run.model == only.run.model or result.run.split == only.run.split:
            notes += split_findings(study, result, progress)
        # A training split flatters the model, so it is judged only when asked for.
        is_wanted = result.run is only.run if only else split_of(result) is not Split.TRAIN or not has_held_out
        if is_wanted:
            notes += task_of(study).findings(result)
            notes += target_findings(study, result)
            notes += task_of(study).study_findings(study, result)
            notes += unanswered_findings(result)
            if searches or study.settings.find_slices:
                own = weak_slice_findings(study, only or result, progress)
                notes += [note for note in own if note.message not in (each.message for each in found)]
        if split_of(result) is Split.TRAIN:
            notes = [note for note in notes if note.code != "too-perfect"]
        if study.origin_of(result).rule:
            # No rule aims at accuracy, so a chosen threshold is not to be judged by it.
            notes = [note for note in notes if note.code != "accuracy-trap"]
        found += [replace(note, run=note.run or result.run.name) for note in notes]
    return sorted(found, key=lambda note: -note.severity)


def all_notes(study: Study, progress: Progress = no_progress) -> list[Note]:
    """The findings, then the rest. What holds for only some of the runs names them."""
    own = [replace(note, run=result.run.name) for result in study.results for note in result.notes]
    runs: defaultdict[Note, list[str]] = defaultdict(list)
    for note in (*findings(study, progress), *own, *(note for note in study_notes(study) if not note.severity)):
        runs[replace(note, run="")] += filter(None, [note.run])
    return [
        replace(note, message=f"{', '.join(names)}: {note.message}") if 0 < len(names) < len(study.results) else note
        for note, names in runs.items()
    ]
