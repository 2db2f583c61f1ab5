"""The settings that decide the numbers. They name runs and classes, so they outlive a new reading of the files."""

import math
import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain

from workbench.core import python_values
from workbench.core.corrections import Corrections, read_corrections
from workbench.core.errors import InputError
from workbench.core.merges import Merges, parse_merges
from workbench.core.option_fields import Effect, check_options, one_of, option, within
from workbench.core.options import Split
from workbench.core.remedies import OptionValue, remedy
from workbench.evaluation.filtering.syntax import parse_filter
from workbench.metrics.costs import COST_FORM, Costs
from workbench.metrics.detection.protocols import COCO, PROTOCOLS
from workbench.metrics.regression import Tolerance
from workbench.metrics.threshold_rules import FORMS, ThresholdRule
from workbench.utils.number_parsing import NUMBER, read_number

DEFAULT_CUT_OFF = 10
LARGEST_CUT_OFF = 10**9
LEAST_PREVALENCE = 1e-9
ClassThresholds = tuple[tuple[str, float], ...]


def _threshold_problem(threshold: float) -> str | None:
    return None if math.isfinite(threshold) else "must be a finite number."


def _iou_problem(iou: float) -> str | None:
    return None if 0 < iou <= 1 else f"must be above 0 and at most 1, not {iou:g}."


def _tolerance_problem(text: str) -> str | None:
    try:
        Tolerance.parse(text)
    except ValueError as error:
        return f"cannot be used: {error}."
    return None


def read_share(given: object) -> float:
    """Reads such as 0.002, "0.2%" or "1/500". Raises `ValueError` for anything else."""
    plain = "".join(str(given).lower().split())
    if re.fullmatch(NUMBER, plain):
        return read_number(plain)
    if found := re.fullmatch(r"1(?:/|in)([1-9][0-9]{0,14}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4})", plain):
        return 1 / int(found[1].replace(",", ""))
    raise ValueError(f'"{given}" is no share, such as 0.002, 0.2% or 1/500')


def _prevalence_problem(share: float) -> str | None:
    is_sound = LEAST_PREVALENCE <= share <= 1 - LEAST_PREVALENCE
    return None if is_sound else f"must lie between 0 and 1, at least one in a billion from each, and not {share:g}."


@dataclass(frozen=True)
class Settings:
    """How one run is scored."""

    threshold: float | None = option(
        None,
        "Threshold",
        "A score at or above this is positive.",
        "X",
        parse=float,
        problem=_threshold_problem,
        effect=Effect.THRESHOLDS,
    )
    iou: float = option(
        0.5,
        "IoU threshold",
        "The overlap that makes a box a true positive. Default: 0.5.",
        "X",
        parse=float,
        problem=_iou_problem,
        subject="boxes",
    )
    protocol: str = option(
        COCO.name,
        "Protocol",
        f"One of: {', '.join(PROTOCOLS)}. Default: {COCO.name}.",
        "NAME",
        parse=one_of(PROTOCOLS),
        subject="boxes",
        problem=lambda name: None if name in PROTOCOLS else f"must be one of {', '.join(PROTOCOLS)}.",
    )
    max_detections: int | None = option(
        None,
        "Maximum detections",
        "How many detections count. Default: the protocol's own limit.",
        "N",
        parse=int,
        subject="boxes",
        problem=lambda count: None if count >= 1 else f"must be at least 1, not {count}.",
    )
    k: int = option(
        DEFAULT_CUT_OFF,
        "K",
        "The rank cut-off. Default: 10.",
        "N",
        parse=int,
        problem=within(1, LARGEST_CUT_OFF),
        subject="rankings",
    )
    bins: int = option(
        10, "Calibration bins", "Of the calibration. Default: 10.", "N", parse=int, problem=within(1, 1000)
    )
    costs: Costs | None = option(
        None,
        "Costs",
        f"What each outcome costs, such as {COST_FORM}.",
        "COSTS",
        parse=Costs.parse,
        problem=lambda costs: costs.problem and f"cannot be used: {costs.problem}.",
        subject="models with a threshold",
        takes=python_values.COSTS,
    )
    tolerance: str = option(
        "10%",
        "Tolerance",
        "The error that is good enough, such as 500. Default: 10%.",
        "X",
        parse=str,
        problem=_tolerance_problem,
        subject="regressions",
        takes=python_values.SHARE,
    )
    focus: str | None = None  # the class in view
    class_thresholds: ClassThresholds = ()  # a class that is not named here has the `threshold`

    @property
    def matching(self) -> Hashable:
        """The settings that decide which detections are true positives."""
        return self.iou, self.protocol, self.max_detections


@dataclass(frozen=True)
class RunThresholds:
    """One run's thresholds, and how they came about. The splits of a model have the same."""

    run: str
    threshold: float | None = None  # None: the run's default
    by_class: ClassThresholds = ()
    rule: str | None = None  # while it is in force, its choices stand in for those two
    per_class: bool = False
    chosen_under: str | None = None  # the filter under which the rule chooses, if it is not the one in force
    is_held: bool = False  # the rule chose before the truth or the matching changed, and does not choose again
    tuned_on: Split | None = None  # where they were last set by hand
    is_own: bool = False  # the user set them, or the rule, for this very model

    def unset(self) -> "RunThresholds":
        """Returns the entry without its values, for scores that have come to mean something else. A rule stays."""
        return RunThresholds(self.run, rule=self.rule, per_class=self.per_class, chosen_under=self.chosen_under)


