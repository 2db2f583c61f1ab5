"""A detection run at one operating point."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from workbench.data.arrays import Bools, Floats, Ints
from workbench.data.boxes import DetectionRun
from workbench.data.caching import cached_property
from workbench.data.notes import Note, counted
from workbench.data.options import Options, Protocol, Task
from workbench.data.progress import Progress, unwatched
from workbench.data.runs import Feature
from workbench.evaluation.detection.boxes import COLUMNS, JudgedBoxes
from workbench.evaluation.detection.listings import box_columns, box_listing, name_of
from workbench.evaluation.detection.notes import detection_notes
from workbench.evaluation.detection.stages import IOU_SWEEP, AtIou, UnderRules, class_or_mean
from workbench.evaluation.detection.support import detection_supports
from workbench.evaluation.filters import Comparison
from workbench.evaluation.listing import Listing, label_field
from workbench.evaluation.pairing import Pairing, unpaired
from workbench.evaluation.parts import ClassTable, Confusion, Contrast, Settings
from workbench.evaluation.result import ClassResult, shared_property
from workbench.evaluation.selection import Changed, Selection
from workbench.metrics.bootstrap import FEW_REPLICATES, MANY_REPLICATES, bootstrap
from workbench.metrics.class_scores import mean_of_defined
from workbench.metrics.detection.error_types import ErrorType, error_counts
from workbench.metrics.detection.resampling import ap_optimism, ap_resampler, counts_resampler
from workbench.metrics.detection.tally import Tally
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores
from workbench.metrics.support import Support

_SIZE_KEYS = tuple(f"{measure}_{band}" for measure in ("ap", "ar") for band in ("small", "medium", "large"))
_RANKED_KEYS = ("ap", "ap50", "ap75", *_SIZE_KEYS[:3], "ar1", "ar10", "ar100", *_SIZE_KEYS[3:])
_MANY_OBJECTS = 10_000
_SHORT_ERROR_NAMES = ("class", "loose", "both", "duplicate", "backgr.", "undet.", "")


def evaluate_detection(run: DetectionRun, settings: Settings, options: Options) -> "DetectionResult":
    return DetectionResult(run, settings)


class DetectionResult(ClassResult):
    task = Task.DETECTION
    item_noun, unit_noun, class_key = "box", "image", "ap"
    change_words = ("Lost", "Gained")
    lists_skipped = False
    allows_class_thresholds = True
    run: DetectionRun

    def prepare(self, progress: Progress) -> None:
        self._work_out_rules(progress)
        progress("Matching boxes", 0.9)
        _ = self._start

    def _work_out_rules(self, progress: Progress) -> UnderRules:
        def work() -> UnderRules:
            if self._narrowing is None:
                return UnderRules.of(self.run, self.settings, progress)
            whole, mask = self._narrowing
            of_found, of_truths = np.split(mask, [len(self.run.detections)])
            return UnderRules(whole.at(self.settings)._work_out_rules(progress).scene.narrowed(of_truths, of_found))

        return self.shared("under rules", (self.settings.protocol, self.settings.cap), work)

    @shared_property
    def _narrowing(self) -> "tuple[DetectionResult, Bools] | None":
        """The result that this is a part of, and the boxes of that part."""
        return None

    def narrowed(self, mask: Bools) -> Self | None:
        inherited = {"_narrowing": (None, (self, mask)), "_start": (None, self._start)}
        return type(self)(self.run, self.settings, inherited) if mask.any() else None

    @cached_property
    def _under_rules(self) -> UnderRules:
        return self._work_out_rules(unwatched)

    @cached_property
    def _at_iou(self) -> AtIou:
        scene, iou = self._under_rules.scene, self.settings.iou
        return self.shared("at IoU", (scene, iou), lambda: AtIou(scene, iou))

    @shared_property
    def _start(self) -> tuple[float, object]:
        """The first line, and what it was found under."""
        return self._at_iou.contrast(None).scores.best_f1_threshold, self.settings.matching

    @property
    def threshold_to_keep(self) -> float | None:
        line, found_under = self._start
        is_adrift = self.run.has_scores and self.settings.threshold is None and found_under != self.settings.matching
        return line if is_adrift else self.settings.threshold

    @cached_property
    def _tally(self) -> Tally:
        stage, own = self._at_iou, self.settings.class_thresholds
        lowest = min(own) if own else self.line
        shown = stage.scene.shown_at(lowest) if self.run.has_scores else len(stage.scene.detections)
        return Tally(stage.scene, stage.matching, stage.rivals, shown, np.array(own) if own else None)

    @cached_property
    def boxes(self) -> JudgedBoxes:
        rival = self.rival.boxes if self.rival and self.pairing(self.rival) else None
        return JudgedBoxes(self.run, self._tally, self._at_iou.diagnosis, self.line, rival)

    @property
    def columns(self) -> Sequence[str]:
        return COLUMNS if self.run.in_pixels else COLUMNS[:3]

    def _feature(self, column: int) -> Feature:
        return self.boxes.feature(COLUMNS[column])

    def passes(self, comparison: Comparison) -> Bools:
        return self.boxes.passes(comparison)

    def extent_of(self, mask: Bools) -> int:
        return int(np.count_nonzero(mask[len(self.run.detections) :] & ~self._under_rules.scene.optional))

    @property
    def units(self) -> int:
        return len(self.run.images)

    def _pair_with(self, other: Self) -> Pairing:
        mine, theirs = self.run, other.run
        if mine.images.names != theirs.images.names or not np.array_equal(mine.truths.image, theirs.truths.image):
            return unpaired("they are not scored on the same images and objects")
        return Pairing(np.arange(self.units), np.arange(self.units), "by image")

    @property
    def change_counts(self) -> tuple[int, int]:
        return len(self.boxes.selected(Changed(False))), len(self.boxes.selected(Changed(True)))

    def bootstrap_replicates(self, progress: Progress, *, quick: bool = False) -> dict[str, Floats]:
        scene, iou = self._under_rules.scene, self.settings.iou
        replicates = FEW_REPLICATES if quick or len(scene.truths) > _MANY_OBJECTS else MANY_REPLICATES // 2
        found = bootstrap(counts_resampler(self._tally), self.units, replicates, progress)
        if not self.run.has_scores:
            return found
        key = (scene, replicates, None if scene.rules.is_coco else iou)
        return found | self.shared(
            "AP's replicates", key, lambda: bootstrap(ap_resampler(scene, iou), self.units, replicates, progress)
        )

    def support(self, key: str) -> Support:
        band = key.partition("_")[2] or "all"
        return self._supports.get(key) or self._supports[band]

    def optimism(self, key: str) -> float:
        if not key.startswith("ap"):
            return 0.0
        return ap_optimism(self._under_rules.scene, key.partition("_")[2] or "all", self.metrics[key] or 0.0)

    @cached_property
    def _supports(self) -> dict[str, Support]:
        return detection_supports(self._tally)

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.has_scores

    def class_scores(self, index: int) -> SortedScores:
        return self._at_iou.contrast(index).scores

    @property
    def focus_choices(self) -> Sequence[str]:
        return self.run.classes

    @property
    def focus_name(self) -> str:
        focus = self.settings.focus
        return "all classes" if focus is None else f'"{self.run.classes[focus]}"'

    @property
    def contrast(self) -> Contrast | None:
        return self._at_iou.contrast(self.settings.focus) if self.run.has_scores else None

    @property
    def line(self) -> float:
        if own := self.settings.class_thresholds:
            return min(own) if self.settings.focus is None else own[self.settings.focus]
        return self._start[0] if self.settings.threshold is None else self.settings.threshold

    @property
    def line_applies(self) -> bool:
        return not self.settings.class_thresholds or self.settings.focus is not None

    @property
    def conditions(self) -> str:
        confidence = f"Confidence {self.line:.4g}" if self.line_applies else "Each class at its own confidence"
        return f"{confidence} · " * self.run.has_scores + f"IoU {self.settings.iou:g}"

    @property
    def class_precision(self) -> Floats:
        """Each class's envelope on the recall grid, at the IoU threshold in use."""
        return self._at_iou.precision

    @property
    def ap_here(self) -> float | None:
        """Of the class in view, at the IoU threshold in use."""
        return class_or_mean(self._at_iou.class_ap, self.settings.focus)

    @property
    def pooled_ap(self) -> float:
        """Of all classes in one ranking, at the IoU threshold in use. It is NaN without objects."""
        return self._at_iou.pooled_ap

    @property
    def ap_sweep(self) -> Floats:
        """Of the class in view, at each threshold of IOU_SWEEP."""
        by_iou = map(self._under_rules.class_ap_at, IOU_SWEEP.tolist())
        return np.array([class_or_mean(by_class, self.settings.focus) for by_class in by_iou], dtype=float)

    def errors(self, focus: int | None) -> dict[ErrorType, tuple[int, float | None]]:
        """Each type's count at the operating point, and the AP that its fix would gain over all scores."""
        counts = self._error_counts.sum(axis=1) if focus is None else self._error_counts[:, focus]
        return {
            kind: (int(counts[kind]), class_or_mean(self._at_iou.gains[kind], focus) if self.run.has_scores else None)
            for kind in ErrorType
        }

    @cached_property
    def _error_counts(self) -> Ints:
        return error_counts(self._tally, self._at_iou.diagnosis)

    def _confusion(self) -> Confusion:
        return Confusion(self._tally.matrix, (*self.run.classes, "background"), has_background=True)

    @property
    def _class_ap(self) -> Floats:
        is_coco = self.settings.protocol is Protocol.COCO
        return self._under_rules.coco.class_ap if is_coco else self._at_iou.class_ap

    def _metrics(self) -> Values:
        run, values = self.run, dict.fromkeys(_RANKED_KEYS)
        if run.has_scores and self.settings.protocol is Protocol.COCO:
            values |= self._under_rules.coco.values | ({} if run.in_pixels else dict.fromkeys(_SIZE_KEYS))
        elif run.has_scores:
            at = self._under_rules.class_ap_at
            by_class = {"ap": self._class_ap, "ap50": at(0.5), "ap75": at(0.75)}
            values |= {key: mean_of_defined(each) for key, each in by_class.items()}
        has_one = run.has_scores and not self.settings.class_thresholds
        point: Values = {"threshold": self.line if has_one else None, "iou": self.settings.iou}
        return values | point | self._tally.counts.pooled().values(0)

    @property
    def operating_point(self) -> Values:
        focus = self.settings.focus
        return self.metrics if focus is None else self._tally.counts.values(focus)

    @property
    def headline(self) -> tuple[str, ...]:
        first = ("ap", "ap50", "ap75") if self.run.has_scores else ("tp", "fp", "fn")
        return (*first, "precision", "recall", "f1")

    def qualifier(self, key: str) -> str:
        return self.settings.protocol.upper() if key in _RANKED_KEYS else ""

    @property
    def basis(self) -> str:
        counts = "{tp:,} hits · {fp:,} false · {fn:,} missed".format(**self.metrics)
        return f"{counts} at IoU {self.settings.iou:g}"

    @cached_property
    def class_table(self) -> ClassTable:
        columns: dict[str, Floats | Ints] = dict.fromkeys(("ap", "ap50"), np.full(len(self.run.classes), np.nan))
        if self.run.has_scores:
            columns = {"ap": self._class_ap, "ap50": self._under_rules.class_ap_at(0.5)}
        counts = self._error_counts
        main = np.where(counts.any(axis=0), counts.argmax(axis=0), len(ErrorType))
        meaning = "The commonest error type at the operating point, as in the Errors panel."
        field = label_field("Main error", main.__getitem__, _SHORT_ERROR_NAMES, meaning)
        columns |= ClassTable.of(self.run.classes, self._tally.counts).columns
        if own := self.settings.class_thresholds:
            columns["threshold"] = np.array(own)
        return ClassTable(self.run.classes, columns, hidden=("f1", "ap50") if own else ("f1",), extra=(field,))

    @property
    def size(self) -> tuple[int, int]:
        return int(np.count_nonzero(~self._under_rules.scene.detections_left_out)), self.run.skipped

    @property
    def extent(self) -> str:
        scene = self._under_rules.scene
        inside = ~scene.truths_left_out
        optional = int(scene.absorbing[inside].sum())
        objects = counted(int(inside.sum()), "object") + (f" ({optional:,} optional)" if optional else "")
        parts = (self._images_in_words, objects, counted(self.size[0], "detection"))
        return " · ".join((*parts, f"{self.settings.protocol.title_text} rules"))

    @shared_property
    def _images_in_words(self) -> str:
        """Under a filter, the images count that hold a box which passes it."""
        scene, everything = self._under_rules.scene, counted(self.units, "image")
        if self._narrowing is None:
            return everything
        holds_a_box = np.zeros(self.units, dtype=bool)
        holds_a_box[scene.truths.image[~scene.truths_left_out]] = True
        holds_a_box[scene.detections.image[~scene.detections_left_out]] = True
        return f"{np.count_nonzero(holds_a_box):,} of {everything}"

    def listing(self, selection: Selection | None) -> Listing:
        return box_listing(self.boxes, self.boxes.selected(selection), with_image=True)

    def selected_columns(self, selection: Selection | None) -> dict[str, Any]:
        return box_columns(self.boxes, self.boxes.selected(selection))

    def name_of(self, selection: Selection) -> str:
        return name_of(selection, self.run.classes, self.rival.run.name if self.rival else "none")

    def _own_notes(self) -> Iterator[Note]:
        return detection_notes(self.run, self._at_iou, self.metrics)

    def more_json(self) -> dict[str, Any]:
        errors = {kind.key: {"count": count, "delta_ap": gain} for kind, (count, gain) in self.errors(None).items()}
        return {"errors": errors, "protocol": self.settings.protocol.value}
