"""What Python users hold, reduced to arrays, Series and DataFrames, and the checks that their rows go together."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from workbench.core.errors import ArgumentError, InputError
from workbench.utils.text import counted

Values: TypeAlias = "pd.DataFrame | pd.Series[Any] | NDArray[Any]"


def as_values(data: Any, argument: str) -> Values:
    """Returns the data as an array, a Series or a DataFrame. A dict of columns or a list of rows becomes the last.

    Raises `ArgumentError`, which names the `argument`, for a single value and for whatever NumPy cannot read.
    """
    if isinstance(data, pd.DataFrame | pd.Series):
        return data
    if isinstance(data, Mapping):
        return _frame_of_columns(data, argument)
    if isinstance(data, list | tuple) and data and all(isinstance(row, Mapping) for row in data):
        return pd.json_normalize([dict(row) for row in data])
    if hasattr(data, "to_pandas") and hasattr(data, "columns"):  # a table of Polars or Arrow
        return as_values(data.to_pandas(), argument)
    if (array := _as_array(data, argument)).ndim == 0:
        raise ArgumentError(f"{argument} takes a list, an array, a Series or a DataFrame, not {described(data)}.")
    if array.dtype == object and array.ndim == 2:
        return _as_array(array.tolist(), argument)
    return array


def described(value: object) -> str:
    """Returns a value for a message: as it is written in Python if that is short, and else by its type."""
    text = repr(value)
    return text if len(text) <= 40 and "\n" not in text and text[:1] != "<" else f"this {type(value).__name__}"


def flattened(values: Values) -> Values:
    """Returns a lone column as a Series without an index of its own, and any wider values as they are."""
    if isinstance(values, pd.DataFrame):
        values = values.iloc[:, 0] if values.shape[1] == 1 else values
    elif isinstance(values, np.ndarray) and values.shape[1:] in ((), (1,)) and not values.dtype.names:
        flat = values.ravel()
        values = pd.Series(list(flat) if flat.dtype == object else flat.astype(flat.dtype.newbyteorder("=")))
    return values.infer_objects().reset_index(drop=True) if isinstance(values, pd.Series) else values


def as_column(values: Values, argument: str) -> "pd.Series[Any]":
    """Returns the values as one column without an index. Each row of a matrix becomes a cell that holds a list."""
    if isinstance(values := flattened(values), pd.Series):
        return values
    matrix = np.asarray(values)
    if matrix.ndim != 2 or not matrix.shape[1]:
        raise InputError(f"{argument} has the shape {matrix.shape}. Give a value for each row, or a row of values.")
    if matrix.dtype.kind not in "biuf":
        return pd.Series(matrix.tolist())
    cells = pa.FixedSizeListArray.from_arrays(pa.array(matrix.ravel()), matrix.shape[1])
    return pd.Series(pd.arrays.ArrowExtensionArray(cells))


def has_fractions(values: Values) -> bool:
    """Returns whether the values are numbers, of which some are not whole."""
    numbers = as_numbers(values)
    return numbers is not None and bool((np.floor(numbers) < numbers).any())


def as_numbers(values: Values) -> NDArray[Any] | None:
    """Returns the values as floats, with NaN for missing ones, or None if they are not numbers."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind in "biuf":
            return values if values.dtype in (np.float32, np.float64) else values.astype(float)
        if values.dtype != object:
            return None
    elif (array := values.to_numpy()).dtype != object:
        return as_numbers(array)
    cells = np.asarray(values, dtype=object)
    if any(isinstance(cell, str | bytes) for cell in cells.flat):
        return None
    try:
        return np.where(pd.isna(cells), np.nan, cells).astype(float)
    except (TypeError, ValueError):
        return None


def distinct_labels(column: "pd.Series[Any]") -> list[Any] | None:
    """Returns the labels in scikit-learn's order, which is rising, or None if the cells hold several values each."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return list(np.sort(column.dropna().unique()).tolist())
    try:
        labels = column.dropna().unique().tolist()
    except (TypeError, pa.ArrowException):
        return None
    if any(isinstance(label, tuple | frozenset) for label in labels):
        return None
    return sorted(labels, key=lambda label: (True, label) if isinstance(label, int | float) else (False, str(label)))


def check_rows(arguments: Mapping[str, Values]) -> None:
    """Raises `InputError`, which names two of the arguments, unless all can be paired by position."""
    for name, values in arguments.items():
        if not len(values):
            raise InputError(f"{name} has no rows.")
    for (name, values), (other_name, other) in combinations(arguments.items(), 2):
        if len(values) != len(other):
            raise InputError(
                f"{name} has {counted(len(values), 'row')}, but {other_name} has {len(other):,}. "
                "Give both the same rows, in the same order."
            )
        refuse_crossed_indexes(name, values, other_name, other)


def refuse_crossed_indexes(name: str, values: object, other_name: str, other: object) -> None:
    """Raises `InputError` if two pandas objects have the same index in another order.

    pandas would join them by that index and scikit-learn by position, so neither can be assumed.
    """
    if not (isinstance(values, pd.DataFrame | pd.Series) and isinstance(other, pd.DataFrame | pd.Series)):
        return
    own, theirs = values.index, other.index
    are_alike = len(own) == len(theirs) and own.nlevels == theirs.nlevels
    if are_alike and not own.equals(theirs) and own.isin(theirs).all():
        raise InputError(
            f"{name} and {other_name} have the same index in another order. To join by it, pass "
            f"{other_name}.loc[{name}.index]; to join by position, call reset_index(drop=True) on both."
        )


def _as_array(data: Any, argument: str) -> NDArray[Any]:
    if hasattr(data, "toarray"):  # a sparse matrix
        data = data.toarray()
    if isinstance(data, np.ma.MaskedArray) and np.ma.is_masked(data):
        return np.where(np.ma.getmaskarray(data), np.nan, data.data.astype(object))
    try:
        return np.asarray(data)
    except (TypeError, ValueError, RuntimeError) as error:
        if isinstance(error, ValueError) and isinstance(data, list | tuple):
            return np.fromiter(data, dtype=object)  # rows of several lengths, such as sets of labels
        raise ArgumentError(f"{argument} cannot be read as an array: {error}") from None


def _frame_of_columns(data: Mapping[Any, Any], argument: str) -> pd.DataFrame:
    names = {key: f"{argument}[{key!r}]" for key in data}
    columns = {key: as_values(each, names[key]) for key, each in data.items()}
    check_rows({names[key]: each for key, each in columns.items()})
    return pd.DataFrame({key: as_column(each, names[key]) for key, each in columns.items()})
