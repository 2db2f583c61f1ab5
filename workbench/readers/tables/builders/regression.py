"""Building a regression run."""

from dataclasses import replace

import numpy as np

from workbench.core import limits
from workbench.core.datasets import RegressionDataset
from workbench.core.notes import Note
from workbench.core.predictions import RegressionPredictions
from workbench.core.reading import ModelColumns
from workbench.core.remedies import OptionValue, remedy
from workbench.core.runs import RegressionRun
from workbench.readers.tables.builders.rows import Gaps, Rows
from workbench.utils.arrays import Floats, Ints
from workbench.utils.text import counted


def regression_run(rows: Rows, model: ModelColumns) -> RegressionRun:
    columns = rows.columns([*model.truth, *model.predicted])
    truth_gaps, output_gaps = ({column: np.isnan(column.numbers)} for column in columns)
    fields, notes = rows.rows_in_use(Gaps(truth_gaps, output_gaps), can_count=False)
    truth, predicted = (column.numbers[fields.kept].astype(float, copy=False) for column in columns)
    for column, values in zip(columns, (truth, predicted), strict=True):
        if np.abs(values).max() > limits.MAGNITUDE:
            row = int(fields.kept[np.argmax(np.abs(values))])
            raise column.fault(row, f"is past the limit of {limits.MAGNITUDE:g}. Correct it, or leave it empty")
    predictions = RegressionPredictions(predicted=predicted)
    if model.bounds:
        lower, upper, of_bounds = _bounds(rows, model, fields.kept)
        predictions = replace(predictions, lower=lower, upper=upper, level=model.level)
        notes += of_bounds
    return RegressionRun(
        **fields.run,
        **rows.described(model),
        notes=tuple(notes),
        dataset=RegressionDataset(**fields.dataset, truth=truth),
        predictions=predictions,
    )


def _bounds(rows: Rows, model: ModelColumns, kept: Ints) -> tuple[Floats, Floats, list[Note]]:
    """Returns both bounds of those rows, with NaN in both where either is missing. Raises `InputError` if swapped."""
    lower, upper = (column.numbers_or_infinite[kept].astype(float) for column in rows.columns(model.bounds))
    names, notes = f'"{model.bounds[0]}" and "{model.bounds[1]}"', []
    is_missing = np.isnan(lower) | np.isnan(upper)
    missing = int(np.count_nonzero(is_missing))
    if missing:
        lower[is_missing] = upper[is_missing] = np.nan
        message = f"{names} are not both given in {counted(missing, 'row')}, which coverage leaves out."
        notes.append(Note("bounds-missing", message))
    crossed = int(np.count_nonzero(lower > upper))
    if 2 * crossed > len(kept) - missing:
        swapped = [OptionValue("column", f"lower={model.bounds[1]}"), OptionValue("column", f"upper={model.bounds[0]}")]
        raise rows.table.ask(f"of {names}, the lower bound is mostly the higher.", remedy("Try ", swapped))
    if crossed:
        notes.append(Note("bounds-crossed", f"{names} cross in {counted(crossed, 'row')}, whose truth is not covered."))
    return lower, upper, notes
