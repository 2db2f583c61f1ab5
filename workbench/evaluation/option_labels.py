"""Options as the window and the reports name them, where no flag may appear."""

from collections.abc import Iterable, Sequence

from workbench.core.option_fields import options_of
from workbench.core.options import ImportOptions
from workbench.core.remedies import OptionValue, Remedy
from workbench.evaluation.recalibrating import RECALIBRATE
from workbench.evaluation.settings import StudySettings

_IMPORT_LABELS = {each.name: each.label for each in options_of(ImportOptions)}
_LABELS = _IMPORT_LABELS | {each.name: each.label for each in options_of(StudySettings)}
_NO_GROUP = OptionValue("column", "group=")


def as_labels(options: Sequence[OptionValue]) -> str:
    """Returns the options by the labels of their controls, such as “Score type: logit”."""

    def words(option: OptionValue) -> str:
        if option == _NO_GROUP:
            return "“No group”"
        if option.name == "missing":
            return "the menu beside their count in the window's Summary"
        label = _LABELS.get(option.name, option.name.replace("_", " ").capitalize())
        return f"“{label}”" if option.value is None else f"“{label}: {option.value}”"

    return " and ".join(map(words, options))


def names_import_option(remedies: Iterable[Remedy]) -> bool:
    """Returns whether the import screen is the place to act on any of the remedies."""
    return any(option.name in _IMPORT_LABELS for each in remedies for option in each.options)


def offer_in(remedies: Iterable[Remedy]) -> OptionValue | None:
    """Returns the option among the remedies that one click can switch to: such as a shape, or no group."""
    for option in (option for advice in remedies for option in advice.options):
        if option in (_NO_GROUP, RECALIBRATE) or (option.name in ("shape", "protocol") and option.value):
            return option
    return None
