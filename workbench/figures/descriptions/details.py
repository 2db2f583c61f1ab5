"""The description of one row or box, for the inspector."""

from dataclasses import dataclass

from workbench.core.images import PhotoSource
from workbench.figures.descriptions.photo import Photo

Facts = tuple[tuple[str, str], ...]  # names and their values


@dataclass(frozen=True)
class ScoreBar:
    name: str
    share: float  # of the bar's full length
    text: str
    is_true: bool


@dataclass(frozen=True)
class ModelAnswer:
    name: str
    ink: int
    text: str
    is_correct: bool | None  # None where an answer is not simply right or wrong


@dataclass(frozen=True)
class Details:
    title: str
    summary: str
    reason: str = ""
    facts: Facts = ()
    bars: tuple[ScoreBar, ...] = ()
    bars_title: str = "Scores"
    answers: tuple[ModelAnswer, ...] = ()
    columns: Facts = ()  # the file's other columns
    review: Facts = ()  # its verdict, or the one that is proposed
    text: str = ""  # the row's free text
    picture: PhotoSource | None = None

    @property
    def photo(self) -> Photo | None:
        """The row's picture as a figure, if it has one."""
        return Photo(self.picture, self.title, self.summary, (), (), None, str, dict) if self.picture else None
