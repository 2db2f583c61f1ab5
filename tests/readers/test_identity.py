"""Ids stay exact, and no number depends on file names, the order of rows or irrelevant columns."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files import note_codes, open_study, write
from tests.readers.tables.tables import opened
from workbench.core.errors import InputError
from workbench.evaluation.study_notes import study_notes

LONG = 1234567890123456700


@pytest.mark.parametrize(
    ("name", "own", "theirs"),
    [
        ("id", [LONG + 1, LONG + 2, LONG + 3], None),
        ("id", ["007", "07", "7"], None),
        ("id", ["11.0", "12.0", "13.0"], ["11", "12", "13"]),
        ("id", [unicodedata.normalize("NFD", each) for each in ("é", "가", "ü")], ["é", "가", "ü"]),
        ("txn", ["t9", "t4", "t6"], None),
    ],
    ids=["19 digits", "leading zeros", "floats", "Unicode forms", "any name"],
)
def test_rows_are_joined_by_their_exact_id(tmp_path, name, own, theirs):
    predictions = [f"{key},{label}" for key, label in zip(own, "xyy", strict=True)]
    truth = [f"{key},{label}" for key, label in zip(theirs or own, "xyy", strict=True)][::-1]
    files = {"p.csv": " ".join([f"{name},y_pred", *predictions]), "truth.csv": " ".join([f"{name},label", *truth])}
    result = opened(tmp_path, files).result
    assert (result.items.size[0], result.metrics["accuracy"]) == (3, 1)
    assert "paired-by-position" not in note_codes(result)


def test_a_join_by_position_has_a_note(tmp_path):
    files = {"p.csv": "y_pred x y", "truth.csv": "label x x"}
    assert "paired-by-position" in note_codes(opened(tmp_path, files).result)


def test_a_filter_tells_long_ids_apart(tmp_path):
    text = f"user,y_true,y_pred {LONG + 1},x,x {LONG + 2},x,y {LONG + 1},y,y"
    result = opened(tmp_path, {"p.csv": text}, where=f"user = {LONG + 1}").result
    assert (result.items.size[0], result.metrics["accuracy"]) == (2, 1)


def test_a_date_is_the_day_as_written(tmp_path):
    text = "date,y_true,y_pred 2024-03-01T01:00+09:00,x,x 2024-03-01T23:00+09:00,y,y 2024-03-02T01:00+09:00,x,y"
    result = opened(tmp_path, {"p.csv": text}, where="date = 2024-03-01").result
    assert (result.items.size[0], result.metrics["accuracy"]) == (2, 1)


def test_models_are_paired_by_a_column_of_any_name(tmp_path):
    rows = [f"t{n},{n % 2},{(n * 7 % 10) / 10 + 0.05}" for n in range(12)]
    files = {
        "old.csv": " ".join(["txn,y_true,y_score", *rows]),
        "new.csv": " ".join(["txn,y_true,y_score", *rows[::-1]]),
    }
    study = opened(tmp_path, files)
    assert "paired-by-position" not in {note.code for note in study_notes(study)}
    assert study.results[0].metrics == pytest.approx(study.results[1].metrics)


def test_splits_and_models_are_read_from_file_names(tmp_path):
    names = [f"{model}_{split}.csv" for model in ("old", "new") for split in ("valid", "test")]
    study = opened(tmp_path, dict.fromkeys(names, "y_true,y_score 1,.9 0,.2"))
    assert [(each.run.model, each.run.split) for each in study.results] == [
        (model, split) for model in ("old", "new") for split in ("validation", "test")
    ]


def test_two_files_cannot_be_one_split_of_one_model(tmp_path):
    paths = [write(tmp_path, name, "y_true,y_score\n1,.9\n0,.2\n") for name in ("a.csv", "b.csv")]
    with pytest.raises(InputError, match="MODEL:NAME=FILE"):
        open_study([], splits=tuple(("m:test", path) for path in paths))


def _tables(task, random, rows=40):
    ids = [f"k{each}" for each in random.choice(10**6, rows, replace=False)]
    if task == "regression":
        truth = random.normal(size=rows).round(3)
        outputs = {"y_pred": (truth + random.normal(size=rows)).round(3)}
    elif task == "binary":
        truth = np.arange(rows) % 2
        outputs = {"y_score": random.random(rows).round(3)}
    else:
        truth = np.array(list("abc"))[np.arange(rows) % 3]
        outputs = dict(zip(("prob_a", "prob_b", "prob_c"), random.dirichlet([1, 1, 1], rows).T, strict=True))
    return pd.DataFrame({"key": ids, **outputs}), pd.DataFrame({"key": ids, "y_true": truth})


@settings(max_examples=25)
@given(
    task=st.sampled_from(["binary", "multiclass", "regression"]),
    seed=st.integers(0, 10**6),
    names=st.permutations(["license", "README", "labels", "total", "test", "classes"]),
    extra=st.sampled_from(["age", "zone", "note", "x1"]),
)
def test_names_order_and_irrelevant_columns_change_no_number(tmp_path_factory, task, seed, names, extra):
    random, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("files")

    def metrics(tables, names):
        own, truth = (write(folder, f"{n}.csv", t.to_csv(index=False)) for n, t in zip(names, tables, strict=False))
        return open_study([own], truth=truth).result.metrics

    tables = _tables(task, random)
    changed = [table.sample(frac=1, random_state=random) for table in tables]
    for table in changed:
        table.insert(random.integers(table.shape[1] + 1), extra, random.integers(0, 90, len(table)))
    assert metrics(changed, names) == pytest.approx(metrics(tables, ["p", "t"]))
