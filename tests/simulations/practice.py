"""How often the intervals of a clinical paper, of like for like and of a forecast review hold the true value.

`python -m tests.simulations.practice TRIALS` prints the shares. Each true value is that of a large population, from
which the trials draw their rows.
"""

import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from tests.evaluation.studies import open_frames, replicates
from workbench.core.options import Role
from workbench.evaluation.slicing.gaps import subgroup_gaps
from workbench.evaluation.slicing.slices import AUTOMATIC_BINS, slices
from workbench.evaluation.statistics.intervals import intervals
from workbench.evaluation.statistics.like_for_like import Equal, like_for_like, matched_differences
from workbench.metrics.bootstrap import FEW_REPLICATES
from workbench.metrics.forecasts import Wins
from workbench.utils.progress import no_progress

POPULATION = 400_000


def population(folder, prevalence=0.3, skills=(1.5, 1.9), rows_a_patient=1, is_weighted=False):
    """Returns two models, which are both weaker at site "c". Sites "a" and "b" are alike."""
    rng, patients = np.random.default_rng(0), POPULATION // rows_a_patient

    def of_patients(values):
        return np.repeat(values, rows_a_patient)

    truth, site = (
        of_patients(rng.random(patients) < prevalence),
        of_patients(rng.choice(3, patients, p=[0.5, 0.25, 0.25])),
    )
    shared, frame = of_patients(rng.normal(size=patients)), pd.DataFrame({"site": np.array(list("abc"))[site]})
    for name, skill in zip(("old", "new"), skills, strict=True):
        logit = skill * np.where(site == 2, 0.6, 1) * truth + 0.8 * shared + 0.6 * rng.normal(size=POPULATION) - 1
        frame[f"{name}_prob"] = 1 / (1 + np.exp(-logit))
    frame = frame.assign(y_true=truth * 1, patient=of_patients(np.arange(patients)))
    if is_weighted:
        frame["sample_weight"] = rng.integers(1, 6, POPULATION)
    return open_frames(folder, frame, columns=((Role.GROUP, "patient" if rows_a_patient > 1 else ""),)).results


def samples(models, trials, rows, rows_a_patient=1):
    rng = np.random.default_rng(rows)
    for _ in range(trials):
        patients = np.sort(rng.choice(POPULATION // rows_a_patient, rows // rows_a_patient, replace=False))
        drawn = (rows_a_patient * patients[:, None] + np.arange(rows_a_patient)).ravel()
        yield [model.take(drawn) for model in models]


def holds(interval, value):
    return None if interval is None else interval[0] <= value <= interval[1]


def shares(trials):
    """Returns the mean of each key over the trials in which it is defined."""
    return pd.DataFrame(trials, dtype=float).mean().to_dict()


def of_one_run(models, drawn):
    keys = ("lr_positive", "lr_negative", "net_benefit")
    return shares(
        {key: holds(intervals(first, no_progress, key).get(key), models[0].metrics[key]) for key in keys}
        for first, _ in drawn
    )


def of_gaps(models, drawn, keys=("recall", "roc_auc", "f1")):
    """The "false alarm" is the share of trials in which the two like sites differ at p < 0.05, before Holm's method."""

    def gaps(result, key):
        found = subgroup_gaps(result, "site", key, slices(result, "site", no_progress, key), AUTOMATIC_BINS)
        return found.by_slice if found and found.reference.name == "a" else {}

    true = {part.name: part.metrics for part in slices(models[0], "site", no_progress)}
    trials = []
    for first, _ in drawn:
        trials.append({})
        for key in keys:
            if {"b", "c"} <= set(found := gaps(first, key)):
                trials[-1][f"gap in {key}"] = holds(found["c"].interval, true["c"][key] - true["a"][key])
                trials[-1][f"false alarm in {key}"] = found["b"].p_value < 0.05
    return shares(trials)


def of_like_for_like(models, drawn):
    keys, true = {Equal.VOLUME: "recall", Equal.RECALL: "precision"}, {}
    for equal, key in keys.items():
        matched = like_for_like(*models, equal)
        true[equal] = matched.second.metrics[key] - matched.first.metrics[key]

    def is_held(pair, equal):
        change = matched_differences(like_for_like(*pair, equal), equal, no_progress).get(keys[equal])
        return change and holds(change.interval, true[equal])

    return shares({f"{keys[equal]} at equal {equal}": is_held(pair, equal) for equal in Equal} for pair in drawn)


def of_relative_mae(trials, series):
    """The series differ a hundredfold in size, and each has 14 errors with heavy tails."""
    rng = np.random.default_rng(series)

    def wins(count):
        size, skill = rng.lognormal(0, 1.2, count), rng.lognormal(-0.2, 0.3, count)
        own, naive = np.abs(rng.standard_t(3, (2, 14, count))).mean(axis=1)
        return Wins.of(size * skill * own, size * naive)

    return float(np.mean([holds(wins(series).interval, np.exp(-0.2)) for _ in range(trials)]))


SETTINGS = {
    "120 rows": (120, {}),
    "1,000 rows": (1_000, {}),
    "5,000 rows, 2% positive": (5_000, {"prevalence": 0.02}),
    "1,000 rows, weighted": (1_000, {"is_weighted": True}),
    "200 patients of 5 rows": (1_000, {"rows_a_patient": 5}),
}


def simulate(folder, setting, trials):
    rows, options = SETTINGS[setting]
    models = [model.at(replace(model.settings, threshold=0.5)) for model in population(folder, **options)]
    drawn = list(samples(models, trials, rows, options.get("rows_a_patient", 1)))
    with replicates(FEW_REPLICATES):
        return of_one_run(models, drawn) | of_gaps(models, drawn) | of_like_for_like(models, drawn)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        table = {setting: simulate(Path(temporary), setting, int(sys.argv[1])) for setting in SETTINGS}
    print(pd.DataFrame(table).to_string(float_format="{:.1%}".format))
    print("Relative MAE:", {series: f"{of_relative_mae(int(sys.argv[1]), series):.1%}" for series in (5, 200)})
