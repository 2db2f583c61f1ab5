"""Small widgets that keep users' text as text."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, QSize, QStringListModel, Qt
from PySide6.QtGui import QAction, QKeyEvent, QPainter, QPaintEvent, QTextOption
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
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
    scale_font(label, scale)
    return label


def scale_font(widget: QWidget, scale: float) -> None:
    if scale != 1:
        font = widget.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        widget.setFont(font)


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


def rule() -> QFrame:
    """Returns a thin line that parts the sections of a panel."""
    line = QFrame()
    line.setObjectName("rule")
    return line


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


class ChoiceBox(QComboBox):
    """A flat box that is as wide as its current text, and so looks like the buttons that open a menu."""

    def __init__(self, name: str) -> None:
        super().__init__(maxVisibleItems=24)
        self.setObjectName("choice")
        self.setAccessibleName(name)
        self.setToolTip(tooltip(name))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.currentTextChanged.connect(self.updateGeometry)

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().horizontalAdvance(self.currentText()) + 32, self.fontMetrics().height() + 10)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            painter.drawText(self.rect().adjusted(self.width() - 20, 0, -4, 0), Qt.AlignmentFlag.AlignCenter, "▾")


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
