"""The tags in use, as buttons that flow over a few lines."""

from collections.abc import Container, Mapping, Sequence

from PySide6.QtCore import QPoint, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QToolButton, QWidget

from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import menu_text, tool_button, tooltip
from workbench.ui.widgets.tag_prompts import ask_for_tag, key_of_tag
from workbench.utils.text import joined, shortened

_GAP = 4
_MOST_LINES = 3
_LONGEST_NAME = 26


class TagChips(QWidget):
    """Those that the current item has are shown first if not all fit. The last button asks for any other."""

    height_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.chips: dict[str, QToolButton] = {}
        self.new = tool_button("New tag (T)", "Type a tag, new or in use", self._ask, "tag")
        self.new.setParent(self)

    def follow(self, counts: Mapping[str, tuple[int, str]], carried: Container[str], *, is_enabled: bool) -> None:
        """`counts` has each tag's number of items, and the same in words."""
        keys = {name: key_of_tag(slot) for slot, name in self._workspace.tagging.slots.items()}
        for name in self.chips.keys() - counts.keys():
            self.chips[name].hide()
            self.chips[name].deleteLater()
        self.chips = {name: self.chips.get(name) or self._new_chip() for name in counts}
        for name, chip in self.chips.items():
            count, words = counts[name]
            chip.setText(menu_text(f"{'✓ ' if name in carried else ''}{shortened(name, _LONGEST_NAME)}  {count:,}"))
            chip.setAccessibleName(name)
            chip.setToolTip(tooltip(f"{joined(name, words, keys[name])}\nRight-click to select, rename or remove it."))
            chip.setChecked(name in carried)
        self.new.setEnabled(is_enabled)
        self._arrange()

    def name_at(self, point: QPoint) -> str | None:
        """Returns the tag whose button lies at that point of the screen, or None."""
        child = self.childAt(self.mapFromGlobal(point))
        return next((name for name, chip in self.chips.items() if chip is child), None)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._arrange()

    def _new_chip(self) -> QToolButton:
        chip = tool_button("", "", self._toggle, "tag")
        chip.setCheckable(True)
        chip.setParent(self)
        return chip

    def _arrange(self) -> None:
        shown, line = list(self.chips.values()), self.new.sizeHint().height() + _GAP
        while shown and self._corners([*shown, self.new])[-1][1] >= _MOST_LINES:
            shown.remove(next((chip for chip in reversed(shown) if not chip.isChecked()), shown[-1]))
        left_out = len(self.chips) - len(shown)
        self.new.setText(f"{left_out:,} more (T)" if left_out else "New tag (T)")
        corners = self._corners([*shown, self.new])
        for chip in self.chips.values():
            chip.setVisible(chip in shown)
        for chip, (x, row_number) in zip((*shown, self.new), corners, strict=True):
            chip.setGeometry(x, row_number * line, chip.sizeHint().width(), line - _GAP)
        if (height := (corners[-1][1] + 1) * line - _GAP) != self.minimumHeight():
            self.setFixedHeight(height)
            self.height_changed.emit()

    def _corners(self, chips: Sequence[QToolButton]) -> list[tuple[int, int]]:
        """Returns each one's left edge and its line."""
        corners, x, line = [], 0, 0
        for chip in chips:
            width = chip.sizeHint().width()
            if x and x + width > self.width():
                x, line = 0, line + 1
            corners.append((x, line))
            x += width + _GAP
        return corners

    def _toggle(self) -> None:
        name, chip = next(pair for pair in self.chips.items() if pair[1] is self.sender())
        self._workspace.tagging.toggle(name)
        chip.setChecked(name in self._workspace.tagging.carried)

    def _ask(self) -> None:
        ask_for_tag(self._workspace, self)
