"""The headline metrics, and the findings and notes."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QGridLayout

from workbench.core.notes import Note
from workbench.evaluation.results.result import Result
from workbench.evaluation.study_notes import study_notes
from workbench.figures.builders.headline import HeadlineMetric, headline_caption, headline_metrics
from workbench.figures.descriptions.chart import Empty
from workbench.figures.spec import FigureSpec
from workbench.metrics.registry import METRICS
from workbench.model.other_shape import other_shape_metric
from workbench.model.workspace import Workspace
from workbench.tasks.findings import findings
from workbench.ui.widgets.basic import LineLabel, column, row, tooltip
from workbench.ui.widgets.notes_view import NotesView
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.ui.widgets.unanswered_button import UnansweredButton

_TILES = 6
_WIDTH_FOR_A_STRIP = 900


class _Tile(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.key, self.name, self.value = (
            "",
            LineLabel("muted", shrinks=True),
            LineLabel("title", shrinks=True),
        )
        self.interval, self.coverage = LineLabel("muted", shrinks=True), LineLabel("muted", shrinks=True)
        self.setObjectName("tile")
        for label, scale in ((self.name, 1), (self.value, 1.6), (self.interval, 0.85), (self.coverage, 0.85)):
            font = label.font()
            font.setPointSizeF(font.pointSizeF() * scale)
            label.setFont(font)
            # The tile's own tooltip gives the metric's meaning.
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(column(self.name, self.value, self.interval, self.coverage, margins=(9, 4, 4, 3), spacing=0))
        self.setMaximumHeight(self.sizeHint().height() + 24)

    def show_metric(self, metric: HeadlineMetric) -> None:
        self.name.set_text(metric.name)
        self.value.set_text(metric.value)
        self.interval.set_text(metric.interval)
        self.coverage.set_text(metric.coverage)
        if metric.key != self.key:
            self.key = metric.key
            self.setToolTip(tooltip(f"{METRICS[metric.key].explanation}\nBelow the value is its 95% interval."))


class SummaryPanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.tiles, self.basis, self.notes = [_Tile() for _ in range(_TILES)], LineLabel("muted"), NotesView(workspace)
        self._findings: list[Note] = []
        self._tile_count = _TILES
        self._grid = QGridLayout()
        self._grid.setSpacing(6)
        self._halves = row(self._grid, (self.notes, 9), margins=(10, 0, 6, 7), spacing=14)
        self.setLayout(self._halves)
        self.unanswered = UnansweredButton(workspace)
        self.title_controls = [(self.unanswered, 0), (self.basis, 1)]
        self._arrange()
        workspace.settled.connect(self.invalidate)
        workspace.corrections_changed.connect(self.invalidate)
        workspace.analysis.arrived.connect(self.invalidate)

    def refresh(self, result: Result) -> None:
        provisional = self.workspace.provisional
        point = provisional.operating_point if provisional else None
        metrics = headline_metrics(result, self.workspace.known_intervals(), point)
        if other := other_shape_metric(self.workspace):
            metrics = [metrics[0], other, *(metric for metric in metrics[1:] if metric.key != "ap75")]
        if len(metrics) != self._tile_count:
            self._tile_count = len(metrics)
            self._arrange()
        for place, tile in enumerate(self.tiles):
            tile.setVisible(place < len(metrics))
        for tile, metric in zip(self.tiles, metrics, strict=False):
            tile.show_metric(metric)
            tile.coverage.setVisible(any(metric.coverage for metric in metrics))
            tile.setEnabled(provisional is None or metric.key in (point or ()))
        self.basis.set_text(headline_caption(result, point))
        self.unanswered.show_result(result)
        self._show_notes(result)

    def forget(self) -> None:
        self._findings = []

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        """A wide panel is one strip. A narrow one has the tiles in two rows, above the findings."""
        is_strip = self.width() >= _WIDTH_FOR_A_STRIP
        self._halves.setDirection(QBoxLayout.Direction.LeftToRight if is_strip else QBoxLayout.Direction.TopToBottom)
        self._halves.setStretch(0, (11 if self._tile_count > 1 else 2) if is_strip else 0)
        for index, tile in enumerate(self.tiles):
            self._grid.removeWidget(tile)
            self._grid.addWidget(tile, *divmod(index, _TILES if is_strip else _TILES // 2))

    def _show_notes(self, result: Result) -> None:
        """The last findings stay, greyed, until the next are known."""
        workspace, study = self.workspace, self.workspace.study
        assert study is not None
        work = partial(findings, study, only=result) if workspace.is_still else None
        found = workspace.analysis.get("findings", study.metrics_key, work)
        if isinstance(found, list):
            # The search takes longer than the checks, which therefore show first.
            work = partial(findings, study, only=result, searches=True) if workspace.is_still else None
            found = workspace.analysis.get("findings with slices", study.metrics_key, work) or found
        if found is not None:
            self._findings = [Note("findings-failed", found.reason)] if isinstance(found, Empty) else found
        of_study = (note for note in study_notes(study) if not note.severity and study.concerns_view(note))
        notes = (*self._findings, *of_study, *result.notes)
        if result.classes and result.classes.focus is not None:
            notes = (Note("all-classes", "The findings and notes are about all classes."), *notes)
        self.notes.show_notes(notes, self.theme.palette, is_outdated=found is None)
