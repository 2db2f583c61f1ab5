"""The decision curve: each model's net benefit at every threshold, beside treating all and treating none."""

import numpy as np

from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import overlays
from workbench.figures.builders.threshold import threshold_line
from workbench.figures.descriptions.chart import Axis, Chart, Columns, Empty, Line, Readout, ThresholdLine, padded
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.metrics.diagnostic import net_benefit
from workbench.metrics.registry import METRICS
from workbench.tasks.binary.result import BinaryResult
from workbench.utils.arrays import Floats
from workbench.utils.numbers import format_amount

_POINTS = 200
_PREVALENCES_ACROSS = 25  # with rare positives, nobody would wait for a higher probability


def has_probabilities(result: Result) -> bool:
    return result.calibration is not None and result.calibration.data is not None


def decision_curve(result: BinaryResult, view: View, study: Study) -> Chart | Empty:
    if not has_probabilities(result):
        return Empty("A decision curve needs probabilities. Add them, or recalibrate the scores on a validation split.")
    prevalence = result.classes.positive_share
    if not 0 < prevalence < 1:
        return Empty("A decision curve needs rows of both classes.")
    highest = min(float(f"{_PREVALENCES_ACROSS * prevalence:.1g}"), 1)
    cuts = np.array([float(f"{cut:.12g}") for cut in np.linspace(0, highest, _POINTS + 1)])
    cuts = cuts[cuts < 1]
    models = [overlay for overlay in overlays(study, result) if has_probabilities(overlay.result)]
    lines = [
        Line(
            model.key("benefit"), cuts, _benefit(model.result, cuts), model.ink, model.name or "The model", model.width
        )
        for model in models
    ]
    treat_all = net_benefit(prevalence, 1 - prevalence, 1, cuts)
    references = (
        Line("all", cuts, treat_all, Ink.NEUTRAL, "Treat all", 1.3, dashed=True),
        Line("none", cuts, np.zeros(len(cuts)), Ink.MUTED, "Treat none", 1.3),
    )

    def read(x: float, _: float) -> Readout:
        at = int(np.argmin(np.abs(cuts - x)))
        values = (f"{line.label} {_format(line.y[at])}" for line in (*lines[::-1], references[0]))
        return Readout(cuts[at], lines[-1].y[at], "\n".join((f"Threshold {format_amount(cuts[at])}", *values)))

    def table() -> Columns:
        own = {f"net_benefit of {model.result.run.name}": line.y for model, line in zip(models, lines, strict=True)}
        return {"threshold": cuts, **own, "treat_all": treat_all, "treat_none": references[1].y}

    line, caption = _operating_point(result, cuts)
    return Chart(
        "Decision curve",
        Axis("Threshold probability", padded((0, highest), 0.02)),
        Axis("Net benefit", (-0.25 * prevalence, 1.06 * prevalence)),
        (*references, *lines),
        caption,
        threshold=line,
        read=read,
        table=table,
    )


def _benefit(result: BinaryResult, probabilities: Floats) -> Floats:
    assert result.thresholding.binary_scores is not None
    ranked = result.thresholding.binary_scores.scores
    tp, fp = ranked.counts(_as_scores(result, probabilities))
    return net_benefit(tp, fp, ranked.total_positives + ranked.total_negatives, probabilities)


def _as_scores(result: BinaryResult, probabilities: Floats) -> Floats:
    if result.thresholding.scores_are_probabilities:
        return probabilities
    with np.errstate(divide="ignore"):
        return np.log(probabilities / (1 - probabilities))


def _operating_point(result: BinaryResult, cuts: Floats) -> tuple[ThresholdLine | None, str]:
    """Returns the threshold's line, and what the caption says of the net benefit there."""
    probability, benefit = result.thresholding.threshold_probability, result.metrics["net_benefit"]
    if probability is None or benefit is None:
        return None, ""

    def threshold_at(x: float) -> float:
        return float(_as_scores(result, cuts[1:])[np.argmin(np.abs(cuts[1:] - x))])

    prevalence = result.classes.positive_share
    treat_all = float(net_benefit(prevalence, 1 - prevalence, 1, probability))
    line = threshold_line(result, probability, threshold_at, (probability, benefit))
    caption = (
        f"Net benefit at {format_amount(probability, 3)} is {_format(benefit)}, "
        f"against {_format(treat_all)} for treating all and 0 for treating none"
    )
    return line, caption


def _format(benefit: float) -> str:
    return METRICS["net_benefit"].format(benefit)
