"""A finding: something that is wrong with a model, or with its evaluation."""

from dataclasses import dataclass, replace
from typing import Self

from workbench.core.notes import Note
from workbench.core.remedies import Wording, as_flags
from workbench.evaluation.selection import Selection

# A cost is a share of the model's error. These findings cost all of it, or put every other number in doubt.
NO_SKILL = 1.0
FLATTERING = 2.0
SET_UP_WRONGLY = 3.0


@dataclass(frozen=True, kw_only=True)
class Finding(Note):
    """The window, the terminal and the report all show its `title`, and its `message` as the evidence."""

    title: str  # what a person would say, without a full stop
    cost: float  # the share of the model's error that mending it would remove, by which findings are ranked
    figure: str = ""  # the name of the figure that shows it
    selection: Selection | None = None  # its examples; two findings with the same ones say the same
    covers: tuple[Selection, ...] = ()  # the examples of the findings that this one makes needless

    def worded(self, wording: Wording = as_flags) -> str:
        return f"{self.title}. {super().worded(wording)}"

    def naming(self, runs: str) -> Self:
        return replace(self, title=f"{runs}: {self.title}")
