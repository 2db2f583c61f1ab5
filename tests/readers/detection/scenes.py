"""One small scene, written in every format."""

import base64
import io
import json
import random
from typing import NamedTuple

import numpy as np
from PIL import Image

from tests.files import write
from workbench.core.inventory import unused_input_notes
from workbench.core.options import ImportOptions
from workbench.readers.opening import read_files
from workbench.utils.progress import no_progress

WIDTH, HEIGHT = 400, 200
CLASSES = ("cat", "dog", "traffic light")
IMAGES = tuple(f"photo.{index}" for index in range(6))


class Box(NamedTuple):
    image: str
    label: str
    x: float
    y: float
    w: float
    h: float
    score: float | None = None

    def numbers(self, layout="xywh", fractions=False):
        x, y, w, h = self[2:6]
        numbers = {"xywh": (x, y, w, h), "xyxy": (x, y, x + w, y + h), "cxcywh": (x + w / 2, y + h / 2, w, h)}[layout]
        return [n / side for n, side in zip(numbers, (WIDTH, HEIGHT) * 2, strict=True)] if fractions else [*numbers]

    @property
    def index(self):
        return CLASSES.index(self.label)

    @property
    def scored(self):
        return {} if self.score is None else {"score": self.score}


def _scene():
    pick = random.Random(1).randint
    return [
        Box(image, label, 130 * column + pick(2, 60), pick(2, 130), pick(30, 60), pick(30, 60))
        for image in IMAGES
        for column, label in enumerate(CLASSES)
    ]


TRUTH = _scene()
FOUND = [box._replace(x=box.x + 1, score=(30 + index) / 50) for index, box in enumerate(TRUTH)]


def read_all(*paths, held=(), **options):
    return read_files(paths, ImportOptions(**options), no_progress, held).runs


def read(*paths, **options):
    return read_all(*paths, **options)[0]


def warned_of(run):
    """Returns the names of the unused input that could change the result."""
    return {item.name for item in run.inventory if item.warning}


def boxes_of(run, boxes):
    scores = boxes.score.tolist() if hasattr(boxes, "score") and run.predictions.has_scores else [None] * len(boxes)
    xywh = np.round(boxes.geometry.bounds * (1 if run.dataset.in_pixels else [WIDTH, HEIGHT] * 2), 6).tolist()
    images = [run.dataset.images.names[index].removesuffix(".png") for index in boxes.image]
    return sorted(
        Box(image, run.dataset.classes[label], *box, score)
        for image, label, box, score in zip(images, boxes.label, xywh, scores, strict=True)
    )


def holds(run, truth=TRUTH, predictions=FOUND):
    return (boxes_of(run, run.dataset.truths), boxes_of(run, run.predictions.detections)) == (
        sorted(truth),
        sorted(predictions),
    )


def notes_of(run):
    return [*run.notes, *unused_input_notes(run.inventory)]


def codes(run):
    return {note.code for note in notes_of(run)}


def by_image(boxes):
    return {image: [box for box in boxes if box.image == image] for image in dict.fromkeys(b.image for b in boxes)}


