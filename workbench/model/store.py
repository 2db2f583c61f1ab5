"""The one holder of the state and of the study that follows from it. Every change goes through here."""

import time
from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from workbench.core.corrections import Corrections, without_tags
from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.options import Answer
from workbench.core.reading_errors import IncompleteError
from workbench.core.runs import FileContents
from workbench.evaluation import edits
from workbench.evaluation.results.listing import TableLayout
from workbench.evaluation.results.result import Result, focus_choices
from workbench.evaluation.selection import OfClass
from workbench.evaluation.settings import StudySettings
from workbench.evaluation.study import Study
from workbench.evaluation.threshold_edits import hold_thresholds
from workbench.figures.item_order import with_unasked_selection
from workbench.figures.view import View, image_in_view
from workbench.model.analysis import as_input_error
from workbench.model.jobs import JobRunner
from workbench.model.loading import load, load_with_positive, warm_up
from workbench.model.provisional import Provisional
from workbench.model.steps import Step
from workbench.tasks.registry import task_of
from workbench.utils.progress import Progress
from workbench.workspace.opening import Opened, reopening
from workbench.workspace.request import Request
from workbench.workspace.state import WorkspaceState

OPENING, EDITING = "opening", "editing"
Edit = Callable[[Study], StudySettings]
_SETTLE_MILLISECONDS = 120
# The state has changed already, or the history has, so these cannot be cancelled and are no new step of it.
_DONE_FOR_THE_USER = (Step.RESCORING, Step.RESTORING)
_HEAD_START_SECONDS = 0.06


