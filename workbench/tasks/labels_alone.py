"""What the results of a truth without predictions share, be it boxes or label images."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.evaluation.results.capabilities import HasClasses
from workbench.evaluation.results.error_measures import ErrorMeasure


class LabelsAloneResult(HasClasses):
    """Nothing is scored. Its only number is how much is labelled."""

    @property
    def headline(self) -> tuple[str, ...]:
        return ("support",)

    @property
    def class_key(self) -> str:
        return "support"

    def error_measures(self) -> list[ErrorMeasure]:
        return []

    def _own_notes(self) -> Iterator[Note]:
        yield Note("no-predictions", "There are no predictions yet. Dropping them on the window adds a run.")
