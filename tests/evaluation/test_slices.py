import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from tests.evaluation.studies import open_boxes, open_frames
from tests.files import open_study, write_pets
from tests.strategies import calibrated_table, street
from workbench.core.errors import InputError
from workbench.evaluation.slicing.slices import slices
from workbench.export.json_output import study_json
from workbench.metrics.costs import Costs
from workbench.utils.progress import no_progress

ROWS = 420
ORDER = np.arange(ROWS)


def times(step):
    return pd.date_range("1969-12-31 20:10", periods=ROWS, freq=step)


@pytest.fixture
def frame():
    return calibrated_table(np.random.default_rng(0), ROWS)


def sliced(folder, frame, values, **options):
    result = open_frames(folder, frame.assign(thing=values)).result
    return result, slices(result, "thing", no_progress, **options)


@pytest.mark.parametrize(
    ("values", "count"),
    [
        pytest.param(np.resize(["a, b", 'say "x"', "and", "(missing)", None], ROWS), 5, id="labels"),
        pytest.param([f"shop {row // 2}" for row in ORDER], 201, id="many labels"),
        pytest.param(np.resize([True, False], ROWS), 2, id="flags"),
        pytest.param(np.resize([-1.5, 1e-7, 1e22, np.nan], ROWS), 4, id="few numbers"),
        pytest.param(ORDER * 1e-9 + 5, 8, id="close numbers"),
        pytest.param(np.exp(ORDER / 10), 8, id="skewed"),
        pytest.param(np.maximum(ORDER - 400, 0), 2, id="mostly the least"),
        pytest.param(np.minimum(ORDER, 20), 2, id="mostly the most"),
        pytest.param(np.full(ROWS, np.nan), 1, id="empty"),
        pytest.param(times("min"), 8, id="hours"),
        pytest.param(times("h"), 19, id="days"),
        pytest.param(times("4h"), 11, id="weeks"),
        pytest.param(times("D"), 15, id="months"),
        pytest.param(times("10D"), 13, id="years"),
        pytest.param(np.resize(["2024-01-05", "9999-12-31"], ROWS), 2, id="an open end"),
    ],
)
def test_every_row_is_in_one_slice(values, count, frame, tmp_path):
    result, found = sliced(tmp_path, frame, values)
    masks = np.array([result.columns.passing(each.where) for each in found])
    assert (masks.sum(axis=0) == 1).all()
    assert [each.size for each in found] == masks.sum(axis=1).tolist()
    assert len({each.name for each in found}) == count


def test_a_slice_has_the_metrics_and_the_interval_of_its_rows(frame, tmp_path):
    _, found = sliced(tmp_path, frame, ORDER % 3, interval_of="accuracy")
    for each, (_, part) in zip(found, frame.groupby(ORDER % 3), strict=True):
        right = ((part.y_score >= 0.5) == part.y_true).sum()
        assert each.metrics["roc_auc"] == pytest.approx(roc_auc_score(part.y_true, part.y_score))
        assert each.interval == pytest.approx(proportion_confint(right, len(part), method="wilson"))


def test_slices_keep_the_whole_run_s_threshold(frame, tmp_path):
    result, found = sliced(tmp_path, frame.assign(y_score=frame.y_score * 500 + 200), ORDER % 3)
    assert {each.metrics["threshold"] for each in found} == {result.thresholding.threshold}


def test_folds_have_a_mean_and_sd_beside_the_pooled_value(frame, tmp_path):
    (run,) = study_json(open_frames(tmp_path, frame.assign(fold=ORDER % 15)), by="Fold")["runs"]
    areas = [roc_auc_score(part.y_true, part.y_score) for _, part in frame.groupby(ORDER % 15)]
    assert run["folds"]["roc_auc"] == pytest.approx({"mean": np.mean(areas), "sd": np.std(areas, ddof=1)})
    assert run["metrics"]["roc_auc"] == pytest.approx(roc_auc_score(frame.y_true, frame.y_score))


def test_names_make_no_slices(frame, tmp_path):
    with pytest.raises(InputError, match="Every row has its own"):
        sliced(tmp_path, frame, [f"person {row}" for row in ORDER])


def test_a_detector_s_slices_agree_with_its_bands_and_classes(tmp_path):
    truths, found = street(np.random.default_rng(0), 40)
    result = open_boxes(tmp_path, truths, found, images=40).result
    by_size, by_class, by_crowding = (slices(result, column, no_progress) for column in ("size", "class", "objects"))
    bands = {size: result.metrics[f"ap_{size}"] for size in ("small", "medium", "large")}
    assert {each.name: each.metrics["ap"] for each in by_size} == pytest.approx(bands)
    assert [each.metrics["ap"] for each in by_class] == pytest.approx(result.classes.table.columns["ap"])
    assert sum(each.size for each in by_crowding) == len(truths)
    assert sum(each.metrics["tp"] for each in by_crowding) == result.metrics["tp"]


def test_a_detector_s_slices_by_class_share_out_its_cost(tmp_path):
    result = open_study(write_pets(tmp_path), threshold=0.5, costs=Costs(fp=1, fn=3)).result
    quick, matched = (slices(result, "class", no_progress, interval_of=key) for key in (None, "recall"))
    assert [each.metrics["cost"] for each in quick] == [each.metrics["cost"] for each in matched] == [4, 3]
    assert [each.supports["cost"].count for each in quick] == [each.supports["cost"].count for each in matched]
