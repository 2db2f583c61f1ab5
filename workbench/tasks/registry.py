"""Finding a task by its name, and what it has to show."""

from importlib import import_module

from workbench.core.options import Task
from workbench.evaluation.study import Study
from workbench.figures.spec import FigureSpec
from workbench.figures.view import ViewName
from workbench.tasks.layouts import Views, keeping
from workbench.tasks.spec import TaskSpec


def task_named(name: str) -> TaskSpec:
    """Returns the task, which is imported only now, since a command needs just one of them."""
    spec: TaskSpec = getattr(import_module(f"workbench.tasks.{name}.spec"), name.upper())
    return spec


def labels_alone_task(name: str) -> TaskSpec:
    """Returns what shows the truth of a task on images, without any predictions."""
    spec: TaskSpec = import_module(f"workbench.tasks.{name}.labels_alone").LABELS_ALONE
    return spec


def task_of(study: Study) -> TaskSpec:
    if study.unfiltered[0].run.is_labels_alone:
        return labels_alone_task(study.result.run.task)
    return task_named(study.task)


def figures_of(study: Study) -> list[FigureSpec]:
    """Returns the task's figures that have something to show of these runs."""
    return [figure for figure in task_of(study).figures if figure.applies(study)]


def views_of(study: Study) -> Views:
    """Returns the task's views in the order of their bar, without the panels that have nothing to show."""
    views, names = task_of(study).views(study), {figure.name for figure in figures_of(study)}
    return {name: keeping(views[name], names) for name in ViewName if name in views}


def figure_names() -> list[str]:
    """Returns the name of every figure that some task can export."""
    figures = (figure for name in Task for figure in task_named(name).figures)
    return list(dict.fromkeys(figure.name for figure in figures if figure.is_exported))
