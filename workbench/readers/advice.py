"""Remedies that several readers give."""

from workbench.core.remedies import OptionValue, Remedy, remedy

TRUTH_ELSEWHERE = remedy("If the truth is in another file, add ", OptionValue("truth", "FILE"), ".")
BY_POSITION = remedy("To join them by position all the same, add ", OptionValue("column", "id="))
IF_UTF_16 = remedy("If it is UTF-16 text, add ", OptionValue("encoding", "utf-16"), ".")


def overruled_by(option: str, value: str | None = None) -> Remedy:
    """Returns the remedy for a guess: the option with which the user can decide instead."""
    return remedy(OptionValue(option, value), " overrules this.")
