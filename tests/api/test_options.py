import contextlib
import inspect
import io
import re

import numpy as np
import pandas as pd
import pytest

from tests.files import SCORED, THREE_CLASSES
from workbench import InputError, evaluate, show
from workbench.workspace.state import OPTIONS

FRAME = pd.read_csv(io.StringIO(SCORED)).assign(age=[10, 20, 30, 40, 50, 60, 70])


@pytest.mark.parametrize(
    ("name", "meant"), [("treshold", "threshold"), ("y_scores", "y_score"), ("pos_label", "positive")]
)
@pytest.mark.parametrize("function", [evaluate, show])
def test_an_unknown_keyword_gets_a_suggestion(function, name, meant):
    with pytest.raises(InputError, match=f"no option '{name}'. Did you mean '{meant}'") as refusal:
        function(FRAME, **{name: 1})
    assert isinstance(refusal.value, TypeError)


@pytest.mark.parametrize(
    ("given", "name"), [((5,), "predictions"), ((FRAME, 0.5), "truth"), (({"a": None},), r"predictions\['a'\]")]
)
def test_a_single_value_is_no_data(given, name):
    with pytest.raises(InputError, match=f"{name} takes a list") as refusal:
        evaluate(*given)
    assert isinstance(refusal.value, TypeError)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("threshold", [1]), ("threshold", True), ("iou", "a"), ("iou", 5), ("where", 3), ("column", 5)),
        *(("names", 7), ("names", {"a", "b"}), ("names", {"cat": 0}), ("names", ["a", "a"]), ("names", "cat")),
        *(("k", 2.5), ("bins", True), ("intervals", "no"), ("positive", [1]), ("by", ["age"]), ("abstain", 5)),
        *(("edges", [True]), ("costs", {"fp": 1}), ("merge", {"a": [None]}), ("sample", 1), ("images", 3)),
    ],
)
def test_a_wrong_value_is_refused_by_name(name, value):
    with pytest.raises(InputError, match=f"^{name}="):
        evaluate(FRAME, **{name: value})


@pytest.mark.parametrize("name", ["sample", *OPTIONS])
def test_no_value_raises_another_error(name):
    for value in (object(), b"a", [object()], {"a": object()}, 1j):
        with pytest.raises(InputError, match=name):
            evaluate(FRAME, **{name: value})
    for value in ([1], "a\0", -2.5, float("nan"), {"a": 1}, np.ones((1, 2)), 10**400):
        with contextlib.suppress(InputError):
            evaluate(FRAME, **{name: value})


@pytest.mark.parametrize(
    ("natural", "as_text"),
    [
        ({"by": "age", "edges": np.array([18, 40])}, {"by": "age", "edges": "18,40"}),
        ({"costs": {"fp": 1e-5, "fn": "age", "tp": np.int8(-2)}}, {"costs": "fp=0.00001,fn=age,tp=-2"}),
        ({"prevalence": 1e-5}, {"prevalence": "0.001%"}),
        ({"threshold": np.float32(0.25), "bins": 5.0}, {"threshold": "0.25", "bins": "5"}),
        ({"positive": np.False_, "intervals": np.False_}, {"positive": "0"}),
        ({"column": {"predicted": None, "ignore": ("age",)}}, {"column": ["predicted=", "ignore=age"]}),
    ],
)
def test_python_values_mean_what_their_text_does(natural, as_text):
    assert evaluate(FRAME, **natural).to_dict() == evaluate(FRAME, **as_text).to_dict()


@pytest.mark.parametrize("members", [["a", "b"], {"a", "b"}, np.array(["a", "b"]), "a,b"])
def test_classes_merge_by_a_dict(members):
    result = evaluate(pd.read_csv(io.StringIO(THREE_CLASSES)), merge={7: members})
    assert list(result.to_dict()["runs"][0]["per_class"]) == ["7", "c"]


def test_later_errors_and_notes_name_keywords():
    result = evaluate(FRAME.assign(y_score=10 * FRAME.y_score))
    for text in (repr(result), result._repr_html_()):
        assert "scores=" in text
        assert "--scores" not in text
    with pytest.raises(InputError) as refusal:
        result.figure("no such")
    assert refusal.value.wording.__name__ == "as_keywords"


def test_the_docstring_lists_every_argument():
    listed = re.findall(r"^(\w+) : ", inspect.getdoc(evaluate), re.MULTILINE)
    assert sorted(listed) == sorted({"sample", *OPTIONS, *inspect.signature(evaluate).parameters} - {"options"})
    assert all(each.help in " ".join(evaluate.__doc__.split()) for name, each in OPTIONS.items() if name != "truth")
    assert inspect.signature(show).parameters == inspect.signature(evaluate).parameters
