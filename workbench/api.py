"""Files and options in, a study out; and its figures."""

import codecs
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import Any

from workbench.data.errors import InputError
from workbench.data.notes import Note, listed
from workbench.data.options import Options
from workbench.data.progress import Progress, unwatched
from workbench.data.runs import Run
from workbench.evaluation.detection.result import DetectionResult
from workbench.evaluation.filters import parse_filter
from workbench.evaluation.result import Result
from workbench.evaluation.study import Study
from workbench.evaluation.tasks import evaluate_run
from workbench.evaluation.uncertainty import judged_keys
from workbench.export.files import write_figure
from workbench.export.inputs import refuse_inputs
from workbench.export.style import Style
from workbench.figures.catalogue import Description, figures_for
from workbench.figures.chart import Empty
from workbench.figures.provenance import provenance
from workbench.figures.view import View
from workbench.metrics.choosing import Rule


def open_study(
    paths: Sequence[Path],
    options: Options,
    progress: Progress = unwatched,
    held: Sequence[Path] = (),
    chosen_under: str | None = None,
) -> Study:
    """Reads the files, and returns `judge_runs` of their runs."""
    if not paths and not options.truth and not options.splits:
        raise InputError("No file was given. Name a file of predictions, or try --sample binary.")
    from workbench.readers.formats import read_runs  # slow, and not needed for the window to open

    _check(options)
    runs = _as_marked(read_runs(paths, options, progress, held), options)
    inputs = (*paths, *held, *(path for _, path in options.splits), *filter(None, (options.truth, options.names)))
    return replace(judge_runs(runs, options, progress, chosen_under), inputs=inputs)


def judge_runs(runs: Sequence[Run], options: Options, progress: Progress, chosen_under: str | None = None) -> Study:
    """Returns the runs' study. A rule chooses under the filter `chosen_under`, or else under that of the options."""
    study = Study.of([evaluate_run(run, options, progress) for run in runs])
    if options.standing:
        study = study.resumed(options.standing)
    where = options.where.strip()
    if options.choose:
        if scope := where if chosen_under is None else chosen_under:
            study = study.filtered(scope, progress)
        study = study.chosen(Rule.parse(options.choose), per_class=options.per_class)
    return study if study.where == where else study.filtered(where, progress)


def _as_marked(runs: Sequence[Run], options: Options) -> list[Run]:
    """A mark is MODEL:SPLIT, where the split may be empty. Marks without a model share the first such run's."""
    kept = [run for run in runs if run.name not in options.removed] or list(runs)
    marks = {name: mark.rpartition(":") for name, mark in options.marks}
    shared = next((run.model for run in kept if run.name in marks and not marks[run.name][0]), "")

    def marked(run: Run) -> Run:
        model, _, split = marks[run.name]
        return replace(run, model=model or shared, split=split or None)

    return [marked(run) if run.name in marks else run for run in kept]


def describe_figure(study: Study, name: str, view: View, progress: Progress = unwatched) -> Description:
    kinds = {kind.name: kind for kind in figures_for(study.task)}
    if name not in kinds:
        raise InputError(f'A {study.task} run has no figure "{name}". Choose from: {", ".join(kinds)}.')
    description = kinds[name].describe(study, view, progress)
    if isinstance(description, Empty):
        raise InputError(f"{study.result.run.name}: {description.reason}")
    return description


def export_figure(
    study: Study, name: str, view: View, path: Path, style: Style | None = None, progress: Progress = unwatched
) -> list[Note]:
    style = style or Style()
    refuse_inputs(study, view, path)
    footnote = provenance(study, in_full=style.has_provenance)
    return write_figure(describe_figure(study, name, view, progress), path, style, footnote, study.where)


def adjusted(study: Study, view: View, **given: Any) -> View:
    """With the fields that the user has named, each checked against the run in view."""
    result, fields = study.result, {name: value for name, value in given.items() if value is not None}
    named: dict[str, Any] = {"by": view.by} | fields
    fields |= {axis: result.feature(named[axis]).name for axis in ("by", "x", "y") if named.get(axis) is not None}
    if "image" in fields:
        fields["image"] = find_image(result, fields["image"])
    if "metric" in fields and fields["metric"] not in (keys := judged_keys(result)):
        raise InputError(f'--metric: {result.run.name} has no "{fields["metric"]}". Choose from: {", ".join(keys)}.')
    return replace(view, **fields)


def find_image(result: Result, name: str) -> int:
    """By its name, with or without folder and suffix."""
    names = result.run.images.names if isinstance(result, DetectionResult) else ()
    for part in (str, lambda each: PureWindowsPath(each).name, lambda each: PureWindowsPath(each).stem):
        if name in (parts := [part(each) for each in names]):
            return parts.index(name)
    raise InputError(f'{result.run.name} has no image "{name}".' + (f" It has {listed(names, 3)}." if names else ""))


def _check(options: Options) -> None:
    if not 0 < options.iou <= 1:
        raise InputError(f"--iou must be above 0 and at most 1, not {options.iou:g}.")
    if options.max_detections < 1:
        raise InputError(f"--max-detections must be at least 1, not {options.max_detections}.")
    if not 1 <= options.bins <= 1000:
        raise InputError(f"--bins must be from 1 to 1,000, not {options.bins}.")
    if options.choose and options.threshold is not None:
        raise InputError("Give --threshold or --choose, not both.")
    if options.per_class and not options.choose:
        raise InputError("--per-class applies a rule to each class. Add one, such as --choose f1.")
    if not 1 <= options.k <= 10**9:
        raise InputError(f"--k must be from 1 to a billion, not {options.k}.")
    stood = options.standing.thresholds if options.standing else ()
    lines = [options.threshold, *(line for each in stood for line in (each.threshold, *dict(each.by_class).values()))]
    if not all(math.isfinite(line or 0) for line in lines):
        raise InputError("--threshold must be a finite number.")
    try:
        "".encode(codecs.lookup(options.encoding).name)
    except (LookupError, ValueError):
        raise InputError(f'--encoding: "{options.encoding}" is unknown. Try utf-8, cp1252 or utf-16.') from None
    if options.choose:
        Rule.parse(options.choose)
    if options.where.strip():
        parse_filter(options.where)
