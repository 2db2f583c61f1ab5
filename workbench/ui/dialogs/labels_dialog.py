"""Saying how folders of label images are read."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QDialog, QFormLayout, QSpinBox, QWidget

from workbench.core.options import ClassIds
from workbench.ui.dialogs.path_field import PathField
from workbench.ui.widgets.basic import choice_box, column, dialog_buttons, plain_label
from workbench.workspace.request import Request

_CLASS_IDS = {ClassIds.AS_IS: "as they are", ClassIds.PLUS_ONE: "plus one", ClassIds.MINUS_ONE: "minus one"}
_AUTOMATIC = -2


class LabelsDialog(QDialog):
    answered = Signal(object)  # the Request to open

    def __init__(self, request: Request, reading: str, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Import options")
        self.setMinimumWidth(520)
        self._request, options = request, request.state.imports
        self.ignore_label = QSpinBox(minimum=_AUTOMATIC, maximum=2**24 - 1)
        self.ignore_label.setSpecialValueText("Automatic")
        self.ignore_label.setValue(_AUTOMATIC if options.ignore_label is None else max(options.ignore_label, -1))
        self.ignore_label.setToolTip("Pixels with this true value are left out. −1 leaves out none.")
        self.class_ids = choice_box(((text, each) for each, text in _CLASS_IDS.items()), options.class_ids)
        self.names = PathField("The file of class names", options.names, is_folder=False)
        self.images = PathField("The folder that holds the images", options.images, is_folder=True)
        self.metadata = PathField("The table of metadata", options.metadata, is_folder=False)
        self.metadata.field.setPlaceholderText("None")
        form = QFormLayout()
        form.addRow("Ignore label", self.ignore_label)
        form.addRow("Predicted class ids", self.class_ids)
        form.addRow("Class names", self.names)
        form.addRow("Images", self.images)
        form.addRow("Metadata", self.metadata)
        summary = plain_label(f"Read as: {reading}.", "muted", wraps=True)
        self.setLayout(column(summary, form, dialog_buttons(self, "Open")[1], margins=(16, 14, 16, 12), spacing=12))

    def accept(self) -> None:
        paths = {"names": self.names, "images": self.images, "metadata": self.metadata}
        for field in paths.values():
            field.commit()
        super().accept()
        ignore_label, class_ids = self.ignore_label.value(), self.class_ids.currentData()
        self.answered.emit(
            self._request.with_options(
                ignore_label=None if ignore_label == _AUTOMATIC else ignore_label,
                class_ids=ClassIds(class_ids) if class_ids else None,
                **{name: field.path for name, field in paths.items()},
            )
        )
