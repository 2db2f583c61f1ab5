"""The toolbar of the operating point, with the counts that it gives."""

import re

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QMenu,
    QSizePolicy,
    QToolBar,
    QWidget,
)

from workbench.evaluation.results.result import movable_threshold, positive_choices, slider_scores
from workbench.evaluation.settings import DEFAULT_CUT_OFF
from workbench.metrics.detection.protocols import PROTOCOLS
from workbench.model.workspace import Workspace
from workbench.ui.widgets.arrows import arrow_steps
from workbench.ui.widgets.basic import menu_button, plain_label, row, show_position, slider
from workbench.ui.widgets.labels import Caption
from workbench.ui.widgets.value_field import ValueField
from workbench.ui.window.outcome_counts import OutcomeCounts
from workbench.ui.window.prevalence_field import PrevalenceField
from workbench.ui.window.shape_switch import ShapeSwitch
from workbench.ui.window.threshold_menu import ThresholdMenu
from workbench.ui.window.truth_switch import TruthSwitch
from workbench.utils.numbers import format_amount

_SLIDER_STEPS = 1000
_IOU_STEP = 0.01
_GAP = 8


class _NumberField(ValueField):
    """Shows the few digits that matter of a value, which keeps all of its own until the user types another."""

    entered = Signal(float)
    nudged = Signal(float)

    def __init__(self, name: str, digits: int) -> None:
        super().__init__()
        self._value: float | None = None
        self._text = ""
        self.setObjectName("search")
        self.setAccessibleName(name)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * digits) + 14)
        self.editingFinished.connect(self._enter)

    def show_value(self, value: float | None, text: str = "") -> None:
        self._value, self._text = value, "" if value is None else text or format_amount(value, 6)
        self.setText(self._text)
        self.setCursorPosition(0)
        self.setToolTip("" if value is None else f"Exactly {value!r}. Type a value, or press ↑ and ↓.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.nudged.emit(arrow_steps(event))
        else:
            super().keyPressEvent(event)

    def _enter(self) -> None:
        typed = self.text().strip().replace("−", "-")
        # The field itself groups thousands, and so must read them back.
        is_grouped = re.fullmatch(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?", typed)
        typed = typed.replace(",", "" if is_grouped else ".").replace("%", "e-2")
        if self.isModified():
            self.show_value(self._value, self._text)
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
        self.slider = slider(name, 0, _SLIDER_STEPS, width)
        self.label.setBuddy(self.field)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(row(self.label, self.slider, self.field, margins=(4, 0, 0, 0), spacing=6))

    def show_value(self, value: float | None, position: int, text: str = "") -> None:
        self.field.show_value(value, text)
        show_position(self.slider, position)


class Controls(QToolBar):
    def __init__(self, workspace: Workspace, choose_menu: ThresholdMenu, rules_menu: QMenu) -> None:
        super().__init__("Controls")
        self._workspace = workspace
        self.setMovable(False)
        self.setIconSize(QSize(16, 16))
        self.toggleViewAction().setVisible(False)

        self.threshold, self.iou = _Dial("Threshold", 7, 140), _Dial("IoU", 4, 70)
        self.threshold.slider.setSingleStep(_SLIDER_STEPS // 100)
        self.threshold.slider.setPageStep(_SLIDER_STEPS // 10)
        self.iou.slider.setRange(1, round(1 / _IOU_STEP))
        self.cut_off = _Dial("K", 5, 120)
        self.choose = menu_button("Optimize", "Choose the threshold by a rule", choose_menu, "raised")
        self.prevalence = PrevalenceField(workspace)
        self.rule, self.counts = Caption(), OutcomeCounts(workspace)
        self.rule.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.rules = menu_button("", "The protocol that AP is scored by", rules_menu, "raised")
        self.truth = TruthSwitch(workspace)
        self.shape = ShapeSwitch(workspace)
        parts = (
            self.threshold,
            self.choose,
            self.prevalence,
            self.iou,
            self.shape,
            self.rules,
            self.cut_off,
            self.rule,
            self.counts,
            self.truth,
        )
        self._slots = {part: self.addWidget(part) for part in parts}

        self._sharing = QTimer(self, singleShot=True, interval=0)
        self._sharing.timeout.connect(self._share_room)
        self.threshold.slider.valueChanged.connect(self._slide_threshold)
        self.threshold.field.entered.connect(workspace.scoring.set_threshold)
        self.threshold.field.nudged.connect(workspace.scoring.nudge_threshold)
        self.iou.slider.valueChanged.connect(self._slide_iou)
        self.iou.field.entered.connect(workspace.scoring.set_iou)
        self.iou.field.nudged.connect(workspace.scoring.nudge_iou)
        self.cut_off.slider.valueChanged.connect(workspace.scoring.set_cut_off)
        self.cut_off.field.entered.connect(workspace.scoring.set_cut_off)
        self.cut_off.field.nudged.connect(workspace.scoring.nudge_cut_off)
        workspace.opened.connect(self._fill)
        workspace.changed.connect(self._follow)
        workspace.settled.connect(self._show_what_applies)
        self._fill()

    def _fill(self) -> None:
        workspace, result = self._workspace, self._workspace.result
        self.setVisible(result is not None)
        if result is not None and result.thresholding is not None:
            self.threshold.label.setText(result.thresholding.name)
        if result is not None and result.objects is not None:
            self.iou.label.setText(result.objects.similarity_name)
        self._slots[self.shape].setVisible(self.shape.has_choice)
        self._slots[self.prevalence].setVisible(bool(positive_choices(result)) and slider_scores(result) is not None)

        for part, name in ((self.iou, "iou"), (self.rules, "protocol"), (self.cut_off, "k")):
            self._slots[part].setVisible(workspace.scoring.uses(name))

    def _follow(self) -> None:
        if (study := self._workspace.study) is None:
            return
        result, settings = study.result, study.result.settings
        scores = slider_scores(result)
        self.threshold.field.setPlaceholderText("by class" if settings.class_thresholds else "not set")
        if result.items.longest:
            self.cut_off.slider.blockSignals(True)
            self.cut_off.slider.setRange(1, max(result.items.longest, DEFAULT_CUT_OFF))
            self.cut_off.slider.blockSignals(False)
            self.cut_off.show_value(settings.k, settings.k)
        if scores and result.thresholding:
            position = round(scores.scale.position_of(result.thresholding.threshold) * _SLIDER_STEPS)
            value = result.thresholding.threshold if result.thresholding.applies else None
            self.threshold.show_value(value, position, result.thresholding.text)
        else:
            self.threshold.show_value(None, 0)
        self.iou.show_value(settings.iou, round(settings.iou / _IOU_STEP))
        self.rules.setText(f"{PROTOCOLS[settings.protocol].title} ▾")
        lock = "Locked, as it was set on validation. " if study.is_threshold_locked else ""
        self.rule.set_text(lock + study.rule_words if scores else "")

    def _show_what_applies(self) -> None:
        if (study := self._workspace.study) is None:
            return
        scores = slider_scores(study.result)
        self._slots[self.threshold].setVisible(scores is not None)
        self._slots[self.choose].setVisible(movable_threshold(study.result) is not None)
        self._slots[self.rule].setVisible(scores is not None)
        self._slots[self.truth].setVisible(bool(study.corrections))
        self._share_room()
        self._sharing.start()  # again, once the parts have taken their sizes
        self.setVisible(any(slot.isVisible() for slot in self._slots.values()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._sharing.start()

    def _share_room(self) -> None:
        """Where room is short, the counts give way to the switch between the truths, and then the rule's words do."""
        fixed = [
            part for part, slot in self._slots.items() if slot.isVisible() and part not in (self.rule, self.counts)
        ]
        room = self.window().width() - sum(part.sizeHint().width() + _GAP for part in fixed) - 5 * _GAP
        for_rule = int(0.62 * self.fontMetrics().horizontalAdvance(self.rule.text()))  # on two lines
        for_counts = self.counts.sizeHint().width() + _GAP
        shows_counts = self.counts.has_counts and (
            for_rule + for_counts <= room or not self._slots[self.truth].isVisible()
        )
        self._slots[self.counts].setVisible(shows_counts)
        self.rule.setMinimumWidth(max(min(for_rule, room - for_counts * shows_counts), 1))

    def _slide_threshold(self, position: int) -> None:
        if scores := slider_scores(self._workspace.result):
            self._workspace.scoring.set_threshold(scores.scale.score_at(position / _SLIDER_STEPS))

    def _slide_iou(self, position: int) -> None:
        self._workspace.scoring.set_iou(round(position * _IOU_STEP, 2))