class StateStore(QObject):
    """A quick edit takes effect at once. A slow one is prepared in the background, then made to the latest state."""

    opened = Signal()  # other runs are open, or another is in view; `changed` and `settled` follow
    loaded = Signal(object)  # the Request whose files have been read; `opened` has gone before
    changed = Signal()  # at every step of a drag
    settled = Signal()  # once a change has come to rest, which is the time to refresh long lists
    current_item_changed = Signal()  # only the image, the box or the row in view is another
    table_arranged = Signal()  # only the order or the columns of a table are other ones
    corrections_changed = Signal()  # in the state; `study_replaced` follows
    study_replaced = Signal()  # a slow edit has been made
    edited = Signal(object, object, bool)  # the state and the study before, and whether it may be part of a drag
    failed = Signal(object, object)  # the InputError, and the Request if it was one to open
    exported = Signal(object, object)  # the path, and the notes on it

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = JobRunner(self)
        self.state = WorkspaceState()
        self.study: Study | None = None
        self.home: Path | None = None  # the workspace file that the work belongs to
        self.readings = 0  # how often files have been read
        self.answers: tuple[Answer, ...] = ()
        self.held: tuple[Path, ...] = ()  # half of a run, while the other half is awaited
        self._contents: FileContents | None = None
        self._provisional: Provisional | None = None
        # By their step and subject, in order. The first is under way.
        self._slow_edits: dict[tuple[Step, str], Edit] = {}
        self._settling = QTimer(self, singleShot=True, interval=_SETTLE_MILLISECONDS)
        self._settling.timeout.connect(self.settled)
        self.jobs.cancelled.connect(self._skip_cancelled_edit)

    @property
    def view(self) -> View:
        return self.state.view

    @property
    def result(self) -> Result | None:
        return self.study.result if self.study else None

    @property
    def is_still(self) -> bool:
        """False during a drag."""
        return not self._settling.isActive()

    @property
    def is_settled(self) -> bool:
        return not self.jobs.lanes and self.is_still

    @property
    def provisional(self) -> Provisional | None:
        """What the latest corrections do, while the study has yet to be scored with them."""
        corrections, known = self.state.settings.corrections, self._provisional
        if self.study is None or self.study.settings.corrections == corrections:
            self._provisional = None
        elif known is None or known.study is not self.study or known.corrections != corrections:
            self._provisional = Provisional(self.study, corrections)
        return self._provisional

    @property
    def study_of_item(self) -> Study | None:
        """The study for drawing the current item. For an image that has just been corrected, it holds only a few."""
        result, provisional = self.result, self.provisional
        if (
            provisional
            and result is not None
            and result.images is not None
            and result.images.all.index_of(self.view.image) in provisional.images
        ):
            return provisional.after
        return self.study

    @property
    def request(self) -> Request | None:
        """What would open the runs again as they now stand."""
        return Request(reopening(self.state, self.study), is_resuming=True, home=self.home) if self.study else None

    # Opening

    def submit(self, request: Request) -> None:
        """Opens the request in the background. What is open stays so until the new files have been read."""
        try:
            request = request.unpacked()
        except InputError as error:
            self._fail(None, error)
            return
        # A workspace brings its own answers, so that it gives the same numbers on any machine. So does an undo.
        if not request.home and not request.is_restoring:
            request = request.with_options(answers=self.answers)
        self._start_opening(request, partial(load, request, None))

    def set_positive(self, name: str) -> None:
        """Makes that class the positive one, and returns to the default thresholds. It reads no file."""
        if self._contents and self.study:
            thresholds = tuple(own.unset() for own in self.study.thresholds)
            state = self.state.with_options(positive=name, thresholds=thresholds, run=self.study.result.run.name)
            request = Request(state, is_resuming=True, home=self.home)
            self._start_opening(request, partial(load_with_positive, request, self._contents))

    def close_run(self) -> None:
        self.jobs.cancel(OPENING)
        self._show(Request(), None)

    def _start_opening(self, request: Request, work: Callable[[Progress], Opened]) -> None:
        self.jobs.start(OPENING, work, partial(self._catch_up, request, self.state), partial(self._fail, request))

    def _catch_up(self, request: Request, before: WorkspaceState, opened: Opened) -> None:
        """The old runs stay in use while the files are read again, and what the user did to them must carry over."""
        if not request.is_resuming or self.study is None:
            self._show(request, opened)
            return
        latest = replace(request, state=request.state.with_changes(before, self.state), home=self.home)
        if latest.state.imports.positive != before.imports.positive:
            # A threshold that was moved meanwhile was one for the other class.
            latest = latest.with_options(thresholds=request.state.settings.thresholds)
        if latest.state.settings != request.state.settings:
            self._start_opening(latest, partial(load, latest, opened.contents))
        else:
            view = latest.state.view.fitted(opened.study.result)
            self._show(latest, replace(opened, state=replace(opened.state, view=view)))

    def _show(self, request: Request, opened: Opened | None) -> None:
        before = self.state, self.study
        self.home, self.held, self._contents = request.home, (), opened.contents if opened else None
        state = opened.state if opened else request.state
        view = replace(state.view, frozen=None)
        if request.is_resuming:
            state = replace(state, pins=self.state.pins, report=self.state.report)
        else:
            self._slow_edits.clear()
            self.jobs.cancel(EDITING)
        if request.is_fresh:
            view = with_unasked_selection(view.drawn_like(self.view), opened.study.result if opened else None)
        self.state, study = state, opened.study if opened else None
        if study:
            # From here on the user is looking at this run, and every comparison is told from it.
            study = study.with_settings(replace(study.settings, run=study.result.run.name))
        self._hold(study)
        if request.is_resuming and not request.is_restoring:
            self.edited.emit(*before, False)
        self.readings += 1
        self._show_run(study, view)
        self.loaded.emit(request)

    def _show_run(self, study: Study | None, view: View) -> None:
        self._hold(study)
        if study:
            view = view.fitted(study.result)
        self.state = replace(self.state, view=view if view.image else self.at_first_item(view))
        self.opened.emit()
        self.set_view(self.view)

    # Editing

    def edit(self, edit: Edit) -> None:
        """Makes a quick edit, such as a step of a drag. `settled` follows once no other has come for a moment."""
        if self.study and (settings := edit(self.study)) != self.study.settings:
            before = self.state, self.study
            self._hold(self.study.with_settings(settings))
            self.edited.emit(*before, True)
            self._settling.start()
            self.changed.emit()
            # Again, so that a slow step is not taken for a pause.
            self._settling.start()

    def edit_in_background(self, step: Step, edit: Edit, subject: str = "") -> None:
        """Makes an edit that may take long, after those that came before."""
        if self.study:
            self._slow_edits[step, subject] = edit
            if next(iter(self._slow_edits)) == (step, subject):
                self._start_slow_edit()

    def drop_last_edit(self) -> Callable[[], None] | None:
        """Takes back what the user asked for last, if that has yet to be done, and returns what asks for it again."""
        asked = [key for key in self._slow_edits if key[0] not in _DONE_FOR_THE_USER]
        if not asked:
            return None
        step, subject = last = asked[-1]
        ask_again = partial(self.edit_in_background, step, self._slow_edits[last], subject)
        if last == next(iter(self._slow_edits)):
            self.jobs.cancel(EDITING)
        else:
            del self._slow_edits[last]
        return ask_again

    def is_pending(self, step: Step) -> bool:
        """Returns whether a slow edit of that step is waiting or under way."""
        return (step, "") in self._slow_edits

    def set_view(self, view: View, edit: Edit | None = None) -> None:
        """Changes how the result is shown, together with a quick edit if one is given."""
        if edit and self.study:
            before = self.state, self.study
            self._hold(self.study.with_settings(edit(self.study)))
            self.edited.emit(*before, False)
        self.state = replace(self.state, view=view)
        self._settling.stop()
        self.changed.emit()
        self.settled.emit()

    def set_corrections(self, corrections: Corrections) -> None:
        """The state has them at once, and the study when it has been scored in the background. No threshold moves."""
        before = self.state, self.study
        if self.study and without_tags(corrections) != without_tags(self.state.settings.corrections):
            self._hold(self.study.with_settings(hold_thresholds(self.study)))
        self._rescore(corrections)
        self.edited.emit(*before, False)
        self.corrections_changed.emit()

    def restore(self, corrections: Corrections, edit: Edit) -> None:
        """Returns to earlier corrections at once, and to earlier settings in the background."""
        self.edit_in_background(Step.RESTORING, edit)
        if corrections != self.state.settings.corrections:
            self._rescore(corrections)
            self.corrections_changed.emit()

    def _rescore(self, corrections: Corrections) -> None:
        self.state = self.state.with_options(corrections=corrections)
        self.edit_in_background(Step.RESCORING, partial(edits.set_corrections, corrections=corrections))

    def set_current(self, image: str | None, item: int | None) -> None:
        """Moves to another image or item, which leaves the other panels as they are."""
        self.state = replace(self.state, view=replace(self.view, image=image, item=item))
        self.current_item_changed.emit()

    def arrange_table(self, figure: str, layout: TableLayout) -> None:
        """Gives that figure's table its order and its columns, which leaves the other panels as they are."""
        self.state = replace(self.state, view=self.view.with_layout(figure, layout))
        self.table_arranged.emit()

    def at_first_item(self, view: View) -> View:
        """Returns the view with its selection's first box pinned, so that the image stays while a threshold moves."""
        view, result = replace(view, image=None, item=None, frozen=None), self.result
        if self.study is None or result is None or not result.images:
            return view
        if len(first := task_of(self.study).item_order(result, view)[:1]):
            return replace(
                view,
                image=result.images.all.ids[result.images.of_items(first)[0]],
                item=int(result.items.ids[first[0]]),
            )
        image = image_in_view(result.images, view)
        return view if image is None else replace(view, image=result.images.all.ids[image])

    def _hold(self, study: Study | None) -> None:
        self.study = study
        if study:
            settings = replace(study.settings, corrections=self.state.settings.corrections)
            self.state = replace(self.state, settings=settings)

    def _start_slow_edit(self) -> None:
        if not self._slow_edits or (study := self.study) is None:
            return
        ((step, _), edit), view = next(iter(self._slow_edits.items())), self.view

        def work(progress: Progress) -> Study:
            if step is Step.RESCORING:
                # The window needs the interpreter first, to show the verdict.
                time.sleep(_HEAD_START_SECONDS)
            progress(step.value, 0)
            edited = study.with_settings(edit(study))
            warm_up(edited, view, progress)
            return edited

        self.jobs.start(EDITING, work, partial(self._finish_slow_edit, study), self._fail_slow_edit)

    def _finish_slow_edit(self, started_from: Study, edited: Study) -> None:
        study = self.study
        assert study is not None
        # After a new reading of the files the caches are cold, and the edit starts again.
        if study.runs is started_from.runs:
            key = next(iter(self._slow_edits))
            edit = self._slow_edits.pop(key)
            try:
                self._take(edited if study is started_from else study.with_settings(edit(study)), key[0])
            except InputError as error:
                self._fail(None, error)
        self._start_slow_edit()

    def _fail_slow_edit(self, error: Exception) -> None:
        step, _ = key = next(iter(self._slow_edits))
        del self._slow_edits[key]
        if step is Step.RESCORING and self.study:
            self.state = self.state.with_options(corrections=self.study.settings.corrections)
            self.corrections_changed.emit()
        self._start_slow_edit()
        self._fail(None, error)

    def _skip_cancelled_edit(self, lane: Hashable) -> None:
        """Verdicts that have been given must be scored, so that edit starts again."""
        if lane == EDITING and self._slow_edits:
            key = next(iter(self._slow_edits))
            if key[0] not in _DONE_FOR_THE_USER:
                del self._slow_edits[key]
            self._start_slow_edit()

    def _take(self, new: Study, step: Step) -> None:
        state, old, view = self.state, self.study, self.view
        assert old is not None
        new = new.with_settings(replace(new.settings, run=new.result.run.name)) if new.settings.run is None else new
        self._hold(new)
        if step not in _DONE_FOR_THE_USER:
            self.edited.emit(state, old, False)
        of_class = None if new.settings.focus is None else OfClass(new.settings.focus)
        if new.settings.focus != old.settings.focus:
            view = replace(view, selection=of_class)
        if new.result.run.name != old.result.run.name:
            self._show_run(new, replace(view.without_selection(), selection=of_class))
        elif _outline(new) != _outline(old):
            self._show_run(new, view)
        else:
            # An item that a verdict has removed still marks the place in the review.
            view = replace(view.fitted(new.result), item=view.item)
            self.set_view(view if new.where == old.where else self.at_first_item(view))
        self.study_replaced.emit()

    # Writing

    @property
    def paths_being_written(self) -> list[Path]:
        return [lane for lane in self.jobs.lanes if isinstance(lane, Path)]

    def write(self, path: Path, work: Callable[[Progress], list[Note]]) -> None:
        """Runs work that writes that path in the background. `exported` or `failed` follows."""

        def announced(progress: Progress) -> list[Note]:
            progress(f"Writing {path.name}", 0)
            return work(progress)

        self.jobs.start(path, announced, partial(self.exported.emit, path), partial(self._fail, None))

    def _fail(self, request: Request | None, error: Exception) -> None:
        if isinstance(error, IncompleteError):
            self.held = error.held
        self.failed.emit(as_input_error(error), request)


def _outline(study: Study) -> object:
    """The panels start afresh when this changes."""
    runs = [(each.run.name, each.run.model, each.run.split) for each in study.unfiltered]
    return runs, tuple(focus_choices(study.result))
