"""The current row's picture or text, large."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QMenu

from workbench.core.images import PhotoSource
from workbench.figures.descriptions.details import Details
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.canvas.photo import PhotoCanvas
from workbench.ui.widgets.basic import TextPage, add_command, column
from workbench.ui.widgets.context_menus import add_item_commands
from workbench.ui.widgets.labels import LineLabel
from workbench.ui.widgets.matches import highlighted, searched_words
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.photo_panes import Sharpener
from workbench.ui.widgets.stepper import Stepper
from workbench.ui.widgets.theme import Theme
from workbench.ui.widgets.tone_button import ToneButton

_LONGEST_TEXT = 100_000


class ExamplePanel(FigurePanel[Details]):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        self.canvas, self.page = PhotoCanvas(), TextPage("The row's text", margin=8)
        self.stepper, self.caption, self._tone = Stepper(workspace), LineLabel("muted"), ToneButton(workspace)
        font = self.page.font()
        font.setPointSizeF(font.pointSizeF() * 1.45)
        self.page.setFont(font)
        self.title_controls = [self.stepper, (self.caption, 1), self._tone]
        self.body.setLayout(column((self.canvas, 3), (self.page, 1), margins=(10, 2, 10, 6)))
        Sharpener(self.canvas, workspace.photos)
        for stepped in (self.canvas.item_stepped, self.canvas.image_stepped):
            stepped.connect(workspace.browser.step_item)
        workspace.photos.arrived.connect(self._take_photo)

    def draw(self, description: Details | None) -> None:
        workspace, source = self.workspace, description and description.picture
        decoded = workspace.photos.get(source) if source else None
        photo = description.photo if description else None
        self.canvas.setBackground(self.theme.palette.surface)
        self.canvas.show_photo(photo, decoded, (workspace.view.viewer.brightness, workspace.view.viewer.contrast))
        text = highlighted(
            description.text[:_LONGEST_TEXT] if description else "", searched_words(workspace), self.theme.palette
        )
        self.page.show_page(f'<p style="white-space: pre-wrap; line-height: 135%">{text}</p>')
        if description is None:
            return
        self.canvas.setVisible(source is not None)
        self._tone.setVisible(source is not None)
        self.page.setVisible(source is None or bool(text))
        self.setFocusProxy(self.canvas if source else self.page)
        self.stepper.follow()
        if source:
            self.caption.set_text((decoded and decoded.problem) or source.name)
            workspace.photos.want([source], workspace.browser.neighbouring_images())

    def add_commands(self, menu: QMenu, point: QPoint) -> None:
        add_item_commands(menu, self.workspace)
        add_command(menu, "Locate the images…", self.ask_for_photos)

    def _take_photo(self, source: PhotoSource) -> None:
        if self.description and source == self.description.picture:
            self.invalidate()
