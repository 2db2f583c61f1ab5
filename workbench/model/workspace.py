"""What the panels and the menus can do. They call these methods, and listen to the signals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.notes import Note
from workbench.core.option_fields import check_options
from workbench.core.options import Missing, Role
from workbench.core.remedies import OptionValue
from workbench.evaluation import edits
from workbench.evaluation.filtering.syntax import And, parse_filter
from workbench.evaluation.findings.unanswered import SELECTIONS
from workbench.evaluation.results.result import focus_choices, slider_scores
from workbench.evaluation.run_set import RunSet
from workbench.evaluation.selection import Changed, LeastConfident, OfClass, Selection, Where
from workbench.evaluation.settings import LARGEST_CUT_OFF, StudySettings
from workbench.evaluation.study import Study
from workbench.figures.builders.headline import KnownIntervals, known_intervals
from workbench.figures.builders.like_for_like import matched_in_view
from workbench.figures.item_order import with_suspects
from workbench.figures.view import View, ViewName
from workbench.metrics.costs import Costs
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.model.analysis import Analysis
from workbench.model.browser import Browser
from workbench.model.exports import Exports
from workbench.model.loading import warm_up_review
from workbench.model.photos import PhotoStore
from workbench.model.pins import PinList
from workbench.model.review import ReviewController
from workbench.model.runs import RunList
from workbench.model.saving import SaveController
from workbench.model.store import OPENING, Edit, StateStore
from workbench.model.thumbnails import ThumbnailStore
from workbench.readers.photos import photo_path, photos_of, photos_within
from workbench.tasks.registry import task_of
from workbench.workspace.request import Request

_NUDGES_ACROSS = 100


class Workspace(StateStore):
    panel_wanted = Signal(str)
    import_options_requested = Signal()
    drawing_requested = Signal()
    costs_requested = Signal()
    unlocking_needed = Signal(object)  # the edit that would tune on test a threshold that was chosen on validation

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.photos = PhotoStore(self.jobs, self)
        self.thumbnails = ThumbnailStore(self.jobs, self)
        self.analysis = Analysis(self.jobs, self)
        self.browser, self.runs, self.saver = Browser(self), RunList(self), SaveController(self)
        self.exports, self.review = Exports(self), ReviewController(self, self.browser)
        self.pins = PinList(self, self.browser)
        self._pictures_of: RunSet | None = None
        self._earlier_views: list[ViewName] = []
        # Connected first, so that the panels find the caches empty.
        self.opened.connect(self._forget_last_run)
        self.opened.connect(self._prepare_review)
        self.study_replaced.connect(self._prepare_review)

    def _prepare_review(self) -> None:
        """It is skipped once there are verdicts, since it would slow the next one."""
        if self.study and not self.state.settings.corrections:
            self.analysis.give_way()
            self.analysis.get("review", self.result, partial(warm_up_review, self.study))

    def uses(self, option_name: str) -> bool:
        """Returns whether the open task has that scoring option."""
        return self.study is not None and option_name in task_of(self.study).options

    def open(self, paths: Sequence[Path], **options: Any) -> None:
        self.submit(replace(Request.of(paths, **options), held=self.held))

    def reload(self) -> None:
        if request := self.request:
            self.submit(request)

    def cancel(self) -> None:
        self.jobs.cancel(OPENING)

    def forget_held_files(self) -> None:
        self.held = ()

    def set_threshold(self, threshold: float | None) -> None:
        """None returns to the run's default."""
        if slider_scores(self.result) and (threshold is None or math.isfinite(threshold)):
            self._move_thresholds(partial(edits.set_threshold, threshold=threshold))

    def match_thresholds(self) -> None:
        """Gives the later of the two compared models the threshold that matches the earlier one."""
        if self.study and (matched := matched_in_view(self.study, self.view.equal)):
            self._move_thresholds(
                partial(
                    edits.set_own_thresholds,
                    thresholds={matched.second.run.model: matched.threshold},
                )
            )

    def _move_thresholds(self, edit: Edit) -> None:
        if self.study and self.study.is_threshold_locked and edit(self.study) != self.study.settings:
            self.unlocking_needed.emit(edit)
            self.changed.emit()  # which puts the slider back
        else:
            self.edit(edit)

    def nudge_threshold(self, steps: float) -> None:
        result = self.result
        if result is not None and result.thresholding is not None and result.thresholding.slider_scores:
            scale = result.thresholding.slider_scores.scale
            self.set_threshold(
                scale.score_at(scale.position_of(result.thresholding.threshold) + steps / _NUDGES_ACROSS)
            )

    def set_abstaining(self, share: float) -> None:
        """Moves the cut of the risk-coverage figure, and selects that share of the rows."""
        if 0 <= share <= 1:
            self.set_view(replace(self._selecting(LeastConfident(share)), abstain=share))

    def nudge_abstaining(self, steps: float) -> None:
        self.set_abstaining(min(max(round(self.view.abstain - steps / _NUDGES_ACROSS, 3), 0), 1))

    def set_costs(self, costs: Costs | None) -> None:
        self.edit_in_background("Working out the costs", partial(edits.set_costs, costs=costs))

    def set_prevalence(self, prevalence: float | None) -> None:
        """None returns to the files' own. A rule chooses its threshold again."""
        self._set_checked("Reweighting", prevalence=prevalence)

    def set_tolerance(self, tolerance: str) -> None:
        self._set_checked("Scoring", tolerance=tolerance)

    def _set_checked(self, step: str, **values: Any) -> None:
        def edit(study: Study) -> StudySettings:
            check_options(settings := edits.set_options(study, **values))
            return settings

        self.edit_in_background(step, edit)

    def set_iou(self, iou: float) -> None:
        if self.uses("iou") and 0 < iou <= 1:
            self.edit(partial(edits.set_options, iou=iou))

    def nudge_iou(self, steps: float) -> None:
        self.set_iou(min(max(round(self.state.settings.iou + steps / _NUDGES_ACROSS, 3), 0.01), 1))

    def set_cut_off(self, k: float) -> None:
        if self.uses("k") and 1 <= k <= LARGEST_CUT_OFF:
            self.edit(partial(edits.set_options, k=round(k)))

    def nudge_cut_off(self, steps: float) -> None:
        self.set_cut_off(max(self.state.settings.k + math.copysign(math.ceil(abs(steps)), steps), 1))

    def set_bins(self, bins: int) -> None:
        self.edit(partial(edits.set_options, bins=bins))

    def set_protocol(self, protocol: str, max_detections: int | None = None) -> None:
        """Without `max_detections`, the protocol's own limit holds."""
        if self.uses("protocol"):
            edit = partial(edits.set_options, protocol=protocol, max_detections=max_detections)
            self.edit_in_background("Scoring the boxes afresh", edit)

    def set_shape(self, shape: Shape) -> None:
        """Reads the files again for that shape. The confidence stays where it is, unless a rule has chosen it."""
        if (
            self.result is not None
            and self.result.objects is not None
            and shape is not self.result.objects.shape
            and (request := self.request)
        ):
            self.submit(request.with_options(shape=shape, max_detections=None))

    def set_missing(self, missing: Missing) -> None:
        """Reads the files again, with the items that have no prediction counted as wrong or left out."""
        if request := self.request:
            self.submit(request.with_options(missing=missing))

    def accept_offer(self, offer: OptionValue) -> None:
        """Switches to the shape or the protocol that a note offers, or turns off a group that was found unasked."""
        assert offer.value is not None
        if offer.name == "shape":
            self.set_shape(Shape(offer.value))
        elif offer.name == "protocol":
            self.set_protocol(offer.value)
        elif request := self.request:
            self.submit(request.with_imports(request.state.imports.with_column(Role.GROUP, "")))

    def set_filter(self, where: str) -> None:
        self.edit_in_background("Filtering", partial(edits.set_filter, where=where))

    def choose(self, rule: ThresholdRule, *, per_class: bool) -> None:
        self.edit_in_background("Choosing the threshold", partial(edits.set_rule, rule=rule, per_class=per_class))

    def select(self, selection: Selection | None) -> None:
        """Selecting a class also puts it in view, and selecting what the baseline changes puts its boxes beside."""
        if isinstance(selection, OfClass) and selection.name in focus_choices(self.result):
            self.set_focus(selection.name)
        elif self.result and (selection is None or self.result.accepts(selection)):
            self.set_view(self._selecting(selection))

    def list_items(self, selection: Selection) -> None:
        """Selects them, and brings the list of items to the front."""
        self.select(selection)
        self.panel_wanted.emit("rows")

    def set_focus(self, name: str | None) -> None:
        """Puts that class in view and selects it, or returns to all classes."""
        if self.study and name in (None, *focus_choices(self.result)):
            view = self._selecting(None if name is None else OfClass(name))
            self.set_view(view, partial(edits.set_focus, name=name))

    def clear_selection(self) -> None:
        """Steps back: from a cell of the class in view to that class, and from the class to all."""
        focus = self.state.settings.focus
        if focus in focus_choices(self.result) and self.view.selection not in (None, OfClass(focus or "")):
            self.set_focus(focus)
        else:
            self.set_focus(None)

    def adjust(self, **changes: Any) -> None:
        """Changes how the result is drawn, by the fields of `View`."""
        if changes.get("by", self.view.by) != self.view.by:
            changes = {"edges": ()} | changes  # they were in the last column's units
        view = replace(self.view, **changes)
        self.set_view(view if view.order is self.view.order else self.at_first_item(view))

    def show_view(self, name: ViewName) -> None:
        """Switches to that named view. The threshold, the filter and the selection carry across."""
        if name is not self.view.name:
            self._earlier_views.append(self.view.name)
            view = with_suspects(self.view.named(name), self.result)
            self.set_view(view if view.selection == self.view.selection else self.at_first_item(view))

    def inspect(self) -> None:
        self.show_view(ViewName.INSPECT)

    @property
    def can_go_back(self) -> bool:
        return bool(self._earlier_views)

    def go_back(self) -> None:
        if self._earlier_views:
            self.set_view(self.view.named(self._earlier_views.pop()))

    def known_intervals(self) -> KnownIntervals:
        """Returns the intervals of the run in view, which are empty until `analysis.arrived` has told of them."""
        assert self.study is not None
        work = partial(known_intervals, self.study.result) if self.is_still else None
        found = self.analysis.get("intervals", self.study.metrics_key, work)
        return found if isinstance(found, KnownIntervals) else KnownIntervals()

    def narrow_filter(self, condition: str) -> None:
        """Adds a condition to the filter in force."""
        where = self.state.settings.where
        self.set_filter(And((parse_filter(where), parse_filter(condition))).text if where else condition)

    def show_evidence(self, note: Note) -> None:
        if self.result:
            if note.run not in ("", self.result.run.name):
                self.runs.show(note.run)
            if note.where:
                self.select(Where(note.where))
            elif note.code in SELECTIONS:
                self.select(SELECTIONS[note.code])
            self.panel_wanted.emit(note.evidence)

    def takes_for_photos(self, paths: Sequence[Path]) -> bool:
        """Returns whether the paths are a lone folder that holds the open run's images, and no labels of its own.

        Once the images are known, a folder that only has them further down is a project.
        """
        if len(paths) != 1 or self.held or self.result is None or (found := self._photos_within(paths[0])) is None:
            return False
        from workbench.readers.segmentation.label_sets import look_like_labels  # slow, and seldom needed

        known, names = photos_of(self.result.run)
        first = [path for name in names[:1] if (path := photo_path(found, name))]
        are_masks = bool(self.result.run.label_folders) and bool(first) and look_like_labels(first)
        return (found == paths[0] or not (known or self.view.image_folder)) and not are_masks

    def locate_photos(self, folder: Path) -> None:
        if (found := self._photos_within(folder)) is None:
            self.failed.emit(InputError(f'None of the images that were tried is in "{folder}".'), None)
        elif (
            self.result is not None
            and self.result.images is not None
            and self.result.images.needs_sizes
            and (request := self.request)
        ):
            self.submit(request.with_options(images=found))
        else:
            self._forget_pictures()
            self.adjust(image_folder=found)

    def _selecting(self, selection: Selection | None) -> View:
        view = self.at_first_item(replace(self.view, selection=selection))
        if isinstance(selection, Changed) != isinstance(self.view.selection, Changed):
            return replace(view, side_by_side=isinstance(selection, Changed) or view.name is ViewName.COMPARE)
        return view

    def _photos_within(self, folder: Path) -> Path | None:
        return photos_within(folder, photos_of(self.result.run)[1]) if self.result else None

    def _forget_last_run(self) -> None:
        self.analysis.clear()
        runs = self.study.runs if self.study else None
        if runs is not self._pictures_of:
            self._pictures_of, self._earlier_views = runs, []
            self._forget_pictures()

    def _forget_pictures(self) -> None:
        self.photos.clear()
        self.thumbnails.clear()
