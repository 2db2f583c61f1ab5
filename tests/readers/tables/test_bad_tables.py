"""Limits, pickles and damage."""

import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest

from tests.files import evaluate_files, write
from tests.readers.tables.tables import WRITERS, opened, written
from workbench.core import limits
from workbench.core.errors import InputError


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        *(("FILE_BYTES", name) for name in ("p.csv", "p.parquet", "p.xlsx", "p.npy", "p.jsonl")),
        *(("UNPACKED_BYTES", name) for name in ("p.csv.gz", "p.parquet", "p.feather", "p.arrow", "p.xlsx", "p.npz")),
        *(
            (limit, name)
            for limit in ("COLUMNS", "CELLS")
            for name in ("p.csv", "p.parquet", "p.feather", "p.xlsx", "p.jsonl", "p.npy", "p.npz")
        ),
        ("JSON_TABLE_BYTES", "p.jsonl"),
        ("SHEET_CELLS", "p.xlsx"),
        ("CLASSES", "p.csv"),
    ],
)
def test_limits_of_each_format(limit, name, tmp_path, monkeypatch):
    path = written(tmp_path, name)
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=f"{re.escape(name)}.*limit"):
        evaluate_files([path])


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("CLASSES", "labels,predicted a|b,a b|c,c a|c,a"),
        ("CLASSES", "true_a,true_b,true_c,p_a,p_b,p_c 1,1,0,.9,.8,.1 0,1,1,.2,.7,.6"),
        ("CLASSES", "y_true,p0,p1,p2 0,.5,.25,.25 1,.25,.5,.25"),
        ("COLUMNS", "label,probs\n0,[.5 .25 .25]\n"),
        ("RUNS", "split,y_true,y_pred train,1,1 val,0,0 test,1,0"),
        ("RUNS", "y_true,a_pred,b_pred,c_pred 1,1,1,0 0,0,1,0"),
        ("RUNS", "split,y_true,a_pred,b_pred train,1,1,1 test,0,0,1"),
        ("NESTING", [{"y_true": 1, "a": {"b": {"c": {"y_pred": 1}}}}]),
        ("MAGNITUDE", "y_true,y_pred 1.5,1 2.5,2"),
        ("WEIGHT", "y_true,y_pred,sample_weight 1,1,3 0,0,1"),
    ],
)
def test_limits_of_content(limit, content, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match=r"p\.csv.*(limit|from 0 to 2)"):
        opened(tmp_path, {"p.csv": content})


def test_a_list_of_names_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "NAMES_BYTES", 2)
    with pytest.raises(InputError, match=r"kinds\.txt.*limit"):
        evaluate_files([written(tmp_path, "p.csv")], names=write(tmp_path, "kinds.txt", "a\nb\n"))


def test_an_array_s_shape_is_not_believed(tmp_path):
    with (tmp_path / "p.npy").open("wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (10**12, 9)})
    with pytest.raises(InputError, match="cut-off"):
        evaluate_files([tmp_path / "p.npy"])


class LeavesATrace:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("p.csv", lambda path, content: path.write_bytes(pickle.dumps(content))),
        ("p.pkl", lambda path, content: path.write_bytes(pickle.dumps(content, protocol=0))),
        ("p.npy", lambda path, content: np.save(path, np.array([content]))),
        ("p.npz", lambda path, content: np.savez(path, y_true=[1], y_pred=np.array([content]))),
    ],
)
def test_pickles_are_never_loaded(name, save, tmp_path):
    save(tmp_path / name, LeavesATrace(tmp_path / "trace"))
    with pytest.raises(InputError, match="never loaded"):
        evaluate_files([tmp_path / name])
    assert not (tmp_path / "trace").exists()


TEXTS = {
    "binary.csv": "model,split,y_true,y_pred,score,sample_weight\na,train,1,1,1,1\na,test,0,0,.2,2\nb,train,1,0,.4,1\n",
    "prices.csv": "Prices\nname;price;price_pred\na;1.200,5;1.100\nb;30%;2\nc;7;8\nTotal;1;2\n",
    "sets.csv": "id,labels,predicted\n1,\"['a', 'b']\",['a']\n2,[],['b']\n",
    "marks.csv": "true_a,true_b,prob_a,prob_b\n1,1,.9,.8\n0,1,.2,.7\n0,0,.1,.6\n",
    "cells.csv": "label;probs;logits\n0;{0: .7, 1: .3};[1 2]\n1;{0: .2, 1: .8};[3 -1]\n",
    "cells.jsonl": '{"label": 0, "logits": [1.5, 2, 0]}\n{"label": 2, "logits": [3, -1, 0.5]}\n',
    "ranking.csv": "qid,docid,rel,score\n1,a,0,.9\n1,b,2,.5\n2,a,1,.7\n",
}
PAIRS = {
    "txt": ("1 Q0 a 1 0.9 x\n1 Q0 b 2 0.5 x\n2 Q0 a 1 0.7 x\n", "1 0 a 0\n1 0 b 1\n2 0 a 1\n"),
    "csv": ("shop,week,score\na,1,.9\na,2,.2\nb,1,.4\n", "shop,week,label\nb,1,0\na,1,1\na,2,0\n"),
    "json": ('{"1": {"a": 0.9, "b": 0.5}, "2": {"c": 0.7}}', '{"1": {"b": 1}, "2": {"c": 1}}'),
}
_PIECES = (*(bytes([byte]) for byte in b',;|\n\r"\t -e.%019a[]{}\0\xff'), b"", b"NaN", b"null", b"1e999", b"9" * 400)
TRIES = 25


def damaged(content, seeded):
    for _ in range(seeded.randint(1, 3)):
        at, word = seeded.randrange(len(content) + 1), seeded.choice([*re.finditer(rb"[\w.]+|$", content)])
        content = seeded.choice(
            [
                content[:at],
                content[:at] + seeded.choice(_PIECES) + content[at + seeded.randrange(3) :],
                *[content[:at] + bytes([seeded.randrange(256)]) + content[at + 1 :]] * 2,
                *[content[: word.start()] + seeded.choice(_PIECES) + content[word.end() :]] * 2,
            ]
        )
    return content


def outcomes(victim, path, **options):
    """The rows of each result, or the message."""
    sound, seeded = victim.read_bytes(), random.Random(victim.name)
    for _ in range(TRIES):
        victim.write_bytes(damaged(sound, seeded))
        try:
            yield evaluate_files([path], **options).items.size[0]
        except InputError as error:
            yield str(error)


def is_fair(outcome, *paths):
    return outcome > 0 if isinstance(outcome, int) else "\n" not in outcome and any(p.name in outcome for p in paths)


@pytest.mark.parametrize("name", [*WRITERS, *TEXTS])
def test_a_damaged_table_gives_a_result_or_an_input_error(name, tmp_path):
    path = write(tmp_path, name, TEXTS[name]) if name in TEXTS else written(tmp_path, name)
    assert [each for each in outcomes(path, path) if not is_fair(each, path)] == []


@pytest.mark.parametrize("victim", [0, 1], ids=["predictions", "truth"])
@pytest.mark.parametrize("suffix", PAIRS)
def test_a_damaged_pair_gives_a_result_or_an_input_error(suffix, victim, tmp_path):
    paths = [write(tmp_path, f"{name}.{suffix}", text) for name, text in zip("pt", PAIRS[suffix], strict=True)]
    found = outcomes(paths[victim], paths[0], truth=paths[1])
    assert [each for each in found if not is_fair(each, *paths)] == []
