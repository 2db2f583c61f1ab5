"""Rules, filters, runs and findings in the window."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.files import PET_DETECTIONS, SCORED, coco_results, write, write_pets
from tests.ui.driver import LEFT, click, drag, on_chart, pick, shown
from workbench.ui.dialogs.rule_dialog import RuleDialog

TWO_MODELS = (
    "y_true,score_old,score_new,region,age\n"
    "1,.9,.9,north,20\n1,.7,.4,north,30\n1,.3,.8,south,40\n1,.2,.7,south,45\n"
    "0,.6,.6,south,50\n0,.4,.1,north,60\n0,.1,.2,south,70\n"
)


@pytest.fixture
def two(app):
    app.open_text(TWO_MODELS)
    return app


def choose(app, kind, *amounts):
    app.window.menus.choose.rules[kind].trigger()
    if amounts:
        dialog = app.window.findChild(RuleDialog)
        if kind == "cost":
            for outcome, amount in zip(("fp", "fn"), amounts, strict=True):
                dialog.costs[outcome].setEditText(str(amount))
        else:
            dialog.amounts[kind].setValue(*amounts)
        dialog.accept()
    app.settle()


def set_filter(app, text):
    app.type_into(app.window.narrowing.filter, text)
    app.settle()


@pytest.mark.parametrize(
    ("rule", "threshold"),
    [(("f1",), 0.7), (("recall", 1), 0.3), (("top", 3), 0.6), (("cost", 1, 20), 0.3), (("cost", 20, 1), 0.7)],
)
def test_a_rule_moves_the_threshold_and_is_named_until_a_drag(app, rule, threshold):
    app.open_text(SCORED)
    choose(app, *rule)
    assert (app.workspace.result.thresholding.threshold, app.window.controls.rule.text()[:10]) == (
        threshold,
        "Chosen for",
    )
    app.workspace.scoring.set_threshold(0.45)
    assert app.window.controls.rule.text() == ""


def test_a_new_price_chooses_again(app):
    app.open_text(SCORED)
    choose(app, "cost", 1, 20)
    app.panel("cost").controls["costs"].costs.click()
    dialog = app.window.findChild(RuleDialog)
    dialog.costs["fp"].setEditText("50")
    dialog.only_costs.click()
    app.settle()
    assert app.panel("cost").caption.text() == "Cost 20 = 0 FP × 50 + 1 FN × 20"


def test_each_class_gets_its_own_confidence(pets):
    pets.window.menus.choose.per_class.trigger()
    pets.settle()
    assert pets.workspace.result.settings.class_thresholds == (("cat", 0.9), ("dog", 0.7))


def test_intervals_arrive_and_never_outlive_their_value(app):
    app.open_text(SCORED)
    recall = next(tile for tile in app.panel("summary").tiles if tile.key == "recall")
    assert recall.remark.text() == "0.208 to 0.939"
    app.workspace.scoring.set_threshold(0.25)
    assert recall.remark.text() == " "
    app.settle()
    assert recall.remark.text() == "0.439 to 1.000"


def test_a_filter_narrows_every_panel_and_a_bad_one_changes_nothing(two):
    set_filter(two, "region = north")
    assert (two.matrix(), len(two.column("Line"))) == ([[1, 0], [0, 2]], 3)
    two.workspace.exports.figure("roc", two.folder / "f.svg")
    two.settle()
    assert "Filter: region = north" in (two.folder / "f.svg").read_text()
    set_filter(two, "region = east")
    assert (two.window.banner.isVisible(), two.matrix()) == (True, [[1, 0], [0, 2]])
    set_filter(two, " ")
    assert (two.window.banner.isVisible(), len(two.column("Line"))) == (False, 7)


def test_a_drag_during_a_slow_change_is_kept(two):
    two.workspace.scoring.set_filter("region = north")
    two.workspace.scoring.set_threshold(0.8)
    two.settle()
    assert two.matrix() == [[1, 0], [1, 1]]


def test_a_slice_selects_its_rows_and_follows_the_threshold(two):
    panel = two.panel("slices")
    pick(panel.controls["by"].box, "region")
    pick(panel.controls["metric"].box, "Recall")
    assert (two.column("region", "slices"), two.column("old", "slices")) == (["north", "south"], ["1.000", "0.000"])
    two.click_row(panel.table, 0)
    assert sorted(two.column("Line")) == ["2", "3", "7"]
    two.workspace.scoring.set_threshold(0.25)
    assert two.column("old", "slices") == ["1.000", "0.500"]


def test_fixed_and_broken_rows_are_told_from_the_run_in_view(two):
    for run, texts, of_line_3 in ((0, ("Broken: 2", "Fixed: 1"), 1), (1, ("Broken: 1", "Fixed: 2"), 0)):
        two.window.menus.runs.runs[run].trigger()
        two.settle()
        buttons = two.panel("compare").controls["changes"].buttons
        assert tuple(button.text() for button in buttons) == texts
        QTest.mouseClick(buttons[of_line_3], LEFT)
        assert two.column("Line") == ["3"]
    assert two.tiles()["recall"] == "0.750"


def test_runs_are_added_marked_and_removed_at_the_threshold_in_use(app):
    app.open_text(SCORED)
    app.workspace.scoring.set_threshold(0.25)
    assert "compare" not in app.window.dock_area.docks
    app.workspace.runs.add([write(app.folder, "q.csv", SCORED.replace("0.3", "0.05"))])
    app.settle()
    assert app.column("q", "compare")[app.column("Metric", "compare").index("Recall")] == "0.667"
    app.mark_runs(p=("p", "train"), q=("p", "test"))
    assert app.column("Gap", "splits")[app.column("Metric", "splits").index("Recall")] == "−0.333"
    app.window.menus.runs.remove.trigger()
    app.settle()
    assert (app.workspace.study.models, app.workspace.result.thresholding.threshold) == (["p"], 0.25)


def test_lost_objects_show_beside_the_other_model_with_one_zoom(app):
    worse = write(app.folder, "worse.json", coco_results(PET_DETECTIONS[1:]))
    app.open([*write_pets(app.folder), worse], threshold=0.5)
    assert app.panel("compare").controls["changes"].buttons[1].isChecked()
    assert (app.panel("filmstrip").canvas.count, shown(app).source.name) == (1, "1.png")
    assert shown(app).beside.heading.startswith("worse")
    viewer = app.panel("image")
    app.press(Qt.Key.Key_Plus)
    drag(viewer.panes.others[0], QPoint(100, 100), QPoint(130, 100))
    own, other = (canvas.area.viewRect().getRect() for canvas in (viewer.canvas, viewer.panes.others[0]))
    assert own == pytest.approx(other, abs=1)
    assert own[2] < 150


def test_a_finding_leads_to_its_evidence(app):
    app.open_text("y_true,y_score\n" + "1,0.2\n0,0.8\n" * 30)
    app.panel("pr")
    card = app.panel("summary").cards.cards[0]
    assert (card.title.text(), card.link.text()) == ("It is worse than guessing", "Show “ROC curve”")
    QTest.mouseClick(card, LEFT)
    app.settle()
    assert app.window.dock_area.figure_in_use == "roc"


def test_a_calibration_bin_opens_its_rows(app):
    app.open_text(SCORED)
    panel = app.panel("calibration")
    pick(panel.controls["bins"].box, "5 bins")
    click(panel.canvas, on_chart(panel.canvas, 0.3, 0.7))
    assert app.column("Line") == ["4", "6"]


def test_a_region_of_the_features_selects_rows(two):
    panel = two.panel("features")
    pick(panel.controls["y"].box, "score_new")
    drag(panel.canvas, on_chart(panel.canvas, 35, 0.85), on_chart(panel.canvas, 55, 0.65))
    assert two.column("age") == ["45", "40"]


def test_a_thin_class_is_grey_in_the_table(app):
    app.open_text("y_true,y_pred\n" + "a,a\nb,b\n" * 30 + "c,a\n")
    model = app.panel("classes").table.model()
    is_grey = [model.index(row, 0).data(Qt.ItemDataRole.ForegroundRole) is not None for row in range(3)]
    assert is_grey == [False, False, True]
    assert "under 30 true rows" in model.index(2, 1).data(Qt.ItemDataRole.ToolTipRole)
