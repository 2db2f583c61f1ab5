"""What the window shows while nothing is open."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPaintEvent, QPixmap
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel, QPushButton, QSizePolicy, QWidget

from workbench.core.about import NAME
from workbench.core.resources import ICON
from workbench.model.recent import Recent, name_of
from workbench.readers.samples import SAMPLES, Sample
from workbench.ui.widgets.basic import column, menu_text, plain_label, row, tooltip
from workbench.ui.widgets.labels import LineLabel

_PICTURE = QSize(288, 120)  # half the files' size, so that they are sharp at scale 2
_LEAST_PICTURE_HEIGHT = 48
_CORNER_RADIUS = 7  # inside the card's border
_CARDS_ACROSS, _GAP = 4, 16
_WIDTH = _CARDS_ACROSS * (_PICTURE.width() + 2 + _GAP) - _GAP
_RECENT_SHOWN = 4
_DROP_AREA_LINES = 12  # its greatest height, in lines of text
_INSET = 8  # of a recent entry's text


def _tint(widget: QWidget, opacity: float) -> QColor:
    colour = widget.palette().link().color()
    colour.setAlphaF(opacity)
    return colour


class _Preview(QWidget):
    """A sample's picture fills the widget. Where room is short, an image is cropped and a chart is made smaller."""

    def __init__(self, sample: Sample) -> None:
        super().__init__()
        self._picture = QPixmap(str(sample.preview))
        self.setMinimumHeight(_LEAST_PICTURE_HEIGHT)

    def sizeHint(self) -> QSize:
        return _PICTURE

    def paintEvent(self, event: QPaintEvent) -> None:
        # The outline runs past the bottom edge, so that only the upper corners are round.
        outline = QPainterPath()
        outline.addRoundedRect(self.rect().adjusted(0, 0, 0, _CORNER_RADIUS), _CORNER_RADIUS, _CORNER_RADIUS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(outline, self._filling())

    def _filling(self) -> QPixmap:
        """Returns the picture on its ground, in the screen's own pixels."""
        size = self.size() * self.devicePixelRatioF()
        filling = QPixmap(size)
        filling.fill(_tint(self, 0.07))
        if not self._picture.isNull():
            modes = Qt.AspectRatioMode
            mode = modes.KeepAspectRatio if self._picture.hasAlphaChannel() else modes.KeepAspectRatioByExpanding
            scaled = self._picture.scaled(size, mode, Qt.TransformationMode.SmoothTransformation)
            spare = size - scaled.size()
            with QPainter(filling) as painter:
                painter.drawPixmap(spare.width() // 2, spare.height() // 2, scaled)
        filling.setDevicePixelRatio(self.devicePixelRatioF())
        return filling


class _RecentLink(QPushButton):
    """The link names what was opened and its folder, both cut to fit."""

    def __init__(self) -> None:
        super().__init__()
        self._name = self._folder = ""
        self.setObjectName("recent")
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_entry(self, name: str, folder: Path) -> None:
        self._name, self._folder = name, folder.name
        self.setText(menu_text(f"{name}  ·  {folder.name}"))
        self.setToolTip(tooltip(f"{name}\n{folder}"))

    def paintEvent(self, event: QPaintEvent) -> None:
        room, metrics = self.rect().adjusted(_INSET, 0, -_INSET, 0), self.fontMetrics()
        # The style sheet turns every text colour of the link's own palette blue.
        palette = self.window().palette()
        folder = metrics.elidedText(self._folder, Qt.TextElideMode.ElideRight, room.width() // 3)
        left = room.width() - metrics.horizontalAdvance(folder) - _INSET
        name = metrics.elidedText(self._name, Qt.TextElideMode.ElideMiddle, left)
        line = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
        with QPainter(self) as painter:
            if self.underMouse() or self.hasFocus():
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(_tint(self, 0.14))
                painter.drawRoundedRect(self.rect(), 4, 4)
            painter.setPen(palette.link().color())
            painter.drawText(room, line, name)
            painter.setPen(palette.placeholderText().color())
            painter.drawText(room, line | Qt.AlignmentFlag.AlignRight.value, folder)


class _SampleCard(QPushButton):
    def __init__(self, sample: Sample, chosen: Callable[[Sample], object]) -> None:
        super().__init__()
        self._sample, self._chosen = sample, chosen
        self.setObjectName("card")
        self.setAccessibleName(f"{sample.name} sample")
        self.setAccessibleDescription(sample.description)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        description = LineLabel("muted")
        description.set_text(sample.description)
        name = plain_label(sample.name.capitalize(), "title", scale=1.1)
        words = column(name, description, margins=(13, 9, 10, 11), spacing=1)
        self._content = column((_Preview(sample), 1), words, margins=(1, 1, 1, 1), spacing=0)
        self.setLayout(self._content)
        self.clicked.connect(self._choose)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()

    def _choose(self) -> None:
        self._chosen(self._sample)


class StartPage(QWidget):
    open_asked = Signal()
    folder_asked = Signal()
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
        self.folder_button = QPushButton("Open a folder…")
        self.folder_button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Minimum)  # as tall as the other
        self.folder_button.clicked.connect(self.folder_asked)
        lines = (
            plain_label("Drop prediction files or a project's folder here", scale=1.4),
            plain_label("A CSV, Excel, Parquet, JSON or NumPy table with the truth and the predictions,", "muted"),
            plain_label(
                "or boxes, masks, keypoints or label images with their truth: COCO, YOLO, VOC and more.", "muted"
            ),
        )
        for line in lines:
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        drop_area = QFrame()
        drop_area.setObjectName("dropArea")
        words = column(*lines, margins=(0, 0, 0, 10), spacing=5)
        drop_area.setLayout(
            column(
                None, words, row(None, open_button, self.folder_button, None, spacing=8), None, margins=(12, 14, 12, 14)
            )
        )

        self.links, self._lately = [_RecentLink() for _ in range(_RECENT_SHOWN)], QFrame()
        for link in self.links:
            link.clicked.connect(self._reopen)
        title = row(plain_label("Recent", "title", scale=1.1), margins=(_INSET, 0, 0, 4))
        self._lately.setLayout(column(title, *self.links, None, margins=(6, 14, 0, 0), spacing=4))
        self._lately.setMaximumWidth(_PICTURE.width() + 2)
        own_files = QWidget()
        own_files.setLayout(row((drop_area, 1), (self._lately, 1), spacing=_GAP))
        own_files.setMaximumHeight(_DROP_AREA_LINES * self.fontMetrics().height())

        self.cards = {sample.name: _SampleCard(sample, self.sample_chosen.emit) for sample in SAMPLES}
        cards = QGridLayout()
        cards.setSpacing(_GAP)
        for place, card in enumerate(self.cards.values()):
            cards.addWidget(card, *divmod(place, _CARDS_ACROSS))
            cards.setColumnStretch(place % _CARDS_ACROSS, 1)
        samples = column(plain_label("Or try a sample", "title", scale=1.1), cards, spacing=8)
        content = QWidget()
        content.setMaximumWidth(_WIDTH)
        content.setLayout(column(None, heading, (own_files, 4), samples, None, spacing=18))
        self.setLayout(row(None, (content, 100), None, margins=(20, 8, 20, 8)))
        recent.changed.connect(self._list_recent)
        self._list_recent()

    def _list_recent(self) -> None:
        self._requests = dict(zip(self.links, self._recent.requests, strict=False))
        self._lately.setVisible(bool(self._requests))
        for link in self.links:
            link.setVisible(link in self._requests)
        for link, request in self._requests.items():
            link.show_entry(name_of(request), request.state.inputs[0].parent)

    def _reopen(self) -> None:
        self.recent_chosen.emit(next(each for link, each in self._requests.items() if link is self.sender()))
