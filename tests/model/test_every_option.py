"""Each option does something, and does the same through the command, Python, the window and a saved workspace."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from matplotlib import rc_context

from tests.files import (
    PET_DETECTIONS,
    PETS,
    SCORED,
    THREE_CLASSES,
    coco_results,
    coco_truth,
    svg_texts,
    write,
    write_label_images,
    write_pets,
)
from tests.strategies import calibrated_table
from tests.workspace.test_version_2 import VERSION_2
from workbench import evaluate
from workbench.cli.commands import run_command
from workbench.core.corrections import corrections_json
from workbench.export.json_output import study_json
from workbench.figures.view import ViewName
from workbench.workspace.file import read_workspace
from workbench.workspace.state import OPTIONS

HERE = Path()


def tables(*texts, **others):
    """Returns a function that writes those tables and returns their paths. The other files are only put beside them."""

    def make():
        for name, text in others.items():
            write(HERE, name.replace("_", "."), text)
        return [write(HERE, f"{name}.csv", text) for name, text in zip("ab", texts, strict=False)]

    return make


def validated():
    table = calibrated_table(np.random.default_rng(0), 80).assign(split=["validation", "test"] * 40)
    return [write(HERE, "a.csv", table.to_csv(index=False))]


def pets():
    return write_pets(HERE, detections=[*PET_DETECTIONS, (1, 1, [11, 11, 40, 40], 0.95)])


def photos_elsewhere():
    return write_pets(HERE, photos="far/away/shots")


def boxes(name, content):
    return lambda: [write(HERE, name, content), write(HERE, "truth.json", coco_truth(PETS))]


def outlines():
    triangle = {"segmentation": [[10, 10, 50, 10, 10, 50]]}
    other = {"segmentation": [[50, 50, 50, 10, 10, 50]]}
    [found] = coco_results([(1, 1, [10, 10, 40, 40], 0.9)])
    truth = coco_truth([(1, 1, [10, 10, 40, 40], triangle)])
    return [write(HERE, "found.json", [found | other]), write(HERE, "truth.json", truth)]


def poses():
    truth = coco_truth([(1, 1, [10, 10, 40, 40], {"keypoints": [20, 20, 2, 40, 40, 2], "area": 1600})], ("cat",))
    found = [{"image_id": 1, "category_id": 1, "keypoints": [23, 20, 1, 40, 44, 1], "score": 0.9}]
    return [write(HERE, "found.json", found), write(HERE, "truth.json", truth)]


def label_images():
    return write_label_images(HERE, [[[0, 1, 2, 2]] * 4, [[1, 1, 0, 2]] * 4], [[[0, 1, 1, 2]] * 4, [[1, 0, 0, 2]] * 4])


def label_images_with_other_names():
    paths = write_label_images(HERE, [[[0, 1]] * 4, [[1, 0]] * 4], [[[0, 1]] * 4, [[1, 0]] * 4])
    (paths[0] / "1.png").rename(paths[0] / "2.png")
    return paths


def two_sheets():
    with pd.ExcelWriter("a.xlsx") as book:
        pd.DataFrame({"y_true": [0, 1], "y_pred": [0, 1]}).to_excel(book, sheet_name="first", index=False)
        pd.DataFrame({"y_true": [0, 1], "y_pred": [1, 1]}).to_excel(book, sheet_name="second", index=False)
    return [Path("a.xlsx")]


def corrected():
    corrections = read_workspace(VERSION_2 / "table.workbench").state.settings.corrections
    write(HERE, "fixes.json", corrections_json(corrections))
    return [write(HERE, "pets.csv", (VERSION_2 / "pets.csv").read_text())]


def customers(task, models="ab"):
    """Returns a function that writes the models' tables, with a date, a number and a label that describe each row."""

    def make():
        draw, rows = np.random.default_rng(0), 120
        truth = draw.integers(2, size=rows) if task == "binary" else draw.lognormal(3, 1, rows)
        about = {"shop": ["north", "south"] * 60, "date": pd.date_range("2024-01-01", periods=60).repeat(2)}
        frame = pd.DataFrame({"y_true": truth, "age": draw.integers(18, 80, rows), **about})
        if task == "binary":
            outputs = [frame.assign(y_score=draw.beta(1 + 2 * truth, 2)) for _ in models]
        else:
            frame = frame.rename(columns={"shop": "unique_id"})
            outputs = [frame.assign(y_pred=truth * draw.lognormal(0, 0.2, rows)) for _ in models]
        return tables(*(output.to_csv(index=False) for output in outputs))()

    return make


