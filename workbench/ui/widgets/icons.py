"""Icons, which take the colour of the text around them."""

import os
from collections.abc import Callable

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPaintEvent, QPixmap, QPixmapCache, QShowEvent
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.ui.widgets.basic import tooltip


def icon(name: str, colour: QColor, side: int = 16) -> QIcon:
    """Returns the Material Design icon of that name. The fonts are loaded at the first call."""
    faint = QColor(colour)
    faint.setAlphaF(0.3)
    # QtAwesome's own icon would set its glyph afresh at every repaint.
    drawn = QIcon()
    for scale in {1, *(screen.devicePixelRatio() for screen in QGuiApplication.screens())}:
        for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, faint)):
            drawn.addPixmap(_glyph(name, ink, round(side * scale)), mode)
    return drawn


def _glyph(name: str, colour: QColor, pixels: int) -> QPixmap:
    os.environ.setdefault("QT_API", "pyside6")
    import qtawesome

    key, pixmap = f"icon {name} {colour.rgba()} {pixels}", QPixmap()
    if not QPixmapCache.find(key, pixmap):
        pixmap = qtawesome.icon(f"mdi6.{name}", color=colour).pixmap(QSize(pixels, pixels), 1.0)
        QPixmapCache.insert(key, pixmap)
    return pixmap


class IconButton(QToolButton):
    """A button that shows only an icon. The `hint` is its tooltip, and its name for a screen reader."""

    def __init__(self, name: str, hint: str, clicked: Callable[[], object] | QMenu, side: int = 16) -> None:
        super().__init__()
        self._drawn: tuple[str, QColor] | None = None
        self._is_quiet = False
        self.setObjectName("icon")
        self.setIconSize(QSize(side, side))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.show_as(name, hint)
        if isinstance(clicked, QMenu):
            self.setMenu(clicked)
            self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        else:
            self.clicked.connect(clicked)

    def show_as(self, name: str, hint: str) -> None:
        self._name = name
        self.setToolTip(tooltip(hint))
        self.setAccessibleName(hint)
        self._draw_icon()

    @property
    def is_quiet(self) -> bool:
        return self._is_quiet

    def set_quiet(self, is_quiet: bool) -> None:
        """A quiet button keeps its place, and can be reached by the Tab key, but is not drawn."""
        self._is_quiet = is_quiet
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._is_quiet:
            super().paintEvent(event)

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_icon()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange):
            self._draw_icon()

    def _draw_icon(self) -> None:
        colour = QGuiApplication.palette().placeholderText().color()
        if self.isVisible() and self._drawn != (self._name, colour):
            self._drawn = self._name, colour
            self.setIcon(icon(self._name, colour, self.iconSize().width()))
