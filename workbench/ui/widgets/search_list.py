"""A popup list that narrows as the user types, and runs the entry that is chosen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QTreeWidget, QTreeWidgetItem, QWidget

from workbench.ui.widgets.basic import column

_MOST_SHOWN = 60


@dataclass(frozen=True)
class Entry:
    name: str
    keys: str  # its shortcut
    run: Callable[[], object]


class SearchList(QDialog):
    def __init__(self, entries: Sequence[Entry], prompt: str, window: QWidget) -> None:
        super().__init__(window, Qt.WindowType.Popup)
        self._entries, self._found = entries, list(entries)
        self.setObjectName("commands")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.field = QLineEdit(placeholderText=prompt)
        self.field.setObjectName("filter")
        self.field.setAccessibleName(prompt)
        self.list = QTreeWidget(columnCount=2)
        self.list.setHeaderHidden(True)
        self.list.setRootIsDecorated(False)
        self.list.setAccessibleName("What was found")
        self.list.setFrameShape(QFrame.Shape.NoFrame)
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        widest = max((self.fontMetrics().horizontalAdvance(each.name) for each in entries[:1000]), default=0)
        names_width = min(max(widest + 16, 240), 480)
        self.list.setColumnWidth(0, names_width)
        self.list.setColumnHidden(1, not (has_keys := any(each.keys for each in entries)))
        self.setLayout(column(self.field, self.list, margins=(10, 10, 10, 10), spacing=8))
        self.resize(names_width + (160 if has_keys else 40), 380)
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

    def entries_for(self, text: str) -> list[Entry]:
        """Returns what is listed for the typed text. Enter runs the first."""
        words = text.casefold().split()
        found = [each for each in self._entries if all(word in each.name.casefold() for word in words)]
        return sorted(found, key=lambda each: len(each.name)) if words else found

    def _search(self, text: str) -> None:
        self._found = self.entries_for(text)[:_MOST_SHOWN]
        self.list.clear()
        for entry in self._found:
            item = QTreeWidgetItem(self.list, [entry.name, entry.keys])
            item.setForeground(1, self.palette().placeholderText())
            item.setSizeHint(0, QSize(0, self.fontMetrics().height() + 8))
        line = self.fontMetrics().height() + 8
        self.setFixedHeight(self.field.sizeHint().height() + 34 + line * min(max(len(self._found), 1), 14))
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)

    def _run(self) -> None:
        if (place := self.list.currentIndex().row()) >= 0:
            self.close()
            self._found[place].run()
