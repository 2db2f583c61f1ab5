"""From the workspace files of earlier releases to today's. Only here are their keys known."""

from typing import Any

import msgspec

from workbench.core.options import Missing
from workbench.evaluation.selection import Outcome
from workbench.export.report.options import SectionName
from workbench.figures.choices import Layer

Json = dict[str, Any]
SINGLE_LAYOUT = "single"  # among the layouts, the one from before there were named views
_COST_KEYS = {"fp": "false_positive", "fn": "miss"}
_OUTCOMES = {
    "wrong_class": Outcome.CLASSIFICATION,
    "loose_box": Outcome.LOCALIZATION,
    "wrong_and_loose": Outcome.BOTH,
    "duplicate": Outcome.DUPLICATE,
    "background": Outcome.BACKGROUND,
    "undetected": Outcome.MISSED,
    "missed": Outcome.FALSE_NEGATIVE,
    "hit": Outcome.TRUE_POSITIVE,
    "found": Outcome.FOUND,
    "ignored": Outcome.IGNORED,
    "optional": Outcome.CROWD,
    "labelled": Outcome.LABELLED,
    "too_unsure": Outcome.BELOW_THRESHOLD,
    "outside_the_filter": Outcome.FILTERED_OUT,
}


def migrated(content: Json, version: int) -> Json:
    """Returns the content of a file of that version as today's format has it. Raises `msgspec.ValidationError`."""
    if version < 2:
        content = _from_version_1(content)
    if version < 3:
        pins = msgspec.convert(content.get("pins", []), list[Json])
        content = _from_version_2(content) | {"pins": list(map(_from_version_2, pins)), "report": _report(content)}
    return content


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 had one layout and no corrections, and always skipped what had no prediction."""
    options = {"missing": Missing.SKIP.value} | msgspec.convert(content.get("options"), dict[str, Any])
    layout = content.get("layout")
    return content | {"options": options} | ({"layouts": {SINGLE_LAYOUT: layout}} if layout else {})


def _from_version_2(content: Json) -> Json:
    """Returns a workspace, or one of its pins, with today's `options` and `view`."""
    options = msgspec.convert(content.get("options"), Json)
    view = msgspec.convert(content.get("view", {}), Json)
    standing = msgspec.convert(options.get("standing") or {}, Json)
    options = options | {"run": standing.get("run"), "baseline": standing.get("rival"), "focus": standing.get("focus")}
    if "costs" not in options:
        options["costs"] = _costs_in(view, options.get("choose"))
    # All runs had one rule.
    origin = {
        "rule": options.get("choose"),
        "per_class": options.get("per_class", False),
        "chosen_under": content.get("chosen_under"),
        "tuned_on": options.get("tuned_on"),
        "is_own": options.get("own_thresholds", False),
    }
    options["thresholds"] = [own | origin for own in msgspec.convert(standing.get("thresholds", []), list[Json])]
    if options["thresholds"]:
        options |= {"choose": None, "per_class": False}
    return content | {"options": options, "view": _view(view) | {"by": options.get("by") or view.get("by")}}


def _report(content: Json) -> Json:
    """Version 2 had no section of causes, so nobody has chosen to leave it out."""
    report = msgspec.convert(content.get("report", {}), Json)
    sections = msgspec.convert(report.get("sections", []), list[str])
    if "examples" not in sections:
        return report
    return report | {"sections": [name.value for name in SectionName if name in (*sections, SectionName.CAUSES)]}


def _costs_in(view: Json, rule: object) -> Json | None:
    """Returns the view's two costs, which are 1 and 1 unless some were given. A rule's own prevail."""
    prices = msgspec.convert(view.get("prices") or {}, dict[str, float])
    costs = {name: prices[key] for name, key in _COST_KEYS.items() if key in prices}
    are_given = any(costs.values()) and set(costs.values()) != {1}
    return costs if are_given and not str(rule).lower().startswith("cost") else None


def _view(view: Json) -> Json:
    view = view | {"normalize": view.get("shares")}
    if view.get("layers") is not None:
        layers = msgspec.convert(view["layers"], list[str])
        view["layers"] = [Layer.BELOW_THRESHOLD.value if name == "ghosts" else name for name in layers]
    selection = msgspec.convert(view.get("selection") or {}, Json)
    if "outcomes" in selection:
        names = msgspec.convert(selection["outcomes"], list[str])
        outcomes = [_OUTCOMES[name].name.lower() for name in names if name in _OUTCOMES]
        view["selection"] = selection | {"outcomes": outcomes}
    return view
