"""An image with its objects and detections, and the list of those."""

from dataclasses import replace
from functools import partial

import numpy as np

from workbench.core.geometry import Shape, box_iou, intersection
from workbench.evaluation.results.listing import Field
from workbench.evaluation.selection import FALSE_NEGATIVES, FALSE_POSITIVES, TRUE_POSITIVES, Changed, Outcome
from workbench.figures.choices import Colouring, Layer, ViewerChoices
from workbench.figures.descriptions.box_marks import BoxMark, DifferenceMark, KeyEntry, Stroke
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.framing import around, framed
from workbench.figures.descriptions.palette import IGNORED_COLOUR, TRUTH_COLOUR
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.item_order import proposal_target
from workbench.figures.provenance import conditions_of
from workbench.figures.view import View, image_in_view
from workbench.figures.wording import operating_words
from workbench.tasks.detection.box_styles import LAYERS, STROKES, box_colours, box_key, box_label
from workbench.tasks.detection.clear_errors import clear_errors_first
from workbench.tasks.detection.listings import box_columns, box_listing
from workbench.tasks.detection.outcomes import BoxOutcome, BoxOutcomes
from workbench.tasks.detection.reasons import outcome_title, reason, what_happened
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.detection.shape_errors import pair_regions
from workbench.utils.arrays import Ints
from workbench.utils.text import capitalised, joined, plural

_LABELLED = TRUE_POSITIVES | FALSE_POSITIVES | FALSE_NEGATIVES | {Outcome.LABELLED}
_ASPECT = 1.5
_SAME_PLACE = 0.5  # the IoU of two models' boxes


def annotated_photo(result: DetectionResult, view: View) -> Photo | Empty:
    """Returns the image in view with the run's boxes, the baseline's, or both side by side."""
    is_unchosen = view.image is None
    if is_unchosen:
        view = _at_clearest_error(result, view)
    if (image := image_in_view(result.images, view)) is None:
        return Empty("No image holds the selection at this confidence. Press Esc to clear it.")
    photo = _annotated(result, view, image)
    if is_unchosen and photo.focus and min(photo.source.size) > 0:
        photo = replace(photo, window=framed(photo.focus, _ASPECT, photo.source.size))
    wants_baseline = view.viewer.side_by_side or view.viewer.shows_baseline
    if not wants_baseline or result.baseline is None or not result.pairing(result.baseline):
        return photo
    baseline = result.baseline.against(result)
    beside = _annotated(baseline, _as_seen_by(baseline, result, view), image)
    heading = joined(baseline.run.name, beside.caption)
    beside = replace(
        beside, heading=heading, source=photo.source, focus=photo.focus, window=photo.window, is_baseline=True
    )
    if not view.viewer.side_by_side:
        return beside
    return replace(
        photo,
        heading=joined(result.run.name, photo.caption),
        conditions=conditions_of((result, baseline)),
        beside=beside,
    )


def _at_clearest_error(result: DetectionResult, view: View) -> View:
    """Returns the view at the selection's first error, or as it is if there is none."""
    boxes = result.items.boxes
    numbers = boxes.selected(view.selection)
    if not len(errors := numbers[boxes.is_error(numbers)]):
        return view
    first = errors[[np.argmin(clear_errors_first(boxes, errors))]]
    return replace(view, image=result.images.all.ids[boxes.image(first)[0]], item=int(result.items.ids[first[0]]))


def _as_seen_by(baseline: DetectionResult, result: DetectionResult, view: View) -> View:
    """Returns the view with the baseline's counterparts of the selection and of the current box."""
    selection = Changed(not view.selection.for_the_better) if isinstance(view.selection, Changed) else None
    current = result.items.index_of(view.item)
    theirs = None if current is None else counterpart(result, current, baseline)
    return replace(view, selection=selection, item=None if theirs is None else int(baseline.items.ids[theirs]))


