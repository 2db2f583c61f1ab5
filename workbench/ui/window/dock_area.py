"""The docked panels of one task, and the memory of how they were arranged."""

import zlib
from itertools import pairwise

from PySide6.QtCore import QByteArray, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from workbench.figures.box_marks import Rectangle
from workbench.model.workspace import Workspace
from workbench.tasks.spec import Layout, TaskSpec
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.dock import Dock

_AREA = Qt.DockWidgetArea.LeftDockWidgetArea


class DockArea(QMainWindow):
    export_asked = Signal(str)

    def __init__(self, task: TaskSpec, plan: Layout, workspace: Workspace, theme: Theme, settings: QSettings) -> None:
        super().__init__()
        self.task, self._settings, self.plan = task, settings, plan
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setContentsMargins(5, 0, 5, 0)
        figures = {figure.name: figure for figure in task.figures}
        self.docks = {name: Dock(figures[name], workspace, theme, self) for name in self.plan.names}
        for dock in self.docks.values():
            dock.export_asked.connect(self.export_asked)
        self._arranged, self._state = False, settings.value(self._key)
        # Making all the panels at once would freeze the window for half a second.
        self._filler = QTimer(self, interval=1)
        self._filler.timeout.connect(self._fill_next)
        workspace.panel_wanted.connect(self._bring_up)

    @property
    def is_ready(self) -> bool:
        return not self._filler.isActive()

    @property
    def figure_in_use(self) -> str:
        """The figure that has the keyboard, or else the task's leading one."""
        focus = QApplication.focusWidget()
        holders = (name for name, dock in self.docks.items() if focus and dock.isAncestorOf(focus))
        return next((name for name in holders if self.docks[name].figure.is_exported), self.plan.lead)

    @property
    def zooms(self) -> dict[str, Rectangle | None]:
        """Of every figure that has a picture."""
        return {name: dock.panel.zoom for name, dock in self.docks.items() if dock.figure.has_picture}

    def take_layout(self, state: bytes) -> None:
        self._state = QByteArray(state)
        if self._arranged:
            self._arrange()

    def start_search(self) -> None:
        dock = self.docks["confusion" if self.figure_in_use == "confusion" else self.plan.lead]
        dock.bring_up()
        dock.panel.start_search()

    def focus_lead(self) -> None:
        if (lead := self.docks[self.plan.lead]).is_filled:
            lead.panel.setFocus()

    def reset_layout(self) -> None:
        for dock in self.docks.values():
            dock.setFloating(False)
            self.removeDockWidget(dock)
        stacks = self.plan.stacks
        tops = [[self.docks[group[0]] for group in stack.groups] for stack in stacks]
        for first, *_ in tops:
            self.addDockWidget(_AREA, first, Qt.Orientation.Horizontal)
        for stack, leaders in zip(stacks, tops, strict=True):
            for above, below in pairwise(leaders):
                self.splitDockWidget(above, below, Qt.Orientation.Vertical)
            for first_name, *others in stack.groups:
                for name in others:
                    self.tabifyDockWidget(self.docks[first_name], self.docks[name])
        for dock in self.docks.values():
            dock.show()
        for stack, leaders in zip(stacks, tops, strict=True):
            for dock in leaders:
                dock.raise_()
            heights = [self.height() * share // 100 for share in stack.groups.values()]
            self.resizeDocks(leaders, heights, Qt.Orientation.Vertical)
        widths = [self.width() * stack.width // 100 for stack in stacks]
        self.resizeDocks([leaders[0] for leaders in tops], widths, Qt.Orientation.Horizontal)

    def put_away(self) -> None:
        """Remembers the layout, and deletes the panels."""
        if self._arranged:
            self._settings.setValue(self._key, self.saveState())
        self._filler.stop()
        for dock in self.docks.values():
            dock.hide()
            if dock.is_filled:
                dock.panel.set_on_show(False)
                dock.panel.forget()
        self.docks = {}
        self.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        # Only now is the size known that the shares are taken of.
        if not self._arranged:
            self._arranged = True
            self._arrange()
            self._filler.start()

    def _fill_next(self) -> None:
        """The leading panel comes first, and then the others on show."""
        if empty := [dock for dock in self.docks.values() if not dock.is_filled]:
            dock = max(empty, key=lambda dock: (dock.name == self.plan.lead, dock.is_on_show))
            panel = dock.panel
            if dock.name == self.plan.lead:
                panel.setFocus()
        else:
            self._filler.stop()

    def _bring_up(self, name: str) -> None:
        if name in self.docks:
            self.docks[name].bring_up()

    def _arrange(self) -> None:
        self.reset_layout()
        if isinstance(self._state, QByteArray):
            self.restoreState(self._state)

    @property
    def _key(self) -> str:
        """A layout that was saved for other panels is not restored, since it has no place for the new ones."""
        return f"layouts/{self.task.name}-{zlib.crc32(' '.join(self.plan.names).encode()):x}"
