"""Rows and shapes that are more than a class and an upright box."""

import pytest

from tests.files import evaluate_files, write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, codes, edited, holds, lines, read, warned_of
from workbench.core.box_fields import BoxFormat
from workbench.core.errors import InputError

UNSCORED = [box._replace(score=None) for box in FOUND]


@pytest.fixture
def truth(tmp_path):
    return scenes.coco(tmp_path, TRUTH)


@pytest.fixture
def predictions(tmp_path):
    return scenes.table(tmp_path, FOUND)


def csv(folder, header, cells):
    rows = [(box.image, box.label, box.score, *cells(*box.numbers("xyxy"))) for box in FOUND]
    return write(folder, "found.csv", lines([("filename,class,score", header), *rows], ","))


@pytest.mark.parametrize("header", ["x0,y0,x1,y1", "x1,y1,x2,y2"])
def test_two_corners_are_numbered_from_0_or_1(header, truth, tmp_path):
    assert holds(read(csv(tmp_path, header, lambda *corners: corners), truth))


@pytest.mark.parametrize("header", ["x0,y0,x1,y1,x2,y2,x3,y3", "x1,y1,x2,y2,x3,y3,x4,y4"])
def test_four_corners_give_the_box_around_them(header, truth, tmp_path):
    run = read(csv(tmp_path, header, lambda a, b, c, d: (a + 5, b, c, b + 5, c - 5, d, a, d - 5)), truth)
    assert (holds(run), codes(run)) == (True, {"shapes-boxed"})


@pytest.mark.parametrize("separator", [" ", ";"])
def test_one_cell_may_hold_all_the_boxes_of_an_image(separator, truth, tmp_path):
    rows = [
        (image, separator.join(" ".join(map(str, (b.index + 1, b.score, *b.numbers()))) for b in own))
        for image, own in scenes.by_image(FOUND[3:]).items()
    ]
    predictions = write(tmp_path, "found.csv", lines([("image_id", "PredictionString"), ("photo.0", ""), *rows], ","))
    assert holds(read(predictions, truth), predictions=FOUND[3:])


def test_a_pipeline_s_records_are_boxes_and_need_their_images(truth, tmp_path):
    sides = ("xmin", "ymin", "xmax", "ymax")
    records = [
        {"score": b.score, "label": b.label, "box": dict(zip(sides, b.numbers("xyxy"), strict=True))} for b in FOUND
    ]
    with pytest.raises(InputError, match="no column names their image"):
        read(write(tmp_path, "found.json", records), truth)
    named = [record | {"filename": box.image} for record, box in zip(records, FOUND, strict=True)]
    assert holds(read(write(tmp_path, "found.json", named), truth))


def test_cvat_s_rotation_in_coco_turns_the_box_about_its_centre(truth, predictions):
    turned = {"bbox": [60, 90, 80, 20], "attributes": {"rotation": 90.0}}
    run = read(predictions, edited(truth, lambda document: document["annotations"][0].update(turned)))
    assert run.dataset.truths.geometry.bounds[0] == pytest.approx([90, 60, 20, 80])


def cvat_truths(folder, predictions, shape):
    image = f'<image name="photo.0.png" width="400" height="200">{shape}</image>'
    return read(predictions, write(folder, "cvat.xml", f"<annotations>{image}</annotations>")).dataset.truths


def test_a_turned_ellipse_gives_the_box_that_touches_it(predictions, tmp_path):
    truths = cvat_truths(
        tmp_path, predictions, '<ellipse label="cat" cx="100" cy="100" rx="70" ry="10" rotation="45"/>'
    )
    assert truths.geometry.bounds[0] == pytest.approx([50, 50, 100, 100])


@pytest.mark.parametrize("name", ["iscrowd", "is_crowd", "crowd"])
def test_a_cvat_attribute_marks_a_crowd(name, predictions, tmp_path):
    box = '<box label="cat" xtl="1" ytl="1" xbr="9" ybr="9"><attribute name="{}">{}</attribute></box>'
    truths = cvat_truths(tmp_path, predictions, box.format(name, "true") + box.format(name, "false"))
    assert truths.crowd.tolist() == [True, False]


def test_labelme_s_shapes_of_one_label_and_group_are_one_object(predictions, tmp_path):
    shapes = [
        {"label": label, "group_id": group, "shape_type": "rectangle", "points": [[x, 10], [x + 10, 30]]}
        for label, group, x in [("cat", 0, 0), ("cat", 0, 40), ("dog", 0, 80), ("cat", None, 100), ("cat", None, 120)]
    ]
    truth = write(tmp_path, "drawn/photo.0.json", {"shapes": shapes, "imagePath": "photo.0.png"})
    assert read(predictions, truth.parent).dataset.truths.geometry.bounds[:, ::2].tolist() == [
        [0, 50],
        [80, 10],
        [100, 10],
        [120, 10],
    ]


