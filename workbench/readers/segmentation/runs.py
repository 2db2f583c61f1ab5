"""From the sides of some label images to a run for each model."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.images import NO_CLASS, Images, LabelCoding, LabelFile
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ClassIds, ImportOptions, Split
from workbench.core.reading_errors import Question
from workbench.core.remedies import OptionValue, remedy
from workbench.core.segmentation import PixelCounts, SegmentationDataset, SegmentationRun
from workbench.readers.files import plain_path
from workbench.readers.image_readings import Readings, stated_reading, states_anything_of, with_splits_marked
from workbench.readers.image_words import name_in_project, pairing_facts, split_words
from workbench.readers.path_words import run_name
from workbench.readers.segmentation import cityscapes
from workbench.readers.segmentation.candidates import Cells, FilePair, LabelCandidates
from workbench.readers.segmentation.class_colours import own_colours
from workbench.readers.segmentation.class_names import is_background, listed_colours, named_classes
from workbench.readers.segmentation.label_photos import photos_behind
from workbench.readers.segmentation.label_sets import FilePairs, LabelSet
from workbench.readers.segmentation.label_values import value_name
from workbench.readers.segmentation.pixel_counts import NO_CODE, CountedPage, check_class_count
from workbench.readers.segmentation.propose.image_pairs import (
    may_be_a_model,
    pairing_choices,
    split_choices,
    why_no_model,
)
from workbench.readers.segmentation.propose.values import ignore_label_choices, ignore_label_of, value_choices
from workbench.readers.segmentation.sides import LabelModel, LabelSides, true_pattern
from workbench.readers.unanswered import absent_items_that_count, are_compared
from workbench.utils.arrays import Bools
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

_MAY_BE_A_MODEL = "The labels there are for the same images. If they are a model's, add the folder as a run."


def segmentation_runs(
    sides: LabelSides, options: ImportOptions, fixed: Sequence[ImageReading], progress: Progress
) -> list[SegmentationRun]:
    """Returns a run for each model. One that has a Reading among those that are `fixed` is read that way.

    Raises `ImageReadingError` if a Reading is unclear, and `InputError`, with the file's name, for a bad image.
    """
    readings, left_out = _readings(candidates_of(sides, options, progress), fixed)
    sides = replace(sides, left_out=sides.left_out | left_out | dict(_may_be_models(sides, readings)))
    every = [candidates.pairs(reading) for candidates, reading in readings.items()]
    runs = [
        _run(candidates, reading, _kept(candidates.pairs(reading), every, options), sides)
        for candidates, reading in readings.items()
    ]
    splits = [Split.named(own.split) or candidates.truth(own).split for candidates, own in readings.items()]
    return with_splits_marked(runs, splits, options)


def label_images_run(sides: LabelSides, options: ImportOptions, progress: Progress) -> SegmentationRun:
    """Returns the likeliest truth as a run without predictions."""
    truth = sides.true_labels[0]
    candidates = LabelCandidates(LabelModel(replace(truth, images=()), "", [truth]), sides.names, options, progress)
    reading = ImageReading(truth.path, truth_path=truth.path, patterns=(true_pattern(truth), "*"))
    files = [(file, None) for file in candidates.pairs(reading).truths]
    ignore_label = ignore_label_of(candidates.cells(reading, files), options.ignore_label)
    run = _run(candidates, replace(reading, ignore_label=ignore_label), np.ones(len(files), dtype=bool), sides)
    inventory = tuple(item for item in run.inventory if item.role != "predictions")
    return replace(run, is_labels_alone=True, inventory=inventory)


def _readings(
    found: Sequence[LabelCandidates], fixed: Sequence[ImageReading]
) -> tuple[dict[LabelCandidates, ImageReading], dict[LabelSet, str]]:
    """Returns each model's Reading, and why other folders of a project are left out. One at least is read."""
    starts = {candidates: readings_of(candidates, fixed) for candidates in found}
    optional = [own for own in found if len(found) > 1 and not starts[own].is_fixed and _was_only_found(own)]
    reasons: dict[LabelCandidates, str] = {}
    for candidates in optional:
        with suppress(InputError):  # reading it will say what is wrong
            reasons[candidates] = (
                "" if starts[candidates].start.pair_by else why_no_model(candidates, starts[candidates].start)
            )
    sure = [own for own in found if not reasons.get(own)] or list(found)
    # An early epoch is hardly like its truth. It follows the Reading of the later ones.
    early = [own for own in found if own not in sure and _without_numbers(own) in map(_without_numbers, sure)]
    readings: dict[LabelCandidates, ImageReading] = {}
    faults = []
    for candidates in (*sure, *early):
        try:
            readings[candidates] = readings_of(candidates, fixed, list(readings.values())).chosen().reading
        except InputError as fault:
            if candidates not in optional or isinstance(fault, Question):
                raise
            faults.append(fault)
            reasons[candidates] = fault.cause
    if not readings:
        raise faults[0]
    left_out = {own.model.labels: reason for own, reason in reasons.items() if own not in readings}
    # A folder of one split, and with no name of predictions, is only another part of the data set.
    left_out = {labels: "" if labels.split and labels.leaning <= 0 else why for labels, why in left_out.items()}
    return {own: readings[own] for own in found if own in readings}, left_out


