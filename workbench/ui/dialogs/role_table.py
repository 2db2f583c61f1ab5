"""A row for each column of a file: its name, its role, and its first values."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QTableWidget, QTableWidgetItem

from workbench.core.options import Role
from workbench.ui.widgets.basic import choice_box
from workbench.utils.text import shortened

_ROLES = {
    Role.TRUTH: "Truth",
    Role.PREDICTED: "Predicted label or value",
    Role.SCORE: "Score of the positive class",
    Role.CONFIDENCE: "Confidence of the prediction",
    Role.PROBABILITIES: "Score of one class",
    Role.LOWER: "Lower bound of the prediction",
    Role.UPPER: "Upper bound of the prediction",
    Role.WEIGHT: "Weight",
    Role.GROUP: "Group, such as a patient",
    Role.ID: "Id",
    Role.QUERY: "Query",
    Role.ITEM: "Ranked item",
    Role.MODEL: "Model",
    Role.SPLIT: "Split",
    Role.FOLD: "Fold",
    Role.IMAGE: "Image file",
    Role.IGNORE: "No role",
}


class RoleTable(QTableWidget):
    edited = Signal()

    def __init__(self) -> None:
        super().__init__(0, 3)
        self._names: list[str] = []
        self._said: dict[str, Role] = {}
        self._found: Mapping[str, Role] = {}
        self._overruled: dict[str, Role] = {}  # the role that a column had before the user spoke
        self._given: Sequence[tuple[Role, str]] = ()  # patterns, and roles that no column is to have
        self.setAccessibleName("The columns and their roles")
        self.setHorizontalHeaderLabels(["Column", "Role", "First values"])
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().setStretchLastSection(True)
        self.setColumnWidth(0, 170)
        self.setColumnWidth(1, 270)
        self.verticalHeader().hide()
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.verticalScrollBar().valueChanged.connect(self._make_boxes_on_screen)

    @property
    def columns(self) -> tuple[tuple[Role, str], ...]:
        """Only the roles that the user has touched, so that the rest are still inferred."""
        moved = [name for name, role in self._said.items() if role is not Role.IGNORE]
        touched = {*self._said.values(), *(role for name, role in self._overruled.items() if name in moved)}
        columns = [(role, name) for role, name in self._given if role not in touched]
        for role in (each for each in Role if each in touched):
            names = [name for name in self._names if self._said.get(name) is role]
            if not names or role is Role.PROBABILITIES:
                names = [name for name in self._names if self._said.get(name, self._found.get(name)) is role]
            columns += [(role, name) for name in names or [""]]
        return tuple(columns)

    def show_columns(self, first_values: Mapping[str, str], said: Sequence[tuple[Role, str]]) -> None:
        self._names, self._found, self._overruled = list(first_values), {}, {}
        self._said = {name: role for role, name in said if name in first_values}
        self._given = [(role, name) for role, name in said if name not in first_values and (not name or "*" in name)]
        self.setRowCount(0)
        self.setRowCount(len(first_values))
        for row, (name, values) in enumerate(first_values.items()):
            self.setItem(row, 0, QTableWidgetItem(shortened(name, 80)))
            self.setItem(row, 2, QTableWidgetItem(f" {values}"))
        self._make_boxes_on_screen()

    def show_found(self, roles: Mapping[str, Role]) -> None:
        self._found = roles
        self._make_boxes_on_screen()

    def box(self, name: str) -> QComboBox:
        row = self._names.index(name)
        if not isinstance(box := self.cellWidget(row, 1), QComboBox):
            box = choice_box([(text, str(role)) for role, text in _ROLES.items()], self._said.get(name))
            box.setMaxVisibleItems(box.count())
            box.setAccessibleName(f"The role of {name}")
            box.setProperty("column", name)
            box.activated.connect(self._take)
            self.setCellWidget(row, 1, box)
        found = None if name in self._said else self._found.get(name)
        box.setItemText(0, f"Automatic: {_ROLES[found].lower()}" if found else "Automatic")
        return box

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._make_boxes_on_screen()

    def _make_boxes_on_screen(self) -> None:
        first = max(self.rowAt(0), 0)
        for name in self._names[first : first + self.height() // self.verticalHeader().defaultSectionSize() + 2]:
            self.box(name)

    def _take(self) -> None:
        box = self.sender()
        assert isinstance(box, QComboBox)
        name, value = box.property("column"), box.currentData()
        if name in self._found:
            self._overruled.setdefault(name, self._found[name])
        if value is None:
            self._said.pop(name, None)
        else:
            self._said[name] = Role(value)
        self.edited.emit()
