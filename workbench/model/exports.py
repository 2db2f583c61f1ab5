"""Writing what is open to files, in the background."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from workbench.core.notes import Note
from workbench.export.figures import export_figure
from workbench.export.folders import export_all, export_photo, export_photos
from workbench.export.inputs import refuse_files
from workbench.export.report.content import ReportDraft
from workbench.export.report.files import write_report
from workbench.export.report.options import ReportOptions
from workbench.export.style import Style
from workbench.export.truth.hand_back import export_truth
from workbench.figures.view import View
from workbench.model.store import StateStore
from workbench.utils.progress import Progress
from workbench.workspace.pins import report_draft


class Exports:
    def __init__(self, store: StateStore) -> None:
        self._store = store

    def figure(self, name: str, path: Path, style: Style | None = None, view: View | None = None) -> None:
        store = self._store
        if store.study:
            self._start(path, partial(export_figure, store.study, name, view or store.view, path, style))

    def all_figures(self, folder: Path, suffix: str, style: Style) -> None:
        self._write(export_all, _unused(folder), suffix, style)

    def photo(self, path: Path) -> None:
        self._write(export_photo, path)

    def photos(self, folder: Path) -> None:
        self._write(export_photos, _unused(folder))

    def corrected_truth(self, path: Path, format: str | None = None) -> None:
        """With the format "yolo" or "voc" the path is a folder. The latest verdicts count, though not yet scored."""
        store, state = self._store, self._store.state
        if store.study:
            study = store.study
            path = _unused(path) if format in ("yolo", "voc") else path
            work = partial(export_truth, study, path, state.imports, format)
            self._start(path, partial(work, corrections=state.settings.corrections))

    def protect_corrections(self, path: Path) -> None:
        """Keeps exports off a file of corrections that has been imported."""
        state = self._store.state
        self._store.state = replace(state, corrections_files=(*state.corrections_files, path))

    def report_draft(self) -> ReportDraft:
        assert self._store.study is not None
        return report_draft(self._store.state, self._store.study)

    def keep_report_options(self, options: ReportOptions) -> None:
        """They are part of the work, and are saved with it."""
        self._store.state = replace(self._store.state, report=options)
        self._store.settled.emit()

    def report(self, path: Path, draft: ReportDraft | None = None) -> None:
        """A draft that has been previewed has its figures ready."""
        self._start(path, partial(write_report, draft or self.report_draft(), self._store.state.report, path))

    def _write(self, export: Callable[..., list[Note]], path: Path, *more: Any) -> None:
        store = self._store
        if store.study:
            self._start(path, partial(export, store.study, store.view, path, *more))

    def _start(self, path: Path, export: Callable[[Progress], list[Note]]) -> None:
        # The study knows neither corrections that were imported after it was opened, nor a workspace saved since.
        later_inputs = (*self._store.state.corrections_files, self._store.home)

        def work(progress: Progress) -> list[Note]:
            refuse_files(path, later_inputs)
            return export(progress)

        self._store.write(path, work)


def _unused(folder: Path) -> Path:
    """No dialog has warned of what a folder holds, so nothing in one is replaced."""
    names = (folder if number == 1 else Path(f"{folder}-{number}") for number in count(1))
    return next(each for each in names if not each.exists())
