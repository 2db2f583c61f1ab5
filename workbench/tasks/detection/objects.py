"""Matching a detector's boxes with the objects."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Self

from workbench.core.detection import DetectionRun
from workbench.core.geometry import Shape
from workbench.core.runs import Run
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.objects import Objects
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.review import Numbered
from workbench.evaluation.settings import Settings
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.protocol_scores import ProtocolScores
from workbench.metrics.detection.protocols import PROTOCOLS, Protocol
from workbench.tasks.detection.corrections import correct_boxes
from workbench.tasks.detection.slicing import BoxFilter
from workbench.tasks.detection.stages import IouScores, iou_scores, protocol_for
from workbench.utils.caching import stage
from workbench.utils.progress import Progress, no_progress


class NarrowableResult(Result):
    """A filter leaves a detector's run whole, and says which of its boxes count."""

    run: DetectionRun
    box_filter: BoxFilter | None = None  # on the parent's items

    def as_run(self, run: Run, settings: Settings) -> Self:
        result = super().as_run(run, settings)
        result.box_filter = self.box_filter
        return result

    def _narrowed(self, narrowing: BoxFilter) -> Self | None:
        if not narrowing.kept.any():
            return None
        result = type(self)(self.run, self.settings, parent=self)
        inherited = self.box_filter.object_columns if self.box_filter else ()
        result.box_filter = replace(narrowing, object_columns=(*inherited, *narrowing.object_columns))
        return result


class DetectionObjects(Objects):
    run: DetectionRun
    result: NarrowableResult
    classes = Sibling[Classes]()

    @kept_property
    def protocol(self) -> Protocol:
        return protocol_for(self.run, self.settings)

    @property
    def protocol_choices(self) -> list[str]:
        return [name for name, each in PROTOCOLS.items() if self.run.dataset.federated or not each.is_federated]

    @property
    def shape(self) -> Shape:
        return self.run.dataset.shape

    @property
    def shape_choices(self) -> Sequence[Shape]:
        return self.run.shapes

    @property
    def other_shape(self) -> Shape | None:
        # The upright box around a rotated one, or around keypoints, is not what the model predicted.
        shapes, gives_boxes = self.run.shapes, self.run.predictions.gives_boxes
        if Shape.ROTATED in shapes or (Shape.KEYPOINTS in shapes and not gives_boxes):
            return None
        return next((shape for shape in shapes if shape is not self.shape), None)

    @property
    def candidates(self) -> CandidatePairs:
        return self.protocol_scores.candidates

    @stage(entries=2)
    def scores_under(self, protocol: Protocol, *, progress: Progress) -> ProtocolScores:
        dataset, detections = self.run.dataset, self.run.predictions.detections
        if self.parent is None or self.result.box_filter is None:
            return ProtocolScores(
                CandidatePairs.of(
                    dataset.truths, detections, len(self.classes.names), protocol, progress, dataset.federated
                )
            )
        unfiltered = self.parent.scores_under(protocol, progress=progress)
        return ProtocolScores(self.result.box_filter.applied(unfiltered.candidates))

    @kept_property
    def protocol_scores(self) -> ProtocolScores:
        return self.scores_under(self.protocol, progress=no_progress)

    @kept_property
    def iou_scores(self) -> IouScores:
        return iou_scores(self.protocol_scores, self.settings.iou)

    @property
    def lacks_precision(self) -> bool:
        return self.result.box_filter is not None and bool(self.result.box_filter.object_columns)

    @property
    def similarity_name(self) -> str:
        is_gaussian = self.protocol.measures_as_ultralytics and self.shape is Shape.ROTATED
        return "ProbIoU" if is_gaussian else super().similarity_name

    def corrected_on(self, corrections: Numbered, images: Collection[int]) -> Run:
        return correct_boxes(self.run, corrections, images).run
