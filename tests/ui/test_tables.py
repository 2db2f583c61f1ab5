"""Linked panels, for runs from tables."""

import re

import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtTest import QTest

from tests.files import QUANTITIES, SCORED, THREE_CLASSES, write_pets
from tests.ui.driver import LEFT, click, column_of, drag, hover, on_chart, pick
from workbench.evaluation.selection import Cell
from workbench.figures.choices import MatrixOrder
from workbench.figures.descriptions.palette import LIGHT
from workbench.metrics.registry import METRICS
from workbench.ui.import_screen.table_screen import TableScreen


@pytest.fixture
def scored(app):
    app.open_text(SCORED)
    return app


@pytest.mark.parametrize(("name", "target"), [("threshold", 0.25), ("roc", 0.5), ("pr", 0.98)])
def test_dragging_any_line_moves_every_panel_before_release(scored, name, target):
    canvas = scored.panel(name).canvas
    assert scored.matrix() == [[3, 1], [1, 2]]
    drag(canvas, on_chart(canvas, canvas.line.value(), 0.2), on_chart(canvas, target, 0.2), release=False)
    assert canvas.line.moving
    assert scored.matrix() == [[2, 2], [0, 3]]
    assert (scored.tiles()["precision"], scored.tiles()["recall"]) == ("0.600", "1.000")
    QTest.mouseRelease(canvas.viewport(), LEFT, pos=on_chart(canvas, target, 0.2))
    threshold = float(scored.window.controls.threshold.field.text())
    assert 0.2 < threshold <= 0.3
    assert [scored.panel(each).canvas.line.value() for each in ("threshold", "roc", "pr")] == [
        pytest.approx(threshold, abs=0.005),
        0.5,
        1,
    ]


def test_typing_and_arrow_keys(scored):
    field = scored.window.controls.threshold.field
    scored.type_into(field, "0,6")
    assert scored.matrix() == [[3, 1], [1, 2]]
    scored.panel("threshold")
    scored.press(Qt.Key.Key_Right)
    assert (field.text(), scored.matrix()) == ("0.61", [[4, 0], [1, 2]])
    for nonsense in ("high", "nan"):
        scored.type_into(field, nonsense)
        assert field.text() == "0.61"


def test_leaving_the_field_does_not_round_the_threshold(scored):
    scored.workspace.scoring.set_threshold(0.123456789)
    QTest.keyClick(scored.window.controls.threshold.field, Qt.Key.Key_Return)
    assert scored.workspace.result.thresholding.threshold == 0.123456789


def test_a_cell_selects_rows_that_follow_the_threshold_until_esc(scored):
    scored.click_cell(0, 1)
    assert scored.column("Line") == ["5"]
    assert "False positives" in scored.window.status.selection.button.text()
    scored.window.controls.threshold.slider.setValue(150)
    assert scored.column("Line") == ["5", "6", "7"]
    scored.press(Qt.Key.Key_Escape)
    assert len(scored.column("Line")) == 7
    assert not scored.window.status.selection.button.isVisible()


def test_the_matrix_works_from_the_keyboard(scored):
    scored.panel("confusion")
    scored.press(Qt.Key.Key_Down)
    scored.press(Qt.Key.Key_Down)
    assert scored.column("Outcome") == ["false negative"]


def test_hovering_reads_the_curve(scored):
    canvas = scored.panel("roc").canvas
    hover(canvas, on_chart(canvas, 0.48, 0.97))
    assert canvas.readout.isVisible()
    assert canvas.readout.text().startswith("Threshold 0.3\nPrecision 0.600")


def test_a_hidden_panel_computes_nothing(scored):
    hidden = scored.window.dock_area.docks["pr"].panel
    before = hidden.description
    scored.workspace.scoring.set_threshold(0.8)
    assert hidden.description is before
    assert scored.panel("pr").description.threshold.label == "0.8"