def _was_only_found(candidates: LabelCandidates) -> bool:
    labels = candidates.model.labels
    return labels.root is not None and not states_anything_of(labels.path, candidates.options)


def _without_numbers(candidates: LabelCandidates) -> str:
    """Returns a path that is the same for the epochs of one training. Numbered test sets stay apart."""
    labels = candidates.model.labels
    return re.sub(
        r"(epoch|ep|iter|step|ckpt|checkpoint)[-_ ]?\d+", "", f"{labels.path}/{candidates.model.pattern}".lower()
    )


def _may_be_models(
    sides: LabelSides, readings: Mapping[LabelCandidates, ImageReading]
) -> Iterator[tuple[LabelSet, str]]:
    """Yields the unused folders that are like a truth without being a copy of it, each with a warning."""
    used = {plain_path(path) for reading in readings.values() for path in (reading.path, reading.truth_path) if path}
    first, reading = next(iter(readings.items()))
    truth = first.truth(reading)
    for labels in sides.every:
        if labels.root and labels.split in (None, truth.split) and plain_path(labels.path) not in used:
            other = LabelCandidates(LabelModel(labels, "", [truth]), None, first.options, first.progress)
            with suppress(InputError):
                if may_be_a_model(other, ImageReading(labels.path)):
                    yield labels, _MAY_BE_A_MODEL


def candidates_of(sides: LabelSides, options: ImportOptions, progress: Progress) -> list[LabelCandidates]:
    return [LabelCandidates(model, sides.names, options, progress) for model in sides.models]


def readings_of(
    candidates: LabelCandidates, fixed: Sequence[ImageReading] = (), siblings: Sequence[ImageReading] = ()
) -> Readings:
    """Returns the Readings of one model, which the rules put together in this order."""
    model, options = candidates.model, candidates.options
    stated = replace(
        stated_reading(model.labels.path, options),
        model=model.pattern,
        label_map=options.label_map or None,
        ignore_label=options.ignore_label,
    )
    of_the_folder = (reading for reading in fixed if plain_path(reading.path) == plain_path(stated.path))
    own = next(
        (reading for reading in of_the_folder if reading.model == stated.model and not _is_of_labels_alone(reading)),
        None,
    )
    of_splits = partial(split_choices, (own or stated).split)
    rules = [partial(rule, candidates) for rule in (pairing_choices, of_splits, value_choices, ignore_label_choices)]
    return Readings(own or stated, rules, options, own is not None, siblings)


def _is_of_labels_alone(reading: ImageReading) -> bool:
    return reading.path == reading.truth_path and reading.pair_by is None


def _kept(pairs: FilePairs, every: Sequence[FilePairs], options: ImportOptions) -> Bools:
    """Returns which true images take part: those with a prediction, and those without one that count as wrong."""
    has = pairs.is_answered
    peers = [other.is_answered for other in every if other.truths == pairs.truths]
    peer_has = np.logical_or.reduce([other for other in peers if are_compared(has, other)])
    return has | absent_items_that_count(~has, peer_has, empty=0, listed=int(has.sum()), missing=options.missing)


