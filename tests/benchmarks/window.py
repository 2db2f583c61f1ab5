"""The window on a real display. A step runs from the input event until nothing is left to paint."""

import gc
import os
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import pyqtgraph as pg
from PIL import Image
from PySide6.QtCore import QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow

import workbench.ui.window.dock_area  # noqa: F401 (the application imports it while the files are read)
from tests.benchmarks import peers, workloads
from tests.benchmarks.measuring import Row, in_turn, process
from tests.ui.driver import LEFT, on_chart, wait
from workbench.core.geometry import Shape
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import FALSE_POSITIVES, BoxSelection
from workbench.figures.view import ViewName
from workbench.model.store import EDITING
from workbench.ui.widgets.icons import icon
from workbench.ui.window.application import SWITCH_SECONDS
from workbench.ui.window.main_window import MainWindow

_SIZE = (1366, 740)
_STEPS = 150
_KEY_REPEAT_MILLISECONDS = 33
_SHOW_AND_QUIT = """
import os
from PySide6.QtWidgets import QApplication
def first_paint():
    QApplication.processEvents()
    print(0, flush=True)
    os._exit(0)
QApplication.exec = staticmethod(first_paint)
"""
_QUIT_AT_THE_FIRST_ERROR = """
import os
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
def quit_if_on_screen():
    for window in QApplication.topLevelWidgets():
        area = getattr(window, "dock_area", None)
        if area and area.docks["image"].is_filled and area.docks["image"].panel.canvas.has_picture:
            assert window.workspace.view.item is not None
            area.docks["image"].panel.canvas.repaint()
            if area.docks["image"].updatesEnabled():
                print(0, flush=True)
                os._exit(0)
def watched(run=QApplication.exec):
    timer = QTimer(interval=2)
    timer.timeout.connect(quit_if_on_screen)
    timer.start()
    run()
QApplication.exec = staticmethod(watched)
"""
# The scripts above need Qt before the command would import it.
_OUR_IMPORT = "from workbench.ui.first_import import import_qt; import_qt()"
_OURS = "from workbench.cli import main; main()"
_BARE = """
import pyqtgraph
from PySide6.QtWidgets import QMainWindow
application, window = QApplication([]), QMainWindow()
window.show()
application.exec()
"""


def _application():
    application = QApplication.instance() or QApplication([])
    application.setStyle("Fusion")
    sys.setswitchinterval(SWITCH_SECONDS)
    pg.setConfigOption("mouseRateLimit", 0)
    return application


def _milliseconds(act):
    start = time.perf_counter()
    act()
    # A scene tells its view on one turn of the loop, and the view paints on the next.
    for _ in range(3):
        QApplication.processEvents()
    return 1000 * (time.perf_counter() - start)


def bare_frames():
    _application()
    window, lines, along = QMainWindow(), [], np.linspace(0, 1, 1000)
    for place, side in enumerate(2 * [Qt.DockWidgetArea.LeftDockWidgetArea, Qt.DockWidgetArea.RightDockWidgetArea]):
        plot, dock = pg.PlotWidget(), QDockWidget(window)
        plot.plot(along, along ** (1 / (place + 2)))
        lines.append(plot.addLine(x=0.5))
        dock.setWidget(plot)
        window.addDockWidget(side, dock)
    window.resize(*_SIZE)
    window.show()
    wait(500)

    def repaint(x):
        for line in lines:
            line.setValue(x)
            line.getViewWidget().viewport().update()

    times = [_milliseconds(partial(repaint, x)) for x in np.linspace(0.1, 0.9, _STEPS)]
    window.close()
    return times


