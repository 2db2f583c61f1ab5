"""Small input files."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from workbench.evaluation.study import Study
from workbench.evaluation.study_notes import study_notes
from workbench.utils.progress import no_progress
from workbench.workspace.opening import open_request
from workbench.workspace.request import Request

SCORED = "y_true,y_score\n1,0.9\n1,0.7\n1,0.3\n0,0.6\n0,0.4\n0,0.2\n0,0.1\n"
THREE_CLASSES = (
    "y_true,prob_a,prob_b,prob_c\n"
    "a,0.7,0.2,0.1\na,0.3,0.6,0.1\na,0.2,0.5,0.3\nb,0.1,0.8,0.1\nc,0.1,0.2,0.7\nc,0.25,0.15,0.6\n"
)
QUANTITIES = "y_true,y_pred\n10.5,11.5\n20.5,18.5\n30.5,31\n40.5,48.5\n"


def write(folder, name, content):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def python(script, folder, **environment):
    done = subprocess.run(
        [sys.executable, "-c", script],
        cwd=folder,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def svg_texts(path):
    return ["".join(text.itertext()) for text in ElementTree.parse(path).iterfind(".//{*}text")]


def evaluate_files(paths, **options):
    return open_study(paths, **options).result


def study_of(folder, text, **options):
    return open_study([write(folder, "p.csv", text)], **options)


def evaluate_text(folder, text, **options):
    return study_of(folder, text, **options).result


def note_codes(result):
    return {note.code for note in (study_notes(result) if isinstance(result, Study) else result.notes)}


def coco_truth(boxes, classes=("cat", "dog"), images=3):
    """From (image id, class id, xywh) or (image id, class id, xywh, more fields)."""
    return {
        "images": [{"id": i, "file_name": f"{i}.png", "width": 200, "height": 100} for i in range(1, images + 1)],
        "categories": [{"id": index, "name": name} for index, name in enumerate(classes, 1)],
        "annotations": [
            {"id": index, "image_id": image, "category_id": label, "bbox": xywh, **dict(*more)}
            for index, (image, label, xywh, *more) in enumerate(boxes, 1)
        ],
    }


def coco_results(boxes):
    keys = ("image_id", "category_id", "bbox", "score")
    return [dict(zip(keys, box, strict=True)) for box in boxes]


# Image 1: a tight hit and a loose one. Image 2: a dog called a cat, a stray box, a miss and a crowd.
PETS = [
    (1, 1, [10, 10, 40, 40]),
    (1, 2, [100, 10, 40, 40]),
    (2, 2, [10, 10, 40, 40]),
    (2, 1, [60, 50, 20, 20]),
    (2, 1, [140, 0, 60, 60], {"iscrowd": 1}),
]
PET_DETECTIONS = [
    (1, 1, [10, 10, 40, 40], 0.9),
    (2, 1, [10, 10, 40, 40], 0.8),
    (1, 2, [100, 10, 40, 24], 0.7),
    (2, 1, [150, 10, 20, 20], 0.6),
    (2, 2, [100, 70, 20, 20], 0.3),
]


def write_pets(folder, classes=("cat", "dog"), photos="images", truths=PETS, detections=PET_DETECTIONS):
    if photos:
        (folder / photos).mkdir(parents=True, exist_ok=True)
        for index in (1, 2, 3):
            Image.new("RGB", (200, 100), (0, 40 * index, 0)).save(folder / photos / f"{index}.png")
    return [
        write(folder, "found.json", coco_results(detections)),
        write(folder, "truth.json", coco_truth(truths, classes)),
    ]


def write_label_images(folder, truths, predictions, suffix=".png"):
    """Returns the folders of the predictions and of the truth. An image is a list of rows, or Pillow's own."""
    for name, images in (("predicted", predictions), ("truth", truths)):
        (folder / name).mkdir(parents=True, exist_ok=True)
        for number, image in enumerate(images):
            picture = image if isinstance(image, Image.Image) else Image.fromarray(np.array(image, dtype=np.uint8))
            picture.save(folder / name / f"{number}{suffix}")
    return [folder / "predicted", folder / "truth"]


def open_study(paths, progress=no_progress, **options):
    """Returns the study of the files, with the options as fields of the state."""
    return open_request(Request.of(paths, **options), progress).study
