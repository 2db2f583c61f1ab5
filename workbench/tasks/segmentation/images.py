"""The images of a segmentation."""

import numpy as np

from workbench.core.images import Images
from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Review
from workbench.evaluation.selection import (
    Cell,
    Changed,
    OfClass,
    Selection,
    Unanswered,
    Where,
    WrongPixels,
    is_within_class,
)
from workbench.tasks.segmentation.classes import SegmentationClasses
from workbench.tasks.segmentation.columns import SegmentationColumns
from workbench.tasks.segmentation.items import NOTABLE_CHANGE, SegmentationItems
from workbench.utils.arrays import Ints, stable_order


class SegmentationImages(ImageItems):
    run: SegmentationRun
    result: Result
    classes = Sibling[SegmentationClasses]()
    items = Sibling[SegmentationItems]()
    review = Sibling[Review]()
    columns = Sibling[SegmentationColumns]()

    @property
    def all(self) -> Images:
        return self.run.dataset.images

    @property
    def needs_sizes(self) -> bool:
        return False

    def of_items(self, items: Ints) -> Ints:
        return items

    def item_of(self, image: int) -> int:
        return image

    def worst_first(self, selection: Selection | None) -> Ints:
        name = self.classes.focus_class
        if name is None or not is_within_class(selection):
            return self.matching(selection)
        of_class = self.matching(OfClass(name))
        if selection is None:
            return of_class
        if isinstance(selection, Changed) and self.baseline:
            # The same images count from either side, whichever model predicts the class on them.
            pairing, theirs = self.pairing(self.baseline), self.baseline.matching(OfClass(name))
            of_class = np.union1d(of_class, pairing.own[np.isin(pairing.other, theirs)])
        images = self.matching(selection)
        return images[np.isin(images, of_class)]

    def matching(self, selection: Selection | None) -> Ints:
        """A cell's images go by its pixels, a class's by its wrong ones, and any others by their own mIoU."""
        if (in_order := self.review.items_of(selection)) is not None:
            return in_order
        counts, order = self.run.predictions, stable_order(self.columns.image_scores["miou"])
        if (cells := self.items.selected_cells(selection)) is not None:
            ranked = cells if isinstance(selection, Cell) else cells & (counts.truth != counts.predicted)
            order = stable_order(-self.items.pixels_by_image(ranked).astype(float))
            return order[self.items.pixels_by_image(cells)[order] > 0]
        if isinstance(selection, WrongPixels):
            pixels = self.items.wrong_pixels(selection)
            return stable_order(-pixels.astype(float))[: np.count_nonzero(pixels)]
        if isinstance(selection, Changed):
            gain = self.items.miou_changes * (1 if selection.for_the_better else -1)
            return stable_order(-gain)[: np.count_nonzero(gain >= NOTABLE_CHANGE)]
        if isinstance(selection, Unanswered):
            return order[self.run.unanswered[order]]
        return order[self.columns.passing(selection.text)[order]] if isinstance(selection, Where) else order
