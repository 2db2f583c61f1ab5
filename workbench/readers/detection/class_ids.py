"""How predicted class ids map to the known ones. Tools count from 0 or from 1, and COCO's ids have gaps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from workbench.core.box_import import BoxOptionError
from workbench.core.notes import Note
from workbench.core.options import ClassIds
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.advice import overruled_by
from workbench.readers.detection.box_file import BoxFile, Id
from workbench.utils.arrays import Bools, Ints
from workbench.utils.text import listed

_COCO_IDS = [key for key in range(1, 91) if key not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
_BY_FAR = 4  # times as many right classes as under any other mapping
_FEWEST_TO_OVERRULE = 5
_FEWEST_TO_CHOOSE = 2
_FEWEST_TO_SEE_AN_ORDER = 20


@dataclass(frozen=True)
class IdMapping:
    class_ids: ClassIds
    meaning: str
    of_number: Callable[[int], int | None]

    def __call__(self, key: Id | None) -> Id | None:
        return self.of_number(key) if isinstance(key, int) else key


AS_IS = IdMapping(ClassIds.AS_IS, "are taken as they are", lambda key: key)
_MAPPINGS = (
    AS_IS,
    IdMapping(ClassIds.PLUS_ONE, "are raised by one", lambda key: key + 1),
    IdMapping(ClassIds.MINUS_ONE, "are lowered by one", lambda key: key - 1),
    IdMapping(ClassIds.COCO80, "are mapped from 0..79 to COCO's 1..90", dict(enumerate(_COCO_IDS)).get),
    IdMapping(ClassIds.COCO80, "are mapped from 1..80 to COCO's 1..90", dict(enumerate(_COCO_IDS, 1)).get),
    IdMapping(ClassIds.COCO80, "are mapped from COCO's 1..90 to 0..79", {k: i for i, k in enumerate(_COCO_IDS)}.get),
)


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


def choose_mapping(
    file: BoxFile,
    ids: Sequence[Id | None],
    known: Mapping[Id | None, int],
    met: tuple[Ints, Ints],
    given: ClassIds | None,
) -> tuple[IdMapping, list[Note], ClassIds | None]:
    """Returns the mapping, its notes, and a mapping that fits better, though not clearly enough to be taken.

    `known` gives each known id's class in the truth; `met` the true and predicted class of objects that are met.
    """
    name = file.path.name
    trials: dict[tuple[Id | None, ...], _Trial] = {}
    for mapping in _MAPPINGS:
        if given in (None, mapping.class_ids):
            targets = tuple(target if (target := mapping(key)) in known else None for key in ids)
            classes = np.array([known.get(target, -1) for target in targets], dtype=int)
            trials.setdefault(targets, _Trial(mapping, targets, classes[met[1]] == met[0]))
    usual = next(iter(trials.values()))
    best, *others = sorted(trials.values(), key=lambda trial: (-trial.correct, trial.lost))
    if given or (best is usual and usual.lost < len(ids)) or not ids:
        return best.mapping, _order_notes(name, best, met), None

    # COCO's mappings agree with a shift on the first classes, so mappings are compared where they differ.
    by_far = all((best.right & ~other.right).sum() >= _BY_FAR * (other.right & ~best.right).sum() for other in others)
    by_far = by_far and best.correct > _BY_FAR * usual.correct - (_BY_FAR - 1) * (best.right & usual.right).sum()
    is_expected = file.counts_from_one and best.mapping.class_ids is ClassIds.MINUS_ONE and best.lost <= usual.lost
    if by_far and (is_expected or _is_enough(best, usual, met[1])):
        message = (
            f"The class ids of {name} {best.mapping.meaning} ({best.mapping.class_ids}). With this mapping "
            f"{best.correct:,} of {len(best.right):,} sampled boxes get the right class; "
            f"without it, {usual.correct:,} do."
        )
        return best.mapping, [Note("class-offset", message, remedies=(overruled_by("class_ids"),))], None
    is_suspect = best.correct > usual.correct or _order_notes(name, usual, met)
    if usual.lost == len(ids) or (is_suspect and any(trial.lost < usual.lost for trial in trials.values())):
        unknown = listed(key for key, target in zip(ids, usual.targets, strict=True) if target is None)
        raise BoxOptionError(
            f"{name} has class ids that are not known ({unknown}), and the boxes do not show how they map.",
            file.path,
            "class_ids",
            list(dict.fromkeys(trial.mapping.class_ids for trial in trials.values())),
            advice=[remedy("The model's own list of classes, given with ", OptionValue("names"), ", would settle it.")],
        )
    if not by_far or best.correct < _FEWEST_TO_CHOOSE:
        return AS_IS, _order_notes(name, usual, met), None
    message = f"The class ids of {name} are taken as they are, though more boxes would be right under another mapping."
    advice = remedy("If the ids are shifted, add ", OptionValue("class_ids", str(best.mapping.class_ids)), ".")
    return AS_IS, [Note("class-ids-doubtful", message, remedies=(advice,))], best.mapping.class_ids


def _order_notes(name: str, trial: _Trial, met: tuple[Ints, Ints]) -> list[Note]:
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
        return []
    message = (
        f"The class ids of {name} seem to be in another order than the truth's. As they are, {trial.correct:,} of "
        f"{len(trial.right):,} sampled boxes get the right class; in another order, {steady:,} would."
    )
    advice = remedy("If so, give the model's own list with ", OptionValue("names"), ".")
    return [Note("class-order-doubtful", message, remedies=(advice,))]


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
