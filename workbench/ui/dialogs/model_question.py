"""Asking where the image model is to come from, and remembering the answer."""

from pathlib import Path
from typing import cast
from urllib.parse import urlsplit

from PySide6.QtCore import QObject, QSettings, Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from workbench.model.image_model import ImageModel
from workbench.readers.appearance.model_files import LICENCE, MODEL_BYTES, MODEL_FILE, REPOSITORY, model_url

_KEY = "image-model"


class ModelQuestion(QObject):
    def __init__(self, model: ImageModel, settings: QSettings, window: QWidget) -> None:
        super().__init__(window)
        self._model, self._settings, self._window = model, settings, window
        if saved := settings.value(_KEY, "", str):
            model.path = Path(str(saved))
        model.needed.connect(self._ask)
        model.chosen.connect(self._remember)

    def _ask(self) -> None:
        question = QMessageBox(self._window)
        question.setWindowTitle("Similar images")
        question.setTextFormat(Qt.TextFormat.PlainText)
        question.setText("Comparing pictures needs an image model, once.")
        question.setInformativeText(
            f"It is {REPOSITORY} ({MODEL_BYTES / 1e6:.0f} MB, {LICENCE} licence). It can be downloaded from "
            f"{urlsplit(model_url()).netloc}, or read from a folder that holds its {MODEL_FILE}.\n\n"
            f"A download is kept in {self._model.download_folder}. Your pictures never leave this computer."
        )
        question.addButton(f"Download {MODEL_BYTES / 1e6:.0f} MB", QMessageBox.ButtonRole.AcceptRole)
        question.addButton("Choose a folder…", QMessageBox.ButtonRole.ActionRole)
        # A stray Enter must not start a download.
        question.setDefaultButton(question.addButton("Cancel", QMessageBox.ButtonRole.RejectRole))
        question.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        question.finished.connect(self._take_answer)
        question.open()

    def _take_answer(self) -> None:
        question = cast(QMessageBox, self.sender())
        role = question.buttonRole(question.clickedButton())
        if role is QMessageBox.ButtonRole.AcceptRole:
            self._model.download()
        elif role is QMessageBox.ButtonRole.ActionRole:
            QTimer.singleShot(0, self, self._choose_folder)  # once the question has gone
        else:
            self._model.decline()

    def _choose_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self._window, "The folder that holds the image model"):
            self._model.take_from(Path(folder))
        else:
            self._model.decline()

    def _remember(self, path: Path) -> None:
        self._settings.setValue(_KEY, str(path))
