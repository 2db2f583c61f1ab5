"""What the user may say about the files, beyond their paths."""

import os
import shlex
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
    IGNORE = "ignore"  # the column has no role, whatever its name suggests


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
class Hint:
    """Options to add so that a table can be read. Its columns replace any that were given for the same roles."""

    columns: tuple[tuple[Role, str], ...] = ()
    task: Task | None = None

    @classmethod
    def of(cls, role: Role, *names: str) -> "Hint":
        return cls(tuple((role, name) for name in names))

    def __or__(self, other: "Hint") -> "Hint":
        return Hint(merged_columns(self.columns, other.columns), other.task or self.task)

    def applied(self, options: "Options") -> "Options":
        return replace(options, columns=merged_columns(options.columns, self.columns), task=self.task or options.task)

    def flags(self, file: Path | None = None) -> str:
        """Returns it as it is typed in a shell."""
        prefix = f"{file}:" if file else ""
        flags = [f"--column {shlex.quote(f'{prefix}{role}={name}')}" for role, name in self.columns]
        return " ".join([*flags, f"--task {self.task}"] if self.task else flags)


def merged_columns(
    old: tuple[tuple[Role, str], ...], new: tuple[tuple[Role, str], ...]
) -> tuple[tuple[Role, str], ...]:
    """Returns the new roles, and the old ones that the new do not name."""
    roles = {role for role, _ in new}
    return (*(each for each in old if each[0] not in roles), *new)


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

    def names_of(self, role: Role) -> list[str]:
        """Returns the names, or patterns, of the columns that the user has given this role."""
        return [name for each, name in self.columns if each is role and name]

    def denies(self, role: Role) -> bool:
        """Whether the user has said, with an empty name, that no column has this role."""
        return (role, "") in self.columns

    def states(self, role: Role) -> bool:
        return any(each is role for each, _ in self.columns)

    def for_file(self, path: Path) -> "Options":
        """Returns the options under which that file is read: its own, and the general ones for the rest."""
        options = self
        for own in self.file_options:
            if own.covers(path):
                options = replace(options, **own.stated)
        return options

    def with_file_options(self, own: FileOptions) -> "Options":
        """Returns the options with these in place of any that the same file had."""
        others = tuple(each for each in self.file_options if not (each.covers(own.path) and own.covers(each.path)))
        return replace(self, file_options=(*others, own) if own.stated else others)
