"""The detection task's figures, layout and checks."""

from dataclasses import replace
from functools import partial

from workbench.core.detection import DetectionRun
from workbench.core.geometry import Shape
from workbench.evaluation.study import Study
from workbench.figures.builders.gallery import with_causes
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
from workbench.tasks.detection.findings import detection_findings, empty_image_findings, main_box_errors
from workbench.tasks.detection.gallery import box_gallery, box_order, box_records
from workbench.tasks.detection.image_figure import annotated_photo, image_records
from workbench.tasks.detection.keypoint_figure import keypoint_table
from workbench.tasks.detection.pr_figure import detection_pr_chart
from workbench.tasks.detection.protocol_figure import protocol_offer, protocols_table
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.layouts import (
    AFTER_VERDICTS,
    Views,
    compare_view,
    down,
    gallery_view,
    overview,
    slices_view,
    threshold_view,
    viewer,
    with_verdicts,
)
from workbench.tasks.spec import TaskSpec


def _views(study: Study) -> Views:
    side = down(("pr ap-iou iou", 48), ("confusion errors classes keypoints size pairs metrics", 52))
    return {
        ViewName.OVERVIEW: overview(viewer(), side),
        ViewName.INSPECT: with_verdicts(viewer(), "boxes"),
        ViewName.GALLERY: gallery_view(
            "gallery rows", down(("errors size", 56), ("keypoints classes pairs explanation", 44))
        ),
        ViewName.SLICES: slices_view("size splits", "gallery rows explanation"),
        ViewName.REVIEW: with_verdicts(viewer(), f"suspects {AFTER_VERDICTS} boxes"),
        **threshold_view(study, "pr", "ap-iou iou", "protocols"),
        **compare_view(study, viewer(), "pr errors size ap-iou"),
    }


def _has_keypoints(study: Study) -> bool:
    return isinstance(study.result, DetectionResult) and study.result.objects.shape is Shape.KEYPOINTS


IMAGE = FigureSpec("image", "Image", Photo, of_result(annotated_photo), follows_current=True, ignores=ignored_by_image)
_GALLERY = FigureSpec("gallery", "Gallery", Gallery, with_causes(box_gallery), is_long=True, ignores=ignored_by_items)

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
    main_errors=main_box_errors,
    study_findings=empty_image_findings,
    report_figures=("pr", "errors"),
    options=frozenset({"iou", "protocol", "max_detections", "costs"}),
)
