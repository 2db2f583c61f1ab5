"""Reviewing the labels of a segmentation."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from workbench.core.corrections import ASK_TAG, Action, Correction
from workbench.core.merges import Merges
from workbench.core.runs import Run
from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import ASK_WORDS, Corrected, FoundTags, Numbered, Review, SuspectList, Verdict
from workbench.tasks.segmentation.corrections import correct_images, merge_pixels, tagged_images
from workbench.tasks.segmentation.images import SegmentationImages
from workbench.utils.arrays import Ints


class SegmentationReview(Review):
    run: SegmentationRun
    result: Result
    images = Sibling[SegmentationImages]()

    @property
    def verdict_words(self) -> Mapping[Verdict, str]:
        return {Verdict.CONFIRM: "Labels are right", Verdict.EXCLUDE: "Exclude the image", **ASK_WORDS}

    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        return correct_images(self.run, corrections)

    def find_tags(self, tags: Numbered, peers: Sequence[Self], corrected: Any) -> FoundTags:
        return tagged_images(self.run, tags)

    def tag(self, item: int, name: str) -> Correction:
        return Correction(Action.TAG, image=self.images.all.ids[item], tag=name)

    def merged(self, run: SegmentationRun, merges: Merges) -> Run:
        return merge_pixels(run, merges)

    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        if verdict is Verdict.ASK:
            return self.tag(item, ASK_TAG)
        action = {Verdict.CONFIRM: Action.CONFIRM, Verdict.EXCLUDE: Action.EXCLUDE}.get(verdict)
        return None if action is None else Correction(action, image=self.images.all.ids[item])

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """Label images have no confidence by which a model could contradict them."""
        return SuspectList(np.empty(0, dtype=int), np.empty(0), [], np.empty(0, dtype=int))

    @property
    def labelled_items(self) -> Ints:
        return np.arange(self.units)
