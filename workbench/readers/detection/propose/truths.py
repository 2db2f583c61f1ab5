"""Which of a project's truths, or which split of a data set, the predictions belong to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.options import Split
from workbench.core.reading_errors import NothingPairsError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.decide import Proposal
from workbench.readers.detection.box_input import BoxInput
from workbench.readers.detection.joining.candidates import BoxCandidates
from workbench.readers.detection.joining.evidence import most_objects_met, most_that_can_meet
from workbench.readers.detection.propose.image_pairs import pairing_choices
from workbench.readers.detection.propose.text_fields import field_choices
from workbench.readers.image_readings import BEATEN, Choice, only, undecided
from workbench.readers.image_words import short_path
from workbench.utils.arrays import Bools
from workbench.utils.text import counted

_BY_FAR = 3  # times the share of objects that are met
_FEWEST_MET = 3
_SOME_ARE_MET, _MOST_ARE_MET = 0.1, 0.5
_FEW_IMAGES = 0.1
_NEARLY_AS_FULL = 0.8


@dataclass(frozen=True, eq=False)
class _Fit:
    """How well the predictions fit one truth."""

    reading: ImageReading
    is_joined: Bools  # for each predicted image
    true_images: int
    objects: int  # on the images that joined
    met: int
    can_meet: int
    shapes_apart: int  # the predicted shapes that the truth lacks, and keypoints that only the truth has

    @property
    def overlap(self) -> float:
        """The share of both sides' images that they have in common."""
        joined = int(self.is_joined.sum())
        return joined / max(self.true_images + len(self.is_joined) - joined, 1)

    @property
    def met_share(self) -> float:
        return self.met / max(self.can_meet, 1)

    @property
    def is_good(self) -> bool:
        has_most = 2 * self.is_joined.sum() >= min(self.true_images, len(self.is_joined))
        return bool(has_most) and self.met_share >= _SOME_ARE_MET

    @property
    def is_by_chance(self) -> bool:
        """Whether only a few numbered images have the same names, as they do in any two data sets."""
        return bool(self.is_joined.sum() < _FEW_IMAGES * len(self.is_joined)) and self.met_share < _MOST_ARE_MET

    def suits_better_than(self, other: "_Fit") -> bool:
        """Returns whether it has most of the predicted images too, and more nearly the predicted shapes."""
        has_the_same = 2 * self.is_joined.sum() > other.is_joined.sum() and _BY_FAR * self.met_share >= other.met_share
        return bool(has_the_same) and self.shapes_apart < other.shapes_apart

    def competes_with(self, other: "_Fit") -> bool:
        """Returns whether it claims the same predicted images, and is not merely the same truth in another format."""
        if (
            len(self.is_joined) == len(other.is_joined)
            and 2 * (self.is_joined & other.is_joined).sum() <= self.is_joined.sum()
        ):
            return False
        return self.objects != other.objects or abs(self.met - other.met) > 0.02 * self.met


def truth_choices(candidates: BoxCandidates, siblings: Sequence[ImageReading], reading: ImageReading) -> list[Choice]:
    """The truth is the one that has the predicted images, and whose objects the boxes meet."""
    truths = allowed_truths(candidates.truths, reading)
    is_found = candidates.model.source.root is not None and reading.truth_path is None
    if len(truths) == 1 and not is_found:
        return only(_with_truth(reading, truths[0]))
    # Of two copies of a truth, models that are compared should have the same.
    truths.sort(key=lambda truth: not any(truth.is_at(sibling.truth_path) for sibling in siblings))
    fits = _fits_of_any(candidates, reading, truths)
    if is_found:
        fits = [fit for fit in fits if not fit.is_by_chance]
    if not fits:
        raise NothingPairsError(f"Nearly all the images of {short_path(candidates.model.path)} are in no truth.")

    # COCO has its objects and its poses in two files, on the same images.
    fits = [fit for fit in fits if not any(other.suits_better_than(fit) for other in fits)]
    chosen, rivals = _best_and_rivals(fits)
    if rivals:
        doubt = (
            f"{short_path(candidates.model.path)} fits more than one truth, and the boxes do not show which it is for."
        )
        return undecided([fit.reading for fit in sorted([chosen, *rivals], key=lambda fit: -fit.met_share)], doubt)
    notes = tuple(_notes_on_other_splits(chosen, fits))
    return [
        Proposal(chosen.reading, 0, notes=notes),
        *(Proposal(fit.reading, BEATEN) for fit in fits if fit is not chosen),
    ]


