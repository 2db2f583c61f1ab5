"""What a file's four numbers mean, where its format does not say."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.core.box_import import BoxOptionError
from workbench.core.notes import Note
from workbench.core.options import BoxFormat, ImportOptions
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.advice import overruled_by
from workbench.readers.detection.evidence import MET, best_ious, most_that_can_meet
from workbench.readers.detection.pairing import Pairing, PlacedBoxes
from workbench.utils.arrays import Floats, Ints

_MEANINGS = {
    BoxFormat.XYWH: "left, top, width, height",
    BoxFormat.XYXY: "left, top, right, bottom",
    BoxFormat.CXCYWH: "centre, width, height",
}
_BY_FAR = 4  # times as many objects as favour any other layout
_MARGIN = 0.1  # of IoU, for an object to favour a layout
_OVERHANG = 0.1  # of a box's own side: more than a careless annotator or an unclipped detector leaves
_BOXES_JUDGED = 5_000
_ENOUGH_FOR_A_TREND = 30


@dataclass(frozen=True)
class _Bar:
    """The evidence that a layout needs."""

    iou: float
    objects: int
    share: float  # of the objects that could be met

    def is_cleared(self, ious: Floats, competitor: Floats, possible: int) -> bool:
        wins = ((ious >= self.iou) & (ious > competitor + _MARGIN)).sum()
        losses = ((competitor >= MET) & (competitor > ious + _MARGIN)).sum()
        return bool(wins >= max(_BY_FAR * losses, min(self.objects, max(possible, 1)), self.share * possible))


_TO_CHOOSE = _Bar(MET, 3, 0.02)
# To overrule a default the boxes must fit tightly, or a model that misplaces them might be improved by chance.
_TO_OVERRULE = _Bar(0.75, 5, 0.15)
_FEWEST_TO_OVERRULE = 3


def settle_layouts(pairing: Pairing, options: ImportOptions) -> tuple[Pairing, PlacedBoxes | None]:
    """Returns the pairing with both layouts known, and the boxes that a general box format applies to.

    That is each file without a default; failing that the predictions, or else the truth, if they leave a choice.
    A layout that is given for one file holds for that file, whatever its format.
    """
    truth, predictions, given = pairing.truth, pairing.predictions, options.box_format
    per_file = replace(options, box_format=None)
    of_truth, of_predictions = (per_file.for_file(boxes.file.path).box_format for boxes in (truth, predictions))
    notes: list[Note] = []
    if truth.file.layout and not truth.file.layout_is_certain and _is_absurd(truth):
        truth = replace(truth, file=replace(truth.file, layout=None))
        if predictions.file.format == truth.file.format and not predictions.file.layout_is_certain:
            predictions = replace(predictions, file=replace(predictions.file, layout=None))
    truth_is_open, predictions_are_open = truth.file.layout is None, predictions.file.layout is None
    means_predictions = predictions_are_open or not (truth_is_open or predictions.file.layout_is_certain)
    means_truth = truth_is_open or not (means_predictions or truth.file.layout_is_certain)

    if of_truth:
        truth = truth.stated_as(of_truth)
    elif means_truth:
        possible = _possible_layouts(truth)
        if given and not (means_predictions and given not in possible and len(possible) == 1):
            truth = truth.stated_as(given)
        elif predictions_are_open and not of_predictions and len(possible) > 1:
            # Two files that are misread alike still meet each other, so their overlap proves nothing.
            raise _question(truth, possible)
        else:
            other = predictions.read_as(of_predictions) if of_predictions else predictions
            # Where a general box format would go to the predictions, the advice must name this file.
            value = f"{truth.file.path.name}:LAYOUT" if means_predictions else None
            truth = _choose(pairing, truth, lambda boxes: best_ious(pairing, boxes, other), notes, possible, value)
    of_predictions = of_predictions or (given if means_predictions else None)
    predictions = _as_polygons_or_poses(pairing, truth, predictions, notes)
    predictions = _with_score_placed(pairing, truth, predictions, of_predictions, notes)
    if of_predictions:
        predictions = predictions.stated_as(of_predictions)
    elif means_predictions:
        predictions = _choose(pairing, predictions, partial(best_ious, pairing, truth), notes)
    used = predictions if means_predictions or of_predictions else truth if means_truth or of_truth else None
    return replace(pairing, truth=truth, predictions=predictions, notes=(*pairing.notes, *notes)), used


def _choose(
    pairing: Pairing,
    boxes: PlacedBoxes,
    ious_under: Callable[[PlacedBoxes], Floats],
    notes: list[Note],
    possible: list[BoxFormat] | None = None,
    overruling_value: str | None = None,
) -> PlacedBoxes:
    """Chooses by the overlap with the other file, and where that does not tell, by which layouts give sound boxes."""
    default, name, can_meet = boxes.file.layout, boxes.file.path.name, most_that_can_meet(pairing)
    layouts = list(BoxFormat) if default or not possible else possible
    ious = {layout: ious_under(boxes.read_as(layout)) for layout in layouts}
    winner = _winner(ious, _TO_CHOOSE, can_meet) if len(ious) > 1 else None
    if default is None:
        reason = "its boxes then meet the other file's by far the best"
        if winner is None:
            possible = possible or _possible_layouts(boxes)
            if len(possible) > 1:
                raise _question(boxes, possible)
            winner, reason = possible[0], "no other layout gives sound boxes"
    elif winner is None or winner is default:
        return boxes
    elif can_meet >= _FEWEST_TO_OVERRULE and _winner(ious, _TO_OVERRULE, can_meet) is winner:
        reason = f"its boxes then meet the other file's far better than as {default}"
    else:
        message = f"{name} is read as {default}, though its boxes would fit better as {winner}."
        advice = remedy("If that is their layout, add ", OptionValue("box_format", str(winner)), ".")
        notes.append(Note("box-format-doubtful", message, remedies=(advice,)))
        return replace(boxes, better_layout=winner)
    message = f"{name} is read as {winner} ({_MEANINGS[winner]}), as {reason}."
    notes.append(Note("box-format", message, remedies=(overruled_by("box_format", overruling_value),)))
    return boxes.read_as(winner)


def _winner(ious: Mapping[BoxFormat, Floats], bar: _Bar, can_meet: int) -> BoxFormat | None:
    for layout, own in ious.items():
        if all(bar.is_cleared(own, competitor, can_meet) for other, competitor in ious.items() if other is not layout):
            return layout
    return None


def _question(boxes: PlacedBoxes, possible: list[BoxFormat]) -> BoxOptionError:
    choices = " or ".join(f"{layout} ({_MEANINGS[layout]})" for layout in possible)
    return BoxOptionError(
        f"{boxes.file.path.name}: the four numbers of a box may be {choices}, and the boxes do not show which.",
        boxes.file.path,
        "box_format",
        possible,
    )


def _as_polygons_or_poses(
    pairing: Pairing, truth: PlacedBoxes, predictions: PlacedBoxes, notes: list[Note]
) -> PlacedBoxes:
    """Rows of one length may be polygons, or boxes with keypoints. They are polygons unless poses fit far better."""
    if predictions.file.as_poses is None:
        return predictions
    poses = replace(predictions, file=predictions.file.as_poses)
    as_polygons, as_poses = (best_ious(pairing, truth, boxes) for boxes in (predictions, poses))
    if not _TO_CHOOSE.is_cleared(as_poses, as_polygons, most_that_can_meet(pairing)):
        return predictions
    message = (
        f"The rows of {predictions.file.path.name} are read as boxes with {poses.file.keypoint_numbers} numbers of "
        'keypoints, as they meet the truth far better so than as polygons. "kpt_shape" in a data.yaml overrules this.'
    )
    notes.append(Note("poses-guessed", message))
    return poses


def _with_score_placed(
    pairing: Pairing, truth: PlacedBoxes, predictions: PlacedBoxes, given: BoxFormat | None, notes: list[Note]
) -> PlacedBoxes:
    """Of five numbers in one unit, the score is the first or the last."""
    if predictions.file.swapped is None:
        return predictions
    numbers, score = predictions.file.swapped
    swapped = replace(predictions, file=replace(predictions.file, numbers=numbers, score=score))

    def objects_met(boxes: PlacedBoxes) -> Iterator[int]:
        for layout in [given] if given else BoxFormat:
            yield int((best_ious(pairing, truth, boxes.read_as(layout)) >= MET).sum())

    usual, other, can_meet = max(objects_met(predictions)), max(objects_met(swapped)), most_that_can_meet(pairing)
    is_last = predictions.file.layout is not None
    if swap := other >= 2 * usual + max(min(_TO_CHOOSE.objects, can_meet / 2), _TO_CHOOSE.share * can_meet, 1):
        reason = "as the boxes then meet the truth far better"
    elif not is_last and usual <= 2 * other:
        reason = "as is usual; the boxes do not confirm it"
    else:
        return predictions
    end = "last" if is_last != swap else "first"
    notes.append(
        Note("score-column", f"In {predictions.file.path.name} the score is taken as the {end} number, {reason}.")
    )
    return swapped if swap else predictions


def _faults(boxes: PlacedBoxes) -> dict[BoxFormat, float]:
    """Under each layout, how many boxes leave the image; one that is inside out counts thrice."""
    rows = _judged_rows(boxes)
    sizes = boxes.sizes[boxes.image[rows]]
    faults = {}
    for layout in BoxFormat:
        corner, extent = np.hsplit(boxes.read_as(layout).xywh(rows), 2)
        slack = _OVERHANG * abs(extent)
        outside = (corner < -slack) | ((sizes > 0) & (corner + extent > sizes + slack))
        faults[layout] = float(np.where((extent <= 0).any(axis=1), 3, outside.any(axis=1)).sum())
    return faults


def _judged_rows(boxes: PlacedBoxes) -> Ints:
    rows = np.flatnonzero(boxes.image >= 0)
    return rows[:: len(rows) // _BOXES_JUDGED + 1]


def _possible_layouts(boxes: PlacedBoxes) -> list[BoxFormat]:
    faults, rows = _faults(boxes), _judged_rows(boxes)
    allowed = 3 * min(faults.values()) + max(1, len(rows) / 100)
    possible = [layout for layout in BoxFormat if faults[layout] <= allowed]
    if BoxFormat.XYXY in possible and len(rows) >= _ENOUGH_FOR_A_TREND and _rise_together(boxes.file.numbers[rows]):
        return [BoxFormat.XYXY]
    return possible


def _rise_together(numbers: Floats) -> bool:
    """A right edge always passes the left one and moves with it. A width has no reason to."""
    if (numbers[:, 2:] < numbers[:, :2]).mean() > 0.01:
        return False
    with np.errstate(all="ignore"):
        return all(np.corrcoef(numbers[:, axis], numbers[:, axis + 2])[0, 1] > 0.3 for axis in (0, 1))


def _is_absurd(boxes: PlacedBoxes) -> bool:
    """Whether the default throws many boxes out of the image, while another layout throws out next to none."""
    faults, count = _faults(boxes), len(_judged_rows(boxes))
    default = boxes.file.layout or BoxFormat.XYWH
    return faults[default] >= max(3, count / 10) and min(faults.values()) <= count / 100
