"""The Readings to choose from, a card each."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QPushButton, QSizePolicy, QWidget

from workbench.ui.widgets.basic import column, plain_label
from workbench.utils.text import breakable


class _Card(QPushButton):
    def __init__(self, title: str, detail: str) -> None:
        super().__init__(autoDefault=False)
        self.setCheckable(True)
        self.setObjectName("reading")
        self.setAccessibleName(f"{title}. {detail}")
        labels = plain_label(breakable(title), "title", wraps=True), plain_label(breakable(detail), "muted", wraps=True)
        for label in labels:
            label.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._layout = column(*labels[: 2 if detail else 1], margins=(12, 8, 10, 8), spacing=2)
        self.setLayout(self._layout)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return self._layout.sizeHint()


class ReadingCards(QWidget):
    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.cards: list[QPushButton] = []
        self._group = QButtonGroup(self)
        self._group.idClicked.connect(self.chosen)
        self._layout = column(spacing=8)
        self.setLayout(self._layout)

    def show_readings(self, texts: Sequence[tuple[str, str]]) -> None:
        """Shows a card for each title and detail."""
        for card in self.cards:
            self._group.removeButton(card)
            card.hide()
            card.deleteLater()
        self.cards = [_Card(title, detail) for title, detail in texts]
        for place, card in enumerate(self.cards):
            self._group.addButton(card, place)
            self._layout.addWidget(card)

    def mark(self, place: int | None) -> None:
        """Marks the card of the Reading in force, or none if the user has made another."""
        self._group.setExclusive(False)
        for index, card in enumerate(self.cards):
            card.setChecked(index == place)
        self._group.setExclusive(True)
