"""Finding any command, panel or class by typing part of its name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from workbench.ui.widgets.search_list import Entry


def menu_entries(menus: Iterable[QMenu]) -> Iterator[Entry]:
    """Yields the commands that can be used now, from the menus and their submenus."""
    for menu in filter(QMenu.isEnabled, menus):
        for action in menu.actions():
            if isinstance(submenu := action.menu(), QMenu):
                for entry in menu_entries([submenu]):
                    yield replace(entry, name=f"{_words(action.text())}: {entry.name}")
            elif action.isEnabled() and action.isVisible() and action.text():
                keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
                yield Entry(_words(action.text()), keys, action.trigger)


def _words(text: str) -> str:
    return re.sub("&(.)", r"\1", text.partition("\t")[0])
