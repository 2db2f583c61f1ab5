import re
from itertools import permutations

import pytest

from tests.files import SCORED, write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, codes, holds, read
from workbench.core.errors import InputError
from workbench.core.options import ImportOptions
from workbench.core.reading_errors import IncompleteError
from workbench.readers.opening import read_files
from workbench.utils.progress import CancelledError

UNSCORED = [box._replace(score=None) for box in FOUND]


def test_boxes_images_and_names_come_in_any_order_or_one_by_one(tmp_path):
    names = scenes.names_list(tmp_path / "n", "pets.names")
    paths = scenes.voc_results(tmp_path / "a", FOUND), scenes.bare_yolo(tmp_path / "b", TRUTH)
    extras = scenes.photos(tmp_path / "c"), names
    for order in permutations((*paths, *extras)):
        assert read(*order).paths == (*paths, *extras)
    held = ()
    for path in (*extras, paths[1]):
        with pytest.raises(IncompleteError) as asked:
            read(path, held=held)
        held = asked.value.held
    assert holds(read(paths[0], held=held))


def test_labels_among_the_images_serve_only_where_the_truth_is_lacking(tmp_path):
    mixed, predictions = scenes.photos(scenes.yolo(tmp_path / "mixed", TRUTH[3:])), scenes.table(tmp_path, FOUND)
    assert holds(read(mixed, predictions), TRUTH[3:])
    run = read(mixed, predictions, scenes.coco(tmp_path, TRUTH))
    assert (holds(run), run.dataset.images.folder) == (True, mixed)


@pytest.mark.parametrize(
    ("write_truth", "labels", "photos"),
    [
        (scenes.voc, "Annotations", "JPEGImages"),
        (scenes.yolo, "labels/val", "images/val"),
        (scenes.yolo, "valid/labels", "valid/images"),
        (scenes.coco, "annotations", "val2017"),
        (scenes.coco, "valid", "valid"),
    ],
)
def test_a_data_set_s_root_stands_for_its_validation_split(write_truth, labels, photos, tmp_path):
    root = tmp_path / "root"
    if "val" in labels:
        scenes.yolo(root / re.sub("val(id)?", "train", labels), TRUTH[:1])
    write_truth(root / labels, TRUTH)
    scenes.photos(root / photos)
    predictions = scenes.table(tmp_path, FOUND)
    for run in (read(root, predictions), read(predictions, truth=root)):
        assert (holds(run), run.dataset.images.folder) == (True, root / photos)


def test_one_folder_may_hold_everything(tmp_path):
    scenes.data_set(tmp_path, TRUTH)
    scenes.results(tmp_path, FOUND, ids=(0, 1, 2))
    assert holds(read(tmp_path))


def test_a_data_yaml_beside_truth_and_predictions_gives_the_names(tmp_path):
    names = scenes.data_set(tmp_path / "set", TRUTH)
    assert holds(read(names, scenes.bare_yolo(tmp_path / "a", FOUND), scenes.voc(tmp_path / "b", TRUTH)))


def test_files_chosen_together_are_one_half(tmp_path):
    run = read(*scenes.voc(tmp_path / "a", TRUTH).iterdir(), *scenes.voc_results(tmp_path / "b", FOUND).iterdir())
    assert holds(run)
    assert holds(read(*run.paths))


@pytest.mark.parametrize(("predictions", "truth", "order"), [("a", "b", 1), ("preds", "b", -1), ("a", "gt", -1)])
def test_without_scores_names_or_order_tell_truth_from_predictions(predictions, truth, order, tmp_path):
    paths = scenes.voc(tmp_path / predictions, UNSCORED), scenes.voc(tmp_path / truth, TRUTH)
    run = read(*paths[::order])
    assert (holds(run, predictions=UNSCORED), codes(run)) == (True, {"truth-guessed"})
    run = read(paths[1], truth=paths[0])
    assert (holds(run, UNSCORED, TRUTH), codes(run)) == (True, set())


def test_a_stated_truth_may_have_scores(tmp_path):
    run = read(scenes.table(tmp_path, FOUND), truth=scenes.coco(tmp_path, FOUND))
    assert (holds(run, UNSCORED), codes(run)) == (True, {"truth-scored"})


def test_two_models_are_two_runs_and_a_table_is_no_half(tmp_path):
    truth = scenes.voc(tmp_path / "a", TRUTH)
    runs = scenes.read_all(truth, scenes.yolo(tmp_path / "b", FOUND), scenes.table(tmp_path, FOUND))
    assert [holds(run) for run in runs] == [True, True]
    with pytest.raises(InputError, match=r"p\.csv is a table, but holds no boxes"):
        read(truth, write(tmp_path, "p.csv", SCORED))


def test_a_folder_of_many_files_can_be_cancelled(tmp_path):
    def cancel(step, share):
        if step == "Reading a" and share > 0:
            raise CancelledError

    folder = scenes.voc(tmp_path / "a", [TRUTH[0]._replace(image=str(index)) for index in range(150)])
    with pytest.raises(CancelledError):
        read_files([folder], ImportOptions(), cancel)
