"""A user who does things at random, and the check that the panels still tell the truth."""

import random
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QComboBox, QDialog, QMessageBox, QToolButton
from shiboken6 import isValid

from tests.files import (
    PET_DETECTIONS,
    PETS,
    coco_results,
    coco_truth,
    open_study,
    write,
    write_label_images,
    write_pets,
)
from tests.readers.appearance.tiny_model import write_tiny_model
from tests.tasks.tables import cross_validation, fraud, three_classes
from tests.ui.driver import LEFT, drag, pick, wait
from workbench.evaluation.results.result import focus_choices
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import ErrorSample, Tagged, Untagged
from workbench.figures.builders.headline import KnownIntervals, headline_metrics
from workbench.figures.descriptions.chart import Chart, Empty
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.metrics.detection.protocols import PROTOCOLS
from workbench.metrics.registry import METRICS
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.other_shape import other_shape_metric
from workbench.tasks.layouts import panel_names
from workbench.tasks.registry import task_of
from workbench.ui.canvas.marks import same_mark
from workbench.ui.dialogs.rule_dialog import RuleDialog
from workbench.ui.widgets.listing_table import ListingTable
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Mode
from workbench.utils.progress import no_progress
from workbench.utils.text import shortened
from workbench.workspace.opening import open_request

# The jobs on the larger tables last long enough for the next action to overlap them.
_FEW_ROWS, _MANY_ROWS = 48, 12_000
_MANY_DETECTIONS = 3_000
_KEYS = ("Left", "Right", "Up", "Down", "Return", "End", "Plus")
_FILTERS = ("", "", "region = north", "age >= 40", "age < 0", "size = medium", "class = cat", "age >", "tag = glare")
_COMMANDS = (
    *("Reload", "Reset the threshold", "Raise the threshold", "Next", "Next image", "Reset the layout"),
    *("Clear the selection, or cancel", "Boxes below the threshold", "Flip between the models"),
)
_REVIEW_COMMANDS = (
    *("Review the suspects", "Review a random sample", "Only what is left to review"),
    *("Accept the proposed verdict", "Show the original truth"),
)


def write_tables(folder, rows):
    """Returns the files of two models for each task that is read from a table."""
    draw = np.random.default_rng(0)
    about = {"region": draw.choice(["north", "south"], rows), "age": draw.integers(18, 70, rows)}
    labels, amounts, tags = draw.integers(3, size=rows), draw.normal(50, 9, rows), draw.integers(2, size=(2, rows))
    tables = {
        "binary": lambda: {"y_true": tags[0], "y_score": draw.beta(1 + 2 * tags[0], 2)},
        "multiclass": lambda: (
            {"y_true": labels} | {f"prob_{i}": own for i, own in enumerate(draw.dirichlet([1] * 3, rows).T)}
        ),
        "multilabel": lambda: (
            {"true_a": tags[0], "true_b": tags[1]} | {"prob_a": draw.random(rows), "prob_b": draw.random(rows)}
        ),
        "regression": lambda: {"y_true": amounts, "y_pred": draw.normal(amounts, 4)},
        "ranking": lambda: {
            "query": np.arange(rows) // 6,
            "item": np.arange(rows) % 6,
            "score": draw.random(rows),
            "relevance": labels,
        },
    }
    return [
        [write(folder, f"{task}-{model}.csv", pd.DataFrame(columns() | about).to_csv(index=False)) for model in "ab"]
        for task, columns in tables.items()
    ]


