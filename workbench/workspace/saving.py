"""Saving a state as a workspace, with what shows later whether its inputs have changed."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from workbench.evaluation.study import Study
from workbench.readers.fingerprints import fingerprint, fingerprints_of
from workbench.utils.progress import Progress, no_progress
from workbench.workspace.changes import headline_of
from workbench.workspace.file import Input, Provenance, SavedWorkspace, write_workspace
from workbench.workspace.opening import reopening
from workbench.workspace.state import WorkspaceState


def save_workspace(
    state: WorkspaceState,
    study: Study,
    path: Path,
    progress: Progress = no_progress,
    *,
    layouts: Mapping[str, bytes] | None = None,
    copies: Mapping[Path, Path] | None = None,
    replaces: str | None = None,
) -> str:
    """Writes the workspace, and returns its revision. It points to the `copies` in place of those inputs.

    If `replaces` is given, a file at any other revision is left as it is, and `InputError` is raised.
    """

    def kept(each: Path) -> Path:
        return (copies or {}).get(each, each)

    # The last verdicts may not have been scored yet.
    study = study.with_settings(replace(study.settings, corrections=state.settings.corrections))
    hashes = fingerprints_of((each.run for each in study.unfiltered), progress)
    hashes |= {
        table.path: fingerprint(kept(table.path), progress) for table in state.imports.tables if table.path in hashes
    }
    inputs = tuple(Input(kept(each), digest) for each, digest in hashes.items())
    provenance = Provenance(inputs, headline_of(study), layouts=dict(layouts or {}))
    runs = [result.run for result in study.unfiltered]
    readings = dict.fromkeys(run.table_reading for run in runs if run.table_reading)
    of_images = tuple(run.image_reading for run in runs if run.image_reading)
    state = replace(reopening(state, study), readings=tuple(readings), image_readings=of_images)
    saved = SavedWorkspace(state.with_paths(kept), provenance)
    return write_workspace(saved, path, replaces)
