"""The findings on the worst slices."""

from collections.abc import Iterator
from dataclasses import replace

from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import FALSE_NEGATIVES, FALSE_POSITIVES, BoxSelection, Outcome, Where
from workbench.evaluation.slicing.slice_words import slice_evidence, slice_title
from workbench.evaluation.slicing.weak_slices import WeakSlice, weak_slices, worse_slices
from workbench.evaluation.study import Study
from workbench.utils.progress import Progress

_MOST_FINDINGS = 2  # of each kind


def weak_slice_findings(study: Study, result: Result, progress: Progress) -> Iterator[Finding]:
    for weak in weak_slices(result, progress)[:_MOST_FINDINGS]:
        yield _finding("weak-slice", result, weak)
    if later := _with_baseline(study, result):
        for weak in worse_slices(later, progress)[:_MOST_FINDINGS]:
            yield replace(_finding("worse-slice", later, weak), run=later.run.name)


def _finding(code: str, result: Result, weak: WeakSlice) -> Finding:
    # Misses and false alarms are searched apart, and each kind counts as half of the error.
    is_one_of_two = weak.key in ("recall", "precision", "specificity")
    finding = Finding(
        code,
        title=slice_title(result, weak),
        message=slice_evidence(result, weak),
        cost=weak.share / 2 if is_one_of_two else weak.share,
        selection=Where(weak.filter),
    )
    if not result.objects or weak.baseline:
        return finding
    false_there = BoxSelection(FALSE_POSITIVES, where=weak.filter)
    if weak.key == "precision":
        return replace(finding, selection=false_there)
    all_misses = BoxSelection(frozenset({Outcome.MISSED}))
    return replace(
        finding, selection=BoxSelection(FALSE_NEGATIVES, where=weak.filter), covers=(all_misses, false_there)
    )


def _with_baseline(study: Study, result: Result) -> Result | None:
    """Returns the run whose change is told. Of a run that is not in view, it is the later of it and its first peer."""
    if result.baseline:
        return study.compared
    other = next((peer for peer in study.peers(result) if peer.run is not result.run), None)
    if other is None:
        return None
    earlier, later = sorted((result, other), key=study.place_of)
    return later.against(earlier)
