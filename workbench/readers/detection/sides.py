"""Which of the boxes that were given or found may be the truth, and which are predictions."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path, PureWindowsPath

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Split
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_input import BoxInput
from workbench.readers.detection.project_sources import FoundBoxes, boxes_in
from workbench.readers.detection.sources import (
    TEXT,
    FileFormat,
    Source,
    grouped,
    is_data_set,
    with_listed_splits,
    with_splits_apart,
)
from workbench.readers.files import plain_path
from workbench.readers.path_words import is_photo_folder, leaning_of, natural_order
from workbench.readers.project import Folder, Given, folders_in, recurring_names
from workbench.utils.progress import Progress

_SPLITS_FIRST = (Split.VALIDATION, Split.TEST, None, Split.TRAIN)
_FOLDERS_SNIFFED = 20
_FEWEST_FILES_OF_A_SET = 3


@dataclass
class BoxSides:
    """Either side may be empty."""

    truths: list[BoxInput]  # of which each model has one, the likeliest first
    models: list[BoxInput]
    folders: Sequence[Folder]  # all that were looked into
    photos: Path | None = None  # these two were given
    names: Path | None = None
    found_names: Sequence[Path] = ()
    notes: list[Note] = field(default_factory=list)
    faults: dict[Path, InputError] = field(default_factory=dict)  # of what was found, but cannot be read

    @property
    def are_whole(self) -> bool:
        """Whether both sides have more than what may be a log or a list."""
        return all(any(not is_stray(boxes.source) for boxes in side) for side in (self.truths, self.models))

    @property
    def has_only_labels(self) -> bool:
        has_truth = any(not is_stray(truth.source) for truth in self.truths)
        has_unread_predictions = any(leaning_of(path) > 0 for path in self.faults)
        return has_truth and not has_unread_predictions and all(is_stray(model.source) for model in self.models)

    @property
    def has_any(self) -> bool:
        return bool(self.faults) or any(not is_stray(boxes.source) for boxes in (*self.truths, *self.models))


def box_sides(
    given: Given,
    sources: Sequence[Source],
    stated: Source | Path | None,
    options: ImportOptions,
    readings: Sequence[ImageReading],
    progress: Progress,
) -> BoxSides:
    """Returns the sides of the files of boxes and the folders that were given. `stated` is the truth that was named."""
    roots = [root for root in dict.fromkeys((*given.folders, stated)) if isinstance(root, Path)]
    found = {root: boxes_in(given.below(root), options) for root in roots}
    folders = [folder for root in roots for folder in given.below(root)]
    found_names = [names for boxes in found.values() for names in boxes.names]
    sides = BoxSides([], [], folders, names=given.names, found_names=found_names)
    inputs = _Inputs(options, progress)

    chosen = [split for source in grouped(sources, options) for split in with_splits_apart(source, options)]
    of_truth = with_splits_apart(stated, options) if isinstance(stated, Source) else []
    is_part = _test_of_parts(folders, [*chosen, *of_truth], found.values(), inputs)
    if isinstance(stated, Path):
        of_truth = found[stated].sources(is_part, is_truth=True)
        _check_holds_annotations(of_truth, found[stated])

    others, sides.photos = _sources_and_photos(given, found, is_part, chosen, of_truth)
    if of_truth:
        of_truth = [split for source in of_truth for split in with_listed_splits(source, options)]
        _with_stated_truth(sides, inputs.each(of_truth), inputs.each(_with_splits_of_truths(others, options)))
    else:
        _with_truth_guessed(sides, inputs.each(_with_splits_of_truths(others, options)), readings)
    if not sides.models and sides.truths and _holds_both(sides.truths[0]):
        sides.models = sides.truths[:1]
    sides.truths.sort(key=_likeliness_as_truth)
    return sides


def holds_boxes(root: Path, options: ImportOptions) -> bool:
    """Returns whether its first few folders do. Beside a table it may be a large tree of images."""
    found = boxes_in(list(islice(folders_in(root), _FOLDERS_SNIFFED)), options)
    return any(not is_stray(source) for source in found.sources(lambda name: False, is_truth=False))


class _Inputs:
    """Gives one input for each source, however often it was given or found."""

    def __init__(self, options: ImportOptions, progress: Progress) -> None:
        self._options, self._progress = options, progress
        self._known: dict[tuple[Path, str, str], BoxInput] = {}

    def of(self, source: Source) -> BoxInput:
        key = plain_path(source.path), source.format.name, source.split_key
        return self._known.setdefault(key, BoxInput(source, self._options, self._progress))

    def each(self, sources: Sequence[Source]) -> list[BoxInput]:
        return list(dict.fromkeys(map(self.of, sources)))


def _test_of_parts(
    folders: Sequence[Folder], given: Sequence[Source], found: Iterable[FoundBoxes], inputs: _Inputs
) -> Callable[[str], bool]:
    """Returns a test of whether a folder of that name is only a part of a set, as one camera's is."""
    whole = [*given, *(source for boxes in found for source in boxes.whole)]
    recurring = recurring_names(folders)

    @cache
    def named_by_files() -> set[str]:
        return {name for boxes in inputs.each(whole) for name in _folders_named_in(boxes)}

    return lambda name: name in recurring or name in named_by_files()


