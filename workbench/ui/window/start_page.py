"""What the window shows while nothing is open."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QWidget

from workbench.core.about import NAME
from workbench.core.resources import ICON
from workbench.model.recent import Recent, name_of
from workbench.readers.samples import SAMPLES, Sample
from workbench.ui.widgets.basic import column, menu_text, plain_label, row, tooltip
from workbench.utils.text import shortened

_WIDTH = 760
_CARDS_ACROSS = 3
_RECENT_SHOWN = 4


class _SampleCard(QPushButton):
    def __init__(self, sample: Sample, chosen: Callable[[Sample], object]) -> None:
        super().__init__()
        self._sample, self._chosen = sample, chosen
        self.setObjectName("card")
        self.setAccessibleName(f"{sample.name} sample")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFixedHeight(5 * self.fontMetrics().height() + 14)
        name = plain_label(sample.name.capitalize(), "title", scale=1.1)
        self.setLayout(
            column(name, plain_label(sample.description, "muted", wraps=True), None, margins=(14, 12, 10, 8))
        )
        self.clicked.connect(self._choose)

    def _choose(self) -> None:
        self._chosen(self._sample)


class StartPage(QWidget):
    open_asked = Signal()
    sample_chosen = Signal(object)

    recent_chosen = Signal(object)

    def __init__(self, recent: Recent) -> None:
        super().__init__()
        self._recent = recent
        icon = QLabel()
        icon.setPixmap(QIcon(str(ICON)).pixmap(56, 56))
        name = plain_label(NAME, "title", scale=2.1)
        heading = row(
            icon,
            column(name, plain_label("See where your model fails.", "muted", scale=1.2)),
            None,
            spacing=16,
        )

        open_button = QPushButton("Open files…")
        open_button.setObjectName("primary")
        open_button.clicked.connect(self.open_asked)
        lines = (
            plain_label("Drop prediction files here", scale=1.4),
            plain_label("A CSV, Excel, Parquet, JSON or NumPy table with the truth and the predictions,", "muted"),
            plain_label("or detections with their annotations and photos: COCO, YOLO, VOC and more.", "muted"),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drop_area = QFrame()
        drop_area.setObjectName("dropArea")
        words = column(*lines, margins=(0, 0, 0, 12), spacing=5)
        drop_area.setLayout(column(words, row(None, open_button, None), margins=(20, 24, 20, 24)))

        self.cards = {sample.name: _SampleCard(sample, self.sample_chosen.emit) for sample in SAMPLES}
        cards = QGridLayout()
        cards.setSpacing(10)
        for place, card in enumerate(self.cards.values()):
            cards.addWidget(card, *divmod(place, _CARDS_ACROSS))
            cards.setColumnStretch(place % _CARDS_ACROSS, 1)
        samples = column(plain_label("Or try a sample", "muted"), cards, spacing=8)
        self.links, self._lately = [QPushButton() for _ in range(_RECENT_SHOWN)], QWidget()
        for link in self.links:
            link.setObjectName("recent")
            link.setCursor(Qt.CursorShape.PointingHandCursor)
            link.clicked.connect(self._reopen)
        self._lately.setLayout(column(plain_label("Recent", "muted"), *self.links, spacing=2))
        content = QWidget()
        content.setMaximumWidth(_WIDTH)
        content.setLayout(column(None, heading, drop_area, self._lately, samples, None, spacing=18))
        self.setLayout(row(None, (content, 100), None, margins=(20, 10, 20, 10)))
        recent.changed.connect(self._list_recent)
        self._list_recent()

    def _list_recent(self) -> None:
        self._requests = dict(zip(self.links, self._recent.requests, strict=False))
        self._lately.setVisible(bool(self._requests))
        for link in self.links:
            link.setVisible(link in self._requests)
        for link, request in self._requests.items():
            folder = request.state.inputs[0].parent
            link.setText(menu_text(f"{shortened(name_of(request), 64)}  ·  {shortened(folder.name, 30)}"))
            link.setToolTip(tooltip(str(folder)))

    def _reopen(self) -> None:
        self.recent_chosen.emit(next(each for link, each in self._requests.items() if link is self.sender()))
