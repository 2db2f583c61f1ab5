"""What the user can choose for each panel. Nothing here changes a number."""

from dataclasses import dataclass
from enum import StrEnum

from workbench.core import python_values
from workbench.core.option_fields import Effect, comma_separated, one_of, option, within
from workbench.evaluation.periods import Period
from workbench.evaluation.settings import read_share
from workbench.evaluation.slicing.slices import Binning, parse_edges
from workbench.evaluation.statistics.like_for_like import Equal
from workbench.metrics.detection.protocols import PROTOCOLS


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
    AUTOMATIC = "automatic"  # few classes by name; of many, those with the most errors or the class in view first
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

    ALL = "all"  # the photo, the truth, the prediction and the errors, side by side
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


@dataclass(frozen=True)
class ViewerChoices:
    """What is drawn on the image."""

    layers: frozenset[Layer] = frozenset(Layer) - {Layer.BELOW_THRESHOLD}
    colouring: Colouring = Colouring.IOU
    overlay: LabelLayer = option(
        LabelLayer.ALL,
        "Overlay",
        f"On a segmentation's image. One of: {', '.join(LabelLayer)}.",
        "NAME",
        parse=one_of(LabelLayer),
        effect=Effect.NONE,
    )
    opacity: float = 0.55  # of that overlay
    shows_baseline: bool = False  # the baseline's boxes in place of the run's own
    shows_all: bool = False  # the other boxes as strongly as the current one
    brightness: float = 0  # from -1 to 1, as is the contrast
    contrast: float = 0
    side_by_side: bool = option(
        False,
        "Side by side",
        "The image twice, with each of two models' answers.",
        parse=bool,
        is_of_one_figure=True,
        effect=Effect.NONE,
    )


@dataclass(frozen=True)
class GalleryChoices:
    """The tiles of the gallery and the filmstrip."""

    tile_size: int = 150  # of the gallery, in pixels
    order: Order = Order.ERRORS_FIRST
    examples: tuple[int, ...] = ()  # the ids of the only items that an exported gallery holds
    example_images: tuple[str, ...] = option(
        (),
        "Examples",
        "The gallery shows just these images, whole.",
        "A,B",
        parse=comma_separated,
        name="examples",
        takes=python_values.NAMES,
        is_of_one_figure=True,
        effect=Effect.NONE,
    )


@dataclass(frozen=True)
class MatrixChoices:
    """The confusion matrix."""

    matrix_order: MatrixOrder = MatrixOrder.AUTOMATIC
    hides_diagonal: bool = False
    normalize: Normalize = option(
        Normalize.COUNT,
        "Shares",
        f"What the matrix's cells show. One of: {', '.join(Normalize)}.",
        "KIND",
        parse=one_of(Normalize),
        name="shares",
        is_of_one_figure=True,
        effect=Effect.NONE,
    )


@dataclass(frozen=True)
class ChartChoices:
    """The figures with two axes."""

    quantile_bins: bool = False
    scale: Scale | None = option(
        None,
        "Scale",
        "Of scores, false-positive rates and amounts: linear or log.",
        "NAME",
        parse=one_of(Scale),
        effect=Effect.NONE,
    )
    residuals: ResidualUnit | None = option(
        None,
        "Residuals",
        "How residuals are plotted: absolute or percent.",
        "UNIT",
        parse=one_of(ResidualUnit),
        effect=Effect.NONE,
    )
    series: str | None = option(
        None,
        "Series",
        "The one series of the over-time figure.",
        "NAME",
        parse=str,
        takes=python_values.NAME,
        effect=Effect.NONE,
    )
    abstain: float = option(
        0.1,
        "Abstain on",
        "The share of rows that the risk-coverage figure sends to a person. Default: 10%.",
        "SHARE",
        parse=read_share,
        problem=within(0, 1),
        takes=python_values.SHARE,
        effect=Effect.NONE,
    )
    grouping: Grouping = Grouping.OUTCOME
    x: str | None = option(
        None,
        "x",
        "Of the features plot.",
        "COLUMN",
        parse=str,
        takes=python_values.COLUMN,
        is_of_one_figure=True,
        effect=Effect.NONE,
    )
    y: str | None = option(
        None,
        "y",
        "Of the features plot.",
        "COLUMN",
        parse=str,
        takes=python_values.COLUMN,
        is_of_one_figure=True,
        effect=Effect.NONE,
    )


@dataclass(frozen=True)
class SliceChoices:
    """The figures that slice by a column."""

    by: str | None = option(
        None, "Slice by", "Slices by this column.", "COLUMN", parse=str, takes=python_values.COLUMN, effect=Effect.NONE
    )
    by_second: str | None = option(
        None,
        "And by",
        "The second column of the slice-grid figure.",
        "COLUMN",
        parse=str,
        takes=python_values.COLUMN,
        effect=Effect.NONE,
    )
    edges: tuple[float, ...] = option(
        (),
        "Bin edges",
        "The edges of the slices of a number, such as 18,40,65.",
        "X,Y",
        parse=parse_edges,
        takes=python_values.NUMBERS,
        effect=Effect.NONE,
    )
    period: Period | None = option(
        None,
        "Period",
        f"Of the slices of a date. One of: {', '.join(Period)}.",
        "NAME",
        parse=one_of(Period),
        effect=Effect.NONE,
    )
    more_metrics: tuple[str, ...] = ()
    metric: str | None = option(
        None,
        "Metric",
        "Of the slices. Default: MAE, a detector's recall, or the first headline one.",
        "KEY",
        parse=str,
        is_of_one_figure=True,
        effect=Effect.NONE,
    )

    @property
    def binning(self) -> Binning:
        return Binning(self.edges, self.period)


@dataclass(frozen=True)
class ComparisonChoices:
    """The figures that compare two models or two protocols."""

    equal: Equal = option(
        Equal.VOLUME,
        "Compare at equal",
        "Of the like-for-like figure: volume or recall.",
        "NAME",
        parse=one_of(Equal),
        effect=Effect.NONE,
    )
    from_protocol: str | None = option(
        None,
        "From protocol",
        "Where the protocols figure's waterfall starts.",
        "NAME",
        parse=one_of(PROTOCOLS),
        effect=Effect.NONE,
    )
    to_protocol: str | None = option(
        None,
        "To protocol",
        "Where the protocols figure's waterfall ends.",
        "NAME",
        parse=one_of(PROTOCOLS),
        effect=Effect.NONE,
    )
    by_class: bool = option(
        False, "By class", "Compare each class.", parse=bool, is_of_one_figure=True, effect=Effect.NONE
    )
