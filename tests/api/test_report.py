import pytest

from workbench import Evaluation, InputError, evaluate
from workbench.workspace.python_options import FIGURE_OPTIONS, REPORT_OPTIONS


@pytest.fixture
def result():
    return evaluate(y_true=[1, 1, 0, 0], y_score=[0.9, 0.4, 0.6, 0.2])


def test_a_report_of_arrays_names_no_temporary_file(result, tmp_path):
    result.report(str(tmp_path / "r.html"), comment="Ship it", sections=["method"])
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert ("Ship it" in page, "data given in Python" in page) == (True, True)
    assert ("has changed" in page, ".feather" in page) == (False, False)


@pytest.mark.parametrize(
    ("path", "options", "words"),
    [(3, {}, "path takes"), ("r.doc", {}, r"\.html or \.pdf"), ("r.pdf", {"coment": "x"}, "Did you mean 'comment'")],
)
def test_a_wrong_argument_is_named(result, path, options, words):
    with pytest.raises(InputError, match=words):
        result.report(path, **options)


@pytest.mark.parametrize(
    ("method", "options"), [(Evaluation.figure, FIGURE_OPTIONS), (Evaluation.report, REPORT_OPTIONS)]
)
def test_the_docstring_lists_every_option(method, options):
    assert [name for name in options if f"\n{name} : " not in method.__doc__] == []
