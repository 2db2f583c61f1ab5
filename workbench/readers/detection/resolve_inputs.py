"""From the paths that were given, in any order, to the truth, the predictions and the images."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.core.reading_errors import IncompleteError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.folder_inventory import unread_parts
from workbench.readers.detection.import_options import joined_runs
from workbench.readers.detection.join import join
from workbench.readers.detection.sources import Source, folder_sources, grouped, holds_runs, is_data_set
from workbench.readers.detection.text import read_box_text
from workbench.readers.files import folder_contents, plain_path
from workbench.readers.photos import is_photo
from workbench.utils.progress import Progress
from workbench.utils.text import listed

_PREDICTIONS = re.compile(r"(?<![a-z])(pred|detect|infer|result|output|(dets?|dt|found)(?![a-z]))")
_TRUTH = re.compile(r"truth|annot|(?<![a-z])(gts?|true|gold|labels?)(?![a-z])")


def name_leaning(path: Path) -> int:
    """Returns a number above 0 if its name, or else its folder's, is that of predictions, and below 0 for a truth."""
    path = plain_path(path)
    own, of_folder = (
        bool(_PREDICTIONS.search(name)) - bool(_TRUTH.search(name))
        for name in (path.stem.lower(), path.parent.name.lower())
    )
    return 2 * own + of_folder


@dataclass(frozen=True)
class Given:
    """The paths of one request, sorted by what they are."""

    sources: Sequence[Source] = ()
    folders: Sequence[Path] = ()
    names: Path | None = None  # a list of class names


@dataclass(frozen=True, eq=False)
class _Read:
    source: Source
    file: BoxFile

    @property
    def is_predictions(self) -> bool:
        return bool(self.file.is_predictions)

    @property
    def name_leaning(self) -> int:
        """Above 0 if its name, or else its folder's, is that of predictions; below 0 if that of a truth."""
        return name_leaning(self.source.path) + (self.file.score is not None)


def detection_runs(
    given: Given, stated: Source | Path | None, held: Given, options: ImportOptions, progress: Progress
) -> list[DetectionRun]:
    """Returns a run for each model. Raises `IncompleteError` if the truth or the predictions are missing.

    `stated` is the truth that the user named. What is `held` from an earlier try fills only what is lacking.
    """
    truth = None if stated is None else _stated_truth(stated, options, progress)
    others = [_Read(source, source.read(options, progress)) for source in grouped(_without(given.sources, truth))]
    photos = _fill_from_folders(others, truth, given.folders, options, progress)
    if len(others) + bool(truth) < 2:
        earlier = [_Read(source, source.read(options, progress)) for source in grouped(held.sources)]
        photos += _fill_from_folders(earlier, None, held.folders, options, progress)
        others += [each for each in earlier if all(_complement(each, new) for new in filter(None, (truth, *others)))]
    else:
        photos += [folder for folder in held.folders if _holds_photos(folder)]
    names = given.names or held.names
    if len(others) + bool(truth) > 2 and (data_set := _spare_data_set(truth, others)):
        # Beside a truth and predictions, a data.yaml is there for its names.
        others.remove(data_set)
        names = data_set.source.path
    extras = [*photos[:1], *filter(None, [names])]
    folder, options = options.images or next(iter(photos), None), replace(options, names=options.names or names)
    models = []
    for own in _by_model(truth, others):
        own_truth, predictions, notes = _sides(truth, own, extras)
        predictions = _with_keypoints_of(own_truth, predictions, options, progress)
        models += [
            (own_truth, replace(predictions, file=file), notes)
            for file in predictions.file.models or [predictions.file]
        ]
    joiners = [
        partial(join, own_truth.file, predictions.file, folder, progress=progress)
        for own_truth, predictions, _ in models
    ]
    folders = [*given.folders, *([stated] if isinstance(stated, Path) else [])]
    unread = tuple(_unread(folders, models[0][0], [predictions for _, predictions, _ in models], options))
    runs = []
    for run, (own_truth, predictions, notes) in zip(joined_runs(joiners, options), models, strict=True):
        paths = tuple(dict.fromkeys((*predictions.source.paths, *own_truth.source.paths, *extras)))
        known = {(item.name, item.file) for item in run.inventory}
        inventory = (*run.inventory, *(item for item in unread if _is_news(item, known)))
        name = predictions.file.model or predictions.source.run or run.name
        runs.append(replace(run, name=name, model=name, paths=paths, inventory=inventory, notes=(*notes, *run.notes)))
    return runs


