"""Seeded random inputs, rich in ties, absent classes, crowds and empty images."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd
from hypothesis import strategies as st

from workbench.core.detection import Detections, Truths
from workbench.core.geometry import Rectangles

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def binary_rows(rng):
    rows = rng.integers(2, 80)
    truth = rng.random(rows) < rng.uniform(0.1, 0.9)
    truth[:2] = True, False
    return truth, np.clip(rng.normal(0.4 + 0.2 * truth, 0.3), 0, 1).round(rng.choice([1, 2, 12]))


def multiclass_rows(rng, ties=True):
    """Truth, and (classes, rows) probabilities. The last class is often absent from the truth."""
    classes, rows = rng.integers(4, 9), rng.integers(10, 80)
    truth = rng.integers(0, classes - rng.integers(0, 2), rows)
    truth[:3] = 0, 1, 2
    votes = rng.integers(0, 4, (classes, rows)) + (0.0 if ties else rng.random((classes, rows)))
    votes[truth, np.arange(rows)] += rng.integers(0, 3, rows)
    votes[0, votes.sum(axis=0) == 0] = 1
    return truth, votes / votes.sum(axis=0)


def boxes(rng, ties=True, images=4, classes=3):
    """Truths and detections on a coarse grid, so that IoUs tie and areas fall on the size bands' edges."""
    count, found = rng.integers(1, 25), rng.choice([1, 10, 60, 260])
    xywh = np.c_[rng.integers(0, 4, (count, 2)) * 8, rng.choice([16, 24, 32, 40, 96, 104], (count, 2))]
    xywh = xywh + (0.0 if ties else rng.random((count, 4)))
    truths = Truths(
        image=rng.integers(0, images - 1, count),
        label=rng.integers(0, classes - 1, count),
        geometry=Rectangles(xywh),
        area=xywh[:, 2] * xywh[:, 3] * rng.choice([1, 0.6], count),
        crowd=rng.random(count) < 0.15,
        difficult=np.arange(count) % 5 == 4,
    )
    # The largest draw piles onto one object, and so passes the limit of 100 detections.
    source = rng.integers(0, count, found) * (rng.random(found) < (0.3 if found > 100 else 1))
    stray = rng.random((2, found)) < 0.2
    moved = xywh[source] + rng.choice([-4, 0, 0, 0, 4, 8], (found, 4))
    detections = Detections(
        image=np.where(stray[0], rng.integers(0, images, found), truths.image[source]),
        label=np.where(stray[1], rng.integers(0, classes, found), truths.label[source]),
        geometry=Rectangles(moved + (0.0 if ties else rng.random((found, 4)))),
        score=rng.random(found).round(1 if ties else 12),
    )
    return truths, detections


def boxes_at(boxes, index):
    """Returns the truths or detections at those places, or under that mask."""
    rows = np.arange(len(boxes))[index]
    parts = {field.name: getattr(boxes, field.name) for field in fields(boxes)}
    arrays = {name: part[rows] for name, part in parts.items() if isinstance(part, np.ndarray)}
    return replace(boxes, geometry=boxes.geometry.take(rows), **arrays)


def binary_table(rng):
    truth, score = binary_rows(rng)
    return pd.DataFrame({"y_true": np.where(truth, "k1", "k0"), "prob_k1": score})


def multiclass_table(rng):
    truth, scores = multiclass_rows(rng, ties=False)
    return pd.DataFrame({"y_true": [f"k{c}" for c in truth]} | {f"prob_k{c}": s for c, s in enumerate(scores)})


def multilabel_table(rng, rows=40):
    truth = rng.random((4, rows)) < [[0.5], [0.3], [0.3], [0.1]]
    truth[:, :2] = True, False
    scores = np.clip(rng.normal(0.35 + 0.25 * truth, 0.2), 0, 1).round(rng.choice([1, 12]))
    parts = {"true": truth.astype(int), "prob": scores}
    return pd.DataFrame({f"{role}_k{c}": each for role, part in parts.items() for c, each in enumerate(part)})


def regression_table(rng, rows=40):
    truth = rng.normal(50, 10, rows)
    return pd.DataFrame({"y_true": truth, "y_pred": truth + rng.normal(1, 4, rows)})


def ranking_table(rng, queries=6, items=14):
    grade = rng.choice([0, 0, 0, 1, 2, 3], queries * items)
    query, item = np.divmod(np.arange(len(grade)), items)
    names = {"query": [f"q{each}" for each in query], "item": [f"d{each}" for each in item]}
    return pd.DataFrame(names | {"relevance": grade, "score": rng.normal(grade / 2).round(1)})


def calibrated_table(rng, rows=400, strength=2.5, offset=0.0):
    """A model that knows the true chance of each row, from its one input."""
    signal = rng.normal(size=rows)
    chance = 1 / (1 + np.exp(-strength * signal - offset))
    return pd.DataFrame({"y_true": (rng.random(rows) < chance).astype(int), "y_score": chance, "signal": signal})


ROW_TABLES = (binary_table, multiclass_table, multilabel_table, regression_table)


def street(rng, images, looseness=(3,)):
    """Truths, then a detector's boxes for each looseness. An image's objects are hard or easy together."""
    image = np.repeat(np.arange(images), rng.poisson(4, images))
    count, ease = len(image), rng.normal(size=images)[image]
    xywh = np.c_[rng.uniform(0, 2000, (count, 2)), rng.uniform(20, 130, (count, 2))]
    label, never = rng.integers(0, 3, count), np.zeros(count, dtype=bool)
    found, stray = np.flatnonzero(rng.normal(ease) > -1.5), rng.integers(0, count, count // 2)
    source = np.r_[found, stray]
    score = 1 / (1 + np.exp(-rng.normal(np.r_[ease[found] + 1, np.full(len(stray), -1)])))
    placed = np.r_[xywh[found], xywh[stray] + [500, 0, 0, 0]]
    models = (placed + rng.uniform(-2 * each, 2 * each, placed.shape) for each in looseness)
    return (
        Truths(image, label, Rectangles(xywh), area=xywh[:, 2] * xywh[:, 3], crowd=never, difficult=never),
        *(Detections(image[source], label[source], Rectangles(each), score) for each in models),
    )
