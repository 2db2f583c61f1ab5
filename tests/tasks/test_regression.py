import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau

from tests.evaluation.sign_offs import prices
from tests.evaluation.studies import describe, open_frames
from tests.files import note_codes, study_of
from workbench.core.errors import InputError
from workbench.core.options import Role
from workbench.evaluation.selection import Between, Region
from workbench.evaluation.statistics.comparison import plain_differences
from workbench.evaluation.study_notes import study_notes
from workbench.figures.choices import ResidualUnit, Scale
from workbench.metrics.regression import rising_p_value
from workbench.tasks.findings import checked
from workbench.utils.progress import no_progress

ROWS = "10.5,11,9,12\n20.5,18,17,20.5\n0,3,1,5\n40,30,25,35\n"


def test_the_metrics_by_hand(tmp_path):
    values = study_of(tmp_path, f"y_true,y_pred,pred_lo80,pred_hi80\n{ROWS}", tolerance="2.5").result.metrics
    expected = {
        "median_ape": 2.5 / 20.5,
        "wape": 16 / 71,
        "baseline_mae": 12.5,
        "within_tolerance": 0.5,
        "coverage": 0.5,
        "interval_width": 5.125,
    }
    assert {key: values[key] for key in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("header", "level"),
    [
        ("y_true,y_pred,pred_lo80,pred_hi80", 0.8),
        ("y,yhat,yhat_lower,yhat_upper", None),
        ("actual,Model,Model-lo-95,Model-hi-95", 0.95),
        ("actual,prediction,lower,upper", None),
        ("actual,forecast,Lo 99.5,Hi 99.5", 0.995),
        ("y_true,pred_q50,pred_q05,pred_q95", 0.9),
        ("y_true,y_pred,q0.1,q0.9", 0.8),
        ("y_true,y_pred,p10,p90", 0.8),
        ("observed,.pred,.pred_lower,.pred_upper", None),
        ("price_true,price_pred,price_lower_90,price_upper_90", 0.9),
        ("y_true,y_pred,ci95_low,ci95_high", 0.95),
        ("y_true,y_pred,LowerBound,UpperBound", None),
    ],
)
def test_bounds_are_no_models(tmp_path, header, level):
    study = study_of(tmp_path, f"{header}\n{ROWS}")
    assert [(each.metrics["coverage"], each.run.predictions.level) for each in study.results] == [(0.5, level)]
    assert "unused-input" not in note_codes(study.result)


@pytest.mark.parametrize(
    "header", ["y_true,y_pred,low,high", "y,yhat,trend_lower,trend_upper", "y_true,y_pred,temp_lo,temp_hi"]
)
def test_features_are_no_bounds(tmp_path, header):
    assert "coverage" not in study_of(tmp_path, f"{header}\n{ROWS}").result.metrics


def test_each_model_gets_its_own_bounds_and_a_second_level_is_named(tmp_path):
    header = "unique_id,ds,y,ARIMA,ARIMA-lo-80,ARIMA-hi-80,ARIMA-lo-95,ARIMA-hi-95,ETS,ETS-lo-80,ETS-hi-80"
    study = study_of(tmp_path, f"{header}\na,1,5.5,5,4,6,3,7,8,7,9\na,2,6.5,5,4,6,3,7,8,7,9\n")
    assert {each.run.name: each.metrics["coverage"] for each in study.results} == {"ARIMA": 0.5, "ETS": 0}
    assert any("ARIMA-lo-95" in note.message for note in study.result.notes if note.code == "unused-input")


def test_bounds_that_are_named_missing_or_swapped(tmp_path):
    text = f"y_true,y_pred,floor,ceiling\n{ROWS}7.5,7,,9\n"
    result = study_of(tmp_path, text, columns=((Role.LOWER, "floor"), (Role.UPPER, "ceiling"))).result
    assert (result.units, result.metrics["coverage"], "bounds-missing" in note_codes(result)) == (5, 0.5, True)
    with pytest.raises(InputError, match="mostly the higher"):
        study_of(tmp_path, text, columns=((Role.LOWER, "ceiling"), (Role.UPPER, "floor")))
    with pytest.raises(InputError, match="a lower and an upper"):
        study_of(tmp_path, text, columns=((Role.LOWER, "floor"),))


def test_short_coverage_and_growing_error_are_found_only_where_they_are(tmp_path):
    def codes(frame):
        return {note.code for note in checked(open_frames(tmp_path, frame), no_progress)}

    assert codes(prices(1_500)) == {"coverage-short", "error-grows"}
    assert [codes(prices(1_500, seed, drift=0)) for seed in range(8)] == [set()] * 8
    rising = prices(1_500, drift=0).sort_values("sold")
    rising.iloc[:, 3:] = rising.iloc[:, 3:].mul(np.linspace(1, 4, 1_500), axis=0)
    assert codes(rising) == set()


def test_the_trend_test_is_kendall_s():
    values = np.random.default_rng(0).normal(np.arange(15) / 8)
    assert rising_p_value(values) == pytest.approx(kendalltau(range(15), values, alternative="greater").pvalue)


def test_skewed_amounts_get_log_axes_and_percentages_unless_the_view_says_otherwise(tmp_path):
    study = open_frames(tmp_path, frame := prices(300))
    chart, plain = (describe(study, "residuals", **view) for view in ({}, {"scale": Scale.LINEAR}))
    assert (chart.x.is_log, chart.y.quantity, plain.x.is_log, plain.y.quantity) == (
        True,
        "residual %",
        False,
        "residual",
    )
    places = np.concatenate([mark.x for mark in chart.marks if mark.key in ("rows", "outside")])
    assert np.sort(10**places) == pytest.approx(np.sort(frame.y_pred))
    assert describe(study, "histogram", residuals=ResidualUnit.ABSOLUTE).x.quantity == "residual"
    too_low = Region((Between("residual %", 20, 1000),))
    assert study.result.accepts(too_low)
    assert study.result.items.selected(too_low).tolist() == (frame.y_pred <= 0.8 * frame.y_true).tolist()


def test_one_series_or_the_mean_of_all(tmp_path):
    dates = {"store": list("aaabbb"), "day": ["2026-01-01", "2026-01-02", "2026-01-03"] * 2}
    study = open_frames(
        tmp_path, pd.DataFrame({**dates, "y_true": [1.5, 2, 3, 10.5, 20, 30], "y_pred": [1, 2, 4, 9, 22, 30]})
    )
    assert describe(study, "over-time").table()["actual"].tolist() == [6, 11, 16.5]
    assert describe(study, "over-time", series="b").table()["predicted"].tolist() == [9, 22, 30]
    assert 'no series "c"' in describe(study, "over-time", series="c").reason


def test_intervals_of_two_levels_are_not_compared(tmp_path):
    study = study_of(
        tmp_path, "unique_id,ds,y,A,A-lo-95,A-hi-95,B,B-lo-80,B-hi-80\na,1,5.5,5,4,6,8,7,9\na,2,6.5,5,4,6,8,7,9\n"
    )
    assert "coverage" not in plain_differences(*study.results).metrics
    assert [note.message for note in study_notes(study) if note.code == "metrics-incomparable"] == [
        "A and B cannot be compared by coverage and interval width: their intervals are of 95% and of 80%."
    ]


def test_columns_that_do_not_lie_around_the_predictions_are_no_bounds(tmp_path):
    result = study_of(tmp_path, "y_true,y_pred,q1,q99\n100.5,98,1,4\n200,210,2,5\n").result
    assert ("coverage" in result.metrics, "unused-input" in note_codes(result)) == (False, True)
