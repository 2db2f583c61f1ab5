"""Undo and redo: one history of everything that the user has done to the numbers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from workbench.core.corrections import without_tags
from workbench.core.option_fields import flat_values
from workbench.evaluation.fitting import fitted
from workbench.evaluation.settings import RunThresholds, StudySettings
from workbench.evaluation.study import Study
from workbench.model.steps import Step
from workbench.model.store import OPENING, StateStore
from workbench.workspace.opening import reopening
from workbench.workspace.request import Request
from workbench.workspace.state import OPTIONS, WorkspaceState

_MOST_STEPS = 1_000
_POLL_MILLISECONDS = 30
# What a step is called after, by the first of these fields that it changes.
_SUBJECTS = {
    "corrections": "the verdict",
    "merges": "the merge",
    "where": "the filter",
    "recalibrate": "the recalibration",
    "baseline": "the change of baseline",
    "model_names": "the renaming",
    "marks": "the marking of the runs",
}


@dataclass(frozen=True)
class _Entry:
    """A state to return to."""

    subject: str
    state: WorkspaceState  # as it would open the files again
    removed: tuple[str, ...]  # of the runs that had been read then
    readings: int  # the store's count then


@dataclass(frozen=True)
class _Dropped:
    """An edit that was undone before it had been worked out."""

    ask_again: Callable[[], None]
    subject: str = "the last change"


class History(QObject):
    """Looking is no step: the run and the class in view, the selection, and how things are drawn."""

    changed = Signal()

    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store = store
        self._done: list[_Entry] = []
        self._undone: list[_Entry | _Dropped] = []
        self._target: _Entry | None = None  # the last that was returned to
        self._is_dragging = False  # further quick edits belong to the last step
        self._release = QTimer(self, singleShot=True, interval=_POLL_MILLISECONDS)
        self._release.timeout.connect(self._end_drag)
        store.edited.connect(self._note)
        store.settled.connect(self._end_drag)
        store.loaded.connect(self._start_afresh)

    @property
    def to_undo(self) -> str | None:
        """What `undo` would take back, such as "the filter", or None if there is nothing."""
        return self._done[-1].subject if self._done else None

    @property
    def to_redo(self) -> str | None:
        return self._undone[-1].subject if self._undone else None

    def undo(self) -> None:
        """An edit that is still being worked out is the last one, so it is simply dropped."""
        if ask_again := self._store.drop_last_edit():
            self._undone.append(_Dropped(ask_again))
        elif self._done:
            self._undone.append(self._step_to(self._done.pop()))
        self.changed.emit()

    def redo(self) -> None:
        if not self._undone:
            return
        entry = self._undone.pop()
        if isinstance(entry, _Dropped):
            entry.ask_again()
        else:
            self._done.append(self._step_to(entry))
        self.changed.emit()

    def _note(self, state: WorkspaceState, study: Study, is_quick: bool) -> None:
        if is_quick and self._is_dragging:
            return
        now = self._store.request
        assert now is not None
        before = _Entry("", reopening(state, study), state.settings.removed, self._store.readings)
        if subject := _subject(before.state, now.state):
            self._done = [*self._done[1 - _MOST_STEPS :], replace(before, subject=subject)]
            self._undone, self._target, self._is_dragging = [], None, is_quick
            self.changed.emit()

    def _end_drag(self) -> None:
        """A pause with the button held is still the same drag."""
        if self._is_dragging and QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._release.start()
        else:
            self._is_dragging = False

    def _step_to(self, target: _Entry) -> _Entry:
        """Goes to that state, and returns the entry that leads back."""
        store, request = self._store, self._store.request
        assert request is not None
        now = _Entry("", request.state, store.state.settings.removed, store.readings)
        is_returning = store.is_pending(Step.RESTORING) or OPENING in store.jobs.lanes
        left = self._target if is_returning and self._target else now
        self._target, self._is_dragging = target, False
        self._return_to(target, now)
        return replace(left, subject=target.subject)

    def _return_to(self, target: _Entry, now: _Entry) -> None:
        store, settings = self._store, target.state.settings
        is_same_reading = target.readings == now.readings
        if not is_same_reading and _files(target.state) != _files(now.state):
            state = replace(target.state, view=now.state.view)
            store.submit(Request(state, is_resuming=True, is_restoring=True, home=store.home))
            return
        store.jobs.cancel(OPENING)
        settings = replace(settings, removed=target.removed if is_same_reading else now.removed)
        store.restore(settings.corrections, partial(_restored, settings))
        if is_same_reading and settings.corrections != now.state.settings.corrections:
            # After another reading, an item's id may be another row's.
            store.set_current(target.state.view.image, target.state.view.item)

    def _start_afresh(self, request: Request) -> None:
        if not request.is_resuming:
            self._done, self._undone, self._target = [], [], None
            self.changed.emit()


def _restored(settings: StudySettings, study: Study) -> StudySettings:
    """Returns the earlier settings for the study. The class in view stays, unless the threshold is of one class."""
    now, thresholding = study.settings, study.result.thresholding
    focus = settings.focus if thresholding and thresholding.belongs_to_class else now.focus
    shows_original = now.shows_original and without_tags(settings.corrections) == study.corrections
    return fitted(replace(settings, focus=focus, shows_original=shows_original), study.runs)


def _files(state: WorkspaceState) -> object:
    return state.paths, state.imports, state.settings.removed


def _subject(before: WorkspaceState, after: WorkspaceState) -> str | None:
    """Returns what has been changed, in words, or None if that is nothing or only a way of looking."""
    if (before.paths, before.settings.removed) != (after.paths, after.settings.removed):
        return "the change of runs"
    old, new = (flat_values(state.imports) | flat_values(state.settings) for state in (before, after))
    changed = {name for name in old if old[name] != new[name]}
    if before.settings.run != after.settings.run:
        changed.discard("baseline")  # the two have only changed places
    if "corrections" in changed and without_tags(old["corrections"]) == without_tags(new["corrections"]):
        return "the change of tags"
    if subject := next((words for name, words in _SUBJECTS.items() if name in changed), None):
        return subject
    if option := next((each for each in OPTIONS.values() if each.field in changed), None):
        return f'the change of "{option.label}"'
    if before.imports != after.imports:
        return "the import options"
    if before.settings.focus != after.settings.focus:
        return None  # each class's threshold has only been set aside, or brought back
    return "the threshold" if _stated_thresholds(before) != _stated_thresholds(after) else None


def _stated_thresholds(state: WorkspaceState) -> list[RunThresholds]:
    """What a rule chooses from files that have been read again is no edit."""
    return [own.unset() if own.rule and not own.is_held else own for own in state.settings.thresholds]
