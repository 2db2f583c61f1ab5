"""Excluding images from a segmentation run, and merging its classes."""

from dataclasses import replace
from functools import cache

import numpy as np

from workbench.core.corrections import Action, Correction
from workbench.core.images import NO_CLASS, LabelCoding
from workbench.core.merges import Merges, merged_classes
from workbench.core.segmentation import PixelCounts, SegmentationRun
from workbench.evaluation.results.review import Corrected, Numbered, note_verdict
from workbench.readers.photos import image_stem


def correct_images(run: SegmentationRun, corrections: Numbered) -> Corrected:
    """Returns the run without the excluded images. The last image always stays."""
    images, reasons, verdicts = run.dataset.images, dict[int, str](), dict[int, Correction]()
    is_kept = np.ones(len(images), dtype=bool)
    for place, correction in corrections.items():
        names = () if correction.image is None else (str(correction.image), image_stem(str(correction.image)))
        image = next((at for at in map(images.find, names) if at is not None), None)
        if image is None:
            reasons[place] = "there is no such image"
        elif correction.box or correction.detection:
            reasons[place] = "label images have no objects"
        elif correction.action is Action.EXCLUDE and np.flatnonzero(is_kept).tolist() == [image]:
            reasons[place] = "it is the last image"
        else:
            is_kept[image] &= correction.action is not Action.EXCLUDE
            note_verdict(verdicts, int(run.dataset.ids[image]), correction)
    corrected = replace(run.take(np.flatnonzero(is_kept)), original=run, verdicts=verdicts)
    return Corrected(corrected, frozenset(corrections.keys() - reasons.keys()), reasons)


def merge_pixels(run: SegmentationRun, merges: Merges) -> SegmentationRun:
    dataset, cells = run.dataset, run.predictions
    classes, new_index = merged_classes(dataset.classes, merges)

    @cache
    def recoded(coding: LabelCoding) -> LabelCoding:
        return replace(coding, classes=np.append(new_index, NO_CLASS)[coding.classes])

    files = [tuple(replace(file, coding=recoded(file.coding)) for file in own) for own in dataset.images.label_files]
    background = None if dataset.background is None else int(new_index[dataset.background])
    dataset = replace(
        dataset, classes=classes, background=background, images=replace(dataset.images, label_files=files)
    )
    predicted = np.append(new_index, len(classes))[cells.predicted]
    counts = PixelCounts.summed(cells.image, new_index[cells.truth], predicted, cells.pixels)
    return replace(run, dataset=dataset, predictions=counts)
