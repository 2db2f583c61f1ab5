"""Which predicted class is which of the truth's: by name where both have names, else by id."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError, OptionError
from workbench.core.image_reading import ImageReading
from workbench.core.notes import Note
from workbench.core.options import ImportOptions
from workbench.core.reading_errors import ImageReadingError
from workbench.core.remedies import OptionValue, remedy
from workbench.readers.detection.box_file import BoxFile, ClassEntry, Id
from workbench.readers.detection.class_names import find_names, has_only_indices, read_names, with_names
from workbench.readers.detection.joining.id_mappings import variants_of
from workbench.readers.detection.joining.pairing import Pairing
from workbench.utils.arrays import Ints
from workbench.utils.text import listed, quoted


@dataclass(frozen=True, eq=False)
class ClassJoin:
    names: tuple[str, ...]  # the truth's, then the predicted ones that it lacks
    truth_ids: tuple[Id | None, ...]  # of the truth's classes
    truth_label: Ints  # of each box
    predicted_label: Ints
    counts: tuple[int, int]  # how many of the predicted classes joined, and how many there are
    boxes_by_class: tuple[tuple[str, int], ...]  # of the predictions, before any map of names
    names_files: tuple[Path, ...]
    notes: tuple[Note, ...]


@dataclass(frozen=True, eq=False)
class KnownClasses:
    """What a predicted class may be."""

    truth: BoxFile  # with its indices named, and its spellings merged
    find: Callable[[ClassEntry], int]  # gives a class's position in the truth, or -1
    by_id: Sequence[ClassEntry] | None  # what predicted ids stand for; None where classes join by name
    names_file: Path | None  # the list that those come from, if it is the predictions' own
    notes: Sequence[Note]


def known_classes(
    pairing: Pairing, options: ImportOptions, found_names: Sequence[Path], reading: ImageReading
) -> KnownClasses:
    """A list of classes that was found in a project serves if none is given, and none lies near the files."""
    predictions, options = pairing.predictions.file, options.for_file(reading.path)
    _check_count(pairing.truth.file, len(pairing.truth.file.classes))
    _check_count(predictions, len(predictions.classes))
    only_list = _only_list(found_names, pairing, options.encoding)
    truth, names_file = _named(pairing.truth.file, predictions, options, only_list)
    names_file = reading.names or names_file
    truth, notes = _merge_spellings(truth, options)
    by_id: Sequence[ClassEntry] | None = None
    if names_file:
        by_id = [ClassEntry(key, name) for key, name in read_names(names_file, options.encoding).items()]
    elif _joins_by_id(truth, predictions, is_stated=options.class_ids is not None):
        by_id = truth.classes
    return KnownClasses(truth, _finder(truth.classes, options), by_id, names_file, notes)


def join_classes(predictions: BoxFile, known: KnownClasses, reading: ImageReading) -> ClassJoin:
    truth, find, names_file, notes = known.truth, known.find, known.names_file, list(known.notes)
    mapped = dict(reading.label_map or ())
    entries = predictions.classes
    if known.by_id is not None:
        mapping = variants_of(reading.class_ids)[reading.class_ids_variant or 0]
        entry_of = {entry.id: entry for entry in known.by_id}
        entries = [entry_of.get(mapping(entry.id)) or ClassEntry(None, f"class {entry.id}") for entry in entries]
        positions = [-1 if entry.id is None else find(entry) for entry in entries]
    elif len(truth.classes) == len(entries) == 1 and not (truth.classes[0].name and entries[0].name):
        positions = [0]
        notes += _lone_class_note(truth, predictions)
    else:
        positions = [find(entry) for entry in entries]
        _ask_for_names(truth, predictions, positions)

    for index, entry in enumerate(entries):
        if entry.title in mapped:
            positions[index] = _mapped_position(entry.title, mapped[entry.title], known)

    boxes = np.bincount(predictions.label, minlength=len(entries))
    used = np.flatnonzero(boxes).tolist()
    unknown = [index for index in used if positions[index] < 0]
    for count, index in enumerate(unknown):
        positions[index] = len(truth.classes) + count
    _check_count(predictions, len(truth.classes) + len(unknown))
    if unknown:
        titles = listed(entries[index].name or entries[index].id for index in unknown)
        message = f"The truth lacks the predicted classes {titles}; their boxes are false positives."
        notes.append(Note("classes-unknown", message))
    predicted_label = np.array(positions, dtype=np.int32)[predictions.label]
    return ClassJoin(
        names=_distinct_names([*truth.classes, *(entries[index] for index in unknown)]),
        truth_ids=tuple(entry.id for entry in truth.classes),
        truth_label=truth.label,
        predicted_label=predicted_label,
        counts=(len(used) - len(unknown), len(used)),
        boxes_by_class=tuple((entries[index].title, int(boxes[index])) for index in used),
        names_files=tuple(dict.fromkeys(filter(None, (truth.names_file, names_file)))),
        notes=(*notes, *_unnamed_note(truth)),
    )


def _mapped_position(name: str, true_name: str, known: KnownClasses) -> int:
    """A class that is mapped to itself stays one of its own."""
    titles = [entry.title for entry in known.truth.classes]
    position = titles.index(true_name) if true_name in titles else known.find(ClassEntry(None, true_name))
    if position < 0 and true_name != name:
        problem = f"cannot be used: a predicted class of boxes must stand for one of {listed(titles, 12)}."
        raise OptionError("map", problem, f"{name}={true_name}")
    return position


def _check_count(file: BoxFile, count: int) -> None:
    if count > limits.MATRIX_CLASSES:
        raise InputError(
            f"{file.path.name}: {count:,} classes are past the limit of {limits.MATRIX_CLASSES:,}. "
            "Check the class column."
        )


def _only_list(found: Sequence[Path], pairing: Pairing, encoding: str) -> Path | None:
    """Returns the only list, or else the only one that has all the names in use. Darknet comes with several."""
    sides = pairing.truth.file, pairing.predictions.file
    if len(found) == 1:
        return found[0]
    in_use = {_folded(entry.name) for file in sides for entry in file.classes if entry.name}
    fitting = {}
    for path in found if in_use and any(map(has_only_indices, sides)) else ():
        with suppress(InputError):
            names = tuple(read_names(path, encoding).values())
            if in_use <= set(map(_folded, names)):
                fitting[names] = path
    return next(iter(fitting.values())) if len(fitting) == 1 else None


def _named(
    truth: BoxFile, predictions: BoxFile, options: ImportOptions, found: Path | None
) -> tuple[BoxFile, Path | None]:
    """The truth with its indices named, and the list that names the predicted ids if they have one of their own."""
    encoding, given = options.encoding, options.names
    is_indexed = truth.names_file is not None or has_only_indices(truth)
    needs_names = bool(predictions.classes) and has_only_indices(predictions)
    if is_indexed:
        source = truth.names_file or (None if given and not needs_names else find_names(truth.path, encoding) or found)
        # Beside a truth with a list of its own, a list of the same classes gives the model's order of them.
        if given and not (needs_names and source and _share_names(source, given, encoding)):
            source, given = given, None
        if source and source != truth.names_file:
            truth = with_names(truth, read_names(source, encoding), source)
    if not needs_names or given:
        return truth, given if needs_names else None
    has_ids = any(entry.id is not None for entry in truth.classes)
    if has_ids and not (predictions.path.is_dir() and any(entry.name for entry in truth.classes)):
        return truth, None
    own = find_names(predictions.path, encoding, above=not has_ids)
    return truth, own or (None if has_ids else find_names(truth.path, encoding) or found)


def _share_names(first: Path, second: Path, encoding: str) -> bool:
    ours, theirs = ({_folded(name) for name in read_names(path, encoding).values()} for path in (first, second))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _folded(name: str) -> str:
    """Single letters keep their case, which tells classes apart in character recognition."""
    name = unicodedata.normalize("NFC", name.strip())
    if len(name) == 1:
        return name
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", unicodedata.normalize("NFKC", name).casefold())


def _merge_spellings(truth: BoxFile, options: ImportOptions) -> tuple[BoxFile, list[Note]]:
    """Names that were typed box by box, such as "Cat" and "cat", are one class. It takes the commoner spelling."""
    if options.exact_labels or any(entry.id is not None or not entry.name for entry in truth.classes):
        return truth, []
    keys = [_folded(entry.title) for entry in truth.classes]
    boxes = np.bincount(truth.label, minlength=len(keys))
    kept = {keys[index]: truth.classes[index] for index in np.argsort(boxes, kind="stable").tolist()}
    position = {key: index for index, key in enumerate(sorted(kept))}
    label = np.array([position[key] for key in keys], dtype=np.int32)[truth.label]
    merged = [entry.title for entry, key in zip(truth.classes, keys, strict=True) if kept[key] != entry]
    message = f"In {truth.path.name}, {listed(merged)} joined a class of like spelling."
    advice = remedy(OptionValue("exact_labels"), " keeps them apart.")
    notes = [Note("labels-merged", message, remedies=(advice,))] if merged else []
    return replace(truth, classes=[kept[key] for key in position], label=label), notes


def _finder(classes: Sequence[ClassEntry], options: ImportOptions) -> Callable[[ClassEntry], int]:
    """Gives a class's position in the truth, or -1. Of two with one name, the later is no mere heading."""
    own = {entry: index for index, entry in enumerate(classes) if not entry.is_heading}
    exact = {entry.name or str(entry.id): index for index, entry in enumerate(classes)}
    loose = {} if options.exact_labels else {_folded(name): index for name, index in exact.items()}

    def find(entry: ClassEntry) -> int:
        name = entry.name or str(entry.id)
        return own.get(entry, exact.get(name, loose.get(_folded(name), -1)))

    return find


