"""Numbers that rest on few observations: their intervals, and how they are marked."""

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportion_confint

from tests.evaluation.studies import describe, open_boxes, open_frames, replicates
from tests.strategies import street
from workbench.cli.terminal import document_text
from workbench.core.detection import Detections
from workbench.evaluation.results.listing import TableLayout
from workbench.evaluation.statistics.intervals import intervals
from workbench.export.json_output import study_json
from workbench.export.report.numbers import class_blocks
from workbench.utils.progress import no_progress

PERFECT = {
    "binary": {"y_true": [1, 1, 1, 0, 0, 0], "y_score": [0.9, 0.8, 0.7, 0.3, 0.2, 0.1]},
    "multiclass": {"y_true": list("abcabc"), "y_pred": list("abcabc")},
    "multilabel": {f"{role}_k{c}": np.arange(6) % 2 ^ c for role in ("true", "pred") for c in (0, 1)},
}


@pytest.fixture(autouse=True)
def few_replicates():
    with replicates(60):
        yield


@pytest.mark.parametrize("weights", [{}, {"sample_weight": [1, 2, 3, 1, 2, 3]}], ids=["plain", "weighted"])
@pytest.mark.parametrize("task", PERFECT)
def test_a_perfect_handful_has_wide_intervals(task, weights, tmp_path):
    result = open_frames(tmp_path, pd.DataFrame(PERFECT[task] | weights)).result
    found = intervals(result, no_progress)
    perfect = [key for key in found if result.metrics[key] == 1]
    assert set(result.headline) & set(perfect) == {key for key in result.headline if result.metrics[key] == 1}
    assert all(found[key][0] < 0.7 and found[key][1] == 1 for key in perfect)
    assert all(low < high for low, high in found.values())


def test_a_perfect_detector_on_three_images_has_wide_intervals(tmp_path):
    truths, _ = street(np.random.default_rng(0), 3)
    found = Detections(
        image=truths.image, label=truths.label, geometry=truths.geometry, score=np.full(len(truths), 0.9)
    )
    ends = intervals(open_boxes(tmp_path, truths, found, images=3).result, no_progress)
    assert all(ends[key][0] < 0.5 < 0.99 < ends[key][1] for key in ("ap", "ap50", "precision", "recall", "f1"))


@pytest.mark.parametrize("weight", [1e-3, 1, 50])
def test_equal_weights_give_wilson_s_interval(weight, tmp_path):
    result = open_frames(tmp_path, pd.DataFrame(PERFECT["binary"]).assign(sample_weight=weight)).result
    assert intervals(result, no_progress, "recall")["recall"] == pytest.approx(
        proportion_confint(3, 3, method="wilson")
    )


def shops():
    """Both have 100 rows, but one has only 3 positives."""
    truth = np.r_[np.arange(100) < 3, np.arange(100) < 50]
    return pd.DataFrame({"y_true": truth * 1, "y_score": 0.1 + 0.8 * truth, "shop": np.repeat(["few", "many"], 100)})


def test_a_slice_is_thin_by_what_its_metric_counts(tmp_path):
    study = open_frames(tmp_path, shops())
    recall, accuracy = (describe(study, "slices", metric=key) for key in ("recall", "accuracy"))
    assert recall.headings[1:3] == ("Rows", "Positives")
    assert [(row.cells[1][0], row.is_faint) for row in recall.rows] == [("3", True), ("50", False)]
    assert recall.caption.endswith("grey: under 30 positives")
    assert not any(row.is_faint for row in accuracy.rows)


def test_a_few_heavy_rows_make_a_slice_thin(tmp_path):
    study = open_frames(tmp_path, shops().assign(sample_weight=np.where(np.arange(200) < 2, 1000, 1)))
    table = describe(study, "slices", by="shop", metric="accuracy")
    assert [(row.cells[1][0], row.is_faint) for row in table.rows] == [("2", True), ("100", False)]


def test_thin_classes_are_marked_everywhere(tmp_path):
    first = pd.DataFrame({"y_true": list("a" * 40 + "b" * 40 + "ccc"), "y_pred": list("a" * 40 + "b" * 40 + "ccc")})
    study = open_frames(tmp_path, first, first.assign(y_pred=list("a" * 41 + "b" * 42)))
    compared = describe(study, "compare", by_class=True)
    assert compared.headings[1] == "True rows"
    assert [(row.name, row.cells[0][0]) for row in compared.rows if row.is_faint] == [("c", "3")]
    assert compared.rows[-1].is_faint
    assert class_blocks(study.result, TableLayout())[-1].faint_rows == {3}
    text = document_text(study, study_json(study))
    assert ("c *" in text, "b *" in text) == (True, False)


def test_the_terminal_gives_a_thin_slice_s_support(tmp_path):
    study = open_frames(tmp_path, shops()[80:])
    assert "1.0000 n=20" in document_text(study, study_json(study, by="shop"))
