"""What the latest verdicts on boxes do, worked out on their own images while the whole run is being re-scored."""

from collections import Counter
from dataclasses import replace

import numpy as np

from workbench.core.corrections import Corrections, without_tags
from workbench.evaluation.results.result import Result
from workbench.evaluation.study import Study
from workbench.evaluation.threshold_edits import hold_thresholds
from workbench.metrics.confusion import ClassCounts
from workbench.metrics.registry import Values
from workbench.utils.arrays import Counts
from workbench.utils.caching import cached_property


class Provisional:
    """It is empty for tables, which are re-scored quickly enough."""

    def __init__(self, study: Study, corrections: Corrections) -> None:
        self.study, self.corrections = study, corrections

    @cached_property
    def images(self) -> frozenset[int]:
        """The images whose corrections differ from the study's."""
        result = self.study.result
        scored, latest = Counter(self.study.corrections), Counter(without_tags(self.corrections))
        if not (result.objects and result.images) or self.study.settings.shows_original:
            return frozenset()
        found = (result.images.all.find(str(each.image)) for each in (scored - latest) + (latest - scored))
        return frozenset(image for image in found if image is not None)

    @cached_property
    def after(self) -> Study:
        """The study of those images alone, with the latest corrections and without the filter."""
        return self._on_the_images(self.corrections)

    @cached_property
    def operating_point(self) -> Values | None:
        """The counts and rates of the class in view in the whole run, or None if they cannot be had so."""
        if not self.images or self.study.where:
            return None
        results = (self.study.result, self.after.result, self._on_the_images(self.study.settings.corrections).result)
        whole, after, before = (_counts(each) for each in results if each.classes)
        tp, fp, fn = (whole + after - before)[:, None]
        return ClassCounts(tp, tp + fp, tp + fn).values(0)

    def _on_the_images(self, corrections: Corrections) -> Study:
        study = self.study
        runs = study.runs.on_images(corrections, study.settings.merges, self.images)
        return Study(runs, replace(hold_thresholds(study), corrections=(), merges=(), where=""), tags=study.tags)


def _counts(result: Result) -> Counts:
    """Returns TP, FP and FN of the class in view. The matrix gives them without the work of scoring AP."""
    assert result.classes
    counts = result.classes.confusion.class_counts
    own = (
        slice(len(result.classes.names))
        if result.classes.focus is None
        else slice(result.classes.focus, result.classes.focus + 1)
    )
    tp = counts.tp[own].sum()
    return np.array([tp, counts.predicted[own].sum() - tp, counts.support[own].sum() - tp])
