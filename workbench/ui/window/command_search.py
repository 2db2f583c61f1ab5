"""Finding any command, panel or class by typing part of its name."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QMenu, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.ui.widgets.basic import column

_MOST_SHOWN = 60


@dataclass(frozen=True)
class Entry:
    name: str
    keys: str  # its shortcut
    run: Callable[[], object]


def menu_entries(menus: Iterable[QMenu]) -> Iterator[Entry]:
    """Yields the commands that can be used now, from the menus and their submenus."""
    for menu in filter(QMenu.isEnabled, menus):
        for action in menu.actions():
            if isinstance(submenu := action.menu(), QMenu):
                for entry in menu_entries([submenu]):
                    yield replace(entry, name=f"{_words(action.text())}: {entry.name}")
            elif action.isEnabled() and action.isVisible() and action.text():
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                yield Entry(_words(action.text()), keys, action.trigger)


def _words(text: str) -> str:
    return re.sub("&(.)", r"\1", text.partition("\t")[0])


class CommandSearch(QDialog):
    def __init__(self, entries: Sequence[Entry], window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._entries, self._found = entries, list(entries)
        self.setObjectName("commands")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.field = QLineEdit(placeholderText="Type a command, a panel or a class")
        self.field.setObjectName("filter")
        self.field.setAccessibleName("Search the commands")
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("The commands that were found")
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setColumnWidth(0, 400)
        self.setLayout(column(self.field, self.list, margins=(10, 10, 10, 10), spacing=8))
        self.resize(560, 380)
        self.move(window.mapToGlobal(QPoint((window.width() - self.width()) // 2, 70)))
        self.field.textChanged.connect(self._search)
        self.field.returnPressed.connect(self._run)
        self.list.clicked.connect(self._run)
        self._search("")
        self.field.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _search(self, text: str) -> None:
        words = text.casefold().split()
        found = [each for each in self._entries if all(word in each.name.casefold() for word in words)]
        self._found = (sorted(found, key=lambda each: len(each.name)) if words else found)[:_MOST_SHOWN]
        self.list.clear()
        for entry in self._found:
            item = QTreeWidgetItem(self.list, [entry.name, entry.keys])
            item.setForeground(1, self.palette().placeholderText())
            item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 8))
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)

    def _run(self) -> None:
        if (place := self.list.currentIndex().row()) >= 0:
            self.close()
            self._found[place].run()
