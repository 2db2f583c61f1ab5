"""Notes: how a guess, a skipped row or an undefined value reaches the user."""

from dataclasses import dataclass

from workbench.core.remedies import Remedy, Wording, as_flags, with_remedies


@dataclass(frozen=True)
class Note:
    """Something that the user should know of a result. The `message` names no option; the `remedies` do."""

    code: str
    message: str
    severity: int = 0  # above 0 it is a finding, and the most severe is read first
    evidence: str = ""  # the name of the figure that shows it
    run: str = ""  # the name of the run that it is about, where there are several
    where: str = ""  # the filter of the slice that it is about
    remedies: tuple[Remedy, ...] = ()

    def worded(self, wording: Wording = as_flags) -> str:
        """Returns the message and its remedies as one text."""
        return with_remedies(self.message, self.remedies, wording)
