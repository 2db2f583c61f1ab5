"""What the author says of a report."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from workbench.core import python_values
from workbench.core.option_fields import one_of, option

LONGEST_TITLE, LONGEST_COMMENT = 300, 20_000


class SectionName(StrEnum):
    """The sections that follow the summary, in their order."""

    PINS = "pins"
    CAUSES = "causes"
    COMPARISON = "comparison"
    METRICS = "metrics"
    CLASSES = "classes"
    FIGURES = "figures"
    SLICES = "slices"
    EXAMPLES = "examples"
    NOTES = "notes"
    METHOD = "method"


def _sections(given: Any) -> tuple[SectionName, ...]:
    names = [name.strip().lower() for name in (given.split(",") if isinstance(given, str) else map(str, given))]
    chosen = {one_of(SectionName)(name) for name in names if name not in ("", "summary")}
    return tuple(each for each in SectionName if each in chosen)


def _at_most(limit: int) -> Any:
    return lambda text: None if len(text) <= limit else f"must be at most {limit:,} characters long."


@dataclass(frozen=True)
class ReportOptions:
    title: str = option("", "Title", "Default: names the models.", "TEXT", parse=str, problem=_at_most(LONGEST_TITLE))
    comment: str = option(
        "", "Conclusion", "Your own conclusion, at the top.", "TEXT", parse=str, problem=_at_most(LONGEST_COMMENT)
    )
    sections: tuple[SectionName, ...] = option(
        tuple(SectionName),
        "Sections",
        f"What follows the summary. Default: all of {', '.join(SectionName)}.",
        "A,B",
        parse=_sections,
        takes=python_values.NAMES,
    )
    model: str | None = option(
        None,
        "Model",
        "The model whose errors it shows. Default: a workspace's run in view, or else the best.",
        "NAME",
        parse=str,
    )
