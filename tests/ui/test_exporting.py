import pandas as pd
from PIL import Image
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.files import SCORED, svg_texts
from tests.ui.driver import pick
from workbench.evaluation.selection import FALSE_POSITIVES, BoxSelection
from workbench.ui.dialogs.export_dialog import ExportDialog


def export_dialog(app, panel):
    app.panel(panel)
    app.command("Export this figure…")
    return app.window.findChild(ExportDialog)


def test_the_figure_in_use_exports_as_it_stands(app):
    app.open_text(SCORED)
    app.workspace.set_threshold(0.65)
    app.panel("roc").canvas.plot_area.setRange(xRange=(0, 0.02), yRange=(0.6, 0.7), padding=0)
    dialog = export_dialog(app, "roc")
    pick(dialog.formats, "SVG drawing")
    dialog.title.setText("Mine")
    dialog.save.click()
    assert {"Mine", "Threshold 0.65", "0.0100", "0.64"} <= set(svg_texts(app.name_file("figure").with_suffix(".svg")))
    assert app.window.findChild(ExportDialog) is None


def test_the_preview_follows_and_the_choices_are_kept(app, qtbot):
    app.open_text(SCORED)
    dialog = export_dialog(app, "confusion")
    pick(dialog.sizes, "Slide (16:9)")
    pick(dialog.backgrounds, "Dark")
    dialog.dpi.setValue(72)
    qtbot.waitUntil(lambda: dialog.remarks.text().startswith("13.3 × 7.5 in"), timeout=30_000)
    assert dialog.preview.picture.pixelColor(0, 0).name() == "#1e2128"
    dialog.copy.click()
    app.settle()
    assert QApplication.clipboard().image().size().toTuple() == (960, 540)
    QApplication.clipboard().clear()
    assert export_dialog(app, "roc").dpi.value() == 72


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
        assert [each.name for each in (pets.folder / folder).iterdir()] == ["1-2-boxes.png"]


def test_a_report_takes_one_command(app):
    app.open_text("y_true,y_pred\na,a\nb,a\n")
    app.command("Write a report…")
    assert "Evaluation of p" in app.name_file("r.html").read_text(encoding="utf-8")
