"""Light and dark. Qt's widgets and the plots take their colours from the figures' palette."""

from enum import StrEnum

from PySide6.QtCore import QObject, QSettings, Qt, Signal
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QWidget

from workbench.figures.descriptions.palette import DARK, LIGHT, Palette

_STYLE = """
QMainWindow::separator {{ background: {window}; width: 8px; height: 8px; }}
QMainWindow::separator:hover {{ background: {border}; }}
QMenuBar, QToolBar, QStatusBar {{ background: {window}; border: none; }}
QToolBar {{ spacing: 6px; padding: 1px 6px; }}
QToolBar::separator {{ background: {border}; width: 1px; margin: 4px; }}
QStatusBar::item {{ border: none; }}
QToolTip {{ background: {surface}; color: {text}; border: 1px solid {border}; padding: 4px; }}
QToolButton {{ border: 1px solid transparent; border-radius: 6px; padding: 2px 6px; }}
QToolButton:hover {{ background: {grid}; border-color: {border}; }}
QToolButton:focus {{ border-color: {accent}; }}
QToolButton:checked {{ background: {selected}; }}
QToolButton::menu-indicator {{ image: none; }}
QToolButton#qt_toolbar_ext_button {{ padding: 0; background: {border}; }}
QToolButton#toggle {{ border-color: {border}; padding: 1px 4px; }}
QToolButton#toggle:checked, QToolButton#toggle:focus {{ border-color: {accent}; }}
QToolButton#icon {{ padding: 2px 1px; }}
QToolButton#badge {{ background: {warning}; border-radius: 9px; padding: 1px 5px; }}
QFrame#views {{ background: {selected}; border-radius: 6px; }}
QToolButton#view {{ color: {muted}; padding: 2px 7px; border-radius: 5px; }}
QToolButton#view:hover {{ color: {text}; background: transparent; border-color: transparent; }}
QToolButton#view:checked {{ color: {text}; background: {surface}; border-color: {border}; }}
QToolButton#view:focus {{ border-color: {accent}; }}
QToolButton#link {{ color: {link}; padding: 1px 0; }}
QToolButton#link:hover {{ background: transparent; border-color: transparent; text-decoration: underline; }}
QToolButton#count {{ background: {surface}; border-color: {border}; border-radius: 10px; padding: 1px 5px; }}
QToolButton#count:checked {{ background: {selected}; border-color: {accent}; }}
QToolButton#count:hover, QToolButton#count:focus {{ border-color: {accent}; }}
QToolButton#tag {{ border-color: {border}; border-radius: 10px; padding: 1px 4px; }}
QToolButton#tag:checked, QToolButton#tag:focus {{ border-color: {accent}; }}
QToolButton#quiet {{ color: {muted}; padding: 1px 0; }}
QToolButton#chip {{ background: {accent}; color: {surface}; border-radius: 9px; padding: 0 8px; }}
QToolButton#unanswered {{ background: {warning}; padding: 1px 18px 1px 6px; }}
QToolButton#unanswered::menu-button {{ border: none; width: 16px; }}
QToolButton#raised {{ background: {surface}; border-color: {border}; padding: 2px 6px; }}
QToolButton#raised:hover, QToolButton#raised:focus {{ border-color: {accent}; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QCheckBox::indicator:unchecked {{ width: 12px; height: 12px; border: 1px solid {muted}; background: {surface}; }}
QTabWidget::pane {{ border: none; }}
QTabBar {{ qproperty-drawBase: 0; }}
QTabBar::tab {{ color: {muted}; padding: 4px 10px; border: none; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; background: {surface}; border-bottom-color: {accent}; }}
QTabBar::tab:hover {{ color: {text}; }}
#titleBar QTabBar::tab {{ padding: 3px 0; margin-right: 12px; }}
/* A panel's title bar shows the tabs, so Qt's own take no room. */
#dockArea > QTabBar::tab {{ max-height: 0; min-height: 0; padding: 0; border: none; font-size: 1px; }}
QSlider::groove:horizontal {{ height: 4px; background: {border}; border-radius: 2px; }}
QSlider::sub-page:horizontal {{ background: {muted}; border-radius: 2px; }}
QSlider::handle:horizontal {{ width: 14px; margin: -5px 0; border-radius: 7px; background: {accent}; }}
QSlider::handle:horizontal:focus {{ background: {surface}; border: 3px solid {accent}; width: 8px; }}
QSlider::handle:horizontal:disabled, QSlider::sub-page:horizontal:disabled {{ background: {border}; }}
QLineEdit#flat {{ border: 1px solid transparent; border-radius: 4px; background: transparent; color: {muted}; }}
QLineEdit#search {{ border: 1px solid {border}; border-radius: 6px; padding: 2px 3px; }}
QLineEdit#flat:hover {{ border-color: {border}; }}
QLineEdit#flat:focus, QLineEdit#search:focus {{ border-color: {accent}; color: {text}; }}
QComboBox#choice {{
    background: {surface}; border: 1px solid {border}; border-radius: 6px;
    padding: 3px 18px 3px 8px; combobox-popup: 0;
}}
QComboBox#choice:hover, QComboBox#choice:focus {{ border-color: {accent}; }}
QComboBox#choice::drop-down {{ border: none; width: 0; }}
#commands {{ background: {surface}; border: 1px solid {border}; }}
QTableView, QTextBrowser {{ border: none; outline: none; }}
QAbstractScrollArea::corner {{ background: transparent; }}
QTableView::item {{ border: none; }}
QTableView::item:selected {{ background: {selected}; color: {text}; }}
QTableView#roomy::item {{ padding: 0 5px; }}
QTableView#roomy QHeaderView::section {{ padding: 3px 8px; }}
QHeaderView {{ background: {surface}; }}
QHeaderView::section {{
    background: {surface}; color: {muted}; border: none; border-bottom: 1px solid {border}; padding: 3px 4px;
}}
QScrollBar {{ background: transparent; }}
QScrollBar:vertical {{ width: 10px; }}
QScrollBar:horizontal {{ height: 10px; }}
QScrollBar::handle {{ background: {border}; border-radius: 3px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
#surface {{ background: {surface}; border-bottom-left-radius: 8px; border-bottom-right-radius: 8px; }}
#titleBar {{ background: {surface}; border-top-left-radius: 8px; border-top-right-radius: 8px; }}
#rule {{ background: {grid}; min-height: 1px; max-height: 1px; }}
#finding {{ border-radius: 6px; }}
#finding:hover, #finding:focus {{ background: {window}; }}
QLineEdit#filter {{ border: 1px solid {border}; border-radius: 6px; padding: 3px 6px; background: {surface}; }}
QLineEdit#filter:focus {{ border-color: {accent}; }}
QLineEdit#filter[applied="true"] {{ background: {selected}; border-color: {accent}; }}
#title {{ font-weight: 600; }}
#section {{ color: {muted}; font-weight: 600; }}
#muted {{ color: {muted}; }}
#readout {{ background: {surface}; border: 1px solid {border}; border-radius: 4px; padding: 4px 6px; }}
#banner {{ background: {selected}; border-left: 4px solid {accent}; }}
#banner[problem="true"] {{ background: {warning}; border-left-color: {gold}; }}
#dropArea {{ background: {surface}; border: 2px dashed {border}; border-radius: 12px; }}
QPushButton#card {{ background: {surface}; border: 1px solid {border}; border-radius: 8px; }}
QPushButton#card:hover, QPushButton#card:focus {{ border-color: {accent}; }}
#sheet {{ background: {surface}; border-radius: 8px; }}
QPushButton#reading {{ background: {surface}; border: 1px solid {border}; border-radius: 8px; }}
QPushButton#reading:hover {{ border-color: {accent}; }}
QPushButton#reading:checked {{ background: {window}; border: 2px solid {accent}; }}
QPushButton#primary:disabled {{ background: {border}; color: {muted}; }}
QPushButton#recent {{ border: none; border-radius: 4px; padding: 3px 0; color: {link}; text-align: left; }}
QPushButton#recent:hover, QPushButton#recent:focus {{ background: {surface}; }}
QPushButton#primary {{
    background: {accent}; color: {surface}; border: none; border-radius: 6px; padding: 8px 22px; font-weight: 600;
}}
"""


