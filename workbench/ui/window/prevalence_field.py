"""The field for the share of positives that the model will meet in use."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from workbench.core.errors import InputError
from workbench.evaluation.settings import read_share
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import plain_label, row, tooltip
from workbench.ui.widgets.value_field import ValueField
from workbench.utils.numbers import format_percent


class PrevalenceField(QWidget):
    """While it is empty, it shows the file's own share in grey."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self.field = workspace, ValueField()
        self.field.setObjectName("search")
        self.field.setAccessibleName("Prevalence")
        self.field.setToolTip(
            tooltip("The share of positives in real use, such as 0.2% or 1/500. Clear it for the file's own.")
        )
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("0.00001%") + 14)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(plain_label("Prevalence"), self.field, margins=(12, 0, 8, 0), spacing=6))
        self.field.editingFinished.connect(self._enter)
        workspace.settled.connect(self._follow)

    def _follow(self) -> None:
        study = self._workspace.study
        if study is None or self.field.isModified():
            return
        classes, stated = study.unfiltered[study.place_of(study.result)].classes, study.settings.prevalence
        if classes and (share := classes.positive_share) is not None:
            self.field.setText("" if stated is None else format_percent(stated))
            self.field.setPlaceholderText("" if stated else format_percent(share))

    def _enter(self) -> None:
        if self.field.isModified():
            self.field.setModified(False)
            enter_prevalence(self._workspace, self.field.text())
            self._follow()


def enter_prevalence(workspace: Workspace, text: str) -> None:
    """Sets the prevalence that the user has typed, or says what is wrong with it."""
    try:
        workspace.scoring.set_prevalence(read_share(text) if text.strip() else None)
    except ValueError as error:
        workspace.failed.emit(InputError(f"The prevalence cannot be used: {error}."), None)
