"""The docked panels of one task, in the named view that is current, and the memory of how each view was arranged."""

import zlib
from collections.abc import Mapping

from PySide6.QtCore import QByteArray, QEvent, QSettings, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QWidget

from workbench.evaluation.study import Study
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.view import ViewName
from workbench.model.workspace import Workspace
from workbench.tasks.layouts import Layout, Views, panel_names
from workbench.tasks.registry import figures_of, task_of, views_of
from workbench.tasks.spec import TaskSpec
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.dock import Dock
from workbench.ui.window.dock_layout import arrange, share_out

# The panel that gets the keyboard is the first of these that a view has.
_LEADS = ("image", "item", "gallery", "confusion", "residuals", "cut-off", "slices", "compare", "rows")
_ITEM_STEPS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
_PAINT_MILLISECONDS = 8  # between making a panel, painting it and making the next, so that input is heard


class DockArea(QMainWindow):
    export_asked = Signal(str)
    pin_asked = Signal(str)
    menu_asked = Signal(str, QMenu)

    def __init__(
        self, task: TaskSpec, views: Views, workspace: Workspace, theme: Theme, settings: QSettings, parent: QWidget
    ) -> None:
        super().__init__(parent)  # a parent that came later would restyle every dock
        workspace.analysis.give_way()
        self.task, self.views, self._workspace, self._settings = task, views, workspace, settings
        self.setObjectName("dockArea")
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setContentsMargins(8, 0, 8, 0)
        assert workspace.study is not None
        self.docks = {figure.name: Dock(figure, workspace, theme, self) for figure in figures_of(workspace.study)}
        self.view: ViewName | None = None  # until the area is first shown
        self.maximised: str | None = None
        self._before_maximising = QByteArray()
        self._as_built: object = None  # the current view's `_structure`, unless the user has arranged it
        saved = {name: settings.value(self._key(name)) for name in views}
        self._states = {name: state for name, state in saved.items() if isinstance(state, QByteArray)}
        self._wants_focus, self._needs_sharing_out = True, False
        self._on_top: dict[ViewName, list[str]] = {}  # the tabs that were in front when the user left a view
        # Making all the panels at once would freeze the window for half a second.
        self._filler = QTimer(self, interval=_PAINT_MILLISECONDS)
        self._filler.timeout.connect(self._fill_next)
        for dock in self.docks.values():
            dock.hide()
            dock.export_asked.connect(self.export_asked)
            dock.pin_asked.connect(self.pin_asked)
            dock.menu_asked.connect(self.menu_asked)
            dock.maximise_asked.connect(self.toggle_maximised)
            dock.tab_chosen.connect(self.bring_up)
            dock.height_wanted_changed.connect(self._share_out_soon)
            for moved in (dock.visibilityChanged, dock.dockLocationChanged, dock.topLevelChanged):
                moved.connect(self._fill_soon)
            dock.topLevelChanged.connect(self._note_rearranged)
        workspace.panel_wanted.connect(self.bring_up)

    @property
    def is_ready(self) -> bool:
        return not self._filler.isActive()

    @property
    def lead(self) -> str:
        """The view's main panel."""
        shown = [name for name in panel_names(self._layout) if self.docks[name].is_on_show]
        shown = shown or [name for name, dock in self.docks.items() if dock.is_on_show] or panel_names(self._layout)
        leads = _LEADS if self.view in (ViewName.OVERVIEW, ViewName.INSPECT) else ()
        return next((name for name in (self.view, *leads) if name in shown), shown[0])

    @property
    def panel_in_use(self) -> str:
        """The panel that has the keyboard, or else the view's main one."""
        focus = QApplication.focusWidget()
        return next((name for name, dock in self.docks.items() if focus and dock.isAncestorOf(focus)), self.lead)

    @property
    def figure_in_use(self) -> str:
        """The same among the panels that can be exported."""
        return next(name for name in self._by_nearness if self.docks[name].figure.is_exported)

    @property
    def pinnable_in_use(self) -> str:
        return next(name for name in self._by_nearness if self.docks[name].figure.can_be_pinned)

    @property
    def _by_nearness(self) -> tuple[str, ...]:
        return (
            self.panel_in_use,
            self.lead,
            *(name for name, dock in self.docks.items() if dock.is_on_show),
            "summary",
        )

    @property
    def zooms(self) -> dict[str, Rectangle | None]:
        """The part on screen of every figure that can be exported as a picture."""
        docks = (dock for dock in self.docks.values() if dock.figure.has_picture and dock.figure.is_exported)
        return {dock.name: dock.panel.zoom if dock.is_filled else None for dock in docks}

    @property
    def layouts(self) -> dict[str, bytes]:
        """Qt's record of each view that the user has rearranged."""
        self._keep_state()
        return {str(name): bytes(state.data()) for name, state in self._states.items()}

    def suits(self, study: Study) -> bool:
        """Returns whether the study has the same task, views and panels."""
        names = [figure.name for figure in figures_of(study)]
        return task_of(study) is self.task and views_of(study) == self.views and names == list(self.docks)

    def take_layouts(self, layouts: Mapping[str, bytes]) -> None:
        self._restore_others()
        self._keep_state()
        self._states |= {name: QByteArray(layouts[name]) for name in self.views if name in layouts}
        if self.view in layouts:
            self._arrange()

    def take_single_layout(self, layout: bytes) -> None:
        """Makes a layout from before there were views the Overview. Its Summary held the tables of metrics too."""
        self.take_layouts({ViewName.OVERVIEW: layout})
        if self.view is ViewName.OVERVIEW and (summary := self.docks["summary"]).isVisible():
            tables = [self.docks[name] for name in ("classes", "metrics") if name in self.docks]
            self.splitDockWidget(summary, tables[0], Qt.Orientation.Vertical)
            for table in tables:
                if table is not tables[0]:
                    self.tabifyDockWidget(tables[0], table)
                table.show()
            tables[0].raise_()

    def follow_view(self) -> None:
        """Shows the workspace's view, or the Overview if these runs have nothing for that one."""
        name = self._workspace.view.name if self._workspace.view.name in self.views else ViewName.OVERVIEW
        if name is not self.view and self.isVisible():
            self._restore_others()
            self._keep_state()
            if self.view:
                self._on_top[self.view] = [dock.name for dock in self.docks.values() if dock.is_on_show]
            self.view = name
            self._arrange()

    def bring_up(self, name: str) -> None:
        """Shows the panel: in this view if it belongs here, and otherwise in the first view that has it."""
        if name not in self.docks:
            return
        if self.maximised not in (None, name):
            self._restore_others()
        dock, homes = self.docks[name], [view for view, layout in self.views.items() if name in panel_names(layout)]
        if dock.isHidden() and homes and self.view not in homes:
            self._workspace.show_view(homes[0])
        if dock.isHidden() and self.dockWidgetArea(dock) is Qt.DockWidgetArea.NoDockWidgetArea:
            self.tabifyDockWidget(self.docks[self.lead], dock)
        self._wants_focus = False
        dock.bring_up()

    def toggle_maximised(self, name: str | None = None) -> None:
        if self.maximised:
            self._restore_others()
            return
        self.maximised, self._before_maximising = name or self.panel_in_use, self.saveState()
        for dock in self.docks.values():
            if dock.name != self.maximised and not dock.isFloating():
                dock.hide()
        self.docks[self.maximised].bring_up()
        self.docks[self.maximised].show_maximised(True)

    def start_search(self) -> None:
        names = (self.panel_in_use, self.lead, "classes", "image")
        if name := next((name for name in names if name in self.docks and self.docks[name].panel.finder), None):
            self.bring_up(name)
            self.docks[name].panel.start_search()

    def focus_lead(self) -> None:
        self._wants_focus = True
        self._fill_soon()

    def reset_layout(self) -> None:
        self._restore_others()
        if self.view:
            self._states.pop(self.view, None)
            self._on_top.pop(self.view, None)
            self._arrange()

    def put_away(self) -> None:
        """Remembers the layouts, and deletes the panels."""
        # Restoring a maximised panel shows the others, which must not draw the runs of the next task.
        for dock in self.docks.values():
            dock.blockSignals(True)
        self._keep_state()
        for name in self.views:
            if name in self._states:
                self._settings.setValue(self._key(name), self._states[name])
            else:
                self._settings.remove(self._key(name))
        for dock in self.docks.values():
            dock.hide()
            if dock.is_filled:
                dock.panel.set_on_show(False)
                dock.panel.forget()
        self._filler.stop()
        self.docks = {}
        self.deleteLater()

    def showEvent(self, event: QShowEvent) -> None:
        # Only now is the size known that the shares are taken of.
        self.follow_view()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_out_soon()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """These keys work from any panel that has no use of its own for them."""
        if steps := _ITEM_STEPS.get(event.key()):
            self._workspace.browser.step_item(steps)
        elif event.key() == Qt.Key.Key_H:
            self._workspace.browser.boxes_hidden.emit(True)
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_H and not event.isAutoRepeat():
            self._workspace.browser.boxes_hidden.emit(False)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.buttons() and self.isSeparator(event.position().toPoint()):
            self._as_built = None
        elif event.type() is QEvent.Type.WindowDeactivate:
            self._workspace.browser.boxes_hidden.emit(False)
        return super().event(event)

    @property
    def _layout(self) -> Layout:
        return self.views[self.view or ViewName.OVERVIEW]

    def _arrange(self) -> None:
        assert self.view is not None
        self._workspace.analysis.give_way()
        for dock in self.docks.values():
            if dock.isFloating():
                # Qt docks only what has a place to return to.
                self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
                dock.setFloating(False)
            # Qt keeps a place for a removed dock, and would show it again with the saved state if it was visible.
            dock.hide()
            self.removeDockWidget(dock)
        self._as_built = None
        if self.view not in self._states or not self.restoreState(self._states[self.view]):
            arrange(self, self.docks, self._layout)
            self._as_built, self._needs_sharing_out = self._structure, True
            for name in self._on_top.get(self.view, ()):
                self.docks[name].raise_()
        self._hold_painting(self)
        self.focus_lead()

    @property
    def _structure(self) -> object:
        """It changes when the user closes, floats or moves a panel, but not when the window is resized."""
        return {
            name: (dock.isFloating(), sorted(each.objectName() for each in self.tabifiedDockWidgets(dock)))
            for name, dock in self.docks.items()
            if not dock.isHidden()
        }

    def _keep_state(self) -> None:
        """A view that stands as it was built is not kept, so that it is built afresh for the next window's size."""
        if self.view and self.maximised:
            self._restore_others()
        if self.view and self._as_built != self._structure:
            self._states[self.view] = self.saveState()

    def _restore_others(self) -> None:
        if name := self.maximised:
            self.maximised = None
            self.restoreState(self._before_maximising)
            self.docks[name].show_maximised(False)
            self.docks[name].panel.setFocus()

    def _note_rearranged(self) -> None:
        self._as_built = None

    def _share_out_soon(self) -> None:
        self._needs_sharing_out = True
        self._fill_soon()

    def _fill_soon(self) -> None:
        self._filler.start()

    def _hold_painting(self, widget: QWidget) -> None:
        """Charts take some turns of the event loop to find their sizes, and would be painted on each of them."""
        widget.setUpdatesEnabled(False)
        self._filler.start()

    def _fill_next(self) -> None:
        """Makes one of the panels on show, the main one first. Hidden panels wait until they are shown."""
        if self.view is None:
            self._filler.stop()
            return
        if (closed := self.maximised) and self.docks[closed].isHidden():
            self._restore_others()
            self.docks[closed].hide()
        if held := [each for each in (self, *self.docks.values()) if not each.updatesEnabled()]:
            self._show_tabs()
            for each in held:
                each.setUpdatesEnabled(True)
            self._filler.start()
            return
        lead = self.docks[self.lead]
        if empty := [dock for dock in (lead, *self.docks.values()) if dock.is_on_show and not dock.is_filled]:
            self._workspace.analysis.give_way()
            _ = empty[0].panel
            self._hold_painting(empty[0])
        else:
            self._filler.stop()
            if self._as_built == self._structure and self._needs_sharing_out:
                share_out(self, self.docks, self._layout)
        self._needs_sharing_out = bool(empty)
        if self._wants_focus and lead.is_filled:
            self._wants_focus = False
            lead.panel.setFocus()
        self._show_tabs()

    def _show_tabs(self) -> None:
        order = list(dict.fromkeys((*panel_names(self._layout), *self.docks)))
        for dock in self.docks.values():
            if not dock.isHidden():
                others = {each.objectName() for each in self.tabifiedDockWidgets(dock) if not each.isHidden()}
                dock.show_tabs([self.docks[name] for name in order if name in others or name == dock.name])

    def _key(self, view: ViewName) -> str:
        """A layout that was saved for other panels is not restored, since it has no place for the new ones."""
        return f"layouts/{self.task.name}-{view}-{zlib.crc32(' '.join(panel_names(self.views[view])).encode()):x}"
