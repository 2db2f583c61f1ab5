import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.evaluation.filtering.syntax import And, Comparison, Not, Or, parse_filter

AWKWARD = [
    "",
    "and",
    "NOT",
    "has",
    "missing",
    "south west",
    " a",
    'say "hi"',
    "it's",
    "<=50K",
    "a,b",
    "(x)",
    "“x”",
    "-1.5e3",
]
words = st.sampled_from(AWKWARD) | st.text("aé1 .\"'`<=!&|,()[]\n", max_size=4)
comparisons = st.one_of(
    st.builds(
        Comparison, words, st.sampled_from(["<", "<=", ">", ">=", "contains", "has"]), st.tuples(words), st.booleans()
    ),
    st.builds(Comparison, words, st.just("="), st.lists(words, min_size=1, max_size=3).map(tuple), st.booleans()),
    st.builds(Comparison, st.just(""), st.just("search"), st.tuples(words)),
    st.builds(Comparison, words, st.just("missing"), st.just(()), st.booleans()),
)


def joined(filters):
    parts = st.lists(filters, min_size=2, max_size=3).map(tuple)
    return filters.map(Not) | parts.map(And) | parts.map(Or)


@settings(max_examples=150)
@given(st.recursive(comparisons, joined, max_leaves=6))
def test_a_filter_s_text_parses_to_the_same_tree(tree):
    assert parse_filter(tree.text) == tree


@pytest.mark.parametrize(
    ("typed", "text"),
    [
        ("age≥40 && (a==1 || b is null)", "age >= 40 and (a = 1 or b is missing)"),
        ("review text HAS late parcel or refund", '"review text" has "late parcel" or refund'),
        ("text has not good or text has not", 'text has "not good" or text has "not"'),
        ("text not has #not", 'text not has "#not"'),
        ("has kids = 1 and he has a car = has", '"has kids" = 1 and "he has a car" = "has"'),
        ("home town NOT IN [north, 'south west']", '"home town" not in (north, "south west")'),
    ],
)
def test_the_text_has_one_spelling(typed, text):
    assert parse_filter(typed).text == text
