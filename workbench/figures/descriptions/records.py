"""The description of a list."""

from collections.abc import Callable
from dataclasses import dataclass

from workbench.evaluation.results.listing import Listing
from workbench.evaluation.selection import Selection
from workbench.figures.descriptions.chart import Columns


@dataclass(frozen=True, eq=False)
class Records:
    """A list. It has no picture, and is exported as CSV."""

    title: str
    listing: Listing
    caption: str = ""
    lists_items: bool = True  # its rows are items of the result, which can be made the current one
    table: Callable[[], Columns] | None = None  # for the file, where that has more than the listing
    selection: Selection | None = None  # that it lists, if that is not the view's; choosing an item selects it
