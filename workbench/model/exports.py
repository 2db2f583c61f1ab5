"""Writing what is open to files, in the background."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from workbench.core.notes import Note
from workbench.export.figures import export_figure
from workbench.export.folders import export_all, export_photo, export_photos
from workbench.export.report.files import write_report
from workbench.export.style import Style
from workbench.export.truth.hand_back import export_truth
from workbench.model.store import StateStore


class Exports:
    def __init__(self, store: StateStore) -> None:
        self._store = store

    def figure(self, name: str, path: Path, style: Style | None = None) -> None:
        store = self._store
        if store.study:
            store.write(path, partial(export_figure, store.study, name, store.view, path, style))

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
            work = partial(export_truth, study, store.view, path, state.imports, format)
            store.write(path, partial(work, corrections=state.settings.corrections))

    def report(self, path: Path) -> None:
        self._write(write_report, path, None)

    def _write(self, export: Callable[..., list[Note]], path: Path, *more: Any) -> None:
        store = self._store
        if store.study:
            store.write(path, partial(export, store.study, store.view, path, *more))


def _unused(folder: Path) -> Path:
    """No dialog has warned of what a folder holds, so nothing in one is replaced."""
    names = (folder if number == 1 else Path(f"{folder}-{number}") for number in count(1))
    return next(each for each in names if not each.exists())
