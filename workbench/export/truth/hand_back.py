"""The way in: which truth is written, and in which format. The writers load only when one is needed."""

from pathlib import Path

from workbench.core.corrections import Corrections, without_tags
from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError, OptionError
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.core.runs import RankingRun, TableRun
from workbench.evaluation.study import Study
from workbench.export.inputs import refuse_input_folders, refuse_inputs
from workbench.readers.files import unpacked_name
from workbench.readers.fingerprints import has_changed
from workbench.readers.truth_identity import truth_path
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

CORRECTED_TRUTH = "corrected-truth"
TRUTH_FORMATS = {"coco": "COCO JSON", "yolo": "YOLO data set", "voc": "Pascal VOC XML"}
_ONLY_CONVERTED = ("", ".npy", ".npz", ".xlsx", ".xlsm", ".xls", ".ods")


def export_truth(
    study: Study,
    path: Path,
    imports: ImportOptions,
    format: str | None,
    progress: Progress,
    *,
    corrections: Corrections | None = None,
) -> list[Note]:
    """Writes the truth of the run in view with the corrections, by default the study's, and without merges or filter.

    Returns notes on what the format could not hold. Raises `InputError` if the path is among the inputs or does not
    suit the format, or if the truth's files have changed since they were read.
    """
    corrections = study.corrections if corrections is None else without_tags(corrections)
    refuse_inputs(study, path)
    corrected = study.runs.corrected(corrections, ())
    runs = [each.run for each in corrected.results]
    run = next(each for each in runs if each.name == study.result.run.name)
    if isinstance(run, DetectionRun):
        from workbench.export.truth.box_changes import BoxChanges, own_format
        from workbench.export.truth.box_export import write_boxes

        source = run.truth_source
        if format not in (None, *TRUTH_FORMATS):
            raise OptionError("format", f"cannot be used: boxes are written as {listed(TRUTH_FORMATS)}.", format)
        format = format or box_formats(study)[0]
        if format != "coco":
            refuse_input_folders(study, path, {file.parent for file in source.files})
        changes = BoxChanges(run, corrections)
        if format == "yolo" and own_format(source) == "yolo":
            # The copied images would join the original data set.
            refuse_input_folders(study, path, filter(None, [changes.images.folder]))
        _refuse_changed(source.files or (source.path,), run.read_at)
        notes = write_boxes(run, changes, path, format, imports.for_file(source.path).encoding, progress)
    elif isinstance(run, TableRun) and not isinstance(run, RankingRun):
        from workbench.export.truth.table_export import write_table

        if format is not None and f".{format}" != path.suffix.lower():
            raise OptionError("format", "cannot be used: a table is written as the suffix of its name says.", format)
        file = truth_path(run)
        _refuse_changed((file,), run.read_at)
        sharing = [each for each in runs if isinstance(each, TableRun) and truth_path(each) == file]
        notes = write_table(sharing, file, path, imports, progress)
    else:
        raise InputError(f"The truth of a {study.task} run cannot be written. Export its corrections instead.")
    count = sum(each.changes_truth and place not in corrected.unfit for place, each in enumerate(corrections))
    message = f"The truth is written under {counted(count, 'correction')}, and is neither merged nor filtered."
    if any(truth_path(each) != truth_path(run) for each in runs):
        message += f" It is that of {run.name} alone; other runs have their truth in other files."
    return [Note("truth-written", message), *notes]


def box_formats(study: Study) -> list[str]:
    """Returns the formats for the boxes of the run in view, the truth's own first. A table has none."""
    run = study.result.run
    if not isinstance(run, DetectionRun):
        return []
    from workbench.export.truth.box_changes import own_format

    return sorted(TRUTH_FORMATS, key=lambda each: each != own_format(run.truth_source))


def table_kinds(study: Study) -> dict[str, str]:
    """Returns the words for each suffix that the table of the run in view can be written under, its own first."""
    suffix = unpacked_name(truth_path(study.result.run)).suffix.lower()
    others = {each: words for each, words in ((".csv", "CSV"), (".parquet", "Parquet")) if each != suffix}
    return others if suffix in _ONLY_CONVERTED else {suffix: "As the original"} | others


def _refuse_changed(files: tuple[Path, ...], read_at: int) -> None:
    """Rows and objects are found by their places, which hold only for the files as they were read."""
    if changed := next((file for file in files if has_changed(file, read_at)), None):
        raise InputError(f"{changed.name} has changed since it was read. Reload the files, and export again.")
