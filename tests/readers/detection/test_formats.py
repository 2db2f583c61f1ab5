import json

import pytest
from PIL import ExifTags, Image

from tests.files import write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, IMAGES, TRUTH, boxes_of, codes, holds, read
from workbench.core.box_fields import BoxFormat
from workbench.core.options import ImportOptions
from workbench.core.reading_errors import ImageReadingError
from workbench.core.runs import TableRun
from workbench.readers.detection.sources import file_source
from workbench.readers.photos import load_photo


def only_truth(folder, truth, **options):
    return read(write(folder, "nothing.json", []), truth=truth, **options)


@pytest.mark.parametrize("write_found", scenes.FOUND_WRITERS)
@pytest.mark.parametrize("write_truth", scenes.TRUTH_WRITERS)
def test_any_truth_joins_any_predictions(write_truth, write_found, tmp_path):
    paths = write_truth(tmp_path / "a", TRUTH), scenes.photos(tmp_path / "b"), write_found(tmp_path / "c", FOUND)
    layout = {"box_format": BoxFormat.XYWH} if write_truth is write_found is scenes.text else {}
    run = read(*paths, **layout)
    assert holds(run)
    assert (run.joining.images, run.joining.classes) == ((6, 6), (3, 3))
    assert codes(run) <= {"box-format"}
    again = read(*run.paths, **layout)
    assert (again.reading, again.paths, again.dataset.images.folder) == (
        run.reading,
        run.paths,
        run.dataset.images.folder,
    )
    assert str(tmp_path) not in run.reading + str(scenes.notes_of(run))


def test_voc_reads_an_object_s_own_tags(tmp_path):
    box = "<bndbox><ymax>9.5</ymax><xmax>8</xmax><xmin>1.5</xmin><ymin>2</ymin></bndbox>"
    part = "<part><name>hand</name><bndbox><xmin>0</xmin><ymin>0</ymin><xmax>1</xmax><ymax>1</ymax></bndbox></part>"
    content = f"<annotation><object>{part}<name> person </name><difficult>1</difficult>{box}</object></annotation>"
    run = only_truth(tmp_path, write(tmp_path, "a.xml", content))
    assert (run.dataset.classes, run.dataset.truths.geometry.bounds.tolist()) == (("person",), [[1.5, 2, 6.5, 7.5]])
    assert run.dataset.truths.difficult.tolist() == [True]


def test_voc_results_may_be_named_by_class_alone(tmp_path):
    assert holds(read(scenes.voc_results(tmp_path / "a", FOUND, prefix=""), scenes.voc(tmp_path / "b", TRUTH)))


def test_a_yolo_polygon_gives_its_box(tmp_path):
    write(tmp_path, "truth/a.txt", "0 .5 .5 .2 .2\n0 .1 .2 .5 .1 .3 .6\n")
    run = read(write(tmp_path, "found/a.txt", "0 .1 .2 .5 .1 .3 .6 .75\n").parent, tmp_path / "truth")
    assert run.dataset.truths.geometry.bounds[1] == pytest.approx([0.1, 0.1, 0.4, 0.5])
    assert run.predictions.detections.geometry.bounds[0] == pytest.approx(run.dataset.truths.geometry.bounds[1])
    assert (run.predictions.detections.score.tolist(), "shapes-boxed" in codes(run)) == ([0.75], True)


def test_keypoints_are_no_polygon(tmp_path):
    write(tmp_path, "labels/val/a.txt", "0 .5 .5 .2 .2 .1 .1 .9 .9\n")
    truth = write(tmp_path, "data.yaml", "val: images/val\nkpt_shape: [2, 2]\nnames: [person]")
    assert only_truth(tmp_path, truth).dataset.truths.geometry.bounds[0] == pytest.approx([0.4, 0.4, 0.2, 0.2])


