"""Which of the images that were given or found may be true label images, and which are predictions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.options import ImportOptions, Split
from workbench.core.reading_errors import IncompleteError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.files import plain_path
from workbench.readers.name_patterns import pattern_pairs
from workbench.readers.path_words import is_photo_folder, leaning, trust_as_truth
from workbench.readers.project import Folder, Given, merged_sets, recurring_names
from workbench.readers.segmentation import cityscapes
from workbench.readers.segmentation.label_sets import LabelSet
from workbench.utils.text import listed

_FOR_THE_EYE = re.compile(r"colou?r|instance|overlay|vis|blend", re.IGNORECASE)
# Such a folder numbers the objects, and not their classes.
_OF_INSTANCES = re.compile(r"^(segmentation.?object|instances?(.?(masks?|ids))?)$", re.IGNORECASE)
_UNPAIRED = "No image there has the name of a true one."
_MOST_PLOTS = 8  # a folder of results with so few images may hold only plots
_NEARLY_AS_MANY = 0.9


@dataclass(frozen=True, eq=False)
class Match:
    """A truth whose names pair with those of some predictions."""

    truth: LabelSet
    patterns: tuple[str, str]
    count: int


@dataclass(frozen=True, eq=False)
class LabelModel:
    labels: LabelSet
    pattern: str  # of its files, if its folder holds those of several models
    truths: Sequence[LabelSet]  # that it may belong to
    matches: Sequence[Match] = ()  # none if its names are its own


@dataclass
class LabelSides:
    """Either side may be empty."""

    truths: list[LabelSet]
    models: list[LabelModel]
    folders: Sequence[Folder]
    photos: Path | None  # these two were given
    names: Path | None
    every: Sequence[LabelSet] = ()  # whatever part they play
    notes: list[Note] = field(default_factory=list)
    left_out: dict[LabelSet, str] = field(default_factory=dict)  # named as predictions, each with its warning
    paths: Sequence[Path] = ()  # that were given, if they lack the predictions

    @property
    def true_labels(self) -> list[LabelSet]:
        """The sets that are stated or named as a truth, the likeliest first."""
        # The name of the folder above one that was given says too little.
        named = [own for own in self.truths if own.leaning < (0 if own.root else -1) or own not in self.every]
        # Roboflow keeps each photo beside its mask.
        named = named or [own for own in self.truths if own.leaning <= 0 and (own.path / "_classes.csv").is_file()]
        return sorted(named, key=lambda own: (-trust_as_truth(own.path, own.root), own.split is Split.TRAIN))


def label_sides(
    given: Given, files: Sequence[Path], options: ImportOptions, readings: Sequence[ImageReading]
) -> LabelSides:
    """Returns the sides of the folders and the lone image `files`."""
    stated = options.truth
    folders, by_path = _sets_by_path(given, files, stated)
    photos = next((root for root in given.folders if not by_path[root]), None)
    others = [labels for path, own in by_path.items() if path != stated for labels in own]
    sides = LabelSides([], [], folders, photos, options.names or given.names, every=others)
    if stated:
        sides.truths, predicted = _beside_stated_truth(by_path.get(stated, []), others)
    else:
        sides.truths, predicted = _by_their_names(others, readings, sides.notes)
    unpaired = _add_models(sides, predicted, options)

    has_pairs = any(model.matches for model in sides.models)
    if not stated and not has_pairs and (stacks := _stacks_in(folders)):
        sides.truths, predicted = stacks
        sides.models = [LabelModel(stack, "", sides.truths) for stack in predicted]
    else:
        sides.left_out = {labels: _UNPAIRED if len(labels.files) > _MOST_PLOTS else "" for labels in unpaired}
    return sides


def _sets_by_path(
    given: Given, files: Sequence[Path], stated: Path | None
) -> tuple[list[Folder], dict[Path, list[LabelSet]]]:
    """Returns all the folders that were looked into, and the sets of label images at each path that was given."""
    roots = [root for root in dict.fromkeys((*given.folders, stated)) if root and root.is_dir()]
    folders = [folder for root in roots for folder in given.below(root)]
    recurring = recurring_names(folders)
    by_path = {root: _sets_in(given.below(root), recurring, is_truth=root == stated) for root in roots}
    for file in (*files, stated):
        if file and file.is_file():
            by_path[file] = _as_labels([LabelSet(file, [file], None)])
    return folders, by_path


def _beside_stated_truth(stated: list[LabelSet], others: list[LabelSet]) -> tuple[list[LabelSet], list[LabelSet]]:
    """Returns what may be the truth, and what may be predictions."""
    truths = [labels for labels in stated if labels.leaning <= 0] or stated
    # The truth may have been found again in a project that was given too.
    same = {plain_path(labels.path): labels for labels in stated}
    others = [same.get(plain_path(labels.path), labels) for labels in others]
    predicted = [labels for labels in others if labels.root is None or labels.leaning >= 0]
    return truths, predicted or others or stated


def _add_models(sides: LabelSides, predicted: Sequence[LabelSet], options: ImportOptions) -> list[LabelSet]:
    """Gives the sides their models, and returns the sets that are named as predictions but pair with no truth."""
    unpaired = []
    for labels in dict.fromkeys(predicted):
        models = list(_models_in(labels, sides.truths, options))
        sides.models += models
        if not models and labels.leaning > 0:
            unpaired.append(labels)
    truths = [truth for truth in sides.truths if truth.leaning < 0 or truth not in predicted]
    if not sides.models and unpaired and truths:
        # Their names are their own, so it takes a question to pair them.
        largest = max(unpaired, key=lambda labels: len(labels.files))
        sides.truths, sides.models = truths, [LabelModel(largest, "", truths)]
        unpaired.remove(largest)
    return unpaired


def _sets_in(folders: Sequence[Folder], recurring: set[str], *, is_truth: bool) -> list[LabelSet]:
    root = folders[0].root
    images = {
        folder.path: folder.images
        for folder in folders
        if folder.images and (folder.path == root or not is_photo_folder(folder.path.name) or _is_output(folder))
    }
    images = {path: files for path, files in images.items() if path == root or not _OF_INSTANCES.search(path.name)}
    merged = merged_sets(images, root, recurring.__contains__, is_truth=is_truth)
    return _as_labels([LabelSet(path, files, None if path == root else root) for path, files in merged.items()])


def _stacks_in(folders: Sequence[Folder]) -> tuple[list[LabelSet], list[LabelSet]] | None:
    """Returns the true and the predicted TIFF files, if both sides have some that each are a whole set."""
    stacks = _as_labels(
        [
            LabelSet(file, [file], folder.root)
            for folder in folders
            for file in (folder.images if len(folder.images) <= _MOST_PLOTS else ())
            if file.suffix.lower() in (".tif", ".tiff") and leaning([file.stem])
        ]
    )
    truths, models = [own for own in stacks if own.leaning < 0], [own for own in stacks if own.leaning > 0]
    return (truths, models) if truths and models else None


def _is_output(folder: Folder) -> bool:
    return leaning(folder.path.relative_to(folder.root).parts) > 0


def _as_labels(sets: Sequence[LabelSet]) -> list[LabelSet]:
    return [labels for labels in sets if labels.has_labels_among(labels.files)]


def _by_their_names(
    sets: Sequence[LabelSet], readings: Sequence[ImageReading], notes: list[Note]
) -> tuple[list[LabelSet], list[LabelSet]]:
    """Returns what may be the truth, and what may be predictions. One folder may hold both."""
    if readings:
        known = {plain_path(reading.truth_path) for reading in readings if reading.truth_path}
        if truths := [labels for labels in sets if plain_path(labels.path) in known]:
            return truths, [labels for labels in sets if labels.leaning >= 0 or labels in truths or not labels.root]
    given = [labels for labels in sets if labels.root is None]
    if len(given) == len(sets) > 1:
        # Of equals, the last is the truth, as on the command line.
        truth, second, *_ = sorted(given, key=lambda labels: (labels.leaning, -given.index(labels)))
        if truth.leaning == second.leaning:
            advice = remedy("Name the truth with ", OptionValue("truth"), ".")
            if len(given) > 2:
                raise InputError(f"{listed(labels.title for labels in given)} each hold label images.", advice)
            message = f"{second.title} is taken for the predictions, and {truth.title} for the truth."
            notes.append(Note("truth-guessed", message, remedies=(advice,)))
        return [truth], [labels for labels in given if labels is not truth]
    return list(sets), list(sets)


def _models_in(labels: LabelSet, truths: Sequence[LabelSet], options: ImportOptions) -> Iterator[LabelModel]:
    """Yields the folder as one model, as one for each kind of its files, or not at all if it holds no predictions."""
    is_stated = options.truth is not None
    is_given = labels.root is None and labels not in truths
    possible = [truth for truth in truths if is_stated or is_given or truth is labels or _is_truer(truth, labels)]
    stated_pairs = options.for_file(labels.path).pair
    if stated_pairs and stated_pairs.patterns and (is_given or labels.leaning >= 0 or len(truths) == 1):
        yield LabelModel(labels, "", possible)
        return
    matches = [match for truth in possible for match in _matches(truth, labels, is_stated=is_stated)]
    if not matches:
        yield from [LabelModel(labels, "", possible)] if is_given else ()
        return
    first = max(matches, key=lambda match: match.count)
    kinds = [
        match.patterns[1] for match in matches if (match.truth, match.patterns[0]) == (first.truth, first.patterns[0])
    ]
    for pattern in kinds if len(kinds) > 1 else ():
        yield LabelModel(labels, pattern, possible, [match for match in matches if match.patterns[1] == pattern])
    if len(kinds) == 1:
        yield LabelModel(labels, "", possible, matches)


def _is_truer(truth: LabelSet, labels: LabelSet) -> bool:
    return truth.leaning <= 0 <= labels.leaning and truth.leaning != labels.leaning


def _matches(truth: LabelSet, labels: LabelSet, *, is_stated: bool) -> list[Match]:
    """Returns the ways in which most label images of the two pair, without those that the names speak against."""
    matches: list[Match] = []
    seen: list[list[tuple[int, int]]] = []
    is_meant = is_stated or (labels.root is None and labels.leaning == 0 and leaning(labels.names[-1:]) <= 0)
    for patterns, places in pattern_pairs(truth.cores, labels.cores).items():
        if matches and len(places) < _NEARLY_AS_MANY * matches[0].count:
            break
        is_new = not any(set(places) <= set(earlier) for earlier in seen)
        if not is_new or (truth is labels and not _are_two_sides(patterns, places, is_stated, is_meant)):
            continue
        seen.append(places)
        true_files, files = [truth.files[true] for true, _ in places], [labels.files[own] for _, own in places]
        if (
            _pairs_most(truth, labels, patterns, len(places))
            and truth.are_labels(true_files)
            and labels.are_labels(files)
        ):
            matches.append(Match(truth, patterns, len(places)))
    matches = _preferred(matches, [_truthlikeness(match.patterns[0]) for match in matches])
    return _preferred(matches, [_likeness_to_predictions(match.patterns[1]) for match in matches])


def _pairs_most(truth: LabelSet, labels: LabelSet, patterns: tuple[str, str], count: int) -> bool:
    """A few numbers are the same on both sides by chance, once the words around them are dropped."""
    return patterns[0] == patterns[1] or 2 * count > min(len(labels.cores[patterns[1]]), len(truth.cores[patterns[0]]))


def _are_two_sides(
    patterns: tuple[str, str], places: Sequence[tuple[int, int]], is_stated: bool, is_meant: bool
) -> bool:
    """Returns whether two kinds of files in one folder may be the truth and the predictions."""
    true, predicted = (leaning([pattern]) for pattern in patterns)
    is_named_so = predicted > true and (predicted > 0 or (is_stated and true < 0))
    return all(first != second for first, second in places) and (is_named_so or (is_meant and predicted == true))


def true_pattern(labels: LabelSet) -> str:
    """Returns the pattern of the true label images in a folder, which may hold several files for each image."""
    kinds = {pattern: [labels.files[place] for place in places.values()] for pattern, places in labels.cores.items()}
    return max(kinds, key=lambda kind: (labels.are_labels(kinds[kind]), *_truthlikeness(kind), len(kinds[kind])))


def _truthlikeness(pattern: str) -> tuple[bool, ...]:
    return (
        cityscapes.is_truth(pattern),
        not cityscapes.has_training_ids(pattern),
        not _FOR_THE_EYE.search(pattern),
        leaning([pattern]) <= 0,
        leaning([pattern]) < 0,
    )


def _likeness_to_predictions(pattern: str) -> tuple[bool, ...]:
    return leaning([pattern]) >= 0, not _FOR_THE_EYE.search(pattern), leaning([pattern]) > 0


def _preferred(matches: Sequence[Match], ranks: Sequence[tuple[bool, ...]]) -> list[Match]:
    return [match for match, rank in zip(matches, ranks, strict=True) if rank == max(ranks)]


def incomplete(sides: LabelSides, given: Sequence[Path], options: ImportOptions) -> InputError:
    """Returns the error that asks for the side that is lacking."""
    sets = [*sides.truths, *(model.labels for model in sides.models)]
    paths = [path for path in dict.fromkeys((*given, options.truth)) if path]
    holders = {labels.root or labels.path for labels in sets}
    photos = [plain_path(path).name for path in paths if path not in holders and plain_path(path) not in holders]
    if photos and (not sets or options.task or options.truth):
        return InputError(
            f"{listed(photos)} holds no label images, but at most images with many colours, as photos have. Label "
            "images have one value or colour for each class: save them as PNG, without blending or smoothing."
        )
    is_truth = bool(sides.truths) and (options.truth is not None or min(labels.leaning for labels in sets) < 0)
    finding = f"{sets[0].title} holds label images." if sets else "No label images were given."
    return IncompleteError(finding, held=paths, missing="the predictions" if is_truth else "the true label images")
