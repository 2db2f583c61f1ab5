"""Excluding and tagging the images of a segmentation run, and merging its classes."""

from dataclasses import replace
from functools import cache

import numpy as np

from workbench.core.corrections import Action, Correction
from workbench.core.images import NO_CLASS, Images, LabelCoding
from workbench.core.merges import Merges, merged_classes
from workbench.core.segmentation import PixelCounts, SegmentationRun
from workbench.evaluation.results.review import Corrected, FoundTags, Numbered, note_verdict
from workbench.readers.photos import image_stem


def correct_images(run: SegmentationRun, corrections: Numbered) -> Corrected:
    """Returns the run without the excluded images. The last image always stays."""
    images, reasons, verdicts = run.dataset.images, dict[int, str](), dict[int, Correction]()
    is_kept = np.ones(len(images), dtype=bool)
    for place, correction in corrections.items():
        try:
            image = _image_named(images, correction)
        except LookupError as error:
            reasons[place] = str(error)
            continue
        if correction.action is Action.EXCLUDE and np.flatnonzero(is_kept).tolist() == [image]:
            reasons[place] = "it is the last image"
        else:
            is_kept[image] &= correction.action is not Action.EXCLUDE
            note_verdict(verdicts, int(run.dataset.ids[image]), correction)
    corrected = replace(run.take(np.flatnonzero(is_kept)), original=run, verdicts=verdicts)
    return Corrected(corrected, frozenset(corrections.keys() - reasons.keys()), reasons)


def tagged_images(run: SegmentationRun, tags: Numbered) -> FoundTags:
    ids, reasons = dict[int, list[int]](), dict[int, str]()
    for place, tag in tags.items():
        try:
            ids[place] = [int(run.dataset.ids[_image_named(run.dataset.images, tag)])]
        except LookupError as error:
            reasons[place] = str(error)
    return FoundTags(ids, reasons)


def _image_named(images: Images, correction: Correction) -> int:
    """Returns the place of the correction's image. Raises `LookupError` if it names none, or names a box."""
    names = () if correction.image is None else (str(correction.image), image_stem(str(correction.image)))
    if (image := next((at for at in map(images.find, names) if at is not None), None)) is None:
        raise LookupError("there is no such image")
    if correction.box or correction.detection:
        raise LookupError("label images have no objects")
    return image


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
