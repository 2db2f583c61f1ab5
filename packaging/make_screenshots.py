"""Remakes the manual's pictures from the samples. It needs no display."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication, QWidget

from tests.ui.driver import wait
from workbench.figures.view import ViewName
from workbench.readers.samples import SAMPLES
from workbench.ui.dialogs.export_dialog import ExportDialog
from workbench.ui.window.main_window import MainWindow

PICTURES = Path(__file__).resolve().parent.parent / "docs" / "pictures"


def save(window: MainWindow, widget: QWidget, name: str) -> None:
    # The run, and then what its panels ask for.
    for _ in range(2):
        wait(300)
        while not window.is_settled:
            wait(300)
    widget.grab().save(str(PICTURES / f"{name}.png"))


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QApplication([]).setStyle("Fusion")
    with tempfile.TemporaryDirectory() as folder:
        window = MainWindow(QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat))
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1600, 940)
        window.show()
        for sample in SAMPLES:
            window.workspace.open(sample.paths)
            save(window, window, sample.name)
            if sample.name == "detection":
                window.workspace.show_view(ViewName.INSPECT)
                save(window, window, "inspect")
                window.workspace.go_back()
        window.exporting.figure()
        dialog = window.findChild(ExportDialog)
        dialog.resize(980, 600)
        save(window, dialog, "export")
        window.close()


if __name__ == "__main__":
    main()
