"""Asking for a tag's name, and what can be done to a tag as a whole."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

from PySide6.QtWidgets import QMenu, QWidget

from workbench.core import limits
from workbench.core.corrections import tag_key
from workbench.evaluation.filtering.syntax import Comparison
from workbench.evaluation.selection import Tagged
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import add_command
from workbench.ui.widgets.review_prompts import ask_text
from workbench.ui.widgets.search_list import Entry, SearchList
from workbench.utils.text import quoted

KEYED_TAGS = 9


def key_of_tag(slot: int) -> str:
    """Returns the key that toggles the tag in that slot, or "" if it has none."""
    return f"Alt+{slot + 1}" if slot < KEYED_TAGS else ""


class _TagList(SearchList):
    """It completes the tags in use, and offers what has been typed as a new one."""

    def __init__(self, entries: Sequence[Entry], prompt: str, take: Callable[[str], None], window: QWidget) -> None:
        self._take = take
        super().__init__(entries, prompt, window)
        self.field.setMaxLength(limits.TAG_LETTERS)

    def entries_for(self, text: str) -> list[Entry]:
        found, key = super().entries_for(text), tag_key(text)
        # Enter must not take a tag that only has the typed letters somewhere inside.
        completions = [entry for entry in found if tag_key(entry.name).startswith(key)]
        is_new = bool(key) and all(tag_key(entry.name) != key for entry in found)
        new = [Entry(f"New tag {quoted(text)}", "", partial(self._take, text))] if is_new else []
        return [*completions, *new, *(entry for entry in found if entry not in completions)]


def ask_for_tag(workspace: Workspace, parent: QWidget) -> None:
    """The tag that was used last leads, so T and Enter repeat it."""
    tagging = workspace.tagging
    if subject := tagging.in_hand:
        keys = {name: key_of_tag(slot) for slot, name in tagging.slots.items()}
        entries = [Entry(name, keys[name], partial(tagging.add, name)) for name in tagging.latest_first]
        _TagList(entries, f"Tag {subject}", tagging.add, parent.window()).show()


def ask_to_rename_tag(workspace: Workspace, parent: QWidget, name: str) -> None:
    question = "Its new name. The name of another tag merges the two."
    ask_text("Rename the tag", question, name, partial(workspace.tagging.rename, name), parent)


def add_tag_commands(menu: QMenu, workspace: Workspace, name: str) -> None:
    result, parent = workspace.result, cast(QWidget, menu.parentWidget())
    if result is None or name not in result.tags.names:
        return
    if workspace.view.selection != Tagged(name):
        add_command(menu, f"Select all that is tagged {quoted(name)}", partial(workspace.select, Tagged(name)))
    condition = Comparison(result.columns.tag_column or "", "=", (name,)).text
    add_command(menu, "Filter to this tag", partial(workspace.scoring.narrow_filter, condition))
    add_command(menu, "Rename or merge the tag…", partial(ask_to_rename_tag, workspace, parent, name))
    add_command(menu, "Remove the tag everywhere", partial(workspace.tagging.remove, name))
