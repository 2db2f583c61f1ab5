"""The main window, which only assembles the parts."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from workbench.data.about import NAME
from workbench.data.resources import ICON
from workbench.model.recent import Recent
from workbench.model.workspace import Workspace
from workbench.request import Request
from workbench.ui.controls import Controls
from workbench.ui.export_commands import ExportCommands
from workbench.ui.file_commands import FileCommands
from workbench.ui.menus import Menus
from workbench.ui.places import Places
from workbench.ui.save_commands import SaveCommands
from workbench.ui.scope_bar import ScopeBar
from workbench.ui.start_page import StartPage
from workbench.ui.status import Banner, StatusBar
from workbench.ui.theme import Theme
from workbench.ui.widgets import column
from workbench.ui.writing_question import WritingQuestion

if TYPE_CHECKING:
    from workbench.ui.desk import Desk

_FIRST_SIZE = QSize(1680, 980)


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, settings: QSettings, *, is_guest: bool = False) -> None:
        super().__init__()
        self._settings = settings
        self.workspace, self.theme = Workspace(self), Theme(self, settings, is_guest=is_guest)
        self.desk: Desk | None = None
        # First in line, so that the last task's panels are gone before anything else hears of the new run.
        self.workspace.opened.connect(self._show_run)
        places, recent = Places(self, settings), Recent(self.workspace, settings)
        self.banner, self.start_page, self._pages = Banner(), StartPage(recent), QStackedWidget()
        self.saving = SaveCommands(self, self.workspace, places, self._layout)
        self.files = FileCommands(self, self.workspace, self.banner, self.theme, settings, places, self.saving)
        self.exporting = ExportCommands(self, self.workspace, self.banner, settings, places)
        self.menus = Menus(self, self.workspace, self.theme, (self.files, self.saving, self.exporting), recent)
        self.controls = Controls(self.workspace, self.menus.choose, self.menus.rules)
        self.scope = ScopeBar(self.workspace, self.theme, self.menus.export, self.menus.runs)
        self.status = StatusBar(self.workspace)

        self._pages.addWidget(self.start_page)
        centre = QWidget()
        centre.setLayout(column(self.banner, (self._pages, 1), spacing=5))
        self.setCentralWidget(centre)
        self.addToolBar(self.scope)
        self.addToolBarBreak()
        self.addToolBar(self.controls)
        self.setStatusBar(self.status)
        self.setWindowTitle(NAME)
        self.setWindowIcon(QIcon(str(ICON)))
        self.setAcceptDrops(True)
        self.resize(_FIRST_SIZE.boundedTo(self.screen().availableSize()))
        if isinstance(geometry := settings.value("geometry"), QByteArray):
            self.restoreGeometry(geometry)
        elif self.size() != _FIRST_SIZE:
            # The frame would push a window of the screen's size off its edge.
            self.setWindowState(Qt.WindowState.WindowMaximized)

        self.start_page.open_asked.connect(self.files.choose_files)
        self.start_page.sample_chosen.connect(self.files.open_sample)
        self.start_page.recent_chosen.connect(self.files.submit)
        self.workspace.loaded.connect(self._take_layout)
        self.workspace.rested.connect(self._name_the_work)
        self.workspace.keeper.saved.connect(self._name_the_work)
        self.scope.report_asked.connect(self.exporting.report)
        self.scope.open_asked.connect(self.files.choose_files)
        self.menus.filter_asked.connect(self.scope.start_filter)

    @property
    def is_settled(self) -> bool:
        return self.workspace.is_settled and (self.desk is None or self.desk.is_ready)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open([Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])
        event.acceptProposedAction()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.workspace.paths_being_written:
            event.ignore()
            WritingQuestion(self.workspace, self.close, self).open()
            return
        if self.workspace.keeper.has_unsaved_work:
            event.ignore()
            self.saving.before_leaving(self.abandon)
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self._clear_desk()
        self.workspace.jobs.close()
        self.closed.emit()
        super().closeEvent(event)

    def abandon(self) -> None:
        """Closes without a question, whatever is unsaved or still being written."""
        for path in self.workspace.paths_being_written:
            self.workspace.jobs.cancel(path)
        self.workspace.close_run()
        self.close()

    def _layout(self) -> bytes:
        return bytes(self.desk.saveState().data()) if self.desk else b""

    def _take_layout(self, request: Request) -> None:
        if self.desk and request.saved and request.saved.layout:
            self.desk.take_layout(request.saved.layout)
        self._name_the_work()

    def _name_the_work(self) -> None:
        result, keeper = self.workspace.result, self.workspace.keeper
        name = keeper.home.name if keeper.home else result and result.run.name
        self.setWindowTitle(f"{name}{'*' * keeper.has_unsaved_work} – {NAME}" if name else NAME)

    def _show_run(self) -> None:
        # The start page is shown without them, since they bring in pyqtgraph.
        from workbench.ui.desk import Desk
        from workbench.ui.layouts import layout_of

        result = self.workspace.result
        plan = layout_of(self.workspace.study) if self.workspace.study else None
        if self.desk and plan != self.desk.plan:
            self._clear_desk()
        if result and plan and self.desk is None:
            self.desk = Desk(result.task, plan, self.workspace, self.theme, self._settings)
            self.desk.export_asked.connect(self.exporting.figure)
            self.desk.resize(self._pages.size())
            self._pages.setCurrentIndex(self._pages.addWidget(self.desk))
            self.menus.show_desk(self.desk)
            self.exporting.desk = self.desk
        if self.desk:
            self.desk.focus_lead()

    def _clear_desk(self) -> None:
        if self.desk:
            self.menus.show_desk(None)
            self.desk.put_away()
            self._pages.removeWidget(self.desk)
            self.desk = self.exporting.desk = None
