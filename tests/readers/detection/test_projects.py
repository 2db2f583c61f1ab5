"""A project's folder is enough: the truth, the runs, the names and the photos are found in it."""

import pytest

from tests.files import evaluate_files, open_study, write
from tests.metrics.random_shapes import data_set
from tests.readers.detection import scenes
from tests.readers.detection.scenes import CLASSES, FOUND, IMAGES, TRUTH, codes, holds, read, read_all, warned_of
from workbench.core import limits
from workbench.core.errors import InputError
from workbench.core.geometry import Shape
from workbench.core.options import ImagePairs, ImportOptions, PairBy
from workbench.core.reading_errors import ImageReadingError, IncompleteError
from workbench.readers.opening import read_files
from workbench.readers.path_words import natural_order
from workbench.utils.progress import no_progress

ELSEWHERE = [box._replace(y=(box.y + 70) % 135) for box in TRUTH]


def renamed(boxes, pattern):
    return [box._replace(image=pattern.format(box.image)) for box in boxes]


def ultralytics(root, **splits):
    """Writes a data set with the given boxes in each split."""
    for split, boxes in splits.items():
        scenes.bare_yolo(root / "data" / split / "labels", boxes)
        scenes.photos(root / "data" / split / "images", list(scenes.by_image(boxes)))
    settings = "".join(f"{split}: ../{split}/images\n" for split in splits)
    write(root, "data/data.yaml", f"{settings}names: [{', '.join(CLASSES)}]\n")
    return root


def test_an_ultralytics_project(tmp_path):
    ultralytics(tmp_path, train=renamed(ELSEWHERE, "t{}"), val=TRUTH)
    scenes.bare_yolo(tmp_path / "runs/detect/val/labels", FOUND)
    write(tmp_path, "runs/detect/train/results.csv", "epoch,train/box_loss\n1,0.5\n2,0.4\n")
    write(tmp_path, "requirements.txt", "numpy\npillow\n")
    (run,) = read_all(tmp_path)
    assert holds(run)
    assert (run.name, run.read_as.split, run.split) == ("val", "val", None)
    assert run.dataset.images.folder.resolve() == tmp_path / "data/val/images"
    assert not warned_of(run)


def test_a_detectron2_project_whose_output_has_a_copy_of_the_truth(tmp_path):
    scenes.coco(tmp_path / "datasets/pets/annotations", TRUTH)
    scenes.photos(tmp_path / "datasets/pets/images")
    copy = scenes.coco(tmp_path / "output/inference", TRUTH)
    copy.rename(copy.with_name("pets_coco_format.json"))
    scenes.results(tmp_path / "output/inference", FOUND).rename(copy.with_name("coco_instances_results.json"))
    write(tmp_path, "output/metrics.json", '{"iteration": 19, "total_loss": 1.5}\n{"iteration": 39}\n')
    (run,) = read_all(tmp_path)
    assert holds(run)
    assert (run.name, run.dataset.images.folder) == ("output", tmp_path / "datasets/pets/images")


def test_runs_come_in_natural_order(tmp_path):
    scenes.coco(tmp_path / "annotations", TRUTH)
    for epoch in (10, 2, 1):
        scenes.results(tmp_path / f"runs/epoch_{epoch}", FOUND).rename(tmp_path / f"runs/epoch_{epoch}/bbox.json")
    assert [run.name for run in read_all(tmp_path)] == ["epoch_1", "epoch_2", "epoch_10"]
    assert sorted(["val10", "Val2", "val"], key=natural_order) == ["val", "Val2", "val10"]


@pytest.mark.parametrize("split", ["val", "test"])
@pytest.mark.parametrize("pattern", ["{}", "other-{}"], ids=["the same names", "other names"])
def test_the_split_is_the_one_whose_objects_were_predicted(tmp_path, split, pattern):
    other = "test" if split == "val" else "val"
    ultralytics(tmp_path, **{other: renamed(ELSEWHERE, pattern), split: TRUTH})
    found = scenes.results(tmp_path / "runs", FOUND, (0, 1, 2))
    for paths in ([tmp_path], [found, tmp_path / "data/data.yaml"]):
        run = read(*paths)
        assert (holds(run), run.read_as.split) == (True, split)


def test_splits_that_fit_equally_are_asked_about_and_either_can_be_stated(tmp_path):
    ultralytics(tmp_path, val=TRUTH, test=TRUTH[:-3] + ELSEWHERE[-3:])
    found = scenes.results(tmp_path / "runs", FOUND, (0, 1, 2))
    with pytest.raises(ImageReadingError, match="fits more than one truth") as question:
        read(tmp_path)
    assert [offer.image_reading.split for offer in question.value.offers] == ["val", "test"]
    assert holds(read(tmp_path, splits=(("val", found),)))
    assert holds(read(tmp_path, splits=(("test", found),)), TRUTH[:-3] + ELSEWHERE[-3:])


def voc_devkit(root):
    """The first four images are for training, and the others for testing."""
    scenes.voc(root / "VOC2007/Annotations", TRUTH)
    write(root, "VOC2007/ImageSets/Main/train.txt", "\n".join(IMAGES[:4]))
    write(root, "VOC2007/ImageSets/Main/test.txt", "\r\n".join(IMAGES[4:]))
    return root / "VOC2007/Annotations"


