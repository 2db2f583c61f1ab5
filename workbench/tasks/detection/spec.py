"""The detection task's figures, layout and checks."""

from dataclasses import replace
from functools import partial

from workbench.core.detection import DetectionRun
from workbench.core.geometry import Shape
from workbench.evaluation.study import Study
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Chart
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.scope import Context, ignoring
from workbench.figures.shared import (
    CLASSES,
    COMPARE,
    CONFUSION,
    COST,
    METRIC_LIST,
    PR,
    REVIEW_FIGURES,
    ROW_INSPECTOR,
    ROWS,
    RUNS,
    SLICE_FIGURES,
    SLICES,
    SPLITS,
    SUMMARY,
    THRESHOLD,
    TOP_CONFUSIONS,
    TREND,
    filmstrip_of,
    ignored_by_image,
    ignored_by_items,
)
from workbench.figures.spec import FigureSpec, ViewChoice, of_result, overlaid
from workbench.figures.view import ViewName
from workbench.tasks.detection.details import box_inspection
from workbench.tasks.detection.error_figures import ap_iou_chart, errors_chart, iou_chart, size_chart
from workbench.tasks.detection.findings import detection_findings, empty_image_findings
from workbench.tasks.detection.gallery import box_gallery, box_order, box_records
from workbench.tasks.detection.image_figure import annotated_photo, image_records
from workbench.tasks.detection.keypoint_figure import keypoint_table
from workbench.tasks.detection.pr_figure import detection_pr_chart
from workbench.tasks.detection.protocol_figure import protocol_offer, protocols_table
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.layouts import Views, across, down, overview, review_view, threshold_view
from workbench.tasks.spec import TaskSpec


def _views(study: Study) -> Views:
    tables = down(("confusion pairs", 40 if _has_keypoints(study) else 54), ("keypoints classes metrics", 46))
    image = down(("image", 84), ("filmstrip", 16))
    charts = down(("pr ap-iou iou", 56), ("errors size", 44))
    inspector = down(("inspector", 42), ("boxes", 29), ("verdicts", 29))
    views = {
        ViewName.OVERVIEW: overview(across((tables, 32), (image, 39), (charts, 29))),
        ViewName.INSPECT: down((across(("image", 73), (inspector, 27)), 87), ("filmstrip", 13)),
        ViewName.GALLERY: across(
            ("gallery rows", 69), (down(("errors size", 40), ("keypoints classes pairs explanation", 60)), 31)
        ),
        ViewName.SLICES: across(
            (down(("weak-slices", 42), ("slices slice-grid size splits", 58)), 64), ("gallery rows explanation", 36)
        ),
        **threshold_view(study, "pr", "ap-iou iou", "protocols"),
        **review_view("suspects", "image"),
    }
    if study.others:
        differences = down(("runs trend", min(17 + 4 * len(study.models), 55)), ("compare errors size", 72))
        views[ViewName.COMPARE] = across((differences, 53), (down(("image pr ap-iou", 86), ("filmstrip", 14)), 47))
    return views


def _has_keypoints(study: Study) -> bool:
    return isinstance(study.result, DetectionResult) and study.result.objects.shape is Shape.KEYPOINTS


IMAGE = FigureSpec("image", "Image", Photo, of_result(annotated_photo), follows_current=True, ignores=ignored_by_image)
_GALLERY = FigureSpec("gallery", "Gallery", Gallery, of_result(box_gallery), is_long=True, ignores=ignored_by_items)

DETECTION = TaskSpec(
    DetectionResult,
    DetectionRun,
    figures=(
        SUMMARY,
        IMAGE,
        *(CONFUSION, TOP_CONFUSIONS, replace(PR, describe=overlaid(detection_pr_chart)), THRESHOLD, COST),
        FigureSpec("errors", "Error types", BarChart, overlaid(errors_chart)),
        FigureSpec("size", "Object size", BarChart, overlaid(size_chart)),
        FigureSpec("iou", "IoU", Chart, of_result(iou_chart), ignores=ignoring(Context.BASELINE)),
        FigureSpec("ap-iou", "AP by IoU", Chart, overlaid(ap_iou_chart), ignores=ignoring(Context.THRESHOLD)),
        FigureSpec(
            "keypoints",
            "Keypoints",
            Estimates,
            of_result(keypoint_table),
            _has_keypoints,
            is_long=True,
            ignores=ignoring(Context.BASELINE),
        ),
        FigureSpec(
            "protocols",
            "Protocols",
            Estimates,
            protocols_table,
            slow_key=lambda view: (view.comparison.from_protocol, view.comparison.to_protocol),
            choices=(
                ViewChoice("from_protocol", "The protocol to start from", partial(protocol_offer, 0)),
                ViewChoice("to_protocol", "The protocol to end at", partial(protocol_offer, 1), "to"),
            ),
            is_on_request=True,
            ignores=ignoring(Context.BASELINE, Context.THRESHOLD),
        ),
        *(SLICES, *SLICE_FIGURES, RUNS, TREND, COMPARE, SPLITS),
        *(_GALLERY, filmstrip_of(_GALLERY), CLASSES, METRIC_LIST, *REVIEW_FIGURES),
        replace(ROWS, title="Boxes", describe=of_result(box_records)),
        replace(ROW_INSPECTOR, describe=overlaid(box_inspection)),
        FigureSpec(
            "boxes",
            "Boxes on this image",
            Records,
            of_result(image_records),
            is_exported=False,
            follows_current=True,
            ignores=ignoring(Context.BASELINE, Context.CLASS),
        ),
    ),
    views=_views,
    item_order=box_order,
    findings=detection_findings,
    study_findings=empty_image_findings,
    report_figures=("pr", "errors"),
    options=frozenset({"iou", "protocol", "max_detections", "costs"}),
)
