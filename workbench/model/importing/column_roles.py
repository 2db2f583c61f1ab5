"""The role of each column as the import screen shows it, and the answer that states a change of one."""

from dataclasses import dataclass, replace

from workbench.core.options import MODEL_ROLES, Answer, Role
from workbench.core.reading import Reading
from workbench.readers.tables.cells.table import Table


@dataclass(frozen=True)
class ColumnRole:
    role: Role
    model: str = ""  # empty for the only model, and for a role that all models share


ColumnRoles = dict[str, ColumnRole]  # by the column's name, which for a list's elements is the list's


def roles_in(reading: Reading, table: Table) -> ColumnRoles:
    lists = {column.name: column.element.of for column in table.columns if column.element}
    shares_truth = len({model.truth for model in reading.models}) == 1
    roles = {name: ColumnRole(role) for role, name in reading.side}
    for model in reading.models:
        for role, name in model.roles:
            roles[lists.get(name, name)] = ColumnRole(role, "" if role is Role.TRUTH and shares_truth else model.name)
    return roles


def roles_stated_by(answer: Answer) -> ColumnRoles:
    """Returns the roles of an answer that gives no Reading yet."""
    roles = {name: ColumnRole(role) for role, name in answer.columns if name and role is not Role.IGNORE}
    return roles | {name: ColumnRole(role, model) for model, role, name in answer.model_columns}


def with_role(answer: Answer, roles: ColumnRoles, column: str, new: ColumnRole, *, is_one_of_several: bool) -> Answer:
    """Returns the answer in which the column has the new role, and the others keep theirs.

    A column that had the role before loses it, unless there may be several. One that loses its role is ignored, or
    else it would be given that role again.
    """
    roles = {name: own for name, own in roles.items() if own.role in MODEL_ROLES}
    displaced = [] if is_one_of_several else [name for name, own in roles.items() if own == new and name != column]
    if new.model and new.model not in {own.model for own in roles.values()}:
        roles = _with_the_model_named(roles, column)
    roles = {name: own for name, own in roles.items() if name not in (column, *displaced)}
    side = [(role, name) for role, name in answer.columns if role not in MODEL_ROLES and name != column]
    side = [(role, name) for role, name in side if role is not new.role or role is Role.IGNORE]
    if new.role in MODEL_ROLES:
        roles[column] = new
    else:
        side.append((new.role, column))
    if len({own.model for own in roles.values()} - {""}) == 1 and not answer.model_columns:
        roles = {name: ColumnRole(own.role) for name, own in roles.items()}
    shared = [(own.role, name) for name, own in roles.items() if not own.model]
    of_models = [(own.model, own.role, name) for name, own in roles.items() if own.model]
    has_new_truth = new.role is Role.TRUTH
    return replace(
        answer,
        columns=(*shared, *side, *((Role.IGNORE, name) for name in displaced if not has_new_truth)),
        model_columns=tuple(of_models),
        positive=None if has_new_truth else answer.positive,
        label_map=() if has_new_truth else answer.label_map,
    )


def _with_the_model_named(roles: ColumnRoles, column: str) -> ColumnRoles:
    """A lone model has no name, and takes that of its first column once there is another."""
    unnamed = [name for name, own in roles.items() if not own.model and own.role is not Role.TRUTH and name != column]
    return roles | {name: ColumnRole(roles[name].role, unnamed[0]) for name in unnamed}
