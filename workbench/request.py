"""What to open, and opening it. The window, the commands and Python all start here."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from workbench import api
from workbench.data.errors import InputError, MovedError
from workbench.data.options import Options
from workbench.data.progress import Progress, unwatched
from workbench.data.runs import TableRun
from workbench.evaluation.study import Study
from workbench.figures.view import View
from workbench.readers.fingerprints import OF_PHOTOS, fingerprints_of
from workbench.saved.changes import changes_since, headline_of
from workbench.saved.file import Input, Saved, is_workspace, read_workspace, write_workspace
from workbench.saved.look import Look

_PATH_OPTIONS = ("truth", "images", "names")


@dataclass(frozen=True)
class Request:
    paths: tuple[Path, ...]
    options: Options
    held: tuple[Path, ...] = ()  # the half that an earlier, incomplete request brought
    stated: frozenset[str] = frozenset()  # the options that the user gave, which overrule a workspace's
    look: Look | None = None  # to return to
    home: Path | None = None  # the workspace file that the work belongs to
    saved: Saved | None = None  # what that file holds, while it is being opened

    @property
    def inputs(self) -> list[Path]:
        """Those that no numbers can be had without."""
        options = self.options
        return [*self.paths, *(path for _, path in options.splits), *filter(None, (options.truth, options.names))]

    @property
    def is_empty(self) -> bool:
        return not (self.paths or self.options.truth or self.options.splits)

    def changed(self, **options: Any) -> "Request":
        return replace(self, options=replace(self.options, **options))

    def afresh(self) -> "Request":
        """Without what may not hold under another reading of the files."""
        return self.changed(threshold=None, standing=None, choose=None, per_class=False, where="", answers=())

    def unpacked(self) -> "Request":
        """With what a workspace among the paths holds in its place. Other paths add runs to it."""
        if not (homes := list(filter(is_workspace, self.paths))):
            return self
        if len(homes) > 1:
            raise InputError(f"{homes[0].name} and {homes[1].name} are both workspaces. Open one at a time.")
        saved, stated = read_workspace(homes[0]), {name: getattr(self.options, name) for name in self.stated}
        others = [path for path in self.paths if path != homes[0]]
        if others or self.stated - {"by", "intervals"}:
            saved = structs.replace(saved, headline={})
        options = _overruled(saved.options, stated)
        return Request((*saved.files, *others), options, look=saved.view, home=homes[0], saved=saved)

    def open(self, progress: Progress = unwatched) -> tuple[Study, View]:
        request = self.unpacked()
        if home := request.home:
            request = request._without_lost_photos()
            if lost := next((path for path in request.inputs if not path.exists()), None):
                raise MovedError(lost, home)
        study = api.open_study(request.paths, request.options, progress, request.held)
        if request.saved:
            study = replace(study, changes=tuple(changes_since(request.saved, study, progress)))
        view = (request.look or Look()).view(study.result)
        return study, replace(view, by=request.options.by or view.by)

    def _without_lost_photos(self) -> "Request":
        """The numbers can be had without them, and the window offers to locate them."""
        inputs, images = self.saved.inputs if self.saved else (), self.options.images
        lost = {each.path for each in inputs if each.sha256 == OF_PHOTOS and not each.path.exists()}
        request = self.changed(images=images if images and images.exists() else None)
        return replace(request, paths=tuple(path for path in self.paths if path not in lost))

    def resuming(self, study: Study, view: View) -> "Request":
        """What would give the study and the view again, given that this request first gave them."""
        settings, options = study.result.settings, self.options
        runs, of_splits = [whole.run for whole in study.wholes], {path for _, path in options.splits}
        headers = [set(run.source.headers) for run in runs if isinstance(run, TableRun)]
        options = replace(
            options,
            answers=tuple(each for each in options.answers if any(set(each.header) <= own for own in headers)),
            images=view.photos or options.images,
            threshold=None,
            iou=settings.iou,
            protocol=settings.protocol,
            max_detections=settings.cap,
            k=settings.k,
            bins=settings.bins,
            choose=study.rule.text if study.rule else None,
            per_class=bool(study.rule and settings.class_thresholds),
            where=study.where,
            by=None,
            intervals=False,
            standing=study.standing,
        )
        paths = dict.fromkeys(path for run in runs for path in run.paths if path not in of_splits)
        return Request(tuple(paths), options, look=Look.of(study.result, view), home=self.home)

    def save(self, study: Study, layout: bytes, path: Path, progress: Progress, copies: Mapping[Path, Path]) -> None:
        """It points to the `copies` in place of those inputs."""
        hashes = fingerprints_of((whole.run for whole in study.wholes), progress)
        inputs = tuple(Input(copies.get(each, each), digest) for each, digest in hashes.items())
        own = self.with_paths(lambda each: copies.get(each, each))
        write_workspace(Saved(own.paths, own.options, self.look or Look(), inputs, headline_of(study), layout), path)

    def relocated(self, old: Path, new: Path) -> "Request":
        """Other inputs that are lost are looked for where they would be if they had moved along."""

        def moved(path: Path) -> Path:
            if path == old:
                return new
            homes = [(was, now) for was, now in zip(old.parents, new.parents, strict=False) if path.is_relative_to(was)]
            there = [now / path.relative_to(was) for was, now in homes if not path.exists()]
            return next(filter(Path.exists, there), path)

        marks = tuple((new.stem if run == old.stem else run, split) for run, split in self.options.marks)
        return self.with_paths(moved).changed(marks=marks)

    def with_paths(self, moved: Callable[[Path], Path]) -> "Request":
        options, saved = self.options, self.saved
        request = self.changed(
            splits=tuple((name, moved(path)) for name, path in options.splits),
            file_options=tuple(replace(own, path=moved(own.path)) for own in options.file_options),
            **{name: moved(path) for name in _PATH_OPTIONS if (path := getattr(options, name))},
        )
        if saved:
            saved = structs.replace(saved, inputs=tuple(Input(moved(each.path), each.sha256) for each in saved.inputs))
        return replace(request, paths=tuple(map(moved, self.paths)), saved=saved)


def _overruled(saved: Options, stated: dict[str, Any]) -> Options:
    """Saved thresholds give way to whatever sets one, or changes what it would mean."""
    if standing := saved.standing:
        if stated.keys() & {"threshold", "choose", "positive", "task", "scores", "columns"}:
            standing = replace(standing, thresholds=(), focus=None if "positive" in stated else standing.focus)
        if "threshold" in stated and standing.focus:
            saved = replace(saved, positive=standing.focus)
    if stated.keys() & {"threshold", "choose"}:
        saved = replace(saved, choose=None, per_class=False)
    return replace(saved, standing=standing, **stated)
