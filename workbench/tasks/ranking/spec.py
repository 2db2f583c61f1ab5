"""The ranking task's figures, layout and checks."""

from dataclasses import replace

from workbench.core.errors import InputError
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RankingRun
from workbench.figures.chart import Chart
from workbench.figures.lists import Records
from workbench.figures.shared import COMPARE, ROWS, SLICES, SPLITS, SUMMARY, has_inputs
from workbench.figures.spec import FigureSpec, of_result, overlaid
from workbench.tasks.ranking.figures import cut_off_chart, ranked_records
from workbench.tasks.ranking.result import RankingResult
from workbench.tasks.spec import Layout, Stack, TaskSpec

_LAYOUT = Layout(
    "cut-off",
    (
        Stack(26, {("summary",): 100}),
        Stack(43, {("cut-off", "slices", "compare", "splits"): 55, ("rows",): 45}),
        Stack(31, {("ranked-list",): 100}),
    ),
)


def _check(run: RankingRun, positive: str | None, threshold: float | None) -> None:
    if threshold is not None or positive is not None:
        advice = remedy(
            "It has ", OptionValue("k"), ", but no ", OptionValue("threshold"), " or ", OptionValue("positive"), "."
        )
        raise InputError(f"{run.name} was read as ranking.", advice)


RANKING = TaskSpec(
    RankingResult,
    RankingRun,
    figures=(
        SUMMARY,
        FigureSpec("cut-off", "Cut-off", Chart, overlaid(cut_off_chart)),
        *(replace(SLICES, applies=has_inputs), COMPARE, SPLITS, ROWS),
        FigureSpec("ranked-list", "Ranked list", Records, of_result(ranked_records), follows_current=True),
    ),
    layout=lambda result: _LAYOUT,
    report_figures=("cut-off",),
    options=frozenset({"k"}),
    check=_check,
)
