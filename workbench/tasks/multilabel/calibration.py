"""The probabilities of a multilabel model."""

import numpy as np

from workbench.core.runs import MultilabelRun
from workbench.evaluation.results.calibration import Calibration
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Sibling
from workbench.evaluation.results.result import Result
from workbench.metrics.calibration import CalibrationData
from workbench.tasks.multilabel.thresholding import MultilabelThresholding


class MultilabelCalibration(Calibration):
    run: MultilabelRun
    result: Result
    classes = Sibling[Classes]()
    thresholding = Sibling[MultilabelThresholding]()

    @property
    def data(self) -> CalibrationData | None:
        run, focus = self.scored.run, self.classes.focus
        if run.predictions.scores is None or not self.thresholding.scores_are_probabilities:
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

    @property
    def is_of_one_class(self) -> bool:
        return self.classes.focus is not None
