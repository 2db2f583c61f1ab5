"""Images keep their identity, and what is irrelevant changes no number."""

import random
import unicodedata

import pytest

from tests.files import evaluate_files, write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, IMAGES, TRUTH, edited, holds, lines, read, with_column


def renamed(boxes, names):
    return [box._replace(image=names[IMAGES.index(box.image)]) for box in boxes]


def joins_in_order(run):
    return run.predictions.detections.image.tolist() == run.dataset.truths.image.tolist() and len(
        run.dataset.images.names
    ) == len(IMAGES)


@pytest.mark.parametrize(
    "ids",
    [[2**63 + step for step in range(6)], [2**53 + step for step in range(6)], ["7", "07", "007", "1", "01", "0"]],
)
def test_ids_that_nearly_agree_stay_apart(ids, tmp_path):
    def number(document):
        for image in document["images"]:
            image["id"] = ids[image["id"]]
        for box in document["annotations"]:
            box["image_id"] = ids[box["image_id"]]

    truth = edited(scenes.coco(tmp_path, TRUTH), number)
    rows = [(box.image, box.label, box.score, *box.numbers("xyxy")) for box in renamed(FOUND, ids)]
    table = write(tmp_path, "found.csv", lines([("image_id,class,score,xmin,ymin,xmax,ymax",), *rows], ","))
    assert holds(read(table, truth))
    assert holds(read(scenes.results(tmp_path, renamed(FOUND, ids)), truth))


def test_unicode_forms_of_a_name_join(tmp_path):
    names = [f"사진é{index}" for index in range(6)]
    predictions = scenes.table(tmp_path, renamed(FOUND, [unicodedata.normalize("NFD", name) for name in names]))
    assert joins_in_order(read(predictions, scenes.coco(tmp_path, renamed(TRUTH, names))))


@pytest.mark.parametrize("root", ["/home/ann/data/", "D:\\data\\"])
def test_another_machine_s_paths_join_by_their_longest_tail(root, tmp_path):
    names = [f"{site}/{camera}/1" for site in ("north", "south") for camera in "abc"]
    predictions = scenes.table(tmp_path, renamed(FOUND, [root + name.replace("/", root[-1]) for name in names]))
    assert joins_in_order(
        read(predictions, scenes.coco(tmp_path, renamed(TRUTH, [f"/mnt/set/{name}" for name in names])))
    )


def test_labels_in_subfolders_join_by_their_folder_too(tmp_path):
    names = [f"{camera}/{frame}" for camera in "ab" for frame in range(3)]
    scenes.bare_yolo(tmp_path / "set/labels/val", renamed(TRUTH, names))
    scenes.photos(tmp_path / "set/images/val", names)
    truth = write(tmp_path, "set/data.yaml", "val: images/val\nnames: [cat, dog, traffic light]\n")
    run = read(scenes.bare_yolo(tmp_path / "found", renamed(FOUND, names)), truth=truth)
    assert holds(run, renamed(TRUTH, names), renamed(FOUND, names))


def imperfect(rng):
    """Returns detections with misses, duplicates, loose boxes and wrong classes. No two scores are tied."""
    boxes = rng.choices(FOUND, k=30)
    return [
        box._replace(
            x=box.x + rng.choice([0, 0, 1, 3, 20]),
            label=rng.choice([box.label] * 6 + ["cat"]),
            score=score / 1000,
        )
        for box, score in zip(boxes, rng.sample(range(1, 1000), len(boxes)), strict=True)
    ]


def data_set(folder, boxes):
    return scenes.data_set(folder, boxes, names=list(scenes.by_image(boxes)))


def numbers(predictions, truth):
    metrics = evaluate_files([predictions], truth=truth, threshold=0.3).metrics
    assert 0 < metrics["ap"] < 1
    return metrics


@pytest.mark.parametrize("write_truth", [scenes.coco, scenes.voc, data_set, scenes.table])
@pytest.mark.parametrize("write_found", [scenes.coco, scenes.table, scenes.yolo])
def test_shuffling_rows_and_renaming_files_change_no_number(write_truth, write_found, tmp_path, request):
    rng = random.Random(request.node.name)
    predictions = imperfect(rng)
    expected = numbers(scenes.table(tmp_path / "a", predictions), scenes.coco(tmp_path / "b", TRUTH))
    names = rng.sample(["license", "README", "val", "test", "names", "truth", "pred", "007", "7", "사진"], 6)
    predictions, truth = (renamed(rng.sample(boxes, len(boxes)), names) for boxes in (predictions, TRUTH))
    paths = write_found(tmp_path / "c/in", predictions), write_truth(tmp_path / "d/in", truth)
    stems = rng.sample(["truth", "predictions", "labels_2", "old_valid", "x"], 2)
    paths = [path.rename(path.with_stem(stem)) for path, stem in zip(paths, stems, strict=True)]
    assert numbers(*paths) == pytest.approx(expected)


@pytest.mark.parametrize("name", ["camera", "id", "index", "area", "time", "notes", "x", "w", "frame_rate", "source"])
def test_an_irrelevant_column_or_field_changes_no_number(name, tmp_path):
    rng = random.Random(name)
    boxes = imperfect(rng)
    predictions, truth = scenes.table(tmp_path / "a", boxes), scenes.table(tmp_path / "b", TRUTH)
    expected = numbers(predictions, truth)
    assert numbers(
        *(with_column(path, name, lambda row: rng.randrange(99)) for path in (predictions, truth))
    ) == pytest.approx(expected)
    results = edited(scenes.results(tmp_path, boxes), lambda items: [each.update({name: 5}) for each in items])
    assert numbers(results, scenes.coco(tmp_path, TRUTH)) == pytest.approx(expected)
