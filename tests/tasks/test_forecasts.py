import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean

from tests.evaluation.studies import describe, open_frames, saved
from tests.files import note_codes
from tests.tasks.tables import cross_validation
from workbench.core.options import Role
from workbench.evaluation.selection import Where
from workbench.export.json_output import study_json
from workbench.figures.descriptions.chart import Band
from workbench.figures.descriptions.palette import Ink
from workbench.figures.wording import wins_words
from workbench.tasks.findings import checked
from workbench.tasks.registry import figures_of
from workbench.utils.progress import no_progress

MODELS = ((Role.TRUTH, "y"), (Role.PREDICTED, "Naive"), (Role.PREDICTED, "ETS"))
CALENDARS = {
    "day": pd.date_range("2024-01-01", periods=30),
    "working day": pd.bdate_range("2024-01-01", periods=30),
    "week": pd.date_range("2024-01-01", periods=30, freq="W"),
    "hour": pd.date_range("2024-03-30 14:00", periods=30, freq="h", tz="Europe/Paris").map(pd.Timestamp.isoformat),
    "month": pd.date_range("2023-01-01", periods=30, freq="MS"),
    "month ": pd.date_range("2023-01-01", periods=30, freq="ME"),
    "month  ": pd.date_range("2023-01-01", periods=30, freq="BME"),
    "quarter": pd.date_range("2015-01-01", periods=30, freq="QE"),
    "year": pd.date_range("1990-01-01", periods=30, freq="YS"),
    "step": pd.date_range("2024-01-01", periods=30, freq="15min"),
    "step ": np.arange(700, 730),
}


def horizon_of(folder, frame):
    columns = open_frames(folder, frame.drop(columns="step")).result.columns
    return columns.feature("horizon").values.tolist(), columns.step_name


@pytest.mark.parametrize("unit", CALENDARS)
def test_the_horizon_counts_steps_of_the_datas_own_frequency(unit, tmp_path):
    frame = cross_validation(times=CALENDARS[unit], steps=12).sample(frac=0.8, random_state=0)
    assert horizon_of(tmp_path, frame) == (frame.step.tolist(), unit.strip())


def test_series_may_lie_on_other_weekdays_and_a_cutoff_between_two_dates(tmp_path):
    frame = cross_validation(times=CALENDARS["week"])
    shift = pd.to_timedelta(frame.unique_id.str[1].astype(int), unit="D")
    frame = frame.assign(ds=frame.ds + shift, cutoff=frame.cutoff + shift + pd.Timedelta(days=6))
    assert horizon_of(tmp_path, frame) == (frame.step.tolist(), "week")


def test_a_filter_changes_neither_the_horizon_nor_what_is_a_forecast(tmp_path):
    frame = cross_validation()
    result = open_frames(tmp_path, frame.drop(columns="step"), where="horizon = 4 and unique_id = s2").result
    rows = frame.query("step == 4 and unique_id == 's2'")
    assert result.metrics["mae"] == pytest.approx((rows.ETS - rows.y).abs().mean())
    assert (result.headline[0], set(result.columns.horizon.values)) == ("mae", {4})


def test_a_files_own_horizon_stands(tmp_path):
    frame = cross_validation().assign(Horizon=lambda rows: 24 * rows.pop("step"))
    assert describe(open_frames(tmp_path, frame), "horizon").table()["horizon"].tolist() == [24, 48, 72, 96, 120]


def test_it_opens_on_a_real_model_against_the_best_naive_one(tmp_path):
    frame = cross_validation().drop(columns="step")
    frame.insert(4, "SeasonalNaive", frame.Naive + 9)
    study = open_frames(tmp_path, frame)
    assert (study.compared.run.name, study.compared.baseline.run.name) == ("ETS", "Naive")
    assert study.result.headline[:3] == ("mae", "wape", "bias")
    assert {pair["a"] for pair in study_json(study)["comparisons"]} == {"SeasonalNaive"}


def test_wins_and_the_relative_mae_follow_pandas_on_the_rows_that_both_have(tmp_path):
    frame = cross_validation(12).drop(columns="step")
    frame.loc[frame.unique_id == "s0", ["Naive", "ETS"]] = 7
    frame.loc[frame.unique_id == "s1", "ETS"] = frame.y
    frame.loc[40:60, "ETS"] = np.nan
    rows = frame.dropna()
    mae = rows[["Naive", "ETS"]].sub(rows.y, axis=0).abs().groupby(rows.unique_id).mean()
    [comparison] = study_json(open_frames(tmp_path, frame))["comparisons"]
    assert comparison["wins"] == {"a": (mae.Naive < mae.ETS).sum(), "b": (mae.Naive > mae.ETS).sum(), "ties": 1}
    assert comparison["relative_mae"] == pytest.approx(gmean((mae.ETS / mae.Naive).drop("s1")))