def _notes_on_other_splits(chosen: _Fit, fits: Sequence[_Fit]) -> Iterator[Note]:
    for fit in fits:
        split, path = fit.reading.split, fit.reading.path
        if (
            split
            and fit.is_good
            and len(fit.is_joined) == len(chosen.is_joined)
            and not (fit.is_joined & chosen.is_joined).any()
        ):
            message = (
                f"{short_path(path)} also predicts {counted(int(fit.is_joined.sum()), 'image')} of the {split} split."
            )
            advice = remedy("To score those instead, choose ", OptionValue("split", f"{split}=FILE"), ".")
            yield Note("split-unused", message, remedies=(advice,))


def _likeliest_cause(errors: dict[BoxInput, InputError]) -> InputError:
    """A project often has data sets that it never uses, such as those that come with a detector's code."""
    in_use = [error for truth, error in errors.items() if not (truth.source.root and truth.fault)]
    causes = in_use or list(errors.values())
    return next((error for error in causes if not isinstance(error, NothingPairsError)), causes[0])


def allowed_truths(truths: Sequence[BoxInput], reading: ImageReading) -> list[BoxInput]:
    """Returns the truths that what is stated leaves. A split may be stated only to say what the run is."""
    allowed = [truth for truth in truths if truth.is_at(reading.truth_path)] or list(truths)
    if not reading.split:
        return allowed
    wanted = Split.named(reading.split)
    of_split = [truth for truth in allowed if truth.source.split_key == reading.split]
    of_split = of_split or [truth for truth in allowed if wanted and truth.source.split is wanted]
    if not of_split and all(truth.source.split_key for truth in allowed):
        raise InputError(f'{allowed[0].path.name} has no "{reading.split}" split.')
    return of_split or allowed


def _with_truth(reading: ImageReading, truth: BoxInput) -> ImageReading:
    return replace(reading, truth_path=truth.path, split=truth.source.split_key)


def _fits_of_any(candidates: BoxCandidates, reading: ImageReading, truths: Sequence[BoxInput]) -> list[_Fit]:
    """Returns at least one fit, or raises the likeliest cause. A training split is read only if no other fits well."""
    training = [truth for truth in truths if truth.source.split is Split.TRAIN]
    errors: dict[BoxInput, InputError] = {}
    fits = _fits(candidates, reading, [truth for truth in truths if truth not in training], errors)
    if not any(fit.is_good for fit in fits):
        fits += _fits(candidates, reading, training, errors)
    if not fits:
        raise _likeliest_cause(errors)
    return fits


def _best_and_rivals(fits: Sequence[_Fit]) -> tuple[_Fit, list[_Fit]]:
    """Returns the first that the boxes meet and that has most of their images, and those that may as well be meant."""
    best = max(fits, key=lambda fit: (fit.met >= _FEWEST_MET, fit.met_share))
    meeting = [fit for fit in fits if best.met < _FEWEST_MET or _BY_FAR * fit.met_share >= best.met_share]
    fullest = max(fit.overlap for fit in meeting)
    chosen, *others = (fit for fit in meeting if fit.overlap >= _NEARLY_AS_FULL * fullest)
    if chosen.met_share < _SOME_ARE_MET:
        others = [fit for fit in fits if fit is not chosen]
    return chosen, [fit for fit in others if fit.competes_with(chosen)]


def _fits(
    candidates: BoxCandidates, reading: ImageReading, truths: Sequence[BoxInput], errors: dict[BoxInput, InputError]
) -> list[_Fit]:
    """Returns the fit of each truth that has some of the images, and notes the errors of the others."""
    fits = []
    for truth in truths:
        own = _with_truth(reading, truth)
        try:
            likeliest = pairing_choices(candidates, field_choices(candidates, own)[0].reading)[0].reading
            join, pairing = candidates.join(likeliest), candidates.pairing(likeliest)
        except InputError as error:
            errors[truth] = error
            continue
        file = pairing.truth.file
        is_counted = np.isin(file.image, join.positions) & (True if file.crowd is None else ~file.crowd)
        met = most_objects_met(pairing), most_that_can_meet(pairing)
        true_shapes, shapes = file.shapes.held, pairing.predictions.file.shapes.held
        shapes_apart = len(shapes - true_shapes) + (Shape.KEYPOINTS in true_shapes - shapes)
        fits.append(_Fit(own, join.positions >= 0, len(join.truth), int(is_counted.sum()), *met, shapes_apart))
    return fits
