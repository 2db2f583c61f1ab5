"""The figures of a review: the suspects, the corrections, and what those do to the metrics."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from workbench.core.corrections import ASK_TAG, Correction
from workbench.core.geometry import Box
from workbench.evaluation.results.listing import Field, Listing
from workbench.evaluation.results.result import Result, focus_choices
from workbench.evaluation.review_notes import review_notes
from workbench.evaluation.selection import Suspects
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_ink
from workbench.figures.descriptions.chart import Columns, Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.figures.descriptions.records import Records
from workbench.figures.item_order import items_in_view, review_words
from workbench.figures.view import View
from workbench.figures.wording import thresholds_words, tile_name
from workbench.metrics.registry import METRICS, Metric
from workbench.utils.progress import Progress
from workbench.utils.text import counted, joined, quoted

_BOX_SIDES = ("x", "y", "width", "height")


def suspect_records(result: Result, view: View) -> Records:
    """While the suspects are being reviewed, the list holds still. Its file has those that are still open."""
    suspects = result.review.suspects
    among = view if isinstance(view.selection, Suspects) else replace(view, selection=Suspects(), frozen=None)
    items = items_in_view(result, among, lambda: suspects.items)
    strength = dict(zip(suspects.items.tolist(), suspects.score.tolist(), strict=True))
    is_ranked = len(suspects.score) < 2 or bool(np.ptp(suspects.score))
    strength_field = Field(
        "Strength",
        lambda item: f"{strength[item]:.2f}" if item in strength else "",
        lambda own: np.array([strength.get(each, np.nan) for each in own.tolist()]),
        is_number=True,
        meaning="How firmly the models contradict the label, from 0 to 1. It ranks, and is no probability.",
    )
    fields = (
        Field("Proposed verdict", partial(review_words, result, among), lambda own: np.arange(len(own))),
        *([strength_field] if is_ranked else []),
        *result.items.listing(Suspects()).fields[: 2 if result.images else None],
    )

    def table() -> Columns:
        ranks: Columns = {"rank": np.arange(1, len(suspects.items) + 1), "strength": suspects.score}
        return ranks | _correction_columns(list(map(result.review.proposal, suspects.items.tolist())), result)

    caption = f"{counted(len(items), 'suspect')}, likeliest first"
    if not len(items):
        caption = "No label is contradicted firmly enough to be suspected"
    elif not is_ranked:
        caption = (
            f"{counted(len(items), 'error')}. Nothing tells which of them are wrong labels, so they are not ranked."
        )
    return Records(
        "Suspects", Listing(items, fields), caption, table=table, table_items=suspects.items, selection=Suspects()
    )


def _verdicts_as_they_stand(study: Study) -> tuple[dict[int, Correction], dict[int, str]]:
    """Returns the verdicts with their rows' present numbers, and why some do not apply, by their places in the list."""
    given, runs, tags = study.settings.corrections, study.corrected_runs, study.tags
    places = [place for place, correction in enumerate(given) if not correction.is_tag]
    renumbered = {places[at]: correction for at, correction in runs.renumbered.items()} | dict(tags.renumbered)
    reasons = {places[at]: reason for at, reason in runs.unfit.items()} | dict(tags.unfit)
    verdicts = {
        place: renumbered.get(place, correction)
        for place, correction in enumerate(given)
        if not correction.is_tag or correction.has_tag(ASK_TAG)
    }
    return verdicts, {place: reason for place, reason in reasons.items() if place in verdicts}