def test_choosing_the_other_positive_class(app):
    app.open_text("y_true,prob_ham,prob_spam\nham,0.9,0.1\nham,0.4,0.6\nspam,0.2,0.8\n")
    assert app.tiles()["recall"] == "1.000"
    QTest.keyClick(app.window.narrowing.classes, Qt.Key.Key_Down)
    app.settle()
    assert (app.window.narrowing.classes.currentText(), app.tiles()["recall"]) == ("ham", "0.500")


def test_rows_are_truth_and_columns_predictions(app):
    app.open_text(THREE_CLASSES)
    canvas = app.panel("confusion").canvas
    picture = canvas.grab().toImage()
    filled, blank = (
        picture.pixelColor(canvas.cell_rectangle(*cell).topLeft().toPoint() + QPoint(8, 8)) for cell in ((0, 1), (1, 0))
    )
    assert (filled.red() > filled.green() + 30, blank.name()) == (True, LIGHT.empty_cell)
    app.click_cell(0, 1)
    assert (app.column("Truth"), app.column("Predicted")) == (["a", "a"], ["b", "b"])


def test_a_class_gets_its_curve_and_its_threshold(app):
    app.open_text(THREE_CLASSES)
    app.click_row(app.panel("classes").table, 1)
    labels = app.panel("roc").legend.labels
    assert [label.split()[0] for label in labels] == ["Chance", "Macro", "Micro", "b:"]
    assert app.column("Line") == ["4", "3", "5"]
    canvas = app.panel("threshold").canvas
    drag(canvas, on_chart(canvas, canvas.line.value(), 0.2), on_chart(canvas, 0.7, 0.2))
    assert app.matrix() == [[2, 0, 1], [0, 1, 0], [0, 0, 2]]


def test_the_classes_sort_by_a_click_on_the_header(app):
    app.open_text(THREE_CLASSES)
    table = app.panel("classes").table
    header = table.horizontalHeader()
    place = [field.title for field in table.listing.fields].index(METRICS["support"].short_name)
    click(header, QPoint(header.sectionViewportPosition(place) + 12, 6))
    assert column_of(table, "Class") == ["b", "c", "a"]
    app.click_row(table, 0)
    assert app.window.narrowing.classes.currentText() == "b"


def test_a_dragged_region_selects_in_every_plot(app):
    app.open_text(QUANTITIES)
    canvas = app.panel("residuals").canvas
    drag(canvas, on_chart(canvas, 25, 1), on_chart(canvas, 49.5, -8.2))
    assert app.column("Line") == ["5", "4"]
    assert app.panel("predicted-actual").description.marks[1].x.tolist() == [30.5, 40.5]


def test_skipped_rows_can_be_listed(app):
    app.open_text(SCORED + ",0.3\n")
    app.panel("summary").more.click()
    notes = app.panel("summary").notes
    click(notes, notes.cursorRect(notes.document().find("List")).center() - QPoint(6, 0))
    assert app.column("Line") == ["9"]


def test_k_is_dragged_and_a_query_opens_its_list(app):
    app.open_text("query,item,score,relevance\nq,a,3,0\nq,b,2,0\nq,c,1,1\nr,a,3,1\nr,c,1,0\n")
    canvas = app.panel("cut-off").canvas
    drag(canvas, on_chart(canvas, 9, 0.2), on_chart(canvas, 2.2, 0.2))
    assert (app.window.controls.cut_off.field.text(), app.tiles()["recall@2"]) == ("2", "0.500")
    assert (app.column("Query"), app.column("Item", "ranked-list")) == (["q", "r"], ["a", "b", "c"])
    app.click_row(app.panel("rows").table, 1)
    assert app.column("Outcome", "ranked-list") == ["✓ relevant", ""]


def test_a_label_has_its_own_matrix(app):
    app.open_text("true_a,true_b,prob_a,prob_b\n1,1,.9,.4\n0,1,.2,.8\n1,0,.6,.6\n0,0,.7,.1\n")
    assert app.matrix() == [[2, 2], [1, 3]]
    pick(app.window.narrowing.classes, "a")
    assert app.matrix() == [[1, 1], [0, 2]]