def write_inputs(folder):
    """Returns lists of paths to open: one and two models of each task, large and small, and a file that is absent."""
    small, large = write_tables(folder, _FEW_ROWS), write_tables(folder / "large", _MANY_ROWS)
    found, truth = write_pets(folder)
    baseline = write(folder, "baseline.json", coco_results(PET_DETECTIONS[1:]))
    strays = [(1 + n % 3, 1 + n % 2, [n % 150, n % 70, 30, 30], n % 97 / 300) for n in range(_MANY_DETECTIONS)]
    crowded = write(folder, "crowded.json", coco_results(PET_DETECTIONS + strays))
    masks = [each | {"segmentation": _corners(*each["bbox"])} for each in coco_results(PET_DETECTIONS)]
    outlined = coco_truth([(*each[:3], {"segmentation": _corners(*each[2])}) for each in PETS], ("cat", "dog"))
    with_masks = [write(folder, "masks.json", masks), write(folder, "outlined.json", outlined)]
    labels = np.random.default_rng(0).integers(3, size=(2, 4, 3, 4)).repeat(9, axis=2).repeat(9, axis=3)
    return [
        *small,
        *large,
        *(each[:1] for each in small),
        *(
            [write(folder, f"{make.__name__}.csv", make().to_csv(index=False))]
            for make in (fraud, three_classes, cross_validation)
        ),
        [crowded, found, truth],
        *[[found, truth], [found, baseline, truth]] * 2,
        *[with_masks, [write(folder, "fewer-masks.json", masks[1:]), *with_masks]],
        write_label_images(folder / "labels", *labels),
        [folder / "absent"],
    ]


def _corners(x, y, width, height):
    return [[x, y, x + width, y, x + width, y + height, x, y + height]]


def _numbers(study):
    return {result.run.name: result.metrics for result in study.corrected.results}


def _choices_of(button):
    return [each for each in button.menu().actions() if each.isCheckable()] if button.menu() else []


