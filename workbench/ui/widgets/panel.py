"""What all panels share."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar, cast

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QFileDialog, QLineEdit, QMenu, QStackedWidget, QWidget

from workbench.evaluation.results.listing import TableLayout
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.export.figures import describe_panel
from workbench.export.text_tables import Table, listing_table, table_of
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.photo import Photo
from workbench.figures.spec import Description, FigureSpec
from workbench.model.analysis import QuietLane
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import Part, column, plain_label
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.theme import Theme
from workbench.ui.widgets.view_controls import controls_for
from workbench.utils.progress import no_progress
from workbench.utils.text import joined

_LINES_FOR_A_MESSAGE = 4
_D = TypeVar("_D", bound=Description)


class Panel(QWidget):
    """Redraws when the workspace changes, but only while it is on show."""

    height_wanted_changed = Signal()
    room_wanted = Signal(bool)  # whether it asks to be maximised, or no longer

    finder: QLineEdit | None = None
    has_title = True  # if not, its title bar is only a thin handle

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self.figure, self.name, self.workspace, self.theme = figure, figure.name, workspace, theme
        self.title_controls: list[Part] = []
        self._on_show, self._stale = False, True
        self._table: ListingTable | None = None
        self.height_wanted: int | None = None  # None: it has a use for any height
        self.setObjectName("surface")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        workspace.opened.connect(self.forget)
        (workspace.settled if figure.is_long else workspace.changed).connect(self.invalidate)
        theme.changed.connect(self.invalidate)

    def refresh(self, result: Result) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Lets go of the last run, so that a hidden panel does not keep it in memory."""
        raise NotImplementedError

    @property
    def study(self) -> Study:
        """The study that the panel draws. The current image follows a verdict before the rest have been re-scored."""
        study = self.workspace.study_of_item if self.figure.follows_current else self.workspace.study
        assert study is not None
        return study

    @property
    def zoom(self) -> Rectangle | None:
        """The part of the figure that is on screen, unless all of it is."""
        return None

    def zoom_to(self, part: Rectangle | None) -> None:
        """Shows that part of the figure, or all of it, if the panel can zoom."""

    @property
    def is_computing(self) -> bool:
        """Whether what it shows is about to be replaced by a slow figure."""
        return False

    @property
    def headline(self) -> str:
        """What a pin of it is called until the user says otherwise."""
        return self.figure.title

    def text_table(self) -> Table:
        """Returns its table as it is on screen. Raises `InputError` if it shows none."""
        if (table := self.findChild(ListingTable)) and table.isVisible():
            return listing_table(table.shown_listing)
        return table_of(describe_panel(self.study, self.name, self.workspace.view, no_progress))

    def keep_layout_of(self, table: ListingTable) -> None:
        """Makes the table's order and its columns part of the view, so that exports, pins and workspaces have them."""
        self._table = table
        table.arranged.connect(self._arrange_table)

    def _arrange_table(self, layout: TableLayout) -> None:
        self.workspace.arrange_table(self.name, layout)
        self._show_layout()

    def _show_layout(self) -> None:
        if self._table:
            self._table.show_layout(self.workspace.view.layout_of(self.name))

    def want_height(self, height: int | None) -> None:
        """Offers the room beyond that height to the panels above and below."""
        if height != self.height_wanted:
            self.height_wanted = height
            self.height_wanted_changed.emit()

    def start_search(self) -> None:
        if self.finder:
            self.finder.setFocus()
            self.finder.selectAll()

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        """Adds what a right click offers at that point of the screen, and selects what lies there."""

    def ask_for_photos(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "The folder that holds the images"):
            self.workspace.reader.locate_photos(Path(folder))

    def set_on_show(self, on_show: bool) -> None:
        self._on_show = on_show
        if self._stale:
            self.invalidate()

    def invalidate(self) -> None:
        self._stale = True
        if self._on_show and self.workspace.result is not None:
            self._stale = False
            self.refresh(self.workspace.result)
            self._show_layout()


class FigurePanel(Panel, Generic[_D]):
    """Shows the figure of its name, or says why there is none."""

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.description: _D | None = None
        self.body = QWidget()
        self.message = plain_label(style="muted", wraps=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(16)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.body)
        self._pages.addWidget(self.message)
        self.setLayout(column(self._pages))
        self.controls = controls_for(figure, workspace)
        self.title_controls = list(self.controls.values())
        if figure.slow_key:
            workspace.settled.connect(self.invalidate)
            workspace.analysis.arrived.connect(self._take_answer)
        if figure.follows_current:
            workspace.current_item_changed.connect(self.invalidate)
            workspace.corrections_changed.connect(self._invalidate_soon)

    def draw(self, description: _D | None) -> None:
        """None clears the canvas."""
        raise NotImplementedError

    @property
    def is_computing(self) -> bool:
        return QuietLane(self.name) in self.workspace.jobs.lanes

    @property
    def headline(self) -> str:
        if isinstance(self.description, Photo):
            return self.description.verdict or self.description.title
        if isinstance(self.description, Details):
            return joined(self.description.title, self.description.summary)
        return self.description.title if self.description else self.figure.title

    def refresh(self, result: Result) -> None:
        study = self.study
        # A slow figure waits for the end of a drag, and so may its controls.
        if self.workspace.is_still or self.figure.slow_key is None:
            for control in self.controls.values():
                control.follow(study, self.workspace.view)
        described = self._describe(study)
        is_outdated = described is None
        self.mark_outdated(is_outdated)
        if described is None:
            if self.description is not None:
                return
            described = Empty("Computing…")
        is_empty = isinstance(described, Empty)
        self.message.setText(described.reason if isinstance(described, Empty) else "")
        self._pages.setCurrentWidget(self.message if is_empty else self.body)
        self.description = None if is_empty else cast(_D, described)
        for control in self.controls.values():
            control.follow_figure(self.description)
        self.draw(self.description)
        if self.workspace.is_still and not is_outdated:
            self.want_height(_LINES_FOR_A_MESSAGE * self.fontMetrics().height() if is_empty else self.height_needed())

    def text_table(self) -> Table:
        caption = self.description.caption if isinstance(self.description, Estimates) else ""
        return replace(super().text_table(), caption=caption)

    def height_needed(self) -> int | None:
        """Returns the height that shows all of the figure, or None if it has a use for any."""
        return None

    def forget(self) -> None:
        self.description = None
        self.draw(None)

    def mark_outdated(self, is_outdated: bool) -> None:
        """A slow figure stays on show while the next is worked out."""

    def _describe(self, study: Study) -> Description | Empty | None:
        figure, view = self.figure, self.workspace.view
        if figure.slow_key is None:
            return figure.shown(study, view, no_progress)
        work = partial(figure.shown, study, view) if self.workspace.is_still else None
        analysis, key = self.workspace.analysis, (study.runs, study.settings, figure.slow_key(view))
        if (whole := analysis.get(self.name, key, work)) is not None or figure.preview is None:
            return whole
        return analysis.get(f"{self.name} preview", key, work and partial(work, is_preview=True))

    def _take_answer(self, name: str) -> None:
        if name.removesuffix(" preview") == self.name:
            self.invalidate()

    def _invalidate_soon(self) -> None:
        """A verdict mostly moves on to the next item at once, which draws the panel anyway."""
        self._stale = True
        QTimer.singleShot(0, self, self._catch_up)

    def _catch_up(self) -> None:
        if self._stale:
            self.invalidate()
