"""The buttons that give verdicts, with the review's progress."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QGridLayout, QLineEdit, QSizePolicy

from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Suspects
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import LineLabel, column, row, toggle_button, tool_button
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.review_prompts import give_verdict
from workbench.ui.widgets.theme import Theme

_PAUSE_MILLISECONDS = 60  # longer than the gap between the repeats of a held key


class VerdictPanel(Panel):
    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        result, review = workspace.result, workspace.review
        words = result.review.verdict_words if result is not None else {}
        self.buttons = {
            verdict: tool_button(
                f"{verdict.value}  {text}", f"{text.rstrip('…')} (key {verdict.value})", self._give, "verdict"
            )
            for verdict, text in words.items()
        }
        grid = QGridLayout()
        grid.setSpacing(3)
        for place, button in enumerate(self.buttons.values()):
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            grid.addWidget(button, *divmod(place, 2))
        self.accept = tool_button(
            "Y  Accept", "Accept the proposed verdict (key Y)", review.accept_proposal, "proposal"
        )
        self.comment = QLineEdit(placeholderText="Comment on the next verdict (C)")
        self.comment.setObjectName("search")
        self.comment.setAccessibleName("Comment on the next verdict")
        self.progress = LineLabel("muted", shrinks=True)
        self.left = toggle_button("To do", "Show only the items without a verdict", self._hide_reviewed)
        self.undo = IconButton("undo", "Undo (Ctrl+Z)", workspace.history.undo)
        self.title_controls = [(self.progress, 1), self.left, self.undo]
        layout = column(row(self.accept, (self.comment, 1)), margins=(8, 1, 6, 6), spacing=3)
        layout.insertLayout(0, grid, 1)
        self.setLayout(layout)
        self.comment.textEdited.connect(self._note_comment)
        self.comment.returnPressed.connect(self.comment.clearFocus)
        # Trying every verdict on an item takes as long as drawing it, so that waits for a pause.
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.invalidate)
        for changed in (workspace.current_item_changed, workspace.corrections_changed):
            changed.connect(self._pause.start)
        workspace.browser.marks_changed.connect(self.invalidate)

    def refresh(self, result: Result) -> None:
        review, marked = self.workspace.review, len(self.workspace.browser.marked)
        for verdict, button in self.buttons.items():
            button.setEnabled(bool(marked) or review.applies(verdict))
        self.accept.setVisible(isinstance(self.workspace.view.selection, Suspects))
        self.accept.setEnabled(bool(marked) or review.proposal is not None)
        done, total = review.progress
        self.progress.set_text(f"{marked:,} marked" if marked else f"{done:,} of {total:,} reviewed")
        self.left.setChecked(self.workspace.view.hides_reviewed)
        self.undo.setEnabled(self.workspace.history.to_undo is not None)
        if self.comment.text() != review.comment:
            self.comment.setText(review.comment)

    def forget(self) -> None:
        """It holds nothing of the run."""

    def _give(self) -> None:
        give_verdict(
            self.workspace, next(each for each, button in self.buttons.items() if button is self.sender()), self
        )

    def _note_comment(self, text: str) -> None:
        self.workspace.review.comment = text

    def _hide_reviewed(self) -> None:
        self.workspace.adjust(hides_reviewed=self.left.isChecked())
