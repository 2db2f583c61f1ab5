"""The two strips that speak to the user: the banner above the panels, and the status bar below them."""

from collections.abc import Callable, Hashable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton, QStatusBar

from workbench.model.analysis import QuietLane
from workbench.model.workspace import Workspace
from workbench.ui.dialogs.inventory_dialog import InventoryDialog
from workbench.ui.widgets.basic import plain_label, row, tool_button
from workbench.ui.widgets.labels import LineLabel
from workbench.ui.window.selection_chip import SelectionChip

_Offer = tuple[str, Callable[[], object]]  # a button's text, and what it does


class Banner(QFrame):
    """A message that stays until it is dismissed, and blocks nothing."""

    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.message, self.button = plain_label(wraps=True), QPushButton()
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._answer: Callable[[], object] | None = None
        close = tool_button("×", "Dismiss", self.dismiss)
        self.refuse = QPushButton()
        self.refuse.clicked.connect(self._on_refusal)
        self._refusal: Callable[[], object] | None = None
        self.setLayout(row((self.message, 1), self.button, self.refuse, close, margins=(14, 6, 6, 6), spacing=8))
        self.button.clicked.connect(self._on_button)
        self.hide()

    def say(self, text: str, *, problem: bool, offer: _Offer | None = None, refusal: _Offer | None = None) -> None:
        self.refuse.setText(refusal[0] if refusal else "")
        self.refuse.setVisible(refusal is not None)
        self._refusal = refusal[1] if refusal else None
        self.message.setText(text)
        self.button.setText(offer[0] if offer else "")
        self.button.setVisible(offer is not None)
        self._answer = offer[1] if offer else None
        self.setProperty("problem", problem)
        self.style().unpolish(self)
        self.style().polish(self)
        self.show()

    def offers(self, answer: object) -> bool:
        """Returns whether it is showing the question to which that is the answer."""
        return self._answer is answer

    def dismiss(self) -> None:
        self.hide()
        self._answer = None
        self.dismissed.emit()

    def _on_button(self) -> None:
        if self._answer:
            self._answer()

    def _on_refusal(self) -> None:
        if self._refusal:
            self._refusal()
        self.dismiss()


class StatusBar(QStatusBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 4, 0)
        self.summary, self.step = LineLabel("muted"), plain_label()
        self.progress = QProgressBar(textVisible=False)
        self.progress.setFixedSize(140, 10)
        self.cancel = tool_button("Cancel", "Stop this work", self._stop)
        self.inputs = tool_button("", "See which files, columns and options were used", self._show_inventory)
        self.selection = SelectionChip(workspace)
        self.addWidget(self.selection)
        self.addWidget(self.summary, 1)
        for part in (self.step, self.progress, self.cancel, self.inputs):
            self.addPermanentWidget(part)
            part.hide()
        workspace.settled.connect(self._describe)
        workspace.jobs.progressed.connect(self._show_progress)
        workspace.jobs.ended.connect(self._hide_progress)
        self._lane: Hashable = None

    def _describe(self) -> None:
        result = self._workspace.result
        parts = [result.task.capitalize(), result.items.extent, result.run.reading] if result else []
        self.summary.set_text(" · ".join(parts))
        self.inputs.setVisible(result is not None)
        if result:
            warned = sum(bool(item.warning) for item in result.inventory)
            self.inputs.setText(f"Inputs: {warned:,} not used" if warned else "Inputs")

    def _show_inventory(self) -> None:
        if result := self._workspace.result:
            dialog = InventoryDialog(result, self.window())
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.accepted.connect(self._workspace.import_options_requested)
            dialog.open()

    def _show_progress(self, lane: Hashable, step: str, share: float) -> None:
        if isinstance(lane, QuietLane):
            return
        self._lane = lane
        self.step.setText(f"{step}…")
        # A step that cannot tell how far it is shows a moving bar.
        self.progress.setRange(0, 100 if share else 0)
        self.progress.setValue(round(share * 100))
        self.step.show()
        self.progress.show()
        self.cancel.show()

    def _stop(self) -> None:
        self._workspace.jobs.cancel(self._lane)

    def _hide_progress(self, lane: Hashable) -> None:
        if lane == self._lane:
            for part in (self.step, self.progress, self.cancel):
                part.hide()
