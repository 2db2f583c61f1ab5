"""What speaks for a column as the truth, in points of evidence. How well the model predicts it earns none."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import pyarrow as pa

from workbench.core.options import Role
from workbench.readers.tables.cells.names import (
    names_a_decision,
    names_a_label,
    names_a_model,
    names_an_aside,
    names_an_event,
    names_an_outcome,
    names_output,
    role_of,
    strength_of,
    subject_of,
    words,
)
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.spelling import is_positive_name
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.evidence import are_copies, are_equivalent, is_error_of, is_in_range
from workbench.readers.tables.propose.outputs import Output

# The points of observed, true_price, label, class_label and churned.
PLAIN, COMPOUND, VAGUE, HINTED, EVENT = 8, 7, 5, 3, 2
PARTNER = 4  # those of a column that an output, or the files, point to
_ERROR_WORDS = {"error", "err", "residual", "residuals", "resid", "diff", "difference", "correct", "ae", "se"}
_PLACE_WORDS = {
    *("year", "month", "week", "day", "hour", "number", "no", "code", "step", "horizon", "bin", "bins"),
    *("lag", "lagged", "prev", "previous"),
}
_SOURCE_WORDS = {"manual", "human", "expert", "annotated", "measured", "experimental", "exp", "expt", "real", "obs"}
_MOST_DRAWS = 0.1


@lru_cache(maxsize=1 << 16)
def name_points(name: str) -> int:
    if role_of(name) is Role.TRUTH:
        if subject_of(name):
            return COMPOUND - PARTNER * names_an_aside(name)
        return {1: VAGUE, 2: PLAIN, 3: PLAIN + 2}[strength_of(name)]
    if names_an_aside(name) or names_a_model(name) or _PLACE_WORDS.intersection(words(name)):
        return -3
    if names_a_decision(name):
        return -2
    if names_a_label(name) or _SOURCE_WORDS.intersection(words(name)):
        return HINTED
    return EVENT if names_an_event(name) else int(names_an_outcome(name))


def possible_truths(candidates: Candidates) -> list[Profile]:
    """Returns the stated truths, or else the columns that may be one, those with the most telling names first.

    A plain name such as y_true leaves room only for other names of a truth, and for itself in other codes.
    """
    if stated := candidates.stated(Role.TRUTH):
        for column in stated:
            if candidates.profile(column) is None:
                raise column.fault(0, "is neither a number nor a label. Give each value its own column")
        return candidates.profiles(stated)
    if candidates.options.denies(Role.TRUTH):
        return []
    free = sorted(candidates.free_truths, key=lambda column: (-name_points(column.hint), column.written_name))
    plain = candidates.profiles(column for column in free if name_points(column.hint) >= PLAIN)
    plain = [values for values in plain if values.labels] or plain
    if plain:
        named = candidates.profiles(column for column in free if HINTED <= name_points(column.hint) < PLAIN)
        others = [own for own in named if name_points(own.hint) == COMPOUND or is_one_truth(own, plain[0])]
        return [*plain, *others]
    found = candidates.profiles(candidates.free_truths)
    found = [own for own in found if candidates.is_joined or not names_output(own.hint) or _is_predicted(own, found)]
    return sorted(found, key=lambda values: (-name_points(values.hint), values.name))


def _is_predicted(values: Profile, columns: Sequence[Profile]) -> bool:
    """Returns whether another column is named as its prediction, as predicted_score is of score."""
    own = set(words(values.hint))
    rests = (set(words(other.hint)) - own for other in columns if own < set(words(other.hint)))
    return any(role_of(" ".join(rest)) is Role.PREDICTED for rest in rests)


def is_one_truth(first: Profile, second: Profile) -> bool:
    """Returns whether they hold the same numbers, or the same classes in any codes."""
    if first.has_fractions or second.has_fractions or not first.repeats:
        return are_copies(first, second)
    return are_equivalent(first, second)


def without_draws(truth: Profile) -> Profile | None:
    """Returns the truth without its draws, if it holds 0 and 1 and, seldom, 0.5."""
    if truth.numbers is None or not truth.has_fractions or set(np.unique(truth.filled)) != {0, 0.5, 1}:
        return None
    if np.mean(truth.filled == 0.5) > _MOST_DRAWS:
        return None
    numbers = truth.column.numbers
    return Profile.of(truth.column.derived(truth.name, pa.array(numbers, mask=numbers == 0.5)))


def is_named_in(truth: Profile, name: str) -> bool:
    """Returns whether an output is named after the column, as price_pred and predicted_sentiment are."""
    own, theirs = subject_of(truth.column.written_name), subject_of(name)
    if set(words(truth.column.written_name)) == set(words(name)) or names_output(truth.hint):
        return set(words(truth.column.written_name)) <= set(words(name))
    return bool(own and theirs) and (own <= theirs or (theirs <= own and names_output(name)))


def partner_points(candidates: Candidates, truth: Profile, outputs: Sequence[Output], *, is_quantity: bool) -> int:
    """Returns the points for how the column goes with these outputs: by their names, and by the kind of its values."""
    fitting = [output for output in outputs if output.fits][:5]
    if not fitting:
        return -PARTNER
    has_own_columns = truth.is_words and any(len(output.class_columns) > 1 for output in fitting)
    is_alone = candidates.is_joined and len(candidates.free_truths) == 1
    is_in_names = any(is_named_in(truth, output.name) for output in fitting)
    points = PARTNER * (has_own_columns or is_alone or is_in_names or _has_errors(candidates, truth, fitting))
    if is_quantity:
        is_close, is_near = (any(is_in_range(truth, own.values, slack) for own in fitting) for slack in (0.3, 1.5))
        return points + (2 if is_close else 0 if is_near or points else -PARTNER)
    labels = [output.values for output in fitting if output.role is Role.PREDICTED]
    if truth.is_words and labels:
        return points + 3
    is_yes_or_no = truth.is_binary and any(map(is_positive_name, truth.labels))
    has_same_codes = any(set(own.labels) == set(truth.labels) for own in labels)
    has_all_scores = any(len(output.class_columns) == len(truth.labels) for output in fitting)
    return points + 2 * (has_same_codes or has_all_scores or (is_yes_or_no and not labels))


def _has_errors(candidates: Candidates, truth: Profile, outputs: Sequence[Output]) -> bool:
    columns = [c for c in candidates.free if c.name != truth.name and _ERROR_WORDS.intersection(words(c.name))]
    errors = candidates.profiles(columns[:5])
    return any(is_error_of(own, truth, output.values) for own in errors for output in outputs)
