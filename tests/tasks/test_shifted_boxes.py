import json

import pytest

from tests.files import open_study
from workbench.core.box_fields import BoxFormat


@pytest.mark.parametrize(("shift", "action"), [(40, "move"), (50, "move"), (150, "add")])
def test_a_shifted_box_is_moved_and_not_added_again(tmp_path, shift, action):
    box = {"image_id": 1, "category_id": 1, "bbox": [0, 0, 100, 100]}
    images = [{"id": 1, "file_name": "a.jpg", "width": 400, "height": 400}]
    truth = {
        "images": images,
        "annotations": [box | {"bbox": [shift, 0, 100, 100]}],
        "categories": [{"id": 1, "name": "car"}],
    }
    (tmp_path / "gt.json").write_text(json.dumps(truth))
    (tmp_path / "dt.json").write_text(json.dumps([box | {"score": 0.99}]))
    result = open_study([tmp_path / "dt.json"], truth=tmp_path / "gt.json", box_format=BoxFormat.XYWH).result
    assert [result.review.proposal(item).action for item in result.review.suspects.items] == [action]
