"""Exports that fill a folder: every figure, or the images with their boxes."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath

from workbench.core.errors import InputError, NoFigureError, writing
from workbench.core.notes import Note
from workbench.evaluation.results.images import ImageItems
from workbench.evaluation.review_notes import review_notes
from workbench.evaluation.study import Study
from workbench.export.figures import describe_figure, footer_of, with_model_names
from workbench.export.files import DATA_SUFFIX, fill_draft
from workbench.export.inputs import is_same, refuse_inputs
from workbench.export.own_files import ExportFolder
from workbench.export.style import Style
from workbench.figures.descriptions.photo import Photo
from workbench.figures.provenance import scope_of
from workbench.figures.view import View
from workbench.tasks.registry import figures_of
from workbench.utils.atomic_write import atomic_write
from workbench.utils.progress import Progress
from workbench.utils.text import counted, file_stem


def export_all(study: Study, view: View, folder: Path, suffix: str, style: Style, progress: Progress) -> list[Note]:
    """Each figure keeps its own title, and shows all of itself."""
    kinds = [kind for kind in figures_of(study) if kind.is_exported]
    kinds = [kind for kind in kinds if not kind.is_on_request or kind.is_asked_for(study)]
    kinds = [kind for kind in kinds if kind.has_picture or suffix == DATA_SUFFIX]
    study, style = with_model_names(study, style), style.for_any_figure()
    for kind in kinds:
        refuse_inputs(study, folder / f"{kind.name}{suffix}")
    files = ExportFolder(folder, [f"{kind.name}{suffix}" for kind in kinds])
    notes = []
    for done, kind in enumerate(kinds):
        progress(f"Drawing {kind.title}", done / len(kinds))
        try:
            figure = describe_figure(study, kind.name, view, progress)
            with files.new_file(f"{kind.name}{suffix}") as draft:
                notes += fill_draft(figure, draft, style, footer_of(study, style), scope_of(study))
        except NoFigureError as error:
            notes.append(Note("figure-empty", f"{kind.title} is left out. {error.cause}", remedies=error.remedies))
    return list(dict.fromkeys(notes))


def export_photo(study: Study, view: View, path: Path, progress: Progress) -> list[Note]:
    """The image in view, at full resolution."""
    _images_of(study)
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise InputError(f"{path.name}: an image's name must end in .png or .jpg.")
    refuse_inputs(study, path)
    photo = _annotated(study, view)
    with writing(path), atomic_write(path) as draft:
        _draw(photo, draft)
    return list(review_notes(study))


def export_photos(study: Study, view: View, folder: Path, progress: Progress) -> list[Note]:
    """Those of the selection, at full resolution, numbered from the worst."""
    on_images = _images_of(study)
    if is_same(folder, on_images.all.folder):
        raise InputError(f"{folder.name} holds the images, which are never written to. Choose another folder.")
    images = on_images.worst_first(view.selection).tolist()

    def photo_of(image: int) -> Photo:
        return _annotated(study, replace(view, item=None, image=on_images.all.ids[image]))

    if not images:
        raise NoFigureError(f"{study.result.run.name}: the selection holds no image.")
    drawn = "labels" if photo_of(images[0]).overlay else "boxes"
    names = _photo_names([on_images.all.names[image] for image in images], drawn)
    for name in names:
        if name == names[0] or (folder / name).exists():
            refuse_inputs(study, folder / name)
    files = ExportFolder(folder, names)
    problems = []
    for done, (image, name) in enumerate(zip(images, names, strict=True)):
        progress("Drawing the images", done / len(images))
        try:
            with files.new_file(name) as draft:
                _draw(photo_of(image), draft)
        except _UnreadableError as error:
            problems.append(str(error))
    if len(problems) == len(images):
        raise InputError(f"No image could be read. {problems[0]}")
    left_out = [Note("photo-missing", f"Left out {counted(len(problems), 'image')}. {each}") for each in problems[:1]]
    return [*left_out, *review_notes(study)]


def _photo_names(image_names: list[str], drawn: str) -> list[str]:
    digits = len(str(len(image_names)))
    names = []
    for place, path in enumerate(map(PureWindowsPath, image_names), 1):
        suffix = ".jpg" if path.suffix.lower() in (".jpg", ".jpeg") else ".png"
        names.append(f"{place:0{digits}}-{file_stem(path.stem)}-{drawn}{suffix}")
    return names


class _UnreadableError(InputError):
    """One image is missing or damaged, which need not stop the others."""


def _images_of(study: Study) -> ImageItems:
    if study.result.images is None:
        raise InputError(f"A {study.task} run has no boxes to draw on images.")
    return study.result.images


def _annotated(study: Study, view: View) -> Photo:
    photo = describe_figure(study, "image", view.with_values(side_by_side=False, shows_baseline=False))
    assert isinstance(photo, Photo)
    return photo


def _draw(photo: Photo, draft: Path) -> None:
    from workbench.export.drawing.render import photo_with_boxes

    try:
        picture = photo_with_boxes(photo)
    except InputError as error:
        raise _UnreadableError(error.cause, *error.remedies) from None
    picture.save(draft, quality=95, subsampling=0)
