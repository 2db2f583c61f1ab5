import json
import random

import pytest

from tests.files import coco_results, coco_truth, write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import CLASSES, FOUND, TRUTH, boxes_of, codes, holds, read
from workbench.core.box_fields import BoxFormat
from workbench.core.errors import InputError
from workbench.core.options import ClassIds
from workbench.core.reading_errors import ImageReadingError


@pytest.fixture
def truth(tmp_path):
    return scenes.coco(tmp_path / "truth", TRUTH)


def renamed(boxes, name):
    return [box._replace(image=name(box.image)) for box in boxes]


@pytest.mark.parametrize("name", ["/data/val/{}", "C:\\val\\{}", "{}_png.rf.0123abcd", "0123abcd-{}"])
def test_images_join_under_their_other_names(name, truth, tmp_path):
    assert holds(read(scenes.table(tmp_path, renamed(FOUND, lambda image: name.format(image.upper()))), truth))


def test_images_of_one_name_are_told_apart_by_folder_or_refused(tmp_path):
    truth = scenes.coco(tmp_path, renamed(TRUTH, lambda image: f"{image}/frame"))
    run = read(scenes.table(tmp_path, renamed(FOUND, lambda image: f"/data/{image}/frame")), truth)
    assert run.predictions.detections.image.tolist() == run.dataset.truths.image.tolist()
    with pytest.raises(InputError, match="unclear"):
        read(scenes.table(tmp_path, renamed(FOUND, lambda image: "frame")), truth)


@pytest.mark.parametrize("name", ["{}", "stale"])
def test_a_voc_file_s_own_name_or_the_one_inside_it_joins(name, tmp_path):
    folder = scenes.voc(tmp_path / "truth", TRUTH)
    for index, file in enumerate(sorted(folder.iterdir())):
        if name == "stale":
            file.write_text(file.read_text().replace(file.stem, "stale"))
        else:
            file.rename(folder / f"{index}.xml")
    assert holds(read(scenes.table(tmp_path, FOUND), folder))


@pytest.mark.parametrize("by_stem", [True, False])
def test_a_number_may_be_an_id_or_a_stem(by_stem, tmp_path):
    def stem(image):
        return f"{5 - int(image[-1]):04}"

    truth = scenes.coco(tmp_path, renamed(TRUTH, stem))
    predictions = scenes.results(tmp_path, renamed(FOUND, lambda image: int(stem(image) if by_stem else image[-1])))
    run = read(predictions, truth)
    assert holds(run, renamed(TRUTH, stem), renamed(FOUND, stem))
    assert ("image-ids" in codes(run)) is by_stem


def test_a_result_s_file_name_outweighs_its_id(truth, tmp_path):
    items = json.loads(scenes.results(tmp_path, FOUND).read_text())
    items = [item | {"image_id": 0, "file_name": f"{item['image_id']}.png"} for item in items]
    assert holds(read(write(tmp_path, "named.json", items), truth))


def test_a_missing_label_file_is_an_image_without_objects_unless_the_images_lack_it(tmp_path):
    paths = scenes.bare_yolo(tmp_path / "a", FOUND), scenes.yolo(tmp_path / "b", TRUTH[3:])
    run = read(*paths)
    assert (holds(run, TRUTH[3:]), codes(run)) == (True, {"images-unlabelled"})
    run = read(*paths, images=scenes.photos(tmp_path / "c", scenes.IMAGES[1:]))
    assert (run.predictions.skipped, run.joining.images, codes(run)) == (3, (5, 6), {"rows-skipped"})


def test_odd_boxes_and_unpredicted_images_are_reported(truth, tmp_path):
    predictions = [FOUND[0]._replace(w=0), FOUND[1]._replace(x=390), *FOUND[2:9]]
    run = read(scenes.table(tmp_path, predictions), truth)
    assert (holds(run, predictions=predictions), codes(run)) == (
        True,
        {"boxes-degenerate", "boxes-out-of-frame", "images-unpredicted"},
    )


def test_predictions_on_resized_images_are_reported(truth, tmp_path):
    predictions = scenes.table(tmp_path, FOUND)
    predictions.write_text(predictions.read_text().replace(",400,200,", ",640,640,"))
    assert codes(read(predictions, truth)) == {"sizes-differ"}


@pytest.mark.parametrize("score_last", [False, True])
@pytest.mark.parametrize("fractions", [False, True])
@pytest.mark.parametrize("layout", BoxFormat)
def test_the_layout_and_the_score_s_place_are_inferred(layout, fractions, score_last, truth, tmp_path):
    run = read(scenes.text(tmp_path / "found", FOUND, layout, fractions, score_last=score_last), truth)
    assert (holds(run), run.read_as.layout) == (True, layout)
    assert "--box-format" in next(note.worded() for note in run.notes if note.code == "box-format")


