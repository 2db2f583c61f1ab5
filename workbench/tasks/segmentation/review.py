"""Reviewing the labels of a segmentation."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from workbench.core.corrections import Action, Correction
from workbench.core.merges import Merges
from workbench.core.runs import Run
from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Corrected, Numbered, Review, SuspectList, Verdict
from workbench.tasks.segmentation.corrections import correct_images, merge_pixels
from workbench.tasks.segmentation.images import SegmentationImages
from workbench.utils.arrays import Ints


class SegmentationReview(Review):
    run: SegmentationRun
    result: Result
    images = Sibling[SegmentationImages]()

    @property
    def verdict_words(self) -> Mapping[Verdict, str]:
        return {Verdict.CONFIRM: "Labels are right", Verdict.EXCLUDE: "Exclude the image"}

    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        return correct_images(self.run, corrections)

    def merged(self, run: SegmentationRun, merges: Merges) -> Run:
        return merge_pixels(run, merges)

    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        action = {Verdict.CONFIRM: Action.CONFIRM, Verdict.EXCLUDE: Action.EXCLUDE}.get(verdict)
        return None if action is None else Correction(action, image=self.images.all.ids[item])

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """Label images have no confidence by which a model could contradict them."""
        return SuspectList(np.empty(0, dtype=int), np.empty(0), [], np.empty(0, dtype=int))

    @property
    def labelled_items(self) -> Ints:
        return np.arange(self.units)
