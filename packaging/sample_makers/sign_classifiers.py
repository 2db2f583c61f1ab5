"""Writes the multiclass sample: crops of road signs, and two trained classifiers' probabilities."""

from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from .sign_crops import CLASS_SHARES, SIDE, Crop, draw_crops

SAMPLE_SEED, TRAINING_SEED = 2000, 60_000
SPLITS = {"validation": 130, "test": 350}
TRAINING_COUNT = 1200  # more would leave the classifiers too few errors to show
INPUT_SIDE, MARGIN = 20, 16


def write_sign_sample(folder: Path) -> None:
    training, crops = draw_crops(TRAINING_SEED, TRAINING_COUNT), draw_crops(SAMPLE_SEED, sum(SPLITS.values()))
    # Images are also found by their stem alone, so the prefix keeps these apart from the digits beside them.
    files = [f"sign_{number:03}.jpg" for number in range(len(crops))]
    (folder / "signs").mkdir(parents=True, exist_ok=True)
    for file, crop in zip(files, crops, strict=True):
        (folder / "signs" / file).write_bytes(crop.jpeg)

    known = pd.DataFrame(
        {
            "split": np.repeat(list(SPLITS), list(SPLITS.values())),
            "id": np.arange(len(crops)),
            "y_true": [crop.name for crop in crops],
            "lighting": [crop.lighting for crop in crops],
            "size_px": [crop.size for crop in crops],
            "occlusion": [crop.occlusion for crop in crops],
            "image": files,
        }
    )
    classifiers = {
        "logistic": (25, LogisticRegression(C=0.05, max_iter=2000)),
        "network": (80, MLPClassifier((96,), alpha=0.3, max_iter=2000, random_state=0)),
    }
    training_inputs, inputs, tables = _inputs(training), _inputs(crops), []
    for name, (components, classifier) in classifiers.items():
        model = make_pipeline(PCA(components, svd_solver="full"), classifier)
        model.fit(training_inputs, [crop.name for crop in training])
        shares = pd.DataFrame(model.predict_proba(inputs), columns=model.classes_)[list(CLASS_SHARES)]
        parts = [pd.Series(name, known.index, name="model"), known.iloc[:, :3], shares.round(5).add_prefix("prob_")]
        tables.append(pd.concat([*parts, known.iloc[:, 3:]], axis="columns"))
    pd.concat(tables).to_csv(folder / "signs.csv", index=False, lineterminator="\n")


def _inputs(crops: list[Crop]) -> np.ndarray:
    """The models see only the middle of each saved JPEG, made small and evened in brightness and contrast."""
    middle = (MARGIN, MARGIN, SIDE - MARGIN, SIDE - MARGIN)
    small = [Image.open(BytesIO(crop.jpeg)).resize((INPUT_SIDE,) * 2, Image.Resampling.BOX, middle) for crop in crops]
    pixels = np.array([np.asarray(each, dtype=float).ravel() for each in small])
    return (pixels - pixels.mean(axis=1, keepdims=True)) / pixels.std(axis=1, keepdims=True)
