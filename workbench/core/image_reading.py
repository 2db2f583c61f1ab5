"""The Reading of one model's boxes or label images: plain data that says everything that could have been guessed.

Options state it, the import screen edits it, and a workspace stores it. A part that is None is still open.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from workbench.core.box_fields import BoxFormat, Fields
from workbench.core.options import ClassIds, ImagePairs, ImportOptions, PairBy
from workbench.core.reading import Pairs

ALL_IMAGES = "all"  # stands for a split, where lists of names divide one folder of labels


@dataclass(frozen=True)
class ImageReading:
    path: Path  # of the predictions
    model: str = ""  # where that file holds several
    truth_path: Path | None = None
    split: str = ""  # of a data set that has several
    pair_by: PairBy | None = None
    patterns: tuple[str, str] | None = None  # of the true and the predicted names
    truth_fields: Fields | None = None  # these two are empty for a format whose fields have names
    fields: Fields | None = None
    truth_layout: BoxFormat | None = None
    layout: BoxFormat | None = None
    class_ids: ClassIds | None = None
    class_ids_variant: int | None = None  # COCO's two numberings can meet in three ways
    names: Path | None = None  # the model's own list of classes, where one that lies about in a project is needed
    label_map: Pairs | None = None  # a predicted value or colour of label images, with the true one that it stands for
    ignore_label: int | None = None  # -1 is none

    def stated_in(self, options: ImportOptions, parts: Collection[str]) -> ImportOptions:
        """Returns the options with those of its parts stated, which are named as its fields are."""
        assert self.truth_path is not None
        if "truth_path" in parts:
            options = replace(options, truth=self.truth_path)
        if "split" in parts:
            others = tuple(pair for pair in options.splits if pair[1] != self.path)
            options = replace(options, splits=(*others, (self.split, self.path)) if self.split else others)
        if "pair_by" in parts or "patterns" in parts:
            patterns = self.patterns if "patterns" in parts and self.patterns != ("*", "*") else None
            options = options.with_own(self.path, pair=ImagePairs(self.pair_by, patterns))
        for part, path, name in (
            ("truth_fields", self.truth_path, "fields"),
            ("fields", self.path, "fields"),
            ("truth_layout", self.truth_path, "box_format"),
            ("layout", self.path, "box_format"),
            ("class_ids", self.path, "class_ids"),
        ):
            if part in parts and getattr(self, part):
                options = options.with_own(path, **{name: getattr(self, part)})
        if "names" in parts and self.names:
            options = replace(options, names=self.names)
        if "label_map" in parts:
            # Either option says that the values have been looked at.
            class_ids = None if self.label_map else self.class_ids
            options = replace(options.with_own(self.path, class_ids=class_ids), label_map=self.label_map or ())
        if "ignore_label" in parts:
            options = replace(options, ignore_label=self.ignore_label)
        return options

    def with_paths(self, moved: Callable[[Path], Path]) -> "ImageReading":
        truth, names = (path and moved(path) for path in (self.truth_path, self.names))
        return replace(self, path=moved(self.path), truth_path=truth, names=names)

    def holds_under(self, before: ImportOptions, after: ImportOptions) -> bool:
        """Returns whether a change of the options leaves it in force."""

        def about_it(options: ImportOptions) -> tuple[object, ...]:
            sides = [options.for_file(path) for path in (self.path, self.truth_path or self.path)]
            general = (options.truth, options.splits, options.task, options.names, options.label_map)
            own = [(side.columns, side.fields, side.box_format, side.class_ids, side.pair) for side in sides]
            return general, own, options.ignore_label

        return about_it(before) == about_it(after)
