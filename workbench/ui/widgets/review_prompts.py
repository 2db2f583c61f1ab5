"""The questions that some verdicts and merges need answered: a class, a value, a name or a comment."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QInputDialog, QWidget

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.evaluation.results.review import Verdict
from workbench.model.workspace import Workspace
from workbench.ui.widgets.search_list import Entry, SearchList
from workbench.utils.number_parsing import NUMBER, read_number
from workbench.utils.text import quoted


def give_verdict(workspace: Workspace, verdict: Verdict, parent: QWidget) -> None:
    """Gives the verdict, after asking for the new label if it needs one."""
    review = workspace.review
    if verdict is not Verdict.RELABEL:
        review.give(verdict)
    elif (choices := review.label_choices) is None:
        ask_text("Correct the value", "The true value is", "", partial(_give_value, workspace), parent)
    elif choices and review.applies(verdict):
        ask_choice(choices, "Type the right label", partial(review.give, verdict), parent)


def _give_value(workspace: Workspace, text: str) -> None:
    written = "".join(text.split()).replace("−", "-").lower()
    if re.fullmatch(rf"[+-]?{NUMBER}", written) and abs(value := read_number(written)) < limits.MAGNITUDE:
        workspace.review.give(Verdict.RELABEL, value)
    else:
        workspace.failed.emit(InputError(f"{quoted(text)} is not plainly a number. Write it as 1234.5."), None)


def ask_choice(choices: Mapping[str, Any], prompt: str, take: Callable[[Any], object], parent: QWidget) -> SearchList:
    entries = [Entry(words, "", partial(take, value)) for words, value in choices.items()]
    question = SearchList(entries, prompt, parent.window())
    question.show()
    return question


def ask_text(title: str, question: str, text: str, take: Callable[[str], object], parent: QWidget) -> None:
    dialog = QInputDialog(parent.window())
    dialog.setWindowTitle(title)
    dialog.setLabelText(question)
    dialog.setTextValue(text)
    dialog.resize(dialog.sizeHint().expandedTo(QSize(min(max(9 * len(text), 380), 640), 0)))
    dialog.textValueSelected.connect(lambda answer: take(answer))
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()


def ask_to_merge(workspace: Workspace, members: Sequence[str], parent: QWidget) -> None:
    def merge(name: str) -> None:
        if name.strip():
            workspace.review.merge(name.strip(), members)

    ask_text("Merge classes", "The name of the merged class", " + ".join(members), merge, parent)


def ask_to_rename(workspace: Workspace, model: str, parent: QWidget) -> None:
    ask_text("Rename the model", "Its new name", model, partial(workspace.runs.rename, model), parent)
