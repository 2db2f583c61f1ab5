"""The role of each column as the import screen shows it, and the answer that states a change of one."""

from dataclasses import dataclass, replace

from workbench.core.options import MODEL_ROLES, Answer, Role
from workbench.core.reading import Reading
from workbench.readers.tables.cells.table import Table


@dataclass(frozen=True)
class ColumnRole:
    role: Role
    model: str = ""  # empty for the only model, and for a role that all models share
    others: tuple[str, ...] = ()  # the further models whose truth it is

    @property
    def models(self) -> tuple[str, ...]:
        return (self.model, *self.others) if self.model else ()


ColumnRoles = dict[str, ColumnRole]  # by the column's name, which for a list's elements is the list's


def roles_in(reading: Reading, table: Table) -> ColumnRoles:
    lists = {column.name: column.element.of for column in table.columns if column.element}
    shares_truth = reading.has_one_truth
    roles = {name: ColumnRole(role) for role, name in reading.side}
    for model in reading.models:
        for role, name in model.roles:
            own = ColumnRole(role, "" if role is Role.TRUTH and shares_truth else model.name)
            roles[lists.get(name, name)] = _added(roles.get(lists.get(name, name)), own)
    return roles


def _added(old: ColumnRole | None, new: ColumnRole) -> ColumnRole:
    """Returns the new role of a column, which stays the truth of the models that it was the truth of."""
    if old is None or not (old.role is new.role is Role.TRUTH and old.model and new.model):
        return new
    return replace(new, others=tuple(model for model in old.models if model != new.model))


def roles_stated_by(answer: Answer) -> ColumnRoles:
    """Returns the roles of an answer that gives no Reading yet."""
    roles = {name: ColumnRole(role) for role, name in answer.columns if name and role is not Role.IGNORE}
    for model, role, name in answer.model_columns:
        roles[name] = _added(roles.get(name), ColumnRole(role, model))
    return roles


def with_role(answer: Answer, roles: ColumnRoles, column: str, new: ColumnRole, *, is_one_of_several: bool) -> Answer:
    """Returns the answer in which the column has the new role, and the others keep theirs.

    A column that had the role before loses it, unless there may be several. One that loses its role is ignored, or
    else it would be given that role again.
    """
    roles, displaced = _model_roles_with(roles, column, new, is_one_of_several=is_one_of_several)
    if len({own.model for own in roles.values()} - {""}) == 1 and not answer.model_columns:
        roles = {name: ColumnRole(own.role) for name, own in roles.items()}
    shared = [(own.role, name) for name, own in roles.items() if not own.model]
    answer = replace(answer, columns=(*shared, *_side_roles(answer, column, new.role)), model_columns=_of_models(roles))
    if new.role is Role.TRUTH:
        return replace(answer, positive=None, label_map=())
    return replace(answer, columns=(*answer.columns, *((Role.IGNORE, name) for name in displaced)))


def _model_roles_with(
    roles: ColumnRoles, column: str, new: ColumnRole, *, is_one_of_several: bool
) -> tuple[ColumnRoles, list[str]]:
    """Returns the truth and the outputs once the column has its new role, and the columns that have lost that role."""
    roles = {name: own for name, own in roles.items() if own.role in MODEL_ROLES}
    if new.role is Role.TRUTH and new.model:
        roles = {name: _without(own, new.model) for name, own in roles.items()}
    displaced = [] if is_one_of_several else [name for name, own in roles.items() if own == new and name != column]
    if new.model and new.model not in {own.model for own in roles.values()}:
        roles = _with_the_model_named(roles, column)
    kept = {name: own for name, own in roles.items() if name not in (column, *displaced)}
    if new.role in MODEL_ROLES:
        kept[column] = _added(roles.get(column), new)
    return kept, displaced


def _side_roles(answer: Answer, column: str, new: Role) -> list[tuple[Role, str]]:
    """Returns the roles that belong to no model, such as the id, once the column has its new one."""
    side = [(role, name) for role, name in answer.columns if role not in MODEL_ROLES and name != column]
    if new is not Role.IGNORE:
        side = [(role, name) for role, name in side if role is not new]
    return side if new in MODEL_ROLES else [*side, (new, column)]


def _of_models(roles: ColumnRoles) -> tuple[tuple[str, Role, str], ...]:
    """Returns the columns of the named models, without the truth of one that has no output left."""
    scored = {own.model for own in roles.values() if own.role is not Role.TRUTH}
    return tuple((model, own.role, name) for name, own in roles.items() for model in own.models if model in scored)


def _without(own: ColumnRole, model: str) -> ColumnRole:
    """Returns the role of a truth that the model leaves to the others that share it."""
    rest = [name for name in own.models if name != model]
    return ColumnRole(own.role, rest[0], tuple(rest[1:])) if own.others else own


def _with_the_model_named(roles: ColumnRoles, column: str) -> ColumnRoles:
    """A lone model has no name, and takes that of its first column once there is another."""
    unnamed = [name for name, own in roles.items() if not own.model and own.role is not Role.TRUTH and name != column]
    return roles | {name: ColumnRole(roles[name].role, unnamed[0]) for name in unnamed}
