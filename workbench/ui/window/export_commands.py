"""Exporting from the window: figures, images, rows and the report."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING

import msgspec
from PySide6.QtCore import QMimeData, QObject, QSettings, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QInputDialog, QMainWindow

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.export.decision import decision_json
from workbench.export.files import DATA_SUFFIX
from workbench.export.style import Style
from workbench.export.text_tables import Table, TableFormat, as_text
from workbench.export.truth.hand_back import CORRECTED_TRUTH, TRUTH_FORMATS, box_formats, table_kinds
from workbench.figures.provenance import scope_of
from workbench.figures.view import View
from workbench.model.analysis import error_words
from workbench.model.figure_preview import Drawing, FigurePreview
from workbench.model.workspace import Workspace
from workbench.ui.dialogs.export_dialog import FORMATS, TABLE_FORMATS, ExportDialog
from workbench.ui.dialogs.file_dialogs import FileDialogs
from workbench.ui.dialogs.report_dialog import ReportDialog
from workbench.ui.window.status import Banner
from workbench.utils.text import file_stem

if TYPE_CHECKING:
    from workbench.ui.window.dock_area import DockArea

_MESSAGE_MILLISECONDS = 6000
_KEY = "export"
_TRUTH_TITLE = "Export the corrected truth"


class ExportCommands(QObject):
    def __init__(
        self, window: QMainWindow, workspace: Workspace, banner: Banner, settings: QSettings, places: FileDialogs
    ) -> None:
        super().__init__(window)
        self._window, self._workspace, self._banner = window, workspace, banner
        self._settings, self._places, self._exports = settings, places, workspace.exports
        self.dock_area: DockArea | None = None
        self._formats: dict[str, str] = {}  # of the corrected boxes, by their words in the dialog
        workspace.exported.connect(self._confirm)

    def figure(self, name: str | None = None) -> None:
        """By default, the one that has the keyboard."""
        if self.dock_area is None or self._workspace.study is None:
            return
        name = name or self.dock_area.figure_in_use
        if not self.dock_area.docks[name].figure.has_picture:
            write, kinds = partial(self._exports.figure, name), {DATA_SUFFIX: "CSV"}
            kinds |= {each.value: words for each, words in TABLE_FORMATS.items()}
            if name == "corrections":
                kinds = {".json": "Corrections, to apply again", DATA_SUFFIX: "CSV, for the labelling team"}
            self._places.new_file("Export the list", self._stem(name), kinds, write)
            return
        start = (name, *self._last_choice)
        dialog = ExportDialog(self._drawer(), self.dock_area.zooms, start, self._workspace.jobs, self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.save_asked.connect(self._save_from_dialog)
        dialog.copy_asked.connect(self._copy_from_dialog)
        dialog.all_asked.connect(self._all_from_dialog)
        dialog.open()

    def copy(self) -> None:
        if self.dock_area and self._workspace.study:
            zooms, drawer = self.dock_area.zooms, self._drawer()
            name = self.dock_area.figure_in_use if self.dock_area.figure_in_use in zooms else next(iter(zooms))
            self._copy(drawer, name, drawer.view, replace(self._last_choice[1], zoom=zooms[name]))

    def copy_table(self, format: TableFormat) -> None:
        """Copies the table of the panel in use, as it is sorted on screen."""
        if self.dock_area is None or (study := self._workspace.study) is None:
            return
        dock = self.dock_area.docks[self.dock_area.panel_in_use]
        try:
            table = dock.panel.text_table()
        except InputError as error:
            self._complain(error)
            return
        _copy_table(table, format, scope_of(study))
        words = [f"Copied {dock.figure.title} as {TABLE_FORMATS[format]}.", *(note.message for note in table.notes)]
        self._window.statusBar().showMessage(" ".join(words), _MESSAGE_MILLISECONDS)

    def copy_decision(self) -> None:
        if study := self._workspace.study:
            if (decision := decision_json(study, study.result)) is None:
                self._complain(InputError("No threshold is in force. Set one first."))
                return
            QGuiApplication.clipboard().setText(json.dumps(decision, indent=2, ensure_ascii=False))
            self._window.statusBar().showMessage("Copied the decision.", _MESSAGE_MILLISECONDS)

    def all_figures(self) -> None:
        if folder := self._places.folder("Where the folder of figures goes", "export"):
            self._exports.all_figures(folder / self._stem("figures"), *self._last_choice)

    def photo(self) -> None:
        if name := self._workspace.browser.image_name:
            stem, kinds = f"{file_stem(PureWindowsPath(name).stem)}-boxes", {".png": "PNG image", ".jpg": "JPEG image"}
            self._places.new_file("Export the image with its boxes", stem, kinds, self._exports.photo)

    def photos(self) -> None:
        if folder := self._places.folder("Where the folder of images goes", "export"):
            self._exports.photos(folder / self._stem("photos"))

    def corrected_truth(self) -> None:
        if (study := self._workspace.study) is None:
            return
        self._formats = {TRUTH_FORMATS[each]: each for each in box_formats(study)}
        if not self._formats:
            kinds = table_kinds(study)
            self._places.new_file(_TRUTH_TITLE, self._stem(CORRECTED_TRUTH), kinds, self._exports.corrected_truth)
            return
        dialog = QInputDialog(self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(_TRUTH_TITLE)
        dialog.setLabelText("Format. Only the truth's own keeps all of its fields.")
        dialog.setComboBoxItems(list(self._formats))
        # Queued, so that the next dialog is not the child of one that is closing.
        dialog.textValueSelected.connect(self._corrected_boxes, Qt.ConnectionType.QueuedConnection)
        dialog.open()

    def _corrected_boxes(self, words: str) -> None:
        format, stem = self._formats[words], self._stem(CORRECTED_TRUTH)
        if format == "coco":
            write = partial(self._exports.corrected_truth, format=format)
            self._places.new_file(_TRUTH_TITLE, stem, {".json": words}, write)
        elif folder := self._places.folder("Where the new folder goes", "export"):
            self._exports.corrected_truth(folder / stem, format)

    def report(self) -> None:
        workspace = self._workspace
        dialog = ReportDialog(self._exports.report_draft(), workspace.state.report, workspace.jobs, self._window)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.save_asked.connect(self._ask_where_the_report_goes)
        dialog.finished.connect(self._keep_report_options)
        dialog.open()

    def _ask_where_the_report_goes(self) -> None:
        if isinstance(dialog := self.sender(), ReportDialog):
            self._places.new_file("Write a report", self._stem("report"), dialog.kinds, partial(self._report, dialog))

    def _report(self, dialog: ReportDialog, path: Path) -> None:
        self._exports.keep_report_options(dialog.options)
        self._exports.report(path, dialog.draft)
        dialog.accept()

    def _keep_report_options(self) -> None:
        """Also when the dialog is cancelled, so that a conclusion is never lost to the Esc key."""
        if isinstance(dialog := self.sender(), ReportDialog):
            self._exports.keep_report_options(dialog.options)

    def _drawer(self) -> FigurePreview:
        workspace = self._workspace
        assert workspace.study is not None
        return FigurePreview(workspace.study, workspace.view.with_values(examples=tuple(workspace.browser.marked)))

    @property
    def _last_choice(self) -> tuple[str, Style]:
        try:
            suffix, style = msgspec.json.decode(str(self._settings.value(_KEY, "")), type=tuple[str, Style])
            _ = style.frame
        except (msgspec.DecodeError, InputError, ValueError):
            return ".png", Style()
        models = self._workspace.study.models if self._workspace.study else []
        return suffix, replace(style, model_names=tuple(each for each in style.model_names if each[0] in models))

    def _asking_dialog(self) -> ExportDialog:
        """Its choices are kept for the next time, but for those that belong to one figure."""
        dialog = self.sender()
        assert isinstance(dialog, ExportDialog)
        suffix = dialog.suffix if dialog.suffix in FORMATS else self._last_choice[0]
        self._settings.setValue(_KEY, msgspec.json.encode((suffix, dialog.chosen_style.for_any_figure())).decode())
        return dialog

    def _save_from_dialog(self) -> None:
        dialog = self._asking_dialog()
        kinds = {dialog.suffix: dialog.kinds[dialog.suffix]} | dialog.kinds
        self._places.new_file("Export the figure", self._stem(dialog.figure), kinds, partial(self._save, dialog))

    def _save(self, dialog: ExportDialog, path: Path) -> None:
        self._exports.figure(dialog.figure, path, dialog.chosen_style, dialog.chosen_view)
        dialog.accept()

    def _copy_from_dialog(self) -> None:
        dialog = self._asking_dialog()
        if dialog.suffix in TABLE_FORMATS:
            work = partial(dialog.drawer.table, dialog.figure, dialog.chosen_style)
            copy = partial(_copy_table, format=TableFormat(dialog.suffix), scope=scope_of(dialog.drawer.study))
            self._workspace.jobs.start("copying", work, copy, self._complain)
        else:
            self._copy(dialog.drawer, dialog.figure, dialog.chosen_view, dialog.chosen_style)
        dialog.accept()

    def _all_from_dialog(self) -> None:
        self._asking_dialog().accept()
        self.all_figures()

    def _copy(self, drawer: FigurePreview, name: str, view: View, style: Style) -> None:
        work = partial(drawer.draw, name, view, style, None)
        self._workspace.jobs.start("copying", work, self._hand_over, self._complain)

    def _hand_over(self, drawing: Drawing) -> None:
        if (picture := QImage.fromData(drawing.png)).isNull():
            self._complain(InputError("The figure is too large for the clipboard. Lower the DPI, or save it."))
            return
        QGuiApplication.clipboard().setImage(picture)
        self._window.statusBar().showMessage(f"Copied {drawing.figure.title}. {drawing.remarks}", _MESSAGE_MILLISECONDS)

    def _complain(self, error: Exception) -> None:
        self._banner.say(error_words(error), problem=True)

    def _stem(self, what: str) -> str:
        result = self._workspace.result
        return f"{file_stem(result.run.name)}-{what}" if result else what

    def _confirm(self, path: Path, notes: Sequence[Note]) -> None:
        self._window.statusBar().showMessage(f"Wrote {path}", _MESSAGE_MILLISECONDS)
        if notes:
            self._banner.say(" ".join([f"Wrote {path.name}.", *(note.message for note in notes)]), problem=False)


def _copy_table(table: Table, format: TableFormat, scope: Mapping[str, str]) -> None:
    """A program that takes no HTML gets tab-separated text in its place."""
    if format is not TableFormat.HTML:
        QGuiApplication.clipboard().setText(as_text(table, format, scope))
        return
    content = QMimeData()
    content.setHtml(as_text(table, format, scope))
    content.setText(as_text(table, TableFormat.TAB_SEPARATED, scope))
    QGuiApplication.clipboard().setMimeData(content)
