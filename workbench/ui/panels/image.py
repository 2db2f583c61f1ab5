"""The image viewer."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, QStringListModel
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from workbench.core.geometry import Box
from workbench.core.images import PhotoSource
from workbench.evaluation.results.result import is_drawable
from workbench.figures.choices import Colouring, Layer, choice_words
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.photo import Photo
from workbench.figures.item_order import review_words
from workbench.figures.spec import FigureSpec
from workbench.figures.view import ViewName
from workbench.model.workspace import Workspace
from workbench.ui.canvas.box_editor import EditablePhotoCanvas
from workbench.ui.canvas.box_painting import BoxKey, ColourBar
from workbench.ui.canvas.photo import PhotoCanvas
from workbench.ui.widgets.basic import add_command, column, row, search_field
from workbench.ui.widgets.context_menus import add_item_commands
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.overlay_controls import OverlayControls
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.photo_panes import PhotoPanes
from workbench.ui.widgets.review_prompts import ask_choice
from workbench.ui.widgets.stepper import Stepper
from workbench.ui.widgets.theme import Theme
from workbench.ui.widgets.tone_button import ToneButton

_CLOSE_VIEWS = (ViewName.INSPECT, ViewName.REVIEW)


class ImagePanel(FigurePanel[Photo]):
    finder: QLineEdit

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.canvas = EditablePhotoCanvas()
        self.panes = PhotoPanes(self.canvas, workspace.photos)
        self.key, self.colour_bar = BoxKey(), ColourBar()
        self.stepper, self.verdict, self.reason = Stepper(workspace), Caption("title"), Caption()
        self._names = QStringListModel(self)
        self._framed: object = None
        self.finder = search_field("Find an image", "Find an image", self._names)
        self.finder.setObjectName("flat")
        self.finder.setMinimumWidth(130)
        self._has_labels = workspace.result is not None and not workspace.result.objects
        self.overlay = OverlayControls(workspace)
        layers = IconButton("layers-outline", "Which boxes are drawn, and in what colours", self._make_menu())
        layers.setParent(self)
        layers.setVisible(not self._has_labels)
        self.title_controls = [
            self.stepper,
            (self.finder, 1),
            self.colour_bar,
            layers,
            ToneButton(workspace),
            IconButton("fit-to-screen-outline", "Show the whole image (0)", self.canvas.fit),
        ]
        self._lay_out()
        self.overlay.setVisible(self._has_labels)
        self.setFocusProxy(self.canvas)
        self.setTabOrder(self.canvas, self.locate)  # Tab skips what comes before the focus proxy.

        self._connect(self.canvas)
        self.panes.added.connect(self._connect)
        self.canvas.box_chosen.connect(self._choose_box)
        self.canvas.box_moved.connect(workspace.review.redraw)
        self.canvas.box_drawn.connect(self._name_new_box)
        workspace.drawing_requested.connect(self._toggle_drawing)
        self.finder.textEdited.connect(self._offer_names)
        self.finder.returnPressed.connect(self._find)
        self.locate.clicked.connect(self.ask_for_photos)
        workspace.photos.arrived.connect(self._take_photo)
        workspace.settled.connect(self._look_around)

    def draw(self, description: Photo | None) -> None:
        view = self.workspace.view
        decoded = self.workspace.photos.get(description.source) if description else None
        self.canvas.can_edit = view.name in _CLOSE_VIEWS and is_drawable(self.workspace.result)
        self.panes.show_photo(description, (view.viewer.brightness, view.viewer.contrast), self.theme.palette.surface)
        if description is None:
            self._framed = None
            return
        if self._subject != self._framed:
            self._framed = self._subject
            self.canvas.frame_current()
        self._look_around()
        if not (self.finder.hasFocus() and self.finder.isModified()):
            self.finder.setText(description.source.name)
            self.finder.setCursorPosition(0)
        self.overlay.follow()
        self._explain(description)
        if decoded:
            self.problem.set_text(decoded.problem)
            self._problem_bar.setVisible(bool(decoded.problem))

    def _explain(self, photo: Photo) -> None:
        """The Inspector says the same, so the words show only in the views that lack it."""
        view = self.workspace.view
        hint = "Point at a pixel for its classes." if self._has_labels else "Click a box to see why."
        has_words = view.name not in _CLOSE_VIEWS
        self.verdict.set_text(self._review_words or photo.verdict or photo.caption if has_words else "")
        self.reason.set_text(photo.reason or hint if has_words else "")
        self.colour_bar.show_scale(photo.iou, photo.similarity_name)
        # The current box and its partner have labels that say what they are.
        is_plain = bool(photo.verdict) and photo.iou is not None and not view.viewer.shows_all
        self.key.show_key(tuple(region.key_entry for region in photo.regions) if is_plain else photo.key)

    def _connect(self, canvas: PhotoCanvas) -> None:
        browser = self.workspace.browser
        canvas.image_stepped.connect(browser.step_image)
        canvas.item_stepped.connect(browser.step_item)
        canvas.opened.connect(self._open)
        browser.boxes_hidden.connect(canvas.hide_boxes)

    def forget(self) -> None:
        super().forget()
        self._names.setStringList([])

    @property
    def zoom(self) -> Rectangle | None:
        return self.canvas.window_on_content if self.canvas.is_zoomed else None

    def zoom_to(self, part: Rectangle | None) -> None:
        self.canvas.show_window(part)

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        if (box := self.canvas.box_at(QPointF(self.canvas.mapFromGlobal(point)))) is not None:
            self._choose_box(box.number)
        add_item_commands(menu, self.workspace)
        if is_drawable(self.workspace.result):
            add_command(menu, "Draw a missing object\tD", self._toggle_drawing)
        add_command(menu, "Show the whole image", self.canvas.fit)

    @property
    def _subject(self) -> object:
        """The image is framed afresh whenever this changes."""
        view = self.workspace.view
        return view.image, view.item, view.name, view.viewer.side_by_side

    def _make_menu(self) -> QMenu:
        menu, colourings = QMenu(self), QActionGroup(self)
        self.layers = {layer: menu.addAction(choice_words(layer)) for layer in Layer}
        menu.addSeparator()
        self.colourings = {
            each: colourings.addAction(menu.addAction(f"Colour by {choice_words(each)}")) for each in Colouring
        }
        menu.addSeparator()
        self.shows_all = menu.addAction("All boxes at full strength\tA")
        self.side_by_side = menu.addAction("Both models side by side\tB")
        for action in menu.actions():
            action.setCheckable(True)
        menu.aboutToShow.connect(self._check_menu)
        menu.triggered.connect(self._follow_menu)
        return menu

    def _lay_out(self) -> None:
        self.problem, self.locate, self._problem_bar = Caption(""), QPushButton("Locate the images…"), QWidget()
        self._problem_bar.setLayout(row((self.problem, 1), self.locate, margins=(0, 0, 0, 0)))
        self.locate.setAccessibleName("Locate the images")
        self._problem_bar.hide()
        words = row(column(self.verdict, self.reason, spacing=0), self.overlay, spacing=8)
        words.setStretch(0, 1)
        below = column(self.key, words, spacing=0)
        self.body.setLayout(column(self._problem_bar, (self.panes, 1), below, margins=(10, 0, 10, 2), spacing=4))

    def _look_around(self) -> None:
        """The order changes with every step of a drag, so it waits for the rest. The next images are read ahead."""
        workspace = self.workspace
        if self.description is None or self._stale:
            return
        if not workspace.is_still:
            workspace.photos.want(self.description.sources)
            return
        self.stepper.follow()
        workspace.photos.want(self.description.sources, workspace.browser.neighbouring_images())

    def _choose_box(self, number: int | None) -> None:
        """A click leaves the image where it is."""
        if self.description and not self.description.is_baseline:
            window, was_zoomed = self.canvas.window_on_content, self.canvas.is_zoomed
            self.workspace.browser.choose_item(number, self.study.result)
            self.canvas.show_window(window if was_zoomed else None)

    @property
    def _review_words(self) -> str:
        result = self.study.result
        item = result.items.index_of(self.workspace.view.item)
        return review_words(result, self.workspace.view, item) if result is not None and item is not None else ""

    def _toggle_drawing(self) -> None:
        self.canvas.set_drawing(not self.canvas.is_drawing)

    def _name_new_box(self, box: Box) -> None:
        if (result := self.workspace.result) and result.images:
            add = partial(self.workspace.review.add_object, box)
            question = ask_choice(result.review.label_choices(0) or {}, "Type the new object's class", add, self)
            # It opens over the middle of the window, where it would hide the box.
            question.move(
                self.window().mapToGlobal(QPoint(self.window().width() - question.width(), 0)).x(), question.y()
            )
            question.destroyed.connect(self.canvas.forget_unnamed)

    def _open(self) -> None:
        if self.workspace.view.name in _CLOSE_VIEWS and self.canvas.is_framed:
            self.canvas.fit()
        else:
            self.workspace.inspect()
            self.canvas.frame_current()

    def _take_photo(self, source: PhotoSource) -> None:
        if self.description and source in self.description.sources:
            self.invalidate()

    def _offer_names(self) -> None:
        result = self.workspace.result
        if not self._names.rowCount() and result is not None and result.images is not None:
            self._names.setStringList(list(result.images.all.names))

    def _find(self) -> None:
        text = self.finder.text().strip()
        self.canvas.setFocus()
        self.workspace.browser.find_image(text)

    def _check_menu(self) -> None:
        view, result = self.workspace.view, self.workspace.result
        self.shows_all.setChecked(view.viewer.shows_all)
        self.side_by_side.setChecked(view.viewer.side_by_side)
        self.side_by_side.setEnabled(bool(result and result.baseline))
        self.colourings[view.viewer.colouring].setChecked(True)
        for layer, action in self.layers.items():
            action.setChecked(layer in view.viewer.layers)

    def _follow_menu(self, action: QAction) -> None:
        view = self.workspace.view
        self.workspace.adjust(
            layers=view.viewer.layers ^ {layer for layer, each in self.layers.items() if each is action},
            colouring=next((name for name, each in self.colourings.items() if each is action), view.viewer.colouring),
            shows_all=view.viewer.shows_all != (action is self.shows_all),
            side_by_side=view.viewer.side_by_side != (action is self.side_by_side),
        )
