"""A ranking's metrics at every cut-off, and one query's ranked items."""

import numpy as np

from workbench.evaluation.settings import DEFAULT_CUT_OFF
from workbench.evaluation.study import Study
from workbench.figures.builders.overlay import overlays
from workbench.figures.descriptions.chart import (
    UNIT_SPAN,
    Axis,
    Chart,
    Empty,
    Line,
    Readout,
    Setting,
    ThresholdLine,
    padded,
)
from workbench.figures.descriptions.palette import Ink
from workbench.figures.descriptions.records import Records
from workbench.figures.view import View
from workbench.metrics.registry import METRICS
from workbench.tasks.ranking.result import RankingResult

_INKS = {"nDCG": Ink.TEXT, "Recall": Ink.MARKED, "Precision": Ink.GOLD}


def cut_off_chart(result: RankingResult, view: View, study: Study) -> Chart:
    (cuts, curves), k, marks = result.items.curves, result.settings.k, []
    for each in overlays(study, result):
        x, own = each.result.items.curves
        for name, y in own.items():
            # Among several models the colour is the model's, which leaves only solid and dashed for the metrics.
            if not each.name or name != "Precision":
                ink, label = each.ink if each.name else _INKS[name], each.label(f"{name}@K")
                marks.append(Line(each.key(name), x.astype(float), y, ink, label, each.width, name == "Recall"))

    def read(x: float, _: float) -> Readout:
        at = int(np.argmin(np.abs(cuts - x)))
        lines = (f"{name}@{cuts[at]} {values[at]:.3f}" for name, values in curves.items())
        return Readout(cuts[at], curves["nDCG"][at], "\n".join(lines))

    longest, values = max(result.items.longest, k, DEFAULT_CUT_OFF), list(result.metrics.items())[:3]
    return Chart(
        "Metrics by cut-off",
        Axis("K, the number of top results", padded((1, longest), 0.02)),
        Axis("Mean over queries", UNIT_SPAN),
        tuple(marks),
        caption=" · ".join(f"{METRICS[key].name} {METRICS[key].format(value)}" for key, value in values),
        threshold=ThresholdLine(
            k, str(k), True, lambda x: min(max(round(x), 1), longest), (k, values[0][1] or 0), Setting.CUT_OFF
        ),
        read=read,
        table=lambda: {"k": cuts} | {name.lower(): values for name, values in curves.items()},
    )


def ranked_records(result: RankingResult, view: View) -> Records | Empty:
    if (query := result.items.query_in_view(view.item, view.selection)) is None:
        return Empty("No query is selected.")
    caption = f"Query {result.run.dataset.queries[query]}"
    return Records("Ranked list", result.items.ranked_list(query), caption, lists_items=False)