def test_fractions_are_of_the_upright_image(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    truth = write(tmp_path, "truth/a.txt", "0 .5 .5 1 1\n").parent
    Image.new("RGB", (40, 20)).save(truth / "a.jpg", exif=exif)
    assert only_truth(tmp_path, truth).dataset.truths.geometry.bounds.tolist() == [[0, 0, 20, 40]]


def test_fractions_alone_need_no_sizes_but_against_pixels_they_do(tmp_path):
    truth = scenes.yolo(tmp_path / "a", TRUTH)
    run = read(scenes.bare_yolo(tmp_path / "b", FOUND), truth)
    assert (holds(run), run.dataset.in_pixels, set(run.dataset.images.sizes.flat)) == (True, False, {1})
    with pytest.raises(ImageReadingError, match="--images"):
        read(scenes.voc_results(tmp_path / "c", FOUND), truth)


@pytest.mark.parametrize(
    ("settings", "labels"),
    [
        ("train: train/images\nval: valid/images\n", "valid/labels"),
        ("path: /another/machine/pets\nval: images/val\n", "labels/val"),
        ("path: pets\nval: [images/val]\n", "pets/labels/val"),
        ("val: C:\\pets\\valid\\images\n", "valid/labels"),
        ("val: val.txt\ndownload: import os; os.abort()\n", "labels/val"),
        ("val:\ntest: test/images\n", "test/labels"),
    ],
)
def test_a_data_set_s_split_is_found(settings, labels, tmp_path):
    truth = scenes.data_set(tmp_path / "set", TRUTH, settings, labels)
    write(truth.parent, "val.txt", "".join(f"./images/val/{image}.png\n" for image in IMAGES))
    assert holds(read(scenes.results(tmp_path, FOUND, ids=(0, 1, 2)), truth))


def test_a_data_set_s_image_without_labels_has_no_objects(tmp_path):
    run = read(scenes.table(tmp_path, FOUND), scenes.data_set(tmp_path / "set", TRUTH[3:]))
    assert (holds(run, TRUTH[3:]), codes(run)) == (True, set())


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("n.yaml", "names:\n  1: no\n  0: '007'\n"),
        ("n.txt", "\ufeff007 \r\n\r\nno\r\n"),
        ("n.txt", "0: 007\n1: no\n"),
        ("n.json", '{"0": "007", "1": "no"}'),
    ],
)
def test_lists_of_names(name, content, tmp_path):
    truth = write(tmp_path, "labels/a.txt", "1 .5 .5 .2 .2").parent
    assert only_truth(tmp_path, truth, names=write(tmp_path, name, content)).dataset.classes == ("007", "no")


def test_cvat_s_other_shapes(tmp_path):
    shapes = (
        '<box label="a" xtl="10" ytl="20" xbr="50" ybr="40" rotation="90"/><polygon label="a" points="1,2;9,4;5,8"/>'
        '<ellipse label="a" cx="10" cy="10" rx="4" ry="2"/><tag label="day"/>'
    )
    run = only_truth(tmp_path, write(tmp_path, "a.xml", f'<annotations><image name="a">{shapes}</image></annotations>'))
    assert run.dataset.truths.geometry.bounds.round(6).tolist() == [[20, 10, 20, 40], [1, 2, 8, 6], [6, 8, 8, 4]]
    assert codes(run) == {"shapes-boxed"}


def test_labelme_s_circle_and_embedded_image(tmp_path):
    path = scenes.labelme(tmp_path / "a", TRUTH[:1]) / f"{IMAGES[0]}.json"
    shapes = [{"label": "a", "shape_type": "circle", "points": [[10, 10], [13, 14]]}]
    run = only_truth(tmp_path, write(path.parent, path.name, json.loads(path.read_text()) | {"shapes": shapes}))
    assert run.dataset.truths.geometry.bounds.tolist() == [[5, 5, 10, 10]]
    assert load_photo(run.dataset.images.photo(0), 100)[1] == (scenes.WIDTH, scenes.HEIGHT)


def test_one_label_studio_file_may_hold_truth_and_predictions(tmp_path):
    run = read(scenes.label_studio(tmp_path, TRUTH + FOUND))
    assert holds(run)
    assert holds(read(*run.paths))


def test_label_studio_s_uploads_join_and_show_under_their_own_names(tmp_path):
    truth = scenes.label_studio(tmp_path, TRUTH, prefix="0a1b2c3d-")
    run = read(scenes.table(tmp_path, FOUND), truth, scenes.photos(tmp_path / "p"))
    assert (run.joining.images, load_photo(run.dataset.images.photo(0), 10)[1]) == (
        (6, 6),
        (scenes.WIDTH, scenes.HEIGHT),
    )


