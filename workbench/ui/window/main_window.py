"""The main window, which only assembles the parts."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon, QShowEvent
from PySide6.QtWidgets import QBoxLayout, QMainWindow, QStackedWidget, QWidget

from workbench.core.about import NAME
from workbench.core.resources import ICON
from workbench.model.journal import Journal, unsaved_elsewhere
from workbench.model.recent import Recent
from workbench.model.store import OPENING, Edit
from workbench.model.workspace import Workspace
from workbench.tasks.registry import task_of, views_of
from workbench.ui.dialogs.file_dialogs import FileDialogs
from workbench.ui.dialogs.model_question import ModelQuestion
from workbench.ui.dialogs.writing_question import WritingQuestion
from workbench.ui.widgets.basic import column, row
from workbench.ui.widgets.theme import Theme
from workbench.ui.window.controls import Controls
from workbench.ui.window.export_commands import ExportCommands
from workbench.ui.window.file_commands import FileCommands
from workbench.ui.window.filter_bar import FilterBar
from workbench.ui.window.menus import Menus
from workbench.ui.window.pin_commands import PinCommands
from workbench.ui.window.save_commands import SaveCommands
from workbench.ui.window.scope_bar import ScopeBar
from workbench.ui.window.start_page import StartPage
from workbench.ui.window.status import Banner, StatusBar
from workbench.ui.window.toolbar_rows import ToolbarRows
from workbench.utils.text import counted
from workbench.workspace.migrations import SINGLE_LAYOUT
from workbench.workspace.request import Request
from workbench.workspace.state import WorkspaceState

if TYPE_CHECKING:
    from workbench.ui.window.dock_area import DockArea

_FIRST_SIZE = QSize(1680, 980)

_LOCK_QUESTION = (
    "This threshold was chosen on validation. If you move it here, the results are marked as tuned on test."
)


class MainWindow(QMainWindow):
    closed = Signal()

    def __init__(self, settings: QSettings, *, is_guest: bool = False) -> None:
        super().__init__()
        self._settings = settings
        self.workspace, self.theme = Workspace(self), Theme(self, settings, is_guest=is_guest)
        self.dock_area: DockArea | None = None
        # First in line, so that the last task's panels are gone before anything else hears of the new run.
        self.workspace.opened.connect(self._show_run)
        # The last view's panels are hidden before they would be drawn again.
        self.workspace.changed.connect(self._follow_view)
        places, recent = FileDialogs(self, settings), Recent(self.workspace, settings)
        self.banner, self._pages, self._recent = Banner(), QStackedWidget(), recent
        self.saving = SaveCommands(self, self.workspace, places, self._layouts)
        self.files = FileCommands(self, self.workspace, self.banner, self.theme, settings, places, self.saving)
        self.exporting = ExportCommands(self, self.workspace, self.banner, settings, places)
        self.pinning = PinCommands(self, self.workspace, self.banner, self.theme)
        commands = (self.files, self.saving, self.exporting, self.pinning)
        self.menus = Menus(self, self.workspace, self.theme, commands, recent, places)
        self.controls = Controls(self.workspace, self.menus.choose, self.menus.rules)
        self.scope = ScopeBar(self.workspace, self.theme, self.menus.runs)
        self.narrowing = FilterBar(self.workspace)
        self.journal = Journal(self.workspace, Path(settings.fileName()).parent / "journals")
        self.journal.found.connect(self._offer_journal)
        ModelQuestion(self.workspace.similarity.model, settings, self)
        self.status = StatusBar(self.workspace)

        centre = QWidget()
        centre.setLayout(column(self.banner, row((self._pages, 1), self.pinning.bar, spacing=0), spacing=5))
        cast(QBoxLayout, centre.layout()).setStretch(1, 1)
        self.setCentralWidget(centre)
        self._toolbar_rows = ToolbarRows(self, (self.scope, self.narrowing, self.controls))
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

        if left := unsaved_elsewhere(self.journal.folder):
            self.banner.say(left, problem=False)

        self.workspace.loaded.connect(self._take_layout)
        self.workspace.scoring.unlocking_needed.connect(self._ask_to_unlock)
        self._asked_in: WorkspaceState | None = None
        self._unlock: Callable[[], None] | None = None
        self.workspace.settled.connect(self._withdraw_lock_question)
        self.workspace.settled.connect(self._name_the_work)
        self.workspace.corrections_changed.connect(self._name_the_work)
        self.workspace.table_arranged.connect(self._name_the_work)
        self.workspace.pins.changed.connect(self._name_the_work)
        self.workspace.saver.saved.connect(self._name_the_work)
        self.menus.filter_asked.connect(self.narrowing.start_filter)
        self.workspace.failed.connect(self._show_start_page_if_empty)
        self.workspace.jobs.cancelled.connect(self._show_start_page_if_empty)

    @property
    def is_settled(self) -> bool:
        return (
            self.workspace.is_settled and self.pinning.is_ready and (self.dock_area is None or self.dock_area.is_ready)
        )

    @cached_property
    def start_page(self) -> StartPage:
        page = StartPage(self._recent)
        page.open_asked.connect(self.files.choose_files)
        page.folder_asked.connect(self.files.choose_folder)
        page.sample_chosen.connect(self.files.open_sample)
        page.recent_chosen.connect(self.files.submit)
        return page

    def _show_start_page_if_empty(self) -> None:
        """It does not flash by while the first files are being opened."""
        if self._pages.count() == 0 and OPENING not in self.workspace.jobs.lanes:
            self._pages.addWidget(self.start_page)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_start_page_if_empty()
        super().showEvent(event)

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
        if self.workspace.saver.has_unsaved_work:
            event.ignore()
            self.saving.before_leaving(self.abandon)
            return
        self._settings.setValue("geometry", self.saveGeometry())
        self._clear_dock_area()
        self.workspace.jobs.close()
        self.journal.close()
        self.closed.emit()
        super().closeEvent(event)

    def abandon(self) -> None:
        """Closes without a question, whatever is unsaved or still being written."""
        for path in self.workspace.paths_being_written:
            self.workspace.jobs.cancel(path)
        self.workspace.close_run()
        self.close()

    def _offer_journal(self, count: int) -> None:
        text = (
            f"An earlier window on this truth ended with {counted(count, 'unsaved change')} to the verdicts and tags."
        )
        self.banner.say(
            text, problem=False, offer=("Restore", self._restore), refusal=("Discard", self.journal.discard)
        )

    def _ask_to_unlock(self, edit: Edit) -> None:
        assert self.workspace.study is not None
        run = self.workspace.study.result.run

        def unlock() -> None:
            self.banner.dismiss()
            if self.workspace.result and self.workspace.result.run is run:
                self.workspace.edit(edit)

        self._asked_in, self._unlock = self.workspace.state, unlock
        self.banner.say(
            _LOCK_QUESTION, problem=False, offer=("Move it anyway", unlock), refusal=("Keep it", lambda: None)
        )

    def _withdraw_lock_question(self) -> None:
        """Doing anything else answers it."""
        if self._asked_in is not None and self.workspace.state != self._asked_in:
            self._asked_in = None
            if self.banner.offers(self._unlock):
                self.banner.dismiss()

    def _restore(self) -> None:
        self.banner.dismiss()
        self.journal.restore()

    def _layouts(self) -> dict[str, bytes]:
        return self.dock_area.layouts if self.dock_area else {}

    def _take_layout(self, request: Request) -> None:
        if self.dock_area and request.saved:
            provenance = request.saved.provenance
            if single := provenance.layouts.get(SINGLE_LAYOUT):
                self.dock_area.take_single_layout(single)
            self.dock_area.take_layouts(provenance.layouts)
        if self.dock_area and "name" in request.stated and request.state.view.name not in self.dock_area.views:
            self.banner.say(
                f"These files have nothing for the {request.state.view.name.capitalize()} view.", problem=False
            )
        self._name_the_work()

    def _follow_view(self) -> None:
        if self.dock_area:
            self.dock_area.follow_view()

    def _name_the_work(self) -> None:
        result, saver = self.workspace.result, self.workspace.saver
        name = saver.home.name if saver.home else result and result.run.name
        self.setWindowTitle(f"{name}{'*' if saver.has_unsaved_work else ''} – {NAME}" if name else NAME)

    def _show_run(self) -> None:
        # The start page is shown without them, since they bring in pyqtgraph.
        from workbench.ui.window.dock_area import DockArea

        study, area = self.workspace.study, self.dock_area
        if area and not (study and area.suits(study)):
            self._clear_dock_area()
        if study and self.dock_area is None:
            self.dock_area = DockArea(
                task_of(study), views_of(study), self.workspace, self.theme, self._settings, self._pages
            )
            self.dock_area.export_asked.connect(self.exporting.figure)
            self.dock_area.pin_asked.connect(self.pinning.pin)
            self.dock_area.resize(self._pages.size())
            self._pages.setCurrentIndex(self._pages.addWidget(self.dock_area))
            self.menus.show_dock_area(self.dock_area)
            self.exporting.dock_area = self.pinning.dock_area = self.dock_area
        if self.dock_area:
            self.dock_area.focus_lead()
        self._show_start_page_if_empty()

    def _clear_dock_area(self) -> None:
        if self.dock_area:
            self.menus.show_dock_area(None)
            self.dock_area.put_away()
            self._pages.removeWidget(self.dock_area)
            self.dock_area = self.exporting.dock_area = self.pinning.dock_area = None
