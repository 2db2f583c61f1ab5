"""Finding the column of a table that holds free text."""

import re

import numpy as np

from workbench.core.runs import TableRun
from workbench.core.source_table import Feature

_COLUMNS_SEEN, _ROWS_SEEN = 300, 40
_SHORTEST_TEXT = 25
# Under such a name, even short phrases are free text.
_TEXT_NAME = re.compile(r"text|sentence|utterance|tweet|message|review|comment|headline|prompt", re.IGNORECASE)


def find_text_column(run: TableRun) -> int | None:
    """Returns the place of the column with the longest free text, or None if no column holds any."""
    source, rows = run.dataset.source, run.dataset.source_rows[:: len(run.dataset) // _ROWS_SEEN + 1].tolist()
    taken, lengths = run.used_columns | {name for _, name in run.roles}, {}
    for column, name in enumerate(source.headers[:_COLUMNS_SEEN]):
        cells = [] if name in taken else [source.cell(row, column) for row in rows]
        # Chinese and Japanese text has no spaces, and says as much in a third of the letters.
        length = np.median(
            [len(cell.encode()) if " " in cell or not cell.isascii() else 0 for cell in cells if cell] or [0]
        )
        has_words = any(sum(map(str.isalpha, cell)) > len(cell) / 2 for cell in cells)
        if (
            length >= (1 if _TEXT_NAME.fullmatch(name) else _SHORTEST_TEXT)
            and has_words
            and len(set(cells)) > len(cells) / 2
        ):
            lengths[column] = float(length)
    return max(lengths, key=lengths.__getitem__, default=None)


def lengths_of(text: Feature, name: str) -> Feature:
    """Returns each text's number of characters. A missing text has none."""
    lengths = np.array([*map(len, text.labels or ()), 0], dtype=float)
    return Feature(name, lengths[np.nan_to_num(text.values, nan=-1).astype(int)])
