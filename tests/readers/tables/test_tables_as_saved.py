"""A table as people save it gives the clean table's result, or a message that names the cause."""

from unicodedata import normalize

import pandas as pd
import pytest

from tests.files import QUANTITIES, SCORED, THREE_CLASSES, evaluate_files, evaluate_text, note_codes
from workbench.core.errors import InputError
from workbench.core.options import Missing
from workbench.evaluation.selection import Skipped


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


SAVINGS = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "bars": lambda text: text.replace(",", "|"),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "title": lambda text: "Results, model A\n\n" + text,
    "padded title": lambda text: "Results" + "," * text.split()[0].count(",") + "\n" + text,
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n", 2) + " \n,\n",
    "capitals": str.upper,
    "spaces": lambda text: text.replace(",", " , "),
    "quotes": each_line(lambda line: '"' + line.replace(",", '","') + '"'),
    "empty columns": each_line(lambda line: f",{line},"),
    "R's row names": lambda text: text.rstrip().replace("\n", "\n7,"),
    "no last line end": str.rstrip,
    "Excel's separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "runs of spaces": lambda text: text.replace(",", "   "),
    "code fence": lambda text: f"```csv\n{text}```\n",
    "Markdown": lambda text: each_line(lambda line: f"| {line.replace(',', ' | ')} |")(
        text.replace("\n", "\n" + "---:," * text.split()[0].count(",") + "---\n", 1)
    ),
    "psql": lambda text: text.replace(",", " | ").replace("\n", "\n----+----\n", 1) + "(7 rows)\n",
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("clean", [SCORED, THREE_CLASSES, QUANTITIES], ids=["binary", "multiclass", "regression"])
def test_the_result_is_the_clean_file_s(clean, saving, tmp_path):
    saved = evaluate_text(tmp_path, SAVINGS[saving](clean))
    assert saved.metrics == evaluate_text(tmp_path, clean).metrics
    assert saved.items.size[1] == 0


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1 234 567,5", "−2"], [1234567.5, -2]),
        (["35.5%", "7 %"], [0.355, 0.07]),
        (["$1,200.50", "(3.5)"], [1200.5, -3.5]),
        (["$1,200", "$900"], [1200, 900]),
        (["1,200원", "900원"], [1200, 900]),
        (["1.5E-3", "+.5"], [0.0015, 0.5]),
    ],
)
def test_spelled_numbers(cells, values, tmp_path):
    text = "y_true;y_pred\n" + "".join(f"{cell};{index}\n" for index, cell in enumerate(cells))
    assert evaluate_text(tmp_path, text).run.dataset.truth.tolist() == values


def test_a_column_takes_the_file_s_decimal_mark(tmp_path):
    assert evaluate_text(tmp_path, "y_true;y_pred\n1.200;1100,5\n2.500;2400,5\n").run.dataset.truth.tolist() == [
        1200,
        2500,
    ]


def test_skipped_rows_keep_their_lines(tmp_path):
    result = evaluate_text(
        tmp_path, 'Title\ny_true,y_score,text\n\n1,0.9,"a\nb"\n  \n0,NA,c\n0,0.1,d\n,0.4,e\n', missing=Missing.SKIP
    )
    listing = result.items.listing(Skipped())
    assert result.items.size == (2, 2)
    assert [listing.cell(row, 0) for row in (0, 1)] == ["7", "9"]
    assert any("line 7" in note.message for note in result.notes)


def test_a_repeated_header_and_a_total_are_no_rows(tmp_path):
    header = "name,y_true,y_pred\n"
    result = evaluate_text(tmp_path, f"{header}a,1.5,1\n{header}b,2.5,2\nTotal,4,3\n")
    assert result.run.dataset.truth.tolist() == [1.5, 2.5]
    assert note_codes(result) == {"header-repeated", "total-skipped"}


