"""How the predicted class ids map to the known ones, going by the classes of the objects that the boxes meet."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.options import ClassIds
from workbench.core.reading_errors import ImageReadingError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.advice import overruled_by
from workbench.readers.decide import Proposal
from workbench.readers.detection.box_file import Id
from workbench.readers.detection.joining.candidates import BoxCandidates
from workbench.readers.detection.joining.class_join import KnownClasses, known_classes
from workbench.readers.detection.joining.evidence import labels_that_meet
from workbench.readers.detection.joining.id_mappings import MAPPINGS, IdMapping, variants_of
from workbench.readers.detection.joining.pairing import Pairing
from workbench.readers.image_readings import BEATEN, Choice, only, undecided
from workbench.utils.arrays import Bools, Ints
from workbench.utils.text import listed

_MOST_LISTS = 8
_BY_FAR = 4  # times as many right classes as under any other mapping
_FEWEST_TO_OVERRULE = 5
_FEWEST_TO_CHOOSE = 2
_FEWEST_TO_SEE_AN_ORDER = 20


@dataclass(frozen=True, eq=False)
class _Trial:
    mapping: IdMapping
    targets: tuple[Id | None, ...]  # of each predicted id; None where it has no class
    right: Bools  # for each object that a detection meets, whether the classes then agree

    @property
    def lost(self) -> int:
        return self.targets.count(None)

    @property
    def correct(self) -> int:
        return int(self.right.sum())


def class_id_choices(candidates: BoxCandidates, reading: ImageReading) -> list[Choice]:
    """Ids that join are taken as they are, unless another mapping gives far more boxes the right class."""
    pairing = candidates.pairing(reading)
    file, known = pairing.predictions.file, known_classes(pairing, candidates.options, candidates.found_names, reading)
    if known.by_id is None:
        by_name = replace(reading, class_ids=None)
        return only(by_name) if candidates.options.exact_labels else _name_choices(pairing, known, by_name)
    if reading.class_ids_variant is not None:
        return only(reading)
    name, ids = file.path.name, [entry.id for entry in file.classes]
    met = labels_that_meet(replace(pairing, truth=replace(pairing.truth, file=known.truth)))
    trials = _trials(ids, known, met, reading.class_ids)
    usual = trials[0]
    best, *others = sorted(trials, key=lambda trial: (-trial.correct, trial.lost))

    def under(trial: _Trial) -> ImageReading:
        rule = trial.mapping.class_ids
        return replace(reading, class_ids=rule, class_ids_variant=variants_of(rule).index(trial.mapping))

    if _order_notes(name, usual, met) and not candidates.options.names:
        for names, trial in _trials_of_found_lists(candidates, reading, met):
            if not _order_notes(name, trial, met) and _wins_by_far(trial, best, []):
                return [Proposal(replace(under(trial), names=names), 0)]
    if reading.class_ids or (best is usual and usual.lost < len(ids)) or not ids:
        return [Proposal(under(best), 0, notes=_order_notes(name, best, met))]
    by_far = _wins_by_far(best, usual, others)
    is_expected = file.counts_from_one and best.mapping.class_ids is ClassIds.MINUS_ONE and best.lost <= usual.lost
    if by_far and (is_expected or _is_enough(best, usual, met[1])):
        return [Proposal(under(best), 0, notes=(_offset_note(name, best, usual),)), Proposal(under(usual), BEATEN)]
    is_suspect = best.correct > usual.correct or _order_notes(name, usual, met)
    if usual.lost == len(ids) or (is_suspect and any(trial.lost < usual.lost for trial in trials)):
        unknown = listed(key for key, target in zip(ids, usual.targets, strict=True) if target is None)
        doubt = f"{name} has class ids that are not known ({unknown}), and the boxes do not show how they map."
        if joining := [under(trial) for trial in (best, *others) if trial.lost < len(ids)]:
            return undecided(joining, doubt)
        advice = remedy("The model's own list of classes, given with ", OptionValue("names"), ", would settle it.")
        raise ImageReadingError(doubt, advice)
    if not by_far or best.correct < _FEWEST_TO_CHOOSE:
        return [Proposal(under(usual), 0, notes=_order_notes(name, usual, met))]
    message = f"The class ids of {name} are taken as they are, though more boxes would be right under another mapping."
    advice = remedy("If the ids are shifted, add ", OptionValue("class_ids", str(best.mapping.class_ids)), ".")
    note = Note("class-ids-doubtful", message, remedies=(advice,))
    return [Proposal(under(usual), 0, notes=(note,)), Proposal(under(best), BEATEN)]


def _name_choices(pairing: Pairing, known: KnownClasses, reading: ImageReading) -> list[Choice]:
    """Where no predicted class has a name of the truth's, the objects that its boxes meet suggest one."""
    file, true_classes = pairing.predictions.file, known.truth.classes
    are_named = all(entry.name for entry in (*file.classes, *true_classes))
    if reading.label_map or not are_named or any(known.find(entry) >= 0 for entry in file.classes):
        return only(reading)
    true, predicted = labels_that_meet(replace(pairing, truth=replace(pairing.truth, file=known.truth)))
    label_map = tuple(
        (file.classes[label].title, true_classes[int(np.bincount(true[predicted == label]).argmax())].title)
        for label in np.unique(predicted).tolist()
    )
    if not label_map:
        return only(reading)
    names = listed(entry.title for entry in file.classes)
    return undecided(
        [replace(reading, label_map=label_map)], f"The truth has none of the classes of {file.path.name}: {names}."
    )


