"""How often the tests call two equally good models different.

`python -m tests.simulations.false_alarms TRIALS [WORD]` prints the share for each case whose name holds the word.

One model is spoilt on some share of the rows, queries or images. A coin for each of those then decides which of the
two models gets the spoilt answer, so that neither is better. Near-identical models differ on about four of them.
"""

import sys
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from tests import strategies
from tests.evaluation.studies import FEWEST_REPLICATES, open_frames, replicates
from tests.simulations.coverage import class_table, image_sampler, row_draws, weighted_table, with_detections, with_ids
from workbench.core.geometry import Rectangles
from workbench.core.options import Role
from workbench.evaluation.shift import column_shifts
from workbench.evaluation.statistics.comparison import differences, unpaired_differences
from workbench.metrics.bootstrap import FEW_REPLICATES
from workbench.utils.progress import no_progress


def equal_tables(make, units, share, folder, rng):
    frame = with_ids(make(rng))
    unit = pd.factorize(frame["query"])[0] if "query" in frame else np.arange(len(frame))
    is_spoilt, coin = rng.random((2, unit.max() + 1)) < [[share], [0.5]]
    answers = frame.filter(regex="score|pred|prob")
    spoilt = answers.sample(frac=1, random_state=rng).reset_index(drop=True)
    models = (answers.mask(pd.Series((is_spoilt & side)[unit]), spoilt, axis=0) for side in (coin, ~coin))
    return row_draws(open_frames(folder, *(frame.assign(**each) for each in models)).results, units, rng)


def equal_detectors(images, share, folder, rng, **options):
    _, draw_unequal = image_sampler(images, folder, rng, population=1, **options)

    def draw():
        good, loose = draw_unequal()
        is_spoilt, coin = rng.random((2, images)) < [[share], [0.5]]
        found = good.run.predictions.detections
        models = []
        for side in (coin, ~coin):
            spoilt = (is_spoilt & side)[found.image]
            xywh = np.where(spoilt[:, None], loose.run.predictions.detections.geometry.bounds, found.geometry.bounds)
            score = np.where(spoilt, rng.permutation(found.score), found.score)
            detections = replace(found, geometry=Rectangles(xywh), score=score)
            models.append(with_detections(good, detections, good.run.dataset))
        return models

    return draw


def equal_on_many_classes(patients, share, folder, rng, rows_each=1):
    """Of 80 classes, the k-th is k times rarer. A patient's rows share a class, and are spoilt together."""
    frequency, patient = 1 / np.arange(1, 81), np.repeat(np.arange(patients), rows_each)
    names = np.array([f"k{index}" for index in range(80)])
    columns = ((Role.GROUP, "patient"),) if rows_each > 1 else ()

    def draw():
        truth, guess = rng.choice(names, (2, patients), p=frequency / frequency.sum())[:, patient]
        is_spoilt, coin = (rng.random((2, patients)) < [[share], [0.5]])[:, patient]
        good = np.where(rng.random(len(patient)) < 0.85, truth, guess)
        frame = pd.DataFrame({"patient": patient, "y_true": truth})
        models = [frame.assign(y_pred=np.where(is_spoilt & side, guess, good)) for side in (coin, ~coin)]
        return open_frames(folder, *map(with_ids, models), columns=columns).results

    return draw


def _binary(rng, **shape):
    return strategies.calibrated_table(rng, 40_000, **shape)


def _two_scores(rng):
    """Every row that differs moves the AUC by as much, which is the hardest case for DeLong's test."""
    frame = _binary(rng)
    return frame.assign(y_score=0.1 + 0.8 * frame.y_score.round())


# Each is a way to draw two models, and the number of rows, queries or images in a draw.
_DATA = {
    "binary": (partial(equal_tables, _binary), 200),
    "binary, few rows": (partial(equal_tables, _binary), 30),
    "binary, 4% positive": (partial(equal_tables, partial(_binary, offset=-5.2)), 300),
    "binary, two scores": (partial(equal_tables, _two_scores), 200),
    "binary, weighted": (partial(equal_tables, weighted_table), 200),
    "multiclass": (partial(equal_tables, class_table), 200),
    "multilabel": (partial(equal_tables, partial(strategies.multilabel_table, rows=40_000)), 200),
    "regression": (partial(equal_tables, partial(strategies.regression_table, rows=40_000)), 200),
    "ranking": (partial(equal_tables, partial(strategies.ranking_table, queries=5_000)), 50),
    "detection": (equal_detectors, 50),
    "detection, 20 classes": (partial(equal_detectors, classes=20), 50),
    "80 classes, rows": (equal_on_many_classes, 2000),
    "80 classes, patients": (partial(equal_on_many_classes, rows_each=8), 500),
    "80 classes, images": (partial(equal_detectors, classes=80), 300),
}
CASES = {
    f"{name}, {likeness}": partial(make, units, share)
    for name, (make, units) in _DATA.items()
    for likeness, share in (("different", 0.5), ("near-identical", 4 / units))
}


def paired(draw):
    """Whether each metric's test raises an alarm, and any class's. Every interval must agree with its p-value."""
    found = differences(*draw(), no_progress, tested=True)
    tests = found.metrics | {f"class {name}": each for name, each in found.classes.items()}
    tests = {key: each for key, each in tests.items() if each.p_value is not None}
    for test in tests.values():
        excludes_zero = test.interval is not None and (test.interval[0] > 0 or test.interval[1] < 0)
        assert excludes_zero == (test.p_value < 0.05), test
    alarms = {key: test.is_clear for key, test in tests.items() if key in found.metrics}
    if found.classes:
        alarms["any class"] = any(test.is_clear for test in found.classes.values())
        alarms["a class, unadjusted"] = np.mean([test.p_value < 0.05 for test in found.classes.values()])
    return alarms


def sampled(draw):
    """The same by way of the sample that is taken of very many rows."""
    with patch("workbench.evaluation.tables.uncertainty._ROWS_DRAWN", 120):
        return paired(draw)


def unpaired(draw, only=None):
    """Two samples of one model, as for the gap between splits and the test for shift."""
    first, second = draw()[0], draw()[0]
    gaps = unpaired_differences(first, second, no_progress, only).metrics
    alarms = {key: each.is_clear for key, each in gaps.items() if each.interval}
    return alarms | {"shift": any(each.is_shifted for each in column_shifts(first, second))}


def false_alarms(case, trial, trials, folder, count=FEWEST_REPLICATES, **options):
    """By metric, the share of the trials that raise an alarm, with `count` replicates to a bootstrap."""
    draw, alarms = case(folder, np.random.default_rng(0)), defaultdict(int)
    with replicates(count):
        for _ in range(trials):
            for key, is_alarm in trial(draw, **options).items():
                alarms[key] += is_alarm
    return {key: total / trials for key, total in alarms.items()}


def _trials_of(name):
    yield paired
    if name.endswith("different") and not name.startswith("80 classes"):
        yield unpaired
    if name.startswith(("binary, different", "binary, near", "regression")):
        yield sampled


if __name__ == "__main__":
    for name in (name for name in CASES if "".join(sys.argv[2:]) in name):
        # Holm's adjustment looks far into the tail, where the fewest replicates would be unlike the product's.
        count = FEW_REPLICATES if name.startswith("80 classes") else FEWEST_REPLICATES
        for trial in _trials_of(name):
            with tempfile.TemporaryDirectory() as folder:
                measured = false_alarms(CASES[name], trial, int(sys.argv[1]), Path(folder), count)
            shares = ", ".join(f"{key} {share:.1%}" for key, share in measured.items())
            print(f"{name}, {trial.__name__}: {shares}", flush=True)
