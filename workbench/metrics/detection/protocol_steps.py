"""The way from one protocol to another, one rule at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from workbench.metrics.detection.protocols import Crowds, Interpolation, Matcher, Protocol

_CROWDS = {
    Crowds.OVERLAP: "a detection inside one is ignored",
    Crowds.IGNORED: "only a detection that fits one is ignored",
    Crowds.REMOVED: "a detection on one is false",
    Crowds.ORDINARY: "they must be found",
}
_MATCHERS = {
    Matcher.BEST_FREE: "the best free object",
    Matcher.FIRST_BEST_FREE: "of equal objects, the first",
    Matcher.BEST_ONLY: "no second choice",
}
_INTERPOLATIONS = {
    Interpolation.POINTS_101: "101 points",
    Interpolation.POINTS_11: "11 points",
    Interpolation.ALL_POINTS: "all points",
    Interpolation.TRAPEZOIDS_101: "101 trapezoids",
}
# Each rule's name, its fields, and what a protocol makes of it. Together they are all the fields that move AP.
_RULES: tuple[tuple[str, tuple[str, ...], Callable[[Protocol], str]], ...] = (
    ("Crowds", ("crowds",), lambda to: _CROWDS[to.crowds]),
    ("Repeated objects", ("drops_repeats",), lambda to: "counted once" if to.drops_repeats else "each counted"),
    ("Poses without points", ("needs_empty_poses",), lambda to: "missed" if to.needs_empty_poses else "ignored"),
    (
        "Overlap",
        ("measures_as_ultralytics",),
        lambda to: "as in Ultralytics" if to.measures_as_ultralytics else "exact",
    ),
    ("Difficult objects", ("ignores_difficult",), lambda to: "ignored" if to.ignores_difficult else "counted"),
    ("Unchecked classes", ("is_federated",), lambda to: "ignored" if to.is_federated else "counted"),
    (
        "Cap",
        ("max_detections", "limit_scope"),
        lambda to: "none" if to.max_detections is None else f"{to.max_detections:,} for each {to.limit_words}",
    ),
    ("Matching", ("matcher",), lambda to: _MATCHERS[to.matcher]),
    ("Interpolation", ("interpolation",), lambda to: _INTERPOLATIONS[to.interpolation]),
    ("Pixel offset", ("pixel_offset",), lambda to: f"+{to.pixel_offset} on each side" if to.pixel_offset else "none"),
    ("Thresholds", ("iou_grid",), lambda to: "ten, from 0.50 to 0.95" if to.iou_grid else "only the one in use"),
)


@dataclass(frozen=True)
class Step:
    rule: str
    words: str  # what the rule becomes
    protocol: Protocol  # with this rule and all the earlier ones changed


def steps_between(start: Protocol, end: Protocol) -> Iterator[Step]:
    """Yields a step for each rule in which the protocols differ. The last step's protocol scores AP as `end` does."""
    for rule, names, words in _RULES:
        changed = replace(start, **{name: getattr(end, name) for name in names})
        if changed != start:
            yield Step(rule, words(end), start := changed)
