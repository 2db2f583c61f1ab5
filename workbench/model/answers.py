"""The import screen's answers, kept in the settings for later files with the same header."""

import json
from collections.abc import Sequence
from dataclasses import asdict

import msgspec
from PySide6.QtCore import QSettings

from workbench.core.options import Answer

_KEY = "answers"
_KEPT = 100


def load_answers(settings: QSettings) -> tuple[Answer, ...]:
    """Settings that cannot be read only mean that the questions are asked again."""
    try:
        return msgspec.json.decode(str(settings.value(_KEY, "[]")), type=tuple[Answer, ...])
    except msgspec.MsgspecError:
        return ()


def remember(settings: QSettings, answers: Sequence[Answer], answer: Answer) -> tuple[Answer, ...]:
    """An answer that leaves all to inference erases the last one."""
    kept = [each for each in answers if each.header != answer.header]
    if answer != Answer(answer.header, ()):
        kept.insert(0, answer)
    settings.setValue(_KEY, json.dumps([asdict(each) for each in kept[:_KEPT]]))
    return tuple(kept[:_KEPT])
