"""What is said of the items that have a truth and no prediction, and of those that have no scores."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Selection, Skipped, Unanswered
from workbench.utils.text import counted

_SEVERITY = 65


def unanswered_findings(result: Result) -> Iterator[Note]:
    """Yields a finding on the unanswered items that count as wrong, and one on those that are left out."""
    total = counted(result.units + result.items.left_out, result.unit_noun)
    if result.items.unanswered:
        verb = "counts" if result.items.unanswered == 1 else "count"
        message = f"The model gives no answer for {result.items.unanswered:,} of {total}, which {verb} as wrong."
        advice = remedy("To leave them out, use ", OptionValue("missing", "skip"), ".")
        yield Note("missing-wrong", message, _SEVERITY, "rows", remedies=(advice,))
    if result.items.left_out:
        message = f"The metrics are {result.items.in_words}, since the model gives no answer for the others."
        advice = remedy("To count those as wrong, use ", OptionValue("missing", "wrong"), ".")
        remedies = (advice,) if result.items.can_count_unanswered else ()
        yield Note("missing-predictions", message, _SEVERITY, "rows", remedies=remedies)
    if result.scored.units < result.units:
        with_scores = f"{result.scored.units:,} of {counted(result.units, result.unit_noun)}"
        message = f"Only {with_scores} have scores, so the curves, the areas under them and the losses use those alone."
        yield Note("scores-missing", message)


# What the evidence of each finding lists.
SELECTIONS: dict[str, Selection] = {"missing-wrong": Unanswered(), "missing-predictions": Skipped(unanswered=True)}
