"""The findings on the worst slices."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.evaluation.results.result import Result
from workbench.evaluation.slicing.weak_slices import weak_slices, worse_slices
from workbench.evaluation.study import Study
from workbench.utils.progress import Progress

_MOST_FINDINGS = 2  # of each kind


def weak_slice_findings(study: Study, result: Result, progress: Progress) -> Iterator[Note]:
    for each in weak_slices(result, progress)[:_MOST_FINDINGS]:
        message = f"A weak slice. {each.sentence}. It explains {each.share:.0%} of these errors."
        yield Note("weak-slice", message, 72 if each.share >= 0.1 else 45, "weak-slices", where=each.filter)
    if later := _with_baseline(study, result):
        for each in worse_slices(later, progress)[:_MOST_FINDINGS]:
            message = f"A slice in which it is worse. {each.sentence}."
            yield Note("worse-slice", message, 74, "weak-slices", later.run.name, where=each.filter)


def _with_baseline(study: Study, result: Result) -> Result | None:
    """Returns the run whose change is told. Of a run that is not in view, it is the later of it and its first peer."""
    if result.baseline:
        return study.compared
    other = next((peer for peer in study.peers(result) if peer.run is not result.run), None)
    if other is None:
        return None
    earlier, later = sorted((result, other), key=study.place_of)
    return later.against(earlier)
