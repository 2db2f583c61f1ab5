"""A detection run at one operating point."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from workbench.core.corrections import Action, Correction
from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.geometry import Box, Shape
from workbench.core.images import Images
from workbench.core.inventory import LVIS_FIELDS, InputItem
from workbench.core.merges import Merges
from workbench.core.notes import Note
from workbench.core.options import Task
from workbench.core.runs import Run
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.syntax import Comparison, Filter, Test
from workbench.evaluation.results.capabilities import HasClassThresholds, HasObjects
from workbench.evaluation.results.class_data import BinaryScores, ClassTable, Confusion
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.pairing import Pairing, unpaired
from workbench.evaluation.results.review import Corrected, Numbered, SuspectList, Verdict
from workbench.evaluation.selection import BoxSelection, Changed, Selection
from workbench.evaluation.settings import Settings
from workbench.metrics.confusion import defined
from workbench.metrics.costs import Costs
from workbench.metrics.detection.candidates import CandidatePairs
from workbench.metrics.detection.coco import SIZE_BANDS, in_size_band
from workbench.metrics.detection.error_types import ErrorType, error_counts
from workbench.metrics.detection.operating_counts import OperatingCounts
from workbench.metrics.detection.protocol_scores import (
    ALL_RANKED_KEYS,
    SIZE_KEYS,
    ProtocolScores,
    ranked_keys,
)
from workbench.metrics.detection.protocols import PROTOCOLS, Protocol
from workbench.metrics.registry import METRICS, Values
from workbench.metrics.scores import SortedScores
from workbench.metrics.support import Support
from workbench.tasks.detection.class_table import box_class_table
from workbench.tasks.detection.columns import Scope, box_feature, columns_of
from workbench.tasks.detection.corrections import correct_boxes, merge_boxes
from workbench.tasks.detection.extent import extent_in_words, images_with_boxes
from workbench.tasks.detection.listings import box_columns, box_listing, name_of_boxes
from workbench.tasks.detection.notes import detection_notes, merge_notes
from workbench.tasks.detection.outcomes import BoxOutcomes
from workbench.tasks.detection.slicing import NEEDS_DETECTIONS, BoxFilter, box_errors, box_filter, class_supports
from workbench.tasks.detection.stages import IOU_SWEEP, IouScores, class_or_mean, iou_scores, protocol_for
from workbench.tasks.detection.suspects import box_suspects, detections_in_classes
from workbench.tasks.detection.uncertainty import DetectionUncertainty, band_of
from workbench.tasks.detection.verdicts import VERDICT_WORDS, box_correction, name_object
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property, stage, stage_property
from workbench.utils.progress import Progress, no_progress
from workbench.utils.text import counted, listed, quoted

_HIGH_CUT = 0.2
_FEWEST_DETECTIONS = 20


class DetectionResult(HasClassThresholds, HasObjects):
    """Its items are the detections by rank, and then the objects. Its units are the images."""

    task = Task.DETECTION.value
    unit_noun = "image"
    change_words = ("Lost", "Gained")
    threshold_name, has_true_negatives = "Confidence", False

    run: DetectionRun
    _filter: BoxFilter | None = None  # on the parent's items

    def __init__(self, run: DetectionRun, settings: Settings, parent: Self | None = None) -> None:
        super().__init__(run, settings, parent)
        self.item_noun = self.shape.noun.removeprefix("rotated ")
        self.verdict_words = VERDICT_WORDS | {Verdict.PREDICTED_BOX: f"Use predicted {self.item_noun}"}

    def _sibling(self, run: Run, settings: Settings) -> Self:
        result = super()._sibling(run, settings)
        result._filter = self._filter
        return result

    def subset(self, mask: Bools) -> Self | None:
        return self._narrowed(BoxFilter(mask))

    def under(self, condition: Filter, test: Test | None = None) -> Self | None:
        return self._narrowed(
            box_filter(condition, test or self.passes, self._scope_of, len(self.run.predictions.detections))
        )

    def _narrowed(self, narrowing: BoxFilter) -> Self | None:
        if not narrowing.kept.any():
            return None
        result = type(self)(self.run, self.settings, parent=self)
        inherited = self._filter.object_columns if self._filter else ()
        result._filter = replace(narrowing, object_columns=(*inherited, *narrowing.object_columns))
        return result

    def prepare(self, progress: Progress) -> None:
        self._scores_under(self.protocol, progress=progress)
        progress("Matching boxes", 0.9)
        _ = self.shared_threshold

    @cached_property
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
        return self._protocol_scores.candidates

    @property
    def inventory(self) -> Sequence[InputItem]:
        if not PROTOCOLS[self.settings.protocol].is_federated:
            return self.run.inventory
        return [
            replace(item, role="LVIS protocol", warning="", remedies=())
            if item.warning == LVIS_FIELDS or item.name == "categories.frequency"
            else item
            for item in self.run.inventory
        ]

    @stage(entries=2)
    def _scores_under(self, protocol: Protocol, *, progress: Progress) -> ProtocolScores:
        dataset, detections = self.run.dataset, self.run.predictions.detections
        if self._parent is None or self._filter is None:
            return ProtocolScores(
                CandidatePairs.of(dataset.truths, detections, len(self.classes), protocol, progress, dataset.federated)
            )
        unfiltered = self._parent._scores_under(protocol, progress=progress)
        return ProtocolScores(self._filter.applied(unfiltered.candidates))

    @cached_property
    def _protocol_scores(self) -> ProtocolScores:
        return self._scores_under(self.protocol, progress=no_progress)

    @cached_property
    def _iou_scores(self) -> IouScores:
        return iou_scores(self._protocol_scores, self.settings.iou)

    @cached_property
    def _operating(self) -> OperatingCounts:
        scores, by_class = self._iou_scores, self.class_thresholds
        lowest = self.shared_threshold if by_class is None else by_class.min()
        shown = scores.candidates.shown_at(lowest) if self.has_scores else len(scores.candidates.detections)
        return OperatingCounts(scores.candidates, scores.matching, scores.cross_class, shown, by_class)

    @cached_property
    def boxes(self) -> BoxOutcomes:
        baseline = self.baseline.boxes if self.baseline and self.pairing(self.baseline) else None
        # A sibling selects, so that this result and its boxes do not keep each other alive.
        sibling = self._sibling(self.run, self.settings)
        sibling.others = self.others
        diagnosis = self._iou_scores.diagnosis
        return BoxOutcomes(self.run, self._operating, diagnosis, self.threshold, sibling, baseline)

    @property
    def classes(self) -> Sequence[str]:
        return self.run.dataset.classes

    @property
    def class_key(self) -> str:
        if self._lacks_precision:
            return "recall"
        return "ap" if self.has_scores else "f1"

    @property
    def class_support_noun(self) -> str:
        return "objects"

    @property
    def has_scores(self) -> bool:
        return self.run.predictions.has_scores

    @property
    def saved_above(self) -> float | None:
        scores = self.run.predictions.detections.score
        if not self.has_scores or len(scores) < _FEWEST_DETECTIONS:
            return None
        lowest = float(scores.min())
        return lowest if _HIGH_CUT <= lowest < 1 else None

    def why_no_scores(self, figure: str) -> str:
        if self._lacks_precision:
            return "The filter is on what only objects have, so there is no precision, no curve and no AP."
        return "The predictions have no scores, so there is no curve and no AP. Add each box's confidence."

    @property
    def shared_threshold(self) -> float:
        """By default it is the one that gives the best F1 without a filter."""
        if self.settings.threshold is not None:
            return self.settings.threshold
        if self._parent is not None:
            return self._parent.at(self.settings).shared_threshold
        return self._iou_scores.binary_scores(None).scores.best_f1_threshold

    @property
    def starts_at_best_f1(self) -> bool:
        is_unset = self.settings.threshold is None and not self.settings.class_thresholds
        return is_unset and self.has_scores and len(self.run.predictions.detections) > 0

    @cached_property
    def threshold(self) -> float:
        if (by_class := self.class_thresholds) is None:
            return self.shared_threshold
        return float(by_class.min() if self.focus is None else by_class[self.focus])

    def _metrics(self) -> Values:
        ranked = self._protocol_scores.values(self.settings.iou) if self.has_scores else {}
        return self._with_the_rest(ranked, self._operating.counts.pooled().values(0))

    def _with_the_rest(self, ranked: Values, counts: Values) -> Values:
        has_one = self.has_scores and self.class_thresholds is None
        point: Values = {"threshold": self.threshold if has_one else None, "iou": self.settings.iou}
        lacking = () if self.run.dataset.in_pixels else SIZE_KEYS
        if self._lacks_precision:
            lacking += NEEDS_DETECTIONS
        values = dict.fromkeys(ranked_keys(self.candidates)) | ranked | point | counts
        return {key: None if key in lacking else value for key, value in values.items()}

    @property
    def _lacks_precision(self) -> bool:
        return self._filter is not None and bool(self._filter.object_columns)

    def metrics_by_label(self, column: str) -> Mapping[str, tuple[int, Values, dict[str, Support]]]:
        """No detection competes with one of another class, so the slices by class need no new matching."""
        if column != "class":
            return {}
        ranked = self._protocol_scores.by_class(self.settings.iou) if self.has_scores else {}
        found, counts = {}, self._operating.counts
        for index, supports in enumerate(class_supports(self._operating)):
            metrics = self._with_the_rest(
                {key: defined(each[index]) for key, each in ranked.items()}, counts.values(index)
            )
            own = {key: supports.get(key) or supports[band_of(key)] for key in metrics if METRICS[key].measures_quality}
            found[self.classes[index]] = int(counts.support[index]), metrics, own
        return found

    def metrics_lacking(self, column: str) -> Container[str]:
        return NEEDS_DETECTIONS if self._scopes.get(column) is Scope.OBJECT else ()

    def error_measures(self) -> list[ErrorMeasure]:
        baseline = self.baseline._operating if self.baseline and self.pairing(self.baseline) else None
        return box_errors(self._operating, baseline, self._scopes)[: 1 if self._lacks_precision else 2]

    def selected_mask(self, selection: Selection) -> tuple[Bools, Bools]:
        """Objects are held against the other objects, and detections against the other detections that count."""
        mask, operating = np.zeros(len(self.item_ids), dtype=bool), self._operating
        mask[self.boxes.selected(selection)] = True
        count, among = len(self.run.predictions.detections), np.zeros_like(mask)
        if mask[count:].sum() > mask[:count].sum():
            among[count:] = ~operating.candidates.ignore
        else:
            among[: operating.shown] = operating.tp | operating.fp
        return mask & among, among

    def metric_name(self, key: str, name: str = "") -> str:
        name = super().metric_name(key, name)
        if key == "iou":
            return f"{self.similarity_name} threshold"
        return f"{self._with_shape(key, name)} ({self.protocol.short_title})" if key in ALL_RANKED_KEYS else name

    def tile_name(self, key: str) -> str:
        return self._with_shape(key, super().tile_name(key))

    def _with_shape(self, key: str, name: str) -> str:
        """Returns such as "Mask AP" if the files hold another shape too, whose AP this is not."""
        if key not in ("ap", "ap50", "ap75") or self.other_shape is None:
            return name
        return f"{self.shape.noun.capitalize()} {name}"

    @property
    def similarity_name(self) -> str:
        is_gaussian = self.protocol.measures_as_ultralytics and self.shape is Shape.ROTATED
        return "ProbIoU" if is_gaussian else super().similarity_name

    @property
    def images(self) -> Images:
        return self.run.dataset.images

    @property
    def needs_image_sizes(self) -> bool:
        return not self.run.dataset.in_pixels

    def image_of(self, items: Ints) -> Ints:
        return self.boxes.image(items)

    def images_worst_first(self, selection: Selection | None) -> Ints:
        return self.boxes.images_worst_first(selection)

    @property
    def item_ids(self) -> Ints:
        """A detection's is its own id. An object's is negative, and the same in every run on that dataset."""
        return self._item_ids

    @stage_property
    def _item_ids(self) -> Ints:
        places, given = self.candidates.detection_ids, self.run.predictions.given_ids
        return np.concatenate([places if given is None else given[places], -1 - self.run.dataset.truths.ids])

    def accepts(self, selection: Selection) -> bool:
        if isinstance(selection, BoxSelection):
            return selection.label in (None, *self.classes) and selection.size in (None, *SIZE_BANDS)
        return super().accepts(selection)

    @stage_property
    def _scopes(self) -> dict[str, Scope]:
        return columns_of(self.run)

    def _scope_of(self, name: str) -> Scope:
        return self._scopes[self.columns[self._column_index(name)]]

    @property
    def columns(self) -> Sequence[str]:
        return list(self._scopes)

    @property
    def input_columns(self) -> list[str]:
        given = [each.name for each in (*self.run.dataset.image_columns, *self.run.dataset.object_columns)]
        derived = ("class", "objects", "folder", "aspect_ratio", "x", "y", "at_edge", "overlap")
        return [name for name in ("size", *given, *derived) if name in self._scopes]

    @stage(entries=3)
    def _feature_under(self, column: int, protocol: Protocol) -> Feature:
        if self._parent is not None:
            return self._parent.at(self.settings)._feature(column)
        name = self.columns[column]
        return box_feature(self.run.dataset, self.candidates, name, self._scopes[name])

    def _feature(self, column: int) -> Feature:
        return self._feature_under(column, self.protocol)

    def passes(self, comparison: Comparison) -> Bools:
        name = comparison.column.casefold()
        if name not in map(str.casefold, self.columns):
            raise InputError(f"These boxes have no {quoted(comparison.column)}. They have {listed(self.columns, 40)}.")
        passing = super().passes(comparison)
        if name == "size" and comparison.sign == "=" and not comparison.negated:
            # COCO's bands share their ends.
            for band in comparison.values:
                passing |= in_size_band(self.feature("area").values, band.strip().casefold())
        return passing

    @property
    def units(self) -> int:
        return len(self.images)

    @cached_property
    def uncertainty(self) -> DetectionUncertainty:
        return DetectionUncertainty(self.run, self._protocol_scores, self._operating, self.class_key)

    def _pair_with(self, other: DetectionRun) -> Pairing:
        if other.dataset is not self.run.dataset and not self.run.dataset.has_same_truth(other.dataset):
            return unpaired("they are not scored on the same images and objects")
        return Pairing(np.arange(self.units), np.arange(self.units), "by image")

    def extent_of(self, mask: Bools) -> int:
        return int(np.count_nonzero(mask[len(self.run.predictions.detections) :] & ~self.candidates.ignore))

    @property
    def change_counts(self) -> tuple[int, int]:
        return len(self.boxes.selected(Changed(False))), len(self.boxes.selected(Changed(True)))

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.predictions.has_scores

    def class_scores(self, index: int) -> SortedScores:
        return self._iou_scores.binary_scores(index).scores

    @property
    def focus_name(self) -> str:
        focus = self.focus
        return "all classes" if focus is None else f'"{self.run.dataset.classes[focus]}"'

    @property
    def binary_scores(self) -> BinaryScores | None:
        return self._iou_scores.binary_scores(self.focus) if self.has_scores and not self._lacks_precision else None

    @property
    def slider_scores(self) -> BinaryScores | None:
        if self._lacks_precision and self._parent is not None:
            return self._parent.at(self.settings).slider_scores
        return self.binary_scores

    @property
    def threshold_applies(self) -> bool:
        return not self.settings.class_thresholds or self.focus is not None

    @property
    def overlap_words(self) -> str:
        """The overlap that a true positive needs, such as "IoU 0.5" or "mask IoU 0.5"."""
        kind = {Shape.MASK: "mask ", Shape.ROTATED: "rotated "}.get(self.shape, "")
        return f"{kind}{self.similarity_name} {self.settings.iou:g}"

    @property
    def conditions(self) -> str:
        if not self.has_scores:
            return self.overlap_words
        confidence = (
            f"Confidence {self.threshold_text}" if self.threshold_applies else "Each class at its own confidence"
        )
        return f"{confidence} · {self.overlap_words}"

    @property
    def class_precision(self) -> Floats:
        """Each class's envelope on the recall grid, at the IoU threshold in use."""
        return self._iou_scores.precision

    @property
    def ap_here(self) -> float | None:
        """Of the class in view, at the IoU threshold in use."""
        return class_or_mean(self._iou_scores.class_ap, self.focus)

    @property
    def pooled_ap(self) -> float:
        """Of all classes in one ranking, at the IoU threshold in use. It is NaN without objects."""
        return self._iou_scores.pooled_ap

    @property
    def ap_sweep(self) -> Floats:
        """Of the class in view, at each threshold of IOU_SWEEP."""
        by_iou = map(self._protocol_scores.class_ap_at, IOU_SWEEP.tolist())
        return np.array([class_or_mean(by_class, self.focus) for by_class in by_iou], dtype=float)

    def errors(self, focus: int | None) -> dict[ErrorType, tuple[int, float | None]]:
        """Each type's count at the operating point, and the AP that its fix would gain over all scores."""
        has_ap = self.has_scores and not self._lacks_precision
        counts = self._error_counts.sum(axis=1) if focus is None else self._error_counts[:, focus]
        return {
            kind: (int(counts[kind]), class_or_mean(self._iou_scores.gains[kind], focus) if has_ap else None)
            for kind in ErrorType
        }

    @cached_property
    def _error_counts(self) -> Ints:
        return error_counts(self._operating, self._iou_scores.diagnosis)

    def _confusion(self) -> Confusion:
        return Confusion.of(self._operating.matrix, (*self.run.dataset.classes, "background"), has_background=True)

    def _total_cost(self, costs: Costs, values: Values) -> float | None:
        return None if any(values[outcome] is None for outcome in costs.stated) else float(costs.total(values))

    @property
    def operating_point(self) -> Values:
        focus = self.focus
        if focus is None:
            return self.metrics
        return self._operating.counts.values(focus) | dict.fromkeys(
            ("precision", "f1") if self._lacks_precision else ()
        )

    @property
    def headline(self) -> tuple[str, ...]:
        first = ("ap", "ap50", "ap75") if self.run.predictions.has_scores else ("tp", "fp", "fn")
        return (*first, "precision", "recall", "f1")

    @cached_property
    def class_table(self) -> ClassTable:
        scores, ap_columns = self._protocol_scores, None
        if self.has_scores:
            ap_columns = {"ap": scores.class_ap(self.settings.iou), "ap50": scores.class_ap_at(0.5)}
        return box_class_table(
            self.classes,
            self._operating,
            self._iou_scores,
            self._error_counts,
            ap_columns=ap_columns,
            thresholds=self.class_thresholds,
            undefined=NEEDS_DETECTIONS if self._lacks_precision else (),
        )

    @property
    def size(self) -> tuple[int, int]:
        return int(np.count_nonzero(~self.candidates.detections_left_out)), self.run.predictions.skipped

    @property
    def extent(self) -> str:
        detections = None if self._lacks_precision else self.size[0]
        return extent_in_words(self.candidates, self._images_in_words, detections, self.shape)

    @stage_property
    def _images_in_words(self) -> str:
        everything = counted(self.units - self.run.dataset.excluded_images, "image")
        if self._parent is None:
            return everything
        return f"{images_with_boxes(self.candidates, self.units):,} of {everything}"

    def listing(self, selection: Selection | None) -> Listing:
        return box_listing(self.boxes, self.boxes.selected(selection), with_image=True)

    def selected_columns(self, selection: Selection | None) -> dict[str, Any]:
        return box_columns(self.boxes, self.boxes.selected(selection))

    def name_of(self, selection: Selection) -> str:
        return name_of_boxes(selection, self.baseline.run.name if self.baseline else "none", self.shape)

    def _own_notes(self) -> Iterator[Note]:
        yield from self._filter.notes() if self._filter else ()
        yield from self.starting_threshold_notes()
        yield from merge_notes(self.run, self.boxes, self.item_ids)
        yield from detection_notes(
            self.run, self._iou_scores, self.metrics, NEEDS_DETECTIONS if self._lacks_precision else ()
        )

    def more_json(self) -> dict[str, Any]:
        errors = {kind.key: {"count": count, "delta_ap": gain} for kind, (count, gain) in self.errors(None).items()}
        return {"errors": errors, "protocol": self.protocol.name, "shape": str(self.shape)}

    def corrected(self, corrections: Numbered, peers: Sequence[Self]) -> Corrected:
        return correct_boxes(self.run, corrections)

    def corrected_on(self, corrections: Numbered, images: Collection[int]) -> Run:
        return correct_boxes(self.run, corrections, images).run

    def merged(self, run: DetectionRun, merges: Merges) -> Run:
        return merge_boxes(run, merges)

    def correction(
        self, item: int, verdict: Verdict, label: Any = None, target: int | None = None
    ) -> Correction | None:
        box = self.boxes.box(item)
        number = box.partner if target is None else target
        partner = None if number is None or number < 0 else self.boxes.box(number)
        return box_correction(self.run, self.item_ids, self.boxes.shape_fields, box, partner, verdict, label)

    def redrawn(self, item: int, box: Box) -> Correction:
        image = self.images.ids[self.boxes.box(item).image]
        return Correction(Action.MOVE, image=image, to=box, **name_object(self.run, int(self.item_ids[item])))

    def label_choices(self, item: int) -> Mapping[str, Any]:
        return {name: name for name in (self.run.original or self.run).dataset.classes}

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        theirs = [detections_in_classes(other.run, self.classes) for other in others]
        return box_suspects(self.candidates, theirs, in_pixels=self.run.dataset.in_pixels)

    @property
    def labelled_items(self) -> Ints:
        candidates = self.candidates
        is_original = candidates.truths.ids < len((self.run.original or self.run).dataset.truths)
        return np.flatnonzero(is_original & ~candidates.ignore) + len(candidates.detections)
