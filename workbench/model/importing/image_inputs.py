"""What there is to choose from among boxes and label images: the truths, the Readings, the fields and the values."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.core.box_fields import Field, Fields, with_layout
from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.options import ImportOptions
from workbench.core.reading_errors import ImageOffer
from workbench.core.segmentation import SegmentationRun
from workbench.model.importing.answer_preview import Stray, StrayLabels
from workbench.readers.detection import runs as box_runs
from workbench.readers.detection.box_input import BoxInput
from workbench.readers.detection.formats.text_lines import is_number
from workbench.readers.detection.formats.text_rows import TextRows, read_rows
from workbench.readers.detection.sides import BoxSides, is_stray
from workbench.readers.files import folder_contents, plain_path
from workbench.readers.image_words import name_in_project, short_path, split_words
from workbench.readers.segmentation import runs as label_runs
from workbench.readers.segmentation.label_sets import LabelSet
from workbench.readers.segmentation.sides import LabelModel, LabelSides
from workbench.utils.progress import Progress, no_progress

_LONGEST_TITLE = 32
_LINES_SHOWN = 2
_MOST_FIELDS = 40
_FILES_READ = 50
_MOST_VALUES = 200


@dataclass(frozen=True)
class TruthChoice:
    title: str
    path: Path
    split: str  # of a data set that has several

    def is_that_of(self, reading: ImageReading) -> bool:
        is_there = reading.truth_path is not None and plain_path(reading.truth_path) == plain_path(self.path)
        return is_there and self.split in ("", reading.split)


@dataclass(frozen=True)
class TextSample:
    """The first lines of boxes whose fields have no names."""

    path: Path
    title: str
    lines: Sequence[Sequence[str]]
    fields: Fields  # one for each of a line's


def truth_choices(sides: BoxSides | LabelSides) -> list[TruthChoice]:
    if isinstance(sides, LabelSides):
        truths = dict.fromkeys(truth for model in sides.models for truth in _truths_of(model)) or sides.true_labels
        return [TruthChoice(_title(truth.path, truth.root), truth.path, "") for truth in truths]
    choices = []
    for source in (truth.source for truth in sides.truths if len(sides.truths) == 1 or not is_stray(truth.source)):
        name = _title(source.path, source.root)
        choices.append(
            TruthChoice(
                f"{name}, {split_words(source.split_key)}" if source.split_key else name, source.path, source.split_key
            )
        )
    return choices


def _truths_of(model: LabelModel) -> list[LabelSet]:
    """A folder is its own truth only where it holds both kinds of files."""
    holds_both = any(match.truth is model.labels for match in model.matches)
    return [truth for truth in model.truths if truth is not model.labels or holds_both]


def _title(path: Path, root: Path | None) -> str:
    name = name_in_project(path, root)
    return name if len(name) <= _LONGEST_TITLE or name.count("/") < 2 else f"…/{short_path(path)}"


def offers_for(
    sides: BoxSides | LabelSides, reading: ImageReading, options: ImportOptions, progress: Progress
) -> list[ImageOffer]:
    """Returns the likeliest Readings of the model that has this one."""
    if isinstance(sides, LabelSides):
        for labels in label_runs.candidates_of(sides, options, progress):
            if (plain_path(labels.model.labels.path), labels.model.pattern) == (
                plain_path(reading.path),
                reading.model,
            ):
                return label_runs.readings_of(labels).offers()
    elif sides.has_only_labels:
        return box_runs.readings_of(box_runs.candidates_for_labels(sides, options, (), progress)).offers()
    else:
        for boxes in box_runs.candidates_of(sides, options, progress):
            if boxes.model.is_at(reading.path):
                return box_runs.readings_of(boxes).offers()
    return []


def text_samples(
    sides: BoxSides | LabelSides | None, reading: ImageReading | None, options: ImportOptions, unknown: Path | None
) -> list[TextSample]:
    """Returns a sample of each side that is such text. `unknown` is the path of text that no known order fits."""
    if unknown is not None:
        files = (
            [file for file in folder_contents(unknown)[0] if file.suffix == ".txt"] if unknown.is_dir() else [unknown]
        )
        rows = read_rows(unknown, files[:_FILES_READ], options.for_file(unknown).encoding, no_progress)
        return (
            [_sample(unknown, plain_path(unknown).name, rows, options.own(unknown).fields or ())] if len(rows) else []
        )
    if not isinstance(sides, BoxSides):
        return []
    truths = [truth for truth in sides.truths if reading is None or truth.is_at(reading.truth_path)]
    models = [model for model in sides.models if reading is None or model.is_at(reading.path)]
    true_fields = with_layout(reading.truth_fields or (), reading.truth_layout) if reading else None
    fields = with_layout(reading.fields or (), reading.layout) if reading else None
    samples = [_sample_of(truth, "Truth", true_fields) for truth in truths[:1]]
    samples += [_sample_of(model, "Predictions", fields) for model in models[:1]]
    return [sample for sample in samples if sample]


def _sample_of(boxes: BoxInput, title: str, fields: Fields | None) -> TextSample | None:
    with suppress(InputError):
        fields = fields or boxes.orders()[0]
        if boxes.rows and Field.POLYGON not in fields and Field.KEYPOINTS not in fields:
            return _sample(boxes.path, title, boxes.rows, fields)
    return None


def _sample(path: Path, title: str, rows: TextRows, fields: Fields) -> TextSample:
    lines = [
        list(map(_rounded, rows.cells(row)[:_MOST_FIELDS]))
        for row in np.flatnonzero(rows.widths == rows.width)[:_LINES_SHOWN].tolist()
    ]
    width = min(rows.width, _MOST_FIELDS)
    return TextSample(path, title, lines, (*fields, *[Field.SKIP] * width)[:width])


def _rounded(cell: str) -> str:
    return f"{float(cell):.5g}" if "." in cell and is_number(cell) else cell


def unknown_values(run: SegmentationRun) -> StrayLabels:
    """Returns the predicted values and colours that the truth lacks, or that are mapped."""
    mapped = dict(run.read_as.label_map or ())
    counts = {
        name: pixels for name, pixels in run.predicted_values.items() if name in mapped or name not in run.true_values
    }
    commonest = sorted(counts, key=lambda name: -counts[name])[:_MOST_VALUES]
    return StrayLabels(
        tuple(Stray(name, counts[name], mapped.get(name, name)) for name in commonest),
        len(counts),
        run.true_values,
        "pixel",
    )


def unknown_classes(run: DetectionRun) -> StrayLabels:
    """Returns the predicted classes that the truth lacks, or that are mapped."""
    classes, true_count = run.dataset.classes, len(run.truth_source.class_ids)
    boxes = dict(run.joining.boxes_by_class)
    mapped = dict(run.read_as.label_map or ())
    names = [name for name in boxes if name in mapped or name in classes[true_count:]][:_MOST_VALUES]
    strays = tuple(Stray(name, boxes[name], mapped.get(name, name)) for name in names)
    return StrayLabels(strays, len(strays), classes[:true_count], "box", can_be_unanswered=False)
