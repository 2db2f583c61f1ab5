"""Writing corrected boxes: patched where the format is the truth's own, and otherwise converted."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.export.truth import coco, voc
from workbench.export.truth.box_changes import BoxChanges, own_format
from workbench.export.truth.writing import write_file, write_folder
from workbench.export.truth.yolo_data_set import data_set_files
from workbench.readers.files import unpacked_name
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed


def write_boxes(
    run: DetectionRun, changes: BoxChanges, path: Path, format: str, encoding: str, progress: Progress
) -> list[Note]:
    """Writes a file for "coco" and a folder for "yolo" and "voc". Returns notes on what they could not hold."""
    is_json = unpacked_name(path).suffix.lower() == ".json"
    if is_json != (format == "coco"):
        cause = f"{format.upper()} labels are a folder" if is_json else "a COCO file's name must end in .json"
        advice = remedy("Change the name, or choose the format with ", OptionValue("format"), ".")
        raise InputError(f"{path.name}: {cause}.", advice)
    is_own = format == own_format(changes.source)
    if format == "coco":
        content, losses = coco.patched(changes, encoding) if is_own else coco.converted(changes)
        write_file(path, content)
    elif format == "yolo":
        data_set, losses = data_set_files(changes, encoding, progress)
        write_folder(path, data_set, progress)
    else:
        files, losses = voc.patched(changes, encoding, progress) if is_own else voc.converted(changes)
        write_folder(path, files, progress)
    if not is_own:
        losses += _lost_in_conversion(run, format)
    return [Note("truth-not-kept", message) for message in losses]


def _lost_in_conversion(run: DetectionRun, format: str) -> Iterator[str]:
    source, truths = run.truth_source, run.dataset.truths
    unused = [
        item.name
        for item in run.inventory
        if item.kind in ("field", "column") and item.file == source.path.name and not item.is_used
    ]
    lost = f" It leaves out {listed(unused, 20)}." if unused else ""
    shapes = "upright boxes" if format == "voc" or run.dataset.shape is Shape.BOX else run.dataset.shape.words
    yield f"The truth is converted from {source.format}, which keeps only images, classes and {shapes}.{lost}"
    if format != "coco" and (count := np.count_nonzero(~np.isclose(truths.area, truths.geometry.area))):
        yield f"{format.upper()} has no areas, so {counted(int(count), 'object')} may change size band."
    if format != "voc" and truths.difficult.any():
        flagged = counted(int(truths.difficult.sum()), "object")
        yield f'{format.upper()} has no "difficult" flag, so it is lost for {flagged}.'