def test_the_figures_have_the_numbers_of_pandas(tmp_path):
    frame = cross_validation()
    study, error = open_frames(tmp_path, frame.drop(columns="step")), (frame.ETS - frame.y).abs()
    assert describe(study, "horizon").table()["mae of ETS"] == pytest.approx(error.groupby(frame.step).mean())
    assert describe(study, "horizon-coverage").table()["coverage of ETS"] == pytest.approx(
        (error <= 1).groupby(frame.step).mean()
    )
    by_series, table = error.groupby(frame.unique_id).mean().sort_values(ascending=False), describe(study, "series")
    assert [row.name for row in table.rows] == by_series.index.tolist()
    assert table.table["mae"] == pytest.approx(by_series)
    naive = (frame.Naive - frame.y).abs().groupby(frame.unique_id).mean()[by_series.index]
    assert table.table["best_model"] == np.where(by_series < naive, "ETS", "Naive").tolist()


def test_a_series_is_drawn_with_every_model_band_and_cutoff(tmp_path):
    frame = cross_validation()
    chart, rows = (
        describe(open_frames(tmp_path, frame.drop(columns="step")), "over-time", series="s3"),
        frame.query("unique_id == 's3'"),
    )
    lines = {mark.label: mark.y for mark in chart.marks if not isinstance(mark, Band)}
    for label, column in (("ETS", rows.ETS), ("Naive", rows.Naive)):
        assert np.isnan(lines[label]).sum() == 2
        assert lines[label][~np.isnan(lines[label])] == pytest.approx(column)
    assert lines["Actual"] == pytest.approx(rows.groupby("ds").y.first())
    assert np.concatenate([mark.low for mark in chart.marks if isinstance(mark, Band)]) == pytest.approx(
        rows["ETS-lo-80"]
    )
    assert sum(mark.key.startswith("cutoff") for mark in chart.marks) == 3


def test_findings_name_a_loss_to_the_naive_model_and_the_series_that_fails(tmp_path):
    frame = cross_validation(12).drop(columns="step").filter(regex="^(?!ETS-)")
    frame.loc[frame.unique_id == "s7", "ETS"] *= 2
    study = open_frames(tmp_path, frame)
    found = {note.code: note for note in checked(study, no_progress, study.result)}
    assert found["no-better-than-naive"].title == "It does not beat Naive"
    assert found["failing-series"].selection == Where("unique_id = s7")


def test_the_forecasts_from_one_cutoff_are_no_independent_rows(tmp_path):
    frame = cross_validation(1, pd.date_range("2024-01-01", periods=200), range(0, 180, 20), 20)
    prophet = frame[["ds", "Naive", "y", "cutoff"]].rename(columns={"Naive": "yhat"})
    assert open_frames(tmp_path, prophet).result.run.dataset.groups.max() == 8


def test_sales_with_a_date_are_no_forecast(tmp_path):
    rng = np.random.default_rng(0)
    sold = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.r_[0, np.arange(199)], unit="h")
    frame = pd.DataFrame(
        {"sold": sold, "rooms": np.arange(200) % 5, "y_true": rng.random(200), "y_pred": rng.random(200)}
    )
    study = open_frames(tmp_path, frame)
    assert study.result.headline[0] == "r2"
    assert not {"series", "horizon", "horizon-coverage"} & {figure.name for figure in figures_of(study)}


def test_the_terminal_leads_with_the_baseline_though_only_one_model_has_bounds(workbench, tmp_path):
    code, printed, _ = workbench("evaluate", saved(tmp_path, cross_validation()), "--by", "horizon")
    assert code == 0
    assert printed.index("Relative MAE") < printed.index("R²") < printed.index("Coverage")


def test_a_cutoff_in_the_truths_range_is_no_model(tmp_path):
    study = open_frames(tmp_path, cross_validation(times=np.arange(10, 40)).rename(columns={"step": "horizon"}))
    assert study.models == ["Naive", "ETS"]


