"""The Readings of a ranking: one table of graded and scored items, or a run beside its judgements."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Role, Task
from workbench.core.reading import ModelColumns, Reading
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.decide import Proposal
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.ids import may_be_id
from workbench.readers.tables.cells.names import names_a_distance, names_output, role_of, stem, strength_of, words
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.side_roles import SideRoles, side_roles

_GRADE_NAMES = ("relevance", "rel", "relevant", "grade", "judgement", "judgment", "gain")
_USER_NAMES = ("user", "userid", "customerid", "sessionid")
_KEYS = (Role.QUERY, Role.ITEM)
_MOST_CHOICES = 3


def is_ranking(table: Table, truth: Table | None, options: ImportOptions) -> bool:
    """A column named query may hold a classifier's texts, so it must repeat, and have more beside it."""
    if options.task is not None:
        return options.task == Task.RANKING
    side = _side_of(table, options)
    has_grades = any(set(words(name)) & set(_GRADE_NAMES[:3]) for name in (truth or table).headers)
    query = side.get(Role.QUERY)
    if query is None:
        # Beside held-out ratings, scores are predicted ratings unless they come as ranked lists.
        is_ranked = any(map(_names_a_rank, table.columns))
        has_grades = has_grades or (truth is not None and (is_ranked or _lists_only_pairs(truth)))
        return has_grades and Role.ITEM in side and _user_column(table) is not None
    if options.states(Role.QUERY):
        return True
    if any(names_output(name) and stem(name) == stem(query.name) for name in table.headers):
        return False  # a topic beside a predicted topic
    is_plain = has_grades or Role.ITEM in side or strength_of(query.hint) > 1
    return is_plain and (len(distinct_texts(query)[0]) < table.rows or (truth is not None and Role.ITEM in side))


def ranking_proposals(table: Table, truth: Table | None, options: ImportOptions) -> list[Proposal[Reading]]:
    """Returns one Reading if the names settle every role, and else one for each likely choice of columns."""
    if options.names_of(Role.WEIGHT):
        advice = remedy("Leave out ", OptionValue("column", "weight="), ".")
        raise InputError(f"{table.path.name} is a ranking, whose queries all count alike.", advice)
    side = side_roles(table, options)
    side.pop(Role.WEIGHT, None)
    judged = _side_of(truth, options) if truth else side
    choices = {
        "names the query": _queries(table, side),
        "names the item, which joins a run to its judgements": _items(table, side)
        if truth
        else ([side.get(Role.ITEM)], True),
        "holds the relevance": _grades(truth or table, options),
    }
    (queries, _), (items, _), (grades, _) = choices.values()
    scores, are_scores_named = _scores(table, options)
    lacks = [lack for lack, (_, is_named) in choices.items() if not is_named]
    lacks += [] if are_scores_named else ["holds the scores that rank the items"]
    doubt = f"it is unclear which column {lacks[0]}." if lacks else ""

    proposals = []
    singles = [[column] for column in scores[:_MOST_CHOICES] if not are_scores_named and len(scores) > 1]
    score_sets = [scores, *singles] if len(scores) <= _MOST_CHOICES else [*singles, scores]
    for (query, item, grade), own in product(
        product(*(c[:_MOST_CHOICES] for c in (queries, items, grades))), score_sets
    ):
        outputs = [column for column in own if column not in (query, item, grade)]
        keys = {role: column for role, column in zip(_KEYS, (query, item), strict=True) if column}
        if outputs and query is not item and (grade is None or grade not in keys.values()):
            reading = _reading(table, side | keys, grade, outputs)
            reading = _with_judgements(reading, keys, truth, judged) if truth else reading
            proposals.append(Proposal(reading, 0, doubt=doubt, notes=tuple(filter(None, map(_order_note, outputs)))))
    if not proposals:
        advice = remedy("If the judgements are in another file, add ", OptionValue("truth", "FILE"), ".")
        raise table.ask(doubt or "no column holds the scores that rank the items.", *([] if truth else [advice]))
    return proposals


def _reading(table: Table, side: SideRoles, grade: Column | None, outputs: Sequence[Column]) -> Reading:
    models = tuple(
        ModelColumns(
            truth=(grade.name,) if grade else (),
            score=column.name,
            lowest_first=_names_a_rank(column) or names_a_distance(column.name),
            name=column.name if len(outputs) > 1 else "",
        )
        for column in outputs
    )
    return Reading(table.path, Task.RANKING, models, tuple((role, side[role].name) for role in Role if role in side))