def test_label_studio_s_short_export_with_a_turned_box(tmp_path):
    value = {"x": 50, "y": 10, "width": 10, "height": 10, "rotation": 90, "rectanglelabels": ["cat"]}
    task = {"image": "s3://b/a.jpg", "label": [value | {"original_width": 400, "original_height": 200}]}
    assert only_truth(tmp_path, write(tmp_path, "a.json", [task])).dataset.truths.geometry.bounds[0] == pytest.approx(
        [180, 20, 20, 40]
    )


@pytest.mark.parametrize(
    "content",
    [
        "image,label,x1,y1,x2,y2\na,cat,10,20,40,60",
        "Boxes of May\n\nFile Name;Class;X_Min;X_Max;Y_Min;Y_Max\r\na;cat;10,0;40,0;20,0;60,0\r\n",
        "image_id,class_id,class_name,x_center,y_center,w,h\na,7,cat,25,40,30,40",
        "image,label,x,y,width,height\na,cat,10,20,30,40\nempty,,,,,",
        "path,width,height,name,bbox_left,bbox_top,bbox_width,bbox_height\na,640,480,cat,10,20,30,40",
        'image,class,width,height,bbox\na,cat,99,99,"[10.0, 20, 30, 40]"',
    ],
)
def test_a_table_is_read_by_its_header(content, tmp_path):
    predictions = write(tmp_path, "f.csv", "image,class,score,xmin,ymin,xmax,ymax\na,cat,.5,10,20,40,60")
    run = read(predictions, write(tmp_path, "t.csv", content))
    assert boxes_of(run, run.dataset.truths) == [("a", "cat", 10, 20, 30, 40, None)]


def test_open_images_groups_are_crowds(tmp_path):
    content = 'ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf\na,cat,"0,25","0,5","0,202","0,702",1\n'
    run = only_truth(tmp_path, write(tmp_path, "t.csv", content))
    assert (run.dataset.truths.geometry.bounds[0], run.dataset.truths.crowd[0]) == (
        pytest.approx([0.25, 0.202, 0.25, 0.5]),
        True,
    )


def test_a_classifier_s_table_with_crops_stays_a_table(tmp_path):
    content = "image,xmin,ymin,xmax,ymax,y_true,y_pred\na,0,0,5,5,cat,cat\nb,0,0,5,5,dog,cat\n"
    assert isinstance(read(write(tmp_path, "p.csv", content)), TableRun)


@pytest.mark.parametrize(
    "rewrite",
    [
        lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", ","),
        lambda text: text.replace(" ", ", "),
        lambda text: text.replace(".", ","),
        lambda text: text.replace(".", ",").replace(" ", ";"),
        lambda text: "# class x y w h\n" + text,
        lambda text: "class x y w h conf\n" + text,
        lambda text: scenes.lines([f"{float(word):.18e}" for word in line.split()] for line in text.splitlines()),
    ],
)
def test_text_as_people_save_it(rewrite, tmp_path):
    folder = scenes.bare_yolo(tmp_path / "found", FOUND)
    for file in list(folder.iterdir()):
        write(folder, f"{file.stem}.TXT", rewrite(file.read_text()))
        file.unlink()
    for name in (".DS_Store", "._photo.0.txt", "README.txt", "Thumbs.db"):
        write(folder, name, b"\xff\0 1 2 3 4")
    scenes.names_list(folder)
    run = read(folder, scenes.voc(tmp_path / "truth", TRUTH))
    assert (holds(run), codes(run)) == (True, set())


def test_other_files_among_the_labels_are_left_out_and_named(tmp_path):
    truth, predictions = scenes.voc(tmp_path / "a", TRUTH), scenes.yolo(tmp_path / "b", FOUND)
    write(truth, "project.xml", "<project/>")
    write(predictions, "todo.txt", "label the night photos")
    run = read(predictions, truth)
    assert holds(run)
    assert (codes(run), scenes.warned_of(run)) == ({"unused-input"}, {"project.xml", "todo.txt"})


@pytest.mark.parametrize("content", ["q1 Q0 d1 1 12.5 mine", "q1 0 d1 1", "3\n1\n", '[{"y_true": 1, "y_pred": 0}]'])
def test_other_text_and_json_are_not_taken_for_boxes(content, tmp_path):
    assert file_source(write(tmp_path, "run.txt", content), ImportOptions()) is None
