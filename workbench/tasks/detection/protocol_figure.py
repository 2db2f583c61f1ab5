"""Why another tool prints a different mAP: the same files under each protocol, and the rules between two of them."""

from dataclasses import dataclass, replace

from workbench.evaluation.settings import Settings
from workbench.evaluation.study import Study
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.estimates import Estimate, Estimates
from workbench.figures.descriptions.palette import Ink
from workbench.figures.spec import Offer
from workbench.figures.view import View
from workbench.metrics.detection.protocol_scores import ProtocolScores
from workbench.metrics.detection.protocol_steps import steps_between
from workbench.metrics.detection.protocols import COCO, PROTOCOLS, ULTRALYTICS, Protocol
from workbench.metrics.registry import METRICS
from workbench.tasks.detection.result import DetectionResult
from workbench.tasks.detection.stages import class_or_mean, protocol_for
from workbench.utils.arrays import Floats
from workbench.utils.caching import stage
from workbench.utils.numbers import format_fixed
from workbench.utils.progress import Progress

# What tools save by default: Ultralytics when it validates, Detectron2, Ultralytics when it predicts, and many scripts.
_CUTS = (0.001, 0.05, 0.25, 0.5)
_AP, _DECIMALS = METRICS["ap"], 4


def protocol_ends(result: DetectionResult, view: View) -> tuple[str, str]:
    """Returns the names of the protocols that the waterfall runs between. By default it starts at the one in use."""
    choices = result.objects.protocol_choices
    start = view.comparison.from_protocol if view.comparison.from_protocol in choices else result.settings.protocol
    usual = ULTRALYTICS.name if start == COCO.name else COCO.name
    return (
        start,
        view.comparison.to_protocol
        if view.comparison.to_protocol in choices and view.comparison.to_protocol != start
        else usual,
    )


def protocol_offer(end: int, study: Study, view: View) -> Offer:
    result = study.result
    assert isinstance(result, DetectionResult)
    return {name: PROTOCOLS[name].title for name in result.objects.protocol_choices}, protocol_ends(result, view)[end]


def protocols_table(study: Study, view: View, progress: Progress) -> Estimates | Empty:
    result = study.result
    assert isinstance(result, DetectionResult)
    if result.thresholding.binary_scores is None:
        return Empty(result.thresholding.why_no_scores("table"))
    if result.classes.ap_here is None:
        return Empty(f"The truth has no objects of {result.classes.focus_name}, so there is no AP.")
    for name in (view.comparison.from_protocol, view.comparison.to_protocol):
        if name and name not in result.objects.protocol_choices:
            return Empty(f"The truth lacks the fields that the {PROTOCOLS[name].title} protocol needs.")
    # A limit that the user has set holds for the protocol in use. The others stand as their tools have them.
    protocols = {name: protocol_for(result.run, Settings(protocol=name)) for name in result.objects.protocol_choices}
    protocols[result.settings.protocol] = result.objects.protocol
    start, end = (protocols[name] for name in protocol_ends(result, view))

    def scores(protocol: Protocol, cut: float | None = None) -> tuple[float | None, float | None]:
        progress("Scoring under each protocol", 0)
        by_class = _class_aps(result, replace(protocol, name="", title=""), result.settings.iou, cut)
        return class_or_mean(by_class[0], result.classes.focus), class_or_mean(by_class[1], result.classes.focus)

    # They are not drawn, since VOC's higher AP would leave the steps no room on the axis.
    rows = [_Row(each.title, *scores(each), is_drawn=False) for each in protocols.values()]
    waterfall = [_Row(start.title, *scores(start))]
    for step in steps_between(start, end):
        waterfall.append(_Row(f"{step.rule}: {step.words}", *scores(step.protocol), waterfall[-1].ap))
    waterfall.append(_Row(end.title, *scores(end)))
    confidences = result.objects.candidates.detections.score
    cuts = [cut for cut in _CUTS if confidences.min(initial=1) < cut <= confidences.max(initial=0)]
    saved = [_Row(f"{start.title}, from confidence {cut:g} up", *scores(start, cut), waterfall[0].ap) for cut in cuts]
    sections = {
        "Each protocol": rows,
        "Rule by rule": waterfall,
        "Saving fewer detections": saved,
    }
    return _as_estimates(result, sections)


@stage(entries=40)
def _class_aps(result: DetectionResult, protocol: Protocol, iou: float, cut: float | None) -> tuple[Floats, Floats]:
    """Returns each class's AP and AP50 under the protocol, without the detections under the `cut`."""
    candidates = result.objects.candidates.under(protocol)
    if cut is not None:
        candidates = candidates.without(candidates.detections.score < cut)
    scores = ProtocolScores(candidates)
    return scores.class_ap(iou), scores.class_ap_at(0.5)


@dataclass(frozen=True)
class _Row:
    name: str
    ap: float | None
    ap50: float | None
    before: float | None = None  # the AP that it is a change from
    is_drawn: bool = True

    @property
    def change(self) -> float | None:
        return None if self.ap is None or self.before is None else self.ap - self.before

    def estimate(self) -> Estimate:
        change = self.change
        text = (
            "" if change is None else f"{'+' if change > 0 else ''}{format_fixed(change, _DECIMALS)}" if change else "0"
        )
        cells = (
            (_AP.format(self.ap, _DECIMALS), self.ap),
            (text, change),
            (_AP.format(self.ap50, _DECIMALS), self.ap50),
        )
        ink = Ink.NEUTRAL if not change else Ink.GOOD if change > 0 else Ink.BAD
        return Estimate(self.name, cells, self.ap if self.is_drawn else None, ink=ink, start=self.before)


def _as_estimates(result: DetectionResult, sections: dict[str, list[_Row]]) -> Estimates:
    estimates = []
    for title, rows in sections.items():
        if rows:
            estimates += [Estimate(title, (("", None),) * 3, None, is_heading=True), *map(_Row.estimate, rows)]
    every = [(title, row) for title, rows in sections.items() for row in rows]
    table = {"section": [title for title, _ in every], "step": [row.name for _, row in every]}
    return Estimates(
        f"AP of {result.classes.focus_name} under each protocol",
        f"VOC's AP is at {result.objects.overlap_words} alone. The size of a step depends on the order of the steps",
        ("Protocol or rule", "AP", "Change", "AP50"),
        tuple(estimates),
        "AP",
        table | {key: [getattr(row, key) for _, row in every] for key in ("ap", "change", "ap50")},
    )
