"""A study's findings and notes, in the order in which they are read."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.evaluation.classifiers.abstaining import abstaining_notes
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.findings.splits import split_findings
from workbench.evaluation.findings.targets import target_findings
from workbench.evaluation.findings.unanswered import unanswered_findings
from workbench.evaluation.findings.weak import weak_slice_findings
from workbench.evaluation.option_labels import offer_in
from workbench.evaluation.recalibrating import RECALIBRATE
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Skipped
from workbench.evaluation.study import Study, split_of
from workbench.evaluation.study_notes import study_notes
from workbench.figures.builders.gallery import has_found_images
from workbench.figures.choices import Order
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.view import View
from workbench.tasks.main_errors import MAIN_ERROR
from workbench.tasks.registry import task_of
from workbench.utils.progress import Progress, no_progress

LEADING = 3  # findings, in the Overview and on a report's first page


def checked(study: Study, progress: Progress, only: Result | None = None, *, searches: bool = False) -> list[Note]:
    """Returns what the checks say: of every run, or `only` of one and of its model's splits.

    The findings lead, the costliest first. Weak slices are sought only if it `searches`, or the settings ask for that.
    """
    found: list[Note] = [note for note in study_notes(study) if isinstance(note, Finding)]
    for result in study.results:
        notes: list[Note] = []
        if only is None or result.run.model == only.run.model or result.run.split == only.run.split:
            notes += split_findings(study, result, progress)
        if _is_judged(study, result, only):
            notes += _of_one_run(study, result)
            if searches or study.settings.find_slices:
                notes += [note for note in weak_slice_findings(study, only or result, progress) if note not in found]
        moot = _moot_codes(study, result)
        if study.settings.recalibrate:
            notes = [replace(note, remedies=()) if offer_in(note.remedies) == RECALIBRATE else note for note in notes]
        found += [replace(note, run=note.run or result.run.name) for note in notes if note.code not in moot]
    return sorted(found, key=lambda note: -note.cost if isinstance(note, Finding) else math.inf)


def what_to_fix(study: Study, notes: Iterable[Note]) -> list[Finding]:
    """Returns the findings among the notes that are about the model in view, with each subject once.

    If those are under `LEADING`, the model's largest errors make up the number.
    """
    result = study.result
    found = [note for note in notes if isinstance(note, Finding) and study.concerns_view(note)]
    covered = {selection for finding in found for selection in finding.covers}
    distinct = _each_subject_once(finding for finding in found if finding.selection not in covered)
    if len(distinct) < LEADING and not result.run.is_labels_alone:
        largest = task_of(study).main_errors(over_all_classes(result))
        distinct = _each_subject_once([*distinct, *(error for error in largest if error.selection not in covered)])[
            :LEADING
        ]
    return distinct


def heading_of(findings: Sequence[Finding]) -> str:
    """Every model has largest errors, which do not show that anything is wrong with it."""
    return "The largest errors" if findings and all(own.code == MAIN_ERROR for own in findings) else "What to fix first"


def _each_subject_once(findings: Iterable[Finding]) -> list[Finding]:
    by_subject: dict[object, Finding] = {}
    for finding in findings:
        by_subject.setdefault(finding.selection or finding.title, finding)
    return list(by_subject.values())


def over_all_classes(result: Result) -> Result:
    """Returns the result without a class in view, unless that class has a threshold which changes its answers."""
    if result.thresholding and result.thresholding.belongs_to_class and result.thresholding.applies:
        return result
    return result.at(replace(result.settings, focus=None))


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
        *abstaining_notes(study, result),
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
    """Returns the findings, and then the notes. What holds for only some of the runs names them."""
    own = [replace(note, run=result.run.name) for result in study.results for note in result.notes]
    of_study = [note for note in study_notes(study) if not isinstance(note, Finding)]
    runs: defaultdict[Note, list[str]] = defaultdict(list)
    for note in (*checked(study, progress), *own, *of_study):
        runs[replace(note, run="")] += filter(None, [note.run])
    return [
        note.naming(", ".join(dict.fromkeys(names))) if 0 < len(set(names)) < len(study.results) else note
        for note, names in runs.items()
    ]


def examples_of(study: Study, view: View, finding: Finding) -> Gallery | None:
    """Returns the pictures of a finding's examples, errors first, or None if the task or the finding has none."""
    gallery = task_of(study).figure("gallery")
    if finding.selection is None or isinstance(finding.selection, Skipped) or not (gallery and gallery.applies(study)):
        return None
    if not has_found_images(study.result):
        return None
    if over_all_classes(study.result) is not study.result:
        study = study.with_settings(replace(study.settings, focus=None))
    own = view.without_selection().with_values(
        selection=finding.selection, order=Order.ERRORS_FIRST, hides_reviewed=False
    )
    described = gallery.describe(study, own, no_progress)
    return described if isinstance(described, Gallery) else None
