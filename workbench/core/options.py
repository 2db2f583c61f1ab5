"""The import options: what the user may say about how the files are read."""

import codecs
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from pathlib import Path
from typing import Any

from workbench.core import python_values
from workbench.core.box_fields import BoxFormat, Fields, fields_problem, parse_fields
from workbench.core.geometry import Shape
from workbench.core.option_fields import Effect, named_values, one_of, option


class Task(StrEnum):
    """The kinds of run that the readers make. Each is also the name of the task that scores it by default."""

    BINARY = "binary"
    MULTICLASS = "multiclass"
    MULTILABEL = "multilabel"
    REGRESSION = "regression"
    RANKING = "ranking"
    DETECTION = "detection"
    SEGMENTATION = "segmentation"


class Role(StrEnum):
    TRUTH = "truth"
    PREDICTED = "predicted"
    SCORE = "score"
    CONFIDENCE = "confidence"
    PROBABILITIES = "probabilities"
    WEIGHT = "weight"
    GROUP = "group"
    LOWER = "lower"
    UPPER = "upper"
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
    @lru_cache(maxsize=64)
    def named(cls, name: str | None) -> "Split | None":
        """Returns the split that a name such as "valid" or "holdout" stands for, or None if it is no usual one."""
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
    """What becomes of a row, a query or a label image that has a truth and no prediction."""

    SKIP = "skip"
    WRONG = "wrong"


class ClassIds(StrEnum):
    """How predicted class ids map to the truth's."""

    AS_IS = "as-is"
    PLUS_ONE = "plus-one"
    MINUS_ONE = "minus-one"
    COCO80 = "coco80"
    CITYSCAPES = "cityscapes"  # its training ids, against its label ids


class PairBy(StrEnum):
    """What makes a predicted image the same as one of the truth's."""

    NAME = "name"
    ID = "id"
    INNER_NAME = "inner-name"  # the one that is written inside its file of labels
    ORIGINAL_NAME = "original-name"  # the one from before Roboflow added a hash
    ORDER = "order"


@dataclass(frozen=True)
class ImagePairs:
    """How the images of the two sides pair. A part that is None is left to inference."""

    by: PairBy | None = None
    patterns: tuple[str, str] | None = None  # of the true and the predicted names, whose * parts are compared

    @property
    def texts(self) -> list[str]:
        """The values of the option that states it."""
        return [*filter(None, [self.by]), *(["=".join(self.patterns)] if self.patterns else [])]


OUTPUT_ROLES = (Role.PREDICTED, Role.SCORE, Role.CONFIDENCE, Role.PROBABILITIES)
MODEL_ROLES = (Role.TRUTH, *OUTPUT_ROLES, Role.LOWER, Role.UPPER)  # those that one model of a table can have alone

ModelRoles = tuple[tuple[str, Role, str], ...]  # each a model's name, a role and a column


@dataclass(frozen=True)
class Answer:
    """The import options that the user chose for a table. They apply again to any table with the same header."""

    header: tuple[str, ...]
    columns: tuple[tuple[Role, str], ...]
    task: str | None = None
    positive: str | None = None
    scores: ScoreKind | None = None
    exact_labels: bool = False
    model_columns: ModelRoles = ()
    label_map: tuple[tuple[str, str], ...] = ()


class MemoryTable:
    """A table that Python has given. It has a path for its name's sake, and no file until a workspace is saved."""

    def __init__(self, path: Path, cells: Any, class_names: Sequence[str] = ()) -> None:
        """The `cells` are an Arrow table or a NumPy array."""
        self.path, self.cells, self.class_names = path, cells, class_names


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
    model_columns: ModelRoles | None = None
    fields: Fields | None = None
    pair: ImagePairs | None = None

    @property
    def stated(self) -> dict[str, Any]:
        """The options that are set for this file, by field name."""
        return {name: value for name, value in vars(self).items() if name != "path" and value is not None}

    def covers(self, path: Path) -> bool:
        """Returns whether the path is this file, or lies in this folder."""
        return Path(os.path.abspath(path)).is_relative_to(os.path.abspath(self.path))  # noqa: PTH100


def _columns(given: Any) -> tuple[tuple[Role, str], ...]:
    return tuple((role, name) for model, role, name in _stated_roles(given) if not model)


def model_columns_in(given: Any) -> ModelRoles:
    """Returns those values of the option `column` that are written as MODEL.ROLE=NAME."""
    return tuple((model, role, name) for model, role, name in _stated_roles(given) if model and name)


def _stated_roles(given: Any) -> Iterator[tuple[str, Role, str]]:
    form = f"ROLE=NAME or MODEL.ROLE=NAME, where the role is one of {', '.join(Role)}"
    for key, name in named_values(given, form, may_be_empty=True):
        model, _, role = key.rpartition(".")
        yield model.strip(), one_of(MODEL_ROLES if model else Role)(role), str(name)


