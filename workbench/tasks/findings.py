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
    for result in study.results:
        notes: list[Note] = []
        if only is None or result.run.model == only.run.model or result.run.split == only.run.split:
            notes += split_findings(study, result, progress)
        if _is_judged(study, result, only):
            notes += _of_one_run(study, result)
            if searches or study.settings.find_slices:
                known = {note.message for note in found}
                weak = weak_slice_findings(study, only or result, progress)
                notes += [note for note in weak if note.message not in known]
        moot = _moot_codes(study, result)
        found += [replace(note, run=note.run or result.run.name) for note in notes if note.code not in moot]
    return sorted(found, key=lambda note: -note.severity)


def _is_judged(study: Study, result: Result, only: Result | None) -> bool:
    """A training split flatters the model, so it is judged only when asked for, or when there is no other."""
    if only:
        return result.run is only.run
    return split_of(result) is not Split.TRAIN or all(split_of(other) is Split.TRAIN for other in study.results)


def _of_one_run(study: Study, result: Result) -> list[Note]:
    task = task_of(study)
    return [
        *task.findings(result),
        *target_findings(study, result),
        *task.study_findings(study, result),
        *unanswered_findings(result),
    ]


def _moot_codes(study: Study, result: Result) -> set[str]:
    """Returns the codes of the findings that mean nothing for this run."""
    codes = set()
    if split_of(result) is Split.TRAIN:
        codes.add("too-perfect")
    if study.origin_of(result).rule:
        # No rule aims at accuracy, so a chosen threshold is not to be judged by it.
        codes.add("accuracy-trap")
    return codes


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
