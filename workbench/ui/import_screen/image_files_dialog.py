"""The files that go with boxes or label images, and how their text is read."""

from dataclasses import replace

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from workbench.core.errors import InputError
from workbench.core.option_fields import check_options
from workbench.core.options import ImportOptions
from workbench.model.analysis import error_words
from workbench.ui.dialogs.path_field import PathField
from workbench.ui.import_screen.file_options_dialog import encoding_box
from workbench.ui.widgets.basic import check_box, column, dialog_buttons, plain_label
from workbench.workspace.state import OPTIONS


class ImageFilesDialog(QDialog):
    """Once it is accepted, `options` has the changes."""

    def __init__(self, options: ImportOptions, parent: QWidget, *, is_of_boxes: bool) -> None:
        super().__init__(parent)
        self.setWindowTitle("File options")
        self.setMinimumWidth(560)
        self.options = options
        self.truth = PathField("The file that holds the truth", options.truth, is_folder=not is_of_boxes)
        self.images = PathField("The folder that holds the images", options.images, is_folder=True)
        self.names = PathField("The list of class names", options.names, is_folder=False)
        self.metadata = PathField("The table of metadata", options.metadata, is_folder=False)
        self.metadata.field.setPlaceholderText("None")
        self.sigmas = QLineEdit(", ".join(map(str, options.sigmas or ())), placeholderText="Automatic")
        self.encoding = encoding_box(options.encoding)
        self.exact = check_box("Keep apart class names that differ in case or spaces", options.exact_labels)
        self.problem = plain_label(wraps=True)

        form = QFormLayout()
        form.addRow("Truth file", self.truth)
        form.addRow("Image folder", self.images)
        form.addRow("Class names", self.names)
        form.addRow("Metadata", self.metadata)
        form.addRow("Encoding", self.encoding)
        form.addRow("Keypoint sigmas", self.sigmas)
        form.addRow(self.exact)
        for field in (self.sigmas, self.exact):
            form.setRowVisible(field, is_of_boxes)
        self.apply_button, buttons = dialog_buttons(self, "Apply")
        self.setLayout(column(form, self.problem, buttons, margins=(16, 14, 16, 12), spacing=12))

    def accept(self) -> None:
        for field in (self.truth, self.images, self.names, self.metadata):
            field.commit()
        try:
            options = replace(
                self.options,
                truth=self.truth.path,
                images=self.images.path,
                names=self.names.path,
                metadata=self.metadata.path,
                sigmas=OPTIONS["sigmas"].read(self.sigmas.text()) or None,
                encoding=self.encoding.currentText().strip(),
                exact_labels=self.exact.isChecked(),
            )
            check_options(options)
        except InputError as error:
            self.problem.setText(error_words(error))
            return
        self.options = options
        super().accept()
