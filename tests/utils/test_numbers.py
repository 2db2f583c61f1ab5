"""How numbers are written."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.files import evaluate_text
from workbench.utils.numbers import (
    column_decimals,
    format_amount,
    format_fixed,
    format_p_value,
    format_rounded_down,
    format_shortest,
    format_ticks,
    nice_ticks,
)


def read(text):
    return float(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize(
    ("value", "text"),
    [
        *((302.0, "302"), (5750300.0, "5,750,300"), (0.06665, "0.06665"), (8.423e9, "8,423,000,000"), (0, "0")),
        *((-1234.56, "−1,235"), (999.99, "1,000"), (-2.5e-9, "−2.5e−9"), (3e20, "3e20"), (1e-100, "1e−100")),
    ],
)
def test_an_amount_has_grouped_thousands_and_no_idle_digits(value, text):
    assert format_amount(value) == text


@given(st.floats(-1e100, 1e100, allow_subnormal=False))
def test_an_amount_reads_back_as_nearly_itself(value):
    assert read(format_amount(value)) == pytest.approx(value, rel=5e-3, abs=0)


def test_what_rounds_to_zero_has_no_sign():
    assert [format_fixed(value, 3) for value in (-0.0004, -0.0, -0.002)] == ["0.000", "0.000", "−0.002"]


@pytest.mark.parametrize(
    ("values", "decimals"),
    [([302, 151], 0), ([1.5, 2.25], 2), ([0.0123456, 0.04, np.nan], 5), ([0, np.inf], 0), ([], 0)],
)
def test_a_column_has_the_decimals_that_its_values_need(values, decimals):
    assert column_decimals(np.array(values, dtype=float)) == decimals


def test_an_axis_has_round_numbers_and_no_offset():
    assert format_ticks(nice_ticks(0.9e6, 3.1e6, 4)) == ["1,000,000", "2,000,000", "3,000,000"]
    assert format_ticks([-0.25, 0, 0.25]) == ["−0.25", "0.00", "0.25"]


def test_bounds_are_never_overstated():
    assert [format_p_value(each) for each in (0.0004, 0.0312, None)] == ["< 0.001", "0.031", ""]
    assert format_p_value(2 / 1001, is_floor=True) == "< 0.002"
    assert format_rounded_down(0.9499) == "0.949"


@given(st.floats(-1e12, 1e12, allow_subnormal=False), st.floats(0, 1))
def test_the_shortest_number_is_still_as_good(value, room):
    assert value - room <= read(format_shortest(value, lambda near: value - room <= near <= value)) <= value


@pytest.mark.parametrize(("below", "text"), [(0.1, "0.73"), (0.7309, "0.731"), (0.73123, "0.731234")])
def test_a_threshold_has_the_fewest_digits_that_give_the_same_counts(tmp_path, below, text):
    table = f"y_true,y_score\n1,0.9\n1,0.73123456\n0,{below}\n"
    chosen = evaluate_text(tmp_path, table, choose="f1")
    typed = evaluate_text(tmp_path, table, threshold=float(text))
    assert (chosen.thresholding.threshold, chosen.thresholding.text) == (0.73123456, text)
    assert typed.classes.confusion.counts.tolist() == chosen.classes.confusion.counts.tolist()