def _with_judgements(reading: Reading, keys: SideRoles, truth: Table, judged: SideRoles) -> Reading:
    """Returns the Reading with the judgements' columns for the query and the item: by role, or else by name."""
    found = {Role.QUERY: _user_column(truth)} | judged
    join = []
    for role, column in keys.items():
        theirs = found.get(role) or truth.named(column.name)
        join.append((column.name, theirs.name))
    return replace(reading, truth_path=truth.path, join=tuple(join))


def _order_note(column: Column) -> Note | None:
    if _names_a_rank(column):
        return Note("order-by-rank", "There are no scores, so the order is that of the rank.")
    if names_a_distance(column.name):
        return Note("order-by-distance", f'"{column.name}" is a distance, so the lowest ranks first.')
    return None


def _side_of(table: Table, options: ImportOptions) -> SideRoles:
    """Some of the stated columns may be in the other file."""
    headers = {"", *map(str.casefold, table.headers)}
    return side_roles(
        table, ImportOptions(columns=tuple(own for own in options.columns if own[1].casefold() in headers))
    )


# Each of these returns the columns that may have the role, and whether a name settles it.


def _queries(table: Table, side: SideRoles) -> tuple[Sequence[Column | None], bool]:
    if query := side.get(Role.QUERY) or _user_column(table):
        return [query], True
    counts = {column: len(distinct_texts(column)[0]) for column in table.columns if column.name and may_be_id(column)}
    return [column for column, count in counts.items() if 1 < count <= table.rows / 2], False


def _items(table: Table, side: SideRoles) -> tuple[Sequence[Column | None], bool]:
    if Role.ITEM in side:
        return [side[Role.ITEM]], True
    free = [column for column in table.columns if column.name and may_be_id(column) and column not in side.values()]
    return [column for column in free if not column.has_fractions and not _names_a_rank(column)], False


def _grades(table: Table, options: ImportOptions) -> tuple[Sequence[Column | None], bool]:
    """None stands for judgements that list only relevant pairs."""
    if stated := options.names_of(Role.TRUTH):
        return [table.named(stated[0])], True
    if _lists_only_pairs(table):
        return [None], True
    columns = [column for column in table.columns if column.name and not _names_a_rank(column)]
    graded = [
        column for column in columns if set(words(column.name)) & set(_GRADE_NAMES) and not names_output(column.name)
    ]
    named = [column for column in graded if "score" not in words(column.name)]
    named = named or [column for column in columns if role_of(column.name) is Role.TRUTH] or graded
    named = named or [column for column in columns if words(column.name) == ["rating"]]
    if not named and not any(names_output(name) for name in table.headers if name.casefold() != "score"):
        # Some judgements call their grade a score.
        named = [column for column in columns if column.name.casefold() == "score" and not column.has_fractions]
    others = [c for c in columns if c.is_numeric and role_of(c.name) is None and not c.has_fractions]
    return named or others, len(named) == 1


def _scores(table: Table, options: ImportOptions) -> tuple[list[Column], bool]:
    if stated := [*options.names_of(Role.SCORE), *options.names_of(Role.PREDICTED)]:
        return list(map(table.named, stated)), True
    numeric = [column for column in table.columns if column.is_numeric and column.name]
    named = [column for column in numeric if names_output(column.name) and not _names_a_rank(column)]
    named = named or [column for column in numeric if {"score", "similarity"} & set(words(column.name))]
    named = [column for column in named if not stem(column.name)] or named
    ranks = [c for c in numeric if _names_a_rank(c) and (names_output(c.name) or words(c.name) == ["rank"])]
    named = named or ranks or [column for column in numeric if names_a_distance(column.name)]
    return named or [column for column in numeric if role_of(column.name) is None and column.has_fractions], bool(named)


def _names_a_rank(column: Column) -> bool:
    return words(column.name)[-1:] in (["rank"], ["position"])


def _lists_only_pairs(truth: Table) -> bool:
    """As the held-out clicks of a recommender do: each pair is relevant."""
    side = side_roles(truth, ImportOptions())
    named = {column for column in truth.columns if column.name}
    return named == {side.get(Role.QUERY) or _user_column(truth), side.get(Role.ITEM)}


def _user_column(table: Table) -> Column | None:
    return next((column for column in table.columns if "".join(words(column.name)) in _USER_NAMES), None)
