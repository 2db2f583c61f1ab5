"""The truth's further fields become columns of its images and objects."""

import math

import pytest

from tests.files import coco_results, coco_truth, write
from tests.readers.detection.scenes import read, read_all, warned_of

BOX = [10, 10, 40, 40]
FOUND = "filename,class,score,xmin,ymin,xmax,ymax,mood\na.jpg,car,0.9,10,10,50,50,calm\n"


def values(features):
    return {
        each.name: [None if math.isnan(v) else each.labels[int(v)] if each.labels else v for v in each.values.tolist()]
        for each in features
    }


def columns(folder, name, content):
    run = read(write(folder, "found.csv", FOUND), truth=write(folder, name, content))
    return values(run.dataset.image_columns), values(run.dataset.object_columns), run


def coco_run(folder, of_images, of_objects):
    truth = coco_truth([(1, 1, BOX, each) for each in of_objects], images=len(of_images))
    truth["images"] = [image | more for image, more in zip(truth["images"], of_images, strict=True)][::-1]
    return read(write(folder, "found.json", coco_results([(1, 1, BOX, 0.9)])), write(folder, "truth.json", truth))


def test_coco_fields_follow_the_images_into_their_order(tmp_path):
    plain = {"license": 1, "coco_url": "http://host/1.jpg", "flickr_url": "", "video_id": 7}
    first = {"light": "day", "date_captured": "1970-01-02T00:00:00+00:00", "extra": {"name": "a.jpg", "speed": 3}}
    second = {"light": "night", "date_captured": "", "tags": ["a"], "page": "https://host/2"}
    drawn = [
        {"attributes": {"occluded": flag, "rotation": 0.0, "track_id": 4}, "segmentation": []} for flag in (True, False)
    ]
    run = coco_run(tmp_path, [plain | first, plain | second], drawn)
    assert values(run.dataset.image_columns) == {
        "light": ["day", "night"],
        "date_captured": [86400, None],
        "speed": [3, None],
    }
    assert [each.name for each in run.dataset.image_columns if each.is_date] == ["date_captured"]
    assert values(run.dataset.object_columns) == {"occluded": ["true", "false"]}
    assert {item.name for item in run.inventory if item.role == "column to slice by"} == {
        *("images.light", "images.date_captured", "images.extra.speed", "annotations.attributes.occluded")
    }


def test_names_are_unique_and_none_is_a_derived_column_s(tmp_path):
    of_object = {"light": 1, "kind": "a", "attributes": {"Kind": "b", "size": "L"}}
    dataset = coco_run(tmp_path, [{"Size": 2, "Light": "day", "area": "north"}], [of_object]).dataset
    assert set(values(dataset.image_columns)) == {"image_Size", "Light", "image_area"}
    assert set(values(dataset.object_columns)) == {"object_light", "kind", "attributes_Kind", "object_size"}


def test_a_late_field_keeps_its_place_and_one_that_may_matter_its_warning(tmp_path):
    run = coco_run(tmp_path, [{}], [{}] * 2100 + [{"depth": 2.5, "ignore": 1}] + [{}] * 2000 + [{"depth": 4}])
    depth = values(run.dataset.object_columns)["depth"]
    assert {place: each for place, each in enumerate(depth) if each} == {2100: 2.5, 4101: 4}
    assert warned_of(run) == {"annotations.ignore"}


def test_voc_flags_pose_and_added_attributes(tmp_path):
    box = "<bndbox><xmin>10</xmin><ymin>10</ymin><xmax>50</xmax><ymax>50</ymax></bndbox>"
    added = "<attributes><attribute><name>parked</name><value>True</value></attribute></attributes>"
    content = f"""<annotation><filename>a.jpg</filename>
        <object><name>car</name><pose>Left</pose><truncated>1</truncated><difficult>0</difficult>{box}
            <part><name>door</name>{box}</part></object>
        <object><name>car</name><truncated>0</truncated><occluded>1</occluded><difficult>1</difficult>{box}{added}</object>
    </annotation>"""
    assert columns(tmp_path, "a.xml", content)[:2] == (
        {},
        {
            "pose": ["Left", None],
            "truncated": ["true", "false"],
            "difficult": ["false", "true"],
            "occluded": [None, "true"],
            "parked": [None, "true"],
        },
    )


