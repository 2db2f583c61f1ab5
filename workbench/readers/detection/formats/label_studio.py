"""Label Studio's JSON and JSON-MIN exports. One file may hold both the truth and a model's predictions."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import msgspec

from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.readers.detection.box_file import BoxFile, ImageEntry
from workbench.readers.detection.documents import has_key, read_json
from workbench.readers.detection.fields import Fields, with_role
from workbench.readers.detection.formats.drawings import (
    Drawings,
    Point,
    as_polygons,
    box_around,
    optional_number,
    turned,
)
from workbench.readers.photos import PHOTO_SUFFIXES
from workbench.utils.progress import Progress
from workbench.utils.text import counted, quoted

_FORMAT = "Label Studio"
_SHAPE = 'It is a list of tasks with "data" and "annotations".'
# Results that describe an image or another region. Any other kind is taken for an object.
_DESCRIPTIONS = ("choices", "textarea", "taxonomy", "rating", "number", "datetime", "relation", "pairwise", "ranker")
_CHOSEN = ("choices", "taxonomy", "rating", "number", "datetime")  # the descriptions that become columns
_BOOKKEEPING = ("annotator", "created_at", "updated_at", "lead_time")  # JSON-MIN puts these among the task's data
_REGION_ROLES = {
    **with_role("box", "id type"),
    **with_role("image", "to_name item_index"),
    **with_role("box", "x y width height points", "value."),
    "value.rotation": "rotation",
    **with_role("class", "rectanglelabels polygonlabels labels", "value."),
    **with_role("image size", "original_width original_height"),
}
_ANSWER_ROLES = {f"result.{name}": role for name, role in _REGION_ROLES.items()}
_DRAWN_ROLES = _ANSWER_ROLES | with_role("choice of annotation", "was_cancelled skipped ground_truth")
_PREDICTED_ROLES = _ANSWER_ROLES | with_role("score", "score result.score result.value.score")
_ROLES = {
    "data.image": "image",
    **{f"{key}.{name}": role for key in ("annotations", "completions") for name, role in _DRAWN_ROLES.items()},
    **{f"predictions.{name}": role for name, role in _PREDICTED_ROLES.items()},
    "predictions.model_version": "choice of predictions",
}


class _Value(msgspec.Struct):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    points: list[Point] = []
    rectanglelabels: list[str | int] = []
    polygonlabels: list[str | int] = []
    labels: list[str | int] = []
    score: float | None = None
    choices: Any = None
    taxonomy: Any = None
    rating: Any = None
    number: Any = None
    datetime: Any = None

    @property
    def all_labels(self) -> list[str]:
        return list(map(str, self.rectanglelabels or self.polygonlabels or self.labels))


class _Region(msgspec.Struct):
    value: _Value = msgspec.field(default_factory=_Value)
    id: str | int | None = None
    type: str = "rectanglelabels"
    from_name: Any = None
    to_name: Any = None
    item_index: int | None = None  # among a list of images
    original_width: float | None = None
    original_height: float | None = None
    score: float | None = None


class _Answer(msgspec.Struct):
    """One annotator's or one model's regions on a task."""

    result: list[_Region] = []
    was_cancelled: bool | None = None
    skipped: bool | None = None  # the older name
    ground_truth: bool | None = None
    model_version: str | int | None = None
    score: float | None = None


class _Task(msgspec.Struct):
    data: dict[str, Any]
    annotations: list[_Answer] = []
    completions: list[_Answer] = []  # the older name
    predictions: list[_Answer | int] = []  # some exports give only their ids

    @property
    def drawn(self) -> list[_Answer]:
        answers = (each for each in self.annotations or self.completions if not (each.was_cancelled or each.skipped))
        return sorted(answers, key=lambda each: not each.ground_truth)

    @property
    def predicted(self) -> list[_Answer]:
        return [each for each in self.predictions if isinstance(each, _Answer)]


_Images = dict[tuple[str, int], str]  # a task's, by their field and their place in it
_DECODER = msgspec.json.Decoder(list[dict[str, Any]] | dict[str, Any])


def is_label_studio(head: str) -> bool:
    is_task = has_key(head, "data", "file_upload") and has_key(head, "annotations", "completions", "predictions")
    return head.startswith(("[", "{")) and (
        has_key(head, "rectanglelabels", "polygonlabels", "original_width") or (is_task and head.startswith("["))
    )


def read_label_studio(path: Path, options: ImportOptions, progress: Progress) -> list[BoxFile]:
    """Returns the truth and the predictions, as far as the file has them."""
    document = read_json(path, options.encoding, _DECODER, _FORMAT, _SHAPE)
    records = document if isinstance(document, list) else [document]
    roles = dict(_ROLES)
    fields = Fields(roles)
    drawn, predicted = Drawings(path, _FORMAT, fields), Drawings(path, _FORMAT, Fields({}))
    versions: list[str | int | None] = []
    names: set[str] = set()
    doubled = 0
    for index, written in enumerate(records):
        if index % 500 == 0:
            progress(f"Reading {path.name}", index / len(records))
        place = f"{path.name}, task {index + 1}"
        record = written if "data" in written else _as_full_export(written)
        task = _task(record, place)
        images = _image_names(task, place)
        roles |= {f"data.{key}": "image" for key, _ in images}
        fields.add_record(record)
        # JSON-MIN repeats a task for each of its annotations.
        repeated = record is not written and names.issuperset(images.values())
        doubled += repeated or len(task.drawn) > 1
        if task.drawn and not repeated:
            names.update(images.values())
            data = _further_data(task, {key for key, _ in images})
            for name, answer in _by_image(task.drawn[0], images, place):
                _add_answer(drawn, name, answer, place, scored=False)
                drawn.of_images.add_record(drawn.last_image, data, "data.", ("data",))
        versions = list(dict.fromkeys([*versions, *(each.model_version for each in task.predicted)]))
        if answers := [each for each in task.predicted if each.model_version == versions[0]]:
            for name, answer in _by_image(answers[0], images, place):
                _add_answer(predicted, name, answer, place, scored=True)

    predictions = replace(predicted.box_file(), in_fractions=True, is_predictions=True)
    warning = f"Only the predictions of the model {quoted(versions[0]) if versions else ''} are scored."
    others = (InputItem("field", f"model_version {each}", path.name, warning=warning) for each in versions[1:])
    predictions = replace(predictions, inventory=(*fields.inventory(path.name), *predictions.inventory, *others))
    if predictions.images and not drawn.images:
        return [predictions]
    truth = drawn.box_file()
    if not len(truth.image) and not len(predictions.image):
        raise InputError(f"{path.name} is a Label Studio export without boxes. Export tasks with rectangles.")
    if doubled:
        warning = f"On {counted(doubled, 'task')}, only the one marked as ground truth counts, or else the first."
        item = InputItem("field", "further annotations", path.name, warning=warning)
        truth = replace(truth, inventory=(*truth.inventory, item))
    truth = replace(truth, in_fractions=True)
    return [truth, predictions] if predictions.images else [truth]


def _task(record: dict[str, Any], place: str) -> _Task:
    try:
        return msgspec.convert(record, _Task, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"{place}: {error}. Export the project again, as JSON.") from None


def _as_full_export(record: dict[str, Any]) -> dict[str, Any]:
    """JSON-MIN puts a list of regions under each labelling tool's name, beside the task's data."""
    tools = {
        name: values
        for name, values in record.items()
        if isinstance(values, list) and values and all(isinstance(value, dict) for value in values)
    }
    data = {name: value for name, value in record.items() if name not in tools}
    if not tools and record.get("annotation_id", "") is None:
        return {"data": data}  # nobody has annotated it
    regions = [_as_region(value, tool) for tool, values in tools.items() for value in values]
    # The Rectangle tool and the Labels tool each list the same shape.
    labelled = {region["id"] for region in regions if region["value"].get("labels")}
    result = [region for region in regions if region["id"] not in labelled or region["value"].get("labels")]
    return {"data": data, "annotations": [{"result": result}]}


def _as_region(flattened: dict[str, Any], tool: str) -> dict[str, Any]:
    """JSON-MIN has dropped the region's type and id. Its keys tell the one, and its place stands for the other."""
    sizes = {key: each for key, each in flattened.items() if key in ("original_width", "original_height")}
    value = {key: each for key, each in flattened.items() if key not in sizes}
    kinds = [key for key in value if key in _DESCRIPTIONS or (key.endswith("labels") and key != "labels")]
    if "text" in value:
        kinds.append("textarea")
    elif "points" in value:
        kinds.append("polygon")
    elif "height" in value:
        kinds.append("rectangle")
    place = str([value.get(key) for key in ("x", "y", "width", "height", "points")])
    return {"id": place, "type": kinds[0] if kinds else tool, "from_name": tool, "value": value, **sizes}


