"""What the columns mean."""

import math

import pytest

from tests.files import evaluate_text, note_codes
from workbench.core.errors import InputError
from workbench.core.options import Role, ScoreKind, Task
from workbench.core.reading_errors import ColumnsError


@pytest.mark.parametrize(
    ("rows", "task"),
    [
        ("1,1 0,1 0,0", Task.BINARY),
        ("1,0.9 0,0.6 0,0.1", Task.BINARY),
        ("cat,cat dog,cat eel,eel", Task.MULTICLASS),
        ("1,1 2,2 3,2", Task.MULTICLASS),
        ("1.5,1 2.5,2 3.5,3", Task.REGRESSION),
        ("10,12.5 20,18.5 30,29.5", Task.REGRESSION),
        ("$1200,1100.5 $2500,2400.5", Task.REGRESSION),
        ("$1200,$1200 $2500,$2400 $900,$900", Task.REGRESSION),
        ("140,142 145,147 150,149", Task.REGRESSION),
    ],
)
def test_values_tell_what_a_prediction_is(rows, task, tmp_path):
    assert evaluate_text(tmp_path, "target,prediction\n" + rows.replace(" ", "\n")).task == task


@pytest.mark.parametrize("form", ["{}", "prob_{}", ".pred_{}", "P (y={})", "{}_probability"])
def test_probabilities_go_with_classes_by_name(form, tmp_path):
    header = ",".join(form.format(name) for name in ("C", "big.b", "a"))
    result = evaluate_text(tmp_path, f"y_true,{header}\nc,0.8,0.1,0.1\na,0.1,0.1,0.8\nbig b,0.1,0.8,0.1\n")
    assert result.metrics["log_loss"] == pytest.approx(-math.log(0.8))


@pytest.mark.parametrize("header", ["p0,p1,p2", "0,1,2", "prob_0.0,prob_1.0,prob_2.0"])
def test_a_class_that_only_the_model_knows(header, tmp_path):
    result = evaluate_text(tmp_path, f"y_true,{header}\n0,0.7,0.2,0.1\n1,0.1,0.3,0.6\n")
    assert (len(result.run.dataset.classes), result.metrics["accuracy"]) == (3, 0.5)


def test_features_and_a_one_hot_truth_are_no_scores(tmp_path):
    result = evaluate_text(tmp_path, "x0,x1,is_0,is_1,y_true,y_pred\n0.3,0.4,1,0,0,0\n0.9,0.8,0,1,1,0\n")
    assert result.run.predictions.score is None


@pytest.mark.parametrize(
    ("truth", "positive"),
    [("0 1 1", "1"), ("No Yes Yes", "Yes"), ("True True False", "True"), ("ok ok fraud", "fraud")],
)
def test_the_default_positive(truth, positive, tmp_path):
    result = evaluate_text(tmp_path, "y_true,y_score\n" + "".join(f"{label},0.5\n" for label in truth.split()))
    assert result.run.dataset.classes[1] == positive
    assert f'positive class "{positive}"' in result.run.reading


def test_one_class_s_probability_serves_the_other(tmp_path):
    result = evaluate_text(tmp_path, "y_true,prob_ham\nham,0.75\nham,0.5\nspam,0.25\n")
    assert result.run.predictions.score.tolist() == [0.25, 0.5, 0.75]


def test_a_confidence_is_not_the_positive_s_probability(tmp_path):
    result = evaluate_text(tmp_path, "y_true,y_pred,score\n1,1,0.75\n0,0,0.875\n0,1,0.5\n")
    assert result.run.predictions.score.tolist() == [0.75, 0.125, 0.5]
    assert "score-is-confidence" in note_codes(result)


def test_predicted_labels_show_whose_score_it_is(tmp_path):
    result = evaluate_text(tmp_path, "y_true,y_pred,score\ncat,cat,0.9\ncat,cat,0.8\ndog,dog,0.1\n")
    assert (result.run.dataset.classes[1], result.metrics["roc_auc"]) == ("dog", 1)
    assert "score-reversed" in note_codes(result)


def test_a_raw_score_gives_way_to_its_probability(tmp_path):
    result = evaluate_text(tmp_path, "Label,Score,Probability\n1,2.5,0.9\n0,-1,0.2\n")
    assert result.run.predictions.score.tolist() == [0.9, 0.2]


@pytest.mark.parametrize(
    ("text", "log_loss", "note"),
    [
        ("y_true,logit\n1,2\n0,-2\n", math.log(1 + math.exp(-2)), "scores-are-logits"),
        (
            "y_true,a,b,c\na,2,-1,-1\nb,-1,2,-1\nc,-1,-1,2\n",
            math.log(1 + 2 * math.exp(-3)),
            "scores-are-logits",
        ),
        ("y_true,a,b,c\na,80,10,10\nb,10,80,10\nc,10,10,80\n", -math.log(0.8), "scores-rescaled"),
        ("y_true,score\n1,7\n0,-3\n", None, "scores-are-raw"),
    ],
)
def test_kinds_of_score(text, log_loss, note, tmp_path):
    result = evaluate_text(tmp_path, text)
    assert result.metrics["log_loss"] == pytest.approx(log_loss)
    assert note in note_codes(result)


