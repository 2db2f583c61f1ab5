"""Deciding whether an unused column could change the result, from its name and its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from workbench.core import limits
from workbench.core.inventory import THRESHOLD_COLUMN
from workbench.core.options import Hint, ImportOptions, Role, Split
from workbench.core.remedies import OptionValue, Remedy, remedy
from workbench.core.runs import BinaryRun, ClassificationRun, MulticlassRun, RankingRun, RegressionRun, TableRun
from workbench.readers.tables.cells.column import Column
from workbench.readers.tables.cells.features import distinct_texts
from workbench.readers.tables.cells.names import (
    names_a_decision,
    names_an_aside,
    names_an_event,
    names_an_id,
    names_output,
    role_of,
    strength_of,
    words,
)
from workbench.readers.tables.propose.evidence import (
    Values,
    are_copies,
    are_equivalent,
    best_skill,
    forecast_skill,
    is_cut_of,
    is_on_scale_of,
    label_skill,
    probability_skill,
    shared_labels,
)
from workbench.utils.arrays import Floats, Ints
from workbench.utils.caching import cached_property

_OUTPUT_ROLES = (Role.PREDICTED, Role.SCORE, Role.CONFIDENCE, Role.PROBABILITIES)
_ROWS_BEYOND_CHANCE = 6
_NO_SKILL, _CLEAR_SKILL = 0.1, 0.4
_WEIGHT_NAMES = {
    *("weight", "weights", "wt", "wts", "w", "wgt", "caseweight", "caseweights", "rowweight", "instanceweight"),
    *("count", "counts", "freq", "frequency", "n"),
}
_REPEAT_NAMES = {"epoch", "seed", "checkpoint", "trial", "repeat", "repetition", "iteration", "modelversion"}
_IGNORE_NAMES = {"ignore", "ignored", "exclude", "excluded", "skip", "isignored", "isexcluded"}
_SPLIT_FLAGS = {"istrain", "istest", "isvalid", "isval", "isvalidation", "intrain", "train", "test", "holdout"}


@dataclass(frozen=True)
class ColumnWarning:
    text: str
    remedies: tuple[Remedy, ...] = ()

    @classmethod
    def with_hint(cls, text: str, condition: str, role: Role, column: Column) -> "ColumnWarning":
        return cls(text, (remedy(f"{condition}, add ", Hint.of(role, column.written_name).option_values()),))


@dataclass(frozen=True, eq=False)
class UnusedColumnChecker:
    """Decides whether an unused column could change the result. A mere feature, or a copy of a used column, cannot."""

    run: TableRun
    options: ImportOptions
    roles: frozenset[Role]
    truth: Values | None
    outputs: Sequence[Values]
    class_scores: Sequence[Column]
    ids: Sequence[Column]

    @classmethod
    def of(
        cls, by_role: Mapping[Role, Sequence[Column]], run: TableRun, options: ImportOptions
    ) -> "UnusedColumnChecker":
        truths = by_role.get(Role.TRUTH, [])
        outputs = [column for role in _OUTPUT_ROLES for column in by_role.get(role, [])[:8]]
        return cls(
            run,
            options,
            frozenset(by_role),
            Values.of(truths[0].sampled) if len(truths) == 1 else None,
            list(filter(None, (Values.of(column.sampled) for column in outputs))),
            by_role.get(Role.PROBABILITIES, []),
            by_role.get(Role.ID, []),
        )

    def warning(self, column: Column, *, by_value: bool) -> ColumnWarning | None:
        key, suggested = "".join(words(column.written_name)), role_of(column.name)
        is_notable = suggested is not None or key in _WEIGHT_NAMES | _REPEAT_NAMES | _IGNORE_NAMES | _SPLIT_FLAGS
        if not (by_value or is_notable) or not column.name:
            return None
        if self._repeats_the_rows(column) or self._repeats_the_ids(column):
            return self._about_pooled_models(column)
        if names_an_id(column.name):
            return None
        if suggested is not None and self.options.denies(suggested):
            return None
        if (values := Values.of(column.sampled)) is None:
            if names_output(column.hint):
                return ColumnWarning("It is named like a model's output, but holds no plain values.")
            return None
        if len(values.labels) < 1:
            return None
        return (
            self._about_rows(values, key)
            or self._about_truth(values)
            or self._about_likelier_truth(values)
            or self._about_output(values)
        )

    @cached_property
    def _most_repeats(self) -> int:
        """A number that divides how often each true value occurs. If it is 1, the table holds no row twice."""
        if not isinstance(self.run, ClassificationRun | RegressionRun) or self._is_settled(Role.MODEL):
            return 1
        truth = self.run.dataset.truth
        return int(np.gcd.reduce([np.count_nonzero(truth == value) for value in np.unique(truth[:8])]))

    def _repeats_the_rows(self, column: Column) -> bool:
        """Returns whether each of the column's values marks the same true values again, as stacked models do."""
        if self._most_repeats < 2 or (sample := Values.of(column.sampled)) is None:
            return False
        count = len(sample.labels)
        if not 1 < count <= limits.RUNS or self._most_repeats % count or names_output(column.hint):
            return False
        assert isinstance(self.run, ClassificationRun | RegressionRun)
        dataset = self.run.dataset
        group = column.spellings[1][dataset.source_rows]
        if not (np.bincount(group) * count == len(group)).all():
            return False
        truths = dataset.truth[np.argsort(group, kind="stable")].reshape(count, -1)
        if len(np.unique(truths[0])) >= max(_ROWS_BEYOND_CHANCE, truths.shape[1] / 2):
            truths.sort()
        elif not _is_irregular(truths[0]):
            return False  # a balanced design has the same few classes in each group too
        return bool((truths == truths[0]).all())

    @cached_property
    def _repeated_ids(self) -> Ints | None:
        """Each row's id as a number, if most ids recur, and always with the same true value."""
        if not isinstance(self.run, ClassificationRun | RegressionRun) or self._is_settled(Role.MODEL):
            return None
        if len(self.ids) != 1 or self.ids[0].is_list:
            return None
        cells, dataset = self.ids[0].cells, self.run.dataset
        if not any((pc.sum(pc.equal(cells, cells[row])).as_py() or 0) > 1 for row in (0, len(cells) // 2, -1)):
            return None  # which spares a large table the work below
        codes = distinct_texts(self.ids[0])[1][dataset.source_rows]
        _, first, ids = np.unique(codes, return_index=True, return_inverse=True)
        is_one_truth = (dataset.truth == dataset.truth[first][ids]).all()
        return ids if is_one_truth and len(ids) >= 1.5 * len(first) >= _ROWS_BEYOND_CHANCE else None

    def _repeats_the_ids(self, column: Column) -> bool:
        """Returns whether the column tells apart the rows of each id, in whatever order and number they come."""
        if (ids := self._repeated_ids) is None or (sample := Values.of(column.sampled)) is None:
            return False
        if sample.has_fractions or not 1 < len(sample.labels) <= min(limits.RUNS, 2 * np.bincount(ids).max()):
            return False
        group = column.spellings[1][self.run.dataset.source_rows]
        return not names_output(column.hint) and len(np.unique(ids * (int(group.max()) + 1) + group)) == len(ids)

    def _about_rows(self, values: Values, key: str) -> ColumnWarning | None:
        column, distinct = values.column, len(values.labels)
        has_only_scores = isinstance(self.run, BinaryRun) and self.run.predictions.predicted is None
        if key in ("threshold", "cutoff") and has_only_scores:
            advice = remedy("To cut them there, give ", OptionValue("threshold"), ".")
            return ColumnWarning(THRESHOLD_COLUMN, (advice,)) if values.has_fractions else None
        if distinct < 2:
            return None
        is_weight = values.numbers is not None and not (values.numbers < 0).any()
        if key in _WEIGHT_NAMES and is_weight and not self._is_settled(Role.WEIGHT):
            if isinstance(self.run, RankingRun):
                return ColumnWarning("All queries of a ranking count alike.")
            return ColumnWarning.with_hint(
                "Every row counts once.", "If it holds the rows' weights", Role.WEIGHT, column
            )
        is_model = role_of(column.written_name) is Role.MODEL or key in _REPEAT_NAMES
        if is_model and distinct <= min(limits.RUNS, len(values.codes) - 1):
            return self._about_pooled_models(column)
        is_split = role_of(column.written_name) is Role.SPLIT and any(map(Split.named, values.labels))
        if (is_split or (key in _SPLIT_FLAGS and values.is_binary)) and not self._is_settled(Role.SPLIT):
            return ColumnWarning.with_hint("Its rows are pooled in one run.", "If they are splits", Role.SPLIT, column)
        if key in _IGNORE_NAMES and values.is_binary:
            return ColumnWarning("The rows that it marks are scored like the others. A filter can leave them out.")
        return None

    def _about_pooled_models(self, column: Column) -> ColumnWarning | None:
        if self.options.denies(Role.MODEL):
            return None
        if self._is_settled(Role.MODEL):
            return ColumnWarning("Its rows are pooled in each run. Filter by it to part them.")
        return ColumnWarning.with_hint("Its rows are pooled in one run.", "If they are models", Role.MODEL, column)

    def _about_truth(self, values: Values) -> ColumnWarning | None:
        if role_of(values.column.name.removesuffix(values.column.suffix)) is not Role.TRUTH or self.truth is None:
            return None
        is_alike = shared_labels(self.truth, values) >= 0.5 or forecast_skill(self.truth, values) > 0
        if not is_alike or are_copies(values, self.truth) or any(are_copies(values, each) for each in self.outputs):
            return None
        used = self.truth.column
        source = f'"{used.written_name}" of {used.origin.path.name}'
        return ColumnWarning(f"It is named like a truth, and differs from {source}, which was used.")

    def _about_likelier_truth(self, values: Values) -> ColumnWarning | None:
        """Features are named "class" or "outcome" too, so such a truth is doubted if the model predicts another."""
        truth, column = self.truth, values.column
        if truth is None or strength_of(truth.column.hint) != 1 or self.options.states(Role.TRUTH):
            return None
        if column.origin.path != truth.column.origin.path or names_output(column.hint) or names_an_aside(column.name):
            return None
        if names_a_decision(column.name) or are_copies(values, truth) or self._repeats_outputs(values):
            return None
        own, used = (max((best_skill(each, output) for output in self.outputs), default=0) for each in (values, truth))
        is_likely = used < _NO_SKILL or (names_an_event(column.name) and own > 0.7 * used)
        if own < max(_CLEAR_SKILL, 3 / np.sqrt(len(values.codes))) or not is_likely:
            return None
        if values.has_fractions and not names_an_event(column.name):
            return None  # a second forecast follows the first, however poor both are
        text = (
            f'The model predicts it well, and "{truth.column.written_name}" was taken for the truth only by its name.'
        )
        return ColumnWarning.with_hint(text, "If this is the truth", Role.TRUTH, column)

    def _about_output(self, values: Values) -> ColumnWarning | None:
        column = values.column
        if role_of(column.name) is Role.SCORE and values.numbers is None:
            return ColumnWarning("It is named like a score, but does not hold numbers.")
        if names_an_aside(column.name) or role_of(column.name) is Role.TRUTH or self._repeats_outputs(values):
            return None
        role = self._role_by_values(values)
        if (role is None and not names_output(column.hint)) or (role and self.options.denies(role)):
            return None
        if role is None or column.origin.path != self.run.paths[0]:
            return ColumnWarning("It is named like a model's output.")
        return ColumnWarning.with_hint("It looks like a model's output.", "To score it", role, column)

    def _role_by_values(self, values: Values) -> Role | None:
        """Returns the role that the column could have. It needs less evidence if its name suggests an output."""
        truth, name = self.truth, values.column.hint
        is_named = names_output(name) or ("score" in words(name) and values.is_shares)
        if isinstance(self.run, RankingRun):
            return Role.SCORE if values.has_fractions and (is_named or "score" in words(name)) else None
        if truth is None or not (is_named or len(values.codes) >= _ROWS_BEYOND_CHANCE) or are_copies(values, truth):
            return None
        if isinstance(self.run, RegressionRun):
            is_forecast = values.numbers is not None and (is_named or self._may_be_forecast(truth, values))
            return Role.PREDICTED if is_forecast else None
        if values.has_fractions:
            is_score = truth.is_binary and (is_named or probability_skill(truth, values) > 0.1)
            return Role.SCORE if is_score else None
        # Features that hold 0 and 1 often agree with such a truth, so they need more.
        least_kappa = 0.6 if truth.numbers is not None else 0.2
        is_label = shared_labels(truth, values) >= 0.5 and (is_named or label_skill(truth, values) > least_kappa)
        return Role.PREDICTED if is_label else None

    def _may_be_forecast(self, truth: Values, values: Values) -> bool:
        """It follows the truth or the prediction. If that has no telling name, being on the truth's scale will do."""
        if any(forecast_skill(each, values) > 0.5 for each in (truth, *self.outputs)):
            return True
        return not any(names_output(each.column.hint) for each in self.outputs) and is_on_scale_of(truth, values)

    def _repeats_outputs(self, values: Values) -> bool:
        if isinstance(self.run, RegressionRun) and any(forecast_skill(each, values) > 0 for each in self.outputs):
            # Two forecasts may well put a few rows in the same order.
            return any(are_copies(values, each) for each in self.outputs) or self._is_rounded_output(values)
        if any(are_equivalent(values, each) or is_cut_of(values, each) for each in self.outputs[:3]):
            # Labels that another threshold gave are a result of their own.
            return not (values.is_binary and names_output(values.column.hint) and Role.PREDICTED not in self.roles)
        if not self.class_scores or not isinstance(self.run, BinaryRun | MulticlassRun):
            return False
        if not values.has_fractions or values.numbers is None:
            return False
        # The highest probability, or the logits behind the probabilities.
        scores = np.array([column.sampled.numbers for column in self.class_scores])
        is_highest = np.allclose(scores.max(axis=0), values.numbers, atol=0.01, equal_nan=True)
        return is_highest or "logit" in values.column.hint.casefold() or "raw" in words(values.column.hint)

    def _is_rounded_output(self, values: Values) -> bool:
        assert values.numbers is not None
        roundings = (
            each.numbers.round(digits) for each in self.outputs if each.numbers is not None for digits in range(7)
        )
        return any(np.allclose(each, values.numbers, equal_nan=True) for each in roundings)

    def _is_settled(self, role: Role) -> bool:
        return role in self.roles or self.options.states(role)


def _is_irregular(labels: Ints | Floats) -> bool:
    """Returns whether the labels are neither sorted nor in a short cycle, so that a second such list is no accident."""
    changes = np.count_nonzero(np.diff(labels))
    is_cycle = any(np.array_equal(labels[step:], labels[:-step]) for step in range(1, min(len(labels) // 2, 50) + 1))
    return bool(changes >= max(_ROWS_BEYOND_CHANCE, 2 * len(np.unique(labels))) and not is_cycle)
