"""A field for the path of a file or folder, which can be typed or browsed for."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from workbench.ui.widgets.basic import row, tool_button


class PathField(QWidget):
    changed = Signal()

    def __init__(self, purpose: str, path: Path | None, *, is_folder: bool) -> None:
        super().__init__()
        self.path, self._purpose, self._is_folder = path, purpose, is_folder
        self.field = QLineEdit(str(path or ""), placeholderText="Automatic")
        self.field.setAccessibleName(purpose)
        self.setLayout(row((self.field, 1), tool_button("Browse…", purpose, self._browse, "raised")))
        self.setFocusProxy(self.field)
        self.field.editingFinished.connect(self.commit)

    def commit(self) -> None:
        path = Path(text) if (text := self.field.text().strip()) else None
        if path != self.path:
            self.path = path
            self.changed.emit()

    def _browse(self) -> None:
        if self._is_folder:
            name = QFileDialog.getExistingDirectory(self, self._purpose)
        else:
            name, _ = QFileDialog.getOpenFileName(self, self._purpose)
        if name:
            self.field.setText(name)
            self.commit()
