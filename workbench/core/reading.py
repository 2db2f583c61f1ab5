"""A Reading: plain data that says everything about how one table of predictions is read.

Options state it, the import screen edits it, Python's keywords build it, and a workspace stores it. It names columns
as the table has them once its truth is joined and its lists are unpacked, such as "label (truth)" or "probs[2]".
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from workbench.core.options import ImportOptions, Role, ScoreKind, Task

Pairs = tuple[tuple[str, str], ...]


class LabelMatching(StrEnum):
    """Which spellings are one label. Each kind unites more than the one before."""

    LITERAL = "literal"  # as in scikit-learn, where "NA" is a label like any other
    EXACT = "exact"  # "NA" and its kin are gaps
    CASE = "case"  # letter case and spaces do not count
    PUNCTUATION = "punctuation"  # nor do punctuation and quotes in a prediction that then matches one true label


@dataclass(frozen=True)
class ModelColumns:
    """The columns of one model. Its truth and its predicted labels may each have a column for each of the labels."""

    truth: tuple[str, ...]
    predicted: tuple[str, ...] = ()
    score: str = ""  # of the positive class, or of a ranked item
    confidence: str = ""  # of the predicted class
    class_scores: Pairs = ()  # each class with its column. Of two classes, one may have none
    bounds: tuple[str, ...] = ()  # the lower and the upper one of a prediction interval
    level: float | None = None  # the coverage that the bounds promise
    score_kind: ScoreKind | None = None  # None leaves it to the range of the scores
    lowest_first: bool = False  # the score is a rank or a distance
    name: str = ""  # empty for a table's only model, which is called after its file

    @property
    def roles(self) -> tuple[tuple[Role, str], ...]:
        """Each of its columns with its role, the truth first."""
        roles = [
            *((Role.TRUTH, name) for name in self.truth),
            *((Role.PREDICTED, name) for name in self.predicted),
            (Role.SCORE, self.score),
            (Role.CONFIDENCE, self.confidence),
            *zip((Role.LOWER, Role.UPPER), self.bounds, strict=False),
            *(
                (Role.PROBABILITIES if len(self.class_scores) > 1 else Role.SCORE, name)
                for _, name in self.class_scores
            ),
        ]
        return tuple((role, name) for role, name in roles if name)

    @property
    def outputs(self) -> list[str]:
        return [name for role, name in self.roles if role is not Role.TRUTH]


@dataclass(frozen=True)
class Reading:
    path: Path
    task: Task
    models: tuple[ModelColumns, ...]
    side: tuple[tuple[Role, str], ...] = ()  # the id, the weight, the split and the like
    truth_path: Path | None = None  # of a truth that has a file of its own
    join: Pairs = ()  # the columns of the id here and in that file. Without any, the rows pair by position
    labels: tuple[str, ...] = ()  # those that a truth of several columns marks, in its order
    class_names: tuple[str, ...] = ()  # for classes that are the numbers 0, 1, 2
    positive: str | None = None
    label_map: Pairs = ()  # a predicted label with the true one that it stands for, or with "" if it is no answer
    not_classes: tuple[str, ...] = ()  # true labels that stand for a missing truth, such as a draw
    label_matching: LabelMatching = LabelMatching.PUNCTUATION

    @property
    def columns(self) -> set[str]:
        """The names of all the columns that have a role."""
        return {name for _, name in self.side} | {name for model in self.models for _, name in model.roles}

    @property
    def has_one_truth(self) -> bool:
        """Whether all its models predict the same target."""
        return len({model.truth for model in self.models}) == 1

    def scores_as(self, other: "Reading") -> bool:
        """Returns whether both score the same columns in the same way, whatever they call the models."""
        own, theirs = ({replace(model, name="") for model in reading.models} for reading in (self, other))
        return (self.task, self.positive, set(self.label_map), own) == (
            other.task,
            other.positive,
            set(other.label_map),
            theirs,
        )

    def with_paths(self, moved: Callable[[Path], Path]) -> "Reading":
        return replace(self, path=moved(self.path), truth_path=self.truth_path and moved(self.truth_path))

    def holds_under(self, before: ImportOptions, after: ImportOptions) -> bool:
        """Returns whether a change of the options leaves it in force. It can follow a new positive class or group."""

        def about_it(options: ImportOptions) -> tuple[object, ...]:
            own = options.for_file(self.path)
            columns = [pair for pair in own.columns if pair[0] is not Role.GROUP]
            return (
                columns,
                own.model_columns,
                own.task,
                own.label_map,
                own.exact_labels,
                own.scores,
                own.sheet,
                own.names,
            )

        return about_it(before) == about_it(after)
