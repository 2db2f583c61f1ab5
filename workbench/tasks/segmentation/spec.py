"""The segmentation task's figures, layout and findings."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from workbench.core.notes import Note
from workbench.core.segmentation import PixelCounts, SegmentationRun
from workbench.evaluation.study import Study
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.photo import Photo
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
from workbench.tasks.layouts import Views, across, down, overview
from workbench.tasks.segmentation.image_figure import (
    image_details,
    image_order,
    image_records,
    label_gallery,
    label_photo,
)
from workbench.tasks.segmentation.result import SegmentationResult
from workbench.tasks.spec import TaskSpec
from workbench.utils.text import listed, quoted

_NOTABLE_SHARE = 0.25  # of a class's pixels


def _views(study: Study) -> Views:
    image = down(("image", 84), ("filmstrip", 16))
    side = down(("inspector", 80), ("verdicts", 20))
    views = {
        ViewName.OVERVIEW: overview(across((down(("confusion pairs", 58), ("classes metrics", 42)), 45), (image, 55))),
        ViewName.INSPECT: down((across(("image", 73), (side, 27)), 87), ("filmstrip", 13)),
        ViewName.GALLERY: across(("gallery rows", 66), (down(("classes", 50), ("pairs explanation", 50)), 34)),
        ViewName.SLICES: across(
            (down(("weak-slices", 36), ("slices slice-grid splits", 64)), 62), ("gallery rows explanation", 38)
        ),
        ViewName.REVIEW: across(
            (down(("rows corrections", 58), ("corrected-metrics", 42)), 45), (down(("image", 84), ("verdicts", 16)), 55)
        ),
    }
    if study.others:
        views[ViewName.COMPARE] = down(
            (across(("compare", 55), ("runs trend", 45)), 38), (down(("image", 82), ("filmstrip", 18)), 62)
        )
    return views


def _findings(result: SegmentationResult) -> Iterator[Note]:
    counts, cells, names = result.classes.counts, result.run.predictions, result.classes.names
    if len(never := np.flatnonzero((counts.predicted == 0) & (counts.support > 0))):
        message = f"Never predicted, and so with an IoU of 0: {listed((names[index] for index in never.tolist()), 3)}."
        yield Note("never-predicted", message, 60, "confusion")
    if len(invented := np.flatnonzero((counts.predicted > 0) & (counts.support == 0))):
        message = f"Never true, and so with an IoU of 0: {listed((names[index] for index in invented.tolist()), 3)}."
        yield Note("never-true", message, 55, "confusion")
    sums = PixelCounts.summed(np.zeros_like(cells.image), cells.truth, cells.predicted, cells.pixels)
    shares = sums.pixels / counts.support[sums.truth]
    is_notable = (sums.truth != sums.predicted) & (sums.predicted < len(names)) & (shares >= _NOTABLE_SHARE)
    if len(notable := np.flatnonzero(is_notable & ~result.classes.are_thin[sums.truth])):
        worst = notable[shares[notable].argmax()]
        truth, predicted = quoted(names[sums.truth[worst]]), quoted(names[sums.predicted[worst]])
        yield Note(
            "top-confusion", f"{shares[worst]:.0%} of the pixels of {truth} are called {predicted}.", 20, "pairs"
        )


_GALLERY = FigureSpec("gallery", "Gallery", Gallery, of_result(label_gallery), is_long=True, ignores=ignored_by_items)
SEGMENTATION = TaskSpec(
    SegmentationResult,
    SegmentationRun,
    figures=(
        SUMMARY,
        FigureSpec("image", "Image", Photo, of_result(label_photo), follows_current=True, ignores=ignored_by_image),
        *(CONFUSION, TOP_CONFUSIONS, SLICES, *SLICE_FIGURES, RUNS, TREND, COMPARE, SPLITS),
        *(_GALLERY, filmstrip_of(_GALLERY), CLASSES, METRIC_LIST),
        *(figure for figure in REVIEW_FIGURES if figure.name != "suspects"),
        replace(ROWS, title="Images", describe=of_result(image_records)),
        replace(ROW_INSPECTOR, describe=overlaid(image_details)),
    ),
    views=_views,
    item_order=image_order,
    findings=_findings,
    report_figures=("confusion",),
)
