"""Requirements such as roc_auc>=0.9, for a user's CI."""

import operator
import re
from dataclasses import dataclass

from workbench.core.errors import OptionError
from workbench.core.options import Split
from workbench.evaluation.study import Study, split_of
from workbench.metrics.registry import METRICS
from workbench.utils.number_parsing import NUMBER, read_number
from workbench.utils.text import listed

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_FORM = re.compile(rf"([\w@]+)(>=|<=|>|<|==?)([+-]?{NUMBER})", re.ASCII)


@dataclass(frozen=True)
class Requirement:
    key: str
    sign: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (found := _FORM.fullmatch("".join(text.lower().split()).replace("≥", ">=").replace("≤", "<="))):
            raise OptionError("require", "needs a metric, a sign and a number, such as 'f1>=0.9'.", text)
        return cls(found[1], found[2].replace("==", "="), read_number(found[3]))

    def failures(self, study: Study) -> list[str]:
        """Returns a sentence for each way in which it fails.

        Every run but the training splits must meet it. An undefined value fails, and so does a model that has no
        held-out rows to judge.
        """
        if self.key not in study.result.metrics:
            known = ", ".join(study.result.metrics)
            raise OptionError("require", f'cannot be used: a {study.task} run has no "{self.key}". It has {known}.')
        required = f"{self.sign} {self.bound:.12g} is required"
        missed = [
            f"{each.run.name}: {self.key} is {METRICS[self.key].format(value, 6)}, and {required}."
            for each in study.results
            if split_of(each) is not Split.TRAIN
            and ((value := each.metrics[self.key]) is None or not _SIGNS[self.sign](value, self.bound))
        ]
        unjudged = [
            f"{model}: {self.key} {required}, but there are no held-out rows to judge: {reason}."
            for model in study.models
            if (reason := _why_unjudged(study, model))
        ]
        return [*missed, *unjudged]


def _why_unjudged(study: Study, model: str) -> str | None:
    held_out = [
        (whole, part)
        for whole, part in zip(study.unfiltered, study.filtered, strict=True)
        if whole.run.model == model and split_of(whole) is not Split.TRAIN
    ]
    if not held_out:
        return "it has only a training split, and no validation or test split"
    emptied = [whole.run.name for whole, part in held_out if part is None]
    # A validation split that chose the threshold cannot stand in for the test split.
    can_judge = any(part and not (study.rule and split_of(whole) is Split.VALIDATION) for whole, part in held_out)
    return f"the filter leaves nothing of {listed(emptied)}" if emptied and not can_judge else None