@pytest.mark.parametrize(("first", "split"), [(12, "test"), (0, "all")])
def test_the_list_in_imagesets_that_fits_the_predictions_is_the_split(tmp_path, first, split):
    truth, found = voc_devkit(tmp_path), scenes.voc_results(tmp_path / "results", FOUND[first:])
    for run in (read(tmp_path), read(found, truth=truth)):
        assert (holds(run, TRUTH[first:], FOUND[first:]), run.read_as.split) == (True, split)


def test_stating_the_split_of_one_run_keeps_it_beside_the_others(tmp_path):
    voc_devkit(tmp_path)
    first, _ = (scenes.voc_results(tmp_path / "results" / name, FOUND[12:]) for name in "ab")
    study = open_study([tmp_path], splits=(("test", first),))
    assert [result.run.name for result in (study.result, *study.others)] == ["a", "b"]


def test_a_listed_image_without_detections_still_counts(tmp_path):
    voc_devkit(tmp_path)
    found = scenes.voc_results(tmp_path / "results", FOUND[15:])
    assert holds(read(tmp_path), TRUTH[12:], FOUND[15:])
    assert holds(read(tmp_path, splits=(("all", found),)), TRUTH, FOUND[15:])


def test_predictions_for_two_splits_name_the_one_that_is_not_scored(tmp_path):
    ultralytics(tmp_path, val=TRUTH[:9], test=TRUTH[9:])
    scenes.bare_yolo(tmp_path / "runs/detect/predict/labels", FOUND)
    run = read(tmp_path)
    assert (run.name, run.read_as.split, "split-unused" in codes(run)) == ("predict", "val", True)


def test_a_run_whose_stated_split_has_none_of_its_images_is_refused_and_not_left_out(tmp_path):
    ultralytics(tmp_path, val=TRUTH, test=renamed(TRUTH, "t{}")[::-1][:3])
    found = [scenes.bare_yolo(tmp_path / f"runs/{name}/labels", FOUND[:9]) for name in "ab"]
    with pytest.raises(InputError, match="No image of"):
        read(tmp_path, splits=(("test", found[0]),))


def test_poses_and_boxes_each_take_their_own_truth_and_shape(tmp_path):
    place = {"image_id": 1, "category_id": 1}
    box, pose = {"bbox": [10, 10, 60, 60]}, {"keypoints": [20, 20, 2, 60, 65, 2]}
    write(tmp_path, "annotations/instances_val.json", data_set([place | box]))
    write(tmp_path, "annotations/person_keypoints_val.json", data_set([place | box | pose]))
    write(tmp_path, "work_dirs/a/results.bbox.json", [place | box | {"score": 1}])
    write(tmp_path, "work_dirs/b/results.keypoints.json", [place | pose | {"score": 1}])
    results = open_study([tmp_path]).results
    assert [(own.run.name, own.objects.shape, own.metrics["ap"]) for own in results] == [
        ("a", Shape.BOX, 1),
        ("b", Shape.KEYPOINTS, 1),
    ]
    assert results[1].objects.other_shape is None


def test_runs_of_one_name_are_told_apart_by_their_paths(tmp_path):
    scenes.coco(tmp_path / "annotations", TRUTH)
    for folder in ("output", "output/inference"):
        scenes.results(tmp_path / folder, FOUND).rename(tmp_path / folder / "bbox.json")
    assert [run.name for run in read_all(tmp_path)] == ["output/bbox", "output/inference/bbox"]


def test_a_removed_run_stays_so_when_its_name_gains_a_split(tmp_path):
    ultralytics(tmp_path, val=TRUTH[:9], test=TRUTH[9:])
    for name, boxes in (("a", FOUND[:9]), ("b", FOUND[:9]), ("c", FOUND[9:])):
        scenes.bare_yolo(tmp_path / f"runs/{name}/labels", boxes)
    results = open_study([tmp_path], removed=("a",)).results
    assert [result.run.name for result in results] == ["b (validation)", "c (test)"]


def test_predictions_of_an_unknown_layout_do_not_leave_the_labels_alone(tmp_path):
    scenes.coco(tmp_path, TRUTH)
    write(tmp_path, "preds.txt", scenes.lines((f"{b.image}.png", 7, b.score, *b.numbers(), 1, 2) for b in FOUND))
    with pytest.raises(ImageReadingError, match="is not known"):
        read_files([tmp_path], ImportOptions(), no_progress, takes_labels_alone=True)


def test_a_score_on_the_training_images_does_not_pass_for_a_held_out_one(tmp_path):
    ultralytics(tmp_path, train=TRUTH, val=renamed(ELSEWHERE, "v{}"))
    scenes.bare_yolo(tmp_path / "runs/detect/predict/labels", FOUND)
    assert read(tmp_path).split == "train"


