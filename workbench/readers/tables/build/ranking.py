"""Building ranking runs: from one table of graded and scored items, or from a run and its judgements."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from workbench.core.datasets import ItemValues, RankingDataset
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Hint, ImportOptions, Missing, Role, Task
from workbench.core.predictions import RankingPredictions
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RankingRun
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import as_feature, distinct_texts
from workbench.readers.tables.cells.ids import may_be_id
from workbench.readers.tables.build.inventory import inventory_of
from workbench.readers.tables.cells.names import names_a_distance, names_output, role_of, stem, strength_of, words
from workbench.readers.tables.build.rows import Gaps, Reading
from workbench.readers.tables.propose.side_roles import SideRoles, side_roles
from workbench.readers.tables.cells.table import SeparateTruth, Table
from workbench.readers.unanswered import check_was_run
from workbench.utils.arrays import Bools, Floats, Ints, any_or_none
from workbench.utils.text import counted, quoted

_GRADE_NAMES = ("relevance", "rel", "relevant", "grade", "judgement", "judgment", "gain")
_KEYS = (Role.QUERY, Role.ITEM, Role.ID)
_USER_NAMES = ("user", "userid", "customerid", "sessionid")


def is_ranking(table: Table, truth: Table | None, options: ImportOptions) -> bool:
    """A column named query may hold a classifier's texts, so it must repeat, and have more beside it."""
    if options.task is not None:
        return options.task == Task.RANKING
    # The weights may be in the truth's file, which has not been joined yet.
    side = side_roles(table, replace(options, columns=tuple(c for c in options.columns if c[0] is not Role.WEIGHT)))
    has_grades = any(set(words(name)) & set(_GRADE_NAMES[:3]) for name in (truth or table).headers)
    if (query := side.get(Role.QUERY)) is None:
        # Beside held-out ratings, scores are predicted ratings unless they come as ranked lists.
        is_ranked = any(map(_names_a_rank, table.columns))
        has_grades = has_grades or (truth is not None and (is_ranked or _lists_only_pairs(truth)))
        return has_grades and Role.ITEM in side and _user_column(table) is not None
    if Role.QUERY in dict(options.columns):
        return True
    if any(names_output(name) and stem(name) == stem(query.name) for name in table.headers):
        return False  # a topic beside a predicted topic
    is_plain = has_grades or Role.ITEM in side or strength_of(query.hint) > 1
    return is_plain and (len(distinct_texts(query)[0]) < table.rows or (truth is not None and Role.ITEM in side))


def ranking_runs(table: Table, truth: Table | None, options: ImportOptions) -> list[RankingRun]:
    """Returns a run for each column of scores, model and split."""
    runs = list(_runs(table, truth, options))
    inventory = inventory_of([table, truth] if truth else [table], runs, options, {})
    return [replace(run, inventory=inventory) for run in runs]


