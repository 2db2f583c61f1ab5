"""Names for the columns that are added to a run, which no other column of it may have."""

import unicodedata
from itertools import chain, count

SLICING_ROLE = "column to slice by"  # in the inventory
# The columns that every run of boxes works out for itself.
DERIVED_BOX_COLUMNS = frozenset(
    {
        *("class", "objects", "image", "size", "area", "folder", "aspect_ratio", "x", "y", "at_edge", "overlap"),
        *("confidence", "iou", "brightness", "contrast", "sharpness"),
    }
)
DERIVED_COLUMNS = DERIVED_BOX_COLUMNS | {"classes", "miou", "pixel_accuracy"}  # with those of label images


def free_name(name: str, prefix: str, taken: set[str]) -> str:
    """Returns the name, or else the first free one of "prefix_name", "prefix_name_2" and so on.

    `taken` holds casefolded names, and gains the one that is returned.
    """
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    choices = chain((name, f"{prefix}_{name}"), (f"{prefix}_{name}_{number}" for number in count(2)))
    free = next(each for each in choices if each.casefold() not in taken)
    taken.add(free.casefold())
    return free
