import pandas as pd
from PIL import Image
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.files import SCORED, svg_texts
from tests.ui.driver import pick
from workbench.evaluation.selection import FALSE_POSITIVES, BoxSelection
from workbench.export.report.options import SectionName
from workbench.ui.dialogs.export_dialog import ExportDialog
from workbench.ui.dialogs.report_dialog import ReportDialog


def export_dialog(app, panel):
    app.panel(panel)
    app.command("Export this figure…")
    return app.window.findChild(ExportDialog)


def test_the_figure_in_use_exports_as_it_stands(app):
    app.open_text(SCORED)
    app.workspace.scoring.set_threshold(0.65)
    app.panel("roc").canvas.plot_area.setRange(xRange=(0, 0.02), yRange=(0.6, 0.7), padding=0)
    dialog = export_dialog(app, "roc")
    pick(dialog.formats, "SVG drawing")
    dialog.form.title.setText("Mine")
    dialog.save.click()
    assert {"Mine", "Threshold 0.65", "0.010", "0.64"} <= set(svg_texts(app.name_file("figure").with_suffix(".svg")))
    assert app.window.findChild(ExportDialog) is None


def test_the_preview_follows_and_the_choices_are_kept(app, qtbot):
    app.open_text(SCORED)
    dialog = export_dialog(app, "confusion")
    pick(dialog.form.sizes.presets, "Slide (16:9)")
    pick(dialog.form.backgrounds, "Dark")
    dialog.form.dpi.setValue(72)
    qtbot.waitUntil(lambda: dialog.remarks.text().startswith("13.3 × 7.5 in"), timeout=30_000)
    assert dialog.preview.picture.pixelColor(0, 0).name() == "#1e2128"
    dialog.copy.click()
    app.settle()
    assert QApplication.clipboard().image().size().toTuple() == (960, 540)
    QApplication.clipboard().clear()
    assert export_dialog(app, "roc").form.dpi.value() == 72


def test_the_selection_leaves_as_rows_and_photos(pets, monkeypatch):
    pets.workspace.select(BoxSelection(FALSE_POSITIVES))
    pets.command("The selection as CSV…")
    assert pd.read_csv(pets.name_file("boxes.csv"))["Outcome"].tolist() == ["Classification"]
    pets.command("This image with its boxes…")
    with Image.open(pets.name_file("one.jpg")) as photo:
        assert photo.size == (200, 100)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *given: str(pets.folder))
    for folder in ("found-photos", "found-photos-2"):
        pets.command("The selection's images…")
        assert [each.name for each in (pets.folder / folder).glob("*.png")] == ["1-2-boxes.png"]


def test_the_dialog_makes_a_plain_figure_of_any_size(app):
    app.open_text(SCORED)
    dialog = export_dialog(app, "roc")
    pick(dialog.formats, "SVG drawing")
    dialog.form.plain.click()
    dialog.form.sizes.unit.setCurrentText("cm")
    dialog.form.sizes.across.setValue(7.62)
    dialog.form.sizes.down.setValue(5.08)
    dialog.form.x_label.setText("Fall-out")
    dialog.save.click()
    path = app.name_file("figure.svg")
    assert 'width="216pt" height="144pt"' in path.read_text(encoding="utf-8")
    assert {"Fall-out", "ROC curve", "Threshold 0.5"} & set(svg_texts(path)) == {"Fall-out"}


def test_a_table_is_copied_as_text(app):
    app.open_text(SCORED)
    app.panel("confusion")
    app.command("Markdown")
    assert QApplication.clipboard().text().splitlines()[2:] == ["| 0 | 3 | 1 |", "| 1 | 1 | 2 |"]


def test_a_report_is_previewed_and_written(app, qtbot):
    app.open_text("y_true,y_pred\na,a\nb,a\n")
    app.command("Write a report…")
    dialog = app.window.findChild(ReportDialog)
    qtbot.waitUntil(lambda: bool(dialog.pages.pages), timeout=60_000)
    dialog.comment.setPlainText("Do not ship it")
    dialog.sections[SectionName.METHOD].setChecked(False)
    pick(dialog.formats, "Web page")
    dialog.save.click()
    page = app.name_file("r.html").read_text(encoding="utf-8")
    assert ("Evaluation of p" in page, "Do not ship it" in page, "SHA-256" in page) == (True, True, False)


def test_a_conclusion_outlives_a_cancelled_dialog(app):
    app.open_text(SCORED)
    app.command("Write a report…")
    dialog = app.window.findChild(ReportDialog)
    dialog.comment.setPlainText("Half a thought")
    dialog.reject()
    assert app.workspace.state.report.comment == "Half a thought"
