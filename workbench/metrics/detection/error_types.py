"""Why detections fail, and what mending each kind of failure would gain (after Bolya et al., TIDE)."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import ArrayLike

from workbench.metrics.detection.average_precision import class_ap, matching_ap
from workbench.metrics.detection.candidates import CandidatePairs, sort_key
from workbench.metrics.detection.matching import HIGHEST_IOU, Matching, fp_above
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.parallel import in_parallel

# A box with no more overlap than this has nothing to do with the object.
BACKGROUND_IOU = 0.1


class ErrorType(IntEnum):
    CLS = 0
    LOC = 1
    BOTH = 2
    DUPE = 3
    BKG = 4
    MISS = 5

    @property
    def key(self) -> str:
        return self.name.lower()


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """Over all scores, at one IoU threshold."""

    candidates: CandidatePairs
    matching: Matching
    kind: Ints  # each detection's ErrorType, or -1 if it is no false positive
    claims: Ints  # the loc and cls errors, which claim their partners
    claimed: Ints  # those partners
    claimant: Ints  # for each truth, the top loc or cls error on it; len(detections) if none

    def partners(self, detections: Ints) -> tuple[Ints, Floats]:
        """The truth that each took or competed for, or -1; and their IoU."""
        kind, own, other = self.kind[detections], self.candidates.nearest_own, self.candidates.nearest_other
        across = (kind == ErrorType.CLS) | (kind == ErrorType.BOTH)
        truths: list[ArrayLike] = [self.matching.partner[detections], -1, other.truth[detections]]
        truth = np.select([kind < 0, kind == ErrorType.BKG, across], truths, own.truth[detections])
        return truth, np.where(across, other.iou[detections], self.matching.iou[detections])


def diagnose(candidates: CandidatePairs, matching: Matching) -> Diagnosis:
    own, other, needed = candidates.nearest_own, candidates.nearest_other, min(matching.threshold, HIGHEST_IOU)
    # The first of these rules that holds gives the type.
    rules = {
        -1: ~matching.fp,
        ErrorType.LOC: (own.iou >= BACKGROUND_IOU) & (own.iou < needed),
        ErrorType.CLS: other.iou >= needed,
        ErrorType.DUPE: own.iou >= needed,
        ErrorType.BKG: (own.iou <= BACKGROUND_IOU) & (other.iou <= BACKGROUND_IOU),
    }
    kind = np.full(len(own.iou), ErrorType.BOTH, np.int8)
    for each, holds in reversed(rules.items()):
        kind += holds * (np.int8(each) - kind)  # several times quicker than a masked write
    claims = np.flatnonzero((kind == ErrorType.CLS.value) | (kind == ErrorType.LOC.value))
    claimed = np.where(kind[claims] == ErrorType.CLS.value, other.truth[claims], own.truth[claims])
    claimant = np.full(len(candidates.truths), len(kind))
    np.minimum.at(claimant, claimed, claims)
    return Diagnosis(candidates, matching, kind, claims, claimed, claimant)


def undetected(operating: OperatingCounts, diagnosis: Diagnosis) -> Bools:
    """The misses: objects that no detection at the confidence finds or claims."""
    unseen, shown = operating.missed.copy(), slice(np.searchsorted(diagnosis.claims, operating.shown))
    unseen[diagnosis.claimed[shown][operating.above_threshold[diagnosis.claims[shown]]]] = False
    return unseen


def error_counts(operating: OperatingCounts, diagnosis: Diagnosis) -> Ints:
    """Shaped (error types, classes). A false positive counts in the class that it was given."""
    candidates, fp = operating.candidates, np.flatnonzero(operating.fp)
    cells = diagnosis.kind[fp].astype(np.int64) * candidates.classes + candidates.detections.label[fp]
    counts = np.bincount(cells, minlength=len(ErrorType) * candidates.classes).reshape(
        len(ErrorType), candidates.classes
    )
    counts[ErrorType.MISS] = np.bincount(
        candidates.truths.label[undetected(operating, diagnosis)], minlength=candidates.classes
    )
    return counts


def ap_gains(candidates: CandidatePairs, matching: Matching, diagnosis: Diagnosis) -> Floats:
    """Each class's gain in AP from each type's fix alone, shaped (error types, classes). NaN without objects."""
    count, interpolation = len(candidates.detections), candidates.protocol.interpolation
    tps, fp_counts = matching.tp_keys, matching.fp_counts
    kinds = diagnosis.kind[candidates.by_class]
    unfound = (matching.finder == count) & ~candidates.ignore
    rescued = np.flatnonzero(unfound & (diagnosis.claimant < count))
    rescuers = diagnosis.claimant[rescued]
    unseen = np.bincount(candidates.truths.label[unfound & (diagnosis.claimant == count)], minlength=candidates.classes)

    def fixed(kind: ErrorType) -> Floats:
        own = diagnosis.kind[rescuers] == kind
        detected, left = tps, fp_counts
        if own.any():
            detected = np.sort(np.r_[tps, sort_key(candidates.truths.label[rescued[own]], rescuers[own])])
            left = fp_above(detected, matching.fp_keys)
        left = left - fp_above(detected, candidates.sort_keys.compress(kinds == kind.value))
        # A class that the fix leaves without objects stays in the mean, at 0.
        return np.nan_to_num(
            class_ap(detected, left, candidates.support - unseen * (kind is ErrorType.MISS), interpolation)
        )

    gains: Floats = np.array(in_parallel(fixed, list(ErrorType), count)) - matching_ap(candidates, matching)
    return gains
