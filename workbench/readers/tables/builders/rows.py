"""Which of a table's rows take part, which run each belongs to, and what is said about the rest."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypedDict, TypeVar, cast

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Missing, Role
from workbench.core.reading import ModelColumns, Reading
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import TableRun
from workbench.readers.advice import TRUTH_ELSEWHERE
from workbench.readers.photo_folders import Photos
from workbench.readers.tables.builders.groups import group_numbers
from workbench.readers.tables.builders.source import Source
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.numbers import MISSING
from workbench.readers.tables.cells.spelling import label_key
from workbench.readers.unanswered import check_was_run
from workbench.utils.arrays import Bools, Floats, Ints, any_or_none
from workbench.utils.caching import cached_property
from workbench.utils.text import counted, listed

_R = TypeVar("_R", bound=TableRun)
_GROUPING = (Role.MODEL, Role.SPLIT)


class DatasetFields(TypedDict):
    source: Source
    source_rows: Ints
    weight: Floats | None
    groups: Ints | None
    image_folder: Path | None


class RunFields(TypedDict):
    name: str
    paths: tuple[Path, ...]
    skipped: Ints
    left_out: Ints
    position: Ints
    listed: int


@dataclass(frozen=True, eq=False)
class Gaps:
    """The rows in which each column in use is empty."""

    truth: Mapping[Column, Bools]
    answer: Mapping[Column, Bools]  # the columns without which a row has no prediction
    scores: Mapping[Column, Bools] = field(default_factory=dict)  # those that only add scores to a predicted label


@dataclass(frozen=True, eq=False)
class RowsInUse:
    """The rows that take part, with the fields that follow from them for a dataset and for a run."""

    dataset: DatasetFields
    run: RunFields
    unanswered: Bools | None = None  # of the kept rows, as is the next
    incomplete: Bools | None = None  # those that lack any output

    @property
    def kept(self) -> Ints:
        return self.dataset["source_rows"]

    @property
    def complete(self) -> Ints:
        """The kept rows that have every output."""
        return self.kept if self.incomplete is None else self.kept[~self.incomplete]


class RoleFields(TypedDict):
    reading: str
    roles: tuple[tuple[Role, str], ...]
    used_columns: frozenset[str]


@dataclass(frozen=True, eq=False)
class Group:
    """The rows of one model on one split."""

    model: str
    split: str | None
    rows: Bools

    @property
    def name(self) -> str:
        return " ".join(filter(None, (self.model, self.split)))


@dataclass(frozen=True, eq=False)
class Rows:
    """A table with its Reading. Of the options, only those on missing predictions and on images count here."""

    table: Source
    reading: Reading
    options: ImportOptions

    @cached_property
    def side(self) -> dict[Role, Column]:
        return {role: self.table.column(name) for role, name in self.reading.side}

    def columns(self, names: Iterable[str]) -> list[Column]:
        return [self.table.column(name) for name in names]

    def side_gaps(self) -> dict[Column, Bools]:
        """Returns the rows that lack a weight, a model or a split, by column."""
        gaps = {self.side[role]: groups_of(self.side[role])[1] < 0 for role in _GROUPING if role in self.side}
        weights = self.side.get(Role.WEIGHT)
        return gaps | ({weights: np.isnan(weights.numbers) & ~self.is_added} if weights else {})

    @property
    def is_added(self) -> Bools:
        """Whether each row is one that the file does not list."""
        return np.arange(self.table.rows) >= self.table.rows - self.table.added_rows

    def weights(self, rows: Ints) -> Floats:
        """Returns the weights of these rows, which are 1 in a table that has none."""
        if (column := self.side.get(Role.WEIGHT)) is None:
            return np.ones(len(rows))
        weights = column.numbers[rows].astype(float)
        # Only an added row can lack one.
        weights[np.isnan(weights)] = np.nanmean(column.numbers)
        if (bad := (weights < 0) | (weights > limits.WEIGHT)).any():
            cause = f"is no weight, which lies from 0 to {limits.WEIGHT:g}. Correct it"
            raise column.fault(int(rows[np.argmax(bad)]), cause)
        return weights

    def rows_in_use(self, gaps: Gaps, *, can_count: bool = True) -> tuple[RowsInUse, list[Note]]:
        """Returns the rows that have a truth. Those without a prediction are among them only if they count as wrong.

        Raises `UnansweredError` if a run has so many of them that it is unclear whether they do.
        """
        table, needed = self.table, {**gaps.truth, **self.side_gaps()}
        lacks_truth, lacks_answer, lacks_score = (self._in_any(own) for own in (needed, gaps.answer, gaps.scores))
        if table.added_rows:
            lacks_answer |= self.is_added
        lacks_output = lacks_answer | lacks_score
        is_skipped = lacks_truth | lacks_output
        if is_skipped.all():
            lacking = _named_gaps({**needed, **gaps.answer, **gaps.scores}, is_skipped)
            raise InputError(f"{table.path.name}: no row is complete; values are missing in {lacking}.")
        counts = can_count and self.options.missing is not Missing.SKIP
        left_out = np.empty(0, dtype=int)
        if lacks_output.any():
            matters = ~lacks_truth
            matters[matters] = self.weights(np.flatnonzero(matters)) > 0
            if counts:
                is_skipped &= ~self._asked(matters, lacks_answer)
            left_out = np.flatnonzero(matters & lacks_answer & is_skipped)

        kept, notes = np.flatnonzero(~is_skipped), list(table.notes)
        skipped = np.flatnonzero(is_skipped[: table.rows - table.added_rows])
        if len(skipped):
            lacking = _named_gaps({**needed, **gaps.answer, **gaps.scores}, skipped)
            first = f"{table.place_name} {table.place(skipped[0])}"
            message = f"Skipped {counted(len(skipped), 'row')} with no value in {lacking} (first: {first})."
            notes.append(Note("rows-skipped", message))
        groups, of_groups = self.sampled_groups(kept)
        dataset = DatasetFields(
            source=cast(Source, table.whole),
            source_rows=kept,
            weight=self._run_weights(kept),
            groups=groups,
            image_folder=self._photos(),
        )
        listed_rows = table.rows - table.added_rows
        run = RunFields(
            name="", paths=table.paths, skipped=skipped, left_out=left_out, position=kept, listed=listed_rows
        )
        return RowsInUse(dataset, run, any_or_none(lacks_answer[kept]), any_or_none(lacks_output[kept])), [
            *notes,
            *of_groups,
        ]

    def _in_any(self, gaps: Mapping[Column, Bools]) -> Bools:
        found = np.zeros(self.table.rows, dtype=bool)
        for gap in gaps.values():
            found |= gap
        return found

    def _asked(self, has_truth: Bools, lacks_answer: Bools) -> Bools:
        """Returns the rows that the model is to be judged on: those with a truth, in a split on which it was run."""
        was_asked, is_listed = has_truth.copy(), ~self.is_added
        for group in self.groups():
            own = group.rows & was_asked & is_listed
            empty, count = int(np.count_nonzero(own & lacks_answer)), int(np.count_nonzero(own))
            if empty == count:
                was_asked &= ~group.rows
            else:
                check_was_run(self.name_of(group), empty, count, "row", self.options.missing)
        return was_asked

    def name_of(self, group: Group) -> str:
        """Returns the file's name, with the group's model and split if it has any."""
        return f"{self.table.path.name} ({group.name})" if group.name else self.table.path.name

    def described(self, model: ModelColumns, *facts: str, truth: Column | None = None) -> RoleFields:
        """Returns the run's fields that say how it was read. It refuses to compare a column with itself.

        A `truth` is given if it is no column of the table.
        """
        by_role: dict[Role, list[Column]] = {Role.TRUTH: [truth] if truth else []}
        for role, name in model.roles:
            if role is not Role.TRUTH or truth is None:
                by_role.setdefault(role, []).append(self.table.column(name))
        outputs = {column for role, own in by_role.items() if role is not Role.TRUTH for column in own}
        if twice := outputs.intersection(by_role[Role.TRUTH]):
            question = f"{listed(c.name for c in twice)} cannot be both the truth and the model's output."
            raise self.table.ask(question, TRUTH_ELSEWHERE)
        every = {**by_role, **{role: [column] for role, column in self.side.items()}}
        names = {
            role: list(dict.fromkeys(c.element.of if c.element else c.name for c in own)) for role, own in every.items()
        }
        parts = [f"{role} {listed(own, 3)}" for role, own in names.items() if any(own)]
        return RoleFields(
            reading=" · ".join((*parts, *facts, *self.table.facts)),
            roles=tuple((role, name) for role, own in names.items() for name in own),
            used_columns=frozenset(column.name for own in by_role.values() for column in own),
        )

    def groups(self) -> Iterator[Group]:
        """In order of first appearance."""
        nothing = ([""], np.zeros(self.table.rows, dtype=np.int8))
        (models, model), (splits, split) = (
            groups_of(self.side[role]) if role in self.side else nothing for role in _GROUPING
        )
        if len(models) * len(splits) > limits.RUNS:
            raise InputError(f"{self.table.path.name} has more models and splits than the limit of {limits.RUNS} runs.")
        rows = {(a, b): (model == m) & (split == s) for m, a in enumerate(models) for s, b in enumerate(splits)}
        for key in sorted((key for key in rows if rows[key].any()), key=lambda key: rows[key].argmax()):
            yield Group(key[0], key[1] or None, rows[key])

    def divided(self, run: _R) -> list[_R]:
        """A run for each model and split."""
        runs, empty = [], []
        for group in self.groups():
            own = np.flatnonzero(group.rows[run.dataset.source_rows])
            if not len(own) or (run.dataset.weight is not None and not run.dataset.weight[own].any()):
                empty.append(group)
                continue
            part = run if group.rows.all() else self._part(run.take(own), group)
            runs.append(
                (group, replace(part, model=" ".join(filter(None, (group.model, run.model))), split=group.split))
            )
        message = f"No row of {listed(group.name for group in empty)} is complete, so it is left out."
        notes = [Note("runs-empty", message)] if empty else []
        # A split without a truth, such as a competition's test set, leaves nothing out.
        not_run = [group for group in empty if group.split and group.rows[run.left_out].any()]
        return [
            replace(
                part,
                notes=(*part.notes, *notes),
                splits_not_run=tuple(other.split or "" for other in not_run if other.model == group.model),
            )
            for group, part in runs
        ]

    def _part(self, run: _R, group: Group) -> _R:
        """Returns a run that has only the group's rows, with its account of the others cut down to them too."""
        skipped = run.skipped[group.rows[run.skipped]]
        return replace(
            run,
            skipped=skipped,
            left_out=run.left_out[group.rows[run.left_out]],
            position=(np.cumsum(group.rows.astype(np.int64)) - 1)[run.dataset.source_rows],
            listed=int(np.count_nonzero(group.rows & ~self.is_added)),
            notes=tuple(note for note in run.notes if len(skipped) or note.code != "rows-skipped"),
        )

    def sampled_groups(self, kept: Ints) -> tuple[Ints | None, list[Note]]:
        """Numbers the groups of rows that are not independent. A row without a group is one of its own."""
        if (column := self.side.get(Role.GROUP)) is None:
            return None, []
        groups, lone = group_numbers(column, kept)
        if not lone:
            return groups, []
        message = f'"{column.name}" is empty in {counted(lone, "row")}, and each counts as a group of its own.'
        return groups, [Note("groups-missing", message)]

    def _photos(self) -> Path | None:
        if (column := self.side.get(Role.IMAGE)) is None:
            return None
        path = column.origin.path
        return Photos(self.options.images).folder_for(path, column.sample) or path.absolute().parent

    def _run_weights(self, kept: Ints) -> Floats | None:
        if (column := self.side.get(Role.WEIGHT)) is None:
            return None
        if not (weights := self.weights(kept)).any():
            raise self.table.ask(
                f'every weight in "{column.name}" is 0.', remedy("Try ", OptionValue("column", "weight="))
            )
        return weights


def groups_of(column: Column) -> tuple[list[str], Ints]:
    """Returns its values in order of first appearance, and each row's index among them, or -1 if it has none."""
    distinct, codes = distinct_texts(column)
    if len(distinct) > limits.RUNS:
        raise InputError(
            f'{column.origin.path.name}: "{column.name}" has {len(distinct):,} values, and the limit is '
            f"{limits.RUNS} runs.",
            remedy("To slice by it, use ", OptionValue("by"), "."),
        )
    texts = distinct.to_pylist()
    names: dict[str, str] = {}
    for text in texts:
        if text.lower() not in MISSING - {"none"}:
            names.setdefault(label_key(text), text)
    place = {key: index for index, key in enumerate(names)}
    return list(names.values()), np.array([place.get(label_key(text), -1) for text in texts], dtype=np.int16)[codes]


def _named_gaps(gaps: Mapping[Column, Bools], rows: Ints | Bools) -> str:
    return listed((column.name for column, gap in gaps.items() if gap[rows].any()), 3)
