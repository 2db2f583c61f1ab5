"""A run is one model's predictions on one dataset, with the account of how both were read."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self, TypeVar

from workbench.core.corrections import Correction
from workbench.core.datasets import (
    ClassDataset,
    Dataset,
    ImageDataset,
    MultilabelDataset,
    RankingDataset,
    RegressionDataset,
    TableDataset,
)
from workbench.core.image_reading import ImageReading
from workbench.core.inventory import InputItem
from workbench.core.notes import Note
from workbench.core.options import MODEL_ROLES, Role, Task
from workbench.core.predictions import (
    BinaryPredictions,
    ClassPredictions,
    MulticlassPredictions,
    MultilabelPredictions,
    RankingPredictions,
    RegressionPredictions,
    TablePredictions,
)
from workbench.core.reading import Reading
from workbench.core.recalibration import Recalibration
from workbench.core.source_table import RowsOfRun
from workbench.utils.arrays import Ints
from workbench.utils.progress import Progress

_R = TypeVar("_R", bound="Run")
IN_MEMORY_FOLDER = "given-in-python"  # in the path of whatever was passed as Python values


def is_in_memory(path: Path) -> bool:
    return path.parent.name == IN_MEMORY_FOLDER


def input_names(paths: Iterable[Path]) -> list[str]:
    """Returns the inputs' names for a reader, to whom the name of a temporary file would mean nothing."""
    names = {path: "data given in Python" if is_in_memory(path) else path.absolute().name for path in paths}
    return list(dict.fromkeys(names.values()) if any(map(is_in_memory, names)) else names.values())


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    task: ClassVar[Task]

    dataset: Dataset
    predictions: object
    name: str  # no two runs that are open together share it
    reading: str  # what was understood of the files, in one line
    paths: tuple[Path, ...]
    inventory: tuple[InputItem, ...] = ()
    notes: tuple[Note, ...] = ()
    model: str = ""  # shared by the splits of one model
    split: str | None = None  # as the file or the user names it
    original: "Run | None" = None  # as it was read, if it has been corrected, merged, renamed or recalibrated
    verdicts: Mapping[int, Correction] = field(default_factory=dict)  # the last on each reviewed item, by its id
    read_at: int = field(default_factory=time.time_ns)
    label_folders: tuple[Path, ...] = ()  # those of its paths whose images are labels, and so decide its numbers
    is_labels_alone: bool = False  # there is only a truth so far, and no prediction
    roles: tuple[tuple[Role, str], ...] = ()  # the columns of a table that it was read from
    splits_not_run: tuple[str, ...] = ()  # those of its file or its truth on which the model has no prediction at all
    found_in: tuple[Path, ...] = ()  # the given folders in which its files were found, and where more runs may appear
    recalibration: Recalibration | None = None  # that made its scores from those of its `original`

    def is_among(self, names: Collection[str]) -> bool:
        """Returns whether it goes by one of the names. A project's run gains its split once another split has a run."""
        return self.name in names or (bool(self.found_in) and self.model in names)

    def renamed(self, model: str) -> Self:
        name = model if self.split is None else f"{model} ({self.split})"
        return replace(self, name=name, model=model, original=self.original or self)

    def column_of(self, *roles: Role) -> int | None:
        """Returns the place in a table of the column of the first role that has one."""
        return None

    @property
    def table_reading(self) -> Reading | None:
        return None

    @property
    def image_reading(self) -> ImageReading | None:
        return None

    @property
    def score_meaning(self) -> object:
        """It differs between two readings of a file if a threshold set on one means nothing for the other."""
        return self.task, frozenset(pair for pair in self.roles if pair[0] in MODEL_ROLES)


def sharing_datasets(runs: Iterable[_R]) -> list[_R]:
    """Returns the runs with one object in the place of all datasets that are equal."""
    distinct: list[Dataset] = []
    shared = []
    for run in runs:
        dataset = next((each for each in distinct if each.equals(run.dataset)), None)
        if dataset is None:
            distinct.append(dataset := run.dataset)
        shared.append(replace(run, dataset=dataset))
    return shared


