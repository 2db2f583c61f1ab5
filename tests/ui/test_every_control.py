"""Every button, list, slider and menu entry is used once. pytest-qt fails the test if any of them raises."""

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDockWidget,
    QPushButton,
    QSlider,
    QToolButton,
    QWidget,
)
from shiboken6 import isValid

from workbench.readers.samples import SAMPLES

_LEAVING = ("Quit", "Close", "Open recent", "Open a sample")


class Tour:
    def __init__(self, app):
        self.app, self.steps = app, 0

    def close_dialogs(self):
        for widget in QApplication.topLevelWidgets():
            if widget is not self.app.window and widget.isVisible() and not isinstance(widget, QDockWidget):
                widget.close()

    def do(self, act, *arguments):
        act(*arguments)
        self.app.settle()
        self.close_dialogs()
        self.steps += 1

    def use_menu(self, menu):
        menu.aboutToShow.emit()
        for place in range(len(menu.actions())):
            # The last entry may have changed the menu, or removed it.
            if not isValid(menu):
                return
            menu.aboutToShow.emit()
            for action in menu.actions()[place : place + 1]:
                if action.text().replace("&", "") in _LEAVING or action.isSeparator():
                    continue
                if action.menu():
                    self.use_menu(action.menu())
                elif action.isEnabled() and action.isVisible():
                    self.do(action.trigger)

    def use_controls(self, parent):
        for control in parent.findChildren(QWidget):
            if not (isValid(control) and control.isVisible() and control.isEnabled()):
                continue
            if isinstance(control, QToolButton | QPushButton) and control.menu():
                self.use_menu(control.menu())
            elif isinstance(control, QAbstractButton):
                self.do(control.click)
            elif isinstance(control, QSlider):
                self.do(control.setValue, control.value() + control.singleStep())
            elif isinstance(control, QComboBox) and control.count() > 1:
                control.setCurrentIndex(1)
                self.do(control.activated.emit, 1)


@pytest.mark.slow
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_no_control_raises(app, sample, caplog):
    tour, window = Tour(app), app.window
    # Some dialogs have an event loop of their own.
    closing = QTimer(window, interval=150)
    closing.timeout.connect(tour.close_dialogs)
    closing.start()
    app.open(sample.paths)
    for name in list(window.dock_area.docks):
        if name in window.dock_area.docks:
            app.panel(name)
            tour.use_controls(window.dock_area.docks[name])
    for bar in (window.controls, window.narrowing, window.scope):
        tour.use_controls(bar)
    for action in window.menuBar().actions():
        tour.use_menu(action.menu())
    closing.stop()
    assert tour.steps > 100
    assert [record.exc_info for record in caplog.records if record.levelname == "ERROR"] == []
