"""The protocols by which detections are scored. Each is a record of independent rules, and has a name."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

COCO_MAX_POSES = 20
COCO_IOU_GRID = tuple(np.linspace(0.5, 0.95, 10).tolist())


class Matcher(Enum):
    BEST_FREE = auto()  # by rank, each detection takes the free object that it overlaps most; of equals, the later
    FIRST_BEST_FREE = auto()  # the same, but of equals the first
    BEST_ONLY = auto()  # each goes to the object that it overlaps most, and is a false positive if that is taken


class Crowds(Enum):
    """What becomes of the objects that the truth marks as crowds."""

    OVERLAP = auto()  # they need not be found, and the overlap with one is a share of the detection alone
    IGNORED = auto()  # they need not be found, and the overlap is the usual one
    REMOVED = auto()  # they are no objects, so a detection on one is a false positive
    ORDINARY = auto()  # they must be found like any other


class LimitScope(Enum):
    """The detections among which `max_detections` keeps the most confident."""

    IMAGE_AND_CLASS = auto()
    IMAGE = auto()


class Interpolation(Enum):
    """The recalls at which AP takes the precision envelope."""

    POINTS_101 = auto()
    POINTS_11 = auto()
    ALL_POINTS = auto()
    TRAPEZOIDS_101 = auto()  # between 101 points of an envelope that drops to 0 at the last recall


@dataclass(frozen=True)
class Protocol:
    """No field has a default, so a new protocol cannot take a rule from another by accident."""

    name: str
    title: str
    matcher: Matcher
    pixel_offset: int  # added to every width and height
    crowds: Crowds
    measures_as_ultralytics: bool  # rotated boxes by ProbIoU, and poses on the scale of their box
    drops_repeats: bool  # an object that repeats another exactly counts once
    needs_empty_poses: bool  # a pose without labelled points must be found, though nothing can match it
    ignores_difficult: bool  # objects marked as difficult need not be found
    is_federated: bool  # a detection is false only if its image was checked for all objects of its class
    max_detections: int | None
    limit_scope: LimitScope
    iou_grid: tuple[float, ...] | None  # AP is the mean over these IoU thresholds; None means the one in use
    interpolation: Interpolation
    has_size_bands: bool  # it gives AP by size, and average recall

    @property
    def short_title(self) -> str:
        return self.title if " " not in self.title else self.name.upper()

    @property
    def limit_words(self) -> str:
        """What `max_detections` holds for."""
        return "image" if self.limit_scope is LimitScope.IMAGE else "image and class"


COCO = Protocol(
    name="coco",
    title="COCO",
    matcher=Matcher.BEST_FREE,
    pixel_offset=0,
    crowds=Crowds.OVERLAP,
    measures_as_ultralytics=False,
    drops_repeats=False,
    needs_empty_poses=False,
    ignores_difficult=False,
    is_federated=False,
    max_detections=100,
    limit_scope=LimitScope.IMAGE_AND_CLASS,
    iou_grid=COCO_IOU_GRID,
    interpolation=Interpolation.POINTS_101,
    has_size_bands=True,
)
VOC = Protocol(
    name="voc",
    title="VOC all-point",
    matcher=Matcher.BEST_ONLY,
    pixel_offset=1,
    crowds=Crowds.IGNORED,
    measures_as_ultralytics=False,
    drops_repeats=False,
    needs_empty_poses=False,
    ignores_difficult=True,
    is_federated=False,
    max_detections=None,
    limit_scope=LimitScope.IMAGE_AND_CLASS,
    iou_grid=None,
    interpolation=Interpolation.ALL_POINTS,
    has_size_bands=False,
)
VOC07 = replace(VOC, name="voc07", title="VOC 11-point", interpolation=Interpolation.POINTS_11)
# As of its version 8.4.190.
ULTRALYTICS = Protocol(
    name="ultralytics",
    title="Ultralytics",
    matcher=Matcher.FIRST_BEST_FREE,
    pixel_offset=0,
    crowds=Crowds.REMOVED,
    measures_as_ultralytics=True,
    drops_repeats=True,
    needs_empty_poses=True,
    ignores_difficult=False,
    is_federated=False,
    max_detections=300,
    limit_scope=LimitScope.IMAGE,
    iou_grid=COCO_IOU_GRID,
    interpolation=Interpolation.TRAPEZOIDS_101,
    has_size_bands=False,
)
LVIS = replace(
    COCO,
    name="lvis",
    title="LVIS",
    crowds=Crowds.ORDINARY,
    is_federated=True,
    max_detections=300,
    limit_scope=LimitScope.IMAGE,
)
PROTOCOLS = {protocol.name: protocol for protocol in (COCO, VOC, VOC07, ULTRALYTICS, LVIS)}