def _is_news(item: InputItem, known: set[tuple[str, str]]) -> bool:
    """The run has listed its strays, its class names and its images already."""
    return (item.name, item.file) not in known and (bool(item.warning) or (Path(item.name).name, "") not in known)


def _unread(
    folders: Sequence[Path], truth: _Read, models: Sequence[_Read], options: ImportOptions
) -> Iterator[InputItem]:
    files = [path for each in (truth, *models) for path in (*each.source.files, *each.file.files)]
    homes = {home: plain_path(home) for home in {path.parent for path in files}} if folders else {}
    read = [homes[path.parent] / path.name for path in files if folders] + [*filter(None, [options.names])]
    for folder in dict.fromkeys(map(plain_path, folders)):
        is_truth = plain_path(truth.source.path).is_relative_to(folder)
        yield from unread_parts(folder, read, options, is_truth=is_truth)


def _with_keypoints_of(truth: _Read, predictions: _Read, options: ImportOptions, progress: Progress) -> _Read:
    """Rows that passed for polygons are poses, if they are as long as the truth's poses."""
    if not (truth.file.keypoint_numbers and predictions.file.polygons) or is_data_set(predictions.source):
        return predictions
    path, files = predictions.source.path, predictions.source.files
    return replace(
        predictions, file=read_box_text(path, files, options.for_file(path), progress, truth.file.keypoint_numbers)
    )


def _spare_data_set(truth: _Read | None, others: list[_Read]) -> _Read | None:
    data_set = next((each for each in others if is_data_set(each.source)), None)
    has_another_truth = truth or any(not each.is_predictions and each is not data_set for each in others)
    return data_set if has_another_truth else None


def _by_model(truth: _Read | None, others: list[_Read]) -> list[list[_Read]]:
    """Each model's predictions, with the truth if the user has not named it."""
    if truth is not None:
        return [[each] for each in others] or [[]]
    scored, rest = ([each for each in others if each.is_predictions is kind] for kind in (True, False))
    if len(scored) > 1 and not rest:
        held = [path for each in scored for path in each.source.paths]
        finding = f"{listed(each.source.path.name for each in scored)} hold predictions."
        if constant := [each.source.path.name for each in scored if _has_one_score(each.file)]:
            finding += f" All the scores of {listed(constant)} are equal, so it may be a truth that must be named."
        raise IncompleteError(finding, held=held, missing="the annotations")
    if len(others) > 2 and len(rest) > 1:
        raise _too_many(rest, "boxes without scores")
    return [[each, *rest] for each in scored] if len(scored) > 1 else [others]


def _has_one_score(file: BoxFile) -> bool:
    return file.score is not None and len(file.score) > 1 and file.score.min() == file.score.max()


def _without(sources: Sequence[Source], *taken: _Read | None) -> list[Source]:
    known = {plain_path(each.source.path) for each in taken if each}
    return [source for source in sources if plain_path(source.path) not in known]


def _stated_truth(stated: Source | Path, options: ImportOptions, progress: Progress) -> _Read:
    sources = [stated] if isinstance(stated, Source) else folder_sources(stated, options)
    if not sources:
        path = stated.path if isinstance(stated, Source) else stated
        raise InputError(
            f"The folder {plain_path(path).name} holds no annotations.",
            remedy("Check what ", OptionValue("truth"), " names."),
        )
    read = [_Read(source, source.read(options, progress)) for source in sources]
    truths = [each for each in read if not each.is_predictions] or read
    if len(truths) > 1:
        raise _too_many(truths, "truth")
    return truths[0]


