"""What a column holds, worked out once from a sample of its rows."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa

from workbench.core.errors import InputError
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.numbers import MISSING, marks_that_fit
from workbench.readers.tables.cells.spelling import bare_key, is_whole_number, label_key
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property

_GAPS = MISSING - {"none"}
_label_key = lru_cache(maxsize=1 << 14)(label_key)


@dataclass(frozen=True, eq=False)
class Profile:
    """The sample has the same rows for every column of a table."""

    column: Column
    numbers: Floats | None  # NaN where missing; None unless most cells are numbers
    has_strays: bool  # some cell of the numbers is none

    @classmethod
    def of(cls, column: Column) -> "Profile | None":
        """Returns None for a column that holds neither labels nor numbers."""
        sample = column.sampled
        if pa.types.is_nested(sample.cells.type):
            return None
        if not column.is_numeric:
            with suppress(InputError):
                return cls(column, None, has_strays=False) if sample.spellings else None
            return None
        try:
            numbers = sample.numbers_or_infinite.astype(float)
        except InputError:
            return cls(column, _readable_numbers(sample), has_strays=True)
        return cls(column, np.where(np.isinf(numbers), np.nan, numbers), has_strays=False)

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def hint(self) -> str:
        return self.column.hint

    @cached_property
    def _coded(self) -> tuple[Sequence[str], Ints]:
        if self.has_fractions and not self.has_strays:
            distinct, codes = np.unique(self.filled, return_inverse=True)
            rows = np.full(self.rows, -1)
            rows[self.is_filled] = codes
            return [f"{number:.15g}" for number in distinct.tolist()], rows
        texts, rows = self.column.sampled.spellings
        keys = list(map(_label_key, texts))
        place = {label: index for index, label in enumerate(sorted(set(keys) - _GAPS))}
        return list(place), np.array([place.get(key, -1) for key in keys], dtype=int)[rows]

    @property
    def labels(self) -> Sequence[str]:
        """The distinct values, as `label_key` spells them."""
        return self._coded[0]

    @property
    def codes(self) -> Ints:
        """Each row's index among the labels, or -1."""
        return self._coded[1]

    @cached_property
    def bare_labels(self) -> list[str]:
        return list(self.labels) if self.numbers is not None else list(map(bare_key, self.labels))

    @property
    def rows(self) -> int:
        return len(self.column.sampled.cells)

    @cached_property
    def is_filled(self) -> Bools:
        return self.codes >= 0 if self.numbers is None else ~np.isnan(self.numbers)

    @cached_property
    def filled(self) -> Floats:
        """The numbers without the gaps, and none for a column of words."""
        return np.empty(0) if self.numbers is None else self.numbers[self.is_filled]

    @cached_property
    def has_fractions(self) -> bool:
        return bool((np.floor(self.filled) < self.filled).any())

    @cached_property
    def is_shares(self) -> bool:
        """Whether it has fractions, and lies in 0..1."""
        return self.has_fractions and bool(self.filled.min() >= -1e-6 and self.filled.max() <= 1 + 1e-6)

    @cached_property
    def is_quantity(self) -> bool:
        """Whether it has fractions, or the likes of $900 and 1,200, which no class is named."""
        if self.numbers is None or self.has_fractions:
            return self.has_fractions
        return any(marks_that_fit(text) and not is_whole_number(text) for text in self.column.sample)

    @property
    def is_words(self) -> bool:
        """Whether its labels say more than codes such as 0, 1 and True do."""
        return self.numbers is None and not set(self.labels) <= {"0", "1"}

    @property
    def is_binary(self) -> bool:
        return len(self.labels) == 2

    @property
    def repeats(self) -> bool:
        """Whether its values recur, as classes do. Too few rows show nothing against it."""
        return len(self.labels) <= max(np.count_nonzero(self.codes >= 0) / 2, 3)


def _readable_numbers(sample: Column) -> Floats | None:
    """Returns the numbers with NaN for the cells that are none."""
    texts = pa.array([text if marks_that_fit(text.strip()) else "" for text in sample.texts.to_pylist()])
    try:
        return sample.derived(sample.name, texts).numbers.astype(float)
    except InputError:
        return np.full(len(texts), 0.5)  # any fraction, so that building the run reports the bad cell
