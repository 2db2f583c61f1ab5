"""The predicted labels that the truth lacks, each with what it is read as."""

from dataclasses import replace

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtWidgets import QComboBox, QFrame, QHeaderView, QTableWidget, QTableWidgetItem

from workbench.core.reading import Pairs
from workbench.model.importing.answer_preview import Stray, StrayLabels
from workbench.ui.widgets.basic import column, plain_label, row, tool_button, tooltip
from workbench.ui.widgets.labels import LineLabel
from workbench.utils.text import counted, shortened

_OWN_CLASS, _NO_ANSWER = "A class of its own", "No answer"
_ROWS_IN_SIGHT = 5
_LABEL, _ROWS, _CHOICE, _PROPOSAL = range(4)


class LabelMapPanel(QFrame):
    mapped = Signal(object)  # the whole map

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("sheet")
        self._labels = StrayLabels()
        self._map: dict[str, str] = {}
        self._choices = QStringListModel(self)
        self._state = LineLabel("muted")
        self.accept_button = tool_button(
            "Accept the proposals", "Read each label that is left as proposed", self._accept, "raised"
        )
        self.table = QTableWidget(0, 4)
        self.table.setAccessibleName("The predicted labels that the truth lacks")
        self.table.setShowGrid(False)
        self.table.setWordWrap(False)
        self.table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.table.verticalHeader().hide()
        self.table.horizontalHeader().hide()
        for place in (_LABEL, _CHOICE, _PROPOSAL):
            self.table.horizontalHeader().setSectionResizeMode(place, QHeaderView.ResizeMode.Stretch)
        title = plain_label("Predicted labels that the truth lacks", "title")
        self.setLayout(
            column(
                row(title, (self._state, 1), self.accept_button, spacing=12),
                self.table,
                margins=(14, 10, 14, 10),
                spacing=6,
            )
        )

    def show_labels(self, labels: StrayLabels, label_map: Pairs) -> None:
        self.setVisible(bool(labels.strays))
        self._map = dict(label_map)
        shown = [{(stray.label, stray.rows) for stray in own.strays} for own in (labels, self._labels)]
        if shown[0] != shown[1] or labels.true_labels != self._labels.true_labels:
            # Those that are left come first, and then keep their places.
            self._labels = replace(
                labels, strays=tuple(sorted(labels.strays, key=lambda stray: stray.label in self._map))
            )
            self._fill()
        labels = self._labels
        for place, stray in enumerate(labels.strays):
            self.box(place).setCurrentIndex(self._index_of(stray))
            proposal = f"  Proposed: {stray.proposal or _NO_ANSWER.lower()}" if self._has_proposal(stray) else ""
            self.table.setItem(place, _PROPOSAL, self._muted(proposal))
        left = sum(stray.label not in self._map for stray in labels.strays)
        unlisted = (
            f", and {labels.count - len(labels.strays):,} rarer ones are not listed"
            if labels.count > len(labels.strays)
            else ""
        )
        self._state.set_text(f"{len(labels.strays) - left:,} settled, {left:,} left{unlisted}")
        self.accept_button.setVisible(any(map(self._has_proposal, labels.strays)))

    def _has_proposal(self, stray: Stray) -> bool:
        return stray.label not in self._map and stray.proposal != stray.label

    @property
    def _targets(self) -> list[str]:
        """What a label can be read as, where "" is no answer."""
        return [*([""] if self._labels.can_be_unanswered else []), *self._labels.true_labels]

    def box(self, place: int) -> QComboBox:
        box = self.table.cellWidget(place, _CHOICE)
        assert isinstance(box, QComboBox)
        return box

    def _fill(self) -> None:
        strays = self._labels.strays
        self.table.setRowCount(0)
        self._choices.setStringList([_OWN_CLASS, *(shortened(label, 60) or _NO_ANSWER for label in self._targets)])
        self.table.setRowCount(len(strays))
        for place, stray in enumerate(strays):
            label = QTableWidgetItem(shortened(stray.label, 200))
            label.setToolTip(tooltip(shortened(stray.label, 1000)))
            self.table.setItem(place, _LABEL, label)
            self.table.setItem(place, _ROWS, self._muted(f"{counted(stray.rows, self._labels.noun)}   →  "))
            box = QComboBox(maxVisibleItems=20)
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.setModel(self._choices)
            box.setAccessibleName(f"Read {stray.label} as")
            box.setProperty("label", stray.label)
            box.activated.connect(self._take)
            self.table.setCellWidget(place, _CHOICE, box)
        self.table.resizeColumnToContents(_ROWS)
        height = self.fontMetrics().height() + 12
        self.table.verticalHeader().setDefaultSectionSize(height)
        self.table.setFixedHeight(height * min(len(strays), _ROWS_IN_SIGHT) + 2)

    def _muted(self, text: str) -> QTableWidgetItem:
        item = QTableWidgetItem(text)
        item.setForeground(self.palette().placeholderText())
        if text.endswith("→  "):
            item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        return item

    def _index_of(self, stray: Stray) -> int:
        choices = [stray.label, *self._targets]
        target = self._map.get(stray.label, stray.label)
        return choices.index(target) if target in choices else 0

    def _take(self, index: int) -> None:
        label = self.sender().property("label")
        self.mapped.emit(tuple((self._map | {label: [label, *self._targets][index]}).items()))

    def _accept(self) -> None:
        proposals = {stray.label: stray.proposal for stray in self._labels.strays}
        self.mapped.emit(tuple((proposals | self._map).items()))