@pytest.mark.parametrize(
    ("rows", "classes", "skipped"),
    [
        ("Spam,spam|ham ,Ham|Spam,ham", ("Spam", "ham"), 0),
        ("1.0,1|0,False|1,True", ("0", "1"), 0),
        ("None,None|mild,mild|F,F", ("F", "mild", "None"), 0),
        ("NA,NA|EU,EU|AS,EU", ("AS", "EU", "NA"), 0),
        ("NA,a|a,a|b,b", ("a", "b"), 1),
        ("NA,NA|0,1|1,1", ("0", "1"), 1),
        ("A,A|a,a|B,a", ("A", "a", "B"), 0),
        ("1.0e+00,1|0.000e+00,0", ("0", "1"), 0),
        ("01,1|02,2|10,10|01,2|01,10", ("01", "2", "10"), 0),
        ("01,01|1,1|1,01", ("01", "1"), 0),
        ("0,LABEL_0|1,LABEL_1|1,LABEL_0|0,LABEL_1", ("0", "1"), 0),
        ("0,0|1,1|-100,1", ("0", "1"), 1),
        ("10,10|9,9|2,2", ("2", "9", "10"), 0),
    ],
)
def test_labels_as_typed(rows, classes, skipped, tmp_path):
    result = evaluate_text(tmp_path, "y_true,y_pred\n" + rows.replace("|", "\n"))
    assert (result.run.dataset.classes, result.items.size[1]) == (classes, skipped)


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("y_true,y_pred\ncat,cat\ncat.,cat\ndog,dog\n", "labels-alike"),
        ("y_true,y_pred\ncat,cat\ndog,dog\ndog,puppy\n", "labels-unmatched"),
        ("y_true,y_pred,score\n1,1,300\n0,0,700\n0,1,800\n1,0,400\n", "score-doubtful"),
        ("y_true,y_pred,score\n1,1,high\n0,0,low\n", "unused-input"),
    ],
)
def test_a_doubtful_reading_has_a_note(text, note, tmp_path):
    assert note in note_codes(evaluate_text(tmp_path, text))


def test_a_confidence_in_percent(tmp_path):
    result = evaluate_text(tmp_path, "y_true,y_pred,confidence\n1,1,75\n0,0,87.5\n0,1,50\n0,0,62.5\n")
    assert result.run.predictions.score.tolist() == [0.75, 0.125, 0.5, 0.375]


def test_the_true_class_s_probability_is_no_score(tmp_path):
    assert (
        evaluate_text(tmp_path, "y_true,y_pred,true_class_prob\n1,1,0.9\n0,1,0.2\n0,0,0.8\n").run.predictions.score
        is None
    )


def test_exact_labels_stay_apart(tmp_path):
    text = "y_true,y_pred\nSpam,spam\nham,ham\n"
    assert "labels-merged" in note_codes(evaluate_text(tmp_path, text))
    assert evaluate_text(tmp_path, text, exact_labels=True).metrics["accuracy"] == 0.5


def test_named_columns(tmp_path):
    text = "Sick,marker,q_no,q_yes\nyes,5,0.9,0.1\nno,1,0.2,0.8\n"
    by_marker = evaluate_text(tmp_path, text, columns=((Role.TRUTH, "sick"), (Role.SCORE, "marker")))
    by_glob = evaluate_text(tmp_path, text, columns=((Role.TRUTH, "Sick"), (Role.PROBABILITIES, "q_*")))
    assert (by_marker.metrics["roc_auc"], by_glob.metrics["roc_auc"]) == (1, 0)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("price,prediction\n1.5,2\n", '"price", "prediction"'),
        ("y_true,age\n1,20\n0,30\n", "--column ROLE=NAME"),
        ("y_true,y_pred\n0,1\n1,2\n", "--map 1=0 --map 2=1"),
        ("y_true,y_pred\ncat,0\ndog,1\n", "--map 0=cat --map 1=dog"),
        ("y_true,y_pred\ncat,x\ndog,y\neel,z\n", "same labels"),
        ("y_true,p0,p1,p2\n1,.2,.3,.5\n2,.2,.3,.5\n3,.2,.3,.5\n", 'named after the truth.s "3"'),
        ("y_true,prob_ham,prob_spam\nham,.9,.1\nspam,.2,.8\nspma,.2,.8\n", 'truth.s "spma"'),
        ("y_true,score\na,0.1\nb,0.5\nc,0.9\n", "only one score"),
        ("y_true,y_pred\n" + "".join(f"id{i},id{i}\n" for i in range(25_001)), "limit is 25,000 classes"),
    ],
    ids=lambda value: value[:24],
)
def test_when_unsure_it_asks(text, words, tmp_path):
    with pytest.raises(ColumnsError, match=words):
        evaluate_text(tmp_path, text)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"positive": "7"}, 'no class "7"'),
        ({"scores": ScoreKind.PROBABILITY}, "no probability"),
        ({"iou": 0}, "--iou"),
    ],
)
def test_options_that_do_not_fit(options, words, tmp_path):
    with pytest.raises(InputError, match=words):
        evaluate_text(tmp_path, "y_true,score\n1,7\n0,-3\n", **options)
