"""The ways in which predicted class ids map to known ones. Tools count from 0 or from 1, and COCO's ids have gaps."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.core.options import ClassIds
from workbench.readers.detection.box_file import Id

_COCO_IDS = [key for key in range(1, 91) if key not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]


@dataclass(frozen=True)
class IdMapping:
    class_ids: ClassIds
    meaning: str
    of_number: Callable[[int], int | None]

    def __call__(self, key: Id | None) -> Id | None:
        return self.of_number(key) if isinstance(key, int) else key


AS_IS = IdMapping(ClassIds.AS_IS, "are taken as they are", lambda key: key)
MAPPINGS = (
    AS_IS,
    IdMapping(ClassIds.PLUS_ONE, "are raised by one", lambda key: key + 1),
    IdMapping(ClassIds.MINUS_ONE, "are lowered by one", lambda key: key - 1),
    IdMapping(ClassIds.COCO80, "are mapped from 0..79 to COCO's 1..90", dict(enumerate(_COCO_IDS)).get),
    IdMapping(ClassIds.COCO80, "are mapped from 1..80 to COCO's 1..90", dict(enumerate(_COCO_IDS, 1)).get),
    IdMapping(ClassIds.COCO80, "are mapped from COCO's 1..90 to 0..79", {k: i for i, k in enumerate(_COCO_IDS)}.get),
)


def variants_of(class_ids: ClassIds | None) -> list[IdMapping]:
    """Returns the mappings that the rule may mean. One that is not for boxes leaves the ids as they are."""
    return [mapping for mapping in MAPPINGS if mapping.class_ids is class_ids] or [AS_IS]