def test_another_encoding_is_asked_for_and_then_read(tmp_path):
    saved = "실제값,예측값\n1.5,2\n3,4\n".encode("cp949")
    with pytest.raises(InputError, match="--encoding"):
        evaluate_text(tmp_path, saved)
    assert evaluate_text(tmp_path, saved, encoding="cp949").metrics["mae"] == 0.75
    assert evaluate_text(tmp_path, SCORED.encode("utf-16"), encoding="utf-16").items.size == (7, 0)


def test_parquet_keeps_its_types(tmp_path):
    frame = pd.DataFrame({"y_true": [True, False, True, None], "y_score": [0.9, 0.2, 0.4, 0.5], "tags": [[1]] * 4})
    frame.astype({"y_score": "float32"}).to_parquet(tmp_path / "named.anything")
    result = evaluate_files([tmp_path / "named.anything"])
    assert (result.items.size, result.metrics["tp"], result.metrics["roc_auc"]) == ((3, 1), 1, 1)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "p.csv is empty"),
        ("y_true,y_score\n", "no rows"),
        ("y_true,y_score", "no rows"),
        ("y_true,y_score\n1,0.9\n0", "line 3.*1 cell"),
        ("y_true,y_score\n1,0.9\n0,0.2\n0,oops\n", 'line 4, column "y_score": "oops" is not a number'),
        ("y_true,y_pred\n1.5,2\n2.5,inf\n", "line 3.*infinite"),
        ("y_true,y_pred\n1.5,2\n2.5,1e200\n", "line 3.*limit"),
        ("y_true;y_pred\n1,200;3\n2,500;4\n", "line 2.*ambiguous"),
        ("y_true;y_pred\n1.200;3\n950;4\n", "line 2.*ambiguous"),
        ('y_true,y_pred\n1.200,"1100,5"\n2.500,"2400,5"\n', "line 2.*ambiguous"),
        ("y_true;y_pred\n1,5;3\n2.5;4\n", "line 3.*decimal mark"),
        ('y_true,y_pred\na,a\nb,"b\na,b\nb,b\n', "line 3.*quote"),
        ("y_true,y_score\n1,\n,0.5\n", "no row is complete|no column is named"),
        ("y_true,y_pred\n" + "".join(f"{n % 40}.5 kg,{n}.1 kg\n" for n in range(50)), "quantities with a unit"),
        (b"BZh91AY&SY", "packed"),
        (b"\0\1\2", "not a text table"),
    ],
)
def test_bad_input_names_the_place_and_the_cause(content, words, tmp_path):
    with pytest.raises(InputError, match=words):
        evaluate_text(tmp_path, content)


@pytest.mark.parametrize("mark", ["#DIV/0!", "#NV", "\\N", "?"])
def test_marks_of_missing_values_are_no_classes(mark, tmp_path):
    result = evaluate_text(tmp_path, f"y_true,y_pred,y_score\na,a,0.9\nb,b,0.1\nb,{mark},0.2\na,a,{mark}\n")
    assert (sorted(result.run.dataset.classes), result.items.unanswered, result.scored.units) == (["a", "b"], 1, 2)


@pytest.mark.parametrize(("yes", "no"), [("WAHR", "FALSCH"), ("VRAI", "FAUX"), ("Ja", "Nein"), ("예", "아니오")])
def test_yes_is_positive_in_other_languages(yes, no, tmp_path):
    assert evaluate_text(tmp_path, f"actual;score\n{yes};0,9\n{yes};0,8\n{no};0,1\n").run.dataset.classes == (no, yes)


@pytest.mark.parametrize(("header", "cell"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_accents_in_parts_name_the_same_class(header, cell, tmp_path):
    text = normalize(header, "y_true,p_café,p_tea,p_mate\n") + normalize(cell, "café,.8,.1,.1\ntea,.1,.8,.1\n")
    assert evaluate_text(tmp_path, text).metrics["accuracy"] == 1
