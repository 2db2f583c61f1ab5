"""The table of tasks."""

from workbench.evaluation.study import Study
from workbench.figures.spec import FigureSpec
from workbench.figures.view import ViewName
from workbench.tasks.binary.spec import BINARY
from workbench.tasks.detection.labels_alone import LABELS
from workbench.tasks.detection.spec import DETECTION
from workbench.tasks.layouts import Views, keeping
from workbench.tasks.multiclass.spec import MULTICLASS
from workbench.tasks.multilabel.spec import MULTILABEL
from workbench.tasks.ranking.spec import RANKING
from workbench.tasks.regression.spec import REGRESSION
from workbench.tasks.segmentation.labels_alone import LABEL_IMAGES
from workbench.tasks.segmentation.spec import SEGMENTATION
from workbench.tasks.spec import TaskSpec

TASKS = {task.name: task for task in (BINARY, MULTICLASS, MULTILABEL, REGRESSION, RANKING, DETECTION, SEGMENTATION)}
LABELS_ALONE = {task.run_type.task: task for task in (LABELS, LABEL_IMAGES)}


def task_of(study: Study) -> TaskSpec:
    return LABELS_ALONE[study.result.run.task] if study.unfiltered[0].run.is_labels_alone else TASKS[study.task]


def figures_of(study: Study) -> list[FigureSpec]:
    """Returns the task's figures that have something to show of these runs."""
    return [figure for figure in task_of(study).figures if figure.applies(study)]


def views_of(study: Study) -> Views:
    """Returns the task's views in the order of their bar, without the panels that have nothing to show."""
    views, names = task_of(study).views(study), {figure.name for figure in figures_of(study)}
    return {name: keeping(views[name], names) for name in ViewName if name in views}


def figure_names() -> list[str]:
    """Returns the name of every figure that some task can export."""
    return list(dict.fromkeys(figure.name for task in TASKS.values() for figure in task.figures if figure.is_exported))
