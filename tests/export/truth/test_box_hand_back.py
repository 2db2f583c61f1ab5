import copy
import json
from xml.etree import ElementTree

import pytest
import yaml
from PIL import ExifTags, Image, ImageOps

from tests.evaluation.reviews import assert_trainable, corrections_file, files_in
from tests.files import PETS, coco_truth, write, write_pets


@pytest.fixture
def export(workbench, tmp_path):
    """Returns the exit code and the messages."""

    def run(inputs, entries, out, *options):
        wanted = ("--corrections", corrections_file(tmp_path, *entries), "--figure", "corrected-truth")
        code, _, error = workbench("export", *inputs, *wanted, "--out", tmp_path / out, *options)
        return code, error

    return run


def on(image, action, box=None, **more):
    return {"action": action, "image": image, "box": box, **more}


def test_coco_keeps_every_field_that_is_not_corrected(export, tmp_path):
    paths, truth = write_pets(tmp_path), coco_truth(PETS)
    truth |= {"info": {"year": 2024}, "licenses": [{"id": 1, "name": "é"}]}
    truth["images"].reverse()
    for each in truth["annotations"]:
        each |= {"segmentation": [[1, 2, 3, 4, 5, 6]], "area": 7.5, "attributes": {"occluded": True}}
    write(tmp_path, "truth.json", truth)
    entries = [
        on("1.png", "move", [10, 10, 40, 40], to=[11, 10, 20, 30.5]),
        on("1.png", "ignore", [100, 10, 40, 40]),
        on("2.png", "relabel", [10, 10, 40, 40], label="eel"),
        on("2.png", "remove", [60, 50, 20, 20]),
        on("2.png", "add", [1, 2, 3, 4], label="dog"),
        on("3.png", "exclude"),
    ]
    code, notes = export(paths, entries, "out.json")
    expected = copy.deepcopy(truth)
    first, second, third, _, crowd = expected["annotations"]
    added = {"id": 6, "image_id": 2, "category_id": 2, "bbox": [1, 2, 3, 4], "area": 12, "iscrowd": 0}
    expected["annotations"] = [
        first | {"bbox": [11, 10, 20, 30.5], "area": 610},
        second | {"iscrowd": 1},
        third | {"category_id": 3},
        crowd,
        added | {"segmentation": [[1, 2, 4, 2, 4, 6, 1, 6]]},
    ]
    expected["categories"].append({"id": 3, "name": "eel"})
    del expected["images"][0]
    assert (code, json.loads((tmp_path / "out.json").read_text())) == (0, expected)
    assert "unchanged for 1 moved box" in notes
    assert "only a filled box for 1 object" in notes
    assert '"annotations.segmentation"' in export(paths, entries, "labels2", "--format", "yolo")[1]


def write_yolo(folder, first):
    (folder / "set/images/val").mkdir(parents=True)
    for name in "abc":
        Image.new("L", (200, 100)).save(folder / f"set/images/val/{name}.png")
    write(folder, "set/labels/val/a.txt", first)
    write(folder, "set/labels/val/b.txt", "0  0.500000 0.500000 0.100000 0.100000")
    found = write(folder, "found.csv", "filename,class,xmin,ymin,xmax,ymax,score\na.png,cat,80,40,120,60,.9\n")
    return [found, write(folder, "set/data.yaml", "val: images/val\nnames: {0: cat, 1: unused, 4: dog}\n")]


def test_yolo_keeps_its_indices_and_its_other_lines(export, tmp_path):
    paths = write_yolo(tmp_path, "# by me\r\n0 0.50 0.50 0.20 0.20\r\n4  .1 .1 .1 .1\r\n4 .8 .8 .1 .1\r\n0 .3 .3 .2 .2")
    entries = [
        on("a", "relabel", [80, 40, 40, 20], label="dog"),
        on("a", "ignore", [150, 75, 20, 10]),
        on("a", "add", [0, 0, 100, 50], label="eel"),
        on("c", "add", [0, 0, 200, 100], label="cat"),
    ]
    code, notes = export(paths, entries, "out")
    assert (code, "leave out 1 such object" in notes) == (0, True)
    files = files_in(tmp_path / "out")
    names = {0: "cat", 1: "unused", 2: "class 2", 3: "class 3", 4: "dog", 5: "eel"}
    assert yaml.safe_load(files.pop("data.yaml")) == {"train": "images/val", "val": "images/val", "names": names}
    assert files == {
        "labels/val/a.txt": b"4 0.50 0.50 0.20 0.20\n4 .1 .1 .1 .1\n0 .3 .3 .2 .2\n5 0.25 0.25 0.5 0.5\n",
        "labels/val/b.txt": b"0 0.500000 0.500000 0.100000 0.100000\n",
        "labels/val/c.txt": b"0 0.5 0.5 1 1\n",
        **{f"images/val/{name}.png": (tmp_path / "set/images/val/a.png").read_bytes() for name in "abc"},
    }
    assert "the same images for both" in notes


