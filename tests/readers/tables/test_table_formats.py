"""Every format of table, and the columns that other tools write."""

import json
import os
import threading

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.files import evaluate_files, evaluate_text, write
from tests.readers.tables.tables import CLASSES, FRAME, LOG_LOSS, PREDICTED, SHARES, TRUTH, WRITERS, opened, written
from workbench.core.errors import InputError
from workbench.core.options import Task


def judged(result):
    return result.items.size, result.metrics["accuracy"], result.metrics["log_loss"]


RIGHT = ((6, 0), pytest.approx(5 / 6), pytest.approx(LOG_LOSS))


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_the_same_result(name, tmp_path):
    result = evaluate_files([written(tmp_path, name)])
    assert (judged(result), result.run.dataset.classes) == (RIGHT, ("cat", "dog", "eel"))


CELLS = {
    "list": lambda row: str(row.tolist()),
    "NumPy": str,
    "NumPy scalars": lambda row: str(list(row)),
    "PyTorch": lambda row: f"tensor({row.tolist()}, device='cuda:0', grad_fn=<SoftmaxBackward0>)",
    "numbers as text": lambda row: json.dumps(list(map(str, row.tolist()))),
    "mapping": lambda row: str({index: row[index] for index in (2, 0, 1)}),
    "pipeline": lambda row: json.dumps([{"label": str(i), "score": row[i]} for i in np.argsort(-row)]),
}


@pytest.mark.parametrize("form", CELLS)
def test_class_scores_in_one_cell(form, tmp_path):
    frame = pd.DataFrame({"label": [f"tensor({each})" for each in TRUTH], "probs": map(CELLS[form], SHARES)})
    assert judged(evaluate_text(tmp_path, frame.to_csv())) == RIGHT


def test_nested_keys_are_columns(tmp_path):
    records = [
        {"meta": {"kind": str(name)}, "scores": dict(zip(CLASSES.tolist(), row.tolist(), strict=True))}
        for name, row in zip(CLASSES[TRUTH], SHARES, strict=True)
    ]
    assert judged(opened(tmp_path, {"p.json": {"rows": records}}, "truth=meta.kind").result) == RIGHT


@pytest.mark.parametrize("truth", [TRUTH, TRUTH[:, None], np.eye(5)[TRUTH]], ids=["flat", "column", "one-hot"])
@pytest.mark.parametrize(("suffix", "save"), [("npy", np.save), ("txt", np.savetxt)])
def test_bare_arrays_of_five_classes_are_no_boxes(suffix, save, truth, tmp_path):
    save(scores := tmp_path / f"a.{suffix}", np.c_[SHARES, np.zeros((6, 2))])
    save(labels := tmp_path / f"b.{suffix}", truth)
    assert judged(evaluate_files([scores], truth=labels)) == RIGHT


def test_names_go_to_numbered_classes(tmp_path):
    names = write(tmp_path, "kinds.txt", "cat\ndog\neel\n")
    result = evaluate_text(tmp_path, "label,probs\ndog,[0.2 0.7 0.1]\ncat,[0.2 0.1 0.7]\n", names=names)
    assert (result.run.dataset.classes, result.metrics["accuracy"]) == (("cat", "dog", "eel"), 0.5)


def test_spark_s_folder_of_parts(tmp_path):
    vectors = [[{"type": 1, "values": row} for row in each.tolist()] for each in (np.log(SHARES) + 2, SHARES)]
    table = pa.table(
        {"label": TRUTH * 1.0, "rawPrediction": vectors[0], "probability": vectors[1], "prediction": PREDICTED * 1.0}
    )
    for index, part in enumerate((table[:0], table[:4], table[4:])):
        parquet.write_table(part, tmp_path / f"part-0000{index}-c000.snappy.parquet")
    write(tmp_path, "_SUCCESS", "")
    assert judged(evaluate_files([tmp_path])) == RIGHT
    parquet.write_table(table.drop_columns("label"), tmp_path / "part-00003-c000.snappy.parquet")
    with pytest.raises(InputError, match="differ in their columns"):
        evaluate_files([tmp_path])


