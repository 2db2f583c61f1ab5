"""A study's figures by name, and writing one to a file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from workbench.core.corrections import corrections_json
from workbench.core.errors import InputError, OptionError, writing
from workbench.core.notes import Note
from workbench.evaluation.capabilities import HasImages
from workbench.evaluation.intervals import quality_keys
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study
from workbench.export.files import write_figure
from workbench.export.inputs import refuse_inputs
from workbench.export.style import Style
from workbench.figures.chart import Empty
from workbench.figures.provenance import provenance, scope_of
from workbench.figures.spec import Description
from workbench.figures.view import View
from workbench.tasks.registry import task_of
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import Progress, no_progress
from workbench.utils.text import listed


def describe_figure(study: Study, name: str, view: View, progress: Progress = no_progress) -> Description:
    """Returns the figure's description. Raises `InputError` if the task has no such figure, or it would be empty."""
    figures = {figure.name: figure for figure in task_of(study).figures if figure.is_exported}
    if name not in figures:
        raise InputError(f'A {study.task} run has no figure "{name}". Choose from: {", ".join(figures)}.')
    description = figures[name].describe(study, view, progress)
    if isinstance(description, Empty):
        raise InputError(f"{study.result.run.name}: {description.reason}")
    return description


def export_figure(
    study: Study, name: str, view: View, path: Path, style: Style | None = None, progress: Progress = no_progress
) -> list[Note]:
    style = style or Style()
    refuse_inputs(study, view, path)
    if name == "corrections" and path.suffix.lower() == ".json":
        with writing(path), atomic_write(path) as draft:
            draft.write_bytes(corrections_json(study.settings.corrections))
        return []
    footnote = provenance(study, in_full=style.has_provenance)
    return write_figure(describe_figure(study, name, view, progress), path, style, footnote, scope_of(study))


def adjusted(study: Study, view: View, **given: Any) -> View:
    """Returns the view with the fields that are given and not None, each checked against the run in view."""
    result, changes = study.result, {name: value for name, value in given.items() if value is not None}
    named: dict[str, Any] = {"by": view.by} | changes
    changes |= {axis: result.feature(named[axis]).name for axis in ("by", "x", "y") if named.get(axis) is not None}
    if "image" in changes:
        changes["image"] = find_image(result, changes["image"])
    if "metric" in changes and changes["metric"] not in (keys := quality_keys(result)):
        problem = f'{result.run.name} has no "{changes["metric"]}". Choose from: {", ".join(keys)}.'
        raise OptionError("metric", f"cannot be used: {problem}")
    return replace(view, **changes)


def find_image(result: Result, name: str) -> str:
    """Returns the id of the image of that name, which may lack its folder and suffix. Raises `InputError`."""
    if not isinstance(result, HasImages):
        raise InputError(f'{result.run.name} has no image "{name}".')
    if (index := result.images.find(name)) is None:
        raise InputError(f'{result.run.name} has no image "{name}". It has {listed(result.images.names, 3)}.')
    return result.images.ids[index]