@dataclass(frozen=True)
class StudySettings(Settings):
    """How all the open runs are scored. The options `threshold` and `choose` hold for a run without an entry."""

    choose: str | None = option(
        None, "Threshold rule", f"Chooses the threshold: {FORMS}.", "RULE", parse=str, effect=Effect.THRESHOLDS
    )
    per_class: bool = option(
        False, "For each class", "Choose a threshold for each label or detection class.", parse=bool
    )
    prevalence: float | None = option(
        None,
        "Prevalence",
        "Reweights the negatives so that the positives have this share.",
        "P",
        parse=read_share,
        problem=_prevalence_problem,
        takes=python_values.SHARE,
    )
    recalibrate: bool = option(
        False, "Recalibrate", "Adds each classifier again, recalibrated on its validation split.", parse=bool
    )
    target_accuracy: float | None = option(
        None,
        "Target accuracy",
        "Gives the confidence from which a classifier's answers are this often right, such as 95%.",
        "SHARE",
        parse=read_share,
        problem=lambda share: None if 0 < share <= 1 else f"must be above 0 and at most 100%, not {share:g}.",
        takes=python_values.SHARE,
        effect=Effect.NONE,
    )
    where: str = option(
        "", "Filter", "Keeps the rows that pass, such as 'age >= 40'.", "FILTER", parse=lambda text: str(text).strip()
    )
    intervals: bool = option(False, "Intervals", "Adds 95% intervals and tests.", parse=bool, effect=Effect.NONE)
    find_slices: bool = option(
        False, "Find weak slices", "Searches for the slices where a model is weak.", parse=bool, effect=Effect.NONE
    )
    corrections: Corrections = option(
        (),
        "Corrections",
        "Applies a file of corrections to the truth.",
        "FILE",
        parse=read_corrections,
        takes=python_values.PATH,
    )
    merges: Merges = option(
        (),
        "Merge classes",
        "Scores those classes as one.",
        "NAME=A,B",
        parse=parse_merges,
        name="merge",
        repeats=True,
        takes=python_values.MERGES,
    )
    shows_original: bool = False  # the corrections are kept, but not applied
    thresholds: tuple[RunThresholds, ...] = ()
    # Where a threshold belongs to one class: those of the classes that are not in view.
    set_aside: tuple[tuple[str, tuple[RunThresholds, ...]], ...] = ()
    run: str | None = None  # the one in view; by default the first model, on its test split
    baseline: str | None = None  # the model to compare with; by default the first other one
    marks: tuple[tuple[str, str], ...] = ()  # runs, each with the MODEL:SPLIT that the user has given it
    model_names: tuple[tuple[str, str], ...] = ()  # models, each with the name that the user has given it
    removed: tuple[str, ...] = ()  # runs that the files hold, but that are not wanted

    def thresholds_of(self, run: str) -> RunThresholds:
        given = RunThresholds(run, self.threshold, self.class_thresholds, self.choose, self.per_class)
        return next((own for own in self.thresholds if own.run == run), given)

    def for_run(self, thresholds: RunThresholds) -> Settings:
        """Returns the settings of one run with those thresholds."""
        shared = {member.name: getattr(self, member.name) for member in fields(Settings)}
        return replace(Settings(**shared), threshold=thresholds.threshold, class_thresholds=thresholds.by_class)

    def check(self) -> None:
        """Raises `InputError` if the settings are unsound, whatever the runs are."""
        check_options(self)
        for own in chain(self.thresholds, *dict(self.set_aside).values()):
            for threshold in (own.threshold, *dict(own.by_class).values()):
                check_options(Settings(threshold=threshold))
            if own.rule:
                ThresholdRule.parse(own.rule)
        choose = OptionValue("choose")
        if self.choose and self.threshold is not None:
            raise InputError("", remedy("Give ", OptionValue("threshold"), " or ", choose, ", not both."))
        if self.per_class and not self.choose:
            example = OptionValue("choose", "f1")
            advice = remedy(OptionValue("per_class"), " applies a rule to each class. Add one, such as ", example, ".")
            raise InputError("", advice)
        if (
            self.choose
            and (own_costs := ThresholdRule.parse(self.choose).costs)
            and self.costs not in (None, own_costs)
        ):
            advice = remedy("Give the costs in ", choose, " or in ", OptionValue("costs"), ", not both.")
            raise InputError("", advice)
        if self.where:
            parse_filter(self.where)

    def with_run_names(self, names: Mapping[str, str]) -> "StudySettings":
        """Returns the settings with every threshold under its run's new name."""

        def renamed(thresholds: Sequence[RunThresholds]) -> tuple[RunThresholds, ...]:
            return tuple(replace(own, run=names.get(own.run, own.run)) for own in thresholds)

        set_aside = tuple((name, renamed(thresholds)) for name, thresholds in self.set_aside)
        return replace(self, thresholds=renamed(self.thresholds), set_aside=set_aside)
