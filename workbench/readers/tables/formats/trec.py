"""TREC's runs and qrels: lines of words, with no header and no quoting. A line that begins with # is a comment."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.files import read_text
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.table import Table, new_table
from workbench.utils.progress import Progress
from workbench.utils.text import counted, quoted

_RUN = ("query_id", "Q0", "doc_id", "rank", "score", "tag")
_QRELS = ("query_id", "iteration", "doc_id", "relevance")
_NUMBER = r"[-+]?[\d.]+(?:e[-+]?\d+)?"
# trec_eval ignores the second word. Where that is not the usual 0 or Q0, the others must rule out a table of numbers.
_FORMS = (
    (_RUN, r"\S+\s+(?:Q0(?:\s+\S+){4,}|0(?:\s+\S+){3}\s+[a-z]\S*)"),
    (_RUN, rf"\S+\s+(?:Q?\d+|ITER\S*)\s+(?!{_NUMBER}\s)\S+\s+\d+\s+{_NUMBER}\s+[a-z]\S*"),
    (_QRELS, r"[^\s,;]+\s+Q?0\s+(?!\d*[.,]\d+\s)\S+\s+-?\d+"),
    (_QRELS, rf"[^\s,;]+\s+Q?[\d.]+\s+(?!{_NUMBER}\s)\S+\s+-?\d+"),
)
_ANY_QRELS = r"[^\s,;]+\s+\S+\s+\S+\s+-?\d+"


def trec_header(path: Path, options: ImportOptions) -> tuple[str, ...] | None:
    """Returns the names of the file's columns, or None if it is neither a run nor qrels."""
    lines = [line.strip()[:2000] for line in read_text(path, options.encoding, 1 << 14).split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    first = lines[:-1][:10] or lines
    forms = (*_FORMS, (_QRELS, _ANY_QRELS)) if "qrel" in path.name.lower() else _FORMS
    for names, form in forms:
        if first and all(re.fullmatch(form, line, re.IGNORECASE) for line in first):
            return names
    return None


def read_trec(path: Path, options: ImportOptions, progress: Progress) -> Table:
    names = trec_header(path, options) or ()
    text = pa.array([read_text(path, options.encoding)], pa.large_string())
    lines = pc.utf8_trim_whitespace(pc.split_pattern(text, "\n").flatten())
    filled = np.flatnonzero(np.asarray(pc.not_equal(lines, "")) & ~np.asarray(pc.starts_with(lines, "#")))
    progress(f"Reading {path.name}", 0.5)

    words = pc.ascii_split_whitespace(lines.take(filled))
    counts = np.asarray(pc.list_value_length(words))
    # trec_eval ignores whatever follows a run's tag.
    is_faulty = counts < len(names) if names == _RUN else counts != len(names)
    if is_faulty.any():
        row = int(np.argmax(is_faulty))
        raise InputError(
            f"{path.name}, line {filled[row] + 1}: {quoted(lines[filled[row]].as_py())} has "
            f"{counted(int(counts[row]), 'word')}, but the lines above it have {len(names)}. The file may be cut off."
        )
    columns = [pc.list_element(words, place).cast(pa.string()) for place in range(len(names))]
    table = new_table(path, pa.table(columns, names=list(names)), filled + 1, "line", separator=" ")
    return replace(table, facts=("TREC",))
