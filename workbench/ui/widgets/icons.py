"""Icons, which take the colour of the text around them."""

import json
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QGuiApplication,
    QIcon,
    QPainter,
    QPaintEvent,
    QPixmap,
    QShowEvent,
)
from PySide6.QtWidgets import QMenu, QToolButton

from workbench.ui.widgets.basic import tooltip

_FONT_FILES = "materialdesignicons6-*"
_GLYPH_SHARE = 0.875  # of an icon's side


def icon(name: str, colour: QColor, side: int = 16) -> QIcon:
    """Returns the Material Design icon of that name."""
    faint = QColor(colour)
    faint.setAlphaF(0.3)
    drawn = QIcon()
    for scale in {1, *(screen.devicePixelRatio() for screen in QGuiApplication.screens())}:
        for mode, ink in ((QIcon.Mode.Normal, colour), (QIcon.Mode.Disabled, faint)):
            drawn.addPixmap(_glyph(name, ink, round(side * scale)), mode)
    return drawn


def _glyph(name: str, colour: QColor, pixels: int) -> QPixmap:
    family, codes = _icon_font()
    font, pixmap = QFont(family), QPixmap(pixels, pixels)
    font.setPixelSize(round(_GLYPH_SHARE * pixels))
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(font)
        painter.setPen(colour)
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
    return pixmap


@cache
def _icon_font() -> tuple[str, dict[str, str]]:
    """Returns the font's family, and each icon's character in hexadecimal."""
    # Only QtAwesome's files are used. Its code loads twelve fonts, and on Windows installs them for the user.
    package = find_spec("qtawesome")
    assert package is not None
    assert package.submodule_search_locations is not None
    codes, font = sorted(
        Path(package.submodule_search_locations[0], "fonts").glob(_FONT_FILES), key=lambda path: path.suffix
    )
    (family,) = QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(font)))
    return family, json.loads(codes.read_bytes())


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