def _runs(table: Table, truth: Table | None, options: ImportOptions) -> Iterator[RankingRun]:
    side = _with_query(table, options)
    if side.pop(Role.WEIGHT, None) and dict(options.columns).get(Role.WEIGHT):
        raise InputError(
            f"{table.path.name} is a ranking, whose queries all count alike.",
            remedy("Leave out ", OptionValue("column", "weight="), "."),
        )
    judged_side = side
    if truth is not None:
        said = tuple((role, name) for role, name in options.columns if name in truth.headers)
        judged_side = _with_query(truth, replace(options, columns=said))
        for each, roles in ((table, side), (truth, judged_side)):
            if Role.ITEM not in roles:
                free = [c for c in each.columns if may_be_id(c) and c not in roles.values() and not c.has_fractions]
                question = "no column names the item, which joins a run to its judgements."
                raise each.ask(question, *(Hint.of(Role.ITEM, column.name) for column in free))
    grades = _grades(truth or table, options)
    queries, (query, judged_query) = _shared_codes(side[Role.QUERY], judged_side[Role.QUERY], in_order=True)
    if Role.ITEM in side:
        items, (item, judged_item) = _shared_codes(side[Role.ITEM], judged_side[Role.ITEM], in_order=False)
    else:
        # Of equal scores the earlier row ranks first.
        items = [f"{table.place_name} {place}" for place in table.origin.places[::-1].tolist()]
        item = judged_item = np.arange(table.rows)[::-1]
    judged = _Pairs(
        judged_query,
        judged_item,
        (grades.indicator if grades.is_indicator else grades.numbers).astype(float),
        judged_side.get(Role.ITEM),
    )
    if truth is not None:
        table = replace(table, separate_truth=_judged_queries(side[Role.QUERY], judged_side[Role.QUERY], query, judged))
    reading, outputs = Reading(table, side, options), _scores(table, grades, options)
    facts = [f"truth from {truth.path.name}"] if truth else []
    for column in outputs:
        is_rank, is_distance = _names_a_rank(column), names_a_distance(column.name)
        values = column.numbers_or_infinite.astype(float)
        results = _Pairs(query, item, -values if is_rank or is_distance else values, side.get(Role.ITEM))
        fields, notes = reading.rows_in_use(Gaps({}, {column: ~results.known}), can_count=False)
        if is_rank:
            notes.append(Note("order-by-rank", "There are no scores, so the order is that of the rank."))
        elif is_distance:
            notes.append(Note("order-by-distance", f'"{column.name}" is a distance, so the lowest ranks first.'))
        else:
            notes += _overruled_ranks(table, results, reading)
        if truth and not np.isin(item, judged_item).any():
            mine, theirs = (quoted(each[Role.ITEM].cell(0)) for each in (side, judged_side))
            message = f"No retrieved item is judged: the run begins {mine}, the judgements {theirs}. Check the ids."
            notes.append(Note("items-unjoined", message))
        for group in reading.groups():
            retrieved, relevant = results.values_in(group.rows), judged.values_in(None if truth else group.rows)
            sought, graded = (np.bincount(each.query, minlength=len(queries)) > 0 for each in (retrieved, relevant))
            if not (sought & graded).any():
                raise InputError(
                    f"{table.path.name}: none of its queries, such as {quoted(side[Role.QUERY].cell(0))}, is judged in "
                    f"{grades.origin.path.name}. Check the files."
                )
            first_row = _first_rows(query, group.rows, len(queries))
            is_unanswered = (first_row >= 0) & graded & ~sought
            is_listed = graded & (first_row >= 0) & (first_row < table.rows - table.added_rows)
            empty, listed = (int(np.count_nonzero(mask)) for mask in (is_unanswered & is_listed, is_listed))
            check_was_run(reading.name_of(group), empty, listed, "query", options.missing)
            is_left_out = is_unanswered & (options.missing is Missing.SKIP)
            own = np.flatnonzero(graded & (first_row >= 0) & ~is_left_out)
            paths = (*table.paths, *(truth.paths if truth else ()))
            run_fields = fields.run | {"position": own, "paths": paths, "left_out": first_row[is_left_out]}
            groups, _ = reading.sampled_groups(first_row[own])
            dataset_fields = fields.dataset | {"source_rows": first_row[own], "groups": groups}
            yield RankingRun(
                **run_fields,
                **reading.described({Role.TRUTH: [grades], Role.SCORE: [column]}, *facts),
                model=" ".join(filter(None, (group.model, column.name * (len(outputs) > 1)))),
                split=group.split,
                notes=(*notes, *_unjudged_note(queries, sought & ~graded)),
                dataset=RankingDataset(
                    **dataset_fields,
                    queries=[queries[index] for index in own],
                    items=items,
                    judged=relevant.of_queries(own, len(queries)),
                ),
                predictions=RankingPredictions(
                    retrieved=retrieved.of_queries(own, len(queries)), unanswered=any_or_none(is_unanswered[own])
                ),
            )


@dataclass(frozen=True, eq=False)
class _Pairs:
    query: Ints
    item: Ints
    value: Floats
    item_column: Column | None

    @property
    def known(self) -> Bools:
        return ~np.isnan(self.value) & (self.query >= 0) & (self.item >= 0)

    def values_in(self, wanted: Bools | None) -> ItemValues:
        rows = np.flatnonzero(self.known if wanted is None else self.known & wanted)
        keys = self.query[rows].astype(np.int64) * (int(self.item.max()) + 1) + self.item[rows]
        order = np.argsort(keys, kind="stable")
        if self.item_column and (same := np.diff(keys[order]) == 0).any():
            raise self.item_column.fault(int(rows[order[np.argmax(same) + 1]]), "comes twice for its query. Keep one")
        return ItemValues(self.query[rows], self.item[rows], self.value[rows])


def _first_rows(query: Ints, among: Bools, count: int) -> Ints:
    """Returns the first of those rows for each of the `count` queries, or -1 for one that is in none."""
    rows = np.flatnonzero(among & (query >= 0))[::-1]
    first = np.full(count, -1)
    first[query[rows]] = rows
    return first


def _judged_queries(own: Column, theirs: Column, query: Ints, judged: _Pairs) -> SeparateTruth:
    """Returns the judged queries in the order of their own file, which is the same for every run."""
    first_row = _first_rows(judged.query, judged.known, max(query.max(), judged.query.max()) + 1)
    rows = np.sort(first_row[first_row >= 0])
    item_of_query = np.append(np.where(first_row >= 0, np.searchsorted(rows, first_row), -1), -1)
    return SeparateTruth({own.name: theirs}, rows, item_of_query[query])


def _names_a_rank(column: Column) -> bool:
    """Then lower is better."""
    return words(column.name)[-1:] in (["rank"], ["position"])


