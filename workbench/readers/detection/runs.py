"""From the sides of some boxes to a run for each model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.image_reading import ALL_IMAGES, ImageReading
from workbench.core.inventory import InputItem
from workbench.core.options import ImportOptions
from workbench.core.reading_errors import IncompleteError, NothingPairsError, Question
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import no_boxes
from workbench.readers.detection.box_input import BoxInput
from workbench.readers.detection.folder_inventory import unread_parts
from workbench.readers.detection.joining.candidates import BoxCandidates
from workbench.readers.detection.joining.evidence import detected_truths
from workbench.readers.detection.joining.join import join
from workbench.readers.detection.propose.class_ids import class_id_choices
from workbench.readers.detection.propose.image_pairs import pairing_choices
from workbench.readers.detection.propose.layouts import layout_choices, true_layout_choices
from workbench.readers.detection.propose.text_fields import field_choices
from workbench.readers.detection.propose.truths import allowed_truths, truth_choices
from workbench.readers.detection.sides import BoxSides, is_stray
from workbench.readers.detection.written_shapes import SHAPES_BOXED
from workbench.readers.files import plain_path
from workbench.readers.image_readings import Readings, stated_reading, states_anything_of, with_splits_marked
from workbench.readers.photo_folders import Photos
from workbench.utils.progress import Progress
from workbench.utils.text import listed

_FOR_SOME_MODELS = ("box_format", "class_ids")
_BY_FAR = 4  # times as many objects found without an option as with it
_HOLDS_BOXES = "There are boxes in there. To score them, give their own path."


def detection_runs(
    sides: BoxSides, options: ImportOptions, fixed: Sequence[ImageReading], progress: Progress
) -> list[DetectionRun]:
    """Returns a run for each model. One that has a Reading among those that are `fixed` is read that way.

    Raises `IncompleteError` if a side is lacking, and `ImageReadingError` if a Reading is unclear.
    """
    if not sides.truths or not sides.models:
        raise incomplete(sides)
    runs: dict[BoxCandidates, DetectionRun] = {}
    faults = dict(sides.faults)
    for candidates in candidates_of(sides, options, progress):
        try:
            runs[candidates] = _run(candidates, fixed, [run.read_as for run in runs.values()])
        except InputError as fault:
            # What was only found need not be meant for this truth.
            is_found = candidates.model.source.root is not None and not _fixed_for(candidates.model, fixed)
            is_found &= not states_anything_of(candidates.model.path, options)
            if not is_found or (isinstance(fault, Question) and not is_stray(candidates.model.source)):
                raise
            faults[candidates.model.path] = fault
    if not runs:
        raise _none_fits(sides, faults)
    runs = _with_options_spared(_on_one_shape(runs, fixed))
    unread = list(_unread(sides, runs, faults))
    completed = [_completed(run, candidates, sides, unread) for candidates, run in runs.items()]
    splits = [candidates.truth(run.read_as).source.split for candidates, run in runs.items()]
    return with_splits_marked(completed, splits, options)


def labels_run(
    sides: BoxSides, options: ImportOptions, fixed: Sequence[ImageReading], progress: Progress
) -> DetectionRun:
    """Returns the likeliest truth as a run without predictions."""
    candidates = candidates_for_labels(sides, options, fixed, progress)
    run = _run(candidates, fixed, ())
    unread = list(_unread(replace(sides, models=[]), {candidates: run}, sides.faults))
    inventory = tuple(item for item in run.inventory if item.role != "predictions")
    notes = tuple(note for note in run.notes if note.code != SHAPES_BOXED)
    nothing = replace(run.predictions, has_scores=False)
    run = replace(run, inventory=inventory, notes=notes, predictions=nothing, is_labels_alone=True)
    return _completed(run, candidates, sides, unread)


def candidates_for_labels(
    sides: BoxSides, options: ImportOptions, fixed: Sequence[ImageReading], progress: Progress
) -> BoxCandidates:
    """Returns the truth that is stated, or else the likeliest, with no boxes in the place of a model's."""
    stated = [stated_reading(truth.path, options) for truth in sides.truths]
    reading = next((reading for reading in (*fixed, *stated) if reading.split or reading.truth_path), stated[0])
    truths = allowed_truths(sides.truths, reading)
    truth = _first_readable(sorted(truths, key=lambda truth: truth.source.split_key != ALL_IMAGES))
    nothing = BoxInput(truth.source, options, progress, part=no_boxes(truth.path))
    return candidates_of(replace(sides, truths=[truth], models=[nothing]), options, progress)[0]


def _first_readable(truths: Sequence[BoxInput]) -> BoxInput:
    """Raises the first one's `InputError` if none can be read."""
    readable = next((truth for truth in truths if truth.fault is None), truths[0])
    if readable.fault:
        raise readable.fault
    return readable


