"""Which of a table's rows take part, which run each belongs to, and what is said about the rest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypedDict, TypeVar

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Hint, ImportOptions, Role
from workbench.core.runs import TableRun
from workbench.readers.advice import TRUTH_ELSEWHERE
from workbench.readers.photos import find_photo_folder
from workbench.readers.tables.column import Column
from workbench.readers.tables.ids import NO_ID, id_keys
from workbench.readers.tables.side_roles import SideRoles, groups_of
from workbench.readers.tables.table import Table
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.text import counted, listed

_R = TypeVar("_R", bound=TableRun)
_GROUPING = (Role.MODEL, Role.SPLIT)
_ByRole = Mapping[Role, Sequence[Column]]


class DatasetFields(TypedDict):
    source: Table
    source_rows: Ints
    weight: Floats | None
    groups: Ints | None
    image_folder: Path | None


class RunFields(TypedDict):
    name: str
    paths: tuple[Path, ...]
    skipped: Ints
    position: Ints
    listed: int


@dataclass(frozen=True, eq=False)
class CompleteRows:
    """The rows that have every value in use, with the fields that follow from them for a dataset and for a run."""

    dataset: DatasetFields
    run: RunFields

    @property
    def kept(self) -> Ints:
        return self.dataset["source_rows"]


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


@dataclass(frozen=True, eq=False)
class Reading:
    """A table, with what is known of it before its truth and its predictions are."""

    table: Table
    side: SideRoles
    options: ImportOptions

    def side_gaps(self) -> dict[Column, Bools]:
        """Returns the rows that lack a weight, a model or a split, by column."""
        gaps = {self.side[role]: groups_of(self.side[role])[1] < 0 for role in _GROUPING if role in self.side}
        weights = self.side.get(Role.WEIGHT)
        return gaps | ({weights: np.isnan(weights.numbers)} if weights else {})

    def weights(self, rows: Ints) -> Floats:
        """Returns the weights of these rows, which are 1 in a table that has none."""
        if (column := self.side.get(Role.WEIGHT)) is None:
            return np.ones(len(rows))
        weights = column.numbers[rows].astype(float)
        if (bad := (weights < 0) | (weights > limits.WEIGHT)).any():
            cause = f"is no weight, which lies from 0 to {limits.WEIGHT:g}. Correct it"
            raise column.fault(int(rows[np.argmax(bad)]), cause)
        return weights

    def complete_rows(self, gaps: Mapping[Column, Bools]) -> tuple[CompleteRows, list[Note]]:
        """Leaves out the rows that have a gap in any column in use."""
        table, gaps = self.table, {**gaps, **self.side_gaps()}
        incomplete = np.zeros(table.rows, dtype=bool)
        for gap in gaps.values():
            incomplete |= gap
        lacking = listed((column.name for column, gap in gaps.items() if gap.any()), 3)
        if incomplete.all():
            raise InputError(f"{table.path.name}: no row is complete; values are missing in {lacking}.")
        kept, skipped, notes = np.flatnonzero(~incomplete), np.flatnonzero(incomplete), list(table.notes)
        if len(skipped):
            first = f"{table.place_name} {table.place(skipped[0])}"
            message = f"Skipped {counted(len(skipped), 'row')} with no value in {lacking} (first: {first})."
            notes.append(Note("rows-skipped", message))
        groups, of_groups = self._sampled_groups(kept)
        notes += of_groups
        dataset = DatasetFields(
            source=table.whole,
            source_rows=kept,
            weight=self._run_weights(kept),
            groups=groups,
            image_folder=self._photos(),
        )
        run = RunFields(name="", paths=table.paths, skipped=skipped, position=kept, listed=table.rows)
        return CompleteRows(dataset, run), notes

    def described(self, by_role: _ByRole, *facts: str) -> RoleFields:
        """Returns the run's fields that say how it was read. It refuses to compare a column with itself."""
        outputs = {column for role, own in by_role.items() if role is not Role.TRUTH for column in own}
        if twice := outputs.intersection(by_role[Role.TRUTH]):
            question = f"{listed(c.name for c in twice)} cannot be both the truth and the model's output."
            raise self.table.ask(question, remedies=[TRUTH_ELSEWHERE])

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
                empty.append(" ".join(filter(None, (group.model, group.split))))
                continue
            part = run
            if not group.rows.all():
                part = run.take(own)
                position = (np.cumsum(group.rows.astype(np.int64)) - 1)[part.dataset.source_rows]
                if not group.rows[run.skipped].any():
                    part = replace(part, notes=tuple(each for each in part.notes if each.code != "rows-skipped"))
                part = replace(
                    part, skipped=run.skipped[group.rows[run.skipped]], position=position, listed=int(group.rows.sum())
                )
            runs.append(replace(part, model=" ".join(filter(None, (group.model, run.model))), split=group.split))
        notes = [Note("runs-empty", f"No row of {listed(empty)} is complete, so it is left out.")] if empty else []
        return [replace(each, notes=(*each.notes, *notes)) for each in runs]

    def _sampled_groups(self, kept: Ints) -> tuple[Ints | None, list[Note]]:
        """Numbers the groups of rows that are not independent. A row without a group is one of its own."""
        if (column := self.side.get(Role.GROUP)) is None:
            return None, []
        keys = id_keys(column)[0][kept]
        groups = np.unique(keys, return_inverse=True)[1]
        if not len(lone := np.flatnonzero(keys == NO_ID)):
            return groups, []
        groups[lone] = groups.max() + 1 + np.arange(len(lone))
        message = f'"{column.name}" is empty in {counted(len(lone), "row")}, and each counts as a group of its own.'
        return groups, [Note("groups-missing", message)]

    def _photos(self) -> Path | None:
        if (column := self.side.get(Role.IMAGE)) is None:
            return None
        path = column.origin.path
        return find_photo_folder(self.options.images, path, column.sample) or path.absolute().parent

    def _run_weights(self, kept: Ints) -> Floats | None:
        if (column := self.side.get(Role.WEIGHT)) is None:
            return None
        if not (weights := self.weights(kept)).any():
            raise self.table.ask(f'every weight in "{column.name}" is 0.', Hint.of(Role.WEIGHT, ""))
        return weights
