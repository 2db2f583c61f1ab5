"""A control for each part of a Reading of boxes or label images."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QComboBox, QFormLayout, QLineEdit, QSpinBox

from workbench.core.box_fields import BoxFormat
from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.options import ClassIds, PairBy
from workbench.model.importing.image_preview import ImagePreview
from workbench.readers.image_words import CLASS_ID_WORDS
from workbench.readers.name_patterns import AS_THEY_ARE
from workbench.workspace.state import OPTIONS

_PAIR_BY = {
    PairBy.NAME: "Name",
    PairBy.ID: "Id",
    PairBy.ORDER: "Order",
    PairBy.INNER_NAME: "Name inside the file",
    PairBy.ORIGINAL_NAME: "Name without its hash",
}
_LAYOUTS = {layout: layout.words.capitalize() for layout in BoxFormat}
_CLASS_IDS = {rule: words[0].upper() + words[1:] for rule, words in CLASS_ID_WORDS.items()}


def narrow_box() -> QComboBox:
    """Returns a box that takes the room it is given, whatever its entries."""
    box = QComboBox(maxVisibleItems=24)
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
    box.setMinimumContentsLength(10)
    return box


def fill(box: QComboBox, texts: Mapping[Any, str], current: object) -> None:
    """Gives the box those entries, each with its value as text."""
    box.clear()
    for value, text in texts.items():
        box.addItem(text, str(value))
    box.setCurrentIndex(box.findData(str(current)))
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 24)


class ReadingForm(QObject):
    changed = Signal(object, object)  # the ImageReading, and the names of the parts that the user has set
    failed = Signal(object)  # the InputError

    def __init__(self, form: QFormLayout, parent: QObject) -> None:
        super().__init__(parent)
        self._form = form
        self._reading: ImageReading | None = None
        self.pair_by, self.truth_layout, self.layout, self.class_ids = (narrow_box() for _ in range(4))
        self.patterns = QLineEdit(placeholderText="The same, or such as *_gt=pred_*")
        self.patterns.setToolTip("The true and the predicted names, with a * for the part that they share")
        self.ignore_label = QSpinBox(minimum=-1, maximum=2**24 - 1)
        self.ignore_label.setKeyboardTracking(False)
        self.ignore_label.setSpecialValueText("None")
        self.ignore_label.setToolTip("Pixels with this true value are left out")
        form.addRow("Pair images by", self.pair_by)
        form.addRow("File names", self.patterns)
        form.addRow("True boxes", self.truth_layout)
        form.addRow("Predicted boxes", self.layout)
        form.addRow("Class ids", self.class_ids)
        form.addRow("Ignore label", self.ignore_label)
        for place in range(form.rowCount()):
            form.setRowVisible(place, False)
        for box in (self.pair_by, self.truth_layout, self.layout, self.class_ids):
            box.activated.connect(self._take_choice)
        self.patterns.editingFinished.connect(self._take_patterns)
        self.ignore_label.valueChanged.connect(self._take_ignore_label)

    def show_reading(self, preview: ImagePreview) -> None:
        """Without a result, the controls keep the last Reading, so that a bad choice can be taken back."""
        if (reading := preview.reading) is None:
            return
        self._reading, is_of_boxes = None, preview.is_of_boxes
        unfit = (ClassIds.CITYSCAPES,) if is_of_boxes else (ClassIds.COCO80, PairBy.ID, PairBy.INNER_NAME)
        fill(self.pair_by, {by: text for by, text in _PAIR_BY.items() if by not in unfit}, reading.pair_by)
        fill(self.class_ids, {rule: text for rule, text in _CLASS_IDS.items() if rule not in unfit}, reading.class_ids)
        fill(self.truth_layout, _LAYOUTS, reading.truth_layout)
        fill(self.layout, _LAYOUTS, reading.layout)
        self.patterns.setText("" if reading.patterns in (None, AS_THEY_ARE) else "=".join(reading.patterns or ()))
        self.ignore_label.setValue(max(reading.ignore_label if reading.ignore_label is not None else -1, -1))
        has_predictions = preview.has_predictions
        self._form.setRowVisible(self.pair_by, has_predictions)
        self._form.setRowVisible(self.patterns, has_predictions and (not is_of_boxes or bool(reading.patterns)))
        self._form.setRowVisible(self.truth_layout, is_of_boxes)
        self._form.setRowVisible(self.layout, is_of_boxes and has_predictions)
        self._form.setRowVisible(self.class_ids, reading.class_ids is not None)
        self._form.setRowVisible(self.ignore_label, not is_of_boxes)
        self._reading = reading

    def _take_choice(self) -> None:
        kinds = {"pair_by": PairBy, "truth_layout": BoxFormat, "layout": BoxFormat, "class_ids": ClassIds}
        part = next(part for part in kinds if getattr(self, part) is self.sender())
        self._change(**{part: kinds[part](getattr(self, part).currentData())})

    def _take_patterns(self) -> None:
        if not self.patterns.isModified():
            return
        self.patterns.setModified(False)
        text = self.patterns.text().strip()
        try:
            self._change(patterns=OPTIONS["pair"].read(text).patterns if text else None)
        except InputError as error:
            self.failed.emit(error)

    def _take_ignore_label(self, value: int) -> None:
        self._change(ignore_label=value)

    def _change(self, **parts: Any) -> None:
        if self._reading is not None:
            self.changed.emit(replace(self._reading, **parts), set(parts))
