"""What every panel of every task must do."""

import gc
import weakref

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLabel,
    QLineEdit,
    QMenu,
    QSlider,
    QTabBar,
    QWidget,
)

from tests.files import (
    PET_DETECTIONS,
    PETS,
    QUANTITIES,
    SCORED,
    THREE_CLASSES,
    open_study,
    write,
    write_label_images,
    write_pets,
)
from tests.marks import slow_except
from tests.ui.driver import LEFT
from workbench.core.options import Task
from workbench.evaluation.selection import OfClass
from workbench.readers.samples import SAMPLES
from workbench.tasks.layouts import panel_names
from workbench.tasks.registry import figures_of, views_of
from workbench.ui.widgets.panel import FigurePanel
from workbench.ui.widgets.theme import Mode

ODD = ("<=50K", "<img src=x> & $a_$b", "_background_")
# These wait for a verdict, a selection, a weak slice or a second column.
MAY_BE_EMPTY = ("corrections", "corrected-metrics", "explanation", "weak-slices", "slice-grid", "tags")
TABLES = {
    Task.BINARY: {
        "plain": SCORED,
        "empty": "y_true,y_pred\n1,0\n0,0\n",
        "one class": "y_true,y_score\n0,0.2\n0,0.2\n",
        "odd labels": "y_true,y_score\n{0},0.9\n{1},0.2\n{1},0.6\n".format(*ODD),
    },
    Task.MULTICLASS: {
        "plain": THREE_CLASSES,
        "empty": "y_true,y_pred\na,a\nb,c\n",
        "one class": "y_true,prob_a,prob_b,prob_c\na,0.8,0.1,0.1\n",
        "odd labels": "y_true,{0},{1},{2}\n{0},.8,.1,.1\n{1},.5,.4,.1\n{2},.1,.1,.8\n".format(*ODD),
    },
    Task.MULTILABEL: {
        "plain": "true_a,true_b,prob_a,prob_b\n1,1,.9,.4\n0,1,.2,.8\n1,0,.6,.6\n0,0,.7,.1\n",
        "empty": "true_a,true_b,pred_a,pred_b\n1,1,0,0\n0,0,0,0\n",
        "one class": "true_a,true_b,prob_a,prob_b\n1,1,.5,.5\n",
        "odd labels": "y_true,y_pred\n{0}|{1},{0}\n{2},{1}|{2}\n{0}|{2},{2}\n".format(*ODD),
    },
    Task.RANKING: {
        "plain": "query,item,score,relevance\nq,a,3,0\nq,b,2,1\nr,a,3,2\nr,c,1,0\n",
        "empty": "query,item,score,relevance\nq,a,3,0\n",
        "one class": "query,item,score,relevance\nq,a,1,1\nq,b,1,1\n",
        "odd labels": "query,item,score,relevance\n{1},{0},3,0\n{1},{2},2,1\n".format(*ODD),
    },
    Task.REGRESSION: {
        "plain": QUANTITIES,
        "empty": "y_true,y_pred\n1.5,1.5\n",
        "one class": "y_true,y_pred\n" + "0.1,0.1\n" * 70,
        "odd labels": f"y_true,y_pred,{ODD[1]}\n1e-9,2e12,{ODD[0]}\n1.5,-3,x\n2,2,y\n",
    },
}
BOXES = {
    "plain": {},
    "empty": {"truths": [], "detections": []},
    "one class": {"classes": ("cat",), "truths": PETS[:1], "detections": PET_DETECTIONS[:1]},
    "odd labels": {"classes": ODD},
}

LABEL_IMAGES = {
    "plain": ([[0, 1], [2, 255]], [[0, 2], [2, 1]], "abc"),
    "empty": ([[0, 0]], [[255, 255]], "ab"),
    "one class": ([[1]], [[1]], "ab"),
    "odd labels": ([[0, 1, 2]], [[0, 2, 255]], ODD),
}


def open_case(app, task, case):
    if task is Task.DETECTION:
        app.open(write_pets(app.folder, **BOXES[case]))
    elif task is Task.SEGMENTATION:
        truth, predicted, names = LABEL_IMAGES[case]
        paths = write_label_images(app.folder, [truth], [predicted])
        app.open(paths, names=write(app.folder, "names.txt", "\n".join(names)))
    else:
        app.open([write(app.folder, "p.csv", TABLES[task][case])], task=task)
    assert app.workspace.result.task == task


