"""Seeded tables for the three jobs."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax


def fraud(rows=2_000, seed=0):
    """An overconfident model. The first 20 days are validation, and the last 10 are test."""
    rng = np.random.default_rng(seed)
    logit, day = rng.normal(-2, 1.5, rows), np.arange(rows) * 30 // rows
    return pd.DataFrame(
        {
            "id": [f"t{row}" for row in range(rows)],
            "date": (pd.Timestamp("2024-03-01") + pd.to_timedelta(day, unit="D")).strftime("%Y-%m-%d"),
            "split": np.where(day < 20, "validation", "test"),
            "region": rng.choice(["north", "south"], rows),
            "y_true": (rng.random(rows) < expit(logit)) * 1,
            "y_score": expit(2 * logit + 3),
        }
    )


def three_classes(rows=600, sharpness=3):
    rng = np.random.default_rng(1)
    logits = rng.normal(0, 1.5, (rows, 3))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    scores = {f"prob_{name}": column for name, column in zip("abc", softmax(sharpness * logits, axis=1).T, strict=True)}
    return pd.DataFrame(
        {"y_true": np.array(list("abc"))[truth], **scores, "split": ["validation", "test"] * (rows // 2)}
    )


def cross_validation(series=6, times=None, cutoffs=(9, 12, 15), steps=5):
    """As Nixtla writes it, with windows that overlap. The column `step` is no part of that, and has the horizon."""
    rng = np.random.default_rng(2)
    times = pd.date_range("2024-01-01", periods=30) if times is None else times
    rows = []
    for number in range(series):
        actual = 10 * (number + 1) + rng.normal(size=len(times)).cumsum()
        for cutoff in cutoffs:
            for step in range(1, steps + 1):
                y = actual[cutoff + step]
                fitted = y + rng.normal(0, 0.4 * step)
                forecasts = actual[cutoff], fitted, fitted - 1, fitted + 1
                rows.append((f"s{number}", times[cutoff + step], times[cutoff], y, *forecasts, step))
    return pd.DataFrame(
        rows, columns=["unique_id", "ds", "cutoff", "y", "Naive", "ETS", "ETS-lo-80", "ETS-hi-80", "step"]
    )


def cohort(rows=300):
    rng = np.random.default_rng(3)
    ill, sex = rng.random(rows) < 0.4, rng.choice(["F", "M"], rows, p=[0.6, 0.4])
    return pd.DataFrame(
        {
            "outcome": np.where(ill, "Poor", "Good"),
            "sex": sex,
            "age": rng.integers(20, 90, rows),
            "crp": rng.lognormal(1 + ill * np.where(sex == "F", 1.6, 0.5)).round(1),
            "a<b & c_1": rng.normal(40 + 4 * ill, 8).round(),
        }
    )
