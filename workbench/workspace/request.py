"""What to open. The window, the commands and Python all start from a request."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from workbench.core.corrections import with_new_ones
from workbench.core.errors import InputError
from workbench.core.option_fields import Effect
from workbench.core.options import FileOptions, ImportOptions, merged_columns
from workbench.core.runs import Run
from workbench.evaluation.settings import RunThresholds, StudySettings
from workbench.metrics.detection.protocols import COCO
from workbench.readers.files import plain_path
from workbench.workspace.file import Input, SavedWorkspace, is_workspace, read_workspace, revision_of
from workbench.workspace.shelved import OF_DECISIONS, OF_SCOPE, Shelved, score_meanings
from workbench.workspace.state import OPTIONS, WorkspaceState


@dataclass(frozen=True)
class Request:
    state: WorkspaceState = field(default_factory=WorkspaceState)
    stated: frozenset[str] = frozenset()  # the fields that the user gave, which overrule a workspace's
    held: tuple[Path, ...] = ()  # the half of a run that an earlier, incomplete request brought
    is_resuming: bool = False  # it carries on with the work that is open, as a reload does
    is_restoring: bool = False  # it does so for an undo or a redo
    home: Path | None = None  # the workspace file that the work belongs to
    saved: SavedWorkspace | None = None  # what that file holds, while it is being opened
    revision: str | None = None  # of that file, when it was read
    shelved: Shelved | None = None

    @classmethod
    def of(cls, paths: Iterable[Path], **options: Any) -> "Request":
        """Returns the request for the files, with the options as fields of the state."""
        return cls(WorkspaceState(tuple(paths)).with_options(**options), frozenset(options))

    @property
    def is_fresh(self) -> bool:
        """Whether it starts new work, and neither a workspace's nor that which is open."""
        return not self.is_resuming and self.saved is None

    def with_options(self, **values: Any) -> "Request":
        return replace(self, state=self.state.with_options(**values))

    def with_imports(self, imports: ImportOptions) -> "Request":
        return replace(self, state=self.state.with_imports(imports))

    def with_files(self, paths: Iterable[Path]) -> "Request":
        return replace(self, state=replace(self.state, paths=tuple(paths)))

    def with_paths(self, moved: Callable[[Path], Path]) -> "Request":
        """Returns the request with `moved` applied to every path that it reads."""
        request = replace(self, state=self.state.with_paths(moved))
        inputs = self.saved.provenance.inputs if self.saved else ()
        return request.with_provenance(inputs=tuple(Input(moved(each.path), each.sha256) for each in inputs))

    def with_provenance(self, **changes: Any) -> "Request":
        if self.saved is None:
            return self
        return replace(self, saved=replace(self.saved, provenance=structs.replace(self.saved.provenance, **changes)))

    def for_another_reading(self, runs: Iterable[Run]) -> "Request":
        """Returns the request without the settings that may not hold once those runs are read in another way.

        They are `shelved`, and return as far as they then hold.
        """
        cleared = {name: getattr(StudySettings(), name) for name in (*OF_DECISIONS, *OF_SCOPE)}
        shelved = Shelved(self.state.settings, score_meanings(runs))
        return replace(self.with_options(answers=(), **cleared), shelved=shelved)

    def unpacked(self) -> "Request":
        """Returns the request with what a workspace among its paths holds in its place. Other paths add runs."""
        if not (homes := list(filter(is_workspace, self.state.paths))):
            return self
        if len(homes) > 1:
            raise InputError(f"{homes[0].name} and {homes[1].name} are both workspaces. Open one at a time.")
        revision, saved = revision_of(homes[0]), read_workspace(homes[0])
        others = [path for path in self.state.paths if path != homes[0]]
        state = _overruled(saved.state, {name: self.state.value_of(name) for name in self.stated})
        state = replace(state, corrections_files=self.state.corrections_files)
        request = Request(state, self.stated, home=homes[0], saved=saved, revision=revision)
        request = request.with_files((*state.paths, *others))
        changes_numbers = others or any(_effect_of(name) is not Effect.NONE for name in self.stated)
        return request.with_provenance(headline={}) if changes_numbers else request

    def relocated(self, old: Path, new: Path) -> "Request":
        """Returns the request with a lost input at its new place. Other lost ones are sought as if they moved along."""

        def moved(path: Path) -> Path:
            if path == old:
                return new
            homes = [(was, now) for was, now in zip(old.parents, new.parents, strict=False) if path.is_relative_to(was)]
            there = [now / path.relative_to(was) for was, now in homes if not path.exists()]
            return next(filter(Path.exists, there), path)

        marks = tuple((new.stem if run == old.stem else run, split) for run, split in self.state.settings.marks)
        return self.with_paths(moved).with_options(marks=marks)


def _effect_of(name: str) -> Effect:
    return next((each.effect for each in OPTIONS.values() if each.field == name), Effect.NUMBERS)


def _overruled(saved: WorkspaceState, stated: dict[str, Any]) -> WorkspaceState:
    """Returns the saved state with the stated fields, and without what they make void."""
    stated = dict(stated)
    if "corrections" in stated:
        stated["corrections"] = with_new_ones(saved.settings.corrections, stated["corrections"])
    if stated.keys() & {"protocol", "shape"} and saved.settings.max_detections == COCO.max_detections:
        # Version 1 wrote COCO's limit even where the user had set none.
        saved = saved.with_options(max_detections=None)
    if "threshold" in stated and saved.settings.focus:
        saved = saved.with_options(positive=saved.settings.focus)
    if "cost" in str(stated.get("choose")).lower():
        saved = saved.with_options(costs=None)
    thresholds = _overruled_thresholds(saved.settings.thresholds, stated)
    if any(own.rule for own in thresholds):
        stated.pop("per_class", None)
    stated["file_options"] = _overruled_file_options(saved.imports, stated)
    return saved.with_options(thresholds=thresholds).with_options(**stated)


def _overruled_thresholds(saved: Sequence[RunThresholds], stated: dict[str, Any]) -> tuple[RunThresholds, ...]:
    if stated.keys() & {"threshold", "choose"}:
        return ()
    thresholds = []
    for own in saved:
        if any(_effect_of(name) is Effect.THRESHOLDS for name in stated):
            own = own.unset()
        if own.rule and "where" in stated:
            own = replace(own, chosen_under=None, is_held=False)
        if own.rule and "per_class" in stated:
            own = replace(own, per_class=stated["per_class"], is_held=False)
        elif stated.get("per_class") is False:
            own = replace(own, by_class=())
        thresholds.append(own)
    return tuple(thresholds)


def _overruled_file_options(saved: ImportOptions, stated: dict[str, Any]) -> tuple[FileOptions, ...]:
    """What is stated for every file overrules what was saved for one."""
    for own in saved.file_options:
        changes = {name: stated[name] for name in own.stated.keys() & stated.keys()}
        if "columns" in changes:
            changes["columns"] = merged_columns(own.columns or (), changes["columns"])
        saved = saved.with_file_options(replace(own, **changes))
    for own in stated.get("file_options", ()):
        earlier = next((each for each in saved.file_options if each.path == plain_path(own.path)), own)
        changes = own.stated
        if own.columns is not None:
            changes["columns"] = merged_columns(saved.for_file(own.path).columns, own.columns)
        saved = saved.with_file_options(replace(earlier, **changes))
    return saved.file_options
