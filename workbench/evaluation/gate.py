"""Requirements such as roc_auc>=0.9, for a user's CI."""

import operator
import re
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.core.errors import OptionError
from workbench.core.merges import find_class
from workbench.core.options import Missing, Split
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.recalibrating import is_fitted_on_itself
from workbench.evaluation.results.result import Result, needs_threshold
from workbench.evaluation.study import Study, split_of
from workbench.metrics.registry import METRICS
from workbench.utils.number_parsing import NUMBER, read_number
from workbench.utils.text import counted, listed, quoted

_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}
_FORM = re.compile(
    rf"(?P<change>change\s*\(\s*)?(?P<key>[a-z0-9_@]+)\s*(?:\[(?P<label>.+)\])?(?(change)\s*\))\s*"
    rf"(?P<sign>>=|<=|>|<|==?)\s*(?P<bound>[+-]?\s*{NUMBER}(?:\s*%)?)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Requirement:
    key: str
    sign: str
    bound: float
    label: str | None = None  # the class whose metric it is
    is_change: bool = False  # of each later model from the first

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        plain = re.sub(r"([<>=])\s+=", r"\1=", text.strip().replace("≥", ">=").replace("≤", "<=").replace("−", "-"))
        if not (found := _FORM.fullmatch(plain)):
            examples = "such as 'f1>=0.9', 'ap[person]>=0.5' or 'change(ap)>=-0.01'"
            raise OptionError("require", f"needs a metric, a sign and a number, {examples}.", text)
        bound = read_number("".join(found["bound"].lower().split()).replace("%%", "%"))
        return cls(found["key"].lower(), found["sign"].replace("==", "="), bound, found["label"], bool(found["change"]))

    @property
    def subject(self) -> str:
        metric = self.key if self.label is None else f"{self.key}[{self.label}]"
        return f"change({metric})" if self.is_change else metric

    def failures(self, study: Study, missing: Missing | None = None) -> list[str]:
        """Returns a sentence for each way in which it fails.

        Every run but the training splits must meet it. An undefined value fails, and so does a model that has no
        held-out rows to judge. Unless `missing` says to skip them, so does a metric that leaves out any item.
        """
        self._check(study)
        required = f"{self.sign} {self.bound:.12g} is required"
        missed = [
            f"{name}: {self.subject} is {METRICS[self.key].format(value, 6)}, and {required}."
            for name, value in self._values(study)
            if value is None or not _SIGNS[self.sign](value, self.bound)
        ]
        unjudged = [
            f"{model}: {self.subject} {required}, but there are no held-out rows to judge: {reason}."
            for model in study.models
            if (reason := self._why_unjudged(study, model))
        ]
        advice = remedy("To judge it without them, add ", OptionValue("missing", "skip"), ".").worded()
        partial = [
            f"{name}: {self.subject} {required}, but {reason}. {advice}"
            for name, reason in (() if missing is Missing.SKIP else self._omissions(study))
        ]
        return [*missed, *unjudged, *self._self_tuned(study), *partial]

    def _omissions(self, study: Study) -> Iterator[tuple[str, str]]:
        """Yields each judged run whose metric leaves out items that have a truth, by name, with what it leaves out."""
        for result in _held_out(study):
            name, noun = result.run.name, result.unit_noun
            if omitted := result.units + result.items.left_out - result.behind(self.key).units:
                yield name, f"it leaves out {counted(omitted, noun)} that the model did not answer in full"
            elif self.is_change and (first := _first_model_beside(study, result)):
                pairing = result.pairing(first)
                if pairing and (lacking := first.units - len(pairing.own)):
                    yield name, f"it leaves out {counted(lacking, noun)} that only {first.run.name} has"
        for model in study.models:
            if not_run := _splits_not_run(study, model):
                yield model, f"the model has no prediction on the split {listed(not_run)}"

    def _why_unjudged(self, study: Study, model: str) -> str | None:
        held_out = [
            (whole, part)
            for whole, part in zip(study.unfiltered, study.filtered, strict=True)
            if whole.run.model == model and split_of(whole) is not Split.TRAIN
        ]
        if not held_out:
            return "it has only a training split, and no validation or test split"
        if any(part and not study.chose_the_threshold(whole) for whole, part in held_out):
            return None
        if emptied := [whole.run.name for whole, part in held_out if part is None]:
            return f"the filter leaves nothing of {listed(emptied)}"
        if any(not needs_threshold(whole, self.key) for whole, _ in held_out):
            return None
        return "these rows chose its threshold. Choose that on a validation split, and add a test split"

    def _self_tuned(self, study: Study) -> Iterator[str]:
        """Yields a sentence for each judged run whose threshold was taken, unasked, from the run's own truth."""
        advice = remedy("Give the one that you will use with ", OptionValue("threshold"), ".").worded()
        for result in _held_out(study):
            if result.thresholding and result.thresholding.starts_at_best_f1 and needs_threshold(result, self.key):
                cause = f"its {result.thresholding.name.lower()} was set for the {result.thresholding.origin}"
                yield f"{result.run.name}: {self.subject} cannot be judged, as {cause}. {advice}"

    def _check(self, study: Study) -> None:
        result = study.result
        if self.is_change and len(study.models) < 2:
            raise OptionError("require", f"cannot be used: {self.subject} needs two models, the older one first.")
        if self.label is None:
            kind, known = f"a {study.task} run", list(result.metrics)
        elif not result.classes:
            raise OptionError("require", f"cannot be used: a {study.task} run has no classes.")
        elif all(self._class_of(each) is None for each in study.results):
            problem = f"there is no class {quoted(self.label)}. Choose from {listed(result.classes.names, 20)}."
            raise OptionError("require", f"cannot be used: {problem}")
        else:
            kind, known = "a class", [METRICS[key].public_key for key in result.classes.table.columns]
        if self.key not in known:
            raise OptionError("require", f'cannot be used: {kind} has no "{self.key}". It has {", ".join(known)}.')

    def _class_of(self, result: Result) -> int | None:
        return find_class(self.label, result.classes.names) if self.label and result.classes else None

    def _value(self, result: Result) -> float | None:
        if self.label is None or not result.classes:
            return result.metrics[self.key]
        index = self._class_of(result)
        key = next((key for key in result.classes.table.columns if METRICS[key].public_key == self.key), None)
        return None if index is None or key is None else result.classes.table.value(index, key)

    def _values(self, study: Study) -> Iterator[tuple[str, float | None]]:
        """Yields each judged run's name and value. A change is taken on the rows that pair, as in a comparison."""
        held_out = _held_out(study)
        if not self.is_change:
            yield from ((each.run.name, self._value(each)) for each in held_out)
            return
        for later in (each for each in held_out if each.run.model != study.models[0]):
            if (first := _first_model_beside(study, later)) is None:
                yield f"{later.run.name}, for which {study.models[0]} has no run", None
                continue
            name = f"{later.run.name} against {first.run.name}"
            if later.pairing(first):
                first, later = first.behind(self.key), later.behind(self.key)
                pairing = later.pairing(first)
                if not pairing:
                    yield name, None
                    continue
                first, later = first.on_units(pairing.other), later.on_units(pairing.own)
            before, after = self._value(first), self._value(later)
            yield name, None if before is None or after is None else round(after - before, 12)


def _held_out(study: Study) -> list[Result]:
    return [
        result for result in study.results if split_of(result) is not Split.TRAIN and not is_fitted_on_itself(result)
    ]


def _splits_not_run(study: Study, model: str) -> list[str]:
    """Returns the held-out splits that the model's file or another model has, and on which it has no prediction."""
    own = [result for result in study.unfiltered if result.run.model == model]
    names = [name for result in own for name in result.run.splits_not_run]
    names += [result.run.split for result in study.unfiltered if result.run.split]
    by_split = {Split.named(name) or name: name for name in names}
    were_run = {split_of(result) or result.run.split for result in own}
    if None in were_run:
        return []
    return [name for split, name in by_split.items() if split not in (*were_run, Split.TRAIN)]


def _first_model_beside(study: Study, result: Result) -> Result | None:
    return next((peer for peer in study.peers(result) if peer.run.model == study.models[0]), None)
