"""Moving among a run's images and items."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.core.errors import InputError
from workbench.core.images import PhotoSource
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Skipped
from workbench.evaluation.settings import Settings
from workbench.export.choices import find_image
from workbench.figures.view import FrozenOrder, image_in_view
from workbench.model.store import StateStore
from workbench.tasks.registry import task_of
from workbench.utils.arrays import Ints, first_place

MOST_MARKED = 2_000


class Browser(QObject):
    """The gallery, the filmstrip and the keys all step through the one order that this gives."""

    marks_changed = Signal()
    boxes_hidden = Signal(bool)  # while the key for that is held

    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store = store
        self._order: tuple[object, Ints] | None = None
        self.marked: Sequence[int] = ()  # the ids of a multiple selection
        self.marked_images: Sequence[
            int
        ] = ()  # the same among a detector's whole images, by index; only tags take them
        store.opened.connect(self._forget_order)
        store.settled.connect(self._drop_marks_elsewhere)
        self._marked_in: object = None

    @property
    def _images(self) -> ImageItems | None:
        result = self._store.result
        return result.images if result else None

    @property
    def image_index(self) -> int | None:
        return image_in_view(self._images, self._store.view) if self._images else None

    @property
    def image_name(self) -> str | None:
        return None if self._images is None or self.image_index is None else self._images.all.names[self.image_index]

    @property
    def item_index(self) -> int | None:
        """The place of the current item among the result's. In a table it is at first the selection's worst."""
        result = self._store.result
        index = result.items.index_of(self._store.view.item) if result else None
        if index is None and self._images is None and len(order := self.item_order):
            return int(order[0])
        return index

    @property
    def item_order(self) -> Ints:
        """The selected items, in the order in which they are stepped through."""
        study, view = self._store.study, self._store.view
        if study is None or isinstance(view.selection, Skipped):
            return np.empty(0, dtype=int)
        key = (study.result, view.selection, view.gallery.order, view.frozen, view.hides_reviewed)
        if self._order is None or self._order[0] != key:
            self._order = key, task_of(study).item_order(study.result, view)
        return self._order[1]

    @property
    def item_place(self) -> int | None:
        """The place of the current item in the `item_order`, or None if it is not selected."""
        index = self.item_index
        return None if index is None else first_place(self.item_order, index)

    def freeze_order(self, settings: Settings) -> None:
        """Keeps the selected items in their present order, for as long as those are the run's settings."""
        result, frozen = self._store.result, self._store.view.frozen
        assert result is not None
        if frozen is None or frozen.settings not in (settings, result.settings):
            frozen = FrozenOrder(result.items.ids[self.item_order], settings)
        elif frozen.settings != settings:
            frozen = replace(frozen, settings=settings)
        self._store.state = self._store.state.with_options(frozen=frozen)

    def image_order(self) -> tuple[Ints, int | None]:
        """Returns the selection's images, worst first, and the place of the one in view if it is among them."""
        if (images := self._images) is None:
            return np.empty(0, dtype=int), None
        order = images.worst_first(self._store.view.selection)
        return order, first_place(order, self.image_index)

    def neighbouring_images(self) -> list[PhotoSource]:
        """Returns the images that the next few steps would show, so that they can be read ahead."""
        result, place = self._store.result, self.item_place or 0
        near = np.r_[self.item_order[place + 1 : place + 5], self.item_order[max(place - 1, 0) : place]]
        if result is None:
            return []
        if result.images is None:
            return [picture for row in near.tolist() if (picture := result.items.picture(row))]
        order, image_place = self.image_order()
        images = [*result.images.of_items(near), *order[(image_place or 0) + 1 :][:2]]
        return [result.images.all.photo(int(image)) for image in dict.fromkeys(images)]

    def show_image(self, index: int) -> None:
        self.mark(())
        if images := self._images:
            item = images.item_of(index)
            self._store.set_current(images.all.ids[index], None if item is None else int(images.items.ids[item]))

    def step_image(self, steps: int) -> None:
        order, place = self.image_order()
        if len(order):
            self.show_image(int(order[0 if place is None else min(max(place + steps, 0), len(order) - 1)]))

    def find_image(self, text: str) -> None:
        """Shows the image of that name, or else the first whose name holds the text."""
        if (images := self._images) is None:
            return
        try:
            image = images.all.index_of(find_image(images, text))
        except InputError as error:
            holders = (index for index, name in enumerate(images.all.names) if text.lower() in name.lower())
            if (image := next(holders, None)) is None:
                self._store.failed.emit(error, None)
        if image is not None:
            self.show_image(image)

    def choose_item(self, index: int | None, within: Result | None = None) -> None:
        """Makes the box, row or query at that place the current one, or none. The place is `within` the run in view."""
        result, image = within or self._store.result, self._store.view.image
        self.mark(())
        if result is None or index is None:
            self._store.set_current(image, None)
            return
        if result.images:
            image = result.images.all.ids[result.images.of_items(np.array([index]))[0]]
        self._store.set_current(image, int(result.items.ids[index]))

    def mark(self, indices: Sequence[int]) -> None:
        """Makes the first `MOST_MARKED` of those items a multiple selection, which the next verdict applies to."""
        result = self._store.result
        marked = result.items.ids[np.array(indices[:MOST_MARKED], dtype=int)].tolist() if result else []
        self._set_marks(marked, ())

    def mark_images(self, images: Sequence[int]) -> None:
        self._set_marks((), images[:MOST_MARKED])

    def _set_marks(self, item_ids: Sequence[int], images: Sequence[int]) -> None:
        if item_ids or images or self.marked_count:
            self.marked, self.marked_images, self._marked_in = item_ids, images, self._subject
            self.marks_changed.emit()

    @property
    def marked_count(self) -> int:
        return len(self.marked) + len(self.marked_images)

    @property
    def marked_indices(self) -> list[int]:
        result = self._store.result
        indices: list[int] = result.items.indices_of(np.array(self.marked)).tolist() if result and self.marked else []
        return indices

    @property
    def _subject(self) -> object:
        state = self._store.state
        return state.view.selection, state.view.name, state.view.gallery.order, replace(state.settings, corrections=())

    def _drop_marks_elsewhere(self) -> None:
        """A verdict must never reach items that are no longer in sight."""
        if self.marked_count and self._marked_in != self._subject:
            self.mark(())

    def step_item(self, steps: int) -> None:
        """Steps through the selection. From an item outside it, the first step leads to its first one on that image."""
        if not len(order := self.item_order):
            return
        if (place := self.item_place) is not None:
            place += steps
        elif images := self._images:
            place = first_place(images.of_items(order), self.image_index)
        self.choose_item(int(order[min(max(place or 0, 0), len(order) - 1)]))

    def _forget_order(self) -> None:
        self._order = None
        self.mark(())
