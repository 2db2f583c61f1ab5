"""Whether a truth holds classes or quantities."""

from collections.abc import Sequence

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.options import OUTPUT_ROLES, Role, Task
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.tables.cells.names import names_a_label, words
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.class_columns import find_class_columns
from workbench.readers.tables.propose.outputs import Standing, forecasts
from workbench.utils.text import listed

_FEW_CLASSES = 20
_OFTEN_EXACT = 0.3  # of the predictions, which shows that whole numbers are classes
_CLASSES, _QUANTITIES = [Task.MULTICLASS], [Task.REGRESSION]


def possible_tasks(candidates: Candidates, truth: Profile, *, with_bare: bool) -> tuple[list[Task], str]:
    """Returns the task, or both with the doubt between them. Multiclass stands for any number of classes."""
    if candidates.options.task is not None:
        return _QUANTITIES if candidates.options.task == Task.REGRESSION else _CLASSES, ""
    if truth.is_quantity and truth.has_strays:
        return _CLASSES, _codes_doubt(candidates, truth)
    if truth.is_quantity:
        return _QUANTITIES, ""
    if truth.numbers is None or truth.has_strays or candidates.stated(Role.PROBABILITIES):
        return _CLASSES, ""

    outputs = [values for role in OUTPUT_ROLES for values in candidates.profiles(candidates.stated(role))]
    if not outputs and len(truth.labels) > 2 and _has_class_columns(candidates, truth):
        return _CLASSES, ""
    outputs = outputs or _likely_forecasts(candidates, truth, with_bare=with_bare)
    return _by_the_outputs(truth, [values for values in outputs if len(values.filled)])


def _likely_forecasts(candidates: Candidates, truth: Profile, *, with_bare: bool) -> list[Profile]:
    found = forecasts(candidates, truth, with_bare=with_bare)
    likely = [output for output in found if output.standing > Standing.BARE] or found
    return [output.values for output in likely if output.fits] or [output.values for output in likely]


def _by_the_outputs(truth: Profile, outputs: Sequence[Profile]) -> tuple[list[Task], str]:
    """Returns the tasks of a truth of whole numbers, which may be codes or counts."""
    if not outputs:
        return _CLASSES, ""
    if len(truth.labels) <= 2:
        # Two prices are not two classes, but two codes and a score are.
        is_far_from_codes = len(truth.filled) > 0 and np.abs(truth.filled).min() > _FEW_CLASSES
        is_price = is_far_from_codes and outputs[0].has_fractions and not outputs[0].is_shares
        return _QUANTITIES if is_price else _CLASSES, ""
    if any(values.has_fractions and not values.is_shares for values in outputs):
        return _QUANTITIES, ""
    whole = [values for values in outputs if not values.has_fractions]
    if not whole:
        doubt = f'"{outputs[0].name}" looks like one probability, but the truth has the values {listed(truth.labels)}.'
        return [*_CLASSES, *_QUANTITIES], doubt
    return _of_whole_numbers(truth, whole[0])


def _codes_doubt(candidates: Candidates, truth: Profile) -> str:
    """Codes such as 250.1 and V10 are no numbers, though most look so. Raises unless they are predicted too."""
    try:
        _ = truth.column.numbers
    except InputError as error:
        outputs = candidates.profiles([*candidates.free_outputs, *candidates.stated(Role.PREDICTED)])
        if not any(own.has_strays for own in outputs if own is not truth):
            advice = remedy("If the column holds classes, add ", OptionValue("task", "multiclass"))
            raise InputError(error.cause, advice) from None
        return f"{error.cause.partition(', ')[2]} The column may also hold classes."
    return ""


def _has_class_columns(candidates: Candidates, truth: Profile) -> bool:
    free = [column for column in candidates.free_outputs if column.name != truth.name]
    return bool(find_class_columns(candidates, free, truth.labels))


def _of_whole_numbers(truth: Profile, predicted: Profile) -> tuple[list[Task], str]:
    assert truth.numbers is not None
    assert predicted.numbers is not None
    is_named = any(names_a_label(own.hint) and "target" not in words(own.hint) for own in (truth, predicted))
    if truth.repeats and (len(truth.labels) <= _FEW_CLASSES or is_named) and _share_known(truth, predicted) >= 0.5:
        return _CLASSES, ""
    is_filled = truth.is_filled & predicted.is_filled
    if is_filled.any() and np.mean(truth.numbers[is_filled] == predicted.numbers[is_filled]) >= _OFTEN_EXACT:
        is_too_many = len(truth.column.spellings[0]) > limits.CLASSES
        return _QUANTITIES if is_too_many else _CLASSES, ""
    if _share_known(truth, predicted) < 0.5 or len(truth.labels) > 1_000:
        return _QUANTITIES, ""
    doubt = f'"{truth.name}" holds {len(truth.labels):,} different whole numbers, which may be classes or quantities.'
    is_shifted = (
        len({own - theirs for own, theirs in zip(*map(np.unique, (truth.filled, predicted.filled)), strict=False)}) == 1
    )
    is_shifted = is_shifted and abs(truth.filled.min() - predicted.filled.min()) == 1
    return [*_CLASSES, *_QUANTITIES] if is_shifted else [*_QUANTITIES, *_CLASSES], doubt


def _share_known(truth: Profile, predicted: Profile) -> float:
    return float(np.isin(predicted.filled, truth.filled).mean())
