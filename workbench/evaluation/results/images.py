"""The part of a result whose items are images, or lie on them."""

from abc import abstractmethod

from workbench.core.images import Images
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.part import Part, Sibling
from workbench.evaluation.selection import Selection
from workbench.utils.arrays import Ints


class ImageItems(Part):
    items = Sibling[Items]()

    @property
    @abstractmethod
    def all(self) -> Images: ...

    @property
    @abstractmethod
    def needs_sizes(self) -> bool:
        """Whether the files must be read again once the images are found, since those give the sizes in pixels."""

    @abstractmethod
    def of_items(self, items: Ints) -> Ints:
        """Returns the index of each item's image."""

    def item_of(self, image: int) -> int | None:
        """Returns the item that is the whole image, or None if the items only lie on it."""
        return None

    @abstractmethod
    def worst_first(self, selection: Selection | None) -> Ints:
        """Returns the images that hold the selection, by how many of its errors they hold."""
