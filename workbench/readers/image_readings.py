"""Whole Readings of boxes and label images, put together from small rules that each propose one part."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.option_values import added_values
from workbench.core.options import ImagePairs, ImportOptions, Split
from workbench.core.reading_errors import ImageOffer, ImageReadingError, Offer
from workbench.core.runs import ImageRun
from workbench.readers.decide import CLEAR_LEAD, MOST_OFFERED, Proposal, decide, is_clear, offers_of, ranked
from workbench.readers.files import plain_path
from workbench.readers.image_words import reading_words

_R = TypeVar("_R", bound=ImageRun)
Choice = Proposal[ImageReading]
# Returns the ways to fill in one part, the likeliest first. It has one way for a part that is stated already.
Rule = Callable[[ImageReading], Sequence[Choice]]

BEATEN = -CLEAR_LEAD  # the evidence of a choice that has lost, but that the import screen still offers
_PARTS = [field.name for field in fields(ImageReading)]


def only(reading: ImageReading) -> list[Choice]:
    return [Proposal(reading, 0)]


def undecided(readings: Sequence[ImageReading], doubt: str) -> list[Choice]:
    """Returns choices between which the user must decide, in the order given."""
    return [Proposal(reading, 0, doubt=doubt) for reading in readings]


def stated_reading(path: Path, options: ImportOptions) -> ImageReading:
    """Returns what the options say of those predictions, as far as it means the same for boxes and label images."""
    own = options.for_file(path)
    pairs = own.pair or ImagePairs()
    split = next((name for name, file in options.splits if plain_path(file) == plain_path(path)), "")
    return ImageReading(
        path, split=split.rpartition(":")[2], pair_by=pairs.by, patterns=pairs.patterns, class_ids=own.class_ids
    )


def states_anything_of(path: Path, options: ImportOptions) -> bool:
    """Returns whether an option names those predictions, so that the user surely wants their run."""
    named = (*(file for _, file in options.splits), *(own.path for own in options.file_options))
    return plain_path(path) in map(plain_path, named)


@dataclass(frozen=True)
class Readings:
    """The Readings that some rules give of one model's predictions."""

    start: ImageReading  # with the parts that are stated
    rules: Sequence[Rule]
    options: ImportOptions
    is_fixed: bool = False  # the start is whole, and the rules only check that it still fits the files
    siblings: Sequence[ImageReading] = ()  # of the other models. An answer that was given for one holds for all

    def chosen(self) -> Choice:
        """Returns the Reading that is clear, or raises `ImageReadingError` with those that are not."""
        proposals, open_parts = self._proposals(with_beaten=False)
        return decide(proposals, partial(self._offer, open_parts), _question)

    def offers(self) -> list[ImageOffer]:
        """Returns the likeliest Readings, with those that lose clearly on one part."""
        proposals, open_parts = self._proposals(with_beaten=True)
        near = [proposal for proposal in proposals if proposal.evidence >= proposals[0].evidence + BEATEN]
        offers = offers_of(near, partial(self._offer, open_parts), [])
        return [offer for offer in offers if isinstance(offer, ImageOffer)][:MOST_OFFERED]

    def _proposals(self, *, with_beaten: bool) -> tuple[list[Choice], set[str]]:
        """Returns the ranked proposals, and the parts on which they had a choice."""
        proposals, open_parts = only(self.start), set[str]()
        for rule in self.rules:
            longer, errors = [], []
            for proposal in ranked(proposals)[: 2 * MOST_OFFERED]:
                try:
                    choices = list(self._worth_following(rule(proposal.reading), proposal.reading, with_beaten))
                except InputError as error:
                    errors.append(error)
                    continue
                if not is_clear(choices) or len(choices) > 1:
                    open_parts |= _parts_at_stake(choices, proposal.reading)
                longer += [_followed_by(proposal, choice) for choice in choices]
            if not longer:
                raise errors[0]
            proposals = longer
        return ranked(proposals), open_parts

    def _worth_following(self, choices: Sequence[Choice], before: ImageReading, with_beaten: bool) -> Iterator[Choice]:
        if self.is_fixed:
            yield replace(choices[0], doubt="")
            return
        if not is_clear(choices):
            parts = _parts_at_stake(choices, before)
            for choice in choices:
                if any(not _differing(choice.reading, sibling) & parts for sibling in self.siblings):
                    yield replace(choice, doubt="", evidence=0)
                    return
        yield from (choice for choice in choices if with_beaten or choice.evidence > BEATEN)

    def _offer(self, parts: set[str], reading: ImageReading) -> ImageOffer:
        added = added_values(self.options, reading.stated_in(self.options, parts))
        title, detail = reading_words(reading, parts)
        summary = f"{title}. {detail}" if detail else title
        return ImageOffer(summary, added, title=title, detail=detail, image_reading=reading, parts=frozenset(parts))


def _followed_by(proposal: Choice, choice: Choice) -> Choice:
    return Proposal(
        choice.reading,
        proposal.evidence + choice.evidence,
        doubt=proposal.doubt or choice.doubt,
        notes=(*proposal.notes, *choice.notes),
    )


def _differing(first: ImageReading, second: ImageReading) -> set[str]:
    return {part for part in _PARTS if getattr(first, part) != getattr(second, part)}


def _parts_at_stake(choices: Sequence[Choice], before: ImageReading) -> set[str]:
    """Returns the parts in which the choices differ, or all that a lone one fills in."""
    first, *others = (choice.reading for choice in choices)
    return set().union(*(_differing(first, other) for other in others or [before]))


def _question(doubt: str, offers: Sequence[Offer]) -> ImageReadingError:
    return ImageReadingError(doubt, offers=[offer for offer in offers if isinstance(offer, ImageOffer)])


def with_splits_marked(runs: Sequence[_R], of_truths: Sequence[Split | None], options: ImportOptions) -> list[_R]:
    """Returns the runs as splits where that is stated, where their truths' splits differ, or where one is for training.

    So runs on different images are never compared, and a score on training data does not pass for a held-out one.
    """
    are_mixed = len(set(of_truths) - {None}) > 1
    marked = []
    for run, split in zip(runs, of_truths, strict=True):
        stated = next((name for name, file in options.splits if plain_path(file) == plain_path(run.read_as.path)), "")
        model, _, name = stated.rpartition(":")
        # A name that only chooses among the truth's splits must not part the run from the others on that split.
        name = "" if name == run.read_as.split and not model else name
        is_telling = split is Split.TRAIN or (are_mixed and split)
        marked.append(replace(run, model=model or run.model, split=name or (str(split) if is_telling else None)))
    return marked