def test_a_class_is_found_among_many_and_the_diagonal_hides(app):
    app.open_text("y_true,y_pred\n" + "".join(f"c{i},c{i}\nc{i},c{i}\nc{i},c{i // 2}\n" for i in range(300)))
    panel = app.panel("confusion")
    panel.orders[MatrixOrder.NAME].trigger()
    panel.diagonal.trigger()
    app.command("Find…")
    app.type_into(app.panel("classes").finder, "C25")
    assert (len(panel.description.row_names), panel.description.filled.trace()) == (300, 0)
    assert {"c25", "c12", "c50", "c51"} <= set(panel.canvas.heatmap.row_names)
    assert app.window.narrowing.classes.currentText() == "c25"


def test_the_gallery_shows_the_most_confidently_wrong_picture_first(app):
    write_pets(app.folder)
    app.open_text("image,y_true,y_score\n1.png,1,0.9\n2.png,1,0.4\n3.png,0,0.95\n")
    canvas = app.panel("gallery").canvas
    canvas.repaint()
    app.settle()
    assert [canvas.tile(place).crop.source.name for place in range(3)] == ["3.png", "2.png", "1.png"]
    assert app.workspace.thumbnails.get(canvas.tile(0).crop).pixels[0, 0].tolist() == [0, 120, 0]


@pytest.mark.parametrize(
    ("text", "front"),
    [(SCORED, "roc"), (SCORED + "0,0.1\n" * 90, "pr"), ("y_true,y_pred\na,a\nb,c\n", "pairs")],
    ids=["balanced", "rare", "no scores"],
)
def test_the_most_telling_of_the_curves_is_in_front(app, text, front):
    app.open_text(text)
    assert [
        name for name in ("roc", "pr", "pairs") if getattr(app.window.dock_area.docks.get(name), "is_on_show", 0)
    ] == [front]


def test_a_note_on_the_reading_links_to_the_dialog_and_names_no_flag(app):
    app.open_text("y_true,y_pred\ncat,Cat\ndog,dog\ncat,cat\n")
    notes = app.panel("summary").notes
    assert "--" not in notes.toPlainText()
    notes.anchorClicked.emit(QUrl(re.search(r'href="(\d+)"><span[^>]*>Change', notes.toHtml())[1]))
    assert app.window.findChild(TableScreen).isVisible()


def test_a_chosen_confusion_is_scrolled_into_view(app):
    app.open_text("y_true,y_pred\n" + "".join(f"c{i},c{i}\n" * 2 for i in range(90)) + "c88,c89\nc0,c0\n" * 3)
    app.workspace.adjust(matrix_order=MatrixOrder.NAME)
    canvas = app.panel("confusion").canvas
    assert canvas.heatmap.row_names[-2:] == ["c88", "c89"]
    canvas.zoom_to((0, 0, 10, 10))
    app.click_row(app.panel("pairs").table, 0)
    assert canvas.area.viewRect().contains(89.5, 88.5)


def test_a_long_list_is_sorted_in_the_background(app, monkeypatch):
    monkeypatch.setattr("workbench.ui.widgets.listing_table._SORTED_AT_ONCE", 3)
    app.open_text(SCORED)
    lines, table = app.column("Line"), app.panel("rows").table
    table.horizontalHeader().sectionClicked.emit(0)
    assert (table.model().headerData(0, Qt.Orientation.Horizontal), table.listing.cell(0, 0)) == ("Line…", lines[0])
    app.settle()
    assert table.model().headerData(0, Qt.Orientation.Horizontal) == "Line▴"
    assert app.column("Line") == sorted(lines) != lines


def test_sorting_shows_the_top_of_the_list(app):
    app.open_text("y_true,y_score\n" + "".join(f"{row % 2},{row / 400}\n" for row in range(400)))
    table = app.panel("rows").table
    table.horizontalHeader().sectionClicked.emit(0)
    app.workspace.select(Cell("0", "1"))
    app.settle()
    assert (table.rowAt(0), app.column("Line")[0]) == (0, "202")
