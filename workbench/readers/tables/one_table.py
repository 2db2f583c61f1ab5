"""From one table of predictions, and perhaps its truth, to runs: propose, decide, build."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from workbench.core.errors import InputError
from workbench.core.options import Answer, ImportOptions, Missing, Role, Task
from workbench.core.reading import LabelMatching, Reading
from workbench.core.reading_errors import ColumnsError, Offer, UnansweredError
from workbench.core.runs import TableRun
from workbench.readers.advice import TRUTH_ELSEWHERE
from workbench.readers.decide import Proposal, decide, is_clear, offers_of
from workbench.readers.tables.builders.added_rows import AddedRows, with_added_rows
from workbench.readers.tables.builders.runs import build_runs
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.joining.truth import with_truth
from workbench.readers.tables.propose.class_labels import with_another_positive
from workbench.readers.tables.propose.join import join_of
from workbench.readers.tables.propose.ranking import is_ranking
from workbench.readers.tables.propose.readings import Readings
from workbench.readers.tables.propose.truths import COMPOUND, name_points
from workbench.readers.tables.statement import added_options, answers_for, summary_of, with_answer
from workbench.readers.tables.unpack.columns import unpacked
from workbench.readers.tables.unpack.positive_column import with_positive_read
from workbench.utils.text import listed


@dataclass(frozen=True, eq=False)
class OneTable:
    table: Table
    truth: Table | None
    options: ImportOptions  # those of its file
    added: Sequence[AddedRows] = ()
    file_in_options: str = ""  # by which an option names the file, if the same option would not suit the others

    def runs(self, stored: Reading | None = None) -> list[TableRun]:
        """Returns a run for each model and split, under the stored Reading or else the one that is decided on.

        Raises a `ColumnsError` with the Readings to choose from if none is clear.
        """
        if stored is not None:
            try:
                return self._as_stored(stored)
            except InputError as error:
                # Any other error means that the file has changed, and it is then read afresh.
                if isinstance(error, UnansweredError) or self.options.in_memory(self.table.path):
                    raise
        readings = self.readings()
        return self.build(
            readings, decide(readings.proposals, partial(self.offer, readings), partial(self._question, readings))
        )

    def _as_stored(self, stored: Reading) -> list[TableRun]:
        readings = self.readings(stored)
        groups = [(Role.GROUP, readings.table.named(name).name) for name in self.options.names_of(Role.GROUP)]
        side = dict(pair for pair in stored.side if pair[0] is not Role.GROUP) | dict(groups)
        stored = replace(stored, side=tuple((role, side[role]) for role in Role if role in side))
        if stored.task is Task.BINARY and self.options.positive not in (None, stored.positive):
            stored = with_another_positive(readings.candidates, stored, self.options.positive or "")
        chosen = Proposal(stored, 0)
        with suppress(InputError):
            # The notes on how it was read come from the rules.
            proposals = [] if stored.label_matching is LabelMatching.LITERAL else readings.proposals
            chosen = next((replace(own, reading=stored) for own in proposals if own.reading.scores_as(stored)), chosen)
        return self.build(readings, chosen)

    def readings(self, stored: Reading | None = None) -> Readings:
        """Returns the table as it is ready to be read. A stored Reading says what is unpacked, and how it joins."""
        options = self.options
        stated = [
            *(name for *_, name in (*options.columns, *options.model_columns)),
            *(stored.columns if stored else ()),
        ]
        tables = []
        for written in filter(None, (self.table, self.truth)):
            table, positive = with_positive_read(written)
            options = replace(options, positive=options.positive or positive)
            tables.append(unpacked(table, stated, _ignored(options, is_truth=written is self.truth)))
        table, truth = tables[0], tables[1] if self.truth else None
        if stored.task is Task.RANKING if stored else is_ranking(table, truth, options):
            return Readings(with_added_rows(table, self.added), options, is_ranking=True, judgements=truth)
        if truth is None:
            return Readings(with_added_rows(table, self.added), options)
        join, notes = (stored.join, []) if stored else join_of(table, truth, options)
        return Readings(
            with_added_rows(with_truth(table, truth, join), self.added), options, join=join, notes=tuple(notes)
        )

    def build(self, readings: Readings, proposal: Proposal[Reading]) -> list[TableRun]:
        reading = proposal.reading
        warnings = []
        with suppress(InputError):
            warnings = readings.warnings(reading)
        runs = build_runs(readings.table, readings.judgements, reading, readings.options, warnings)
        return [replace(run, notes=(*proposal.notes, *run.notes)) for run in runs]

    def offers(self, readings: Readings) -> Iterator[Offer]:
        """Yields the Readings that build, the likeliest first, whether or not one of them is clear."""
        return offers_of(readings.proposals, lambda reading: self.offer(readings, reading), [])

    def offer(self, readings: Readings, reading: Reading) -> Offer:
        """Returns the fewest options that give the Reading. Raises `InputError` if it does not build."""
        # Whether empty predictions count is a question of its own.
        build_runs(readings.table, readings.judgements, reading, replace(readings.options, missing=Missing.SKIP))
        answer = self.answer_for(readings, reading)
        return Offer(
            summary_of(reading, answer), added_options(self.options, answer, self.file_in_options), answer, reading
        )

    def answer_for(self, readings: Readings, reading: Reading) -> Answer:
        for answer in answers_for(reading, readings.table):
            with suppress(InputError):
                proposals = replace(readings, options=with_answer(readings.options, answer)).proposals
                if is_clear(proposals) and proposals[0].reading.scores_as(reading):
                    return replace(answer, header=tuple(self.table.headers))
        raise readings.table.ask(readings.proposals[0].doubt or "its columns are unclear.")

    def _question(self, readings: Readings, doubt: str, offers: Sequence[Offer]) -> ColumnsError:
        truths = dict.fromkeys(
            name for own in readings.proposals[: len(offers)] for name in own.reading.models[0].truth
        )
        question = doubt or f"{listed(truths, 3)} could each be the truth."
        is_named = self.options.states(Role.TRUTH) or any(name_points(name) >= COMPOUND for name in truths)
        may_lack_truth = self.truth is None and not is_named
        return readings.table.ask(question, *([TRUTH_ELSEWHERE] if may_lack_truth else []), readings=offers)


def _ignored(options: ImportOptions, *, is_truth: bool) -> list[str]:
    """A plain name is ignored in both files, unless the truth's column has a role as "NAME (truth)"."""
    names = options.names_of(Role.IGNORE)
    if not is_truth:
        return names
    return [name.removesuffix(" (truth)") for name in names if f"{name} (truth)".casefold() not in options.stated_names]


def reads_unaided(table: Table) -> bool:
    """Returns whether the table holds a truth and predictions that need no option."""
    try:
        return is_clear(OneTable(table, None, ImportOptions()).readings().proposals)
    except InputError:
        return False
