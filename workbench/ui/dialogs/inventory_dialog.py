"""The list of a run's files, sheets, columns, fields and options, with what each was used for."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.core.inventory import InputItem
from workbench.evaluation.results.result import Result
from workbench.ui.widgets.basic import column, plain_label, tooltip
from workbench.utils.text import shortened


class InventoryDialog(QDialog):
    def __init__(self, result: Result, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"What was read for {result.run.name}")
        self.resize(900, 520)
        self.tree = QTreeWidget()
        self.tree.setAccessibleName("The inputs and their use")
        self.tree.setHeaderLabels(["Name", "Kind", "In", "Use"])
        self.tree.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.tree.setWordWrap(True)
        groups = {
            "Not used, and could change the result": [item for item in result.inventory if item.warning],
            "Used": [item for item in result.inventory if item.is_used],
            "Not used for scoring": [item for item in result.inventory if not item.is_used and not item.warning],
        }
        for title, items in groups.items():
            if items:
                self._add_group(title, items)
        for place in range(3):
            self.tree.header().setSectionResizeMode(place, QHeaderView.ResizeMode.ResizeToContents)

        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.change_button = buttons.addButton("Change…", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        summary = plain_label(f"Read as: {result.run.reading}.", wraps=True)
        self.setLayout(column(summary, (self.tree, 1), buttons, margins=(16, 14, 16, 12), spacing=10))

    def _add_group(self, title: str, items: list[InputItem]) -> None:
        group = QTreeWidgetItem(self.tree, [f"{title} ({len(items):,})"])
        font = group.font(0)
        font.setBold(True)
        group.setFont(0, font)
        group.setFirstColumnSpanned(True)
        for item in items:
            name = shortened(item.name or "(no name)", 40)
            row = QTreeWidgetItem(group, [name, item.kind, shortened(item.file, 30), item.role or item.warning_text])
            row.setToolTip(0, tooltip(item.name))
            row.setToolTip(3, tooltip(item.warning_text))
            for place in range(4):
                row.setTextAlignment(place, Qt.AlignmentFlag.AlignTop)
        group.setExpanded(True)
