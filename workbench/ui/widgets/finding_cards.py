"""The leading findings, each as a card with its title, its evidence and its first examples."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from PySide6.QtCore import QRect, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from workbench.evaluation.option_labels import offer_in
from workbench.evaluation.recalibrating import RECALIBRATE
from workbench.figures.descriptions.palette import LIGHT, Palette
from workbench.model.findings import Card
from workbench.model.thumbnails import ThumbnailStore
from workbench.model.workspace import Workspace
from workbench.tasks.findings import LEADING
from workbench.ui.canvas.filmstrip import FilmstripCanvas
from workbench.ui.widgets.arrows import ENTER_KEYS
from workbench.ui.widgets.basic import column, row, tool_button
from workbench.ui.widgets.labels import Caption

_PICTURE_SIDE = 50
_MARGINS = (6, 5, 6, 6)
_SPACING = 4


class _Examples(FilmstripCanvas):
    """As many whole pictures as fit. They do not scroll."""

    def __init__(self, thumbnails: ThumbnailStore) -> None:
        super().__init__(thumbnails)
        self.setAccessibleName("Examples")
        self.setMinimumWidth(0)
        self.setFixedHeight(_PICTURE_SIDE)
        self.viewport().setAutoFillBackground(False)

    @property
    def count(self) -> int:
        return min(super().count, (self.viewport().width() + 4) // self._pitch)

    def _is_highlighted(self, place: int) -> bool:
        return False

    def _fit_scroll_bar(self) -> None:
        self.verticalScrollBar().setRange(0, 0)


class FindingCard(QFrame):
    """A click, or Enter, shows its evidence."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.card: Card | None = None
        self.title, self.evidence, self.quote = Caption("title"), Caption(), Caption("")
        self.link = Caption()
        hint = "Add this model again, with probabilities that are fitted on its validation split"
        self.mend = tool_button("Recalibrate", hint, workspace.recalibrate, "toggle")
        self.examples = _Examples(workspace.thumbnails)
        font = self.quote.font()
        font.setItalic(True)
        self.quote.setFont(font)
        self.setObjectName("finding")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(
            column(
                self.title,
                self.evidence,
                self.quote,
                self.link,
                self.examples,
                row(self.mend, None),
                None,
                margins=_MARGINS,
                spacing=_SPACING,
            )
        )
        self.examples.chosen.connect(self._show_example)

    def show_card(self, card: Card, palette: Palette) -> None:
        self.card, finding = card, card.finding
        self.title.set_text(finding.title)
        self.evidence.set_text(finding.message)
        self.quote.set_text(card.quote and f"“{card.quote}”")
        self.link.set_text("" if card.pictures else card.link, palette.link)
        self.examples.show_gallery(card.pictures, palette, from_the_top=True)
        self.mend.setVisible(offer_in(finding.remedies) == RECALIBRATE)
        has_evidence = bool(finding.selection or finding.figure)
        self.setAccessibleName(finding.title)
        self.setToolTip("Show the evidence" if has_evidence else "")
        self.setCursor(Qt.CursorShape.PointingHandCursor if has_evidence else Qt.CursorShape.ArrowCursor)

    def forget(self) -> None:
        self.card = None
        self.examples.show_gallery(None, LIGHT, from_the_top=True)

    def height_at(self, width: int, *, with_examples: bool) -> int:
        labels = (self.title, self.evidence, self.quote, self.link) if with_examples else (self.title, self.evidence)
        heights = [label.height_at(width - _MARGINS[0] - _MARGINS[2]) for label in labels if label.text()]
        if with_examples and self.card and self.card.pictures:
            heights.append(_PICTURE_SIDE)
        if not self.mend.isHidden():
            heights.append(self.mend.sizeHint().height())
        return sum(heights) + _SPACING * (len(heights) - 1) + _MARGINS[1] + _MARGINS[3]

    def show_examples(self, are_shown: bool) -> None:
        self.quote.setVisible(are_shown and bool(self.quote.text()))
        self.link.setVisible(are_shown and bool(self.link.text()))
        self.examples.setVisible(are_shown and self.card is not None and self.card.pictures is not None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._show_evidence()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (*ENTER_KEYS, Qt.Key.Key_Space):
            self._show_evidence()
        else:
            super().keyPressEvent(event)

    def _show_evidence(self) -> None:
        if self.card:
            self._workspace.show_evidence(self.card.finding)

    def _show_example(self, item: int) -> None:
        self._show_evidence()
        self._workspace.browser.choose_item(item)


class FindingCards(QWidget):
    """It shows only whole cards. Where room is short the later ones lose their examples, and then give way."""

    fitted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.cards = [FindingCard(workspace) for _ in range(LEADING)]
        self.shown = 0
        self._count, self._line_colour = 0, QColor()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for card in self.cards:
            card.setParent(self)
            card.hide()

    def show_cards(self, cards: Sequence[Card], palette: Palette) -> None:
        self._count, self._line_colour = len(cards), QColor(palette.grid)
        for widget in self.cards:
            widget.forget()
        for widget, card in zip(self.cards, cards, strict=False):
            widget.show_card(card, palette)
        self._fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        """A thin line parts each card from the one above it."""
        with QPainter(self) as painter:
            for above, card in pairwise(self.cards[: self.shown]):
                if card.y() > above.y():
                    middle = (above.geometry().bottom() + card.y()) // 2
                    painter.fillRect(_MARGINS[0], middle, self.width() - 2 * _MARGINS[0], 1, self._line_colour)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        cards = self.cards[: self._count]
        is_a_row = self.width() > 3 * self.height()
        places = self._in_a_row(cards) if is_a_row else self._in_a_column(cards)
        for card, (place, with_examples) in zip(cards, places, strict=False):
            card.show_examples(with_examples)
            card.setGeometry(place)
        self.shown = len(places)
        for at, card in enumerate(self.cards):
            card.setVisible(at < self.shown)
        self.update()
        self.fitted.emit()

    def _in_a_column(self, cards: Sequence[FindingCard]) -> list[tuple[QRect, bool]]:
        """Returns the place of each card that fits, and whether it has its examples."""
        for count in range(len(cards), 0, -1):
            for illustrated in range(count, -1, -1):
                heights = [
                    card.height_at(self.width(), with_examples=at < illustrated)
                    for at, card in enumerate(cards[:count])
                ]
                if (spare := self.height() - sum(heights)) >= 0:
                    tops = accumulate((height + min(spare // count, 8) for height in heights), initial=0)
                    places = (QRect(0, top, self.width(), height) for top, height in zip(tops, heights, strict=False))
                    return [(place, at < illustrated) for at, place in enumerate(places)]
        return []

    def _in_a_row(self, cards: Sequence[FindingCard]) -> list[tuple[QRect, bool]]:
        for count in range(len(cards), 0, -1):
            width, height = self.width() // count, self.height()
            if all(card.height_at(width, with_examples=False) <= height for card in cards[:count]):
                return [
                    (QRect(at * width, 0, width, height), card.height_at(width, with_examples=True) <= height)
                    for at, card in enumerate(cards[:count])
                ]
        return []