@dataclass(frozen=True)
class Case:
    files: object
    value: object
    figure: str | None = None  # where the option shows, if not in the JSON
    beside: dict = field(default_factory=dict)
    run: str | None = None  # to bring into view, where a command tells the change of the later model


BINARY, ONE_MODEL, REGRESSION = customers("binary"), customers("binary", "a"), customers("regression")
LABELS = "y_true,y_pred\ncat,cat\ndog,Dog\neel,fish\ncat,dog\n"
BY_ID = "id,y_pred\n1,1\n2,0\n3,1\n"
TRUTH_BY_ID = "id,y_true\n1,1\n2,0\n3,0\n4,1\n"
CASES = {
    "truth": Case(tables(BY_ID, t_csv=TRUTH_BY_ID), "t.csv"),
    "task": Case(tables("y_true,y_pred\n1,2\n2,2\n3,1\n"), "regression"),
    "column": Case(tables("y_true,y_pred,other\n1,1,0\n0,0,0\n1,1,1\n"), "predicted=other"),
    "positive": Case(tables(SCORED), "0"),
    "map": Case(tables(LABELS), "fish=eel"),
    "exact_labels": Case(tables(LABELS), True),
    "scores": Case(tables(SCORED), "logit"),
    "encoding": Case(tables("y_true,y_pred\nété,été\nhiver,été\nmai,mai\n".encode("cp1252")), "cp1252"),
    "sheet": Case(two_sheets, "second"),
    "missing": Case(tables(BY_ID, t_csv=TRUTH_BY_ID), "skip", beside={"truth": "t.csv"}),
    "split": Case(tables(SCORED, v_csv=SCORED.replace("0.3", "0.8")), "validation=v.csv"),
    "images": Case(photos_elsewhere, "far/away/shots", "slices", {"by": "brightness"}),
    "names": Case(tables("y_true,y_pred\n0,1\n1,1\n2,2\n", n_txt="cat\ndog\neel\n"), "n.txt"),
    "metadata": Case(
        tables("id,y_true,y_pred\n1,1,1\n2,0,1\n", m_csv="id,site\n1,x\n2,y\n"), "m.csv", "slices", {"by": "site"}
    ),
    "box_format": Case(boxes("found.json", coco_results([(1, 1, [10, 10, 50, 50], 0.9)])), "xyxy"),
    "class_ids": Case(boxes("found.json", coco_results([(2, 1, [10, 10, 40, 40], 0.9)])), "plus-one"),
    "fields": Case(boxes("found.csv", "1.png,0.9,cat,50,50,10,10\n"), "image,score,class,xmax,ymax,xmin,ymin"),
    "pair": Case(label_images_with_other_names, "order"),
    "shape": Case(outlines, "box"),
    "sigmas": Case(poses, "0.02,0.3"),
    "ignore_label": Case(label_images, 2),
    "threshold": Case(BINARY, 0.3),
    "iou": Case(pets, 0.75),
    "protocol": Case(pets, "voc"),
    "max_detections": Case(pets, 1),
    "k": Case(tables("query,item,score,relevance\nq,a,3,0\nq,b,2,1\nr,a,3,2\nr,c,1,0\n"), 1),
    "bins": Case(BINARY, 3),
    "costs": Case(BINARY, "fp=1,fn=age"),
    "tolerance": Case(REGRESSION, "2"),
    "choose": Case(BINARY, "recall>=0.95"),
    "per_class": Case(pets, True, beside={"choose": "f1"}),
    "prevalence": Case(BINARY, 0.01),
    "where": Case(BINARY, "age > 40"),
    "intervals": Case(tables(SCORED), True),
    "find_slices": Case(BINARY, True),
    "corrections": Case(corrected, "fixes.json"),
    "merge": Case(tables(THREE_CLASSES), "ab=a,b"),
    "by": Case(ONE_MODEL, "date", "slices"),
    "edges": Case(ONE_MODEL, "30,60", "slices", {"by": "age"}),
    "period": Case(ONE_MODEL, "month", "slices", {"by": "date"}),
    "overlay": Case(label_images, "truth", "image"),
    "scale": Case(BINARY, "log", "roc"),
    "residuals": Case(REGRESSION, "absolute", "histogram"),
    "series": Case(REGRESSION, "south", "over-time"),
    "abstain": Case(tables(THREE_CLASSES), 0.5, "risk-coverage"),
    "recalibrate": Case(validated, True),
    "target_accuracy": Case(validated, 0.8),
    "by_second": Case(BINARY, "date", "slice-grid", {"by": "shop"}),
    "equal": Case(BINARY, "recall", "like-for-like", run="b"),
    "from_protocol": Case(pets, "voc07", "protocols"),
    "to_protocol": Case(pets, "voc07", "protocols"),
}


