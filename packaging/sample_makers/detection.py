"""Writes the detection sample: pictures, their COCO truth and two trained detectors' results."""

import json
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from random import Random

from PIL import Image

from .boxes import Box
from .canvas import HEIGHT, WIDTH
from .detector import Detector
from .landscapes import LANDSCAPES
from .lighting import FOG, LIGHTINGS, NIGHT
from .scene import Scene, draw_scene
from .signs import SIGN_NAMES

PICTURE_COUNT = 60
TRAINING_COUNT = 36  # more would leave the detector too few errors to show
SAMPLE_SEED, TRAINING_SEED = 1000, 50_000
WITHOUT_SIGNS = {17, 44}
WITH_CROWD = {8, 28, 49}
CATEGORY_IDS = {name: number for number, name in enumerate(SIGN_NAMES, start=1)}


def write_detection_sample(folder: Path) -> None:
    scenes = [training_scene(number) for number in range(TRAINING_COUNT)]
    detectors = {"signs-36.json": Detector(TRAINING_SEED), "signs-18.json": Detector(TRAINING_SEED)}
    for detector, count in zip(detectors.values(), (TRAINING_COUNT, TRAINING_COUNT // 2), strict=True):
        detector.train(scenes[:count])

    (folder / "images").mkdir(parents=True, exist_ok=True)
    images, annotations, results = [], [], {name: [] for name in detectors}
    for image_id in range(1, PICTURE_COUNT + 1):
        scene = sample_scene(image_id)
        path = folder / "images" / f"road_{image_id:02}.jpg"
        path.write_bytes(_jpeg(scene.picture))
        images.append({"id": image_id, "file_name": path.name, "width": WIDTH, "height": HEIGHT})
        for sign in scene.signs:
            record = _record(image_id, sign.name, sign.box)
            area = round(record["bbox"][2] * record["bbox"][3], 2)
            annotations.append({"id": len(annotations) + 1, **record, "area": area, "iscrowd": int(sign.is_crowd)})
        # The detector is given the saved file and nothing else.
        with Image.open(path) as picture:
            for name, detector in detectors.items():
                for found in detector.detect(picture):
                    results[name].append({**_record(image_id, found.name, found.box), "score": round(found.score, 4)})

    truth = {
        "info": {"description": "Synthetic road scenes drawn by packaging/make_samples.py"},
        "images": images,
        "categories": [{"id": number, "name": name} for name, number in CATEGORY_IDS.items()],
        "annotations": annotations,
    }
    for name, content in (("truth.json", truth), *results.items()):
        (folder / name).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8", newline="\n")


def sample_scene(image_id: int) -> Scene:
    return _scene(SAMPLE_SEED, image_id, image_id in WITHOUT_SIGNS, image_id in WITH_CROWD)


def _scene(first_seed: int, number: int, without_signs: bool = False, with_crowd: bool = False) -> Scene:
    seed = first_seed + number
    # The two cycles have coprime lengths, so every landscape appears in every light.
    landscape, lighting = LANDSCAPES[number % len(LANDSCAPES)], LIGHTINGS[number % len(LIGHTINGS)]
    # Dim scenes get fewer signs, so that the picture with the most errors is easy to read.
    most_signs = 5 if lighting in (NIGHT, FOG) else 8
    sign_count = 0 if without_signs else Random(f"count {seed}").randint(3, most_signs)
    return draw_scene(seed, landscape, lighting, sign_count, with_crowd)


def training_scene(number: int) -> Scene:
    scene = _scene(TRAINING_SEED, number)
    # Training pictures get the same compression marks as the pictures that the detector will meet.
    return replace(scene, picture=Image.open(BytesIO(_jpeg(scene.picture))).convert("RGB"))


def _jpeg(picture: Image.Image) -> bytes:
    encoded = BytesIO()
    # Chroma subsampling would smear the red rims of small signs.
    picture.save(encoded, "JPEG", quality=79, subsampling=0, optimize=True)
    return encoded.getvalue()


def _record(image_id: int, name: str, box: Box) -> dict:
    left, top, right, bottom = box
    bbox = [round(float(value), 1) for value in (left, top, right - left, bottom - top)]
    return {"image_id": image_id, "category_id": CATEGORY_IDS[name], "bbox": bbox}
