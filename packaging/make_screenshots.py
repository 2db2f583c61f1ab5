"""Remakes the manual's pictures by following its pages' steps on the samples. It needs no display."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QApplication, QInputDialog, QWidget

from tests.ui.driver import wait
from workbench.evaluation.selection import BoxSelection, Cell, Changed, Outcome, Tagged, Where
from workbench.figures.view import ViewName
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.readers.samples import find_sample
from workbench.ui.dialogs.export_dialog import ExportDialog
from workbench.ui.dialogs.report_dialog import ReportDialog
from workbench.ui.window.main_window import MainWindow

PICTURES = Path(__file__).resolve().parent.parent / "docs" / "pictures"


def settle(window: MainWindow) -> None:
    # The run, and then what its panels ask for.
    for _ in range(2):
        wait(400)
        while not window.is_settled:
            wait(300)


def save(window: MainWindow, name: str, widget: QWidget | None = None) -> None:
    settle(window)
    (widget or window).grab().save(str(PICTURES / f"{name}.png"))


def open_sample(window: MainWindow, name: str) -> None:
    window.workspace.open(find_sample(name).paths)
    settle(window)


def pin(window: MainWindow, panel: str, caption: str) -> None:
    settle(window)
    window.pinning.pin(panel)
    dialog = window.findChildren(QInputDialog)[-1]
    dialog.setTextValue(caption)
    dialog.accept()


def getting_started(window: MainWindow) -> None:
    open_sample(window, "binary")
    window.workspace.select(Cell("malignant", "benign"))
    save(window, "binary")


def inspect_a_detector(window: MainWindow) -> None:
    open_sample(window, "detection")
    save(window, "detection")
    window.workspace.select(BoxSelection(frozenset({Outcome.CLASSIFICATION})))
    window.workspace.inspect()
    save(window, "inspect")
    window.workspace.show_view(ViewName.GALLERY)
    save(window, "gallery")


def find_causes(window: MainWindow) -> None:
    open_sample(window, "detection")
    workspace = window.workspace
    causes = {
        "signs that look alike": BoxSelection(frozenset({Outcome.CLASSIFICATION})),
        "close to the camera": BoxSelection(frozenset({Outcome.MISSED}), size="large"),
    }
    for name, selection in causes.items():
        workspace.select(selection)
        workspace.browser.mark(workspace.browser.item_order.tolist())
        workspace.tagging.add(name)
        settle(window)
    workspace.panel_wanted.emit("tags")
    workspace.select(Tagged("close to the camera"))
    save(window, "causes")


def review_labels(window: MainWindow) -> None:
    open_sample(window, "multiclass")
    window.workspace.show_view(ViewName.REVIEW)
    for verdict in ("Label is right", "Use the prediction"):
        settle(window)
        next(action for action in window.menus.review.verdicts.values() if action.text() == verdict).trigger()
    save(window, "review")


def choose_a_threshold(window: MainWindow) -> None:
    open_sample(window, "binary")
    window.workspace.show_view(ViewName.THRESHOLD)
    window.workspace.scoring.choose(ThresholdRule.parse("recall>=0.95"), per_class=False)
    save(window, "threshold")


def compare_models(window: MainWindow) -> None:
    for sample, name in (("multiclass", "compare"), ("detection", "compare-detectors")):
        open_sample(window, sample)
        assert window.workspace.study
        window.workspace.runs.show(window.workspace.study.others[0].run.name)
        settle(window)
        window.workspace.show_view(ViewName.COMPARE)
        window.workspace.select(Changed(for_the_better=False))
        save(window, name)


def find_weak_slices(window: MainWindow) -> None:
    open_sample(window, "multiclass")
    window.workspace.runs.show("network (test)")
    window.workspace.show_view(ViewName.SLICES)
    settle(window)
    window.workspace.select(Where("occlusion >= 0.2"))
    save(window, "slices")


def publish(window: MainWindow) -> None:
    window.resize(1680, 900)  # leaves room for the pin bar
    open_sample(window, "detection")
    pin(window, "errors", "Wrong classes cost the most AP")
    window.workspace.select(BoxSelection(frozenset({Outcome.CLASSIFICATION})))
    pin(window, "image", "An 80 is read as a 30")
    save(window, "pins")

    window.exporting.figure("pr")
    export = window.findChild(ExportDialog)
    export.resize(1080, 680)
    save(window, "export", export)
    export.reject()

    window.exporting.report()
    report = window.findChild(ReportDialog)
    report.resize(1120, 760)
    report.title.setText("Road sign detectors")
    report.comment.setPlainText("Use signs-36, and collect more speed limit signs.")
    save(window, "report", report)
    report.reject()


def regression(window: MainWindow) -> None:
    open_sample(window, "regression")
    save(window, "regression")


PAGES = (
    getting_started,
    inspect_a_detector,
    find_causes,
    review_labels,
    choose_a_threshold,
    compare_models,
    find_weak_slices,
    publish,
    regression,
)


def main() -> None:
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QApplication([]).setStyle("Fusion")
    for follow_page in PAGES:
        # Each page starts as a new user does, with no settings, recent files or journal.
        with tempfile.TemporaryDirectory() as folder:
            window = MainWindow(QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat))
            window.setWindowState(Qt.WindowState.WindowNoState)
            window.resize(1440, 860)
            window.show()
            follow_page(window)
            window.abandon()


if __name__ == "__main__":
    main()