@pytest.mark.parametrize("truth", ["data.yaml", "labels/val"])
def test_yolo_keeps_its_splits_and_its_other_keys(export, tmp_path, truth):
    found, _ = write_yolo(tmp_path, "0 .5 .5 .2 .2\n")
    write(tmp_path, "set/more/images/t.png", (tmp_path / "set/images/val/a.png").read_bytes())
    write(tmp_path, "set/more/labels/t.txt", "1 .5 .5 .1 .1\n")
    write(tmp_path, "set/train.txt", "./more/images/t.png\n./images/val/a.png\n./images/val/b.png\n")
    others = "kpt_oks_sigmas: [0.1, 0.2]\nchannels: 1\nroboflow: {version: '007'}\n"
    old = "path: .\ntrain: train.txt\nval: images/val\ntest: lost\ndownload: fetch.sh\nnc: 2\nnames: [cat, 'no']\n"
    write(tmp_path, "set/data.yaml", old + others)
    entries = [on("a", "relabel", [80, 40, 40, 20], label="eel"), on("b", "exclude")]
    _, notes = export([found, "--truth", tmp_path / "set" / truth], entries, "out")
    files = files_in(tmp_path / "out")
    new = {"train": "images/train", "val": "images/val", "nc": 3, "names": {0: "cat", 1: "no", 2: "eel"}}
    assert yaml.safe_load(files["data.yaml"]) == new | yaml.safe_load(others)
    assert {name: text for name, text in files.items() if name.endswith(".txt")} == {
        "labels/train/more/t.txt": b"1 .5 .5 .1 .1\n",
        "labels/train/val/a.txt": b"2 .5 .5 .2 .2\n",
        "labels/val/a.txt": b"2 .5 .5 .2 .2\n",
        "labels/val/c.txt": b"",
    }
    assert '"test" is left out' in notes
    assert_trainable(tmp_path / "out")


def test_a_trainer_that_rewrites_an_image_leaves_the_original_alone(export, tmp_path):
    export(write_yolo(tmp_path, "0 .5 .5 .2 .2\n"), [], "out")
    before = files_in(tmp_path / "set")
    (tmp_path / "out/images/val/a.png").write_bytes(b"repaired")
    assert files_in(tmp_path / "set") == before


def test_an_image_that_was_annotated_as_stored_is_not_turned_by_a_trainer(export, tmp_path):
    paths, exif = write_pets(tmp_path), Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.new("RGB", (200, 100)).save(tmp_path / "images/1.png", exif=exif)
    export(paths, [], "out", "--format", "yolo")
    with Image.open(tmp_path / "out/images/val/1.png") as photo:
        assert ImageOps.exif_transpose(photo).size == (200, 100)


def test_a_moved_yolo_box_keeps_its_polygon(export, tmp_path):
    paths = write_yolo(tmp_path, "0 .4 .4 .6 .4 .5 .6\n4 .1 .1 .2 .1 .2 .2\n")
    _, notes = export(paths, [on("a", "move", [80, 40, 40, 20], to=[0, 0, 100, 50])], "out")
    assert (tmp_path / "out/labels/val/a.txt").read_text() == "0 0 0 0.5 0 0.25 0.5\n4 .1 .1 .2 .1 .2 .2\n"
    assert (tmp_path / "out/labels/val/b.txt").read_text() == "0 0.45 0.45 0.55 0.45 0.55 0.55 0.45 0.55\n"
    assert "only a rectangle for 1 object" in notes


@pytest.mark.parametrize(
    ("settings", "row", "passing"),
    [
        ("", "0 .95 .5 .2 .2", "0 .95 .5 .2 .2"),
        ("", "0 .5 .5 1.2 .2", "0 0.5 0.5 1 0.2"),
        ("", "0 -.1 .5 .4 .2", "0 0.05 0.5 0.1 0.2"),
        ("", "0 1.3 .5 .2 .2", ""),
        ("", "0 -.2 .2 .2 .2 .2 .6", "0 0 0.4 0 0.2 0.2 0.2 0.2 0.6"),
        ("", "0 .5 -.1 .7 .2 .5 .5 .3 .2", "0 0.5 0 0.7 0.2 0.5 0.5 0.3 0.2"),
        ("kpt_shape: [2, 3]", "0 .5 .5 .2 .2 .5 .5 2 1.2 .5 1", "0 .5 .5 .2 .2 .5 .5 2 0 0 0"),
        ("kpt_shape: [2, 2]", "0 .5 .5 .2 .2 .5 .5 -1 -1", "0 .5 .5 .2 .2 .5 .5 -0.001 -0.001"),
    ],
)
def test_yolo_rows_pass_the_label_check(export, tmp_path, settings, row, passing):
    paths = write_yolo(tmp_path, row)
    write(tmp_path, "set/data.yaml", f"val: images/val\nnames: [cat]\n{settings}")
    export(paths, [], "out")
    assert (tmp_path / "out/labels/val/a.txt").read_text().strip() == passing
    assert_trainable(tmp_path / "out")


