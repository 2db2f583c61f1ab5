"""The axis of scores that a threshold moves along, which is linear or logarithmic."""

import math
from dataclasses import dataclass

import numpy as np

from workbench.evaluation.results.class_data import BinaryScores
from workbench.figures.choices import Scale
from workbench.figures.descriptions.chart import Axis, padded
from workbench.figures.view import View
from workbench.utils.arrays import Floats


@dataclass(frozen=True)
class ScoreAxis:
    axis: Axis
    span: tuple[float, float]  # of the scores that it shows

    @classmethod
    def of(cls, binary_scores: BinaryScores, view: View) -> "ScoreAxis":
        """Unless the view says which, it is a log axis where most scores crowd near 0."""
        scale, name = binary_scores.scale, binary_scores.score_name
        if scale.log_from and (view.charts.scale is Scale.LOG if view.charts.scale else scale.is_crowded_low):
            span = scale.log_from, binary_scores.span[1]
            return cls(Axis.log(name, *span), span)
        return cls(Axis(name, padded(binary_scores.span, 0.02)), binary_scores.span)

    def spaced(self, count: int) -> Floats:
        """Returns so many scores, evenly spaced along it."""
        return np.geomspace(*self.span, count) if self.axis.is_log else np.linspace(*self.span, count)

    def snapped(self, value: float) -> float:
        """Returns a pointer's position as a short number inside the span, so that the threshold shown is in use."""
        low, high = self.span
        digits = (
            2 - math.floor(math.log10(max(value, low))) if self.axis.is_log else 3 - math.floor(math.log10(high - low))
        )
        return min(max(round(float(value), digits), low), high)
