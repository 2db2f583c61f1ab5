"""Tables whose names, ids or extra rows suggest a wrong reading give the right one, a note or a refusal."""

import numpy as np
import pandas as pd
import pytest

from tests.files import note_codes, open_study
from tests.readers.tables.tables import offered, opened, question_of
from workbench.core.errors import InputError
from workbench.evaluation.results.pairing import pair_rows

RANDOM = np.random.default_rng(2)
ROWS = 120
IDS, SHUFFLE = np.arange(ROWS), RANDOM.permutation(ROWS)
TRUTH, NOISE = RANDOM.integers(0, 2, (2, ROWS))
SCORE = (1 / (1 + np.exp(-(2 * TRUTH - 1 + RANDOM.normal(size=ROWS))))).round(4)
PREDICTED = (SCORE >= 0.5).astype(int)
NEARLY_PREDICTED = PREDICTED ^ (IDS % 40 == 0)
ACCURACY = np.mean(PREDICTED == TRUTH)
AMOUNT = RANDOM.normal(100, 20, ROWS).round(2)
FORECAST = (AMOUNT + RANDOM.normal(0, 5, ROWS)).round(2)
MAE = np.abs(FORECAST - AMOUNT).mean()


def text(order=slice(None), **columns):
    return pd.DataFrame(columns).iloc[order].to_csv(index=False)


def advice_of(result):
    return [option.value for note in result.input_notes for each in note.remedies for option in each.options]


