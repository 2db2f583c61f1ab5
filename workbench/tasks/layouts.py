"""How a view's panels are arranged, and the arrangements that tasks share."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

from workbench.evaluation.results.result import movable_threshold
from workbench.evaluation.shift import reference_of
from workbench.evaluation.study import Study
from workbench.figures.builders.gallery import has_found_images, has_pictures
from workbench.figures.view import ViewName

# The names of panels that share one place, as tabs.
Tabs: TypeAlias = tuple[str, ...]
AFTER_VERDICTS = "corrections corrected-metrics"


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


def overview(main: str | Layout, side: str | Layout) -> Layout:
    """Returns the Summary, the panel that dominates the view, and those that stand beside it."""
    return across(("summary", 23), (main, 49.5), (side, 27.5))


def examples(study: Study) -> str:
    """Returns the tabs of a table's selected rows. Their pictures lead, if those have been found."""
    return "gallery rows" if has_found_images(study.result) else "rows gallery"


def viewer(panels: str = "image") -> Layout:
    return down((panels, 90), ("filmstrip", 10))


def with_verdicts(main: str | Layout, lists: str = "") -> Layout:
    """Returns one item, large, beside what is said of it and the verdicts on it. The `lists` are a tab away."""
    return across((main, 75), (down((f"inspector {lists}", 42), ("verdicts", 34), ("tagging", 24)), 25))


def table_views(study: Study, evidence: str | Layout) -> dict[ViewName, Layout]:
    """Returns the views that all tables share. The `evidence` is the panels from which rows are selected."""
    result = study.result
    if has_found_images(result):
        inspect, review = with_verdicts(viewer("item")), with_verdicts(viewer("item"), f"suspects {AFTER_VERDICTS}")
    elif result.columns.text_column is not None:
        inspect, review = (
            with_verdicts(down(("item", 60), (rows, 40))) for rows in ("rows", f"suspects {AFTER_VERDICTS}")
        )
    else:
        inspect, review = with_verdicts("rows"), with_verdicts(f"suspects {AFTER_VERDICTS}")
    views = {ViewName.INSPECT: inspect, ViewName.REVIEW: review}
    if has_pictures(result):
        views[ViewName.GALLERY] = gallery_view("gallery", evidence)
    if result.columns.inputs or len(study.splits(result)) > 1 or reference_of(study, result):
        views[ViewName.SLICES] = slices_view("splits shift", "rows explanation features")
    return views


def gallery_view(tiles: str, evidence: str | Layout) -> Layout:
    """Returns the tiles beside the panels that select them, and above those the tags."""
    return across((tiles, 69), (down(("tagging", 16), (evidence, 84)), 31))


def slices_view(more_tables: str, examples: str | Layout) -> Layout:
    return across((down(("weak-slices", 40), (f"slices slice-grid tags {more_tables}", 60)), 64), (examples, 36))


def compare_view(study: Study, changes: str | Layout, figures: str = "") -> dict[ViewName, Layout]:
    """Returns the view of the `changes` between two models, beside their numbers and any `figures` of both."""
    if not study.others:
        return {}
    if len(study.others) == 1:
        # The table of all runs says nothing that the comparison of two does not.
        numbers = down(("compare", 42), (f"{figures} runs", 58))
    else:
        numbers = down(("runs trend", min(26 + 4 * len(study.models), 55)), (f"compare {figures}", 62))
    return {ViewName.COMPARE: across((changes, 53), (numbers, 47))}


def threshold_view(study: Study, curves: str, others: str, behind_threshold: str = "") -> dict[ViewName, Layout]:
    result = study.result
    if not movable_threshold(result) and not (result.classes and result.classes.areas):
        return {}
    main = down((f"threshold {behind_threshold}", 60), ("cost", 40))
    return {ViewName.THRESHOLD: across((main, 62), (down((f"{curves} {others}", 58), ("confusion", 42)), 38))}
