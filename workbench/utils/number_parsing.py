"""Numbers as users write them in rules and requirements: 0.95, 0,95, 95% or 1e-3."""

# 1,000 could be one or a thousand, so it is no number.
NUMBER = r"(?![1-9][0-9]{0,2},[0-9]{3}(?![0-9]))(?:[0-9]*[.,])?[0-9]+(?:e[+-]?[0-9]+|%)?"


def read_number(text: str) -> float:
    return float(text.replace(",", ".").replace("%", "e-2"))
