"""The part of a result that matches detections with objects, by their shapes and under a protocol."""

from abc import abstractmethod
from collections.abc import Collection, Sequence

from workbench.core.geometry import Shape
from workbench.core.runs import Run
from workbench.evaluation.results.part import Part
from workbench.evaluation.results.review import Numbered
from workbench.metrics.detection.protocols import Protocol


class Objects(Part):
    @property
    @abstractmethod
    def shape(self) -> Shape: ...

    @property
    @abstractmethod
    def shape_choices(self) -> Sequence[Shape]:
        """The shapes that both the truth and the predictions hold."""

    @property
    @abstractmethod
    def other_shape(self) -> Shape | None:
        """The shape whose AP belongs beside this one's."""

    @property
    def overlap_words(self) -> str:
        """The overlap that a true positive needs, such as "IoU 0.5" or "mask IoU 0.5"."""
        kind = {Shape.MASK: "mask ", Shape.ROTATED: "rotated "}.get(self.shape, "")
        return f"{kind}{self.similarity_name} {self.settings.iou:g}"

    @property
    def similarity_name(self) -> str:
        return self.shape.similarity_name

    @property
    @abstractmethod
    def protocol(self) -> Protocol:
        """The protocol in use, as it applies to this run."""

    @property
    @abstractmethod
    def protocol_choices(self) -> Sequence[str]:
        """The names of the protocols that the truth has the fields for."""

    @abstractmethod
    def corrected_on(self, corrections: Numbered, images: Collection[int]) -> Run:
        """Returns this uncorrected run with the corrections applied, cut down to those images. It is quick."""
