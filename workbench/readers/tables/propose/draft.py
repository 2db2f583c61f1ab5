"""One truth with its models, while the rules still weigh it against the others."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.reading import ModelColumns
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.propose.outputs import Output

MOST_DRAFTS = 12


@dataclass(frozen=True, eq=False)
class Draft:
    """A Reading whose classes are not yet settled."""

    truth: Profile
    task: Task
    outputs: Sequence[Output]
    models: Sequence[ModelColumns]
    evidence: int
    skill: float
    doubt: str = ""
    notes: tuple[Note, ...] = ()
    has_draws: bool = False


def likeliest_first(drafts: Sequence[Draft]) -> list[Draft]:
    return sorted(drafts, key=lambda draft: (-draft.evidence, -draft.skill))
