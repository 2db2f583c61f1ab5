"""Which predicted image is which of the truth's: by file name, or by id."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import BoxFormat
from workbench.readers.detection.box_file import BoxFile, match_ids
from workbench.readers.detection.evidence import MET, best_ious
from workbench.readers.detection.image_names import image_stem, match_names
from workbench.readers.detection.pairing import ImageJoin, Pairing, pair
from workbench.utils.progress import Progress
from workbench.utils.text import listed

_BY_FAR = 3


def join_images(truth: BoxFile, predictions: BoxFile, photos: Path | None, progress: Progress) -> Pairing:
    by_name, by_id = _by_name(truth, predictions), _by_id(truth, predictions)
    if predictions.images and len(predictions.image) and not by_name.count and not by_id.count:
        raise InputError(
            f"No image of {predictions.path.name} ({listed(entry.title for entry in predictions.images)}) is in "
            f"{truth.path.name} ({listed(entry.title for entry in truth.images)}). "
            "Check that the files belong together, and are of the same split."
        )
    if any(entry.name for entry in predictions.images):
        return pair(by_name if by_name.count else by_id, photos, progress)
    if not by_id.count or not by_name.count or np.array_equal(by_id.positions, by_name.positions):
        return pair(by_id if by_id.count else by_name, photos, progress)
    return _id_or_stem(pair(by_id, photos, progress), pair(by_name, photos, progress))


def _by_name(truth: BoxFile, predictions: BoxFile) -> ImageJoin:
    """Of the ways in which the files may name their images, the first that joins the most."""
    place = f"{predictions.path.name} and {truth.path.name}"
    joins, faults = [], []
    for own_truth in (truth, *truth.renamings):
        for own_predictions in (predictions, *predictions.renamings):
            names, among = ([entry.title for entry in file.images] for file in (own_predictions, own_truth))
            try:
                positions = np.array(match_names(names, among, place), dtype=np.int32)
                joins.append(ImageJoin(own_truth, own_predictions, positions))
            except InputError as fault:
                faults.append(fault)
                continue
            if joins[-1].count == len(names):
                return joins[-1]
    if faults and not any(join.count for join in joins) and not _by_id(truth, predictions).count:
        raise faults[0]
    nothing = ImageJoin(truth, predictions, np.full(len(predictions.images), -1, dtype=np.int32))
    return max([nothing, *joins], key=lambda join: join.count / max(len(join.positions), 1))


def _by_id(truth: BoxFile, predictions: BoxFile) -> ImageJoin:
    """A file that gives both ids and names has ids of its own. One with names alone may have ids for names."""
    has_names = any(entry.name for entry in truth.images)
    ids = [image_stem(entry.title) if entry.id is None else entry.id for entry in predictions.images]
    positions = [
        -1 if entry.id is not None and entry.name and has_names else position
        for entry, position in zip(
            predictions.images, match_ids(ids, [entry.id for entry in truth.images]), strict=True
        )
    ]
    return ImageJoin(truth, predictions, np.array(positions, dtype=np.int32))


def _id_or_stem(by_id: Pairing, by_stem: Pairing) -> Pairing:
    """Ultralytics writes the stem of 0007.jpg as the id 7, which may be another image's id in the truth."""
    id_fit, stem_fit = _objects_met(by_id), _objects_met(by_stem)
    if id_fit > _BY_FAR * stem_fit:
        return by_id
    name = by_id.predictions.file.path.name
    if stem_fit > _BY_FAR * id_fit + 1 or by_stem.joined_images > by_id.joined_images:
        chosen, message = by_stem, f"The image ids of {name} fit the truth's file names better than its ids"
        message += ", and are joined by name."
    else:
        chosen, message = by_id, f"The image ids of {name} fit both the truth's ids and its file names"
        message += ', and are joined by id. To join by name, give each box a "file_name".'
    return replace(chosen, notes=(*chosen.notes, Note("image-ids", message)))


def _objects_met(pairing: Pairing) -> int:
    """Under the best layout, as that is not yet known."""
    readings = (pairing.predictions.read_as(layout) for layout in BoxFormat)
    return max(int((best_ious(pairing, pairing.truth, predictions) >= MET).sum()) for predictions in readings)