@pytest.fixture(autouse=True)
def _in_own_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def flags(options):
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        words += [f"--{flag}" if value else f"--no-{flag}"] if isinstance(value, bool) else [f"--{flag}", str(value)]
    return words


def numbers(document):
    """Leaves out the notes, which name flags or keywords, and the paths, which a workspace makes absolute."""
    return json.loads(json.dumps(document | {"notes": None}).replace(f"{Path.cwd()}/", ""))


def figure_texts(path):
    """Leaves out the footer, which names the run in view."""
    return [text for text in svg_texts(path) if not text.startswith("Run: ")]


def by_command(workbench, paths, options, figure):
    """Returns the numbers, or the texts of the figure, or else the error."""
    if figure:
        code, _, error = workbench("export", *paths, *flags(options), "--figure", figure, "--out", "command.svg")
        return error if code else figure_texts("command.svg")
    code, printed, error = workbench("evaluate", *paths, *flags(options), "--json")
    return error if code else numbers(json.loads(printed))


def by_python(paths, options, figure):
    evaluation = evaluate(paths, **options)
    if not figure:
        return numbers(evaluation.to_dict())
    with rc_context({"svg.fonttype": "none"}):
        evaluation.figure(figure).savefig("python.svg")
    return figure_texts("python.svg")


def open_window(workspace, pool, paths, options):
    with patch("workbench.ui.window.application.show_window", workspace.submit):
        run_command([*map(str, paths), *flags(options)])
    pool.finish_all()


def in_window(workspace, pool, figure):
    if figure:
        workspace.exports.figure(figure, Path("window.svg").absolute())
        pool.finish_all()
        return figure_texts("window.svg")
    return numbers(study_json(workspace.study, tested=workspace.state.settings.intervals))


def save(workspace, pool):
    workspace.saver.save(path := Path("saved.workbench").absolute(), {})
    pool.finish_all()
    return [path]


def test_every_option_has_a_case():
    assert {*CASES, "view"} == set(OPTIONS)


@pytest.mark.parametrize("name", CASES)
@pytest.mark.slow
def test_it_does_the_same_everywhere(name, workbench, workspace, pool):
    case = CASES[name]
    paths, options = case.files(), case.beside | {name: case.value}
    expected = by_command(workbench, paths, options, case.figure)
    assert not isinstance(expected, str), expected
    assert expected != by_command(workbench, paths, case.beside, case.figure)
    assert by_python(paths, options, case.figure) == expected

    open_window(workspace, pool, paths, options)
    if case.run:
        workspace.runs.show(case.run)
        pool.finish_all()
    assert in_window(workspace, pool, case.figure) == expected

    saved = save(workspace, pool)
    assert by_command(workbench, saved, {}, case.figure) == expected
    assert by_python(saved, {}, case.figure) == expected
    workspace.close_run()
    open_window(workspace, pool, saved, {})
    assert in_window(workspace, pool, case.figure) == expected


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.value is True])
def test_a_flag_with_no_overrules_a_workspace(name, workbench, workspace, pool):
    case = CASES[name]
    open_window(workspace, pool, paths := case.files(), case.beside | {name: True})
    overruled = by_command(workbench, save(workspace, pool), {name: False}, None)
    assert overruled == by_command(workbench, paths, case.beside, None)


def test_the_window_opens_in_the_view_that_was_named_or_saved(workspace, pool):
    open_window(workspace, pool, BINARY(), {"view": "slices"})
    saved = save(workspace, pool)
    for options, expected in (({}, ViewName.SLICES), ({"view": "compare"}, ViewName.COMPARE)):
        workspace.close_run()
        open_window(workspace, pool, saved, options)
        assert workspace.view.name is expected
