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

from workbench.data.notes import shortened
from workbench.data.options import RANK_CUT_OFF, Task
from workbench.evaluation.ranking import RankingResult
from workbench.figures.threshold import snapped
from workbench.model.workspace import Workspace
from workbench.ui.arrows import arrow_steps
from workbench.ui.widgets import LineLabel, menu_button, plain_label, row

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
        result = self._workspace.result
        self.setVisible(result is not None and result.task is not Task.REGRESSION)
        self.classes.clear()
        if result is None:
            return
        choices = result.positive_choices or (["All classes", *result.focus_choices] if result.focus_choices else [])
        self.classes.addItems([shortened(name, 60) for name in choices])
        self._class_label.setText("Positive" if result.positive_choices else "Class")
        self.threshold.label.setText("Confidence" if "iou" in result.metrics else "Threshold")
        self._slots[self._chooser].setVisible(bool(choices))
        for part in (self.iou, self.rules):
            self._slots[part].setVisible("iou" in result.metrics)
        self._slots[self.cut_off].setVisible(isinstance(result, RankingResult))

    def _follow(self) -> None:
        if (result := self._workspace.result) is None:
            return
        focus, iou = result.settings.focus, result.settings.iou
        self.classes.setCurrentIndex(0 if focus is None else focus + 1)
        self._slots[self.threshold].setVisible(result.contrast is not None)
        self._slots[self.choose].setVisible(result.contrast is not None)
        self.threshold.field.setPlaceholderText("by class" if result.settings.class_thresholds else "not set")
        if isinstance(result, RankingResult):
            self.cut_off.slider.blockSignals(True)
            self.cut_off.slider.setRange(1, max(result.longest, RANK_CUT_OFF))
            self.cut_off.slider.blockSignals(False)
            self.cut_off.show_value(result.settings.k, result.settings.k)
        if result.contrast:
            low, high = result.contrast.span
            position = round(min(max((result.line - low) / (high - low), 0), 1) * _SLIDER_STEPS)
            self.threshold.show_value(result.line if result.line_applies else None, position)
        self.iou.show_value(iou, round(iou / _IOU_STEP))
        self.rules.setText(f"{result.settings.protocol.title_text} rules ▾")
        self.rule.set_text(self._workspace.study.rule_words if self._workspace.study else "")

    def _choose_class(self, index: int) -> None:
        result = self._workspace.result
        if result and result.positive_choices:
            if index:
                self._workspace.set_positive(result.positive_choices[index])
        else:
            self._workspace.set_focus(index - 1 if index else None)

    def _slide_threshold(self, position: int) -> None:
        if (result := self._workspace.result) and result.contrast:
            low, high = span = result.contrast.span
            self._workspace.set_threshold(snapped(low + (high - low) * position / _SLIDER_STEPS, span))

    def _slide_iou(self, position: int) -> None:
        self._workspace.set_iou(round(position * _IOU_STEP, 2))