def _run(candidates: LabelCandidates, reading: ImageReading, is_kept: Bools, sides: LabelSides) -> SegmentationRun:
    pairs, truth, labels = candidates.pairs(reading), candidates.truth(reading), candidates.model.labels
    kept, left_out = np.flatnonzero(is_kept).tolist(), np.flatnonzero(~is_kept).tolist()
    files = [(pairs.truths[place], pairs.predictions[place]) for place in kept]
    cells = candidates.cells(reading, files)
    is_counted = cells.truth != reading.ignore_label
    if candidates.is_cityscapes(reading):
        is_counted &= cells.truth != cityscapes.VOID
    names, name_notes = _classes(candidates, reading, cells, is_counted)
    photos, photo_names = photos_behind(sides, truth, candidates.options, [pairs.names[place] for place in kept])
    images = _images(photos, photo_names, files, candidates.pages(files), _codings(cells, names))
    lone = [pairs.truths[place] for place in left_out], pairs.lone_predictions
    name = run_name(labels.path, labels.root)
    name = f"{name} {candidates.model.pattern}" if candidates.model.pattern else name
    return SegmentationRun(
        name=name,
        model=name,
        read_as=reading,
        reading=_in_words(candidates, reading, ignored=cells.pixels[~is_counted].sum() / cells.pixels.sum()),
        paths=(labels.path, truth.path, *filter(None, (sides.photos, sides.names))),
        found_in=tuple(dict.fromkeys(filter(None, (labels.root, truth.root)))),
        label_folders=(labels.path, truth.path),
        inventory=(*_inventory(candidates, reading, sides, lone, photos), *_unused_options(candidates, is_counted)),
        notes=(
            *sides.notes,
            *_unpaired_notes(lone, (truth.title, labels.title)),
            *cells.notes,
            *_size_notes(cells.pages, labels.title),
            *name_notes,
        ),
        dataset=SegmentationDataset(
            images=images,
            classes=tuple(names.values()),
            ids=np.arange(len(images)),
            background=_background(names),
            colours=own_colours(
                names,
                listed_colours(candidates.names_file(reading), candidates.options.encoding),
                cells.sides[0].palettes,
            ),
        ),
        predictions=_pixel_counts(cells, is_counted, list(names)),
        true_values=tuple(map(value_name, np.unique(cells.truth).tolist())),
        predicted_values=_predicted_values(candidates, reading),
        skipped=sum(map(len, lone)),
        left_out=tuple(pairs.names[place] for place in left_out),
    )


def _classes(
    candidates: LabelCandidates, reading: ImageReading, cells: Cells, is_counted: Bools
) -> tuple[dict[int, str], list[Note]]:
    """Returns each class's name by its value, rising."""
    truth = candidates.truth(reading)
    if not is_counted.any():
        advice = remedy("Name another with ", OptionValue("ignore_label"), ".")
        raise InputError(f"Every pixel of {truth.title} has the ignore label, {reading.ignore_label}.", advice)
    if candidates.is_cityscapes(reading):
        return {value: name for value, name in cityscapes.NAMES.items() if value != reading.ignore_label}, []
    present = set(np.union1d(cells.truth[is_counted], cells.predicted[is_counted]).tolist())
    present -= {reading.ignore_label, NO_CODE}
    check_class_count(len(present), f"{truth.title} and {candidates.model.labels.title}")
    return named_classes(present, reading.ignore_label, candidates.names_file(reading), candidates.options.encoding)


def _predicted_values(candidates: LabelCandidates, reading: ImageReading) -> dict[str, int]:
    """Returns the pixels of each value that a map can name. A shift or a data set's own ids leave none."""
    if reading.class_ids is not ClassIds.AS_IS or candidates.is_cityscapes(reading):
        return {}
    cells = candidates.cells(replace(reading, label_map=None))
    values, place = np.unique(cells.predicted, return_inverse=True)
    pixels = np.bincount(place, cells.pixels).astype(int)
    return dict(zip(map(value_name, values.tolist()), pixels.tolist(), strict=True))


def _codings(cells: Cells, names: Mapping[int, str]) -> list[LabelCoding]:
    index = {value: place for place, value in enumerate(names)}
    return [
        LabelCoding(side.codes, np.array([index.get(value, NO_CLASS) for value in values.tolist()], dtype=int))
        for side, values in zip(cells.sides, cells.values, strict=True)
    ]


def _images(
    folder: Path | None,
    names: Sequence[str],
    files: Sequence[FilePair],
    pages: Sequence[Sequence[CountedPage]],
    codings: Sequence[LabelCoding],
) -> Images:
    """Returns an image for each page, under its file's name."""
    image_names, sizes, label_files = [], [], []
    for name, pair, own_pages in zip(names, files, pages, strict=True):
        for page in own_pages:
            image_names.append(name)
            sizes.append(page.size)
            sides = zip(filter(None, pair), codings, strict=False)
            label_files.append(tuple(LabelFile(file, coding, page.page) for file, coding in sides))
    return Images(tuple(image_names), np.array(sizes, dtype=float), folder, label_files=label_files)


