"""The options of one export that say what its figure shows, as the command and Python take them."""

from collections.abc import Iterable, Mapping
from typing import Any

from workbench.core.errors import InputError, OptionError
from workbench.core.option_fields import Option, check_options
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.result import Result
from workbench.evaluation.statistics.intervals import quality_keys
from workbench.evaluation.study import Study
from workbench.figures.view import View
from workbench.utils.text import listed


def read_options(options: Iterable[Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the values, by field, of those options that are given by name and not None."""
    stated = (each for each in options if given.get(each.name) is not None)
    return {each.field: each.read(given[each.name]) for each in stated}


def adjusted(study: Study, view: View, **changes: Any) -> View:
    """Returns the view with those fields changed, each checked against the run in view. Raises `InputError`."""
    result = study.result
    columns = {"by": changes.get("by", view.slicing.by), "x": changes.get("x"), "y": changes.get("y")}
    changes |= {axis: result.columns.feature(name).name for axis, name in columns.items() if name is not None}
    if "image" in changes:
        changes |= {"image": _image_id(result, changes["image"]), "item": None}
    if "example_images" in changes:
        changes["example_images"] = tuple(_image_id(result, name) for name in changes["example_images"])
    keys = quality_keys((study.of_class_in_view or study).result) if "metric" in changes else []
    if "metric" in changes and changes["metric"] not in keys:
        problem = f'{result.run.name} has no "{changes["metric"]}". Choose from: {", ".join(keys)}.'
        raise OptionError("metric", f"cannot be used: {problem}")
    if changes.get("side_by_side") and not (result.baseline and result.pairing(result.baseline)):
        raise OptionError("side_by_side", "needs two models that were tested on the same images.")
    view = view.with_values(**changes)
    check_options(view)
    return view


def find_image(images: ImageItems, name: str) -> str:
    """Returns the id of the image of that name, which may lack its folder and suffix. Raises `InputError`."""
    if (index := images.all.find(name)) is None:
        raise InputError(f'{images.run.name} has no image "{name}". It has {listed(images.all.names, 3)}.')
    return images.all.ids[index]


def _image_id(result: Result, name: str) -> str:
    if result.images is None:
        raise InputError(f'{result.run.name} has no image "{name}".')
    return find_image(result.images, name)
