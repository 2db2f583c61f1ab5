"""The toolbar that narrows what is looked at: the class in view, and the filter."""

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QToolBar, QWidget

from workbench.evaluation.results.result import Result, focus_choices, positive_choices
from workbench.evaluation.slicing.slices import example_filter, filter_words
from workbench.evaluation.truth_words import class_words
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import ChoiceBox, plain_label, row, tooltip
from workbench.ui.widgets.filter_field import FilterField
from workbench.utils.text import shortened

_FILTER_HELP = (
    "Narrows every panel and every export. Press Enter to apply it.\n"
    "Compare with =, !=, <, >, in (a, b), has, contains or is missing, and join with and, or, not. "
    "A word alone searches the free text. Columns: "
)


class FilterBar(QToolBar):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Class and filter")
        self._workspace, self._where = workspace, ""
        self.setMovable(False)
        self.toggleViewAction().setVisible(False)
        self.classes, self._class_label, chooser = ChoiceBox("Class"), plain_label("Positive", "muted"), QWidget()
        chooser.setLayout(row(self._class_label, self.classes, spacing=6))
        self.filter = FilterField()
        self.filter.setAccessibleName("Filter")
        self.filter.setObjectName("filter")
        self.filter.setMinimumWidth(110)
        self.setProperty("give", self.filter.sizeHint().width() - self.filter.minimumWidth())
        self.filter.installEventFilter(self)
        self._chooser_slot = self.addWidget(chooser)
        self.addWidget(self.filter)
        self._example = ""

        self.classes.activated.connect(self._choose_class)
        self.filter.returnPressed.connect(self._apply)
        self.filter.textEdited.connect(self._apply_if_cleared)
        workspace.opened.connect(self._fill)
        workspace.changed.connect(self._follow)
        workspace.study_replaced.connect(self._offer_words)
        self._fill()

    def start_filter(self) -> None:
        self.filter.setFocus()
        self.filter.selectAll()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Resize:
            self._show_example()
        return False

    def _show_example(self) -> None:
        has_room = self.fontMetrics().horizontalAdvance(self._example) + 24 <= self.filter.width()
        self.filter.setPlaceholderText(self._example if has_room else "Filter")

    def _fill(self) -> None:
        study = self._workspace.study
        self.setVisible(study is not None)
        if study:
            result = study.result
            self._offer_classes(result)
            self._offer_words()
            self.filter.setText(study.where)
            verb = "Filter" if result.columns.text_column is None else "Search or filter"
            self._example = f"{verb}, such as {example_filter(result)}"
            self._show_example()
            columns = shortened(", ".join(filter(None, result.columns.names)), 400)
            self.filter.setToolTip(tooltip(_FILTER_HELP + columns))
        self._follow()

    def _offer_words(self) -> None:
        if result := self._workspace.result:
            tags = {result.columns.tag_column: result.tags.names} if result.columns.tag_column else {}
            self.filter.words = filter_words(result) | tags

    def _follow(self) -> None:
        if (study := self._workspace.study) is None:
            return
        if study.where != self._where:
            self._where = study.where
            self.filter.setText(study.where)
            self.filter.setProperty("applied", bool(study.where))
            self.filter.style().polish(self.filter)
        focus = study.result.classes.focus if study.result.classes else None
        self.classes.setCurrentIndex(0 if focus is None else focus + 1)

    def _offer_classes(self, result: Result) -> None:
        positives = [class_words(result.run, name) for name in positive_choices(result)]
        choices = positives or (["All classes", *focus_choices(result)] if focus_choices(result) else [])
        self.classes.clear()
        self.classes.addItems([shortened(name, 60) for name in choices])
        self._class_label.setVisible(bool(positives))
        self._chooser_slot.setVisible(bool(choices))

    def _choose_class(self, index: int) -> None:
        result = self._workspace.result
        if not positive_choices(result):
            self._workspace.set_focus(focus_choices(result)[index - 1] if index else None)
        elif index:
            self._workspace.set_positive(positive_choices(result)[index])

    def _apply(self) -> None:
        self.filter.setModified(False)
        self._workspace.scoring.set_filter(self.filter.text())

    def _apply_if_cleared(self, text: str) -> None:
        if self._where and not text:
            self._apply()
