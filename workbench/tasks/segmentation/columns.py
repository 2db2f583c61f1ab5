"""The columns of a segmentation."""

from collections.abc import Sequence

import numpy as np

from workbench.core.segmentation import SegmentationRun
from workbench.core.source_table import Feature
from workbench.evaluation.results.columns import ItemColumns
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.items import Items
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.metrics.segmentation import image_scores
from workbench.tasks.image_columns import PIXEL_COLUMNS, image_feature
from workbench.utils.arrays import Floats, run_starts
from workbench.utils.caching import stage, stage_property


class SegmentationColumns(ItemColumns):
    run: SegmentationRun
    result: Result
    images = Sibling[ImageItems]()
    items = Sibling[Items]()

    @property
    def names(self) -> Sequence[str]:
        measured = PIXEL_COLUMNS if self.images.all.folder else ()
        return [*self.inputs, "image", "miou", "pixel_accuracy", *measured]

    @property
    def inputs(self) -> list[str]:
        if self.parent is not None:
            return self.parent.inputs
        folder = ["folder"] if any("/" in name for name in self.images.all.names) else []
        return [*(each.name for each in self.run.dataset.image_columns), *folder, "classes"]

    @stage(entries=8)
    def at_place(self, column: int) -> Feature:
        if self.parent is not None:
            return self.parent.at_place(column).take(self.parent.items.indices_of(self.items.ids))
        name, cells = self.names[column], self.run.predictions
        if name == "classes":
            firsts = run_starts(cells.image) | run_starts(cells.truth)
            return Feature(name, np.bincount(cells.image[firsts], minlength=self.units).astype(float))
        return (
            Feature(name, self.image_scores[name])
            if name in self.image_scores
            else image_feature(self.run.dataset, name)
        )

    @stage_property
    def image_scores(self) -> dict[str, Floats]:
        return image_scores(self.run.predictions, self.units, len(self.run.dataset.classes))
