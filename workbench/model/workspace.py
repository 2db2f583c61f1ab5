"""What the panels and the menus can do. They call these methods, and listen to the signals."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal

from workbench.core.corrections import without_tags
from workbench.evaluation import edits
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import focus_choices
from workbench.evaluation.run_set import RunSet
from workbench.evaluation.selection import Changed, ErrorSample, LeastConfident, OfClass, Selection
from workbench.evaluation.series import series_selection
from workbench.figures.builders.headline import KnownIntervals, known_intervals
from workbench.figures.item_order import unasked_selection, with_unasked_selection
from workbench.figures.view import View, ViewName
from workbench.model.analysis import Analysis
from workbench.model.browser import Browser
from workbench.model.exports import Exports
from workbench.model.history import History
from workbench.model.loading import warm_up, warm_up_review
from workbench.model.photos import PhotoStore
from workbench.model.pins import PinList
from workbench.model.reading import Reader
from workbench.model.review import ReviewController
from workbench.model.runs import RunList
from workbench.model.saving import SaveController
from workbench.model.scoring import NUDGES_ACROSS, Scoring
from workbench.model.similarity import Similarity
from workbench.model.steps import Step
from workbench.model.store import OPENING, StateStore
from workbench.model.tagging import TagController
from workbench.model.thumbnails import ThumbnailStore
from workbench.workspace.request import Request


class Workspace(StateStore):
    panel_wanted = Signal(str)
    notes_wanted = Signal()
    import_options_requested = Signal()
    drawing_requested = Signal()
    costs_requested = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.photos = PhotoStore(self.jobs, self)
        self.thumbnails = ThumbnailStore(self.jobs, self)
        self.analysis = Analysis(self.jobs, self)
        self.browser, self.runs, self.saver = Browser(self), RunList(self), SaveController(self)
        self.exports, self.review = Exports(self), ReviewController(self, self.browser)
        self.scoring, self.history = Scoring(self), History(self)
        self.tagging, self.similarity = TagController(self, self.browser, self.review), Similarity(self, self.browser)
        self.reader = Reader(self, self.scoring)
        self.pins = PinList(self, self.browser)
        self._pictures_of: RunSet | None = None
        self._earlier_views: list[ViewName] = []
        self._awaits_recalibration = False
        # Connected first, so that the panels find the caches empty.
        self.opened.connect(self._forget_last_run)
        self.opened.connect(self._prepare_review)
        self.similarity.gallery_wanted.connect(self._show_gallery)
        self.loaded.connect(self._prepare_figures)
        self.study_replaced.connect(self._prepare_review)
        self.study_replaced.connect(self._show_recalibration)

    def _prepare_figures(self) -> None:
        if self.study:
            self.analysis.get("figures", self.study.runs, partial(warm_up, self.study, self.view))

    def _prepare_review(self) -> None:
        """It is skipped once there are verdicts, since it would slow the next one."""
        if self.study and not without_tags(self.state.settings.corrections):
            self.analysis.give_way()
            self.analysis.get("review", self.result, partial(warm_up_review, self.study))

    def _show_gallery(self) -> None:
        self.panel_wanted.emit("gallery")

    def open(self, paths: Sequence[Path], **options: Any) -> None:
        self.submit(replace(Request.of(paths, **options), held=self.held))

    def reload(self) -> None:
        if request := self.request:
            self.submit(request)

    def cancel(self) -> None:
        self.jobs.cancel(OPENING)

    def set_abstaining(self, share: float) -> None:
        """Moves the cut of the risk-coverage figure, in place of any target, and selects that share of the rows."""
        if 0 <= share <= 1:
            view = self._selecting(LeastConfident(share)).with_values(abstain=share)
            has_target = self.state.settings.target_accuracy is not None
            self.set_view(view, partial(edits.set_options, target_accuracy=None) if has_target else None)

    def nudge_abstaining(self, steps: float) -> None:
        self.set_abstaining(min(max(round(self.view.charts.abstain - steps / NUDGES_ACROSS, 3), 0), 1))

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

    def review_selection(self, selection: Selection) -> None:
        """Selects those items, of every class, and shows the first."""
        self.set_focus(None)
        self.select(selection)
        self.inspect()

    def sample_errors(self) -> None:
        """Selects the random sample of errors, and goes to its first without a tag."""
        if self.view.selection != ErrorSample():
            self.review_selection(ErrorSample())
        if (result := self.result) and len(sample := result.causes.sample) > result.causes.sample_shares.size:
            self.browser.choose_item(int(sample[result.causes.sample_shares.size]))

    def set_focus(self, name: str | None) -> None:
        """Puts that class in view and selects it, or returns to all classes."""
        if self.study and name in (None, *focus_choices(self.result)):
            view = self._selecting(None if name is None else OfClass(name))
            self.set_view(view, partial(edits.set_focus, name=name))

    def clear_selection(self) -> None:
        """Steps back: from a cell of the class in view to that class, and from the class to all."""
        if self.similarity.leave():
            return
        focus = self.state.settings.focus
        if focus in focus_choices(self.result) and self.view.selection not in (None, OfClass(focus or "")):
            self.set_focus(focus)
        else:
            self.set_focus(None)

    def adjust(self, **changes: Any) -> None:
        """Changes how the result is drawn, by the fields of `View`."""
        if "series" in changes and self.result:
            name = changes.pop("series")
            self.select(None if name is None else series_selection(self.result.columns, name))
        if changes.get("by", self.view.slicing.by) != self.view.slicing.by:
            changes = {"edges": ()} | changes  # they were in the last column's units
        view = self.view.with_values(**changes)
        self.set_view(view if view.gallery.order is self.view.gallery.order else self.at_first_item(view))

    def show_view(self, name: ViewName) -> None:
        """Switches to that named view. The threshold, the filter and the user's own selection carry across."""
        if name is self.view.name:
            return
        self._earlier_views.append(self.view.name)
        self._switch_to(name)

    def _switch_to(self, name: ViewName) -> None:
        """What a view has selected unasked stays only for looking at it closer, or once it has verdicts."""
        view = self.view
        is_unasked = view.selection is not None and view.selection == unasked_selection(view.name, self.result)
        if is_unasked and view.frozen is None and name not in (ViewName.INSPECT, ViewName.GALLERY):
            view = replace(view, selection=None)
        view = with_unasked_selection(view.named(name), self.result)
        self.set_view(view if view.selection == self.view.selection else self.at_first_item(view))

    def inspect(self) -> None:
        self.show_view(ViewName.INSPECT)

    def go_back(self) -> None:
        if self.view.name is ViewName.GALLERY and self.similarity.leave():
            return
        if self._earlier_views:
            self._switch_to(self._earlier_views.pop())

    def known_intervals(self) -> KnownIntervals:
        """Returns the intervals of the run in view, which are empty until `analysis.arrived` has told of them."""
        assert self.study is not None
        work = partial(known_intervals, self.study.result) if self.is_still else None
        found = self.analysis.get("intervals", self.study.metrics_key, work)
        return found if isinstance(found, KnownIntervals) else KnownIntervals()

    def show_evidence(self, finding: Finding) -> None:
        """Selects the finding's examples, and brings up its figure, as far as it has those."""
        if self.result is None:
            return
        if finding.run not in ("", self.result.run.name):
            self.runs.show(finding.run)
        if finding.selection:
            self.set_focus(None)
            self.select(finding.selection)
        if finding.figure:
            self.panel_wanted.emit(finding.figure)

    def recalibrate(self) -> None:
        """Puts the recalibrated run in view, and its calibration on show."""
        self._awaits_recalibration = True
        self.runs.recalibrate()

    def _show_recalibration(self) -> None:
        if self._awaits_recalibration and not self.is_pending(Step.RECALIBRATING):
            self._awaits_recalibration = False
            if self.result and self.result.run.recalibration:
                self.panel_wanted.emit("calibration")

    def _selecting(self, selection: Selection | None) -> View:
        assert self.result is not None
        view = self.at_first_item(self.view.selecting(self.result, selection))
        if isinstance(selection, Changed) != isinstance(self.view.selection, Changed):
            return view.with_values(side_by_side=isinstance(selection, Changed) or view.name is ViewName.COMPARE)
        return view

    def _forget_last_run(self) -> None:
        self.analysis.clear()
        runs = self.study.runs if self.study else None
        if runs is not self._pictures_of:
            self._pictures_of, self._earlier_views = runs, []
            self._forget_pictures()

    def _forget_pictures(self) -> None:
        self.photos.clear()
        self.thumbnails.clear()
