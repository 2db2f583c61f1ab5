import gzip
import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import feather, parquet

from tests.evaluation.reviews import corrections_file, evaluated, hand_back
from tests.files import open_study, write
from workbench.core.corrections import Action, Correction
from workbench.core.errors import InputError


@pytest.fixture
def handed_back(workbench, tmp_path):
    """Returns the exported file, once it has been seen to give the corrected numbers."""

    def run(source, entries, *options, out=None, beside=None):
        out, file = tmp_path / (out or f"out{''.join(source.suffixes)}"), corrections_file(tmp_path, *entries)
        before = source.read_bytes()

        def inputs(truth):
            return [*([beside, "--truth"] if beside else []), truth, *options]

        code, _, error = workbench(
            "export", *inputs(source), "--corrections", file, "--figure", "corrected-truth", "--out", out
        )
        assert (code, source.read_bytes()) == (0, before), error
        assert "not fit" not in error
        runs = (
            evaluated(workbench, *inputs(source), "--corrections", file)["runs"],
            evaluated(workbench, *inputs(out))["runs"],
        )
        assert [each["metrics"] for each in runs[0]] == [each["metrics"] for each in runs[1]]
        return out

    return run


def relabel(row, **new):
    return {"action": "relabel", "id": row, **new}


def exclude(row):
    return {"action": "exclude", "id": row}


@pytest.mark.parametrize(
    ("text", "entries", "changes"),
    [
        (
            '\ufeffWeek 3\r\n\r\nid;note;y_true;y_score\r\na;"x;\r\n""y""";TRUE;0,9\r\nb; 007 ;FALSE;0,2\r\n'
            'c;;;0,5\r\n\r\nd;"two\r\nlines";TRUE;0,4\r\ne;z;TRUE;0,7',
            [relabel("a", label="False"), exclude("d")],
            {'""";TRUE': '""";FALSE', 'd;"two\r\nlines";TRUE;0,4\r\n': ""},
        ),
        (
            'id,y_true,y_pred\na,cat,"big, dog"\nb,"eel",eel\nc,cat,cat\nd,eel,cat\n',
            [relabel("a", label="big, dog"), relabel("b", label="CAT")],
            {"a,cat": 'a,"big, dog"', '"eel"': '"cat"'},
        ),
        (
            "id y_true  y_score\na   1.0  0.9\nb   0.0  0.2\nc   1.0  0.4\n",
            [relabel("c", label=0)],
            {"c   1.0": "c   0.0"},
        ),
        (
            "id,true_a,true_b,true_c,p_a,p_b,p_c\nx,1,0,0,.2,.1,.7\ny,0,1,0,.1,.8,.1\nz,1,0,0,.3,.6,.1\nw,1,0,0,1,0,0\n",
            [relabel("x", label="c"), relabel("z", label="b")],
            {"x,1,0,0": "x,0,0,1", "z,1,0,0": "z,0,1,0"},
        ),
        (
            "id,true_a,true_b,p_a,p_b\nx,Yes,Yes,.2,.1\ny,No,Yes,.1,.8\nz,No,No,.3,.6\n",
            [relabel("z", labels=["a"])],
            {"z,No": "z,Yes"},
        ),
        (
            'id,y_true,y_score\nx,[1. 1. 0.],"[.9, .8, .1]"\n'
            'y,[0. 0. 1.],"[.2, .1, .7]"\nz,[0. 1. 0.],"[.6, .1, .7]"\n',
            [relabel("z", labels=["0", "2"])],
            {"z,[0. 1. 0.]": "z,[1. 0. 1.]"},
        ),
        (
            "id,y_true,y_pred\nx,a|b,a\ny,b,b|c\nz,c|a,c\nw,a,a\n",
            [relabel("y", labels=["b", "c"]), relabel("w", labels=[])],
            {"y,b,": "y,b|c,", "w,a,": "w,,"},
        ),
        (
            "id,y_true,y_pred\nx,\"['a', 'b']\",['a']\ny,['b'],['c']\nz,['c'],[]\n",
            [relabel("y", labels=["b", "c"])],
            {"y,['b']": "y,\"['b', 'c']\""},
        ),
        (
            "id;y_true;y_pred\na;1,50;1,25\nb;2,25;2,5\nc;30,5;3,5\n",
            [relabel("c", value=3.125)],
            {"30,5": "3,1250"},
        ),
        (
            "model,id,y_true,y_score\nm,a,1,.9\nm,b,0,.6\nm,c,0,.1\nm,d,1,.3\nn,d,1,.5\nn,c,0,.2\nn,b,0,.7\nn,a,1,.8\n",
            [relabel("b", label=1), exclude("d")],
            {"b,0": "b,1", "m,d,1,.3\nn,d,1,.5\n": ""},
        ),
    ],
    ids=["spreadsheet", "quotes", "spaces", "one-hot", "indicators", "vectors", "sets", "lists", "commas", "stacked"],
)
def test_only_the_corrected_cells_of_a_text_change(handed_back, tmp_path, text, entries, changes):
    out = handed_back(write(tmp_path, "p.csv", text), entries)
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    assert out.read_bytes().decode() == text


