"""The images of a detector."""

from workbench.core.detection import DetectionRun
from workbench.core.images import Images
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Selection
from workbench.tasks.detection.items import DetectionItems
from workbench.utils.arrays import Ints


class DetectionImages(ImageItems):
    run: DetectionRun
    result: Result
    items = Sibling[DetectionItems]()

    @property
    def all(self) -> Images:
        return self.run.dataset.images

    @property
    def needs_sizes(self) -> bool:
        return not self.run.dataset.in_pixels

    def of_items(self, items: Ints) -> Ints:
        return self.items.boxes.image(items)

    def worst_first(self, selection: Selection | None) -> Ints:
        return self.items.boxes.images_worst_first(selection)
