"""The table of tasks."""

from workbench.evaluation.study import Study
from workbench.figures.spec import FigureSpec
from workbench.tasks.binary.spec import BINARY
from workbench.tasks.detection.spec import DETECTION
from workbench.tasks.multiclass.spec import MULTICLASS
from workbench.tasks.multilabel.spec import MULTILABEL
from workbench.tasks.ranking.spec import RANKING
from workbench.tasks.regression.spec import REGRESSION
from workbench.tasks.spec import Layout, TaskSpec

TASKS = {task.name: task for task in (BINARY, MULTICLASS, MULTILABEL, REGRESSION, RANKING, DETECTION)}


def task_of(study: Study) -> TaskSpec:
    return TASKS[study.task]


def figures_of(study: Study) -> list[FigureSpec]:
    """Returns the task's figures that have something to show of these runs."""
    return [figure for figure in task_of(study).figures if figure.applies(study)]


def layout_of(study: Study) -> Layout:
    """Returns the task's layout, without the panels that have nothing to show of these runs."""
    return task_of(study).layout(study.unfiltered[0]).keeping({figure.name for figure in figures_of(study)})


def figure_names() -> list[str]:
    """Returns the name of every figure that some task can export."""
    return list(dict.fromkeys(figure.name for task in TASKS.values() for figure in task.figures if figure.is_exported))
