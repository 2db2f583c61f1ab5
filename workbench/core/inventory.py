"""The account of a run's input: every file, sheet, column, field and option, as used or unused."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import Literal

from workbench.core.notes import Note
from workbench.core.remedies import Remedy, Wording, with_remedies
from workbench.utils.text import listed

InputKind = Literal["file", "folder", "sheet", "column", "field", "option"]

UNUSED_INPUT = "unused-input"
_NAMES_IN_A_NOTE = 12


class Unused(Enum):
    """The reasons for a warning that a later step acts on. Each value is the warning."""

    # It is withdrawn once a threshold has been set or chosen.
    THRESHOLD_COLUMN = "The scores are cut at the default threshold."
    # It is withdrawn under the LVIS protocol.
    LVIS_FIELDS = (
        "LVIS ignores detections of classes that an image was not checked for. Here they are false positives, "
        "so AP may be lower than LVIS gives."
    )
    MASKS = "The masks are not scored, so the numbers say nothing about them."
    KEYPOINTS = "The keypoints are not scored, so the numbers say nothing about them."
    MAY_BE_SCORE = "It looks like a score, and the boxes have no other."
    REPEATED_BOXES = (
        "Its values mark several boxes on the same objects, as of several models or annotators, and all count together."
    )


@dataclass(frozen=True)
class InputItem:
    """One part of the input, and what became of it.

    A used item has a `role`. An unused item that could change the result has a `warning`: whole sentences that
    follow "X was not used." and say why it matters. Its `remedies` name the options that would use it.
    Any other unused item has neither a role nor a warning.
    """

    kind: InputKind
    name: str
    file: str = ""  # the name of the file or folder that holds it, without the path to there
    role: str = ""
    warning: str | Unused = ""
    remedies: tuple[Remedy, ...] = ()

    @property
    def is_used(self) -> bool:
        return bool(self.role)

    @property
    def warning_text(self) -> str:
        return self.warning.value if isinstance(self.warning, Unused) else self.warning

    def worded(self, wording: Wording) -> str:
        """Returns the warning and its remedies as one text, which is empty for an item without a warning."""
        return with_remedies(self.warning_text, self.remedies, wording) if self.warning else ""


def unused_input_notes(inventory: Iterable[InputItem]) -> list[Note]:
    """Returns a note for each warning. Items of one kind and file that share a warning share its note."""
    groups: dict[tuple[str, str, str, tuple[Remedy, ...]], list[str]] = {}
    for item in inventory:
        if item.warning:
            groups.setdefault((item.kind, item.file, item.warning_text, item.remedies), []).append(item.name)

    notes = []
    for (kind, file, warning, remedies), names in groups.items():
        subject = f"The {kind if len(names) == 1 else kind + 's'} {listed(names, _NAMES_IN_A_NOTE)}"
        place = f" of {file}" if file else ""
        verb = "was" if len(names) == 1 else "were"
        notes.append(Note(UNUSED_INPUT, f"{subject}{place} {verb} not used. {warning}", remedies=remedies))
    return notes
