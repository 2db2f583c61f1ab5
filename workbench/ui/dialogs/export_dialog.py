"""The dialog that shows a figure as it will be exported."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QBrush, QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QPushButton, QWidget

from workbench.export.style import Style
from workbench.export.text_tables import TableFormat
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.photo import Photo
from workbench.figures.view import View
from workbench.model.analysis import QuietLane, error_words
from workbench.model.figure_preview import Drawing, FigurePreview
from workbench.model.jobs import JobRunner
from workbench.ui.dialogs.style_form import StyleForm
from workbench.ui.widgets.basic import check_box, column, dialog_buttons, plain_label, row, value_box

FORMATS = {".png": "PNG image", ".svg": "SVG drawing", ".pdf": "PDF", ".tiff": "TIFF image", ".csv": "Its data, as CSV"}
TABLE_FORMATS = {
    TableFormat.HTML: "HTML, for Word",
    TableFormat.MARKDOWN: "Markdown",
    TableFormat.LATEX: "LaTeX",
    TableFormat.TAB_SEPARATED: "Tab-separated text",
}
_LANE = QuietLane("export preview")
_PREVIEW_PIXELS = 900  # along the longer side


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.picture = QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(420, 320)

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
        self.figures = value_box({name: drawer.spec_of(name).title for name in zooms}, figure)
        self.formats, self.form = value_box(FORMATS, suffix), StyleForm(style, drawer.study.models)
        self.zoom = check_box("Only the part on screen", True)
        self.pair = check_box("Both models side by side", drawer.view.viewer.side_by_side)
        self.marked = check_box(f"Only the {len(drawer.view.gallery.examples):,} marked examples", True)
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
        self.resize(QSize(1120, 660).boundedTo(self.screen().availableSize() - QSize(40, 70)))

        self._soon = QTimer(self, singleShot=True, interval=150)
        self._soon.timeout.connect(self._draw)
        self.figures.currentIndexChanged.connect(self._follow_figure)
        for signal in (self.form.changed, self.zoom.toggled, self.pair.toggled, self.marked.toggled):
            signal.connect(self._draw_soon)
        self._follow_figure()

    @property
    def figure(self) -> str:
        return str(self.figures.currentData())

    @property
    def suffix(self) -> str:
        return str(self.formats.currentData())

    @property
    def kinds(self) -> dict[str, str]:
        """The name of each kind of file that the figure can be, by suffix."""
        tables = TABLE_FORMATS if self.drawer.is_table(self.figure) else {}
        return FORMATS | {each.value: f"Its table, as {name}" for each, name in tables.items()}

    @property
    def chosen_style(self) -> Style:
        return replace(self.form.chosen, zoom=self._zooms[self.figure] if self.zoom.isChecked() else None)

    @property
    def chosen_view(self) -> View:
        view = self.drawer.view.with_values(side_by_side=self.pair.isChecked())
        return view if self.marked.isChecked() else view.with_values(examples=())

    def done(self, result: int) -> None:
        self._soon.stop()
        self._jobs.cancel(_LANE)
        super().done(result)

    def _lay_out(self, buttons: QWidget) -> None:
        form = QFormLayout()
        for label, field in (("&Figure", self.figures), ("F&ormat", self.formats)):
            field.setAccessibleName(label.replace("&", ""))
            form.addRow(label, field)
        side = QWidget()
        side.setLayout(column(form, self.zoom, self.pair, self.marked, (self.form, 1), spacing=6))
        side.setFixedWidth(side.sizeHint().width() + 20)
        picture = column((self.preview, 1), self.remarks, spacing=6)
        body = row(picture, side, spacing=16)
        body.setStretch(0, 1)
        last = row(self.copy, self.everything, None, buttons, spacing=8)
        self.setLayout(column(body, last, margins=(14, 14, 14, 12), spacing=12))

    def _follow_figure(self) -> None:
        kind, result, suffix = self.drawer.spec_of(self.figure).kind, self.drawer.study.result, self.suffix
        self.formats.clear()
        for each, name in self.kinds.items():
            self.formats.addItem(name, each)
        self.formats.setCurrentIndex(max(self.formats.findData(suffix), 0))
        self.zoom.setVisible(self._zooms[self.figure] is not None)
        self.pair.setVisible(kind is Photo and bool(result.baseline and result.pairing(result.baseline)))
        self.marked.setVisible(kind is Gallery and bool(self.drawer.view.gallery.examples))
        self.form.clear_texts()
        self._draw()

    def _draw_soon(self) -> None:
        self._soon.start()

    def _draw(self) -> None:
        style = self.chosen_style
        self._soon.stop()
        self.remarks.setText("Drawing…")
        inches = max(style.frame.width or 7, style.frame.height or 0)
        dpi = min(max(round(_PREVIEW_PIXELS / inches * self.devicePixelRatioF()), 50), 600)
        work = partial(self.drawer.draw, self.figure, self.chosen_view, style, dpi)
        self._jobs.start(_LANE, work, self._show, self._show_problem)

    def _show(self, drawing: Drawing) -> None:
        self.preview.show_picture(picture := QImage.fromData(drawing.png))
        self.form.follow(drawing.figure)
        across, down, dpi = picture.width() / drawing.dpi, picture.height() / drawing.dpi, self.form.dpi.value()
        self.form.sizes.show_drawn(across, down)
        size = f"{across:.1f} × {down:.1f} in, or about {across * dpi:,.0f} × {down * dpi:,.0f} pixels."
        self.remarks.setText(f"{size} {drawing.remarks}".strip())
        self._offer(True)

    def _show_problem(self, error: Exception) -> None:
        self.preview.show_picture(QImage())
        self.remarks.setText(error_words(error))
        self._offer(False)

    def _offer(self, is_drawn: bool) -> None:
        self.save.setEnabled(is_drawn)
        self.copy.setEnabled(is_drawn)
