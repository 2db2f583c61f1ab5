"""Which columns say that a row of the metadata belongs to a row of a table, or to a query of a ranking."""

from collections.abc import Sequence

from workbench.core.options import ImportOptions, Role
from workbench.core.runs import RankingRun, TableRun
from workbench.readers.metadata.matches import Match
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.ids import NO_ID, Pair, id_keys, is_index, is_permutation, joint_keys
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.joining.keys import Side, best_key, shared_keys
from workbench.utils.text import listed, quoted

_LEAST_OVERLAP = 1e-9  # metadata may cover any share of the rows


def match_rows(run: TableRun, source: Table, metadata: Table, options: ImportOptions) -> Match:
    """Returns the match of the rows of the run's source. Several rows may share one row of the metadata.

    The key is never a row's position.
    """
    is_ranking = isinstance(run, RankingRun)
    roles = (Role.QUERY,) if is_ranking else (Role.ID, Role.IMAGE)
    own_keys = [source.columns[place] for role in roles if (place := run.column_of(role)) is not None]
    taken = run.used_columns | {column.name for column in source.metadata_columns}
    free = own_keys if is_ranking else [column for column in source.columns if column.name not in taken]
    said = {name.casefold() for role in roles for name in options.names_of(role)}
    stated = [column for column in metadata.columns if column.name.casefold() in said]
    if not stated:
        free = [column for column in free if not _is_position(column)]
    keys = shared_keys(Side(free, own_keys), Side(stated or metadata.columns, stated), _LEAST_OVERLAP)
    if key := best_key(keys):
        return _matched(key.pairs)
    return Match.without_key(source.rows, metadata, _no_key(source, metadata, own_keys, is_ranking=is_ranking))


def _is_position(column: Column) -> bool:
    """An index that holds 0 to n may have been reset. One that a split has left with gaps is an id."""
    return is_index(column) and is_permutation(column)


def _matched(pairs: Sequence[Pair]) -> Match:
    wanted, held = joint_keys(pairs)
    for _, theirs in pairs if len(pairs) > 1 else ():
        held[id_keys(theirs)[0] == NO_ID] = NO_ID
    own_first, their_first = (quoted(", ".join(each.cell(0) for each in side)) for side in zip(*pairs, strict=True))
    own_names, their_names = (listed(each.name or "index" for each in side) for side in zip(*pairs, strict=True))
    failure = (
        f"its {their_names} begins {their_first}, and {own_names} of {pairs[0][0].origin.path.name} begins "
        f"{own_first}. Check that the files belong together."
    )
    return Match.of_keys([theirs for _, theirs in pairs], wanted, held, failure)


def _no_key(source: Table, metadata: Table, own_keys: list[Column], *, is_ranking: bool) -> str:
    columns = f"Its columns are {listed(metadata.headers, 12)}."
    if named := [each.name for each in own_keys if not _is_position(each)]:
        return f"it needs a column {quoted(named[0])} with the {'queries' if is_ranking else 'ids'}. {columns}"
    return (
        f"it shares no id with {source.path.name}, and metadata is never joined by position. "
        f'Give both files a column "id". {columns}'
    )
