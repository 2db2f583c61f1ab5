"""Reading the open files again in another way, which keeps the work that has been done on them."""

from collections.abc import Sequence
from pathlib import Path

from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.options import Missing, Role
from workbench.core.remedies import OptionValue
from workbench.evaluation.threshold_edits import hold_thresholds
from workbench.model.scoring import Scoring
from workbench.model.store import StateStore
from workbench.readers.photos import photo_path, photos_of, photos_within


class Reader:
    def __init__(self, store: StateStore, scoring: Scoring) -> None:
        self._store, self._scoring = store, scoring

    def set_shape(self, shape: Shape) -> None:
        """Reads the files again for that shape. The confidence stays where it is."""
        study, request = self._store.study, self._store.request
        if study and request and study.result.objects and shape is not study.result.objects.shape:
            thresholds = hold_thresholds(study).thresholds
            self._store.submit(request.with_options(shape=shape, max_detections=None, thresholds=thresholds))

    def set_missing(self, missing: Missing) -> None:
        """Reads the files again, with the items that have no prediction counted as wrong or left out."""
        if request := self._store.request:
            self._store.submit(request.with_options(missing=missing))

    def accept_offer(self, offer: OptionValue) -> None:
        """Switches to the shape or the protocol that a note offers, or turns off a group that was found unasked."""
        assert offer.value is not None
        if offer.name == "shape":
            self.set_shape(Shape(offer.value))
        elif offer.name == "protocol":
            self._scoring.set_protocol(offer.value)
        elif request := self._store.request:
            self._store.submit(request.with_imports(request.state.imports.with_column(Role.GROUP, "")))

    def takes_for_photos(self, paths: Sequence[Path]) -> bool:
        """Returns whether the paths are a lone folder that holds the open run's images, and no labels of its own.

        Once the images are known, a folder that only has them further down is a project.
        """
        if (
            len(paths) != 1
            or self._store.held
            or self._store.result is None
            or (found := self._photos_within(paths[0])) is None
        ):
            return False
        from workbench.readers.segmentation.label_sets import look_like_labels  # slow, and seldom needed

        known, names = photos_of(self._store.result.run)
        first = [path for name in names[:1] if (path := photo_path(found, name))]
        are_masks = bool(self._store.result.run.label_folders) and bool(first) and look_like_labels(first)
        return (found == paths[0] or not known) and not are_masks

    def locate_photos(self, folder: Path) -> None:
        """The files are read again, since the images give sizes and columns such as their brightness."""
        if (found := self._photos_within(folder)) is None:
            self._store.failed.emit(InputError(f'None of the images that were tried is in "{folder}".'), None)
        elif request := self._store.request:
            self._store.submit(request.with_options(images=found))

    def _photos_within(self, folder: Path) -> Path | None:
        return photos_within(folder, photos_of(self._store.result.run)[1]) if self._store.result else None

    def forget_held_files(self) -> None:
        self._store.held = ()
