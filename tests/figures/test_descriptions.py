import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import describe, open_boxes, replicates
from tests.files import SCORED, THREE_CLASSES, study_of
from tests.strategies import street
from workbench.core.geometry import Outline
from workbench.figures.choices import Normalize
from workbench.figures.descriptions.box_labels import place_labels
from workbench.figures.descriptions.box_marks import BoxMark, Stroke
from workbench.figures.descriptions.palette import LIGHT, hex_colour, iou_colours
from workbench.metrics.registry import METRICS


@pytest.mark.parametrize(("figure", "metric"), [("roc", "roc_auc"), ("pr", "average_precision")])
def test_the_area_under_the_drawn_curve_is_the_number(figure, metric, tmp_path):
    study = study_of(tmp_path, SCORED + "1,0.4\n0,0.7\n")
    curve = describe(study, figure).marks[-1]
    assert np.trapezoid(curve.y, curve.x) == pytest.approx(study.result.metrics[metric])


@pytest.mark.parametrize(
    ("normalize", "text"),
    [(Normalize.COUNT, "2"), (Normalize.ROW, "66.7%"), (Normalize.COLUMN, "50.0%"), (Normalize.TOTAL, "28.6%")],
)
def test_normalizing_the_matrix(normalize, text, tmp_path):
    study = study_of(tmp_path, THREE_CLASSES + "b,0.1,0.8,0.1\n")
    assert describe(study, "confusion", normalize=normalize).text(0, 1) == text


def test_a_heavy_diagonal_does_not_wash_out_the_errors(tmp_path):
    study = study_of(tmp_path, "y_true,y_pred\n" + "0,0\n" * 500 + "1,0\n")
    colours = describe(study, "confusion").colours(LIGHT)
    assert (hex_colour(colours[0, 0]), hex_colour(colours[1, 0])) == (LIGHT.share_scale[-1], LIGHT.error_scale[-1])


def test_a_cell_s_colour_is_its_share_of_the_row_and_errors_alone_get_their_own_scale(tmp_path):
    study = study_of(tmp_path, "y_true,y_pred\n" + "a,a\n" * 470 + "a,b\n" * 30 + "b,b\nc,c\n")
    assert describe(study, "confusion").colour_shares[0].tolist() == [0.94, 0.06, 0]
    errors = describe(study, "confusion", hides_diagonal=True).colours(LIGHT)
    assert (hex_colour(errors[0, 0]), hex_colour(errors[0, 1])) == (LIGHT.empty_cell, LIGHT.error_scale[-1])


def test_the_default_columns_are_never_ids_or_text(tmp_path):
    draw = np.random.default_rng(0)
    truth = draw.integers(2, size=200)
    columns = {
        "customer_id": draw.permutation(200) + 1000,
        "number": np.arange(200),
        "code": [f"x{each}" for each in range(200)],
        "review": [f"It was the {each}th thing that I bought here" for each in range(200)],
        "same": 1,
        "age": draw.normal(40 + 5 * truth, 9),
        "income": draw.normal(size=200),
        "region": draw.choice(["north", "south"], 200),
    }
    study = study_of(
        tmp_path, pd.DataFrame(columns | {"y_true": truth, "y_score": draw.random(200)}).to_csv(index=False)
    )
    assert sorted(study.result.items.slicing_columns) == ["age", "income", "region", "review_length"]
    assert describe(study, "slices").headings[0] in study.result.items.slicing_columns
    features = describe(study, "features")
    assert (features.x.label, features.y.label) == ("age", "income")


@pytest.mark.parametrize("threshold", [0.3, 0.75, 1])
def test_iou_is_warm_below_the_threshold_and_cool_from_it(threshold):
    iou = np.r_[np.linspace(0, 1, 21), threshold]
    red, _, blue = iou_colours(iou, threshold).T
    assert ((blue > red) == (iou >= threshold - 1e-10)).all()


def test_labels_thin_out_and_never_overlap():
    corners = np.random.default_rng(0).random((300, 2)) * 500
    boxes = [BoxMark(0, (x, y, 60, 60), Stroke.PREDICTION, "#ffffff", "label") for x, y in corners]
    xywh = np.array([box.xywh for box in boxes])
    places = [place for _, place in place_labels(boxes, xywh, lambda text: (50, 12), (0, 0, 600, 600))]
    assert 5 < len(places) < 40
    assert all(abs(a[0] - b[0]) >= 50 or abs(a[1] - b[1]) >= 12 for a, b in combinations(places, 2))


def test_the_gallery_has_the_order_of_the_rows_with_the_least_likely_truth_first(tmp_path):
    rows = "1.png,a,.9,.05,.05\n2.png,a,.01,.5,.49\n3.png,a,.1,.85,.05\n4.png,a,.4,.3,.3\n"
    study = study_of(tmp_path, "image,y_true,prob_a,prob_b,prob_c\n" + rows)
    assert describe(study, "gallery").items.tolist() == describe(study, "rows").listing.items.tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize("focus", [None, "dog"])
def test_a_detector_s_legend_gives_an_ap_only_where_it_is_the_area_of_the_curve(focus, tmp_path):
    truths, tight, loose = street(np.random.default_rng(0), 60, (3, 9))
    # With one class ranked under all the others, the pooled curve is far from the class mean.
    loose = replace(loose, score=np.where(loose.label == 0, loose.score / 100, loose.score))
    study = open_boxes(tmp_path, truths, loose, tight, images=60, protocol="voc", focus=focus)
    lines = describe(study, "pr").marks
    assert len(lines) == 2
    for line in lines:
        areas = re.findall(r"AP@0.5 ([\d.]+)", line.label)
        assert areas == ([f"{np.trapezoid(line.y, line.x):.3f}"] if focus else [])


def test_a_comparison_warns_of_a_cut_in_either_detector(tmp_path):
    truths, found = street(np.random.default_rng(0), 20)
    cut = found.take(np.flatnonzero(found.score > 0.5))
    with replicates(40):
        for models, name in (((cut, found), "a"), ((found, cut), "b"), ((found, found), "")):
            study = open_boxes(tmp_path, truths, *models, images=20)
            assert describe(study, "compare").warning.partition(" has no detection")[0] == name


@pytest.mark.parametrize(
    ("interval", "text"),
    [((0.25, 0.5), "0.250 to 0.500"), ((0.9998, 1), "0.9998 to 1.0000"), ((-2e-4, 3e-4), "−0.0002 to 0.0003")],
)
def test_a_narrow_interval_does_not_read_as_a_point(interval, text):
    assert METRICS["accuracy"].format_interval(interval) == text


def test_the_label_of_a_rotated_box_sits_on_its_top_corner():
    diamond = np.array([[100, 200], [280, 100], [300, 136], [120, 236]], dtype=float)
    box = BoxMark(0, (100, 100, 200, 136), Stroke.PREDICTION, "#ffffff", "ship", outline=Outline([diamond]))
    ((_, place),) = place_labels([box], np.array([box.xywh]), lambda text: (50, 12), (0, 0, 600, 600))
    assert place == pytest.approx((279, 88, 50, 12))
