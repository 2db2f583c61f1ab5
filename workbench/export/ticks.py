"""An axis's numbers as the window writes them, in place of matplotlib's offsets and factors."""

from matplotlib.ticker import Formatter

from workbench.utils.numbers import format_amount, format_ticks


class PlainTicks(Formatter):
    def __call__(self, value: float, position: int | None = None) -> str:
        return format_amount(value)

    def format_ticks(self, values: list[float]) -> list[str]:
        return format_ticks(list(values))