def test_cvat_attributes_and_tags(tmp_path):
    content = """<annotations><version>1.1</version>
      <image id="0" name="b.jpg" width="99" height="99">
        <tag label="night" source="manual"><attribute name="lamps">3</attribute></tag>
        <box label="car" source="manual" occluded="1" xtl="1" ytl="1" xbr="9" ybr="9" z_order="0">
          <attribute name="colour">red</attribute></box></image>
      <image id="1" name="a.jpg" width="99" height="99">
        <points label="car" source="manual" occluded="1" points="1,1" z_order="0"/>
        <polygon label="car" source="auto" occluded="0" points="10,10;50,10;50,50" z_order="0">
          <attribute name="colour">__undefined__</attribute></polygon></image>
    </annotations>"""
    assert columns(tmp_path, "annotations.xml", content)[:2] == (
        {"night": ["false", "true"], "lamps": [None, 3]},
        {"source": ["manual", "auto"], "occluded": ["true", "false"], "colour": ["red", None]},
    )


PLACE = {"x": 10, "y": 10, "width": 40, "height": 40, "rotation": 0}
SIZES = {"original_width": 100, "original_height": 100}


def test_label_studio_choices_and_task_data(tmp_path):
    result = [
        {"id": "r2", "type": "choices", "from_name": "state", "value": PLACE | {"choices": ["parked"]}, **SIZES},
        *(
            {
                "id": key,
                "type": "rectanglelabels",
                "from_name": "label",
                "value": PLACE | {"rectanglelabels": ["car"]},
                **SIZES,
            }
            for key in ("r1", "r2")
        ),
        {"id": "c", "type": "choices", "from_name": "weather", "value": {"choices": ["rain", "fog"]}},
    ]
    task = {"id": 1, "data": {"image": "/data/upload/1/a.jpg", "site": "port"}, "annotations": [{"result": result}]}
    assert columns(tmp_path, "export.json", [task])[:2] == (
        {"weather": ["fog, rain"], "site": ["port"]},
        {"state": [None, "parked"]},
    )


def test_label_studio_s_short_export_without_its_bookkeeping(tmp_path):
    task = {"image": "/data/upload/1/a.jpg", "id": 1, "label": [PLACE | SIZES | {"rectanglelabels": ["car"]}]}
    task |= {
        "weather": {"choices": ["rain", "fog"]},
        "light": "day",
        "annotator": 1,
        "annotation_id": 5,
        "lead_time": 4.2,
    }
    assert columns(tmp_path, "export.json", [task])[:2] == ({"weather": ["fog, rain"], "light": ["day"]}, {})


def test_labelme_flags(tmp_path):
    shape = {"label": "car", "points": [[10, 10], [50, 50]], "group_id": None, "shape_type": "rectangle"}
    shapes = [shape | {"flags": {}}, shape | {"flags": {"parked": True}}]
    content = {"version": "5.4.1", "flags": {"night": False}, "shapes": shapes, "imagePath": "a.jpg", "imageData": None}
    assert columns(tmp_path, "a.json", content)[:2] == ({"night": ["false"]}, {"parked": [None, "true"]})


def test_a_column_of_a_table_describes_images_if_it_is_constant_on_each(tmp_path):
    content = """filename,class,class_id,xmin,ymin,xmax,ymax,camera,metres,occluded,box_id
c.jpg,,,,,,,top,,,
b.jpg,car,0,1,1,9,9,rear,5,1,1
a.jpg,car,0,10,10,50,50,front,6,0,2
a.jpg,car,0,60,60,70,70,front,7,0,3
"""
    assert columns(tmp_path, "truth.csv", content)[:2] == (
        {"camera": ["front", "rear", "top"]},
        {"metres": [5, 6, 7], "occluded": ["true", "false", "false"]},
    )


def test_an_image_that_only_the_predictions_have_has_no_values(tmp_path):
    truth = write(tmp_path, "truth.csv", "filename,class,xmin,ymin,xmax,ymax,camera\na.jpg,car,10,10,50,50,front\n")
    run = read(write(tmp_path, "found.csv", FOUND + "0.jpg,car,0.5,1,1,5,5,wild\n"), truth=truth)
    assert values(run.dataset.image_columns) == {"camera": [None, "front"]}


@pytest.mark.parametrize(("light", "is_equal"), [("day", True), ("night", False)])
def test_datasets_are_equal_only_with_equal_columns(light, is_equal, tmp_path):
    first, second = (coco_run(tmp_path, [{"light": each}, {}], [{}]).dataset for each in ("day", light))
    assert first.equals(second) is is_equal


def test_models_on_one_truth_share_its_columns(tmp_path):
    coco_run(tmp_path, [{"light": "day"}, {}], [{"depth": 1}, {}])
    other = write(tmp_path, "other.json", coco_results([(1, 1, BOX, 0.5)]))
    first, second = read_all(tmp_path / "found.json", other, truth=tmp_path / "truth.json")
    assert first.dataset is second.dataset