def test_converted_names_keep_their_suffix_and_whole_corners_stay_whole(export, tmp_path):
    found, _ = write_yolo(tmp_path, "")
    Image.new("L", (333, 77)).save(tmp_path / "set/images/val/a.png")
    write(tmp_path, "set/labels/val/a.txt", f"0 {20 / 333:.6f} {30 / 77:.6f} {20 / 333:.6f} {20 / 77:.6f}")
    paths = [found, "--truth", tmp_path / "set/labels/val"]
    export(paths, [], "out.json", "--format", "coco")
    images = json.loads((tmp_path / "out.json").read_text())["images"]
    assert [image["file_name"] for image in images] == ["a.png", "b.png"]
    export(paths, [], "out", "--format", "voc")
    root = ElementTree.parse(tmp_path / "out/a.xml")
    assert root.findtext("filename") == "a.png"
    assert [corner.text for corner in root.find("object/bndbox")] == ["10", "20", "30", "40"]


VOC = """<?xml version="1.0"?>
<annotation verified="yes">
  <!-- by me -->
  <filename>{}.png</filename>
  <object>
    <name>cat</name>
    <truncated>1</truncated>
    <part><name>head</name><bndbox><xmin>1</xmin><ymin>1</ymin><xmax>5</xmax><ymax>5</ymax></bndbox></part>
    <bndbox><xmin>10</xmin><ymin>20</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>
  </object>
</annotation>
"""


def test_voc_keeps_its_parts_and_flags(export, tmp_path):
    for name in "abc":
        write(tmp_path, f"voc/{name}.xml", VOC.format(name))
    found = write(tmp_path, "found.csv", "filename,class,xmin,ymin,xmax,ymax,score\na.png,cat,10,20,30,40,.9\n")
    box = [10, 20, 20, 20]
    entries = [
        on("a", "relabel", box, label="dog"),
        on("a", "move", box, to=[12.3, 19.8, 17.6, 20.4]),
        on("c", "exclude"),
    ]
    _, notes = export([found, tmp_path / "voc"], entries, "out")
    assert {each.name: each.read_text() for each in (tmp_path / "out").iterdir()} == {
        "a.xml": VOC.format("a").replace(">cat<", ">dog<").replace(">10<", ">12<"),
        "b.xml": VOC.format("b"),
    }
    assert "parts are unchanged for 1 moved box" in notes


@pytest.mark.parametrize(
    ("out", "options", "words"),
    [
        ("set/labels/val", [], "among the inputs"),
        ("set/labels/val/new", [], "among the inputs"),
        ("set/images/val/new", [], "among the inputs"),
        ("set", [], "exists already"),
        ("out.json", [], "YOLO labels are a folder"),
        ("out", ["--format", "coco"], "must end in .json"),
        ("out", ["--format", "png"], "boxes are written as"),
    ],
)
def test_a_wrong_place_is_refused_and_nothing_is_written(export, tmp_path, out, options, words):
    paths, _ = write_yolo(tmp_path, "0 .5 .5 .2 .2\n"), corrections_file(tmp_path)
    before = sorted(tmp_path.rglob("*"))
    code, error = export(paths, [], out, *options)
    assert (code, words in error, sorted(tmp_path.rglob("*"))) == (2, True, before), error


def test_files_of_labels_stay_in_the_folder_and_apart(export, tmp_path):
    paths, truth = write_pets(tmp_path, photos=None), coco_truth(PETS)
    for image, name in zip(truth["images"], ("../day/x.png", "C:\\night\\x.png", "deep/y.png"), strict=True):
        image["file_name"] = name
    write(tmp_path, "truth.json", truth)
    export(paths, [], "out", "--format", "voc")
    written = sorted(each.relative_to(tmp_path).as_posix() for each in tmp_path.rglob("*.xml"))
    assert written == ["out/day/x.xml", "out/night/x.xml", "out/y.xml"]
