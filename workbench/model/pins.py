"""The pins of the open work: adding them, and returning to the state that one was made in."""

from collections.abc import Hashable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, Signal

from workbench.core.errors import InputError
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.model.browser import Browser
from workbench.model.steps import Step
from workbench.model.store import EDITING, OPENING, StateStore
from workbench.workspace.pin import Pin
from workbench.workspace.pins import is_read_otherwise, pin_of, pinned_request, settings_to_return_to
from workbench.workspace.request import Request


class PinList(QObject):
    changed = Signal()
    returned = Signal(object)  # the pin whose state is now the workspace's

    def __init__(self, store: StateStore, browser: Browser) -> None:
        super().__init__(store)
        self._store, self._browser = store, browser
        self._awaited: Pin | None = None
        store.study_replaced.connect(self._arrive)
        store.loaded.connect(self._take_files)
        store.failed.connect(self._give_up)
        store.jobs.cancelled.connect(self._follow_cancelling)

    @property
    def pins(self) -> tuple[Pin, ...]:
        return self._store.state.pins

    def of_state(self, figure: str, caption: str, zoom: Rectangle | None) -> Pin:
        """Returns a pin of that figure as it stands, without adding it."""
        store = self._store
        assert store.study is not None
        state = store.state.with_options(examples=tuple(self._browser.marked))
        return pin_of(state, store.study, figure, caption, zoom)

    def add(self, pin: Pin, place: int | None = None) -> None:
        place = len(self.pins) if place is None else place
        self._set((*self.pins[:place], pin, *self.pins[place:]))

    def remove(self, place: int) -> None:
        self._set((*self.pins[:place], *self.pins[place + 1 :]))

    def set_caption(self, place: int, caption: str) -> None:
        if caption := " ".join(caption.split()):
            self._set((*self.pins[:place], replace(self.pins[place], caption=caption), *self.pins[place + 1 :]))

    def move(self, place: int, to: int) -> None:
        pins = list(self.pins)
        pins.insert(min(max(to, 0), len(pins) - 1), pins.pop(place))
        self._set(tuple(pins))

    def return_to(self, pin: Pin) -> None:
        """Brings back the pin's settings and view in the background. `returned` or the store's `failed` follows."""
        store = self._store
        if (study := store.study) is None:
            return
        self._awaited = pin
        if not is_read_otherwise(pin, store.state):
            store.edit_in_background(Step.RETURNING, partial(settings_to_return_to, pin))
            return
        try:
            settings = replace(settings_to_return_to(pin, study), corrections=store.state.settings.corrections)
        except InputError as error:
            store.failed.emit(error, None)
        else:
            store.submit(replace(pinned_request(pin, store.state, study, settings), home=store.home))

    def _set(self, pins: tuple[Pin, ...]) -> None:
        self._store.state = replace(self._store.state, pins=pins)
        self.changed.emit()

    def _take_files(self, request: Request) -> None:
        if not request.is_resuming:
            self._give_up()
        self.changed.emit()
        self._arrive()

    def _arrive(self) -> None:
        store, pin = self._store, self._awaited
        if pin is None or store.result is None or store.is_pending(Step.RETURNING) or OPENING in store.jobs.lanes:
            return
        self._awaited = None
        store.set_view(pin.view.with_values(examples=()).fitted(store.result))
        self._browser.mark(store.result.items.indices_of(np.array(pin.view.gallery.examples, dtype=int)).tolist())
        self.returned.emit(pin)

    def _give_up(self) -> None:
        self._awaited = None

    def _follow_cancelling(self, lane: Hashable) -> None:
        if lane in (OPENING, EDITING):
            self._give_up()
