"""Finding the boxes that tags name: an object by its box, a false positive by its place, or all of an image."""

from collections.abc import Sequence

import numpy as np

from workbench.core.corrections import Correction
from workbench.core.detection import DetectionRun
from workbench.core.geometry import box_iou
from workbench.evaluation.results.review import FoundTags, Numbered
from workbench.tasks.detection.corrections import same_boxes
from workbench.utils.arrays import Ints, stable_order

_SAME_PLACE = 0.5  # IoU


def tagged_boxes(run: DetectionRun, tags: Numbered) -> FoundTags:
    """Returns the ids of the boxes that each tag names. The run may be a corrected one."""
    images = {place: run.dataset.images.find(str(tag.image)) for place, tag in tags.items() if tag.image is not None}
    finder = _Finder(run, [image for image in images.values() if image is not None])
    ids, reasons = dict[int, list[int]](), dict[int, str]()
    for place, tag in tags.items():
        if (image := images.get(place)) is None:
            reasons[place] = "there is no such image"
        elif tag.box is None and tag.detection is None:
            ids[place] = finder.on_image(image)
        elif tag.box is None:
            detections = finder.same_detection(image, tag) or finder.detections_there(image, tag)
            ids[place] = [*detections, *finder.added_there(image, tag)]
        elif (object_id := finder.object_id(image, tag)) is None:
            reasons[place] = "the image has no object with that box"
        else:
            ids[place] = [-1 - object_id, *finder.same_detection(image, tag)]
    return FoundTags(ids, reasons)


class _Finder:
    """It knows the boxes of some of a run's images, as they were read and as corrections have added them."""

    def __init__(self, run: DetectionRun, images: Sequence[int]) -> None:
        self._run, as_read = run, run.original or run
        self._dataset, self._detections = as_read.dataset, as_read.predictions.detections
        near = np.flatnonzero(np.isin(self._detections.image, images))
        self._near = near[stable_order(self._detections.image[near])]
        self._near_images = self._detections.image[self._near].astype(np.int64)

    def on_image(self, image: int) -> list[int]:
        return [*self._detections_on(image).tolist(), *(-1 - self._objects_on(image)).tolist()]

    def object_id(self, image: int, tag: Correction) -> int | None:
        """Of objects with the tag's box, one with its label leads. So a tag outlives a new label."""
        assert tag.box is not None
        truths = self._dataset.truths
        own = truths.on_image(image)
        boxes, labels = truths.geometry.bounds[own], [self._dataset.classes[label] for label in truths.label[own]]
        if self._run.added_names:
            added = [key for key in self._objects_on(image).tolist() if key in self._run.added_names]
            own = np.array([*own, *added], dtype=int)
            boxes = np.vstack([boxes, *(self._run.added_names[key][0] for key in added)])
            labels += [self._run.added_names[key][1] for key in added]
        near = same_boxes(boxes, tag.box, in_pixels=self._dataset.in_pixels).tolist()
        fitting = [at for at in near if labels[at] == tag.was] or near
        return int(own[fitting[tag.copy]]) if 0 <= tag.copy < len(fitting) else None

    def same_detection(self, image: int, tag: Correction) -> list[int]:
        """Returns the very detection that was tagged, if this run has made it."""
        if tag.detection is None:
            return []
        own = self._detections_on(image)
        own = own[same_boxes(self._detections.geometry.bounds[own], tag.detection, in_pixels=self._dataset.in_pixels)]
        labels = (self._dataset.classes[label] for label in self._detections.label[own])
        return [at for at, label in zip(own.tolist(), labels, strict=True) if tag.label in (None, label)][:1]

    def detections_there(self, image: int, tag: Correction) -> list[int]:
        """Returns another model's detections in that place, of any class."""
        assert tag.detection is not None
        own = self._detections_on(image)
        boxes = zip(own.tolist(), self._detections.geometry.bounds[own].tolist(), strict=True)
        return [at for at, box in boxes if box_iou(box, tag.detection) >= _SAME_PLACE]

    def added_there(self, image: int, tag: Correction) -> list[int]:
        """Returns the id of the object that a verdict has made of the tagged false positive, if one has."""
        assert tag.detection is not None
        if not self._run.added_names:
            return []
        added = (key for key in self._objects_on(image).tolist() if key in self._run.added_names)
        return [-1 - key for key in added if box_iou(self._run.added_names[key][0], tag.detection) >= _SAME_PLACE]

    def _detections_on(self, image: int) -> Ints:
        return self._near[slice(*np.searchsorted(self._near_images, (image, image + 1)))]

    def _objects_on(self, image: int) -> Ints:
        truths = self._run.dataset.truths
        return truths.ids[truths.on_image(image)]
