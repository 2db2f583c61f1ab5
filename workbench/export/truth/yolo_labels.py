"""The rows of YOLO labels for each image of the corrected truth."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.geometry import Rle, Shape, fitted_into
from workbench.core.keypoints import Keypoints
from workbench.core.masks import polygon_around
from workbench.export.truth.box_changes import BoxChanges, TruthObject, laid_out, own_format
from workbench.export.truth.yolo_check import UNLABELLED, LabelCheck, Row, words_of
from workbench.readers.detection.formats.text_lines import is_number
from workbench.readers.detection.formats.text_rows import box_lines
from workbench.readers.files import read_text, with_progress
from workbench.utils.arrays import Floats
from workbench.utils.progress import Progress
from workbench.utils.text import counted


class YoloLabels:
    """A truth in YOLO's own format keeps its class indices and its rows. Any other is numbered from 0."""

    def __init__(self, changes: BoxChanges) -> None:
        self._changes, self._source = changes, changes.source
        self.is_own = own_format(changes.source) == "yolo"
        numbered = {name: index for index, name in enumerate(changes.classes)}
        self.class_ids = changes.class_ids(first=0) if self.is_own else numbered
        self.check = self._label_check()
        self._traced = 0

    def rows_by_image(self, encoding: str, progress: Progress) -> defaultdict[int, list[Row]]:
        """Returns the rows, which have yet to pass the check."""
        changes, rows = self._changes, defaultdict[int, list[Row]](list)
        for thing, words in self._own_rows(encoding, progress) if self.is_own else ():
            rows[thing.image].append([str(self.class_ids[thing.label]), *words])
        for thing in changes.added if self.is_own else changes.objects:
            if not thing.crowd:
                rows[thing.image].append([str(self.class_ids[thing.label]), *self._new_words(thing)])
        return rows

    def losses(self) -> Iterator[str]:
        changes = self._changes
        ignored = int(changes.dataset.truths.crowd.sum())
        if ignored:
            yield (
                f"YOLO cannot mark an object as ignored, so the labels leave out {counted(ignored, 'such object')}. "
                "A detection there will count as a false positive."
            )
        if self._traced:
            yield f"YOLO holds polygons, so {counted(self._traced, 'mask')} may differ by a few pixels along the edge."
        reshaped = [*changes.added, *(new for _, new in changes.changed.values())]
        if self.check.points and any(thing.given is not None and "keypoints" not in thing.given for thing in reshaped):
            yield "A moved box keeps its keypoints, which may no longer fit, and an added one has none labelled."
        yield from self.check.losses()

    def _label_check(self) -> LabelCheck:
        geometry, source = self._changes.dataset.truths.geometry, self._source
        points = source.keypoint_count() if self.is_own and source.keypoint_numbers else 0
        if points:
            return LabelCheck(points, source.keypoint_numbers // points)
        if isinstance(geometry, Keypoints):
            return LabelCheck(len(geometry.skeleton.names))
        # Ultralytics drops all the polygons of a data set in which one object lacks its own.
        return LabelCheck(needs_polygons=geometry.shape is not Shape.BOX or self._has_mostly_polygons())

    def _has_mostly_polygons(self) -> bool:
        if not self.is_own or not self._source.has_polygons:
            return False
        objects = len(self._changes.original.truths)
        return 2 * sum(self._source.polygon_of(place) is not None for place in range(objects)) >= objects

    def _own_rows(self, encoding: str, progress: Progress) -> Iterator[tuple[TruthObject, list[str]]]:
        """Yields each object of the files that is still there, with its numbers."""
        changes, places = self._changes, count()
        objects = dict(zip(changes.dataset.truths.ids.tolist(), changes.objects, strict=True))
        for file in with_progress(self._source.files, "Reading the labels", progress):
            for _, words in box_lines(read_text(file, encoding)):
                place = next(places)
                if place in objects and not objects[place].crowd:
                    numbers = list(filter(is_number, words[1:]))
                    yield objects[place], self._corrected_words(objects[place], place, numbers)

    def _corrected_words(self, thing: TruthObject, place: int, words: list[str]) -> list[str]:
        """Returns the row's numbers, without any confidence or track id."""
        source, polygon = self._source, self._source.polygon_of(place)
        if thing.given:
            return self._new_words(thing)
        if polygon is not None and thing.given is None:
            return words[: polygon.size]
        if polygon is not None:
            return words_of(fitted_into(polygon, self._changes.fractions(thing)).ravel())
        is_as_written = thing.given is None and source.layout is BoxFormat.CXCYWH and not source.has_scores
        box = words[:4] if is_as_written else self._box_words(thing)
        return box + words[4 : 4 + source.keypoint_numbers]

    def _new_words(self, thing: TruthObject) -> list[str]:
        """Returns the numbers of a polygon, or of a box with any keypoints after it."""
        shape = (thing.given or {}) if self.is_own else thing.shape
        if "poly" in shape:
            return words_of(self._changes.points_as_fractions(thing, np.reshape(shape["poly"], (4, 2))).ravel())
        if "keypoints" in shape and len(shape["keypoints"]) == 3 * self.check.points:
            return self._box_words(thing) + self._pose_words(thing, np.reshape(shape["keypoints"], (-1, 3)))
        polygon = self._outline(thing, shape["segmentation"]) if "segmentation" in shape else None
        return self._box_words(thing) if polygon is None else words_of(polygon.ravel())

    def _outline(self, thing: TruthObject, mask: Rle) -> Floats | None:
        """Returns the mask's polygon in fractions. It is also the object's box, and so has to fit a box in view."""
        polygon = polygon_around(mask)
        if polygon is None:
            return None
        self._traced += 1
        if thing.shape.get("segmentation") == mask:
            return polygon / mask.size[::-1]
        return fitted_into(polygon, self._changes.fractions(thing))

    def _box_words(self, thing: TruthObject) -> list[str]:
        return words_of(laid_out(self._changes.fractions(thing), BoxFormat.CXCYWH))

    def _pose_words(self, thing: TruthObject, triples: Floats) -> list[str]:
        points, flags = self._changes.points_as_fractions(thing, triples[:, :2]), triples[:, 2:]
        if self.check.point_numbers == 2:
            return words_of(np.where(flags > 0, points, UNLABELLED).ravel())
        return words_of(np.hstack([points, flags]).ravel())
