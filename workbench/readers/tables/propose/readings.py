"""All the Readings of a table of predictions."""

from dataclasses import dataclass, replace

from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.core.reading import Pairs, Reading
from workbench.readers.decide import Proposal, ranked
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.candidates import Candidates
from workbench.readers.tables.propose.ranking import ranking_proposals
from workbench.readers.tables.propose.single_truth import single_truth_proposals
from workbench.readers.tables.propose.unused import unused_warnings
from workbench.readers.tables.propose.wide import wide_proposal
from workbench.utils.caching import cached_property


@dataclass(frozen=True, eq=False)
class Readings:
    """A table as it is ready to be read: unpacked, and with its truth joined unless it is a ranking's."""

    table: Table
    options: ImportOptions
    is_ranking: bool = False
    judgements: Table | None = None
    join: Pairs = ()
    notes: tuple[Note, ...] = ()  # on the join

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self.table, self.options, self.join)

    @cached_property
    def proposals(self) -> list[Proposal[Reading]]:
        """At least one, and the likeliest first. Raises `InputError` if the table has no Reading."""
        if self.is_ranking:
            found = ranking_proposals(self.table, self.judgements, self.options)
        else:
            wide = wide_proposal(self.candidates)
            found = [wide] if wide else single_truth_proposals(self.candidates)
        return ranked(replace(proposal, notes=(*self.notes, *proposal.notes)) for proposal in found)

    def warnings(self, reading: Reading) -> list[InputItem]:
        return unused_warnings(self.candidates, reading)
