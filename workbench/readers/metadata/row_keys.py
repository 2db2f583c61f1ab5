"""Which columns say that a row of the metadata belongs to a row of a table, or to a query of a ranking."""

from collections.abc import Iterator

from workbench.core.options import ImportOptions, Role
from workbench.core.runs import RankingRun, TableRun
from workbench.readers.metadata.matches import Match
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.ids import (
    MOST_COLUMNS_IN_A_KEY,
    NO_ID,
    Pair,
    are_unique,
    id_keys,
    is_index,
    is_permutation,
    joint_keys,
    may_be_id,
    namesakes,
)
from workbench.readers.tables.cells.names import names_an_id, role_of
from workbench.readers.tables.cells.table import Table
from workbench.utils.text import listed, quoted

_COLUMNS_TRIED = 20


def match_rows(run: TableRun, source: Table, metadata: Table, options: ImportOptions) -> Match:
    """Returns the match of the rows of the run's source. Several rows may share one row of the metadata.

    The key is the first of these that exists, and never a row's position:

    1. The column that the user names as the id, or in a ranking as the query.
    2. A column that both have, and that is named as an id or holds the images or the queries.
    3. The run's id, beside a column of another name that holds the same ids.
    4. Any other column that both have and that tells the metadata's rows apart, or else a few such together.
    """
    is_ranking = isinstance(run, RankingRun)
    roles = (Role.QUERY,) if is_ranking else (Role.ID, Role.IMAGE)
    own_keys = [source.columns[place] for role in roles if (place := run.column_of(role)) is not None]
    taken = run.used_columns | {each.name for each in source.metadata_columns}
    free = own_keys if is_ranking else [each for each in source.columns if each.name not in taken]
    shared = [pair for pair in namesakes(free, metadata.columns) if pair[0] in own_keys or may_be_id(pair[0])]
    said = {name.casefold() for role in roles for name in options.names_of(role)}
    stated = [each for each in metadata.columns if each.name.casefold() in said]
    usable = [pair for pair in shared if not _is_position(pair[0])]

    stages = (
        [[(own, theirs)] for theirs in stated for own in [o for o, t in shared if t is theirs] or own_keys],
        [[pair] for pair in usable if pair[0] in own_keys and not is_index(pair[0])],
        sorted(
            ([pair] for pair in usable if names_an_id(pair[0].name) or is_index(pair[0])),
            key=lambda pairs: is_index(pairs[0][0]),
        ),
        _under_other_names(own_keys, [each for each in metadata.columns if each not in dict(shared).values()]),
        _by_other_columns(usable),
    )
    for stage in stages:
        if matches := list(map(_matched, stage)):
            joining = [match for match in matches if match.count]
            return next((match for match in joining if are_unique(match.first_rows)), (joining or matches)[0])
    return Match.without_key(source.rows, metadata, _no_key(source, metadata, own_keys, is_ranking=is_ranking))


def _is_position(column: Column) -> bool:
    """An index that holds 0 to n may have been reset. One that a split has left with gaps is an id."""
    return is_index(column) and is_permutation(column)


def _under_other_names(own_keys: list[Column], others: list[Column]) -> Iterator[list[Pair]]:
    """Any two columns of small numbers share values, so numbers must be named as the same kind of key."""
    for own in own_keys:
        for theirs in others[:_COLUMNS_TRIED] if not _is_position(own) else ():
            if not may_be_id(theirs) or (is_index(theirs) and theirs.is_numeric):
                continue
            are_named_alike = role_of(theirs.name) in (role_of(own.name), Role.ID) and role_of(theirs.name) is not None
            is_beyond_chance = not own.is_numeric or (names_an_id(theirs.name) and not is_permutation(own))
            if are_named_alike or (is_beyond_chance and _matched([(own, theirs)]).count):
                yield [(own, theirs)]


def _by_other_columns(shared: list[Pair]) -> Iterator[list[Pair]]:
    plain = [pair for pair in shared[:_COLUMNS_TRIED] if not any(each.has_fractions for each in pair)]
    singles = [[pair] for pair in plain if are_unique(id_keys(pair[1])[0])]
    yield from singles
    if plain and not singles:
        keys = (plain[:count] for count in range(2, min(len(plain), MOST_COLUMNS_IN_A_KEY) + 1))
        yield next((pairs for pairs in keys if are_unique(joint_keys(pairs)[1])), plain[:MOST_COLUMNS_IN_A_KEY])


def _matched(pairs: list[Pair]) -> Match:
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