def _annotated(result: DetectionResult, view: View, image: int) -> Photo:
    outcomes, viewer = result.items.boxes, view.viewer
    numbers = outcomes.on_image(image, with_below_threshold=Layer.BELOW_THRESHOLD in viewer.layers)
    current = result.items.index_of(view.item)
    pair = _current_pair(result, view, current)
    boxes = list({box.number: box for box in (*outcomes.describe(numbers.tolist()), *pair)}.values())
    colours = box_colours(boxes, viewer.colouring, result.settings.iou)
    has_both, are_boxes = len(pair) == 2, result.objects.shape is Shape.BOX
    regions = pair_regions(outcomes, *sorted(box.number for box in pair)) if has_both else ()

    bold, classes = {box.number for box in pair}, {box.label for box in pair}
    lit = set() if viewer.shows_all else bold or _selected_with_partners(outcomes, view, numbers, boxes)
    marks = []
    for box, colour in zip(reversed(boxes), reversed(colours), strict=True):
        if box.number in bold:
            mark = _bold_mark(outcomes, box, colour, viewer, is_hollow=bool(regions))
            # The error is the detection's, so its object is drawn as plain truth.
            is_partner = box.is_truth and box.number != current and viewer.colouring is Colouring.IOU
            is_plain = is_partner and box.outcome in FALSE_NEGATIVES
            marks.append(replace(mark, stroke=Stroke.TRUTH, colour=TRUTH_COLOUR) if is_plain else mark)
        elif LAYERS[STROKES[box.outcome]] in viewer.layers:
            mark = _mark(outcomes, box, colour, viewer, is_dimmed=bool(lit) and box.number not in lit)
            marks.append(replace(mark, is_of_another_class=True) if pair and box.label not in classes else mark)
    marks.sort(key=lambda mark: (not mark.dimmed, mark.number == current, mark.stroke.value))
    return Photo(
        source=result.run.dataset.images.photo(image),
        caption=_counts([box.outcome for box in boxes]),
        conditions=operating_words(result),
        boxes=tuple(marks),
        key=_key(box_key(boxes, colours, viewer.colouring), regions, marks),
        iou=result.settings.iou if viewer.colouring is Colouring.IOU else None,
        details=partial(box_details, outcomes),
        table=partial(box_columns, outcomes, numbers),
        verdict=what_happened(outcomes, pair[-1]) if pair else "",
        reason=f"{capitalised(reason(outcomes, pair[-1]))}." if pair else "",
        shared=intersection(*(box.xywh for box in pair)) if has_both and are_boxes else None,
        regions=regions,
        similarity_name=result.objects.similarity_name,
        editable=next((box.number for box in pair if box.is_truth and are_boxes), None),
        focus=around(box.xywh for box in pair) if pair else None,
    )


def _current_pair(result: DetectionResult, view: View, current: int | None) -> list[BoxOutcome]:
    """Returns the current box's partner, if it has one, and then the box."""
    if current is None:
        return []
    box = box_in_view(result, view, current)
    return [result.items.boxes.box(number) for number in (box.partner, box.number) if number is not None]


def _selected_with_partners(outcomes: BoxOutcomes, view: View, numbers: Ints, boxes: list[BoxOutcome]) -> set[int]:
    if view.selection is None:
        return set()
    selected = set(np.intersect1d(numbers, outcomes.selected(view.selection), assume_unique=True).tolist())
    return selected | {box.partner for box in boxes if box.number in selected and box.partner is not None}


def _mark(outcomes: BoxOutcomes, box: BoxOutcome, colour: str, viewer: ViewerChoices, *, is_dimmed: bool) -> BoxMark:
    is_labelled = Layer.LABELS in viewer.layers and box.outcome in _LABELLED and not is_dimmed
    label = box_label(box, viewer.colouring) if is_labelled else ""
    outline = outcomes.outline(box.number)
    return BoxMark(box.number, box.xywh, STROKES[box.outcome], colour, label, dimmed=is_dimmed, outline=outline)


