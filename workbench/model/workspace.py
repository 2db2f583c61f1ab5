"""What is open and how it is looked at. Panels call its methods and listen to its signals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.data.errors import IncompleteError, InputError
from workbench.data.notes import Note
from workbench.data.options import Answer, Options, Protocol
from workbench.data.progress import Progress
from workbench.evaluation.detection.result import DetectionResult
from workbench.evaluation.parts import Settings
from workbench.evaluation.result import Result
from workbench.evaluation.selection import Changed, OfClass, Selection
from workbench.evaluation.study import Study
from workbench.figures.threshold import snapped
from workbench.figures.view import View
from workbench.metrics.choosing import Rule
from workbench.model.analysis import Analysis, as_input_error
from workbench.model.browser import Browser
from workbench.model.exports import Exports
from workbench.model.jobs import JobRunner
from workbench.model.keeper import Keeper
from workbench.model.loading import load, rejudge, warmed
from workbench.model.photos import PhotoStore
from workbench.model.runs import RunList
from workbench.model.thumbnails import ThumbnailStore
from workbench.readers.photos import photos_of, photos_within
from workbench.request import Request

OPENING = "opening"

_NOTHING = Request((), Options())
_REST_MILLISECONDS = 120
_NUDGES_ACROSS = 100
_LARGEST_CUT_OFF = 10**9


class Workspace(QObject):
    opened = Signal()  # another run is in view; `changed` and `rested` follow
    loaded = Signal(object)  # the Request whose files have been read; `opened` has gone before
    changed = Signal()  # at every step of a drag
    glanced = Signal()  # only the image, the box or the row in view is another
    rested = Signal()  # once a change has settled: the time to refresh long lists
    failed = Signal(object, object)  # the InputError, and the Request if it was one to open
    exported = Signal(object, object)  # the path, and the notes on it
    reworked = Signal()  # a filter, a rule or another run has been taken up
    panel_wanted = Signal(str)
    reading_doubted = Signal()  # the user wants to say how the files are read

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.photos = PhotoStore(self.jobs, self)
        self.thumbnails = ThumbnailStore(self.jobs, self)
        self.analysis = Analysis(self.jobs, self)
        self.browser, self.runs, self.keeper = Browser(self), RunList(self), Keeper(self)
        self.exports = Exports(self)
        self.study: Study | None = None
        self.view = View()
        self.answers: tuple[Answer, ...] = ()
        self.held: tuple[Path, ...] = ()  # half of a run, while the other half is awaited
        self.origin = _NOTHING  # what gave the study
        self._reworks: set[str] = set()
        self._rest = QTimer(self, singleShot=True, interval=_REST_MILLISECONDS)
        self._rest.timeout.connect(self.rested)

    @property
    def result(self) -> Result | None:
        return self.study.result if self.study else None

    @property
    def is_resting(self) -> bool:
        return not self._rest.isActive()

    @property
    def is_settled(self) -> bool:
        return not self.jobs.lanes and self.is_resting

    @property
    def paths_being_written(self) -> list[Path]:
        return [lane for lane in self.jobs.lanes if isinstance(lane, Path)]

    @property
    def request(self) -> Request | None:
        """What would open the runs again as they now stand."""
        return self.origin.resuming(self.study, self.view) if self.study else None

    def open(self, paths: Sequence[Path], options: Options | None = None) -> None:
        self.submit(Request(tuple(paths), options or Options(), self.held))

    def submit(self, request: Request) -> None:
        """What is open stays so until the new files have been read."""
        try:
            request = request.unpacked()
        except InputError as error:
            self._fail(None, error)
            return
        # A workspace brings its own answers, so that it gives the same numbers on any machine.
        if not request.home:
            request = request.changed(answers=self.answers)
        self._start_opening(request, partial(load, request))

    def reload(self) -> None:
        if request := self.request:
            self.submit(request)

    def takes_for_photos(self, paths: Sequence[Path]) -> bool:
        """Whether they are a lone folder that holds the open run's photos."""
        return len(paths) == 1 and not self.held and self._photos_within(paths[0]) is not None

    def cancel(self) -> None:
        self.jobs.cancel(OPENING)

    def forget_held_files(self) -> None:
        self.held = ()

    def close_run(self) -> None:
        self.cancel()
        self._show(_NOTHING, (None, View()))

    def set_positive(self, name: str) -> None:
        if (request := self.request) and (standing := request.options.standing):
            self.submit(request.changed(positive=name, standing=replace(standing, thresholds=())))

    def set_threshold(self, threshold: float | None) -> None:
        """None returns to where the run started."""
        if (result := self.result) and result.contrast and (threshold is None or math.isfinite(threshold)):
            self._move(result.settings_with_threshold(threshold))

    def nudge_threshold(self, steps: float) -> None:
        if (result := self.result) and (contrast := result.contrast):
            low, high = contrast.span
            self.set_threshold(snapped(result.line + steps * (high - low) / _NUDGES_ACROSS, contrast.span))

    def set_iou(self, iou: float) -> None:
        if (result := self.result) and 0 < iou <= 1:
            self._move(replace(result.settings, iou=iou))

    def nudge_iou(self, steps: float) -> None:
        if result := self.result:
            self.set_iou(min(max(round(result.settings.iou + steps / _NUDGES_ACROSS, 3), 0.01), 1))

    def set_cut_off(self, k: float) -> None:
        if (result := self.result) and 1 <= k <= _LARGEST_CUT_OFF:
            self._move(replace(result.settings, k=round(k)))

    def nudge_cut_off(self, steps: float) -> None:
        if result := self.result:
            self.set_cut_off(max(result.settings.k + math.copysign(math.ceil(abs(steps)), steps), 1))

    def set_bins(self, bins: int) -> None:
        if result := self.result:
            self._move(replace(result.settings, bins=bins))

    def select(self, selection: Selection | None) -> None:
        """Selecting a class also puts it in view, and what a rival changes puts the rival's boxes beside."""
        if self.study is None:
            return
        if isinstance(selection, OfClass) and self.study.result.focus_choices:
            self._focus(selection.index)
        view = replace(self.view, selection=selection, image=self._worst_image(selection), box=None, row=None)
        if isinstance(selection, Changed) != isinstance(self.view.selection, Changed):
            view = replace(view, side_by_side=isinstance(selection, Changed))
        self._look(view)

    def clear_selection(self) -> None:
        """Steps back: from a cell of the class in view to that class, and from the class to all."""
        focus = self.result.settings.focus if self.result else None
        if focus is None or self.view.selection in (None, OfClass(focus)):
            self.set_focus(None)
        else:
            self.select(OfClass(focus))

    def set_focus(self, focus: int | None) -> None:
        if focus is None:
            self._focus(None)
        self.select(None if focus is None else OfClass(focus))

    def set_rules(self, protocol: Protocol, cap: int) -> None:
        def rescored(study: Study, progress: Progress) -> Study:
            return study.at(replace(study.result.settings, protocol=protocol, cap=cap))

        self.rework("Scoring the boxes afresh", rescored)

    def set_filter(self, where: str) -> None:
        self.rework("Filtering", lambda study, progress: study.filtered(where, progress))

    def choose(self, rule: Rule, *, per_class: bool) -> None:
        if rule.kind == "cost":
            self.view = replace(self.view, prices=rule.prices)
        self.rework("Choosing the threshold", lambda study, progress: study.chosen(rule, per_class=per_class))

    def rework(self, step: str, change: Callable[[Study, Progress], Study]) -> None:
        """A change that may take long. If the user has moved on when it is done, it is made again from there."""
        if (study := self.study) is None:
            return

        def work(progress: Progress) -> Study:
            progress(step, 0)
            return warmed(change(study, progress), progress)

        def done(changed: Study) -> None:
            if self.study is study:
                self._take(changed)
            else:
                self.rework(step, change)

        self._reworks.add(step)
        self.jobs.start(step, work, done, partial(self._fail, None))

    def show_evidence(self, note: Note) -> None:
        if study := self.study:
            names = [whole.run.name for whole in study.wholes]
            if note.run in names and note.run != study.result.run.name:
                self.runs.show(names.index(note.run))
            self.panel_wanted.emit(note.evidence)

    def adjust(self, **changes: Any) -> None:
        """Changes how the result is drawn, by the fields of View."""
        self._look(replace(self.view, **changes))

    def glance(self, view: View) -> None:
        """Moves to another image or box, which leaves the other panels as they are."""
        self.view = view
        self.glanced.emit()

    def locate_photos(self, folder: Path) -> None:
        if (found := self._photos_within(folder)) is None:
            self.failed.emit(InputError(f'None of the images that were tried is in "{folder}".'), None)
        elif isinstance(self.result, DetectionResult) and not self.result.run.in_pixels:
            # The photos give the sizes that turn fractions into pixels.
            assert self.request is not None
            self.submit(self.request.changed(images=found))
        else:
            self._forget_pictures()
            self.adjust(photos=found)

    def write(self, path: Path, work: Callable[[Progress], list[Note]]) -> None:
        def announced(progress: Progress) -> list[Note]:
            progress(f"Writing {path.name}", 0)
            return work(progress)

        self.jobs.start(path, announced, partial(self.exported.emit, path), partial(self._fail, None))

    def _photos_within(self, folder: Path) -> Path | None:
        return photos_within(folder, photos_of(self.result.run)[1]) if self.result else None

    def _worst_image(self, selection: Selection | None) -> int | None:
        """Pinned when the selection changes, so that the photo stays while a threshold moves."""
        if not isinstance(self.result, DetectionResult):
            return None
        return next(iter(self.result.boxes.images_worst_first(selection)[:1].tolist()), None)

    def _start_opening(self, request: Request, work: Callable[[Progress], tuple[Study, View]]) -> None:
        before = self.request if request.is_resuming else None
        self.jobs.start(OPENING, work, partial(self._catch_up, request, before), partial(self._fail, request))

    def _catch_up(self, request: Request, before: Request | None, opened: tuple[Study, View]) -> None:
        """The old runs stay in use while the files are read again, and what the user did to them must carry over."""
        now, (study, _) = self.request, opened
        if before is None or now is None or (latest := request.following(before, now)) == request:
            self._show(request, opened)
        elif latest.options.images != request.options.images:
            self._start_opening(latest, partial(load, latest))
        elif (latest.options, latest.chosen_under) != (request.options, request.chosen_under):
            self._start_opening(latest, partial(rejudge, latest, study))
        else:
            self._show(latest, (study, latest.view_of(study)))

    def _show(self, request: Request, opened: tuple[Study | None, View]) -> None:
        (study, view), self.origin, self.held = opened, request, ()
        if not request.is_resuming:
            for step in self._reworks:
                self.jobs.cancel(step)
        self._forget_pictures()
        if request.look is None:
            view = replace(self.view, photos=None, by=view.by or self.view.by, side_by_side=False).without_choices()
        self._show_run(study, view)
        self.loaded.emit(request)

    def _show_run(self, study: Study | None, view: View) -> None:
        self.study = study
        self.analysis.clear()
        image = self._worst_image(view.selection) if view.image is None else view.image
        self.view = replace(view, image=image).among(study.result.columns if study else ())
        self.opened.emit()
        self._look(self.view)

    def _take(self, study: Study) -> None:
        assert self.study is not None
        if study.index != self.study.index:
            self._show_run(study, self.view.without_choices())
        else:
            is_refiltered, self.study = study.where != self.study.where, study
            image = self._worst_image(self.view.selection)
            self._look(replace(self.view, image=image, box=None, row=None) if is_refiltered else self.view)
        self.reworked.emit()

    def _focus(self, focus: int | None) -> None:
        if study := self.study:
            self.study = study.at(study.result.focused(focus).settings)

    def _forget_pictures(self) -> None:
        self.photos.clear()
        self.thumbnails.clear()

    def _fail(self, request: Request | None, error: Exception) -> None:
        if isinstance(error, IncompleteError):
            self.held = error.held
        self.failed.emit(as_input_error(error), request)

    def _move(self, settings: Settings) -> None:
        if self.study and settings != self.study.result.settings:
            self.study = self.study.at(settings)
            self._rest.start()
            self.changed.emit()
            # Again, so that a slow step is not taken for a pause.
            self._rest.start()

    def _look(self, view: View) -> None:
        self.view = view
        self._rest.stop()
        self.changed.emit()
        self.rested.emit()
