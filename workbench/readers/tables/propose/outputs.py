"""Which columns are like a model's output, beside a given truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum

import numpy as np

from workbench.core.options import Role
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.names import (
    names_a_label,
    names_a_model,
    names_an_aside,
    names_logits,
    names_output,
    names_scores,
    role_of,
    strength_of,
    subject_of,
    words,
)
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.propose.bounds import find_bounds
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.class_columns import ClassColumns, find_class_columns
from workbench.readers.tables.propose.evidence import (
    are_complements,
    are_copies,
    are_equivalent,
    cut_label,
    forecast_skill,
    is_in_range,
    is_rounding_of,
    probability_skill,
    shared_labels,
    skill,
)

_FEWEST_VALUES_OF_A_SCORE = 10  # in whole numbers
_COLUMNS_COMPARED = 40
_SCORE_ORDER = (Role.PROBABILITIES, Role.SCORE, Role.CONFIDENCE, Role.PREDICTED)


class Standing(IntEnum):
    BARE = 0  # only its values are like an output's
    LIKELY = 1  # it is named after a model or after the truth, or follows from a named output
    NAMED = 2
    STATED = 3


@dataclass(frozen=True, eq=False)
class Output:
    role: Role
    values: Profile  # of its first column
    standing: Standing
    name: str  # its column's, or the text around the class names of a set
    subject: frozenset[str]  # the words of the name that may tell its model from others
    fits: bool = True  # its values suit the truth
    class_columns: ClassColumns = field(default_factory=dict)

    @property
    def columns(self) -> list[Column]:
        return list(self.class_columns.values()) or [self.values.column]


def class_outputs(candidates: Candidates, truth: Profile, classes: Sequence[str], *, with_bare: bool) -> list[Output]:
    """Returns the free columns that could hold predicted labels or scores for these classes, without repeats."""
    free = [column for column in candidates.free_outputs if column.name != truth.name]
    # Beside prob1_outcome, prob1 is the probability of that outcome, and not of a class "1".
    has_own_score = any(_is_part_of(column, truth.column) for column in free)
    is_settled = has_own_score or candidates.options.states(Role.PROBABILITIES)
    sets = {} if is_settled else find_class_columns(candidates, free, classes)
    outputs = [class_set(candidates, truth, affix, columns, Standing.NAMED) for affix, columns in sets.items()]
    taken = {column for output in outputs for column in output.columns}
    for values, standing in _standings(candidates, truth, taken, with_bare=with_bare):
        role, fits = _class_role(truth, values, standing, is_binary=len(classes) <= 2)
        if role and (fits or standing is Standing.NAMED):
            outputs.append(output_of(role, values, standing, truth, fits=fits))
    stated = [candidates.profiles(candidates.stated(role)) for role in (Role.PREDICTED, Role.SCORE, Role.CONFIDENCE)]
    labels = [*stated[0], *(o.values for o in outputs if o.role is Role.PREDICTED and o.standing and o.fits)]
    scores = [*stated[1], *stated[2], *(o.values for o in outputs if o.role is not Role.PREDICTED and o.standing)]
    outputs = [_promoted(output, truth, labels, scores) for output in outputs]
    return _without_repeats(outputs)


def forecasts(candidates: Candidates, truth: Profile, *, with_bare: bool) -> list[Output]:
    """Returns the free columns that could predict this quantity, without repeats."""
    pairs = find_bounds([*candidates.free_outputs, *candidates.stated(Role.PREDICTED)], truth.column)
    bounds = {column for pair in pairs for column in (pair.lower, pair.upper)}
    outputs = []
    for values, standing in _standings(candidates, truth, bounds, with_bare=with_bare):
        is_named = standing is Standing.NAMED
        fits = is_in_range(truth, values, slack=4 if standing else 1) and role_of(values.hint) is not Role.CONFIDENCE
        if candidates.is_forecast_table:
            # A model that has diverged is the one that most needs to be seen. An input has no such name, nor bounds.
            has_bounds = any(column.name.startswith(f"{values.name}-") for column in bounds)
            fits = fits or has_bounds or (names_a_model(values.hint) and _may_end_an_output(words(values.hint)[-1]))
        if values.numbers is not None and (fits or is_named) and (standing or len(values.labels) > 2):
            outputs.append(output_of(Role.PREDICTED, values, standing, truth, fits=fits))
    if any(role_of(output.name) is Role.PREDICTED for output in outputs):
        outputs = [output for output in outputs if not _is_a_mere_score(output.name)]
    return _without_repeats(outputs)


def output_of(role: Role, values: Profile, standing: Standing, truth: Profile, *, fits: bool = True) -> Output:
    return Output(role, values, standing, values.hint, subject_of(values.hint) - subject_of(truth.hint), fits)


def class_set(candidates: Candidates, truth: Profile, affix: str, columns: ClassColumns, standing: Standing) -> Output:
    first = candidates.profile(next(iter(columns.values())))
    assert first is not None
    subject = subject_of(affix) - subject_of(truth.hint)
    fits = len(columns) >= len(truth.labels) or truth.is_binary
    return Output(Role.PROBABILITIES, first, standing, affix, subject, fits, columns)


def _standings(
    candidates: Candidates, truth: Profile, taken: set[Column], *, with_bare: bool
) -> Iterator[tuple[Profile, Standing]]:
    """Yields each free column that may be an output, with what its name and its place say for that."""
    free = candidates.profiles(c for c in candidates.free_outputs if c.name != truth.name and c not in taken)
    named = [values for values in free if names_output(values.hint)]
    asides = [values for values in named if names_an_aside(values.hint, truth.hint)]
    plain = [values for values in named if values not in asides]
    is_alone = candidates.is_joined and len(candidates.free_outputs) == 1
    for values in free:
        repeats_another = values in asides and any(_are_alike(values, own) for own in plain)
        if is_alone or (values in named and not repeats_another):
            yield values, Standing.NAMED
        elif values not in named:
            standing = _standing_unnamed(candidates, truth, values, beside_named=bool(named))
            is_wanted = (
                standing is Standing.LIKELY or with_bare or names_scores(values.hint) or names_a_label(values.hint)
            )
            if standing is not None and is_wanted and not _is_copy(values, truth):
                yield values, standing


def _standing_unnamed(
    candidates: Candidates, truth: Profile, values: Profile, *, beside_named: bool
) -> Standing | None:
    """Returns the standing of a column that is not named as an output, or None if its name rules it out."""
    name = values.hint
    # A file of predictions may call its one output as the truth's file calls the truth.
    is_namesake = candidates.is_joined and not beside_named and words(name) == words(truth.column.written_name)
    is_plainly_truth = role_of(name) is Role.TRUTH and strength_of(name) > 1
    if names_an_aside(name, truth.hint) or (is_plainly_truth and not is_namesake):
        return None
    # The last word says what a column holds, so beside named outputs baseline_cost is none.
    is_model = names_a_model(name) and (not beside_named or values.is_words or _may_end_an_output(words(name)[-1]))
    return Standing.LIKELY if is_model or candidates.is_forecast_table or is_namesake else Standing.BARE


def _are_alike(first: Profile, second: Profile) -> bool:
    return role_of(first.hint) is role_of(second.hint) or (first.has_fractions and second.has_fractions)


def _may_end_an_output(word: str) -> bool:
    return names_a_model(word) or not subject_of(word) or word[-1].isdigit() or word in ("out", "output", "mean", "lag")


def _is_copy(values: Profile, truth: Profile) -> bool:
    """Returns whether it repeats the truth, perhaps in other codes. What is named like its model may be faultless."""
    subject = subject_of(truth.hint)
    is_named_after_it = subject and subject < subject_of(values.hint) and not names_a_label(values.hint)
    if names_a_model(values.hint) or (is_named_after_it and are_copies(truth, values)):
        return False
    if truth.has_fractions or values.has_fractions or shared_labels(truth, values):
        return are_copies(truth, values) or (truth.is_binary and are_complements(truth, values))
    return are_equivalent(truth, values)


def _class_role(truth: Profile, values: Profile, standing: Standing, *, is_binary: bool) -> tuple[Role | None, bool]:
    """Returns the role that the column would have, and whether its values suit that."""
    by_name = role_of(values.hint)
    if by_name in (Role.SCORE, Role.CONFIDENCE) and values.numbers is not None:
        return by_name, is_binary
    if values.has_strays and by_name is Role.PREDICTED and not is_binary:
        return by_name, True  # answers such as 0.5, 3/4 and x+1
    # A language model's answers may seldom be just the label.
    is_free_text = truth.is_words and (standing > Standing.BARE or names_a_model(values.hint))
    shares_labels = shared_labels(truth, values) >= (0.1 if is_free_text else 0.5)
    has_many = values.numbers is not None and len(values.labels) > _FEWEST_VALUES_OF_A_SCORE
    if (values.has_fractions and not truth.has_fractions) or (is_binary and has_many and not shares_labels):
        if is_binary:
            is_raw_score = standing < Standing.NAMED or (names_scores(values.hint) and by_name is not Role.PREDICTED)
            return Role.SCORE, len(values.labels) > 1 and (values.is_shares or is_raw_score)
        return (Role.CONFIDENCE if standing is Standing.NAMED or names_scores(values.hint) else None), values.is_shares
    if by_name in (Role.SCORE, Role.CONFIDENCE) and not shares_labels:
        return None, False
    # A named model need only keep to the truth's labels, since a poor one may use few of them.
    return Role.PREDICTED, shares_labels or (standing > Standing.BARE and _keeps_to(truth, values))


def _keeps_to(truth: Profile, labels: Profile) -> bool:
    return bool(labels.labels) and set(labels.bare_labels) <= set(truth.bare_labels)


def _promoted(output: Output, truth: Profile, labels: Sequence[Profile], scores: Sequence[Profile]) -> Output:
    """Returns the output as a likely one, if its half-telling name is borne out by the named outputs."""
    values = output.values
    if output.standing:
        return output
    if output.role is Role.PREDICTED:
        # Pipelines call their output label and score, and leave the user to add a truth under another name.
        follows = [cut_label(values, score) or is_confidence(score) or not truth.is_binary for score in scores]
        is_likely = names_a_label(output.name) and not labels and any(follows)
    else:
        # Features have such names too, as credit_score does.
        is_of_labels = any(
            cut_label(own, values) or (output.subject and output.subject == subject_of(own.hint)) for own in labels
        )
        is_likely = names_scores(output.name) and (is_of_labels or (values.is_shares and not labels and not scores))
    return replace(output, standing=Standing.LIKELY) if is_likely else output


def is_telling(truth: Profile, output: Output) -> bool:
    """Returns whether a column under a bare name goes with the truth as features seldom do."""
    if output.role is not Role.PREDICTED:
        return probability_skill(truth, output.values) > 0.1
    return truth.is_words or forecast_skill(truth, output.values) > 0.5 or skill(truth, output.values) > 0.6


def is_confidence(score: Profile) -> bool:
    """Returns whether it never falls below a half, as the probability of the likelier of two classes does."""
    if not len(score.filled) or len(score.labels) < 2:
        return False
    low, high = score.filled.min(), score.filled.max()
    return bool((low >= 0.5 and high <= 1 + 1e-6) or (low >= 50 and high <= 100))


def _is_a_mere_score(name: str) -> bool:
    """Beside a predicted quantity, predicted_score is one too, and anomaly_probability is not."""
    return role_of(name) is Role.SCORE and not any(role_of(word) is Role.PREDICTED for word in words(name))


def _is_part_of(column: Column, truth: Column) -> bool:
    return (
        not column.element and role_of(column.hint) is Role.SCORE and set(words(column.hint)) < set(words(truth.hint))
    )


def _without_repeats(outputs: Sequence[Output]) -> list[Output]:
    """Returns the outputs that each tell something of their own, the likeliest first, whatever the columns' order."""

    def unlikeliness(output: Output) -> tuple[object, ...]:
        is_raw = not output.values.is_shares or names_logits(output.name)
        order = (_SCORE_ORDER.index(output.role), is_raw, len(output.subject), -strength_of(output.name))
        return -output.standing, not output.fits, *order, output.name

    kept: list[Output] = []
    for output in sorted(outputs, key=unlikeliness):
        if not any(repeats(output, other) for other in kept[:_COLUMNS_COMPARED]):
            kept.append(output)
    return kept


