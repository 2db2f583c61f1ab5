"""Whether a segmentation's wrong pixels lie at the edges of things, or within them."""

import numpy as np

from workbench.evaluation.selection import WrongPixels
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import model_groups
from workbench.figures.descriptions.bars import Bar, BarChart, BarGroup
from workbench.figures.descriptions.chart import Empty
from workbench.figures.descriptions.palette import Ink
from workbench.figures.view import View
from workbench.tasks.segmentation.result import SegmentationResult
from workbench.utils.arrays import ratio

_ROWS = {True: "Near an edge", False: "Away from edges"}
_MEANINGS = (
    "Within 2% of the image's diagonal of an edge between true classes. All of a thin or small object lies there.",
    "Deep within a true class: whole objects, or large parts of them, are missed or mistaken.",
)


def edges_chart(result: SegmentationResult, view: View, study: Study) -> BarChart | Empty:
    def bars(own: SegmentationResult) -> tuple[list[Bar], list[Bar]]:
        selections = [WrongPixels(near_edge) for near_edge in _ROWS]
        wrong = np.array([own.items.wrong_pixels(selection).sum() for selection in selections])
        near = own.classes.boundaries.near.sum()
        shares, rates = (
            ratio(wrong, wrong.sum()),
            ratio(wrong, np.array([near, own.classes.counts.support.sum() - near])),
        )
        of_errors, of_pixels = (
            [
                Bar(value, f"{value:.1%}", selection)
                for value, selection in zip(values.tolist(), selections, strict=True)
            ]
            for values in (shares, rates)
        )
        return of_errors, of_pixels

    if not (pixels := result.classes.counts.support.sum()):
        return Empty("Every pixel of these images has the ignore label.")
    headings = BarGroup("Of all errors", (), Ink.NEUTRAL, 1), BarGroup("Error rate", (), Ink.BAD)
    caption = f"{result.classes.boundaries.near.sum() / pixels:.0%} of all pixels lie near an edge of the truth"
    groups = tuple(model_groups(study, result, bars, headings))
    return BarChart("Edges or whole objects?", caption, tuple(_ROWS.values()), _MEANINGS, groups, view.selection)
