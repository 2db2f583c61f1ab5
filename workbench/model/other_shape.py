"""The AP of the shape that is not in use, such as that of the masks beside the boxes'."""

from dataclasses import replace
from functools import partial

from workbench.core.runs import FileContents
from workbench.evaluation.results.result import focus_choices
from workbench.figures.builders.headline import HeadlineMetric
from workbench.figures.descriptions.chart import Empty
from workbench.figures.wording import metric_text
from workbench.model.workspace import Workspace
from workbench.utils.progress import Progress
from workbench.workspace.opening import open_request, read_contents
from workbench.workspace.request import Request


def other_shape_metric(workspace: Workspace) -> HeadlineMetric | None:
    """Returns that AP under the same settings, or None if there is none. It is an ellipsis until it has arrived."""
    study, result = workspace.study, workspace.result
    if study is None or result is None or not result.objects or result.objects.other_shape is None:
        return None
    request = workspace.request
    if request is None or "ap" not in result.headline or study.settings.focus in focus_choices(result):
        return None
    # No confidence changes AP, so a drag leaves it as it is.
    request = request.with_options(
        shape=result.objects.other_shape, threshold=None, thresholds=(), choose=None, per_class=False, costs=None
    )
    name = f"{result.objects.other_shape.noun.capitalize()} AP"
    contents = workspace.analysis.get("other shape's runs", study.runs, partial(read_contents, request.state))
    value: str | Empty | None = contents if isinstance(contents, Empty) else None
    if isinstance(contents, FileContents):
        key = study.runs, request.state.settings
        value = workspace.analysis.get("other shape's AP", key, partial(_ap_text, request, contents))
    return None if isinstance(value, Empty) else HeadlineMetric("ap", name, value or "…", "", "")


def _ap_text(request: Request, contents: FileContents, progress: Progress) -> str:
    return metric_text(open_request(replace(request, home=None), progress, contents).study.result, "ap")