def png():
    Image.new("L", (WIDTH, HEIGHT)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def photos(folder, names=IMAGES):
    return [write(folder, f"{name}.png", png()) for name in names][0].parent  # noqa: RUF015


def edited(path, change):
    """Lets `change` alter a JSON file's document in place."""
    change(document := json.loads(path.read_text()))
    return write(path.parent, path.name, document)


def with_column(path, name, cell):
    """Adds a column to a CSV file. `cell` gives its value from the row's index."""
    header, *rows = path.read_text().splitlines()
    return write(path.parent, path.name, lines([(header, name), *((row, cell(i)) for i, row in enumerate(rows))], ","))


def names_list(folder, name="classes.txt", classes=CLASSES):
    return write(folder, name, "\n".join(classes) + "\n")


def coco(folder, boxes):
    images = list(by_image(boxes))
    document = {
        "images": [{"id": i, "file_name": f"{n}.png", "width": WIDTH, "height": HEIGHT} for i, n in enumerate(images)],
        "categories": [{"id": index, "name": name} for index, name in enumerate(CLASSES, 1)],
        "annotations": [
            {"image_id": images.index(b.image), "category_id": b.index + 1, "bbox": b.numbers(), **b.scored}
            for b in boxes
        ],
    }
    return write(folder, "coco.json", document)


def results(folder, boxes, ids=(1, 2, 3), layout="xywh"):
    """As Ultralytics writes them, with the file's stem for an id."""
    items = [{"image_id": b.image, "category_id": ids[b.index], "bbox": b.numbers(layout), **b.scored} for b in boxes]
    return write(folder, "results.json", items)


def voc(folder, boxes):
    def tags(**values):
        return "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items())

    for image, own in by_image(boxes).items():
        corners = [dict(zip(("xmin", "ymin", "xmax", "ymax"), box.numbers("xyxy"), strict=True)) for box in own]
        objects = [tags(name=b.label, bndbox=tags(**c), **b.scored) for b, c in zip(own, corners, strict=True)]
        head = tags(owner=tags(name="someone"), filename=f"{image}.png", size=tags(width=WIDTH, height=HEIGHT))
        write(folder, f"{image}.xml", tags(annotation=head + "\n".join(tags(object=each) for each in objects)))
    return folder


def voc_results(folder, boxes, prefix="comp4_det_test_"):
    for label in CLASSES:
        rows = [(box.image, box.score, *box.numbers("xyxy")) for box in boxes if box.label == label]
        write(folder, f"{prefix}{label}.txt", lines(rows))
    return folder


def lines(rows, separator=" "):
    return "".join(separator.join(str(cell) for cell in row if cell is not None) + "\n" for row in rows)


def text(folder, boxes, layout="xywh", fractions=False, numbered=False, score_last=False):
    for image, own in by_image(boxes).items():
        cells = [(b.index if numbered else b.label, b.numbers(layout, fractions), b.score) for b in own]
        write(folder, f"{image}.txt", lines((c, *n, s) if score_last else (c, s, *n) for c, n, s in cells))
    return folder


def bare_yolo(folder, boxes):
    return text(folder, boxes, "cxcywh", fractions=True, numbered=True, score_last=True)


def yolo(folder, boxes):
    names_list(folder)
    return bare_yolo(folder, boxes)


def data_set(folder, boxes, settings="val: ../valid/images\n", labels="valid/labels", names=IMAGES):
    bare_yolo(folder / labels, boxes)
    photos(folder / labels.replace("labels", "images"), names)
    return write(folder, "data.yaml", f"{settings}names: [{', '.join(CLASSES)}]\n")


def cvat(folder, boxes):
    box = '<box label="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}"/>\n'
    images = [
        f'<image name="{image}.png" width="{WIDTH}" height="{HEIGHT}">'
        + "".join(box.format(each.label, *each.numbers("xyxy")) for each in own)
        + "</image>"
        for image, own in by_image(boxes).items()
    ]
    return write(folder, "cvat.xml", f"<annotations><version>1.1</version>{''.join(images)}</annotations>")


def labelme(folder, boxes):
    for image, own in by_image(boxes).items():
        shapes = [
            {"label": b.label, "shape_type": "rectangle", "points": [[b.x + b.w, b.y], [b.x, b.y + b.h]], **b.scored}
            for b in own
        ]
        document = {"shapes": shapes, "imagePath": f"..\\photos\\{image}.png", "imageWidth": WIDTH}
        write(
            folder, f"{image}.json", document | {"imageHeight": HEIGHT, "imageData": base64.b64encode(png()).decode()}
        )
    return folder


def studio_regions(boxes):
    return [
        {
            "type": "rectanglelabels",
            "original_width": WIDTH,
            "original_height": HEIGHT,
            "value": {"rectanglelabels": [box.label]}
            | {k: 100 * n for k, n in zip(("x", "y", "width", "height"), box.numbers(fractions=True), strict=True)},
            **box.scored,
        }
        for box in boxes
    ]


def label_studio(folder, boxes, prefix=""):
    tasks = [
        {
            "data": {"image": f"/data/upload/3/{prefix}{image}.png"},
            "annotations": [{"result": studio_regions(drawn)} for drawn in [[b for b in own if not b.score]] if drawn],
            "predictions": [
                {"result": studio_regions(predictions)} for predictions in [[b for b in own if b.score]] if predictions
            ],
        }
        for image, own in by_image(boxes).items()
    ]
    return write(folder, "studio.json", tasks)


def table(folder, boxes):
    header = ("filename", "width", "height", "class", "xmin", "ymin", "xmax", "ymax", boxes[0].score and "score")
    rows = [(f"{box.image}.png", WIDTH, HEIGHT, box.label, *box.numbers("xyxy"), box.score) for box in boxes]
    return write(folder, "boxes.csv", lines([header, *rows], ","))


def open_images(folder, boxes):
    header = ("ImageID", "LabelName", "Confidence", "XMin", "XMax", "YMin", "YMax")
    rows = [(b.image, b.label, b.score or 1, *np.take(b.numbers("xyxy", True), [0, 2, 1, 3])) for b in boxes]
    return write(folder, "open.csv", lines([header, *rows], ","))


TRUTH_WRITERS = (coco, voc, yolo, data_set, text, cvat, labelme, label_studio, table, open_images)
FOUND_WRITERS = (coco, voc, voc_results, yolo, text, labelme, label_studio, table, open_images)
