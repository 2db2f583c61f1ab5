"""What the user may say about the files, beyond their paths."""

import os
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any


class Task(StrEnum):
    BINARY = "binary"
    MULTICLASS = "multiclass"
    MULTILABEL = "multilabel"
    REGRESSION = "regression"
    RANKING = "ranking"
    DETECTION = "detection"


class Role(StrEnum):
    TRUTH = "truth"
    PREDICTED = "predicted"
    SCORE = "score"
    CONFIDENCE = "confidence"
    PROBABILITIES = "probabilities"
    WEIGHT = "weight"
    ID = "id"
    QUERY = "query"
    ITEM = "item"
    MODEL = "model"
    SPLIT = "split"
    FOLD = "fold"
    IMAGE = "image"


class Split(StrEnum):
    TRAIN = "train"
    VALIDATION = "validation"
    TEST = "test"

    @classmethod
    def named(cls, name: str | None) -> "Split | None":
        prefixes = {
            cls.TRAIN: ("train", "fit", "학습", "훈련"),
            cls.VALIDATION: ("val", "dev", "tun", "calib", "검증"),
            cls.TEST: ("test", "hold", "테스트", "평가"),
        }
        return next((split for split in cls if (name or "").strip().casefold().startswith(prefixes[split])), None)


class ScoreKind(StrEnum):
    PROBABILITY = "probability"
    LOGIT = "logit"
    RAW = "raw"


class Missing(StrEnum):
    """What becomes of a row that has a true class but no predicted one."""

    SKIP = "skip"
    WRONG = "wrong"


class BoxFormat(StrEnum):
    XYWH = "xywh"
    XYXY = "xyxy"
    CXCYWH = "cxcywh"


class ClassIds(StrEnum):
    """How predicted class ids map to the truth's."""

    AS_IS = "as-is"
    PLUS_ONE = "plus-one"
    MINUS_ONE = "minus-one"
    COCO80 = "coco80"


class Protocol(StrEnum):
    COCO = "coco"
    VOC = "voc"
    VOC07 = "voc07"

    @property
    def title_text(self) -> str:
        return {"coco": "COCO", "voc": "VOC all-point", "voc07": "VOC 11-point"}[self]


COCO_CAP = 100
RANK_CUT_OFF = 10
CALIBRATION_BINS = 10


@dataclass(frozen=True)
class Answer:
    """What the user once said of a table, to be said again of any with the same header."""

    header: tuple[str, ...]
    columns: tuple[tuple[Role, str], ...]
    task: Task | None = None
    positive: str | None = None
    scores: ScoreKind | None = None
    exact_labels: bool = False


@dataclass(frozen=True)
class FileOptions:
    """Import options for one file, or for the files in one folder. None leaves the general option in force."""

    path: Path
    columns: tuple[tuple[Role, str], ...] | None = None
    scores: ScoreKind | None = None
    encoding: str | None = None
    sheet: str | None = None
    box_format: BoxFormat | None = None
    class_ids: ClassIds | None = None

    @property
    def stated(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "path" and value is not None}

    def covers(self, path: Path) -> bool:
        return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(self.path))  # noqa: PTH100


@dataclass(frozen=True)
class RunThresholds:
    run: str
    threshold: float | None
    by_class: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class Standing:
    """Where the user has got to among the runs. All is by name, so that it outlives a new reading of the files."""

    run: str
    rival: str | None = None
    focus: str | None = None
    thresholds: tuple[RunThresholds, ...] = ()


@dataclass(frozen=True)
class Options:
    """None leaves a choice to inference."""

    truth: Path | None = None
    task: Task | None = None
    columns: tuple[tuple[Role, str], ...] = ()
    positive: str | None = None
    exact_labels: bool = False
    scores: ScoreKind | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    splits: tuple[tuple[str, Path], ...] = ()  # each file under NAME or MODEL:NAME
    answers: tuple[Answer, ...] = ()
    missing: Missing = Missing.SKIP
    file_options: tuple[FileOptions, ...] = ()
    images: Path | None = None
    names: Path | None = None
    box_format: BoxFormat | None = None
    class_ids: ClassIds | None = None
    threshold: float | None = None
    iou: float = 0.5
    protocol: Protocol = Protocol.COCO
    max_detections: int = COCO_CAP
    k: int = RANK_CUT_OFF
    bins: int = CALIBRATION_BINS
    choose: str | None = None  # the rule for the threshold
    per_class: bool = False
    where: str = ""
    by: str | None = None
    intervals: bool = False
    marks: tuple[tuple[str, str], ...] = ()  # runs, by name, that the user has marked as splits of one model
    removed: tuple[str, ...] = ()  # runs, by name, that are not wanted
    standing: Standing | None = None

    def for_file(self, path: Path) -> "Options":
        """Returns the options under which that file is read: its own, and the general ones for the rest."""
        options = self
        for own in self.file_options:
            if own.covers(path):
                stated = own.stated
                if own.columns is not None:
                    roles = {role for role, _ in own.columns}
                    stated["columns"] = (*(each for each in options.columns if each[0] not in roles), *own.columns)
                options = replace(options, **stated)
        return options

    def with_file_options(self, own: FileOptions) -> "Options":
        """Returns the options with these in place of any that the same file had."""
        others = tuple(each for each in self.file_options if not (each.covers(own.path) and own.covers(each.path)))
        return replace(self, file_options=(*others, own) if own.stated else others)
