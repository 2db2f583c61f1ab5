"""Saying how files of boxes are read, with a preview of the reading on an image."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QDialog, QFormLayout, QLineEdit, QStackedWidget, QTextBrowser, QWidget

from workbench.core.box_import import BoxOptionError
from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.options import BoxFormat, ClassIds, FileOptions, ImportOptions
from workbench.core.reading_errors import BoxReadingError
from workbench.evaluation.option_labels import as_labels
from workbench.metrics.registry import METRICS
from workbench.model.analysis import error_words
from workbench.model.workspace import Workspace
from workbench.tasks.detection.spec import IMAGE
from workbench.ui.dialogs.path_field import PathField
from workbench.ui.panels.image import ImagePanel
from workbench.ui.widgets.basic import choice_box, column, dialog_buttons, plain_label, row
from workbench.ui.widgets.theme import Theme
from workbench.workspace.request import Request
from workbench.workspace.state import OPTIONS

_LAYOUTS = {
    BoxFormat.XYWH: "left, top, width, height",
    BoxFormat.XYXY: "left, top, right, bottom",
    BoxFormat.CXCYWH: "centre x, centre y, width, height",
}
_CLASS_IDS = {
    ClassIds.AS_IS: "as they are",
    ClassIds.PLUS_ONE: "plus one",
    ClassIds.MINUS_ONE: "minus one",
    ClassIds.COCO80: "COCO's 80 to its 91",
}


class BoxesDialog(QDialog):
    """Reviews the run of that name, or else the one in view. A layout or a class rule is set for one file only."""

    answered = Signal(object)  # the Request to open

    def __init__(self, request: Request, theme: Theme, parent: QWidget, run: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle("Import options")
        self.resize(980, 600)
        self._request, options = request, request.state.imports
        self._run = run
        self._predictions: Path | None = None  # these two are known once the files have been read
        self._layout_file: Path | None = None
        self._hinted: set[Path] = set()  # a file's hint is filled in once, so that the user can take it out
        self._hint_text = ""
        self.preview = Workspace(self)
        self.box_format = choice_box(((text, each) for each, text in _LAYOUTS.items()), options.box_format)
        self.class_ids = choice_box(((text, each) for each, text in _CLASS_IDS.items()), options.class_ids)
        self.names = PathField("The file of class names", options.names, is_folder=False)
        self.images = PathField("The folder that holds the images", options.images, is_folder=True)
        self.metadata = PathField("The table of metadata", options.metadata, is_folder=False)
        self.metadata.field.setPlaceholderText("None")
        self.shape = choice_box(((each.words, each) for each in Shape), options.shape)
        self.sigmas = QLineEdit(", ".join(map(str, options.sigmas or ())), placeholderText="Automatic")
        self.joined, self.notes = plain_label(style="title", wraps=True), QTextBrowser()
        self.notes.setAccessibleName("What was understood")
        self.viewer, self.message = ImagePanel(IMAGE, self.preview, theme), plain_label(wraps=True, scale=1.15)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.message.setMargin(30)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.message)
        self._photo_page = QWidget()
        self._photo_page.setLayout(column(row(*self.viewer.title_controls), (self.viewer, 1)))
        self._pages.addWidget(self._photo_page)
        self.viewer.set_on_show(True)

        self.file = plain_label(wraps=True)
        form = QFormLayout()
        form.addRow("File", self.file)
        form.addRow("Shape", self.shape)
        form.addRow("Keypoint sigmas", self.sigmas)
        form.addRow("Box layout", self.box_format)
        form.addRow("Predicted class ids", self.class_ids)
        form.addRow("Class names", self.names)
        form.addRow("Images", self.images)
        form.addRow("Metadata", self.metadata)
        side = QWidget()
        side.setFixedWidth(390)
        side.setLayout(column(form, self.joined, (self.notes, 1), spacing=12))
        self.open_button, buttons = dialog_buttons(self, "Open")
        self.setLayout(column(row(side, (self._pages, 1), spacing=14), buttons, margins=(16, 14, 16, 12), spacing=12))

        self.box_format.activated.connect(self._set_layout)
        self.class_ids.activated.connect(self._set_class_ids)
        self.shape.activated.connect(self._set_shape)
        self.sigmas.editingFinished.connect(self._set_sigmas)
        self.names.changed.connect(self._try)
        self.images.changed.connect(self._try)
        self.metadata.changed.connect(self._try)
        self.preview.opened.connect(self._show_reading)
        self.preview.failed.connect(self._show_problem)
        self.finished.connect(self.preview.jobs.close)
        self._try()

    def _set_shape(self) -> None:
        shape = self.shape.currentData()
        self._set(None, shape=Shape(shape) if shape else None)

    def _set_sigmas(self) -> None:
        if not self.sigmas.isModified():
            return
        self.sigmas.setModified(False)
        try:
            self._set(None, sigmas=OPTIONS["sigmas"].read(self.sigmas.text()) or None)
        except InputError as error:
            self._show_problem(error, self._request)

    def _set_layout(self) -> None:
        layout = self.box_format.currentData()
        self._set(self._layout_file, box_format=BoxFormat(layout) if layout else None)

    def _set_class_ids(self) -> None:
        rule = self.class_ids.currentData()
        self._set(self._predictions, class_ids=ClassIds(rule) if rule else None)

    def _set(self, path: Path | None, **values: Any) -> None:
        """Until a file has been read, there is none to set an option for, and it holds for all."""
        options = self._request.state.imports
        options = _with_own(options, path, **values) if path else replace(options, **values)
        self._request, self._hint_text = self._request.with_imports(options), ""
        self._try()

    def _try(self) -> None:
        self._request = self._request.with_options(
            names=self.names.path, images=self.images.path, metadata=self.metadata.path
        )
        self.joined.setText("Reading…")
        self.preview.submit(self._request)

    def _fill_in(self, hints: Iterable[FileOptions]) -> bool:
        """Tries the hints that have not been offered before, and returns whether there were any."""
        if not (new := [hint for hint in hints if hint.path not in self._hinted]):
            return False
        self._hinted.update(hint.path for hint in new)
        self._request = self._request.with_imports(_with_all(self._request.state.imports, new))
        self._hint_text = "The choice that fits best is filled in. Check on the image that it is right."
        self._try()
        return True

    def _show_choices(self) -> None:
        options = self._request.state.imports
        files = [path for path in dict.fromkeys((self._layout_file, self._predictions)) if path]
        names = [f"{path.absolute().parent.name}/{path.name}" for path in files]
        self.file.setText("{} (layout), {} (class ids)".format(*names) if len(names) > 1 else "".join(names))
        _select(self.box_format, (options.for_file(self._layout_file) if self._layout_file else options).box_format)
        _select(self.class_ids, (options.for_file(self._predictions) if self._predictions else options).class_ids)

    def _show_reading(self) -> None:
        study = self.preview.study
        assert study is not None
        runs = [whole.run for whole in study.unfiltered if isinstance(whole.run, DetectionRun)]
        wanted = [
            run.name == self._run or (not self._run and run.joining.predictions == self._predictions) for run in runs
        ]
        if any(wanted) and runs[wanted.index(True)].name != study.result.run.name:
            self.preview.runs.show(runs[wanted.index(True)].name)
            return  # this is called again once that run is in view
        result = self.preview.result
        assert result is not None
        run = result.run
        assert isinstance(run, DetectionRun)
        self._predictions = run.joining.predictions
        if self._layout_file not in run.paths:
            self._layout_file = run.joining.layout_file

        # Each file takes over the general options as they applied to it, so that it can be changed alone.
        general = replace(self._request.state.imports, box_format=None, class_ids=None)
        stated = [own for each in runs for own in each.joining.stated]
        self._request = self._request.with_imports(_with_all(general, stated))
        if self._fill_in(run.joining.suggested):
            return
        self._show_choices()
        joining, key = run.joining, "ap50" if run.predictions.has_scores else "f1"
        self.joined.setText(
            "{:,} of {:,} predicted images joined\n{:,} of {:,} predicted classes joined\n".format(
                *joining.images, *joining.classes
            )
            + f"{result.metric_name(key)} {METRICS[key].format(result.metrics[key])}"
        )
        telling = [
            note.worded(as_labels) for note in result.notes if note in result.input_notes or note.code == "ap-near-zero"
        ]
        self.notes.setPlainText("\n\n".join(filter(None, [self._hint_text, f"Read as: {run.reading}.", *telling])))
        for box, used in ((self.box_format, joining.box_format), (self.class_ids, joining.class_ids)):
            if not box.currentIndex():
                guess = box.itemText(box.findData(str(used))) if used else "as the files say"
                box.setItemText(0, f"Automatic: {guess}")
        self._pages.setCurrentWidget(self._photo_page)
        self.open_button.setEnabled(True)

    def _show_problem(self, error: InputError, request: Request | None) -> None:
        if request is None:
            self.notes.setPlainText(error_words(error))
            return
        if isinstance(error, BoxOptionError):
            self._run, self._layout_file, self._predictions = "", error.path, error.path
            # The other file is left to inference, so that it follows when the user changes this one.
            if self._fill_in(own for hint in error.hints[:1] for own in hint.file_options if own.path == error.path):
                return
            self._show_choices()
        self.message.setText(error.question if isinstance(error, BoxReadingError) else error_words(error))
        self.joined.clear()
        self.notes.clear()
        self._pages.setCurrentWidget(self.message)
        self.open_button.setEnabled(False)

    def accept(self) -> None:
        self._set_sigmas()
        self.images.commit()
        self.names.commit()
        self.metadata.commit()
        super().accept()
        self.answered.emit(self._request)


def _select(box: QComboBox, value: str | None) -> None:
    box.setCurrentIndex(box.findData(str(value)) if value else 0)


def _with_own(options: ImportOptions, path: Path, **values: Any) -> ImportOptions:
    """Returns the options with these values for that file, which keeps its other ones."""
    own = (each for each in options.file_options if each.covers(path) and FileOptions(path).covers(each.path))
    return options.with_file_options(replace(next(own, FileOptions(path)), **values))


def _with_all(options: ImportOptions, file_options: Iterable[FileOptions]) -> ImportOptions:
    for own in file_options:
        options = _with_own(options, own.path, **own.stated)
    return options
