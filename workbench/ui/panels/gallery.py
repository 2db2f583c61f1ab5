"""The pictures behind the selection."""

from PySide6.QtWidgets import QComboBox, QWidget

from workbench.evaluation.capabilities import HasImages
from workbench.evaluation.result import Result
from workbench.evaluation.selection import FALSE_NEGATIVES, FALSE_POSITIVES, TRUE_POSITIVES, BoxSelection
from workbench.figures.gallery import Gallery
from workbench.figures.spec import FigureSpec
from workbench.figures.view import Order, choice_words
from workbench.model.workspace import Workspace
from workbench.ui.canvas.gallery import GalleryCanvas
from workbench.ui.widgets.basic import LineLabel, column, toggle_button, tool_button
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.theme import Theme
from workbench.utils.progress import no_progress

_GROUPS = {"False positives": FALSE_POSITIVES, "Missed": FALSE_NEGATIVES, "Hits": TRUE_POSITIVES}


class GalleryPanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.caption, self.canvas, self.order = (
            LineLabel("muted", shrinks=True),
            GalleryCanvas(workspace.thumbnails),
            QComboBox(),
        )
        self.groups = {
            title: toggle_button(title, f"{title} of the class in view", self._choose_group) for title in _GROUPS
        }
        self.order.addItems(list(map(choice_words, Order)))
        self.order.setAccessibleName("Order of the gallery")
        self._has_boxes = isinstance(workspace.result, HasImages)
        self.locate = tool_button("Locate…", "Choose the folder that holds the pictures", self.ask_for_photos, "quiet")
        own: list[QWidget] = [*self.groups.values(), self.order]
        for control in (*own, self.locate):
            control.setParent(self)
            control.setVisible((control in own) == self._has_boxes)
        self.title_controls = [(self.caption, 1), *own, self.locate]
        self._subject: object = None
        self.setLayout(column(self.canvas, margins=(10, 3, 2, 0)))
        self.setFocusProxy(self.canvas)
        self.order.activated.connect(self._choose_order)
        self.canvas.chosen.connect(self._show_item)
        self.canvas.opened.connect(workspace.browser.reveal)
        workspace.current_item_changed.connect(self._mark)

    def refresh(self, result: Result) -> None:
        study, view = self.workspace.study, self.workspace.view
        assert study is not None
        gallery, subject = (
            self.figure.describe(study, view, no_progress),
            (view.selection, view.order, view.image_folder),
        )
        assert isinstance(gallery, Gallery)
        self.canvas.show_gallery(gallery, self.theme.palette, from_the_top=subject != self._subject)
        self._subject = subject
        self._mark()
        self.caption.set_text(gallery.caption)
        self.order.setCurrentText(choice_words(view.order))
        for title, button in self.groups.items():
            button.setChecked(view.selection == BoxSelection(_GROUPS[title], self.workspace.state.settings.focus))

    def forget(self) -> None:
        self._subject = None
        self.canvas.show_gallery(None, self.theme.palette, from_the_top=True)

    def _mark(self) -> None:
        browser = self.workspace.browser
        self.canvas.mark(browser.image_index if self._shows_images else browser.item_index)

    @property
    def _shows_images(self) -> bool:
        return self._has_boxes and self.workspace.view.order is Order.WHOLE_IMAGES

    def _show_item(self, item: int) -> None:
        browser = self.workspace.browser
        (browser.show_image if self._shows_images else browser.choose_item)(item)

    def _choose_group(self) -> None:
        title, button = next(each for each in self.groups.items() if each[1] is self.sender())
        if button.isChecked():
            self.workspace.select(BoxSelection(_GROUPS[title], self.workspace.state.settings.focus))
        else:
            self.workspace.clear_selection()

    def _choose_order(self, index: int) -> None:
        self.workspace.adjust(order=list(Order)[index])
