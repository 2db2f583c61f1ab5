"""How a result is looked at. Nothing here changes a number."""

from dataclasses import dataclass, field, is_dataclass, replace
from enum import StrEnum
from typing import Any

import numpy as np

from workbench.core import python_values
from workbench.core.option_fields import Effect, one_of, option
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.listing import TableLayout
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Changed, Region, Selection
from workbench.evaluation.series import selected_series, series_selection, within_series
from workbench.evaluation.settings import Settings
from workbench.figures.choices import (
    ChartChoices,
    ComparisonChoices,
    GalleryChoices,
    MatrixChoices,
    SliceChoices,
    ViewerChoices,
)
from workbench.utils.arrays import Ints


class ViewName(StrEnum):
    """The named layouts of the window, in the order of their bar."""

    OVERVIEW = "overview"
    INSPECT = "inspect"
    GALLERY = "gallery"
    THRESHOLD = "threshold"
    SLICES = "slices"
    COMPARE = "compare"
    REVIEW = "review"


@dataclass(frozen=True, eq=False)
class FrozenOrder:
    """The selection in an order that stays: as it stood at the first verdict, or in groups of look-alikes."""

    ids: Ints
    settings: Settings  # under any others, the selection is made afresh
    groups: Ints | None = None  # the group of each, from 0; -1 for those that have not been compared


@dataclass(frozen=True)
class View:
    """It names classes, images and items, so it outlives a filter and a new reading of the files."""

    name: ViewName = option(
        ViewName.OVERVIEW,
        "View",
        f"The window opens in this one of: {', '.join(ViewName)}.",
        "NAME",
        parse=one_of(ViewName),
        name="view",
        effect=Effect.NONE,
    )
    selection: Selection | None = None
    image: str | None = option(
        None,
        "Image",
        "The image. Default: a clear error, or the worst label image.",
        "NAME",
        parse=str,
        takes=python_values.NAME,
        is_of_one_figure=True,
        effect=Effect.NONE,
    )
    item: int | None = None  # the id of the current box, row or query
    frozen: FrozenOrder | None = None
    hides_reviewed: bool = False
    viewer: ViewerChoices = field(default_factory=ViewerChoices)
    gallery: GalleryChoices = field(default_factory=GalleryChoices)
    matrix: MatrixChoices = field(default_factory=MatrixChoices)
    charts: ChartChoices = field(default_factory=ChartChoices)
    slicing: SliceChoices = field(default_factory=SliceChoices)
    comparison: ComparisonChoices = field(default_factory=ComparisonChoices)
    table_layouts: tuple[tuple[str, TableLayout], ...] = ()  # by the name of the figure

    def with_values(self, **values: Any) -> "View":
        """Returns the view with those fields set, each in whichever group has it."""
        changes: dict[str, Any] = {}
        for name, value in values.items():
            if (group := _GROUPS.get(name)) is None:
                changes[name] = value
            else:
                changes[group] = replace(changes.get(group, getattr(self, group)), **{name: value})
        return replace(self, **changes)

    def layout_of(self, figure: str) -> TableLayout:
        return dict(self.table_layouts).get(figure, TableLayout())

    def with_layout(self, figure: str, layout: TableLayout) -> "View":
        layouts = dict(self.table_layouts) | {figure: layout}
        return replace(self, table_layouts=tuple((name, own) for name, own in layouts.items() if own != TableLayout()))

    def drawn_like(self, earlier: "View") -> "View":
        """Returns the view of new files, with the tastes that the user had for the last ones."""
        viewer = replace(earlier.viewer, overlay=self.viewer.overlay)
        gallery = replace(self.gallery, tile_size=earlier.gallery.tile_size, order=earlier.gallery.order)
        return replace(self, viewer=viewer, gallery=gallery, matrix=earlier.matrix).named(self.name)

    def without_selection(self) -> "View":
        return replace(self, selection=None, image=None, item=None, frozen=None)

    def named(self, name: ViewName) -> "View":
        """Returns it as that view. Compare shows the images side by side, as does a selection of what has changed."""
        side_by_side = name is ViewName.COMPARE or isinstance(self.selection, Changed)
        return self.with_values(name=name, side_by_side=side_by_side, shows_baseline=False)

    def fitted(self, result: Result) -> "View":
        """Returns the view without whatever the result lacks."""
        columns = {"by": self.slicing.by, "x": self.charts.x, "y": self.charts.y}
        lacking = [field for field, name in columns.items() if name is not None and name not in result.columns.offered]
        if self.selection and not result.accepts(self.selection):
            lacking.append("selection")
        images, item = result.images, result.items.index_of(self.item)
        if images is None or images.all.index_of(self.image) is None:
            lacking.append("image")
        if item is None or (images and images.all.ids[images.of_items(np.array([item]))[0]] != self.image):
            lacking.append("item")
        view = self.with_values(**dict.fromkeys(lacking))
        if view.charts.series is not None and view.selection is None:
            return replace(view, selection=series_selection(result.columns, view.charts.series))
        return view

    def selecting(self, result: Result, selection: Selection | None) -> "View":
        """Returns the view with that selection. A slice of one series chooses it, and a region lies within it."""
        series = self.charts.series
        if isinstance(selection, Region) and series is not None:
            return replace(self, selection=within_series(result.columns, selection, series))
        return self.with_values(selection=selection, series=selected_series(result.columns, selection))


_GROUPS = {name: group for group, choices in vars(View()).items() if is_dataclass(choices) for name in vars(choices)}


def image_in_view(images: ImageItems, view: View) -> int | None:
    """Returns the index of the view's image, or else of the selection's worst. It is None if there is neither."""
    if (chosen := images.all.index_of(view.image)) is not None:
        return chosen
    order = images.worst_first(view.selection)
    return int(order[0]) if len(order) else None
