"""What a filter does to a detection run, the metrics of all its classes at once, and its errors one by one."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.evaluation.filtering.syntax import Filter, Test, comparisons_in, conjuncts
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import SIZE_BANDS, wanted_by_band
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.metrics.detection.protocol_scores import ALL_RANKED_KEYS
from workbench.metrics.support import Support
from workbench.tasks.detection.scopes import Scope
from workbench.tasks.image_columns import PIXEL_COLUMNS
from workbench.utils.arrays import Bools
from workbench.utils.text import counted, listed

# These count false positives, which cannot be told apart by what only objects have.
NEEDS_DETECTIONS = ("precision", "f1", *(key for key in ALL_RANKED_KEYS if key.startswith("ap")))
_NOT_SEARCHED = ("image", *PIXEL_COLUMNS)


@dataclass(frozen=True, eq=False)
class BoxFilter:
    """The arrays have a value for each detection by rank, and `kept` then one for each object."""

    kept: Bools  # the others are ignored, as COCO ignores what lies outside a size band
    dropped: Bools | None = None  # detections that are scored as if they had never been made
    object_columns: tuple[str, ...] = ()  # those in the filter that only objects have

    def applied(self, candidates: CandidatePairs) -> CandidatePairs:
        of_detections, of_truths = np.split(self.kept, [len(candidates.detections)])
        narrow = candidates.subset(of_truths, of_detections)
        return narrow if self.dropped is None else narrow.without(self.dropped)

    def notes(self) -> Iterator[Note]:
        if self.object_columns:
            message = (
                f"Precision, F1 and AP are n/a: only objects have {listed(self.object_columns)}, and detections do not."
            )
            yield Note("undefined-metric", message)
        if self.dropped is not None:
            yield Note(
                "detections-filtered",
                f"The filter drops {counted(int(self.dropped.sum()), 'detection')} and keeps every object, so AP is "
                "not the model's own. Dropping by confidence cuts the PR curve short, which lowers AP. Dropping by IoU "
                "uses the truth to choose among the detections, and can raise it.",
            )


def box_filter(condition: Filter, test: Test, scope_of: Callable[[str], Scope], detections: int) -> BoxFilter:
    kept, dropped, object_columns = list[Bools](), None, list[str]()
    for part in conjuncts(condition):
        mask, scopes = part.mask(test), {each.column: scope_of(each.column) for each in comparisons_in(part)}
        if Scope.DETECTION in scopes.values():
            if Scope.OBJECT in scopes.values():
                raise InputError(
                    f'The filter: {listed(scopes)} belong to detections and to objects. Join them with "and".'
                )
            dropped = ~mask[:detections] if dropped is None else dropped | ~mask[:detections]
            mask = np.ones_like(mask)
        elif own := [name for name, scope in scopes.items() if scope is Scope.OBJECT]:
            object_columns += own
            mask = mask & (np.arange(len(mask)) >= detections)
        kept.append(mask)
    return BoxFilter(reduce(np.logical_and, kept), dropped, tuple(dict.fromkeys(object_columns)))


def class_supports(operating: OperatingCounts) -> list[dict[str, Support]]:
    """Returns, for each class, the support of precision, recall and F1, and that of each size band."""
    candidates, counts = operating.candidates, operating.counts
    by_key = {"precision": (counts.predicted, "detections"), "recall": (counts.support, "objects")}
    by_key["f1"] = counts.support + counts.predicted - counts.tp, "objects and false positives"
    for band, wanted in zip(SIZE_BANDS, wanted_by_band(candidates), strict=True):
        by_key[band] = np.bincount(candidates.truths.label[wanted], minlength=candidates.classes), "objects"
    return [
        {key: Support(int(own[index]), noun) for key, (own, noun) in by_key.items()}
        for index in range(candidates.classes)
    ]


def box_errors(
    operating: OperatingCounts, baseline: OperatingCounts | None, columns: Mapping[str, Scope]
) -> list[ErrorMeasure]:
    """Returns the objects with whether each is missed, and the detections with whether each is false."""
    candidates, searched = (
        operating.candidates,
        {name: scope for name, scope in columns.items() if name not in _NOT_SEARCHED},
    )
    objects, detections = np.flatnonzero(~candidates.ignore), np.flatnonzero(operating.tp | operating.fp)
    return [
        ErrorMeasure(
            "recall",
            objects + len(candidates.detections),
            operating.missed[objects],
            "objects",
            [name for name, scope in searched.items() if scope is not Scope.DETECTION],
            clusters=candidates.truths.image[objects],
            baseline_error=None if baseline is None else baseline.missed[objects],
        ),
        ErrorMeasure(
            "precision",
            detections,
            operating.fp[detections],
            "detections",
            # Where there are few objects, a detection is false by definition.
            [name for name, scope in searched.items() if scope in (Scope.IMAGE, Scope.BOX) and name != "objects"],
            clusters=candidates.detections.image[detections],
        ),
    ]
