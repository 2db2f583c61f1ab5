"""The menu of detection protocols, with the limit on detections."""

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
        self.addAction("Why does another tool's mAP differ?", self._compare)
        group.triggered.connect(self._choose_protocol)
        self.cap.triggered.connect(self._ask_for_cap)
        workspace.settled.connect(self._follow)
        self._follow()

    def _follow(self) -> None:
        result = self._workspace.result
        self.setEnabled(result is not None and result.objects is not None)
        if result is not None and result.objects is not None:
            for name, action in self.protocols.items():
                action.setEnabled(name in result.objects.protocol_choices)
            self.protocols[result.settings.protocol].setChecked(True)
            limit = result.objects.protocol.max_detections
            self.cap.setText("Maximum detections: none" if limit is None else f"Maximum detections: {limit:,}…")
            self.cap.setEnabled(limit is not None)

    def _choose_protocol(self, chosen: QAction) -> None:
        self._workspace.scoring.set_protocol(next(each for each, action in self.protocols.items() if action is chosen))

    def _compare(self) -> None:
        self._workspace.panel_wanted.emit("protocols")

    def _ask_for_cap(self) -> None:
        if (result := self._workspace.result) and result.objects:
            dialog = QInputDialog(self._window)
            dialog.setWindowTitle("Maximum detections")
            dialog.setLabelText(f"How many detections count for each {result.objects.protocol.limit_words}?")
            dialog.setIntRange(1, _LARGEST_CAP)
            dialog.setIntValue(result.objects.protocol.max_detections or 1)
            dialog.intValueSelected.connect(self._set_cap)
            dialog.finished.connect(dialog.deleteLater)
            dialog.open()

    def _set_cap(self, cap: int) -> None:
        self._workspace.scoring.set_protocol(self._workspace.state.settings.protocol, cap)