class Mode(StrEnum):
    SYSTEM = "Follow the system"
    LIGHT = "Light"
    DARK = "Dark"


class Theme(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, settings: QSettings, *, is_guest: bool = False) -> None:
        """A guest in another program's application leaves its palette alone, and is as light or dark as that is."""
        super().__init__(window)
        self._window, self._settings = window, settings
        self.mode = Mode.__members__.get(str(settings.value("theme")), Mode.SYSTEM)
        self.palette, self.is_guest = LIGHT, is_guest
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    def set_mode(self, mode: Mode) -> None:
        self.mode = mode
        self._settings.setValue("theme", mode.name)
        self._apply()

    def _apply(self) -> None:
        system_is_dark = QGuiApplication.styleHints().colorScheme() is Qt.ColorScheme.Dark
        is_dark = system_is_dark if self.mode is Mode.SYSTEM else self.mode is Mode.DARK
        if self.is_guest:
            is_dark = QGuiApplication.palette().window().color().lightnessF() < 0.5
        self.palette = palette = DARK if is_dark else LIGHT
        if not self.is_guest:
            QGuiApplication.setPalette(_widget_palette(palette))
        self._window.setStyleSheet(_STYLE.format(**vars(palette)))
        self.changed.emit()


def _widget_palette(palette: Palette) -> QPalette:
    role = QPalette.ColorRole
    widgets = QPalette(QColor(palette.surface), QColor(palette.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (palette.surface, (role.Base, role.ToolTipBase, role.HighlightedText)),
        (palette.window, (role.AlternateBase,)),
        (palette.text, texts),
        (palette.muted, (role.PlaceholderText,)),
        (palette.accent, (role.Highlight, role.Accent)),
        (palette.link, (role.Link,)),
    ):
        for each in roles:
            widgets.setColor(each, QColor(colour))
    for each in texts:
        widgets.setColor(QPalette.ColorGroup.Disabled, each, QColor(palette.muted))
    return widgets
