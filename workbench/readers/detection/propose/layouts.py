"""What a file's four numbers mean, where its format does not say."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from workbench.core.box_fields import BoxFormat
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.advice import overruled_by
from workbench.readers.decide import Proposal
from workbench.readers.detection.joining.candidates import BoxCandidates
from workbench.readers.detection.joining.evidence import best_ious, most_that_can_meet
from workbench.readers.detection.joining.pairing import Pairing, PlacedBoxes
from workbench.readers.detection.meeting import MET
from workbench.readers.image_readings import BEATEN, Choice, only
from workbench.utils.arrays import Floats, Ints

# Nearly any numbers make sense as xywh, whereas the other layouts seldom fit by chance.
_STRICTEST_FIRST = (BoxFormat.XYXY, BoxFormat.CXCYWH, BoxFormat.XYWH)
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


@dataclass(frozen=True, eq=False)
class _Sides:
    """Both files, each with its usual layout or none. A box format that names no file reaches the open ones."""

    truth: PlacedBoxes
    predictions: PlacedBoxes

    @classmethod
    def of(cls, pairing: Pairing) -> "_Sides":
        truth, predictions = pairing.truth, pairing.predictions
        if truth.file.layout and not truth.file.layout_is_certain and _is_absurd(truth):
            if predictions.file.format == truth.file.format and not predictions.file.layout_is_certain:
                predictions = _without_layout(predictions)
            truth = _without_layout(truth)
        return cls(truth, predictions)

    @property
    def are_predictions_open(self) -> bool:
        """Whether they have no usual layout, or are the first to leave a choice."""
        file = self.predictions.file
        return file.layout is None or not (self.truth.file.layout is None or file.layout_is_certain)

    @property
    def is_truth_open(self) -> bool:
        file = self.truth.file
        return file.layout is None or not (self.are_predictions_open or file.layout_is_certain)


def true_layout_choices(candidates: BoxCandidates, reading: ImageReading) -> list[Choice]:
    stated = reading.truth_layout or candidates.options.own(candidates.truth(reading).path).box_format
    if stated:
        return only(replace(reading, truth_layout=stated))
    pairing, general = candidates.pairing(replace(reading, layout=None)), candidates.options.box_format
    sides = _Sides.of(pairing)
    if not sides.is_truth_open:
        return only(replace(reading, truth_layout=sides.truth.file.layout))
    possible = _possible_layouts(sides.truth)
    if general and not (sides.are_predictions_open and general not in possible and len(possible) == 1):
        return only(replace(reading, truth_layout=general))
    if sides.predictions.file.layout is None and not reading.layout and len(possible) > 1:
        # Two files that are misread alike still meet each other, so their overlap proves nothing.
        layouts = _undecided(sides.truth, possible)
    else:
        other = sides.predictions.read_as(reading.layout)
        # Where a general box format would go to the predictions, the advice must name this file.
        advice = f"{sides.truth.file.path.name}:LAYOUT" if sides.are_predictions_open else None
        layouts = _layouts(pairing, sides.truth, lambda boxes: best_ious(pairing, boxes, other), possible, advice)
    return [_as_choice(layout, replace(reading, truth_layout=layout.reading)) for layout in layouts]


def layout_choices(candidates: BoxCandidates, reading: ImageReading) -> list[Choice]:
    if reading.layout:
        return only(reading)
    pairing = candidates.pairing(replace(reading, truth_layout=None))
    sides = _Sides.of(pairing)
    if not sides.are_predictions_open:
        return only(replace(reading, layout=sides.predictions.file.layout))
    if candidates.options.box_format:
        return only(replace(reading, layout=candidates.options.box_format))
    ious_under = partial(best_ious, pairing, sides.truth.read_as(reading.truth_layout))
    layouts = _layouts(pairing, sides.predictions, ious_under)
    return [_as_choice(layout, replace(reading, layout=layout.reading)) for layout in layouts]


def _as_choice(layout: Proposal[BoxFormat], reading: ImageReading) -> Choice:
    return Proposal(reading, layout.evidence, doubt=layout.doubt, notes=layout.notes)


def _without_layout(boxes: PlacedBoxes) -> PlacedBoxes:
    return replace(boxes, file=replace(boxes.file, layout=None))


def _layouts(
    pairing: Pairing,
    boxes: PlacedBoxes,
    ious_under: Callable[[PlacedBoxes], Floats],
    possible: list[BoxFormat] | None = None,
    overruling_value: str | None = None,
) -> list[Proposal[BoxFormat]]:
    """Returns the layouts by their overlap with the other file, and where that does not tell, those of sound boxes."""
    usual, name, can_meet = boxes.file.layout, boxes.file.path.name, most_that_can_meet(pairing)
    tried = list(BoxFormat) if usual or not possible else possible
    ious = {layout: ious_under(boxes.read_as(layout)) for layout in tried}
    winner = _winner(ious, _TO_CHOOSE, can_meet) if len(ious) > 1 else None

    def chosen(layout: BoxFormat, reason: str, beaten: BoxFormat | None = None) -> list[Proposal[BoxFormat]]:
        message = f"{name} is read as {layout} ({layout.words}), as {reason}."
        note = Note("box-format", message, remedies=(overruled_by("box_format", overruling_value),))
        return [Proposal(layout, 0, notes=(note,)), *([Proposal(beaten, BEATEN)] if beaten else [])]

    if usual is None and winner:
        return chosen(winner, "its boxes then meet the other file's by far the best")
    if usual is None:
        possible = possible or _possible_layouts(boxes)
        if len(possible) == 1:
            return chosen(possible[0], "no other layout gives sound boxes")
        return sorted(_undecided(boxes, possible), key=lambda layout: -(ious[layout.reading] >= MET).sum())
    if winner is None or winner is usual:
        return [Proposal(usual, 0)]
    if can_meet >= _FEWEST_TO_OVERRULE and _winner(ious, _TO_OVERRULE, can_meet) is winner:
        return chosen(winner, f"its boxes then meet the other file's far better than as {usual}", usual)
    message = f"{name} is read as {usual}, though its boxes would fit better as {winner}."
    advice = remedy("If that is their layout, add ", OptionValue("box_format", str(winner)), ".")
    note = Note("box-format-doubtful", message, remedies=(advice,))
    return [Proposal(usual, 0, notes=(note,)), Proposal(winner, BEATEN)]


def _winner(ious: Mapping[BoxFormat, Floats], bar: _Bar, can_meet: int) -> BoxFormat | None:
    for layout, own in ious.items():
        if all(bar.is_cleared(own, competitor, can_meet) for other, competitor in ious.items() if other is not layout):
            return layout
    return None


def _undecided(boxes: PlacedBoxes, possible: list[BoxFormat]) -> list[Proposal[BoxFormat]]:
    choices = " or ".join(f"{layout} ({layout.words})" for layout in possible)
    doubt = f"{boxes.file.path.name}: the four numbers of a box may be {choices}, and the boxes do not show which."
    faults = _faults(boxes)
    ordered = sorted(possible, key=lambda layout: (faults[layout] > 0, _STRICTEST_FIRST.index(layout)))
    return [Proposal(layout, 0, doubt=doubt) for layout in ordered]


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