def test_a_default_layout_yields_to_clear_evidence_and_that_to_the_user(truth, tmp_path):
    predictions = scenes.results(tmp_path, FOUND, layout="xyxy")
    run = read(predictions, truth)
    assert (holds(run), codes(run)) == (True, {"box-format"})
    run = read(predictions, truth, box_format=BoxFormat.XYWH)
    assert (run.predictions.detections.geometry.bounds[0].tolist(), run.read_as.layout) == (
        FOUND[0].numbers("xyxy"),
        "xywh",
    )


def test_a_model_that_misplaces_its_boxes_is_not_repaired(truth, tmp_path):
    predictions = [box._replace(x=box.x + box.w // 2.6, y=box.y + box.h // 2.6) for box in FOUND]
    run = read(scenes.results(tmp_path, predictions), truth)
    assert (holds(run, predictions=predictions), "box-format-doubtful" in codes(run)) == (True, True)


def test_without_a_default_or_a_winner_the_layout_is_asked_for(truth, tmp_path):
    predictions = scenes.text(tmp_path / "found", [box._replace(x=100, y=100, w=150, h=101) for box in FOUND])
    with pytest.raises(ImageReadingError, match="--box-format"):
        read(predictions, truth)


def test_two_files_without_a_default_do_not_vouch_for_each_other(tmp_path):
    paths = scenes.text(tmp_path / "a", FOUND, "cxcywh"), scenes.text(tmp_path / "b", TRUTH, "cxcywh")
    with pytest.raises(ImageReadingError, match="--box-format"):
        read(*paths)
    assert holds(read(*paths, box_format=BoxFormat.CXCYWH))


def test_a_given_layout_means_the_file_without_a_default(tmp_path):
    run = read(scenes.coco(tmp_path, FOUND), scenes.text(tmp_path / "b", TRUTH, "xyxy"), box_format=BoxFormat.XYXY)
    assert holds(run)
    paths = scenes.text(tmp_path / "c", FOUND, "xyxy"), scenes.data_set(tmp_path / "d", TRUTH)
    run = read(*paths, box_format=BoxFormat.XYXY)
    assert holds(run)


@pytest.mark.parametrize(
    ("ids", "class_ids"), [((0, 1, 2), "plus-one"), ((1, 2, 3), "as-is"), ((2, 3, 4), "minus-one")]
)
def test_shifted_class_ids(ids, class_ids, truth, tmp_path):
    run = read(scenes.results(tmp_path, FOUND, ids), truth)
    assert (holds(run), run.read_as.class_ids, "class-offset" in codes(run)) == (True, class_ids, class_ids != "as-is")


def test_a_given_rule_overrules(truth, tmp_path):
    run = read(scenes.results(tmp_path, FOUND, (0, 1, 2)), truth, class_ids=ClassIds.AS_IS)
    assert (run.joining.classes, codes(run)) == ((2, 3), {"classes-unknown"})


@pytest.mark.parametrize(
    ("true_ids", "ids"), [((1, 13, 90), (0, 11, 79)), ((1, 13, 90), (1, 12, 80)), ((0, 11, 79), (1, 13, 90))]
)
def test_coco_s_two_numberings(true_ids, ids, tmp_path):
    document = json.loads(scenes.coco(tmp_path, TRUTH).read_text())
    for items, key in ((document["categories"], "id"), (document["annotations"], "category_id")):
        for item in items:
            item[key] = true_ids[item[key] - 1]
    run = read(scenes.results(tmp_path, FOUND, ids), write(tmp_path, "coco.json", document))
    assert (holds(run), run.read_as.class_ids) == (True, "coco80")


def test_roboflow_s_class_0_is_only_a_heading(tmp_path):
    truth = coco_truth([(1, 1, [0, 0, 9, 9])], classes=())
    truth["categories"] = [{"id": 0, "name": "cat"}, {"id": 1, "name": "cat", "supercategory": "cat"}]
    predictions = coco_results([(1, 0, [0, 0, 9, 9], 0.5)])
    run = read(write(tmp_path, "a.json", predictions), write(tmp_path, "b.json", truth))
    assert (run.dataset.classes[run.predictions.detections.label[0]], run.predictions.detections.label[0]) == (
        "cat",
        run.dataset.truths.label[0],
    )


@pytest.mark.parametrize("seed", range(20))
def test_a_model_that_guesses_classes_is_not_repaired(seed, truth, tmp_path):
    pick = random.Random(seed).choice
    predictions = [box._replace(label=pick(CLASSES)) for box in FOUND]
    assert holds(read(scenes.results(tmp_path, predictions), truth), predictions=predictions)


def test_a_model_that_mistakes_a_class_for_the_next_is_not_repaired(tmp_path):
    predictions = [box._replace(label="cat") for box in FOUND]
    dogs = [box._replace(label="dog") for box in TRUTH]
    run = read(scenes.results(tmp_path, predictions), scenes.coco(tmp_path, dogs))
    assert (holds(run, dogs, predictions), codes(run)) == (True, {"class-ids-doubtful"})


def test_ids_in_another_order_are_pointed_out_and_names_mend_them(tmp_path):
    more = renamed(TRUTH, lambda image: f"more {image}")
    truth, predictions = TRUTH + more, FOUND + [box._replace(score=0.5) for box in more]
    paths = scenes.results(tmp_path, predictions, ids=(2, 1, 0)), scenes.yolo(tmp_path / "truth", truth)
    photos = scenes.photos(tmp_path / "photos", list(scenes.by_image(truth)))
    assert codes(read(*paths, photos)) & {"class-order-doubtful", "class-offset"} == {"class-order-doubtful"}
    assert holds(read(*paths, photos, names=scenes.names_list(tmp_path, "own.txt", CLASSES[::-1])), truth, predictions)


def test_ids_that_join_nothing_are_asked_about(truth, tmp_path):
    with pytest.raises(ImageReadingError, match="--names") as asked:
        read(scenes.results(tmp_path, FOUND, (101, 102, 103)), truth)
    assert "--class-ids" not in str(asked.value)


def test_one_box_shows_that_a_newer_ultralytics_file_counts_from_one(tmp_path):
    truth, predictions = scenes.data_set(tmp_path, TRUTH), scenes.results(tmp_path / "out", FOUND[:1])
    assert holds(read(predictions, truth), predictions=[FOUND[0]._replace(label="dog")])
    run = read(scenes.edited(predictions, lambda items: items[0].update(file_name="photo.0.png")), truth)
    assert (holds(run, predictions=FOUND[:1]), "class-offset" in codes(run)) == (True, True)


@pytest.mark.parametrize("numbered", ["truth", "found"])
def test_numbers_against_names_need_a_list(numbered, tmp_path):
    write_truth, write_found = (scenes.bare_yolo, scenes.voc)[:: 1 if numbered == "truth" else -1]
    paths = write_truth(tmp_path / "a", TRUTH), write_found(tmp_path / "b", FOUND)
    with pytest.raises(ImageReadingError, match="--names"):
        read(*paths)
    run = read(*paths, names=scenes.names_list(tmp_path, "mine.txt"))
    assert holds(run)


def test_names_join_in_any_case_unless_labels_are_exact(tmp_path):
    shouted = [box._replace(label=box.label.upper().replace(" ", "_")) for box in FOUND]
    paths = scenes.table(tmp_path, shouted), scenes.voc(tmp_path / "a", [TRUTH[0]._replace(label="Cat"), *TRUTH[1:]])
    run = read(*paths)
    assert (holds(run), run.read_as.class_ids, codes(run)) == (True, None, {"labels-merged"})
    assert read(*paths, exact_labels=True).joining.classes == (0, 3)


def test_predictions_without_scores(truth, tmp_path):
    unscored = [box._replace(score=None) for box in FOUND]
    run = read(truth, scenes.results(tmp_path, unscored))
    assert (run.predictions.has_scores, set(run.predictions.detections.score)) == (False, {1})
    assert boxes_of(run, run.predictions.detections) == sorted(unscored)


def test_a_lone_class_number_joins_a_lone_name_with_a_note(tmp_path):
    dogs, found = ([box for box in boxes if box.label == "dog"] for boxes in (TRUTH, FOUND))
    run = read(scenes.bare_yolo(tmp_path / "a" / "found", found), scenes.voc(tmp_path / "b" / "truth", dogs))
    assert holds(run, dogs, found)
    assert 'class 1 of found is taken for "dog"' in next(n.message for n in run.notes if n.code == "class-guessed")


def test_corners_are_suggested_first_though_they_meet_more_often_as_sizes(tmp_path):
    objects = [scenes.Box("a", "cat", 100 + 70 * index, 300 - 50 * index, 30, 30) for index in range(5)]
    found = [box._replace(x=box.x + 15, score=0.9) for box in objects]
    paths = scenes.text(tmp_path / "found", found, "xyxy"), scenes.text(tmp_path / "truth", objects, "xyxy")
    with pytest.raises(ImageReadingError, match=r"Try --box-format \S+:xyxy"):
        read(*paths)


def test_the_advice_on_a_guessed_truth_names_the_file_where_a_general_format_would_miss_it(tmp_path):
    paths = scenes.text(tmp_path / "found", FOUND * 2, "xyxy"), scenes.text(tmp_path / "truth", TRUTH * 2, "xyxy")
    run = read(*paths, box_format=BoxFormat.XYWH)
    advice = [note.remedies[0].worded() for note in run.notes if note.code == "box-format"]
    assert advice == ["--box-format truth:LAYOUT overrules this."]


def test_a_truth_with_one_score_throughout_is_pointed_out(tmp_path):
    truth = scenes.coco(tmp_path, [box._replace(score=0.0) for box in TRUTH])
    with pytest.raises(InputError, match=r'scores of "coco\.json" are equal'):
        read(scenes.results(tmp_path, FOUND), truth)


@pytest.mark.parametrize(("name", "matters"), [("prediction_id", False), ("prediction_class_id", True)])
def test_a_counter_of_predictions_is_no_second_set_of_them(name, matters, truth, tmp_path):
    run = read(scenes.with_column(scenes.table(tmp_path, FOUND), name, lambda row: row), truth)
    assert (name in scenes.warned_of(run)) is matters
