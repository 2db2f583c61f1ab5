"""A verdict on a row without an id follows that row when the file changes, or stops applying."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.evaluation.reviews import with_corrections
from tests.evaluation.studies import describe
from tests.files import open_study
from workbench.core.corrections import Action, Correction, corrections_json, read_corrections
from workbench.evaluation import edits
from workbench.evaluation.results.review import Verdict

ROWS, JUDGED = 40, [0, 7, 8, 23]
SHAPES = {
    "text": ["text", "y_true", "y_score"],
    "features": ["age", "flag", "y_true", "y_pred"],
    "fine scores": ["y_true", "y_score"],
    "coarse scores": ["y_true", "proba"],
}


def table(seed, model=0):
    rng, scores = np.random.default_rng(seed), np.random.default_rng([seed, model + 1]).random(ROWS)
    columns = {"text": [f"case {row}" for row in rng.permutation(ROWS)], "age": rng.permutation(ROWS) + 20.5}
    columns |= {"flag": rng.integers(2, size=ROWS), "y_true": rng.integers(2, size=ROWS)}
    return pd.DataFrame(columns | {"y_score": scores, "proba": scores.round(1), "y_pred": (scores > 0.5) * 1})


def opened(folder, frame, index=False, **options):
    frame.to_csv(folder / "p.csv", index=index, index_label="index", float_format="%.13g" if options else None)
    return open_study([folder / "p.csv"], **options)


def verdicts(folder, frame, **written):
    """Returns them as they are read back from a file."""
    study = opened(folder, frame, **written)
    made = study.runs.identified(tuple(study.result.review.correction(row, Verdict.EXCLUDE) for row in JUDGED))
    (folder / "c.json").write_bytes(corrections_json(made))
    return read_corrections(folder / "c.json")


def excluded(folder, frame, corrections, **written):
    """Returns the labels, in the frame's index, of the rows that the corrections find."""
    kept = opened(folder, frame, corrections=corrections, **written).result.items.ids
    return sorted(np.delete(frame.index, kept))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_it_follows_its_row_through_a_sort(shape, seed, tmp_path):
    frame = table(seed)[SHAPES[shape]]
    made = verdicts(tmp_path, frame)
    for later in (frame.sort_values("y_true", kind="stable"), frame[::-1].assign(note="seen")):
        found = excluded(tmp_path, later, made)
        assert sorted(frame.loc[found].to_numpy().tolist()) == sorted(frame.loc[JUDGED].to_numpy().tolist())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", SHAPES)
def test_it_never_lands_on_another_row(shape, seed, tmp_path):
    frame, retrained = (table(seed, model)[SHAPES[shape]] for model in (0, 1))
    made, has_inputs = verdicts(tmp_path, frame), len(SHAPES[shape]) > 2
    assert excluded(tmp_path, retrained, made) == JUDGED
    assert excluded(tmp_path, retrained[::-1], made) == (JUDGED if has_inputs else [])
    assert excluded(tmp_path, frame.drop(index=[0, 3]), made) == ([] if shape == "coarse scores" else JUDGED[1:])


def test_it_holds_when_a_label_is_edited_or_rows_are_appended(tmp_path):
    frame = table(0)[SHAPES["coarse scores"]]
    made = verdicts(tmp_path, frame)
    edited = frame.assign(y_true=frame.y_true.mask(frame.index == 2, 1 - frame.y_true))
    for later in (edited, pd.concat([frame, frame[:5]], ignore_index=True)):
        assert excluded(tmp_path, later, made) == JUDGED


def test_an_index_that_is_numbered_afresh_is_no_id(tmp_path):
    frame = table(0)[SHAPES["fine scores"]]
    made, later = verdicts(tmp_path, frame, index=True), frame.sort_values("y_score")
    found = excluded(tmp_path, later.reset_index(drop=True), made, index=True)
    assert sorted(later.index[found]) == JUDGED
    assert excluded(tmp_path, table(0, 1)[frame.columns][::-1], made, index=True) == JUDGED


def test_a_correction_with_only_a_number_goes_by_it_and_is_written_with_its_content(workbench, tmp_path):
    frame, plain = table(0)[SHAPES["text"]], (Correction(Action.EXCLUDE, row=8),)
    assert excluded(tmp_path, frame, plain) == [7]
    (tmp_path / "c.json").write_bytes(corrections_json(plain))
    files = tmp_path / "p.csv", "--corrections", tmp_path / "c.json", "--out", tmp_path / "out.json"
    assert workbench("export", *files, "--figure", "corrections")[0] == 0
    assert excluded(tmp_path, frame[::-1], read_corrections(tmp_path / "out.json")) == [7]


def test_an_id_that_is_unique_only_under_the_filter_does_not_name_the_row(tmp_path):
    frame = pd.DataFrame(
        {"id": [1, 1, 2, 2], "day": [1, 2, 1, 2], "y_true": [0, 0, 1, 1], "y_score": [0.1, 0.2, 0.3, 0.4]}
    )
    study = opened(tmp_path, frame, where="day = 2")
    study = with_corrections(study, [study.result.review.correction(0, Verdict.EXCLUDE)])
    assert study.with_settings(replace(study.settings, where="")).result.items.ids.tolist() == [0, 2, 3]


def test_a_verdict_on_a_renamed_model_stays_on_its_own_file(tmp_path):
    for name, rows in (("a", 9), ("b", 8)):
        table(rows)[SHAPES["text"]][:rows].to_csv(tmp_path / f"{name}.csv", index=False)
    study = open_study([tmp_path / "a.csv", tmp_path / "b.csv"], run="b")
    study = study.with_settings(edits.rename_model(study, "b", "new"))
    study = with_corrections(study, [study.result.review.correction(0, Verdict.EXCLUDE)])
    assert [result.units for result in study.results] == [9, 7]


@pytest.mark.parametrize("index", [False, True])
def test_the_list_of_corrections_gives_each_row_s_present_number(index, tmp_path):
    frame = table(0)[SHAPES["text"]]
    made = verdicts(tmp_path, frame, index=index)
    study = opened(tmp_path, frame[::-1].reset_index(drop=True), index=index, corrections=made)
    listed = describe(study, "corrections").table()["id" if index else "row"]
    assert listed == [str(ROWS - row - index) for row in JUDGED]


def test_labels_that_the_file_is_sorted_by_do_not_vouch_for_its_order(tmp_path):
    frame = table(0)[SHAPES["features"]].sort_values(["y_true", "y_pred"], ignore_index=True)
    later = frame[::-1].sort_values(["y_true", "y_pred"], kind="stable")
    assert excluded(tmp_path, later.assign(age=later.age + 0.25), verdicts(tmp_path, frame)) == []
