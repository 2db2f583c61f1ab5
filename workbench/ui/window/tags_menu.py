"""The menu of the tags in use, and of what else leads from errors to their causes."""

from collections.abc import Callable
from functools import partial
from typing import cast

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.evaluation.selection import Untagged
from workbench.figures.view import ViewName
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import menu_text
from workbench.ui.widgets.review_prompts import ask_choice
from workbench.ui.widgets.tag_prompts import KEYED_TAGS, ask_to_rename_tag, key_of_tag
from workbench.utils.text import quoted


class TagsMenu(QMenu):
    def __init__(self, workspace: Workspace, window: QWidget) -> None:
        super().__init__("Tags a&nd causes", window)
        self._workspace, self._window = workspace, window
        self._keyed = [self.addAction("") for _ in range(KEYED_TAGS)]
        for place, action in enumerate(self._keyed):
            action.setShortcut(QKeySequence(key_of_tag(place)))
            action.setAutoRepeat(False)
            action.triggered.connect(self._toggle)
        self.addSeparator()
        self._of_errors = [
            self.addAction("Tag a random &sample of errors", self._sample),
            self.addAction("Select the errors &without a tag", self._select_untagged),
            self.addAction("Show what each cause &costs", self._show_cost),
        ]
        self._group = self.addAction("&Group by appearance", self._group_in_gallery)
        self.addSeparator()
        self._of_tags = [
            self.addAction("&Rename or merge a tag…", self._rename),
            self.addAction("Re&move a tag…", self._remove),
        ]

    def follow(self, *, is_in_sight: bool) -> None:
        names, result = self._workspace.tagging.slots, self._workspace.result
        for place, action in enumerate(self._keyed):
            action.setVisible(place in names)
            action.setEnabled(is_in_sight and place in names)
            action.setText(menu_text(f"Toggle {quoted(names[place])}") if place in names else "")
        for action in self._of_errors:
            action.setVisible(result is not None and not result.run.is_labels_alone)
        for action in self._of_tags:
            action.setEnabled(bool(names))
        self._group.setVisible(self._workspace.similarity.is_offered)

    def _toggle(self) -> None:
        tagging = self._workspace.tagging
        tagging.toggle(tagging.slots[self._keyed.index(cast(QAction, self.sender()))])

    def _sample(self) -> None:
        self._workspace.sample_errors()

    def _select_untagged(self) -> None:
        self._workspace.review_selection(Untagged())

    def _show_cost(self) -> None:
        self._workspace.panel_wanted.emit("tags")

    def _group_in_gallery(self) -> None:
        self._workspace.show_view(ViewName.GALLERY)
        self._workspace.similarity.group()

    def _rename(self) -> None:
        self._choose("Type the tag to rename", partial(ask_to_rename_tag, self._workspace, self._window))

    def _remove(self) -> None:
        self._choose("Type the tag to remove everywhere", self._workspace.tagging.remove)

    def _choose(self, prompt: str, take: Callable[[str], None]) -> None:
        ask_choice({name: name for name in self._workspace.tagging.names}, prompt, take, self._window)
