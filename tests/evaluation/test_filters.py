from functools import partial

import numpy as np
import pandas as pd
import pytest

from tests import strategies
from tests.evaluation.studies import open_boxes, open_frames
from tests.files import evaluate_text
from workbench.core.errors import InputError
from workbench.core.source_table import Feature
from workbench.evaluation.filtering.filters import passes, sharing_labels
from workbench.evaluation.filtering.syntax import literal, parse_filter
from workbench.export.json_output import study_json

PEOPLE = '''y_true,y_score,age,home region,seen,in
1,0.9,25,north,2024-03-01 09:00,a
0,0.2,40,south west,2024-03-01 18:30,"say ""hi"""
1,0.6,61,<=50K,2024-03-02 00:00,it's
0,0.4,,North Sea,2024-04-10 12:00,and
1,0.3,-3,,,a
'''


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    return evaluate_text(tmp_path_factory.mktemp("people"), PEOPLE)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("age >= 40", [1, 2]),
        ("AGE≤-3", [4]),
        ("age != 40", [0, 2, 4]),
        ("not age = 40", [0, 2, 3, 4]),
        ("age is missing", [3]),
        ("home region is not missing", [0, 1, 2, 3]),
        ("age in [25, 61]", [0, 2]),
        ("y_score > 50%", [0, 2]),
        ("home region = south west", [1]),
        ("`home region` == 'NORTH'", [0]),
        ('home region not in (north, "<=50K")', [1, 3]),
        ("home region contains nor", [0, 3]),
        ("age = 25 or age = 40 and y_true = 0", [0, 1]),
        ("(age = 25 || age = 40) && y_true = 0", [1]),
        ("seen = 2024-03-01", [0, 1]),
        ("seen > 2024/03/01", [2, 3]),
        ("seen < 2024-03-01 12:00", [0]),
        ("seen >= 2024-03-01T18", [1, 2, 3]),
    ],
)
def test_grammar(where, rows, people):
    assert np.flatnonzero(people.columns.passing(where)).tolist() == rows


@pytest.mark.parametrize(("label", "row"), [('say "hi"', 1), ("it's", 2), ("and", 3)])
def test_any_name_and_label_can_be_spelt(label, row, people):
    assert np.flatnonzero(people.columns.passing(f"{literal('in')} = {literal(label)}")).tolist() == [row]


@pytest.mark.parametrize(
    ("where", "said"),
    [
        ("age", "needs =, !="),
        ("age >", "needs a value at its end"),
        ("(age > 1", r'needs "\)"'),
        ("1 < age < 3", 'needs "and" or "or"'),
        ('home region = "north', "is a quote open"),
        ("height > 1", 'no column "height"'),
        ("age > old", "holds numbers"),
        ("age != nan", "holds numbers"),
        ("age contains 4", "holds no text"),
        ("seen > May", "holds dates"),
        ("home region > north", "holds text"),
        ("home region = east", 'is never "east"'),
        ("(" * 500 + "age > 1", "nested past"),
        ("not " * 500 + "age > 1", "nested past"),
    ],
    ids=lambda text: text[:24],
)
def test_a_wrong_filter_is_explained(where, said, people):
    with pytest.raises(InputError, match=said):
        people.columns.passing(where)


@pytest.mark.parametrize("form", ["{}", "age > {}", "age > 1 or {}"])
def test_a_filter_is_never_run_as_code(form, people, tmp_path):
    with pytest.raises(InputError):
        people.columns.passing(form.format(f"open({str(tmp_path / 'made')!r}, 'w')"))
    assert not (tmp_path / "made").exists()


def test_any_jumble_gives_rows_or_the_input_error(people):
    rng, outcomes = np.random.default_rng(0), set()
    words = ["age", "seen", "north", "1", "1e999", "0001-01-01", "=", "<", "!", "(", ")", ",", '"', "in", "is", "not"]
    for _ in range(1000):
        jumble = np.array(["not", "(", "age", "<", "1", ")", "or", "seen", "is", "missing"], dtype=object)
        jumble[rng.integers(len(jumble), size=2)] = rng.choice(words, 2)
        try:
            outcomes.add(len(people.columns.passing(" ".join(jumble))))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {5, "refused"}


def test_among_runs_a_label_is_refused_only_if_none_has_it():
    tests = [partial(passes, Feature("shop", np.arange(2.0), labels)) for labels in (("x", "y"), ("y", "z"))]
    assert np.array(_passing_in_each("shop in (x, z)", tests)).tolist() == [[True, False], [False, True]]
    with pytest.raises(InputError, match='is never "w"'):
        _passing_in_each("shop in (z, w)", tests)


def test_single_precision_values_equal_the_numbers_that_they_show(tmp_path):
    frame = pd.DataFrame({"y_true": [0, 1, 1], "y_pred": [0, 1, 0], "dose": np.float32([0.1, 0.7, 0.9])})
    study = open_frames(tmp_path, frame)
    assert study.result.columns.passing("dose <= 0.1 or dose = 0.7").tolist() == [True, True, False]
    assert list(study_json(study, by="dose")["runs"][0]["slices"]) == ["0.1", "0.7", "0.9"]


@pytest.mark.parametrize("make", [*strategies.ROW_TABLES, strategies.ranking_table])
def test_a_filtered_run_is_those_rows_in_their_own_file(make, tmp_path):
    rng = np.random.default_rng(2)
    frame = make(rng)
    frame = frame.assign(age=frame.index // 14 % 3, sample_weight=rng.integers(1, 4, len(frame)))
    options = {"positive": "k1"} if make is strategies.binary_table else {}
    (filtered,) = study_json(open_frames(tmp_path, frame, where="age != 1", **options), tested=True)["runs"]
    assert filtered["rows"] < open_frames(tmp_path, frame).result.units
    assert [filtered] == study_json(open_frames(tmp_path, frame[frame.age != 1], **options), tested=True)["runs"]


def test_filtered_boxes_are_those_boxes_in_their_own_file(tmp_path):
    both = strategies.street(np.random.default_rng(0), 4)
    filtered = open_boxes(tmp_path, *both, where="class != dog and image != 1.png", threshold=0.5).result
    kept = (strategies.boxes_at(each, (each.label != 1) & (each.image != 0)) for each in both)
    assert filtered.metrics == pytest.approx(open_boxes(tmp_path, *kept, threshold=0.5).result.metrics)


def test_a_filter_that_leaves_nothing_says_so(tmp_path):
    with pytest.raises(InputError, match="Nothing passes"):
        evaluate_text(tmp_path, PEOPLE, where="age > 100")


def _passing_in_each(where, tests):
    return [parse_filter(where).mask(test) for test in sharing_labels(tests)]