def test_the_encoding_and_the_packing_stay(handed_back, tmp_path):
    text = "id,y_true,y_pred\na,é,é\nb,ü,é\nc,ü,ü\nd,ü,ü\ne,ü,ü\n"
    source = write(tmp_path, "p.csv.gz", gzip.compress(text.encode("cp1252")))
    out = handed_back(source, [relabel("b", label="é")], "--encoding", "cp1252", "--positive", "é")
    assert gzip.decompress(out.read_bytes()).decode("cp1252") == text.replace("b,ü", "b,é")


def test_classes_that_a_list_names_are_written_as_their_numbers(handed_back, tmp_path):
    source, names = write(tmp_path, "p.csv", "id,y_true,y_pred\na,0,2\nb,1,1\nc,0,0\n"), tmp_path / "classes.txt"
    names.write_text("cat\ndog\neel\n")
    assert "a,2,2" in handed_back(source, [relabel("a", label="eel")], "--names", names).read_text()


def test_a_separate_truth_is_the_file_that_is_written(handed_back, tmp_path):
    found = write(tmp_path, "p.csv", "id,y_score\nc,.3\nb,.6\na,.9\nd,.1\n")
    truth = write(tmp_path, "t.csv", "id,y_true,by\na,1,me\nb,0,you\nc,1,me\nd,0,me\nz,1,nobody\n")
    out = handed_back(truth, [relabel("b", label=1), exclude("c")], beside=found)
    assert out.read_text() == "id,y_true,by\na,1,me\nb,1,you\nd,0,me\nz,1,nobody\n"


def test_a_truth_that_is_joined_by_position_keeps_its_excluded_rows(handed_back, tmp_path):
    found, truth = write(tmp_path, "p.csv", "y_score\n.9\n.6\n.3\n.1\n"), write(tmp_path, "t.txt", "1\n0\n1\n0\n")
    entries = [{"action": "exclude", "row": 3}, {"action": "relabel", "row": 2, "label": 1}]
    assert handed_back(truth, entries, beside=found).read_text() == "1\n1\nNA\n0\n"


RECORDS = [{"id": key, "gold": {"label": label}, "y_pred": 1, "more": [key]} for key, label in enumerate([1, 0, 0, 0])]


def test_json_lines_keep_their_other_lines(handed_back, tmp_path):
    lines = [json.dumps(each, separators=(",", ":")) for each in RECORDS]
    source = write(tmp_path, "p.jsonl", "\n".join(lines))
    out = handed_back(source, [relabel(1, label=1), exclude(2)], "--column", "truth=gold.label")
    first, second, last = out.read_text().split("\n")
    assert (first, json.loads(second), last) == (lines[0], RECORDS[1] | {"gold": {"label": 1}}, lines[3])


def test_a_json_document_keeps_its_other_keys(handed_back, tmp_path):
    source = write(tmp_path, "p.json", {"week": 3, "rows": RECORDS})
    out = handed_back(source, [relabel(1, label=1), exclude(2)], "--column", "truth=gold.label")
    rows = [RECORDS[0], RECORDS[1] | {"gold": {"label": 1}}, RECORDS[3]]
    assert json.loads(out.read_text()) == {"week": 3, "rows": rows}


