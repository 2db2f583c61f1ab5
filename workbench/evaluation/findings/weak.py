"""The findings on the worst slices."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.evaluation.results.result import Result
from workbench.evaluation.slicing.weak_slices import weak_slices, worse_slices
from workbench.evaluation.study import Study
from workbench.utils.progress import Progress

_MOST_FINDINGS = 2  # of each kind


def later_against_earlier(study: Study, result: Result) -> Result | None:
    """Returns the later of the run and its baseline, with the earlier as its baseline. It is None without one."""
    peers = study.peers(result)
    other = result.baseline or next((each for each in peers if each.run is not result.run), None)
    if other is None:
        return None
    earlier, later = sorted((result, other), key=study.place_of)
    return later.against(earlier)


def weak_slice_findings(study: Study, result: Result, progress: Progress) -> Iterator[Note]:
    for each in weak_slices(result, progress)[:_MOST_FINDINGS]:
        message = f"A weak slice. {each.sentence}. It explains {each.share:.0%} of these errors."
        yield Note("weak-slice", message, 72 if each.share >= 0.1 else 45, "weak-slices", where=each.filter)
    if later := later_against_earlier(study, result):
        for each in worse_slices(later, progress)[:_MOST_FINDINGS]:
            message = f"A slice in which it is worse. {each.sentence}."
            yield Note("worse-slice", message, 74, "weak-slices", later.run.name, where=each.filter)
