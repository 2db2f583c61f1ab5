"""What the rest of the product needs to know of a task."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.core.errors import InputError
from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import Run
from workbench.evaluation.findings.finding import Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.figures.item_order import row_order
from workbench.figures.spec import FigureSpec
from workbench.figures.view import View
from workbench.tasks.layouts import Views
from workbench.tasks.main_errors import main_row_errors
from workbench.utils.arrays import Ints
from workbench.utils.text import listed


@dataclass(frozen=True)
class TaskSpec:
    result_type: type[Result]
    run_type: type[Run]  # what the readers must make for it
    figures: tuple[FigureSpec, ...]  # in the order of a report
    views: Callable[[Study], Views]  # those that have something to show of the runs; there is always an overview
    # The selected items, in the one order that the gallery, the filmstrip and the keys share.
    item_order: Callable[[Any, View], Ints] = row_order
    findings: Callable[[Any], Iterable[Note]] = lambda result: ()
    # The largest errors, which stand in where the checks have found too little to say what to fix first.
    main_errors: Callable[[Any], Iterable[Finding]] = main_row_errors
    # The findings that need the other runs too, such as a leak from the training split.
    study_findings: Callable[[Study, Any], Iterable[Note]] = lambda study, result: ()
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
