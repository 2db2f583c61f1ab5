"""Working the window as a user does: through mouse and key events."""

import time

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QContextMenuEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from tests.files import write
from workbench.ui.dialogs.splits_dialog import SplitsDialog
from workbench.ui.widgets.search_list import SearchList

LEFT = Qt.MouseButton.LeftButton
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


class Driver:
    def __init__(self, window, qtbot, folder):
        self.window, self.workspace, self.qtbot, self.folder = window, window.workspace, qtbot, folder

    def settle(self):
        deadline = time.monotonic() + 60
        for _ in range(2):
            QApplication.processEvents()
            while not self.window.is_settled:
                assert time.monotonic() < deadline
                wait(2)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def open(self, paths, **options):
        self.workspace.open(paths, **options)
        self.settle()

    def open_text(self, text, **options):
        self.open([write(self.folder, "p.csv", text)], **options)

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        self.window.dropEvent(
            QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        )
        self.settle()

    def panel(self, name):
        self.window.dock_area.bring_up(name)
        self.settle()
        return self.window.dock_area.docks[name].panel

    def visible_panel(self, name):
        """A hidden panel is out of date, so it is brought up. One that is on show is left as it is."""
        dock = self.window.dock_area.docks[name]
        return dock.panel if dock.is_on_show else self.panel(name)

    def show_view(self, name):
        QTest.mouseClick(self.window.scope.views.buttons[name], LEFT)
        self.settle()

    def open_panels(self):
        """Returns the names of the panels in sight, and of those behind their tabs."""
        return {name for name, dock in self.window.dock_area.docks.items() if not dock.isHidden()}

    def tiles(self):
        return {tile.key: tile.value.text() for tile in self.visible_panel("summary").tiles if not tile.isHidden()}

    def matrix(self):
        return self.visible_panel("confusion").description.counts.tolist()

    def column(self, title, panel="rows"):
        return column_of(self.panel(panel).table, title)

    def command(self, text):
        self.action(text).trigger()
        self.settle()

    def name_file(self, name):
        """Answers the dialog that asks where to write."""
        dialog = self.window.findChild(QFileDialog)
        dialog.findChild(QLineEdit).setText(str(self.folder / name))
        dialog.accept()
        self.settle()
        return self.folder / name

    def answer(self, button):
        self.window.findChild(QMessageBox).button(QMessageBox.StandardButton[button]).click()
        self.settle()

    def mark_runs(self, **marks):
        self.window.menus.runs.marking.trigger()
        dialog = self.window.findChild(SplitsDialog)
        for name, (model, split) in marks.items():
            dialog.models[name].setCurrentText(model)
            pick(dialog.splits[name], split)
        dialog.apply.click()
        self.settle()

    def press(self, key, modifiers=Qt.KeyboardModifier.NoModifier):
        QTest.keyClick(QApplication.focusWidget() or self.window, key, modifiers)

    def search(self, text):
        """Types into the list that has popped up, and takes its first entry."""
        self.type_into(self.window.findChild(SearchList).field, text)
        self.settle()
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def right_click(self, view, point):
        """Returns the context menu's commands by their text, and closes the menu."""
        target = view.viewport()
        event = QContextMenuEvent(QContextMenuEvent.Reason.Mouse, point, target.mapToGlobal(point))
        QApplication.sendEvent(target, event)
        menu = QApplication.activePopupWidget()
        menu.close()
        return {action.text().replace("&", ""): action for action in menu.actions()}

    def type_into(self, field, text):
        field.selectAll()
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)

    def click_cell(self, row, column):
        canvas = self.panel("confusion").canvas
        click(canvas, canvas.cell_rectangle(row, column).center().toPoint())

    def click_row(self, table, row):
        click(table, table.visualRect(table.model().index(row, 0)).center())

    def action(self, text):
        return next(each for each in self.window.menus._commands if each.text().replace("&", "") == text)


def shown(app):
    return app.panel("image").description


def column_of(table, title):
    model = table.model()
    index = [field.title for field in table.listing.fields].index(title)
    return [model.index(row, index).data() for row in range(model.rowCount())]


def pick(box, text):
    index = box.findText(text)
    assert index >= 0
    box.setCurrentIndex(index)
    box.activated.emit(index)


def click(view, point):
    QTest.mouseClick(view.viewport(), LEFT, pos=point)


def on_chart(canvas, x, y):
    return canvas.mapFromScene(canvas.plot_area.mapViewToScene(QPointF(x, y)))


def hover(view, point):
    for nudge in (QPoint(1, 0), QPoint()):
        QTest.mouseMove(view.viewport(), point + nudge)


def drag(view, start, end, release=True):
    hover(view, start)
    QTest.mousePress(view.viewport(), LEFT, pos=start)
    for step in range(1, 6):
        QTest.mouseMove(view.viewport(), start + (end - start) * (step / 5))
    if release:
        QTest.mouseRelease(view.viewport(), LEFT, pos=end)


def wait(milliseconds):
    """QTest's waiting would keep the interpreter from the workers."""
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()
