"""A column as it was written. Cells stay as they are until they are asked for as numbers or as labels."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.core.remedies import Remedy
from workbench.readers.tables.cells import compute as pc
from workbench.readers.tables.cells.numbers import (
    MISSING,
    BadNumberError,
    NumberStyle,
    are_mostly_numbers,
    parse_numbers,
)
from workbench.readers.tables.cells.spelling import label_key
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import cached_property
from workbench.utils.text import quoted

SAMPLE_ROWS = 200
_ROWS_SAMPLED, _STRETCHES = 4_000, 40
_FEW_CODES = 20
_YES, _NO = {"1", "yes"}, {"0", "no"}


@dataclass(frozen=True, eq=False)
class Origin:
    """What a table's columns need to know of their file."""

    path: Path
    places: Ints
    place_name: str
    number_style: NumberStyle
    has_header: bool

    def take(self, rows: Ints) -> "Origin":
        return replace(self, places=self.places[rows])

    @cached_property
    def sampled(self) -> "Origin":
        if len(self.places) <= _ROWS_SAMPLED:
            return self
        return replace(self, places=np.concatenate([self.places[each] for each in sample_stretches(len(self.places))]))


@dataclass(frozen=True)
class Element:
    """A column's place in a list that the file holds for each row."""

    of: str
    index: int


