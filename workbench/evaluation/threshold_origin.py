"""How a model's threshold came about."""

from dataclasses import dataclass

from workbench.core.options import Split
from workbench.metrics.threshold_rules import ThresholdRule
from workbench.utils.text import quoted

_TUNED_WORDS = {Split.VALIDATION: "Set on validation", Split.TEST: "Tuned on test"}


@dataclass(frozen=True)
class ThresholdOrigin:
    rule: ThresholdRule | None = None
    tuned_on: Split | None = None  # validation if it was chosen or set there, and test if it has been moved there
    chooser: str | None = None  # the run on whose rows the rule chose
    chosen_under: str = ""  # the filter under which it did
    is_filtered_otherwise: bool = False  # now
    is_held: bool = False  # the truth or the matching has changed since

    @property
    def is_kept(self) -> bool:
        """Whether the rule might choose another threshold on the rows in view."""
        return self.rule is not None and (self.is_held or self.is_filtered_otherwise)

    @property
    def words(self) -> str:
        """It is empty if there is nothing to say."""
        if self.rule is None:
            return _TUNED_WORDS.get(self.tuned_on, "") if self.tuned_on else ""
        chosen = f"Chosen for {self.rule.words}"
        if self.is_held:
            return f"{chosen}, and kept since"
        if not self.is_filtered_otherwise:
            return chosen
        if self.chosen_under:
            return f"{chosen}, under the filter {quoted(self.chosen_under)}"
        return f"{chosen}, without the filter"