def test_json_min_joins_a_rectangle_to_its_label_and_leaves_out_unannotated_tasks(predictions, tmp_path):
    size = {"original_width": 400, "original_height": 200}
    shape = {"x": 10, "y": 10, "width": 10, "height": 20, **size}
    tasks = [
        {"image": "photo.0.png", "annotation_id": 1, "box": [shape], "label": [shape | {"labels": ["cat"]}]},
        {"image": "photo.1.png", "annotation_id": None},
        {"image": "photo.2.png", "annotation_id": 2},
    ]
    run = read(predictions, write(tmp_path, "min.json", tasks))
    assert scenes.boxes_of(run, run.dataset.truths) == [scenes.Box("photo.0", "cat", 40, 20, 40, 40)]
    assert list(run.dataset.images.names) == ["photo.0.png", "photo.2.png"]


def yolo_rows(folder, boxes, ending):
    for image, own in scenes.by_image(boxes).items():
        rows = [(box.index, *box.numbers("cxcywh", True), *ending(box)) for box in own]
        write(folder, f"{image}.txt", lines(rows))
    return folder


def pose(points, per_point):
    def ending(box):
        x, y, w, h = box.numbers(fractions=True)
        spread = [(x + w * i / (points - 1), y + h * (i % 2), 0.9 if box.score else 2) for i in range(points)]
        return (*(number for point in spread for number in point[:per_point]), box.score)

    return ending


@pytest.mark.parametrize("shape", [(17, 3), (12, 2), (4, 3), (2, 2)])
@pytest.mark.parametrize("given", ["data.yaml", "valid/labels"])
def test_poses_are_scored_by_their_boxes(shape, given, tmp_path):
    scenes.data_set(tmp_path / "set", TRUTH, f"val: valid/images\nkpt_shape: {list(shape)}\n")
    yolo_rows(tmp_path / "set/valid/labels", TRUTH, pose(*shape))
    run = read(yolo_rows(tmp_path / "out/found", FOUND, pose(*shape)), truth=tmp_path / "set" / given)
    assert (holds(run), warned_of(run)) == (True, {"keypoints"})


def test_a_track_id_is_never_a_score(tmp_path):
    truth = scenes.data_set(tmp_path / "set", TRUTH)
    run = read(yolo_rows(tmp_path / "a", FOUND, lambda box: (box.score, box.index + 1)), truth=truth)
    assert (holds(run), warned_of(run)) == (True, set())
    run = read(yolo_rows(tmp_path / "b", FOUND, lambda box: (box.index + 1,)), truth=truth)
    assert (holds(run, predictions=UNSCORED), warned_of(run)) == (True, {"track id"})


def test_a_number_of_classes_may_stand_for_their_names(tmp_path):
    truth = write(scenes.data_set(tmp_path / "set", TRUTH).parent, "data.yaml", "val: valid/images\nnc: 3\n")
    result = evaluate_files([scenes.bare_yolo(tmp_path / "found", FOUND)], truth=truth)
    assert (len(result.run.dataset.classes), result.metrics["ap50"]) == (3, pytest.approx(1))


@pytest.mark.parametrize("swap", [(2, 1, 0, 3), (0, 3, 2, 1), (2, 3, 0, 1)])
def test_a_box_with_swapped_corners_is_false_in_ap_and_in_the_counts(swap, tmp_path):
    corners = [10, 10, 50, 50]
    header = ("filename", "class", "xmin", "ymin", "xmax", "ymax")
    truth = write(tmp_path, "truth.csv", lines([header, ("a", "cat", *corners)], ","))
    rows = [(*header, "score"), ("a", "cat", *(corners[i] for i in swap), 0.9), ("a", "cat", *corners, 0.8)]
    paths = [write(tmp_path, "found.csv", lines(rows, ",")), truth]
    metrics = evaluate_files(paths, threshold=0, box_format=BoxFormat.XYXY).metrics
    assert (metrics["tp"], metrics["fp"], metrics["ap"]) == (1, 1, pytest.approx(0.5))


@pytest.mark.parametrize("kpt_shape", ["", "kpt_shape: [2, 2]\n"])
def test_short_poses_are_told_from_polygons_by_a_truth_of_boxes(kpt_shape, tmp_path):
    truth = scenes.data_set(tmp_path / "set", TRUTH, f"val: valid/images\n{kpt_shape}")
    for image, boxes in scenes.by_image(FOUND).items():
        rows = [(box.index, *box.numbers("cxcywh", True), *box.numbers("xyxy", True), box.score) for box in boxes]
        write(tmp_path, f"found/{image}.txt", lines(rows))
    run = read(tmp_path / "found", truth=truth)
    assert (holds(run), "fields-guessed" in scenes.codes(run)) == (True, not kpt_shape)