def _further_data(task: _Task, image_fields: set[str]) -> dict[str, Any]:
    return {
        key: _chosen(value) if isinstance(value, dict) else value
        for key, value in task.data.items()
        if key not in (*image_fields, *_BOOKKEEPING)
    }


def _image_names(task: _Task, place: str) -> _Images:
    """Returns the name in each image's path, URL or query. The fields' names are the project's choice."""
    paths: _Images = {}
    for key, value in task.data.items():
        for index, text in enumerate(value if isinstance(value, list) else [value]):
            path = unquote(text.rpartition("?d=")[2].partition("?")[0]).strip() if isinstance(text, str) else ""
            if path.lower().endswith(PHOTO_SUFFIXES) or (key == "image" and path):
                paths[key, index] = path.rpartition("/")[2] if "/upload/" in path else path.rpartition("://")[2]
    if not paths:
        raise InputError(f'{place}: "data" names no image. Export a project that labels images.')
    # Another field may only repeat the image's name, or hold a thumbnail.
    aimed_at = {str(region.to_name) for answer in (*task.drawn, *task.predicted) for region in answer.result}
    keys = [key for key, _ in paths]
    shown = [key for key in keys if key in aimed_at] or ["image" if "image" in keys else keys[0]]
    return {(key, index): path for (key, index), path in paths.items() if key in shown}


