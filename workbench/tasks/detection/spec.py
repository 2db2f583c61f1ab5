"""The detection task's figures, layout and checks."""

from dataclasses import replace

from workbench.core.detection import DetectionRun
from workbench.figures.bars import BarChart
from workbench.figures.chart import Chart
from workbench.figures.gallery import Gallery
from workbench.figures.lists import Records
from workbench.figures.photo import Photo
from workbench.figures.shared import (
    COMPARE,
    CONFUSION,
    COST,
    PR,
    ROWS,
    SLICES,
    SPLITS,
    SUMMARY,
    THRESHOLD,
    TOP_CONFUSIONS,
)
from workbench.figures.spec import FigureSpec, of_result, overlaid
from workbench.tasks.detection.error_figures import ap_iou_chart, errors_chart, iou_chart, size_chart
from workbench.tasks.detection.findings import detection_findings
from workbench.tasks.detection.gallery import box_gallery
from workbench.tasks.detection.image_figure import annotated_photo, image_records
from workbench.tasks.detection.pr_figure import detection_pr_chart
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.spec import Layout, Stack, TaskSpec

_LAYOUT = Layout(
    "image",
    (
        Stack(30, {("summary",): 100}),
        Stack(44, {("image", "slices", "compare", "splits"): 68, ("gallery", "boxes", "rows"): 32}),
        Stack(26, {("pr", "threshold", "ap-iou", "iou", "cost"): 52, ("errors", "confusion", "pairs", "size"): 48}),
    ),
)

IMAGE = FigureSpec("image", "Image", Photo, of_result(annotated_photo), follows_current=True)

DETECTION = TaskSpec(
    DetectionResult,
    DetectionRun,
    figures=(
        SUMMARY,
        IMAGE,
        *(CONFUSION, TOP_CONFUSIONS, replace(PR, describe=overlaid(detection_pr_chart)), THRESHOLD, COST),
        FigureSpec("errors", "Errors", BarChart, of_result(errors_chart)),
        FigureSpec("size", "Size", BarChart, of_result(size_chart)),
        FigureSpec("iou", "IoU", Chart, of_result(iou_chart)),
        FigureSpec("ap-iou", "AP by IoU", Chart, of_result(ap_iou_chart)),
        *(SLICES, COMPARE, SPLITS),
        FigureSpec("gallery", "Gallery", Gallery, of_result(box_gallery), is_long=True),
        ROWS,
        FigureSpec(
            "boxes", "Boxes on this image", Records, of_result(image_records), is_exported=False, follows_current=True
        ),
    ),
    layout=lambda result: _LAYOUT,
    findings=detection_findings,
    report_figures=("pr", "threshold"),
    options=frozenset({"iou", "protocol", "max_detections"}),
)