@pytest.mark.parametrize("key", ["id", "shop and day", "none"])
@pytest.mark.parametrize("column", ["correct", "answer"])
def test_a_column_that_follows_the_predictions_is_no_part_of_the_id(key, column, tmp_path):
    def model(predicted):
        extra = {"correct": predicted == TRUTH, "answer": [f"{row} is {each}" for row, each in enumerate(predicted)]}
        first, last = {"id": ({"id": IDS}, {}), "shop and day": ({"shop": IDS % 4}, {"day": IDS // 4})}.get(
            key, ({}, {})
        )
        return text(**first, **{column: extra[column]}, **last, y_true=TRUTH, y_pred=predicted)

    study = opened(tmp_path, {"a.csv": model(PREDICTED), "b.csv": model(PREDICTED ^ (IDS % 5 == 0))})
    pairing = pair_rows(*(each.run for each in study.results))
    assert pairing.own.tolist() == pairing.other.tolist() == IDS.tolist()


@pytest.mark.parametrize("names", [("", ""), ("row", "rank")])
@pytest.mark.parametrize("is_id", [True, False])
def test_shuffled_row_numbers_are_an_id_only_if_the_values_fit(names, is_id, tmp_path):
    truth = text(**{names[1]: SHUFFLE}, y_true=TRUTH[SHUFFLE] if is_id else TRUTH)
    numbers = {names[0]: IDS}
    result = opened(tmp_path, {"p.csv": text(**numbers, y_score=SCORE), "truth.csv": truth}).result
    assert (result.metrics["accuracy"], "id-doubtful" in note_codes(result)) == (ACCURACY, not is_id)


def test_paths_join_by_their_tail_but_not_across_folders(tmp_path):
    truth = "image,label 1.jpg,a 2.jpg,b"
    files = {"p.csv": r"path,pred C:\val\2.jpg,b C:\val\1.jpg,a", "truth.csv": truth}
    assert opened(tmp_path, files).result.metrics["accuracy"] == 1
    files["truth.csv"] = "image,label train/1.jpg,a train/2.jpg,b"
    with pytest.raises(InputError, match="share no"):
        opened(tmp_path, files)


def test_a_submission_is_told_from_its_solution_by_its_fractions(tmp_path):
    files = {"a.csv": text(id=IDS, target=TRUTH), "b.csv": text(SHUFFLE, id=IDS, target=SCORE)}
    result = opened(tmp_path, files).result
    assert (result.metrics["accuracy"], "truth-guessed" in note_codes(result)) == (ACCURACY, True)


def test_a_copy_of_the_truth_is_not_taken_for_the_prediction(tmp_path):
    files = {"p.csv": text(id=IDS, sales=AMOUNT, lgb=FORECAST), "truth.csv": text(SHUFFLE, id=IDS, sales=AMOUNT)}
    assert opened(tmp_path, files).result.metrics["mae"] == pytest.approx(MAE)
    files = {"p.csv": text(id=IDS, label=TRUTH, out=PREDICTED), "truth.csv": text(id=IDS, label=TRUTH)}
    assert offered(tmp_path, files) == ["truth=label predicted=out"]
    assert "predicted-doubtful" in note_codes(opened(tmp_path, files | {"p.csv": files["truth.csv"]}).result)


@pytest.mark.parametrize("columns", [{"class": NOISE, "went": TRUTH}, {"label": NEARLY_PREDICTED, "is_fraud": TRUTH}])
def test_a_truth_under_a_vague_name_is_asked_about_beside_a_likelier_one(columns, tmp_path):
    readings = offered(tmp_path, {"p.csv": text(**columns, score=SCORE)})
    assert readings == [f"truth={name} score=score" for name in columns]


def test_a_feature_that_the_model_follows_casts_no_doubt(tmp_path):
    table = text(label=TRUTH, is_member=NEARLY_PREDICTED, churned=NOISE, score=SCORE)
    assert opened(tmp_path, {"p.csv": table}).result.metrics["accuracy"] == ACCURACY


@pytest.mark.parametrize(("truth", "output"), [(AMOUNT, FORECAST), (TRUTH, SCORE)], ids=["quantities", "classes"])
def test_stacked_models_are_noticed_under_any_name(truth, output, tmp_path):
    table = text(obs=np.tile(truth, 2), pred=np.r_[output, output[::-1]], mtry=np.repeat([2, 5], ROWS))
    assert advice_of(opened(tmp_path, {"p.csv": table}).result) == ["model=mtry"]


@pytest.mark.parametrize("truth", [IDS % 2, IDS // 30 % 2, np.r_[TRUTH[:60], TRUTH[:60][::-1]]])
def test_a_balanced_design_is_no_stack_of_models(truth, tmp_path):
    assert not advice_of(opened(tmp_path, {"p.csv": text(obs=truth, pred=SCORE, site=IDS // 60)}).result)


@pytest.mark.parametrize(
    "totals",
    [
        {0: ("All stores", slice(None))},
        {60: ("North Total", slice(60)), 120: ("South Total", slice(60, None)), 121: ("Grand Total", slice(None))},
    ],
    ids=["first", "subtotals"],
)
def test_totals_are_left_out_wherever_they_stand(totals, tmp_path):
    rows = [(f"s{row}", AMOUNT[row], FORECAST[row]) for row in IDS]
    for place, (label, group) in reversed(totals.items()):
        rows.insert(min(place, ROWS), (label, AMOUNT[group].sum().round(2), FORECAST[group].sum().round(2)))
    table = pd.DataFrame(rows, columns=["store", "actual", "forecast"]).to_csv(index=False)
    result = opened(tmp_path, {"p.csv": table}).result
    assert (result.items.size[0], "total-skipped" in note_codes(result)) == (ROWS, True)


def test_sets_of_labels_between_spaces_are_noticed(tmp_path):
    files = {"p.csv": "y_true,y_pred\ncat dog,dog cat\neel,eel\ndog eel,dog\n"}
    assert "multilabel" in advice_of(opened(tmp_path, files).result)
    assert opened(tmp_path, files, task="multilabel").result.metrics["f1_micro"] == pytest.approx(8 / 9)


def test_the_model_s_own_labels_are_not_taken_for_the_truth(tmp_path):
    table = text(Purchase=TRUTH, Label=PREDICTED, Score=np.maximum(SCORE, 1 - SCORE))
    assert offered(tmp_path, {"p.csv": table})[0] == "truth=Purchase predicted=Label confidence=Score"
    table = text(is_flagged=NEARLY_PREDICTED, is_fraud=TRUTH, score=SCORE)
    assert opened(tmp_path, {"p.csv": table}).result.metrics["accuracy"] == ACCURACY


@pytest.mark.parametrize("classes", [3, 60])
def test_classes_that_are_numbered_differently_are_first_offered_as_such(classes, tmp_path):
    question = question_of(tmp_path, {"p.csv": text(y_true=IDS % classes + 1, y_pred=IDS % classes)})
    assert question.readings[0].reading.label_map == tuple((str(code), str(code + 1)) for code in range(classes))


def test_scores_of_classes_that_are_numbered_differently_are_not_offered_as_quantities(tmp_path):
    assert offered(tmp_path, {"p.csv": "label,prob_0,prob_1,prob_2 1,.8,.1,.1 2,.1,.8,.1 3,.1,.1,.8"}) == []


@pytest.mark.parametrize("is_same_truth", [True, False], ids=["models", "visits"])
def test_shuffled_and_incomplete_models_are_noticed_by_their_ids(is_same_truth, tmp_path):
    truth = np.r_[TRUTH, TRUTH if is_same_truth else NOISE]
    columns = {"id": np.tile(IDS, 2), "arm": np.repeat(["a", "b"], ROWS), "obs": truth, "pred": np.tile(SCORE, 2)}
    table = text(np.r_[SHUFFLE + ROWS, SHUFFLE[::-1][3:]], **columns)
    assert advice_of(opened(tmp_path, {"p.csv": table}).result) == (["model=arm"] if is_same_truth else [])


@pytest.mark.parametrize("suffix", ["csv", "parquet", "json"])
@pytest.mark.parametrize(("label", "statistic"), [("Total", np.sum), ("Average", np.mean)])
def test_a_first_row_that_sums_up_is_left_out_in_any_format(suffix, label, statistic, tmp_path):
    actual, forecast = (np.r_[statistic(each).round(2), each] for each in (AMOUNT, FORECAST))
    frame = pd.DataFrame({"store": [label, *(f"s{row}" for row in IDS)], "actual": actual, "forecast": forecast})
    path = tmp_path / f"p.{suffix}"
    getattr(frame, f"to_{suffix}")(path, index=False)
    result = open_study([path]).result
    assert (result.metrics["mae"], "total-skipped" in note_codes(result)) == (pytest.approx(MAE), True)


@pytest.mark.parametrize(("others", "notes"), [("good", ["total-kept"]), ("average", [])])
def test_a_first_row_that_is_only_labelled_as_a_summary_is_kept(others, notes, tmp_path):
    table = text(quality=["average", *[others] * (ROWS - 1)], actual=AMOUNT, forecast=FORECAST)
    result = opened(tmp_path, {"p.csv": table}).result
    assert (result.items.size[0], [note.code for note in result.input_notes]) == (ROWS, notes)


def test_a_submission_of_labels_beside_its_solution_asks_which_is_the_truth(tmp_path):
    files = {"a.csv": text(id=IDS, Survived=TRUTH), "b.csv": text(id=IDS, Survived=PREDICTED)}
    assert sorted(offered(tmp_path, files)) == [str(tmp_path / name) for name in files]
    assert (
        opened(tmp_path, {"b.csv": files["b.csv"], "truth.csv": files["a.csv"]}).result.metrics["accuracy"] == ACCURACY
    )