class _Opened:
    """A window on the files, as the application runs it. `freeze` is its longest stall until all was worked out."""

    def __init__(self, *paths, **options):
        self._paths, self._options, self._folder = paths, options, tempfile.TemporaryDirectory()

    def __enter__(self):
        gc.disable()
        self.window = MainWindow(QSettings(str(Path(self._folder.name, "settings")), QSettings.Format.IniFormat))
        self.workspace = self.window.workspace
        self.window.setWindowState(Qt.WindowState.WindowNoState)
        self.window.resize(*_SIZE)
        self.window.show()
        icon("close", QColor())  # the application loads the icons' font while the files are read
        wait(1500)
        self.freeze = self.longest_freeze(partial(self.workspace.open, self._paths, **self._options))
        return self

    def __exit__(self, *_):
        self.workspace.close_run()
        self.window.close()
        self.window.deleteLater()
        wait(50)
        self._folder.cleanup()
        gc.enable()

    def settle(self):
        wait(200)
        while not self.window.is_settled:
            wait(200)

    def longest_freeze(self, act):
        """Returns the longest stall in milliseconds, from the action until all background work has ended."""
        ticks, timer = [time.perf_counter()], QTimer(interval=2)
        timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
        timer.start()
        act()
        self.settle()
        timer.stop()
        return 1000 * np.diff(ticks).max()

    def view_freezes(self):
        """Returns the freeze of the first switch to each view, and of the return to the Overview."""
        views = [*list(self.window.dock_area.views)[1:], ViewName.OVERVIEW]
        return {name: self.longest_freeze(partial(self.workspace.show_view, name)) for name in views}

    def drag(self, target, points, value):
        times, seen = [], set()
        QTest.mouseMove(target, points[0])
        QTest.mousePress(target, LEFT, pos=points[0])
        for point in points[1:]:
            before, spent = value(), _milliseconds(partial(QTest.mouseMove, target, point))
            if value() != before:
                times.append(spent)
                seen.add(value())
            wait(5)
        QTest.mouseRelease(target, LEFT, pos=points[-1])
        assert len(seen) > 15
        return times

    def drag_line(self, panel, start, end):
        canvas = self.window.dock_area.docks[panel].panel.canvas
        points = [on_chart(canvas, x, 0.2) for x in np.linspace(start, end, _STEPS)]
        return self.drag(canvas.viewport(), points, lambda: self.workspace.result.thresholding.threshold)

    def slide(self, dial, value):
        slider = dial.slider
        dial.slider.setValue(slider.maximum() // 2)
        middle = slider.rect().center()
        return self.drag(slider, [middle + QPoint(x, 0) for x in (*range(25), *range(25, -25, -1))], value)

    def show_view(self, name):
        self.workspace.show_view(name)
        self.settle()

    def slide_in_every_view(self):
        """Returns the times of the threshold slider's steps, by view."""
        steps = {}
        for name in self.window.dock_area.views:
            self.workspace.select(None)
            self.show_view(name)
            steps[name] = self.slide(
                self.window.controls.threshold, lambda: self.workspace.result.thresholding.threshold
            )
            print(f"{name}: {np.median(steps[name]):.1f} ms", file=sys.stderr)
        self.workspace.select(None)
        self.show_view(ViewName.OVERVIEW)
        return steps


def _slowest(steps):
    name = max(steps, key=lambda each: np.median(steps[each]))
    return name.capitalize(), np.median(steps[name])


def threshold():
    frames, steps = bare_frames(), {}
    for rows in (10_000, 10_000_000):
        with _Opened(workloads.binary(rows)) as opened:
            steps[rows] = opened.drag_line("threshold", 0.1, 0.9)
            if rows == 10_000_000:
                view, slowest = _slowest(opened.slide_in_every_view())
        frames += bare_frames()
    frame, (few, many) = np.median(frames), steps.values()
    yield Row("Threshold step, 10 million rows; a bare frame", np.median(many), frame, "ms")
    yield Row("Its 95th percentile; the same", np.percentile(many, 95), frame, "ms")
    yield Row("Its median; the step on 10,000 rows", np.median(many), np.median(few), "ms")
    yield Row(f"The slider's step in the slowest view, {view}; a bare frame", slowest, frame, "ms")


def boxes():
    frames, paths = bare_frames(), workloads.detection()
    with _Opened(*paths) as opened:
        workspace, controls, canvas = (
            opened.workspace,
            opened.window.controls,
            opened.window.dock_area.docks["image"].panel.canvas,
        )
        assert canvas.has_picture
        turns = []
        for _ in range(40):
            turns.append(_milliseconds(partial(QTest.keyClick, canvas, Qt.Key.Key_Down)))
            assert canvas.has_picture
            wait(100)
        frames += bare_frames()
        view, confidence = _slowest(opened.slide_in_every_view())
        frame = np.median(frames + bare_frames())
        iou = opened.slide(controls.iou, lambda: workspace.result.settings.iou)
        opened.show_view(ViewName.INSPECT)
        held = _hold_next(opened)
    peer = min(in_turn(*(peers.coco_evaluation(name, *paths) for name in peers.COCO_PEERS))[0])
    yield Row(f"Confidence step, `detection`, in the slowest view, {view}; a bare frame", confidence, frame, "ms")
    yield Row("IoU step; the faster peer's evaluation", np.median(iou), 1000 * peer, "ms")
    yield Row("Next image; a bare frame", np.median(turns), frame, "ms")
    yield Row("Next box, with the key held in Inspect; a bare frame", np.median(held), frame, "ms")
    yield Row("Its 95th percentile; the same", np.percentile(held, 95), frame, "ms")


def mask_drags():
    _application()
    steps = {}
    for shape in (Shape.MASK, Shape.BOX):
        with _Opened(*workloads.masks(), shape=shape) as opened:
            workspace = opened.workspace
            confidence = _slowest(opened.slide_in_every_view())[1]
            iou = opened.slide(opened.window.controls.iou, lambda workspace=workspace: workspace.result.settings.iou)
            steps[shape] = confidence, np.median(iou)
    for name, of_masks, of_boxes in zip(("Confidence", "IoU"), *steps.values(), strict=True):
        yield Row(f"{name} step on 100,000 masks; the same files as boxes", of_masks, of_boxes, "ms")


def _hold_next(opened):
    canvas, browser = opened.window.dock_area.docks["image"].panel.canvas, opened.workspace.browser
    browser.choose_item(int(browser.item_order[0]))
    times = []
    for _ in range(_STEPS):
        times.append(_milliseconds(partial(QTest.keyClick, canvas, Qt.Key.Key_Right)))
        wait(max(round(_KEY_REPEAT_MILLISECONDS - times[-1]), 1))
    assert browser.item_place == _STEPS
    return times


def verdicts():
    """Each false positive is adopted as a missing object, in Inspect, once the last verdict has been scored."""
    frames, paths, shown, followed = bare_frames(), workloads.detection(), [], []
    with _Opened(*paths) as opened:
        workspace = opened.workspace
        workspace.select(BoxSelection(FALSE_POSITIVES))
        opened.show_view(ViewName.INSPECT)
        opened.window.activateWindow()
        opened.settle()
        canvas, counts = opened.window.dock_area.docks["image"].panel.canvas, opened.window.controls.counts.buttons[0]
        for _ in range(15):
            before, start = counts.text(), time.perf_counter()
            spent = _milliseconds(partial(QTest.keyClick, canvas, Verdict.ADD.value))
            has_changed = counts.text() != before
            while workspace.provisional:
                wait(2)
            if has_changed:
                shown.append(spent)
                followed.append(1000 * (time.perf_counter() - start))
            wait(300)
    assert len(shown) > 10
    frame = np.median(frames + bare_frames())
    peer = min(in_turn(*(peers.coco_evaluation(name, *paths) for name in peers.COCO_PEERS))[0])
    yield Row("Verdict on `detection`; a bare frame", np.median(shown), frame, "ms")
    yield Row("Until AP has followed; the faster peer's evaluation", np.median(followed), 1000 * peer, "ms")


def protocol():
    """The confidence is dragged on and on, and a step counts as disturbed if the change was under way at both ends."""
    _application()
    with _Opened(*workloads.detection()) as opened:
        workspace, slider = opened.workspace, opened.window.controls.threshold.slider
        slider.setValue(slider.maximum() // 2)
        middle = slider.rect().center()
        points = cycle([middle + QPoint(x, 0) for x in (*range(-25, 25, 2), *range(25, -25, -2))])

        def step():
            before = workspace.result.thresholding.threshold
            spent = _milliseconds(partial(QTest.mouseMove, slider, next(points)))
            wait(5)
            return [spent] if workspace.result.thresholding.threshold != before else []

        undisturbed, disturbed = [], []
        QTest.mousePress(slider, LEFT, pos=middle)
        # Each differs from the two before it, so none is in the cache.
        for name, max_detections in 2 * [("voc", 100), ("coco", 99), ("voc07", 100), ("coco", 100)]:
            for _ in range(20):
                undisturbed += step()
            workspace.scoring.set_protocol(name, max_detections)
            while EDITING in workspace.jobs.lanes:
                spent = step()
                if EDITING in workspace.jobs.lanes:
                    disturbed += spent
            assert workspace.result.objects.protocol.name == name
        QTest.mouseRelease(slider, LEFT, pos=middle)
    assert len(disturbed) > 15
    usual = np.median(undisturbed)
    yield Row("Confidence step during a protocol change; the undisturbed step", np.median(disturbed), usual, "ms")
    yield Row("Its 95th percentile; the same", np.percentile(disturbed, 95), usual, "ms")


def freezes():
    _application()
    frames, found = bare_frames(), {}
    with _Opened(*workloads.detection()) as opened:
        found["opening `detection`"] = opened.freeze
        found["switching view on `detection`"] = max(opened.view_freezes().values())
        opened.workspace.select(BoxSelection(FALSE_POSITIVES))
        opened.show_view(ViewName.INSPECT)
        opened.window.activateWindow()
        give = partial(QTest.keyClick, opened.window.dock_area.docks["image"].panel.canvas, Verdict.ADD.value)
        found["a verdict on `detection`"] = np.median([opened.longest_freeze(give) for _ in range(5)])
        assert len(opened.workspace.state.settings.corrections) >= 3
    frames += bare_frames()
    with _Opened(workloads.binary(10_000_000)) as opened:
        found["opening 10 million rows"] = opened.freeze
        found["switching view on 10 million rows"] = max(opened.view_freezes().values())
        opened.workspace.select(None)
        opened.window.dock_area.bring_up("rows")
        opened.settle()
        table = opened.window.dock_area.docks["rows"].panel.table
        sorts = (
            partial(table.horizontalHeader().sectionClicked.emit, each) for each in range(len(table.listing.fields))
        )
        found["sorting Rows on 10 million rows"] = max(map(opened.longest_freeze, sorts))
    frame = np.median(frames + bare_frames())
    for name, freeze in found.items():
        yield Row(f"Longest freeze, {name}; a bare frame", freeze, frame, "ms")


def large_photos():
    _application()
    paths, steps = workloads.large_photos(), {}
    with _Opened(*paths) as opened:
        for view in (ViewName.OVERVIEW, ViewName.INSPECT):
            opened.show_view(view)
            canvas, steps[view] = opened.window.dock_area.docks["image"].panel.canvas, []
            for _ in range(15):
                start, before = time.perf_counter(), opened.workspace.view.image
                QTest.keyClick(canvas, Qt.Key.Key_Right)
                while not canvas.has_picture:
                    wait(1)
                _milliseconds(lambda: None)
                if opened.workspace.view.image != before:
                    steps[view].append(1000 * (time.perf_counter() - start))
                wait(1000)
            assert len(steps[view]) > 7
    photo = next((paths[0].parent / "images").iterdir())
    (decoding,), _ = in_turn(partial(_decode, photo))
    view, slowest = _slowest(steps)
    yield Row(
        f"Next error on photos of 12 megapixels, after a pause, in {view}; decoding one", slowest, 1000 * decoding, "ms"
    )


def _decode(path):
    with Image.open(path) as photo:
        photo.load()


def start():
    """LAUNCH may name a folder with a detector's project, to be opened in place of the sample."""
    script, project = partial(partial, process, sys.executable, "-c"), os.environ.get("LAUNCH")
    with tempfile.TemporaryDirectory() as os.environ["XDG_CONFIG_HOME"]:
        (empty, opening, bare), _ = in_turn(
            script(_OUR_IMPORT + _SHOW_AND_QUIT + _OURS),
            script(_OUR_IMPORT + _QUIT_AT_THE_FIRST_ERROR + _OURS, project or "--sample=detection"),
            script(_SHOW_AND_QUIT + _BARE),
            rounds=9,
        )
    yield Row("Launch to the first error on screen; a bare pyqtgraph window", opening, bare, "s")
    yield Row("Launch to the start page; the same", empty, bare, "s")
