"""Figures fit their frames, and each option of their style does what it says."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from tests.export.layout import faults
from tests.files import PET_DETECTIONS, SCORED, coco_results, coco_truth, svg_texts, write, write_pets
from workbench import InputError, evaluate
from workbench.core.errors import NoFigureError
from workbench.core.options import Task
from workbench.tasks.registry import task_named


def texts(figure):
    return {" ".join(each.get_text().split()) for each in figure.findobj(Text) if each.get_visible()}


def pixels(figure):
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


@pytest.fixture
def scored(tmp_path):
    return evaluate(write(tmp_path, "p.csv", SCORED))


@pytest.fixture
def two_models():
    truth = [1, 1, 0, 0]
    return evaluate(y_true=truth, y_score={"old": [0.9, 0.4, 0.6, 0.2], "new": [0.9, 0.7, 0.6, 0.2]})


@pytest.mark.parametrize(
    "task", [name if name == "binary" else pytest.param(name, marks=pytest.mark.slow) for name in map(str, Task)]
)
def test_no_text_collides_or_is_cut_off(task):
    result, found = evaluate(sample=task), {}
    for name in (each.name for each in task_named(task).figures if each.is_exported and each.has_picture):
        for size in ("one-column", "slide"):
            try:
                found[name, size] = faults(result.figure(name, size=size, dpi=110), has_fixed_height=False)
            except NoFigureError:
                break
    assert len(found) >= 4
    assert {key: each for key, each in found.items() if each} == {}


def test_the_check_finds_faults(scored):
    figure = scored.figure("roc", size="4x3")
    assert faults(figure, has_fixed_height=True) == []
    for x, text in ((0.5, "one"), (0.5, "two"), (0.99, "outside")):
        figure.text(x, 0.5, text)
    assert {"one hits two", "cut off: outside"} <= set(faults(figure, has_fixed_height=True))


def test_an_image_fills_a_slide(tmp_path):
    figure = evaluate(write_pets(tmp_path)).figure("image", size="slide", dpi=50)
    assert (pixels(figure)[..., :3] == (0, 80, 0)).all(axis=2).mean() > 0.5


@pytest.mark.parametrize(("size", "inches"), [("3x2", (3, 2)), ("7.62 x 5.08 cm", (3, 2)), ((4, 2.5), (4, 2.5))])
def test_any_size(scored, size, inches):
    assert scored.figure("roc", size=size).get_size_inches() == pytest.approx(inches)


def test_a_plain_figure_still_states_its_filter(tmp_path):
    result = evaluate(write(tmp_path, "p.csv", SCORED), where="y_score > 0.1")
    whole, plain = (texts(result.figure("roc", plain=each)) for each in (False, True))
    assert {"ROC curve", "Threshold 0.5"} <= whole - plain
    assert {"Filter: y_score > 0.1", "False-positive rate", "Chance"} <= plain


@pytest.mark.parametrize(
    ("element", "gone"), [("title", "ROC curve"), ("threshold", "Threshold 0.5"), ("footer", "Run: old")]
)
def test_an_element_goes_alone(two_models, element, gone):
    assert texts(two_models.figure("roc")) - texts(two_models.figure("roc", hide=element)) - {""} == {gone}


def test_the_shading_goes(scored):
    inked = [(pixels(scored.figure("roc", dpi=50, hide=each))[..., 0] < 255).mean() for each in ([], "shading")]
    assert inked[1] < inked[0] / 2


def test_labels_names_and_the_legend(two_models):
    options = {"x_label": "Fall-out", "y_label": "Hits", "rename": {"old": "new", "new": "Ours"}}
    assert {"Fall-out", "Hits", "new: AUC 0.750", "Ours: AUC 1.000"} <= texts(two_models.figure("roc", **options))
    assert "Chance" not in texts(two_models.figure("roc", legend="none"))


def test_in_greyscale_the_runs_differ_by_more_than_colour(two_models):
    figure = two_models.figure("roc", greyscale=True, dpi=50)
    assert np.ptp(pixels(figure)[..., :3], axis=2).max() <= 1
    curves = [line for line in figure.axes[0].lines if len(line.get_xdata()) > 2]
    assert len({(line.get_linestyle(), line.get_marker()) for line in curves}) == len(curves) == 2


def test_a_large_matrix_shows_the_confused_classes_and_counts_the_rest():
    truth = [f"class {n}" for n in range(81)] * 3
    predicted = [each.replace("class 77", "class 42") for each in truth]
    figure = evaluate(y_true=truth, y_pred=predicted).figure("confusion", size="one-column")
    axes = figure.axes[0]
    names = [each.get_text() for each in axes.get_yticklabels()]
    assert {"class 77", "class 42"} <= set(names)
    assert len(names) == round(axes.get_ylim()[0])
    assert f"(the {len(names)} of 81 classes with the most errors)" in " ".join(axes.get_xlabel().split())
    assert axes.get_xticklabels()[-1].get_text() == "other"


def test_long_text_stretches_no_figure():
    draw = np.random.default_rng(0)
    notes = [f"{n % 9} " + "a long remark " * 60 for n in range(90)]
    frame = pd.DataFrame({"y_true": draw.integers(2, size=90), "y_score": draw.random(90), "remark": notes})
    width, height = evaluate(frame).figure("features", x="y_score", y="remark").get_size_inches()
    assert height < 1.5 * width


def test_an_image_as_a_pair_and_as_a_grid(tmp_path):
    found, truth = write_pets(tmp_path)
    result = evaluate([found, write(tmp_path, "other.json", coco_results(PET_DETECTIONS[1:]))], truth)
    pair = " ".join(texts(result.figure("image", side_by_side=True)))
    assert ("found" in pair, "other" in pair) == (True, True)
    assert {"1.png", "2.png", "3.png"} & texts(result.figure("gallery", examples=["1", "3"])) == {"1.png", "3.png"}


def test_a_figure_keeps_its_text_as_text_when_python_saves_it(scored, tmp_path):
    scored.figure("roc").savefig(tmp_path / "f.svg")
    assert "ROC curve" in svg_texts(tmp_path / "f.svg")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"figsize": (3, 2)}, "Did you mean 'size'"),
        ({"size": "big"}, "size"),
        ({"plain": "yes"}, "plain= takes True or False"),
        ({"dpi": 5}, "dpi"),
        ({"threshold": 0.3}, "Give it to evaluate"),
        ({"rename": {"absent": "x"}}, "rename"),
        ({"by": "absent"}, "absent"),
        ({"size": "1x1", "font_size": 28}, "font_size="),
    ],
)
def test_a_wrong_option_is_named(scored, options, words):
    with pytest.raises(InputError, match=words):
        scored.figure("roc", **options)


def test_a_pair_states_the_confidence_of_each_model(tmp_path):
    found, truth = write_pets(tmp_path)
    other = write(tmp_path, "other.json", coco_results([(*each[:3], each[3] / 2) for each in PET_DETECTIONS]))
    shown = texts(evaluate([found, other], truth=truth).figure("image", side_by_side=True, size="9x4"))
    assert "found: Confidence 0.7 · IoU 0.5; other: Confidence 0.35 · IoU 0.5" in " ".join(shown)


@pytest.mark.parametrize("options", [{}, {"examples": ["1.png", "2.png"]}, {"greyscale": True}])
def test_a_grid_of_boxes_has_a_key(options, tmp_path):
    found, truth = write_pets(tmp_path)
    assert {"False positive", "Truth"} <= texts(
        evaluate(found, truth=truth, threshold=0.1).figure("gallery", **options)
    )


def test_in_grey_the_points_outside_their_interval_stand_out():
    truth = np.arange(200.0)
    frame = pd.DataFrame({"y_true": truth, "y_pred": truth + 0.5, "lower": truth + 2 * (truth % 9 == 0) - 1})
    figure = evaluate(frame.assign(upper=truth + 3)).figure("predicted-actual", greyscale=True)
    within, outside = figure.axes[0].collections
    assert {"Within their interval (177)", "Outside their interval (23)"} <= texts(figure)
    assert within.get_alpha() < outside.get_alpha() / 2


@pytest.mark.parametrize(("greyscale", "entry"), [(False, "Ignored"), (True, "Not counted")])
def test_the_key_explains_a_detection_on_a_crowd(greyscale, entry):
    truth = coco_truth([(1, 1, [10, 10, 40, 40]), (1, 1, [100, 0, 90, 90], {"iscrowd": 1})], images=1)
    found = coco_results([(1, 1, [10, 10, 40, 40], 0.9), (1, 1, [110, 10, 30, 30], 0.9)])
    with pytest.warns(UserWarning, match="images were not found"):
        figure = evaluate(found, truth=truth, threshold=0.5).figure("image", greyscale=greyscale)
    assert entry in texts(figure)
