"""Counting the pixels of each model's label images against the truth's."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from workbench.core import limits
from workbench.core.errors import InputError, OptionError
from workbench.core.images import NO_CLASS, Images, LabelCoding, LabelFile
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import ClassIds, ImportOptions
from workbench.core.remedies import OptionValue, remedy
from workbench.core.segmentation import PixelCounts, SegmentationDataset, SegmentationRun
from workbench.readers.detection.class_names import find_names
from workbench.readers.files import files_below, plain_path
from workbench.readers.photos import is_photo
from workbench.readers.segmentation.class_names import named_classes
from workbench.readers.segmentation.folders import FilePairs, LabelFolders, paired_files, photo_folder
from workbench.readers.segmentation.label_images import COLOUR, paired_codes, read_label_image
from workbench.readers.segmentation.label_values import Side, colour_name, label_values
from workbench.readers.unanswered import absent_items_that_count, are_compared
from workbench.utils.arrays import Bools, Ints
from workbench.utils.parallel import in_parallel
from workbench.utils.progress import Progress
from workbench.utils.text import counted, listed

_LoneFiles = tuple[list[Path], list[Path]]  # those of the truth and of the predictions that take no part
_NO_CODE = -1
_BY_FAR = 4  # times as many right pixels under a shift of the values as without it


@dataclass(frozen=True, eq=False)
class _Counted:
    """One pair of images. Without a prediction, every predicted code is `_NO_CODE`."""

    size: tuple[int, int]  # width and height
    codes: tuple[Ints, Ints]  # the true and the predicted code of each cell
    pixels: Ints
    palettes: tuple[tuple[int, ...], tuple[int, ...]]
    is_lossy: tuple[bool, bool]


def segmentation_runs(folders: LabelFolders, options: ImportOptions, progress: Progress) -> list[SegmentationRun]:
    """Returns a run for each model. Raises `InputError`, with the file's name, for images that do not fit."""
    if options.splits:
        raise OptionError("split", "cannot be used: it takes tables. Open each split's label images on their own.")
    every = [paired_files(folders.truth, model) for model in folders.models]
    runs = []
    for model, pairs in zip(folders.models, every, strict=True):
        has = pairs.is_answered
        peer_has = np.logical_or.reduce([other.is_answered for other in every if are_compared(has, other.is_answered)])
        counts = absent_items_that_count(~has, peer_has, empty=0, listed=int(has.sum()), missing=options.missing)
        runs.append(_run(folders, model, pairs, has | counts, options.for_file(model), progress))
    return runs