def candidates_of(sides: BoxSides, options: ImportOptions, progress: Progress) -> list[BoxCandidates]:
    options = replace(options, names=options.names or sides.names)
    photos = Photos(options.images or sides.photos, sides.folders)
    models = [model for boxes in sides.models for model in boxes.models()]
    return [BoxCandidates(model, sides.truths, photos, sides.found_names, options, progress) for model in models]


def readings_of(
    candidates: BoxCandidates, fixed: Sequence[ImageReading] = (), siblings: Sequence[ImageReading] = ()
) -> Readings:
    """Returns the Readings of one model, which the rules put together in this order."""
    model, options = candidates.model, candidates.options
    stated = replace(
        stated_reading(model.path, options),
        model=model.part.model if model.part else "",
        layout=options.own(model.path).box_format,
        label_map=options.label_map or None,
    )
    rules = [
        partial(truth_choices, candidates, siblings),
        partial(field_choices, candidates),
        partial(pairing_choices, candidates),
        partial(true_layout_choices, candidates),
        partial(layout_choices, candidates),
        partial(class_id_choices, candidates),
    ]
    own = _fixed_for(model, fixed)
    return Readings(own or stated, rules, options, own is not None, siblings)


def _fixed_for(model: BoxInput, fixed: Sequence[ImageReading]) -> ImageReading | None:
    name = model.part.model if model.part else ""
    return next((reading for reading in fixed if model.is_at(reading.path) and reading.model == name), None)


def _run(candidates: BoxCandidates, fixed: Sequence[ImageReading], siblings: Sequence[ImageReading]) -> DetectionRun:
    chosen = readings_of(candidates, fixed, siblings).chosen()
    run = join(candidates, chosen.reading)
    return replace(run, notes=(*chosen.notes, *run.notes))


def _under(candidates: BoxCandidates, **changes: Any) -> BoxCandidates:
    return replace(candidates, options=replace(candidates.options, **changes))


def _on_one_shape(
    runs: dict[BoxCandidates, DetectionRun], fixed: Sequence[ImageReading]
) -> dict[BoxCandidates, DetectionRun]:
    """Models of one truth can be compared only on one shape, and each has boxes."""
    alike = {}
    for candidates, run in runs.items():
        if any(
            other.read_as.truth_path == run.read_as.truth_path and other.dataset.shape is not run.dataset.shape
            for other in runs.values()
        ):
            boxes = _under(candidates, shape=Shape.BOX)
            alike[boxes] = _run(boxes, fixed, [run.read_as])
        else:
            alike[candidates] = run
    return alike


def _with_options_spared(runs: dict[BoxCandidates, DetectionRun]) -> dict[BoxCandidates, DetectionRun]:
    """Among several models, an option without a file may be meant for only some.

    A model whose boxes clearly contradict it is read without it, provided that another model keeps it.
    """
    general = [name for name in _FOR_SOME_MODELS if getattr(next(iter(runs)).options, name)]
    if len(runs) == 1 or not general:
        return runs
    alternatives = {candidates: _better_without(general, candidates, run) for candidates, run in runs.items()}
    unwanted_by_all = set(general).intersection(*(dropped for dropped, _ in alternatives.values()))
    return {
        candidates: runs[candidates] if unwanted_by_all.intersection(dropped) else other
        for candidates, (dropped, other) in alternatives.items()
    }


def _better_without(
    names: Sequence[str], candidates: BoxCandidates, run: DetectionRun
) -> tuple[tuple[str, ...], DetectionRun]:
    """Returns the options without which the model finds far more objects, and its run without them."""
    best: tuple[tuple[str, ...], DetectionRun] = ((), run)
    detected = detected_truths(run)
    # What the options say of the truth holds for every model.
    options = run.read_as.stated_in(candidates.options, ["truth_layout"])
    for dropped in (some for count in (1, 2) for some in combinations(names, count)):
        try:
            other = _run(_under(replace(candidates, options=options), **dict.fromkeys(dropped)), (), ())
        except InputError:
            continue
        now = detected_truths(other)
        if len(now) == len(detected) and (now & ~detected).sum() > _BY_FAR * (detected & ~now).sum():
            items = [_unused_option(name, options, run) for name in dropped]
            best, detected = (dropped, replace(other, inventory=(*other.inventory, *items))), now
    return best


def _unused_option(name: str, options: ImportOptions, run: DetectionRun) -> InputItem:
    value, file = getattr(options, name), run.read_as.path.name
    warning = f"The boxes of {file} meet the truth far better without it, so it is taken to be meant for another model."
    advice = remedy("To apply it here too, write ", OptionValue(name, f"FILE:{value}"), ".")
    return InputItem("option", f"{name.replace('_', '-')} {value}", warning=warning, remedies=(advice,))


