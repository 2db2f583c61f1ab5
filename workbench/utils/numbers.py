"""How numbers are written in the window, the terminal, figures and reports."""

import math
from collections.abc import Callable, Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_EVEN, Decimal
from itertools import pairwise

import numpy as np

from workbench.utils.arrays import Floats

MINUS = "−"
_LARGEST_PLAIN, _SMALLEST_PLAIN = 1e15, 1e-6
_VALUES_SEEN = 2_000


def format_fixed(value: float, decimals: int) -> str:
    """Returns the value with so many decimals and with grouped thousands. A value that rounds to 0 has no sign."""
    if abs(value) >= _LARGEST_PLAIN:
        return _scientific(value)
    text = f"{abs(value):,.{decimals}f}"
    return MINUS + text if value < 0 and text.strip("0.,") else text


def format_amount(value: float, digits: int = 4) -> str:
    """Returns a quantity with so many significant digits or all of its whole part, and with no trailing zeros."""
    if not math.isfinite(value) or 0 < abs(value) < _SMALLEST_PLAIN:
        return _scientific(value)
    text = format_fixed(value, _decimals_for(abs(value), digits))
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text


def format_count(value: float) -> str:
    """Returns a count. A sum of weights need not be whole."""
    return format_amount(value, 3)


def format_brief(count: float) -> str:
    """Returns a count in at most four characters, such as "950", "1.2k" or "35M"."""
    for unit, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if count >= 0.9995 * unit:
            return f"{count / unit:.{int(count < 9.95 * unit)}f}{suffix}"
    return format_count(count)


def column_decimals(values: Floats, digits: int = 4) -> int:
    """Returns the decimals that give a typical value so many significant digits, or fewer if no value has more."""
    some = np.asarray(values[:: len(values) // _VALUES_SEEN + 1], dtype=float)
    some = np.abs(some[np.isfinite(some) & (some != 0) & (np.abs(some) < _LARGEST_PLAIN)])
    if not len(some):
        return 0
    most = min(_decimals_for(float(np.quantile(some, 0.75)), digits), 12)
    return next((each for each in range(most) if np.allclose(some, some.round(each), rtol=1e-7, atol=0)), most)


def format_ticks(values: Sequence[float]) -> list[str]:
    """Returns an axis's numbers, all with the same decimals and none with an offset or a factor."""
    step = min((abs(high - low) for low, high in pairwise(values) if high != low), default=0)
    if not step or step < _SMALLEST_PLAIN**2:
        return [format_amount(value) for value in values]
    most = max(3 - math.floor(math.log10(step)), 0)
    decimals = next(
        (each for each in range(most) if all(abs(round(value, each) - value) < step / 500 for value in values)), most
    )
    return [format_fixed(value, decimals) for value in values]


def nice_ticks(low: float, high: float, most: int) -> list[float]:
    """Returns at most so many round numbers from `low` to `high`, which are 1, 2 or 5 times a power of ten apart."""
    least = (high - low) / max(most - 1, 1)
    if not 0 < least < math.inf:
        return []
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def format_shortest(value: float, is_as_good: Callable[[float], bool]) -> str:
    """Returns the nearby number with the fewest digits, though at least two, that is as good as the value."""
    for digits in range(2, 17):
        exponent = Decimal(value).adjusted() - digits + 1
        for rounding in (ROUND_HALF_EVEN, ROUND_FLOOR):
            if is_as_good(near := float(Decimal(repr(value)).quantize(Decimal(1).scaleb(exponent), rounding))):
                return format_amount(near, digits) if abs(near) >= _SMALLEST_PLAIN else repr(near).replace("-", MINUS)
    return repr(value).replace("-", MINUS)


def format_p_value(p_value: float | None, *, is_floor: bool = False) -> str:
    """Returns a p-value. One that `is_floor` is the least that its bootstrap could give, and so is only a bound."""
    if p_value is None:
        return ""
    if is_floor:
        return f"< {math.ceil(p_value * 1000) / 1000:g}"
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}"


def format_rounded_down(rate: float) -> str:
    """Returns three decimals, and never rounds up to a bound that the rate is said to be under."""
    return str(Decimal(repr(float(rate))).quantize(Decimal("0.001"), ROUND_FLOOR))


def _decimals_for(size: float, digits: int) -> int:
    return max(digits - 1 - math.floor(math.log10(size)), 0) if size else 0


def _scientific(value: float) -> str:
    return f"{value:.3g}".replace("e+", "e").replace("e-0", "e-").replace("-", MINUS)


def format_percent(share: float) -> str:
    """Returns a share as a percentage with up to three significant digits, however small it is."""
    return f"{np.format_float_positional(100 * share, 3, fractional=False, trim='-')}%"


def log_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Returns at most about so many round values between two base-10 logarithms, each as its logarithm and its text."""
    powers = range(math.floor(low), math.ceil(high) + 1)
    if high - low < 1:
        values = nice_ticks(10**low, 10**high, most + 1)
        return [(math.log10(value), text) for value, text in zip(values, format_ticks(values), strict=True) if value]
    step = math.ceil((high - low) / max(most, 2))
    factors = next((each for each in ((1, 2, 5), (1, 3)) if len(each) * (high - low) <= most), (1,))
    ticks = [(power + math.log10(each), f"{each}e{power}") for power in powers if power % step == 0 for each in factors]
    return [
        (place, (format_amount(float(text), 1) if abs(place) < 7.5 and place > -4.5 else text).replace("-", MINUS))
        for place, text in ticks
        if low <= place <= high
    ]


def format_shares(*shares: float) -> list[str]:
    """Returns shares as percentages, with only as many decimals as tell them well from each other, 0% and 100%."""
    distinct = {*shares, 0.0, 1.0}
    fewest = int(any(0 < min(share, 1 - share) < 0.02 for share in shares))
    decimals = next((d for d in range(fewest, 3) if len({f"{share:.{d}%}" for share in distinct}) == len(distinct)), 3)
    return [f"{share:.{decimals}%}" for share in shares]


def format_share(share: float) -> str:
    return format_shares(share)[0]
