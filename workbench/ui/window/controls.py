"""The lower toolbar: the class in view, and the operating point."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QMenu,
    QSizePolicy,
    QSlider,
    QToolBar,
    QWidget,
)

from workbench.evaluation.capabilities import (
    HasClasses,
    HasCutOff,
    Thresholded,
    focus_choices,
    movable_threshold,
    positive_choices,
)
from workbench.evaluation.settings import DEFAULT_CUT_OFF
from workbench.figures.threshold import snapped
from workbench.metrics.detection.protocols import PROTOCOLS
from workbench.model.workspace import Workspace
from workbench.ui.widgets.arrows import arrow_steps
from workbench.ui.widgets.basic import LineLabel, menu_button, plain_label, row
from workbench.utils.text import shortened

_SLIDER_STEPS = 1000
_IOU_STEP = 0.01


class _NumberField(QLineEdit):
    """Shows six digits of a value that keeps all of its own until the user types another."""

    entered = Signal(float)
    nudged = Signal(float)

    def __init__(self, name: str, digits: int) -> None:
        super().__init__()
        self._value: float | None = None
        self.setAccessibleName(name)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * digits) + 14)
        self.editingFinished.connect(self._enter)

    def show_value(self, value: float | None) -> None:
        self._value = value
        self.setText("" if value is None else f"{value:.6g}")
        self.setToolTip("" if value is None else f"Exactly {value!r}. Type a value, or press ↑ and ↓.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.nudged.emit(arrow_steps(event))
        else:
            super().keyPressEvent(event)

    def _enter(self) -> None:
        typed = self.text().strip().replace(",", ".").replace("−", "-").replace("%", "e-2")
        if self.isModified():
            self.show_value(self._value)
            try:
                value = float(typed)
            except ValueError:
                return
            self.entered.emit(value)


class _Dial(QWidget):
    """A slider beside the number that it sets."""

    def __init__(self, name: str, digits: int, width: int) -> None:
        super().__init__()
        self.label, self.field = plain_label(name), _NumberField(name, digits)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(name)
        self.slider.setFixedWidth(width)
        self.label.setBuddy(self.field)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self.label, self.slider, self.field, margins=(8, 0, 0, 0), spacing=6))

    def show_value(self, value: float | None, position: int) -> None:
        self.field.show_value(value)
        if not self.slider.isSliderDown():
            self.slider.blockSignals(True)
            self.slider.setValue(position)
            self.slider.blockSignals(False)


class Controls(QToolBar):
    def __init__(self, workspace: Workspace, choose_menu: QMenu, rules_menu: QMenu) -> None:
        super().__init__("Controls")
        self._workspace = workspace
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)

        self.classes, self._class_label, chooser = QComboBox(), plain_label(), QWidget()
        self.classes.setAccessibleName("Class")
        self.classes.setMaxVisibleItems(24)
        self.classes.setMinimumContentsLength(12)
        self.classes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        chooser.setLayout(row(self._class_label, self.classes, margins=(8, 0, 0, 0), spacing=6))
        self.threshold, self.iou = _Dial("Threshold", 10, 150), _Dial("IoU", 4, 90)
        self.threshold.slider.setRange(0, _SLIDER_STEPS)
        self.threshold.slider.setSingleStep(_SLIDER_STEPS // 100)
        self.threshold.slider.setPageStep(_SLIDER_STEPS // 10)
        self.iou.slider.setRange(1, round(1 / _IOU_STEP))
        self.cut_off = _Dial("K", 6, 200)
        self.choose = menu_button("Choose", "Choose the threshold by a rule", choose_menu, "raised")
        self.rule = LineLabel("muted")
        self.rule.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.rules = menu_button("", "The rules that AP is scored by", rules_menu, "raised")
        parts = (chooser, self.threshold, self.choose, self.iou, self.rules, self.cut_off, self.rule)
        self._slots = {part: self.addWidget(part) for part in parts}
        self._chooser = chooser

        self.classes.activated.connect(self._choose_class)
        self.threshold.slider.valueChanged.connect(self._slide_threshold)
        self.threshold.field.entered.connect(workspace.set_threshold)
        self.threshold.field.nudged.connect(workspace.nudge_threshold)
        self.iou.slider.valueChanged.connect(self._slide_iou)
        self.iou.field.entered.connect(workspace.set_iou)
        self.iou.field.nudged.connect(workspace.nudge_iou)
        self.cut_off.slider.valueChanged.connect(workspace.set_cut_off)
        self.cut_off.field.entered.connect(workspace.set_cut_off)
        self.cut_off.field.nudged.connect(workspace.nudge_cut_off)
        workspace.opened.connect(self._fill)
        workspace.changed.connect(self._follow)
        self._fill()

    def _fill(self) -> None:
        workspace, result = self._workspace, self._workspace.result
        self.setVisible(isinstance(result, HasClasses) or workspace.uses("k"))
        self.classes.clear()
        choices = positive_choices(result) or (["All classes", *focus_choices(result)] if focus_choices(result) else [])
        self.classes.addItems([shortened(name, 60) for name in choices])
        self._class_label.setText("Positive" if positive_choices(result) else "Class")
        if isinstance(result, Thresholded):
            self.threshold.label.setText(result.threshold_name)
        self._slots[self._chooser].setVisible(bool(choices))
        for part, name in ((self.iou, "iou"), (self.rules, "protocol"), (self.cut_off, "k")):
            self._slots[part].setVisible(workspace.uses(name))

    def _follow(self) -> None:
        if (study := self._workspace.study) is None:
            return
        result, settings, movable = study.result, study.result.settings, movable_threshold(study.result)
        focus = result.focus if isinstance(result, HasClasses) else None
        self.classes.setCurrentIndex(0 if focus is None else focus + 1)
        self._slots[self.threshold].setVisible(movable is not None)
        self._slots[self.choose].setVisible(movable is not None)
        self.threshold.field.setPlaceholderText("by class" if settings.class_thresholds else "not set")
        if isinstance(result, HasCutOff):
            self.cut_off.slider.blockSignals(True)
            self.cut_off.slider.setRange(1, max(result.longest, DEFAULT_CUT_OFF))
            self.cut_off.slider.blockSignals(False)
            self.cut_off.show_value(settings.k, settings.k)
        if movable and movable.binary_scores:
            low, high = movable.binary_scores.span
            position = round(min(max((movable.threshold - low) / (high - low), 0), 1) * _SLIDER_STEPS)
            self.threshold.show_value(movable.threshold if movable.threshold_applies else None, position)
        self.iou.show_value(settings.iou, round(settings.iou / _IOU_STEP))
        self.rules.setText(f"{PROTOCOLS[settings.protocol].title} rules ▾")
        self.rule.set_text(study.rule_words)

    def _choose_class(self, index: int) -> None:
        result = self._workspace.result
        if not positive_choices(result):
            self._workspace.set_focus(focus_choices(result)[index - 1] if index else None)
        elif index:
            self._workspace.set_positive(positive_choices(result)[index])

    def _slide_threshold(self, position: int) -> None:
        if (result := movable_threshold(self._workspace.result)) and result.binary_scores:
            low, high = span = result.binary_scores.span
            self._workspace.set_threshold(snapped(low + (high - low) * position / _SLIDER_STEPS, span))

    def _slide_iou(self, position: int) -> None:
        self._workspace.set_iou(round(position * _IOU_STEP, 2))