def _run(
    folders: LabelFolders, model: Path, pairs: FilePairs, is_kept: Bools, options: ImportOptions, progress: Progress
) -> SegmentationRun:
    homes, kept = (plain_path(folders.truth).name, plain_path(model).name), np.flatnonzero(is_kept).tolist()
    left_out = np.flatnonzero(~is_kept).tolist()
    lone = [pairs.truths[place] for place in left_out], pairs.lone_predictions

    def count(done: int) -> _Counted:
        progress(f"Reading {homes[1]}", done / len(kept))
        return _counted(pairs.truths[kept[done]], pairs.predictions[kept[done]], homes)

    images = in_parallel(count, range(len(kept)), 10_000 * len(kept))
    sides = _side(images, 0, homes[0]), _side(images, 1, homes[1])
    values = label_values(*sides, options)
    codes = [np.concatenate([counted_image.codes[at] for counted_image in images]) for at in (0, 1)]
    places = [np.searchsorted(side.codes, own) for side, own in zip(sides, codes, strict=True)]
    truth, predicted, is_answered = values.truth[places[0]], values.predicted[places[1]], codes[1] != _NO_CODE
    image = np.repeat(np.arange(len(images)), [len(each.pixels) for each in images])
    pixels, is_counted = np.concatenate([each.pixels for each in images]), truth != values.ignore_label
    if not is_counted.any():
        advice = remedy("Name another with ", OptionValue("ignore_label"), ".")
        raise InputError(f"Every pixel of {homes[0]} has the ignore label, {values.ignore_label}.", advice)
    present = set(np.unique(np.r_[truth[is_counted], predicted[is_counted & is_answered]]).tolist()) - {
        values.ignore_label
    }
    _check_classes(len(present), " and ".join(homes))
    names_file = folders.names or find_names(folders.truth, options.encoding)
    names, name_notes = named_classes(present, values.ignore_label, names_file, options.encoding)
    index = {value: place for place, value in enumerate(names)}
    codings = [
        LabelCoding(side.codes, np.array([index.get(value, NO_CLASS) for value in own.tolist()]))
        for side, own in zip(sides, (values.truth, values.predicted), strict=True)
    ]
    true_class, predicted_class = (coding.classes[own[is_counted]] for coding, own in zip(codings, places, strict=True))
    predicted_class = np.where((predicted_class == NO_CLASS) | ~is_answered[is_counted], len(names), predicted_class)
    folder, image_names = photo_folder(folders, [pairs.names[place] for place in kept])
    files = (filter(None, (pairs.truths[place], pairs.predictions[place])) for place in kept)
    label_files = [tuple(map(LabelFile, own, codings)) for own in files]
    is_compared = is_counted & is_answered
    sizes = np.array([each.size for each in images], dtype=float)
    ignored = int(pixels[~is_counted].sum())
    facts = [f'truth "{homes[0]}"', f'predictions "{homes[1]}" (label images)']
    facts += [f'names "{names_file.name}"'] if names_file else []
    facts += [f"ignore label {values.ignore_label} ({ignored / pixels.sum():.1%} of the pixels)"] if ignored else []
    name = plain_path(model).stem if model.is_file() else homes[1]
    return SegmentationRun(
        name=name,
        model=name,
        reading=" · ".join(facts),
        paths=(model, folders.truth, *filter(None, (folders.photos, folders.names))),
        label_folders=(model, folders.truth),
        inventory=tuple(_inventory(folders, model, lone, names_file, folder, options, is_ignored=bool(ignored))),
        notes=(
            *folders.notes,
            *_unpaired_notes(lone, homes),
            *values.notes,
            *name_notes,
            *_shift_notes(truth[is_compared], predicted[is_compared], pixels[is_compared], homes[1]),
        ),
        dataset=SegmentationDataset(
            images=Images(tuple(image_names), sizes, folder, label_files=label_files),
            classes=tuple(names.values()),
            ids=np.arange(len(images)),
            background=_background(names),
        ),
        predictions=PixelCounts.summed(image[is_counted], true_class, predicted_class, pixels[is_counted]),
        skipped=sum(map(len, lone)),
        left_out=tuple(pairs.names[place] for place in left_out),
    )


def _counted(truth_file: Path, predicted_file: Path | None, homes: tuple[str, str]) -> _Counted:
    truth = read_label_image(truth_file)
    height, width = truth.codes.shape
    if predicted_file is None:
        codes, counts = np.unique(truth.codes, return_counts=True)
        _check_classes(len(codes), truth_file.name)
        both = codes.astype(np.int64), np.full(len(codes), _NO_CODE)
        return _Counted((width, height), both, counts, (truth.palette, ()), (truth.is_lossy, False))
    predicted = read_label_image(predicted_file)
    own_height, own_width = predicted.codes.shape
    if (height, width) != (own_height, own_width):
        raise InputError(
            f"{predicted_file.name} is {own_width} × {own_height} pixels in {homes[1]}, but its truth in {homes[0]} is "
            f"{width} × {height}. Scale the predictions to the truth's size, by nearest neighbour."
        )
    true_codes, predicted_codes, pixels = paired_codes(truth.codes, predicted.codes)
    for file, codes in ((truth_file, true_codes), (predicted_file, predicted_codes)):
        _check_classes(len(np.unique(codes)), file.name)
    palettes, is_lossy = (truth.palette, predicted.palette), (truth.is_lossy, predicted.is_lossy)
    return _Counted((width, height), (true_codes, predicted_codes), pixels, palettes, is_lossy)


