"""The scores of a binary model, and what the threshold makes of them."""

from dataclasses import replace

import numpy as np

from workbench.core.options import ScoreKind
from workbench.core.predictions import NO_ANSWER
from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.thresholding import ClassifierThresholding
from workbench.evaluation.results.class_data import BinaryScores, score_span
from workbench.evaluation.truth_words import class_words
from workbench.metrics.diagnostic import likelihood_ratios, net_benefit
from workbench.metrics.probability import sigmoid
from workbench.metrics.registry import Values
from workbench.metrics.scores import SortedScores, cut_that_reproduces
from workbench.utils.arrays import Bools, Counts, Floats, Ints
from workbench.utils.caching import stage_property

SCORE_NAMES = {ScoreKind.PROBABILITY: "Probability", ScoreKind.LOGIT: "Logit", ScoreKind.RAW: "Score"}


class BinaryThresholding(ClassifierThresholding):
    run: BinaryRun

    @property
    def binary_scores(self) -> BinaryScores | None:
        return self._binary_scores

    @stage_property
    def _binary_scores(self) -> BinaryScores | None:
        run, (negative, positive) = self.run, self.run.dataset.classes
        if run.predictions.score is None:
            return None
        if run.predictions.unscored is not None and (scored := self.scored.binary_scores):
            return replace(scored, scores=self._with_unscored_rows(scored.scores, 1))
        ranked = SortedScores.of(run.dataset.truth == 1, run.predictions.score, run.dataset.weight)
        return BinaryScores(
            ranked,
            class_words(run, positive),
            class_words(run, negative),
            f'{SCORE_NAMES[run.predictions.score_kind]} of "{class_words(run, positive)}"',
            score_span(ranked),
        )

    @stage_property
    def default(self) -> tuple[float, bool]:
        """The threshold while none is set, and whether it gives the file's own labels."""
        if self.parent is not None:
            return self.parent.default
        run = self.run
        if run.predictions.score is None or self.binary_scores is None:
            return 0.5, False
        usual = 0.0 if run.predictions.score_kind is ScoreKind.LOGIT else 0.5
        if run.predictions.score_kind is ScoreKind.RAW:
            usual = self.binary_scores.scores.best_f1_threshold
        own = self.scored.run.predictions
        if own.predicted is None or own.score is None:
            return usual, True
        cut = cut_that_reproduces(own.predicted == 1, own.score, usual)
        return (usual, False) if cut is None else (cut, True)

    @property
    def threshold(self) -> float:
        return self.default[0] if self.settings.threshold is None else self.settings.threshold

    @property
    def applies(self) -> bool:
        return self.run.predictions.score is not None and (self.settings.threshold is not None or self.default[1])

    @property
    def scores_are_probabilities(self) -> bool:
        return self.run.predictions.score_kind is ScoreKind.PROBABILITY

    @property
    def threshold_probability(self) -> float | None:
        """The threshold as a probability, or None if the scores are none or no threshold applies."""
        if not self.applies or self.run.predictions.score_kind is ScoreKind.RAW:
            return None
        return self.threshold if self.scores_are_probabilities else float(sigmoid(np.array(self.threshold)))

    def diagnostic_metrics(self, matrix: Counts) -> Values:
        """Returns the likelihood ratios and the net benefit of a confusion matrix at this threshold."""
        threshold, benefit = self.threshold_probability, None
        if threshold is not None and 0 <= threshold < 1:
            benefit = float(net_benefit(matrix[1, 1], matrix[0, 1], matrix.sum(), threshold))
        return likelihood_ratios(matrix) | {"net_benefit": benefit}

    @stage_property
    def silent_false_positives(self) -> float:
        """The unanswered negatives. They count as false positives, but nobody is alerted to them."""
        dataset, unanswered = self.run.dataset, self.run.predictions.unanswered
        if unanswered is None:
            return 0
        is_silent = unanswered & (dataset.truth == 0)
        return int(is_silent.sum()) if dataset.weight is None else float(dataset.weight[is_silent].sum())

    def _with_unscored_rows(self, ranked: SortedScores, positive: int) -> SortedScores:
        ranked = super()._with_unscored_rows(ranked, positive)
        return replace(ranked, fixed=replace(ranked.fixed, silent_fp=self.silent_false_positives))

    @property
    def cut_rows(self) -> tuple[int, Floats] | None:
        return None if self.run.predictions.score is None else (1, self.run.predictions.score)

    def why_no_scores(self, figure: str) -> str:
        return f"No scores in this file, so no {figure}. Add a column of scores."

    def predicted(self, rows: Ints | slice) -> Ints:
        predictions = self.run.predictions
        if predictions.score is None or not self.applies:
            return self._standing_labels(rows)
        cut = (predictions.score[rows] >= self.threshold).astype(np.int8)
        return (
            cut
            if predictions.unscored is None
            else np.where(predictions.unscored[rows], self._standing_labels(rows), cut)
        )

    def _standing_labels(self, rows: Ints | slice) -> Ints:
        predictions = self.run.predictions
        if predictions.predicted is not None and predictions.unanswered is None:
            return predictions.predicted[rows]
        wrong: Ints = 1 - self.run.dataset.truth[rows]
        if predictions.predicted is None:
            return wrong
        return np.where(predictions.predicted[rows] == NO_ANSWER, wrong, predictions.predicted[rows])

    @property
    def starts_at_best_f1(self) -> bool:
        predictions = self.run.predictions
        is_raw = predictions.score is not None and predictions.score_kind is ScoreKind.RAW
        return is_raw and predictions.predicted is None and self.settings.threshold is None

    def flagged_units(self) -> Bools:
        return np.asarray(self.predicted(slice(None)) == 1)

    def positive_units(self) -> Bools:
        return np.asarray(self.run.dataset.truth == 1)
