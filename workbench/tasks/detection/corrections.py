"""Applying corrections and merges to a detection run."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.core.corrections import Action, Correction
from workbench.core.detection import DetectionDataset, DetectionPredictions, DetectionRun, Truths
from workbench.core.geometry import Box, box_iou
from workbench.core.merges import Merges, find_class, merged_classes
from workbench.evaluation.results.review import Corrected, Numbered, note_verdict
from workbench.tasks.detection.reshaping import NewShape, Reshaper
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import quoted

# Boxes that differ by no more than this are the same, so that a truth that was rounded afresh is still found.
_SAME_PIXELS, _SAME_FRACTION = 0.51, 1e-4
_ALREADY_THERE = 0.95  # the IoU from which an added object is one that the truth has gained since


@dataclass
class _Object:
    """An object of an image that is being corrected. Corrections name it by its `name` and `first_label`."""

    id: int
    name: Box
    first_label: str
    box: Box
    label: str
    area: float
    crowd: bool
    difficult: bool = False
    is_removed: bool = False
    new_shape: NewShape | None = None  # of one that was added or moved

    def reshape(self, shape: NewShape) -> None:
        self.new_shape, self.box, self.area = shape, shape.box, shape.area


def same_boxes(boxes: Floats, box: Box, *, in_pixels: bool) -> Ints:
    """Returns the places of the boxes that are the same as that one, the nearest first."""
    distance = np.abs(boxes.reshape(-1, 4) - box).max(axis=1, initial=0)
    near = np.flatnonzero(distance <= (_SAME_PIXELS if in_pixels else _SAME_FRACTION))
    return near[np.argsort(distance[near], kind="stable")]


def correct_boxes(run: DetectionRun, corrections: Numbered, only: Collection[int] | None = None) -> Corrected:
    """Returns the run with the corrections applied, or `only` its part on those images.

    Objects and detections keep their ids. An added object's id follows from its correction's place.
    """
    dataset, reasons, reshaper = run.dataset, dict[int, str](), Reshaper(run)
    by_image: defaultdict[int, dict[int, Correction]] = defaultdict(dict)
    for place, correction in corrections.items():
        if correction.image is None or (image := dataset.images.find(str(correction.image))) is None:
            reasons[place] = "there is no such image"
        elif only is None or image in only:
            by_image[image][place] = correction
    objects, verdicts, excluded = dict[int, list[_Object]](), dict[int, Correction](), list[int]()
    for image, own in by_image.items():
        objects[image] = _objects_on(dataset, image)
        for place, correction in own.items():
            try:
                for each in _apply(dataset, reshaper, image, objects[image], place, correction):
                    note_verdict(verdicts, -1 - each.id, correction)
            except LookupError as error:
                reasons[place] = str(error)
            if correction.action is Action.EXCLUDE:
                excluded.append(image)
    is_kept = np.full(len(dataset.images), only is None)
    is_kept[list(only or ())] = True
    is_kept[excluded] = False
    applied = {place: each for own in by_image.values() for place, each in own.items() if place not in reasons}
    predictions = _on_images(run.predictions, is_kept)
    verdicts |= _detection_verdicts(dataset, predictions, applied.values())
    corrected = replace(_with_objects(dataset, objects, is_kept), excluded_images=len(set(excluded)))
    added = {key: name for own in objects.values() for key, name in _added_names(own, len(dataset.truths))}
    given = {thing.id: thing.new_shape.given for own in objects.values() for thing in own if thing.new_shape}
    reviewed = replace(run, original=run, verdicts=verdicts, added_names=added, given_shapes=given)
    return Corrected(replace(reviewed, dataset=corrected, predictions=predictions), frozenset(applied), reasons)


def _added_names(objects: list[_Object], first_id: int) -> Iterator[tuple[int, tuple[Box, str, int]]]:
    """An object may be added where one has been removed, moved or relabelled, and that one keeps its name."""
    seen = Counter[tuple[Box, str]]()
    for each in objects:
        if each.id >= first_id:
            yield each.id, (each.name, each.first_label, seen[each.name, each.first_label])
        seen[each.name, each.first_label] += 1


def _objects_on(dataset: DetectionDataset, image: int) -> list[_Object]:
    truths, objects = dataset.truths, []
    for at in truths.on_image(image).tolist():
        box, label = tuple(truths.geometry.bounds[at].tolist()), dataset.classes[truths.label[at]]
        flags = bool(truths.crowd[at]), bool(truths.difficult[at])
        objects.append(_Object(at, box, label, box, label, float(truths.area[at]), *flags))
    return objects


def _apply(
    dataset: DetectionDataset,
    reshaper: Reshaper,
    image: int,
    objects: list[_Object],
    place: int,
    correction: Correction,
) -> list[_Object]:
    """Changes the objects, and returns those that the correction is about. Raises `LookupError` if it does not fit."""
    if correction.box is None:
        return list(objects) if correction.action is Action.EXCLUDE else []
    label = correction.new_label
    if (index := find_class(label, dataset.classes)) is not None:
        label = dataset.classes[index]
    if correction.action is Action.ADD:
        box, shape = correction.box, reshaper.added(image, correction.box, correction.shape_fields)
        alike = [other for other in objects if other.label == label and not other.is_removed]
        if any(box_iou(other.box, shape.box) >= _ALREADY_THERE for other in alike):
            raise LookupError("the truth has that object already")
        added = _Object(len(dataset.truths) + place, box, label, box, label, 0, correction.ignore)
        added.reshape(shape)
        objects.append(added)
        return [added]
    near = same_boxes(np.array([each.name for each in objects]), correction.box, in_pixels=dataset.in_pixels)
    if not len(near):
        raise LookupError("the image has no object with that box")
    fitting = [objects[at] for at in near if correction.was in (None, objects[at].first_label)]
    if correction.action is Action.RELABEL and not fitting:
        fitting = [objects[at] for at in near if objects[at].first_label == label]
    if not 0 <= correction.copy < len(fitting):
        raise LookupError(
            f"that object's label is now {quoted(objects[near[0]].first_label)}, not {quoted(correction.was)}"
        )
    if (found := fitting[correction.copy]).is_removed:
        raise LookupError("an earlier correction has removed that object")
    if correction.action is Action.RELABEL:
        found.label = label
    elif correction.action is Action.MOVE and correction.to:
        found.reshape(reshaper.moved(image, found.id, found.new_shape, correction.to, correction.shape_fields))
    found.is_removed = correction.action is Action.REMOVE
    found.crowd |= correction.action is Action.IGNORE
    return [found]


def _with_objects(dataset: DetectionDataset, objects: Mapping[int, list[_Object]], is_kept: Bools) -> DetectionDataset:
    """Returns the dataset with those images' objects replaced. All stay in the order of their ids."""
    own = [(image, each) for image in objects if is_kept[image] for each in objects[image] if not each.is_removed]
    classes = tuple(dict.fromkeys((*dataset.classes, *sorted(each.label for _, each in own))))
    is_unchanged = is_kept.copy()
    is_unchanged[list(objects)] = False
    old = dataset.truths.take(np.flatnonzero(is_unchanged[dataset.truths.image]))

    def joined(values: NDArray[Any], more: list[Any]) -> NDArray[Any]:
        return np.concatenate([values, np.array(more, dtype=values.dtype)])

    # Those that keep their shapes go first, so that the shapes can be joined in that order.
    own.sort(key=lambda pair: pair[1].new_shape is not None)
    kept_shapes = dataset.truths.geometry.take(np.array([each.id for _, each in own if each.new_shape is None], int))
    truths = Truths(
        joined(old.image, [image for image, _ in own]),
        joined(old.label, [classes.index(each.label) for _, each in own]),
        old.geometry.joined(kept_shapes, *(each.new_shape.geometry for _, each in own if each.new_shape is not None)),
        joined(old.area, [each.area for _, each in own]),
        joined(old.crowd, [each.crowd for _, each in own]),
        joined(old.difficult, [each.difficult for _, each in own]),
        joined(old.ids, [each.id for _, each in own]),
    )
    return replace(dataset, classes=classes, truths=truths.take(np.argsort(truths.ids, kind="stable")))


