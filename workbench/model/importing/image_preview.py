"""What the import screen shows of boxes or label images under some options."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from workbench.core.detection import DetectionRun
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.image_reading import ImageReading
from workbench.core.reading_errors import ImageOffer, ImageReadingError
from workbench.core.runs import ImageRun
from workbench.core.segmentation import SegmentationRun
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.figures.choices import LabelLayer
from workbench.figures.descriptions.photo import Photo
from workbench.figures.view import View
from workbench.model.analysis import error_words
from workbench.model.importing.answer_preview import StrayLabels
from workbench.model.importing.image_inputs import (
    TextSample,
    TruthChoice,
    offers_for,
    text_samples,
    truth_choices,
    unknown_classes,
    unknown_values,
)
from workbench.model.importing.result_preview import ResultPreview, preview_results
from workbench.model.photos import DecodedPhoto, decoded_photo
from workbench.readers.detection.sides import BoxSides
from workbench.readers.image_words import short_path
from workbench.readers.opening import contents_of
from workbench.readers.plan import TablePlan, plan
from workbench.readers.segmentation.sides import LabelSides
from workbench.tasks.registry import task_of
from workbench.utils.progress import Progress
from workbench.utils.text import counted
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request
from workbench.workspace.state import WorkspaceState

PHOTOS_SHOWN = 4
_LONGEST_SIDE = 900
_MOST_QUESTIONS = 6


@dataclass(frozen=True, eq=False)
class ImagePreview:
    """It has either a result or a problem."""

    state: WorkspaceState  # with the likeliest reply to any question that it left open
    question: str = ""  # the first of those
    problem: str = ""
    is_of_boxes: bool = True
    offers: Sequence[ImageOffer] = ()
    truths: Sequence[TruthChoice] = ()
    texts: Sequence[TextSample] = ()
    reading: ImageReading | None = None  # of the run in view, as is all that follows
    run: str = ""
    runs: Sequence[str] = ()
    result: ResultPreview | None = None
    joined: str = ""
    photo_words: str = ""
    photos: Sequence[tuple[Photo, DecodedPhoto]] = ()
    shapes: Sequence[Shape] = ()
    shape: Shape | None = None
    strays: StrayLabels = field(default_factory=StrayLabels)
    has_predictions: bool = True


def preview_images(state: WorkspaceState, run: str, progress: Progress, *, with_offers: bool) -> ImagePreview:
    """Reads the files, and returns the preview of the run of that name, or else of the first."""
    state = WorkspaceState(state.paths, state.imports, image_readings=state.image_readings)
    preview = ImagePreview(state)
    sides: BoxSides | LabelSides | None = None
    for _ in range(_MOST_QUESTIONS):
        state = preview.state
        try:
            sides = _sides(state, progress)
            contents = contents_of(sides, state.imports, progress, (), state.image_readings, takes_labels_alone=True)
            study = open_request(Request(state.with_options(run=run or None)), progress, contents).study
        except InputError as error:
            if not isinstance(error, ImageReadingError) or not error.offers:
                return _with_problem(preview, error, sides)
            preview = _with_likeliest_reply(preview, error)
        else:
            return _with_result(preview, study, sides, progress, with_offers=with_offers)
    return replace(preview, problem=preview.question)


def _sides(state: WorkspaceState, progress: Progress) -> BoxSides | LabelSides:
    planned = plan(state.paths, state.imports, progress, state.image_readings)
    if isinstance(planned, TablePlan):
        raise InputError("The files are read as tables, and not as boxes or label images.")
    return planned


def _with_likeliest_reply(preview: ImagePreview, error: ImageReadingError) -> ImagePreview:
    state = preview.state.with_imports(error.offers[0].stated_in(preview.state.imports))
    return replace(
        preview, state=state, question=preview.question or error.question, offers=preview.offers or error.offers
    )


def _with_problem(preview: ImagePreview, error: InputError, sides: BoxSides | LabelSides | None) -> ImagePreview:
    options = preview.state.imports
    unknown = error.path if isinstance(error, ImageReadingError) else None
    is_about_fields = unknown is not None
    return replace(
        preview,
        problem=f"{error.cause} Name each field, above its values." if is_about_fields else error_words(error),
        is_of_boxes=not isinstance(sides, LabelSides),
        truths=truth_choices(sides) if sides else (),
        texts=text_samples(sides, None, options, unknown),
    )


def _with_result(
    preview: ImagePreview, study: Study, sides: BoxSides | LabelSides, progress: Progress, *, with_offers: bool
) -> ImagePreview:
    result, options = study.result, preview.state.imports
    run = result.run
    assert isinstance(run, ImageRun)
    assert result.images
    offers = preview.offers
    if with_offers and not offers:
        with suppress(InputError):
            offers = offers_for(sides, run.read_as, options, progress)
    near_zero = [note for note in result.notes if note.code in ("ap-near-zero", "mostly-crowds")]
    remarks = [note.message for note in (*near_zero, *result.input_notes)]
    photos = _photos(_with_boxes_in_sight(study), progress)
    preview = replace(
        preview,
        is_of_boxes=isinstance(run, DetectionRun),
        offers=offers,
        truths=truth_choices(sides),
        texts=text_samples(sides, run.read_as, options, None),
        reading=run.read_as,
        run=run.name,
        runs=[own.run.name for own in study.results],
        result=preview_results(study.results, counted(len(result.images.all), "image"), remarks),
        joined=_joined(run),
        photo_words=_photo_words(result.images.all.folder, photos),
        photos=photos,
        has_predictions=not run.is_labels_alone,
    )
    if isinstance(run, DetectionRun):
        return replace(preview, shapes=run.shapes, shape=run.dataset.shape, strays=unknown_classes(run))
    assert isinstance(run, SegmentationRun)
    return replace(preview, strays=unknown_values(run))


def _joined(run: ImageRun) -> str:
    if run.is_labels_alone:
        return "There are no predictions yet"
    if isinstance(run, SegmentationRun):
        paired, total = int((~run.unanswered).sum()), len(run.dataset.images) + run.skipped
        return f"{paired:,} of {counted(total, 'image')} paired, with {counted(len(run.dataset.classes), 'class')}"
    assert isinstance(run, DetectionRun)
    (images, of_images), (classes, of_classes) = run.joining.images, run.joining.classes
    of_all = counted(of_images, "predicted image"), counted(of_classes, "class")
    return f"{images:,} of {of_all[0]} and {classes:,} of {of_all[1]} joined"


def _photo_words(folder: Path | None, photos: Sequence[tuple[Photo, DecodedPhoto]]) -> str:
    if folder is not None:
        return short_path(folder)
    return (
        "Inside the labels" if any(decoded.copies for _, decoded in photos) else "Not found. Name them in File options"
    )


def _with_boxes_in_sight(study: Study) -> Study:
    """Under a wrong Reading nothing matches, and the confidence of the best F1 would hide every detection."""
    run = study.result.run
    if not isinstance(run, DetectionRun) or not len(scores := run.predictions.detections.score):
        return study
    as_many_as_objects = float(np.sort(scores)[-min(max(len(run.dataset.truths), 1), len(scores))])
    return study.with_settings(replace(study.settings, threshold=as_many_as_objects, thresholds=()))


def _photos(study: Study, progress: Progress) -> list[tuple[Photo, DecodedPhoto]]:
    figure, result = task_of(study).figure("image"), study.result
    assert figure is not None
    assert result.images
    if isinstance(result.run, SegmentationRun) and not result.run.is_labels_alone:
        # Label images would hide each other, so each image is shown twice.
        sides = {LabelLayer.TRUTH: "Truth", LabelLayer.PREDICTION: "Predicted"}
        views = {
            View().with_values(image=result.images.all.ids[image], overlay=layer): caption
            for image in _typical_images(result, PHOTOS_SHOWN // 2)
            for layer, caption in sides.items()
        }
    else:
        views = {View(image=result.images.all.ids[image]): "" for image in _typical_images(result, PHOTOS_SHOWN)}
    photos = []
    for view, caption in views.items():
        photo = figure.describe(study, view, progress)
        if isinstance(photo, Photo):
            decoded = decoded_photo(photo.source, progress, _LONGEST_SIDE)
            photos.append((replace(photo, caption=caption or photo.caption), decoded))
    return photos


def _typical_images(result: Result, count: int) -> list[int]:
    """Returns a spread of those that have something on both sides, and are not too crowded to make out."""
    assert result.images
    run, images = result.run, np.arange(len(result.images.all))
    if isinstance(run, DetectionRun):
        objects, found = (
            np.bincount(side.image, minlength=len(images)) for side in (run.dataset.truths, run.predictions.detections)
        )
        for is_wanted in (objects > 0, found > 0, objects <= max(np.median(objects), 6)):
            images = images[is_wanted[images]] if is_wanted[images].any() else images
    elif isinstance(run, SegmentationRun) and not run.is_labels_alone:
        images = images[~run.unanswered]
    return [int(part[len(part) // 2]) for part in np.array_split(images, min(count, len(images)))]
