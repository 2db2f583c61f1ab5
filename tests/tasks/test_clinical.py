import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy.special import logit
from scipy.stats import fisher_exact
from sklearn.metrics import class_likelihood_ratios
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.proportion import confint_proportions_2indep

from tests.evaluation.studies import describe, open_frames, saved
from tests.simulations import practice as simulations
from tests.tasks.tables import cohort, fraud
from workbench.core.options import Role, ScoreKind
from workbench.evaluation.statistics.intervals import intervals
from workbench.export.figures import export_figure
from workbench.export.json_output import study_json
from workbench.figures.view import View
from workbench.metrics.intervals import fisher_p_value, trials_behind, wilson
from workbench.tasks.registry import figures_of
from workbench.utils.progress import no_progress

ODD_NAME = "a<b & c_1"


@pytest.fixture
def markers(tmp_path):
    roles = ((Role.TRUTH, "outcome"), (Role.SCORE, "crp"), (Role.SCORE, ODD_NAME))
    return open_frames(tmp_path, cohort(), columns=roles, positive="Poor", choose="youden")


def test_likelihood_ratios_and_their_intervals_follow_the_peers(markers):
    frame, result = cohort(), markers.result
    ill, flagged = frame.outcome == "Poor", frame.crp >= result.metrics["threshold"]
    ratios = [result.metrics[key] for key in ("lr_positive", "lr_negative")]
    assert ratios == pytest.approx(class_likelihood_ratios(ill, flagged))
    counts, found = pd.crosstab(~ill, ~flagged).to_numpy(), intervals(result, no_progress)
    assert found["lr_positive"] == pytest.approx(Table2x2(counts).riskratio_confint())
    assert found["lr_negative"] == pytest.approx(Table2x2(counts[:, ::-1]).riskratio_confint())
    assert result.metrics["net_benefit"] is None


def test_without_errors_one_ratio_is_undefined_and_the_other_still_uncertain(tmp_path):
    frame = pd.DataFrame({"y_true": [0] * 9 + [1] * 6, "y_score": np.linspace(0.05, 0.8, 15)})
    result = open_frames(tmp_path, frame).result
    assert (result.metrics["lr_positive"], result.metrics["lr_negative"]) == (None, 0)
    assert any("no negative is flagged" in note.message for note in result.notes)
    low, high = intervals(result, no_progress)["lr_negative"]
    assert (low, high > 0.5) == (0, True)


@pytest.mark.parametrize("kind", [ScoreKind.PROBABILITY, ScoreKind.LOGIT])
def test_the_decision_curve_follows_its_definition(kind, tmp_path):
    frame, as_score = fraud().drop(columns="split"), logit if kind is ScoreKind.LOGIT else np.asarray
    study = open_frames(
        tmp_path, frame.assign(y_score=as_score(frame.y_score)), scores=kind, threshold=float(as_score(0.2))
    )

    def benefit(threshold, flagged):
        return (flagged * np.where(frame.y_true, 1, -threshold / (1 - threshold))).mean()

    table = describe(study, "decision-curve").table()
    assert table["net_benefit of a"] == pytest.approx(
        [benefit(cut, frame.y_score >= cut) for cut in table["threshold"]]
    )
    assert table["treat_all"] == pytest.approx([benefit(cut, 1) for cut in table["threshold"]])
    assert study.result.metrics["net_benefit"] == pytest.approx(benefit(0.2, frame.y_score >= 0.2))


def test_net_benefits_at_two_thresholds_are_not_compared_and_markers_have_no_curve(markers, tmp_path):
    assert "decision-curve" not in {figure.name for figure in figures_of(markers)}
    frame = fraud().drop(columns="split")
    for choose, is_compared in ((None, True), ("f1", False)):
        study = open_frames(tmp_path, frame, frame.assign(y_score=frame.y_score**2), choose=choose)
        assert ("net_benefit" in study_json(study)["comparisons"][0]["metrics"]) == is_compared


def test_a_gap_in_sensitivity_has_newcombes_interval_and_fishers_test(markers):
    ill = cohort().query("outcome == 'Poor'")
    (women, men) = ((ill.crp >= markers.result.metrics["threshold"]).groupby(ill.sex).agg(["sum", "size"])).to_numpy()
    table = describe(markers, "slices", by="sex", metric="recall")
    assert "p (Fisher)" in table.headings
    assert (table.table["gap_low"][1], table.table["gap_high"][1]) == pytest.approx(
        confint_proportions_2indep(*men, *women, method="newcomb")
    )
    assert table.table["p_value"] == [
        None,
        pytest.approx(fisher_exact([[hits, rows - hits] for hits, rows in (women, men)]).pvalue),
    ]