def _sources_and_photos(
    given: Given,
    found: Mapping[Path, FoundBoxes],
    is_part: Callable[[str], bool],
    chosen: Sequence[Source],
    of_truth: Sequence[Source],
) -> tuple[list[Source], Path | None]:
    """Returns the `chosen` sources with those in the given folders, and the first folder that only gives images."""
    by_root = {root: found[root].sources(is_part, is_truth=False) for root in given.folders}
    sources, photo_folders = list(chosen), []
    for root, own in by_root.items():
        if _is_for_its_images(root, own, given.below(root), chosen, of_truth, by_root):
            photo_folders.append(root)
        else:
            sources += _in_order(own)
    faults = [fault for root in given.folders for fault in found[root].faults]
    if faults and not sources:
        raise faults[0]
    return sources, next(iter(photo_folders), None)


def _with_splits_of_truths(sources: Sequence[Source], options: ImportOptions) -> list[Source]:
    """Returns the sources, with each that is named as a truth parted into the splits that its project lists."""
    parted = []
    for source in sources:
        parted += with_listed_splits(source, options) if source.leaning < 0 else [source]
    return parted


def _folders_named_in(boxes: BoxInput) -> Collection[str]:
    if (_is_surely_a_truth(boxes) and boxes.source.root) or boxes.fault:
        return ()  # it is not worth reading yet
    return {part for image in boxes.likeliest.images for part in PureWindowsPath(image.title).parts[:-1]}


def _check_holds_annotations(sources: Sequence[Source], found: FoundBoxes) -> None:
    if not sources:
        advice = remedy("Check what ", OptionValue("truth"), " names.")
        nothing = InputError(f"The folder {plain_path(found.root).name} holds no annotations.", advice)
        raise found.faults[0] if found.faults else nothing


def _in_order(sources: Sequence[Source]) -> list[Source]:
    return sorted(
        sources,
        key=lambda source: natural_order(
            source.path.parent / source.path.stem if source.path.is_file() else source.path
        ),
    )


def _is_for_its_images(
    root: Path,
    own: Sequence[Source],
    folders: Sequence[Folder],
    chosen: Sequence[Source],
    of_truth: Sequence[Source],
    by_root: dict[Path, list[Source]],
) -> bool:
    """Labels often lie among the images, and count only if the truth or the predictions are lacking without them."""
    if not own:
        return True
    elsewhere = {source.path for source in chosen} | {other for other in by_root if other != root and by_root[other]}
    is_among_images = [source.path for source in own] == [root] and len(folders[0].images) * 2 > len(own[0].files)
    return is_among_images and own[0].leaning <= 0 and len(elsewhere) + bool(of_truth) > 1


