"""The description of a list."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from workbench.evaluation.results.listing import Listing, TableLayout, in_order_of
from workbench.evaluation.selection import Selection
from workbench.figures.descriptions.chart import Columns
from workbench.utils.arrays import Ints
from workbench.utils.text import joined


@dataclass(frozen=True, eq=False)
class Records:
    """A list. It has no picture, and is exported as CSV."""

    title: str
    listing: Listing
    caption: str = ""
    lists_items: bool = True  # its rows are items of the result, which can be made the current one
    table: Callable[[], Columns] | None = None  # for the file, where that has a form of its own
    table_items: Ints | None = None  # what each of its rows is about
    more_columns: Callable[[Ints], Columns] | None = None  # what the file holds of the items beside the listing
    selection: Selection | None = None  # that it lists, if that is not the view's; choosing an item selects it

    def arranged(self, layout: TableLayout) -> "Records":
        listing = self.listing.arranged(layout)
        return replace(self, listing=listing, caption=joined(self.caption, listing.layout.words))

    def data(self) -> Columns:
        """Returns the columns of its file."""
        listing = self.listing
        if self.table is None:
            return listing.columns() | (self.more_columns(listing.items) if self.more_columns else {})
        if self.table_items is None or listing.layout.sorted_by is None:
            return self.table()
        return in_order_of(listing.items, self.table(), self.table_items)
