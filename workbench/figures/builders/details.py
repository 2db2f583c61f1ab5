"""Everything about the current row, for the inspector."""

from collections.abc import Iterator

import numpy as np

from workbench.evaluation.results.listing import PLAIN_NUMBER
from workbench.evaluation.selection import Skipped
from workbench.evaluation.study import Study
from workbench.evaluation.tables.result import TableResult
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.details import Details, ModelAnswer, ScoreBar
from workbench.figures.item_order import review_facts, row_order
from workbench.figures.view import View
from workbench.utils.arrays import first_place
from workbench.utils.numbers import format_amount, format_fixed

_TOP_CLASSES = 5

_MOST_COLUMNS = 300


def current_row(result: TableResult, view: View) -> int | None:
    """Returns the index of the view's row, or else of the selection's worst. It is None if there is neither."""
    if isinstance(view.selection, Skipped):
        return None
    if (row := result.items.index_of(view.item)) is not None:
        return row
    rows = row_order(result, view)
    return int(rows[0]) if len(rows) else None


def row_details(result: TableResult, view: View, study: Study) -> Details | Empty:
    if (row := current_row(result, view)) is None:
        return Empty("No row is selected.")
    source, source_row, text = result.run.dataset.source, int(result.items.ids[row]), result.columns.text_column
    shown = result.columns.of_a_row
    others = [
        (name, _as_shown(source.cell(source_row, column)))
        for column, name in enumerate(source.headers[:_MOST_COLUMNS])
        if name in shown and column != text
    ]
    said, verdict = result.items.outcome_words(row)
    return Details(
        result.items.outcome_title(row),
        " · ".join(filter(None, (said, verdict))),
        bars=tuple(_bars(result, row)),
        answers=tuple(_answers(result, row, study)) if study.others else (),
        columns=((source.place_name.capitalize(), str(source.place(source_row) or "none")), *others),
        review=review_facts(result, row),
        text="" if text is None else source.cell(source_row, text),
        picture=result.items.picture(row),
    )


def _as_shown(cell: str) -> str:
    """Fractions are written as numbers are everywhere. Whole numbers may be codes, and stay as they are."""
    return format_amount(float(cell), 7) if "." in cell and PLAIN_NUMBER.fullmatch(cell) else cell


def _is_correct(result: TableResult, row: int) -> bool | None:
    score = result.items.row_score
    return bool(score[row]) if score.dtype == bool else None


def _bars(result: TableResult, row: int) -> Iterator[ScoreBar]:
    """Yields the five best-scored classes, and any true class that is not among them."""
    if not result.classes or (scored := result.items.row_class_scores(row)) is None:
        return
    scores, is_true = scored
    order = np.argsort(-scores, kind="stable")
    shown = [*order[:_TOP_CLASSES], *(index for index in order[_TOP_CLASSES:] if is_true[index])][: 2 * _TOP_CLASSES]
    low, high = min(scores.min(), 0), max(scores.max(), 1)
    for index in shown:
        share = float((scores[index] - low) / (high - low))
        yield ScoreBar(result.classes.names[index], share, format_fixed(float(scores[index]), 3), bool(is_true[index]))


def _answers(result: TableResult, row: int, study: Study) -> Iterator[ModelAnswer]:
    for peer in study.peers(result):
        their_row: int | None = row
        if peer.run is not result.run:
            pairing = result.pairing(peer)
            place = first_place(pairing.own, row)
            their_row = None if place is None else int(pairing.other[place])
        if their_row is None:
            yield ModelAnswer(peer.run.model, model_ink(study, peer), "has no such row", None)
        else:
            said = peer.items.outcome_words(their_row)[0].removeprefix("Predicted ")
            yield ModelAnswer(peer.run.model, model_ink(study, peer), said, _is_correct(peer, their_row))
