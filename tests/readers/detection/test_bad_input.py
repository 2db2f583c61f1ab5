import random
import re

import pytest

from tests.files import write
from tests.readers.detection import scenes
from tests.readers.detection.scenes import FOUND, TRUTH, read
from workbench.core import limits
from workbench.core.errors import InputError

OBJECT = "<annotation><object><name>cat</name><bndbox><xmin>{}</xmin></bndbox></object></annotation>"
HEADER = "image,class,xmin,ymin,xmax,ymax\n"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.xml", "<annotation>\n<object>", "a.xml, line 2.*not valid XML"),
        ("a.xml", OBJECT.format("ten"), 'a.xml, object 1: "xmin" is "ten"'),
        ("a.xml", OBJECT.format(1), '"ymin" is missing'),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><annotation>&b;</annotation>', "entities"),
        ("a.xml", "<annotation>" + "<a>" * 200 + "</a>" * 200 + "</annotation>", "nested past"),
        ("a.xml", "<html/>", "<html> is neither"),
        ("a.xml", "<annotations><track/></annotations>", "CVAT for images"),
        ("a.txt", "0 .5 .5 .2 .2\n0 .5 .5\n", "a.txt, line 2.*is not a box"),
        ("a.txt", "0 .5 .5 .2\n", "a.txt, line 1.*is not a box"),
        ("a.txt", "0 .5 .5 .2 .2\n0 .5 .5 .2 .2 .9\n", "line 2.*a score, or none"),
        ("a.txt", "0 .5 .5 .2 .2\n\n0 nan .5 .2 .2\n", "line 3.*not finite"),
        ("a.txt", "0 .5 .5 .2 .2\n0 x .5 .5 .2 .2\n", "line 2"),
        ("a.txt", "0 .5 .5 .2 .2\n".encode("utf-16"), "--encoding"),
        ("a.csv", HEADER + "a,cat,1,2,3,\n", 'line 2, column "ymax"'),
        ("a.csv", HEADER + "a,,1,2,3,4\n", 'line 2, column "class"'),
        ("a.csv", "class,xmin,ymin,xmax,ymax\ncat,1,2,3,4\n", "no column names their image"),
        ("a.json", '{"shapes": [{"label": "a", "points": []}]}', "shape 1.*two points"),
        ("a.json", '{"weights": 3}', "a.json is a table, but holds no boxes"),
        ("a.json", "[" * 100_000, "a.json"),
        ("data.yaml", "val: v\nnames: [a\nb: {", "data.yaml, line 3"),
        ("data.yaml", "names: [a]\nval: gone/images", "gone/images.*not found"),
        ("data.yaml", "val: v\nnames: " + "[" * 200 + "]" * 200, "nested past"),
        ("data.yaml", "val: v\nnames: !!python/object/apply:os.abort []", "no class names"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 12 else "",
)
def test_the_message_names_the_place_and_the_cause(name, content, words, tmp_path):
    with pytest.raises(InputError, match=words):
        read(write(tmp_path, "found.json", []), truth=write(tmp_path, name, content))


def test_yaml_aliases_are_not_copied_out(tmp_path):
    levels = "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(30))
    truth = write(tmp_path, "data.yaml", f"a0: &a0 [x]\n{levels}names: [cat]\nval: *a30\n")
    with pytest.raises(InputError, match="not found"):
        read(truth)


@pytest.mark.parametrize(
    ("limit", "writer"),
    [
        ("MATRIX_CLASSES", scenes.voc),
        ("FOLDER_FILES", scenes.voc),
        ("XML_BYTES", scenes.cvat),
        ("NAMES_BYTES", scenes.yolo),
    ],
)
def test_limits(limit, writer, tmp_path, monkeypatch):
    paths = scenes.coco(tmp_path, FOUND), writer(tmp_path / "truth", TRUTH)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="limit"):
        read(*paths)


_WORDS = (b"", b"-1", b"0", b"1e999", b"1e99", b"NaN", b"null", b"[]", b"{}", b'""', b"9" * 400, b"\xff", b"\0", b"\n")


def damaged(content, random):
    at, length = random.randrange(len(content)), random.randrange(1, 30)
    token = random.choice(list(re.finditer(rb'"[^"]*"|[\w.]+', content)))
    return random.choice(
        [
            content[:at],
            content[:at] + content[at + length :],
            content[:at] + content[at : at + length] + content[at:],
            content[:at] + bytes([random.randrange(128)]) + content[at + 1 :],
            *[content[: token.start()] + random.choice(_WORDS) + content[token.end() :]] * 4,
        ]
    )


@pytest.mark.parametrize(
    ("writer", "boxes"),
    [
        *((each, TRUTH) for each in scenes.TRUTH_WRITERS),
        *((each, FOUND) for each in (*scenes.FOUND_WRITERS, scenes.results)),
    ],
    ids=lambda value: getattr(value, "__name__", "") or ("truth" if value is TRUTH else "found"),
)
def test_a_damaged_file_gives_a_run_or_an_input_error(writer, boxes, tmp_path):
    path, other = (
        writer(tmp_path / "a", boxes[:6]),
        scenes.coco(tmp_path / "b", (FOUND if boxes is TRUTH else TRUTH)[:6]),
    )
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    seeded = random.Random(0)
    for _ in range(40):
        file = seeded.choice(files)
        sound = file.read_bytes()
        file.write_bytes(damaged(sound, seeded))
        try:
            run = read(path, other)
        except InputError as error:
            assert "\n" not in str(error)  # noqa: PT017
        else:
            for predictions in (run.dataset.truths, run.predictions.detections):
                assert set(predictions.image) <= set(range(len(run.dataset.images)))
                assert set(predictions.label) <= set(range(len(run.dataset.classes)))
                assert (abs(predictions.geometry.bounds) < float("inf")).all()
        file.write_bytes(sound)
