"""Arranging docks as a layout describes."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow

from workbench.tasks.layouts import Layout, Splitter, panel_names, tab_groups


def arrange(window: QMainWindow, docks: Mapping[str, QDockWidget], layout: Layout) -> None:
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


def share_out(window: QMainWindow, docks: Mapping[str, QDockWidget], layout: Layout) -> None:
    """Gives each of the arranged docks its share of the window."""
    sizes = dict(_sizes(layout, window.width(), window.height()))
    for side, orientation in enumerate((Qt.Orientation.Horizontal, Qt.Orientation.Vertical)):
        window.resizeDocks([docks[name] for name in sizes], [round(size[side]) for size in sizes.values()], orientation)


def _split(window: QMainWindow, docks: Mapping[str, QDockWidget], layout: Layout) -> None:
    """The layout's first dock is in its place already. Outer splits come first, since each divides one dock's room."""
    if isinstance(layout, Splitter):
        orientation = Qt.Orientation.Horizontal if layout.is_across else Qt.Orientation.Vertical
        for before, after in pairwise(docks[panel_names(part)[0]] for part, _ in layout.parts):
            window.splitDockWidget(before, after, orientation)
        for part, _ in layout.parts:
            _split(window, docks, part)


def _sizes(layout: Layout, width: float, height: float) -> Iterator[tuple[str, tuple[float, float]]]:
    if not isinstance(layout, Splitter):
        yield layout[0], (width, height)
        return
    total = sum(share for _, share in layout.parts)
    for part, share in layout.parts:
        size = (width * share / total, height) if layout.is_across else (width, height * share / total)
        yield from _sizes(part, *size)
