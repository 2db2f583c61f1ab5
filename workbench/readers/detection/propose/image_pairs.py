"""How the predicted images pair with the truth's: by name, by id, or in one of the rarer ways."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.options import PairBy
from workbench.core.reading_errors import NothingPairsError
from workbench.readers.advice import overruled_by
from workbench.readers.decide import Proposal
from workbench.readers.detection.image_names import have_hashes
from workbench.readers.detection.joining.candidates import BoxCandidates
from workbench.readers.detection.joining.evidence import most_objects_met
from workbench.readers.detection.joining.image_join import names_of
from workbench.readers.image_readings import BEATEN, Choice, only, undecided
from workbench.readers.name_patterns import cores_by_pattern, pattern_pairs
from workbench.readers.photos import image_stem
from workbench.utils.text import listed

_BY_FAR = 3


def pairing_choices(candidates: BoxCandidates, reading: ImageReading) -> list[Choice]:
    truth, predictions = candidates.files(reading)
    if not truth.images:
        raise InputError(f"{truth.path.name} lists no images, so there is nothing to score against.")
    has_boxes = bool(len(predictions.image))
    if reading.pair_by or reading.patterns or not has_boxes:
        reading = replace(reading, pair_by=reading.pair_by or PairBy.NAME)
        if has_boxes and not candidates.join(reading).count:
            raise _nothing_pairs(candidates, reading)
        return only(reading)

    by_id = replace(reading, pair_by=PairBy.ID)
    try:
        by_name = _by_name(candidates, reading)
    except InputError:
        if candidates.join(by_id).count:
            return only(by_id)
        raise
    of_ids, of_names = candidates.join(by_id), candidates.join(by_name)
    if not of_names.count:
        return only(by_id) if of_ids.count else _of_other_names(candidates, reading)
    if not of_ids.count or any(image.name for image in predictions.images):
        return only(by_name)
    if np.array_equal(of_ids.positions, of_names.positions):
        return only(by_id)
    return _id_or_stem(candidates, by_id, by_name)


def _by_name(candidates: BoxCandidates, reading: ImageReading) -> ImageReading:
    """Returns the Reading by the files' own names, unless those inside them pair more images."""
    own, inner = (replace(reading, pair_by=by) for by in (PairBy.NAME, PairBy.INNER_NAME))
    join = candidates.join(own)
    if join.count < len(join.positions) and any(image.inner_name for image in (*join.truth, *join.predicted)):
        with suppress(InputError):
            if candidates.join(inner).count > join.count:
                return inner
    return own


def _of_other_names(candidates: BoxCandidates, reading: ImageReading) -> list[Choice]:
    truth, predictions = candidates.files(reading)
    true_names, names = ([image_stem(name) for name in names_of(file.images)] for file in (truth, predictions))
    original = replace(reading, pair_by=PairBy.ORIGINAL_NAME)
    if have_hashes(names) and candidates.join(original).count:
        return undecided(
            [original],
            f"The images of {predictions.path.name} and {truth.path.name} have the same names, but other hashes from "
            "Roboflow. They may be other augmented copies, whose boxes lie elsewhere.",
        )
    for patterns in list(pattern_pairs(cores_by_pattern(true_names), cores_by_pattern(names)))[:1]:
        with_patterns = replace(reading, pair_by=PairBy.NAME, patterns=patterns)
        if 2 * candidates.join(with_patterns).count > len(names) and most_objects_met(
            candidates.pairing(with_patterns)
        ):
            return only(with_patterns)
    raise _nothing_pairs(candidates, reading)


def _id_or_stem(candidates: BoxCandidates, by_id: ImageReading, by_stem: ImageReading) -> list[Choice]:
    """Ultralytics writes the stem of 0007.jpg as the id 7, which may be another image's id in the truth."""
    id_fit, stem_fit = (most_objects_met(candidates.pairing(reading)) for reading in (by_id, by_stem))
    subject = f"The image ids of {candidates.model.path.name}"
    if id_fit > _BY_FAR * stem_fit:
        return [Proposal(by_id, 0), Proposal(by_stem, BEATEN)]
    if stem_fit > _BY_FAR * id_fit + 1 or candidates.join(by_stem).count > candidates.join(by_id).count:
        chosen, other = by_stem, by_id
        message = f"{subject} fit the truth's file names better than its ids, and are joined by name."
    elif id_fit:
        chosen, other = by_id, by_stem
        message = f"{subject} fit both the truth's ids and its file names, and are joined by id."
    else:
        doubt = f"{subject} fit both the truth's ids and its file names, and the boxes do not show which they are."
        return undecided([by_stem, by_id] if stem_fit else [by_id, by_stem], doubt)
    note = Note("image-ids", message, remedies=(overruled_by("pair", other.pair_by),))
    return [Proposal(chosen, 0, notes=(note,)), Proposal(other, BEATEN)]


def _nothing_pairs(candidates: BoxCandidates, reading: ImageReading) -> NothingPairsError:
    truth, predictions = candidates.files(reading)
    return NothingPairsError(
        f"No image of {predictions.path.name} ({listed(names_of(predictions.images))}) is in {truth.path.name} "
        f"({listed(names_of(truth.images))}). Check that the files belong together, and are of the same split."
    )
