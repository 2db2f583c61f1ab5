"""Rankings in one table, and runs beside their judgements."""

import pytest

from tests.files import note_codes
from tests.readers.tables.tables import opened
from workbench.core.errors import InputError
from workbench.core.options import Task

# The first query's relevant item ranks second, and the second's first.
RUN = "1 Q0 11 1 0.9 bm25\n1 Q0 12 2 0.5 bm25\n2 Q0 13 1 0.7 bm25\n2 Q0 11 2 0.1 bm25\n"
QRELS = "1 0 11 0\n1 0 12 1\n2 0 13 1\n"
FILES = {
    "one table": {"p.csv": "query_id,doc_id,relevance,score 1,a,0,.9 1,b,1,.5 2,c,1,.7 2,a,0,.1"},
    "no items": {"p.csv": "qid,label,pred 1,0,.9 1,1,.5 2,1,.7 2,0,.1"},
    "relevance score": {"p.csv": "qid,label,relevance_score 1,0,.9 1,1,.5 2,1,.7 2,0,.1"},
    "ranks": {"p.csv": "qid,docid,rel,predicted_rank 1,a,0,1 1,b,1,2 1,c,0,3 2,c,1,1 2,a,0,2"},
    "TREC": {"p.txt": RUN, "truth.txt": QRELS},
    "TREC in any order": {"judged.txt": QRELS, "p.txt": RUN},
    "BEIR": {"p.txt": RUN, "qrels.tsv": "query-id\tcorpus-id\tscore 1\t12\t1 2\t13\t1"},
    "ids as floats": {"p.csv": "qid,docid,score 1.0,11.0,.9 1.0,12.0,.5 2.0,13.0,.7", "truth.txt": QRELS},
    "mappings": {"p.json": {"1": {"a": 0.9, "b": 0.5}, "2": {"c": 0.7}}, "qrels.json": {"1": {"b": 1}, "2": {"c": 1}}},
    "clicks": {"p.csv": "user_id,item_id,score 1,a,.9 1,b,.5 2,c,.7", "truth.csv": "user_id,item_id 1,b 2,c"},
}


@pytest.mark.parametrize("kind", FILES)
def test_every_kind_gives_the_same_ranking(kind, tmp_path):
    result = opened(tmp_path, FILES[kind]).result
    assert (result.items.size[0], result.metrics["mrr"], result.metrics["map"]) == (2, 0.75, 0.75)


@pytest.mark.parametrize(
    ("qrels", "note"), [("1 0 12 1\n", "queries-skipped"), ("1 0 d12 1\n2 0 d13 1\n", "items-unjoined")]
)
def test_what_does_not_join_has_a_note(qrels, note, tmp_path):
    assert note in note_codes(opened(tmp_path, {"p.txt": RUN, "truth.txt": qrels}).result)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"p.txt": RUN + "2 Q0 11 3 0.05 bm25\n", "truth.txt": QRELS}, "line 5.*twice"),
        ({"p.txt": RUN, "truth.txt": "7 0 11 1\n"}, "none of its queries"),
        ({"p.txt": RUN}, "--truth"),
        ({"p.txt": "", "truth.txt": QRELS}, "p.txt is empty"),
        ({"p.csv": "qid,docid,true_rank,score 1,a,1,.9 1,b,2,.5"}, "which column holds the relevance"),
    ],
)
def test_bad_rankings(files, words, tmp_path):
    with pytest.raises(InputError, match=words):
        opened(tmp_path, files)


def test_weights_are_not_ignored_in_silence(tmp_path):
    with pytest.raises(InputError, match="count alike"):
        opened(tmp_path, {"p.csv": "qid,rel,score,w 1,0,.9,2 1,1,.5,2"}, "weight=w")


@pytest.mark.parametrize(
    "text", ["doc_id,topic,predicted_topic 1,a,a 2,a,b 3,c,c", "query,label,prediction hi,a,a hi,a,b bye,c,c"]
)
def test_a_classifier_s_topics_and_queries_are_no_ranking(text, tmp_path):
    assert opened(tmp_path, {"p.csv": text}).task == Task.MULTICLASS
