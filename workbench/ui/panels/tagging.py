"""The current item's tags, and its look-alikes."""

from typing import cast

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QMenu

from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import ErrorSample, Similar
from workbench.figures.builders.tags import sample_progress
from workbench.figures.choices import Order
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.spec import FigureSpec
from workbench.figures.view import ViewName
from workbench.figures.wording import count_of_items
from workbench.model.workspace import Workspace
from workbench.tasks.registry import task_of
from workbench.ui.canvas.filmstrip import FilmstripCanvas
from workbench.ui.widgets.basic import column, row, tool_button, tooltip
from workbench.ui.widgets.labels import LineLabel
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.tag_chips import TagChips
from workbench.ui.widgets.tag_prompts import add_tag_commands
from workbench.ui.widgets.theme import Theme
from workbench.utils.progress import no_progress

_PAUSE_MILLISECONDS = 60  # longer than the gap between the repeats of a held key
_SAMPLE_HELP = 'The sample counts up to its first error without a tag. If you see no cause, tag it "unclear".'
_LOOK_ALIKES, _STRIP_HEIGHT = 5, 50


class TaggingPanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.chips, self.progress = TagChips(workspace), LineLabel("muted")
        self.cost = tool_button(
            "Cost of causes", "Rank the tags by what fixing their errors would gain", self._show_cost, "link"
        )
        self.sample = tool_button(
            "Random sample", "Tag errors in random order, for each cause's fair share", workspace.sample_errors, "link"
        )
        self.similar = tool_button(
            "Find similar (S)", "Show the look-alikes, right and wrong", workspace.similarity.find_similar, "link"
        )
        self.strip = FilmstripCanvas(workspace.thumbnails)
        self.strip.setAccessibleName("Look-alikes")
        self.strip.setFixedHeight(_STRIP_HEIGHT)
        self.strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.title_controls = [None, self.cost]
        links = row(self.similar, self.sample, (self.progress, 1), spacing=12)
        self.setLayout(column(self.chips, links, self.strip, None, margins=(12, 0, 12, 8)))
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.invalidate)
        for changed in (workspace.current_item_changed, workspace.similarity.compared_more):
            changed.connect(self._pause.start)
        for changed in (workspace.corrections_changed, workspace.browser.marks_changed):
            changed.connect(self.invalidate)
        self.chips.height_changed.connect(self._fit_height)
        self.strip.chosen.connect(workspace.similarity.find_similar)

    def refresh(self, result: Result) -> None:
        workspace, causes = self.workspace, result.causes
        counts = dict.fromkeys(workspace.tagging.names, (0, ""))
        for name in counts.keys() & result.tags.names:
            items = causes.listed(causes.having(name))
            counts[name] = len(items), count_of_items(result, items)
        self.chips.follow(counts, workspace.tagging.carried, is_enabled=bool(workspace.tagging.in_hand))
        is_sampling = workspace.view.selection == ErrorSample()
        self.progress.set_text(sample_progress(causes) if is_sampling else "")
        self.progress.setToolTip(tooltip(_SAMPLE_HELP) if is_sampling else "")
        self.cost.setVisible(bool(counts))
        self.sample.setText("Next to tag" if is_sampling else "Random sample")
        self.similar.setVisible(workspace.similarity.is_offered)
        self.similar.setEnabled(workspace.browser.item_index is not None)
        self._show_look_alikes()
        self._fit_height()

    def forget(self) -> None:
        self.strip.show_gallery(None, self.theme.palette, from_the_top=True)
        self.strip.hide()

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        if name := self.chips.name_at(point):
            add_tag_commands(menu, self.workspace, name)

    def _show_look_alikes(self) -> None:
        """Once it has shown any, the strip keeps its room, so that the buttons do not jump from item to item."""
        study, view = self.workspace.study, self.workspace.view
        similar, gallery = self.workspace.similarity.known_look_alikes(_LOOK_ALIKES), None
        if study and similar and (figure := task_of(study).figure("gallery")):
            own = view.with_values(
                selection=Similar(similar.ids[1:]), frozen=None, hides_reviewed=False, order=Order.ERRORS_FIRST
            )
            gallery = cast(Gallery, figure.describe(study, own, no_progress))
        self.strip.show_gallery(gallery, self.theme.palette, from_the_top=True)
        self.strip.setVisible(view.name is not ViewName.GALLERY and self.workspace.similarity.has_searched)

    def _fit_height(self) -> None:
        self.want_height(self.minimumSizeHint().height())

    def _show_cost(self) -> None:
        self.workspace.panel_wanted.emit("tags")