@pytest.mark.parametrize(
    "text",
    [
        "predict,p0,p1,CAPSULE 1,.25,.75,1 0,.875,.125,0 1,.375,.625,0 0,.625,.375,1",
        "Survived,0,1 1,.25,.75 0,.875,.125 0,.375,.625 1,.625,.375",
        "class,<=50K,>50K >50K,.25,.75 <=50K,.875,.125 <=50K,.375,.625 >50K,.625,.375",
        "true_label,label,score spam,spam,.75 ham,ham,.875 ham,spam,.625 spam,ham,.625",
        "label,pred_label,score 1,LABEL_1,.75 0,LABEL_0,.875 0,LABEL_1,.625 1,LABEL_0,.625",
        "Churn,.pred_No,.pred_Yes Yes,.25,.75 No,.875,.125 No,.375,.625 Yes,.625,.375",
        '"obs" "Yes"\n"1" "Yes" .75\n"2" "No" .125\n"3" "No" .625\n"4" "Yes" .375\n',
        "y_true,y_pred 1,[0.75] 0,[0.125] 0,[0.625] 1,[0.375]",
        "target,credit_score,risk_score 1,500,.75 0,700,.125 0,650,.625 1,610,.375",
    ],
    ids=["H2O", "pandas", "AutoGluon", "pipeline", "unnamed classes", "tidymodels", "R", "Keras", "own name"],
)
def test_binary_tables_of_other_tools(text, tmp_path):
    run = opened(tmp_path, {"p.csv": text}).result.run
    assert (run.dataset.truth.tolist(), run.predictions.score.tolist()) == ([1, 0, 0, 1], [0.75, 0.125, 0.625, 0.375])


def test_quotes_hold_words_together_between_spaces(tmp_path):
    result = evaluate_text(tmp_path, '"obs" "pred"\n"1" "big cat" "dog"\n"2" "dog" "dog"\n"3" "sea eel" "sea eel"\n')
    assert result.run.dataset.classes == ("big cat", "dog", "sea eel")


def test_the_sheet_of_predictions_is_found_or_chosen(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "p.xlsx") as book:
        pd.DataFrame({"metric": ["auc", "f1"], "score": [0.9, 0.8]}).to_excel(book, sheet_name="Summary")
        FRAME.to_excel(book, sheet_name="Pets")
        prices = {"rooms": ["1,5", "2,5"], "y_true": [1.125, 2.125], "y_pred": [1.625, 2.625]}
        pd.DataFrame(prices).to_excel(book, sheet_name="Prices")
    assert judged(evaluate_files([path])) == RIGHT
    chosen = evaluate_files([path], sheet="prices")
    assert (chosen.task, chosen.metrics["mae"]) == (Task.REGRESSION, 0.5)
    with pytest.raises(InputError, match='"Summary", "Pets", "Prices"'):
        evaluate_files([path], sheet="Other")


def test_a_cell_of_several_megabytes(tmp_path):
    text = f'text,y_true,y_pred\n"{"word " * 700_000}",a,a\nshort,b,a\n'
    assert evaluate_text(tmp_path, text).metrics["accuracy"] == 0.5


def test_a_spark_folder_that_is_partitioned_by_the_truth(tmp_path):
    for label, predicted in ((0, [0, 1]), (1, [1, 1])):
        (folder := tmp_path / f"label={label}").mkdir()
        parquet.write_table(pa.table({"prediction": predicted}), folder / "part-00000-c000.snappy.parquet")
    assert evaluate_files([tmp_path]).metrics["accuracy"] == 0.75


def test_a_spark_vector_of_probabilities(tmp_path):
    vectors = [{"type": 1, "size": None, "indices": None, "values": [1 - p, p]} for p in (0.75, 0.125)]
    parquet.write_table(pa.table({"label": [1.0, 0.0], "probability": vectors}), tmp_path / "p.parquet")
    assert evaluate_files([tmp_path / "p.parquet"]).run.predictions.score.tolist() == [0.75, 0.125]


@pytest.mark.parametrize(
    "text",
    [
        'text,y_true,y_pred\n"say \\"hi\\", then go",a,a\nplain,b,a\n',
        'text\ty_true\ty_pred\n"an open quote\ta\ta\nand a closing one"\tb\ta\n',
    ],
    ids=["backslashes", "bare quotes"],
)
def test_quotes_swallow_no_rows(tmp_path, text):
    result = evaluate_text(tmp_path, text)
    assert (result.items.size[0], result.metrics["accuracy"]) == (2, 0.5)


def test_trec_files_with_comments_and_iterations(tmp_path):
    files = {"run.txt": "# by BM25\nq1 1 NA 1 2.5 x\nq1 1 007 2 1.5 x\n", "qrels.txt": "q1 4 007 1\nq1 4 7 0\n"}
    assert opened(tmp_path, files).result.metrics["mrr"] == 0.5


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="The system has no named pipes.")
def test_a_pipe(workbench, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = threading.Thread(target=pipe.write_text, args=["y_true,y_pred\na,a\nb,a\n"])
    writer.start()
    output = workbench("evaluate", pipe, "--json")[1]
    writer.join()
    assert json.loads(output)["runs"][0]["metrics"]["accuracy"] == 0.5
