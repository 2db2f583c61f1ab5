"""Any number of labels a row. With no label in view, the curves and the matrix pool all labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np

from workbench.core.datasets import MultilabelDataset
from workbench.core.merges import Merges, merged_classes
from workbench.core.notes import Note
from workbench.core.options import ScoreKind, Task
from workbench.core.runs import MultilabelRun, Run
from workbench.evaluation.results.capabilities import Calibrated, HasClassCurves, HasClassThresholds
from workbench.evaluation.results.class_data import OUTCOMES, BinaryScores, ClassTable, Confusion, score_span
from workbench.evaluation.results.error_measures import ErrorMeasure
from workbench.evaluation.results.listing import Field, number_field
from workbench.evaluation.results.result import undefined
from workbench.evaluation.results.review import SuspectList, Verdict
from workbench.evaluation.selection import Bin, Cell, OfClass, Selection
from workbench.evaluation.tables.result import TableResult
from workbench.metrics.calibration import CalibrationData
from workbench.metrics.class_scores import OneVsRest, mean_of_defined, one_vs_rest, pooled_scores
from workbench.metrics.confusion import ClassCounts, label_counts, multilabel_metrics
from workbench.metrics.costs import Costs
from workbench.metrics.probability import binary_losses, weighted_means
from workbench.metrics.registry import Values
from workbench.metrics.scores import FixedOutcomes, SortedScores, cut_that_reproduces
from workbench.tasks.multilabel.uncertainty import MultilabelUncertainty
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import cached_property, stage_property
from workbench.utils.text import counted, listed

_SCORE_KEYS = ("roc_auc_macro", "average_precision_macro", "log_loss")


class MultilabelResult(TableResult, HasClassThresholds, Calibrated, HasClassCurves):
    task = Task.MULTILABEL.value
    score_keys = _SCORE_KEYS
    run: MultilabelRun

    @property
    def classes(self) -> Sequence[str]:
        return self.run.dataset.classes

    @property
    def extent(self) -> str:
        return f"{super().extent} · {counted(len(self.run.dataset.classes), 'label')}"

    @property
    def headline(self) -> tuple[str, ...]:
        fifth = "hamming_loss" if self.run.predictions.scores is None else "roc_auc_macro"
        return ("f1_micro", "precision_micro", "recall_micro", "f1_macro", fifth, "subset_accuracy")

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.predictions.scores is not None and self.run.predictions.score_kind is ScoreKind.PROBABILITY

    @stage_property
    def _by_label(self) -> list[SortedScores]:
        run = self.run
        if run.predictions.unscored is not None:
            return [self._with_unscored_rows(own, np.array([label])) for label, own in enumerate(self.scored._by_label)]
        pairs = () if run.predictions.scores is None else zip(run.dataset.truth, run.predictions.scores, strict=True)
        return [SortedScores.of(truth, score, run.dataset.weight) for truth, score in pairs]

    def _with_unscored_rows(self, ranked: SortedScores, labels: Ints) -> SortedScores:
        """Returns sorted scores of the `scored` result, with the outcomes of the other rows for those labels."""
        rows, dataset, predicted = self.unscored_rows, self.run.dataset, self.run.predictions.predicted
        truth = dataset.truth[np.ix_(labels, rows)]
        is_flagged = np.zeros_like(truth) if predicted is None else predicted[np.ix_(labels, rows)]
        weight = None if dataset.weight is None else np.tile(dataset.weight[rows], len(labels))
        return replace(ranked, fixed=FixedOutcomes.of(truth, is_flagged, weight))

    def class_scores(self, index: int) -> SortedScores:
        return self._by_label[index]

    @property
    def has_scores(self) -> bool:
        return self.run.predictions.scores is not None

    @property
    def areas(self) -> OneVsRest | None:
        return self.scored._areas

    @stage_property
    def _areas(self) -> OneVsRest | None:
        return (
            None
            if self.run.predictions.scores is None
            else one_vs_rest(self.run.dataset.truth, self.run.predictions.scores, self.run.dataset.weight)
        )

    @stage_property
    def _pooled(self) -> SortedScores:
        assert self.run.predictions.scores is not None
        if self.run.predictions.unscored is not None:
            return self._with_unscored_rows(self.scored._pooled, np.arange(len(self.classes)))
        return pooled_scores(self.run.dataset.truth, self.run.predictions.scores, self.run.dataset.weight)

    @property
    def binary_scores(self) -> BinaryScores | None:
        if self.run.predictions.scores is None:
            return None
        focus, kind = self.focus, "Probability" if self.scores_are_probabilities else "Score"
        if focus is None:
            return BinaryScores(
                self._pooled,
                "true labels",
                "other labels",
                f"{kind} of a label",
                score_span(self._pooled),
                "All labels",
            )
        name, ranked = self.run.dataset.classes[focus], self._by_label[focus]
        return BinaryScores(ranked, name, f"not {name}", f'{kind} of "{name}"', score_span(ranked))

    @stage_property
    def _default_threshold(self) -> tuple[float, bool]:
        """The threshold while none is set, and whether it gives the file's own labels."""
        if self._parent is not None:
            return self._parent._default_threshold
        run = self.run
        if run.predictions.scores is None:
            return 0.5, False
        usual = 0.5 if self.scores_are_probabilities else self._pooled.best_f1_threshold
        own = self.scored.run.predictions
        if own.predicted is None or own.scores is None:
            return usual, True
        cut = cut_that_reproduces(own.predicted, own.scores, usual)
        return (usual, False) if cut is None else (cut, True)

    @cached_property
    def _thresholds(self) -> Floats | None:
        """One a label; None while the file's own labels stand."""
        settings, (_, gives_labels) = self.settings, self._default_threshold
        if self.run.predictions.scores is None or not (
            gives_labels or settings.class_thresholds or settings.threshold is not None
        ):
            return None
        own = self.class_thresholds
        return np.full(len(self.classes), self.shared_threshold) if own is None else own

    @property
    def shared_threshold(self) -> float:
        return self._default_threshold[0] if self.settings.threshold is None else self.settings.threshold

    @property
    def threshold(self) -> float:
        return self._default_threshold[0] if self._thresholds is None else float(self._thresholds[self.focus or 0])

    @property
    def starts_at_best_f1(self) -> bool:
        is_raw = self.has_scores and not self.scores_are_probabilities
        is_unset = self.settings.threshold is None and not self.settings.class_thresholds
        return is_raw and is_unset and self.run.predictions.predicted is None

    @property
    def threshold_applies(self) -> bool:
        return self._thresholds is not None and not (self.settings.class_thresholds and self.focus is None)

    def predicted(self, rows: Ints | slice = slice(None)) -> Bools:
        predictions = self.run.predictions
        if predictions.scores is None or self._thresholds is None:
            assert predictions.predicted is not None
            return predictions.predicted[:, rows]
        cut: Bools = predictions.scores[:, rows] >= self._thresholds[:, None]
        if predictions.unscored is None or predictions.predicted is None:
            return cut
        return np.where(predictions.unscored[rows], predictions.predicted[:, rows], cut)

    @cached_property
    def row_score(self) -> Bools:
        """Whether every label of the row is right. An unanswered row is wrong even if it has no true label."""
        predictions = self.run.predictions
        if self._thresholds is None or self.settings.class_thresholds or predictions.unscored is not None:
            right: Bools = (self.predicted() == self.run.dataset.truth).all(axis=0)
            return right if predictions.unanswered is None else right & ~predictions.unanswered
        highest_false, lowest_true = self._thresholds_that_are_right
        return (highest_false < self.threshold) & (self.threshold <= lowest_true)

    @stage_property
    def _thresholds_that_are_right(self) -> tuple[Floats, Floats]:
        truth, scores = self.run.dataset.truth, self.run.predictions.scores
        assert scores is not None
        low, high = scores.max(0, where=~truth, initial=-np.inf), scores.min(0, where=truth, initial=np.inf)
        return low.astype(float), high.astype(float)

    @cached_property
    def counts(self) -> ClassCounts:
        if self._thresholds is None:
            return self._standing_counts
        tp, fp = np.array([ranked.counts(cut) for ranked, cut in zip(self._by_label, self._thresholds, strict=True)]).T
        return ClassCounts(tp, tp + fp, np.array([ranked.total_positives for ranked in self._by_label]))

    @stage_property
    def _standing_counts(self) -> ClassCounts:
        assert self.run.predictions.predicted is not None
        return label_counts(self.run.dataset.truth, self.run.predictions.predicted, self.run.dataset.weight)

    @cached_property
    def uncertainty(self) -> MultilabelUncertainty:
        return MultilabelUncertainty(self)

    def why_no_scores(self, figure: str) -> str:
        return f"No scores in this file, so no {figure}. Add a probability column for each label."

    @property
    def _total(self) -> float:
        return self.units if self.run.dataset.weight is None else float(self.run.dataset.weight.sum())

    def _total_cost(self, costs: Costs, values: Values) -> float:
        dataset, counts = self.run.dataset, self.counts.pooled().values(0)
        decisions = len(dataset.classes) * (len(dataset) if dataset.weight is None else dataset.weight.sum())
        return float(costs.total(counts | {"tn": decisions - sum(counts[key] or 0 for key in ("tp", "fp", "fn"))}))

    @property
    def operating_point(self) -> Values:
        focus = self.focus
        return self.counts.pooled().values(0) if focus is None else self.counts.values(focus)

    def _confusion(self) -> Confusion:
        focus, (tp, fp, fn) = self.focus, (self.operating_point[key] or 0 for key in ("tp", "fp", "fn"))
        name, labels = (
            ("label", len(self.run.dataset.classes)) if focus is None else (self.run.dataset.classes[focus], 1)
        )
        tn = max(self._total * labels - tp - fp - fn, 0)
        return Confusion.of(np.array([[tn, fp], [fn, tp]]), (f"no {name}", name))

    @stage_property
    def row_loss(self) -> Floats:
        run = self.run
        if run.predictions.scores is None:
            return np.maximum((self.predicted() != run.dataset.truth).sum(axis=0, dtype=float), ~self.row_score)  # type: ignore[no-any-return]
        if run.predictions.unscored is not None:
            return self._loss_with_unscored_rows()
        if not self.scores_are_probabilities:
            return np.subtract(*self._thresholds_that_are_right).clip(-1e30, 1e30)
        losses = (
            binary_losses(truth, score)["log_loss"]
            for truth, score in zip(run.dataset.truth, run.predictions.scores, strict=True)
        )
        return sum(losses, np.zeros(self.units)) / len(run.dataset.classes)

    @stage_property
    def _score_metrics(self) -> Values:
        values: Values = dict.fromkeys(_SCORE_KEYS)
        if areas := self.areas:
            values["roc_auc_macro"] = mean_of_defined(areas.roc_auc)
            values["average_precision_macro"] = mean_of_defined(areas.average_precision)
        if self.scores_are_probabilities:
            values |= weighted_means({"log_loss": self.row_loss}, self.run.dataset.weight)
        return values

    def _metrics(self) -> Values:
        weight, has_one = self.run.dataset.weight, self._thresholds is not None and not self.settings.class_thresholds
        all_right = np.count_nonzero(self.row_score) if weight is None else self.row_score @ weight
        counted_values = multilabel_metrics(self.counts, self._total, float(all_right))
        return {"threshold": self.threshold if has_one else None} | counted_values | self.scored._score_metrics

    @cached_property
    def class_table(self) -> ClassTable:
        counts, more = self.counts, dict[str, Any]()
        if areas := self.areas:
            more |= {"roc_auc": areas.roc_auc, "average_precision": areas.average_precision}
        if self.class_thresholds is not None:
            more["threshold"] = self.class_thresholds
        more |= {"tp": counts.tp, "fp": counts.predicted - counts.tp, "fn": counts.support - counts.tp}
        more["tn"] = self._total - counts.predicted - more["fn"]
        hidden = ("tp", "fp", "fn", "tn", *(["roc_auc"] if "threshold" in more else []))
        return replace(ClassTable.of(self.run.dataset.classes, counts, **more), hidden=hidden)

    @property
    def calibration_data(self) -> CalibrationData | None:
        run, focus = self.scored.run, self.focus
        if run.predictions.scores is None or not self.scores_are_probabilities:
            return None
        if focus is not None:
            return CalibrationData(
                f'"{run.dataset.classes[focus]}"',
                run.dataset.truth[focus],
                run.predictions.scores[focus],
                run.dataset.weight,
            )
        weight = None if run.dataset.weight is None else np.tile(run.dataset.weight, len(run.dataset.classes))
        return CalibrationData("a label", run.dataset.truth.ravel(), run.predictions.scores.ravel(), weight)

    @stage_property
    def class_support(self) -> Floats:
        return self.uncertainty.effective_counts.true

    @property
    def class_support_noun(self) -> str:
        return self.uncertainty.effective("true rows")

    def selected(self, selection: Selection | None) -> Bools | None:
        truth, focus = self.run.dataset.truth, self.focus
        match selection:
            case Cell():
                is_true, is_predicted = self.confusion.place(selection)
                cells = (truth == is_true) & (self.predicted() == is_predicted)
                mask = np.logical_or.reduce(cells) if focus is None else cells[focus]
            case OfClass(name):
                index = self.classes.index(name)
                mask = truth[index] | self.predicted()[index]
            case Bin(low, high) if self.calibration_data:
                within = self.calibration_data.within(low, high).reshape(-1, self.scored.units)
                mask = self.on_all_rows(np.logical_or.reduce(within), False)
            case _:
                return super().selected(selection)
        return cast(Bools, mask)

    def label_names(self, row: int, *, true: bool | None = None, predicted: bool | None = None) -> str:
        wanted = np.ones(len(self.run.dataset.classes), dtype=bool)
        for said, own in (
            (true, self.run.dataset.truth[:, row]),
            (predicted, self.predicted(slice(row, row + 1))[:, 0]),
        ):
            wanted &= True if said is None else own == said
        return ", ".join(self.run.dataset.classes[index] for index in np.flatnonzero(wanted))

    def outcome_words(self, row: int) -> tuple[str, str]:
        missed, false = (self.label_names(row, true=side, predicted=not side) for side in (True, False))
        faults = "; ".join(filter(None, (missed and f"missing {missed}", false and f"extra {false}")))
        if self.is_unanswered(row):
            return "No answer", faults
        return f"Predicted {self.label_names(row, predicted=True) or 'no label'}", faults or "correct"

    def row_class_scores(self, row: int) -> tuple[Floats, Bools] | None:
        scores = self.run.predictions.scores
        return None if scores is None or np.isnan(scores[0, row]) else (scores[:, row], self.run.dataset.truth[:, row])

    def _fields(self) -> list[Field]:
        run, focus = self.run, self.focus

        def field(title: str, true: bool, predicted: bool) -> Field:
            def count(rows: Ints) -> Ints:
                return ((run.dataset.truth[:, rows] == true) & (self.predicted(rows) == predicted)).sum(axis=0)  # type: ignore[no-any-return]

            return Field(title, lambda row: self.label_names(row, true=true, predicted=predicted), count)

        fields = [
            field("True positives", True, True),
            field("False negatives", True, False),
            field("False positives", False, True),
        ]
        if run.predictions.scores is not None and focus is not None:
            fields.append(number_field(f"Score of {run.dataset.classes[focus]}", run.predictions.scores[focus]))
        if self.scores_are_probabilities:
            fields.append(number_field("Log loss", self.on_all_rows(self.scored.row_loss), 3))
        return fields

    def name_of(self, selection: Selection) -> str:
        focus = self.focus
        match selection:
            case Cell():
                truth, predicted = self.confusion.place(selection)
                label = "any label" if focus is None else f'"{self.run.dataset.classes[focus]}"'
                return f"{OUTCOMES[2 * truth + predicted].capitalize()}s of {label}"
            case OfClass(name):
                return f'"{name}", true or predicted'
            case _:
                return super().name_of(selection)

    def merged(self, run: MultilabelRun, merges: Merges) -> Run:
        """A row has a merged label if it has any of its members, with the highest of their scores."""
        classes, new_index = merged_classes(run.dataset.classes, merges)

        def joined(values: Any) -> Any:
            return (
                None
                if values is None
                else np.array([values[new_index == at].max(axis=0) for at in range(len(classes))])
            )

        predictions = replace(
            run.predictions, predicted=joined(run.predictions.predicted), scores=joined(run.predictions.scores)
        )
        return replace(
            run, dataset=replace(run.dataset, classes=classes, truth=joined(run.dataset.truth)), predictions=predictions
        )

    def error_measures(self) -> list[ErrorMeasure]:
        return [self._error_measure("subset_accuracy", "rows")]

    def label_choices(self, item: int) -> Mapping[str, Any]:
        """Each adds or removes one label. Merged labels cannot be told apart, so then there are none."""
        original = (self.run.original or self.run).dataset
        if not isinstance(original, MultilabelDataset) or original.classes != self.classes:
            return {}
        truth, each_label = self.run.dataset.truth[:, item], np.arange(len(self.classes))
        return {
            f"{'Remove' if truth[index] else 'Add'} {name}": self._names_of(truth != (each_label == index))
            for index, name in enumerate(self.classes)
        }

    def _names_of(self, has_label: Bools) -> tuple[str, ...]:
        return tuple(self.classes[index] for index in np.flatnonzero(has_label).tolist())

    def _predicted_label(self, row: int, target: int | None) -> tuple[str, ...] | None:
        choices = list(self.label_choices(row).values())
        if not choices or self.is_unanswered(row) or (target is None and self.row_score[row]):
            return None
        return self._names_of(self.predicted(slice(row, row + 1))[:, 0]) if target is None else tuple(choices[target])

    def _doubt(self, labels: Ints | slice, rows: Ints | slice) -> Floats:
        """How firmly the model contradicts each of those labels of those rows, from -1 to 1."""
        scores, unanswered = self.run.predictions.scores, self.run.predictions.unanswered
        if scores is not None and self.scores_are_probabilities:
            belief = np.nan_to_num(scores[labels, rows], nan=0.5)
        else:
            belief = self.predicted()[labels, rows] * 1.0
        if unanswered is not None:
            belief = np.where(unanswered[rows], 0.5, belief)
        return np.where(self.run.dataset.truth[labels, rows], 1 - 2 * belief, 2 * belief - 1)

    def _find_suspects(self, others: Sequence[Self]) -> SuspectList:
        """A row ranks by its most contradicted label, which is the one that is proposed to change."""
        doubt = self._doubt(slice(None), slice(None))
        rows = np.flatnonzero(doubt.max(axis=0) > 0)
        labels = doubt[:, rows].argmax(axis=0)
        alike = [each for each in others if each.classes == self.classes]
        score = self.mean_over_models(alike, lambda model, own, places: model._doubt(labels[places], own), rows)
        return SuspectList.ranked(rows[score > 0], score[score > 0], [Verdict.PREDICTED_LABEL], labels[score > 0])

    def _own_notes(self) -> Iterator[Note]:
        run, counts = self.run, self.counts
        if run.predictions.scores is None:
            yield undefined(["threshold", *_SCORE_KEYS], "the file has no scores")
        elif not self.scores_are_probabilities:
            yield undefined(["log_loss"], "the scores are not probabilities")
        if run.predictions.scores is not None and self._thresholds is None:
            yield undefined(["threshold"], "none gives the file's own labels, which stand until you set one")
        yield from self.starting_threshold_notes()
        for lacking, words in (
            (counts.support == 0, "No row is truly {}: recall there is n/a, counts as 0 in means, and has no areas."),
            (counts.support >= self._total, "Every row is {}, so it has no ROC AUC."),
            ((counts.predicted == 0) & (counts.support > 0), "Nothing is predicted as {}, so precision there is 0."),
        ):
            if lacking.any():
                names = listed(run.dataset.classes[index] for index in np.flatnonzero(lacking))
                yield Note("undefined-metric", words.format(names))
