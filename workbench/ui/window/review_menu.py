"""The menu of verdicts, and of what else a review needs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from workbench.core.corrections import read_corrections, without_tags
from workbench.core.errors import InputError
from workbench.evaluation.results.result import is_drawable
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import RandomSample, Suspects
from workbench.figures.view import ViewName
from workbench.model.workspace import Workspace
from workbench.tasks.registry import task_of
from workbench.ui.dialogs.file_dialogs import FileDialogs
from workbench.ui.widgets.review_prompts import ask_text, give_verdict
from workbench.ui.widgets.tag_prompts import ask_for_tag
from workbench.ui.window.export_commands import ExportCommands
from workbench.ui.window.tags_menu import TagsMenu

_VIEWS_WITH_ITEMS = (ViewName.INSPECT, ViewName.GALLERY, ViewName.REVIEW)


class ReviewMenu(QMenu):
    def __init__(self, workspace: Workspace, exporting: ExportCommands, places: FileDialogs, parent: QWidget) -> None:
        super().__init__("Rev&iew", parent)
        self._workspace, self._places, self._window = workspace, places, parent
        self._runs: dict[QAction, Callable[[], object]] = {}
        review = workspace.review
        self._suspects = self._add("Review the &suspects", partial(workspace.review_selection, Suspects()))
        self._add("Review a random s&ample", partial(workspace.review_selection, RandomSample()))
        self._left = self._add("Only what is &left to review", self._toggle_left)
        self.addSeparator()
        self.verdicts = {
            each: self._add("", partial(give_verdict, workspace, each, parent), each.value) for each in Verdict
        }
        self._accept = self._add("Accept the &proposed verdict", review.accept_proposal, "Y")
        self._draw = self._add("&Draw a missing object", self._start_drawing, "D")
        self._add("&Comment on the next verdict…", self._ask_comment, "C")
        self.addSeparator()
        self._tag = self._add("Ta&g…", partial(ask_for_tag, workspace, parent), "T")
        self._similar = self._add("&Find similar", workspace.similarity.find_similar, "S")
        self.tags = TagsMenu(workspace, parent)
        self.addMenu(self.tags)
        self.addSeparator()
        self._original = self._add("Show the &original truth", self._toggle_original, "O")
        self._add("&Import corrections…", self._import)
        self._export = self._add("&Export the corrections…", partial(exporting.figure, "corrections"))
        self._export_truth = self._add("Export the corrected &truth…", exporting.corrected_truth)
        for action in (self._left, self._original):
            action.setCheckable(True)
        for changed in (workspace.settled, workspace.corrections_changed):
            changed.connect(self._follow)
        self._follow()

    def _add(self, text: str, run: Callable[[], object], keys: str = "") -> QAction:
        action = self.addAction(text)
        action.setShortcut(QKeySequence(keys))
        # A key that is held down must not judge one item after another unseen.
        action.setAutoRepeat(False)
        action.triggered.connect(self._run)
        self._runs[action] = run
        return action

    def _run(self) -> None:
        if isinstance(action := self.sender(), QAction):
            self._runs[action]()

    def _follow(self) -> None:
        workspace, result = self._workspace, self._workspace.result
        self.setEnabled(result is not None)
        words = result.review.verdict_words if result is not None else {}
        # Verdicts are given only where the item is in sight, so that a stray key changes nothing.
        is_in_sight = workspace.view.name in _VIEWS_WITH_ITEMS
        for verdict, action in self.verdicts.items():
            action.setText(words.get(verdict, ""))
            action.setVisible(verdict in words)
            action.setEnabled(is_in_sight and verdict in words)
        self._suspects.setVisible(
            workspace.study is not None and task_of(workspace.study).figure("suspects") is not None
        )
        self._accept.setEnabled(is_in_sight and isinstance(workspace.view.selection, Suspects))
        self._draw.setVisible(is_drawable(result))
        self._left.setChecked(workspace.view.hides_reviewed)
        self._original.setChecked(workspace.state.settings.shows_original)
        self._tag.setEnabled(is_in_sight)
        self._similar.setVisible(workspace.similarity.is_offered)
        self.tags.follow(is_in_sight=is_in_sight)
        self._export.setEnabled(bool(workspace.review.corrections))
        for action in (self._original, self._export_truth):
            action.setEnabled(bool(without_tags(workspace.review.corrections)))

    def _toggle_left(self) -> None:
        self._workspace.adjust(hides_reviewed=not self._workspace.view.hides_reviewed)

    def _toggle_original(self) -> None:
        self._workspace.review.show_original(not self._workspace.state.settings.shows_original)

    def _start_drawing(self) -> None:
        self._workspace.panel_wanted.emit("image")
        self._workspace.drawing_requested.emit()

    def _ask_comment(self) -> None:
        ask_text(
            "Comment",
            "The comment on the next verdict",
            self._workspace.review.comment,
            self._keep_comment,
            self._window,
        )

    def _keep_comment(self, text: str) -> None:
        self._workspace.review.comment = text
        self._workspace.adjust()

    def _import(self) -> None:
        try:
            for path in self._places.files("Import corrections", "Corrections (*.json)"):
                self._workspace.review.add_new(read_corrections(path))
                self._workspace.exports.protect_corrections(path)
        except InputError as error:
            self._workspace.failed.emit(error, None)
