"""The probabilities of a classifier."""

from abc import abstractmethod
from dataclasses import replace

from workbench.core.options import ScoreKind
from workbench.core.runs import ClassificationRun
from workbench.evaluation.results.calibration import Calibration
from workbench.evaluation.results.result import Result
from workbench.metrics.probability import weighted_means
from workbench.metrics.registry import Values
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage


class ClassifierCalibration(Calibration):
    run: ClassificationRun
    result: Result

    @abstractmethod
    def losses(self) -> dict[str, Floats]:
        """Each row's log loss and Brier score, if there are probabilities. Only a `scored` result is asked."""

    @stage(entries=2)
    def metrics_at(self, bins: int) -> Values:
        reliability = self.at(replace(self.settings, bins=bins)).reliability()
        return weighted_means(self.losses(), self.run.dataset.weight) | {
            "ece": reliability.error if reliability else None
        }

    @property
    def score_kind(self) -> ScoreKind:
        return self.run.predictions.score_kind
