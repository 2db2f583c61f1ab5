"""What to open, and opening it. The window, the commands and Python all start here."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from workbench import api
from workbench.data.errors import InputError, MovedError
from workbench.data.options import Options, merged_columns
from workbench.data.progress import Progress, unwatched
from workbench.data.runs import TableRun
from workbench.evaluation.study import Study
from workbench.figures.view import View
from workbench.readers.files import plain_path
from workbench.readers.fingerprints import OF_PHOTOS, fingerprints_of
from workbench.saved.changes import changes_since, headline_of
from workbench.saved.file import Input, Saved, is_workspace, read_workspace, revision_of, write_workspace
from workbench.saved.look import Look
from workbench.saved.truth import truth_files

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
    revision: str | None = None  # of that file, when it was read
    chosen_under: str | None = None  # the filter under which the rule chooses, if it is not that of the options

    @property
    def inputs(self) -> list[Path]:
        """Those that no numbers can be had without."""
        options = self.options
        return [*self.paths, *(path for _, path in options.splits), *filter(None, (options.truth, options.names))]

    @property
    def is_empty(self) -> bool:
        return not (self.paths or self.options.truth or self.options.splits)

    @property
    def is_resuming(self) -> bool:
        """Whether it carries on with the work that is open, as a reload does."""
        return self.look is not None and self.saved is None

    def changed(self, **options: Any) -> "Request":
        return replace(self, options=replace(self.options, **options))

    def afresh(self) -> "Request":
        """Without what may not hold under another reading of the files."""
        request = self.changed(threshold=None, standing=None, choose=None, per_class=False, where="", answers=())
        return replace(request, chosen_under=None)

    def following(self, before: "Request", now: "Request") -> "Request":
        """Returns it with what has changed from `before` to `now`, except where it departs from `before` itself."""

        def changes(own: object, old: object, new: object, names: Iterable[str]) -> dict[str, Any]:
            return {name: getattr(new, name) for name in names if getattr(own, name) == getattr(old, name)}

        options = changes(self.options, before.options, now.options, (each.name for each in fields(Options)))
        return replace(self.changed(**options), **changes(self, before, now, ("look", "home", "chosen_under")))

    def unpacked(self) -> "Request":
        """With what a workspace among the paths holds in its place. Other paths add runs to it."""
        if not (homes := list(filter(is_workspace, self.paths))):
            return self
        if len(homes) > 1:
            raise InputError(f"{homes[0].name} and {homes[1].name} are both workspaces. Open one at a time.")
        revision = revision_of(homes[0])
        saved, stated = read_workspace(homes[0]), {name: getattr(self.options, name) for name in self.stated}
        others = [path for path in self.paths if path != homes[0]]
        if others or self.stated - {"by", "intervals"}:
            saved = structs.replace(saved, headline={})
        options = _overruled(saved.options, stated)
        request = Request((*saved.files, *others), options, look=saved.view, home=homes[0], saved=saved)
        chosen_under = None if self.stated & {"choose", "where"} else saved.chosen_under
        return replace(request, revision=revision, chosen_under=chosen_under)

    def open(self, progress: Progress = unwatched) -> tuple[Study, View]:
        request = self.unpacked()
        if home := request.home:
            request = request._without_lost_photos()._without_replaced_truth(home, progress)
            if lost := next((path for path in request.inputs if not path.exists()), None):
                raise MovedError(lost, home)
        study = api.open_study(request.paths, request.options, progress, request.held, request.chosen_under)
        study = replace(study, inputs=(*study.inputs, *filter(None, [request.home])))
        if request.saved:
            study = replace(study, changes=tuple(changes_since(request.saved, study, progress)))
        return study, request.view_of(study)

    def view_of(self, study: Study) -> View:
        view = (self.look or Look()).view(study.result)
        return replace(view, by=self.options.by or view.by)

    def _without_replaced_truth(self, home: Path, progress: Progress) -> "Request":
        """A workspace lists its truth among its files, where it would be taken for a model beside a new truth."""
        saved, truth = self.saved, self.options.truth
        if saved is None or truth is None or plain_path(truth) == saved.options.truth:
            return self
        lost = [path for path in self.paths if not path.exists()]
        if lost and not saved.options.truth:
            raise MovedError(lost[0], home)
        own = {*saved.files, *(each.path for each in saved.inputs)}
        as_saved = [path for path in self.paths if path in own]
        old = truth_files(as_saved, replace(saved.options, splits=self.options.splits), progress) - {plain_path(truth)}
        saved = structs.replace(saved, inputs=tuple(each for each in saved.inputs if each.path not in old))
        return replace(self, paths=tuple(path for path in self.paths if path not in old), saved=saved)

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
        chosen_under = study.chosen_under if study.is_chosen_elsewhere else None
        look = Look.of(study.result, view)
        return Request(tuple(paths), options, look=look, home=self.home, chosen_under=chosen_under)

    def save(
        self,
        study: Study,
        layout: bytes,
        path: Path,
        progress: Progress,
        copies: Mapping[Path, Path],
    ) -> str:
        """Writes a workspace that points to the `copies` in place of those inputs, and returns its revision.

        If the request has a revision, a file at any other is left as it is.
        """
        hashes = fingerprints_of((whole.run for whole in study.wholes), progress)
        inputs = tuple(Input(copies.get(each, each), digest) for each, digest in hashes.items())
        own = self.with_paths(lambda each: copies.get(each, each))
        saved = Saved(
            own.paths, own.options, self.look or Look(), inputs, headline_of(study), layout, self.chosen_under
        )
        return write_workspace(saved, path, self.revision)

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
    # What is stated for every file overrules what was saved for one.
    for own in saved.file_options:
        changes = {name: stated[name] for name in own.stated.keys() & stated.keys()}
        if "columns" in changes:
            changes["columns"] = merged_columns(own.columns or (), changes["columns"])
        saved = saved.with_file_options(replace(own, **changes))
    for own in stated.get("file_options", ()):
        earlier = next((each for each in saved.file_options if each.path == plain_path(own.path)), own)
        changes = own.stated
        if own.columns is not None:
            changes["columns"] = merged_columns(saved.for_file(own.path).columns, own.columns)
        saved = saved.with_file_options(replace(earlier, **changes))
    return replace(replace(saved, standing=standing, **stated), file_options=saved.file_options)
