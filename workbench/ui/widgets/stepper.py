"""The buttons that step through the selection, with the place that has been reached."""

from PySide6.QtWidgets import QWidget

from workbench.evaluation.selection import Suspects, has_own_order
from workbench.figures.wording import place_among
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import plain_label, row
from workbench.ui.widgets.icons import IconButton
from workbench.utils.text import counted


class Stepper(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._browser = workspace, workspace.browser
        self.previous = IconButton("chevron-left", "Previous (← or P)", self._step_back)
        self.next = IconButton("chevron-right", "Next (→ or N)", self._step_on)
        self.place = plain_label()
        self.setLayout(row(self.previous, self.place, self.next, spacing=0))

    def follow(self) -> None:
        place, count = self._browser.item_place, len(self._browser.item_order)
        result, selection = self._workspace.result, self._workspace.view.selection
        if result is None or has_own_order(selection):
            total = counted(count, "suspect") if isinstance(selection, Suspects) else f"{count:,}"
            self.place.setText(f"{'–' if place is None else f'{place + 1:,}'} of {total}")
        else:
            self.place.setText(place_among(result, self._browser.item_order, place))
        self.previous.setEnabled(bool(place))
        self.next.setEnabled(count > 0 and place != count - 1)

    def _step_back(self) -> None:
        self._browser.step_item(-1)

    def _step_on(self) -> None:
        self._browser.step_item(1)
