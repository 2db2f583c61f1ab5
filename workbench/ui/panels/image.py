"""The image viewer."""

from PySide6.QtCore import QStringListModel
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QWidget

from workbench.core.images import PhotoSource
from workbench.evaluation.capabilities import HasImages
from workbench.figures.box_marks import Rectangle
from workbench.figures.photo import Photo
from workbench.figures.spec import FigureSpec
from workbench.figures.view import Colouring, Layer, choice_words
from workbench.model.workspace import Workspace
from workbench.ui.canvas.box_painting import BoxKey
from workbench.ui.canvas.photo import PhotoCanvas
from workbench.ui.widgets.basic import LineLabel, column, menu_button, plain_label, row, search_field, tool_button
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Theme


class ImagePanel(FigurePanel[Photo]):
    finder: QLineEdit

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.canvas, self.key = PhotoCanvas(), BoxKey()
        self.place, self.verdict = plain_label(), LineLabel(shrinks=True)
        self.previous = tool_button("‹", "Previous image (←)", self._step_back, "toggle")
        self.next = tool_button("›", "Next image (→)", self._step_on, "toggle")
        self.next_error = tool_button("Next error", "Next error (N); P goes back", self._step_error, "toggle")

        self._names = QStringListModel(self)
        self.finder = search_field("Find an image", "Find an image", self._names)

        menu, colourings = QMenu(self), QActionGroup(self)
        self.layers = {layer: menu.addAction(choice_words(layer)) for layer in Layer}
        menu.addSeparator()
        self.colourings = {
            each: colourings.addAction(menu.addAction(f"Colour by {choice_words(each)}")) for each in Colouring
        }
        menu.addSeparator()
        self.side_by_side = menu.addAction("The other model beside")
        for action in menu.actions():
            action.setCheckable(True)
        self.title_controls = [
            row(self.previous, self.next, self.place, margins=(0, 0, 4, 0), spacing=3),
            (self.finder, 1),
            menu_button("Show", "Which boxes are drawn, and in what colours", menu),
            tool_button("Fit", "Fit the photo (0)", self.canvas.fit, "quiet"),
        ]

        self.problem, self.locate, self._problem_bar = LineLabel(), QPushButton("Locate the photos…"), QWidget()
        self._problem_bar.setLayout(row((self.problem, 1), self.locate))
        self._problem_bar.hide()
        why = row((self.verdict, 1), self.next_error)
        self.beside, self._baseline_side = PhotoCanvas(), QWidget()
        self.run_names = LineLabel("title"), LineLabel("title")
        self._baseline_side.setLayout(column(self.run_names[1], (self.beside, 1), spacing=2))
        self._baseline_side.hide()
        own_side, photos = QWidget(), QWidget()
        own_side.setLayout(column(self.run_names[0], (self.canvas, 1), spacing=2))
        photos.setLayout(row((own_side, 1), (self._baseline_side, 1)))
        self.canvas.link(self.beside)
        parts = (self._problem_bar, (photos, 1), why, self.key)
        self.body.setLayout(column(*parts, margins=(10, 2, 10, 2), spacing=3))
        self.setFocusProxy(self.canvas)

        browser = workspace.browser
        for canvas in (self.canvas, self.beside):
            canvas.stepped.connect(browser.step_image)
            canvas.error_stepped.connect(browser.step_error)
        self.canvas.box_chosen.connect(browser.choose_item)
        self.finder.textEdited.connect(self._offer_names)
        self.finder.returnPressed.connect(self._find)
        menu.triggered.connect(self._follow_menu)
        self.locate.clicked.connect(self.ask_for_photos)
        workspace.photos.arrived.connect(self._take_photo)
        workspace.current_item_changed.connect(self.invalidate)
        workspace.settled.connect(self._look_around)
        browser.revealed.connect(self._reveal)

    def draw(self, description: Photo | None) -> None:
        view = self.workspace.view
        decoded = self.workspace.photos.get(description.source) if description else None
        beside = description and description.beside
        self._baseline_side.setVisible(beside is not None)
        self.run_names[0].setVisible(beside is not None)
        self.beside.show_photo(beside, decoded if beside else None, self.theme.palette)
        self.canvas.show_photo(description, decoded, self.theme.palette)
        for label, photo in zip(self.run_names, (description, beside), strict=True):
            label.set_text(f"{photo.run} · {photo.caption}" if photo else "")
        self.side_by_side.setChecked(view.side_by_side)
        self.side_by_side.setEnabled(bool(self.workspace.result and self.workspace.result.baseline))
        self.colourings[view.colouring].setChecked(True)
        for layer, action in self.layers.items():
            action.setChecked(layer in view.layers)
        if description is None:
            return
        self._look_around()
        if not (self.finder.hasFocus() and self.finder.isModified()):
            self.finder.setText(description.source.name)
        self.verdict.set_text(description.verdict or f"{description.caption}. Click a box to see why.")
        self.verdict.setEnabled(bool(description.verdict))
        self.key.show_key(description.key, description.iou)
        if decoded:
            self.problem.set_text(decoded.problem)
            self._problem_bar.setVisible(bool(decoded.problem))

    def forget(self) -> None:
        super().forget()
        self._names.setStringList([])

    @property
    def zoom(self) -> Rectangle | None:
        return self.canvas.window_on_content if self.canvas.is_zoomed else None

    def _look_around(self) -> None:
        """The images' order changes with every step of a drag, so it waits for the rest. Neighbours are read ahead."""
        workspace = self.workspace
        if self.description is None or self._stale:
            return
        if not workspace.is_still:
            workspace.photos.want([self.description.source])
            return
        order, place = workspace.browser.image_order()
        self.place.setText(f"{'–' if place is None else f'{place + 1:,}'} of {len(order):,}")
        self.previous.setEnabled(bool(place))
        self.next.setEnabled(len(order) > 0 and place != len(order) - 1)
        workspace.photos.want([self.description.source, *workspace.browser.neighbouring_photos()])

    def _take_photo(self, source: PhotoSource) -> None:
        if self.description and source == self.description.source:
            self.invalidate()

    def _offer_names(self) -> None:
        result = self.workspace.result
        if not self._names.rowCount() and isinstance(result, HasImages):
            self._names.setStringList(list(result.images.names))

    def _find(self) -> None:
        text = self.finder.text().strip()
        self.canvas.setFocus()
        self.workspace.browser.find_image(text)

    def _reveal(self) -> None:
        self.wanted.emit()
        self.canvas.reveal()

    def _follow_menu(self) -> None:
        self.workspace.adjust(
            layers=frozenset(layer for layer, action in self.layers.items() if action.isChecked()),
            colouring=next(each for each, action in self.colourings.items() if action.isChecked()),
            side_by_side=self.side_by_side.isChecked(),
        )

    def _step_back(self) -> None:
        self.workspace.browser.step_image(-1)

    def _step_on(self) -> None:
        self.workspace.browser.step_image(1)

    def _step_error(self) -> None:
        self.workspace.browser.step_error(1)
