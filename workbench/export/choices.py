"""The options of one export that say what its figure shows, as the command and Python take them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from workbench.core.errors import InputError, OptionError
from workbench.core.option_fields import one_of, option, options_of
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.intervals import quality_keys
from workbench.evaluation.study import Study
from workbench.figures.view import Normalize, View
from workbench.utils.text import listed


def _names(given: Any) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, given.split(",")))) if isinstance(given, str) else tuple(map(str, given))


@dataclass(frozen=True)
class FigureChoices:
    """Each is a field of the view. One that is left at its default leaves the view's own."""

    image: str | None = option(None, "Image", "The image. Default: the worst.", "NAME", parse=str)
    side_by_side: bool = option(False, "Side by side", "The image twice, with each of two models' answers.", parse=bool)
    example_images: tuple[str, ...] = option(
        (), "Examples", "The gallery shows just these images, whole.", "A,B", parse=_names, name="examples"
    )
    normalize: Normalize | None = option(
        None,
        "Shares",
        f"What the matrix's cells show. One of: {', '.join(Normalize)}.",
        "KIND",
        parse=one_of(Normalize),
        name="shares",
    )
    metric: str | None = option(
        None, "Metric", "Of the slices. Default: MAE, or the first headline one.", "KEY", parse=str
    )
    x: str | None = option(None, "x", "Of the features plot.", "COLUMN", parse=str)
    y: str | None = option(None, "y", "Of the features plot.", "COLUMN", parse=str)
    by_class: bool = option(False, "By class", "Compare each class.", parse=bool)


def read_options(record: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values, by field, of those of a dataclass's options that are given by name and not None."""
    stated = (each for each in options_of(record) if given.get(each.name) is not None)
    return {each.field: each.read(given[each.name]) for each in stated}


def adjusted(study: Study, view: View, **changes: Any) -> View:
    """Returns the view with those fields changed, each checked against the run in view. Raises `InputError`."""
    result = study.result
    named: dict[str, Any] = {"by": view.by} | changes
    changes |= {
        axis: result.columns.feature(named[axis]).name for axis in ("by", "x", "y") if named.get(axis) is not None
    }
    if "image" in changes:
        changes |= {"image": _image_id(result, changes["image"]), "item": None}
    if "example_images" in changes:
        changes["example_images"] = tuple(_image_id(result, name) for name in changes["example_images"])
    if "metric" in changes and changes["metric"] not in (keys := quality_keys(result)):
        problem = f'{result.run.name} has no "{changes["metric"]}". Choose from: {", ".join(keys)}.'
        raise OptionError("metric", f"cannot be used: {problem}")
    if changes.get("side_by_side") and not (result.baseline and result.pairing(result.baseline)):
        raise OptionError("side_by_side", "needs two models that were tested on the same images.")
    return replace(view, **changes)


def find_image(images: ImageItems, name: str) -> str:
    """Returns the id of the image of that name, which may lack its folder and suffix. Raises `InputError`."""
    if (index := images.all.find(name)) is None:
        raise InputError(f'{images.run.name} has no image "{name}". It has {listed(images.all.names, 3)}.')
    return images.all.ids[index]


def _image_id(result: Result, name: str) -> str:
    if result.images is None:
        raise InputError(f'{result.run.name} has no image "{name}".')
    return find_image(result.images, name)