@pytest.mark.parametrize("suffix", [".parquet", ".feather"])
def test_typed_tables_keep_their_types_and_their_index(handed_back, tmp_path, suffix):
    frame = pd.DataFrame(
        {
            "y_true": pd.Categorical(["low", "high", "low", "high"], ["low", "high"], ordered=True),
            "y_pred": ["mid", "high", "low", "low"],
            "age": pd.array([1, None, 3, 4], "Int8"),
            "day": pd.date_range("2024-01-01", periods=4, tz="UTC"),
        },
        index=pd.RangeIndex(10, 14, name="id"),
    )
    save, load = (
        (parquet.write_table, pd.read_parquet) if suffix == ".parquet" else (feather.write_feather, pd.read_feather)
    )
    save(pa.Table.from_pandas(frame), source := tmp_path / f"p{suffix}")
    written = load(handed_back(source, [relabel(10, label="mid"), exclude(11)]))
    expected = load(source).drop(11).assign(y_true=pd.Categorical(["mid", "low", "high"], ["low", "high", "mid"], True))
    pd.testing.assert_frame_equal(written, expected)


@pytest.mark.parametrize(("value", "kind"), [(7, pa.int16()), (7.5, pa.float64())])
def test_whole_numbers_widen_only_for_a_fraction(handed_back, tmp_path, value, kind):
    cells = pa.table({"id": ["a", "b", "c"], "y_true": pa.array([3, 70, 12], pa.int16()), "y_pred": [3.5, 7.1, 11.2]})
    parquet.write_table(cells, tmp_path / "p.parquet")
    column = parquet.read_table(handed_back(tmp_path / "p.parquet", [relabel("b", value=value)]))["y_true"]
    assert (column.type, column.to_pylist()) == (kind, [3, value, 12])


def test_another_suffix_converts(handed_back, tmp_path):
    parquet.write_table(pa.table({"id": [*"abc"], "y_true": [1, 0, 0], "y_score": [0.9, 0.6, 0.1]}), tmp_path / "p.pq")
    out = handed_back(tmp_path / "p.pq", [relabel("b", label=1)], out="out.csv")
    assert out.read_text() == "id,y_true,y_score\na,1,0.9\nb,1,0.6\nc,0,0.1\n"


def test_arrays_and_parts_are_converted(handed_back, tmp_path):
    np.savez(tmp_path / "p.npz", y_true=np.eye(3, dtype=int), y_score=np.eye(3) * 0.7 + 0.1)
    out = handed_back(tmp_path / "p.npz", [{"action": "relabel", "row": 1, "label": 2}], out="out.csv")
    assert out.read_text().splitlines()[1].startswith(("0,0,1", '"[0, 0, 1]"'))
    for part, rows in enumerate(("a,1,.9\nb,0,.6\n", "c,0,.1\n")):
        write(tmp_path, f"parts/part-{part}.csv", f"id,y_true,y_score\n{rows}")
    hand_back(open_study([tmp_path / "parts"], corrections=(Correction(Action.EXCLUDE, id="b"),)), out)
    assert out.read_text() == "id,y_true,y_score\na,1,.9\nc,0,.1\n"


def test_a_ranking_is_refused(tmp_path):
    study = open_study([write(tmp_path, "p.csv", "query_id,doc_id,relevance,score\nq,a,1,.9\nq,b,0,.5\n")])
    with pytest.raises(InputError, match="ranking run cannot be written"):
        hand_back(study, tmp_path / "out.csv")


def test_merges_and_filters_are_not_written(tmp_path):
    text = "id,age,y_true,y_pred\na,1,cat,dog\nb,2,dog,dog\nc,3,eel,cat\n"
    corrections = (Correction(Action.RELABEL, id="a", label="dog"),)
    merges = (("pet", ("cat", "dog")),)
    study = open_study([write(tmp_path, "p.csv", text)], corrections=corrections, merges=merges, where="age > 1")
    assert "under 1 correction, and is neither merged nor filtered" in hand_back(study, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == text.replace("1,cat", "1,dog")


@pytest.mark.parametrize(("name", "words"), [("p.csv", "among the inputs"), ("out.png", "End the name in")])
def test_a_wrong_path_is_refused(tmp_path, name, words):
    study = open_study([write(tmp_path, "p.csv", "y_true,y_pred\na,a\nb,a\n")])
    with pytest.raises(InputError, match=words):
        hand_back(study, tmp_path / name)
    assert [each.name for each in tmp_path.iterdir()] == ["p.csv"]


def test_a_truth_that_has_gone_since_it_was_read_is_refused(tmp_path):
    study = open_study([source := write(tmp_path, "p.csv", "y_true,y_pred\na,a\nb,a\n")])
    source.unlink()
    with pytest.raises(InputError, match="has changed since it was read"):
        hand_back(study, tmp_path / "out.csv")


PRICES = "id,y_true,y_pred\na,100.5,110.5\nb,200.5,190\nc,300.25,333\nd,50,60\n"


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".parquet"])
@pytest.mark.parametrize("entry", [relabel("a", value=120.5), exclude("b")])
def test_a_row_of_totals_does_not_become_data(handed_back, tmp_path, suffix, entry):
    frame = pd.read_csv(write(tmp_path, "p.csv", PRICES + "Total,651.25,693.5\n"))
    frame.to_json(tmp_path / "p.jsonl", orient="records", lines=True)
    frame.to_parquet(tmp_path / "p.parquet", compression=None)
    study = open_study([handed_back(tmp_path / f"p{suffix}", [entry])])
    assert study.result.units == (3 if entry["action"] == "exclude" else 4)


