"""A table's columns as the rules see them: those that the user has given a role, and those that are still free."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from workbench.core.options import MODEL_ROLES, ImportOptions, Role, Task
from workbench.core.reading import LabelMatching, ModelColumns, Pairs, Reading
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.names import names_a_counter, names_an_id, role_of
from workbench.readers.tables.cells.profile import Profile
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.side_roles import SideRoles, holds_models, side_roles
from workbench.utils.caching import cached_property

_COLUMNS_AT_EACH_END = 100
_FORECAST_KEYS = {"unique_id", "ds"}  # Nixtla's libraries write these, y, and a column for each model
_TIME_KEYS = {"ds", "cutoff"}  # so does Prophet's cross-validation; both may be whole numbers in the truth's range


@dataclass(frozen=True, eq=False)
class Candidates:
    table: Table  # with its truth joined
    options: ImportOptions
    join: Pairs = ()
    _profiles: dict[Column, Profile | None] = field(default_factory=dict, repr=False)

    @property
    def is_joined(self) -> bool:
        return self.table.truth_path is not None

    @cached_property
    def is_forecast_table(self) -> bool:
        return _FORECAST_KEYS.issubset(map(str.casefold, self.table.headers))

    @cached_property
    def side(self) -> SideRoles:
        key = [self.table.column(own) for own, _ in self.join]
        found = side_roles(self.table, self.options, key)
        return {role: column for role, column in found.items() if role not in (Role.QUERY, Role.ITEM)}

    def stated(self, role: Role) -> list[Column]:
        """Returns the columns that the user has given the role, for any model."""
        return self.matching(self.options.names_of(role), role)

    def matching(self, patterns: Iterable[str], role: Role) -> list[Column]:
        return list(dict.fromkeys(column for pattern in patterns for column in self.table.matching(pattern, role)))

    @cached_property
    def free(self) -> list[Column]:
        """The columns that may yet be a truth or an output. One that is only named "model" is among them."""
        taken = {column for role, column in self.side.items() if role is not Role.MODEL or self.options.states(role)}
        taken |= {self.table.column(own) for own, _ in self.join}
        taken |= {column for role in MODEL_ROLES for column in self.stated(role)}
        if self.is_forecast_table or _TIME_KEYS.issubset(map(str.casefold, self.table.headers)):
            keys = (*_FORECAST_KEYS, *_TIME_KEYS, "horizon")
            taken |= {column for column in self.table.columns if column.name.casefold() in keys}
        return [column for column in self.table.columns if column not in taken and _may_hold_values(column)]

    @cached_property
    def free_truths(self) -> list[Column]:
        eligible = set(self.table.columns_for(Role.TRUTH))
        return [column for column in self.free if column in eligible and column is not self.side.get(Role.MODEL)]

    @cached_property
    def free_outputs(self) -> list[Column]:
        own = set(self.table.own_columns)
        return [column for column in self.free if column in own]

    def profile(self, column: Column) -> Profile | None:
        if column not in self._profiles:
            self._profiles[column] = Profile.of(column)
        return self._profiles[column]

    def profiles(self, columns: Iterable[Column]) -> list[Profile]:
        """Returns those of the plain columns. Of very many, only those at the ends or with telling names count."""
        plain = [column for column in columns if not column.element]
        middle = set(plain[_COLUMNS_AT_EACH_END:-_COLUMNS_AT_EACH_END])
        telling = [column for column in plain if column in middle and role_of(column.hint)]
        middle.difference_update(telling[: 2 * _COLUMNS_AT_EACH_END])
        return list(filter(None, (self.profile(column) for column in plain if column not in middle)))

    def named(self, names: Iterable[str]) -> list[Profile]:
        """Returns the profiles of the columns that a Reading has under those names."""
        return list(filter(None, (self.profile(self.table.column(name)) for name in names if name)))

    def vectors(self, columns: Sequence[Column]) -> list[list[Column]]:
        """Returns the columns that are only numbered: those of each list, or all of a joined file without names."""
        lists: dict[str, list[Column]] = {}
        for column in columns:
            if column.element:
                lists.setdefault(column.element.of, []).append(column)
        if lists or len(columns) < 2 or not all(column.is_numeric for column in columns):
            return list(lists.values())
        are_numbered = [column.written_name for column in columns] == list(map(str, range(len(columns))))
        return [list(columns)] if self.is_joined and (are_numbered or not columns[0].origin.has_header) else []

    def reading(self, task: Task, models: Sequence[ModelColumns]) -> Reading:
        """Returns the Reading of those models, with all that follows from the table and the options."""
        used = {name for model in models for _, name in model.roles}
        side = {role: column for role, column in self.side.items() if column.name not in used}
        if Role.MODEL in side and not self.options.states(Role.MODEL):
            truths = [self.table.column(name) for name in models[0].truth]
            if not holds_models(side[Role.MODEL], side.get(Role.ID), truths):
                del side[Role.MODEL]
        return Reading(
            self.table.path,
            task,
            tuple(models),
            side=tuple((role, side[role].name) for role in Role if role in side),
            truth_path=self.table.truth_path,
            join=self.join,
            class_names=tuple(self.table.class_names),
            label_map=self.options.label_map,
            label_matching=LabelMatching.EXACT if self.options.exact_labels else LabelMatching.PUNCTUATION,
        )


def _may_hold_values(column: Column) -> bool:
    is_counter = names_a_counter(column.name) and not column.sampled.has_fractions
    return bool(column.name) and not names_an_id(column.name) and not is_counter