def _by_image(answer: _Answer, images: _Images, place: str) -> Iterator[tuple[str, _Answer]]:
    """Yields each image's name with the regions that name it."""
    keys = {key for key, _ in images}
    regions: dict[tuple[str, int], list[_Region]] = {image: [] for image in images}
    for region in answer.result:
        image = (next(iter(keys)) if len(keys) == 1 else str(region.to_name), region.item_index or 0)
        if image in regions:
            regions[image].append(region)
        elif region.type not in _DESCRIPTIONS:
            raise InputError(
                f"{place}: a region is on {quoted(region.to_name)}, which is none of the task's images. "
                "Give each Image tag the name of its field, and export the project again."
            )
    for image, own in regions.items():
        yield images[image], msgspec.structs.replace(answer, result=own)


def _add_answer(drawings: Drawings, name: str, answer: _Answer, place: str, *, scored: bool) -> None:
    sized = next((each for each in answer.result if each.original_width and each.original_height), _Region())
    sides = (sized.original_width, sized.original_height)
    width, height = (optional_number(side, place, "the image's size") or 0 for side in sides)
    drawings.images.append(ImageEntry(None, name, width, height))
    # With the Rectangle tool the label is a region of its own, under the same id.
    labels = {each.id: each.value.all_labels for each in answer.result if each.type == "labels"}
    shapes = {each.id for each in answer.result if each.type != "labels"}
    boxes: dict[str | int | None, int] = {}
    for index, region in enumerate(answer.result, 1):
        value, here = region.value, f"{place}, region {index}"
        if not region.type.startswith(("rectangle", "polygon")):
            if region.type not in _DESCRIPTIONS and not (region.type == "labels" and region.id in shapes):
                drawings.left_out[region.type] += 1
            continue
        own_labels = value.all_labels or labels.get(region.id, [])
        if len(own_labels) > 1:
            drawings.left_out["further labels of a region"] += len(own_labels) - 1
        scores = (region.score, value.score, answer.score) if scored else ()
        points = [(x / 100, y / 100) for x, y in _percentages(value, width / height if width and height else 1, here)]
        label = next(iter(own_labels), "object" if region.type in ("rectangle", "polygon") else None)
        score = next((score for score in scores if score is not None), None)
        if value.points:
            drawings.add_box(here, label, box_around(points), score)
            drawings.masks[drawings.last_box] = as_polygons(points)
        else:
            drawings.add_turned_box(here, label, points, score)
        boxes[region.id] = drawings.last_box
    _add_choices(drawings, answer, boxes)


def _add_choices(drawings: Drawings, answer: _Answer, boxes: dict[str | int | None, int]) -> None:
    """A choice that has the id of a shape describes that shape. One that has no place describes the image."""
    for region in answer.result:
        if region.type not in _CHOSEN:
            continue
        path, value = (str(region.from_name or region.type),), _chosen(getattr(region.value, region.type))
        source = f"annotations.result.value.{region.type}"
        if region.id is not None and region.id in boxes:
            drawings.of_objects.add(boxes[region.id], path, value, source)
        elif region.value.x is None and not region.value.points:
            drawings.of_images.add(drawings.last_image, path, value, source)


def _chosen(value: Any) -> Any:
    """Several choices are one label, such as "fog, rain", and so is a path in a taxonomy."""
    if isinstance(value, dict) and "choices" in value:
        value = value["choices"]
    if not isinstance(value, list):
        return value
    return ", ".join(sorted(" / ".join(map(str, each)) if isinstance(each, list) else str(each) for each in value))


def _percentages(value: _Value, aspect: float, place: str) -> list[Point]:
    """Returns the corners of a polygon or a rectangle."""
    if value.points:
        return value.points
    if value.x is None or value.y is None or value.width is None or value.height is None:
        raise InputError(f'{place}: a rectangle needs "x", "y", "width" and "height". Export the project again.')
    corners = (value.x, value.y, value.x + value.width, value.y + value.height)
    if not (degrees := optional_number(value.rotation, place, "rotation")) or not aspect:
        return turned(corners, 0)
    # It turns about its top left corner, on the image, where a percent across is not a percent down.
    square = (corners[0] * aspect, corners[1], corners[2] * aspect, corners[3])
    return [(x / aspect, y) for x, y in turned(square, degrees, square[:2])]
