"""How a result is put together from its parts."""

from abc import ABC
from collections.abc import Callable
from typing import Any, Generic, Self, TypeVar, cast

from workbench.evaluation.results.pairing import Pairing
from workbench.evaluation.results.scored_run import ScoredRun
from workbench.evaluation.selection import Selection
from workbench.evaluation.settings import Settings

_T_co = TypeVar("_T_co", covariant=True)


class Part(ABC):  # noqa: B024
    """One side of a result, such as its classes.

    A part holds nothing of its own, and is made whenever it is asked for. So a result and its parts never keep each
    other alive, and the large arrays of a drag's last step are freed at once.
    """

    def __init__(self, result: ScoredRun) -> None:
        self.result, self.run, self.settings, self.cache = result, result.run, result.settings, result.cache

    def of(self, result: ScoredRun) -> Self:
        """Returns the same part of another result of this task."""
        return type(self)(result)

    def at(self, settings: Settings) -> Self:
        return self.of(self.result.at(settings))

    @property
    def scored(self) -> Self:
        return self.of(self.result.scored)

    @property
    def parent(self) -> Self | None:
        return self.of(self.result.parent) if self.result.parent else None

    @property
    def baseline(self) -> Self | None:
        return self.of(self.result.baseline) if self.result.baseline else None

    @property
    def units(self) -> int:
        return self.result.units

    def pairing(self, other: Self) -> Pairing:
        return self.result.pairing(other.result)

    def accepts(self, selection: Selection) -> bool:
        """Returns whether the selection is of a kind that this part knows, and names nothing that the run lacks."""
        return False


class PartOf(Generic[_T_co]):
    """Declares one of a result's parts."""

    def __init__(self, make: Callable[[Any], _T_co]) -> None:
        self._make = make

    def __get__(self, result: ScoredRun, owner: type) -> _T_co:
        return self._make(result)


ABSENT = PartOf(lambda result: None)


class Sibling(Generic[_T_co]):
    """Declares that a part uses the result's part of that name."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, part: Part, owner: type) -> _T_co:
        return cast(_T_co, getattr(part.result, self._name))


class kept_property(Generic[_T_co]):
    """A part's property that is computed once for each result, and so may depend on its settings."""

    def __init__(self, compute: Callable[[Any], _T_co]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, part: Part, owner: type) -> _T_co:
        kept = part.result.kept
        if self not in kept:
            kept.setdefault(self, self._compute(part))
        return cast(_T_co, kept[self])