def _trials(ids: list[Id | None], known: KnownClasses, met: tuple[Ints, Ints], stated: ClassIds | None) -> list[_Trial]:
    """Returns a trial of each mapping that gives other classes than the earlier ones. `met` has true and predicted."""
    # An id that lands on a mere heading has not joined.
    class_of = {entry.id: known.find(entry) for entry in known.by_id or () if not entry.is_heading}
    trials: dict[tuple[Id | None, ...], _Trial] = {}
    for mapping in variants_of(stated) if stated else MAPPINGS:
        targets = tuple(target if (target := mapping(key)) in class_of else None for key in ids)
        classes = np.array([class_of.get(target, -1) for target in targets], dtype=int)
        trials.setdefault(targets, _Trial(mapping, targets, classes[met[1]] == met[0]))
    return list(trials.values())


def _trials_of_found_lists(
    candidates: BoxCandidates, reading: ImageReading, met: tuple[Ints, Ints]
) -> Iterator[tuple[Path, _Trial]]:
    """Yields each list of classes in the project, with the trial of it as the model's own."""
    pairing = candidates.pairing(reading)
    ids = [entry.id for entry in pairing.predictions.file.classes]
    for names in candidates.found_names[:_MOST_LISTS]:
        with suppress(InputError):
            known = known_classes(pairing, candidates.options, candidates.found_names, replace(reading, names=names))
            yield names, _trials(ids, known, met, reading.class_ids)[0]


def _wins_by_far(best: _Trial, usual: _Trial, others: list[_Trial]) -> bool:
    """COCO's mappings agree with a shift on the first classes, so mappings are compared where they differ."""
    beats_all = all(
        (best.right & ~other.right).sum() >= _BY_FAR * (other.right & ~best.right).sum() for other in others
    )
    return beats_all and bool((best.right & ~usual.right).sum() > _BY_FAR * (usual.right & ~best.right).sum())


def _offset_note(name: str, best: _Trial, usual: _Trial) -> Note:
    message = (
        f"The class ids of {name} {best.mapping.meaning} ({best.mapping.class_ids}). With this mapping "
        f"{best.correct:,} of {len(best.right):,} sampled boxes get the right class; without it, {usual.correct:,} do."
    )
    return Note("class-offset", message, remedies=(overruled_by("class_ids"),))


def _order_notes(name: str, trial: _Trial, met: tuple[Ints, Ints]) -> tuple[Note, ...]:
    """A model trained on the classes in another order keeps each id to one class, but to the wrong one."""
    pairs, counts = np.unique(np.column_stack(met), axis=0, return_counts=True)
    commonest: dict[int, int] = {}  # by true class, so that no two ids are credited with one
    seen = set()
    for index in np.argsort(-counts).tolist():
        true, predicted = pairs[index].tolist()
        if predicted not in seen and true not in commonest:
            commonest[true] = int(counts[index])
            seen.add(predicted)
    steady = sum(commonest.values())
    if len(seen) < 2 or steady < max(_FEWEST_TO_SEE_AN_ORDER, 0.7 * len(trial.right), 2 * trial.correct):
        return ()
    message = (
        f"The class ids of {name} seem to be in another order than the truth's. As they are, {trial.correct:,} of "
        f"{len(trial.right):,} sampled boxes get the right class; in another order, {steady:,} would."
    )
    advice = remedy("If so, give the model's own list with ", OptionValue("names"), ".")
    return (Note("class-order-doubtful", message, remedies=(advice,)),)


def _is_enough(best: _Trial, usual: _Trial, predicted: Ints) -> bool:
    """Ids that all join are given up only on strong evidence: a model may simply mistake one class for the next."""
    if best.lost < usual.lost:
        return best.correct >= (1 if usual.lost == len(usual.targets) and not best.lost else _FEWEST_TO_CHOOSE)
    gained = best.right & ~usual.right
    return bool(
        best.lost == usual.lost
        and gained.sum() >= _FEWEST_TO_OVERRULE
        and 2 * best.correct >= len(best.right)
        and len(np.unique(predicted[gained])) > 1
    )
