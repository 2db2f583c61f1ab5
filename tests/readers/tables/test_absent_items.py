"""Rows, queries and label images that the truth or another model has, and that a model's files do not list."""

import pandas as pd
import pytest

from tests.files import open_study, write, write_label_images
from tests.readers.tables.tables import opened
from workbench.core.options import Missing
from workbench.core.reading_errors import UnansweredError
from workbench.evaluation.selection import Skipped, Unanswered
from workbench.readers.segmentation.label_images import load_labels

LABELS = ["cat", "dog", "eel", "cat", "dog", "eel", "cat", "dog", "cat", "dog"]
TRUTH = "id,y_true,site " + " ".join(f"r{row},{label},s{row % 2}" for row, label in enumerate(LABELS))


def right_on(rows, header="id,y_pred"):
    cells = "r{row},{label},{label}" if "y_true" in header else "r{row},{label}"
    return " ".join([header, *(cells.format(row=row, label=LABELS[row]) for row in rows)])


def accounts(study):
    return [(result.metrics["accuracy"], result.items.unanswered, result.items.left_out) for result in study.results]


@pytest.mark.parametrize(
    ("answered", "missing", "expected"),
    [
        (6, None, (0.6, 4, 0)),
        (5, None, (1, 0, 5)),
        (6, Missing.SKIP, (1, 0, 4)),
        (2, Missing.WRONG, (0.2, 8, 0)),
    ],
)
def test_under_half_count_as_wrong_and_more_make_a_subset(answered, missing, expected, tmp_path):
    study = opened(tmp_path, {"p.csv": right_on(range(answered)), "truth.csv": TRUTH}, missing=missing)
    assert accounts(study) == [expected]
    listing = study.result.items.listing(Skipped(unanswered=True) if expected[2] else Unanswered()).columns()
    assert listing["id"] == [f"r{row}" for row in range(answered, 10)]


def test_a_subset_is_read_without_the_classes_of_the_other_rows(tmp_path):
    result = opened(tmp_path, {"p.csv": "id,p_cat r0,.9 r1,.2 r3,.7", "truth.csv": TRUTH}).result
    assert (result.task, result.metrics["roc_auc"], result.items.extent) == (
        "binary",
        1,
        "on 3 of 10 rows · 2 classes",
    )


def test_a_row_of_the_truth_without_a_label_is_nothing_to_answer(tmp_path):
    assert accounts(opened(tmp_path, {"p.csv": right_on(range(10)), "truth.csv": f"{TRUTH} x,,s0"})) == [(1, 0, 0)]


@pytest.mark.parametrize(("answered", "expected"), [(7, (0.6, 2, 0)), (3, (1, 0, 4))])
def test_a_filter_holds_for_the_absent_rows_too(answered, expected, tmp_path):
    predictions = "id,y_pred,site " + " ".join(f"r{row},{LABELS[row]},s{row % 2}" for row in range(answered))
    assert accounts(opened(tmp_path, {"p.csv": predictions, "truth.csv": TRUTH}, where="site = s1")) == [expected]


def test_ids_and_labels_may_have_other_types_in_the_two_files(tmp_path):
    pd.DataFrame({"id": [0, 1, 2], "y_score": [0.9, 0.1, 0.8], "sample_weight": 2}).to_parquet(tmp_path / "p.parquet")
    truth = write(tmp_path, "t.csv", "id,y_true\n0,1\n1,0\n2,1\nextra,0\n")
    assert accounts(open_study([tmp_path / "p.parquet"], truth=truth)) == [(0.75, 1, 0)]


def test_what_one_model_has_answered_counts_for_all(tmp_path):
    files = {"old.csv": right_on(range(4)), "new.csv": right_on(range(3)), "truth.csv": TRUTH}
    assert accounts(opened(tmp_path, files)) == [(1, 0, 6), (0.75, 1, 6)]


@pytest.mark.parametrize("is_stacked", [False, True])
def test_that_holds_where_each_model_has_its_own_copy_of_the_truth(is_stacked, tmp_path):
    old, new = (right_on(rows, "id,y_true,y_pred") for rows in (range(8), [4, 0, 1]))
    files = {"old.csv": old, "new.csv": new}
    if is_stacked:
        rows = (f"{row},{model}" for model, text in (("old", old), ("new", new)) for row in text.split()[1:])
        files = {"p.csv": " ".join(["id,y_true,y_pred,model", *rows])}
    study = opened(tmp_path, files)
    assert accounts(study) == [(1, 0, 0), (3 / 8, 5, 0)]
    assert len(study.results[1].pairing(study.results[0]).own) == 8


