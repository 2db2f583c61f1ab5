"""Adding a table of metadata to the open runs, which keeps the work that has been done on them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from workbench.core.options import ImportOptions
from workbench.core.runs import Run
from workbench.model.store import OPENING, StateStore
from workbench.readers.files import plain_path
from workbench.utils.progress import Progress
from workbench.workspace.file import is_workspace


def add_metadata(store: StateStore, path: Path) -> None:
    """Reads the open files again with that metadata, in place of any other."""
    if request := store.request:
        store.submit(request.with_options(metadata=path))


def add_if_metadata(store: StateStore, paths: Sequence[Path], otherwise: Callable[[], None]) -> None:
    """Adds a lone table that describes the open runs. For anything else it calls `otherwise`, perhaps later."""
    if store.study is None or len(paths) != 1 or not _may_be_metadata(store, paths[0]):
        otherwise()
        return

    def decided(is_metadata: bool) -> None:
        if is_metadata:
            add_metadata(store, paths[0])
        else:
            otherwise()

    # These are the runs as they were read, before any corrections.
    runs = [each.run for each in store.study.runs.results]
    work = partial(_is_metadata, runs, paths[0], store.state.imports)
    store.jobs.start(OPENING, work, decided, lambda error: otherwise())


def _may_be_metadata(store: StateStore, path: Path) -> bool:
    inputs = store.state.with_options(metadata=None).inputs
    return path.is_file() and not is_workspace(path) and plain_path(path) not in map(plain_path, inputs)


def _is_metadata(runs: Sequence[Run], path: Path, options: ImportOptions, progress: Progress) -> bool:
    from workbench.readers.metadata.recognition import is_metadata_of  # slow, and not needed for the window to open

    return is_metadata_of(runs, path, options, progress)
