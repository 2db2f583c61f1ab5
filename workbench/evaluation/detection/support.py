"""How many objects or detections each of a detector's metrics rests on."""

from dataclasses import replace

import numpy as np

from workbench.data.arrays import Ints
from workbench.metrics.detection.coco import SIZE_BANDS, wanted_by_band
from workbench.metrics.detection.tally import Tally
from workbench.metrics.support import Support, macro_support


def detection_supports(tally: Tally) -> dict[str, Support]:
    """Returns the support of precision, recall and F1, and under each size band's name that of its AP and AR."""
    scene, truths = tally.scene, tally.scene.truths
    found_on = scene.detections.image[: tally.shown]
    objects = truths.image[~scene.optional]
    counted = {
        "precision": (found_on[tally.hit | tally.false], "detections"),
        "recall": (objects, "objects"),
        "f1": (np.r_[objects, found_on[tally.false]], "objects and false positives"),
    }
    supports = {key: _on_images(Support(len(images), noun), images) for key, (images, noun) in counted.items()}
    for band, wanted in zip(SIZE_BANDS, wanted_by_band(scene), strict=True):
        supports[band] = _on_images(macro_support(np.bincount(truths.label[wanted]), "objects"), truths.image[wanted])
    return supports


def _on_images(support: Support, images: Ints) -> Support:
    """The boxes of one image are not independent, so there are no more trials than images."""
    return replace(support, trials=min(support.count, int(np.count_nonzero(np.bincount(images)))))
