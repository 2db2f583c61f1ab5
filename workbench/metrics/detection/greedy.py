"""Greedy matching: each detection, by rank, takes the free truth of highest IoU; of equals, the later.

A setting (an IoU threshold in a size band) is one bit of an integer, so one pass settles them all. For example, let
bit 0 stand for IoU 0.5 and bit 1 for IoU 0.75, with one object and two detections:

    round  detection  IoU   eligible  object taken before  wins  object taken after
    0      first      0.6   0b01      0b00                 0b01  0b01
    1      second     0.8   0b11      0b01                 0b10  0b11

An offer wins the settings in which it is eligible and neither its detection nor its object is taken. So the first
detection is the true positive at 0.5, and the second at 0.75. A round holds one offer of each image and class. Those
never compete, so NumPy settles a whole round at once.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workbench.metrics.detection.overlaps import Overlaps
from workbench.utils.arrays import Bools, Ints, place_in_run, run_starts, stable_order


@dataclass(frozen=True, eq=False)
class Offers:
    """Pairs in the order in which they are settled. Round r holds the r-th offer of every group."""

    pairs: Overlaps
    settings: Ints  # in which each offer stands
    round: Ints

    @classmethod
    def of(cls, pairs: Overlaps, eligible: Ints, ignored: Ints, group: Ints, *, first_wins: bool = False) -> "Offers":
        """From pairs in order of detection. Detections of different `group`s never share a truth.

        `eligible` holds, for each pair, the settings whose threshold it passes; `ignored`, for each truth,
        those in which any ordinary truth is preferred to it. Of equal truths the later wins, unless `first_wins`.
        """
        is_first = run_starts(pairs.detection)
        is_lone = is_first & np.r_[is_first[1:], True][: len(is_first)]
        # Most detections have one pair, and so no choice to sort out.
        lone, several = np.flatnonzero(is_lone), np.flatnonzero(~is_lone)
        preference = pairs.truth[several] if first_wins else len(ignored) - pairs.truth[several]
        several = several[stable_order(-pairs.iou[several], preference)]
        last_resort = ignored[pairs.truth[several]]
        pair = np.r_[lone, several, several]
        settings = eligible[pair] & np.r_[np.full(len(lone), -1, eligible.dtype), ~last_resort, last_resort]
        offers = np.flatnonzero(settings != 0)
        detection = pairs.detection[pair[offers]]
        own_group = group[detection]
        order = stable_order(own_group, detection)
        turn = place_in_run(own_group[order])
        by_round = stable_order(turn)
        offers = offers[order[by_round]]
        return cls(pairs.take(pair[offers]), settings[offers], turn[by_round])

    @classmethod
    def plain(cls, pairs: Overlaps, ignore: Bools, group: Ints, *, first_wins: bool = False) -> "Offers":
        """For one setting."""
        return cls.of(pairs, np.ones(len(pairs.iou), np.int8), ignore.astype(np.int8), group, first_wins=first_wins)

    def reaching(self, iou: float) -> "Offers":
        kept = np.flatnonzero(self.pairs.iou >= iou)
        return Offers(self.pairs.take(kept), self.settings[kept], self.round[kept])

    def accepted(self, crowd: Bools) -> tuple[Overlaps, Ints]:
        """The pairs that match, and the settings in which each does. An `crowd` truth is never used up."""
        detection, truth, won = self.pairs.detection, self.pairs.truth, self.settings.copy()
        served, taken = np.zeros(detection.max(initial=0) + 1, won.dtype), np.zeros(len(crowd), won.dtype)
        used_up = (crowd.astype(won.dtype) - 1)[truth]
        for start, stop in pairwise([*np.flatnonzero(run_starts(self.round)).tolist(), len(won)]):
            seekers, sought, now = detection[start:stop], truth[start:stop], won[start:stop]
            had, gone = served[seekers], taken[sought]
            now &= ~(had | gone)
            served[seekers], taken[sought] = had | now, gone | (now & used_up[start:stop])
        kept = np.flatnonzero(won != 0)
        return self.pairs.take(kept), won[kept]
