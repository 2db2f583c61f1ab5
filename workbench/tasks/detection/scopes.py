"""What a column of a detection run says something of."""

from enum import Enum, auto


class Scope(Enum):
    """What a column says something of, which decides what a filter on it does."""

    IMAGE = auto()
    BOX = auto()
    OBJECT = auto()  # detections cannot be judged on it, so there is no precision
    DETECTION = auto()  # those that fail are dropped, and every object stays
