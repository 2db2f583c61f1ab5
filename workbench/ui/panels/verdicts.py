"""The buttons that give verdicts, with the review's progress."""

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QMenu, QSizePolicy, QWidget

from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import Suspects
from workbench.figures.spec import FigureSpec
from workbench.model.workspace import Workspace
from workbench.ui.widgets.basic import column, menu_button, row, toggle_button, tooltip
from workbench.ui.widgets.icons import IconButton
from workbench.ui.widgets.labels import Caption, LineLabel
from workbench.ui.widgets.panel import Panel
from workbench.ui.widgets.review_prompts import give_verdict
from workbench.ui.widgets.theme import Theme
from workbench.utils.text import breakable

_PAUSE_MILLISECONDS = 60  # longer than the gap between the repeats of a held key


_MOST_BUTTONS = 4
_BUTTON_HEIGHT, _GAP = 28, 4


class _VerdictButton(QAbstractButton):
    """It shows its key. The one that `leads` is dark."""

    def __init__(self, key: str, text: str, theme: Theme, *, leads: bool = False) -> None:
        super().__init__()
        self._key, self._theme, self._leads = key, theme, leads
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFixedHeight(_BUTTON_HEIGHT + 8 * leads)
        self.show_text(text)

    def show_text(self, text: str) -> None:
        self._words = text
        self.setAccessibleName(text)
        self.setToolTip(tooltip(f"{text.rstrip('…')} (key {self._key})"))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = self._theme.palette
        ground, ink = (palette.accent, palette.surface) if self._leads else (palette.window, palette.text)
        if self.underMouse():
            ground = palette.text if self._leads else palette.selected
        key = QRectF(7.5, self.height() // 2 - 8.5, 17, 17)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(palette.accent if self.hasFocus() else ground))
            painter.setBrush(QColor(ground))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            painter.setPen(QColor(ink if self._leads else palette.muted))
            painter.drawRoundedRect(key, 4, 4)
            painter.drawText(key, Qt.AlignmentFlag.AlignCenter, self._key)
            painter.setPen(QColor(ink))
            flags = Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextWordWrap
            words = self._words
            room = self.rect().adjusted(34, 0, -4, 0)
            if self.fontMetrics().boundingRect(room, flags, breakable(words)).height() > self.height():
                words = "Accept the proposal above"
            painter.drawText(room, flags, breakable(words))


class VerdictPanel(Panel):
    """It offers the verdicts that apply to the current item: the first few as buttons, and the rest in a menu."""

    def __init__(self, figure: FigureSpec, workspace: Workspace, theme: Theme) -> None:
        super().__init__(figure, workspace, theme)
        result, review = workspace.result, workspace.review
        self._words = result.review.verdict_words if result is not None else {}
        self.buttons = {verdict: _VerdictButton(verdict.value, text, theme) for verdict, text in self._words.items()}
        for button in self.buttons.values():
            button.clicked.connect(self._give)
        self.accept = _VerdictButton("Y", "", theme, leads=True)
        self.accept.clicked.connect(review.accept_proposal)
        self._menu = QMenu(self)
        self._menu.triggered.connect(self._give_from_menu)
        self.more = menu_button("More verdicts", "The other verdicts that apply", self._menu, "link")
        self.hint = Caption()
        self.comment = QLineEdit(placeholderText="Comment (C)")
        self.comment.setObjectName("search")
        self.comment.setAccessibleName("Comment on the next verdict")
        self.progress = LineLabel("muted")
        self.left = toggle_button("To do", "Show only the items without a verdict", self._hide_reviewed)
        self.undo = IconButton("undo", "Undo (Ctrl+Z)", workspace.history.undo)
        self.title_controls = [self.undo]
        buttons = QWidget()
        buttons.setLayout(column(self.hint, self.accept, *self.buttons.values(), None, spacing=_GAP))
        # Which buttons show must not change the panel's height.
        buttons.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        buttons.setMinimumHeight(min(len(self.buttons) + 1, _MOST_BUTTONS) * (_BUTTON_HEIGHT + _GAP) + 8)
        last_row = row((self.comment, 1), self.more, spacing=8)
        self.setLayout(column(row((self.progress, 1), self.left), (buttons, 1), last_row, margins=(12, 0, 12, 10)))
        self.height_wanted = self.minimumSizeHint().height()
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
        proposal = review.proposal
        has_proposal = isinstance(self.workspace.view.selection, Suspects) and bool(marked or proposal)
        self.accept.setVisible(has_proposal)
        self.accept.show_text(proposal.words if proposal and not marked else "Accept the proposals")
        offered = [
            verdict
            for verdict in self.buttons
            if marked or (review.applies(verdict) and not review.is_proposed(verdict))
        ]
        if Verdict.ASK in offered:  # it is the way out of any doubt, so it always has a button
            offered.insert(_MOST_BUTTONS - has_proposal - 1, offered.pop())
        shown = offered[: _MOST_BUTTONS - has_proposal]
        self._menu.clear()
        for verdict, button in self.buttons.items():
            button.setVisible(verdict in shown)
            if verdict in offered[len(shown) :]:
                self._menu.addAction(f"{self._words[verdict]}  ({verdict.value})").setData(verdict.value)
        self.more.setVisible(len(offered) > len(shown))
        self.hint.set_text("" if offered or has_proposal else f"Choose a {result.items.noun} to give a verdict on it.")
        self.hint.setVisible(bool(self.hint.text()))
        done, total = review.progress
        # Nobody means to review every item, right or wrong, so only a selection has a total.
        reviewed = f"{done:,} of {total:,}" if self.workspace.view.selection else f"{done:,}"
        self.progress.set_text(f"{marked:,} marked" if marked else f"{reviewed} reviewed")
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

    def _give_from_menu(self, action: QAction) -> None:
        give_verdict(self.workspace, Verdict(action.data()), self)

    def _note_comment(self, text: str) -> None:
        self.workspace.review.comment = text

    def _hide_reviewed(self) -> None:
        self.workspace.adjust(hides_reviewed=self.left.isChecked())
