"""What the import screen says that a Reading gives."""

from collections.abc import Sequence
from dataclasses import dataclass

from workbench.evaluation.results.result import Result
from workbench.figures.wording import metric_name
from workbench.metrics.registry import METRICS


@dataclass(frozen=True)
class ResultPreview:
    extent: str  # such as "Multiclass, 4,000 rows"
    metric: str
    values: tuple[tuple[str, str], ...]  # each run's name, and its value of the metric
    remarks: tuple[str, ...]  # without their remedies, as the screen's own controls are those


def preview_results(results: Sequence[Result], extent: str, remarks: Sequence[str]) -> ResultPreview:
    """Returns each run's value of the first one's headline metric."""
    key = results[0].headline[0]
    values = tuple((result.run.name, METRICS[key].format(result.metrics.get(key))) for result in results)
    return ResultPreview(extent, metric_name(results[0], key), values, tuple(remarks))
