"""The scores of a multilabel model, and what the threshold makes of them."""

from dataclasses import replace

import numpy as np

from workbench.core.options import ScoreKind
from workbench.core.runs import MultilabelRun
from workbench.evaluation.results.class_data import BinaryScores, score_span
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling, kept_property
from workbench.evaluation.results.result import Result
from workbench.evaluation.results.thresholding import Thresholding
from workbench.metrics.class_scores import pooled_scores
from workbench.metrics.costs import Costs
from workbench.metrics.registry import Values
from workbench.metrics.scores import FixedOutcomes, SortedScores, cut_that_reproduces
from workbench.utils.arrays import Bools, Floats, Ints
from workbench.utils.caching import stage_property


class MultilabelThresholding(Thresholding):
    run: MultilabelRun
    result: Result
    can_differ_by_class = True
    classes = Sibling[Classes]()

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
        rows, dataset, predicted = self.run.predictions.unscored_rows, self.run.dataset, self.run.predictions.predicted
        truth = dataset.truth[np.ix_(labels, rows)]
        is_flagged = np.zeros_like(truth) if predicted is None else predicted[np.ix_(labels, rows)]
        weight = None if dataset.weight is None else np.tile(dataset.weight[rows], len(labels))
        return replace(ranked, fixed=FixedOutcomes.of(truth, is_flagged, weight))

    def class_scores(self, index: int) -> SortedScores:
        return self._by_label[index]

    @property
    def has_scores(self) -> bool:
        return self.run.predictions.scores is not None

    @stage_property
    def _pooled(self) -> SortedScores:
        assert self.run.predictions.scores is not None
        if self.run.predictions.unscored is not None:
            return self._with_unscored_rows(self.scored._pooled, np.arange(len(self.classes.names)))
        return pooled_scores(self.run.dataset.truth, self.run.predictions.scores, self.run.dataset.weight)

    @property
    def binary_scores(self) -> BinaryScores | None:
        if self.run.predictions.scores is None:
            return None
        focus, kind = self.classes.focus, "Probability" if self.scores_are_probabilities else "Score"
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
    def default(self) -> tuple[float, bool]:
        """The threshold while none is set, and whether it gives the file's own labels."""
        if self.parent is not None:
            return self.parent.default
        run = self.run
        if run.predictions.scores is None:
            return 0.5, False
        usual = 0.5 if self.scores_are_probabilities else self._pooled.best_f1_threshold
        own = self.scored.run.predictions
        if own.predicted is None or own.scores is None:
            return usual, True
        cut = cut_that_reproduces(own.predicted, own.scores, usual)
        return (usual, False) if cut is None else (cut, True)

    @kept_property
    def thresholds(self) -> Floats | None:
        """One a label; None while the file's own labels stand."""
        settings, (_, gives_labels) = self.settings, self.default
        if self.run.predictions.scores is None or not (
            gives_labels or settings.class_thresholds or settings.threshold is not None
        ):
            return None
        own = self.class_thresholds
        return np.full(len(self.classes.names), self.shared_threshold) if own is None else own

    @property
    def shared_threshold(self) -> float:
        return self.default[0] if self.settings.threshold is None else self.settings.threshold

    @property
    def threshold(self) -> float:
        return self.default[0] if self.thresholds is None else float(self.thresholds[self.classes.focus or 0])

    @property
    def starts_at_best_f1(self) -> bool:
        is_raw = self.has_scores and not self.scores_are_probabilities
        is_unset = self.settings.threshold is None and not self.settings.class_thresholds
        return is_raw and is_unset and self.run.predictions.predicted is None

    @property
    def applies(self) -> bool:
        return self.thresholds is not None and not (self.settings.class_thresholds and self.classes.focus is None)

    def predicted(self, rows: Ints | slice = slice(None)) -> Bools:
        predictions = self.run.predictions
        if predictions.scores is None or self.thresholds is None:
            assert predictions.predicted is not None
            return predictions.predicted[:, rows]
        cut: Bools = predictions.scores[:, rows] >= self.thresholds[:, None]
        if predictions.unscored is None or predictions.predicted is None:
            return cut
        return np.where(predictions.unscored[rows], predictions.predicted[:, rows], cut)

    def why_no_scores(self, figure: str) -> str:
        return f"No scores in this file, so no {figure}. Add a probability column for each label."

    def total_cost(self, costs: Costs, values: Values) -> float:
        dataset, counts = self.run.dataset, self.of_all_classes.classes.operating_point
        decisions = len(dataset.classes) * (len(dataset) if dataset.weight is None else dataset.weight.sum())
        return float(costs.total(counts | {"tn": decisions - sum(counts[key] or 0 for key in ("tp", "fp", "fn"))}))
