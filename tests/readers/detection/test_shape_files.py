"""Which shape is scored, the formats that hold shapes, and what is refused."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

from tests.files import evaluate_files, note_codes, open_study, write
from tests.metrics import random_shapes
from tests.metrics.random_shapes import HEIGHT, WIDTH, data_set, study_of_coco
from workbench.core.corrections import Action, Correction, corrections_json, read_corrections
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.options import ClassIds, ImportOptions
from workbench.core.remedies import OptionValue
from workbench.core.rle import encoded
from workbench.core.rotated_boxes import turned_corners
from workbench.evaluation.option_labels import offer_in
from workbench.evaluation.results.review import Verdict
from workbench.evaluation.selection import FALSE_POSITIVES, BoxSelection
from workbench.export.figures import describe_figure
from workbench.export.truth.hand_back import export_truth
from workbench.figures.view import View
from workbench.tasks.detection.reasons import reason
from workbench.utils.progress import no_progress

SQUARE = [[10, 10, 50, 10, 50, 50, 10, 50]]
PLACE = {"image_id": 1, "category_id": 1}
RLE = {"size": [HEIGHT, WIDTH], "counts": encoded(np.ones((40, 40), bool), 10, 10, HEIGHT, WIDTH).decode()}
TRUTH = data_set([{**PLACE, "bbox": [10, 10, 40, 40], "segmentation": SQUARE}])
# A box of 80 by 12 around 50, 50, turned clockwise by 30 degrees.
CORNERS = turned_corners(np.array([(50, 50, 80, 12, np.radians(30))]))[0]


def words(numbers):
    return " ".join(map(str, np.ravel(numbers).tolist()))


def scored(folder, shape_of_result, truth=TRUTH, **options):
    return study_of_coco(folder, [{**PLACE, "score": 0.9, **shape_of_result}], truth, **options).result


def test_boxes_stay_the_default_and_offer_the_masks(tmp_path):
    result = scored(tmp_path, {"bbox": [10, 10, 40, 40], "segmentation": RLE})
    offers = [offer_in(note.remedies) for note in result.notes if offer_in(note.remedies)]
    assert (result.objects.shape, offers) == (Shape.BOX, [OptionValue("shape", "mask")])
    chosen = scored(tmp_path, {"bbox": [10, 10, 40, 40], "segmentation": RLE}, shape=Shape.MASK)
    assert note_codes(chosen) <= {"undefined-metric", "threshold-guessed"}


def test_masks_without_boxes_are_scored_as_masks_unless_the_truth_has_none(tmp_path):
    assert scored(tmp_path, {"segmentation": RLE}).objects.shape is Shape.MASK
    boxed = data_set([{**PLACE, "bbox": [10, 10, 40, 40], "segmentation": []}])
    result = scored(tmp_path, {"segmentation": RLE}, boxed)
    assert (result.objects.shape, result.metrics["ap"], "shapes-boxed" in note_codes(result)) == (Shape.BOX, 1, True)
    with pytest.raises(InputError, match=r"truth\.json has no masks"):
        scored(tmp_path, {"segmentation": RLE}, boxed, shape=Shape.MASK)


@pytest.mark.parametrize(
    ("segmentation", "cause"),
    [
        (RLE | {"counts": RLE["counts"][:-3]}, "runs cover"),
        (RLE | {"counts": RLE["counts"] + "o"}, "not valid"),
        (RLE | {"counts": ""}, "not valid"),
        (RLE | {"counts": "é"}, "not valid"),
        (RLE | {"counts": "o" * 40 + "0"}, "not valid"),
        (RLE | {"counts": [HEIGHT * WIDTH + 5, -5]}, "not valid"),
        (RLE | {"counts": [3, 4]}, "runs cover 7 pixels"),
        (RLE | {"size": [WIDTH, HEIGHT]}, "size is 120 × 150"),
        ({"size": [10**6, 10**6], "counts": "0"}, "size"),
        ({"counts": "0"}, "size"),
        ([[0, 0, 1e9, 0, 5, 5]], "longer than the limit"),
        ([[0, 0, 9, 0, 5, 5, 1]], "7 numbers"),
    ],
)
@pytest.mark.parametrize("box", [{}, {"bbox": [10, 10, 40, 40]}], ids=["alone", "with a box"])
def test_an_unsound_mask_is_refused(segmentation, cause, box, tmp_path):
    with pytest.raises(InputError, match=cause):
        scored(tmp_path, {"segmentation": segmentation, **box}, shape=Shape.MASK)


def test_short_parts_and_objects_without_masks_are_noted(tmp_path):
    truth = data_set(
        [
            {**PLACE, "bbox": [10, 10, 40, 40], "segmentation": [[1, 1, 5, 5], *SQUARE]},
            {**PLACE, "bbox": [70, 70, 20, 20], "segmentation": []},
        ]
    )
    result = scored(tmp_path, {"segmentation": RLE}, truth)
    assert result.metrics["ap"] == pytest.approx(1)
    assert {"polygons-dropped", "masks-missing"} <= note_codes(result)


def cvat(folder, shape):
    image = f'<image name="1.png" width="{WIDTH}" height="{HEIGHT}">{shape}</image>'
    return write(folder, "cvat.xml", f"<annotations>{image}</annotations>")


def labelme(folder, kind, points):
    shapes = [{"label": "k1", "shape_type": kind, "points": np.reshape(points, (-1, 2)).tolist()}]
    return write(folder, "drawn/1.json", {"shapes": shapes, "imageWidth": WIDTH, "imageHeight": HEIGHT}).parent


def label_studio(folder, kind, value):
    size = {"original_width": WIDTH, "original_height": HEIGHT}
    region = {"type": kind, "value": value | {kind: ["k1"]}, **size}
    return write(folder, "studio.json", [{"data": {"image": "1.png"}, "annotations": [{"result": [region]}]}])


def yolo(folder, points):
    write(folder, "set/labels/1.txt", f"0 {words(np.reshape(points, (-1, 2)) / (WIDTH, HEIGHT))}\n")
    (folder / "set/images").mkdir()
    Image.new("RGB", (WIDTH, HEIGHT)).save(folder / "set/images/1.png")
    return write(folder, "set/data.yaml", "val: images\nnames: [k1]\n")


def against(folder, truth, shape_of_result, **options):
    found = data_set([{**PLACE, "score": 0.9, **shape_of_result}])
    found["images"] = found["images"][:1]
    result = evaluate_files([write(folder, "found.json", found)], truth=truth, **options)
    return result.objects.shape, float(result.items.boxes.iou(np.array([0]))[0])


L_SHAPE = [(10, 10), (13, 10), (13, 11), (11, 11), (11, 12), (10, 12)]


@pytest.mark.parametrize(
    "write_truth",
    [
        partial(cvat, shape='<mask label="k1" left="10" top="10" width="3" height="2" rle="0, 4, 2"/>'),
        partial(cvat, shape=f'<polygon label="k1" points="{";".join(f"{x},{y}" for x, y in L_SHAPE)}"/>'),
        partial(labelme, kind="polygon", points=L_SHAPE),
        partial(
            label_studio, kind="polygonlabels", value={"points": (100 * np.divide(L_SHAPE, (WIDTH, HEIGHT))).tolist()}
        ),
        partial(yolo, points=L_SHAPE),
    ],
    ids=["CVAT mask", "CVAT polygon", "LabelMe", "Label Studio", "YOLO"],
)
def test_every_format_s_mask_has_the_same_pixels(write_truth, tmp_path):
    counts = encoded(np.array([[1, 1, 1], [1, 0, 0]], bool), 10, 10, HEIGHT, WIDTH).decode()
    assert against(tmp_path, write_truth(tmp_path), {"segmentation": RLE | {"counts": counts}}) == (Shape.MASK, 1)


def test_the_polygons_of_a_group_in_cvat_are_one_object(tmp_path):
    parts = "".join(
        f'<polygon label="k1" group_id="3" points="{left},10;{left + 20},10;{left + 20},50;{left},50"/>'
        for left in (10, 30)
    )
    assert against(tmp_path, cvat(tmp_path, parts), {"segmentation": RLE}) == (Shape.MASK, 1)


def test_a_task_of_label_studio_with_two_images_has_each_region_on_its_own(tmp_path):
    def region(image, x):
        value = {"x": x, "y": 0, "width": 10, "height": 10, "rectanglelabels": ["k1"]}
        return {"to_name": image, "value": value, "original_width": 100, "original_height": 100}

    regions = [region("right", 50), region("left", 20)]
    task = {"data": {"left": "a.png", "right": "b.png"}, "annotations": [{"result": regions}]}
    found = write(
        tmp_path, "found.csv", "image,class,xmin,ymin,xmax,ymax,score\na.png,k1,20,0,30,10,1\nb.png,k1,50,0,60,10,1"
    )
    assert evaluate_files([found], truth=write(tmp_path, "studio.json", [task])).metrics["ap"] == 1


def test_the_limit_on_an_outline_holds_for_all_of_a_masks_polygons_together(tmp_path):
    far = [0, 0, 400_000, 0, 400_000, 400_000]
    assert scored(tmp_path, {"segmentation": [far]}).objects.shape is Shape.MASK
    with pytest.raises(InputError, match="outline is longer than the limit"):
        scored(tmp_path, {"segmentation": [far] * 5})


POINTS = np.c_[20 + 5 * np.arange(17), 40 + 40 * (np.arange(17) % 2), np.full(17, 2)]
POSE = {"bbox": [20, 40, 80, 40], "keypoints": POINTS.ravel().tolist()}


def on_three_images(fields):
    return [{"image_id": image, "category_id": 1, **fields} for image in (1, 2, 3)]


def test_a_placeholder_area_does_not_shrink_the_tolerance_of_a_pose(tmp_path):
    found = on_three_images({"score": 1, "keypoints": (POINTS + np.array([1, 0, 0])).ravel().tolist()})
    result = study_of_coco(tmp_path, found, data_set(on_three_images(POSE | {"area": 1}))).result
    assert (result.metrics["ap50"], "area-placeholder" in note_codes(result)) == (1, True)


@pytest.mark.parametrize(
    ("points", "cause"), [(POINTS * (0.1, 0.1, 1), "on another scale"), (POINTS[::-1], "in the same order")]
)
def test_poses_that_score_nothing_are_given_their_cause(points, cause, tmp_path):
    found = on_three_images(POSE | {"score": 1, "keypoints": points.ravel().tolist()})
    result = study_of_coco(tmp_path, found, data_set(on_three_images(POSE)), shape=Shape.KEYPOINTS).result
    assert result.metrics["ap"] == 0
    assert any(cause in note.message for note in result.notes)


def test_a_truth_of_mostly_crowds_says_so(tmp_path):
    truth = data_set(on_three_images({"bbox": [10, 10, 40, 40], "iscrowd": 1}))
    assert "mostly-crowds" in note_codes(scored(tmp_path, {"bbox": [10, 10, 40, 40]}, truth))


def coco(folder, **fields):
    return write(folder, "truth.json", data_set([PLACE | fields]))


@pytest.mark.parametrize(
    "write_truth",
    [
        partial(cvat, shape='<box label="k1" xtl="10" ytl="44" xbr="90" ybr="56" rotation="30"/>'),
        partial(coco, bbox=[50, 50, 80, 12, -30]),
        partial(coco, bbox=[10, 44, 80, 12], attributes={"rotation": 30}),
        partial(coco, rbox=[50, 50, 80, 12, math.pi / 6]),
        partial(labelme, kind="rotation", points=CORNERS),
        partial(
            label_studio,
            kind="rectanglelabels",
            value={"x": CORNERS[0, 0] / 1.5, "y": CORNERS[0, 1] / 1.2, "width": 80 / 1.5, "height": 10, "rotation": 30},
        ),
        partial(yolo, points=CORNERS),
        lambda folder: (
            write(folder, "labelTxt/1.txt", f"imagesource:X\r\ngsd:null\r\n\r\n{words(CORNERS[::-1])} k1 0\r\n").parent
        ),
        lambda folder: write(
            folder, "t.csv", f"image,class,x1,y1,x2,y2,x3,y3,x4,y4\n1.png,k1,{words(CORNERS).replace(' ', ',')}"
        ),
    ],
    ids=["CVAT", "Detectron2", "CVAT's COCO", "rbox", "LabelMe", "Label Studio", "YOLO", "DOTA", "CSV"],
)
def test_every_format_s_rotated_box_has_the_same_corners(write_truth, tmp_path):
    assert against(tmp_path, write_truth(tmp_path), {"poly": CORNERS.ravel().tolist()}) == (
        Shape.ROTATED,
        pytest.approx(1),
    )


def test_dota_s_results_have_a_file_for_each_class_and_its_difficult_objects_count_only_under_coco(tmp_path):
    truth = write(tmp_path, "gt/P1.txt", f"{words(CORNERS)} small ship 0\n{words(CORNERS + 200)} small ship 1\n").parent
    write(truth, "P2.txt", "imagesource:X\ngsd:1\n")
    found = write(tmp_path, "dt/Task1_small ship.txt", f"P1 0.9 {words(CORNERS)}\nP2 0.1 {words(CORNERS)}\n").parent
    coco_rules, voc = (evaluate_files([found, truth], protocol=name, threshold=0).metrics for name in ("coco", "voc"))
    assert (coco_rules["fn"], coco_rules["fp"], voc["fn"], voc["ap"]) == (1, 1, 0, 1)


def test_a_fifth_number_that_is_the_score_is_no_angle(tmp_path):
    with pytest.raises(InputError, match="looks like a score"):
        scored(tmp_path, {"bbox": [10, 10, 50, 50, 0.9]})


def test_models_of_different_shapes_are_compared_on_their_boxes(tmp_path):
    shapes = {"turned": {"poly": CORNERS.ravel().tolist()}, "upright": {"bbox": [10, 10, 40, 40]}}
    paths = [write(tmp_path, f"{name}.json", [{**PLACE, "score": 0.9, **shape}]) for name, shape in shapes.items()]
    study = open_study(paths, truth=coco(tmp_path, poly=CORNERS.ravel().tolist()))
    assert [each.objects.shape for each in study.results] == [Shape.BOX, Shape.BOX]


@pytest.mark.parametrize(("settings", "sigma"), [("", 1 / 3), ("kpt_oks_sigmas: [0.1, 0.1, 0.1]\n", 0.1)])
def test_yolo_s_poses_of_two_numbers_a_point(settings, sigma, tmp_path):
    truth = yolo(tmp_path, [(0.4 * WIDTH, 0.5 * HEIGHT), (0.4 * WIDTH, 0.5 * HEIGHT), (60, 60), (75, 60), (-1, -1)])
    write(truth.parent, "data.yaml", f"val: images\nnames: [k1]\nkpt_shape: [3, 2]\n{settings}")
    shape, oks = against(tmp_path, truth, {"keypoints": [66, 60, 1, 75, 60, 1, 0, 99, 1]})
    assert (shape, oks) == (Shape.KEYPOINTS, pytest.approx((1 + math.exp(-36 / (8 * sigma**2 * 0.53 * 3600))) / 2))


def test_poses_must_fit_the_skeleton(tmp_path):
    results, truth = random_shapes.poses(np.random.default_rng(0), with_boxes=False)
    with pytest.raises(InputError, match="17 keypoints"):
        study_of_coco(tmp_path, results, truth, sigmas=(0.1, 0.2))
    with pytest.raises(InputError, match="42 numbers for each pose"):
        study_of_coco(tmp_path, [each | {"keypoints": each["keypoints"][:42]} for each in results], truth)


def test_a_swap_of_left_and_right_is_counted_and_named(tmp_path):
    points = np.c_[20 + 7 * np.arange(17), 60 + 40 * (np.arange(17) % 2), np.full(17, 2)]
    truth = data_set([{**PLACE, "bbox": [20, 60, 120, 40], "keypoints": points.ravel().tolist()}])
    points[[9, 10]] = points[[10, 9]]
    study = study_of_coco(tmp_path, [{**PLACE, "score": 1, "keypoints": points.ravel().tolist()}], truth)
    table = describe_figure(study, "keypoints", View()).table
    assert [name for name, swaps in zip(table["keypoint"], table["left_right_swaps"], strict=True) if swaps > 0] == [
        "left_wrist",
        "right_wrist",
    ]
    assert "2 with left and right swapped" in reason(study.result.items.boxes, study.result.items.boxes.box(0))


@pytest.mark.parametrize("format", ["coco", "yolo"])
@pytest.mark.parametrize(("make", "least"), [(random_shapes.masks, 0.85), (random_shapes.poses, 0.999)])
def test_an_adopted_shape_is_found_and_is_handed_back(make, least, format, tmp_path):
    results, truth = make(np.random.default_rng(5), with_boxes=False)
    study = study_of_coco(tmp_path, results, truth, threshold=0)
    boxes = study.result.items.boxes
    strays = boxes.selected(BoxSelection(FALSE_POSITIVES))
    strays = strays[boxes.area(strays) > 400]
    # A more confident detection could take the adopted object.
    stray = int(max(strays, key=lambda each: boxes.box(each).score))
    path = write(tmp_path, "verdicts.json", corrections_json((study.result.review.correction(stray, Verdict.ADD),)))
    corrected = study.with_settings(replace(study.settings, corrections=read_corrections(path)))
    assert corrected.result.items.boxes.iou(np.array([stray]))[0] == pytest.approx(1)
    (tmp_path / "images").mkdir()
    for image in truth["images"]:
        Image.new("RGB", (WIDTH, HEIGHT)).save(tmp_path / "images" / image["file_name"])
    target = tmp_path / ("new.json" if format == "coco" else "new")
    export_truth(corrected, target, ImportOptions(), format, no_progress)
    options = {"images": tmp_path / "images", "class_ids": None if format == "coco" else ClassIds.MINUS_ONE}
    again = evaluate_files([tmp_path / "found.json"], truth=target, threshold=0, **options)
    assert (again.objects.shape, again.items.boxes.iou(np.array([stray]))[0] >= least) == (
        study.result.objects.shape,
        True,
    )


def test_an_object_that_is_added_with_only_a_box_fills_it(tmp_path):
    added = Correction(Action.ADD, image="1.png", box=(70, 70, 9, 9), label="k1")
    study = study_of_coco(tmp_path, [{**PLACE, "score": 0.9, "segmentation": RLE}], TRUTH, corrections=(added,))
    assert (study.corrected_runs.unfit, study.result.run.dataset.truths.geometry.area[-1]) == ({}, 81)