def test_files_with_other_rows_or_another_truth_are_not_one_truth(tmp_path):
    first = right_on(range(6), "id,y_true,y_pred")
    for other in (right_on(range(5, 10), "id,y_true,y_pred"), "id,y_true,y_pred r0,dog,dog r1,eel,eel r2,cat,cat"):
        assert accounts(opened(tmp_path, {"a.csv": first, "b.csv": other})) == [(1, 0, 0)] * 2


def test_a_split_does_not_answer_for_the_rows_of_another(tmp_path):
    files = {"m_valid.csv": right_on(range(3)), "m_test.csv": right_on(range(3, 10)), "truth.csv": TRUTH}
    assert accounts(opened(tmp_path, files)) == [(1, 0, 0)] * 2
    truth = "id,y_true,split " + " ".join(
        f"r{at},{name},{'test' if at < 4 else 'train'}" for at, name in enumerate(LABELS)
    )
    assert accounts(opened(tmp_path, {"p.csv": right_on(range(3)), "truth.csv": truth})) == [(0.75, 1, 0)]


def test_a_multilabel_truth_in_lists_gains_its_rows(tmp_path):
    files = {"p.csv": "id,predicted 1,a|b 2,b 3,a", "truth.csv": "id,labels 1,a|b 2,b 3,a 4,a|b"}
    result = opened(tmp_path, files).result
    assert (result.metrics["recall_micro"], result.items.unanswered) == (pytest.approx(4 / 6), 1)


@pytest.mark.parametrize(
    ("queries", "missing", "expected"), [(2, None, (2 / 3, 1, 0)), (1, None, (1, 0, 2)), (2, Missing.SKIP, (1, 0, 1))]
)
def test_a_query_without_results_scores_0(queries, missing, expected, tmp_path):
    run = "".join(f"q{query} Q0 a 1 2 r\n" for query in range(queries))
    qrels = "".join(f"q{query} 0 a 1\nq{query} 0 b 0\n" for query in (2, 1, 0))
    result = opened(tmp_path, {"p.txt": run, "truth.txt": qrels}, missing=missing).result
    assert (result.metrics["map"], result.items.unanswered, result.items.left_out) == pytest.approx(expected)


def test_a_query_whose_scores_are_all_empty_is_unanswered(tmp_path):
    text = "query,item,relevance,score p,a,1,.5 p,b,0,.4 q,a,1,.5 r,a,1, r,b,0,"
    assert opened(tmp_path, {"p.csv": text}).result.metrics["map"] == pytest.approx(2 / 3)
    with pytest.raises(UnansweredError, match="2 of 4 queries"):
        opened(tmp_path, {"p.csv": f"{text} s,a,1,"})


@pytest.mark.parametrize(
    ("images", "missing", "expected"), [(2, None, (2 / 3, 1, 0)), (1, None, (1, 0, 2)), (2, Missing.SKIP, (1, 0, 1))]
)
def test_the_pixels_of_a_label_image_without_a_prediction_are_missed(images, missing, expected, tmp_path):
    predicted, truth = write_label_images(tmp_path, [[[0, 1], [1, 2]]] * 3, [[[0, 1], [1, 2]]] * images)
    result = open_study([predicted], truth=truth, missing=missing).result
    assert (result.metrics["miou"], result.items.unanswered, result.items.left_out) == pytest.approx(expected)
    if result.items.unanswered:
        (image,) = result.items.listing(Unanswered()).items
        assert load_labels(result.images.all.label_files[image], 100).cells == [(0, -1), (1, -1), (2, -1)]


def test_rows_that_no_split_lists_are_left_out_of_each(tmp_path):
    files = {"m_valid.csv": right_on(range(4)), "m_test.csv": right_on(range(4, 9)), "truth.csv": TRUTH}
    assert accounts(opened(tmp_path, files)) == [(1, 0, 1)] * 2


@pytest.mark.parametrize("header", ["text", ""])
def test_rows_that_pair_by_a_text_or_an_index_count_for_all_too(header, tmp_path):
    frame = pd.DataFrame({"y_true": LABELS, "y_pred": LABELS}, [f"case {row}" if header else row for row in range(10)])
    for name, rows in (("old", slice(None)), ("new", [1, 2, 4, 5, 7, 9])):
        frame.iloc[rows].to_csv(tmp_path / f"{name}.csv", index_label=header)
    assert accounts(open_study([tmp_path / "old.csv", tmp_path / "new.csv"])) == [(1, 0, 0), (0.6, 4, 0)]
