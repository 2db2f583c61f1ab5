"""The pictures behind the selection."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Similar, has_own_order
from workbench.figures.choices import Order, choice_words
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.spec import FigureSpec
from workbench.figures.view import ViewName
from workbench.model.workspace import Workspace
from workbench.ui.canvas.filmstrip import FilmstripCanvas
from workbench.ui.canvas.gallery import GalleryCanvas
from workbench.ui.widgets.basic import ChoiceBox, add_command, column, row, show_position, slider, toggle_button
from workbench.ui.widgets.context_menus import add_item_commands
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.utils.progress import no_progress
from workbench.utils.text import joined

_ORDERS_OF_LABELS = {Order.ERRORS_FIRST: "By image"} | {
    order: choice_words(order) for order in (Order.LARGEST, Order.SMALLEST, Order.WHOLE_IMAGES)
}
_TILE_SIZES = (64, 300)


class _TilesPanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme, canvas: GalleryCanvas) -> None:
        super().__init__(figure, workspace, theme)
        self.canvas = canvas
        self._has_boxes = workspace.result is not None and workspace.result.objects is not None
        self._subject: object = None
        self.setFocusProxy(canvas)
        canvas.chosen.connect(self._show_item)
        canvas.several_chosen.connect(self._mark_several)
        workspace.browser.marks_changed.connect(self._mark)
        canvas.opened.connect(workspace.inspect)
        workspace.current_item_changed.connect(self._mark)

    def refresh(self, result: Result) -> None:
        self._show_tiles()

    def forget(self) -> None:
        self._subject = None
        self.canvas.show_gallery(None, self.theme.palette, from_the_top=True)

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        if self.canvas.choose_at(point):
            add_item_commands(menu, self.workspace)
        add_command(menu, "Locate the images…", self.ask_for_photos)

    def _show_tiles(self) -> Gallery:
        study, view = self.workspace.study, self.workspace.view
        assert study is not None
        # Look-alikes that are still coming in stay the same list.
        selection = view.selection.ids[:1] if isinstance(view.selection, Similar) else view.selection
        gallery = self.figure.shown(study, view, no_progress)
        subject = selection, view.gallery.order, self.workspace.similarity.is_grouped
        assert isinstance(gallery, Gallery)
        self.canvas.show_gallery(gallery, self.theme.palette, from_the_top=subject != self._subject)
        self._subject = subject
        self._mark()
        return gallery

    def _mark(self) -> None:
        if self._on_show:
            browser = self.workspace.browser
            self.canvas.show_several(browser.marked_images if self._shows_images else browser.marked_indices)
            self.canvas.mark(browser.image_index if self._shows_images else browser.item_index)
        else:
            self._stale = True

    @property
    def _shows_images(self) -> bool:
        return self._has_boxes and self.workspace.view.gallery.order is Order.WHOLE_IMAGES

    def _mark_several(self, items: Sequence[int]) -> None:
        browser = self.workspace.browser
        (browser.mark_images if self._shows_images else browser.mark)(items)

    def _show_item(self, item: int) -> None:
        browser = self.workspace.browser
        (browser.show_image if self._shows_images else browser.choose_item)(item)


class FilmstripPanel(_TilesPanel):
    has_title = False

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme, FilmstripCanvas(workspace.thumbnails))
        self.setLayout(column(self.canvas, margins=(8, 5, 8, 5)))


class GalleryPanel(_TilesPanel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme, GalleryCanvas(workspace.thumbnails))
        self.caption, self.order = Caption(), ChoiceBox("Order of the gallery")
        self._has_outcomes = self._has_boxes and not (workspace.result and workspace.result.run.is_labels_alone)
        self._orders = {order: choice_words(order) for order in Order} if self._has_outcomes else _ORDERS_OF_LABELS
        self.order.addItems(list(self._orders.values()))
        self.tile_size = slider("Size of the pictures", *_TILE_SIZES, 80)
        self.grouping = toggle_button("Group by appearance", "Put look-alikes together", self._toggle_grouping)
        # The Tab key enters the panel at the canvas, and would skip the controls that came before it.
        for part in (self.canvas, self.grouping, self.order):
            part.setParent(self)
        self.order.setVisible(self._has_boxes)
        above = row((self.caption, 1), self.grouping, self.order, self.tile_size, margins=(0, 0, 8, 0), spacing=8)
        self.setLayout(column(above, (self.canvas, 1), margins=(12, 0, 2, 6)))
        self._count = ""
        workspace.browser.marks_changed.connect(self._name_marks)
        workspace.similarity.compared_more.connect(self._name_marks)
        self.order.activated.connect(self._choose_order)
        self.tile_size.valueChanged.connect(self._resize_tiles)
        self.tile_size.sliderReleased.connect(self._resize_tiles)

    def refresh(self, result: Result) -> None:
        view = self.workspace.view
        show_position(self.tile_size, view.gallery.tile_size)
        self.canvas.set_tile_size(self.tile_size.value())
        self._count = self._show_tiles().caption
        self._name_marks()
        self.grouping.setVisible(self.workspace.similarity.is_offered and view.name is ViewName.GALLERY)
        self.grouping.setChecked(is_grouped := self.workspace.similarity.is_grouped)
        is_listed = is_grouped or has_own_order(view.selection)
        self.order.setItemText(0, "As listed" if is_listed else self._orders[Order.ERRORS_FIRST])
        self.order.setCurrentIndex(max(self.order.findText(self._orders.get(view.gallery.order, "")), 0))

    def _toggle_grouping(self) -> None:
        similarity = self.workspace.similarity
        (similarity.ungroup if similarity.is_grouped else similarity.group)()
        self.grouping.setChecked(similarity.is_grouped)

    def _name_marks(self) -> None:
        marked = self.workspace.browser.marked_count
        self.caption.set_text(
            f"{marked:,} marked" if marked else joined(self._count, self.workspace.similarity.coverage_words)
        )

    def _choose_order(self, index: int) -> None:
        self.workspace.adjust(order=list(self._orders)[index])

    def _resize_tiles(self) -> None:
        self.canvas.set_tile_size(self.tile_size.value())
        if not self.tile_size.isSliderDown():
            self.workspace.adjust(tile_size=self.tile_size.value())
