"""Seeded files for two jobs: signing off a fraud model, and reviewing a model of house prices."""

import numpy as np
import pandas as pd


def fraud(payments=500_000, seed=0):
    """Of the payments 0.2% are fraud, and one in twenty of the others is kept. Two models score two splits."""
    random = np.random.default_rng(seed)
    is_fraud = random.random(payments) < 0.002
    is_fraud = is_fraud[is_fraud | (random.random(payments) < 0.05)]
    rows = len(is_fraud)
    customer, day = random.integers(rows // 6, size=rows), random.integers(60, size=rows)
    common = 0.5 * random.normal(size=rows // 6)[customer] + 0.6 * random.normal(size=rows)

    def probability(skill):
        evidence = skill * is_fraud + common + 0.625 * random.normal(size=rows)
        return 1 / (1 + 499 * np.exp(skill**2 / 2 - skill * evidence))

    return pd.DataFrame(
        {
            "id": np.arange(rows) + 10_000,
            "date": np.datetime64("2026-03-01") + day,
            "customer": [f"c{each}" for each in customer],
            "amount": random.lognormal(3.8 + 1.2 * is_fraud, 1.1).round(2),
            "split": np.where(day < 30, "validation", "test"),
            "is_fraud": is_fraud.astype(int),
            "old_prob": probability(1.9),
            "new_prob": probability(2.3),
        }
    )


def prices(rows=3_000, seed=0, drift=1.0):
    """The 80% intervals are right if there is no `drift`, by which the error grows over the two years."""
    random = np.random.default_rng(seed)
    day, predicted = random.integers(730, size=rows), random.lognormal(12.6, 0.75, rows)
    spread = 0.12 * (1 + drift * day / 730)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "sold": np.datetime64("2024-01-01") + day,
            "district": random.choice(["Centre", "Harbour", "Hills", "North"], rows),
            "y_true": (predicted * np.exp(spread * random.normal(size=rows))).round(-2),
            "y_pred": predicted.round(),
            "pred_lo80": (predicted * np.exp(-1.2816 * 0.12)).round(),
            "pred_hi80": (predicted * np.exp(1.2816 * 0.12)).round(),
        }
    )
