"""The field for the filter, which completes the names of columns and their labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from PySide6.QtCore import QSize, QStringListModel, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter

from workbench.evaluation.filtering.syntax import literal
from workbench.ui.widgets.arrows import ENTER_KEYS
from workbench.ui.widgets.value_field import ValueField

_MOST_OFFERED = 200
_WORD = r"""(?:"[^"]*"?|[^\s<>!=(),"]*)"""
_COLUMN = r"""(?P<column>"[^"]*"|[^\s<>!=(),"]+)"""
_VALUE = re.compile(rf"{_COLUMN}\s*(?:!?==?|(?:not\s+)?in\s*\((?:[^()]*,)?)\s*(?P<typed>{_WORD})$", re.IGNORECASE)
_NAME = re.compile(rf"(?:^|\(|\b(?:and|or|not)\s)\s*(?P<typed>{_WORD})$", re.IGNORECASE)


_CHARACTERS_SHOWN = 45


def completions(text: str, words: Mapping[str, Sequence[str]]) -> tuple[int, list[str]]:
    """Returns where the word that is being typed starts, and what it could become."""
    options: Iterable[str]
    if found := _VALUE.search(text):
        column = found["column"].strip('"').casefold()
        options = next((labels for name, labels in words.items() if name.casefold() == column), ())
    elif (found := _NAME.search(text)) and found["typed"]:
        options = words
    else:
        return len(text), []
    typed = found["typed"].strip('"').casefold()
    fitting = sorted(
        islice((each for each in options if typed in each.casefold()), _MOST_OFFERED),
        key=lambda each: not each.casefold().startswith(typed),
    )
    # A word that is whole needs nothing, and Enter must then apply the filter.
    is_whole = any(each.casefold() == typed for each in fitting)
    return found.start("typed"), [] if is_whole else list(map(literal, fitting))


class FilterField(ValueField):
    def __init__(self) -> None:
        super().__init__(clearButtonEnabled=True)
        self.words: Mapping[str, Sequence[str]] = {}
        self._start, self._offered = 0, QStringListModel(self)
        self.offers = QCompleter(self._offered, self)
        self.offers.setWidget(self)
        self.offers.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self.offers.activated.connect(self._complete)
        self.textEdited.connect(self._offer)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        popup = self.offers.popup()
        if popup and popup.isVisible() and event.key() in (*ENTER_KEYS, Qt.Key.Key_Tab):
            if popup.currentIndex().isValid() and popup.selectionModel().hasSelection():
                event.ignore()  # the completer takes it
                return
            popup.hide()
        super().keyPressEvent(event)

    def _offer(self) -> None:
        self._start, offered = completions(self.text()[: self.cursorPosition()], self.words)
        self._offered.setStringList(offered)
        if offered:
            self.offers.complete()
        elif popup := self.offers.popup():
            popup.hide()

    def _complete(self, word: str) -> None:
        self.setSelection(self._start, self.cursorPosition() - self._start)
        self.insert(f"{word} ")

    def sizeHint(self) -> QSize:
        return QSize(self.fontMetrics().averageCharWidth() * _CHARACTERS_SHOWN, super().sizeHint().height())