def test_totals_stay_in_a_copy_without_changes(handed_back, tmp_path):
    source = write(tmp_path, "p.csv", PRICES + "Total,651.25,693.5\n")
    assert handed_back(source, [{"action": "confirm", "id": "a"}]).read_text() == source.read_text()


@pytest.mark.parametrize("out", ["out.txt", "out.csv", "out.parquet"])
@pytest.mark.parametrize("labels", ["EU NA AS EU NA", "EU AS AS EU AF"])
def test_an_excluded_row_does_not_become_the_class_na(handed_back, tmp_path, labels, out):
    found = write(tmp_path, "p.csv", "y_pred\nEU\nNA\nAS\nAS\nEU\n")
    truth = write(tmp_path, "t.txt", "\n".join(["y_true", *labels.split()]))
    written = handed_back(truth, [{"action": "exclude", "row": 1}], "--missing", "skip", beside=found, out=out)
    frame = pd.read_parquet(written) if out == "out.parquet" else pd.read_csv(written)
    assert pd.isna(frame["y_true"][0])


def test_an_excluded_row_does_not_become_the_empty_set(handed_back, tmp_path):
    found = write(tmp_path, "p.csv", "y_pred,age\na|b,1\nb,1\na|c,2\nc,2\n")
    parquet.write_table(pa.table({"y_true": ["a|b", "b|c", "a|c", "a"]}), truth := tmp_path / "t.parquet")
    written = handed_back(truth, [{"action": "exclude", "row": 1}], beside=found)
    assert parquet.read_table(written)["y_true"][0].as_py() == "NA"


MAIL = pd.DataFrame({"id": [*"abcde"], "y_true": ["spam", "spam", "ham", "ham", "ham"], "y_score": [9, 4, 6, 2, 1]})


@pytest.mark.parametrize("suffix", [".csv", ".jsonl", ".json", ".parquet"])
@pytest.mark.parametrize("is_separate", [False, True])
def test_the_positive_class_stays_when_it_becomes_the_commoner(handed_back, tmp_path, suffix, is_separate):
    found = write(tmp_path, "p.csv", MAIL[["id", "y_score"]].to_csv(index=False)) if is_separate else None
    frame = MAIL.drop(columns="y_score") if is_separate else MAIL
    frame.to_csv(tmp_path / "t.csv", index=False)
    frame.to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    frame.to_json(tmp_path / "t.json", orient="records")
    frame.to_parquet(tmp_path / "t.parquet")
    out = handed_back(tmp_path / f"t{suffix}", [relabel("c", label="spam")], beside=found)
    paths = [found, out] if is_separate else [out]
    assert open_study(paths).result.classes.names == ("ham", "spam")
    assert open_study(paths, positive="ham").result.classes.names == ("spam", "ham")


def test_the_positive_class_is_stated_on_every_row_of_a_text(handed_back, tmp_path):
    header = "id;y_true;y_score;note"
    text = f'Week 3\r\n\r\n{header}\r\na;x;0,9;"1\r\n2"\r\nb;w;0,2;\r\n{header}\r\nc;w;0,4;\r\nd;w;0,1;\r\ne;x;0,5;z'
    out = handed_back(write(tmp_path, "p.csv", text), [relabel("b", label="x"), exclude("c")])
    assert out.read_bytes().decode() == (
        f'Week 3\r\n\r\n{header};positive_class\r\na;x;0,9;"1\r\n2";x\r\nb;x;0,2;;x\r\n'
        f"{header};positive_class\r\nd;w;0,1;;x\r\ne;x;0,5;z;x"
    )


