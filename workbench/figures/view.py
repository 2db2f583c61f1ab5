"""How a result is looked at. Nothing here changes a number."""

from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np

from workbench.core.option_fields import one_of, option, within
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Changed, Selection
from workbench.evaluation.settings import Settings, read_share
from workbench.evaluation.slicing.slices import Binning, Period, parse_edges
from workbench.evaluation.statistics.like_for_like import Equal
from workbench.metrics.detection.protocols import PROTOCOLS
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


class Normalize(StrEnum):
    """What a cell of the confusion matrix shows."""

    COUNT = "count"
    ROW = "row"
    COLUMN = "column"
    TOTAL = "total"


class Scale(StrEnum):
    LINEAR = "linear"
    LOG = "log"


class ResidualUnit(StrEnum):
    ABSOLUTE = "absolute"
    PERCENT = "percent"


class MatrixOrder(StrEnum):
    AUTOMATIC = "automatic"  # few classes by name; of many, the worst confusions or the class in view first
    NAME = "name"
    SIZE = "size"
    CLUSTER = "cluster"


class Grouping(StrEnum):
    """What colours the points of the Features plot."""

    OUTCOME = "outcome"
    PREDICTED = "predicted"
    TRUTH = "truth"


class Layer(StrEnum):
    """What can be drawn on an image."""

    PREDICTIONS = "predictions"
    TRUTH = "truth"
    MISSED = "missed"
    CROWDS = "crowds"
    LABELS = "labels"
    BELOW_THRESHOLD = "below_threshold"


class Colouring(StrEnum):
    IOU = "iou"
    OUTCOME = "outcome"
    CLASS = "class"


class LabelLayer(StrEnum):
    """What is laid over the image of a segmentation."""

    ERRORS = "errors"
    TRUTH = "truth"
    PREDICTION = "prediction"


class Order(StrEnum):
    """The order of the gallery's tiles."""

    ERRORS_FIRST = "errors_first"
    MOST_CONFIDENT = "most_confident"
    LEAST_CONFIDENT = "least_confident"
    HIGHEST_IOU = "highest_iou"
    LOWEST_IOU = "lowest_iou"
    LARGEST = "largest"
    SMALLEST = "smallest"
    WHOLE_IMAGES = "whole_images"  # most errors first


def choice_words(choice: StrEnum) -> str:
    """Returns one of the view's choices as a menu shows it."""
    return choice.replace("_", " ").capitalize().replace("iou", "IoU").replace("Iou", "IoU")


@dataclass(frozen=True, eq=False)
class FrozenOrder:
    """The selection as it stood at the first verdict, so that corrections move no item."""

    ids: Ints
    settings: Settings  # under any others, the selection is made afresh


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
    )
    selection: Selection | None = None
    image: str | None = None  # the id of the image in view; None is the worst
    item: int | None = None  # the id of the current box, row or query
    examples: tuple[int, ...] = ()  # the ids of the only items that an exported gallery holds
    example_images: tuple[str, ...] = ()  # the same, of whole images
    frozen: FrozenOrder | None = None
    hides_reviewed: bool = False
    image_folder: Path | None = None  # one that the user has pointed to since opening
    layers: frozenset[Layer] = frozenset(Layer) - {Layer.BELOW_THRESHOLD}
    colouring: Colouring = Colouring.IOU
    overlay: LabelLayer = option(
        LabelLayer.ERRORS,
        "Overlay",
        f"On a segmentation's image. One of: {', '.join(LabelLayer)}.",
        "NAME",
        parse=one_of(LabelLayer),
    )
    opacity: float = 0.55  # of that overlay
    side_by_side: bool = False  # with the baseline's boxes
    shows_baseline: bool = False  # the baseline's boxes in place of the run's own
    shows_all: bool = False  # the other boxes as strongly as the current one
    brightness: float = 0  # from -1 to 1, as is the contrast
    contrast: float = 0
    tile_size: int = 150  # of the gallery, in pixels
    order: Order = Order.ERRORS_FIRST
    normalize: Normalize = Normalize.COUNT
    matrix_order: MatrixOrder = MatrixOrder.AUTOMATIC
    hides_diagonal: bool = False
    quantile_bins: bool = False
    scale: Scale | None = option(
        None, "Scale", "Of scores, false-positive rates and amounts: linear or log.", "NAME", parse=one_of(Scale)
    )
    residuals: ResidualUnit | None = option(
        None, "Residuals", "How residuals are plotted: absolute or percent.", "UNIT", parse=one_of(ResidualUnit)
    )
    series: str | None = option(None, "Series", "The one series of the over-time figure.", "NAME", parse=str)
    equal: Equal = option(
        Equal.VOLUME, "Compare at equal", "Of the like-for-like figure: volume or recall.", "NAME", parse=one_of(Equal)
    )
    abstain: float = option(
        0.1,
        "Abstain on",
        "The share of rows that the risk-coverage figure sends to a person. Default: 10%.",
        "SHARE",
        parse=read_share,
        problem=within(0, 1),
    )
    by: str | None = option(None, "Slice by", "Slices by this column.", "COLUMN", parse=str)
    by_second: str | None = option(None, "And by", "The second column of the slice-grid figure.", "COLUMN", parse=str)
    edges: tuple[float, ...] = option(
        (), "Bin edges", "The edges of the slices of a number, such as 18,40,65.", "X,Y", parse=parse_edges
    )
    period: Period | None = option(
        None, "Period", f"Of the slices of a date. One of: {', '.join(Period)}.", "NAME", parse=one_of(Period)
    )
    from_protocol: str | None = option(
        None, "From protocol", "Where the protocols figure's waterfall starts.", "NAME", parse=one_of(PROTOCOLS)
    )
    to_protocol: str | None = option(
        None, "To protocol", "Where the protocols figure's waterfall ends.", "NAME", parse=one_of(PROTOCOLS)
    )
    metric: str | None = None  # of the slices
    more_metrics: tuple[str, ...] = ()
    by_class: bool = False  # of the comparison
    x: str | None = None  # the Features plot's columns
    y: str | None = None
    grouping: Grouping = Grouping.OUTCOME

    @property
    def binning(self) -> Binning:
        return Binning(self.edges, self.period)

    def without_selection(self) -> "View":
        return replace(self, selection=None, image=None, item=None, frozen=None)

    def named(self, name: ViewName) -> "View":
        """Returns it as that view. Compare shows the images side by side, as does a selection of what has changed."""
        side_by_side = name is ViewName.COMPARE or isinstance(self.selection, Changed)
        return replace(self, name=name, side_by_side=side_by_side, shows_baseline=False)

    def fitted(self, result: Result) -> "View":
        """Returns the view without whatever the result lacks."""
        by, x, y = (name if name in result.columns.names else None for name in (self.by, self.x, self.y))
        selection = self.selection if self.selection and result.accepts(self.selection) else None
        has_image = result.images and result.images.all.index_of(self.image) is not None
        index = result.items.index_of(self.item)
        if result.images and index is not None:
            index = index if result.images.all.ids[result.images.of_items(np.array([index]))[0]] == self.image else None
        image, item = self.image if has_image else None, None if index is None else self.item
        return replace(self, by=by, x=x, y=y, selection=selection, image=image, item=item)


def image_in_view(images: ImageItems, view: View) -> int | None:
    """Returns the index of the view's image, or else of the selection's worst. It is None if there is neither."""
    if (chosen := images.all.index_of(view.image)) is not None:
        return chosen
    order = images.worst_first(view.selection)
    return int(order[0]) if len(order) else None