def _is_surely_a_truth(boxes: BoxInput) -> bool:
    """A training split is large, and seldom needed."""
    source = boxes.source
    return is_data_set(source) or bool(source.split_key) or (source.split is Split.TRAIN and source.leaning < 0)


def _readable(sides: BoxSides, inputs: Sequence[BoxInput]) -> list[BoxInput]:
    """Returns those that can be read. The fault of one that was given itself, or that is alone, is raised."""
    readable = []
    for boxes in inputs:
        fault = None if _is_surely_a_truth(boxes) else boxes.fault
        if fault is None:
            readable.append(boxes)
        elif _was_given(boxes) or len(inputs) == 1:
            raise fault
        elif not is_stray(boxes.source):
            sides.faults[boxes.path] = fault
    return readable


def is_stray(source: Source) -> bool:
    """Returns whether it may be no boxes at all, but a log or a list that lies about in a project."""
    is_few_files = source.format is TEXT and source.path.is_dir() and len(source.files) < _FEWEST_FILES_OF_A_SET
    return source.root is not None and is_few_files and source.path.name.lower() not in ("labels", "gt", "det")


def _has_scores(boxes: BoxInput) -> bool:
    return not _is_surely_a_truth(boxes) and bool(boxes.likeliest.is_predictions)


def _lies_beside_images(boxes: BoxInput) -> bool:
    """As the labels of a data set do, whatever the folders above them are called."""
    return any((boxes.path.parent / name).is_dir() for name in ("images", "JPEGImages")) and boxes.source.leaning < 2


def _is_named_as_predictions(boxes: BoxInput) -> bool:
    if _is_surely_a_truth(boxes) or _lies_beside_images(boxes):
        return False
    # Detectron2 writes a copy of the truth among its outputs, so such a file needs a name of its own.
    may_be_a_copy = isinstance(boxes.source.format, FileFormat) and boxes.likeliest.is_predictions is False
    return boxes.source.leaning > (1 if may_be_a_copy or not boxes.source.root else 0)


def _with_stated_truth(sides: BoxSides, stated: list[BoxInput], others: list[BoxInput]) -> None:
    stated = _readable(sides, stated)
    unscored = [boxes for boxes in stated if not _has_scores(boxes)]
    sides.truths = [boxes for boxes in unscored if not _is_named_as_predictions(boxes)] or unscored or stated
    others = _readable(sides, _without(others, sides.truths))
    if len({boxes.path for boxes in others}) > 1:
        others = _without_data_sets(sides, others)
    sides.models = list(filter(_is_meant_as_predictions, _without(others or stated, sides.truths)))
    if not sides.models:
        sides.models = [boxes for boxes in others if boxes.source.leaning >= 0 and not _is_surely_a_truth(boxes)]
    if len(sides.truths) == 1 and _has_scores(sides.truths[0]) and sides.models:
        _settle_scored_truth(sides)


def _is_meant_as_predictions(boxes: BoxInput) -> bool:
    return _was_given(boxes) or _has_scores(boxes) or _is_named_as_predictions(boxes)


def _settle_scored_truth(sides: BoxSides) -> None:
    """The two sides change places if they were plainly mixed up. Otherwise a note says that the scores go unused."""
    if len(sides.models) == 1 and sides.models[0].likeliest.is_predictions is False:
        sides.truths, sides.models = sides.models, sides.truths
    else:
        message = f"The truth, {sides.truths[0].path.name}, has scores. They are not used."
        sides.notes.append(Note("truth-scored", message))


def _was_given(boxes: BoxInput) -> bool:
    """Returns whether the user named it, and not only a folder above it."""
    return boxes.source.root is None


def _without(inputs: Sequence[BoxInput], unwanted: Collection[BoxInput]) -> list[BoxInput]:
    return [boxes for boxes in inputs if boxes not in unwanted]


def _at_any(inputs: Sequence[BoxInput], paths: Sequence[Path | None]) -> list[BoxInput]:
    return [boxes for boxes in inputs if any(map(boxes.is_at, paths))]


