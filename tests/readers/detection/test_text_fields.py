"""Boxes in text are read by an order of fields, which is known, worked out or stated."""

import pytest

from tests.files import evaluate_files, write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, IMAGES, TRUTH, by_image, codes, holds, lines, read
from workbench.core.box_fields import fields_problem, parse_fields
from workbench.core.errors import InputError
from workbench.core.reading_errors import ImageReadingError

ONE_WORD = {"traffic light": "light"}
TRUE_WORDS, FOUND_WORDS = (
    [box._replace(label=ONE_WORD.get(box.label, box.label)) for box in boxes] for boxes in (TRUTH, FOUND)
)


def per_image(folder, boxes, row):
    for image, own in by_image(boxes).items():
        write(folder, f"{image}.txt", lines(map(row, own)))
    return folder


def kitti_row(box):
    return box.label, 0.0, 0, -1.57, *box.numbers("xyxy"), 1.5, 1.6, 3.9, -0.6, 1.7, 46.7, -1.59, box.score


def frame(box):
    return IMAGES.index(box.image) + 1


def test_kitti(tmp_path):
    paths = (
        per_image(tmp_path / "results", FOUND_WORDS, kitti_row),
        per_image(tmp_path / "label_2", TRUE_WORDS, kitti_row),
    )
    assert holds(read(*paths), TRUE_WORDS, FOUND_WORDS)


def test_a_detection_in_a_region_of_kittis_dontcare_counts_neither_way(tmp_path):
    region = scenes.Box(IMAGES[0], "DontCare", 0, 190, 400, 10)
    inside = scenes.Box(IMAGES[0], "cat", 10, 191, 20, 8, 0.99)
    found = per_image(tmp_path / "results", [inside, *FOUND_WORDS], kitti_row)
    result = evaluate_files([found, per_image(tmp_path / "label_2", [region, *TRUE_WORDS], kitti_row)])
    assert (result.metrics["ap50"], "DontCare" in result.run.dataset.classes) == (1, False)


def test_mot_has_no_classes_and_a_flag_for_what_to_ignore(tmp_path):
    truth = [(frame(box), track, *box.numbers(), int(track > 1), 1, 0.8) for track, box in enumerate(TRUTH, 1)]
    found = [(frame(box), -1, *box.numbers(), box.score, -1, -1, -1) for box in FOUND[1:]]
    write(tmp_path, "gt/gt.txt", lines(truth, ","))
    write(tmp_path, "det/det.txt", lines(found, ","))
    result = evaluate_files([tmp_path])
    truths = result.run.dataset.truths
    assert (result.metrics["ap50"], len(result.run.dataset.images.names)) == (1, len(IMAGES))
    assert truths.geometry.bounds[~truths.crowd].tolist() == [box.numbers() for box in TRUTH[1:]]


HEADERLESS = {
    "image, box, class, score": lambda box: (f"{box.image}.png", *box.numbers("xyxy"), box.label, box.score),
    "image, box, score, class": lambda box: (f"{box.image}.png", *box.numbers("xyxy"), box.score, box.label),
    "image, class, score, box": lambda box: (f"{box.image}.png", box.label, box.score, *box.numbers("xywh")),
}


@pytest.mark.parametrize("separator", [",", ";", "\t"])
@pytest.mark.parametrize("order", HEADERLESS)
def test_a_csv_without_a_header(tmp_path, order, separator):
    scenes.photos(tmp_path / "images")
    truth = write(tmp_path, "val.csv", lines(map(HEADERLESS["image, box, class, score"], TRUTH), separator))
    assert holds(read(write(tmp_path, "found.csv", lines(map(HEADERLESS[order], FOUND), separator)), truth))


def test_an_unusual_order_is_taken_where_the_boxes_show_it_and_that_is_noted(tmp_path):
    def row(box):
        return box.index, box.score, *box.numbers("cxcywh", fractions=True)

    scenes.photos(tmp_path / "images")
    run = read(per_image(tmp_path / "found", FOUND, row), scenes.yolo(tmp_path / "labels", TRUTH))
    assert (holds(run), "fields-guessed" in codes(run)) == (True, True)


def odd_row(box):
    left, top, right, bottom = box.numbers("xyxy")
    return 7, top, left, "cam1", bottom, right, box.score, "day", box.label


def test_a_layout_that_is_not_known_says_so_and_can_be_stated(tmp_path):
    paths = per_image(tmp_path / "found", FOUND_WORDS, odd_row), scenes.voc(tmp_path / "truth", TRUE_WORDS)
    with pytest.raises(ImageReadingError, match=r"The layout of found is not known\. .* has 8 fields") as error:
        read(*paths)
    assert "--fields" in str(error.value)
    assert not any(word in str(error.value) for word in ("pose", "keypoint", "encoding"))
    stated = parse_fields("_, top, Left, _, y2, x_max, conf, _, label")
    assert holds(read(*paths, fields=stated), TRUE_WORDS, FOUND_WORDS)


def test_fields_that_do_not_fit_the_lines_are_refused(tmp_path):
    paths = per_image(tmp_path / "found", FOUND_WORDS, odd_row), scenes.voc(tmp_path / "truth", TRUE_WORDS)
    with pytest.raises(InputError, match=r"line 1: .* is not a box"):
        read(*paths, fields=parse_fields("_,ymin,xmin,_,ymax,xmax,score,_,class,_,_"))
    with pytest.raises(InputError, match=r"line 1: .* is not a box"):
        read(*paths, fields=parse_fields("_,ymin,_,xmin,ymax,xmax,score,_,class"))


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("class,xmin,ymin,xmax", "must give one box"),
        ("class,cx,cy,xmax,ymax", "must give one box"),
        ("class,class,x,y,w,h", 'must name "class" only once'),
        ("score,polygon", "must be class,polygon"),
    ],
)
def test_fields_must_name_one_box(text, problem):
    assert problem in fields_problem(parse_fields(text))


def test_words_that_a_comma_separates_are_two_fields(tmp_path):
    rows = [(f"{box.image}.png", *box.numbers("xyxy"), box.score, box.label, "by night") for box in FOUND]
    paths = write(tmp_path, "found.csv", lines(rows, ",")), scenes.coco(tmp_path, TRUTH)
    with pytest.raises(ImageReadingError, match="has 8 fields"):
        read(*paths)
    assert holds(read(*paths, fields=parse_fields("image,x1,y1,x2,y2,score,class,_")))


def test_tensorflows_order_with_y_first_is_seen_from_the_boxes(tmp_path):
    rows = [(f"{b.image}.png", b.y, b.x, b.y + b.h, b.x + b.w, b.score, b.label) for b in FOUND]
    run = read(write(tmp_path, "found.csv", lines(rows, ",")), scenes.coco(tmp_path, TRUTH))
    assert (holds(run), "fields-guessed" in codes(run)) == (True, True)
