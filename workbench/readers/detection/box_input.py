"""One source of boxes, parsed once and only when it is needed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from workbench.core.box_fields import Field, Fields
from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.detection.box_file import BoxFile
from workbench.readers.detection.fields import MODELS
from workbench.readers.detection.formats.dota import is_dota, read_dota
from workbench.readers.detection.formats.field_orders import field_orders, unknown_layout
from workbench.readers.detection.formats.text import text_boxes
from workbench.readers.detection.formats.text_rows import TextRows, is_companion, read_rows
from workbench.readers.detection.formats.yolo_skeleton import find_pose_settings, keypoint_numbers_in
from workbench.readers.detection.sources import FileFormat, Source
from workbench.readers.files import plain_path
from workbench.utils.caching import cached_property
from workbench.utils.progress import Progress


@dataclass(frozen=True, eq=False)
class BoxInput:
    source: Source
    options: ImportOptions
    progress: Progress
    part: BoxFile | None = None  # one model's boxes, of a file that holds more
    _files: dict[tuple[Fields, int], BoxFile] = field(default_factory=dict, init=False)

    @property
    def path(self) -> Path:
        return self.source.path

    def is_at(self, path: Path | None) -> bool:
        return path is not None and plain_path(path) == plain_path(self.path)

    @property
    def rows(self) -> TextRows | None:
        """Its lines, if it is text whose fields have no names."""
        return self._content if isinstance(self._content, TextRows) else None

    @property
    def likeliest(self) -> BoxFile:
        """Its boxes, before another file has been seen. Raises `InputError` if it cannot be read."""
        return self.read(self.orders()[0])

    @cached_property
    def fault(self) -> InputError | None:
        """Why it cannot be read, or None if it can."""
        try:
            _ = self.likeliest
        except InputError as error:
            return error
        return None

    @property
    def has_own_predictions(self) -> bool:
        """Whether it holds a truth, and predictions beside it."""
        return not isinstance(self._content, TextRows) and any(not part.model for part in self._content[1:])

    def models(self) -> list["BoxInput"]:
        """Returns it as predictions: each model's part, if it has parts."""
        parts = () if isinstance(self._content, TextRows) else self._content[1:]
        return [replace(self, part=part) for part in parts] or [self]

    def orders(self, keypoint_numbers: int = 0) -> list[Fields]:
        """Returns the orders of fields that it may have, the most usual first. A format that names them has ()."""
        if (rows := self.rows) is None:
            return [()]
        if stated := self.options.own(self.path).fields:
            return [stated]
        if rows.numbers.lengths.max(initial=0) > 5:
            keypoint_numbers = keypoint_numbers or keypoint_numbers_in(self._pose_settings)
        if orders := field_orders(rows, keypoint_numbers) or list(filter(None, [self.general_fields])):
            return orders
        raise unknown_layout(rows)

    @property
    def general_fields(self) -> Fields | None:
        """The fields that are stated for no file in particular, as far as they fit. A truth may lack the score."""
        fields = self.options.fields
        if fields is None or self.rows is None:
            return None
        if len(fields) == self.rows.width + 1 and Field.SCORE in fields:
            return tuple(each for each in fields if each is not Field.SCORE)
        return fields

    def read(self, fields: Fields, keypoint_numbers: int = 0) -> BoxFile:
        """Returns its boxes in that order of fields. `keypoint_numbers` follow the box of a pose, if that is known."""
        content = self._content
        if not isinstance(content, TextRows):
            return self._whole
        is_pose = Field.KEYPOINTS in fields
        settings = self._pose_settings if is_pose else None
        key = fields, (keypoint_numbers or keypoint_numbers_in(settings)) if is_pose else 0
        if key not in self._files:
            self._files[key] = text_boxes(content, *key, settings)
        return self._files[key]

    @cached_property
    def _whole(self) -> BoxFile:
        assert not isinstance(self._content, TextRows)
        whole, *parts = self._content
        if not any(part.model for part in parts):
            return whole
        items = [replace(item, role="", warning=MODELS) if item.role == "model" else item for item in whole.inventory]
        return replace(whole, inventory=tuple(items))

    @cached_property
    def _pose_settings(self) -> Any:
        return find_pose_settings(self.path, self.options.names, self.options.for_file(self.path).encoding)

    @cached_property
    def _content(self) -> Sequence[BoxFile] | TextRows:
        if self.part is not None:
            return [self.part]
        source, options = self.source, self.options.for_file(self.path)
        self.progress(f"Reading {self.path.name}", 0)
        if isinstance(source.format, FileFormat):
            return source.format.read(self.path, options, self.progress)
        if source.format.read is not None:
            return [replace(source.format.read(self.path, source.files, options, self.progress), files=source.files)]
        files = [file for file in source.files if not is_companion(file, options.encoding)]
        if options.fields is None and is_dota(files, options.encoding):
            return [read_dota(self.path, files, options, self.progress)]
        return read_rows(self.path, files, options.encoding, self.progress, len(options.fields or ()))
