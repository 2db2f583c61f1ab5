"""How a view's panels are arranged, and the arrangements that tasks share."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from workbench.evaluation.results.result import movable_threshold
from workbench.evaluation.shift import reference_of
from workbench.evaluation.study import Study
from workbench.evaluation.tables.result import TableResult
from workbench.figures.builders.gallery import has_pictures
from workbench.figures.view import ViewName

# The names of panels that share one place, as tabs.
Tabs: TypeAlias = tuple[str, ...]


@dataclass(frozen=True)
class Splitter:
    """Parts side by side, or one above the other. Each has its share of the room."""

    is_across: bool
    parts: tuple[tuple["Layout", float], ...]


Layout: TypeAlias = Tabs | Splitter
Views = Mapping[ViewName, Layout]


def across(*parts: tuple[str | Layout, float]) -> Splitter:
    """Returns parts side by side. A text stands for the panels that it names, as tabs."""
    return Splitter(True, tuple((_layout(part), share) for part, share in parts))


def down(*parts: tuple[str | Layout, float]) -> Splitter:
    return replace(across(*parts), is_across=False)


def _layout(part: str | Layout) -> Layout:
    return tuple(part.split()) if isinstance(part, str) else part


def tab_groups(layout: Layout) -> list[Tabs]:
    if isinstance(layout, Splitter):
        return [group for part, _ in layout.parts for group in tab_groups(part)]
    return [layout]


def panel_names(layout: Layout) -> list[str]:
    return [name for group in tab_groups(layout) for name in group]


def keeping(layout: Layout, names: Container[str]) -> Layout:
    """Returns the layout with only those panels. The others' room goes to their neighbours."""
    if not isinstance(layout, Splitter):
        return tuple(name for name in layout if name in names)
    parts = tuple((kept, share) for part, share in layout.parts if (kept := keeping(part, names)))
    if len(parts) < 2:
        return parts[0][0] if parts else ()
    return replace(layout, parts=parts)


def overview(body: Layout) -> Layout:
    return down(("summary", 17), (body, 83))


def table_views(study: Study, evidence: str | Layout) -> dict[ViewName, Layout]:
    """Returns the views that all tables share. The `evidence` is the panels from which rows are selected."""
    result = study.result
    assert isinstance(result, TableResult)
    side = down(("inspector", 76), ("verdicts", 24))
    if has_pictures(result):
        inspect: Layout = down((across(("item", 72), (side, 28)), 86), ("filmstrip", 14))
    elif result.columns.text_column is not None:
        inspect = across((down(("item", 54), ("rows", 46)), 72), (side, 28))
    else:
        inspect = across(("rows", 72), (side, 28))
    views = {ViewName.INSPECT: inspect, **review_view("suspects", down(("item", 45), ("inspector", 55)))}
    if has_pictures(result):
        views[ViewName.GALLERY] = across(("gallery", 68), (evidence, 32))
    if result.columns.inputs or len(study.splits(result)) > 1 or reference_of(study, result):
        slices = down(("weak-slices", 36), ("slices slice-grid splits shift", 64))
        views[ViewName.SLICES] = across((slices, 62), (down(("features", 62), ("rows explanation", 38)), 38))
    return views


def compare_view(study: Study, curves: str | Layout) -> dict[ViewName, Layout]:
    if not study.others:
        return {}
    return {
        ViewName.COMPARE: across(
            (down(("runs trend", min(17 + 4 * len(study.models), 55)), ("compare", 72)), 60), (curves, 40)
        )
    }


def threshold_view(study: Study, curves: str, others: str, behind_threshold: str = "") -> dict[ViewName, Layout]:
    result = study.result
    if not movable_threshold(result) and not (result.classes and result.classes.areas):
        return {}
    top, bottom = (
        across((f"threshold {behind_threshold}", 62), (curves, 38)),
        across(("cost", 33), (others, 33), ("confusion", 34)),
    )
    return {ViewName.THRESHOLD: down((top, 54), (bottom, 46))}


def review_view(queue: str, item: str | Layout) -> dict[ViewName, Layout]:
    lists = down((f"{queue} corrections", 58), ("corrected-metrics", 42))
    return {ViewName.REVIEW: across((lists, 50), (down((item, 78), ("verdicts", 22)), 50))}
