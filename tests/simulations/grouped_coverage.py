"""How often intervals hold the true value when rows come in groups.

`python -m tests.simulations.grouped_coverage TRIALS` prints the shares, with the groups named and without.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.evaluation.studies import open_frames, replicates
from workbench.core.options import Role
from workbench.evaluation.statistics.comparison import differences
from workbench.evaluation.statistics.intervals import intervals
from workbench.metrics.bootstrap import FEW_REPLICATES
from workbench.utils.progress import no_progress

KEYS = ("accuracy", "recall", "roc_auc", "log_loss")


def population(rng, patients):
    """A patient has 2 to 20 rows, which share a class and most of each model's error."""
    patient = np.repeat(np.arange(patients), rng.integers(2, 21, patients))
    truth, shared = (rng.random(patients) < 0.4)[patient], rng.normal(size=patients)[patient]

    def score(skill):
        noise = shared + 0.6 * rng.normal(size=patients)[patient] + 0.4 * rng.normal(size=len(patient))
        return 1 / (1 + np.exp(skill / 2 - skill * truth - noise))

    ids = {"id": 1000 + 3 * np.arange(len(patient)), "patient": patient}
    return pd.DataFrame({**ids, "y_true": truth * 1, "old_prob": score(1.5), "new_prob": score(2)})


def coverage(folder, trials, groups, *, names_groups=True, with_difference=True, patients=6_000):
    rng = np.random.default_rng(groups)
    frame = population(rng, patients)
    models = open_frames(folder, frame, columns=((Role.GROUP, "patient" if names_groups else ""),)).results
    true_gain, hits = models[1].metrics["roc_auc"] - models[0].metrics["roc_auc"], []
    with replicates(FEW_REPLICATES):
        for _ in range(trials):
            rows = np.flatnonzero(frame.patient.isin(rng.choice(patients, groups, replace=False)))
            first, second = (each.take(rows) for each in models)
            found = intervals(first, no_progress)
            own = {key: found[key][0] <= models[0].metrics[key] <= found[key][1] for key in KEYS}
            if with_difference:
                low, high = differences(first, second, no_progress, tested=True).metrics["roc_auc"].interval
                own["difference in roc_auc"] = low <= true_gain <= high
            hits.append(own)
    return pd.DataFrame(hits).mean().to_dict()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        for count, is_named in ((30, True), (150, True), (150, False)):
            print(
                count,
                "groups,",
                "named" if is_named else "ignored",
                coverage(Path(home), int(sys.argv[1]), count, names_groups=is_named),
            )
