"""How a state stands in a workspace file. The file's keys are fixed, whatever the classes and fields are called.

A field stands under its own name, unless a table here gives it another. So a new option needs nothing here.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from enum import StrEnum
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, TypeVar, cast, get_type_hints

import msgspec

from workbench.core.corrections import Corrections
from workbench.core.geometry import Shape
from workbench.core.image_reading import ImageReading
from workbench.core.options import ImportOptions
from workbench.core.reading import Reading
from workbench.evaluation.selection import (
    Bin,
    BoxSelection,
    Cell,
    Changed,
    LeastConfident,
    OfClass,
    Outcome,
    RandomSample,
    Region,
    Selection,
    Skipped,
    Suspects,
    Unanswered,
    Where,
)
from workbench.evaluation.settings import StudySettings
from workbench.export.report.options import ReportOptions
from workbench.figures.descriptions.box_marks import Rectangle
from workbench.figures.view import Layer, View
from workbench.metrics.costs import Costs
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.workspace.pin import Pin
from workbench.workspace.state import WorkspaceState

_T = TypeVar("_T")
Json = dict[str, Any]
WritePath = Callable[[Path], str]
ReadPath = Callable[[type, Any], Path]

# The fields of the settings that stand together under "standing", with their keys there.
_STANDING = {"run": "run", "baseline": "rival", "focus": "focus", "thresholds": "thresholds"}
_VIEW_KEYS = {"normalize": "shares"}
_UNSAVED_VIEW_FIELDS = ("frozen", "image_folder")
_COST_KEYS = {"fp": "false_positive", "fn": "miss"}
_LAYER_NAMES = {layer: layer.value for layer in Layer} | {Layer.BELOW_THRESHOLD: "ghosts"}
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
    "least_confident": LeastConfident,
}
_OUTCOME_NAMES = {
    Outcome.CLASSIFICATION: "wrong_class",
    Outcome.LOCALIZATION: "loose_box",
    Outcome.BOTH: "wrong_and_loose",
    Outcome.DUPLICATE: "duplicate",
    Outcome.BACKGROUND: "background",
    Outcome.MISSED: "undetected",
    Outcome.FALSE_NEGATIVE: "missed",
    Outcome.TRUE_POSITIVE: "hit",
    Outcome.FOUND: "found",
    Outcome.IGNORED: "ignored",
    Outcome.CROWD: "optional",
    Outcome.LABELLED: "labelled",
    Outcome.BELOW_THRESHOLD: "too_unsure",
    Outcome.FILTERED_OUT: "outside_the_filter",
}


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
    standing = {key: options.pop(name) for name, key in _STANDING.items()}
    options["by"] = None  # only the list of recent files, which has no view, sets this key
    return {
        "chosen_under": options.pop("chosen_under"),
        "options": options | {"standing": standing},
        "view": _view_to_json(view) | {"prices": _prices(settings)},
    }


def _look_from_json(content: Json) -> tuple[StudySettings, View]:
    options = msgspec.convert(content.get("options"), Json)
    standing = msgspec.convert(options.get("standing") or {}, Json)
    settings = options | {name: standing[key] for name, key in _STANDING.items() if key in standing}
    view = msgspec.convert(content.get("view", {}), Json)
    if "costs" not in settings:
        settings["costs"] = _costs_of_view(view, settings.get("choose"))
    return (
        _record(settings | {"chosen_under": content.get("chosen_under")}, StudySettings),
        _view_from_json(view | {"by": options.get("by") or view.get("by")}),
    )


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


def _prices(settings: StudySettings) -> Json:
    """The view keeps the two errors' costs, as far as they are plain amounts. The options have all the costs."""
    costs = (settings.choose and ThresholdRule.parse(settings.choose).costs) or settings.costs or Costs()
    return {key: 1.0 if costs.columns else getattr(costs, name) for name, key in _COST_KEYS.items()}


def _costs_of_view(view: Json, rule: object) -> Json | None:
    """Older files have only the view's two costs, which are 1 and 1 unless some were given. A rule's own prevail."""
    prices = msgspec.convert(view.get("prices") or {}, dict[str, float])
    costs = {name: prices[key] for name, key in _COST_KEYS.items() if key in prices}
    are_given = any(costs.values()) and set(costs.values()) != {1}
    return costs if are_given and not str(rule).lower().startswith("cost") else None


def _record(content: Json, kind: type[_T], read_path: ReadPath | None = None) -> _T:
    """Returns the dataclass with every field set. msgspec leaves a default on the class, and then does not write it."""
    record: Any = msgspec.convert(content, kind, dec_hook=read_path)
    return cast(_T, replace(record))


def _view_to_json(view: View) -> Json:
    saved = {name: value for name, value in vars(view).items() if name not in _UNSAVED_VIEW_FIELDS}
    saved["selection"] = view.selection and _selection_to_json(view.selection)
    saved["layers"] = sorted(_LAYER_NAMES[layer] for layer in view.layers)
    return {_VIEW_KEYS.get(name, name): msgspec.to_builtins(value) for name, value in saved.items()}


def _view_from_json(content: Json) -> View:
    saved = {}
    for name, default in vars(View()).items():
        value = content.get(_VIEW_KEYS.get(name, name))
        is_unknown_choice = isinstance(default, StrEnum) and value not in list(type(default))
        if value is not None and name not in _UNSAVED_VIEW_FIELDS and not is_unknown_choice:
            saved[name] = value
    if "layers" in saved:
        saved["layers"] = _named(_LAYER_NAMES, saved["layers"])
    selection = saved.pop("selection", None)
    types = get_type_hints(View)
    return View(
        selection=_selection_from_json(msgspec.convert(selection, Json)) if selection else None,
        **{name: msgspec.convert(value, types[name]) for name, value in saved.items()},
    )


def _selection_to_json(selection: Selection) -> Json:
    kind = next(name for name, each in _SELECTION_KINDS.items() if isinstance(selection, each))
    saved = {"kind": kind, **vars(selection)}
    if isinstance(selection, BoxSelection):
        saved["outcomes"] = [_OUTCOME_NAMES[each] for each in sorted(selection.outcomes)]
    return saved


def _selection_from_json(content: Json) -> Selection | None:
    if (kind := _SELECTION_KINDS.get(msgspec.convert(content.get("kind"), str))) is None:
        return None
    if kind is BoxSelection:
        content = content | {"outcomes": [each.value for each in _named(_OUTCOME_NAMES, content.get("outcomes"))]}
        if not content["outcomes"]:
            return None
    return cast(Selection, _record(content, kind))


def _named(names: Mapping[_T, str], saved: object) -> list[_T]:
    wanted = msgspec.convert(saved, list[str])
    return [each for each, name in names.items() if name in wanted]
