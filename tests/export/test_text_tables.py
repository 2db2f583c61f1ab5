import pytest

from tests.files import write

LABELS = "y_true,y_pred\na|b_1,a|b_1\na|b_1,=50% & up\n=50% & up,=50% & up\n"


@pytest.mark.parametrize(
    ("suffix", "rows"),
    [
        (".md", [r"| =50% \& up | 0 | 1 |", r"| a\|b\_1 | 1 | 1 |"]),
        (".tex", [r"=50\% \& up & 0 & 1 \\", r"a\textbar{}b\_1 & 1 & 1 \\"]),
        (".tsv", ["'=50% & up\t0\t1", "a|b_1\t1\t1"]),
    ],
)
def test_labels_stay_text(workbench, tmp_path, suffix, rows):
    out = tmp_path / f"matrix{suffix}"
    assert workbench("export", write(tmp_path, "p.csv", LABELS), "--figure", "confusion", "--out", out)[0] == 0
    assert set(rows) <= set(out.read_text(encoding="utf-8").splitlines())


@pytest.mark.parametrize("suffix", [".md", ".tex", ".tsv"])
def test_a_filter_is_stated(workbench, tmp_path, suffix):
    path, out = (
        write(tmp_path, "p.csv", "y_true,y_pred,site\na,a,north\nb,a,north\nb,b,south\n"),
        tmp_path / f"t{suffix}",
    )
    assert workbench("export", path, "--where", "site = north", "--figure", "summary", "--out", out)[0] == 0
    assert "site = north" in out.read_text(encoding="utf-8")


def test_a_curve_is_no_table(workbench, tmp_path):
    code, _, error = workbench("export", "--sample", "binary", "--figure", "roc", "--out", tmp_path / "t.md")
    assert (code, "is no table" in error, list(tmp_path.iterdir())) == (2, True, [])
