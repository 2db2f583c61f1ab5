import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from tests.evaluation.studies import open_frames, open_splits
from workbench.core.options import Role
from workbench.tasks.findings import checked
from workbench.utils.progress import no_progress

CHECKS = {"duplicate-rows", "shared-ids", "shared-groups", "log-scale", "class-order", "too-perfect"}


def found(study):
    return {note.code: note for note in checked(study, no_progress) if note.code in CHECKS}


def binary(seed, rows=400, digits=15):
    rng = np.random.default_rng(seed)
    truth = rng.integers(2, size=rows)
    return pd.DataFrame(
        {"y_true": truth, "y_score": (1 / (1 + np.exp(2 - 4 * truth - 2 * rng.normal(size=rows)))).round(digits)}
    )


def multiclass(seed, rows=300):
    rng = np.random.default_rng(seed)
    truth = rng.integers(4, size=rows)
    scores = softmax(2 * np.eye(4)[truth] + rng.normal(size=(rows, 4)), axis=1)
    return pd.DataFrame(scores).add_prefix("prob_").assign(y_true=truth)


def amounts(seed, rows=300):
    rng = np.random.default_rng(seed)
    predicted = rng.lognormal(8, 1, rows)
    return pd.DataFrame({"y_true": (predicted * rng.lognormal(0, 0.3, rows)).round(-2) + 0.5, "y_pred": predicted})


def with_features(frame):
    rng = np.random.default_rng(0)
    return frame.assign(age=rng.integers(18, 80, len(frame)), amount=rng.lognormal(3, 1, len(frame)).round(2))


HEALTHY = {
    "full scores": binary,
    "four digits": lambda seed: binary(seed, digits=4),
    "a forest's scores": lambda seed: with_features(binary(seed, digits=1)),
    "labels": lambda seed: binary(seed, digits=0).rename(columns={"y_score": "y_pred"}),
    "saturated": lambda seed: binary(seed).assign(y_score=lambda frame: frame.y_score.clip(0.01, 0.99)),
    "a tree's leaves": lambda seed: binary(seed).assign(
        y_score=lambda frame: frame.y_score[np.arange(400) % 380].to_numpy()
    ),
    "visits": lambda seed: binary(seed, digits=1).assign(id=np.arange(400) // 8),
    "classes": multiclass,
    "guesses": lambda seed: multiclass(seed, 40).assign(y_true=np.arange(40) % 4),
    "amounts": amounts,
    "a bad model": lambda seed: amounts(seed).assign(y_pred=amounts(seed + 99).y_pred),
}


@pytest.mark.parametrize("kind", HEALTHY)
def test_a_healthy_file_gets_none(tmp_path, kind):
    assert [list(found(open_frames(tmp_path, HEALTHY[kind](seed)))) for seed in range(6)] == [[]] * 6


@pytest.mark.parametrize(
    "make",
    [
        binary,
        multiclass,
        amounts,
        lambda seed: with_features(binary(seed, digits=2)).assign(note=[f"text {each}" for each in range(400)]),
        lambda seed: binary(seed, digits=1).assign(id=np.arange(400)),
    ],
)
def test_duplicates_are_counted_with_an_example(tmp_path, make):
    frame = make(0)
    message = found(open_frames(tmp_path, pd.concat([frame, frame[5:17]])))["duplicate-rows"].message
    assert f"12 of the {len(frame) + 12} rows repeat an earlier one, as row {len(frame) + 1} does row 6" in message


def test_duplicates_are_found_in_a_sample_of_a_long_table(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.evaluation.findings.data_checks._ROWS_SEARCHED", 300)
    frame = binary(0, 2_000)
    assert (
        "that were searched" in found(open_frames(tmp_path, pd.concat([frame, frame[:400]])))["duplicate-rows"].message
    )


def test_ids_and_groups_that_leak_from_training(tmp_path):
    frame = binary(0).assign(id=np.arange(400), patient=[f"p{each // 8}" for each in range(400)])
    by_patient = {"columns": ((Role.GROUP, "patient"),)}
    assert found(open_splits(tmp_path, {"train": frame[:200], "test": frame[200:]}, **by_patient)) == {}
    renumbered = frame[200:].assign(id=np.arange(200))
    assert found(open_splits(tmp_path, {"train": frame[:200], "test": renumbered})) == {}
    study = open_splits(tmp_path, {"train": frame[:204], "test": frame[190:]}, **by_patient)
    notes = found(study)
    assert "14 ids" in notes["shared-ids"].message
    assert study.result.columns.passing(notes["shared-groups"].selection.text).sum() == 18


@pytest.mark.parametrize(
    ("column", "logarithm", "words"),
    [("y_pred", np.log, "predictions back with exp"), ("y_true", np.log10, "truth back with 10")],
)
def test_one_side_on_a_log_scale(tmp_path, column, logarithm, words):
    frame = amounts(0)
    assert (
        words in found(open_frames(tmp_path, frame.assign(**{column: logarithm(frame[column])})))["log-scale"].message
    )


def test_class_columns_in_another_order(tmp_path):
    frame = multiclass(0)
    accuracy = open_frames(tmp_path, frame).result.metrics["accuracy"]
    rotated = frame.rename(columns={"prob_0": "prob_1", "prob_1": "prob_2", "prob_2": "prob_0"})
    assert f"accuracy would be {accuracy:.1%}" in found(open_frames(tmp_path, rotated))["class-order"].message


def test_a_perfect_result_is_doubted_only_on_enough_held_out_rows(tmp_path):
    perfect = binary(0).assign(y_score=lambda frame: (frame.y_true + frame.y_score) / 2)
    assert list(found(open_frames(tmp_path, perfect))) == ["too-perfect"]
    assert found(open_frames(tmp_path, perfect[:40])) == {}
    assert found(open_splits(tmp_path, {"train": perfect, "test": binary(1)})) == {}
