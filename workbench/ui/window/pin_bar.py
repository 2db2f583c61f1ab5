"""The pins, beside the panels. A click on one returns to the state that it was made in."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPixmap
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QMenu,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from workbench.figures.descriptions.palette import DARK
from workbench.model.pin_pictures import PinPictures
from workbench.model.workspace import Workspace
from workbench.ui.widgets.arrows import ENTER_KEYS
from workbench.ui.widgets.basic import add_command, column, plain_label, row, tooltip
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.review_prompts import ask_text
from workbench.ui.widgets.theme import Theme

_WIDTH, _PICTURE_HEIGHT, _PAD, _CAPTION_LINES = 214, 114, 5, 3
_WRAPPED = Qt.TextFlag.TextWordWrap | Qt.AlignmentFlag.AlignTop
_Index = QModelIndex | QPersistentModelIndex


class _CardPainter(QStyledItemDelegate):
    """Asks for a pin's picture only as its card is painted."""

    def __init__(self, cards: QListWidget, look: Callable[[int], QPixmap | str]) -> None:
        super().__init__(cards)
        self._look = look

    def sizeHint(self, option: QStyleOptionViewItem, index: _Index) -> QSize:
        metrics = option.fontMetrics
        text = metrics.boundingRect(QRect(0, 0, _WIDTH - 4 * _PAD - 4, 0), _WRAPPED, index.data()).height()
        return QSize(0, _PICTURE_HEIGHT + min(text, _CAPTION_LINES * metrics.lineSpacing()) + 3 * _PAD)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: _Index) -> None:
        colours, card = option.palette, option.rect.adjusted(_PAD, _PAD, -_PAD, -_PAD)
        picture = QRect(card.left(), card.top(), card.width(), _PICTURE_HEIGHT)
        painter.save()
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.fillRect(option.rect, colours.alternateBase())
        if isinstance(look := self._look(index.row()), str):
            painter.setPen(colours.placeholderText().color())
            painter.drawText(picture.adjusted(6, 4, -6, -4), _WRAPPED, look)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawPixmap(picture, look)
        painter.setPen(colours.alternateBase().color().darker(115))
        painter.drawRect(picture.adjusted(0, 0, -1, -1))
        painter.setPen(colours.text().color())
        painter.drawText(card.adjusted(2, _PICTURE_HEIGHT + _PAD, -2, 0), _WRAPPED, index.data())
        painter.restore()


class _Cards(QListWidget):
    key_pressed = Signal(object)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER_KEYS, Qt.Key.Key_Delete, Qt.Key.Key_F2):
            self.key_pressed.emit(event.key())
        else:
            super().keyPressEvent(event)


class PinBar(QFrame):
    chosen = Signal(object)  # the pin
    removed = Signal(object, int)  # the pin, and the place that it had

    def __init__(self, workspace: Workspace, theme: Theme) -> None:
        super().__init__()
        self._pins, self._theme, self._pictures = workspace.pins, theme, PinPictures(workspace)
        self.setObjectName("surface")
        self.setFixedWidth(_WIDTH)
        self.cards = _Cards()
        self.cards.setFrameShape(QFrame.Shape.NoFrame)
        self.cards.setMouseTracking(True)
        self.cards.setAccessibleName("Pins")
        self.cards.setItemDelegate(_CardPainter(self.cards, self._look))
        self.cards.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.cards.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.cards.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        words = "Pin a figure or an example with the pin in its title bar, or with Ctrl+D. Pins go into the report."
        self._hint = plain_label(words, "muted", wraps=True)
        self._hint.setMargin(10)
        self._hint.setAlignment(Qt.AlignmentFlag.AlignTop)
        close = IconButton("close", "Hide the pins", self.hide, 14)
        title = row(plain_label("Pins", "title"), None, close, margins=(10, 4, 3, 0))
        self.setLayout(column(title, (self._hint, 1), (self.cards, 1)))
        self.cards.clicked.connect(self._choose)
        self.cards.key_pressed.connect(self._take_key)
        self.cards.customContextMenuRequested.connect(self._offer_commands)
        self._pins.changed.connect(self._fill)
        self._pictures.arrived.connect(self.cards.viewport().update)
        self._fill()

    def _fill(self) -> None:
        current = self.cards.currentRow()
        self.cards.clear()
        for number, pin in enumerate(self._pins.pins, 1):
            self.cards.addItem(f"{number}. {pin.caption}")
            self.cards.item(number - 1).setToolTip(tooltip(pin.caption))
        self.cards.setCurrentRow(min(current, self.cards.count() - 1))
        self.cards.setVisible(bool(self._pins.pins))
        self._hint.setVisible(not self._pins.pins)

    def _look(self, place: int) -> QPixmap | str:
        pins = self._pins.pins
        look = self._pictures.get(pins[place], is_dark=self._theme.palette is DARK) if place < len(pins) else ""
        if not isinstance(look, bytes):
            return look or "Drawing…"
        pixmap = QPixmap()
        pixmap.loadFromData(look)
        return pixmap

    def _choose(self) -> None:
        self.chosen.emit(self._pins.pins[self.cards.currentRow()])

    def _take_key(self, key: int) -> None:
        if (place := self.cards.currentRow()) < 0:
            return
        if key == Qt.Key.Key_Delete:
            self._remove(place)
        elif key == Qt.Key.Key_F2:
            self._ask_caption(place)
        else:
            self._choose()

    def _offer_commands(self, point: QPoint) -> None:
        if (place := self.cards.indexAt(point).row()) < 0:
            return
        menu, last = QMenu(self), len(self._pins.pins) - 1
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        add_command(menu, "Edit the caption…\tF2", partial(self._ask_caption, place))
        add_command(menu, "Move up", partial(self._pins.move, place, place - 1)).setEnabled(place > 0)
        add_command(menu, "Move down", partial(self._pins.move, place, place + 1)).setEnabled(place < last)
        add_command(menu, "Remove\tDel", partial(self._remove, place))
        menu.popup(self.cards.viewport().mapToGlobal(point))

    def _ask_caption(self, place: int) -> None:
        ask_text(
            "Edit the caption", "Caption", self._pins.pins[place].caption, partial(self._pins.set_caption, place), self
        )

    def _remove(self, place: int) -> None:
        pin = self._pins.pins[place]
        self._pins.remove(place)
        self.removed.emit(pin, place)
