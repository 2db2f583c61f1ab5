"""The probabilities of a multiclass model."""

from dataclasses import replace

from workbench.core.options import ScoreKind
from workbench.core.recalibration import Recalibration
from workbench.core.runs import MulticlassRun
from workbench.evaluation.classifiers.calibration import ClassifierCalibration
from workbench.evaluation.results.part import Sibling
from workbench.metrics.calibration import CalibrationData
from workbench.metrics.probability import multiclass_losses
from workbench.metrics.recalibration import fit_temperature, recalibrated
from workbench.tasks.multiclass.thresholding import MulticlassThresholding
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage, stage_property


class MulticlassCalibration(ClassifierCalibration):
    run: MulticlassRun
    thresholding = Sibling[MulticlassThresholding]()

    @property
    def data(self) -> CalibrationData | None:
        return self.scored._data

    @stage_property
    def _data(self) -> CalibrationData | None:
        run = self.run
        if run.predictions.scores is not None and self.thresholding.scores_are_probabilities:
            return CalibrationData(
                "a right answer",
                self.thresholding.top[0] == run.dataset.truth,
                self.thresholding.top[1],
                run.dataset.weight,
                run.dataset.groups,
            )
        if run.predictions.confidence is None:
            return None
        return CalibrationData(
            "a right answer",
            self.thresholding.labels == run.dataset.truth,
            run.predictions.confidence,
            run.dataset.weight,
            run.dataset.groups,
        )

    @stage(entries=1)
    def losses(self) -> dict[str, Floats]:
        scores = self.run.predictions.scores
        if scores is None or not self.thresholding.scores_are_probabilities:
            return {}
        return multiclass_losses(self.run.dataset.truth, scores)

    @property
    def scores_to_recalibrate(self) -> Floats | None:
        return self.run.predictions.scores

    @stage(entries=1)
    def fit(self) -> Recalibration:
        dataset, predictions = self.scored.run.dataset, self.scored.run.predictions
        assert predictions.scores is not None
        return fit_temperature(dataset.truth, predictions.scores, predictions.score_kind, dataset.weight)

    def recalibrated(self, fit: Recalibration) -> MulticlassRun:
        own = self.run.predictions
        assert own.scores is not None
        predictions = replace(own, scores=recalibrated(own.scores, fit), score_kind=ScoreKind.PROBABILITY)
        return replace(self.run, predictions=predictions)
