"""Which column holds the truth. The first of these that applies decides:

1. The column that the user names.
2. The column whose name says so most plainly: y_true before true_label, and that before label.
3. A column with a domain's name, such as Churn or price, if the values show it. A note then says why.

With a separate truth, only that file's columns count.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from workbench.core.notes import Note
from workbench.core.options import Hint, ImportOptions, Role
from workbench.readers.advice import TRUTH_ELSEWHERE, overruled_by
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.names import (
    names_an_aside,
    names_an_outcome,
    names_output,
    role_of,
    stem,
    strongest,
    words,
)
from workbench.readers.tables.cells.spelling import is_whole_number, label_key
from workbench.readers.tables.cells.table import Table
from workbench.readers.tables.propose.evidence import (
    Values,
    are_equivalent,
    forecast_skill,
    label_skill,
    score_skill,
    shared_labels,
)
from workbench.utils.text import listed

_COLUMNS_SEEN, _OUTPUTS_SEEN = 300, 5
# Less skill than this is no evidence: Cohen's kappa, 2 AUC - 1, and R².
_LEAST_KAPPA, _LEAST_SEPARATION, _LEAST_R_SQUARED = 0.15, 0.1, 0.2
_ROWS_THAT_SHOW_SKILL = 20


@dataclass(frozen=True)
class Truth:
    column: Column
    guess: Note | None = None


@dataclass(frozen=True)
class _Fit:
    values: Values
    skill: float
    reason: str

    @property
    def is_words(self) -> bool:
        return self.values.numbers is None


def find_truth(table: Table, free: Sequence[Column], said_outputs: Sequence[Column], options: ImportOptions) -> Truth:
    """Returns the truth, or raises ColumnsError. `free` are the columns that have no other role yet."""
    names = options.names_of(Role.TRUTH)
    if len(names) > 1:
        proposals = [Hint.of(Role.TRUTH, name) for name in names]
        raise table.ask("several columns are the truth only if each holds 0 or 1.", *proposals)
    if names:
        return Truth(table.named(names[0], Role.TRUTH))
    if options.denies(Role.TRUTH):
        raise table.ask("no column is the truth.", remedies=[TRUTH_ELSEWHERE])

    eligible = set(table.columns_for(Role.TRUTH))
    candidates = [column for column in free if column in eligible and not column.element]
    if named := strongest([column for column in candidates if role_of(column.hint) is Role.TRUTH]):
        if len(named) > 1:
            proposals = [Hint.of(Role.TRUTH, column.name) for column in named]
            raise table.ask(f"{listed(c.name for c in named)} could each be the truth column.", *proposals)
        return Truth(named[0])

    own = set(table.own_columns)
    outputs = said_outputs or [column for column in free if column in own and _looks_like_output(column)]
    if guess := _guess(table, [column for column in candidates if column not in outputs], outputs):
        column, reason = guess
        message = f'"{column.name}" was taken for the truth, as {reason}.'
        return Truth(column, Note("truth-guessed", message, remedies=(overruled_by("column", "truth=NAME"),)))
    raise table.ask("no column is named like the truth.", remedies=[] if table.truth_path else [TRUTH_ELSEWHERE])


def _looks_like_output(column: Column) -> bool:
    is_numbered = re.fullmatch(r"p?\d+", column.name) is not None
    return names_output(column.hint) or ((is_numbered or "score" in words(column.name)) and column.is_shares)


def _guess(table: Table, candidates: Sequence[Column], outputs: Sequence[Column]) -> tuple[Column, str] | None:
    """Returns the column and the reason, or None unless one column stands out."""
    candidates = candidates[-_COLUMNS_SEEN:]
    stems = {stem(output.name): output for output in outputs}
    inside = [column for column in candidates if stem(column.written_name) in stems.keys() - {""}]
    if len(inside) == 1:
        return inside[0], f'its name is in "{stems[stem(inside[0].written_name)].name}"'

    output_values = list(filter(None, (Values.of(output.sampled) for output in outputs[:_OUTPUTS_SEEN])))
    headers = {label_key(each) for name in table.headers for each in (name, *words(name)[-1:])}
    fits = {}
    for column in candidates:
        if (values := Values.of(column.sampled)) and (fit := _fit(values, output_values, headers)):
            fits[column] = fit
    if not fits and len(candidates) == 1 and table.rows < _ROWS_THAT_SHOW_SKILL:
        fits = _fit_of_kind(candidates[0], output_values)
    chosen = _clear_winner(table, fits, outputs)
    return (chosen, fits[chosen].reason) if chosen and not names_an_aside(chosen.name) else None


def _clear_winner(table: Table, fits: dict[Column, _Fit], outputs: Sequence[Column]) -> Column | None:
    """Many features hold 0 and 1, or follow a quantity, so a fit alone is not enough."""
    if outcomes := [column for column in fits if names_an_outcome(column.written_name)]:
        best, *rest = sorted(outcomes, key=lambda column: -fits[column].skill)
        # A copy in other words is no second candidate.
        competitors = [c for c in fits if c is not best and not are_equivalent(fits[c].values, fits[best].values)]
        leads = all(
            fits[best].skill > fits[competitor].skill * (2 if competitor in rest else 1) for competitor in competitors
        )
        return best if leads else None

    places = {table.columns.index(output) + step for output in outputs for step in (-1, 1)}
    beside = [column for column in fits if table.columns.index(column) in places or column in table.truth_columns]
    for chosen in ([column for column in fits if fits[column].is_words], beside):
        if len(chosen) == 1:
            return chosen[0]
    return None


def _fit(values: Values, outputs: Sequence[Values], headers: set[str]) -> _Fit | None:
    are_words = not values.has_fractions and not all(map(is_whole_number, values.labels))
    if are_words and len(values.labels) > 1 and headers.issuperset(values.labels):
        return _Fit(values, 1, "other columns are named after its values")
    for output in outputs:
        kappa = label_skill(values, output)
        if shared_labels(values, output) >= 0.5 and (are_words or _LEAST_KAPPA < kappa < 1):
            return _Fit(values, kappa, f'it shares its values with "{output.column.name}"')
    for output in outputs:
        if output.has_fractions and (separation := score_skill(values, output)) > _LEAST_SEPARATION:
            return _Fit(values, separation, f'it has two values, which "{output.column.name}" tells apart')
        if _LEAST_R_SQUARED < (r_squared := forecast_skill(values, output)) < 1:
            return _Fit(values, r_squared, f'"{output.column.name}" follows it')
    return None


def _fit_of_kind(column: Column, outputs: Sequence[Values]) -> dict[Column, _Fit]:
    """Too few rows cannot show skill. The only candidate then fits if it has two values, beside probabilities."""
    values = Values.of(column.sampled)
    if values is None or not values.is_binary or not any(output.is_shares for output in outputs):
        return {}
    return {column: _Fit(values, 0, "it has two values, and no other column could be")}
