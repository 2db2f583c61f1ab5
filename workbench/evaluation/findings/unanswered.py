"""What is said of the items that have a truth and no prediction, and of those that have no scores."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.findings.finding import FLATTERING, Finding
from workbench.evaluation.results.result import Result
from workbench.evaluation.selection import Skipped, Unanswered
from workbench.utils.text import counted, plural


def unanswered_findings(result: Result) -> Iterator[Note]:
    """Yields a finding on the unanswered items that count as wrong, and one on those that are left out."""
    total = counted(result.units + result.items.left_out, result.unit_noun)
    if result.items.unanswered:
        verb = "counts" if result.items.unanswered == 1 else "count"
        message = f"The model gives no answer for {result.items.unanswered:,} of {total}, which {verb} as wrong."
        advice = remedy("To leave them out, use ", OptionValue("missing", "skip"), ".")
        errors = sum(float(measure.error.sum()) for measure in result.error_measures())
        yield Finding(
            "missing-wrong",
            message,
            title="Some answers are missing",
            cost=result.items.unanswered / max(errors, result.items.unanswered),
            figure="rows",
            selection=Unanswered(),
            remedies=(advice,),
        )
    if result.items.left_out:
        message = f"The metrics are {result.items.in_words}, since the model gives no answer for the others."
        advice = remedy("To count those as wrong, use ", OptionValue("missing", "wrong"), ".")
        remedies = (advice,) if result.items.can_count_unanswered else ()
        yield Finding(
            "missing-predictions",
            message,
            title=f"Some {plural(result.unit_noun)} are left out",
            cost=FLATTERING,
            figure="rows",
            selection=Skipped(unanswered=True),
            remedies=remedies,
        )
    if result.scored.units < result.units:
        with_scores = f"{result.scored.units:,} of {counted(result.units, result.unit_noun)}"
        message = f"Only {with_scores} have scores, so the curves, the areas under them and the losses use those alone."
        yield Note("scores-missing", message)
