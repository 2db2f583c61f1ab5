"""Pinning the figure in use, and showing a pin's panel once its state is back."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QWidget

from workbench.core.corrections import without_tags
from workbench.model.workspace import Workspace
from workbench.ui.widgets.review_prompts import ask_text
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.pin_bar import PinBar
from workbench.ui.window.status import Banner
from workbench.utils.text import quoted
from workbench.workspace.pin import Pin
from workbench.workspace.request import Request

if TYPE_CHECKING:
    from workbench.ui.window.dock_area import DockArea


class PinCommands(QObject):
    def __init__(self, window: QWidget, workspace: Workspace, banner: Banner, theme: Theme) -> None:
        super().__init__(window)
        self._window, self._workspace, self._banner = window, workspace, banner
        self.dock_area: DockArea | None = None
        self.bar = PinBar(workspace, theme)
        self.bar.hide()
        self._before: Pin | None = None  # where the user was before clicking through the pins
        self._visited: Pin | None = None  # the state that the last click led to
        self._arrived: Pin | None = None
        # The zoom waits until the panel has its size and its figure.
        self._zooming = QTimer(self, interval=30)
        self._zooming.timeout.connect(self._zoom)
        self.bar.chosen.connect(self._return_to)
        self.bar.removed.connect(self._offer_undo)
        workspace.pins.returned.connect(self._show_panel)
        workspace.loaded.connect(self._start_afresh)

    @property
    def is_ready(self) -> bool:
        return not self._zooming.isActive()

    def pin(self, name: str | None = None) -> None:
        """Asks for a caption, and pins the panel of that name, or else the one that has the keyboard."""
        if self.dock_area is None:
            return
        dock = self.dock_area.docks[name or self.dock_area.pinnable_in_use]
        pin = self._workspace.pins.of_state(dock.name, dock.panel.headline, dock.panel.zoom)
        ask_text("Pin", "Caption: what should a reader see here?", pin.caption, partial(self._add, pin), self._window)

    def toggle_bar(self) -> None:
        self.bar.setVisible(self.bar.isHidden())
        if self._workspace.pins.pins and not self.bar.isHidden():
            self.bar.cards.setFocus()

    def _add(self, pin: Pin, caption: str) -> None:
        self._workspace.pins.add(replace(pin, caption=" ".join(caption.split()) or pin.caption))
        self.bar.show()
        self.bar.cards.scrollToBottom()

    def _here(self) -> Pin:
        assert self.dock_area is not None
        dock = self.dock_area.docks[self.dock_area.lead]
        return self._workspace.pins.of_state(dock.name, "", dock.panel.zoom)

    def _return_to(self, pin: Pin) -> None:
        if self.dock_area is None:
            return
        if self._visited is None or self._here().settings != self._visited.settings:
            self._before = self._here()
        self._workspace.pins.return_to(pin)

    def _go_back(self) -> None:
        self._banner.dismiss()
        if self._before:
            self._workspace.pins.return_to(self._before)

    def _show_panel(self, pin: Pin) -> None:
        self._workspace.panel_wanted.emit(pin.figure)
        self._arrived = pin
        self._zooming.start()
        if pin is self._before or self._before is None:
            self._before = self._visited = None
            return
        self._visited, now = self._here(), self._workspace.state.settings
        sentences = []
        if now.shows_original and not self._before.settings.shows_original:
            sentences.append("It shows the truth as it was before the verdicts.")
        elif (without_tags(now.corrections), now.merges) != (
            without_tags(pin.settings.corrections),
            pin.settings.merges,
        ) and not now.shows_original:
            sentences.append(
                "Verdicts or merges have changed since, and stay as they are now, so the numbers may differ."
            )
        if sentences or self._visited.settings != self._before.settings:
            text = " ".join(
                (
                    f"The threshold, filter and other settings are now those of the pin {quoted(pin.caption)}.",
                    *sentences,
                )
            )
            self._banner.say(text, problem=False, offer=("Go back", self._go_back))

    def _zoom(self) -> None:
        area, pin = self.dock_area, self._arrived
        if area and pin and pin.figure in area.docks:
            if not area.is_ready or area.docks[pin.figure].panel.is_computing:
                return
            area.docks[pin.figure].panel.zoom_to(pin.zoom)
        self._zooming.stop()

    def _offer_undo(self, pin: Pin, place: int) -> None:
        def undo() -> None:
            self._banner.dismiss()
            self._workspace.pins.add(pin, place)

        self._banner.say(f"Removed the pin {quoted(pin.caption)}.", problem=False, offer=("Undo", undo))

    def _start_afresh(self, request: Request) -> None:
        if not request.is_resuming:
            self._before = self._visited = None
            self.bar.setVisible(bool(self._workspace.pins.pins))