def correction_records(result: Result, view: View, study: Study) -> Records | Empty:
    corrections, reasons = _verdicts_as_they_stand(study)
    if not corrections:
        if result.tags.names:
            return Empty("There are tags, but no corrections yet. A .json file of corrections holds the tags too.")
        return Empty("There are no corrections yet. Give an item a verdict, or import corrections in the Review menu.")

    def field(title: str, text: Callable[[int], str]) -> Field:
        return Field(title, text, lambda places: np.unique(list(map(text, places.tolist())), return_inverse=True)[1])

    def status(place: int) -> str:
        return f"Does not apply: {reasons[place]}" if place in reasons else "Applies"

    numbers = {place: number for number, place in enumerate(corrections, 1)}
    fields = (
        Field("#", lambda place: f"{numbers[place]:,}", lambda places: places, is_number=True),
        field(
            "Image" if result.images else result.items.noun.capitalize(),
            lambda at: corrections[at].target,
        ),
        field("Verdict", lambda place: corrections[place].words),
        *([field("Status", status)] if reasons else []),
        field("Comment", lambda place: corrections[place].comment),
    )
    places, is_unfit = np.array(list(corrections)), np.isin(np.arange(max(corrections) + 1), list(reasons))
    listing = Listing(places[::-1], fields, faint=is_unfit, faint_meaning="It is kept, but not applied.")
    caption = counted(len(corrections), "verdict") + (f" · {len(reasons):,} do not apply" if reasons else "")

    def table() -> Columns:
        more = {
            "comment": [each.comment for each in corrections.values()],
            "status": list(map(status, places.tolist())),
        }
        if any(each.row for each in corrections.values()):
            reviews = {own.run.name: own.review for own in study.runs.results}
            more["line_in_file"] = [
                reviews.get(own.run or "", result.review).line_of(own) for own in corrections.values()
            ]
        return _correction_columns(list(corrections.values()), result) | more

    return Records("Corrections", listing, caption, lists_items=False, table=table, table_items=places)


def _correction_columns(corrections: Sequence[Correction | None], result: Result) -> Columns:
    def column(read: Callable[[Correction], object]) -> list[object]:
        return [read(each) if each else None for each in corrections]

    def sides(prefix: str, read: Callable[[Correction], Box | None]) -> Columns:
        boxes = [(each and read(each)) or (None,) * 4 for each in corrections]
        return {prefix + side: [box[at] for box in boxes] for at, side in enumerate(_BOX_SIDES)}

    verdict: Columns = {
        "action": column(lambda each: "ask" if each.is_tag else str(each.action)),
        "old_label": column(lambda each: each.was),
        "new_label": column(lambda each: "" if each.is_tag else each.new_label),
        "instruction": column(lambda each: each.words),
    }
    if result.images:
        # A question about a false positive has no object, so its place stands in.
        place = sides("", lambda each: each.box or (each.detection if each.is_tag else None))
        return {"image": column(lambda each: each.image)} | place | verdict | sides("new_", lambda each: each.to)
    return {"id": column(lambda each: each.id), "row": column(lambda each: each.row and str(each.row))} | verdict


def effect_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    """Returns the headline metrics of each model with and without the corrections, at the same thresholds."""
    if not study.corrections:
        return Empty("The original and the corrected metrics stand side by side here, once a label has been corrected.")
    before, after = study.original.of_class_in_view, study.corrected.of_class_in_view
    if before is None or after is None:
        return Empty("There is nothing of the class in view here. Choose another, or all classes.")
    originals = {result.run.name: result for result in before.results}
    results = [result for result in after.peers(after.result) if result.run.name in originals]
    rows, table = [], defaultdict[str, list[Any]](list)
    for result in results:
        for key in result.headline:
            old, new = originals[result.run.name].metrics[key], result.metrics[key]
            name = f"{result.run.model}: {tile_name(result, key)}" if after.others else tile_name(result, key)
            rows.append(_effect(name, METRICS[key], old, new, model_ink(after, result)))
            for title, value in (("run", result.run.name), ("metric", key), ("original", old), ("corrected", new)):
                table[title].append(value)
    notes = review_notes(study.corrected)
    warning = " ".join(note.message for note in notes if note.code in ("corrections-applied", "label-error-rate"))
    of_class = f"Class {quoted(study.settings.focus)}" if study.settings.focus in focus_choices(study.result) else ""
    caption = joined(of_class, "Change is corrected − original", thresholds_words(results))
    headings = ("Metric", "Original", "Corrected", "Change")
    title = "Original and corrected metrics"
    return Estimates(title, caption, headings, tuple(rows), "Change", dict(table), 0, warning=warning)


def _effect(name: str, metric: Metric, old: float | None, new: float | None, ink: int) -> Estimate:
    write, change = metric.column_format((old, new)), None if old is None or new is None else new - old
    cells = ((write(old), old), (write(new), new), ("" if change is None else metric.format_change(change), change))
    return Estimate(name, cells, change if metric.style == "rate" else None, ink=ink)
