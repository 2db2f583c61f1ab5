"""Adding, removing and marking runs, and choosing which is in view."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from workbench.data.progress import Progress
from workbench.evaluation.study import Study

if TYPE_CHECKING:
    from workbench.model.workspace import Workspace


class RunList(QObject):
    def __init__(self, workspace: "Workspace") -> None:
        super().__init__(workspace)
        self._workspace = workspace

    def show(self, index: int) -> None:
        if self._workspace.study is None:
            return
        name = self._workspace.study.wholes[index].run.name

        def showing(study: Study, progress: Progress) -> Study:
            """By name, since a reload may have changed the runs in the meantime."""
            names = [whole.run.name for whole in study.wholes]
            return study.showing(names.index(name)) if name in names else study

        self._workspace.rework("Changing the run", showing)

    def compare_with(self, model: str) -> None:
        self._workspace.rework("Changing the rival", lambda study, progress: replace(study, rival=model))

    def add(self, paths: Sequence[Path]) -> None:
        """A file that is open already gives back the runs that were removed from it."""
        if request := self._workspace.request:
            removed = () if set(paths) & set(request.paths) else request.options.removed
            self._workspace.submit(replace(request, paths=(*request.paths, *paths)).changed(removed=removed))

    def remove(self, index: int) -> None:
        study, request = self._workspace.study, self._workspace.request
        if study is None or request is None or len(study.wholes) < 2:
            return
        run = study.wholes[index].run
        needed = {path for whole in study.wholes if whole.run is not run for path in whole.run.paths}
        options, shares_its_file = request.options, needed.issuperset(run.paths)
        request = replace(request, paths=tuple(path for path in request.paths if path in needed))
        self._workspace.submit(
            request.changed(
                removed=(*options.removed, run.name) if shares_its_file else options.removed,
                splits=tuple((name, path) for name, path in options.splits if path in needed),
            )
        )

    def mark(self, marks: Mapping[str, tuple[str, str | None]]) -> None:
        """Gives each run, by its name, that model and that split."""
        study, request = self._workspace.study, self._workspace.request
        if study is None or request is None:
            return
        runs, marked = [whole.run for whole in study.wholes], dict(request.options.marks)
        for run in runs:
            model, split = marks.get(run.name, (run.model, run.split))
            if run.name in marked or (model, split) != (run.model, run.split):
                marked[run.name] = f"{model}:{(split or '').replace(':', ' ')}"
        self._workspace.submit(request.changed(marks=tuple(marked.items())))
