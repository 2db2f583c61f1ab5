"""Writes the samples of masks and of label images, on the first of the detection sample's pictures."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from sklearn.ensemble import RandomForestClassifier

from workbench.core.rle import encoded

from .canvas import FIRST_SIGN, SCENE_CLASSES
from .detection import sample_scene, training_scene
from .scene import Scene

PICTURE_COUNT, TRAINING_COUNT, SEED = 30, 24, 7
PIXELS_PER_CLASS = 250
STRIDE = 4  # the segmenters see every so many pixels, as a network's last layer does
MASK_SIDE, MASK_MARGIN = 20, 0.15  # the mask head's grid, and how far it reaches past a box


def write_pixel_samples(samples: Path) -> None:
    training = [training_scene(number) for number in range(TRAINING_COUNT)]
    scenes = {}
    for image_id in range(1, PICTURE_COUNT + 1):
        # The models are given the saved file and nothing else.
        with Image.open(samples / "detection" / "images" / f"road_{image_id:02}.jpg") as picture:
            scenes[image_id] = replace(sample_scene(image_id), picture=picture.convert("RGB"))
    _write_label_images(samples / "segmentation", training, scenes)
    _write_masks(samples, training, scenes)


def _write_label_images(folder: Path, training: list[Scene], scenes: dict[int, Scene]) -> None:
    models = {"texture": _segmenter(training, (2, 6, 16)), "colour": _segmenter(training, ())}
    for name, labels_of in (("truth", lambda scene: scene.labels.clip(max=FIRST_SIGN)), *models.items()):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for image_id, scene in scenes.items():
            Image.fromarray(labels_of(scene).astype(np.uint8)).save(
                folder / name / f"road_{image_id:02}.png", optimize=True
            )
    (folder / "classes.txt").write_text("\n".join(SCENE_CLASSES) + "\n", encoding="utf-8", newline="\n")


def _segmenter(training: list[Scene], scales: tuple[int, ...]) -> Callable[[Scene], np.ndarray]:
    """Returns a forest that knows a pixel's place and colour, and the mean and spread around it at those scales."""

    def features(picture: Image.Image) -> np.ndarray:
        colours = np.asarray(picture.reduce(STRIDE), dtype=np.float32)
        down, across = np.indices(colours.shape[:2])
        planes = [colours, colours - colours.mean(axis=(0, 1)), down, abs(across - across.mean())]
        for scale in scales:
            mean = gaussian_filter(colours, (scale, scale, 0))
            planes += [mean - colours, gaussian_filter(abs(colours - mean).sum(axis=2), scale)]
        return np.dstack(planes)

    random, examples = np.random.default_rng(SEED), []
    for scene in training:
        planes = features(scene.picture)
        labels = np.asarray(Image.fromarray(scene.labels).resize(planes.shape[1::-1], Image.Resampling.NEAREST))
        labels = labels.clip(max=FIRST_SIGN).ravel()
        shares = np.bincount(labels)[labels] ** -0.5
        chosen = random.choice(len(labels), PIXELS_PER_CLASS * len(SCENE_CLASSES), False, shares / shares.sum())
        examples.append((planes.reshape(len(labels), -1)[chosen], labels[chosen]))
    forest = RandomForestClassifier(30, min_samples_leaf=3, random_state=SEED)
    forest.fit(*map(np.concatenate, zip(*examples, strict=True)))

    def predict(scene: Scene) -> np.ndarray:
        planes = features(scene.picture)
        scores = forest.predict_proba(planes.reshape(-1, planes.shape[2])).reshape(*planes.shape[:2], -1)
        scores = gaussian_filter(scores, (0.8, 0.8, 0)).astype(np.float32).transpose(2, 0, 1)
        return np.argmax(
            [Image.fromarray(each).resize(scene.picture.size, Image.Resampling.BILINEAR) for each in scores], axis=0
        )

    return predict


def _write_masks(samples: Path, training: list[Scene], scenes: dict[int, Scene]) -> None:
    """The truth is what can be seen of each sign. A mask head fills the boxes of the better detector."""
    truth = json.loads((samples / "detection" / "truth.json").read_text(encoding="utf-8"))
    truth["images"] = [image for image in truth["images"] if image["id"] in scenes]
    truth["annotations"] = [each for each in truth["annotations"] if each["image_id"] in scenes]
    for image_id, own in groupby(truth["annotations"], itemgetter("image_id")):
        for number, annotation in enumerate(own, FIRST_SIGN):
            pixels = scenes[image_id].labels == number
            annotation |= {"area": int(pixels.sum()), "segmentation": _rle(pixels)}
    head, results = _mask_head(training), []
    for found in json.loads((samples / "detection" / "signs-36.json").read_text(encoding="utf-8")):
        if scene := scenes.get(found["image_id"]):
            left, top, width, height = found["bbox"]
            window = _window((left, top, left + width, top + height))
            inside = head.predict_proba(_grid_features(scene.picture, window))[:, 1].reshape(MASK_SIDE, MASK_SIDE)
            size, canvas = (window[2] - window[0], window[3] - window[1]), Image.new("F", scene.picture.size)
            canvas.paste(Image.fromarray(inside.astype(np.float32)).resize(size, Image.Resampling.BICUBIC), window[:2])
            results.append(found | {"segmentation": _rle(np.asarray(canvas) >= 0.5)})
    (samples / "masks").mkdir(exist_ok=True)
    for name, content in (("truth.json", truth), ("sign-masks.json", [_without_box(each) for each in results])):
        (samples / "masks" / name).write_text(json.dumps(content) + "\n", encoding="utf-8", newline="\n")


def _without_box(result: dict) -> dict:
    """Results without boxes are scored by their masks unasked."""
    return {key: value for key, value in result.items() if key != "bbox"}


def _mask_head(training: list[Scene]) -> RandomForestClassifier:
    random, examples = np.random.default_rng(SEED), []
    for scene in training:
        for number, sign in enumerate(scene.signs, FIRST_SIGN):
            window = _window(sign.box + random.normal(0, 0.07 * (sign.box[2] - sign.box[0]), 4))
            inside = (
                Image.fromarray(scene.labels == number).crop(window).resize((MASK_SIDE,) * 2, Image.Resampling.NEAREST)
            )
            examples.append((_grid_features(scene.picture, window), np.asarray(inside).ravel()))
    forest = RandomForestClassifier(30, min_samples_leaf=5, random_state=SEED)
    return forest.fit(*map(np.concatenate, zip(*examples, strict=True)))


def _window(box: Sequence[float]) -> tuple[int, ...]:
    margins = MASK_MARGIN * np.subtract(box[2:], box[:2]) + 1
    return tuple(np.round(np.r_[box[:2] - margins, box[2:] + margins]).astype(int).tolist())


def _grid_features(picture: Image.Image, window: tuple[int, ...]) -> np.ndarray:
    colours = np.asarray(picture.crop(window).resize((MASK_SIDE,) * 2, Image.Resampling.BILINEAR), dtype=float)
    down, across = np.indices(colours.shape[:2]) - (MASK_SIDE - 1) / 2
    planes = (
        colours - colours[0].mean(axis=0),
        colours[..., 0] - colours[..., 1],
        down,
        abs(across),
        np.hypot(down, across),
    )
    return np.dstack(planes).reshape(MASK_SIDE**2, -1)


def _rle(pixels: np.ndarray) -> dict:
    return {"size": list(pixels.shape), "counts": encoded(pixels, 0, 0, *pixels.shape).decode()}
