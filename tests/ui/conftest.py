import gc

import pyqtgraph as pg
import pytest
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from tests.files import write_pets
from tests.ui.driver import Driver
from workbench.ui.window.main_window import MainWindow


@pytest.fixture(autouse=True, scope="session")
def _as_in_the_application(qapp):
    qapp.setStyle("Fusion")
    # Otherwise pyqtgraph drops mouse moves that come faster than a hand makes them.
    pg.setConfigOption("mouseRateLimit", 0)


@pytest.fixture
def launch(qtbot, tmp_path):
    """Starts windows that share their settings, and checks that none leaves a widget behind."""
    gc.disable()
    before, windows = len(QApplication.allWidgets()), []

    def start():
        window = MainWindow(QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat))
        windows.append(window)
        window.setWindowState(Qt.WindowState.WindowNoState)
        window.resize(1366, 740)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        return Driver(window, qtbot, tmp_path)

    yield start
    for window in filter(isValid, windows):
        window.workspace.close_run()
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()
    if len(QApplication.allWidgets()) > before:
        gc.collect()
    assert len(QApplication.allWidgets()) <= before


@pytest.fixture
def app(launch):
    return launch()


@pytest.fixture
def pets(app):
    app.open(write_pets(app.folder), threshold=0.5)
    return app