def test_only_subgroups_that_someone_chose_get_a_gap(markers):
    assert "gap" not in describe(markers, "slices", by="age").table
    assert any("Holm" in heading for heading in describe(markers, "slices", by="age", edges=(40, 65)).headings)
    gap = study_json(markers, by="sex", tested=True)["runs"][0]["slices"]["M"]["gap"]
    assert (gap["from"], gap["roc_auc"]["test"]) == ("F", "DeLong")
    assert gap["roc_auc"]["interval"][1] < 0


def test_fishers_test_and_the_trials_behind_an_interval():
    rng = np.random.default_rng(0)
    for trials in rng.integers(1, 60, (100, 2)):
        hits = rng.integers(trials + 1)
        expected = fisher_exact(np.c_[hits, trials - hits]).pvalue
        assert fisher_p_value(hits[0], trials[0], hits[1], trials[1]) == pytest.approx(expected)
        assert trials_behind(wilson(hits[0], trials[0])) == pytest.approx(trials[0])


def test_each_p_value_names_its_test(markers):
    table = describe(markers, "compare")
    tests = {row.name: row.cells[-1][0].split()[0] for row in table.rows}
    assert (tests["ROC AUC"], tests["Recall"], tests["F1"]) == ("DeLong", "McNemar", "bootstrap")


def test_the_table_of_markers_has_each_at_its_own_cut_off(markers):
    table, frame = describe(markers, "markers"), cohort()
    assert table.headings == ("Marker", "Cut-off", "AUC", "Sensitivity", "Specificity", "PPV", "NPV", "p (DeLong)")
    for row, recall in zip(table.rows, table.table["recall"], strict=True):
        cut_off = float(row.cells[0][0].removeprefix("≥ "))
        assert recall == pytest.approx((frame[row.name] >= cut_off)[frame.outcome == "Poor"].mean())
    p_value = study_json(markers, tested=True)["comparisons"][0]["metrics"]["roc_auc"]["p_value"]
    assert table.table["p_value"] == [None, pytest.approx(p_value)]
    assert "on these same rows, which flatters it" in table.caption


def test_it_is_written_for_word_and_latex_with_its_names_as_text(markers, tmp_path):
    for suffix, name in ((".html", "a&lt;b &amp; c_1"), (".tex", r"a\textless{}b \& c\_1")):
        export_figure(markers, "markers", View(), path := tmp_path / f"table{suffix}")
        text = path.read_text(encoding="utf-8")
        assert name in text
        assert ODD_NAME not in text
        assert "Youden" in text


@pytest.mark.parametrize(("background", "mode"), [("light", "RGB"), ("transparent", "RGBA")])
def test_a_tiff_has_the_pixels_of_the_png(background, mode, workbench, tmp_path):
    source, style = saved(tmp_path, fraud()), ["--size", "3x2", "--dpi", 300, "--background", background]
    for name in ("a.png", "a.TIF"):
        workbench("export", source, "--figure", "decision-curve", "--out", tmp_path / name, *style)
    with Image.open(tmp_path / "a.png") as png, Image.open(tmp_path / "a.TIF") as tiff:
        assert (tiff.mode, tiff.info["compression"], tiff.info["dpi"]) == (mode, "tiff_lzw", (300, 300))
        assert np.array_equal(tiff, png.convert(mode))


@pytest.mark.slow
@pytest.mark.parametrize("setting", ["120 rows", "200 patients of 5 rows"])
def test_the_intervals_and_tests_hold(setting, tmp_path):
    shares = simulations.simulate(tmp_path, setting, 40)
    assert len(shares) == 11
    alarms = [shares.pop(key) for key in list(shares) if key.startswith("false alarm")]
    assert np.mean(alarms) <= 0.08
    assert min(shares.values()) >= 0.85
    assert 0.93 <= np.mean(list(shares.values())) < 0.995


@pytest.mark.parametrize("series", [5, 200])
def test_the_interval_of_the_relative_mae_holds(series):
    assert 0.93 <= simulations.of_relative_mae(1_000, series) <= 0.97


def test_the_table_says_how_a_missing_value_counts(tmp_path):
    frame = cohort().rename(columns={ODD_NAME: "IL-1β"})
    frame.loc[:19, "IL-1β"] = np.nan
    roles = ((Role.TRUTH, "outcome"), (Role.SCORE, "crp"), (Role.SCORE, "IL-1β"))
    export_figure(open_frames(tmp_path, frame, columns=roles, positive="Poor"), "markers", View(), tmp_path / "t.tex")
    assert r"IL-1$\beta$ has no value in 20 rows" in (tmp_path / "t.tex").read_text(encoding="ascii")
