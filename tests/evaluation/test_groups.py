import numpy as np
import pandas as pd
import pytest

from tests.evaluation.studies import open_frames, replicates
from tests.simulations.grouped_coverage import coverage, population
from workbench.core.options import Role
from workbench.evaluation.statistics.comparison import differences
from workbench.evaluation.statistics.intervals import intervals
from workbench.metrics.bootstrap import FEW_REPLICATES
from workbench.utils.progress import no_progress

NO_GROUP = ((Role.GROUP, ""),)
BY_PATIENT = {"columns": ((Role.GROUP, "patient"),)}


def test_grouped_intervals_hold_the_true_value(tmp_path):
    shares = coverage(tmp_path, 10, 50, with_difference=False, patients=1_500)
    assert np.mean(list(shares.values())) > 0.8  # by rows it is about 0.5


@pytest.mark.parametrize("classes", [2, 3])
def test_repeating_a_patient_s_rows_adds_no_certainty(tmp_path, classes):
    rng = np.random.default_rng(0)
    truth = rng.integers(classes, size=120)
    scores = np.exp(np.eye(classes)[truth] + rng.normal(size=(120, classes)))
    frame = (
        pd.DataFrame(scores / scores.sum(axis=1, keepdims=True))
        .add_prefix("prob_")
        .assign(y_true=truth, patient=range(120))
    )
    with replicates(FEW_REPLICATES):
        once = intervals(open_frames(tmp_path, frame).result, no_progress)
        repeated = intervals(open_frames(tmp_path, pd.concat([frame] * 9), **BY_PATIENT).result, no_progress)
    for key in ("accuracy", "roc_auc" if classes == 2 else "roc_auc_ovr"):
        assert np.ptp(repeated[key]) == pytest.approx(np.ptp(once[key]), rel=0.25)


def test_models_that_differ_on_three_patients_are_not_told_apart(tmp_path):
    patient = np.repeat(np.arange(40), 25)
    frame = pd.DataFrame(
        {"patient": patient, "y_true": patient % 2, "old_pred": (patient + (patient < 3)) % 2, "new_pred": patient % 2}
    )
    with replicates(FEW_REPLICATES):
        p_values = [
            differences(*open_frames(tmp_path, frame, **options).results, no_progress, tested=True)
            .metrics["accuracy"]
            .p_value
            for options in ({"columns": NO_GROUP}, BY_PATIENT)
        ]
    assert p_values[0] < 1e-9 < 0.1 < p_values[1]


def test_a_long_table_is_sampled_by_whole_groups(tmp_path, monkeypatch):
    frame = population(np.random.default_rng(0), 1_500).drop(columns="new_prob")
    widths = []
    for rows in (10**6, 5_000):
        monkeypatch.setattr("workbench.evaluation.tables.uncertainty._ROWS_DRAWN", rows)
        with replicates(FEW_REPLICATES // 2):
            widths.append(np.ptp(intervals(open_frames(tmp_path, frame, **BY_PATIENT).result, no_progress)["accuracy"]))
    assert widths[1] == pytest.approx(widths[0], rel=0.3)


def test_rows_without_a_group_are_kept_and_named(tmp_path):
    frame = pd.DataFrame({"patient": ["a", "a", None, None], "y_true": [0, 1, 0, 1], "y_pred": [0, 1, 1, 1]})
    result = open_frames(tmp_path, frame, **BY_PATIENT).result
    assert (len(set(result.run.dataset.groups)), result.units) == (3, 4)
    assert "groups-missing" in [note.code for note in result.notes]


def six_patients(name="patient", *, clustered=True):
    patient, row = np.repeat(np.arange(6), 50), np.arange(300)
    is_wrong = patient == 0 if clustered else row % 6 == 0
    return pd.DataFrame({name: patient + 100, "y_true": row % 2, "y_pred": (row + is_wrong) % 2})


@pytest.mark.parametrize("name", ["patient", "Subject ID", "userId", "speaker_name", "farm_id"])
def test_a_group_is_found_unasked_where_the_errors_cluster(name, tmp_path):
    with replicates(FEW_REPLICATES):
        result = open_frames(tmp_path, six_patients(name)).result
        low, high = intervals(result, no_progress)["accuracy"]
    assert (low < 0.5, high, f'group "{name}"' in result.run.reading) == (True, 1, True)


@pytest.mark.parametrize(
    ("frame", "columns"),
    [
        (six_patients(clustered=False), ()),
        (six_patients("region"), ()),
        (six_patients("class_id"), ()),
        (six_patients("years_as_customer"), ()),
        (six_patients("orders_per_user"), ()),
        (six_patients("new_user").assign(new_user=lambda frame: frame.new_user == 100), ()),
        (six_patients("gender_id").assign(gender_id=lambda frame: frame.gender_id % 2), ()),
        (six_patients(), NO_GROUP),
    ],
)
def test_no_group_is_taken_otherwise(frame, columns, tmp_path):
    result = open_frames(tmp_path, frame, columns=columns).result
    assert intervals(result, no_progress)["accuracy"] == pytest.approx((0.79, 0.87), abs=0.005)


def test_the_models_of_a_comparison_take_the_same_group(tmp_path):
    study = open_frames(tmp_path, six_patients(clustered=False), six_patients())
    assert [result.uncertainty.design.effective_groups for result in study.results] == [6, 6]
