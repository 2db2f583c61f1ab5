"""The segmentation task's figures and layout."""

from dataclasses import replace

from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.study import Study
from workbench.figures.builders.gallery import with_causes
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.photo import Photo
from workbench.figures.scope import Context, ignoring
from workbench.figures.shared import (
    CLASSES,
    COMPARE,
    CONFUSION,
    METRIC_LIST,
    REVIEW_FIGURES,
    ROW_INSPECTOR,
    ROWS,
    RUNS,
    SLICE_FIGURES,
    SLICES,
    SPLITS,
    SUMMARY,
    TOP_CONFUSIONS,
    TREND,
    filmstrip_of,
    ignored_by_image,
    ignored_by_items,
)
from workbench.figures.spec import FigureSpec, of_result, overlaid
from workbench.figures.view import ViewName
from workbench.tasks.layouts import (
    AFTER_VERDICTS,
    Views,
    compare_view,
    down,
    gallery_view,
    overview,
    slices_view,
    viewer,
    with_verdicts,
)
from workbench.tasks.segmentation.edge_figure import edges_chart
from workbench.tasks.segmentation.findings import main_pixel_errors, segmentation_findings
from workbench.tasks.segmentation.image_figure import (
    image_details,
    image_order,
    image_records,
    label_gallery,
    label_photo,
)
from workbench.tasks.segmentation.result import SegmentationResult
from workbench.tasks.spec import TaskSpec


def _views(study: Study) -> Views:
    return {
        ViewName.OVERVIEW: overview(viewer(), down(("classes metrics", 45), ("confusion pairs edges", 55))),
        ViewName.INSPECT: with_verdicts(viewer()),
        ViewName.GALLERY: gallery_view("gallery rows", down(("classes", 50), ("pairs edges explanation", 50))),
        ViewName.SLICES: slices_view("splits", "gallery rows explanation"),
        ViewName.REVIEW: with_verdicts(viewer(), f"rows {AFTER_VERDICTS}"),
        **compare_view(study, viewer(), "classes"),
    }


_GALLERY = FigureSpec("gallery", "Gallery", Gallery, with_causes(label_gallery), is_long=True, ignores=ignored_by_items)
SEGMENTATION = TaskSpec(
    SegmentationResult,
    SegmentationRun,
    figures=(
        SUMMARY,
        FigureSpec("image", "Image", Photo, of_result(label_photo), follows_current=True, ignores=ignored_by_image),
        FigureSpec("edges", "Edges", BarChart, overlaid(edges_chart), ignores=ignoring(Context.CLASS)),
        *(CONFUSION, TOP_CONFUSIONS, SLICES, *SLICE_FIGURES, RUNS, TREND, COMPARE, SPLITS),
        *(_GALLERY, filmstrip_of(_GALLERY), CLASSES, METRIC_LIST),
        *(figure for figure in REVIEW_FIGURES if figure.name != "suspects"),
        replace(ROWS, title="Images", describe=of_result(image_records)),
        replace(ROW_INSPECTOR, describe=overlaid(image_details)),
    ),
    views=_views,
    item_order=image_order,
    findings=segmentation_findings,
    main_errors=main_pixel_errors,
    report_figures=("confusion",),
)
