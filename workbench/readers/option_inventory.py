"""The account of the options: which of those that the user gave have a bearing on a run."""

from collections.abc import Iterator

from workbench.core.detection import DetectionRun
from workbench.core.geometry import Shape
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.core.runs import ClassificationRun, MultilabelRun, Run, TableRun
from workbench.core.segmentation import SegmentationRun


def option_items(run: Run, options: ImportOptions) -> Iterator[InputItem]:
    """Yields an item for each option that differs from its default and holds for only some kinds of run."""
    is_table, has_classes = isinstance(run, TableRun), isinstance(run, ClassificationRun | MultilabelRun)
    applies = {
        # The reader of boxes accounts for these itself.
        **dict.fromkeys(("box_format", "class_ids", "fields") if is_table else (), (False, "boxes")),
        "pair": (not is_table, "boxes and label images"),
        "shape": (isinstance(run, DetectionRun), "detections"),
        "sigmas": (isinstance(run, DetectionRun) and run.dataset.shape is Shape.KEYPOINTS, "keypoints"),
        "ignore_label": (isinstance(run, SegmentationRun), "label images"),
        **dict.fromkeys(
            ("box_format", "columns", "fields") if isinstance(run, SegmentationRun) else (), (False, "tables and boxes")
        ),
        "scores": (has_classes, "tables of classes"),
        "exact_labels": (not is_table or has_classes, "classes"),
        "sheet": (any(item.kind == "sheet" for item in run.inventory), "workbooks"),
        "names": (not is_table or has_classes, "classes"),
    }
    own, defaults = options.for_file(run.paths[0]), ImportOptions()
    for name, (is_used, subject) in applies.items():
        if getattr(own, name) != getattr(defaults, name):
            flag = name.replace("_", "-")
            warning = "" if is_used else f"It applies only to {subject}."
            yield InputItem("option", flag, role="option" if is_used else "", warning=warning)
