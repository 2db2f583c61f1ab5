"""Help: the shortcuts, the metrics' meanings, and what this program is."""

import html
from collections.abc import Iterable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTabWidget, QTextBrowser, QWidget

from workbench.core.about import NAME, VERSION
from workbench.metrics.registry import METRICS
from workbench.ui.widgets.basic import column
from workbench.ui.window.error_reporter import log_path

# The keys that no menu shows.
PANEL_KEYS = (
    ("←, →", "Previous and next row or box of the selection"),
    ("↑, ↓ on the image", "Previous and next image, by their number of errors"),
    ("Shift+arrows in the gallery", "Mark several"),
    ("Alt+1 to Alt+9", "Give or take back one of the first nine tags"),
    ("H, held", "Hide the boxes"),
    ("+, −, 0, Enter on the image", "Zoom in, zoom out, show the whole image, frame the current box"),
    ("Enter, double click", "Inspect a cell, a bar, a row or a crop"),
    ("Arrows on a chart", "Move the threshold; with Shift ten times as far, with Ctrl a tenth"),
    ("Arrows on the matrix", "Move the selected cell"),
    ("Wheel", "Zoom a figure"),
)


class HelpDialog(QDialog):
    def __init__(self, shortcuts: Sequence[tuple[str, str]], page: int, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Help")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        pages = {
            "Shortcuts": [*shortcuts, *PANEL_KEYS],
            "Metrics": {each.name: f"{each.meaning} {each.better.value}" for each in METRICS.values()}.items(),
            "About": [
                (NAME, f"Version {VERSION}. It never writes to its inputs."),
                ("Network", "It uses one only if you ask it to download the image model."),
                (
                    "Built with",
                    "Qt and PySide6 (under the LGPL), pyqtgraph, NumPy, Arrow, matplotlib and Material Design Icons.",
                ),
                ("Log of errors", str(log_path())),
            ],
        }
        self.tabs = QTabWidget()
        for title, rows in pages.items():
            self.tabs.addTab(_page(title, rows), title)
        self.tabs.setCurrentIndex(page)
        self.setLayout(column(self.tabs, margins=(8, 8, 8, 8)))
        self.resize(720, 600)


def _page(title: str, rows: Iterable[Sequence[str]]) -> QTextBrowser:
    line = '<tr><td style="white-space: nowrap; padding-right: 16px"><b>{}</b></td><td>{}</td></tr>'
    page = QTextBrowser()
    page.setAccessibleName(title)
    page.document().setDocumentMargin(10)
    page.setHtml(f'<table cellpadding="3">{"".join(line.format(*map(html.escape, row)) for row in rows)}</table>')
    return page
