"""Findings on segmentations. A finding's cost is its share of what the mIoU lacks of 1."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.selection import OfClass
from workbench.metrics.segmentation import class_iou
from workbench.tasks.segmentation.result import SegmentationResult
from workbench.utils.arrays import ratio
from workbench.utils.numbers import format_share
from workbench.utils.text import listed, quoted

_NOTABLE_SHARE = 0.25  # of a class's pixels
_MOST_CONFUSIONS = 3


def segmentation_findings(result: SegmentationResult) -> Iterator[Finding]:
    counts, names = result.classes.counts, result.classes.names
    lacking = np.nansum(1 - class_iou(counts))
    for code, classes, title in (
        ("never-predicted", (counts.predicted == 0) & (counts.support > 0), "It never predicts {}"),
        ("never-true", (counts.predicted > 0) & (counts.support == 0), "It predicts {}, which the truth never has"),
    ):
        if found := [names[index] for index in np.flatnonzero(classes).tolist()]:
            yield Finding(
                code,
                title=title.format(listed(found, 3)),
                message="Such a class enters the mean with an IoU of 0.",
                cost=float(len(found) / lacking),
                figure="confusion",
                selection=OfClass(found[0]),
            )
    yield from _confusions(result, least_share=_NOTABLE_SHARE)[:1]


def main_pixel_errors(result: SegmentationResult) -> list[Finding]:
    return _confusions(result, least_share=0)


def _confusions(result: SegmentationResult, *, least_share: float) -> list[Finding]:
    """Returns the confusions that take at least that share of a class's pixels, the costliest first."""
    counts, cells, names = result.classes.counts, result.classes.confusion.confusions, result.classes.names
    truth, predicted, pixels = cells.truth, cells.predicted, cells.count
    shares, iou = pixels / counts.support[truth], class_iou(counts)
    union = counts.support + counts.predicted - counts.tp
    # Mended, the pixels join the true class's intersection, and leave the predicted class's union.
    gains = pixels / union[truth] + ratio(counts.tp[predicted], union[predicted] - pixels) - iou[predicted]
    is_thin = result.classes.are_thin[truth] if least_share else np.zeros(len(truth), dtype=bool)
    kept = np.flatnonzero((shares >= least_share) & ~is_thin)
    return [
        Finding(
            "top-confusion",
            title=f"{quoted(names[truth[at]])} is taken for {quoted(names[predicted[at]])}",
            message=f"That is {format_share(shares[at])} of its pixels. "
            f"Fixing this would add {gains[at] / np.count_nonzero(~np.isnan(iou)):.3f} to mIoU.",
            cost=float(gains[at] / np.nansum(1 - iou)),
            selection=result.classes.confusion.cell(truth[at], predicted[at]),
        )
        for at in kept[np.argsort(-gains[kept], kind="stable")][:_MOST_CONFUSIONS].tolist()
    ]
