"""Arrow's quick reading of plain COCO results gives what the general reader gives, or declines the file."""

import json
from unittest.mock import patch

import numpy as np
import pytest

from tests.files import write
from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.readers.detection.formats import coco_plain
from workbench.readers.detection.formats.coco import read_coco
from workbench.utils.progress import no_progress

_RANDOM = np.random.default_rng(0)
RESULTS = [
    {"image_id": 50 - n // 3, "category_id": n % 4, "bbox": (_RANDOM.random(4) * 99).tolist(), "score": 10.0**-n}
    for n in range(60)
]
TEXT = json.dumps(RESULTS)
LAST = json.dumps(RESULTS[-1])


def outcome(path):
    try:
        boxes = read_coco(path, ImportOptions(), no_progress)
    except InputError as error:
        return str(error)
    arrays = (boxes.image, boxes.label, boxes.numbers, boxes.score)
    return boxes.images, boxes.classes, boxes.inventory, boxes.notes, [np.asarray(each).tolist() for each in arrays]


def is_read_quickly(path):
    usual = outcome(path)
    with patch.object(coco_plain, "_WORTH_BYTES", 1000), patch.object(coco_plain, "_PIECE_BYTES", 970):
        assert outcome(path) == usual
        return coco_plain.read_plain_results(path, no_progress) is not None


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        f"\n{TEXT}\r\n",
        TEXT.replace(" ", ""),
        TEXT.replace("}, ", "},\n"),
        json.dumps([dict(reversed(each.items())) for each in RESULTS]),
        json.dumps([each | {"bbox": [1, 2, 3, 4], "score": 1} for each in RESULTS]),
    ],
    ids=range(6),
)
def test_plain_results_are_read_quickly(text, tmp_path):
    assert is_read_quickly(write(tmp_path, "r.json", text))


@pytest.mark.parametrize(
    "change",
    [
        *({"image_id": value} for value in ("7", "}", 7.5, 2**70, None, True)),
        *({"bbox": value} for value in ([1, 2, 3], [1, 2, 3, 4, 5], [1, 2, 3, None], ["1", 2, 3, 4], None, [])),
        *({"score": value} for value in (None, "0.5", float("nan"), float("inf"))),
        {"segmentation": [[0, 0, 9, 9, 0, 9]]},
        {"weight": 2},
    ],
    ids=str,
)
def test_one_unusual_box_sends_the_file_to_the_general_reader(change, tmp_path):
    assert not is_read_quickly(write(tmp_path, "r.json", json.dumps([*RESULTS, RESULTS[0] | change, RESULTS[1]])))


@pytest.mark.parametrize(
    "text",
    [
        TEXT[:-1],
        TEXT + TEXT,
        TEXT[:-1] + ",]",
        *(TEXT.replace(f", {LAST}", gap + LAST) for gap in (" ", "\n", ",,", ", null\n", ", 5, ", ", {}, ")),
        TEXT.replace(LAST, LAST[:-1] + ', "score": 0.5}'),
        TEXT.replace(LAST, LAST[:-1] + ",}"),
        json.dumps(RESULTS, indent=2),
    ],
    ids=range(12),
)
def test_so_does_other_or_damaged_json(text, tmp_path):
    assert not is_read_quickly(write(tmp_path, "r.json", text))
