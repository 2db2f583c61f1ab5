"""What a result offers for reviewing its labels: verdicts, suspects and a random sample."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Self

import numpy as np

from workbench.core.corrections import ASK_TAG, Correction
from workbench.core.errors import OptionError
from workbench.core.geometry import Box
from workbench.core.merges import Merges
from workbench.core.runs import Run
from workbench.evaluation.results.causes import Causes
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.part import Part, Sibling
from workbench.evaluation.selection import RandomSample, Selection, Suspects
from workbench.utils.arrays import Floats, Ints, first_place, scrambled
from workbench.utils.caching import stage, stage_property
from workbench.utils.text import capitalised

SAMPLE_SIZE = 200
MOST_SUSPECTS = 1000
# The corrections that apply to a run, or to none, each under its place in the whole list.
Numbered = Mapping[int, Correction]


class Verdict(Enum):
    """What a reviewer can say of an item. The value is its key."""

    CONFIRM = "1"
    PREDICTED_LABEL = "2"
    RELABEL = "3"
    ADD = "4"
    PREDICTED_BOX = "5"
    REMOVE = "6"
    IGNORE = "7"
    EXCLUDE = "8"
    ASK = "9"


ASK_WORDS = {Verdict.ASK: capitalised(ASK_TAG)}


@dataclass(frozen=True, eq=False)
class SuspectList:
    """Likely label errors, likeliest first. Each array has a value for each."""

    items: Ints
    score: Floats  # from 0 to 1; it ranks, and is no probability
    verdicts: Sequence[Verdict]  # the proposed ones
    targets: Ints  # the object or the class that the proposal is about, or -1

    @classmethod
    def ranked(cls, items: Ints, score: Floats, verdicts: Sequence[Verdict], targets: Ints) -> "SuspectList":
        top = np.argsort(-score, kind="stable")[:MOST_SUSPECTS]
        return cls(items[top], score[top], [verdicts[at if len(verdicts) > 1 else 0] for at in top], targets[top])

    def place_of(self, item: int) -> int | None:
        return first_place(self.items, item)


@dataclass(frozen=True, eq=False)
class Corrected:
    run: Run
    applied: frozenset[int]  # the places of the corrections that found their targets
    reasons: Mapping[int, str]  # why each of the others did not
    goes_by_position: bool = False  # some found their rows by number alone
    renumbered: Numbered = field(default_factory=dict)  # those found by content, with their rows' present numbers


@dataclass(frozen=True, eq=False)
class FoundTags:
    """Each mapping goes by the tags' places among the corrections."""

    ids: Mapping[int, Sequence[int]]  # of the items that a tag names; none, where a false positive has gone
    reasons: Mapping[int, str]  # why each of the others names nothing
    renumbered: Numbered = field(default_factory=dict)
    goes_by_position: bool = False  # some found their rows by number alone


def note_verdict(verdicts: dict[int, Correction], item_id: int, correction: Correction) -> None:
    """Confirming a label that has been corrected leaves it a corrected one."""
    if correction.changes_truth or item_id not in verdicts or not verdicts[item_id].changes_truth:
        verdicts[item_id] = correction


class Review(Part):
    items = Sibling[Items]()
    causes = Sibling[Causes]()

    def redrawn(self, item: int, box: Box) -> Correction:
        """Returns the correction that gives the object that box. It is only for a result that `is_drawable`."""
        raise NotImplementedError

    @property
    @abstractmethod
    def verdict_words(self) -> Mapping[Verdict, str]:
        """What each of the task's verdicts is called."""

    @abstractmethod
    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        """Returns the run with the corrections applied. The `peers` are all the uncorrected runs, this one included."""

    @abstractmethod
    def find_tags(self, tags: Numbered, peers: Sequence[Self], corrected: Any) -> FoundTags:
        """Returns the items that the tags name. This run and its `peers` are as they were read."""

    @abstractmethod
    def tag(self, item: int, name: str) -> Correction:
        """Returns the entry of the corrections file that gives the item that tag."""

    def identified(self, corrections: Numbered, peers: Sequence[Self]) -> Numbered:
        """Returns those of the corrections that name one of this run's rows by number, each with the row's content."""
        return {}

    def line_of(self, correction: Correction) -> str:
        """Returns where in its file the row stands that the correction names by number in this run, or else ""."""
        return ""

    def merged(self, run: Any, merges: Merges) -> Run:
        """Returns this result's run, or a correction of it, with the classes merged. Raises `InputError`."""
        lack = "only two classes" if hasattr(self.run.dataset, "classes") else "no classes to merge"
        raise OptionError("merge", f"cannot be used: {self.run.name} is {self.result.task}, and has {lack}.")

    @abstractmethod
    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        """Returns the correction that the verdict makes, or None if it does not apply to that item.

        `Verdict.RELABEL` takes a `label`. The `target` is a suspect's.
        """

    def label_choices(self, item: int) -> Mapping[str, Any] | None:
        """Returns each `label` that the item can be given, by its words, or None if a number is to be typed."""
        return None

    @property
    def suspects(self) -> SuspectList:
        """The other open models have a say in them."""
        return self._suspects_with(
            tuple(each.run for each in self.result.others), self.settings.protocol, self.settings.max_detections
        )

    @stage(entries=2)
    def _suspects_with(self, others: tuple[Run, ...], protocol: str, max_detections: int | None) -> SuspectList:
        return self._find_suspects([other for other in map(self.of, self.result.others) if self.pairing(other)])

    @abstractmethod
    def _find_suspects(self, others: Sequence[Self]) -> SuspectList: ...

    def proposal(self, item: int) -> Correction | None:
        """Returns the correction that is proposed for a suspect, or None for any other item."""
        if (place := self.suspects.place_of(item)) is None:
            return None
        return self.correction(item, self.suspects.verdicts[place], target=int(self.suspects.targets[place]))

    @property
    @abstractmethod
    def labelled_items(self) -> Ints:
        """The items that carry a label of the original truth."""

    @stage_property
    def random_sample(self) -> Ints:
        """It goes by a hash of the ids, so no correction changes which items it holds, or their order."""
        items = self.labelled_items
        keys = scrambled(self.items.ids[items])
        lowest = np.argpartition(keys, SAMPLE_SIZE)[:SAMPLE_SIZE] if len(keys) > SAMPLE_SIZE else np.arange(len(keys))
        return items[lowest[np.argsort(keys[lowest])]]

    def items_of(self, selection: Selection | None) -> Ints | None:
        """Returns the items of a selection that is made for reviewing, in their order, and None for any other."""
        if isinstance(selection, Suspects):
            return self.suspects.items
        return self.random_sample if isinstance(selection, RandomSample) else self.causes.items_of(selection)

    def accepts(self, selection: Selection) -> bool:
        return isinstance(selection, Suspects | RandomSample)