def _check_classes(count: int, name: str) -> None:
    if count > limits.MATRIX_CLASSES:
        raise InputError(
            f"{name}: {count:,} values or colours are past the limit of {limits.MATRIX_CLASSES:,} classes. "
            "Label images have one for each class: save them as PNG, without blending or smoothing."
        )


def _side(images: Sequence[_Counted], at: int, name: str) -> Side:
    codes = [np.setdiff1d(each.codes[at], [_NO_CODE]) for each in images]
    palettes = {each.palettes[at] for each in images} - {()}
    is_lossy = any(each.is_lossy[at] for each in images)
    return Side(name, np.unique(np.concatenate(codes)), max(map(len, codes)), palettes, is_lossy)


def _background(names: Mapping[int, str]) -> int | None:
    """It is the class of that name. Without one it is the value 0 or black, unless that is named as something else."""
    for place, name in enumerate(names.values()):
        if name.casefold().strip("_ ") in ("background", "bg", "0", colour_name(COLOUR)):
            return place
    return None


def _unpaired_notes(lone: _LoneFiles, homes: tuple[str, str]) -> Iterator[Note]:
    for files, home, lack in zip(lone, homes, ("prediction", "truth"), strict=True):
        if files:
            names = listed(file.name for file in files)
            yield Note("rows-skipped", f"Skipped {counted(len(files), 'image')} of {home} without a {lack}: {names}.")


def _shift_notes(truth: Ints, predicted: Ints, pixels: Ints, name: str) -> Iterator[Note]:
    """MMSegmentation lowers the values by one where 0 is unlabelled. A weak model is never repaired unasked."""
    right = pixels[truth == predicted].sum()
    for shift, class_ids in ((1, ClassIds.PLUS_ONE), (-1, ClassIds.MINUS_ONE)):
        is_right = truth == predicted + shift
        if pixels[is_right].sum() > max(_BY_FAR * right, 0.4 * pixels.sum()) and len(np.unique(truth[is_right])) > 1:
            options = [OptionValue("class_ids", str(class_ids))]
            options += [OptionValue("ignore_label", "0")] if shift > 0 and (truth == 0).any() else []
            way, shifted = "raised" if shift > 0 else "lowered", pixels[is_right].sum() / pixels.sum()
            message = (
                f"The values of {name} seem to be shifted. As they are, {right / pixels.sum():.0%} of the pixels are "
                f"right; {way} by one, {shifted:.0%} are."
            )
            yield Note("class-ids-doubtful", message, remedies=(remedy("If so, add ", options, "."),))


def _inventory(
    folders: LabelFolders,
    model: Path,
    lone_files: _LoneFiles,
    names_file: Path | None,
    photos: Path | None,
    options: ImportOptions,
    *,
    is_ignored: bool,
) -> Iterator[InputItem]:
    for path, role, lone in (
        (folders.truth, "truth", lone_files[0]),
        (model, "predictions", lone_files[1]),
    ):
        home = plain_path(path).name
        yield InputItem("folder" if path.is_dir() else "file", home, role=role)
        others = (
            [file for file in files_below(path) if not is_photo(file) and file != names_file] if path.is_dir() else []
        )
        for suffix, count in Counter(file.suffix.lower() for file in (*lone, *others)).items():
            warning = "Only image files are read as labels. Save arrays as PNG." if suffix in (".npy", ".npz") else ""
            yield InputItem("file", f"*{suffix} ({counted(count, 'file')})", home, warning=warning)
    if names_file:
        yield InputItem("file", names_file.name, role="class names")
    if photos:
        yield InputItem("folder", plain_path(photos).name, role="images")
    if (options.ignore_label or 0) > 0 and not is_ignored:
        yield InputItem(
            "option", f"ignore-label {options.ignore_label}", warning="No pixel of the truth has that value."
        )
    if options.class_ids is ClassIds.COCO80:
        yield InputItem("option", f"class-ids {options.class_ids}", warning="It applies only to boxes.")
