"""The workspace file: versioned JSON, with paths that start from its own folder."""

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from workbench.core import limits
from workbench.core.errors import InputError, writing
from workbench.core.resources import RESOURCES
from workbench.readers.files import check_size, plain_path, reading
from workbench.utils.atomic_write import atomic_write, real_path
from workbench.workspace.migrations import migrated
from workbench.workspace.schema import state_from_json, state_to_json
from workbench.workspace.state import WorkspaceState

SUFFIX = ".workbench"
_FORMAT, _VERSION = "evaluation-workbench", 3
# The samples lie wherever the program is installed.
_SAMPLE_MARK, _SAMPLES = "sample:", RESOURCES / "samples"

Headline = dict[str, dict[str, float | None]]  # by run, and by metric


class Input(msgspec.Struct, frozen=True):
    path: Path
    sha256: str | None  # None: it had changed since it was read


class Provenance(msgspec.Struct, frozen=True):
    """What the file holds beside the state."""

    inputs: tuple[Input, ...] = ()
    headline: Headline = {}
    layouts: dict[str, bytes] = {}  # Qt's record of the docks, by view


@dataclass(frozen=True)
class SavedWorkspace:
    state: WorkspaceState
    provenance: Provenance
    earlier_headline: Headline | None = None  # of a version that stored no Readings, which must be found from it


def is_workspace(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


def write_workspace(saved: SavedWorkspace, path: Path, replaces: str | None = None) -> str:
    """Returns the revision that it wrote. If `replaces` is given, a file at any other revision is left as it is."""
    if not is_workspace(path):
        raise InputError(f"{path.name}: a workspace's name must end in {SUFFIX}.")
    written = partial(_written, real_path(path) if path.is_symlink() else path)
    content = {"format": _FORMAT, "version": _VERSION, **state_to_json(saved.state, written)}
    content |= msgspec.to_builtins(saved.provenance, enc_hook=written)
    with writing(path), atomic_write(path) as draft:
        draft.write_text(json.dumps(content, indent=1, allow_nan=False) + "\n", encoding="ascii")
        revision = revision_of(draft)
        check_revision(path, replaces)
    return revision


def revision_of(path: Path) -> str:
    """Returns a text that changes whenever the file's content does."""
    with reading(path), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def check_revision(path: Path, expected: str | None) -> None:
    if expected is not None and path.is_file() and revision_of(path) != expected:
        raise InputError(
            f"{path.name} was not saved: another window or program has changed it since it was opened here. "
            'Use "Save the workspace as…" to keep both, or to replace it.'
        )


def read_workspace(path: Path) -> SavedWorkspace:
    """Returns what the file holds. Raises `InputError` if it is damaged, or from a newer release."""
    check_size(path, limits.WORKSPACE_BYTES, "a workspace")
    with reading(path):
        text = path.read_bytes()
    try:
        content = json.loads(text)
        if not isinstance(content, dict) or content.get("format") != _FORMAT:
            raise InputError(f"{path.name} is JSON, but no workspace. Check that it is the right file.")
        if (version := msgspec.convert(content.get("version"), int)) > _VERSION:
            raise InputError(
                f"{path.name} is a version {version} workspace, saved by a newer release; "
                f"this one reads up to version {_VERSION}. Update the program to open it."
            )
        content = migrated(content, version)
        read_path = partial(_read, path.resolve().parent)
        provenance = msgspec.convert(content, Provenance, dec_hook=read_path)
        return SavedWorkspace(
            state_from_json(content, read_path), provenance, provenance.headline if version < 3 else None
        )
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise InputError(f"{path.name} is a damaged workspace: {error}. Open its inputs, and save it again.") from None


def _written(workspace: Path, path: Path) -> str:
    path = plain_path(path)
    if path.is_relative_to(_SAMPLES):
        return _SAMPLE_MARK + path.relative_to(_SAMPLES).as_posix()
    if path.is_relative_to(folder := plain_path(workspace).parent):
        return f"./{path.relative_to(folder).as_posix()}"
    # ".." leads out of a folder's real place, not out of a link to it. Nothing leads to another drive.
    with suppress(ValueError):
        path = Path(os.path.relpath(path, folder.resolve()))
    return path.as_posix()


def _read(folder: Path, kind: type, text: Any) -> Path:
    if not isinstance(text, str) or "\0" in text:
        raise TypeError("Expected a path")
    return plain_path(_SAMPLES / text.removeprefix(_SAMPLE_MARK) if text.startswith(_SAMPLE_MARK) else folder / text)
