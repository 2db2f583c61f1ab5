"""The dialog that shows a figure as it will be exported."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QLineEdit, QPushButton, QWidget

from workbench.export.style import DPI_RANGE, FONT_RANGE, Background, Size, Style
from workbench.figures.box_marks import Rectangle
from workbench.model.analysis import QuietLane, error_words
from workbench.model.figure_preview import Drawing, FigurePreview
from workbench.model.jobs import JobRunner
from workbench.ui.widgets.basic import amount_box, column, dialog_buttons, plain_label, row

FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF", ".csv": "Its data, as CSV"}
_SIZES = {
    Size.AUTOMATIC: "As suits the figure",
    Size.ONE_COLUMN: "One column (3.4 in)",
    Size.TWO_COLUMNS: "Two columns (7 in)",
    Size.SLIDE: "Slide (16:9)",
}
_LANE = QuietLane("export preview")
_PREVIEW_DPI = {Size.ONE_COLUMN: 220, Size.SLIDE: 80}


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture = QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 320)

    def sizeHint(self) -> QSize:
        return QSize(700, 540)

    def show_picture(self, picture: QImage) -> None:
        self.picture = picture
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture.isNull():
            return
        room, smooth = self.size() * self.devicePixelRatioF(), Qt.TransformationMode.SmoothTransformation
        shown = self.picture.scaled(room, Qt.AspectRatioMode.KeepAspectRatio, smooth)
        shown.setDevicePixelRatio(self.devicePixelRatioF())
        place = QRectF(self.rect().topLeft(), shown.deviceIndependentSize())
        place.translate((self.width() - place.width()) // 2, (self.height() - place.height()) // 2)
        with QPainter(self) as painter:
            # A pattern, which shows through a transparent figure.
            painter.fillRect(place, QColor("white"))
            painter.fillRect(place, QBrush(QColor("#dddddd"), Qt.BrushStyle.DiagCrossPattern))
            painter.drawImage(place, shown)


class ExportDialog(QDialog):
    save_asked = Signal()
    copy_asked = Signal()
    all_asked = Signal()

    def __init__(
        self,
        drawer: FigurePreview,
        zooms: Mapping[str, Rectangle | None],
        start: tuple[str, str, Style],
        jobs: JobRunner,
        parent: QWidget,
    ) -> None:
        """`zooms` has every figure on offer, and `start` a figure, a suffix and a style."""
        super().__init__(parent)
        self.drawer, self._zooms, self._jobs = drawer, zooms, jobs
        figure, suffix, style = start
        self.setWindowTitle("Export a figure")
        self.figures = _choices({name: drawer.title_of(name) for name in zooms}, figure)
        self.formats, self.sizes = _choices(FORMATS, suffix), _choices(_SIZES, style.size)
        self.backgrounds = _choices({each: each.capitalize() for each in Background}, style.background)
        self.dpi = amount_box("Dots per inch", style.dpi, *DPI_RANGE, decimals=0)
        self.dpi.setSingleStep(50)
        self.points = amount_box("Font size, in points", style.font_points or style.size.font_points, *FONT_RANGE, 1)
        self.title, self.has_title = QLineEdit(), _check_box("Title", style.title != "")
        self.title.setAccessibleName("Title")
        self.zoom = _check_box("Only the part on screen", True)
        self.caption = _check_box("State the files and the settings", style.has_provenance)
        self.preview, self.remarks = _Preview(), plain_label(style="muted", wraps=True)
        self.copy, self.everything = QPushButton("&Copy"), QPushButton("&All figures…")
        self.save, buttons = dialog_buttons(self, "&Save…")
        buttons.accepted.disconnect()
        buttons.accepted.connect(self.save_asked)
        self.copy.clicked.connect(self.copy_asked)
        self.everything.clicked.connect(self.all_asked)
        self._lay_out(buttons)
        self.save.setDefault(True)
        self.figures.setFocus()

        self._soon = QTimer(self, singleShot=True, interval=120)
        self._soon.timeout.connect(self._draw)
        self.sizes.currentIndexChanged.connect(self._suit_the_size)
        self.figures.currentIndexChanged.connect(self.title.clear)
        for signal in (
            *(box.currentIndexChanged for box in (self.figures, self.sizes, self.backgrounds)),
            *(box.valueChanged for box in (self.dpi, self.points)),
            *(box.toggled for box in (self.has_title, self.zoom, self.caption)),
            self.title.textChanged,
        ):
            signal.connect(self._draw_soon)
        self._draw()

    @property
    def figure(self) -> str:
        return str(self.figures.currentData())

    @property
    def suffix(self) -> str:
        return str(self.formats.currentData())

    @property
    def chosen_style(self) -> Style:
        return Style(
            Size(self.sizes.currentData()),
            round(self.dpi.value()),
            self.points.value(),
            (self.title.text() or None) if self.has_title.isChecked() else "",
            Background(self.backgrounds.currentData()),
            self.caption.isChecked(),
            self._zooms[self.figure] if self.zoom.isChecked() else None,
        )

    def done(self, result: int) -> None:
        self._soon.stop()
        self._jobs.cancel(_LANE)
        super().done(result)

    def _lay_out(self, buttons: QWidget) -> None:
        form = QFormLayout()
        for label, field in (
            ("&Figure", self.figures),
            ("F&ormat", self.formats),
            ("Si&ze", self.sizes),
            ("&DPI", self.dpi),
            ("Fo&nt size", self.points),
            ("&Background", self.backgrounds),
        ):
            field.setAccessibleName(label.replace("&", ""))
            form.addRow(label, field)
        form.addRow(self.has_title, self.title)
        form.addRow(self.caption)
        form.addRow(self.zoom)
        side = QWidget()
        side.setLayout(column(form, self.remarks, None, spacing=14))
        side.setFixedWidth(side.sizeHint().width() + 20)
        last = row(self.copy, self.everything, None, buttons, spacing=8)
        self.setLayout(column(row((self.preview, 1), side, spacing=16), last, margins=(14, 14, 14, 12), spacing=12))

    def _suit_the_size(self) -> None:
        self.points.setValue(Size(self.sizes.currentData()).font_points)

    def _draw_soon(self) -> None:
        self._soon.start()

    def _draw(self) -> None:
        style = self.chosen_style
        self.title.setEnabled(self.has_title.isChecked())
        self.zoom.setVisible(self._zooms[self.figure] is not None)
        self.remarks.setText("Drawing…")
        dpi = round(_PREVIEW_DPI.get(style.size, 130) * self.devicePixelRatioF())
        self._jobs.start(_LANE, partial(self.drawer.draw, self.figure, style, dpi), self._show, self._show_problem)

    def _show(self, drawing: Drawing) -> None:
        self.preview.show_picture(picture := QImage.fromData(drawing.png))
        self.title.setPlaceholderText(drawing.title)
        across, down, dpi = picture.width() / drawing.dpi, picture.height() / drawing.dpi, self.dpi.value()
        size = f"{across:.1f} × {down:.1f} in, or about {across * dpi:,.0f} × {down * dpi:,.0f} pixels."
        self.remarks.setText(f"{size}\n{drawing.remarks}".strip())
        self._offer(True)

    def _show_problem(self, error: Exception) -> None:
        self.preview.show_picture(QImage())
        self.remarks.setText(error_words(error))
        self._offer(False)

    def _offer(self, is_drawn: bool) -> None:
        self.save.setEnabled(is_drawn)
        self.copy.setEnabled(is_drawn)


def _choices(texts: Mapping[Any, str], current: str) -> QComboBox:
    box = QComboBox(maxVisibleItems=24)
    for value, text in texts.items():
        box.addItem(text, str(value))
    box.setCurrentIndex(max(box.findData(str(current)), 0))
    return box


def _check_box(text: str, is_checked: bool) -> QCheckBox:
    box = QCheckBox(text)
    box.setChecked(is_checked)
    return box
