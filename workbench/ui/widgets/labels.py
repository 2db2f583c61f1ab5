"""Labels for text that changes during a drag. They paint plain text, and are far quicker than a QLabel."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QWidget

from workbench.ui.widgets.basic import scale_font, tooltip
from workbench.utils.text import breakable

_ONE_LINE = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_WRAPPED = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap


class LineLabel(QWidget):
    """One line that never resizes its neighbours. The parts between its dots go whole if there is no room for them."""

    def __init__(self, style: str = "", *, scale: float = 1) -> None:
        """`style` is a name in the theme's style sheet."""
        super().__init__()
        self.setObjectName(style)
        self._text, self._colour = "", ""
        scale_font(self, scale)

    def text(self) -> str:
        return self._text

    def set_text(self, text: str, colour: str = "") -> None:
        """Without a `colour` it has that of its style."""
        if (text, colour) != (self._text, self._colour):
            self._text, self._colour = text, colour
            self.setToolTip(tooltip(text))
            self.setAccessibleName(text)
            self.update()

    @property
    def shown_text(self) -> str:
        parts, metrics = self._text.split(" · "), self.fontMetrics()
        while len(parts) > 1 and metrics.horizontalAdvance(" · ".join(parts)) > self.width():
            parts.pop()
        return metrics.elidedText(" · ".join(parts), Qt.TextElideMode.ElideRight, self.width() + 1)

    def sizeHint(self) -> QSize:
        return QSize(40, self.fontMetrics().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._paint(self.shown_text, _ONE_LINE)

    def _paint(self, text: str, flags: int) -> None:
        with QPainter(self) as painter:
            if self._colour:
                painter.setPen(QColor(self._colour))
            painter.drawText(self.rect(), flags, text)


class Caption(LineLabel):
    """It takes as many lines as its text needs, and none without a text."""

    def __init__(self, style: str = "muted", *, scale: float = 1) -> None:
        super().__init__(style, scale=scale)
        self.setFixedHeight(0)

    def set_text(self, text: str, colour: str = "") -> None:
        if (text, colour) != (self._text, self._colour):
            super().set_text(text, colour)
            self.setToolTip("")
            self._fit_height()

    @property
    def shown_text(self) -> str:
        return breakable(self._text)

    def height_at(self, width: int) -> int:
        if not self._text:
            return 0
        return self.fontMetrics().boundingRect(0, 0, width, 0, _WRAPPED, self.shown_text).height()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit_height()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() is QEvent.Type.FontChange:
            self._fit_height()

    def paintEvent(self, event: QPaintEvent) -> None:
        self._paint(self.shown_text, _WRAPPED)

    def _fit_height(self) -> None:
        """It does not shrink during a drag, since the plot below it would jump."""
        height = self.height_at(self.width())
        if height > self.height() or (height < self.height() and not QApplication.mouseButtons()):
            self.setFixedHeight(height)
