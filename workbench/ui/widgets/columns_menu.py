"""The menu of a table's header, which chooses its columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from workbench.evaluation.results.listing import TableLayout
from workbench.ui.widgets.basic import add_command
from workbench.utils.text import shortened

_MOST_LISTED = 60


def columns_menu(
    titles: Sequence[str], clicked: int, layout: TableLayout, arrange: Callable[[TableLayout], None], parent: QWidget
) -> QMenu:
    """Returns the menu for a click on that column. The first column names the rows, and always stays."""

    def hiding(hidden: Iterable[str]) -> Callable[[], None]:
        return partial(arrange, replace(layout, hidden=tuple(dict.fromkeys(hidden))))

    menu, choices = QMenu(parent), [title for title in titles[1:] if title and title != titles[0]]
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if clicked > 0 and titles[clicked] in choices:
        add_command(menu, "Hide this column", hiding((*layout.hidden, titles[clicked])))
    if later := [title for title in titles[clicked + 1 :] if clicked >= 0 and title in choices]:
        add_command(menu, "Hide the columns after it", hiding((*layout.hidden, *later)))
    add_command(menu, "Show all columns", hiding(())).setEnabled(bool(layout.hidden))
    menu.addSeparator()
    for title in choices[:_MOST_LISTED]:
        is_shown = title not in layout.hidden
        hidden = (*layout.hidden, title) if is_shown else (other for other in layout.hidden if other != title)
        action = add_command(menu, shortened(title, 40), hiding(hidden))
        action.setCheckable(True)
        action.setChecked(is_shown)
    return menu
