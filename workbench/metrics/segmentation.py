"""The metrics of semantic segmentation, from counts of pixels."""

import numpy as np

from workbench.core.segmentation import PixelCounts
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.confusion import ClassCounts, share
from workbench.metrics.registry import Values
from workbench.utils.arrays import Counts, Floats, Ints


def pixel_class_counts(truth: Ints, predicted: Ints, pixels: Counts, classes: int) -> ClassCounts:
    """Returns each class's counts from cells of a matrix. A `predicted` of `classes` is a miss, and no class."""
    tp = np.bincount(truth, pixels * (truth == predicted), classes)
    return ClassCounts(tp, np.bincount(predicted, pixels, classes + 1)[:-1], np.bincount(truth, pixels, classes))


def class_iou(counts: ClassCounts) -> Floats:
    """Returns TP / (TP + FP + FN). It is NaN for a class on neither side, and 0 for one that is only predicted."""
    return share(counts.tp, counts.predicted + counts.support - counts.tp)


def segmentation_metrics(counts: ClassCounts, background: int | None, boundary_iou: Floats) -> Values:
    """Returns the means over the classes that are on either side. The foreground's is None without a background."""
    iou, counted = class_iou(counts), counts.support.sum()
    return {
        "miou": mean_of_defined(iou),
        "miou_foreground": None if background is None else mean_of_defined(np.delete(iou, background)),
        "boundary_miou": mean_of_defined(boundary_iou),
        "dice_macro": mean_of_defined(counts.f1),
        "pixel_accuracy": float(counts.tp.sum() / counted) if counted else None,
        "recall_macro": mean_of_defined(counts.recall),
    }


def image_scores(cells: PixelCounts, images: int, classes: int) -> dict[str, Floats]:
    """Returns each image's own mIoU, Dice and pixel accuracy, which are NaN if all its pixels are ignored."""
    offset, size = cells.image.astype(np.int64) * (classes + 1), len(cells.image)
    keys, place = np.unique(np.r_[offset + cells.truth, offset + cells.predicted], return_inverse=True)
    counts = pixel_class_counts(place[:size], place[size:], cells.pixels, len(keys))
    image, is_class = keys // (classes + 1), keys % (classes + 1) < classes

    def sums(values: Counts) -> Counts:
        return np.bincount(image[is_class], values[is_class], images)

    present = sums(np.ones(len(keys)))
    return {
        "miou": share(sums(class_iou(counts)), present),
        "dice_macro": share(sums(counts.f1), present),
        "pixel_accuracy": share(sums(counts.tp), sums(counts.support)),
    }
