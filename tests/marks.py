import pytest


def slow_except(cases, *quick):
    """Returns the cases as parameters, of which `make test` runs only those with the quick names."""
    return [
        pytest.param(each, marks=() if getattr(each, "name", each) in quick else pytest.mark.slow) for each in cases
    ]
