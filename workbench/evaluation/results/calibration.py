"""The part of a result that holds its probabilities against what came true."""

from abc import abstractmethod

from workbench.core.options import ScoreKind
from workbench.core.recalibration import Recalibration
from workbench.core.runs import Run
from workbench.evaluation.results.classes import Classes
from workbench.evaluation.results.part import Part, Sibling
from workbench.evaluation.selection import Bin, Selection
from workbench.metrics.calibration import CalibrationData, Reliability
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage


class Calibration(Part):
    classes = Sibling[Classes]()

    @property
    @abstractmethod
    def data(self) -> CalibrationData | None:
        """None if the scores are not probabilities."""

    def reliability(self, *, quantiles: bool = False, log_from: float = 0) -> Reliability | None:
        """Returns the bins of the reliability diagram: of equal width, equal count, or equal ratio from `log_from`."""
        return self._reliability(self.settings.bins, quantiles, log_from, self.classes.focus)

    @stage(entries=4)
    def _reliability(self, bins: int, quantiles: bool, log_from: float, focus: int | None) -> Reliability | None:
        data = self.data
        return data.reliability(bins, quantiles=quantiles, log_from=log_from) if data else None

    def accepts(self, selection: Selection) -> bool:
        return isinstance(selection, Bin) and self.data is not None

    @property
    def is_of_one_class(self) -> bool:
        """Whether the `data` is that of the class in view alone."""
        return False

    @property
    def scores_to_recalibrate(self) -> Floats | None:
        """The scores that a recalibration would take, along the rows. It is None if the run can have none."""
        return None

    @property
    def score_kind(self) -> ScoreKind:
        """That of the `scores_to_recalibrate`."""
        raise NotImplementedError

    def fit(self) -> Recalibration:
        """Returns the recalibration that suits these rows. Raises `ValueError`, with the reason, if none does."""
        raise NotImplementedError

    def recalibrated(self, fit: Recalibration) -> Run:
        """Returns the run with the probabilities that the fit makes of its scores."""
        raise NotImplementedError
