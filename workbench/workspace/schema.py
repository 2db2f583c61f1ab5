"""How a state stands in a workspace file. A field stands under its own name, so a new option needs nothing here."""

from collections.abc import Callable
from dataclasses import is_dataclass, replace
from enum import StrEnum
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_type_hints

import msgspec

from workbench.core.corrections import Corrections
from workbench.core.geometry import Shape
from workbench.core.image_reading import ImageReading
from workbench.core.option_fields import flat_values
from workbench.core.options import ImportOptions
from workbench.core.reading import Reading
from workbench.evaluation.selection import (
    Bin,
    BoxSelection,
    Cell,
    Changed,
    ErrorSample,
    LeastConfident,
    OfClass,
    Outcome,
    RandomSample,
    Region,
    Selection,
    Similar,
    Skipped,
    Suspects,
    Tagged,
    Unanswered,
    Untagged,
    Where,
    WrongPixels,
)
from workbench.evaluation.settings import StudySettings
from workbench.export.report.options import ReportOptions
from workbench.figures.choices import Layer
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.view import View
from workbench.workspace.pin import Pin
from workbench.workspace.state import WorkspaceState

_T = TypeVar("_T")
Json = dict[str, Any]
WritePath = Callable[[Path], str]
ReadPath = Callable[[type, Any], Path]

_SELECTION_KINDS: dict[str, type] = {
    "cell": Cell,
    "class": OfClass,
    "region": Region,
    "boxes": BoxSelection,
    "skipped": Skipped,
    "unanswered": Unanswered,
    "where": Where,
    "bin": Bin,
    "changed": Changed,
    "suspects": Suspects,
    "sample": RandomSample,
    "tagged": Tagged,
    "untagged": Untagged,
    "error_sample": ErrorSample,
    "similar": Similar,
    "wrong_pixels": WrongPixels,
    "least_confident": LeastConfident,
}


_VIEW_GROUPS = [type(group) for group in vars(View()).values() if is_dataclass(group)]
_VIEW_TYPES = {name: kind for record in (View, *_VIEW_GROUPS) for name, kind in get_type_hints(record).items()}


def state_to_json(state: WorkspaceState, write_path: WritePath) -> Json:
    """Returns the keys of the files, their Readings, the options, the view, the pins and the report."""
    content = _look_to_json(state.settings, state.view)
    imports = msgspec.to_builtins(replace(state.imports, tables=()), enc_hook=write_path)
    del imports["tables"]
    content["options"] = imports | content["options"]
    pins = [_pin_to_json(pin, state.settings.corrections) for pin in state.pins]
    return {
        "files": list(map(write_path, state.paths)),
        "readings": msgspec.to_builtins(state.readings, enc_hook=write_path),
        "image_readings": msgspec.to_builtins(state.image_readings, enc_hook=write_path),
        **content,
        "pins": pins,
        "report": msgspec.to_builtins(state.report),
    }


def state_from_json(content: Json, read_path: ReadPath) -> WorkspaceState:
    """The reverse of `state_to_json`. Raises `msgspec.ValidationError` where a value has the wrong type."""
    settings, view = _look_from_json(content)
    pins = msgspec.convert(content.get("pins", []), list[Json])
    return WorkspaceState(
        msgspec.convert(content.get("files"), tuple[Path, ...], dec_hook=read_path),
        _record(content["options"] | {"tables": ()}, ImportOptions, read_path),
        settings,
        view,
        tuple(_pin_from_json(pin, settings.corrections) for pin in pins),
        _record(content.get("report", {}), ReportOptions),
        msgspec.convert(content.get("readings", ()), tuple[Reading, ...], dec_hook=read_path),
        msgspec.convert(content.get("image_readings", ()), tuple[ImageReading, ...], dec_hook=read_path),
    )


def _look_to_json(settings: StudySettings, view: View) -> Json:
    options = msgspec.to_builtins(settings)
    del options["class_thresholds"]
    return {"options": options, "view": _view_to_json(view)}


def _look_from_json(content: Json) -> tuple[StudySettings, View]:
    settings = _record(msgspec.convert(content.get("options"), Json), StudySettings)
    return settings, _view_from_json(msgspec.convert(content.get("view", {}), Json))


class _PinFields(msgspec.Struct):
    figure: str
    caption: str
    zoom: Rectangle | None = None
    positive: str | None = None
    shape: Shape | None = None
    # A pin's corrections mostly are the first of the workspace's, and are not written twice.
    shared_corrections: Annotated[int, msgspec.Meta(ge=0)] = 0


def _pin_to_json(pin: Pin, corrections: Corrections) -> Json:
    own = pin.settings.corrections
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(own, corrections, strict=False))))
    fields = _PinFields(pin.figure, pin.caption, pin.zoom, pin.positive, pin.shape, shared)
    return {**msgspec.to_builtins(fields), **_look_to_json(replace(pin.settings, corrections=own[shared:]), pin.view)}


def _pin_from_json(content: Json, corrections: Corrections) -> Pin:
    fields, (settings, view) = msgspec.convert(content, _PinFields), _look_from_json(content)
    settings = replace(settings, corrections=(*corrections[: fields.shared_corrections], *settings.corrections))
    return Pin(fields.figure, fields.caption, settings, view, fields.zoom, fields.positive, fields.shape)


def _record(content: Json, kind: type[_T], read_path: ReadPath | None = None) -> _T:
    """Returns the dataclass with every field set. msgspec leaves a default on the class, and then does not write it."""
    record: Any = msgspec.convert(content, kind, dec_hook=read_path)
    return cast(_T, replace(record))


def _view_to_json(view: View) -> Json:
    """The view's groups are no part of the file, so that a field can move to another."""
    saved = flat_values(view) | {"layers": sorted(view.viewer.layers)}
    saved["selection"] = view.selection and _selection_to_json(view.selection)
    del saved["frozen"]
    return cast(Json, msgspec.to_builtins(saved))


def _view_from_json(content: Json) -> View:
    """A choice that this release lacks gives way to the default."""
    values: Json = {}
    for name, default in flat_values(View()).items():
        value = content.get(name)
        if value is None or name == "frozen" or (isinstance(default, StrEnum) and value not in list(type(default))):
            continue
        if name == "selection":
            values[name] = _selection_from_json(msgspec.convert(value, Json))
        elif name == "layers":
            values[name] = frozenset(layer for layer in Layer if layer in msgspec.convert(value, list[str]))
        else:
            values[name] = msgspec.convert(value, _VIEW_TYPES[name])
    return View().with_values(**values)


def _selection_to_json(selection: Selection) -> Json:
    kind = next(name for name, each in _SELECTION_KINDS.items() if isinstance(selection, each))
    saved = {"kind": kind, **vars(selection)}
    if isinstance(selection, BoxSelection):
        saved["outcomes"] = [outcome.name.lower() for outcome in sorted(selection.outcomes)]
    return saved


def _selection_from_json(content: Json) -> Selection | None:
    if (kind := _SELECTION_KINDS.get(msgspec.convert(content.get("kind"), str))) is None:
        return None
    if kind is BoxSelection:
        names = msgspec.convert(content.get("outcomes"), list[str])
        content = content | {"outcomes": [outcome.value for outcome in Outcome if outcome.name.lower() in names]}
        if not content["outcomes"]:
            return None
    return cast(Selection, _record(content, kind))
