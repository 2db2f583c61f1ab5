"""The first lines of boxes in text, under a choice of role for each field."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QScrollArea, QWidget

from workbench.core.box_fields import Field, Fields
from workbench.model.importing.image_inputs import TextSample
from workbench.ui.widgets.basic import plain_label
from workbench.utils.text import shortened

FIELD_WORDS = {
    Field.SKIP: "Skip",
    Field.IMAGE: "Image",
    Field.CLASS: "Class",
    Field.SCORE: "Score",
    Field.XMIN: "Left",
    Field.YMIN: "Top",
    Field.XMAX: "Right",
    Field.YMAX: "Bottom",
    Field.CX: "Centre x",
    Field.CY: "Centre y",
    Field.W: "Width",
    Field.H: "Height",
    Field.BOX: "Box",
    Field.KEEP: "0 ignores",
    Field.TRACK: "Track",
}
_TITLE_WIDTH = 84


class FieldStrip(QScrollArea):
    named = Signal(object, object)  # the path, and all its Fields

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.sample: TextSample | None = None
        self.boxes: list[QComboBox] = []
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.hide()

    @property
    def fields(self) -> Fields:
        return tuple(Field(box.currentData()) for box in self.boxes)

    def show_sample(self, sample: TextSample | None) -> None:
        last, self.sample = self.sample, sample
        self.setVisible(sample is not None)
        if sample is None:
            return
        if last is None or (last.title, last.lines) != (sample.title, sample.lines):
            self._fill(sample)
        for box, field in zip(self.boxes, sample.fields, strict=True):
            box.setCurrentIndex(max(box.findData(field.value), 0))

    def _fill(self, sample: TextSample) -> None:
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(1)
        grid.addWidget(plain_label(shortened(sample.title, 24), "title"), 0, 0)
        grid.setColumnMinimumWidth(0, _TITLE_WIDTH)
        self.boxes = [self._role_box(sample, place) for place in range(len(sample.fields))]
        for place, box in enumerate(self.boxes):
            grid.addWidget(box, 0, place + 1)
            for line, cells in enumerate(sample.lines, 1):
                grid.addWidget(plain_label(f" {shortened(cells[place], 22)}", "muted"), line, place + 1)
        grid.setRowStretch(len(sample.lines) + 1, 1)
        grid.setColumnStretch(len(self.boxes) + 1, 1)
        holder = QWidget()
        holder.setObjectName("surface")
        holder.setLayout(grid)
        self.setWidget(holder)
        holder.show()  # which gives its parts their style, and so their heights
        self.setFixedHeight(holder.sizeHint().height() + self.horizontalScrollBar().sizeHint().height())

    def _role_box(self, sample: TextSample, place: int) -> QComboBox:
        box = QComboBox(maxVisibleItems=len(FIELD_WORDS))
        box.setAccessibleName(f"{sample.title}: field {place + 1}")
        for field, words in FIELD_WORDS.items():
            box.addItem(words, field.value)
        box.activated.connect(self._take)
        return box

    def _take(self) -> None:
        """A role that another field had moves to this one."""
        chosen = self.sender()
        assert isinstance(chosen, QComboBox)
        assert self.sample is not None
        if Field(chosen.currentData()) not in (Field.SKIP, Field.BOX):
            for box in self.boxes:
                if box is not chosen and box.currentIndex() == chosen.currentIndex():
                    box.setCurrentIndex(0)
        self.named.emit(self.sample.path, self.fields)