def _pixel_counts(cells: Cells, is_counted: Bools, values: Sequence[int]) -> PixelCounts:
    """A predicted value that is no class counts for the place after the last one."""
    image = np.repeat(np.arange(len(cells.pages)), [len(page.pixels) for page in cells.pages])
    truth, predicted = cells.truth[is_counted], cells.predicted[is_counted]
    predicted_class = np.where(np.isin(predicted, values), np.searchsorted(values, predicted), len(values))
    true_class = np.searchsorted(values, truth)
    return PixelCounts.summed(image[is_counted], true_class, predicted_class, cells.pixels[is_counted])


def _background(names: Mapping[int, str]) -> int | None:
    """It is the class of that name. Without one it is the value 0 or black, unless that is named as something else."""
    places = (place for place, name in enumerate(names.values()) if is_background(name) or name in ("0", "#000000"))
    return next(places, None)


def _in_words(candidates: LabelCandidates, reading: ImageReading, *, ignored: float) -> str:
    truth, labels = (
        name_in_project(own.path, own.root) for own in (candidates.truth(reading), candidates.model.labels)
    )
    facts = [f'truth "{truth}"' + (f" ({split_words(reading.split)})" if reading.split else "")]
    facts += [f'predictions "{labels}" (label images)', *pairing_facts(reading)] if reading.pair_by else []
    is_cityscapes, names_file = candidates.is_cityscapes(reading), candidates.names_file(reading)
    if is_cityscapes:
        facts.append(f"Cityscapes' {'training' if reading.class_ids is ClassIds.CITYSCAPES else 'label'} ids")
    elif names_file:
        facts.append(f'names "{names_file.name}"')
    if ignored:
        what = "void labels ignored" if is_cityscapes else f"ignore label {reading.ignore_label}"
        facts.append(f"{what} ({ignored:.1%} of the pixels)")
    return " · ".join(facts)


def _unpaired_notes(lone: tuple[list[Path], list[Path]], homes: tuple[str, str]) -> Iterator[Note]:
    for files, home, lack in zip(lone, homes, ("prediction", "truth"), strict=True):
        if files:
            names = listed(file.name for file in files)
            yield Note("rows-skipped", f"Skipped {counted(len(files), 'image')} of {home} without a {lack}: {names}.")


def _size_notes(pages: Sequence[CountedPage], name: str) -> Iterator[Note]:
    if scaled := [page for page in pages if page.encodings[-1].size != page.size]:
        own, true = ("{} × {}".format(*encoding.size) for encoding in reversed(scaled[0].encodings))
        message = (
            f"{name} has {counted(len(scaled), 'image')} of another size than the truth, such as {own} for {true}. "
            "Each is scaled to its truth, by nearest neighbour."
        )
        yield Note("predictions-scaled", message)


def _inventory(
    candidates: LabelCandidates,
    reading: ImageReading,
    sides: LabelSides,
    lone_files: tuple[list[Path], list[Path]],
    photos: Path | None,
) -> Iterator[InputItem]:
    names_file = candidates.names_file(reading)
    sets = candidates.truth(reading), candidates.model.labels
    for labels, role, lone in zip(sets, ("truth", "predictions"), lone_files, strict=True):
        yield InputItem("folder" if labels.path.is_dir() else "file", labels.title, role=role)
        inside = [folder for folder in sides.folders if folder.path.is_relative_to(labels.path)]
        others = {file for folder in inside for file in {*folder.files}.difference(folder.images, [names_file])}
        for suffix, count in sorted(Counter(file.suffix.lower() for file in (*lone, *others)).items()):
            warning = "Only image files are read as labels. Save arrays as PNG." if suffix in (".npy", ".npz") else ""
            yield InputItem("file", f"*{suffix} ({counted(count, 'file')})", labels.title, warning=warning)
    for labels, warning in sides.left_out.items():
        yield InputItem("folder", name_in_project(labels.path, labels.root), warning=warning)
    if names_file:
        yield InputItem("file", names_file.name, role="class names")
    if photos:
        yield InputItem("folder", plain_path(photos).name, role="images")


def _unused_options(candidates: LabelCandidates, is_counted: Bools) -> Iterator[InputItem]:
    options = candidates.options.for_file(candidates.model.labels.path)
    if (options.ignore_label or 0) > 0 and is_counted.all():
        warning = "No pixel of the truth has that value."
        yield InputItem("option", f"ignore-label {options.ignore_label}", warning=warning)
    if options.class_ids is ClassIds.COCO80:
        yield InputItem("option", f"class-ids {options.class_ids}", warning="It applies only to boxes.")
