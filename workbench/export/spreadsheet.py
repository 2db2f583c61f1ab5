"""The data behind a figure, as CSV."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from workbench.core import limits
from workbench.core.errors import InputError
from workbench.export.text_tables import FORMULA, NUMBER
from workbench.figures.descriptions.bars import BarChart
from workbench.figures.descriptions.chart import Chart, Columns, Histogram, Line, Points
from workbench.figures.descriptions.details import Details
from workbench.figures.descriptions.estimates import Estimates
from workbench.figures.descriptions.gallery import Gallery
from workbench.figures.descriptions.matrix import Heatmap
from workbench.figures.descriptions.photo import Photo
from workbench.figures.descriptions.records import Records
from workbench.figures.spec import Description


def write_csv(description: Description, path: Path, scope: Mapping[str, str]) -> None:
    """Writes the figure's data, with a further column for each entry of the `scope`."""
    frame = as_frame(description)
    for title, text in scope.items():
        frame.insert(frame.shape[1], title, text, allow_duplicates=True)
    for place, (_, column) in enumerate(frame.items()):
        if not pd.api.types.is_numeric_dtype(column):
            frame.isetitem(place, _as_text(column).array)
    frame.columns = pd.Index(_as_text(pd.Series(frame.columns)))
    # Without the mark, Excel would not take it for UTF-8.
    frame.to_csv(path, index=False, encoding="utf-8-sig")


def as_frame(description: Description) -> pd.DataFrame:
    match description:
        case Heatmap() if len(description.order) > limits.MATRIX_CLASSES:
            raise InputError(
                f"A matrix of over {limits.MATRIX_CLASSES:,} classes is too large for a table. Export the top "
                "confusions instead, whose data has a row for every cell of errors."
            )
        case Heatmap():
            names = [description.confusion.names[index] for index in description.order]
            frame = pd.DataFrame(description.values if description.is_of_shares else description.counts, columns=names)
            frame.insert(0, "truth \\ predicted", names, allow_duplicates=True)
            return frame
        case Chart():
            return pd.DataFrame(description.table()) if description.table else _marks(description)
        case Estimates():
            return pd.DataFrame(description.table)
        case BarChart():
            bars: Columns = {group.title: [bar.value for bar in group.bars] for group in description.groups}
            for other in (each for group in description.groups for each in group.others):
                bars[f"{other.title} ({other.name})"] = [bar.value for bar in other.bars]
            return pd.DataFrame({description.title: description.rows} | bars)
        case Records():
            return pd.DataFrame(description.data())
        case Photo() | Gallery():
            return pd.DataFrame(description.table())
        case Details():
            return pd.DataFrame([*description.facts, *description.columns], columns=["name", "value"])


def _marks(chart: Chart) -> pd.DataFrame:
    parts = []
    for mark in chart.marks:
        if isinstance(mark, Histogram):
            parts.append(
                {"series": mark.label or mark.key, "x": mark.edges[:-1], "x_to": mark.edges[1:], "y": mark.heights}
            )
        elif isinstance(mark, Line | Points) and mark.key not in ("zero", "steps"):
            parts.append({"series": mark.label or mark.key, "x": mark.x, "y": mark.y})
    frame = pd.concat(map(pd.DataFrame, parts))
    return frame.rename(columns={"x": chart.x.label, "x_to": f"{chart.x.label}, up to", "y": chart.y.label})


def _as_text(cells: "pd.Series[str]") -> "pd.Series[str]":
    text = cells.astype("str")
    is_formula = text.str.match(FORMULA) & ~text.str.fullmatch(NUMBER)
    return text.mask(np.asarray(is_formula, dtype=bool), "'" + text)
