"""A study's figures by name, and writing one to a file."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from workbench.core.corrections import ASK_TAG, corrections_json, tag_names
from workbench.core.errors import InputError, NoFigureError, OptionError, writing
from workbench.core.notes import Note
from workbench.evaluation.edits import rename_model
from workbench.evaluation.study import Study
from workbench.export.files import write_figure
from workbench.export.inputs import refuse_inputs
from workbench.export.style import Element, Style
from workbench.figures.choices import Colouring
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.gallery import Crop, Gallery, Tile
from workbench.figures.descriptions.photo import Photo
from workbench.figures.provenance import provenance, scope_of
from workbench.figures.spec import Description
from workbench.figures.view import View
from workbench.figures.wording import operating_words
from workbench.tasks.registry import task_of
from workbench.utils.arrays import Ints
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import Progress, no_progress
from workbench.utils.text import counted, listed, quoted


def describe_figure(study: Study, name: str, view: View, progress: Progress = no_progress) -> Description:
    """Returns the figure's description. Raises `InputError` if the task has no such figure, or it would be empty."""
    figures = [figure.name for figure in task_of(study).figures if figure.is_exported]
    if name not in figures:
        raise InputError(f'A {study.task} run has no figure "{name}". Choose from: {", ".join(figures)}.')
    return describe_panel(study, name, view, progress)


def describe_panel(study: Study, name: str, view: View, progress: Progress) -> Description:
    """Returns what the task's panel of that name shows, for a file. Raises `InputError` if that is nothing."""
    figure = task_of(study).figure(name)
    description = figure.arranged(study, view, progress) if figure else Empty(f'There is no figure "{name}".')
    if isinstance(description, Empty):
        raise NoFigureError(f"{study.result.run.name}: {description.reason}")
    if isinstance(description, Photo):
        return replace(description, tone=(view.viewer.brightness, view.viewer.contrast))
    if isinstance(description, Gallery) and view.gallery.example_images:
        return _grid_of_images(study, view)
    if isinstance(description, Gallery) and view.gallery.examples:
        items = study.result.items.indices_of(np.array(view.gallery.examples))
        return _chosen(description, items, counted(len(items), "example"))
    return description


def _chosen(gallery: Gallery, items: Ints, caption: str) -> Gallery:
    def table() -> dict[str, list[str]]:
        tiles = [gallery.tile(item) for item in items.tolist()]
        columns = zip(*((tile.crop.source.name, tile.title, tile.subtitle) for tile in tiles), strict=True)
        return dict(zip(("image", "title", "outcome"), map(list, columns), strict=False))

    return replace(gallery, title="Examples", caption=caption, items=items, table=table, is_chosen=True)


def _grid_of_images(study: Study, view: View) -> Gallery:
    # Class colours hold within one image only, so they would mislead across the grid.
    colouring = Colouring.IOU if view.viewer.colouring is Colouring.CLASS else view.viewer.colouring

    def photo_at(place: int) -> Photo:
        own = view.with_values(
            image=view.gallery.example_images[place], item=None, side_by_side=False, colouring=colouring
        )
        photo = describe_figure(study, "image", own)
        assert isinstance(photo, Photo)
        return photo

    def tile(place: int) -> Tile:
        photo = photo_at(place)
        return Tile(Crop(photo.source, None, photo.overlay), photo.boxes, photo.title, photo.caption, str)

    places, first = np.arange(len(view.gallery.example_images)), photo_at(0)
    # The classes in a label image's key are those of one image.
    key = () if first.overlay else first.key
    grid = Gallery("", "", places, tile, dict, key=key, iou=first.iou, similarity_name=first.similarity_name)
    return _chosen(grid, places, operating_words(study.result))


def with_model_names(study: Study, style: Style) -> Study:
    """Returns the study with the names that the style gives its models. Raises `InputError` for a name that is bad."""
    for model, _ in style.model_names:
        if model not in study.models:
            raise OptionError(
                "rename", f"cannot be used: no model is {quoted(model)}. There are {listed(study.models)}."
            )
    # By way of names that no model has, so that two can swap theirs.
    names = dict(style.model_names)
    steps = [(old, f"\0{place}") for place, old in enumerate(names)]
    for old, new in (*steps, *((passing, names[old]) for old, passing in steps)):
        study = study.with_settings(rename_model(study, old, new))
    return study


def footer_of(study: Study, style: Style) -> str:
    """Whatever the style, it states a filter, a changed truth, and a threshold that was tuned on the test split."""
    return provenance(study, in_full=style.has_provenance, names_run=style.shows(Element.FOOTER))


def export_figure(
    study: Study, name: str, view: View, path: Path, style: Style | None = None, progress: Progress = no_progress
) -> list[Note]:
    style = style or Style()
    refuse_inputs(study, path)
    if name == "corrections" and path.suffix.lower() == ".json":
        with writing(path), atomic_write(path) as draft:
            draft.write_bytes(corrections_json(study.runs.identified(study.settings.corrections)))
        return []
    study = with_model_names(study, style)
    description = describe_figure(study, name, view, progress)
    notes = write_figure(description, path, style, footer_of(study, style), scope_of(study))
    if name == "corrections" and tag_names(study.settings.corrections).keys() - {ASK_TAG}:
        notes.append(
            Note("tags-left-out", "The team's list has no tags of causes. A .json file of corrections has them.")
        )
    return notes
