"""The protocols by which detections are scored. Each is a record of independent rules, and has a name."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

COCO_MAX_DETECTIONS = 100
COCO_IOU_GRID = tuple(np.linspace(0.5, 0.95, 10).tolist())


class Matcher(Enum):
    BEST_FREE = auto()  # by rank, each detection takes the free object that it overlaps most
    BEST_ONLY = auto()  # each goes to the object that it overlaps most, and is a false positive if that is taken


class LimitScope(Enum):
    """The detections among which `max_detections` keeps the most confident."""

    IMAGE_AND_CLASS = auto()
    IMAGE = auto()


class Interpolation(Enum):
    """The recalls at which AP takes the precision envelope."""

    POINTS_101 = auto()
    POINTS_11 = auto()
    ALL_POINTS = auto()


@dataclass(frozen=True)
class Protocol:
    """No field has a default, so a new protocol cannot take a rule from another by accident."""

    name: str
    title: str
    matcher: Matcher
    pixel_offset: int  # added to every width and height
    has_crowd_overlap: bool  # the overlap with a crowd is a share of the detection, and not of the union
    ignores_difficult: bool  # objects marked as difficult need not be found; crowds never need to be
    max_detections: int | None
    limit_scope: LimitScope
    iou_grid: tuple[float, ...] | None  # AP is the mean over these IoU thresholds; None means the one in use
    interpolation: Interpolation
    has_size_bands: bool  # it gives AP by size, and average recall


COCO = Protocol(
    name="coco",
    title="COCO",
    matcher=Matcher.BEST_FREE,
    pixel_offset=0,
    has_crowd_overlap=True,
    ignores_difficult=False,
    max_detections=COCO_MAX_DETECTIONS,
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
    has_crowd_overlap=False,
    ignores_difficult=True,
    max_detections=None,
    limit_scope=LimitScope.IMAGE_AND_CLASS,
    iou_grid=None,
    interpolation=Interpolation.ALL_POINTS,
    has_size_bands=False,
)
VOC07 = replace(VOC, name="voc07", title="VOC 11-point", interpolation=Interpolation.POINTS_11)
PROTOCOLS = {protocol.name: protocol for protocol in (COCO, VOC, VOC07)}
