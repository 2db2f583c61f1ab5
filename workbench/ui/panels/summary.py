"""The headline metrics, the table of classes, all the metrics, and the findings and notes."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QTabWidget

from workbench.core.notes import Note
from workbench.evaluation.capabilities import HasClasses, HasImages
from workbench.evaluation.intervals import intervals
from workbench.evaluation.result import Result
from workbench.evaluation.selection import OfClass
from workbench.figures.chart import Empty
from workbench.figures.lists import metrics_listing
from workbench.figures.spec import FigureSpec
from workbench.metrics.intervals import Interval
from workbench.metrics.registry import METRICS
from workbench.model.workspace import Workspace
from workbench.tasks.findings import findings
from workbench.ui.widgets.basic import LineLabel, column, tooltip
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.notes_view import NotesView
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme

_TILES, _TILES_ACROSS = 6, 3
_SHARE_FOR_NOTES = 0.34


class _Tile(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.key, self.name, self.value = (
            "",
            LineLabel("muted", shrinks=True),
            LineLabel("title", shrinks=True),
        )
        self.interval = LineLabel("muted", shrinks=True)
        self.setObjectName("tile")
        for label, scale in ((self.name, 1), (self.value, 1.6), (self.interval, 0.85)):
            font = label.font()
            font.setPointSizeF(font.pointSizeF() * scale)
            label.setFont(font)
            # The tile's own tooltip gives the metric's meaning.
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(column(self.name, self.value, self.interval, margins=(9, 5, 4, 4), spacing=0))

    def show_metric(self, result: Result, key: str, interval: Interval | None) -> None:
        metric = METRICS[key]
        self.name.set_text(result.metric_name(key, metric.tile_name))
        self.value.set_text(metric.format(result.metrics[key]))
        self.interval.set_text(metric.format_interval(interval) if interval else "")
        if key != self.key:
            self.key = key
            self.setToolTip(tooltip(f"{metric.explanation}\nBelow the value is its 95% interval."))


class SummaryPanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.tiles = [_Tile() for _ in range(_TILES)]
        self.basis = LineLabel("muted")
        self.classes, self.metrics = (
            ListingTable("Classes", fitted=True),
            ListingTable("All metrics", fitted=True),
        )
        self.notes = NotesView(workspace)
        self._findings: list[Note] = []
        self._known: Mapping[str, Interval] = {}
        self._tabs = QTabWidget()
        self._tabs.addTab(self.classes, "Classes")
        self._tabs.addTab(self.metrics, "All metrics")
        grid = QGridLayout()
        grid.setSpacing(6)
        for index, tile in enumerate(self.tiles):
            grid.addWidget(tile, *divmod(index, _TILES_ACROSS))
        layout = column(self.basis, (self._tabs, 1), self.notes, margins=(10, 2, 8, 6), spacing=6)
        layout.insertLayout(0, grid)
        self.setLayout(layout)
        self.setMinimumWidth(270)
        self.classes.chosen.connect(self._select_class)
        workspace.settled.connect(self.invalidate)
        workspace.analysis.arrived.connect(self.invalidate)
        workspace.opened.connect(self._choose_first_tab)
        self._choose_first_tab()

    def refresh(self, result: Result) -> None:
        known = self._intervals(result)
        for place, tile in enumerate(self.tiles):
            tile.setVisible(place < len(result.headline))
        for tile, key in zip(self.tiles, result.headline, strict=False):
            tile.show_metric(result, key, known.get(key))
        self.basis.set_text(_basis(result))
        self.basis.setVisible(bool(self.basis.text()))
        self.metrics.show_listing(metrics_listing(result, known))
        if known != self._known:
            self._known = known
            if known:
                self.metrics.measure_columns()
        if isinstance(result, HasClasses):
            self.classes.show_listing(result.class_listing())
            selection = self.workspace.view.selection
            self.classes.mark(result.classes.index(selection.name) if isinstance(selection, OfClass) else result.focus)
        self._show_notes(result)

    def forget(self) -> None:
        self._findings = []
        self.classes.show_listing(None)
        self.metrics.show_listing(None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_notes()

    def _intervals(self, result: Result) -> Mapping[str, Interval]:
        workspace = self.workspace
        assert workspace.study is not None
        work = partial(intervals, result) if workspace.is_still else None
        found = workspace.analysis.get("intervals", workspace.study.metrics_key, work)
        return found if isinstance(found, dict) else {}

    def _show_notes(self, result: Result) -> None:
        """The last findings stay, greyed, until the next are known."""
        workspace, study = self.workspace, self.workspace.study
        assert study is not None
        work = partial(findings, study, only=result) if workspace.is_still else None
        found = workspace.analysis.get("findings", study.metrics_key, work)
        if found is not None:
            self._findings = [Note("findings-failed", found.reason)] if isinstance(found, Empty) else found
        of_study = (note for note in study.notes if not note.severity and study.concerns_view(note))
        notes = (*self._findings, *of_study, *result.notes)
        if self.notes.show_notes(notes, self.theme.palette, is_outdated=found is None):
            self._fit_notes()

    def _choose_first_tab(self) -> None:
        result = self.workspace.result
        table = result.class_table if isinstance(result, HasClasses) else None
        self._tabs.setTabVisible(0, table is not None)
        self._tabs.setCurrentWidget(self.classes if table and len(table.names) > 2 else self.metrics)

    def _fit_notes(self) -> None:
        self.notes.fit(self.width() - 30, int(self.height() * _SHARE_FOR_NOTES))

    def _select_class(self, index: int) -> None:
        if isinstance(result := self.workspace.result, HasClasses):
            self.workspace.select(OfClass(result.classes[index]))


def _basis(result: Result) -> str:
    """Says what the headline rates were counted from, where matching decides that."""
    if not isinstance(result, HasImages):
        return ""
    counts = "{tp:,} hits · {fp:,} false · {fn:,} missed".format(**result.metrics)
    return f"{counts} at IoU {result.settings.iou:g}"
