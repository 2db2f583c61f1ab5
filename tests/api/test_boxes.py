import json

import numpy as np
import pytest
from pycocotools import mask
from pycocotools.coco import COCO

from tests.files import PET_DETECTIONS, PETS, coco_results, coco_truth, write, write_label_images, write_pets
from workbench import InputError, evaluate

RESULTS, DATA_SET = coco_results(PET_DETECTIONS), coco_truth(PETS)


def classes(result):
    return list(result.to_dict()["runs"][0]["per_class"])


def pixels(box):
    x, y, width, height = box
    image = np.zeros((100, 200), dtype=np.uint8, order="F")
    image[y : y + height, x : x + width] = 1
    return image


def test_dicts_give_the_numbers_of_their_files(tmp_path):
    found, truth = write_pets(tmp_path)
    of_numpy = [
        {"image_id": np.int64(image), "category_id": np.int32(label), "bbox": np.float32(box), "score": np.array(score)}
        for image, label, box, score in PET_DETECTIONS
    ]
    loaded = COCO(truth)
    for result in (
        evaluate(RESULTS, DATA_SET, images=tmp_path / "images"),
        evaluate(of_numpy, truth),
        evaluate(found, DATA_SET),
        evaluate(loaded.loadRes(str(found)), loaded),
        evaluate(y_true=DATA_SET, y_pred=RESULTS),
        evaluate(y_true=truth, y_score=tuple(RESULTS)),
    ):
        assert result.metrics == evaluate(found, truth).metrics


def test_masks_may_have_their_counts_as_bytes(tmp_path):
    def with_masks(records):
        return [each | {"segmentation": mask.encode(pixels(each["bbox"]))} for each in records]

    given = with_masks(RESULTS), DATA_SET | {"annotations": with_masks(DATA_SET["annotations"])}
    paths = [write(tmp_path, f"{n}.json", json.dumps(each, default=bytes.decode)) for n, each in enumerate(given)]
    assert evaluate(*given, shape="mask").metrics == evaluate(*paths, shape="mask").metrics
    with pytest.raises(InputError, match=r"predictions, box 1: .* array of pixels"):
        evaluate([RESULTS[0] | {"segmentation": pixels([0, 0, 5, 5])}], given[1])


def test_a_dict_of_results_holds_models_whatever_their_names():
    frame = evaluate({"annotations": RESULTS, "images": RESULTS[:1], "finds nothing": []}, DATA_SET).to_frame()
    assert list(frame.index) == ["annotations", "images", "finds nothing"]
    assert frame["ap"].is_monotonic_decreasing
    assert frame["ap"].iloc[-1] == 0
    assert list(evaluate([RESULTS, RESULTS[:1]], DATA_SET).to_frame().index) == ["model-1", "model-2"]


def test_the_data_set_first_gives_a_warning():
    with pytest.warns(UserWarning, match="look swapped"):
        assert evaluate(DATA_SET, RESULTS).metrics == evaluate(RESULTS, DATA_SET).metrics


def test_what_boxes_cannot_have_is_refused():
    with pytest.raises(InputError, match="Boxes have no weights"):
        evaluate(RESULTS, DATA_SET, sample_weight=[1] * 5)
    with pytest.raises(InputError, match="predictions cannot be read as COCO"):
        evaluate([RESULTS[0] | {"score": object()}], DATA_SET)


@pytest.mark.parametrize("names", [["no", "고양이 🐈"], {1: "고양이 🐈", 0: "no"}])
def test_names_serve_boxes_and_label_images(tmp_path, names):
    boxes = [(image, label - 1, *rest) for image, label, *rest in PETS]
    found = [each | {"category_id": each["category_id"] - 1} for each in RESULTS]
    unnamed = coco_truth(boxes) | {"categories": [{"id": 0}, {"id": 1}]}
    assert classes(evaluate(found, unnamed, names=names)) == ["no", "고양이 🐈"]
    folders = write_label_images(tmp_path, [[[0, 1], [1, 1]]], [[[0, 1], [0, 1]]])
    assert classes(evaluate(*folders, names=names)) == ["no", "고양이 🐈"]
