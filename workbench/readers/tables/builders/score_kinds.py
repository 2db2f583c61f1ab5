"""Telling probabilities, logits and raw scores apart."""

from dataclasses import dataclass

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ScoreKind
from workbench.core.remedies import OptionValue, remedy
from workbench.metrics.probability import constant_sum
from workbench.readers.advice import overruled_by
from workbench.utils.arrays import Floats

# Single-precision arithmetic leaves probabilities this far outside 0..1.
_SLACK = 1e-6
_TRY_RAW = remedy("Try ", OptionValue("scores", "raw"), ".")
_OVERRULED = overruled_by("scores")


@dataclass(frozen=True, eq=False)
class Scores:
    values: Floats
    kind: ScoreKind
    notes: tuple[Note, ...] = ()


def judge_score(values: Floats, stated: ScoreKind | None, where: str) -> Scores:
    """One score a row. `where` names the file and the column."""
    low, high = values.min(), values.max()
    in_range = low >= -_SLACK and high <= 1 + _SLACK
    kind = stated or (ScoreKind.PROBABILITY if in_range else ScoreKind.RAW)
    if kind is ScoreKind.LOGIT:
        return Scores(values, kind, (_logit_note("a sigmoid; the threshold is a logit too"),))
    if kind is ScoreKind.RAW:
        return Scores(values, kind, () if stated else (_raw_note(f"run from {low:.4g} to {high:.4g}"),))
    if not in_range:
        raise InputError(f"{where} runs from {low:.4g} to {high:.4g}, so it is no probability.", _TRY_RAW)
    return Scores(values.clip(0, 1), kind)


def judge_class_scores(values: Floats, stated: ScoreKind | None, where: str) -> Scores:
    """Scores shaped (classes, rows), which are changed in place."""
    if stated is ScoreKind.RAW:
        return Scores(values, stated)
    total = None if stated is ScoreKind.LOGIT else constant_sum(values)
    if total == 1:
        return Scores(values.clip(0, 1, out=values), ScoreKind.PROBABILITY)
    if total is not None:
        note = Note("scores-rescaled", f"Each row's class scores add up to {total:.4g}; they were scaled to 1.")
        return Scores(values / values.sum(axis=0), ScoreKind.PROBABILITY, (note,))
    if stated is ScoreKind.PROBABILITY:
        raise InputError(f"{where} do not add up to 1 in every row, so they are no probabilities.", _TRY_RAW)
    if stated is None and values.min() >= -_SLACK and values.max() <= 1 + _SLACK:
        return Scores(values, ScoreKind.RAW, (_raw_note("do not add up to 1 in every row"),))
    return Scores(values, ScoreKind.LOGIT, (_logit_note("softmax"),))


def _logit_note(function: str) -> Note:
    return Note(
        "scores-are-logits",
        f"The scores were read as logits, and probabilities come from {function}.",
        remedies=(_OVERRULED,),
    )


def _raw_note(evidence: str) -> Note:
    return Note("scores-are-raw", f"The scores {evidence}, so they were read as raw.", remedies=(_OVERRULED,))