def repeats(output: Output, other: Output) -> bool:
    """Returns whether it is the other output in another form. Two models under their own names may well agree."""
    own, theirs = output.values, other.values
    is_related = output.subject <= other.subject or other.subject <= output.subject or not output.standing
    if (output.role is Role.PREDICTED) != (other.role is Role.PREDICTED):
        return False
    if output.role is Role.PREDICTED:
        if own.has_fractions or theirs.has_fractions:
            if are_copies(own, theirs):
                return output.subject == other.subject or not output.standing
            return is_related and not names_a_model(output.name) and is_rounding_of(own, theirs)
        if output.fits:
            return is_related and are_copies(own, theirs)
        return other.fits and are_equivalent(own, theirs)
    if len(other.class_columns) > 1:
        if len(output.class_columns) > 1:
            return is_related and (names_logits(output.name) or not own.is_shares or are_copies(own, theirs))
        highest = np.max([column.sampled.numbers for column in other.columns], axis=0)
        if own.numbers is not None and np.allclose(highest, own.numbers, atol=0.011, equal_nan=True):
            return True
        return len(other.class_columns) == 2 and is_related and are_equivalent(own, theirs)
    if are_complements(own, theirs):
        return True
    is_rescaled = own.is_shares != theirs.is_shares or output.subject == other.subject
    return is_related and (are_copies(own, theirs) or (is_rescaled and are_equivalent(own, theirs)))