class Column:
    """`hint` is the name that suggests its role. `suffix` is what its name gained to differ from another file's."""

    def __init__(
        self,
        name: str,
        cells: pa.ChunkedArray,
        origin: Origin,
        hint: str | None = None,
        element: Element | None = None,
        suffix: str = "",
    ) -> None:
        self.name, self.cells, self.origin, self.element, self.suffix = name, cells, origin, element, suffix
        self.hint = name if hint is None else hint

    @property
    def written_name(self) -> str:
        """The name in its own file. That of a list's element is the list's."""
        return (self.element.of if self.element else self.name).removesuffix(self.suffix)

    @cached_property
    def sampled(self) -> "Column":
        """The same column on a few thousand rows, which are the same rows for every column of a table."""
        if len(self.cells) <= _ROWS_SAMPLED:
            return self
        parts = [self.cells[stretch] for stretch in sample_stretches(len(self.cells))]
        cells = pa.chunked_array([chunk for part in parts for chunk in part.chunks], self.cells.type)
        return Column(self.name, cells, self.origin.sampled, self.hint, self.element, self.suffix)

    def derived(self, name: str, cells: pa.Array) -> "Column":
        """Another reading of this column."""
        return Column(name, pa.chunked_array([cells]), self.origin)

    def hinted(self, hint: str) -> "Column":
        """The same column, with a name that suggests its role."""
        return Column(self.name, self.cells, self.origin, hint, self.element, self.suffix)

    @cached_property
    def is_indicator(self) -> bool:
        """Whether it only says yes or no."""
        if not (self.is_text or self._is_typed_number or pa.types.is_boolean(self.cells.type)):
            return False
        known = MISSING | _NO | _YES
        some_keys = (label_key(text or "") for text in spread(self.cells, 30).cast(pa.string()).to_pylist())
        return (
            all(key in known for key in some_keys)
            and not MISSING.issuperset(keys := set(map(label_key, self.spellings[0])))
            and keys <= known
        )

    @property
    def indicator(self) -> Floats:
        """1, 0, or NaN where it is missing."""
        texts, codes = self.spellings
        keys = list(map(label_key, texts))
        if (
            stray := next((index for index, key in enumerate(keys) if key not in MISSING | _NO | _YES), None)
        ) is not None:
            raise self.fault(int(np.argmax(codes == stray)), "is neither 0 nor 1. Correct it")
        return np.array([np.nan if key in MISSING else key in _YES for key in keys], dtype=np.float32)[codes]

    @property
    def is_text(self) -> bool:
        return is_text(self.cells)

    @property
    def is_list(self) -> bool:
        kind = self.cells.type
        return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind))

    @property
    def _is_typed_number(self) -> bool:
        kind = self.cells.type
        return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))

    @cached_property
    def sample(self) -> list[str]:
        """Some of the filled cells of a column of text."""
        if not self.is_text:
            return []
        cells = spread(self.cells).to_pylist()
        if not any(cells):
            cells = spread(self.cells.filter(pc.not_equal(self.cells, ""))).to_pylist()
        return [text for cell in cells if (text := (cell or "").strip()).lower() not in MISSING]

    @cached_property
    def is_numeric(self) -> bool:
        """Judged on a sample, so that one stray word is reported and does not turn the column into labels."""
        return self._is_typed_number or are_mostly_numbers(self.sample)

    @cached_property
    def numbers_or_infinite(self) -> Floats:
        """NaN where a value is missing. Single-precision columns stay so."""
        if self._is_typed_number:
            single = self.cells.type == pa.float32()
            return np.asarray(self.cells if single else self.cells.cast(pa.float64(), safe=False))
        try:
            return parse_numbers(self.texts, self.origin.number_style)
        except BadNumberError as bad:
            raise self.fault(bad.row, bad.cause) from None

    @cached_property
    def numbers(self) -> Floats:
        if (infinite := np.isinf(self.numbers_or_infinite)).any():
            raise self.fault(int(np.argmax(infinite)), "is infinite. Correct it, or leave the cell empty")
        return self.numbers_or_infinite

    @cached_property
    def has_fractions(self) -> bool:
        if not self.is_numeric:
            return False
        # A column of a few codes is needed as labels, and need not be read as numbers too.
        looks_coded = self.is_text and len(set(self.sample)) <= _FEW_CODES and all(map(str.isdecimal, self.sample))
        if looks_coded and all(map(str.isdecimal, self.spellings[0])):
            return False
        try:
            values = self.numbers
        except InputError:
            # Whole numbers with a word among them, such as 1, 2, other, are labels.
            if not self.is_text or any("." in cell or "," in cell for cell in self.sample):
                raise
            return False
        return any(bool((np.floor(part) < part).any()) for part in (values[:SAMPLE_ROWS], values))

    @property
    def is_shares(self) -> bool:
        """Whether it has fractions, and lies in 0..1."""
        # So that a stray word in a mere feature does not stop the reading.
        if any(re.fullmatch(r"-?\d+\.?\d*", cell) and not 0 <= float(cell) <= 1 for cell in self.sample):
            return False
        return self.has_fractions and bool(np.nanmin(self.numbers) >= 0 and np.nanmax(self.numbers) <= 1)

    @cached_property
    def spellings(self) -> tuple[list[str], Ints]:
        """The distinct texts, and each row's index among them."""
        encoded = pc.dictionary_encode(self.texts).combine_chunks()
        return encoded.dictionary.to_pylist(), np.asarray(encoded.indices)

    @cached_property
    def spelling_counts(self) -> Ints:
        return np.bincount(self.spellings[1], minlength=len(self.spellings[0]))

    @cached_property
    def texts(self) -> pa.ChunkedArray:
        if self.cells.type == pa.string() and not self.cells.null_count:
            return self.cells
        try:
            return self.cells.cast(pa.string()).fill_null("")
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            raise self.fault(0, "is neither a number nor a label. Give each value its own column") from None

    def cell(self, row: int) -> str:
        try:
            value = self.cells[row].as_py()
        except (ValueError, OverflowError):
            return "?"  # a date that Python has no year or no time zone for
        return "" if value is None else f"{value:.7g}" if self.cells.type == pa.float32() else str(value)

    def where(self, row: int) -> str:
        return f"{self.origin.path.name}, {self.origin.place_name} {self.origin.places[row]}"

    def fault(self, row: int, cause: str, *remedies: Remedy) -> InputError:
        """Returns the error for a cell. The cause completes a sentence that begins with the cell's text."""
        message = f"{self.where(row)}, column {quoted(self.name)}: {quoted(self.cell(row))} {cause}."
        return InputError(message, *remedies)


def is_text(cells: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(cells.type) or pa.types.is_large_string(cells.type))


def sample_stretches(rows: int) -> list[slice]:
    """Returns stretches from all over a long table, which may be sorted by class, model or date."""
    length = _ROWS_SAMPLED // _STRETCHES
    return [slice(start, start + length) for start in np.linspace(0, rows - length, _STRETCHES, dtype=int).tolist()]


def spread(cells: pa.ChunkedArray, count: int = SAMPLE_ROWS) -> pa.ChunkedArray:
    """Cells from the start, the middle and the end. Slices, as `take` would copy a column of many chunks."""
    if len(cells) <= count:
        return cells
    third = count // 3
    parts = [cells.slice(start, third) for start in (0, len(cells) // 2, len(cells) - third)]
    return pa.chunked_array([chunk for part in parts for chunk in part.chunks], cells.type)