def _overruled_ranks(table: Table, results: _Pairs, reading: Reading) -> Iterator[Note]:
    """As in trec_eval, the order comes from the scores, and ties go by the item's id, whatever the ranks say."""
    column = next((each for each in table.columns if words(each.name) == ["rank"] and each.is_numeric), None)
    if column is None or (ranks := as_feature(column)).labels is not None:
        return
    overruled = 0
    for group in reading.groups():
        rows = np.flatnonzero(group.rows & results.known)
        rows = rows[np.lexsort((ranks.values[rows], results.query[rows]))]
        query, item, score = results.query[rows], results.item[rows], results.value[rows]
        is_ahead = (score[1:] > score[:-1]) | ((score[1:] == score[:-1]) & (item[1:] > item[:-1]))
        is_next = (query[1:] == query[:-1]) & (np.diff(ranks.values[rows]) > 0)
        overruled += len(np.unique(query[1:][is_ahead & is_next]))
    if overruled:
        message = f'In {counted(overruled, "query")} the order differs from that of "{column.name}"'
        advice = remedy("To follow the ranks, add ", Hint.of(Role.SCORE, column.name).option_values())
        yield Note("ranks-overruled", f"{message}: scores decide, and ties go by the item's id.", remedies=(advice,))


def _lists_only_pairs(truth: Table) -> bool:
    """As the held-out clicks of a recommender do: each pair is relevant."""
    side = side_roles(truth, ImportOptions())
    named = {column for column in truth.columns if column.name}
    return named == {side.get(Role.QUERY) or _user_column(truth), side.get(Role.ITEM)}


def _user_column(table: Table) -> Column | None:
    return next((column for column in table.columns if "".join(words(column.name)) in _USER_NAMES), None)


def _with_query(table: Table, options: ImportOptions) -> SideRoles:
    side = side_roles(table, options)
    if (query := side.get(Role.QUERY) or _user_column(table)) is None:
        repeating = [c for c in table.columns if may_be_id(c) and 1 < len(distinct_texts(c)[0]) <= table.rows / 2]
        raise table.ask("no column names the query.", *(Hint.of(Role.QUERY, column.name) for column in repeating))
    return side | {Role.QUERY: query}


def _shared_codes(first: Column, second: Column, *, in_order: bool) -> tuple[list[str], list[Ints]]:
    """The texts of both columns, in order of appearance or else sorted, and each row's index; -1 for an empty cell."""
    parts = [distinct_texts(column) for column in (first, second)]
    # One gap in a column of ids is enough for pandas to write 7 as 7.0.
    parts = [(pc.replace_substring_regex(distinct, r"^(\d+)\.0$", r"\1"), codes) for distinct, codes in parts]
    texts = pc.unique(pa.concat_arrays([distinct for distinct, _ in parts]))
    texts = texts.filter(pc.not_equal(texts, ""))
    texts = texts if in_order else texts.sort()
    return texts.to_pylist(), [
        np.asarray(pc.index_in(distinct, texts).fill_null(-1))[codes] for distinct, codes in parts
    ]


def _grades(table: Table, options: ImportOptions) -> Column:
    if said := dict(options.columns).get(Role.TRUTH):
        column = table.named(said)
    elif _lists_only_pairs(table):
        return table.columns[0].derived("every listed pair", pa.array(np.ones(table.rows)))
    else:
        graded = [c for c in table.columns if set(words(c.name)) & set(_GRADE_NAMES) and not names_output(c.name)]
        plain = [c for c in table.columns if role_of(c.name) is Role.TRUTH and not _names_a_rank(c)]
        named = [column for column in graded if "score" not in words(column.name)] or plain or graded
        named = named or [column for column in table.columns if words(column.name) == ["rating"]]
        if not named and not any(names_output(name) for name in table.headers if name.casefold() != "score"):
            # Some judgements call their grade a score.
            named = [c for c in table.columns if c.name.casefold() == "score" and not c.has_fractions]
        if len(named) != 1:
            grades = named or [c for c in table.columns if c.is_numeric and may_be_id(c) and not _names_a_rank(c)]
            proposals = [
                Hint.of(Role.TRUTH, c.name) for c in grades if role_of(c.name) not in _KEYS and not c.has_fractions
            ]
            advice = remedy("If the judgements are in another file, add ", OptionValue("truth", "FILE"), ".")
            raise table.ask("which column holds the relevance?", *proposals, remedies=[advice])
        column = named[0]
    return column


def _scores(table: Table, grades: Column, options: ImportOptions) -> list[Column]:
    if said := [table.named(name) for role, name in options.columns if role in (Role.SCORE, Role.PREDICTED) and name]:
        return said
    numeric = [column for column in table.columns if column.is_numeric and column is not grades]
    named = [column for column in numeric if names_output(column.name) and not _names_a_rank(column)]
    named = named or [column for column in numeric if {"score", "similarity"} & set(words(column.name))]
    named = [column for column in named if not stem(column.name)] or named
    ranks = [c for c in numeric if _names_a_rank(c) and (names_output(c.name) or words(c.name) == ["rank"])]
    distances = [column for column in numeric if names_a_distance(column.name)]
    if not (named := named or ranks or distances):
        proposals = [Hint.of(Role.SCORE, c.name) for c in numeric if role_of(c.name) not in _KEYS and c.has_fractions]
        raise table.ask("no column holds the scores that rank the items.", *proposals)
    return named


def _unjudged_note(queries: list[str], is_unjudged: Bools) -> Iterator[Note]:
    if is_unjudged.any():
        count, first = counted(int(is_unjudged.sum()), "query"), quoted(queries[int(np.argmax(is_unjudged))])
        yield Note("queries-skipped", f"Skipped {count}: in the run, but not judged (first: {first}).")
