"""From TREC files, with ties, unjudged and unretrieved items, negative grades and queries that only one side has."""

import numpy as np
import pytest
import pytrec_eval

from tests.files import evaluate_files, write


def by_query(rng, queries, values):
    def items():
        return [f"d{item}" for item in rng.choice(25, rng.integers(1, 20), replace=False)]

    return {f"q{query}": {item: rng.choice(values).item() for item in items()} for query in queries}


def lines(table, form):
    return "".join(form.format(query, *pair) for query, items in table.items() for pair in items.items())


@pytest.mark.parametrize("k", [1, 5, 30])
@pytest.mark.parametrize("seed", range(6))
def test_every_ranking_metric(seed, k, tmp_path):
    rng = np.random.default_rng(seed)
    judged = by_query(rng, range(8), [-1, 0, 0, 0, 1, 2, 3]) | by_query(rng, [8], [0])
    judged["q1"]["d0"] = 1
    run = by_query(rng, range(1, 10), np.arange(-4, 5) / 4)
    qrels = write(tmp_path, "qrels.txt", lines(judged, "{} 0 {} {}\n"))
    ours = evaluate_files([write(tmp_path, "run.txt", lines(run, "{} Q0 {} 1 {} mine\n"))], truth=qrels, k=k)

    names = {f"ndcg@{k}": f"ndcg_cut_{k}", f"recall@{k}": f"recall_{k}", f"precision@{k}": f"P_{k}"}
    names |= {"map": "map", "mrr": "recip_rank"}
    theirs = pytrec_eval.RelevanceEvaluator(judged, set(names.values())).evaluate(run)
    assert (len(theirs), ours.units) == (8, 9)
    # As under trec_eval -c, the judged query that has no results scores 0.
    means = {key: sum(values[name] for values in theirs.values()) / 9 for key, name in names.items()}
    assert ours.metrics == pytest.approx(means, abs=1e-9)
