"""What is odd about the joined boxes. They are all kept as written."""

from collections.abc import Iterator

import numpy as np

from workbench.core.detection import Instances
from workbench.core.geometry import Shape
from workbench.core.images import Images
from workbench.core.notes import Note
from workbench.readers.detection.joining.pairing import Pairing
from workbench.utils.text import counted, listed, quoted

# Of the image's side. Rounding, and pixels that are counted from 1, overhang by less.
_OVERHANG = 0.01
# A detector often finds nothing on an image or two; on more than this share, it may never have seen them.
_UNPREDICTED_SHARE = 0.2


def image_notes(pairing: Pairing) -> Iterator[Note]:
    predictions, images = pairing.predictions, pairing.images
    if (strays := predictions.file.image[predictions.image < 0]).size:
        names = [predictions.file.images[index].title for index in np.unique(strays)]
        yield Note(
            "rows-skipped",
            f"Skipped {counted(len(strays), 'detection')} on {counted(len(names), 'image')} not in the truth: "
            f"{listed(names)}.",
        )
    has_objects, has_detections = (
        np.bincount(boxes.image + 1, minlength=len(images) + 1)[1:] > 0 for boxes in (pairing.truth, predictions)
    )
    bare = np.flatnonzero(has_objects & ~has_detections)
    if len(predictions.image) and len(bare) > _UNPREDICTED_SHARE * has_objects.sum():
        yield Note(
            "images-unpredicted",
            f"{predictions.file.path.name} has no box on {len(bare):,} of the {has_objects.sum():,} images "
            f"with objects, which count as missed: {listed((images.names[index] for index in bare), 3)}.",
        )


def box_notes(name: str, boxes: Instances, images: Images) -> Iterator[Note]:
    if boxes.geometry.shape in (Shape.MASK, Shape.KEYPOINTS):
        return  # their boxes do not decide what they match
    x, y, width, height = boxes.geometry.bounds.T
    flat = (width <= 0) | (height <= 0)
    outside = np.zeros(len(boxes), dtype=bool)
    for start, extent, sides in ((x, width, images.sizes[:, 0]), (y, height, images.sizes[:, 1])):
        slack = np.where(sides > 1, np.maximum(_OVERHANG * sides, 1), _OVERHANG)
        lowest, highest = np.where(sides > 0, [-slack, sides + slack], [[-np.inf], [np.inf]])
        outside |= (start < lowest[boxes.image]) | (start + extent > highest[boxes.image])
    for code, faulty, fault in (
        ("boxes-degenerate", flat, "without a positive width and height, which can match nothing"),
        ("boxes-out-of-frame", outside & ~flat, "past the edge of the image"),
    ):
        if faulty.any():
            first = images.names[boxes.image[np.argmax(faulty)]]
            count = counted(int(faulty.sum()), "box")
            yield Note(code, f"{name} has {count} {fault} (first on {quoted(first)}), kept as written.")
