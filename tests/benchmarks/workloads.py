"""Seeded files of large sizes. Each is written once, under build/."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image
from scipy.special import expit, softmax

HOME = Path(__file__).parents[2] / "build" / "workloads"
_FRAME = np.array([640, 480])
_REGIONS = ("north", "south", "east", "west", "online")
_PHOTOS = 12


def _made(name, write):
    path = HOME / name
    if not path.exists():
        HOME.mkdir(parents=True, exist_ok=True)
        write(draft := HOME / f"draft-{name}", np.random.default_rng(1))
        draft.rename(path)
    return path


def _csv(name, rows, columns):
    def write(path, random):
        frame = pd.DataFrame({"id": range(rows), **columns(random), "region": random.choice(_REGIONS, rows)})
        frame.to_csv(path, index=False)

    return _made(f"{name}-{rows}.csv", write)


def binary_arrays(rows, random):
    truth = random.random(rows) < 0.02
    return truth.astype(int), expit(random.normal(3.2 * truth - 3.5, 1.5)).round(8)


def binary(rows):
    return _csv(
        "binary", rows, lambda random: dict(zip(("y_true", "y_score"), binary_arrays(rows, random), strict=True))
    )


def with_columns(rows, count=20):
    """Binary rows with numeric and categorical columns, two of which make a weak slice."""

    def columns(random):
        inputs = {f"number_{at}": random.lognormal(3, 1, rows).round(2) for at in range(count // 2)}
        inputs |= {f"label_{at}": random.choice([*"abcdefghijkl"[: 3 + at]], rows) for at in range(count // 2 - 1)}
        truth = random.random(rows) < 0.2
        lead = np.where((inputs["label_0"] == "a") & (inputs["number_0"] > 30), 1.5, 4)
        return {
            "y_true": truth.astype(int),
            "y_score": expit(random.normal(lead * truth - 2.5, 1.2)).round(6),
            **inputs,
        }

    return _csv("columns", rows, columns)


def regression(rows):
    def columns(random):
        costs = random.lognormal(12, 0.5, rows)
        return {"y_true": costs.round(2), "y_pred": (costs * np.exp(random.standard_t(5, rows) / 10)).round(2)}

    return _csv("regression", rows, columns)


def multiclass_arrays(rows, random, classes=1000):
    """Each class has a twin that it is often taken for."""
    truth, logits = random.integers(classes, size=rows), 1.5 * random.standard_normal((rows, classes), np.float32)
    for column, lead in ((truth, 6.5), (truth ^ 1, 3.5)):
        logits[range(rows), column] += lead
    return truth, softmax(logits, axis=1)


def multiclass(rows):
    def write(path, random):
        truth, shares = multiclass_arrays(rows, random)
        pd.concat([pd.Series(truth, name="y_true"), pd.DataFrame(shares).add_prefix("prob_")], axis=1).to_parquet(path)

    return _made(f"multiclass-{rows}.parquet", write)


def multilabel(rows):
    def columns(random):
        truth = random.random((10, rows)) < 0.15
        shares = expit(random.normal(3 * truth - 2.5, 1.3)).round(5)
        sides = {"true": truth.astype(int), "prob": shares}
        return {
            f"{side}_{name}": own for side, all_ in sides.items() for name, own in zip("abcdefghij", all_, strict=True)
        }

    return _csv("multilabel", rows, columns)


def ranking(queries):
    def write(path, random):
        grade = random.choice(4, 100 * queries, p=(0.85, 0.08, 0.05, 0.02))
        query, item = np.divmod(np.arange(len(grade)), 100)
        columns = {"query": query, "item": item, "score": random.normal(grade, 1.2).round(5), "relevance": grade}
        pd.DataFrame(columns).to_csv(path, index=False)

    return _made(f"ranking-{queries}.csv", write)


def detection(images=5000):
    """80 classes, about 7 objects and 100 detections an image. Gives the results and the truth."""
    return _boxes(f"detection-{images}", images, 80, lambda random: random.geometric(1 / 7.4, images), 100, (4, 1))


def crowded():
    """One class, with 150 objects and 300 detections an image."""
    return _boxes("crowded", 500, 1, lambda random: np.full(500, 150), 300, (3.3, 0.3))


def _boxes(name, images, classes, draw_counts, per_image, log_side):
    def write(folder, random):
        def labels(*shape):
            return 1 + random.choice(classes, shape, p=(odds := 1 / np.arange(1, classes + 1)) / odds.sum())

        def scattered(count):
            sides = np.clip(
                random.lognormal(*log_side, (count, 1)) * random.lognormal(0, 0.3, (count, 2)), 3, _FRAME - 1
            )
            return np.c_[random.uniform(0, _FRAME - sides), sides].round(2)

        counts = draw_counts(random)
        home = np.repeat(np.arange(images), counts)
        kind, xywh = labels(images, 3)[home, random.integers(3, size=len(home))], scattered(len(home))
        truth = pd.DataFrame({"image_id": home + 1, "category_id": kind, "bbox": xywh.tolist()}).assign(
            id=np.arange(len(home)) + 1,
            area=(xywh[:, 2:].prod(axis=1) * random.uniform(0.4, 0.9, len(home))).round(2),
            iscrowd=(random.random(len(home)) < 0.012).astype(int),
        )

        # Up to four fifths of the detections are shaken copies of objects; the rest are strays.
        image, turn = np.divmod(np.arange(images * per_image), per_image)
        is_copy = turn < np.minimum(0.8 * per_image, 8 * counts[image])
        source = (np.cumsum(counts) - counts)[image] + random.integers(counts[image])
        shake, is_mistaken = random.lognormal(-1.9, 0.8, len(image)), random.random(len(image)) < 0.2
        shaken = random.normal(xywh[source], shake[:, None] * xywh[source][:, [2, 3, 2, 3]]).clip(
            [-np.inf] * 2 + [1, 1]
        )
        logit = random.normal(np.where(is_copy, 2 - 18 * shake - 2 * is_mistaken, -4), 1.2)
        found = {
            "image_id": image + 1,
            "category_id": np.where(is_copy & ~is_mistaken, kind[source], labels(len(image))),
            "bbox": np.where(is_copy[:, None], shaken, scattered(len(image))).round(2).tolist(),
            "score": expit(logit.clip(-7, 9)).round(5),
        }
        names = _photos(folder / "images", images, random)
        content = {
            "info": {},
            "images": [{"id": i, "file_name": name, "width": 640, "height": 480} for i, name in enumerate(names, 1)],
            "categories": [{"id": i, "name": f"class_{i}"} for i in range(1, classes + 1)],
            "annotations": truth.to_dict("records"),
        }
        (folder / "truth.json").write_text(json.dumps(content))
        (folder / "found.json").write_text(json.dumps(pd.DataFrame(found).to_dict("records")))

    folder = _made(name, write)
    return folder / "found.json", folder / "truth.json"


def masks():
    """The boxes of 1,000 images as lobed shapes: polygons in the truth, and 100,000 packed masks in the results.

    MASKS may name a folder with a results.json and a truth.json to be timed in their place.
    """
    from pycocotools import mask

    def write(folder, random):
        turns = np.linspace(0, 2 * np.pi, 24, endpoint=False)
        ring = np.c_[np.cos(turns), np.sin(turns)] * (0.85 + 0.15 * np.sin(5 * turns))[:, None]
        results, truth = (json.loads(path.read_text()) for path in detection(1000))
        for each in (*results, *truth["annotations"]):
            corner, sides = np.reshape(each["bbox"], (2, 2))
            each["segmentation"] = [(corner + sides * (1 + ring) / 2).round(2).ravel().tolist()]
        for each in results:
            rle = mask.frPyObjects(each["segmentation"], *_FRAME[::-1].tolist())[0]
            each["segmentation"] = rle | {"counts": rle["counts"].decode()}
        _photos(folder / "images", 1000, random)
        (folder / "truth.json").write_text(json.dumps(truth))
        (folder / "results.json").write_text(json.dumps(results))

    folder = Path(os.environ.get("MASKS") or _made("masks", write))
    return folder / "results.json", folder / "truth.json"


def large_photos(images=60):
    """Returns the results and the truth of JPEGs of 4,000 × 3,000 pixels, with the grain of a camera's."""

    def write(folder, random):
        results, truth = (json.loads(path.read_text()) for path in detection(images))
        for box in (*results, *truth["annotations"]):
            box["bbox"] = [6.25 * side for side in box["bbox"]]
        (folder / "images").mkdir(parents=True)
        colours = Image.fromarray(random.integers(20, 236, size=(60, 80, 3), dtype=np.uint8)).resize((4000, 3000))
        grain = random.integers(-8, 9, size=(3000, 4000, 1))
        Image.fromarray((np.asarray(colours) + grain).clip(0, 255).astype(np.uint8)).save(
            folder / "photo.jpg", quality=90
        )
        for image in truth["images"]:
            image |= {"width": 4000, "height": 3000}
            (folder / "images" / image["file_name"]).hardlink_to(folder / "photo.jpg")
        (folder / "truth.json").write_text(json.dumps(truth))
        (folder / "results.json").write_text(json.dumps(results))

    folder = _made("large-photos", write)
    return folder / "results.json", folder / "truth.json"


def _photos(folder, count, random):
    """A few of mottled colour, under many names."""
    folder.mkdir(parents=True, exist_ok=True)
    names = [f"{number:06}.jpg" for number in range(count)]
    for number, name in enumerate(names):
        if number < _PHOTOS:
            Image.fromarray(random.integers(256, size=(60, 80, 3), dtype=np.uint8)).resize(_FRAME.tolist()).save(
                folder / name
            )
        else:
            (folder / name).hardlink_to(folder / names[number % _PHOTOS])
    return names