def test_text_gets_its_types_in_parquet(handed_back, tmp_path):
    text = (
        "id;y_true;y_score;zip;age;paid;day;town;version\n"
        "1;1;0,9;01234;31;TRUE;2024-01-31;Ulm;12E3\n2;0;0,25;99999;NA;FALSE;;None;7\n3;0;0,1;12345;7;;2024-02-01;;8\n"
    )
    cells = parquet.read_table(handed_back(write(tmp_path, "p.csv", text), [relabel(2, label=1)], out="out.parquet"))
    kinds = "int64 int64 double string int64 bool date32[day] string string"
    assert list(map(str, cells.schema.types)) == kinds.split()
    assert list(cells.to_pylist()[1].values()) == [2, 1, 0.25, "99999", None, False, None, "None", "7"]


def test_lists_of_json_are_lists_in_parquet(handed_back, tmp_path):
    source = write(tmp_path, "p.json", RECORDS)
    out = handed_back(source, [relabel(1, label=1)], "--column", "truth=gold.label", out="out.parquet")
    assert parquet.read_table(out)["more"].to_pylist() == [[0], [1], [2], [3]]


@pytest.mark.parametrize("suffix", [".feather", ".parquet"])
@pytest.mark.parametrize("is_categorical", [False, True])
def test_the_views_that_polars_writes_are_corrected(handed_back, tmp_path, suffix, is_categorical):
    view = pa.string_view()
    truth = pa.array(["cat", "dog", "eel"], view)
    if is_categorical:
        truth = pa.DictionaryArray.from_arrays(pa.array([0, 1, 2, 0], pa.uint32()), truth)
    else:
        truth = pa.concat_arrays([truth, truth[:1]])
    more = pa.array([{"tags": [key]} for key in "abcd"], pa.struct([("tags", pa.large_list(view))]))
    texts = {"id": pa.array("abcd", view), "y_pred": pa.array(["cat", "cat", "eel", "dog"], view)}
    cells = pa.table({**texts, "y_true": truth, "more": more})
    feather.write_feather(cells, tmp_path / "p.feather")
    out = handed_back(tmp_path / "p.feather", [relabel("a", label="dog"), exclude("b")], out=f"out{suffix}")
    written = feather.read_table(out) if suffix == ".feather" else parquet.read_table(out)
    assert written["y_true"].to_pylist() == ["dog", "eel", "cat"]
    assert written["more"].to_pylist() == [{"tags": [key]} for key in "acd"]
    assert pa.types.is_dictionary(written["y_true"].type) == is_categorical
    assert suffix == ".parquet" or written.schema == cells.schema


def test_a_row_that_the_predictions_lack_is_corrected_in_the_truth(handed_back, tmp_path):
    truth = write(tmp_path, "t.csv", "id,y_true\na,cat\nb,dog\nc,dog\nd,cat\ne,eel\nf,cat\n")
    found = write(tmp_path, "p.csv", "id,y_pred\na,cat\nb,dog\nc,eel\nd,cat\n")
    entries = [{"action": "relabel", "id": "c", "label": "eel"}, {"action": "relabel", "id": "e", "label": "dog"}]
    out = handed_back(truth, [*entries, {"action": "exclude", "id": "f"}], beside=found)
    assert out.read_text() == "id,y_true\na,cat\nb,dog\nc,eel\nd,cat\ne,dog\n"


def test_a_row_that_only_another_model_lists_changes_no_cell(tmp_path):
    rows = "id,y_true,y_pred\na,cat,cat\nb,dog,dog\nc,dog,cat\nd,cat,cat\n"
    paths = [write(tmp_path, "new.csv", rows), write(tmp_path, "old.csv", f"{rows}e,eel,eel\nf,cat,cat\n")]
    relabelled = [Correction(Action.RELABEL, id=name, label=label) for name, label in (("c", "eel"), ("e", "dog"))]
    study = open_study(paths, corrections=(*relabelled, Correction(Action.EXCLUDE, id="f")))
    assert (study.result.run.name, study.result.items.unanswered) == ("new", 1)
    hand_back(study, tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == rows.replace("c,dog", "c,eel")