def _completed(run: DetectionRun, candidates: BoxCandidates, sides: BoxSides, unread: list[InputItem]) -> DetectionRun:
    """Returns the run with all that opens it again, and with the account of its folders."""
    sources = candidates.model.source, candidates.truth(run.read_as).source
    paths = (*sources[0].paths, *sources[1].paths, *filter(None, (sides.photos, sides.names)))
    known = {(item.name, item.file) for item in run.inventory}
    # The run has listed its strays, its class names and its images already.
    news = [
        item
        for item in unread
        if (item.name, item.file) not in known and (item.warning or (Path(item.name).name, "") not in known)
    ]
    return replace(
        run,
        model=run.name,
        paths=tuple(dict.fromkeys(paths)),
        found_in=tuple(dict.fromkeys(source.root for source in sources if source.root)),
        inventory=(*run.inventory, *news),
        notes=(*sides.notes, *run.notes),
    )


def _unread(
    sides: BoxSides, runs: dict[BoxCandidates, DetectionRun], faults: dict[Path, InputError]
) -> Iterator[InputItem]:
    truths = {candidates.truth(run.read_as) for candidates, run in runs.items()}
    used = [*truths, *(candidates.model for candidates in runs)]
    strays = {model.path for model in sides.models if is_stray(model.source)}
    warnings = {path: _reason(fault) for path, fault in faults.items() if path not in strays}
    for truth in sides.truths:
        # Nobody expects a data set's other splits, or its copy in another format, to be scored too.
        is_expected = truth.source.split or (truth.source.root and not any(_is_inside(truth, own) for own in truths))
        if not any(truth.is_at(own.path) for own in used) and (truth.source.root is None or not is_expected):
            warnings[truth.path] = _HOLDS_BOXES
    roots = list(dict.fromkeys(folder.root for folder in sides.folders))
    read = [file for boxes in used for file in boxes.source.files]
    read += [file for run in runs.values() for file in run.truth_source.files]
    read += filter(None, [next(iter(runs)).options.names])
    for root in roots:
        yield from unread_parts(root, read, warnings)
    for path in warnings:
        if not any(plain_path(path).parent.is_relative_to(plain_path(root)) for root in roots):
            yield InputItem("folder" if path.is_dir() else "file", path.name, warning="It holds another truth.")


def _is_inside(inner: BoxInput, outer: BoxInput) -> bool:
    return plain_path(inner.path).is_relative_to(plain_path(outer.path))


def _reason(fault: InputError) -> str:
    return (
        "The images that are predicted there are not the truth's."
        if isinstance(fault, NothingPairsError)
        else fault.cause
    )


def _none_fits(sides: BoxSides, faults: dict[Path, InputError]) -> InputError:
    """Returns the likeliest predictions' fault. If they are all strays, there are none."""
    strays = {model.path for model in sides.models if is_stray(model.source)}
    telling = [fault for path, fault in faults.items() if path not in strays]
    return telling[0] if telling else incomplete(replace(sides, models=[]))


def incomplete(sides: BoxSides) -> InputError:
    """Returns the error that asks for the side that is lacking, or the fault of what may have been that side."""
    if sides.faults:
        return next(iter(sides.faults.values()))
    extras = [path for path in (sides.photos, sides.names) if path]
    inputs = sides.models or sides.truths
    held = list(
        dict.fromkeys(
            path for boxes in inputs for path in ([boxes.source.root] if boxes.source.root else boxes.source.paths)
        )
    )
    if not inputs:
        name = plain_path(extras[0]).name if extras else "The folder"
        finding = f"{name} holds no boxes, and is taken for the {'images' if sides.photos else 'names'}."
        return IncompleteError(finding, held=extras, missing="the predictions and annotations")
    if not sides.models:
        return IncompleteError(
            f"{_first_readable(inputs).path.name} holds the truth.", held=[*held, *extras], missing="the predictions"
        )
    names = [boxes.path.name for boxes in inputs]
    finding = f"{names[0]} holds predictions." if len(names) == 1 else f"{listed(names)} hold predictions."
    if len(names) > 1 and (constant := [boxes.path.name for boxes in inputs if _has_one_score(boxes)]):
        finding += f" All the scores of {listed(constant)} are equal, so it may be a truth that must be named."
    return IncompleteError(finding, held=[*held, *extras], missing="the annotations")


def _has_one_score(boxes: BoxInput) -> bool:
    score = boxes.likeliest.score
    return score is not None and len(score) > 1 and score.min() == score.max()
