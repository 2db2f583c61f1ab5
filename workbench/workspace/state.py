"""Everything that the user has said: which files, how they are read, how they are scored and how they are shown."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.core.image_reading import ImageReading
from workbench.core.option_fields import flat_values, options_of
from workbench.core.options import ImportOptions
from workbench.core.reading import Reading
from workbench.evaluation.settings import StudySettings
from workbench.export.report.options import ReportOptions
from workbench.figures.view import View
from workbench.workspace.pin import Pin

_PARTS: dict[str, Any] = {"imports": ImportOptions, "settings": StudySettings, "view": View}
_PART_WITH = {name: part for part, kind in _PARTS.items() for name in flat_values(kind())}
# Every option of the command line and of Python, by its name.
OPTIONS = {each.name: each for part in _PARTS.values() for each in options_of(part) if not each.is_of_one_figure}


@dataclass(frozen=True)
class WorkspaceState:
    """It holds no data and never changes, so an earlier state can be kept and returned to."""

    paths: tuple[Path, ...] = ()
    imports: ImportOptions = field(default_factory=ImportOptions)
    settings: StudySettings = field(default_factory=StudySettings)
    view: View = field(default_factory=View)
    pins: tuple[Pin, ...] = ()
    report: ReportOptions = field(default_factory=ReportOptions)
    readings: tuple[Reading, ...] = ()  # those that a workspace or Python's keywords have fixed
    image_readings: tuple[ImageReading, ...] = ()
    # Where corrections were read from, so that no export replaces those files. A workspace does not need them.
    corrections_files: tuple[Path, ...] = field(default=(), compare=False)

    @property
    def inputs(self) -> list[Path]:
        """The files that no numbers can be had without."""
        read = (path for reading in self.image_readings for path in (reading.path, reading.truth_path) if path)
        return list(dict.fromkeys((*self.paths, *self.imports.paths, *read)))

    @property
    def is_empty(self) -> bool:
        return not (self.paths or self.imports.truth or self.imports.splits)

    def value_of(self, name: str) -> Any:
        """Returns the field of that name, from whichever part has it."""
        return flat_values(getattr(self, _PART_WITH[name]))[name]

    def with_options(self, **values: Any) -> "WorkspaceState":
        """Returns the state with those fields set, each in whichever part has it.

        Naming the positive class also puts it in view, in the tasks that have several to look at.
        """
        if "positive" in values:
            values = {"focus": values["positive"]} | values
        changes: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for name, value in values.items():
            changes[_PART_WITH[name]][name] = value
        state = self.with_imports(replace(self.imports, **changes["imports"])) if "imports" in changes else self
        return replace(
            state, settings=replace(self.settings, **changes["settings"]), view=self.view.with_values(**changes["view"])
        )

    def with_imports(self, imports: ImportOptions) -> "WorkspaceState":
        """Returns the state with those options, and without the Readings that they overrule."""
        readings = tuple(reading for reading in self.readings if reading.holds_under(self.imports, imports))
        of_images = tuple(reading for reading in self.image_readings if reading.holds_under(self.imports, imports))
        return replace(self, imports=imports, readings=readings, image_readings=of_images)

    def with_paths(self, moved: Callable[[Path], Path]) -> "WorkspaceState":
        return replace(
            self,
            paths=tuple(map(moved, self.paths)),
            imports=self.imports.with_paths(moved),
            readings=tuple(reading.with_paths(moved) for reading in self.readings),
            image_readings=tuple(reading.with_paths(moved) for reading in self.image_readings),
        )

    def with_changes(self, before: "WorkspaceState", after: "WorkspaceState") -> "WorkspaceState":
        """Returns this state with every field of the settings and the view that differs from `before` to `after`."""
        old, new = (flat_values(state.settings) | flat_values(state.view) for state in (before, after))
        return self.with_options(**{name: value for name, value in new.items() if value != old[name]})
