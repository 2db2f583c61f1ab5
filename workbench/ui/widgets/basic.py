"""Small widgets that keep users' text as text."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, QStringListModel, Qt
from PySide6.QtGui import QAction, QFontMetrics, QKeyEvent, QPainter, QPaintEvent, QTextOption
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSlider,
    QTextBrowser,
    QToolButton,
    QVBoxLayout,
    QWidget,
)


def plain_label(text: str = "", style: str = "", *, wraps: bool = False, scale: float = 1) -> QLabel:
    """`style` is a name in the theme's style sheet."""
    label = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    label.setObjectName(style)
    if scale != 1:
        font = label.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        label.setFont(font)
    return label


def tooltip(text: str) -> str:
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&")


def tool_button(text: str, hint: str, clicked: Callable[[], object] | None = None, style: str = "") -> QToolButton:
    button = QToolButton()
    button.setText(text)
    button.setToolTip(tooltip(hint))
    button.setAccessibleName(hint)
    button.setObjectName(style)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if clicked:
        button.clicked.connect(clicked)
    return button


def toggle_button(text: str, hint: str, clicked: Callable[[], object]) -> QToolButton:
    button = tool_button(text, hint, clicked, "toggle")
    button.setCheckable(True)
    return button


def menu_button(text: str, hint: str, menu: QMenu, style: str = "") -> QToolButton:
    button = tool_button(f"{text} ▾", hint, style=style)
    button.setMenu(menu)
    button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    return button


def dialog_buttons(dialog: QDialog, verb: str) -> tuple[QPushButton, QDialogButtonBox]:
    """The button that accepts the dialog, and the row that holds it beside Cancel."""
    buttons = QDialogButtonBox()
    accept = buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole)
    buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    return accept, buttons


def choice_box(entries: Iterable[tuple[str, str]], current: str | None) -> QComboBox:
    """The entries, each a text and its value, after "Automatic"."""
    box = QComboBox()
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(24)
    box.addItem("Automatic")
    for text, value in entries:
        box.addItem(text, str(value))
    box.setCurrentIndex(0 if current is None else max(box.findData(str(current)), 0))
    return box


def value_box(texts: Mapping[Any, str], current: str) -> QComboBox:
    """Returns a box of those texts, each with its value as a string."""
    box = QComboBox(maxVisibleItems=24)
    for value, text in texts.items():
        box.addItem(text, str(value))
    box.setCurrentIndex(max(box.findData(str(current)), 0))
    return box


def check_box(text: str, is_checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(is_checked)
    return box


class _AmountBox(QDoubleSpinBox):
    def textFromValue(self, value: float) -> str:
        return self.locale().toString(value, "g", 10)


def amount_box(name: str, value: float, low: float, high: float, decimals: int = 6) -> QDoubleSpinBox:
    """Shows no trailing zeros, and tells of a typed value only once it is whole."""
    box = _AmountBox(decimals=decimals, minimum=low, maximum=high)
    box.setKeyboardTracking(False)
    locale = box.locale()
    locale.setNumberOptions(locale.NumberOption.OmitGroupSeparator | locale.NumberOption.RejectGroupSeparator)
    box.setLocale(locale)
    box.setValue(value)
    box.setAccessibleName(name)
    box.setToolTip(tooltip(name))
    return box


def search_field(name: str, placeholder: str, names: QStringListModel) -> QLineEdit:
    """Offers the names that hold what is typed."""
    field = QLineEdit(placeholderText=placeholder)
    field.setObjectName("search")
    field.setAccessibleName(name)
    field.setToolTip(f"{name}: type its name, or part of it (Ctrl+F)")
    completer = QCompleter(names, field)
    completer.setFilterMode(Qt.MatchFlag.MatchContains)
    completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
    completer.activated.connect(field.returnPressed)
    field.setCompleter(completer)
    return field


def slider(name: str, low: int, high: int, width: int) -> QSlider:
    control = QSlider(Qt.Orientation.Horizontal)
    control.setRange(low, high)
    control.setAccessibleName(name)
    control.setToolTip(tooltip(name))
    control.setFixedWidth(width)
    return control


def show_position(control: QSlider, position: int) -> None:
    """Moves the slider without a signal, unless the user is holding it."""
    if not control.isSliderDown():
        with QSignalBlocker(control):
            control.setValue(position)


def add_command(menu: QMenu, text: str, run: Callable[[], object]) -> QAction:
    """Adds an entry to a menu that lasts only while it is open. The text may hold users' own words."""
    action = menu.addAction(menu_text(text))
    action.triggered.connect(lambda: run())
    return action


class TextPage(QTextBrowser):
    """Text that can be selected and scrolled. It leaves the left and right arrows for stepping through the items."""

    def __init__(self, name: str, margin: int) -> None:
        super().__init__(openLinks=False)
        self._page = ""
        self.setAccessibleName(name)
        self.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.document().setDocumentMargin(margin)

    def show_page(self, page: str) -> None:
        """The caller has escaped all users' text in the HTML."""
        if page != self._page:
            self._page = page
            self.setHtml(page)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            event.ignore()
        else:
            super().keyPressEvent(event)


Part = QWidget | QLayout | tuple[QWidget, int] | None
_Margins = tuple[int, int, int, int]


def row(*parts: Part, margins: _Margins = (0, 0, 0, 0), spacing: int = 4) -> QBoxLayout:
    """A part may come with its stretch; None is empty room."""
    return _filled(QHBoxLayout(), parts, margins, spacing)


def column(*parts: Part, margins: _Margins = (0, 0, 0, 0), spacing: int = 4) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, margins, spacing)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], margins: _Margins, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(*margins)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(*(part if isinstance(part, tuple) else (part, 0)))
    return layout


def elided(text: str, metrics: QFontMetrics, width: int) -> str:
    """Returns what fits of the text. Its parts between dots go whole, since a number that is cut short misleads."""
    parts = text.split(" · ")
    while len(parts) > 1 and metrics.horizontalAdvance(text) > width:
        parts.pop()
        text = " · ".join((*parts, "…"))
    return metrics.elidedText(text, Qt.TextElideMode.ElideRight, width)


class LineLabel(QWidget):
    """One line that never resizes its neighbours.

    Too long a text `shrinks`, or else ends in an ellipsis; it is whole in the tooltip.
    """

    def __init__(self, style: str = "", *, shrinks: bool = False) -> None:
        super().__init__()
        self._smallest = 0.78 if shrinks else 1
        self.setObjectName(style)
        self._text = ""

    def text(self) -> str:
        return self._text

    def set_text(self, text: str) -> None:
        if text != self._text:
            self._text = text
            self.setToolTip(tooltip(text))
            self.setAccessibleName(text)
            self.update()

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        font, needed = self.font(), self.fontMetrics().horizontalAdvance(self._text)
        if needed > self.width() >= needed * self._smallest:
            font.setPointSizeF(font.pointSizeF() * 0.96 * self.width() / needed)
        with QPainter(self) as painter:
            painter.setFont(font)
            shown = elided(self._text, painter.fontMetrics(), self.width())
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, shown)
