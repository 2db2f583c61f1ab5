"""The import screen for boxes and label images."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from workbench.core.box_fields import Fields, fields_problem
from workbench.core.geometry import Shape
from workbench.core.image_reading import ImageReading
from workbench.core.options import ImportOptions
from workbench.core.reading import Pairs
from workbench.core.reading_errors import ImageOffer
from workbench.figures.descriptions.palette import Palette
from workbench.model.analysis import error_words
from workbench.model.importing.image_inputs import TruthChoice
from workbench.model.importing.image_preview import ImagePreview, preview_images
from workbench.readers.files import plain_path
from workbench.ui.import_screen.field_strip import FieldStrip
from workbench.ui.import_screen.image_files_dialog import ImageFilesDialog
from workbench.ui.import_screen.label_map_panel import LabelMapPanel
from workbench.ui.import_screen.photo_grid import PhotoGrid
from workbench.ui.import_screen.reading_form import ReadingForm, fill, narrow_box
from workbench.ui.import_screen.screen import ImportScreen, sheet
from workbench.ui.widgets.basic import column, plain_label
from workbench.ui.widgets.labels import LineLabel
from workbench.workspace.request import Request


class ImageScreen(ImportScreen):
    """A choice holds for the run in view, which at first is the one that is named."""

    def __init__(self, request: Request, run: str, colours: Palette, window: QWidget) -> None:
        super().__init__(colours, window)
        self._request = replace(request.with_files((*request.held, *request.state.paths)), held=())
        self._run = run
        self._preview = ImagePreview(self._request.state)
        self._reading: ImageReading | None = None  # the last that gave a result
        self._offers: Sequence[ImageOffer] = ()
        self._truths: list[TruthChoice] = []
        name = plain_path(self._request.state.inputs[0]).name
        self.setWindowTitle(f"Import options for {name}")
        self.title.set_text(f"Is this how {name} should be read?")

        self.form = ReadingForm(self._form, self)
        self.truth, self.run, self.shape = narrow_box(), narrow_box(), narrow_box()
        self._form.addRow("Shape", self.shape)
        self._form.setRowVisible(self.shape, False)
        self.folder, self.joined = LineLabel(), LineLabel("muted")
        self.photos, self.labels = PhotoGrid(), LabelMapPanel()
        self.strips = FieldStrip(), FieldStrip()
        self._texts = sheet(column(*self.strips, margins=(14, 10, 14, 2), spacing=0))
        for panel in (self._texts, self.labels):
            panel.hide()
        images = sheet(column(self._found(), (self.photos, 1), margins=(14, 12, 14, 10), spacing=8))
        self._lay_out(column((images, 1), self._texts, self.labels, spacing=8))

        self.form.changed.connect(self._state_parts)
        self.form.failed.connect(self._show_error)
        self.truth.activated.connect(self._set_truth)
        self.run.activated.connect(self._show_run)
        self.shape.activated.connect(self._set_shape)
        self.labels.mapped.connect(self._map_values)
        for strip in self.strips:
            strip.named.connect(self._name_fields)
        self._read(with_offers=True)

    def _found(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(3)
        self._run_title = plain_label("Predictions", "muted")
        titles = plain_label("Truth", "muted"), self._run_title, plain_label("Photos", "muted")
        for place, (title, control) in enumerate(zip(titles, (self.truth, self.run, self.folder), strict=True)):
            control.setAccessibleName(title.text())
            grid.addWidget(title, 0, place)
            grid.addWidget(control, 1, place)
            grid.setColumnStretch(place, 1)
        grid.addWidget(self.joined, 2, 0, 1, len(titles))
        return grid

    # Reading the files under the options in force

    def _read(self, *, with_offers: bool = False) -> None:
        self._wait("Reading…")
        work = partial(preview_images, self._request.state, self._run, with_offers=with_offers or not self._offers)
        self.jobs.start("reading", work, partial(self._show, with_offers or not self._offers), self._show_error)

    def _try(self, options: ImportOptions, *, with_offers: bool = False) -> None:
        self._request = self._request.with_imports(options)
        self._read(with_offers=with_offers)

    @property
    def _options(self) -> ImportOptions:
        return self._request.state.imports

    def _show(self, has_new_offers: bool, preview: ImagePreview) -> None:
        self._preview, self._request = preview, self._request.with_imports(preview.state.imports)
        if has_new_offers:
            self._show_offers(preview.offers)
        drawn = "predictions" if preview.has_predictions else "labels"
        naming = "Name the fields of the lines below. Then check" if preview.problem and preview.texts else "Check"
        self._ask(preview.question, f"{naming} on the images that the {drawn} lie on their objects.")
        self._show_inputs(preview)
        self.form.show_reading(preview)
        self.photos.show_photos(preview.photos)
        if preview.result is None or preview.reading is None:
            self._note_problem(preview.problem)
            return
        self._reading, self._run = preview.reading, preview.run
        cards = (place for place, offer in enumerate(self._offers) if _agree(offer, preview.reading))
        self.readings.mark(next(cards, None))
        self.summary.show_result(preview.result, preview.runs)
        self._note_result()
        self.copy_button.setEnabled(preview.has_predictions)

    def _show_offers(self, offers: Sequence[ImageOffer]) -> None:
        self._offers = offers
        self.readings.show_readings([(offer.title, offer.detail) for offer in offers])
        if offers:
            self.readings.cards[0].setFocus()

    def _show_inputs(self, preview: ImagePreview) -> None:
        # A truth that is stated leaves no other to be found, and yet the user may want to return to one.
        self._truths += [
            truth for truth in preview.truths if not any(_are_same(truth, known) for known in self._truths)
        ]
        reading = preview.reading
        in_use = (place for place, truth in enumerate(self._truths) if reading and truth.is_that_of(reading))
        fill(self.truth, dict(enumerate(truth.title for truth in self._truths)), next(in_use, self.truth.currentData()))
        if preview.runs:
            fill(self.run, {name: name for name in preview.runs if preview.has_predictions}, preview.run)
            self._run_title.setText(
                "Predictions" if len(preview.runs) == 1 else f"Predictions ({len(preview.runs)} runs)"
            )
            fill(self.shape, {shape: shape.words.capitalize() for shape in preview.shapes}, preview.shape)
            self._form.setRowVisible(self.shape, len(preview.shapes) > 1)
        self.truth.setEnabled(self.truth.count() > 0)
        self.run.setEnabled(self.run.count() > 0)
        self.folder.set_text(preview.photo_words)
        self.joined.set_text(preview.joined)
        for strip, sample in zip(self.strips, (*preview.texts, None, None), strict=False):
            strip.show_sample(sample)
        self._texts.setVisible(bool(preview.texts))
        self.labels.show_labels(preview.strays, self._options.label_map)

    def _show_error(self, error: Exception) -> None:
        self._has_result = False
        self._note_problem(error_words(error))

    # What the user does

    def _choose(self, place: int) -> None:
        self._try(self._offers[place].stated_in(self._options))

    def _state_parts(self, reading: ImageReading, parts: Collection[str]) -> None:
        self._try(reading.stated_in(self._options, parts))

    def _set_truth(self, place: int) -> None:
        truth, reading = self._truths[place], self._reading
        options = replace(self._options, truth=truth.path)
        if reading is not None:
            is_alone = not self._preview.has_predictions
            own = replace(
                reading, path=truth.path if is_alone else reading.path, truth_path=truth.path, split=truth.split
            )
            options = own.stated_in(options, ["split"])
        self._try(options)

    def _show_run(self) -> None:
        self._run = self.run.currentData()
        self._read(with_offers=True)

    def _set_shape(self) -> None:
        self._try(replace(self._options, shape=Shape(self.shape.currentData())))

    def _map_values(self, label_map: Pairs) -> None:
        self._try(replace(self._options, label_map=label_map))

    def _name_fields(self, path: Path, fields: Fields) -> None:
        if fields_problem(fields):
            self.jobs.cancel("reading")
            self._has_result = False
            self._note_problem(
                "Name the four fields of the box: its four edges, or its corner or centre with its size."
            )
        else:
            self._try(self._options.with_own(path, fields=fields, box_format=None))

    def edit_file_options(self) -> None:
        dialog = ImageFilesDialog(self._options, self, is_of_boxes=self._preview.is_of_boxes)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(self._take_file_options)
        dialog.open()

    def _take_file_options(self) -> None:
        dialog = self.sender()
        assert isinstance(dialog, ImageFilesDialog)
        self._try(dialog.options, with_offers=True)

    def _answered_request(self) -> Request:
        return self._request


def _agree(offer: ImageOffer, reading: ImageReading) -> bool:
    """Returns whether the Reading has the parts that the offer is about."""
    own = offer.image_reading.with_paths(plain_path), reading.with_paths(plain_path)
    return all(getattr(own[0], part) == getattr(own[1], part) for part in offer.parts)


def _are_same(first: TruthChoice, second: TruthChoice) -> bool:
    return (plain_path(first.path), first.split) == (plain_path(second.path), second.split)