def test_the_results_of_another_data_set_are_left_out_and_named(tmp_path):
    scenes.coco(tmp_path / "annotations", TRUTH)
    scenes.results(tmp_path / "runs/pets", FOUND)
    scenes.results(tmp_path / "runs/cars", [box._replace(image=f"car{n}") for n, box in enumerate(FOUND)])
    (run,) = read_all(tmp_path)
    assert holds(run)
    assert any("cars" in name for name in warned_of(run))


def test_a_project_without_predictions_asks_for_them(tmp_path):
    ultralytics(tmp_path, val=TRUTH)
    with pytest.raises(IncompleteError, match="predictions"):
        evaluate_files([tmp_path])


def test_a_models_own_list_of_names_is_found(tmp_path):
    scenes.voc(tmp_path / "annotations", TRUTH)
    order = ("dog", "traffic light", "cat")
    for image, boxes in scenes.by_image(FOUND).items():
        rows = [(order.index(box.label), *box.numbers("cxcywh", True), box.score) for box in boxes]
        write(tmp_path, f"predictions/{image}.txt", scenes.lines(rows))
    scenes.names_list(tmp_path / "cfg", "coco.names", ("person", "bicycle", "car"))
    scenes.names_list(tmp_path / "cfg", "pets.names", order)
    assert holds(read(tmp_path))


def test_photos_are_found_upwards_from_the_truth_and_of_its_own_split(tmp_path):
    truth = scenes.coco(tmp_path / "labels/coco/val", TRUTH)
    for split in ("train", "val"):
        scenes.photos(tmp_path / "images" / split)
    assert read(scenes.results(tmp_path, FOUND), truth).dataset.images.folder == tmp_path / "images/val"


def test_photos_with_the_boxes_drawn_in_are_not_the_truths(tmp_path):
    scenes.coco(tmp_path / "annotations", TRUTH)
    scenes.results(tmp_path / "runs/detect/predict", FOUND)
    scenes.photos(tmp_path / "runs/detect/predict")
    assert read(tmp_path).dataset.images.folder is None


def test_a_link_that_leads_back_up_is_followed_once(tmp_path):
    scenes.coco(tmp_path / "annotations", TRUTH)
    scenes.results(tmp_path / "runs", FOUND)
    (tmp_path / "runs/again").symlink_to(tmp_path)
    assert list(map(holds, read_all(tmp_path))) == [True]


def test_a_project_with_too_many_folders_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FOLDERS", 3)
    ultralytics(tmp_path, val=TRUTH)
    with pytest.raises(InputError, match=r"past the limit .* Give the truth and the predictions"):
        read(tmp_path)


HASHED, OTHERWISE_HASHED = (f"{{}}_jpg.rf.{digit * 32}" for digit in "ab")


def test_roboflow_names_with_other_hashes_are_never_joined_unasked(tmp_path):
    paths = (
        scenes.results(tmp_path, renamed(FOUND, OTHERWISE_HASHED)),
        scenes.coco(tmp_path, renamed(TRUTH, HASHED)),
    )
    with pytest.raises(ImageReadingError, match="other hashes from Roboflow") as question:
        read(*paths)
    assert question.value.offers[0].image_reading.pair_by is PairBy.ORIGINAL_NAME
    assert holds(read(*paths, pair=ImagePairs(PairBy.ORIGINAL_NAME)), renamed(TRUTH, HASHED), renamed(FOUND, HASHED))


def test_hashes_choose_the_split_among_copies_of_the_same_photos(tmp_path):
    ultralytics(tmp_path, val=renamed(ELSEWHERE, HASHED), test=renamed(TRUTH, OTHERWISE_HASHED))
    scenes.results(tmp_path / "runs", renamed(FOUND, OTHERWISE_HASHED), (0, 1, 2))
    assert holds(read(tmp_path), renamed(TRUTH, OTHERWISE_HASHED), renamed(FOUND, OTHERWISE_HASHED))


def test_a_word_that_all_the_names_share_is_no_part_of_them(tmp_path):
    found, truth = scenes.text(tmp_path / "found", renamed(FOUND, "{}_pred")), scenes.coco(tmp_path, TRUTH)
    run = read(found, truth)
    assert (holds(run), run.read_as.patterns) == (True, ("*", "*_pred"))
    assert "unknown-images" not in codes(run)


def test_images_pair_by_order_only_when_that_is_stated(tmp_path):
    numbered = [box._replace(image=f"frame{IMAGES.index(box.image) * 2 + 7}") for box in FOUND]
    paths = scenes.text(tmp_path / "found", numbered), scenes.coco(tmp_path, TRUTH)
    with pytest.raises(InputError, match="No image of found"):
        read(*paths)
    assert holds(read(*paths, pair=ImagePairs(PairBy.ORDER)))


def test_predictions_that_wait_for_their_truth_join_a_project_only_if_they_fit_it(tmp_path):
    project = ultralytics(tmp_path / "pets", val=TRUTH)
    scenes.bare_yolo(project / "runs/own/labels", FOUND)
    fitting, other = scenes.bare_yolo(tmp_path / "new", FOUND), scenes.results(tmp_path, [FOUND[0]._replace(image="x")])
    assert [run.name for run in read_all(project, held=[fitting])] == ["new", "own"]
    assert [run.name for run in read_all(project, held=[other])] == ["own"]