def _label_map(given: Any) -> tuple[tuple[str, str], ...]:
    if isinstance(given, Mapping):
        return tuple((str(label), str(true_label)) for label, true_label in given.items())
    texts = [given] if isinstance(given, str) else given
    pairs = []
    for text in texts:
        # A label may hold the sign too, as <=50K does, so one that ends a comparison is passed over.
        found = re.fullmatch(r"(?s)(.*?[^<>])=(.*)|(.+)=(.*)", text)
        if found is None:
            raise ValueError(f'"{text}" is not written as FROM=TO')
        pairs.append((found[1], found[2]) if found[1] else (found[3], found[4]))
    return tuple(pairs)


def _splits(given: Any) -> tuple[tuple[str, Path], ...]:
    pairs = named_values(given, "NAME=FILE or MODEL:NAME=FILE, such as test=predictions.csv")
    return tuple((split, Path(path)) for split, path in pairs)


def _pairs(given: Any) -> ImagePairs:
    pairs = ImagePairs()
    for text in [given] if isinstance(given, str) else given:
        truth, equals, predicted = text.partition("=")
        if not equals:
            pairs = replace(pairs, by=one_of(PairBy)(text))
        elif truth.count("*") == predicted.count("*") == 1:
            pairs = replace(pairs, patterns=(truth, predicted))
        else:
            raise ValueError(f'"{text}" needs one * on each side, as in *_mask=pred_*')
    return pairs


def _sigmas(given: Any) -> tuple[float, ...]:
    words = re.findall(r"[^\s,;\[\]()]+", given) if isinstance(given, str) else given
    try:
        return tuple(map(float, words))
    except (TypeError, ValueError):
        raise ValueError(f'"{given}" is no list of numbers, such as 0.026,0.025,0.025') from None


def _sigmas_problem(sigmas: tuple[float, ...]) -> str | None:
    is_sound = sigmas and all(1e-6 <= each <= 1e6 for each in sigmas)
    return None if is_sound else "must be positive numbers with decimal points, such as 0.026,0.025,0.025."


def _encoding_problem(encoding: str) -> str | None:
    try:
        "".encode(codecs.lookup(encoding).name)
    except (LookupError, ValueError):
        return f'cannot be "{encoding}", which is unknown. Try utf-8, cp1252 or utf-16.'
    return None


