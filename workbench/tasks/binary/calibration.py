"""The probabilities of a binary model."""

from workbench.core.options import ScoreKind
from workbench.core.runs import BinaryRun
from workbench.evaluation.classifiers.calibration import ClassifierCalibration
from workbench.evaluation.results.part import Sibling
from workbench.metrics.calibration import CalibrationData
from workbench.metrics.probability import binary_losses, sigmoid
from workbench.tasks.binary.thresholding import BinaryThresholding
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage_property


class BinaryCalibration(ClassifierCalibration):
    run: BinaryRun
    thresholding = Sibling[BinaryThresholding]()

    @property
    def data(self) -> CalibrationData | None:
        return self.scored._data

    @stage_property
    def _data(self) -> CalibrationData | None:
        run = self.run
        if run.predictions.score is None or run.predictions.score_kind is ScoreKind.RAW:
            return None
        probability = (
            run.predictions.score if self.thresholding.scores_are_probabilities else sigmoid(run.predictions.score)
        )
        dataset = run.dataset
        return CalibrationData(
            f'"{dataset.classes[1]}"', dataset.truth == 1, probability, dataset.weight, dataset.groups
        )

    def losses(self) -> dict[str, Floats]:
        return binary_losses(self.data.outcome, self.data.probability) if self.data else {}