@dataclass(frozen=True, eq=False, kw_only=True)
class ImageRun(Run):
    dataset: ImageDataset
    read_as: ImageReading

    @property
    def image_ids(self) -> Sequence[int | str | None]:
        """The id that the truth gives each of the images, or None."""
        return (None,) * len(self.dataset.images)

    @property
    def image_reading(self) -> ImageReading:
        return self.read_as


@dataclass(frozen=True, eq=False, kw_only=True)
class TableRun(Run):
    dataset: TableDataset
    predictions: TablePredictions
    skipped: Ints  # the rows of its file that take no part, as they lack a value in use
    left_out: Ints  # the source's rows for the items that have a truth and no prediction, and take no part
    position: Ints  # each row's place among those that the file lists for this run, skipped ones included
    listed: int  # how many those are
    used_columns: frozenset[str]  # those that hold the truth, or any model's output
    original: "TableRun | None" = None
    read_as: Reading | None = None  # of its whole file
    truth_labels: tuple[str, ...] = ()  # those that a truth of several columns, or of vectors, marks, in its order
    class_numbers: tuple[str, ...] = ()  # what the file calls the classes, if a list has given them names

    def column_of(self, *roles: Role) -> int | None:
        headers = self.dataset.source.headers
        names = [name for role in roles for each, name in self.roles if each is role and name in headers]
        return headers.index(names[0]) if names else None

    def take(self, rows: Ints) -> Self:
        """Returns the run on those rows, in that order."""
        dataset, predictions = self.dataset.take(rows), self.predictions.take(rows, len(self.dataset))
        if predictions.unscored is not None:
            is_scored = ~predictions.unscored
            if not (is_scored if dataset.weight is None else dataset.weight[is_scored]).any():
                predictions = predictions.without_scores()
        return replace(self, dataset=dataset, predictions=predictions, position=self.position[rows])

    @property
    def table_reading(self) -> Reading | None:
        return self.read_as

    @property
    def identifiable_rows(self) -> RowsOfRun:
        id_column = self.column_of(Role.ID, Role.IMAGE)
        return RowsOfRun(self.dataset.source, self.dataset.source_rows, self.used_columns, id_column)


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassificationRun(TableRun):
    dataset: ClassDataset
    predictions: ClassPredictions

    @property
    def score_meaning(self) -> object:
        return super().score_meaning, tuple(self.dataset.classes), self.predictions.score_kind


@dataclass(frozen=True, eq=False, kw_only=True)
class BinaryRun(ClassificationRun):
    """Class 0 is the negative and class 1 the positive."""

    task = Task.BINARY
    predictions: BinaryPredictions


@dataclass(frozen=True, eq=False, kw_only=True)
class MulticlassRun(ClassificationRun):
    task = Task.MULTICLASS
    predictions: MulticlassPredictions


@dataclass(frozen=True, eq=False, kw_only=True)
class MultilabelRun(TableRun):
    task = Task.MULTILABEL
    dataset: MultilabelDataset
    predictions: MultilabelPredictions


@dataclass(frozen=True, eq=False, kw_only=True)
class RegressionRun(TableRun):
    task = Task.REGRESSION
    dataset: RegressionDataset
    predictions: RegressionPredictions


@dataclass(frozen=True, eq=False, kw_only=True)
class RankingRun(TableRun):
    """Each of its rows is a query, which has both retrieved and judged items."""

    task = Task.RANKING
    dataset: RankingDataset
    predictions: RankingPredictions


@dataclass(frozen=True, eq=False)
class FileContents:
    """The runs that some files hold. `with_positive` makes them again for another positive class, from memory."""

    runs: tuple[Run, ...]
    with_positive: Callable[[str | None, Progress], tuple[Run, ...]]
