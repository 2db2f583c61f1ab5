"""Every registered metric, through the whole road from files, under changes that must not move it."""

import numpy as np
import pandas as pd
import pytest

from tests import strategies
from tests.evaluation.studies import open_frames
from tests.files import coco_results, coco_truth, evaluate_files, write
from workbench.metrics.registry import METRICS

SEEDS = range(4)


def detection(rng):
    def frame(boxes, **more):
        columns = {
            "image": boxes.image + 1,
            "label": [f"k{c}" for c in boxes.label],
            "box": boxes.geometry.bounds.tolist(),
        }
        return pd.DataFrame(columns | more)

    truths, found = strategies.boxes(rng, ties=False)
    return pd.concat([frame(truths, crowd=truths.crowd), frame(found, score=found.score)], ignore_index=True)


def unchanged(frame, rng):
    return frame


def shuffled(frame, rng):
    return frame.sample(frac=1, random_state=rng)[rng.permutation(frame.columns)]


def renamed(frame, rng):
    """Reverses the sorted order of all classes but the positive one."""
    names = {f"k{c}": f"k{20 - c}x" for c in range(9) if c != 1}
    headers = {f"{role}_{old}": f"{role}_{new}" for old, new in names.items() for role in ("true", "prob")}
    return frame.replace(names | {"q0": "q9"}).rename(columns=headers)


def doubled(frame, rng):
    copy = frame.assign(image=frame.image + 4) if "image" in frame else frame
    return pd.concat([frame, frame.assign(query=frame["query"] + "b") if "query" in frame else copy])


def metrics_of(make, change, seed, folder):
    rng = np.random.default_rng(seed)
    frame = change(make(rng), rng)
    if make is not detection:
        return open_frames(folder, frame, positive="k1" if make is strategies.binary_table else None).result.metrics
    classes = sorted(set(frame.label))
    rows = [(row.image, classes.index(row.label) + 1, row.box, row) for row in frame.itertuples()]
    truth = coco_truth([(*key, {"iscrowd": row.crowd}) for *key, row in rows if np.isnan(row.score)], classes, 8)
    found = coco_results([(*key, row.score) for *key, row in rows if not np.isnan(row.score)])
    return evaluate_files([write(folder, "t.json", truth), write(folder, "f.json", found)]).metrics


def without_aurc(metrics):
    """It is a mean over the ranks, so by definition it changes a little when every row is repeated."""
    return {key: value for key, value in metrics.items() if key != "aurc"}


TASKS = (*strategies.ROW_TABLES, strategies.ranking_table, detection)


@pytest.mark.parametrize("change", [shuffled, renamed, doubled])
@pytest.mark.parametrize("make", TASKS)
def test_no_metric_moves(make, change, tmp_path):
    for seed in SEEDS:
        before = metrics_of(make, unchanged, seed, tmp_path)
        if change is doubled:
            before |= {key: 2 * value for key, value in before.items() if METRICS[key].style == "count"}
        after = metrics_of(make, change, seed, tmp_path)
        if change is doubled:
            before, after = without_aurc(before), without_aurc(after)
        assert after == pytest.approx(before, abs=1e-9)


@pytest.mark.parametrize("make", strategies.ROW_TABLES)
def test_whole_weights_are_repeats_and_their_scale_moves_only_the_counts(make, tmp_path):
    options = {"positive": "k1"} if make is strategies.binary_table else {}
    for rng in map(np.random.default_rng, SEEDS):
        frame = make(rng)
        times = np.r_[1, 2, 3, rng.integers(0, 4, len(frame))][: len(frame)]
        repeated = open_frames(tmp_path, frame.loc[frame.index.repeat(times)], **options).result
        areas = []
        for scale in (1, 1e-90, 0.1, 1e20):
            weighted = open_frames(tmp_path, frame.assign(sample_weight=times * scale), **options).result
            unscaled = {
                key: value / scale if METRICS[key].style == "count" else value
                for key, value in weighted.metrics.items()
            }
            assert without_aurc(unscaled) == pytest.approx(without_aurc(repeated.metrics), abs=1e-9)
            areas.append(unscaled.get("aurc") or 0)
        assert np.ptp(areas) < 1e-9


def test_the_suite_reaches_every_registered_metric(tmp_path):
    runs = [metrics_of(make, unchanged, seed, tmp_path) for make in TASKS for seed in SEEDS]
    defined = {key.replace("@10", "@K") for values in runs for key, value in values.items() if value is not None}
    # These are held to their references in tests/shapes.
    of_shapes = {"ar", "ar50", "ar75", "ap_rare", "ap_common", "ap_frequent", "miou", "miou_foreground", "dice_macro"}
    of_sign_offs = {"coverage", "interval_width", "cost", "flagged_per_day"}  # in tests/decisions
    assert defined == set(METRICS) - of_shapes - of_sign_offs - {
        "support",
        "pixel_accuracy",
        "class_iou",
        "boundary_iou",
        "boundary_miou",
        "dice",
        "images",
    }
