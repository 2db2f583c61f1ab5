"""The menu of detection protocols, with COCO's cap."""

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from workbench.metrics.detection.protocols import PROTOCOLS
from workbench.model.workspace import Workspace

_LARGEST_CAP = 1_000_000


class ProtocolMenu(QMenu):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__("Detection proto&col", parent)
        self._workspace, self._window = workspace, parent
        group = QActionGroup(self)
        self.protocols = {name: group.addAction(self.addAction(each.title)) for name, each in PROTOCOLS.items()}
        for action in self.protocols.values():
            action.setCheckable(True)
        self.addSeparator()
        self.cap = self.addAction("")
        group.triggered.connect(self._choose_protocol)
        self.cap.triggered.connect(self._ask_for_cap)
        workspace.settled.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        result = self._workspace.result
        self.setEnabled(self._workspace.uses("protocol"))
        if result is not None:
            self.protocols[result.settings.protocol].setChecked(True)
            self.cap.setText(f"Maximum detections: {result.settings.max_detections:,}…")
            self.cap.setEnabled(PROTOCOLS[result.settings.protocol].max_detections is not None)

    def _choose_protocol(self, chosen: QAction) -> None:
        if result := self._workspace.result:
            protocol = next(each for each, action in self.protocols.items() if action is chosen)
            self._workspace.set_protocol(protocol, result.settings.max_detections)

    def _ask_for_cap(self) -> None:
        if result := self._workspace.result:
            dialog = QInputDialog(self._window)
            dialog.setWindowTitle("Maximum detections")
            dialog.setLabelText("How many detections count for each image and class? COCO's own limit is 100.")
            dialog.setIntRange(1, _LARGEST_CAP)
            dialog.setIntValue(result.settings.max_detections)
            dialog.intValueSelected.connect(self._set_cap)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _set_cap(self, cap: int) -> None:
        self._workspace.set_protocol(self._workspace.state.settings.protocol, cap)
