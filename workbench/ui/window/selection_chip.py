"""The name of the selection, with the button that clears it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from workbench.evaluation.selection import Where
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import menu_text, row, tool_button, tooltip

_WIDEST_NAME = 720


class SelectionChip(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.button = tool_button("", "Clear the selection (Esc)", workspace.clear_selection, "chip")
        self.narrow = tool_button("Filter to it", "Make every number that of this slice", self._narrow, "link")
        self.setLayout(row(self.button, self.narrow, spacing=4))
        self.hide()
        workspace.settled.connect(self._follow)

    def _follow(self) -> None:
        result, selection = self._workspace.result, self._workspace.view.selection
        self.setVisible(result is not None and selection is not None)
        self.narrow.setVisible(isinstance(selection, Where))
        if result is not None and selection is not None:
            name = " ".join(result.items.name_of(selection).split())
            shown = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, _WIDEST_NAME)
            self.button.setText(f"Selected: {menu_text(shown)}  ×")
            self.button.setToolTip(tooltip(f"{name}\nClick, or press Esc, to clear the selection."))

    def _narrow(self) -> None:
        if isinstance(selection := self._workspace.view.selection, Where):
            self._workspace.scoring.narrow_filter(selection.text)