def _joins_by_id(truth: BoxFile, predictions: BoxFile, *, is_stated: bool) -> bool:
    if not all(any(entry.id is not None for entry in file.classes) for file in (truth, predictions)):
        return False
    return is_stated or not any(entry.name for entry in predictions.classes)


def _ask_for_names(truth: BoxFile, predictions: BoxFile, positions: Sequence[int]) -> None:
    if not len(predictions.label) or not len(truth.label):
        return
    for file, other in ((predictions, truth), (truth, predictions)):
        if file.classes == [ClassEntry()]:
            option = OptionValue("column", "predicted=NAME" if file is predictions else "truth=NAME")
            advice = remedy('Add a column "class", or name the one that holds them with ', option, ".")
            raise InputError(f"{file.path.name} names no classes, but {other.path.name} does.", advice)
        if has_only_indices(file) and not has_only_indices(other) and max(positions) < 0:
            raise ImageReadingError(
                f"{file.path.name} numbers its classes ({listed((entry.id for entry in file.classes), 3)}), but "
                f"{other.path.name} names them ({listed((entry.title for entry in other.classes), 3)}).",
                remedy(
                    "Give the names in the order of their numbers, a name a line, with ",
                    OptionValue("names", "FILE"),
                    ".",
                ),
            )


def _lone_class_note(truth: BoxFile, predictions: BoxFile) -> Iterator[Note]:
    """A lone number is taken for a lone name, though the model may have found something else."""
    (true,), (predicted,) = truth.classes, predictions.classes
    if ClassEntry() not in (true, predicted) and true.id != predicted.id:
        ours, theirs = (quoted(entry.name) if entry.name else entry.id for entry in (true, predicted))
        message = f"Each file has one class, so the class {theirs} of {predictions.path.name} is taken for {ours}."
        advice = remedy("If they may differ, name the numbered classes with ", OptionValue("names", "FILE"), ".")
        yield Note("class-guessed", message, remedies=(advice,))


def _unnamed_note(truth: BoxFile) -> Iterator[Note]:
    if truth.names_file and (unnamed := [entry.id for entry in truth.classes if entry.name is None]):
        message = f"{truth.names_file.name} has no name for the classes {listed(unnamed)} of {truth.path.name}."
        advice = remedy("Check that it is their list, or give another with ", OptionValue("names"), ".")
        yield Note("classes-unnamed", message, remedies=(advice,))


def _distinct_names(entries: Sequence[ClassEntry]) -> tuple[str, ...]:
    """Where names recur, a heading gives way to the class that has the boxes."""
    names: dict[str, int] = {}
    for index in sorted(range(len(entries)), key=lambda index: entries[index].is_heading):
        name = entries[index].title
        while name in names:
            name = f"{name} ({'predicted' if entries[index].id is None else entries[index].id})"
        names[name] = index
    return tuple(sorted(names, key=names.__getitem__))
