"""Seeded runs with a weak slice planted in them, or with none. `python -m` this prints the false alarms."""

import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from tests.files import open_study
from workbench.evaluation.slicing.weak_slices import weak_slices, worse_slices
from workbench.utils.progress import no_progress

WEAK = {
    "healthy": lambda columns: np.zeros(len(columns), dtype=bool),
    "category": lambda columns: columns.channel == "phone",
    "range": lambda columns: columns.amount.between(20, 50),
    "pair": lambda columns: (columns.channel == "phone") & (columns.amount >= 30),
}


def _columns(random, rows):
    return pd.DataFrame(
        {
            "channel": random.choice(["web", "phone", "shop", "app"], rows),
            "amount": random.lognormal(3.4, 1, rows).round(2),
            "country": random.choice([f"c{at}" for at in range(25)], rows),
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 90, rows)),
            "noise": random.normal(size=rows),
        }
    )


def _outputs(task, random, truth, is_weak):
    if task == "regression":
        return {"y_pred": truth + random.standard_t(3, len(truth)) * np.where(is_weak, 3, 1)}
    is_wrong = random.random(len(truth)) < np.where(is_weak, 0.5, 0.1)
    return {"y_pred": np.where(is_wrong, (truth + 1) % (2 if task == "binary" else 4), truth)}


def table_study(folder, task, kind, seed, rows=4000, models=1, **more_columns):
    """Only the last model has the weak slice. Returns the study, and which rows are in that slice."""
    random = np.random.default_rng(seed)
    frame = _columns(random, rows)
    truth = {"binary": (random.random(rows) < 0.3) * 1, "multiclass": random.integers(4, size=rows)}.get(
        task, random.normal(50, 20, rows)
    )
    is_weak, paths = np.asarray(WEAK[kind](frame)), [folder / f"model{at}.csv" for at in range(models)]
    for path in paths:
        own = frame.assign(id=range(rows), y_true=truth, **_outputs(task, random, truth, is_weak & (path is paths[-1])))
        own.assign(**more_columns).to_csv(path, index=False)
    return open_study(paths), is_weak


def box_study(folder, kind, seed, images=400):
    """Images differ in how hard they are. Returns the study, and which objects are in the weak slice."""
    random = np.random.default_rng(seed)
    frame = _columns(random, images)
    is_weak, objects, found = np.asarray(WEAK[kind](frame)), [], []
    for image in range(images):
        misses, strays = (random.beta(4, 2), 1) if is_weak[image] else (random.beta(0.5, 3), random.gamma(0.4, 2))
        for place in range(random.geometric(0.2)):
            box = {
                "image_id": image,
                "category_id": int(random.integers(3)),
                "bbox": [30 + 50 * (place % 12), 30 + 50 * (place // 12), *random.uniform(10, 45, 2).tolist()],
            }
            objects.append(box)
            found += [] if random.random() < misses else [box | {"score": 0.9}]
        for _ in range(random.poisson(strays)):
            stray = objects[-1]["bbox"][:2] + random.uniform(10, 45, 2).tolist()
            found.append({"image_id": image, "category_id": 3, "bbox": stray, "score": 0.9})
    listed = [
        {"id": at, "file_name": f"{at}.jpg", "width": 700, "height": 700} | {k: v for k, v in own.items() if v == v}
        for at, own in enumerate(frame.to_dict("records"))
    ]
    classes = [{"id": at, "name": f"k{at}"} for at in range(4)]
    (folder / "truth.json").write_text(json.dumps({"images": listed, "annotations": objects, "categories": classes}))
    (folder / "found.json").write_text(json.dumps(found))
    return open_study([folder / "found.json"], truth=folder / "truth.json", threshold=0.5), is_weak[
        [each["image_id"] for each in objects]
    ]


def has_false_alarm(folder, task, seed):
    if task == "detection":
        # Every stray box is of one class, so only recall is healthy.
        return any(
            each.key == "recall" for each in weak_slices(box_study(folder, "healthy", seed, 150)[0].result, no_progress)
        )
    if task == "two models":
        older, newer = table_study(folder, "multiclass", "healthy", seed, 1500, models=2)[0].results
        return bool(worse_slices(newer.against(older), no_progress))
    return bool(weak_slices(table_study(folder, task, "healthy", seed, 1500)[0].result, no_progress))


HEALTHY_TASKS = ("binary", "multiclass", "regression", "detection", "two models")

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in HEALTHY_TASKS:
            print(f"{name}: {sum(has_false_alarm(Path(scratch), name, seed) for seed in range(200))} of 200")
