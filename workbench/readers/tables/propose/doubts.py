"""Why a truth must not be chosen unasked, however much speaks for it. Each doubt is a sentence for the Question."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.options import Role, Task
from workbench.readers.advice import TRUTH_ELSEWHERE
from workbench.readers.decide import CLEAR_LEAD
from workbench.readers.tables.cells.names import names_an_event, names_output, words
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.tables.propose import truths
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.draft import Draft
from workbench.readers.tables.propose.evidence import are_copies, cut_label
from workbench.readers.tables.propose.outputs import Output, is_confidence
from workbench.utils.arrays import Floats

_PLAIN_SCORE_NAMES = (["score"], ["scores"], ["prob"], ["probability"], ["confidence"])
_CLOSE_CALL = 0.7  # of the likeliest class's probability
_MERE_LUCK = 0.02
_NO_SKILL, _CLEAR_SKILL = 0.1, 0.4
_ROWS_THAT_SHOW_SKILL = 20
_OUTPUT_NAMES = (["label"], ["labels"], ["class"])  # pipelines use these for their output, and data sets for the truth


def with_doubts(candidates: Candidates, draft: Draft) -> Draft:
    """Returns the draft with whatever speaks against choosing its truth unasked."""
    truth, points = draft.truth, truths.name_points(draft.truth.hint)
    if note := _copy_note(candidates, draft):
        return replace(draft, notes=(note,))
    if points >= truths.COMPOUND:
        return draft
    is_unnamed = points < truths.HINTED
    may_be_an_output = is_unnamed or words(truth.hint) in _OUTPUT_NAMES
    if may_be_an_output and not candidates.is_joined and draft.task is not Task.REGRESSION:
        if doubt := _own_labels_doubt(truth, draft.outputs, is_guessed=is_unnamed):
            return replace(draft, evidence=min(draft.evidence, 1), skill=-1, doubt=doubt)
        if _follows_from_its_scores(draft):
            note = Note("truth-doubtful", _agrees_with_scores(truth), remedies=(TRUTH_ELSEWHERE,))
            draft = replace(draft, notes=(note,))

    is_guessed = is_unnamed and draft.evidence - points < truths.PARTNER
    if is_guessed and truth.rows > 10 and any(are_copies(truth, output.values) for output in draft.outputs):
        return replace(draft, evidence=-truths.PARTNER, skill=-1, doubt="no column is named like the truth.")
    has_sure_output = any(output.standing for output in draft.outputs) or (candidates.is_joined and not is_guessed)
    if not has_sure_output or (is_guessed and _is_weak(draft, points)):
        return replace(draft, doubt=draft.doubt or "no column is named plainly like the truth.")
    return draft


def _copy_note(candidates: Candidates, draft: Draft) -> Note | None:
    """Returns a note if the file of predictions may be a second file of the truth."""
    truth, first = draft.truth, draft.outputs[0]
    if not candidates.is_joined or names_output(first.name) or truth.rows < 10 or not are_copies(truth, first.values):
        return None
    finding = f'"{first.name}" of {candidates.table.path.name} equals the truth on every row'
    return Note(
        "predicted-doubtful", f"{finding}, so it may be a copy of it. Check that this is the file of predictions."
    )


def _follows_from_its_scores(draft: Draft) -> bool:
    first, *others = draft.outputs
    return not others and first.role is not Role.PREDICTED and _probability_if_all_right(draft.truth, first) is not None


def _is_weak(draft: Draft, name_points: float) -> bool:
    """Any file has some column of the right kind, so a mere guess must do better than chance."""
    truth = draft.truth
    is_chance = draft.task is not Task.REGRESSION and not truth.is_words and draft.skill <= 0
    would_show_skill = name_points < truths.EVENT and truth.rows >= _ROWS_THAT_SHOW_SKILL
    return draft.evidence < CLEAR_LEAD or (is_chance and would_show_skill)


def with_rivals_weighed(candidates: Candidates, best: Draft, rivals: Sequence[Draft]) -> Draft:
    points = truths.name_points(best.truth.hint)
    if best.doubt or candidates.options.states(Role.TRUTH) or points >= truths.COMPOUND:
        return best
    if best.evidence - points >= truths.PARTNER:
        return best
    for rival in rivals:
        # A second forecast follows the first, however poor both are.
        is_forecast = rival.truth.has_fractions and points >= truths.VAGUE
        if rival.truth is not best.truth and rival.evidence >= CLEAR_LEAD and not is_forecast:
            doubt = _likelier_truth_doubt(
                best.truth, best.skill, rival.truth, rival.skill, is_guessed=points < truths.HINTED
            )
            if doubt:
                return replace(best, doubt=doubt)
    return best


def _own_labels_doubt(truth: Profile, outputs: Sequence[Output], *, is_guessed: bool) -> str:
    """Returns a doubt if the column is evidently the model's own labels, in a file that may hold no truth at all."""
    if len(outputs) != 1 or outputs[0].role is Role.PREDICTED:
        return ""
    score = outputs[0].values
    if truth.is_binary and words(score.hint) in _PLAIN_SCORE_NAMES and is_confidence(score):
        return (
            f'"{score.name}" is never below a half, so "{truth.name}" looks like the predicted label, with its '
            "confidence, and there is no truth under a usual name."
        )
    probability = _probability_if_all_right(truth, outputs[0])
    if probability is None:
        return ""
    # A model that is right on each of many close calls is reading its own answers.
    is_too_lucky = np.log(probability[probability < _CLOSE_CALL]).sum() < np.log(_MERE_LUCK)
    return _agrees_with_scores(truth) if is_too_lucky or (is_guessed and len(probability) > 10) else ""


def _agrees_with_scores(truth: Profile) -> str:
    return f'"{truth.name}" agrees with the scores on every row, so it may be the predicted label and not the truth.'


def _probability_if_all_right(truth: Profile, scores: Output) -> Floats | None:
    """Returns each row's probability of its class, or 1 for a raw score; None unless the scores give every label."""
    values = np.array([column.sampled.numbers for column in scores.columns])
    known = (truth.codes >= 0) & ~np.isnan(values).any(axis=0)
    values = values[:, known]
    if len(values) > 1:
        likeliest = np.array(list(map(label_key, scores.class_columns)))[values.argmax(axis=0)]
        if (likeliest != np.array(truth.labels)[truth.codes[known]]).any():
            return None
    elif cut_label(truth, scores.values) is None:
        return None
    if not scores.values.is_shares:
        return np.ones(values.shape[1])
    return np.asarray(values.max(axis=0) if len(values) > 1 else np.maximum(values[0], 1 - values[0]))


def _likelier_truth_doubt(truth: Profile, skill: float, rival: Profile, rival_skill: float, *, is_guessed: bool) -> str:
    """Returns a doubt if the model plainly predicts another column. Features are named "class" or "outcome" too."""
    if rival_skill < max(_CLEAR_SKILL, 3 / np.sqrt(truth.rows)):
        return ""
    is_event = names_an_event(rival.hint) and not names_an_event(truth.hint.removeprefix("label"))
    if (is_event and rival_skill > 0.7 * skill) or skill < (rival_skill / 2 if is_guessed else _NO_SKILL):
        return f'"{truth.name}" looks most like the truth, but the model predicts "{rival.name}" well.'
    return ""
