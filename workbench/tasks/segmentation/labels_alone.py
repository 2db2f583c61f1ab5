"""True label images without predictions: they can be counted, browsed and excluded, and nothing is scored."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.class_data import ClassTable
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Listing
from workbench.evaluation.results.part import PartOf, kept_property
from workbench.evaluation.selection import Selection
from workbench.evaluation.study import Study
from workbench.figures.builders.gallery import with_causes
from workbench.figures.choices import LabelLayer
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.details import Details, ScoreBar
from workbench.figures.descriptions.gallery import Gallery, Tile
from workbench.figures.descriptions.photo import Photo
from workbench.figures.item_order import review_facts
from workbench.figures.shared import CLASSES, ROW_INSPECTOR, SUMMARY, filmstrip_of
from workbench.figures.spec import FigureSpec, of_result
from workbench.figures.view import View, ViewName, image_in_view
from workbench.metrics.registry import METRICS, Values
from workbench.tasks.labels_alone import LabelsAloneResult
from workbench.tasks.layouts import Views, across, overview, viewer, with_verdicts
from workbench.tasks.segmentation.classes import SegmentationClasses
from workbench.tasks.segmentation.columns import SegmentationColumns
from workbench.tasks.segmentation.image_figure import image_order, label_gallery, label_photo
from workbench.tasks.segmentation.items import SegmentationItems
from workbench.tasks.segmentation.result import SegmentationResult
from workbench.tasks.segmentation.spec import SEGMENTATION
from workbench.tasks.spec import TaskSpec
from workbench.utils.text import counted


class _Classes(SegmentationClasses):
    @property
    def key(self) -> str:
        return "support"

    @kept_property
    def table(self) -> ClassTable:
        return ClassTable(self.names, {"images": self.support, "support": self.counts.support})


class _Items(SegmentationItems):
    @property
    def unanswered(self) -> int:
        return 0

    def listing(self, selection: Selection | None) -> Listing:
        listing, scores = super().listing(selection), [METRICS[key].name for key in self.columns.image_scores]
        return replace(listing, fields=tuple(field for field in listing.fields if field.title not in scores))

    def error_measures(self) -> list[ErrorMeasure]:
        return []


class _Columns(SegmentationColumns):
    @property
    def names(self) -> Sequence[str]:
        return [name for name in super().names if name not in self.image_scores]


class LabelImagesResult(LabelsAloneResult, SegmentationResult):
    """Its only number is how many pixels are labelled."""

    items = PartOf(_Items)
    columns = PartOf(_Columns)
    classes = PartOf(_Classes)

    def _metrics(self) -> Values:
        return {"support": int(self.classes.counts.support.sum())}


def _shares(result: LabelImagesResult, image: int) -> dict[str, float]:
    """Returns the share of the image's labelled pixels that each class has, the largest first."""
    cells = result.run.predictions
    truth, pixels = cells.truth[cells.on_image(image)], cells.pixels[cells.on_image(image)]
    return {result.classes.names[truth[cell]]: pixels[cell] / pixels.sum() for cell in np.argsort(-pixels)}


def _photo(result: LabelImagesResult, view: View) -> Photo | Empty:
    photo, image = label_photo(result, view.with_values(overlay=LabelLayer.TRUTH)), image_in_view(result.images, view)
    if isinstance(photo, Empty) or image is None:
        return photo
    return replace(photo, caption=counted(len(_shares(result, image)), "class"))


def _gallery(result: LabelImagesResult, view: View) -> Gallery:
    gallery = label_gallery(result, view.with_values(overlay=LabelLayer.TRUTH))

    def tile(image: int) -> Tile:
        own = gallery.tile(image)
        return replace(own, subtitle=counted(len(_shares(result, image)), "class"), details=lambda: own.title)

    return replace(gallery, caption=counted(len(gallery.items), "image"), tile=tile)


def _details(result: LabelImagesResult, view: View) -> Details | Empty:
    if (image := image_in_view(result.images, view)) is None:
        return Empty("No image holds the selection.")
    bars = tuple(ScoreBar(name, share, f"{share:.1%}", False) for name, share in _shares(result, image).items())
    review = review_facts(result, image)
    return Details(counted(len(bars), "class"), "", bars=bars, bars_title="Share of the pixels", review=review)


def _views(study: Study) -> Views:
    return {
        ViewName.OVERVIEW: overview(viewer(), "classes"),
        ViewName.INSPECT: with_verdicts(viewer(), "corrections"),
        ViewName.GALLERY: across(("gallery rows", 69), ("classes", 31)),
    }


_GALLERY = FigureSpec("gallery", "Gallery", Gallery, with_causes(_gallery), is_long=True)
_SHARED = {figure.name: figure for figure in SEGMENTATION.figures}

LABELS_ALONE = TaskSpec(
    LabelImagesResult,
    SegmentationRun,
    figures=(
        SUMMARY,
        replace(_SHARED["image"], describe=of_result(_photo)),
        replace(ROW_INSPECTOR, describe=of_result(_details)),
        *(_GALLERY, filmstrip_of(_GALLERY), CLASSES),
        *(_SHARED[name] for name in ("rows", "corrections", "verdicts")),
    ),
    views=_views,
    item_order=image_order,
    report_figures=(),
)
