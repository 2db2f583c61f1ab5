"""The count of the items that have no prediction, with the ways to list them and to change what becomes of them."""

from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.core.options import Missing
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Skipped, Unanswered
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import tooltip


class UnansweredButton(QToolButton):
    """A click lists them, and its arrow opens the choice. It is hidden if every item has a prediction."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.setObjectName("unanswered")
        self.setAccessibleName("List the items without a prediction")
        self.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        self.setToolTip(tooltip("Lists the items without a prediction. The arrow changes what becomes of them."))
        menu, choices = QMenu(self), QActionGroup(self)
        choices.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        self.list_left_out = menu.addAction("List those that are left out", self._list_left_out)
        self.count_as_wrong = menu.addAction("Count them as wrong", self._count_as_wrong)
        self.leave_out = menu.addAction("Leave them out", self._leave_out)
        for action in (self.count_as_wrong, self.leave_out):
            action.setCheckable(True)
            choices.addAction(action)
        self.setMenu(menu)
        self.clicked.connect(self._list)
        self.hide()

    def show_result(self, result: Result) -> None:
        wrong, left_out = result.items.unanswered, result.items.left_out
        if wrong and left_out:
            self.setText(f"{wrong + left_out:,} unanswered: {wrong:,} wrong, {left_out:,} left out")
        else:
            self.setText(f"{wrong + left_out:,} unanswered, {'counted as wrong' if wrong else 'left out'}")
        self.list_left_out.setVisible(wrong > 0 and left_out > 0)
        self.count_as_wrong.setEnabled(result.items.can_count_unanswered)
        self.count_as_wrong.setChecked(not left_out)
        self.leave_out.setChecked(not wrong)
        self.setVisible(wrong + left_out > 0)

    def _list(self) -> None:
        if self._workspace.result and self._workspace.result.items.unanswered:
            self._workspace.list_items(Unanswered())
        else:
            self._list_left_out()

    def _list_left_out(self) -> None:
        self._workspace.list_items(Skipped(unanswered=True))

    def _count_as_wrong(self) -> None:
        self._workspace.reader.set_missing(Missing.WRONG)

    def _leave_out(self) -> None:
        self._workspace.reader.set_missing(Missing.SKIP)
