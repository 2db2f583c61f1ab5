"""What binary and multiclass results share."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeVar, cast

import numpy as np

from workbench.core import limits
from workbench.core.datasets import ClassDataset
from workbench.core.errors import InputError
from workbench.core.merges import find_class
from workbench.core.notes import Note
from workbench.core.runs import ClassificationRun
from workbench.evaluation.results.capabilities import Calibrated, Thresholded
from workbench.evaluation.results.listing import Field, label_field, number_field
from workbench.evaluation.results.result import undefined
from workbench.evaluation.results.review import SuspectList, Verdict
from workbench.evaluation.selection import Cell, LeastConfident, OfClass, Selection
from workbench.evaluation.tables.result import TableResult
from workbench.evaluation.tables.uncertainty import TableUncertainty
from workbench.metrics.abstaining import area_under_risk_coverage, confidence_for_coverage
from workbench.metrics.confusion import ClassCounts, defined
from workbench.metrics.costs import CostCurve, Costs, RowCostCurve
from workbench.metrics.probability import weighted_means
from workbench.metrics.registry import Values
from workbench.metrics.scores import FixedOutcomes, SortedScores
from workbench.metrics.support import EffectiveCounts, effective_count
from workbench.metrics.unit_statistics import UnitStatistic
from workbench.utils.arrays import Bools, Floats, Ints, first_place
from workbench.utils.caching import cached_property, stage, stage_property
from workbench.utils.text import counted, listed, quoted

NO_ANSWER_NAME = "no answer"


class ClassifierResult(TableResult, Thresholded, Calibrated):
    """A result that predicts exactly one class for each row."""

    run: ClassificationRun

    @abstractmethod
    def predicted(self, rows: Ints | slice) -> Ints:
        """The class that each of these rows counts as at the operating point.

        For an unanswered row that is the other class of two, and otherwise the number of classes.
        """

    @abstractmethod
    def _score_fields(self) -> list[Field]: ...

    @abstractmethod
    def _outcome_field(self) -> Field: ...

    @abstractmethod
    def losses(self) -> dict[str, Floats]:
        """Each row's log loss and Brier score, if there are probabilities. Only a `scored` result is asked."""

    @property
    @abstractmethod
    def cut_rows(self) -> tuple[int, Floats] | None:
        """The class that the threshold decides on and each row's score for it, or None if there is no threshold."""

    @abstractmethod
    def answer_confidence(self) -> Floats | None:
        """Returns how sure each row's answer at the operating point is, on any rising scale, or None without scores.

        Only a `scored` result is asked.
        """

    @property
    def answers(self) -> SortedScores | None:
        """The confidence of the wrong answers, as the positives, and of the right ones."""
        return self.scored._answers(self.settings.threshold, self.focus if self.threshold_applies else None)

    @stage(entries=1)
    def _answers(self, threshold: float | None, focus: int | None) -> SortedScores | None:
        confidence = self.answer_confidence()
        return None if confidence is None else SortedScores.of(~self.row_score, confidence, self.run.dataset.weight)

    @stage_property
    def _abstaining_metrics(self) -> Values:
        """They are of the model's own answers, since ranking all rows afresh would be too slow for a drag."""
        own = self.at(replace(self.settings, threshold=None))
        if (confidence := own.answer_confidence()) is None:
            return {"aurc": None}
        return {"aurc": area_under_risk_coverage(SortedScores.of(~own.row_score, confidence, self.run.dataset.weight))}

    def _outcome_costs(self, costs: Costs, positive: int) -> tuple[Floats, Floats]:
        """Returns what each row costs if it is flagged as that class, and if it is not."""
        dataset = self.run.dataset
        tp, fp, fn, tn = (
            self.feature(cost).values if isinstance(cost, str) else cost
            for cost in (costs.tp, costs.fp, costs.fn, costs.tn)
        )
        is_positive, weight = dataset.truth == positive, 1.0 if dataset.weight is None else dataset.weight
        return np.where(is_positive, tp, fp) * weight, np.where(is_positive, fn, tn) * weight

    def check_costs(self, costs: Costs) -> None:
        self._check_costs(costs, self.cut_rows[0] if self.cut_rows else 1 if self.positive_choices else None)

    @stage(entries=2)
    def _check_costs(self, costs: Costs, positive: int | None) -> None:
        """A row needs a value only for the outcomes that its class can have."""
        for outcome, name in costs.stated.items():
            if not isinstance(name, str):
                continue
            feature, dataset = self.feature(name), self.run.dataset
            if feature.labels is not None or feature.is_date:
                raise InputError(f"{self.run.name}: {quoted(feature.name)} cannot be a cost, as it is not all numbers.")
            applies = positive is not None and (dataset.truth == positive) == (outcome in ("tp", "fn"))
            if (row := first_place(applies & ~(np.abs(feature.values) < limits.MAGNITUDE), True)) is not None:
                place = f"{dataset.source.place_name} {dataset.source.place(int(dataset.source_rows[row]))}"
                raise InputError(f"{self.run.name}, {place}: {quoted(feature.name)} gives no cost. Fill it in.")

    def cost_curve(self, costs: Costs) -> CostCurve:
        return self._row_cost_curve(costs, self.focus) if costs.columns else super().cost_curve(costs)

    @stage(entries=2)
    def _row_cost_curve(self, costs: Costs, focus: int | None) -> CostCurve:
        assert self.cut_rows is not None
        positive, score = self.cut_rows
        if (unscored := self.run.predictions.unscored) is not None:
            score = np.where(unscored, np.where(self.predicted(slice(None)) == positive, np.inf, -np.inf), score)
        return RowCostCurve.of(score, *self._outcome_costs(costs, positive))

    def _total_cost(self, costs: Costs, values: Values) -> float | None:
        if self.threshold_applies:
            return defined(float(self.cost_curve(costs).at(self.threshold)))
        if not self.positive_choices:
            return None
        return float(self.row_costs(costs).sum())

    def row_costs(self, costs: Costs) -> Floats:
        """Returns what the decision on each row of a binary run costs, times the row's weight."""
        return np.where(self.predicted(slice(None)) == 1, *self._outcome_costs(costs, 1))

    def _with_unscored_rows(self, ranked: SortedScores, positive: int) -> SortedScores:
        """Returns the sorted scores of the `scored` result, with the outcomes of the other rows for that class."""
        rows, dataset = self.unscored_rows, self.run.dataset
        weight = None if dataset.weight is None else dataset.weight[rows]
        is_flagged = self._standing_labels(rows) == positive
        return replace(ranked, fixed=FixedOutcomes.of(dataset.truth[rows] == positive, is_flagged, weight))

    @abstractmethod
    def _standing_labels(self, rows: Ints | slice) -> Ints:
        """Returns what `predicted` does for rows that no threshold decides."""

    @stage(entries=2)
    def _probability_metrics(self, bins: int) -> Values:
        reliability = self.at(replace(self.settings, bins=bins)).reliability()
        return weighted_means(self.losses(), self.run.dataset.weight) | {
            "ece": reliability.error if reliability else None
        }

    @property
    def counts(self) -> ClassCounts:
        return self.confusion.class_counts.of_first(len(self.classes))

    @property
    def extent(self) -> str:
        return f"{super().extent} · {counted(len(self.run.dataset.classes), 'class')}"

    @property
    def row_score(self) -> Bools:
        right: Bools = self.predicted(slice(None)) == self.run.dataset.truth
        return right

    @stage_property
    def class_support(self) -> Floats:
        return self.uncertainty.effective_counts.true

    @property
    def class_support_noun(self) -> str:
        return self.uncertainty.effective("true rows")

    @property
    def classes(self) -> Sequence[str]:
        return self.run.dataset.classes

    @property
    @abstractmethod
    def uncertainty(self) -> "ClassifierUncertainty[Any]": ...

    def selected(self, selection: Selection | None) -> Bools | None:
        match selection:
            case Cell():
                truth, predicted = self.confusion.place(selection)
                mask = (self.run.dataset.truth == truth) & (self.predicted(slice(None)) == predicted)
            case OfClass(name):
                index = self.classes.index(name)
                mask = (self.run.dataset.truth == index) | (self.stated_labels(slice(None)) == index)
            case LeastConfident(share) if self.answers and (confidence := self.scored.answer_confidence()) is not None:
                mask = self.on_all_rows(
                    confidence.astype(float) < confidence_for_coverage(self.answers, 1 - share), False
                )
            case _:
                return super().selected(selection)
        return cast(Bools, mask)

    def stated_labels(self, rows: Ints | slice) -> Ints:
        """Returns the class that the model gives each of those rows, or the number of classes if it gives none."""
        predicted, unanswered = self.predicted(rows), self.run.predictions.unanswered
        return predicted if unanswered is None else np.where(unanswered[rows], len(self.classes), predicted)

    def _fields(self) -> list[Field]:
        run, has_loss = self.run, self.metrics["log_loss"] is not None
        return [
            label_field("Truth", run.dataset.truth.__getitem__, run.dataset.classes),
            label_field("Predicted", self.stated_labels, (*run.dataset.classes, NO_ANSWER_NAME)),
            *self._score_fields(),
            self._outcome_field(),
            *([number_field("Log loss", self.on_all_rows(self.scored.row_loss), 3)] if has_loss else []),
        ]

    def outcome_words(self, row: int) -> tuple[str, str]:
        truth, names = self.run.dataset.truth[row], self.classes
        if self.is_unanswered(row):
            return NO_ANSWER_NAME.capitalize(), f"true {names[truth]}"
        predicted, unscored = self.predicted(np.array([row]))[0], self.run.predictions.unscored
        confidence = None if unscored is not None and unscored[row] else self._confidence_of(row, int(predicted))
        said = names[predicted] if confidence is None else f"{names[predicted]} ({confidence:.2f})"
        return f"Predicted {said}", "correct" if truth == predicted else f"true {names[truth]}"

    @abstractmethod
    def _confidence_of(self, row: int, predicted: int) -> float | None: ...

    def name_of(self, selection: Selection) -> str:
        match selection:
            case Cell(truth, None):
                return f'"{truth}" with {NO_ANSWER_NAME}'
            case Cell(truth, predicted):
                return f'"{truth}" predicted as "{predicted}"'
            case OfClass(name):
                return f'"{name}", true or predicted'
            case LeastConfident(share):
                return f"The least confident {100 * share:.3g}%"
            case _:
                return super().name_of(selection)

    def accepts(self, selection: Selection) -> bool:
        return self.metrics["aurc"] is not None if isinstance(selection, LeastConfident) else super().accepts(selection)

    def belief(self, rows: Ints, classes: Ints) -> Floats:
        """Returns how firmly the model gives each row that class, from 0 to 1, whatever the threshold."""
        predictions = self.run.predictions
        if predictions.unscored is None and predictions.unanswered is None:
            return self._belief(rows, classes)
        belief: Floats = (self.stated_labels(rows) == classes).astype(float)
        if predictions.unscored is not None:
            has_score, place = ~predictions.unscored[rows], np.cumsum(~predictions.unscored) - 1
            belief[has_score] = self.scored.belief(place[rows[has_score]], classes[has_score])
        return belief

    @abstractmethod
    def _belief(self, rows: Ints, classes: Ints) -> Floats:
        """Returns the `belief` of a run in which no row lacks its answer or its scores."""

    @abstractmethod
    def _best_other_class(self) -> Ints:
        """Returns for each row the class that competes most with its label."""

    def label_choices(self, item: int) -> Mapping[str, Any]:
        return self._label_choices

    @stage_property
    def _label_choices(self) -> Mapping[str, Any]:
        dataset = (self.run.original or self.run).dataset
        assert isinstance(dataset, ClassDataset)
        return {name: name for name in dataset.classes}

    def _predicted_label(self, row: int, target: int | None) -> str | None:
        if self.is_unanswered(row):
            return None
        predicted = int(self.predicted(np.array([row]))[0]) if target is None else target
        name = self.classes[predicted]
        return name if predicted != self.run.dataset.truth[row] and name in self.label_choices(row) else None

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """A row ranks by how much more the models believe in another class than in its label."""
        truth, other_class, everything = self.run.dataset.truth, self._best_other_class(), np.arange(self.units)
        rows = np.flatnonzero(self.belief(everything, other_class) > self.belief(everything, truth))

        def margin(model: Self, own_rows: Ints, places: Ints) -> Floats:
            own_index = np.array(
                [find_class(name, model.classes) if model is not self else at for at, name in enumerate(self.classes)],
                dtype=float,
            )
            theirs = own_index[other_class[rows[places]]]
            for_other = np.where(np.isnan(theirs), 0, model.belief(own_rows, np.nan_to_num(theirs).astype(int)))
            return for_other - model.belief(own_rows, model.run.dataset.truth[own_rows])

        score = self.mean_over_models(others, margin, rows)
        kept = rows[score > 0]
        return SuspectList.ranked(kept, score[score > 0], [Verdict.PREDICTED_LABEL], other_class[kept])

    def _count_notes(self) -> Iterator[Note]:
        counts, names = self.counts, self.run.dataset.classes
        if (never := np.flatnonzero((counts.predicted == 0) & (counts.support > 0))).size:
            yield Note(
                "undefined-metric",
                f"Nothing is predicted as {listed(names[index] for index in never)}, so precision there is 0.",
            )
        if self.settings.costs and self.metrics["cost"] is None:
            yield undefined(["cost"], "it is that of one class's threshold, and none is set")
        if self.metrics["kappa"] is None:
            yield undefined(["kappa"], "the truth and the predictions hold one and the same class")
        if min(np.count_nonzero(counts.support), np.count_nonzero(counts.predicted)) < 2:
            yield Note("undefined-metric", "MCC is given as 0: the truth or the predictions hold only one class.")


