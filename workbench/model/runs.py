"""Adding, removing and marking runs, and choosing which is in view. Only adding reads files."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject

from workbench.evaluation import edits
from workbench.model.steps import Step
from workbench.model.store import StateStore


class RunList(QObject):
    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store = store

    def show(self, name: str) -> None:
        self._store.edit_in_background(Step.SWITCHING_RUN, partial(edits.show_run, name=name))

    def compare_with(self, model: str) -> None:
        self._store.edit_in_background(Step.SWITCHING_BASELINE, partial(edits.set_options, baseline=model))

    def add(self, paths: Sequence[Path]) -> None:
        """A file that is open already gives back the runs that were removed from it."""
        if request := self._store.request:
            if set(paths) & set(request.state.paths):
                request = request.with_options(removed=())
            self._store.submit(request.with_files((*request.state.paths, *paths)))

    def remove(self, name: str) -> None:
        self._store.edit_in_background(Step.REMOVING, partial(edits.remove_run, name=name), name)

    def mark(self, marks: Mapping[str, tuple[str, str | None]]) -> None:
        """Gives each run, by its name, that model and that split."""
        self._store.edit_in_background(Step.MARKING, partial(edits.mark_runs, marks=marks))

    def rename(self, model: str, name: str) -> None:
        self._store.edit_in_background(Step.RENAMING, partial(edits.rename_model, model=model, name=name))

    def recalibrate(self, is_wanted: bool = True) -> None:
        edit = edits.with_recalibration if is_wanted else edits.without_recalibration
        self._store.edit_in_background(Step.RECALIBRATING, edit)
