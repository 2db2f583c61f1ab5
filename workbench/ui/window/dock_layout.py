"""Arranging docks as a layout describes."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMainWindow

from workbench.tasks.layouts import Layout, Splitter, panel_names, tab_groups
from workbench.ui.window.dock import Dock

_GAP = 8  # between docks, as the style sheet has it
_MOST_GROWTH = 1.5  # of a share


def arrange(window: QMainWindow, docks: Mapping[str, Dock], layout: Layout) -> None:
    """Puts the layout's docks into a window that holds none."""
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, docks[panel_names(layout)[0]])
    _split(window, docks, layout)
    for first, *others in tab_groups(layout):
        for name in others:
            window.tabifyDockWidget(docks[first], docks[name])
    # Otherwise each dock that is shown lays out the whole window, and resizes all the others.
    manager = window.layout()
    assert manager is not None
    manager.setEnabled(False)
    for name in panel_names(layout):
        docks[name].show()
    for first, *_ in tab_groups(layout):
        docks[first].raise_()
    share_out(window, docks, layout)
    manager.setEnabled(True)
    manager.invalidate()
    manager.activate()


def share_out(window: QMainWindow, docks: Mapping[str, Dock], layout: Layout) -> None:
    """Gives each of the arranged docks its share of the window, or the height that it wants."""
    margins = window.contentsMargins()
    sizes = dict(_sizes(layout, window.width() - margins.left() - margins.right(), window.height(), docks))
    for side, orientation in enumerate((Qt.Orientation.Horizontal, Qt.Orientation.Vertical)):
        window.resizeDocks([docks[name] for name in sizes], [round(size[side]) for size in sizes.values()], orientation)


def _split(window: QMainWindow, docks: Mapping[str, Dock], layout: Layout) -> None:
    """The layout's first dock is in its place already. Outer splits come first, since each divides one dock's room."""
    if isinstance(layout, Splitter):
        orientation = Qt.Orientation.Horizontal if layout.is_across else Qt.Orientation.Vertical
        for before, after in pairwise(docks[panel_names(part)[0]] for part, _ in layout.parts):
            window.splitDockWidget(before, after, orientation)
        for part, _ in layout.parts:
            _split(window, docks, part)


def _sizes(
    layout: Layout, width: float, height: float, docks: Mapping[str, Dock]
) -> Iterator[tuple[str, tuple[float, float]]]:
    if not isinstance(layout, Splitter):
        yield layout[0], (width, height)
        return
    room = (width if layout.is_across else height) - _GAP * (len(layout.parts) - 1)
    lengths = [room * share / sum(share for _, share in layout.parts) for _, share in layout.parts]
    if not layout.is_across:
        lengths = _as_wanted(lengths, [_height_wanted(part, docks) for part, _ in layout.parts])
    for (part, _), length in zip(layout.parts, lengths, strict=True):
        yield from _sizes(part, *((length, height) if layout.is_across else (width, length)), docks)


def _height_wanted(layout: Layout, docks: Mapping[str, Dock]) -> int | None:
    """Tabs share their place, which must not change as the user goes from one to the next."""
    return None if isinstance(layout, Splitter) or len(layout) > 1 else docks[layout[0]].height_wanted


def _as_wanted(heights: list[float], wanted: list[int | None]) -> list[float]:
    """Returns the heights with those that are wanted in their place. The other parts share the rest."""
    flexible = sum(height for height, own in zip(heights, wanted, strict=True) if own is None)
    if not flexible:
        return heights
    fixed = [
        None if own is None else min(own, _MOST_GROWTH * height) for height, own in zip(heights, wanted, strict=True)
    ]
    scale = (sum(heights) - sum(filter(None, fixed))) / flexible
    return [height * scale if own is None else own for height, own in zip(heights, fixed, strict=True)]
