"""The model that compares pictures: where it is kept, and getting it with the user's consent."""

from collections.abc import Callable, Hashable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QStandardPaths, Signal

from workbench.core.about import SHORT_NAME
from workbench.core.errors import InputError
from workbench.model.analysis import as_input_error
from workbench.model.store import StateStore
from workbench.readers.appearance.embedding import Embedder
from workbench.readers.appearance.model_files import MODEL_FILE, check_extra, download_model, model_in
from workbench.readers.appearance.vector_cache import VectorCache
from workbench.utils.progress import Progress

_LANE = "image model"


def _folder(kind: QStandardPaths.StandardLocation) -> Path:
    return Path(QStandardPaths.writableLocation(kind)) / SHORT_NAME


class ImageModel(QObject):
    needed = Signal()  # the user is to be asked where it comes from
    chosen = Signal(object)  # the path of a model that has been found to work

    def __init__(self, store: StateStore) -> None:
        super().__init__(store)
        self._store = store
        self.path: Path | None = self.download_folder / MODEL_FILE  # where to look first
        self.embedder: Embedder | None = None
        self._then: Callable[[], None] | None = None
        store.opened.connect(self.decline)
        store.jobs.cancelled.connect(self._note_cancelled)

    @property
    def download_folder(self) -> Path:
        return _folder(QStandardPaths.StandardLocation.GenericDataLocation) / "image-model"

    def when_ready(self, then: Callable[[], None]) -> None:
        """Calls that once the `embedder` is there, unless the user declines or it cannot be had."""
        if self.embedder:
            then()
            return
        try:
            check_extra()
        except InputError as error:
            self._store.failed.emit(error, None)
            return
        self._then = then
        if _LANE in self._store.jobs.lanes:
            return
        if (path := self.path) and path.is_file():
            self._load(lambda progress: path)
        else:
            self.needed.emit()

    def take_from(self, folder: Path) -> None:
        self._load(lambda progress: model_in(folder))

    def download(self) -> None:
        self._load(partial(download_model, self.download_folder))

    def decline(self) -> None:
        self._then = None

    def _load(self, find: Callable[[Progress], Path]) -> None:
        cache = VectorCache(_folder(QStandardPaths.StandardLocation.GenericCacheLocation) / "pictures.sqlite")

        def work(progress: Progress) -> tuple[Path, Embedder]:
            path = find(progress)
            progress("Loading the image model", 0)
            return path, Embedder(path, cache)

        self._store.jobs.start(_LANE, work, self._keep, self._fail)

    def _keep(self, loaded: tuple[Path, Embedder]) -> None:
        (self.path, self.embedder), then, self._then = loaded, self._then, None
        self.chosen.emit(self.path)
        if then:
            then()

    def _fail(self, error: Exception) -> None:
        self.path = self._then = None
        self._store.failed.emit(as_input_error(error), None)

    def _note_cancelled(self, lane: Hashable) -> None:
        if lane == _LANE:
            self._then = None
            self._store.failed.emit(
                InputError("Getting the image model was cancelled, so no pictures are compared."), None
            )