_R = TypeVar("_R", bound=ClassifierResult)


class ClassifierUncertainty(TableUncertainty[_R]):
    @cached_property
    def effective_counts(self) -> EffectiveCounts:
        if (weight := self.relative_weight) is None:
            return EffectiveCounts(self.result.counts, self.result.counts)
        rows = self.result.run.dataset.truth, self.result.predicted(slice(None)), len(self.result.run.dataset.classes)
        return EffectiveCounts(ClassCounts.of_rows(*rows, weight), ClassCounts.of_rows(*rows, np.square(weight)))

    @property
    def _outside_the_commonest(self) -> float:
        """The effective number of rows of all other classes. Agreement beyond chance shows only with them."""
        counts = self.effective_counts
        commonest = counts.sums.support.argmax()
        others = (np.delete(each.support, commonest).sum(keepdims=True) for each in (counts.sums, counts.squares))
        return float(effective_count(*others)[0])

    def class_trials(self) -> Floats | None:
        dataset = self.result.run.dataset
        return self.design.effective_groups_by_class(dataset.truth, len(dataset.classes))

    def rates(self) -> dict[str, tuple[float, float]]:
        return {"accuracy": self.effective_counts.pooled().recall(0)}

    def unit_statistics(self) -> dict[str, UnitStatistic]:
        return {"accuracy": UnitStatistic(self.result.row_score)}