def _bold_mark(
    outcomes: BoxOutcomes, box: BoxOutcome, colour: str, viewer: ViewerChoices, *, is_hollow: bool
) -> BoxMark:
    label, outline = box_label(box, viewer.colouring), outcomes.outline(box.number)
    if box.outcome is Outcome.BELOW_THRESHOLD:
        # Drawn boldly in the colour of its IoU, it would pass for a true positive.
        colour, label = IGNORED_COLOUR, f"{label}: {box.outcome.words.lower()}"
    if box.is_truth and box.outcome is not Outcome.LABELLED:
        label = f"{'missed' if box.outcome is Outcome.MISSED else 'true'}: {label}"
    stroke = STROKES[box.outcome]
    return BoxMark(box.number, box.xywh, stroke, colour, label, bold=True, outline=outline, is_hollow=is_hollow)


def _key(
    usual: tuple[KeyEntry, ...], regions: tuple[DifferenceMark, ...], marks: list[BoxMark]
) -> tuple[KeyEntry, ...]:
    """The regions' entries take the room of those that the image has no use for."""
    if not regions:
        return usual
    strokes = {mark.stroke for mark in marks}
    return (*(each.key_entry for each in regions), *(each for each in usual if each.stroke in strokes))


def box_in_view(result: DetectionResult, view: View, number: int) -> BoxOutcome:
    """Returns the box. Among the suspects, its partner is the object that its proposal is about."""
    box, target = result.items.boxes.box(number), proposal_target(result, view, number)
    return box if target is None else replace(box, partner=None if target < 0 else target)


def box_details(outcomes: BoxOutcomes, number: int) -> str:
    box = outcomes.box(number)
    numbers = [
        f"{name} {value:.3f}"
        for name, value in (("Confidence", box.score), (outcomes.shape.similarity_name, box.iou))
        if not np.isnan(value)
    ]
    why = f"{outcome_title(outcomes, box)}: {reason(outcomes, box)}."
    heading = f"{box.name} ({'truth' if box.is_truth else 'predicted'})"
    return "\n".join(filter(None, (heading, " · ".join(numbers), why)))


def _counts(outcomes: list[Outcome]) -> str:
    tp, fp, fn = (
        sum(each in group for each in outcomes) for group in (TRUE_POSITIVES, FALSE_POSITIVES, FALSE_NEGATIVES)
    )
    return f"{tp:,} TP · {fp:,} FP · {fn:,} FN"


def image_records(result: DetectionResult, view: View) -> Records | Empty:
    if (image := image_in_view(result.images, view)) is None:
        return Empty("No image holds the selection.")
    numbers = result.items.boxes.on_image(image, with_below_threshold=Layer.BELOW_THRESHOLD in view.viewer.layers)
    listing = box_listing(result.items.boxes, numbers, with_image=False)
    name, outcome, confidence, *_ = listing.fields
    ious = np.full(len(numbers), np.nan)
    is_detection = numbers < len(result.run.predictions.detections)
    ious[is_detection] = result.items.boxes.diagnosis.partners(numbers[is_detection])[1]
    by_number = dict(zip(numbers.tolist(), ious.tolist(), strict=True))
    iou = Field(
        result.objects.similarity_name,
        lambda number: "" if np.isnan(by_number[number]) else f"{by_number[number]:.3f}",
        lambda own: np.array([by_number[each] for each in own.tolist()]),
        is_number=True,
        meaning="With the object that the detection took, or competed for",
    )
    return Records(
        f"{plural(result.items.noun).capitalize()} on this image",
        replace(listing, fields=(name, replace(outcome, is_wide=True), confidence, iou)),
    )


def counterpart(result: DetectionResult, number: int, other: DetectionResult) -> int | None:
    """Returns the other model's number for the same object, or for its detection of the same thing in that place."""
    box = result.items.boxes.box(number)
    if not box.is_truth:
        theirs = [
            each for each in other.items.boxes.describe(other.items.boxes.on_image(box.image)) if not each.is_truth
        ]
        alike = [each for each in theirs if each.name == box.name and box_iou(each.xywh, box.xywh) >= _SAME_PLACE]
        if alike:
            return max(alike, key=lambda each: box_iou(each.xywh, box.xywh)).number
        if box.partner is None or box.outcome in (Outcome.BOTH, Outcome.DUPLICATE):
            return None
        number = box.partner
    return other.items.index_of(int(result.items.ids[number]))