def _without_data_sets(sides: BoxSides, inputs: list[BoxInput]) -> list[BoxInput]:
    """Beside a truth and predictions, a data.yaml that was given is there for its names."""
    data_sets = [boxes for boxes in inputs if is_data_set(boxes.source) and _was_given(boxes)]
    if data_sets:
        sides.names = sides.names or data_sets[0].path
    return _without(inputs, data_sets)


def _holds_both(boxes: BoxInput) -> bool:
    return not _is_surely_a_truth(boxes) and boxes.has_own_predictions


def _with_truth_guessed(sides: BoxSides, inputs: list[BoxInput], readings: Sequence[ImageReading]) -> None:
    """What an earlier Reading says comes first, then whether the boxes have scores, and then their names."""
    inputs = _readable(sides, inputs)
    known_truths = _at_any(inputs, [reading.truth_path for reading in readings])
    known_models = _at_any(inputs, [reading.path for reading in readings if reading.path != reading.truth_path])
    unknown = _without(inputs, [*known_truths, *known_models])
    scored = [*known_models, *filter(_has_scores, unknown)]
    guessed = _predictions_without_scores(_without(unknown, scored), scored, known_truths)

    models = [*scored, *guessed]
    truths = _without(inputs, _without(models, known_truths))
    given = list(filter(_was_given, truths))
    if not all(is_data_set(boxes.source) for boxes in given):
        given = _without_data_sets(sides, given)
    sides.truths = given or truths
    sides.models = [boxes for boxes in inputs if boxes in models]
    is_a_guess = guessed and not scored and not known_truths
    if is_a_guess and sides.truths and _was_given(guessed[0]):
        sides.notes.append(_note_on_guess(guessed[0], sides.truths[0]))


def _predictions_without_scores(
    unscored: list[BoxInput], scored: Sequence[BoxInput], known_truths: Sequence[BoxInput]
) -> list[BoxInput]:
    """Returns those of the `unscored` that are taken for predictions."""
    named = list(filter(_is_named_as_predictions, unscored))
    leaves_no_truth = named == unscored and not known_truths
    if named and leaves_no_truth and (scored or len(named) > 1):
        named.remove(min(reversed(named), key=_likeliness_as_predictions))
    if scored or named:
        return named
    if known_truths:
        return list(filter(_was_given, unscored))
    model = _likeliest_model(unscored)
    return [model] if model else []


def _note_on_guess(model: BoxInput, truth: BoxInput) -> Note:
    message = f"{model.path.name} is taken for the predictions, and {truth.path.name} for the truth."
    advice = remedy("If it is the other way round, name the truth with ", OptionValue("truth"), ".")
    return Note("truth-guessed", message, remedies=(advice,))


def _likeliest_model(inputs: Sequence[BoxInput]) -> BoxInput | None:
    """Returns the one of two sets without scores that is the predictions, or None if both may be truths."""
    if len({boxes.path for boxes in inputs}) != 2:
        return None
    model = max(inputs, key=_likeliness_as_predictions)
    if is_data_set(model.source) or is_stray(model.source):
        return None
    if _was_given(model):
        return model
    is_plain = model.source.leaning == 0 and model.source.split is None and not is_photo_folder(model.path.name)
    is_truth_named = all(boxes.source.leaning < 0 for boxes in inputs if boxes is not model)
    return model if is_plain and is_truth_named and model.likeliest.is_predictions is None else None


def _likeliness_as_predictions(boxes: BoxInput) -> tuple[bool, int, bool]:
    """By its name, and then by its format."""
    if _is_surely_a_truth(boxes):
        return False, 0, False
    file = boxes.likeliest
    return True, boxes.source.leaning + (file.score is not None), _holds_both(boxes) or file.is_predictions is None


def _likeliness_as_truth(boxes: BoxInput) -> tuple[object, ...]:
    """Sorts the likeliest first. A file for all images says more of them than a folder of labels does."""
    source = boxes.source
    is_whole = isinstance(source.format, FileFormat)
    return is_stray(source), _SPLITS_FIRST.index(source.split), not is_data_set(source), not is_whole
