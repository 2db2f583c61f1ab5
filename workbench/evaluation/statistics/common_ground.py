"""Several models on the units that all of them have, so that none comes out best by leaving the hard ones out."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from workbench.evaluation.results.result import Result
from workbench.utils.text import counted


def on_shared_units(results: Sequence[Result], key: str) -> list[Result]:
    """Returns the results on the units that this metric takes in for all of them.

    They are returned as they are if none leaves anything out, or if they share nothing.
    """
    have_gaps = any(
        result.items.left_out or result.behind(key) is not result or result.units != results[0].units
        for result in results
    )
    if len(results) < 2 or not have_gaps:
        return list(results)
    parts = [result.behind(key) for result in results]
    pairings = [parts[0].pairing(part) for part in parts[1:]]
    shared = reduce(np.intersect1d, (pairing.own for pairing in pairings))
    if not len(shared):
        return list(results)
    units = [shared, *(pairing.other[np.isin(pairing.own, shared)] for pairing in pairings)]
    narrowed = []
    for part, own in zip(parts, units, strict=True):
        subset = part if len(own) == part.units else part.subset(np.isin(np.arange(part.units), own))
        if subset is None:
            return list(results)
        narrowed.append(subset)
    return narrowed


def shared_values(results: Sequence[Result], key: str) -> list[float | None]:
    """Returns each result's value of the metric, `on_shared_units`."""
    return [result.metrics.get(key) for result in on_shared_units(results, key)]


def shared_score_words(first: Result, second: Result) -> str:
    """Returns what a comparison must say if some of the rows that pair lack scores, or else ""."""
    with_scores, paired = len(second.scored.pairing(first.scored).own), len(second.pairing(first).own)
    if with_scores >= paired:
        return ""
    return f"AUC and the losses use the {counted(with_scores, 'row')} that both have scores for"
