"""The order of the selected items while they are being reviewed, and what is said of each one's review."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from workbench.evaluation.results.listing import Field
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Changed, Selection, Suspects
from workbench.evaluation.tables.result import TableResult
from workbench.figures.view import FrozenOrder, View, ViewName
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import stage


def unasked_selection(name: ViewName, result: Result | None) -> Selection | None:
    """Returns what the view opens on, or None: the suspects for Review, and what has changed for Compare."""
    if result is None:
        return None
    if name is ViewName.REVIEW and len(result.review.suspects.items):
        return Suspects()
    if name is ViewName.COMPARE and result.baseline and result.pairing(result.baseline):
        worse, better = result.items.change_counts
        return Changed(for_the_better=not worse) if worse or better else None
    return None


def with_unasked_selection(view: View, result: Result | None) -> View:
    """Returns the view with what it opens on, unless something else is selected."""
    return view if view.selection else replace(view, selection=unasked_selection(view.name, result))


def row_order(result: TableResult, view: View) -> Ints:
    return items_in_view(result, view, partial(result.items.in_order, view.selection))


def items_in_view(result: Result, view: View, selected: Callable[[], Ints]) -> Ints:
    """Returns the items in their frozen order if the view has one, and otherwise those that are `selected`."""
    frozen = view.frozen
    items = _thawed(result, frozen) if frozen and frozen.settings == result.settings else selected()
    if view.hides_reviewed and result.verdicts:
        return items[~np.isin(result.items.ids[items], list(result.verdicts))]
    return items


@stage(entries=1)
def _thawed(result: Result, frozen: FrozenOrder) -> Ints:
    return result.items.indices_of(frozen.ids)


def is_reviewed(result: Result, item: int) -> bool:
    return int(result.items.ids[item]) in result.verdicts


def proposal_target(result: Result, view: View, item: int) -> int | None:
    """Returns the item's target if the suspects are selected and it is one of them."""
    if not isinstance(view.selection, Suspects) or (place := result.review.suspects.place_of(item)) is None:
        return None
    return int(result.review.suspects.targets[place])


def review_facts(result: Result, item: int) -> tuple[tuple[str, str], ...]:
    """Returns the item's verdict with its comment, if it has one."""
    if verdict := result.verdicts.get(int(result.items.ids[item])):
        return (("Verdict", verdict.words), *([("Comment", verdict.comment)] if verdict.comment else []))
    return ()


def review_words(result: Result, view: View, item: int) -> str:
    """Returns the item's verdict, or else the one that is proposed for it."""
    if facts := review_facts(result, item):
        return f"✓ {facts[0][1]}"
    proposal = result.review.proposal(item) if isinstance(view.selection, Suspects) else None
    return f"{proposal.words}?" if proposal else ""


def review_fields(result: Result, view: View) -> list[Field]:
    """Returns the columns of verdicts and of tags, each once it has something to show."""

    def reviewed(items: Ints) -> Ints:
        return np.isin(result.items.ids[items], list(result.verdicts)).astype(int)

    def tagged(items: Ints) -> Floats:
        return result.columns.feature(result.columns.tag_column or "").values[items]

    fields = []
    if result.verdicts or isinstance(view.selection, Suspects):
        fields.append(Field("Verdict", partial(review_words, result, view), reviewed))
    if result.tags.names:
        fields.append(Field("Tags", partial(tag_words, result), tagged))
    return fields


def tag_words(result: Result, item: int) -> str:
    return ", ".join(result.causes.names_on(item)) if result.tags.names else ""
