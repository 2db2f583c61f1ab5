"""The one place that chooses among readings of the input, or asks. It knows nothing of tables or of images."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic, TypeVar

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.reading_errors import Offer, Question

R = TypeVar("R")

CLEAR_LEAD = 2  # in points of evidence
_FAR_BEHIND = 6  # such a reading ignores a column that is clearly named
MOST_OFFERED, _MOST_TRIED = 4, 12


@dataclass(frozen=True)
class Proposal(Generic[R]):
    """A whole reading, with what speaks for it."""

    reading: R
    evidence: int  # from names, types and ranges. Only this can make a reading win
    skill: float = 0  # of the model. It only orders the readings that are left to the user
    doubt: str = ""  # a sentence on why it must not be chosen unasked, however far it leads
    notes: tuple[Note, ...] = ()  # what to say if it is chosen


def ranked(proposals: Iterable[Proposal[R]]) -> list[Proposal[R]]:
    """Returns the proposals, the likeliest first. Equals keep their order."""
    return sorted(proposals, key=lambda proposal: (-proposal.evidence, -proposal.skill))


def is_clear(proposals: Sequence[Proposal[R]]) -> bool:
    """Returns whether the first of the ranked proposals can be chosen without asking."""
    best, *others = proposals
    return not best.doubt and all(best.evidence - other.evidence >= CLEAR_LEAD for other in others[:1])


def decide(
    proposals: Sequence[Proposal[R]],
    offer: Callable[[R], Offer],
    ask: Callable[[str, Sequence[Offer]], Question],
) -> Proposal[R]:
    """Returns the first of the ranked proposals if it is clear, and otherwise raises the Question.

    `offer` words a reading, or raises `InputError` if it does not build. `ask` gets the doubt, which is empty if the
    readings are only too close. If none builds, the likeliest one's error is raised.
    """
    if is_clear(proposals):
        return proposals[0]
    errors: list[InputError] = []
    offers = list(islice(offers_of(proposals, offer, errors), MOST_OFFERED))
    if not offers:
        raise errors[0]
    raise ask(proposals[0].doubt, offers)


def offers_of(
    proposals: Sequence[Proposal[R]], offer: Callable[[R], Offer], errors: list[InputError]
) -> Iterator[Offer]:
    """Yields an offer for each different reading that builds, and adds the errors of the others to the list."""
    seen: set[object] = set()
    for proposal in proposals[:_MOST_TRIED]:
        if seen and proposals[0].evidence - proposal.evidence >= _FAR_BEHIND:
            return
        try:
            made = offer(proposal.reading)
        except InputError as error:
            errors.append(error)
            continue
        if made.options not in seen:
            seen.add(made.options)
            yield made
