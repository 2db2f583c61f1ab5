"""What the rest of the product needs to know of a task."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import Run
from workbench.evaluation.result import Result
from workbench.figures.spec import FigureSpec
from workbench.utils.text import listed


@dataclass(frozen=True)
class Stack:
    """A column of the window: its share of the width, and its groups of tabbed panels with their heights."""

    width: int
    groups: dict[tuple[str, ...], int]


@dataclass(frozen=True)
class Layout:
    lead: str  # the panel that has the keyboard at first
    stacks: tuple[Stack, ...]

    @property
    def names(self) -> list[str]:
        return [name for stack in self.stacks for group in stack.groups for name in group]

    def keeping(self, names: Container[str]) -> "Layout":
        """Returns the layout with only those panels."""
        stacks = (
            Stack(stack.width, {tuple(n for n in group if n in names): share for group, share in stack.groups.items()})
            for stack in self.stacks
        )
        return Layout(self.lead, tuple(stacks))


@dataclass(frozen=True)
class TaskSpec:
    result_type: type[Result]
    run_type: type[Run]  # what the readers must make for it
    figures: tuple[FigureSpec, ...]  # in the order of a report
    layout: Callable[[Any], Layout]  # from the first run's result
    findings: Callable[[Any], Iterable[Note]] = lambda result: ()
    report_figures: tuple[str, ...] = ()  # those that stand beside the findings, the most telling first
    options: frozenset[str] = frozenset()  # those that it uses among the options that have a `subject`
    # Takes a run, the positive class and the threshold that the user gave, and raises `InputError` if they do not fit.
    check: Callable[[Any, str | None, float | None], None] = lambda run, positive, threshold: None

    @property
    def name(self) -> str:
        return self.result_type.task

    def figure(self, name: str) -> FigureSpec | None:
        return next((each for each in self.figures if each.name == name), None)


def check_class(name: str | None, classes: Sequence[str], run: Run) -> None:
    """Raises `InputError` if the user has named a class that the run lacks."""
    if name is not None and name not in classes:
        advice = remedy("For ", OptionValue("positive"), f" choose from {listed(classes, 20)}.")
        raise InputError(f'{run.name} has no class "{name}".', advice)
