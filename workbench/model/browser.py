"""Moving among a run's images and items."""

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.evaluation.capabilities import HasImages
from workbench.export.figures import find_image
from workbench.figures.view import image_in_view
from workbench.model.store import StateStore
from workbench.utils.arrays import Ints, first_place


class Browser(QObject):
    revealed = Signal()  # the viewer should come forward, close on the current box

    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store = store

    @property
    def _result(self) -> HasImages | None:
        result = self._store.result
        return result if isinstance(result, HasImages) else None

    @property
    def image_index(self) -> int | None:
        return image_in_view(self._result, self._store.view) if self._result else None

    @property
    def image_name(self) -> str | None:
        return None if self._result is None or self.image_index is None else self._result.images.names[self.image_index]

    @property
    def item_index(self) -> int | None:
        """The place of the current item among the result's."""
        return self._store.result.item_index(self._store.view.item) if self._store.result else None

    def image_order(self) -> tuple[Ints, int | None]:
        """Returns the selection's images, worst first, and the place of the one in view if it is among them."""
        if (result := self._result) is None:
            return np.empty(0, dtype=int), None
        order = result.images_worst_first(self._store.view.selection)
        return order, first_place(order, self.image_index)

    def neighbouring_photos(self) -> list[PhotoSource]:
        order, place = self.image_order()
        if (result := self._result) is None or place is None:
            return []
        near = [*order[place + 1 : place + 3], *order[max(place - 1, 0) : place]]
        return [result.images.photo(int(image), self._store.view.image_folder) for image in near]

    def show_image(self, index: int) -> None:
        if result := self._result:
            self._store.set_current(result.images.ids[index], None)

    def step_image(self, steps: int) -> None:
        order, place = self.image_order()
        if len(order):
            self.show_image(int(order[0 if place is None else min(max(place + steps, 0), len(order) - 1)]))

    def find_image(self, text: str) -> None:
        """Shows the image of that name, or else the first whose name holds the text."""
        if (result := self._result) is None:
            return
        try:
            self._store.set_current(find_image(result, text), None)
        except InputError as error:
            holders = (index for index, name in enumerate(result.images.names) if text.lower() in name.lower())
            if (image := next(holders, None)) is None:
                self._store.failed.emit(error, None)
            else:
                self.show_image(image)

    def choose_item(self, index: int | None) -> None:
        """Makes the box, row or query at that place the current one, or none."""
        result, image = self._store.result, self._store.view.image
        if result is None or index is None:
            self._store.set_current(image, None)
            return
        if isinstance(result, HasImages):
            image = result.images.ids[result.image_of(np.array([index]))[0]]
        self._store.set_current(image, int(result.item_ids[index]))

    def step_error(self, steps: int) -> None:
        """Steps through the selection's errors, from one image into the next."""
        if (result := self._result) is None or not len(errors := result.errors_in_order(self._store.view.selection)):
            return
        if (place := first_place(errors, self.item_index)) is not None:
            place += steps
        else:
            first_here = first_place(result.image_of(errors), self.image_index) or 0
            place = first_here - 1 if steps < 0 else first_here
        self.choose_item(int(errors[min(max(place, 0), len(errors) - 1)]))

    def reveal(self) -> None:
        self.revealed.emit()
