"""Notes: how a guess, a skipped row or an undefined value reaches the user."""

from dataclasses import dataclass, replace
from typing import Self

from workbench.core.remedies import Remedy, Wording, as_flags, with_remedies


@dataclass(frozen=True)
class Note:
    """Something that the user should know of a result. The `message` names no option; the `remedies` do."""

    code: str
    message: str
    run: str = ""  # the name of the run that it is about, where there are several
    remedies: tuple[Remedy, ...] = ()

    def worded(self, wording: Wording = as_flags) -> str:
        """Returns the message and its remedies as one text."""
        return with_remedies(self.message, self.remedies, wording)

    def naming(self, runs: str) -> Self:
        """Returns the note with the names of the runs that it is about in front."""
        return replace(self, message=f"{runs}: {self.message}")
