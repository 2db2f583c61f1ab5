"""One metric by the values of one column."""

from workbench.core.errors import InputError
from workbench.evaluation.columns import slicing_columns
from workbench.evaluation.intervals import quality_keys
from workbench.evaluation.result import Result
from workbench.evaluation.selection import Where
from workbench.evaluation.slices import is_fold, mean_and_sd, slices
from workbench.evaluation.study import Study
from workbench.figures.chart import Empty
from workbench.figures.estimates import Estimate, Estimates, interval_columns, thin_key
from workbench.figures.overlay import model_ink
from workbench.figures.view import View
from workbench.metrics.registry import METRICS
from workbench.metrics.support import Support, smaller
from workbench.utils.progress import Progress
from workbench.utils.text import headings_of


def column_choices(result: Result) -> list[str]:
    return list(dict.fromkeys(filter(None, (*slicing_columns(result), *result.input_columns, *result.columns))))


def sliced(result: Result, view: View) -> tuple[str | None, str | None]:
    """The column and the metric. A metric at another cut-off stands for itself at this one.

    A regression starts on MAE, since a narrow slice has a low R² however good the model is.
    """
    keys, stem = quality_keys(result), (view.metric or "mae").partition("@")[0]
    key = next((key for key in keys if key.partition("@")[0] == stem), None)
    return view.by or next(iter(slicing_columns(result)), None), key or next(iter(keys), None)


def slices_table(study: Study, view: View, progress: Progress, *, with_intervals: bool = True) -> Estimates | Empty:
    result = study.result
    column, key = sliced(result, view)
    if column is None:
        return Empty("No column describes the rows. Choose one to slice by, or add some, such as a region or a date.")
    if key is None:
        return Empty("No metric is defined, so there is none to slice. The notes say why.")
    try:
        found, column = slices(result, column, progress, key if with_intervals else None), result.feature(column).name
    except InputError as error:
        return Empty(str(error))
    metric, name = METRICS[key], result.metric_name(key)
    baseline = result.baseline if result.baseline and column in result.baseline.columns else None
    theirs = [_under(baseline, each.where, key) if baseline else (None, None) for each in found]
    supports = [smaller(each.supports[key], support) for each, (_, support) in zip(found, theirs, strict=True)]
    shows_support = any(support.count != each.size for each, support in zip(found, supports, strict=True))
    write = metric.column_format([*(each.metrics[key] for each in found), *(value for value, _ in theirs)])
    rows = tuple(
        Estimate(
            each.name,
            (
                (f"{each.size:,}", each.size),
                *([(f"{support.count:,}", support.count)] if shows_support else []),
                *([(write(their_value), their_value)] if baseline else []),
                (write(each.metrics[key]), each.metrics[key]),
                (metric.format_interval(each.interval), each.interval and each.interval[0]),
            ),
            each.metrics[key],
            each.interval,
            model_ink(study, result),
            Where(each.where),
            is_faint=support.is_thin,
            meaning=f"{each.where}\n{support.words}",
            other=(their_value, model_ink(study, baseline)) if baseline and their_value is not None else None,
        )
        for each, support, (their_value, _) in zip(found, supports, theirs, strict=True)
    )
    caption = f"{name} {metric.format(result.metrics[key])} overall, marked by the line"
    if is_fold(result, column) and (spread := mean_and_sd(found).get(key)):
        caption = (
            f"{name} {metric.format(result.metrics[key])} pooled · mean ± sd {' ± '.join(map(metric.format, spread))}"
        )
    titles = headings_of([baseline.run.model, result.run.model]) if baseline else [metric.tile_name]
    table = {column: [each.name for each in found], "count": [each.size for each in found]}
    return Estimates(
        f"{name} by {column}",
        " · ".join(filter(None, (caption, thin_key(supports)))),
        (
            column,
            "Count",
            *([f"Support for {metric.tile_name}"] if shows_support else []),
            *titles,
            f"95% interval of {titles[-1]}" if baseline else "95% interval",
        ),
        rows,
        name,
        table
        | {each: [part.metrics[each] for part in found] for each in result.metrics}
        | interval_columns(key, [each.interval for each in found])
        | {f"{key}_support": [each.supports[key].count for each in found]},
        result.metrics[key],
    )


def _under(result: Result, where: str, key: str) -> tuple[float | None, Support | None]:
    try:
        part = result.subset(result.passing(where))
    except InputError:
        return None, None
    return (part.metrics[key], part.uncertainty.support(key)) if part and key in part.metrics else (None, None)
