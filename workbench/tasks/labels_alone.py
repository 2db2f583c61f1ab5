"""What the results of a truth without predictions share, be it boxes or label images."""

from collections.abc import Iterator

from workbench.core.notes import Note
from workbench.evaluation.results.result import Result


class LabelsAloneResult(Result):
    """Nothing is scored. Its only number is how much is labelled."""

    @property
    def headline(self) -> tuple[str, ...]:
        return ("support",)

    def _own_notes(self) -> Iterator[Note]:
        yield Note("no-predictions", "There are no predictions yet. Dropping them on the window adds a run.")