@dataclass(frozen=True)
class ImportOptions:
    """What the user has said about how to read the files. An option that is None is left to inference."""

    truth: Path | None = option(None, "Truth file", "The truth, for files that hold none.", "PATH", parse=Path)
    task: str | None = option(
        None,
        "Task",
        f"One of: {', '.join(Task)}. Default: as the values show.",
        "TASK",
        parse=lambda name: str(name).strip().lower(),
        effect=Effect.THRESHOLDS,
    )
    columns: tuple[tuple[Role, str], ...] = option(
        (),
        "Column role",
        f"Roles: {', '.join(Role)}. Repeat it for several models. The name of probabilities may be a glob.",
        "[MODEL.]ROLE=NAME",
        parse=_columns,
        name="column",
        repeats=True,
        per_file=True,
        takes=python_values.ROLES,
        effect=Effect.THRESHOLDS,
    )
    positive: str | None = option(
        None,
        "Positive class",
        "Default: 1, true or yes, else the rarer class.",
        "LABEL",
        parse=str,
        takes=python_values.LABEL,
        effect=Effect.THRESHOLDS,
    )
    label_map: tuple[tuple[str, str], ...] = option(
        (),
        "Read a label as",
        "Reads a predicted label as one of the truth's. An empty TO means no answer.",
        "FROM=TO",
        parse=_label_map,
        name="map",
        repeats=True,
        takes=python_values.LABEL_MAP,
    )
    exact_labels: bool = option(
        False, "Exact labels", "Keep labels apart that differ in case, spaces or punctuation.", parse=bool
    )
    scores: ScoreKind | None = option(
        None,
        "Score type",
        f"One of: {', '.join(ScoreKind)}.",
        "KIND",
        parse=one_of(ScoreKind),
        per_file=True,
        effect=Effect.THRESHOLDS,
    )
    encoding: str = option(
        "utf-8",
        "Encoding",
        "Of text files. Default: UTF-8.",
        "NAME",
        parse=str,
        problem=_encoding_problem,
        per_file=True,
    )
    sheet: str | None = option(
        None,
        "Sheet",
        "Default: the one most like predictions.",
        "NAME",
        parse=str,
        per_file=True,
        takes=python_values.SHEETS,
    )
    missing: Missing | None = option(
        None,
        "Missing predictions",
        "Items with no prediction: skip or wrong. Default: wrong, if they are under half.",
        "RULE",
        parse=one_of(Missing),
    )
    splits: tuple[tuple[str, Path], ...] = option(
        (),
        "Split",
        "Adds a file as that split.",
        "[MODEL:]NAME=FILE",
        parse=_splits,
        name="split",
        repeats=True,
        takes=python_values.SPLITS,
    )
    images: Path | None = option(None, "Image folder", "The images. Default: beside the truth.", "DIR", parse=Path)
    names: Path | None = option(
        None,
        "Class names",
        "Class names, for files that have only indices.",
        "FILE",
        parse=Path,
        takes=python_values.CLASS_NAMES,
    )
    metadata: Path | None = option(
        None, "Metadata", "Further columns, joined by id or by image.", "FILE", parse=Path, takes=python_values.TABLE
    )
    box_format: BoxFormat | None = option(
        None, "Box format", f"One of: {', '.join(BoxFormat)}.", "LAYOUT", parse=one_of(BoxFormat), per_file=True
    )
    class_ids: ClassIds | None = option(
        None, "Class ids", f"One of: {', '.join(ClassIds)}.", "RULE", parse=one_of(ClassIds), per_file=True
    )
    fields: Fields | None = option(
        None,
        "Fields",
        "Their order in boxes without a header, such as image,xmin,ymin,xmax,ymax,score,class. _ skips one.",
        "A,B,...",
        parse=parse_fields,
        problem=fields_problem,
        repeats=True,
        per_file=True,
        takes=python_values.NAMES,
    )
    pair: ImagePairs | None = option(
        None,
        "Pair images by",
        f"One of: {', '.join(PairBy)}; or true and predicted names, as in *_mask=pred_*.",
        "RULE",
        parse=_pairs,
        repeats=True,
        per_file=True,
    )
    shape: Shape | None = option(
        None, "Shape", f"What is scored. One of: {', '.join(Shape)}.", "NAME", parse=one_of(Shape)
    )
    sigmas: tuple[float, ...] | None = option(
        None,
        "Keypoint sigmas",
        "The OKS sigma of each keypoint.",
        "X,Y",
        parse=_sigmas,
        problem=_sigmas_problem,
        takes=python_values.NUMBERS,
    )
    ignore_label: int | None = option(
        None, "Ignore label", "Pixels with this true value are left out. Default: 255; -1 is none.", "N", parse=int
    )
    model_columns: ModelRoles = ()  # the values of `column` that name a model
    answers: tuple[Answer, ...] = ()
    file_options: tuple[FileOptions, ...] = ()
    tables: tuple[MemoryTable, ...] = ()

    @property
    def stated_names(self) -> set[str]:
        """The names, or patterns, of all the columns that the user has given a role, casefolded."""
        names = [*(name for _, name in self.columns), *(name for *_, name in self.model_columns)]
        return {name.casefold() for name in names if name}

    def names_of(self, role: Role) -> list[str]:
        """Returns the names, or patterns, of the columns that the user has given this role."""
        roles = [*self.columns, *((each, name) for _, each, name in self.model_columns)]
        return list(dict.fromkeys(name for each, name in roles if each is role and name))

    def denies(self, role: Role) -> bool:
        """Returns whether the user has said, with an empty name, that no column has this role."""
        return (role, "") in self.columns

    def states(self, role: Role) -> bool:
        """Returns whether the user has named a column for this role, or has denied that any has it."""
        return self.denies(role) or bool(self.names_of(role))

    def in_memory(self, path: Path) -> MemoryTable | None:
        """Returns the table from Python that goes by this path, if one does."""
        return next((table for table in self.tables if table.path == path), None)

    def for_file(self, path: Path) -> "ImportOptions":
        """Returns the options under which that file is read: its own, and the general ones for the rest."""
        options = self
        for own in self.file_options:
            if own.covers(path):
                options = replace(options, **own.stated)
        return options

    def with_column(self, role: Role, name: str) -> "ImportOptions":
        """Returns the options in which that column has the role in every file, and the other roles stay as they are."""
        new = ((role, name),)
        return replace(
            self,
            columns=merged_columns(self.columns, new),
            file_options=tuple(
                own if own.columns is None else replace(own, columns=merged_columns(own.columns, new))
                for own in self.file_options
            ),
        )

    def with_file_options(self, own: FileOptions) -> "ImportOptions":
        """Returns the options with these in place of any that the same file had."""
        others = tuple(each for each in self.file_options if not (each.covers(own.path) and own.covers(each.path)))
        return replace(self, file_options=(*others, own) if own.stated else others)

    def with_own(self, path: Path, **values: Any) -> "ImportOptions":
        """Returns the options with these values for that file, which keeps its other ones."""
        same = (own for own in self.file_options if own.covers(path) and FileOptions(path).covers(own.path))
        return self.with_file_options(replace(next(same, FileOptions(path)), **values))

    def own(self, path: Path) -> "ImportOptions":
        """Returns only what has been stated for that file in particular."""
        return ImportOptions(file_options=self.file_options).for_file(path)

    @property
    def paths(self) -> list[Path]:
        """The files that the options name, and that no numbers can be had without."""
        return [*(path for _, path in self.splits), *filter(None, (self.truth, self.names, self.metadata))]

    def with_paths(self, moved: Callable[[Path], Path]) -> "ImportOptions":
        """Returns the options with `moved` applied to each of their paths."""
        return replace(
            self,
            splits=tuple((name, moved(path)) for name, path in self.splits),
            file_options=tuple(replace(own, path=moved(own.path)) for own in self.file_options),
            **{name: moved(value) for name, value in vars(self).items() if isinstance(value, Path)},  # type: ignore[arg-type]
        )
