"""The counts of true positives, false positives and false negatives. A click selects what one counts."""

import re
from typing import cast

from PySide6.QtWidgets import QToolButton, QWidget

from workbench.evaluation.selection import Selection
from workbench.figures.builders.headline import outcome_counts
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import row, tool_button

_NAMES = ("true positives", "false positives", "false negatives")


class OutcomeCounts(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.buttons = [tool_button("", f"Select the {name}", self._select, "count") for name in _NAMES]
        self._selections: list[Selection] = []
        for button in self.buttons:
            button.setCheckable(True)
        self.setLayout(row(*self.buttons))
        workspace.opened.connect(self._forget_widths)
        workspace.changed.connect(self._follow)
        workspace.corrections_changed.connect(self._follow)

    @property
    def has_counts(self) -> bool:
        return bool(self._selections)

    def _forget_widths(self) -> None:
        for button in self.buttons:
            button.setFixedWidth(0)

    def _follow(self) -> None:
        result, provisional = self._workspace.result, self._workspace.provisional
        counts = outcome_counts(result, provisional.operating_point if provisional else None) if result else {}
        self._selections = list(counts.values())
        for button, (text, selection) in zip(self.buttons, counts.items(), strict=False):
            button.setText(text)
            button.setChecked(selection == self._workspace.view.selection)
            # Its size is fixed and only grows, so that a drag seldom lays the toolbar out again.
            needed = self.fontMetrics().horizontalAdvance(re.sub(r"\d", "0", text)) + 22
            if needed > button.maximumWidth():
                button.setFixedSize(needed, self.fontMetrics().height() + 6)

    def _select(self) -> None:
        button = cast(QToolButton, self.sender())
        if button.isChecked():
            self._workspace.select(self._selections[self.buttons.index(button)])
        else:
            self._workspace.clear_selection()
