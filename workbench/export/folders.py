"""Exports that fill a folder: every figure, or the photos with their boxes."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath

from workbench.data.drafts import atomically, real_path, writing
from workbench.data.errors import InputError
from workbench.data.notes import Note, counted
from workbench.data.progress import Progress
from workbench.evaluation.detection.result import DetectionResult
from workbench.evaluation.study import Study
from workbench.export.files import DATA_SUFFIX, file_stem, write_figure
from workbench.export.inputs import is_same, refuse_inputs
from workbench.export.style import Style
from workbench.figures.catalogue import figures_of
from workbench.figures.chart import Empty
from workbench.figures.photo import Photo, annotated_photo, image_in_view
from workbench.figures.provenance import provenance
from workbench.figures.view import View


def export_all(study: Study, view: View, folder: Path, suffix: str, style: Style, progress: Progress) -> list[Note]:
    """Each figure keeps its own title, and shows all of itself."""
    kinds = [kind for kind in figures_of(study) if kind.has_picture or suffix == DATA_SUFFIX]
    style, footnote = (
        replace(style, title="" if style.title == "" else None, zoom=None),
        provenance(study, in_full=style.has_provenance),
    )
    for kind in kinds:
        refuse_inputs(study, view, folder / f"{kind.name}{suffix}")
    _make(folder)
    notes = []
    for done, kind in enumerate(kinds):
        progress(f"Drawing {kind.title}", done / len(kinds))
        if isinstance(figure := kind.describe(study, view, progress), Empty):
            notes.append(Note("figure-empty", f"{kind.title} is left out. {figure.reason}"))
        else:
            notes += write_figure(figure, folder / f"{kind.name}{suffix}", style, footnote, study.where)
    return list(dict.fromkeys(notes))


def export_photo(study: Study, view: View, path: Path, progress: Progress) -> list[Note]:
    """The photo in view, at full resolution."""
    result = _with_boxes(study)
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"{path.name}: a photo's name must end in .png or .jpg.")
    refuse_inputs(study, view, path)
    _write(_annotated(result, view, image_in_view(result, view)), path)
    return []


def export_photos(study: Study, view: View, folder: Path, progress: Progress) -> list[Note]:
    """Those of the selection, at full resolution, numbered from the worst."""
    result = _with_boxes(study)
    if is_same(folder, view.photos or result.run.images.folder):
        raise InputError(f"{folder.name} holds the photos, which are never written to. Choose another folder.")
    images, problems = result.boxes.images_worst_first(view.selection).tolist(), []
    _make(folder)
    for place, image in enumerate(images or [None], 1):
        photo = _annotated(result, replace(view, box=None), image)
        progress("Drawing the photos", place / len(images))
        name = PureWindowsPath(photo.source.name)
        suffix = ".jpg" if name.suffix.lower() in (".jpg", ".jpeg") else ".png"
        path = folder / f"{place:0{len(str(len(images)))}}-{file_stem(name.stem)}-boxes{suffix}"
        if path.exists():
            refuse_inputs(study, view, path)
        try:
            _write(photo, path)
        except _UnreadableError as error:
            problems.append(str(error))
    if len(problems) == len(images):
        raise InputError(f"No photo could be read. {problems[0]}")
    return [Note("photo-missing", f"Left out {counted(len(problems), 'photo')}. {first}") for first in problems[:1]]


class _UnreadableError(InputError):
    """One photo is missing or damaged, which need not stop the others."""


def _with_boxes(study: Study) -> DetectionResult:
    if not isinstance(study.result, DetectionResult):
        raise InputError(f"A {study.task} run has no boxes to draw on photos.")
    return study.result


def _annotated(result: DetectionResult, view: View, image: int | None) -> Photo:
    photo = annotated_photo(result, replace(view, image=image, side_by_side=False))
    if isinstance(photo, Empty):
        raise InputError(photo.reason)
    return photo


def _write(photo: Photo, path: Path) -> None:
    from workbench.export.render import photo_with_boxes

    try:
        picture = photo_with_boxes(photo)
    except InputError as error:
        raise _UnreadableError(error) from None
    with atomically(path) as draft:
        picture.save(draft, quality=95, subsampling=0)


def _make(folder: Path) -> None:
    with writing(folder):
        real_path(folder).mkdir(parents=True, exist_ok=True)