def test_a_horizon_in_words_is_counted_again(tmp_path):
    frame = cross_validation().assign(horizon=lambda rows: (rows.ds - rows.cutoff).astype(str))
    study = open_frames(tmp_path, frame.drop(columns="step"), where="horizon_steps <= 2")
    assert describe(study, "horizon").table()["horizon"].tolist() == [1, 2]


def test_series_may_go_by_two_columns_and_without_any_there_are_no_wins(tmp_path):
    frame = cross_validation().drop(columns="step")
    wins = study_json(open_frames(tmp_path, frame))["comparisons"][0]["wins"]
    number = frame.pop("unique_id").str[1].astype(int)
    study = open_frames(
        tmp_path, frame.assign(store=np.where(number < 3, "north", "south"), item=number % 3), columns=MODELS
    )
    assert study_json(study)["comparisons"][0]["wins"] == wins
    assert describe(study, "over-time", series="south / 1").table()["predicted"] == pytest.approx(
        frame.ETS[number == 4]
    )

    study = open_frames(tmp_path, frame, columns=MODELS)
    assert "wins" not in study_json(study)["comparisons"][0]
    assert "series-unknown" in note_codes(study.result)
    assert not any(isinstance(mark, Band) for mark in describe(study, "over-time").marks)


def test_the_summary_says_when_the_relative_mae_leaves_series_out(tmp_path):
    frame = cross_validation().drop(columns="step")
    frame.loc[frame.unique_id < "s4", ["y", "Naive"]] = 0
    assert wins_words(open_frames(tmp_path, frame).result).endswith("on 2 of them")


def test_a_few_visits_of_each_patient_are_no_forecast(tmp_path):
    rng = np.random.default_rng(0)
    visits = {"patient": np.arange(300) // 3, "date": ["2024-01-01", "2024-02-01", "2024-03-01"] * 100}
    frame = pd.DataFrame(
        visits | {"y_true": rng.random(300), "y_pred": rng.random(300), "ds": rng.integers(50, size=300)}
    )
    assert open_frames(tmp_path, frame).result.forecast is None


def test_headers_in_capitals_give_the_same_review(tmp_path):
    frame = cross_validation().drop(columns="step")
    plain, capitals = (
        study_json(open_frames(tmp_path, rows, where="horizon = 3"))["comparisons"][0]
        for rows in (frame, frame.rename(columns=str.upper))
    )
    assert (capitals["wins"], capitals["metrics"]) == (plain["wins"], plain["metrics"])


def test_a_long_series_keeps_its_models_and_cutoffs(tmp_path):
    frame = cross_validation(1, pd.date_range("2020-01-01", periods=1500), (100, 500, 900), 365).drop(columns="step")
    frame = frame.assign(**{"ETS": frame.y + 0.5, "ETS-lo-80": frame.y - 1, "ETS-hi-80": frame.y + 2})
    labels = {mark.label for mark in describe(open_frames(tmp_path, frame), "over-time").marks}
    assert {"Naive", "ETS", "Cutoff", "80% interval"} <= labels


def test_a_coverage_far_above_its_promise_is_not_the_better_one(tmp_path):
    frame = cross_validation(40).drop(columns="step")
    reach = (frame.ETS - frame.y).abs().quantile(0.8)
    frame = frame.assign(**{"ETS-lo-80": frame.ETS - reach, "ETS-hi-80": frame.ETS + reach})
    study = open_frames(tmp_path, frame.assign(**{"Naive-lo-80": frame.Naive - 99, "Naive-hi-80": frame.Naive + 99}))
    runs = describe(study, "runs")
    assert [row.cells[runs.headings.index("80% coverage") - 1][0] for row in runs.rows] == ["100.0%", "★ 80.0%"]
    assert next(row.ink for row in describe(study, "compare").rows if row.name == "80% coverage") is Ink.GOOD


def test_a_model_that_has_diverged_is_scored_and_an_input_is_not(tmp_path):
    frame = cross_validation().drop(columns="step")
    frame[["ETS", "ETS-lo-80", "ETS-hi-80"]] *= 1000
    frame = frame.rename(columns=lambda name: name.replace("ETS", "Ours"))
    frame = frame.assign(AutoARIMA=frame.y * -500 + frame.index, footfall=frame.index * 1000.5)
    assert open_frames(tmp_path, frame).models == ["Naive", "Ours", "AutoARIMA"]
