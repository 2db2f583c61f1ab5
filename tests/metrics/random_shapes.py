"""Seeded COCO files of masks and of poses, and what pycocotools makes of them."""

from copy import deepcopy

import numpy as np
from pycocotools import mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.files import open_study, write
from workbench.core.keypoints import COCO_SKELETON
from workbench.core.rle import unpacked_runs

WIDTH, HEIGHT, IMAGES = 150, 120, 3


def data_set(annotations, **category):
    return {
        "info": {},
        "images": [{"id": i, "file_name": f"{i}.png", "width": WIDTH, "height": HEIGHT} for i in range(1, IMAGES + 1)],
        "categories": [{"id": key, "name": f"k{key}", **category} for key in (1, 2)],
        "annotations": [{"id": key, **each} for key, each in enumerate(annotations, 1)],
    }


def _place(rng):
    return {"image_id": int(rng.integers(1, IMAGES + 1)), "category_id": int(rng.integers(1, 3))}


def _blob(rng):
    """It may reach past the image."""
    turns = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(3, 9)))
    radii = rng.choice([8, 30, 80]) * rng.uniform(0.7, 1, (len(turns), 1))
    return rng.uniform(0, (WIDTH, HEIGHT)) + radii * np.c_[np.cos(turns), np.sin(turns)]


def _rle(parts):
    return mask.merge(mask.frPyObjects([part.ravel().tolist() for part in parts], HEIGHT, WIDTH))


def _listed(rle):
    return {"size": [HEIGHT, WIDTH], "counts": unpacked_runs([rle["counts"]])[0].tolist()}


def masks(rng, with_boxes):
    """Returns results and a truth. Objects are polygons of one or two parts, and crowds are listed runs."""
    truths, results = [], []
    for _ in range(rng.integers(2, 10)):
        parts, place, is_crowd = [_blob(rng) for _ in range(rng.integers(1, 3))], _place(rng), rng.random() < 0.2
        rle = _rle(parts)
        shape = _listed(rle) if is_crowd else [part.ravel().tolist() for part in parts]
        sizes = {"bbox": mask.toBbox(rle).tolist(), "area": int(mask.area(rle))}
        truths.append({**place, **sizes, "segmentation": shape, "iscrowd": int(is_crowd)})
        for _ in range(rng.integers(1, 4)):
            rle = _rle([part + rng.normal(0, rng.choice([0.3, 2, 9]), part.shape) for part in parts])
            box = {"bbox": mask.toBbox(rle).tolist()} if with_boxes else {}
            shape = {"size": rle["size"], "counts": rle["counts"].decode()}
            own = place if rng.random() < 0.8 else _place(rng)
            results.append({**own, **box, "segmentation": shape, "score": round(rng.random(), 1)})
    return results, data_set(truths)


def poses(rng, with_boxes):
    """Returns results and a truth of 17 points. Some people have no labelled point, and some are crowds."""
    truths, results = [], []
    for number in range(rng.integers(2, 10)):
        side, place = rng.choice([25, 60, 130]), _place(rng)
        corner = rng.uniform(0, 60, 2)
        points = corner + rng.uniform(0, side, (17, 2))
        flags = rng.integers(3, size=17) * (rng.random() < 0.75) | (number == 0)
        truths.append(
            place
            | {"keypoints": np.c_[points * (flags > 0)[:, None], flags].ravel().tolist(), "area": 0.6 * side**2}
            | {"num_keypoints": int((flags > 0).sum()), "bbox": [*corner.tolist(), int(side), int(side)]}
            | {"iscrowd": int(rng.random() < 0.15)}
        )
        for _ in range(rng.choice([1, 2, 25], p=[0.5, 0.4, 0.1])):
            moved = points + rng.normal(0, side * rng.choice([0.01, 0.06, 0.3]), points.shape)
            box = {"bbox": truths[-1]["bbox"]} if with_boxes else {}
            numbers = np.c_[moved, rng.random(17)].ravel().tolist()
            results.append({**place, **box, "keypoints": numbers, "score": round(rng.random(), 1)})
    return results, data_set(truths, keypoints=list(COCO_SKELETON.names), skeleton=[[1, 2], [2, 99]])


def pycocotools_stats(results, truth, kind):
    annotations = COCO()
    annotations.dataset = deepcopy(truth)
    annotations.createIndex()
    scorer = COCOeval(annotations, annotations.loadRes(deepcopy(results)), kind)
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    return [None if value < 0 else value for value in scorer.stats.tolist()]


def study_of_coco(folder, results, truth, **options):
    return open_study([write(folder, "found.json", results)], truth=write(folder, "truth.json", truth), **options)