class RestlessUser:
    def __init__(self, launch, seed):
        self._launch, self._random = launch, random.Random(seed)
        self._start()
        self._inputs = write_inputs(self.app.folder)
        self._put_back, self._contents = set(), {}
        self.overlaps = 0  # the actions that began while a job was under way
        self._weights = {
            **{self.open: 5, self.cancel: 1, self.open_in_mid_load: 2, self.quit_in_mid_job: 0.5},
            **{self.drag: 8, self.click: 8, self.press: 6, self.slide: 4, self.operate: 6, self.command: 4},
            **{self.filter: 3, self.choose_class: 3, self.switch_run: 2, self.bring_up: 8},
            **{self.change_protocol: 3, self.choose_threshold: 2, self.remove_run: 1, self.save: 2},
            **{self.switch_theme: 0.5, self.close_dock: 1, self.float_dock: 1, self.export: 1, self.delete_file: 1},
            **{self.switch_view: 8, self.maximise: 2, self.go_back: 2},
            **{self.give_verdict: 10, self.merge: 2, self.review_command: 3, self.tag: 8, self.look_for_causes: 5},
            **{self.undo: 6, self.redo: 4, self.undo_and_redo: 4, self.switch_shape: 3, self.add_run: 1},
            **{self.pin: 3, self.return_to_pin: 5, self.remove_pin: 1, self.sort: 3, self.prepare_to_deploy: 4},
        }

    def act(self):
        """Now and then a second thing is done before the first has settled."""
        for _ in range(self._any([1, 1, 2])):
            [action] = self._random.choices(list(self._weights), list(self._weights.values()))
            print(action.__name__, end=" ")
            self.overlaps += bool(self.app.workspace.jobs.lanes)
            (action if self.app.workspace.study else self.open)()
            wait(self._any([0, 0, 5]))
        self.app.settle()
        print(end="| ")
        for dialog in self.app.window.findChildren(RuleDialog):  # some panels offer to ask for the costs
            dialog.reject()
        assert "unexpected" not in self.app.window.banner.message.text()
        assert not [each for each in self.app.window.findChildren(QDialog) if each.isVisible()]
        if self.app.workspace.study:
            check_against_a_fresh_evaluation(self.app, self._fresh_study())

    def open(self):
        self.app.workspace.open(self._any(self._inputs))

    def cancel(self):
        self.open()
        wait(self._any([0, 3]))
        self.app.workspace.cancel()

    def open_in_mid_load(self):
        self.open()
        wait(self._any([0, 3]))
        self.open()

    def quit_in_mid_job(self):
        self._any([self.open, self.filter, self.export, self.change_protocol])()
        window = self.app.window

        def discard_until_closed():
            for question in window.findChildren(QMessageBox):
                if question.isVisible():
                    question.button(QMessageBox.StandardButton.Discard).click()
            return window.isHidden()

        window.close()
        self.app.qtbot.waitUntil(discard_until_closed)
        window.deleteLater()
        self._start()

    def drag(self):
        if view := self._any_shown(QAbstractScrollArea):
            try:
                drag(view, self._point_in(view.viewport()), self._point_in(view.viewport()))
            except RuntimeError:
                # Another task may arrive in mid-drag, and take the panel from under the pointer.
                if isValid(view):
                    raise

    def click(self):
        if view := self._any_shown(QAbstractScrollArea):
            QTest.mouseClick(view.viewport(), LEFT, pos=self._point_in(view.viewport()))

    def press(self):
        if view := self._any_shown(QAbstractScrollArea):
            QTest.keyClick(view, Qt.Key[f"Key_{self._any(_KEYS)}"])

    def slide(self):
        controls = self.app.window.controls
        dials = (controls.threshold, controls.iou, controls.cut_off)
        if slider := self._any([dial.slider for dial in dials if dial.isVisible()]):
            slider.setValue(self._random.randint(slider.minimum(), slider.maximum()))

    def operate(self):
        """A control of a panel, but none that asks for a file."""
        if self._any([True, False]):
            self._pick(self._any_shown(QComboBox))
        elif button := self._any_shown(QToolButton, lambda each: each.objectName() == "toggle"):
            button.click()
        elif button := self._any_shown(QToolButton, _choices_of):
            self._any(_choices_of(button)).trigger()

    def command(self):
        self.app.action(self._any(_COMMANDS)).trigger()

    def filter(self):
        self.app.workspace.scoring.set_filter(self._any(_FILTERS))

    def choose_class(self):
        self._pick(self.app.window.narrowing.classes)

    def switch_run(self):
        self.app.workspace.runs.show(self._any_run())

    def remove_run(self):
        self.app.workspace.runs.remove(self._any_run())

    def change_protocol(self):
        self.app.workspace.scoring.set_protocol(self._any(list(PROTOCOLS)), self._any([1, 100]))
        self.slide()

    def choose_threshold(self):
        self.app.workspace.scoring.choose(ThresholdRule.parse(self._any(["f1", "recall>=0.5"])), per_class=False)

    def prepare_to_deploy(self):
        workspace = self.app.workspace
        targets = (partial(workspace.scoring.set_target_accuracy, share) for share in (0.8, None))
        self._any(
            [workspace.recalibrate, workspace.recalibrate, partial(workspace.runs.recalibrate, False), *targets]
        )()

    def save(self):
        """The file must give the numbers that were in view when the save began, whatever is done meanwhile."""
        workspace, path = self.app.workspace, self.app.folder / "saved.workbench"
        # A verdict that has just been given is saved before its numbers are in view.
        result = self._fresh_study().result if workspace.provisional else workspace.result
        expected, inputs = result.metrics, workspace.request.state.paths
        workspace.saver.save(path, {}, overwrites=True)
        self._any([self.slide, self.filter, self.open])()
        self.app.settle()
        saved = open_study([path])
        assert saved.result.metrics == expected
        # A file that was put back after it had been read counts as changed.
        allowed = {"input-changed"} if self._put_back.intersection(inputs) else set()
        assert {note.code for note in saved.changes} <= allowed

    def switch_theme(self):
        self.app.window.theme.set_mode(self._any(list(Mode)))

    def bring_up(self):
        self.app.window.dock_area.bring_up(self._any_dock().name)

    def switch_view(self):
        self.app.workspace.show_view(self._any(list(self.app.window.dock_area.views)))

    def maximise(self):
        self.app.action("Maximise or restore the panel").trigger()

    def go_back(self):
        self.app.action("Back").trigger()

    def give_verdict(self):
        """On one item, or on a few in quick succession, or on several at once."""
        workspace = self.app.workspace
        if self._any([True, False, False]):
            workspace.browser.mark(workspace.browser.item_order[:3].tolist())
        for _ in range(self._any([1, 1, 3])):
            verdict, choices = self._any(list(workspace.result.review.verdict_words)), workspace.review.label_choices
            if verdict is not Verdict.RELABEL:
                workspace.review.give(verdict)
            elif choices is None or choices:
                workspace.review.give(verdict, self._any(list(choices.values())) if choices else 42.5)

    def tag(self):
        workspace, name = self.app.workspace, self._any(["glare", "night"])
        if self._any([True, False, False]):
            workspace.browser.mark(workspace.browser.item_order[:3].tolist())
        for _ in range(self._any([1, 2])):
            tagging = workspace.tagging
            self._any([tagging.add, tagging.toggle, tagging.toggle, tagging.remove, partial(tagging.rename, "night")])(
                name
            )

    def look_for_causes(self):
        workspace = self.app.workspace
        if not workspace.similarity.model.path.exists():
            workspace.similarity.model.path = write_tiny_model(self.app.folder / "image-model")
        selections = (partial(workspace.select, own) for own in (Tagged("glare"), Untagged(), ErrorSample()))
        self._any([*selections, workspace.similarity.find_similar, workspace.similarity.group])()

    def undo(self):
        self.app.workspace.history.undo()

    def redo(self):
        self.app.workspace.history.redo()

    def undo_and_redo(self):
        """Going back some steps, and as many forward, gives the same numbers."""
        self.app.settle()
        workspace, history = self.app.workspace, self.app.workspace.history
        if workspace.study is None:
            return
        before, steps = _numbers(workspace.study), 0
        while history.to_undo and steps < self._any([1, 2, 4]):
            history.undo()
            steps += 1
            self._any([self.app.settle, QApplication.processEvents])()
        for _ in range(steps):
            history.redo()
            self._any([self.app.settle, QApplication.processEvents])()
        self.app.settle()
        assert _numbers(workspace.study) == before

    def switch_shape(self):
        objects = self.app.workspace.result.objects
        if objects and objects.other_shape:
            self.app.workspace.reader.set_shape(objects.other_shape)

    def add_run(self):
        """Adds the other model's file, or gives back the runs that were removed."""
        paths = set(self.app.workspace.request.state.paths)
        self.app.workspace.runs.add(next((own for own in self._inputs if paths < set(own)), list(paths)))

    def merge(self):
        workspace = self.app.workspace
        if merges := workspace.state.settings.merges:
            workspace.review.unmerge(self._any(merges)[0])
        elif len(classes := list(focus_choices(workspace.result))) > 1:
            workspace.review.merge("merged", self._random.sample(classes, 2))

    def review_command(self):
        actions = self.app.window.menus.review.actions()
        usable = [each for each in actions if each.isVisible() and each.text().replace("&", "") in _REVIEW_COMMANDS]
        self._any(usable).trigger()

    def pin(self):
        area, pins = self.app.window.dock_area, self.app.workspace.pins
        dock = area.docks[area.pinnable_in_use]
        pins.add(pins.of_state(dock.name, "Look", dock.panel.zoom))
        self.app.window.pinning.bar.show()

    def return_to_pin(self):
        if pin := self._any(self.app.workspace.pins.pins):
            self.app.window.pinning.bar.chosen.emit(pin)

    def remove_pin(self):
        if pins := self.app.workspace.pins.pins:
            self.app.workspace.pins.remove(self._random.randrange(len(pins)))

    def sort(self):
        if table := self._any_shown(ListingTable, lambda each: each.listing.fields):
            table.horizontalHeader().sectionClicked.emit(self._random.randrange(len(table.listing.fields)))

    def close_dock(self):
        self._any_dock().close()

    def float_dock(self):
        dock = self._any_dock()
        dock.setFloating(not dock.isFloating())

    def export(self):
        name = self._any([name for name, dock in self.app.window.dock_area.docks.items() if dock.figure.is_exported])
        self.app.workspace.exports.figure(name, self.app.folder / f"exported{self._any(['.csv', '.csv', '.svg'])}")

    def delete_file(self):
        """It is put back afterwards, for the fresh evaluation."""
        self.app.settle()
        path = self._any(self.app.workspace.request.state.paths)
        self._put_back.add(path)
        gone = path.rename(self.app.folder / "gone")
        self._any([self.app.workspace.reload, self.export, self.filter, self.bring_up])()
        self.app.settle()
        assert self.app.workspace.study
        gone.rename(path)

    def _start(self):
        self.app = self._launch()
        self.app.workspace.import_options_requested.connect(self._leave_import_options)

    def _leave_import_options(self):
        """A note's link opens them. The same dialog after a failed reading stays open, and fails the test."""
        for dialog in self.app.window.findChildren(QDialog):
            dialog.reject()

    def _fresh_study(self):
        """Scores the runs afresh. The files' contents never change, so they are read once, apart from the window."""
        request = self.app.workspace.request
        key = request.state.paths, request.state.imports
        opened = open_request(request, contents=self._contents.get(key))
        self._contents[key] = opened.contents
        return opened.study

    def _any(self, choices):
        return self._random.choice(choices) if choices else None

    def _any_run(self):
        return self._any(self.app.workspace.study.unfiltered).run.name

    def _any_dock(self):
        return self._any(list(self.app.window.dock_area.docks.values()))

    def _any_shown(self, kind, fits=lambda each: True):
        docks = (dock for dock in self.app.window.dock_area.docks.values() if dock.is_on_show)
        found = (each for dock in docks for each in dock.findChildren(kind))
        return self._any([each for each in found if each.isVisible() and each.isEnabled() and fits(each)])

    def _point_in(self, widget):
        return QPoint(*(int(side * self._random.random()) for side in (widget.width(), widget.height())))

    def _pick(self, box):
        if box and box.count():
            pick(box, box.itemText(self._random.randrange(box.count())))


