"""What the arrow keys mean."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

MOVES: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Right: (0, 1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
}
ENTER_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_ARROW_STEPS: dict[int, int] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Down: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: 1,
}


def arrow_steps(event: QKeyEvent) -> float:
    """Shift takes ten steps, and Ctrl a tenth of one."""
    held = event.modifiers()
    size = 10 if held & held.ShiftModifier else 0.1 if held & held.ControlModifier else 1
    return _ARROW_STEPS.get(event.key(), 0) * size
