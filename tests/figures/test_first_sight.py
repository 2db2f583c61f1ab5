"""The default figures can be read at first sight: the matrix, the image, label images and the classes."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from PIL import Image

from tests.evaluation.studies import open_frames, replicates
from tests.files import open_study, write_pets
from workbench import evaluate
from workbench.core.geometry import intersection
from workbench.evaluation.selection import Cell
from workbench.export.figures import describe_figure
from workbench.figures.builders.gallery import has_found_images
from workbench.figures.choices import Normalize, Order
from workbench.figures.descriptions.box_labels import place_labels
from workbench.figures.descriptions.box_marks import BoxMark, Stroke
from workbench.figures.view import View


def shown(study, name, **choices):
    return describe_figure(study, name, View().with_values(**choices))


@pytest.fixture
def many_classes(tmp_path):
    random = np.random.default_rng(0)
    truth = random.integers(40, size=3000)
    is_wrong = random.random(3000) < np.where(truth == 31, 0.9, 0.1)
    predicted = np.where(is_wrong, random.integers(40, size=3000), truth)
    frame = pd.DataFrame({"y_true": [f"k{each}" for each in truth], "y_pred": [f"k{each}" for each in predicted]})
    return frame, open_frames(tmp_path, frame)


def test_a_folded_matrix_leads_with_the_most_errors_and_its_rows_add_up(many_classes):
    frame, study = many_classes
    folded = shown(study, "confusion").folded(6)
    assert (folded.row_names[0], folded.column_names) == ("k31", [*folded.row_names, "other"])
    assert folded.counts.sum(axis=1).tolist() == [(frame.y_true == name).sum() for name in folded.row_names]
    assert shown(study, "confusion", normalize=Normalize.ROW).folded(6).values.sum(axis=1) == pytest.approx(1)


def test_a_folded_matrix_holds_the_selected_cell(many_classes):
    whole = shown(many_classes[1], "confusion")
    truth, predicted = whole.row_names[-2:]
    folded = shown(many_classes[1], "confusion", selection=Cell(truth, predicted)).folded(6)
    assert folded.cell(*folded.selected_place) == Cell(truth, predicted)


def test_the_classes_chart_starts_with_the_weakest(many_classes):
    chart = shown(many_classes[1], "classes")
    assert (chart.rows[0].name, len(chart.table["class"])) == ("k31", 40)
    assert all(row.interval[0] <= row.value <= row.interval[1] for row in chart.rows)


def test_a_detector_s_margins_and_its_default_image(tmp_path):
    found, truth = write_pets(tmp_path)
    study = open_study([found], truth=truth, threshold=0.5)
    matrix, photo = shown(study, "confusion"), shown(study, "image")
    assert (matrix.row_names[-1], matrix.column_names[-1]) == ("no object", "missed")
    assert (photo.verdict, photo.reason) == ("A dog was called a cat", "IoU 1.00 with this dog, and none with a cat.")
    assert [box.label for box in photo.boxes if box.label] == ["true: dog", "cat 0.80"]
    assert all(shown(study, "gallery", order=Order.WHOLE_IMAGES).tile(image).boxes for image in (0, 1))


def test_the_chosen_labels_stand_outside_both_boxes_and_inside_the_frame():
    places = np.array([[100, 100, 80, 60], [110, 95, 90, 60]], dtype=float)
    strokes = (Stroke.TRUTH, Stroke.FALSE)
    boxes = [
        BoxMark(0, tuple(place), stroke, "#fff", "name", bold=True)
        for place, stroke in zip(places, strokes, strict=True)
    ]
    for frame in ((0, 0, 400, 300), (0, 0, 400, 162), (0, 94, 400, 300)):
        labels = [place for _, place in place_labels(boxes, places, lambda text: (30, 14), frame)]
        assert len(labels) == 2
        assert all(intersection(label, frame) == pytest.approx(label) for label in labels)
        assert not any(intersection(label, tuple(place)) for label in labels for place in places)
        assert not intersection(*labels)


@pytest.mark.parametrize(
    ("palette", "are_own"), [([0, 0, 0, 128, 64, 128, 220, 20, 60], True), ([0, 0, 0, 1, 1, 1, 2, 2, 2], False)]
)
def test_label_images_stand_side_by_side_in_their_palette_s_colours(palette, are_own, tmp_path):
    for folder, values in (("truth", [[0, 1, 1, 2]]), ("predicted", [[0, 1, 2, 2]])):
        (tmp_path / folder).mkdir()
        image = Image.fromarray(np.array(values, dtype=np.uint8))
        image.putpalette(palette)
        image.save(tmp_path / folder / "a.png", bits=8)
    study = open_study([tmp_path / "predicted"], truth=tmp_path / "truth")
    truth, prediction, errors = shown(study, "image").panes
    assert [pane.heading for pane in (truth, prediction, errors)] == ["Truth", "Prediction", "Errors"]
    assert (dict(truth.overlay.colours)[1, 2] == "#804080") == are_own
    assert (dict(prediction.overlay.colours)[1, 2] == "#dc143c") == are_own
    assert list(dict(errors.overlay.colours)) == [(1, 2)]


def test_a_legend_gives_the_auc_s_interval_on_request():
    random = np.random.default_rng(0)
    truth = random.integers(2, size=300)
    result = evaluate(y_true=truth, y_score=random.normal(truth), intervals=True)
    low, high = result.to_dict()["runs"][0]["intervals"]["roc_auc"]
    for is_wanted in (False, True):
        texts = [text.get_text() for text in result.figure("roc", legend_intervals=is_wanted).findobj(Text)]
        assert any(f"(95% CI {low:.3f} to {high:.3f})" in " ".join(text.split()) for text in texts) == is_wanted


def test_the_cost_s_axis_reaches_the_threshold_in_use(tmp_path):
    random = np.random.default_rng(0)
    truth = random.random(4000) < 0.01
    frame = pd.DataFrame({"y_true": truth.astype(int), "y_score": np.where(truth, 0.95, 0.9 * random.random(4000))})
    study = open_frames(tmp_path, frame)
    assert study.result.metrics["fp"] > 20 * truth.sum()
    assert shown(study, "cost").y.span[1] > study.result.metrics["fp"]


def test_the_intervals_of_small_changes_have_the_decimals_of_their_metrics(tmp_path):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=5000)
    score = 0.25 * truth + 0.65 * random.random(5000)
    frames = [pd.DataFrame({"y_true": truth, "y_score": score + 0.1 * random.random(5000)}) for _ in range(2)]
    with replicates(40):
        figure = shown(open_frames(tmp_path, *frames), "compare")
    intervals = [text for row in figure.rows[:6] for text, _ in row.cells if " to " in text]
    assert {len(end.split(".")[1]) for text in intervals for end in text.split(" to ")} == {3}


def test_errors_that_nothing_ranks_have_no_strength(many_classes):
    assert "Strength" not in [field.title for field in shown(many_classes[1], "suspects").listing.fields]


def test_a_finding_has_no_pictures_where_the_images_are_not_found(tmp_path):
    frame = pd.DataFrame({"y_true": list("abc"), "y_pred": list("abb"), "image": ["1.png", "2.png", "3.png"]})
    assert not has_found_images(open_frames(tmp_path, frame).result)
    Image.new("RGB", (4, 4)).save(tmp_path / "2.png")
    assert has_found_images(open_frames(tmp_path, frame).result)
