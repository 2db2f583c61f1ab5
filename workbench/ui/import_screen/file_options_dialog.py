"""The options on how a table's file is read, and on the files that go with it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QWidget

from workbench.core.options import ImportOptions, ScoreKind
from workbench.ui.dialogs.path_field import PathField
from workbench.ui.widgets.basic import check_box, choice_box, column, dialog_buttons

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp949", "cp1251", "shift_jis", "gb18030", "big5", "latin-1")


def encoding_box(current: str) -> QComboBox:
    box = QComboBox(editable=True)
    box.addItems(_ENCODINGS)
    box.setCurrentText(current)
    return box


class FileOptionsDialog(QDialog):
    def __init__(self, options: ImportOptions, sheets: Sequence[str], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("File options")
        self.setMinimumWidth(560)
        self.truth = PathField("The file that holds the truth", options.truth, is_folder=False)
        self.names = PathField("The list of class names", options.names, is_folder=False)
        self.metadata = PathField("The table of metadata", options.metadata, is_folder=False)
        for field in (self.names, self.metadata):
            field.field.setPlaceholderText("None")
        self.sheet = choice_box([(name, name) for name in sheets], options.sheet)
        self.encoding = encoding_box(options.encoding)
        self.scores = choice_box([(kind.capitalize(), kind) for kind in ScoreKind], options.scores)
        self.exact = check_box("Keep apart labels that differ in case, spaces or punctuation", options.exact_labels)

        form = QFormLayout()
        form.addRow("Truth file", self.truth)
        form.addRow("Class names", self.names)
        form.addRow("Metadata", self.metadata)
        form.addRow("Sheet", self.sheet)
        form.addRow("Encoding", self.encoding)
        form.addRow("Score type", self.scores)
        form.addRow(self.exact)
        form.setRowVisible(self.sheet, len(sheets) > 1)
        self.apply_button, buttons = dialog_buttons(self, "Apply")
        self.setLayout(column(form, buttons, margins=(16, 14, 16, 12), spacing=12))

    def accept(self) -> None:
        for field in (self.truth, self.names, self.metadata):
            field.commit()
        super().accept()
