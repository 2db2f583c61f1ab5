"""The size of an exported figure: a preset, or any width and height."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QComboBox, QWidget

from workbench.export.size import CENTIMETRES_AN_INCH, INCHES_RANGE, Preset, Size
from workbench.ui.widgets.basic import amount_box, column, plain_label, row

_PRESETS = {
    Preset.AUTOMATIC: "As suits the figure",
    Preset.ONE_COLUMN: "One column (3.4 in)",
    Preset.TWO_COLUMNS: "Two columns (7 in)",
    Preset.SLIDE: "Slide (16:9)",
}
_UNITS = {"in": 1.0, "cm": CENTIMETRES_AN_INCH}


class SizeField(QWidget):
    """Its width and height show the size of the figure as drawn. Typing in one makes the size a custom one."""

    changed = Signal()

    def __init__(self, size: str) -> None:
        super().__init__()
        self.presets, self.unit = QComboBox(), QComboBox()
        for preset, words in _PRESETS.items():
            self.presets.addItem(words, preset.value)
        self.presets.addItem("Custom")
        self.presets.setCurrentIndex(self.presets.findData(size) if size in list(Preset) else len(_PRESETS))
        self.presets.setAccessibleName("Size")
        self.unit.addItems(list(_UNITS))
        self.unit.setCurrentText("cm" if size.endswith("cm") else "in")
        self.unit.setAccessibleName("Unit of the size")
        self.across, self.down = (amount_box(name, 1, 0, 1, decimals=2) for name in ("Width", "Height"))
        frame = Size.parse(size)
        self._inches = (frame.width or 6, frame.height or 4)
        self._show_sides()
        sides = row((self.across, 1), plain_label("×"), (self.down, 1), self.unit)
        self.setLayout(column(self.presets, sides))
        self.setFocusProxy(self.presets)
        self.presets.currentIndexChanged.connect(self.changed)
        self.unit.currentIndexChanged.connect(self._show_sides)
        self.across.valueChanged.connect(self._take_sides)
        self.down.valueChanged.connect(self._take_sides)

    @property
    def text(self) -> str:
        """The size as a `Style` takes it."""
        return self.presets.currentData() or f"{self.across.value():g}x{self.down.value():g}{self.unit.currentText()}"

    def show_drawn(self, width: float, height: float) -> None:
        """Shows the inches that a preset has come to, unless the user is typing others."""
        if self.presets.currentData() and not (self.across.hasFocus() or self.down.hasFocus()):
            self._inches = (width, height)
            self._show_sides()

    def _show_sides(self) -> None:
        factor = _UNITS[self.unit.currentText()]
        for box, inches in zip((self.across, self.down), self._inches, strict=True):
            with QSignalBlocker(box):
                box.setRange(*(factor * end for end in INCHES_RANGE))
                box.setSingleStep(0.5 if factor > 1 else 0.25)
                box.setValue(factor * inches)

    def _take_sides(self) -> None:
        factor = _UNITS[self.unit.currentText()]
        self._inches = (self.across.value() / factor, self.down.value() / factor)
        with QSignalBlocker(self.presets):
            self.presets.setCurrentIndex(len(_PRESETS))
        self.changed.emit()
