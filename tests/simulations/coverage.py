"""How often the 95% intervals hold the true value.

`python -m tests.simulations.coverage TRIALS [WORD]` prints the share for each case whose name holds the word.
The true value is that of a large seeded population, and each trial is a small sample of it.
"""

import sys
import tempfile
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from tests import strategies
from tests.evaluation.studies import FEWEST_REPLICATES, open_boxes, open_frames, replicates
from workbench.evaluation.statistics.comparison import differences, unpaired_differences
from workbench.evaluation.statistics.intervals import intervals
from workbench.metrics.bootstrap import FEW_REPLICATES
from workbench.utils.progress import no_progress


@dataclass(frozen=True)
class Coverage:
    share: float
    width: float  # as a multiple of what the estimates' real spread calls for

    @classmethod
    def of(cls, outcomes, true):
        """Returns the coverage of trials that each give an estimate and the two ends of its interval."""
        estimate, low, high = np.array(outcomes).T
        share = ((low <= true) & (true <= high)).mean()
        return cls(share, (high - low).mean() / (2 * 1.96 * estimate.std()))

    @classmethod
    def mean(cls, coverages):
        return cls(np.mean([one.share for one in coverages]), np.mean([one.width for one in coverages]))


def with_ids(frame):
    """Without ids, every trial would search the whole population for a column to pair the rows by."""
    return frame if "query" in frame else frame.assign(id=1000 + 3 * np.arange(len(frame)))


def table_sampler(make, units, folder, rng, **options):
    """Two models, of which the second has more noise."""
    frame = with_ids(make(rng))
    worse = frame.copy()
    for name in frame.filter(regex="score|pred|prob"):
        worse[name] += rng.normal(0, frame[name].std() / 2, len(frame))
        if name == "y_score" or name.startswith("prob"):
            worse[name] = worse[name].clip(0.01, 0.99)
    if "y_true" in frame and len(by_class := worse.filter(regex="prob").columns):
        worse[by_class] = worse[by_class].div(worse[by_class].sum(axis=1), axis=0)
    unfiltered = open_frames(folder, frame, worse, **options).results
    return unfiltered, row_draws(unfiltered, units, rng)


def row_draws(unfiltered, units, rng):
    def draw():
        rows = np.sort(rng.choice(unfiltered[0].units, units, replace=False))
        return [result.take(rows) for result in unfiltered]

    return draw


def with_detections(result, detections, dataset):
    """Returns a result like that one, for other detections and on that dataset."""
    run = replace(result.run, dataset=dataset, predictions=replace(result.run.predictions, detections=detections))
    return type(result)(run, result.settings)


def image_sampler(images, folder, rng, population=10_000, classes=3, **options):
    """Two detectors, of which the second is looser. Of more than three classes, the k-th is k times rarer."""
    boxes = strategies.street(rng, images, (3, 4))
    blank = open_boxes(folder, *boxes, images=images, threshold=0.5, **options).result
    names, frequency = tuple(f"k{index}" for index in range(classes)), 1 / np.arange(1, classes + 1)

    def draw(count=images):
        boxes = strategies.street(rng, count, (3, 4))
        if classes > 3:
            labels = rng.choice(classes, (count, 3), p=frequency / frequency.sum())
            boxes = [replace(each, label=labels[each.image, each.label]) for each in boxes]
        dataset = replace(blank.run.dataset, truths=boxes[0], classes=names)
        return [with_detections(blank, detections, dataset) for detections in boxes[1:]]

    return draw(population), draw


def class_table(rng, rows=40_000):
    """A calibrated model of six classes, from common to rare."""
    chances = softmax(rng.normal(-0.6 * np.arange(6), 2.5, (rows, 6)), axis=1)
    truth = (rng.random((rows, 1)) > chances.cumsum(axis=1)).sum(axis=1)
    return pd.DataFrame({"y_true": [f"k{c}" for c in truth]} | {f"prob_k{c}": p for c, p in enumerate(chances.T)})


def binary(rows, **shape):
    return partial(table_sampler, partial(strategies.calibrated_table, rows=100_000, **shape), rows)


def weighted_table(rng):
    frame = strategies.calibrated_table(rng, 100_000)
    return frame.assign(sample_weight=rng.exponential(size=len(frame)))


SAMPLERS = {
    "binary, 300 rows": binary(300),
    "binary, 30 rows": binary(30),
    "binary, 300 rows, 4% positive": binary(300, offset=-5.2),
    "binary, 300 weighted rows": partial(table_sampler, weighted_table, 300),
    "multiclass, 200 rows": partial(table_sampler, class_table, 200),
    "multilabel, 200 rows": partial(table_sampler, partial(strategies.multilabel_table, rows=40_000), 200),
    "regression, 200 rows": partial(table_sampler, partial(strategies.regression_table, rows=40_000), 200),
    "ranking, 100 queries": partial(table_sampler, partial(strategies.ranking_table, queries=5_000), 100),
    "detection, 100 images": partial(image_sampler, 100),
    "detection, 100 images, 20 classes": partial(image_sampler, 100, classes=20, population=40_000),
}


def single(draw, only=None):
    result = draw()[0]
    return {key: (result.metrics[key], *ends) for key, ends in intervals(result, no_progress, only).items()}


def paired(draw):
    return _ends(differences(*draw(), no_progress, tested=True))


def unpaired(draw, only=None):
    return _ends(unpaired_differences(draw()[0], draw()[1], no_progress, only))


def _ends(found):
    return {key: (each.size, *each.interval) for key, each in found.metrics.items() if each.interval}


def measure(sampler, trial, trials, folder, count=FEW_REPLICATES, **options):
    """By metric, over the trials that give it an interval."""
    (first, second), draw = sampler(folder, np.random.default_rng(0))
    with replicates(count):
        outcomes = [trial(draw, **options) for _ in range(trials)]
    measured = {}
    for key in max(outcomes, key=len):
        true = first.metrics[key] if trial is single else second.metrics[key] - first.metrics[key]
        measured[key] = Coverage.of([outcome[key] for outcome in outcomes if key in outcome], true)
    return measured


if __name__ == "__main__":
    for name in (name for name in SAMPLERS if "".join(sys.argv[2:]) in name):
        for trial in (single, paired):
            with tempfile.TemporaryDirectory() as folder:
                measured = measure(SAMPLERS[name], trial, int(sys.argv[1]), Path(folder), FEWEST_REPLICATES)
            shares = ", ".join(f"{key} {each.share:.1%}" for key, each in measured.items())
            print(f"{name}, {trial.__name__}: {shares}", flush=True)
