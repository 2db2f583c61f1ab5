"""The import dialog's answers, kept in the settings for later files with the same header."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from PySide6.QtCore import QSettings

from workbench.core.options import Answer, Role, ScoreKind

_KEY = "answers"
_KEPT = 100


def load_answers(settings: QSettings) -> tuple[Answer, ...]:
    """Settings that cannot be read only mean that the questions are asked again."""
    try:
        return tuple(
            Answer(
                tuple(each["header"]),
                tuple((Role(role), name) for role, name in each["columns"]),
                each["task"],
                each["positive"],
                each["scores"] and ScoreKind(each["scores"]),
                each["exact_labels"],
            )
            for each in json.loads(str(settings.value(_KEY, "[]")))
        )
    except (ValueError, KeyError, TypeError):
        return ()


def remember(settings: QSettings, answers: Sequence[Answer], answer: Answer) -> tuple[Answer, ...]:
    """An answer that leaves all to inference erases the last one."""
    kept = [each for each in answers if each.header != answer.header]
    if answer != Answer(answer.header, ()):
        kept.insert(0, answer)
    settings.setValue(_KEY, json.dumps([asdict(each) for each in kept[:_KEPT]]))
    return tuple(kept[:_KEPT])