def _on_images(predictions: DetectionPredictions, is_kept: Bools) -> DetectionPredictions:
    if is_kept.all():
        return predictions
    ids = np.flatnonzero(is_kept[predictions.detections.image])
    return replace(predictions, detections=predictions.detections.take(ids), given_ids=ids)


def _detection_verdicts(
    dataset: DetectionDataset, predictions: DetectionPredictions, corrections: Iterable[Correction]
) -> dict[int, Correction]:
    detections, verdicts = predictions.detections, dict[int, Correction]()
    wanted = [(dataset.images.find(str(each.image)), each) for each in corrections if each.detection]
    has_verdict = np.zeros(len(dataset.images), dtype=bool)
    has_verdict[[image for image, _ in wanted if image is not None]] = True
    near = np.flatnonzero(has_verdict[detections.image])
    for image, correction in wanted:
        own = near[detections.image[near] == image]
        assert correction.detection is not None
        for at in own[
            same_boxes(detections.geometry.bounds[own], correction.detection, in_pixels=dataset.in_pixels)[:1]
        ]:
            note_verdict(verdicts, int(at if predictions.given_ids is None else predictions.given_ids[at]), correction)
    return verdicts


def merge_boxes(run: DetectionRun, merges: Merges) -> DetectionRun:
    """Returns the run with its classes merged. No box is dropped."""
    classes, new_index = merged_classes(run.dataset.classes, merges)
    truths, detections = run.dataset.truths, run.predictions.detections
    truths, federated = replace(truths, label=new_index[truths.label]), run.dataset.federated
    dataset = replace(run.dataset, classes=classes, truths=truths, federated=federated and federated.merged(new_index))
    predictions = replace(run.predictions, detections=replace(detections, label=new_index[detections.label]))
    return replace(run, dataset=dataset, predictions=predictions)