def _fill_from_folders(
    others: list[_Read], truth: _Read | None, folders: Sequence[Path], options: ImportOptions, progress: Progress
) -> list[Path]:
    """Adds the folders' boxes, and gives the folders that are left for images.

    Labels often lie among the images, so those of a folder with images are read only if the truth or the
    predictions are lacking. A model's output folder has images too, but its predictions always count.
    """
    photos = []
    has_photos = {folder: _holds_photos(folder) for folder in folders}
    for folder in sorted(folders, key=has_photos.__getitem__):
        have = [*others, *filter(None, [truth])]
        if plain_path(folder) in (plain_path(each.source.path) for each in have):
            continue
        is_output, is_spare = holds_runs(folder), len(have) >= 2 and has_photos[folder]
        sources = [] if is_spare and not is_output else folder_sources(folder, options)
        read = [_Read(source, source.read(options, progress)) for source in _without(sources, *have)]
        if is_output and read and all(each.is_predictions for each in read):
            others += read
            continue
        if is_spare:
            read = []
        elif len(sources) > 1 or has_photos[folder]:
            read = [each for each in read if all(_complement(each, other) for other in have)] or (
                read if len(sources) == 1 else []
            )
        others += read
        photos += [] if read else [folder]
    return photos


def _holds_photos(folder: Path, levels: int = 2) -> bool:
    files, subfolders = folder_contents(folder)
    return any(map(is_photo, files)) or (
        levels > 0 and any(_holds_photos(each, levels - 1) for each in subfolders[:20])
    )


def _complement(first: _Read, second: _Read) -> bool:
    """Whether the two may be a truth and its predictions."""
    if plain_path(first.source.path) == plain_path(second.source.path):
        return False
    kinds = first.file.is_predictions, second.file.is_predictions
    if kinds == (False, False):
        return (first.name_leaning > 0) != (second.name_leaning > 0)
    return kinds != (True, True)


def _sides(truth: _Read | None, others: list[_Read], extras: list[Path]) -> tuple[_Read, _Read, list[Note]]:
    """The truth, the predictions, and a note if which is which was a guess."""
    every = [*others, *filter(None, [truth])]
    if len(every) < 2:
        if every and (own := every[0].file.own_predictions):
            return every[0], replace(every[0], file=own), []
        raise _incomplete(truth, others, extras)

    notes = []
    if truth is None or (truth.is_predictions and others[0].file.is_predictions is False):
        predictions, truth = sorted(every, key=_leaning, reverse=True)
        if not predictions.is_predictions:
            message = (
                f"{predictions.file.path.name} is taken for the predictions, and {truth.file.path.name} for the truth."
            )
            advice = remedy("If it is the other way round, name the truth with ", OptionValue("truth"), ".")
            notes.append(Note("truth-guessed", message, remedies=(advice,)))
    else:
        predictions = others[0]
        if truth.is_predictions:
            notes.append(Note("truth-scored", f"The truth, {truth.file.path.name}, has scores. They are not used."))
    return truth, replace(predictions, file=predictions.file.own_predictions or predictions.file), notes


def _leaning(read: _Read) -> tuple[int, int, int]:
    """How much it looks like the predictions: by its scores, then its name, then its format."""
    by_format = 1 if read.file.own_predictions or read.file.is_predictions is None else 0
    return read.is_predictions, read.name_leaning, by_format


def _too_many(several: Sequence[_Read], kind: str) -> InputError:
    names = listed(each.source.path.name for each in several)
    return InputError(f"{names} each hold {kind}.", remedy("Name the one truth with ", OptionValue("truth"), "."))


def _incomplete(truth: _Read | None, others: list[_Read], extras: list[Path]) -> IncompleteError:
    if not (lone := truth or next(iter(others), None)):
        name = plain_path(extras[0]).name if extras else "The folder"
        finding = (
            f"{name} holds no boxes, and is taken for the {'images' if extras and extras[0].is_dir() else 'names'}."
        )
        return IncompleteError(finding, held=extras, missing="the predictions and annotations")
    held = [*lone.source.paths, *extras]
    name = lone.source.path.name
    if lone.is_predictions or (not truth and lone.name_leaning > 1):
        return IncompleteError(f"{name} holds predictions.", held=held, missing="the annotations")
    return IncompleteError(f"{name} holds the truth.", held=held, missing="the predictions")