def check_against_a_fresh_evaluation(app, study):
    result, view = study.result, app.workspace.view
    assert app.workspace.result.metrics == result.metrics
    order, area = task_of(study).item_order(result, view).tolist(), app.window.dock_area
    assert app.workspace.browser.item_order.tolist() == order
    assert app.open_panels() <= set(panel_names(area.views[area.view]))
    for name, dock in area.docks.items():
        if dock.visibleRegion().isEmpty():
            continue
        assert dock.is_on_show, name
        for control in getattr(dock.panel, "controls", {}).values():
            if box := getattr(control, "box", None):
                entries, current = control._offer(app.workspace.study, view)
                assert box.currentText() == shortened(entries.get(current, ""), 32), name
        if name == "summary":
            _check_tiles(app, dock.panel, result)
        elif name in ("gallery", "filmstrip"):
            assert dock.panel.canvas.count == len(dock.figure.shown(study, view, no_progress).items)
        elif isinstance(dock.panel, FigurePanel):
            _check_figure(name, dock.panel.description, dock.figure.shown(study, view, no_progress))


def _check_tiles(app, panel, result):
    shown = [tile.value.text() for tile in panel.tiles if not tile.isHidden()]
    fresh = {metric.key: metric.value for metric in headline_metrics(result, KnownIntervals())}
    if other_shape_metric(app.workspace):
        other = open_request(app.workspace.request.with_options(shape=result.objects.other_shape)).study.result
        assert shown.pop(1) == METRICS["ap"].format(other.metrics["ap"])
        fresh.pop(list(fresh)[1])
    assert shown == list(fresh.values())


def _check_figure(name, shown, fresh):
    assert (shown is None) == isinstance(fresh, Empty), name
    assert shown is None or isinstance(shown, Details) or shown.caption == fresh.caption, name
    match shown:
        case Details():
            assert shown == fresh, name
        case Records():
            assert shown.listing.items.tolist() == fresh.listing.items.tolist(), name
        case Chart():
            assert all(map(same_mark, shown.marks, fresh.marks)), name
            assert len(shown.marks) == len(fresh.marks), name
        case Heatmap():
            # Not as drawn, since the order by cluster holds still during a drag.
            assert shown.confusion.counts.tolist() == fresh.confusion.counts.tolist()
        case Photo():
            assert _photo_facts(shown) == _photo_facts(fresh)
        case Estimates():
            assert [row.value for row in shown.rows] == [row.value for row in fresh.rows], name


def _photo_facts(photo):
    """Leaves out the parts that are equal only to themselves."""
    return replace(photo.source, labels=()), [replace(box, outline=None) for box in photo.boxes]