def is_blank(widget):
    """Returns whether the widget paints one colour only."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), dtype=np.uint32)
    return pixels.min() == pixels.max()


def assert_fits_a_small_screen(app):
    assert (app.window.width(), app.window.height()) == (1366, 740)
    assert 4 <= sum(not dock.visibleRegion().isEmpty() for dock in app.window.dock_area.docks.values()) <= 7


def test_the_check_for_a_blank_panel_can_fail(qtbot):
    qtbot.addWidget(label := QLabel())
    label.resize(80, 40)
    assert is_blank(label)
    label.setText("text")
    assert not is_blank(label)


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.name)
def test_every_figure_is_in_one_of_its_task_s_views(sample):
    study = open_study(sample.paths)
    placed = {name for layout in views_of(study).values() for name in panel_names(layout)}
    assert placed == {figure.name for figure in figures_of(study)}


@pytest.mark.parametrize("case", slow_except(BOXES, "odd labels"))
@pytest.mark.parametrize("task", Task)
def test_a_panel_draws_and_exports_or_says_why_not(app, task, case):
    open_case(app, task, case)
    if case == "odd labels":
        assert_fits_a_small_screen(app)
        app.window.theme.set_mode(Mode.DARK)
        if (result := app.workspace.result).classes:
            app.workspace.select(OfClass(result.classes.names[0]))
            assert app.workspace.view.selection == OfClass(result.classes.names[0])
    # Exporting a picture is slow. The odd labels give all the plain case's figures, unless they come without scores.
    is_drawn_elsewhere = case == "plain" and task is not Task.MULTILABEL
    for name in app.window.dock_area.docks:
        panel = app.panel(name)
        has_figure = isinstance(panel, FigurePanel) and panel.description is not None
        drawing = getattr(panel, "canvas", panel.body) if has_figure else panel
        assert not is_blank(drawing), name
        assert all(
            label.textFormat().name == "PlainText" for label in panel.findChildren(QLabel) if "<" in label.text()
        )
        if panel.figure.is_exported:
            suffix = "svg" if panel.figure.has_picture and not is_drawn_elsewhere else "csv"
            target = app.folder / f"{name}.{suffix}"
            app.workspace.exports.figure(name, target)
            app.settle()
            if isinstance(panel, FigurePanel):
                assert target.exists() == (panel.description is not None) != bool(panel.message.text())
            assert target.exists() or case != "plain" or name in ("slices", "gain", "lift", "cost", *MAY_BE_EMPTY)
            assert "unexpected" not in app.window.banner.message.text()


@pytest.mark.parametrize("sample", slow_except(SAMPLES, "binary", "detection"), ids=lambda sample: sample.name)
def test_a_sample_opens_from_the_start_page_and_fills_every_panel_of_a_small_screen(app, sample):
    card = app.window.start_page.cards[sample.name]
    assert card.isVisible()
    QTest.mouseClick(card, LEFT)
    app.settle()
    assert app.window.dock_area.task.name == {"masks": "detection"}.get(sample.name, sample.name)
    if sample.name == "multiclass":
        app.workspace.set_focus(app.workspace.result.classes.names[0])
    assert "compare" in app.window.dock_area.docks or sample.name == "masks"
    for name in app.window.dock_area.docks:
        panel = app.panel(name)
        assert not isinstance(panel, FigurePanel) or panel.description is not None or name in MAY_BE_EMPTY, name
        assert (app.window.width(), app.window.height()) == (1366, 740), name
    assert not app.panel("metrics").table.horizontalScrollBar().isVisible()


def assert_controls_have_names_and_are_reached_by_the_tab_key(app):
    controls = [
        each
        for each in app.window.findChildren(QWidget)
        if isinstance(each, QAbstractButton | QAbstractScrollArea | QComboBox | QLineEdit | QSlider)
        and not isinstance(each, QHeaderView)
        and not isinstance(each.parent(), QAbstractSpinBox | QLineEdit | QTabBar)
        and each.isEnabled()
        and not each.visibleRegion().isEmpty()
    ]
    assert [each for each in controls if not each.accessibleName()] == []
    reached = set()
    while app.window.focusNextChild() and app.window.focusWidget() not in reached:
        reached.add(app.window.focusWidget())
    assert [each.accessibleName() for each in controls if each not in reached] == []


@pytest.mark.parametrize("task", Task)
def test_every_panel_works_by_keyboard_and_lets_go_of_a_closed_run(app, task):
    open_case(app, task, "plain")
    for name in app.window.dock_area.docks:
        app.panel(name)
        assert_controls_have_names_and_are_reached_by_the_tab_key(app)
    for menu in app.window.findChildren(QMenu):
        menu.aboutToShow.emit()  # pytest-qt fails the test if a menu raises as it fills itself
    run = weakref.ref(app.workspace.result.run)
    open_case(app, task, "one class")
    gc.collect()
    assert run() is None

    panels = [weakref.ref(dock.panel) for dock in app.window.dock_area.docks.values()]
    app.workspace.close_run()
    app.settle()
    gc.collect()
    assert [panel() for panel in panels if panel()] == []
