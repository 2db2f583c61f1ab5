"""A dataset or a source table with the metadata's columns added. They come after the roles, and so take none."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from workbench.core.datasets import ImageDataset
from workbench.readers.column_names import DERIVED_COLUMNS, free_name
from workbench.readers.detection.extra_fields import with_booleans
from workbench.readers.detection.joining.truth_columns import taken_or_missing
from workbench.readers.metadata.matches import Match
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import as_feature
from workbench.readers.tables.cells.ids import id_keys, namesakes
from workbench.readers.tables.cells.table import Table

Names = dict[Column, str]  # what each added column is called in the run


def added_to_images(dataset: ImageDataset, metadata: Table, match: Match) -> tuple[ImageDataset, Names]:
    own = {each.name.casefold(): each for each in (*dataset.image_columns, *dataset.object_columns)}
    taken, names, features = {*own, *DERIVED_COLUMNS}, {}, []
    for column in match.further_columns(metadata):
        prefix = "image" if column.name.casefold() in DERIVED_COLUMNS else "metadata"
        names[column] = free_name(column.name, prefix, taken)
        features.append(taken_or_missing(replace(with_booleans(as_feature(column)), name=names[column]), match.rows))
    return replace(dataset, image_columns=(*dataset.image_columns, *features)), names


def added_to_table(source: Table, metadata: Table, match: Match) -> tuple[Table, Names]:
    """A column that only repeats its namesake in the source, such as a copy of the truth, is left out."""
    further = list(match.further_columns(metadata))
    copies = {theirs for own, theirs in namesakes(source.columns, further) if _is_copy(own, theirs, match)}
    taken, rows = set(map(str.casefold, source.headers)), pa.array(match.rows, mask=match.rows < 0)
    names = {column: free_name(column.name, "metadata", taken) for column in further if column not in copies}
    origin = metadata.origin.take(match.rows)
    added = []
    for column, name in names.items():
        cells = column.cells.take(rows)
        added.append(Column(name, cells.fill_null("") if column.is_text else cells, origin))
    return replace(source, columns=[*source.columns, *added], metadata_columns=added), names


def _is_copy(own: Column, theirs: Column, match: Match) -> bool:
    if pa.types.is_nested(own.cells.type):
        return False
    own_keys, their_keys = id_keys(own, theirs)
    joined = match.rows >= 0
    return np.array_equal(own_keys[joined], their_keys[match.rows[joined]])
